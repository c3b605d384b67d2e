/* Finding the old values of which a typed step gives the new struct nothing.
 *
 * Such a step uses no helpers that could be watched, so each place in the old struct is probed,
 * unless its values always arrive in the new one as they were. */
#include "contract/changes.h"
#include "contract/probe.h"
#include "migrate/typed.h"

/* Sets `is_rewritten` in each place within an entry whose value is not the same in `after`, which
 * is what the outcome has in the entry's stead, or NULL. */
static void mark_rewritten(const svk_step_probe *p, size_t position, const json_t *after) {
    const svk_probe_entry *entry = svk_probe_entry_at(p, position);
    if (json_equal(entry->value, after)) {
        return;
    }
    entry->place->is_rewritten = true;
    void *member = json_object_iter(entry->value);
    size_t index = 0;
    for (size_t i = position + 1; i < entry->end; i = svk_probe_entry_at(p, i)->end) {
        if (member) {
            svk_text key = svk_tree_key(member);
            mark_rewritten(p, i, json_object_getn(after, key.data, key.length));
            member = json_object_iter_next(entry->value, member);
        } else {
            mark_rewritten(p, i, json_array_get(after, index++));
        }
    }
}

/* Whether the struct, which may be NULL, or a move of the step's own version drops a key. */
static bool is_said_dropped(const svk_step_probe *p, const svk_node *record, svk_text key) {
    const svk_steps *steps = &p->trial->model->steps;
    int from = p->step->from;
    size_t field = SVK_NONE;
    for (size_t i = svk_steps_first(steps, from); i < svk_steps_first(steps, from + 1); i++) {
        const svk_step *step = svk_step_at(steps, i);
        if (step->old_text && svk_text_equal(svk_moved_word(step), key)) {
            return true;
        }
    }
    return record && svk_match_key(p->env, record, key, NULL, &field) == SVK_KEY_DROPPED;
}

/* The record that `now`, which may be NULL, has for what lies within a place; or NULL. */
static const svk_node *new_record_within(const svk_step_probe *p, const svk_node *now,
                                         const svk_probe_place *place) {
    if (!now || !place->key.data) {
        return now;
    }
    size_t field = svk_field_with_key(p->env, now, place->key);
    return field == SVK_NONE ? NULL : svk_record_within(svk_shape_of(now->fields[field].node));
}

/* Reports the places within `outer` that have no effect. `now` is the new record that has taken the
 * place of the one with these keys, or NULL. */
static void find_unconverted(svk_step_probe *p, svk_probe_place *outer, const svk_node *now) {
    bool any_matters = false;
    for (svk_probe_place *place = outer->inner; place; place = place->next) {
        if (place->key.data && is_said_dropped(p, now, place->key)) {
            continue;
        }
        if (!place->is_rewritten) {
            any_matters = true;
            continue;
        }
        svk_probe_verdict verdict = svk_probe_judge(p, place);
        place->is_suspect = verdict == SVK_PROBE_NO_EFFECT;
        if (verdict == SVK_PROBE_MATTERS) {
            any_matters = true;
            find_unconverted(p, place, new_record_within(p, now, place));
        }
    }
    if (!any_matters && outer != &p->root) {
        return; /* The step has kept just a list's count, or whether a value is there. */
    }
    for (const svk_probe_place *place = outer->inner; place; place = place->next) {
        svk_place_text path;
        if (place->is_suspect && place->key.data && svk_text_is(place->key, SVK_NUMBER_KEY)) {
            svk_trial_report(
                p->trial, SVK_WEIGHT_BREAKING, svk_probe_path(&path, p, place),
                "the typed step from version %d cannot see this number, so references "
                "lose the records that it copies; keep their member's key or give it a "
                "SAVEKIT_WAS, so that they are carried over, or use a tree step",
                p->step->from);
        } else if (place->is_suspect) {
            svk_trial_report(p->trial, SVK_WEIGHT_BREAKING, svk_probe_path(&path, p, place),
                             "the typed step from version %d gives the new struct nothing of this "
                             "value; convert it or, if that is meant, add a SAVEKIT_DROPPED for "
                             "its key to the new struct",
                             p->step->from);
        }
    }
}

void svk_try_typed_step(svk_trial *trial, const svk_step_inputs *inputs) {
    svk_step_probe p;
    svk_probe_open(&p, trial, inputs);
    for (size_t i = 0; i < p.tree_count && !trial->failed; i++) {
        svk_probed_tree *tree = &p.trees[i];
        svk_probe_run(&p, tree);
        if (tree->outcome) {
            mark_rewritten(&p, tree->first, tree->outcome);
        }
    }
    if (!trial->failed) {
        find_unconverted(&p, &p.root, p.step->typed->now.element);
    }
    svk_probe_close(&p);
}
