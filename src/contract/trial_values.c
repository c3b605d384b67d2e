/* Finding the old values that a step discards although nobody said to drop them.
 *
 * The check cannot see into code, so it experiments. It runs the step again on copies of what it
 * was given, with another value in one place. If the outcome is always the same, nothing that was
 * in that place reaches the new save. That is a problem unless the step has read or removed it with
 * a helper, or has taken its key out, or a table drops it. */
#include "contract/trial.h"

#include "contract/changes.h"
#include "document/job.h"
#include "migrate/paths.h"
#include "migrate/tree_steps.h"
#include "migrate/typed.h"

#include <stdio.h>

enum { PROBE_DONORS = 32 }; /* Of the values seen in a place, how many are tried there. */

/* Where values stand: one key of a struct, or all the elements of a list or a map. */
typedef struct probe_place {
    struct probe_place *outer, *inner, *next;
    svk_text key;           /* `data` is NULL for elements. */
    const svk_node *record; /* The struct that has the key, or NULL if unknown. */
    bool is_suspect;        /* A value here was gone after the step, and nobody said so. */
    bool is_touched;        /* The step changed, read or removed a value here... */
    bool is_rewritten;      /* ...and left another under its key. */
} probe_place;

/* One value of a tree. Those within it follow it. */
typedef struct probe_entry {
    json_t *value;
    probe_place *place;
    size_t end;   /* The entry after the last of those. */
    json_t *copy; /* While a step is followed, a reference to what it was given for this value. */
} probe_entry;

typedef struct probed_tree {
    size_t first;    /* Its entry. */
    json_t *outcome; /* NULL if the step refuses it. */
} probed_tree;

typedef struct step_probe {
    svk_watcher watcher;
    svk_trial *trial;
    const svk_env *env;
    const svk_step_inputs *inputs;
    svk_arena arena;
    svk_buffer entries; /* probe_entry */
    probed_tree *trees;
    size_t tree_count;
    probe_place root;
    svk_addresses used[2]; /* By svk_value_use. */
} step_probe;

static probe_entry *probe_entry_at(const step_probe *p, size_t position) {
    return (probe_entry *)(void *)p->entries.data + position;
}

static size_t probe_entry_count(const step_probe *p) {
    return p->entries.size / sizeof(probe_entry);
}

/* ---- Listing the values ---- */

static probe_place *place_within(step_probe *p, probe_place *outer, const svk_node *record,
                                 svk_text key) {
    probe_place **link = &outer->inner;
    for (; *link; link = &(*link)->next) {
        if (key.data ? (*link)->key.data && svk_text_equal((*link)->key, key)
                     : !(*link)->key.data) {
            return *link;
        }
    }
    *link = svk_arena_take(p->env, &p->arena, 1, sizeof **link);
    if (*link) {
        **link = (probe_place){.outer = outer, .key = key, .record = record};
    }
    return *link;
}

static bool list_values(step_probe *p, json_t *value, const svk_node *shape, probe_place *place) {
    size_t position = probe_entry_count(p);
    if (!place || !svk_buffer_append(p->env, &p->entries, &(probe_entry){value, place},
                                     sizeof(probe_entry))) {
        return false;
    }
    const svk_node *record = shape && shape->kind == SVK_RECORD ? shape : NULL;
    for (size_t i = 0; i < json_array_size(value); i++) {
        svk_text key = record && i < record->field_count ? record->fields[i].key : (svk_text){0};
        if (!list_values(p, json_array_get(value, i), svk_element_shape(shape, i),
                         place_within(p, place, record, key))) {
            return false;
        }
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        svk_text key = svk_tree_key(at);
        if (!list_values(
                p, json_object_iter_value(at), svk_member_shape(p->env, shape, value, key),
                place_within(p, place, record, shape && shape->is_map ? (svk_text){0} : key))) {
            return false;
        }
    }
    probe_entry_at(p, position)->end = probe_entry_count(p);
    return true;
}

static void spell_place(const probe_place *place, char *path, size_t size) {
    if (!place->outer) {
        return;
    }
    spell_place(place->outer, path, size);
    size_t used = strlen(path);
    (void)snprintf(path + used, size - used, "%s%s", place->key.data && used ? "." : "",
                   place->key.data ? place->key.data : "[]");
}

typedef struct spelled_place {
    char text[200];
} spelled_place;

/* From the step's own path or type. */
static const char *path_of_place(spelled_place *path, const step_probe *p,
                                 const probe_place *place) {
    const svk_step *step = p->inputs->step;
    while (place->outer && place->outer->outer && !place->key.data) {
        place = place->outer;
    }
    (void)snprintf(path->text, sizeof path->text, "%s%s", svk_step_subject(step),
                   step->path ? "[]" : "");
    spell_place(place, path->text, sizeof path->text);
    return path->text;
}

