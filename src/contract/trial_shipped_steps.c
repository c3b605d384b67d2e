/* Finding a change to the steps of a version whose successor has shipped. Players have saves from
 * both sides of such a step, so it must go on doing what it did.
 *
 * An export cannot say which code a step has, and its type may since have been renamed or split. So
 * this compares, for each place in that version's saves, how many steps are given it. */
#include "contract/changes.h"
#include "contract/trial.h"

/* The views of the walk. An export has a typed step as a tree step, and so may be wrong about what
 * came before one. Today's export is wrong in the same way, so a change must show in that too. */
enum { VIEW_SHIPPED, VIEW_TODAY, VIEW_GAME };

typedef struct shipped_version {
    svk_trial *trial;
    int from;
    bool is_exported; /* The trial's release is of this version. */
} shipped_version;

/* ---- Steps with code ---- */

static size_t count_steps_with_path(const svk_steps *steps, const svk_step *like) {
    size_t count = 0;
    size_t end = svk_steps_first(steps, like->from + 1);
    for (size_t i = svk_steps_first(steps, like->from); i < end; i++) {
        const svk_step *step = svk_step_at(steps, i);
        count += step->path && strcmp(step->path, like->path) == 0;
    }
    return count;
}

/* Such a step runs where it did, whatever has become of the tables. */
static bool has_unchanged_path(const svk_trial *trial, const svk_step *step) {
    return step->path && count_steps_with_path(&trial->shipped.steps, step) ==
                             count_steps_with_path(&trial->today->steps, step);
}

static size_t count_steps_at(const shipped_version *version, const svk_steps *steps,
                             const svk_save_place *place, size_t view) {
    size_t count = 0;
    size_t end = svk_steps_first(steps, version->from + 1);
    for (size_t i = svk_steps_first(steps, version->from); i < end; i++) {
        const svk_step *step = svk_step_at(steps, i);
        count += svk_step_has_code(step) && svk_step_runs_at(step, place, view) &&
                 !has_unchanged_path(version->trial, step);
    }
    return count;
}

/* Whether other values in the place give another state, as when a later step adds them up. */
static bool place_reaches_state(svk_trial *trial, const svk_save_place *place) {
    svk_watcher watcher = {.clamps = true};
    svk_focus focus = {.path = place->path};
    for (size_t round = 0; round < svk_rounds_to_search(trial); round++) {
        svk_sample_load usual = {
            .release = &trial->release,
            .recipe = {.version = trial->release.steps.version, .round = round},
            .format = SAVEKIT_BINARY,
            .watcher = &watcher};
        svk_sample_load varied = usual;
        varied.recipe.focus = &focus;
        if (svk_states_differ(trial, usual, varied)) {
            return true;
        }
    }
    return false;
}

static void judge_missed_step(const shipped_version *version, const svk_save_place *place) {
    svk_trial *trial = version->trial;
    if (svk_record_within(svk_shape_of(place->views[VIEW_GAME])) ||
        !svk_record_within(svk_shape_of(place->node))) {
        svk_trial_report(trial, SVK_WEIGHT_BREAKING, place->path,
                         "a step from version %d shipped that ran on %s, and it no longer does; "
                         "register it from %d again, for the type that is here now, or export "
                         "again if this is meant",
                         version->from, place->outer ? "this" : "the whole save", version->from);
    } else if (version->is_exported && place_reaches_state(trial, place)) {
        svk_trial_report(trial, SVK_WEIGHT_BREAKING, place->path,
                         "a step from version %d shipped that ran on this, and it no longer does, "
                         "though a later step uses these values; register it for this path too, "
                         "with savekit_register_list_migration, or export again if this is meant",
                         version->from);
    }
}

static size_t count_former_words(const svk_plan *plan, int until) {
    size_t count = 0;
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        for (size_t j = 0; j < node->field_count; j++) {
            for (size_t k = 0; k < node->fields[j].former_count; k++) {
                count += node->fields[j].former[k].until == until;
            }
        }
    }
    for (const svk_names *names = plan->names; names; names = names->next) {
        for (size_t i = names->count; i < names->total; i++) {
            count += names->rows[i].until == until;
        }
    }
    return count;
}

