#include "migrate/steps.h"

#include "base/result.h"
#include "migrate/integers.h"
#include "migrate/renames.h"

const svk_step *svk_steps_find(const svk_steps *steps, int from) {
    const svk_step *all = (const svk_step *)(const void *)steps->steps.data;
    for (size_t i = 0; i < steps->steps.size / sizeof *all; i++) {
        if (all[i].from == from) {
            return &all[i];
        }
    }
    return NULL;
}

bool svk_steps_add(const svk_env *env, svk_steps *steps, int from, const char *list,
                   savekit_step *run, savekit_result *result) {
    if (from < 0 || from >= steps->version) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "a migration was registered from version %d, which is not below the "
                        "config's version, %d",
                        from, steps->version);
    }
    if (svk_steps_find(steps, from)) {
        return svk_fail(result, SAVEKIT_MISUSE, "two migrations were registered from version %d",
                        from);
    }
    svk_step step = {from, run, list ? svk_copy_text(env, list, strlen(list)) : NULL};
    if ((list && !step.list) || !svk_buffer_append(env, &steps->steps, &step, sizeof step)) {
        svk_free(env, step.list);
        return svk_no_memory(result);
    }
    return true;
}

void svk_steps_free(const svk_env *env, svk_steps *steps) {
    const svk_step *all = (const svk_step *)(const void *)steps->steps.data;
    for (size_t i = 0; i < steps->steps.size / sizeof *all; i++) {
        svk_free(env, all[i].list);
    }
    svk_buffer_free(env, &steps->steps);
}

bool svk_steps_reach(const svk_steps *steps, int version, savekit_result *result) {
    if (version > steps->version) {
        return svk_fail(result, SAVEKIT_TOO_NEW,
                        "it is version %d, from a newer game; this one reads up to version %d",
                        version, steps->version);
    }
    for (int from = version; from < steps->version; from++) {
        if (!svk_steps_find(steps, from)) {
            return svk_fail(result, SAVEKIT_TOO_OLD,
                            "it is version %d, and there is no migration from version %d to %d",
                            version, from, from + 1);
        }
    }
    return true;
}

/* Follows a path through a save's table of places. */
typedef struct place_trail {
    const json_t *table, *place;
} place_trail;

/* False if the field's place depends on a tag. Like the reader, this takes any of the field's keys,
 * whatever the save's version. */
static bool trail_enters(place_trail *trail, const svk_field *field) {
    svk_text key = field->key;
    for (size_t i = 0; i < field->former_count && !svk_integers_has_member(trail->place, key);
         i++) {
        key = field->former[i].text;
    }
    if (svk_integers_need_tag(trail->place, key)) {
        return false;
    }
    trail->place = svk_integers_member(trail->table, trail->place, key);
    return true;
}

/* The list that a step is for, if its records can be migrated as they are read: it must be the only
 * place where its node stands. With a trail, the save must also say where its integers are.
 * With marks, it marks the structs on the way. */
static const svk_node *follow_step(const svk_plan *plan, const svk_step *step, place_trail *trail,
                                   svk_step_mark *marks) {
    const svk_node *node = plan->root;
    for (const char *path = step->list; path;) {
        svk_text key = {path, strcspn(path, ".")};
        size_t field = svk_field_with_key(plan->env, node, key);
        if (field == SVK_NONE || node->is_tuple || node->uses != 1 ||
            node->fields[field].same_key != SVK_NONE ||
            (trail && !trail_enters(trail, &node->fields[field]))) {
            return NULL;
        }
        if (marks) {
            marks[node->number] = SVK_LEADS_TO_STEP;
        }
        node = node->fields[field].node;
        if (node->kind == SVK_PROXY && node->uses == 1) {
            node = node->element;
        }
        path = path[key.length] ? path + key.length + 1 : NULL;
    }
    return node->kind == SVK_SEQUENCE && !node->is_map && node->uses == 1 ? node : NULL;
}

bool svk_steps_find_places(const svk_steps *steps, const svk_plan *plan, int version,
                           const json_t *table, const json_t **places) {
    for (int from = version; from < steps->version; from++) {
        const svk_step *step = svk_steps_find(steps, from);
        place_trail trail = {table, svk_integers_root(table)};
        const svk_node *list = step->run ? follow_step(plan, step, &trail, NULL) : NULL;
        if (list) {
            places[list->number] = svk_integers_element(table, trail.place);
        } else if (step->run) {
            return false;
        }
    }
    return true;
}

bool svk_steps_have_code(const svk_steps *steps, int version) {
    for (int from = version; from < steps->version; from++) {
        if (svk_steps_find(steps, from)->run) {
            return true;
        }
    }
    return false;
}

bool svk_steps_mark_lists(const svk_steps *steps, const svk_plan *plan, int version,
                          svk_step_mark *marks) {
    for (int from = version; from < steps->version; from++) {
        const svk_step *step = svk_steps_find(steps, from);
        const svk_node *list = step->run ? follow_step(plan, step, NULL, marks) : NULL;
        if (list) {
            marks[list->number] = SVK_HAS_STEP;
        } else if (step->run) {
            return false;
        }
    }
    return true;
}

static void name_failed_step(savekit_result *result, int from) {
    char path[sizeof result->path];
    svk_blame(result, "the step");
    memcpy(path, result->path, sizeof path);
    svk_set_failure(result, result->status, "the migration from version %d failed: %s", from,
                    result->message);
    memcpy(result->path, path, sizeof path);
}

bool svk_steps_run(const svk_steps *steps, const svk_plan *plan, int version, const svk_node *list,
                   json_t *tree, void *user, savekit_result *result) {
    for (int from = version; from < steps->version; from++) {
        const svk_step *step = svk_steps_find(steps, from);
        if (!step->run ||
            (list && (follow_step(plan, step, NULL, NULL) != list || json_is_null(tree)))) {
            continue;
        }
        if (plan->has_former_names &&
            !svk_apply_renames(plan->env, list ? list->element : plan->root, tree, from)) {
            return svk_no_memory(result);
        }
        if (!(step->list && !list ? savekit_for_each(tree, step->list, step->run, user, result)
                                  : step->run(tree, user, result))) {
            name_failed_step(result, from);
            return false;
        }
        /* The step may have tried a helper that failed, and gone on. */
        if (result->status != SAVEKIT_OK && !svk_excuse_invalid(result)) {
            name_failed_step(result, from);
            return false;
        }
    }
    return true;
}