/* ---- Running the step ---- */

/* Another value for each of those in a place. */
typedef struct probe_change {
    const probe_place *place;
    const json_t *value;
    bool made; /* Some value was there, and differed. */
} probe_change;

/* With no change, it leaves each copy in its entry. NULL without memory. */
static json_t *copy_values(step_probe *p, size_t position, probe_change *change) {
    probe_entry *entry = probe_entry_at(p, position);
    if (change && entry->place == change->place && !json_is_null(entry->value)) {
        change->made |= !json_equal(entry->value, change->value);
        return svk_copy_tree(change->value);
    }
    json_t *copy = json_is_object(entry->value)  ? json_object()
                   : json_is_array(entry->value) ? json_array()
                                                 : json_copy(entry->value);
    void *member = json_object_iter(entry->value);
    for (size_t i = position + 1; copy && i < entry->end; i = probe_entry_at(p, i)->end) {
        json_t *part = copy_values(p, i, change);
        svk_text key = member ? svk_tree_key(member) : (svk_text){0};
        if (member ? json_object_setn_new_nocheck(copy, key.data, key.length, part) != 0
                   : json_array_append_new(copy, part) != 0) {
            json_decref(copy);
            return NULL;
        }
        member = json_object_iter_next(entry->value, member);
    }
    entry->copy = change ? NULL : json_incref(copy);
    return copy;
}

/* Takes over the tree, and gives the outcome; or NULL if the step refuses it. */
static json_t *run_probed_step(step_probe *p, json_t *tree) {
    const svk_step *step = p->inputs->step;
    svk_model *model = p->trial->model;
    savekit_result result = {0};
    bool accepted = false;
    if (tree && step->typed) {
        svk_job job;
        json_t *given = tree;
        svk_job_start(&job, model, SVK_STRICT, &result);
        job.pass.watcher = &p->watcher;
        job.pass.depth = 1;
        job.pass.mode.upgrading = true;
        accepted = svk_job_end(&job, svk_run_typed_on_tree(&job.pass, step, &tree));
        json_decref(tree == given ? NULL : given);
    } else if (tree) {
        svk_given_tree given = {p->env, p->inputs->shape, tree, &p->watcher};
        accepted = svk_call_step(step->run, &given, model->user, &result);
    }
    p->trial->failed |= !tree || result.status == SAVEKIT_NO_MEMORY;
    if (!accepted) {
        json_decref(tree);
        return NULL;
    }
    return tree;
}

/* ---- What a tree step does with each value ---- */

static void note_value_use(svk_watcher *watcher, const json_t *value, svk_value_use use) {
    step_probe *p = (step_probe *)(void *)watcher;
    bool added = false;
    p->trial->failed |= svk_addresses_add(p->env, &p->used[use], value, &added) == SVK_NONE;
}

static bool was_used(const step_probe *p, const json_t *value, svk_value_use use) {
    return svk_addresses_find(p->env, &p->used[use], value) != SVK_NONE;
}

static void touch_values(const step_probe *p, size_t position) {
    for (size_t i = position; i < probe_entry_at(p, position)->end; i++) {
        probe_entry_at(p, i)->place->is_touched = true;
    }
}

/* `is_attached` says that the value is still where it was in the tree. */
static void follow_value(step_probe *p, size_t position, bool is_attached) {
    const probe_entry *entry = probe_entry_at(p, position);
    json_t *copy = entry->copy;
    bool is_container = json_is_object(copy) || json_is_array(copy);
    if (was_used(p, copy, SVK_VALUE_READ_OR_REMOVED) ||
        json_array_size(copy) < json_array_size(entry->value)) {
        touch_values(p, position);
        return;
    }
    if (!is_attached || (!is_container && !json_equal(copy, entry->value))) {
        entry->place->is_touched = true;
        entry->place->is_suspect |= !is_container && !json_is_null(copy);
    }
    void *member = json_object_iter(entry->value);
    for (size_t i = position + 1, index = 0; i < entry->end; i = probe_entry_at(p, i)->end) {
        const json_t *part = probe_entry_at(p, i)->copy;
        svk_text key = member ? svk_tree_key(member) : (svk_text){0};
        const json_t *there =
            member ? json_object_getn(copy, key.data, key.length) : json_array_get(copy, index++);
        probe_entry_at(p, i)->place->is_rewritten |=
            there && !json_equal(there, probe_entry_at(p, i)->value);
        if (there || was_used(p, part, SVK_VALUE_MOVED)) {
            follow_value(p, i, is_attached && there == part);
        } else {
            touch_values(p, i);
        }
        member = json_object_iter_next(entry->value, member);
    }
}

