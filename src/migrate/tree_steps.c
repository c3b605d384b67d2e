#include "migrate/tree_steps.h"

#include "migrate/catch_up.h"
#include "migrate/paths.h"
#include "migrate/renames.h"
#include "migrate/strays.h"
#include "migrate/typed.h"
#include "migrate/upgrade.h"
#include "state/kept.h"
#include "state/missing.h"

typedef struct step_run {
    svk_pass *pass;
    const svk_step *step;
    const svk_old_node *target; /* Where it is running. */
} step_run;

static bool apply_step(void *context, const svk_node *shape, json_t **tree);

/* ---- One record ---- */

static bool call_tree_step(void *context, const svk_node *shape, json_t **tree) {
    const step_run *run = context;
    svk_pass *pass = run->pass;
    svk_given_tree given = {pass->env, shape, *tree, pass->watcher};
    if (pass->watcher && pass->watcher->step) {
        pass->watcher->step(pass->watcher, run->step, shape, *tree);
    }
    return svk_call_step(run->step->run, &given, pass->context.user, pass->result);
}

/* An earlier step may have put one record in two places. Visiting gives each its own. */
static bool unshare_records(void *pass, const svk_node *shape, json_t **tree) {
    (void)shape;
    return svk_visit_parts(pass, NULL, *tree, unshare_records, pass);
}

static bool run_tree_step(step_run *run, const svk_old_node *target, json_t *tree) {
    svk_pass *pass = run->pass;
    const svk_upgrade *upgrade = pass->upgrade;
    const svk_node *shape = &target->node;
    svk_given_tree given = {.env = pass->env, .shape = shape, .tree = tree};
    svk_strays strays = {pass, upgrade->first_step, run->step, {{0}, {0}}};
    bool done = (!target->path || unshare_records(pass, NULL, &tree)) &&
                (run->step <= upgrade->first_type_step || svk_note_strays(&strays, shape, tree));
    if (done) {
        bool accepted = target->path ? svk_for_each(&given, target->path, SVK_TO_KNOWN_STRUCT,
                                                    call_tree_step, run, pass->result)
                                     : call_tree_step(run, shape, &tree);
        done = svk_judge_step(run->step, accepted, pass->result) &&
               svk_check_strays(&strays, shape, tree);
    }
    svk_forget_strays(&strays);
    return done;
}

/* Removes the structs on a path that the moves out of them have left empty. */
static void prune_path(const svk_env *env, const svk_node *shape, json_t *object,
                       const char *path) {
    const char *rest = NULL;
    svk_text key = svk_split_path(path, &rest);
    json_t *inner = rest ? json_object_getn(object, key.data, key.length) : NULL;
    if (!inner) {
        return;
    }
    shape = svk_member_shape(env, shape, object, key);
    prune_path(env, shape, inner, rest);
    bool is_empty = json_is_null(inner) || (json_is_object(inner) && !json_object_size(inner));
    if (is_empty && (!shape || (shape->is_old && svk_as_old(shape)->is_gone))) {
        (void)json_object_deln(object, key.data, key.length);
    }
}

static bool move_in_record(void *context, const svk_node *shape, json_t **tree) {
    const step_run *run = context;
    const svk_old_node *target = run->target;
    savekit_result *result = run->pass->result;
    json_t *value = NULL;
    if (!svk_take_out(*tree, target->old_tail, &value, result)) {
        return false;
    }
    prune_path(run->pass->env, shape, *tree, target->old_tail);
    if (run->pass->missing.splicing &&
        !svk_move_missed_note(*tree, target->old_tail, target->new_tail)) {
        json_decref(value);
        return svk_no_memory(result);
    }
    if (!value || !target->new_tail) {
        json_decref(value);
        return true;
    }
    return svk_put_in(*tree, target->new_tail, value, result);
}

static bool run_move(step_run *run, const svk_old_node *target, json_t *tree) {
    svk_pass *pass = run->pass;
    svk_given_tree given = {.env = pass->env, .shape = &target->node, .tree = tree};
    run->target = target;
    bool moved = target->path ? svk_for_each(&given, target->path, SVK_TO_ANY_STRUCT,
                                             move_in_record, run, pass->result)
                              : move_in_record(run, &target->node, &tree);
    return svk_judge_step(run->step, moved, pass->result);
}

