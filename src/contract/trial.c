/* Trying each release: whether its samples load, and whether each step from it runs. */
#include "contract/trial.h"

#include "contract/changes.h"
#include "document/job.h"
#include "migrate/typed.h"

enum { TRIAL_MOST_VALUES = 1000000 }; /* In the samples of one release, but for the first two. */

/* A path that a step has given to savekit_for_each. */
typedef struct tried_path {
    const svk_step *step;
    const char *path;
    bool found;
} tried_path;

/* Watches the steps that a release is the nearest to: those up to the next release. */
typedef struct step_watch {
    svk_watcher watcher;
    svk_trial *trial;
    size_t first, count;     /* Positions among the game's steps. */
    svk_step_inputs *inputs; /* For each of those. */
    const svk_step *running; /* NULL for any other step. */
    svk_buffer paths;        /* tried_path */
} step_watch;

/* ---- Watching ---- */

static void note_step_input(svk_watcher *watcher, const svk_step *step, const svk_node *shape,
                            const json_t *given) {
    step_watch *watch = (step_watch *)(void *)watcher;
    size_t position = (size_t)(step - svk_step_at(&watch->trial->model->steps, watch->first));
    watch->running = position < watch->count ? step : NULL;
    if (!watch->running) {
        return;
    }
    svk_step_inputs *inputs = &watch->inputs[position];
    if (!inputs->trees) {
        *inputs = (svk_step_inputs){step, shape, json_array()};
    }
    svk_json_push(&watch->trial->failed, inputs->trees, svk_copy_tree(given));
}

static void note_tried_path(svk_watcher *watcher, const char *path, bool found) {
    step_watch *watch = (step_watch *)(void *)watcher;
    svk_trial *trial = watch->trial;
    const svk_env *env = trial->model->env;
    tried_path *paths = (tried_path *)(void *)watch->paths.data;
    if (!watch->running) {
        return;
    }
    for (size_t i = 0; i < watch->paths.size / sizeof *paths; i++) {
        if (paths[i].step == watch->running && strcmp(paths[i].path, path) == 0) {
            paths[i].found |= found;
            return;
        }
    }
    tried_path tried = {watch->running, svk_arena_text(env, trial->texts, path, strlen(path)),
                        found};
    trial->failed |= !tried.path || !svk_buffer_append(env, &watch->paths, &tried, sizeof tried);
}

/* ---- Whether a release's saves load ---- */

/* Whether the sample is refused at the same place whatever its numbers are. */
static bool is_always_refused(svk_trial *trial, const svk_sample_load *refused) {
    static const svk_numbers others[] = {SVK_SMALL_NUMBERS, SVK_LARGE_NUMBERS};
    svk_watcher watcher = {.clamps = refused->watcher->clamps};
    svk_sample_load load = *refused;
    load.watcher = &watcher;
    for (size_t i = 0; i < SVK_COUNT(others); i++) {
        load.recipe.numbers = others[i];
        if (svk_load_sample(trial, &load) != SVK_SAMPLE_REFUSED ||
            strcmp(load.result.path, refused->result.path) != 0) {
            return false;
        }
    }
    return true;
}

static bool plan_has_name_or_row(const svk_plan *plan, svk_text word) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        if (node->names && svk_match_name(plan->env, node->names, word) != SVK_NONE) {
            return true;
        }
        if (svk_words_find(plan->env, &node->row_ids, word) != SVK_NONE) {
            return true;
        }
    }
    return false;
}

/* A row with a fallback, or a list that skips or keeps, lets a save load without a name that is
 * gone. A name that the release never had is one that a step has made of made-up text. */
static void report_missing_names(svk_trial *trial, const savekit_result *loaded) {
    for (size_t i = 0; i < loaded->missing_count; i++) {
        const savekit_missing *missing = &loaded->missing[i];
        if (plan_has_name_or_row(&trial->release.plan, svk_text_of(missing->name))) {
            svk_trial_report(
                trial, SVK_WEIGHT_BREAKING, missing->type,
                "version %d has \"%s\", which a load now skips or replaces as unknown; "
                "rename it, or have a step remove it",
                trial->release.steps.version, missing->name);
        }
    }
}