/* Runs the step on a tree as it is, and marks the places. */
static void follow_step_on(step_probe *p, probed_tree *tree) {
    p->watcher.value = note_value_use;
    tree->outcome = run_probed_step(p, copy_values(p, tree->first, NULL));
    p->watcher.value = NULL;
    if (tree->outcome && !p->inputs->step->typed) {
        follow_value(p, tree->first, true);
    }
    for (size_t i = tree->first; i < probe_entry_at(p, tree->first)->end; i++) {
        json_decref(probe_entry_at(p, i)->copy);
        probe_entry_at(p, i)->copy = NULL;
    }
    svk_addresses_free(p->env, &p->used[SVK_VALUE_READ_OR_REMOVED]);
    svk_addresses_free(p->env, &p->used[SVK_VALUE_MOVED]);
}

/* ---- Whether the values in a place matter ---- */

/* The stronger evidence comes later. */
typedef enum probe_verdict { PROBE_UNTRIED, PROBE_NO_EFFECT, PROBE_MATTERS } probe_verdict;

static bool tree_has_place(const step_probe *p, size_t first, const probe_place *place) {
    for (size_t i = first; i < probe_entry_at(p, first)->end; i++) {
        if (probe_entry_at(p, i)->place == place) {
            return true;
        }
    }
    return false;
}

/* A typed step's struct refuses a value that does not fit it, which says nothing of the step. */
static void try_value(step_probe *p, const probe_place *place, const json_t *value,
                      probe_verdict *verdict) {
    for (size_t i = 0; i < p->tree_count && *verdict != PROBE_MATTERS && !p->trial->failed; i++) {
        const probed_tree *tree = &p->trees[i];
        probe_change change = {place, value};
        if (!tree->outcome || !tree_has_place(p, tree->first, place)) {
            continue;
        }
        json_t *outcome = run_probed_step(p, copy_values(p, tree->first, &change));
        if (change.made && (outcome || !p->inputs->step->typed)) {
            *verdict = json_equal(outcome, tree->outcome) ? PROBE_NO_EFFECT : PROBE_MATTERS;
        }
        json_decref(outcome);
    }
}

/* For a step that only asks whether a value is zero, large or there. They may be such as the game
 * never has, and so come last. NULL past the last. */
static json_t *extreme_value(const step_probe *p, const json_t *like, size_t n) {
    static const json_int_t numbers[] = {0, 1 << 30, -(1 << 30)};
    if (json_is_number(like) && n < SVK_COUNT(numbers)) {
        return json_is_integer(like) ? json_integer(numbers[n])
                                     : json_real(svk_double_from_int(numbers[n]));
    }
    if (n == 0 && !json_is_object(like)) {
        return json_is_string(like)  ? json_string("")
               : json_is_array(like) ? json_array()
                                     : json_boolean(!json_is_true(like));
    }
    return p->inputs->step->typed && n <= SVK_COUNT(numbers) ? json_null() : NULL;
}

static probe_verdict try_place(step_probe *p, const probe_place *place) {
    const json_t *donors[PROBE_DONORS];
    size_t count = 0;
    probe_verdict verdict = PROBE_UNTRIED;
    for (size_t i = 0; i < probe_entry_count(p) && count < PROBE_DONORS && verdict != PROBE_MATTERS;
         i++) {
        const probe_entry *entry = probe_entry_at(p, i);
        bool is_new = entry->place == place && !json_is_null(entry->value);
        for (size_t j = 0; is_new && j < count; j++) {
            is_new = !json_equal(donors[j], entry->value);
        }
        if (is_new) {
            donors[count++] = entry->value;
            try_value(p, place, entry->value, &verdict);
        }
    }
    json_t *extreme = NULL;
    for (size_t n = 0;
         count && verdict != PROBE_MATTERS && (extreme = extreme_value(p, *donors, n)); n++) {
        try_value(p, place, extreme, &verdict);
        json_decref(extreme);
    }
    return verdict;
}

/* ---- Discarded values ---- */

static void find_overwritten(step_probe *p, const probe_place *outer) {
    for (const probe_place *place = outer->inner; place; place = place->next) {
        spelled_place path;
        if (place->is_suspect && try_place(p, place) == PROBE_NO_EFFECT) {
            svk_trial_report(
                p->trial, SVK_WEIGHT_BREAKING, path_of_place(&path, p, place),
                "the step from version %d overwrites this value without reading it; "
                "use savekit_set_default to keep it, or savekit_remove first to drop it",
                p->inputs->step->from);
        }
        find_overwritten(p, place);
    }
}

/* Whether the struct, which may be NULL, or a move of the step's own version drops a key. */
static bool is_said_dropped(const step_probe *p, const svk_node *record, svk_text key) {
    const svk_steps *steps = &p->trial->model->steps;
    int from = p->inputs->step->from;
    size_t field = SVK_NONE;
    for (size_t i = svk_steps_first(steps, from); i < svk_steps_first(steps, from + 1); i++) {
        const svk_step *step = svk_step_at(steps, i);
        if (step->old_text && svk_text_equal(svk_moved_word(step), key)) {
            return true;
        }
    }
    return record && svk_match_key(p->env, record, key, NULL, &field) == SVK_KEY_DROPPED;
}

