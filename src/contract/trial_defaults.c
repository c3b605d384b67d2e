/* Finding a tree step that overlooks a default.
 *
 * Defaults apply after the last step. So a save from before a field was added reaches a step
 * without its key, though it would have the default had it been loaded and saved in between. An
 * older release's sample is therefore loaded twice, once with the default put in just before the
 * step. */
#include "contract/changes.h"
#include "contract/trial.h"
#include "migrate/paths.h"
#include "migrate/shapes.h"

/* One tree step from the trial's release. */
typedef struct default_filler {
    svk_watcher watcher; /* It is first, so that its hook can find the rest. */
    svk_trial *trial;
    const svk_step *step;
    const svk_node *record; /* What the step is given, as the release has it. */
    const svk_field *field; /* The one to fill in. While it is NULL, `lacking` is gathered. */
    svk_addresses lacking;  /* The svk_fields with a default that the step's trees lack. */
} default_filler;

/* ---- Filling a default in ---- */

/* A step is likely to take an absent value for zero anyway. */
static bool has_telling_default(const svk_field *field) {
    const svk_node *node = svk_shape_of(field->node);
    if (field->omit_empty || !node->has_default || svk_is_kept_key(field->key)) {
        return false;
    }
    if (node->kind == SVK_TEXT) {
        return node->initial_text[0] != '\0';
    }
    bool is_plain_scalar = node == field->node && svk_is_scalar(node);
    return is_plain_scalar && (node->kind == SVK_ENUM || node->initial.u != 0);
}

static bool object_lacks_field(const svk_env *env, const svk_node *record, json_t *object,
                               const svk_field *field) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        size_t first = svk_field_with_key(env, record, svk_tree_key(at));
        if (first != SVK_NONE && svk_text_equal(record->fields[first].key, field->key)) {
            return false;
        }
    }
    uint64_t tag = 0;
    return !field->when_count ||
           (svk_tag_in_tree(env, record, object, &tag) && svk_exists_under(field, tag));
}

static void fill_defaults(default_filler *f, const svk_node *shape, json_t *tree);

/* What to put under a key that is absent, or NULL. */
static json_t *filling_for(default_filler *f, const svk_field *field) {
    const svk_env *env = f->trial->model->env;
    const svk_node *node = svk_shape_of(field->node);
    json_t *value = NULL;
    bool added = false;
    if (field->node->kind == SVK_RECORD && !node->is_tuple) {
        value = json_object();
        f->trial->failed |= !value;
        fill_defaults(f, node, value);
        if (!json_object_size(value)) {
            json_decref(value);
            return NULL;
        }
    } else if (field == f->field) {
        value = node->kind == SVK_TEXT ? json_string_nocheck(node->initial_text)
                                       : svk_scalar_json(env, node, node->initial);
        f->trial->failed |= !value;
    } else if (!f->field && has_telling_default(field)) {
        f->trial->failed |= svk_addresses_add(env, &f->lacking, field, &added) == SVK_NONE;
    }
    return value;
}

static void fill_defaults(default_filler *f, const svk_node *shape, json_t *tree) {
    const svk_env *env = f->trial->model->env;
    if (!shape) {
        return;
    }
    for (size_t i = 0; i < json_array_size(tree); i++) {
        fill_defaults(f, svk_element_shape(shape, i), json_array_get(tree, i));
    }
    for (void *at = json_object_iter(tree); at; at = json_object_iter_next(tree, at)) {
        fill_defaults(f, svk_member_shape(env, shape, tree, svk_tree_key(at)),
                      json_object_iter_value(at));
    }
    if (!json_is_object(tree) || shape->is_table_row) { /* A row has the new game's values. */
        return;
    }
    for (size_t i = 0; i < shape->field_count; i++) {
        const svk_field *field = &shape->fields[i];
        json_t *value = object_lacks_field(env, shape, tree, field) ? filling_for(f, field) : NULL;
        if (value) {
            svk_json_put(&f->trial->failed, tree, field->key.data, value);
        }
    }
}

/* ---- Whether the step takes any notice of it ---- */