static svk_sample_fate judge_sample(svk_trial *trial, svk_sample_load *load) {
    svk_sample_fate fate = svk_load_sample(trial, load);
    if (fate == SVK_SAMPLE_LOADS) {
        report_missing_names(trial, &load->result);
    }
    if (fate != SVK_SAMPLE_REFUSED) {
        return fate;
    }
    if (!is_always_refused(trial, load)) {
        return SVK_SAMPLE_UNFIT;
    }
    svk_trial_report(trial, SVK_WEIGHT_BREAKING, load->result.path,
                     "saves of version %d no longer load: %s", load->recipe.version,
                     load->result.message);
    return SVK_SAMPLE_REFUSED;
}

/* Loads the most that the release allows, for the steps that only cut down what is too large. If it
 * is refused that may be for its numbers, which svk_try_limits looks into. */
static void try_fullest_sample(step_watch *watch) {
    svk_trial *trial = watch->trial;
    svk_sample_load load = {.release = &trial->release,
                            .recipe = {.version = trial->release.steps.version,
                                       .numbers = SVK_LARGE_NUMBERS,
                                       .is_full = true},
                            .format = SAVEKIT_BINARY,
                            .watcher = &watch->watcher};
    (void)svk_load_sample(trial, &load);
}

/* The watched load clamps, so that a number which a step has scaled out of its range hides nothing
 * that comes after it. The other is strict, and in the other format. */
static svk_sample_fate try_round(step_watch *watch, size_t round) {
    svk_trial *trial = watch->trial;
    svk_watcher strict = {0};
    svk_sample_load load = {.release = &trial->release,
                            .recipe = {.version = trial->release.steps.version, .round = round},
                            .format = SAVEKIT_BINARY,
                            .watcher = &watch->watcher,
                            .coverage = trial->coverage};
    svk_sample_fate fate = judge_sample(trial, &load);
    trial->coverage = load.coverage;
    if (fate == SVK_SAMPLE_UNFIT) {
        svk_sample_load small = load; /* It may get through to the steps that this one did not. */
        small.recipe.numbers = SVK_SMALL_NUMBERS;
        (void)svk_load_sample(trial, &small);
    }
    if (round == 0) {
        try_fullest_sample(watch);
    }
    load.format = SAVEKIT_JSON;
    load.watcher = &strict;
    if (fate == SVK_SAMPLE_LOADS && judge_sample(trial, &load) == SVK_SAMPLE_REFUSED) {
        return SVK_SAMPLE_REFUSED;
    }
    return fate;
}

/* Says whether the steps have now been given all that the release can hold. Afterwards the
 * coverage has the count of rounds that were tried. */
static bool try_rounds(step_watch *watch) {
    svk_coverage *coverage = &watch->trial->coverage;
    bool is_whole = true;
    size_t round = 0;
    for (; round < 2 || (round < coverage->rounds && coverage->values < TRIAL_MOST_VALUES);
         round++) {
        svk_sample_fate fate = try_round(watch, round);
        is_whole = is_whole && fate == SVK_SAMPLE_LOADS;
        if (fate == SVK_SAMPLE_REFUSED || watch->trial->failed) {
            coverage->rounds = round + 1;
            return false;
        }
    }
    is_whole = is_whole && !coverage->cut && round >= coverage->rounds;
    coverage->rounds = round;
    return is_whole;
}

/* ---- Steps that never ran ---- */

static bool plan_has_word(const svk_plan *plan, svk_text word) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        if (node->kind == SVK_EXTRAS || svk_knows_key(plan->env, node, word) ||
            (node->names && svk_match_name(plan->env, node->names, word) != SVK_NONE)) {
            return true;
        }
    }
    return false;
}

/* A move runs no code that could be watched. It is idle if nothing has, or can make, its key. */
static bool is_idle_move(const step_watch *watch, size_t position) {
    const svk_step *steps = svk_step_at(&watch->trial->model->steps, watch->first);
    svk_text word = svk_moved_word(&steps[position]);
    for (size_t i = 0; i < position; i++) {
        if (svk_step_has_code(&steps[i]) ||
            (steps[i].new_text && strstr(steps[i].new_text, word.data))) {
            return false;
        }
    }
    return !plan_has_word(&watch->trial->release.plan, word);
}

/* Only the steps from the release's own version are judged. One from a later version may be for a
 * value that was added since, which the samples lack. */