/* `now` is the record that has taken the place of the one with these keys, or NULL. Where nothing
 * within a value matters, the step has kept just its count or its presence. */
static void find_unconverted(step_probe *p, probe_place *outer, const svk_node *now) {
    bool any_matters = !outer->outer;
    for (probe_place *place = outer->inner; place; place = place->next) {
        probe_verdict verdict = place->key.data && is_said_dropped(p, now, place->key)
                                    ? PROBE_UNTRIED
                                    : try_place(p, place);
        place->is_suspect = verdict == PROBE_NO_EFFECT;
        any_matters |= verdict == PROBE_MATTERS;
        size_t field =
            now && place->key.data ? svk_field_with_key(p->env, now, place->key) : SVK_NONE;
        const svk_node *inner =
            field == SVK_NONE ? NULL : svk_record_within(svk_shape_of(now->fields[field].node));
        if (verdict == PROBE_MATTERS) {
            find_unconverted(p, place, place->key.data ? inner : now);
        }
    }
    for (const probe_place *place = outer->inner; any_matters && place; place = place->next) {
        spelled_place path;
        if (place->is_suspect) {
            svk_trial_report(p->trial, SVK_WEIGHT_BREAKING, path_of_place(&path, p, place),
                             "the typed step from version %d gives the new struct nothing of this "
                             "value; convert it, or make its row in %s a SAVEKIT_DROPPED",
                             p->inputs->step->from,
                             place->record ? place->record->type_name : "the old struct");
        }
    }
}

/* ---- What the step has seen to ---- */

/* `path` has the keys that lead to `outer`. */
static void note_touched(step_probe *p, const probe_place *outer, const char *path) {
    svk_trial *trial = p->trial;
    for (const probe_place *place = outer->inner; place; place = place->next) {
        spelled_place inner;
        bool added = false;
        (void)snprintf(inner.text, sizeof inner.text, "%s%s%s", path,
                       *path && place->key.data ? "." : "", place->key.data ? place->key.data : "");
        svk_text text = svk_text_of(inner.text);
        if (place->is_touched) {
            text.data = svk_arena_text(p->env, trial->texts, text.data, text.length);
            trial->failed |=
                !text.data || svk_words_add(p->env, &trial->touched, text, &added) == SVK_NONE;
        }
        size_t field = place->is_rewritten && place->record && place->key.data
                           ? svk_field_with_key(p->env, place->record, place->key)
                           : SVK_NONE;
        trial->failed |= field != SVK_NONE &&
                         svk_addresses_add(p->env, &trial->rewritten, &place->record->fields[field],
                                           &added) == SVK_NONE;
        note_touched(p, place, inner.text);
    }
}

/* The shape of what a tree step is given. The release knows it best, if the step is from there. */
static const svk_node *shape_of_inputs(const svk_trial *trial, const svk_step_inputs *inputs) {
    const svk_step *step = inputs->step;
    const svk_node *record =
        !step->type && step->from == trial->release.steps.version ? trial->release.plan.root : NULL;
    for (const char *path = step->path; record && path;) {
        size_t field = svk_field_with_key(trial->model->env, record, svk_split_path(path, &path));
        record =
            field == SVK_NONE ? NULL : svk_record_within(svk_shape_of(record->fields[field].node));
    }
    return record ? record : inputs->shape;
}

void svk_try_values(svk_trial *trial, const svk_step_inputs *inputs) {
    const svk_step *step = inputs->step;
    step_probe p = {{.clamps = true}, trial, trial->model->env, inputs};
    const svk_node *shape = shape_of_inputs(trial, inputs);
    p.tree_count = json_array_size(inputs->trees);
    p.trees = svk_arena_take(p.env, &p.arena, p.tree_count, sizeof *p.trees);
    trial->failed |= !p.trees;
    for (size_t i = 0; i < p.tree_count && !trial->failed; i++) {
        p.trees[i].first = probe_entry_count(&p);
        trial->failed |= !list_values(&p, json_array_get(inputs->trees, i), shape, &p.root);
        if (!trial->failed) {
            follow_step_on(&p, &p.trees[i]);
        }
    }
    if (!trial->failed && step->typed) {
        find_unconverted(&p, &p.root, step->typed->now.element);
    } else if (!trial->failed) {
        find_overwritten(&p, &p.root);
        note_touched(&p, &p.root, svk_step_subject(step));
    }
    for (size_t i = 0; p.trees && i < p.tree_count; i++) {
        json_decref(p.trees[i].outcome);
    }
    svk_buffer_free(p.env, &p.entries);
    svk_arena_free(p.env, &p.arena);
}