/* On an enum's value or, for flags, on a list of them. */
static bool run_name_step(const step_run *run, json_t *tree) {
    const svk_step *step = run->step;
    bool is_list = json_is_array(tree);
    for (size_t i = is_list ? json_array_size(tree) : 1; i-- > 0;) {
        json_t *name = is_list ? json_array_get(tree, i) : tree;
        if (!json_is_string(name) || !svk_text_is(svk_tree_text(name), step->old_text)) {
            continue;
        }
        if (step->new_text ? json_string_set_nocheck(name, step->new_text) != 0
                           : json_array_remove(tree, i) != 0) {
            return svk_no_memory(run->pass->result);
        }
    }
    return true;
}

bool svk_run_typed_on_tree(svk_pass *pass, const svk_step *step, json_t **tree) {
    svk_tree_store *store = pass->upgrade ? pass->upgrade->store : NULL;
    svk_typed_batch batch;
    svk_value value;
    if (!svk_begin_typed(pass, step, 1, &batch)) {
        return false;
    }
    bool done = svk_tree_to_value(pass->env, *tree, store, &batch.arena, &value, pass->result) &&
                svk_put_value(pass, step->typed->old.element, batch.olds.first, &value) &&
                (pass->missing.in_element || svk_run_typed_to_value(pass, &batch, &value));
    if (done && pass->missing.in_element) { /* It is about to be skipped. */
        svk_end_typed(pass, &batch);
        return true;
    }
    json_t *made = done ? svk_tree_from_value(pass->env, &value, store, pass->result) : NULL;
    svk_end_typed(pass, &batch);
    if (json_is_object(made) && json_object_get(*tree, SVK_KEPT_SUFFIX) &&
        json_object_set_new_nocheck(made, SVK_KEPT_SUFFIX, json_true()) != 0) {
        json_decref(made);
        return svk_no_memory(pass->result);
    }
    *tree = made ? made : *tree;
    return made != NULL;
}

static bool run_on_target(step_run *run, const svk_old_node *target, json_t **tree) {
    const svk_step *step = run->step;
    const svk_upgrade *upgrade = run->pass->upgrade;
    if (step->kind == SVK_STEP_TYPED) {
        return svk_run_typed_on_tree(run->pass, step, tree);
    }
    svk_renamer renamer = {
        run->pass, upgrade->version, step->from, step->kind == SVK_STEP_TREE, {0}};
    bool done =
        step->from <= upgrade->oldest_rename || svk_begin_renaming(&renamer, &target->node, *tree);
    if (done && step->kind == SVK_STEP_NAME) {
        done = run_name_step(run, *tree);
    } else if (done) {
        done = step->run ? run_tree_step(run, target, *tree) : run_move(run, target, *tree);
    }
    svk_end_renaming(&renamer);
    return done;
}

/* ---- A map's entries, which a type's step gets as they would be in a list, with the key ---- */

static json_t *key_as_value(const svk_node *node, svk_text key) {
    json_int_t number = 0;
    if (svk_is_number(node) && svk_tree_spells_integer(key, &number)) {
        return json_integer(number);
    }
    return json_stringn_nocheck(key.data, key.length);
}

static json_t *entry_as_record(const svk_node *entry, svk_text name, svk_text key, json_t *value) {
    json_t *first = key_as_value(svk_shape_of(entry->fields[0].node), key);
    json_t *record = entry->is_tuple ? json_array() : json_object();
    bool made =
        entry->is_tuple
            ? json_array_append_new(record, first) == 0 && json_array_append(record, value) == 0
            : json_object_setn_new_nocheck(record, name.data, name.length, first) == 0 &&
                  svk_tree_add_members(record, value);
    if (!made) {
        json_decref(record);
        return NULL;
    }
    return record;
}