static void judge_added_step(const shipped_version *version, const svk_save_place *place) {
    svk_trial *trial = version->trial;
    if (count_former_words(&trial->today->plan, version->from) <
        count_former_words(&trial->shipped.plan, version->from)) {
        return; /* The code may do the work of a _WAS that is gone, which svk_try_renames tests. */
    }
    svk_trial_report(trial, SVK_WEIGHT_BREAKING, place->path,
                     "a step from version %d now runs on %s, and did not when version %d shipped; "
                     "register a new step from version %d, and an old one only for the paths that "
                     "it had, or export again if this is meant",
                     version->from, place->outer ? "this" : "the whole save",
                     trial->shipped.steps.version, trial->shipped.steps.version);
}

static void compare_steps_at(void *context, const svk_save_place *place) {
    const shipped_version *version = context;
    const svk_trial *trial = version->trial;
    size_t shipped = count_steps_at(version, &trial->shipped.steps, place, VIEW_SHIPPED);
    size_t today = count_steps_at(version, &trial->today->steps, place, VIEW_TODAY);
    size_t game = count_steps_at(version, &trial->model->steps, place, VIEW_GAME);
    if (today < shipped && game < shipped) {
        judge_missed_step(version, place);
    } else if (today > shipped && game > shipped && place->views[VIEW_SHIPPED]) {
        judge_added_step(version, place);
    }
}

static void compare_code(shipped_version *version) {
    svk_trial *trial = version->trial;
    int from = version->from;
    svk_save_place root = {.path = ""};
    root.views[VIEW_SHIPPED] = svk_root_at(trial, &trial->shipped, &trial->shipped.past, from);
    root.views[VIEW_TODAY] = svk_root_at(trial, trial->today, &trial->today_past, from);
    root.views[VIEW_GAME] = svk_root_at(trial, trial->model, &trial->model->past, from);
    root.node = version->is_exported ? trial->release.plan.root : root.views[VIEW_SHIPPED];
    if (root.views[VIEW_SHIPPED] && root.views[VIEW_TODAY] && root.views[VIEW_GAME]) {
        svk_walk_places(trial->model->env, &root, compare_steps_at, version);
    }
}

/* ---- Moves. Without its move, a key that the tables lack stops the load. Only one that they have
 * again goes unnoticed, into the wrong field. ---- */

static bool has_same_move(const svk_steps *steps, const svk_step *move) {
    size_t end = svk_steps_first(steps, move->from + 1);
    for (size_t i = svk_steps_first(steps, move->from); i < end; i++) {
        const svk_step *step = svk_step_at(steps, i);
        if (step->old_text && strcmp(step->old_text, move->old_text) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_current_path(const svk_env *env, const svk_node *record, const char *path) {
    while (path && record) {
        svk_text key = svk_split_path(path, &path);
        size_t field = svk_field_with_key(env, record, key);
        if (field == SVK_NONE || !svk_text_equal(record->fields[field].key, key)) {
            return false;
        }
        if (!path) {
            return true;
        }
        record = svk_record_within(svk_shape_of(record->fields[field].node));
    }
    return false;
}

/* Whether today's type of the same name has what the move took away. */
static bool is_moved_word_in_use(const svk_plan *today, const svk_step *move) {
    for (const svk_names *names = today->names; move->names && names; names = names->next) {
        if (strcmp(names->type_name, move->names->type_name) == 0) {
            return svk_match_name(today->env, names, svk_text_of(move->old_text)) < names->count;
        }
    }
    for (size_t i = 0; move->type && i < svk_plan_size(today); i++) {
        const svk_node *node = svk_plan_node(today, i);
        if (node->kind == SVK_RECORD && strcmp(node->type_name, move->type->type_name) == 0) {
            return has_current_path(today->env, node, move->old_text);
        }
    }
    return false;
}

static void compare_moves(svk_trial *trial, int from) {
    const svk_steps *shipped = &trial->shipped.steps;
    for (size_t i = svk_steps_first(shipped, from); i < svk_steps_first(shipped, from + 1); i++) {
        const svk_step *step = svk_step_at(shipped, i);
        if (step->old_text && !has_same_move(&trial->today->steps, step) &&
            is_moved_word_in_use(&trial->today->plan, step)) {
            svk_trial_report(trial, SVK_WEIGHT_BREAKING, step->old_text,
                             "a move of this from version %d shipped, and is gone; register it "
                             "again, or export again if this is meant",
                             from);
        }
    }
}

void svk_try_shipped_steps(svk_trial *trial, int from) {
    const svk_steps *shipped = &trial->shipped.steps;
    if (from < svk_oldest_version(shipped) || from >= shipped->version) {
        return;
    }
    shipped_version version = {trial, from, from == trial->release.steps.version};
    compare_code(&version);
    compare_moves(trial, from);
}
