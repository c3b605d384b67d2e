/* Finding a place that has missed its conversion: a field has changed, and no step looks at it
 * there. That alone may be harmless. It is reported if the steps rewrite the field in other places
 * that hold its struct. */
#include "contract/trial.h"

#include <stdio.h>

enum { PLACES_MOST_STRUCTS = 100000 }; /* Types that hold each other have very many places. */

typedef struct place_search {
    svk_trial *trial;
    size_t structs;
    char path[200];
} place_search;

/* The structs on the way to a place. */
typedef struct struct_trail {
    const struct struct_trail *outer;
    const svk_node *record;
} struct_trail;

static bool leaf_has_changed(const svk_node *before, const svk_node *after) {
    before = svk_written_as(before);
    after = svk_written_as(after);
    if (before->kind != after->kind || before->held.capacity != after->held.capacity) {
        return true;
    }
    if (svk_is_number(before)) {
        return before->size != after->size || before->low.u != after->low.u ||
               before->high.u != after->high.u || before->initial.u != after->initial.u;
    }
    return false;
}

static bool has_type_step(const svk_trial *trial, const svk_node *record) {
    const svk_steps *steps = &trial->today->steps;
    for (size_t i = svk_steps_first(steps, trial->release.steps.version); i < svk_step_count(steps);
         i++) {
        const svk_node *type = svk_step_at(steps, i)->type;
        if (type && type->identity == record->identity) {
            return true;
        }
    }
    return false;
}

static bool is_on_trail(const struct_trail *trail, const svk_node *record) {
    while (trail && trail->record != record) {
        trail = trail->outer;
    }
    return trail != NULL;
}

static void judge_place(const place_search *search, const svk_node *record, const svk_field *field,
                        const svk_node *now) {
    svk_trial *trial = search->trial;
    const svk_env *env = trial->model->env;
    int version = trial->release.steps.version;
    bool is_touched = svk_words_find(env, &trial->touched, svk_text_of(search->path)) != SVK_NONE;
    if (is_touched || !leaf_has_changed(field->node, now)) {
        return;
    }
    if (svk_addresses_find(env, &trial->rewritten, field) != SVK_NONE) {
        svk_trial_report(trial, SVK_WEIGHT_BREAKING, search->path,
                         "this field of %s has changed, and the steps from version %d convert it "
                         "elsewhere but not here; use savekit_register_type_migration, which runs "
                         "wherever the type is",
                         record->type_name, version);
    }
}

static void search_places(place_search *search, const struct_trail *outer, const svk_node *before,
                          const svk_node *after) {
    svk_trial *trial = search->trial;
    const svk_env *env = trial->model->env;
    struct_trail trail = {outer, before};
    size_t used = strlen(search->path);
    if (!before || !after || is_on_trail(outer, before) || has_type_step(trial, after) ||
        ++search->structs > PLACES_MOST_STRUCTS) {
        return;
    }
    for (size_t i = 0; i < before->field_count; i++) {
        const svk_field *field = &before->fields[i];
        size_t kept = svk_field_with_key(env, after, field->key);
        if (kept == SVK_NONE || field->same_key != SVK_NONE ||
            svk_field_with_key(env, before, field->key) != i) {
            continue;
        }
        const svk_node *now = after->fields[kept].node;
        (void)snprintf(search->path + used, sizeof search->path - used, "%s%s", used ? "." : "",
                       field->key.data);
        judge_place(search, before, field, now);
        search_places(search, &trail, svk_record_within(svk_shape_of(field->node)),
                      svk_record_within(svk_shape_of(now)));
    }
    search->path[used] = '\0';
}

void svk_try_places(svk_trial *trial) {
    place_search search = {.trial = trial};
    if (trial->rewritten.index.count) {
        search_places(&search, NULL, trial->release.plan.root, trial->today->plan.root);
    }
}