/* Whether two outcomes are the same, but for members that `with` still has as they were `given`. */
static bool outcomes_agree(json_t *with, const json_t *without, const json_t *given) {
    if (json_is_array(with) && json_is_array(without)) {
        bool agree = json_array_size(with) == json_array_size(without);
        for (size_t i = 0; agree && i < json_array_size(with); i++) {
            agree = outcomes_agree(json_array_get(with, i), json_array_get(without, i),
                                   json_array_get(given, i));
        }
        return agree;
    }
    if (!json_is_object(with) || !json_is_object(without)) {
        return json_equal(with, without ? without : given);
    }
    size_t shared = 0;
    for (void *at = json_object_iter(with); at; at = json_object_iter_next(with, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *other = json_object_get(without, key);
        shared += other != NULL;
        if (!outcomes_agree(json_object_iter_value(at), other, json_object_get(given, key))) {
            return false;
        }
    }
    return shared == json_object_size(without);
}

/* What the step makes of a copy of the tree, or NULL. */
static json_t *outcome_for(const default_filler *f, const svk_node *shape, const json_t *tree) {
    const svk_model *model = f->trial->model;
    savekit_result result = {0};
    json_t *copy = svk_copy_tree(tree);
    svk_given_tree given = {model->env, shape, copy, NULL};
    if (copy && svk_call_step(f->step->run, &given, model->user, &result)) {
        return copy;
    }
    f->trial->failed |= !copy || result.status == SAVEKIT_NO_MEMORY;
    json_decref(copy);
    return NULL;
}

/* A key that the step passes over is left absent: today's default may differ by design. */
static bool step_heeds_default(default_filler *f, const svk_node *shape, const json_t *given) {
    json_t *filled = svk_copy_tree(given);
    if (!filled) {
        f->trial->failed = true;
        return false;
    }
    fill_defaults(f, f->record, filled);
    json_t *with = outcome_for(f, shape, filled);
    json_t *without = outcome_for(f, shape, given);
    bool heeds = with && without && !outcomes_agree(with, without, filled);
    json_decref(with);
    json_decref(without);
    json_decref(filled);
    return heeds;
}

static void fill_before_step(svk_watcher *watcher, const svk_step *step, const svk_node *shape,
                             const json_t *given) {
    default_filler *f = (default_filler *)(void *)watcher;
    if (step == f->step && (!f->field || step_heeds_default(f, shape, given))) {
        fill_defaults(f, f->record, svk_unconst(given));
    }
}

/* ---- The experiment ---- */

static svk_sample_load load_for_filler(default_filler *f, const svk_model *release, size_t round) {
    return (svk_sample_load){.release = release,
                             .recipe = {.version = release->steps.version, .round = round},
                             .format = SAVEKIT_BINARY,
                             .watcher = &f->watcher};
}

static bool default_changes_state(default_filler *f, const svk_model *release) {
    svk_watcher plain = {.clamps = true};
    for (size_t round = 0; round < svk_rounds_to_search(f->trial); round++) {
        svk_sample_load filled = load_for_filler(f, release, round);
        svk_sample_load usual = filled;
        usual.watcher = &plain;
        if (svk_states_differ(f->trial, usual, filled)) {
            return true;
        }
    }
    return false;
}

static void report_overlooked_default(const default_filler *f, const svk_model *older) {
    svk_trial_report(f->trial, SVK_WEIGHT_BREAKING, f->field->key.data,
                     "saves of version %d lack this key, so the step from version %d gives them "
                     "another outcome than it gives its default; have that step begin with "
                     "savekit_set_default for it",
                     older->steps.version, f->step->from);
}

/* `tried` has the fields that a later release than `older` lacked too. */
static void try_older_release(default_filler *f, const svk_model *older, svk_addresses *tried) {
    svk_trial *trial = f->trial;
    f->field = NULL;
    for (size_t round = 0; round < svk_rounds_to_search(trial); round++) {
        svk_sample_load load = load_for_filler(f, older, round);
        (void)svk_load_sample(trial, &load);
    }
    for (size_t i = 0; i < f->lacking.index.count && !trial->failed; i++) {
        bool is_new = false;
        f->field = svk_address_at(&f->lacking, i);
        trial->failed |= svk_addresses_add(trial->model->env, tried, f->field, &is_new) == SVK_NONE;
        /* If the release's own saves lack the key too, an earlier step has taken it away. */
        if (is_new && default_changes_state(f, older) &&
            !default_changes_state(f, &trial->release)) {
            report_overlooked_default(f, older);
        }
    }
    svk_addresses_free(trial->model->env, &f->lacking);
}

static void try_older_releases(default_filler *f) {
    svk_trial *trial = f->trial;
    int oldest = svk_oldest_version(&trial->model->steps);
    svk_addresses tried = {0};
    for (size_t i = trial->index; i-- > 0 && !trial->failed;) {
        savekit_result result = {0};
        svk_model older;
        trial->failed = !svk_release_open(&older, trial->exported, trial->area_type, i, &result);
        if (!trial->failed && older.steps.version >= oldest) {
            try_older_release(f, &older, &tried);
        }
        svk_model_close(&older);
    }
    svk_addresses_free(trial->model->env, &tried);
}

static void find_given_record(void *context, const svk_save_place *place) {
    default_filler *f = context;
    if (!f->record && svk_step_runs_at(f->step, place, 0)) {
        f->record = svk_record_within(svk_shape_of(place->node));
    }
}

void svk_try_defaults(svk_trial *trial) {
    svk_model *model = trial->model;
    int version = trial->release.steps.version;
    svk_save_place root = {.path = "", .node = trial->release.plan.root};
    root.views[0] = svk_root_at(trial, model, &model->past, version);
    size_t end = svk_steps_first(&model->steps, version + 1);
    for (size_t i = svk_steps_first(&model->steps, version); i < end; i++) {
        default_filler f = {.watcher = {.clamps = true, .step = fill_before_step},
                            .trial = trial,
                            .step = svk_step_at(&model->steps, i)};
        if (f.step->kind == SVK_STEP_TREE) {
            svk_walk_places(model->env, &root, find_given_record, &f);
        }
        if (f.record) {
            try_older_releases(&f);
        }
    }
}
