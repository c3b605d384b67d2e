/* Finding the old values that a tree step overwrites, and noting which places it sees to.
 *
 * A value is suspect if another has replaced it, and the step has not read or removed it with a
 * helper. It is reported if a probe then shows that it has no effect on the outcome. */
#include "contract/changes.h"
#include "contract/probe.h"

#include <stdio.h>

typedef struct tree_step_probe {
    svk_step_probe probe;
    svk_addresses used[2]; /* By svk_value_use: the values that the step gave to helpers. */
} tree_step_probe;

/* ---- What the step does with each value ---- */

static void note_value_use(svk_watcher *watcher, const json_t *value, svk_value_use use) {
    tree_step_probe *t = (tree_step_probe *)(void *)watcher;
    bool added = false;
    if (svk_addresses_add(t->probe.env, &t->used[use], value, &added) == SVK_NONE) {
        t->probe.trial->failed = true;
    }
}

static bool was_used(const tree_step_probe *t, const json_t *value, svk_value_use use) {
    return svk_addresses_find(t->probe.env, &t->used[use], value) != SVK_NONE;
}

static void touch_values(const svk_step_probe *p, size_t position) {
    for (size_t i = position; i < svk_probe_entry_at(p, position)->end; i++) {
        svk_probe_entry_at(p, i)->place->is_touched = true;
    }
}

/* Marks the places within an entry, by comparing its value with what became of its copy.
 * `is_attached` says that the copy is still where it was in the tree. */
static void follow_value(tree_step_probe *t, size_t position, bool is_attached) {
    const svk_step_probe *p = &t->probe;
    const svk_probe_entry *entry = svk_probe_entry_at(p, position);
    json_t *copy = entry->copy;
    bool is_container = json_is_object(copy) || json_is_array(copy);
    if (was_used(t, copy, SVK_VALUE_READ_OR_REMOVED) ||
        json_array_size(copy) < json_array_size(entry->value)) {
        touch_values(p, position);
        return;
    }
    if (!is_attached || (!is_container && !json_equal(copy, entry->value))) {
        entry->place->is_touched = true;
        entry->place->is_suspect |= !is_container && !json_is_null(copy);
    }
    void *member = json_object_iter(entry->value);
    for (size_t i = position + 1, index = 0; i < entry->end; i = svk_probe_entry_at(p, i)->end) {
        const json_t *part = svk_probe_entry_at(p, i)->copy;
        svk_text key = member ? svk_tree_key(member) : (svk_text){0};
        const json_t *there =
            member ? json_object_getn(copy, key.data, key.length) : json_array_get(copy, index++);
        svk_probe_entry_at(p, i)->place->is_rewritten |=
            there && !json_equal(there, svk_probe_entry_at(p, i)->value);
        if (there || was_used(t, part, SVK_VALUE_MOVED)) {
            follow_value(t, i, is_attached && there == part);
        } else {
            touch_values(p, i);
        }
        member = json_object_iter_next(entry->value, member);
    }
}

static void add_trial_word(svk_trial *trial, svk_words *words, svk_text word) {
    const svk_env *env = trial->model->env;
    bool added = false;
    if (svk_words_find(env, words, word) != SVK_NONE) {
        return;
    }
    word.data = svk_arena_text(env, trial->texts, word.data, word.length);
    if (!word.data || svk_words_add(env, words, word, &added) == SVK_NONE) {
        trial->failed = true;
    }
}

/* Fills in the trial's `set_keys` and `moved_keys`. `given` has the values that the step got. */
static void note_written_keys(const tree_step_probe *t, const svk_addresses *given, json_t *tree) {
    svk_trial *trial = t->probe.trial;
    for (size_t i = 0; i < json_array_size(tree); i++) {
        note_written_keys(t, given, json_array_get(tree, i));
    }
    for (void *at = json_object_iter(tree); at; at = json_object_iter_next(tree, at)) {
        json_t *value = json_object_iter_value(at);
        /* jansson has just one true and one false, so a copy of those cannot be told apart. */
        bool may_be_copy = json_is_boolean(value) && was_used(t, value, SVK_VALUE_READ_OR_REMOVED);
        if (may_be_copy || svk_addresses_find(t->probe.env, given, value) == SVK_NONE) {
            add_trial_word(trial, &trial->set_keys, svk_tree_key(at));
        } else if (was_used(t, value, SVK_VALUE_MOVED)) {
            add_trial_word(trial, &trial->moved_keys, svk_tree_key(at));
        }
        note_written_keys(t, given, value);
    }
}