/* Takes the key out of a record, which is then the entry's value or has it second. */
static json_t *take_entry_key(const svk_env *env, const svk_node *entry, svk_text name,
                              json_t *record) {
    if (json_is_array(record)) {
        return json_array_size(record) == 2 ? json_incref(json_array_get(record, 0)) : NULL;
    }
    for (void *member = json_object_iter(record);
         member && !json_object_getn(record, name.data, name.length);
         member = json_object_iter_next(record, member)) {
        name =
            svk_field_with_key(env, entry, svk_tree_key(member)) == 0 ? svk_tree_key(member) : name;
    }
    json_t *key = json_incref(json_object_getn(record, name.data, name.length));
    (void)json_object_deln(record, name.data, name.length);
    return key;
}

/* The save itself is sound, so this is not DAMAGED, as a repeated key in a file would be. */
static bool refuse_merged_keys(const step_run *run, svk_text key) {
    const svk_step *step = run->step;
    svk_excerpt excerpt;
    const char *quoted = svk_quote(&excerpt, key.data, key.length);
    if (step->kind == SVK_STEP_NAME) {
        return svk_invalid(run->pass,
                           "the move of \"%s\" to \"%s\" from version %d gives two entries one "
                           "key; combine them in a tree step before it",
                           step->old_text, quoted, step->from);
    }
    return svk_invalid(run->pass, "the step from version %d gives two entries the key \"%s\"",
                       step->from, quoted);
}

static bool add_as_entry(const step_run *run, const svk_node *entry, svk_text name, json_t *record,
                         json_t *map) {
    svk_pass *pass = run->pass;
    char digits[SVK_NUMBER_ROOM];
    json_t *key = take_entry_key(pass->env, entry, name, record);
    svk_text text = svk_tree_text(key);
    if (json_is_integer(key)) {
        text =
            (svk_text){digits, (size_t)(svk_write_int(digits, json_integer_value(key)) - digits)};
    }
    if (!text.data) {
        json_decref(key);
        return svk_invalid(pass, "a step has left a map's entry without its key");
    }
    json_t *value = json_is_array(record) ? json_array_get(record, 1) : record;
    bool added = json_object_getn(map, text.data, text.length)
                     ? refuse_merged_keys(run, text)
                     : svk_tree_add_member(map, text, json_incref(value), pass->result);
    json_decref(key);
    return added;
}

static bool apply_to_entry(step_run *run, const svk_node *entry, svk_text key, json_t *value,
                           json_t *map) {
    svk_pass *pass = run->pass;
    svk_text name = svk_key_in_version(&entry->fields[0], run->step->from);
    if (!entry->is_tuple && !json_is_object(value)) {
        return svk_invalid(pass, "expected an object");
    }
    json_t *record = entry_as_record(entry, name, key, value);
    json_t *outcome = record;
    if (!record) {
        return svk_no_memory(pass->result);
    }
    bool done = apply_step(run, entry, &outcome) &&
                (pass->missing.in_element ||
                 add_as_entry(run, svk_as_old(entry)->newer, name, outcome, map));
    if (outcome != record) {
        json_decref(outcome);
    }
    json_decref(record);
    return done;
}

static bool apply_to_entries(step_run *run, const svk_node *entry, json_t **tree) {
    svk_pass *pass = run->pass;
    json_t *entries = *tree;
    json_t *map = json_object();
    if (!map) {
        return svk_no_memory(pass->result);
    }
    *tree = map;
    if (!svk_enter(pass)) {
        return false;
    }
    for (void *member = json_object_iter(entries); member;
         member = json_object_iter_next(entries, member)) {
        svk_text key = svk_tree_key(member);
        if (!apply_to_entry(run, entry, key, json_object_iter_value(member), map)) {
            return svk_in_key(pass->result, key.data, key.length);
        }
    }
    svk_leave(pass);
    return true;
}

static bool needs_entry_keys(const svk_step *step, const svk_node *map) {
    const svk_node *entry = map->element;
    if (!svk_is_changed_by(entry, step) || !entry->field_count || (!step->type && !step->names)) {
        return false;
    }
    return svk_as_old(entry)->is_target ||
           svk_is_changed_by(svk_shape_of(entry->fields[0].node), step);
}

