/* Finding an old field that ends up among a struct's extras. These take any key, so there a
 * misspelt move or a forgotten rename does not stop the load.
 *
 * A sample has no extras, so any that the loaded state has were left by the steps. */
#include "contract/trial.h"

#include "document/convert.h"
#include "migrate/shapes.h"

#include <stdio.h>

typedef struct stray_extra {
    int version;
    const char *path;
    svk_text key; /* The end of the path. */
    bool is_old_key;
} stray_extra;

/* ---- Noting the extras that a release's samples get ---- */

static bool plan_has_field(const svk_plan *plan, svk_text key) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        if (svk_field_with_key(plan->env, svk_plan_node(plan, i), key) != SVK_NONE) {
            return true;
        }
    }
    return false;
}

static void note_extra(svk_trial *trial, const char *path, size_t key_length) {
    const svk_env *env = trial->model->env;
    size_t length = strlen(path);
    const char *kept = svk_arena_text(env, trial->texts, path, length);
    if (!kept) {
        trial->failed = true;
        return;
    }
    svk_text key = {kept + length - key_length, key_length};
    stray_extra extra = {trial->release.steps.version, kept, key,
                         plan_has_field(&trial->release.plan, key)};
    trial->failed |= !svk_buffer_append(env, &trial->extras, &extra, sizeof extra);
}

static void note_extras_within(svk_trial *trial, const svk_node *shape, json_t *tree,
                               const char *path) {
    const svk_env *env = trial->model->env;
    if (!shape) {
        return;
    }
    for (size_t i = 0; i < json_array_size(tree); i++) {
        note_extras_within(trial, svk_element_shape(shape, i), json_array_get(tree, i), path);
    }
    for (void *at = json_object_iter(tree); at; at = json_object_iter_next(tree, at)) {
        svk_text key = svk_tree_key(at);
        char inner[200];
        int length = snprintf(inner, sizeof inner, "%s%s%s", path, *path ? "." : "", key.data);
        bool has_extras = shape->kind == SVK_RECORD && shape->extras != SVK_NONE;
        if (!has_extras || svk_knows_key(env, shape, key)) {
            note_extras_within(trial, svk_member_shape(env, shape, tree, key),
                               json_object_iter_value(at), shape->is_map ? path : inner);
        } else if ((size_t)length < sizeof inner) {
            note_extra(trial, inner, strlen(key.data));
        }
    }
}

/* A state that was saved in either format, as a tree; or NULL. */
static json_t *tree_of_state(svk_trial *trial, const svk_buffer *state) {
    const svk_env *env = trial->model->env;
    savekit_result result = {0};
    svk_memory_sink converted = svk_memory_sink_make(env);
    svk_source source = svk_memory_source(state->data, state->size);
    json_t *tree = NULL;
    if (state->data[0] != '{' && svk_convert_to_json(env, &source, &converted.sink, &result)) {
        source = svk_memory_source(converted.buffer.data, converted.buffer.size);
    }
    if (result.status == SAVEKIT_OK) {
        svk_scanner scanner;
        tree = svk_scanner_open(&scanner, env, &source, &result) ? svk_tree_read(&scanner) : NULL;
        svk_scanner_close(&scanner);
    }
    svk_buffer_free(env, &converted.buffer);
    trial->failed |= result.status == SAVEKIT_NO_MEMORY;
    return tree;
}

void svk_note_stray_extras(svk_trial *trial) {
    for (size_t i = 0; trial->model->plan.has_extras && i < svk_rounds_to_search(trial); i++) {
        svk_watcher watcher = {.clamps = true};
        svk_sample_load load = {.release = &trial->release,
                                .recipe = {.version = trial->release.steps.version, .round = i},
                                .format = SAVEKIT_BINARY,
                                .watcher = &watcher,
                                .wants_state = true};
        bool loads = svk_load_sample(trial, &load) == SVK_SAMPLE_LOADS;
        if (loads && load.state.size && !watcher.proxy_refused) {
            json_t *tree = tree_of_state(trial, &load.state);
            note_extras_within(trial, trial->today->plan.root, tree, "");
            json_decref(tree);
        }
        svk_buffer_free(trial->model->env, &load.state);
    }
}

/* ---- Judging them, once every tree step has been tried ---- */

static bool is_key_of_a_move(const svk_trial *trial, const stray_extra *extra) {
    const svk_steps *steps = &trial->model->steps;
    for (size_t i = svk_steps_first(steps, extra->version); i < svk_step_count(steps); i++) {
        const svk_step *step = svk_step_at(steps, i);
        for (const char *rest = step->kind == SVK_STEP_MOVE ? step->new_text : NULL; rest;) {
            if (svk_text_equal(svk_split_path(rest, &rest), extra->key)) {
                return true;
            }
        }
    }
    return svk_words_find(trial->model->env, &trial->moved_keys, extra->key) != SVK_NONE;
}

void svk_report_stray_extras(svk_trial *trial) {
    const stray_extra *extras = (const stray_extra *)(const void *)trial->extras.data;
    for (size_t i = 0; i < trial->extras.size / sizeof *extras; i++) {
        const stray_extra *extra = &extras[i];
        bool is_set = svk_words_find(trial->model->env, &trial->set_keys, extra->key) != SVK_NONE;
        if (!is_set && (extra->is_old_key || is_key_of_a_move(trial, extra))) {
            svk_trial_report(trial, SVK_WEIGHT_BREAKING, extra->path,
                             "a field of version %d ends up among the extras under this key; "
                             "rename it, drop it or correct its move or, if it belongs there, have "
                             "a tree step savekit_remove it and savekit_set a copy",
                             extra->version);
        }
    }
}