static void note_keys_of_outcome(const tree_step_probe *t, const svk_probed_tree *tree) {
    const svk_step_probe *p = &t->probe;
    svk_addresses given = {0};
    for (size_t i = tree->first; i < svk_probe_entry_at(p, tree->first)->end; i++) {
        bool added = false;
        const json_t *copy = svk_probe_entry_at(p, i)->copy;
        p->trial->failed |= svk_addresses_add(p->env, &given, copy, &added) == SVK_NONE;
    }
    note_written_keys(t, &given, tree->outcome);
    svk_addresses_free(p->env, &given);
}

static void follow_step_on(tree_step_probe *t, svk_probed_tree *tree) {
    svk_step_probe *p = &t->probe;
    p->watcher.value = note_value_use;
    svk_probe_run(p, tree);
    p->watcher.value = NULL;
    if (tree->outcome) {
        follow_value(t, tree->first, true);
    }
    if (tree->outcome && p->trial->model->plan.has_extras) {
        note_keys_of_outcome(t, tree);
    }
    for (size_t i = 0; i < SVK_COUNT(t->used); i++) {
        svk_addresses_free(p->env, &t->used[i]);
    }
}

/* ---- What follows from that ---- */

static void find_overwritten(svk_step_probe *p, const svk_probe_place *outer) {
    for (const svk_probe_place *place = outer->inner; place; place = place->next) {
        svk_place_text path;
        if (place->is_suspect && svk_probe_judge(p, place) == SVK_PROBE_NO_EFFECT) {
            svk_trial_report(
                p->trial, SVK_WEIGHT_BREAKING, svk_probe_path(&path, p, place),
                "the step from version %d overwrites this value without reading it; "
                "use savekit_set_default to keep it, or savekit_remove first to drop it",
                p->step->from);
        }
        find_overwritten(p, place);
    }
}

static void note_rewritten_field(svk_trial *trial, const svk_node *record, svk_text key) {
    const svk_env *env = trial->model->env;
    size_t field = svk_field_with_key(env, record, key);
    bool added = false;
    if (field != SVK_NONE &&
        svk_addresses_add(env, &trial->rewritten, &record->fields[field], &added) == SVK_NONE) {
        trial->failed = true;
    }
}

/* Fills in the trial's `touched` and `rewritten`. `path` has the keys that lead to `outer`. */
static void note_touched(svk_trial *trial, const svk_probe_place *outer, const char *path) {
    for (const svk_probe_place *place = outer->inner; place; place = place->next) {
        const char *key = place->key.data;
        svk_place_text inner;
        (void)snprintf(inner.text, sizeof inner.text, "%s%s%s", path, *path && key ? "." : "",
                       key ? key : "");
        if (place->is_touched) {
            add_trial_word(trial, &trial->touched, svk_text_of(inner.text));
        }
        if (place->is_rewritten && place->record && key) {
            note_rewritten_field(trial, place->record, place->key);
        }
        note_touched(trial, place, inner.text);
    }
}

void svk_try_tree_step(svk_trial *trial, const svk_step_inputs *inputs) {
    tree_step_probe t = {0};
    svk_step_probe *p = &t.probe;
    svk_probe_open(p, trial, inputs);
    for (size_t i = 0; i < p->tree_count && !trial->failed; i++) {
        follow_step_on(&t, &p->trees[i]);
    }
    if (!trial->failed) {
        find_overwritten(p, &p->root);
        note_touched(trial, &p->root, svk_step_subject(p->step));
    }
    svk_probe_close(p);
}