/* ---- A whole tree ---- */

/* A record's own records come before it. */
static bool apply_to_changed(step_run *run, const svk_node *shape, json_t **tree) {
    const svk_old_node *old = svk_as_old(shape);
    if (shape->is_map && json_is_object(*tree) && needs_entry_keys(run->step, shape)) {
        return apply_to_entries(run, shape->element, tree);
    }
    bool leads_on = !old->is_target;
    for (size_t i = 0; !leads_on && i < shape->field_count; i++) {
        leads_on = svk_is_changed_by(svk_behind_upgrade(shape->fields[i].node), run->step);
    }
    return (!leads_on || svk_visit_parts(run->pass, shape, *tree, apply_step, run)) &&
           (!old->is_target || run_on_target(run, old, tree));
}

/* Gives the step a list or a map of one element, and adds to `sifted` what is left of that. */
static bool apply_to_one(step_run *run, const svk_node *list, json_t *one, json_t *sifted) {
    svk_pass *pass = run->pass;
    json_t *outcome = one;
    svk_arena mark = pass->scratch;
    svk_value value;
    pass->missing.in_element = false;
    bool done = apply_to_changed(run, list, &outcome);
    if (done && !pass->missing.in_element) {
        if (json_is_array(sifted) ? json_array_extend(sifted, outcome) != 0
                                  : !svk_tree_add_members(sifted, outcome)) {
            done = svk_no_memory(pass->result);
        }
    } else if (done && list->keeps_unknown) {
        done = svk_meet_kept(pass) && svk_refuse_keeping(pass);
    } else if (done) {
        pass->missing.incomplete = true;
        done = svk_tree_to_value(pass->env, one, NULL, &pass->scratch, &value, pass->result) &&
               svk_excuse_possible_ids(pass, &value);
    }
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    if (outcome != one) {
        json_decref(outcome);
    }
    return done;
}

/* A typed step cannot take a name that the game lacks, so such elements are skipped here. */
static bool sift_and_apply(step_run *run, const svk_node *list, json_t **tree) {
    svk_pass *pass = run->pass;
    json_t *elements = *tree;
    json_t *sifted = list->is_map ? json_object() : json_array();
    void *member = json_object_iter(elements);
    if (!sifted) {
        return svk_no_memory(pass->result);
    }
    *tree = sifted;
    bool done = true;
    pass->missing.sieves++;
    for (size_t i = 0; done && (member || i < json_array_size(elements)); i++) {
        json_t *one = member ? json_object() : json_array();
        svk_text key = member ? svk_tree_key(member) : (svk_text){NULL, 0};
        done = (member ? json_object_setn_nocheck(one, key.data, key.length,
                                                  json_object_iter_value(member))
                       : json_array_append(one, json_array_get(elements, i))) == 0;
        if (!done) {
            (void)svk_no_memory(pass->result);
        }
        done = done && apply_to_one(run, list, one, sifted);
        json_decref(one);
        member = json_object_iter_next(elements, member);
    }
    pass->missing.sieves--;
    pass->missing.in_element = false;
    return done;
}

static bool apply_step(void *context, const svk_node *shape, json_t **tree) {
    step_run *run = context;
    if (!svk_is_changed_by(shape, run->step) || json_is_null(*tree) ||
        run->pass->missing.in_element) {
        return true;
    }
    bool sifts = shape->skips_unknown && run->step->typed &&
                 (shape->is_map ? json_is_object(*tree) : json_is_array(*tree));
    return sifts ? sift_and_apply(run, shape, tree) : apply_to_changed(run, shape, tree);
}

bool svk_run_steps(svk_pass *pass, const svk_node *from, const svk_node *to, json_t **tree) {
    for (const svk_node *shape = from; shape != to; shape = svk_as_old(shape)->newer) {
        step_run run = {pass, svk_as_old(shape)->step, NULL};
        json_t *before = *tree;
        bool done = apply_step(&run, shape, tree);
        if (*tree != before) {
            json_decref(before);
        }
        if (!done) {
            return false;
        }
    }
    return true;
}
