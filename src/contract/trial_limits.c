/* Finding values that a release allowed, and that no longer load.
 *
 * A step is never given the very ends of a type's own range: few games reach them, and its
 * arithmetic could overflow there. */
#include "contract/changes.h"
#include "contract/trial.h"

/* A sample of the release, loaded with nothing clamped. */
typedef struct strict_load {
    svk_recipe recipe;
    savekit_result refusal;
} strict_load;

static svk_sample_fate load_strictly(svk_trial *trial, strict_load *strict, svk_watcher watcher) {
    svk_sample_load load = {.release = &trial->release,
                            .recipe = strict->recipe,
                            .format = SAVEKIT_BINARY,
                            .watcher = &watcher};
    load.recipe.version = trial->release.steps.version;
    svk_sample_fate fate = svk_load_sample(trial, &load);
    strict->refusal = load.result;
    return fate;
}

static bool sample_loads(svk_trial *trial, strict_load *load) {
    return load_strictly(trial, load, (svk_watcher){0}) == SVK_SAMPLE_LOADS;
}

static bool sample_is_refused(svk_trial *trial, strict_load *load) {
    return load_strictly(trial, load, (svk_watcher){0}) == SVK_SAMPLE_REFUSED;
}

static svk_node with_natural_bounds(const svk_node *number) {
    svk_node natural = {.kind = number->kind, .size = number->size};
    svk_set_natural_bounds(&natural);
    return natural;
}

/* ---- A limit that is tighter today. A step that ignores it lets a value at the new limit load,
 * and not one just past it. ---- */

static void try_past_limit(svk_trial *trial, const svk_focus *at, const svk_focus *past) {
    /* The sample's other numbers may be refused for reasons of their own. */
    static const svk_numbers others[] = {SVK_SMALL_NUMBERS, SVK_LARGE_NUMBERS};
    for (size_t i = 0; i < svk_rounds_to_search(trial) * SVK_COUNT(others); i++) {
        strict_load beyond = {.recipe = {.round = i / SVK_COUNT(others),
                                         .numbers = others[i % SVK_COUNT(others)],
                                         .focus = past}};
        strict_load within = beyond;
        within.recipe.focus = at;
        if (sample_is_refused(trial, &beyond) && sample_loads(trial, &within)) {
            svk_trial_report(trial, SVK_WEIGHT_BREAKING, at->path,
                             "saves of version %d no longer load if this is at its old limit, and "
                             "no step cuts it down: %s",
                             trial->release.steps.version, beyond.refusal.message);
            return;
        }
    }
}

static bool is_integer_shape(const svk_node *shape) {
    return shape->kind == SVK_INT || shape->kind == SVK_UINT;
}

/* A range that is stated for the first time, on the same type, is taken to say what always held. */
static void try_integer_cut(svk_trial *trial, const char *path, const svk_node *old,
                            const svk_node *now) {
    svk_node old_type = with_natural_bounds(old);
    svk_node new_type = with_natural_bounds(now);
    const svk_node *top = old->high.u == old_type.high.u ? &new_type : now;
    const svk_node *bottom = old->low.u == old_type.low.u ? &new_type : now;
    svk_focus at = {.path = path, .node = old};
    svk_focus past = at;
    if (!svk_number_at_most(old, old->high, top, top->high)) {
        at.number = now->high;
        past.number.u = now->high.u + 1;
        try_past_limit(trial, &at, &past);
    }
    if (!svk_number_at_most(bottom, bottom->low, old, old->low)) {
        at.number = now->low;
        past.number.u = now->low.u - 1;
        try_past_limit(trial, &at, &past);
    }
}

static void try_capacity_cut(svk_trial *trial, const char *path, const svk_node *old,
                             const svk_node *now) {
    size_t capacity = now->held.capacity;
    bool is_cut = capacity && (!old->held.capacity || old->held.capacity > capacity);
    if (!is_cut || old->length || capacity >= SVK_LONGEST_FOCUS) {
        return;
    }
    size_t most = old->kind == SVK_TEXT ? capacity - 1 : capacity; /* Text has its NUL. */
    svk_focus at = {.path = path, .node = old, .length = most};
    svk_focus past = {.path = path, .node = old, .length = most + 1};
    try_past_limit(trial, &at, &past);
}