static void report_idle_steps(const step_watch *watch) {
    svk_trial *trial = watch->trial;
    int version = trial->release.steps.version;
    for (size_t i = 0; i < watch->count; i++) {
        const svk_step *step = svk_step_at(&trial->model->steps, watch->first + i);
        if (step->from != version) {
            break;
        }
        if (svk_step_has_code(step) && !watch->inputs[i].trees) {
            svk_trial_report(trial, SVK_WEIGHT_HARMLESS, svk_step_subject(step),
                             "the step from version %d never runs, since that version has no such "
                             "value; correct its path, its type or its version",
                             version);
        } else if (step->old_text && is_idle_move(watch, i)) {
            svk_trial_report(trial, SVK_WEIGHT_HARMLESS, step->old_text,
                             "the move from version %d never runs, since that version has no such "
                             "%s; correct that, or the move's version",
                             version, step->names ? "name" : "key");
        }
    }
    const tried_path *paths = (const tried_path *)(const void *)watch->paths.data;
    for (size_t i = 0; i < watch->paths.size / sizeof *paths; i++) {
        if (!paths[i].found && paths[i].step->from == version) {
            svk_trial_report(trial, SVK_WEIGHT_HARMLESS, paths[i].path,
                             "the step from version %d gives this path to savekit_for_each, and it "
                             "matches nothing in that version; correct it",
                             version);
        }
    }
}

/* ---- Each release ---- */

static void try_values(svk_trial *trial, const svk_step_inputs *inputs) {
    if (!inputs->trees || trial->failed) {
        return;
    }
    if (inputs->step->typed) {
        svk_try_typed_step(trial, inputs);
    } else {
        svk_try_tree_step(trial, inputs);
    }
}

/* Whether the release's keys are today's, so that its fields can be paired with today's by key. */
static bool keeps_its_keys(const step_watch *watch) {
    const svk_steps *steps = &watch->trial->model->steps;
    for (size_t i = 0; i < watch->count; i++) {
        if (svk_step_at(steps, watch->first + i)->kind == SVK_STEP_MOVE) {
            return false;
        }
    }
    return watch->trial->release.steps.version == steps->version - 1;
}

static void try_steps(svk_trial *trial, int next_version) {
    const svk_env *env = trial->model->env;
    const svk_steps *steps = &trial->model->steps;
    step_watch watch = {.watcher = {true, .step = note_step_input, .for_each = note_tried_path},
                        .trial = trial,
                        .first = svk_steps_first(steps, trial->release.steps.version)};
    watch.count = svk_max(svk_steps_first(steps, next_version), watch.first) - watch.first;
    watch.inputs = svk_allocate_zeroed(env, watch.count, sizeof *watch.inputs);
    if (!watch.inputs) {
        trial->failed = true;
        return;
    }
    bool is_whole = try_rounds(&watch);
    if (is_whole) {
        report_idle_steps(&watch);
    }
    for (size_t i = 0; i < watch.count; i++) {
        try_values(trial, &watch.inputs[i]);
        json_decref(watch.inputs[i].trees);
    }
    if (is_whole && keeps_its_keys(&watch)) {
        svk_try_places(trial);
    }
    svk_words_free(env, &trial->touched);
    svk_addresses_free(env, &trial->rewritten);
    svk_free(env, watch.inputs);
    svk_buffer_free(env, &watch.paths);
}

/* Whether the steps can be laid out back to the oldest version. If not, it reports why. */
static bool can_undo_steps(svk_trial *trial, int oldest) {
    svk_model *model = trial->model;
    savekit_result result = {0};
    svk_job job;
    svk_job_start(&job, model, SVK_STRICT, &result);
    if (svk_job_end(
            &job, svk_upgrade_open(&job.pass, &job.upgrade, &model->past, &model->steps, oldest))) {
        return true;
    }
    trial->failed |= result.status == SAVEKIT_NO_MEMORY;
    svk_trial_report(trial, SVK_WEIGHT_BREAKING, "", "%s", result.message);
    return false;
}

static void add_reached_node(svk_trial *trial, svk_addresses *nodes, const svk_node *node) {
    bool added = false;
    trial->failed |= svk_addresses_add(trial->model->env, nodes, node, &added) == SVK_NONE;
}

