#include "contract/probe.h"

#include "contract/changes.h"
#include "document/job.h"
#include "migrate/paths.h"
#include "migrate/tree_steps.h"

#include <stdio.h>

/* How many values of each sort are tried in a place. */
enum {
    PROBE_DONORS = 32,        /* Those that the samples have there. */
    PROBE_SMALL_NUMBERS = 16, /* From 1 up. */
    PROBE_NAMES = 4           /* The first of each enum. */
};

static size_t probe_entry_count(const svk_step_probe *p) {
    return p->entries.size / sizeof(svk_probe_entry);
}

/* ---- Listing the values ---- */

static svk_probe_place *place_within(svk_step_probe *p, svk_probe_place *outer,
                                     const svk_node *record, svk_text key) {
    svk_probe_place **link = &outer->inner;
    for (; *link; link = &(*link)->next) {
        if (key.data ? (*link)->key.data && svk_text_equal((*link)->key, key)
                     : !(*link)->key.data) {
            return *link;
        }
    }
    *link = svk_arena_take(p->env, &p->arena, 1, sizeof **link);
    if (*link) {
        **link = (svk_probe_place){.outer = outer, .key = key, .record = record};
    }
    return *link;
}

static bool list_values(svk_step_probe *p, json_t *value, const svk_node *shape,
                        svk_probe_place *place) {
    size_t position = probe_entry_count(p);
    if (!place ||
        !svk_buffer_append(p->env, &p->entries, &(svk_probe_entry){.value = value, .place = place},
                           sizeof(svk_probe_entry))) {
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
    svk_probe_entry_at(p, position)->end = probe_entry_count(p);
    return true;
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

void svk_probe_open(svk_step_probe *p, svk_trial *trial, const svk_step_inputs *inputs) {
    *p = (svk_step_probe){.watcher = {.clamps = true},
                          .trial = trial,
                          .env = trial->model->env,
                          .step = inputs->step,
                          .given_shape = inputs->shape};
    size_t count = json_array_size(inputs->trees);
    p->trees = svk_arena_take(p->env, &p->arena, count, sizeof *p->trees);
    if (!p->trees) {
        trial->failed = true;
        return;
    }
    p->tree_count = count;
    const svk_node *shape = shape_of_inputs(trial, inputs);
    for (size_t i = 0; i < count && !trial->failed; i++) {
        p->trees[i].first = probe_entry_count(p);
        trial->failed = !list_values(p, json_array_get(inputs->trees, i), shape, &p->root);
    }
}

void svk_probe_close(svk_step_probe *p) {
    for (size_t i = 0; i < probe_entry_count(p); i++) {
        json_decref(svk_probe_entry_at(p, i)->copy);
    }
    for (size_t i = 0; i < p->tree_count; i++) {
        json_decref(p->trees[i].outcome);
    }
    svk_buffer_free(p->env, &p->entries);
    svk_arena_free(p->env, &p->arena);
}

/* ---- Paths ---- */

static void spell_place(const svk_probe_place *place, char *path, size_t size) {
    if (!place->outer) {
        return;
    }
    spell_place(place->outer, path, size);
    size_t used = strlen(path);
    (void)snprintf(path + used, size - used, "%s%s", place->key.data && used ? "." : "",
                   place->key.data ? place->key.data : "[]");
}

const char *svk_probe_path(svk_place_text *path, const svk_step_probe *p,
                           const svk_probe_place *place) {
    const svk_step *step = p->step;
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
    const svk_probe_place *place;
    const json_t *value;
    bool made; /* Some value was there, and differed. */
} probe_change;

/* With no change, it leaves each copy in its entry. NULL without memory. */
static json_t *copy_values(svk_step_probe *p, size_t position, probe_change *change) {
    svk_probe_entry *entry = svk_probe_entry_at(p, position);
    if (change && entry->place == change->place && !json_is_null(entry->value)) {
        change->made |= !json_equal(entry->value, change->value);
        return svk_copy_tree(change->value);
    }
    json_t *copy = json_is_object(entry->value)  ? json_object()
                   : json_is_array(entry->value) ? json_array()
                                                 : json_copy(entry->value);
    void *member = json_object_iter(entry->value);
    for (size_t i = position + 1; copy && i < entry->end; i = svk_probe_entry_at(p, i)->end) {
        json_t *part = copy_values(p, i, change);
        svk_text key = member ? svk_tree_key(member) : (svk_text){0};
        if (member ? json_object_setn_new_nocheck(copy, key.data, key.length, part) != 0
                   : json_array_append_new(copy, part) != 0) {
            json_decref(copy);
            return NULL;
        }
        member = json_object_iter_next(entry->value, member);
    }
    if (!change) {
        entry->copy = json_incref(copy);
    }
    return copy;
}

/* Takes over the tree, and gives the outcome; or NULL if the step refuses it. */
static json_t *run_probed_step(svk_step_probe *p, json_t *tree) {
    const svk_step *step = p->step;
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
        svk_given_tree given = {p->env, p->given_shape, tree, &p->watcher};
        accepted = svk_call_step(step->run, &given, model->user, &result);
    }
    p->trial->failed |= !tree || result.status == SAVEKIT_NO_MEMORY;
    if (!accepted) {
        json_decref(tree);
        return NULL;
    }
    return tree;
}

void svk_probe_run(svk_step_probe *p, svk_probed_tree *tree) {
    tree->outcome = run_probed_step(p, copy_values(p, tree->first, NULL));
}

/* ---- Whether the values in a place matter ---- */

static bool tree_has_place(const svk_step_probe *p, size_t first, const svk_probe_place *place) {
    for (size_t i = first; i < svk_probe_entry_at(p, first)->end; i++) {
        if (svk_probe_entry_at(p, i)->place == place) {
            return true;
        }
    }
    return false;
}

/* A typed step's struct refuses a value that does not fit it, which says nothing of the step. */
static void try_value(svk_step_probe *p, const svk_probe_place *place, const json_t *value,
                      svk_probe_verdict *verdict) {
    for (size_t i = 0; i < p->tree_count && *verdict != SVK_PROBE_MATTERS && !p->trial->failed;
         i++) {
        const svk_probed_tree *tree = &p->trees[i];
        probe_change change = {.place = place, .value = value};
        if (!tree->outcome || !tree_has_place(p, tree->first, place)) {
            continue;
        }
        json_t *changed = copy_values(p, tree->first, &change);
        if (changed && !change.made) {
            json_decref(changed);
            continue;
        }
        json_t *outcome = run_probed_step(p, changed);
        if (outcome || !p->step->typed) {
            *verdict = json_equal(outcome, tree->outcome) ? SVK_PROBE_NO_EFFECT : SVK_PROBE_MATTERS;
        }
        json_decref(outcome);
    }
}

/* Takes over the value, which is NULL without memory. */
static void try_new_value(svk_step_probe *p, const svk_probe_place *place, json_t *value,
                          svk_probe_verdict *verdict) {
    p->trial->failed |= !value;
    try_value(p, place, value, verdict);
    json_decref(value);
}

/* A step may ask only whether a number is some small one, is zero, or is large. The order spares a
 * step that divides by it or indexes with it, since the trying ends with the first that matters. */
static void try_other_numbers(svk_step_probe *p, const svk_probe_place *place, bool is_integer,
                              svk_probe_verdict *verdict) {
    static const json_int_t rare[] = {100, 10000, 0, -1, 1 << 30, -(1 << 30)};
    for (size_t i = 0; i < PROBE_SMALL_NUMBERS + SVK_COUNT(rare); i++) {
        json_int_t n = i < PROBE_SMALL_NUMBERS ? (json_int_t)i + 1 : rare[i - PROBE_SMALL_NUMBERS];
        try_new_value(p, place, is_integer ? json_integer(n) : json_real(svk_double_from_int(n)),
                      verdict);
    }
}

/* A step that makes an enum of text is likely to look for that enum's names. */
static void try_other_texts(svk_step_probe *p, const svk_probe_place *place,
                            svk_probe_verdict *verdict) {
    for (const svk_names *names = p->trial->today->plan.names; names; names = names->next) {
        for (size_t i = 0; i < svk_min(names->count, PROBE_NAMES); i++) {
            svk_text name = names->rows[i].text;
            try_new_value(p, place, json_stringn_nocheck(name.data, name.length), verdict);
        }
    }
    try_new_value(p, place, json_string(""), verdict);
}

/* Tries values of the same kind as `like` that no sample has there. */
static void try_unseen_values(svk_step_probe *p, const svk_probe_place *place, const json_t *like,
                              svk_probe_verdict *verdict) {
    if (json_is_number(like)) {
        try_other_numbers(p, place, json_is_integer(like), verdict);
    } else if (json_is_string(like)) {
        try_other_texts(p, place, verdict);
    } else if (json_is_array(like)) {
        try_new_value(p, place, json_array(), verdict);
    } else if (json_is_boolean(like)) {
        try_value(p, place, json_boolean(!json_is_true(like)), verdict);
    }
    if (p->step->typed) { /* Its struct refuses a null that does not belong; a tree would not. */
        try_value(p, place, json_null(), verdict);
    }
}

svk_probe_verdict svk_probe_judge(svk_step_probe *p, const svk_probe_place *place) {
    const json_t *donors[PROBE_DONORS];
    size_t count = 0;
    svk_probe_verdict verdict = SVK_PROBE_UNTRIED;
    for (size_t i = 0;
         i < probe_entry_count(p) && count < PROBE_DONORS && verdict != SVK_PROBE_MATTERS; i++) {
        const svk_probe_entry *entry = svk_probe_entry_at(p, i);
        bool is_new = entry->place == place && !json_is_null(entry->value);
        for (size_t j = 0; is_new && j < count; j++) {
            is_new = !json_equal(donors[j], entry->value);
        }
        if (is_new) {
            donors[count++] = entry->value;
            try_value(p, place, entry->value, &verdict);
        }
    }
    if (count && verdict != SVK_PROBE_MATTERS) {
        try_unseen_values(p, place, donors[0], &verdict);
    }
    return verdict;
}