static void try_cuts_at(void *trial, const svk_save_place *place) {
    const svk_node *old = svk_shape_of(place->node);
    const svk_node *now = svk_shape_of(place->views[0]);
    for (size_t i = 0; old && now && i < SVK_MOST_LISTS; i++) {
        bool has_length = old->kind == SVK_TEXT || old->kind == SVK_SEQUENCE;
        if (is_integer_shape(old) && is_integer_shape(now)) {
            try_integer_cut(trial, place->path, old, now);
        } else if (has_length && old->kind == now->kind) {
            try_capacity_cut(trial, place->path, old, now);
        }
        old = svk_item_shape(old);
        now = svk_item_shape(now);
    }
}

/* ---- A number that a step takes out of today's range ---- */

typedef struct range_search {
    svk_trial *trial;
    strict_load extreme; /* It has every number at one end of its stated range, and is refused. */
} range_search;

/* Looks for the number that is to blame. It must be refused alone, and also among the others, since
 * a value may make sense only beside them, as health does beside its maximum. */
static void try_range_at(void *context, const svk_save_place *place) {
    range_search *search = context;
    const svk_recipe *extreme = &search->extreme.recipe;
    const svk_node *number = svk_shape_of(place->node);
    for (size_t i = 0; svk_item_shape(number) && i < SVK_MOST_LISTS; i++) {
        number = svk_item_shape(number);
    }
    svk_focus focus = {.path = place->path, .node = number};
    if (!svk_is_number(number) || !svk_stated_end(number, extreme->numbers, &focus.number)) {
        return;
    }
    strict_load alone = {
        .recipe = {.round = extreme->round, .numbers = SVK_SMALL_NUMBERS, .focus = &focus}};
    if (!sample_is_refused(search->trial, &alone) ||
        strcmp(alone.refusal.path, search->extreme.refusal.path) != 0) {
        return;
    }
    /* What clamping does not mend is a step's own refusal, which is as the validator's. */
    strict_load clamped = alone;
    if (load_strictly(search->trial, &clamped, (svk_watcher){.clamps = true}) == SVK_SAMPLE_LOADS) {
        svk_trial_report(search->trial, SVK_WEIGHT_BREAKING, place->path,
                         "saves of version %d no longer load if this is at the %s of its range; "
                         "widen today's range, or give it SAVEKIT_CLAMP: %s",
                         search->trial->release.steps.version,
                         extreme->numbers == SVK_HIGHEST_NUMBERS ? "top" : "bottom",
                         alone.refusal.message);
    }
}

static void try_ends_of_ranges(svk_trial *trial, const svk_save_place *root, svk_numbers end) {
    size_t found = trial->findings->count;
    for (size_t i = 0; i < svk_rounds_to_search(trial) && trial->findings->count == found; i++) {
        range_search search = {trial, {.recipe = {.round = i, .numbers = end}}};
        strict_load small = {.recipe = {.round = i, .numbers = SVK_SMALL_NUMBERS}};
        if (sample_is_refused(trial, &search.extreme) && sample_loads(trial, &small)) {
            svk_walk_places(trial->model->env, root, try_range_at, &search);
        }
    }
}

void svk_try_limits(svk_trial *trial) {
    size_t found = trial->findings->count;
    /* The game's own view has a typed step's old struct, where this one has today's limits. */
    svk_save_place root = {.path = "", .node = trial->release.plan.root};
    root.views[0] =
        svk_root_at(trial, trial->today, &trial->today_past, trial->release.steps.version);
    svk_walk_places(trial->model->env, &root, try_cuts_at, trial);
    if (trial->findings->count == found) { /* Else a range that was cut would be reported twice. */
        try_ends_of_ranges(trial, &root, SVK_HIGHEST_NUMBERS);
        try_ends_of_ranges(trial, &root, SVK_LOWEST_NUMBERS);
    }
}