/* Whether a struct of some typed step holds a proxy, at any depth. */
static bool has_typed_proxy(svk_trial *trial) {
    const svk_env *env = trial->model->env;
    const svk_steps *steps = &trial->model->steps;
    svk_addresses nodes = {0};
    bool found = false;
    for (size_t i = 0; i < svk_step_count(steps); i++) {
        const svk_typed *typed = svk_step_at(steps, i)->typed;
        if (typed) {
            add_reached_node(trial, &nodes, typed->old.element);
            add_reached_node(trial, &nodes, typed->now.element);
        }
    }
    for (size_t i = 0; i < nodes.index.count && !found; i++) {
        const svk_node *node = svk_address_at(&nodes, i);
        found = node->kind == SVK_PROXY;
        if (node->element && node->kind != SVK_REF) { /* A step cannot follow a reference. */
            add_reached_node(trial, &nodes, node->element);
        }
        for (size_t j = 0; j < node->field_count; j++) {
            add_reached_node(trial, &nodes, node->fields[j].node);
        }
    }
    svk_addresses_free(env, &nodes);
    return found;
}

/* `previous` is the version of the release before, or the oldest that loads if that is later. */
static void try_release(svk_trial *trial, int previous) {
    trial->coverage = (svk_coverage){0};
    try_steps(trial, svk_release_version(trial->exported, trial->area_type, trial->index + 1));
    svk_try_renames(trial, previous);
    svk_try_limits(trial);
    svk_try_defaults(trial);
    svk_note_stray_extras(trial);
}

/* Releases from before the oldest step were given up on purpose. Today's has no step to try. */
static bool try_each_release(svk_trial *trial, size_t count) {
    const svk_model *model = trial->model;
    int oldest = svk_oldest_version(&model->steps);
    int previous = oldest;
    int uncompared = oldest; /* The first version whose steps are yet to be compared. */
    for (trial->index = 0; trial->index < count && !trial->failed; trial->index++) {
        savekit_result reason = {0};
        if (!svk_release_open(&trial->release, trial->exported, trial->area_type, trial->index,
                              &reason)) {
            svk_model_close(&trial->release);
            *trial->findings->result = reason;
            return false;
        }
        int version = trial->release.steps.version;
        if (version >= oldest && version < model->steps.version) {
            try_release(trial, previous);
            previous = version;
        }
        for (; uncompared <= version && uncompared < model->steps.version; uncompared++) {
            svk_try_shipped_steps(trial, uncompared);
        }
        svk_model_close(&trial->release);
    }
    svk_report_stray_extras(trial);
    return true;
}

static bool try_model(svk_trial *trial) {
    const svk_env *env = trial->model->env;
    size_t count = svk_release_count(trial->exported, trial->area_type);
    bool tried = true;
    trial->excuses_proxies = !has_typed_proxy(trial);
    if (can_undo_steps(trial, svk_oldest_version(&trial->model->steps)) && count) {
        savekit_result reason = {0};
        /* The comparison has had this release, so only memory can be lacking. */
        trial->failed |= !svk_release_open(&trial->shipped, trial->exported, trial->area_type,
                                           count - 1, &reason);
        tried = try_each_release(trial, count);
        svk_model_close(&trial->shipped);
    }
    svk_past_free(&trial->today_past);
    svk_buffer_free(env, &trial->extras);
    svk_words_free(env, &trial->set_keys);
    svk_words_free(env, &trial->moved_keys);
    if (trial->failed) {
        return svk_no_memory(trial->findings->result);
    }
    return tried;
}

bool svk_try_releases(savekit *kit, const svk_contract *exported, svk_contract *today,
                      svk_findings *findings) {
    svk_words reported = {0};
    svk_arena texts = {0};
    bool tried = true;
    for (savekit *each = kit; each && tried; each = kit->parent ? NULL : each->next_area) {
        svk_trial trial = {.model = &each->model,
                           .area_type = kit->parent ? NULL : each->model.area_type,
                           .exported = exported,
                           .today = &today->model,
                           .findings = findings,
                           .reported = &reported,
                           .texts = &texts};
        if (trial.area_type) {
            trial.today = svk_model_of_area_type(&today->model, trial.area_type);
        }
        tried = try_model(&trial);
    }
    svk_words_free(&kit->env, &reported);
    svk_arena_free(&kit->env, &texts);
    return tried;
}
