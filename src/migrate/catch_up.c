#include "migrate/catch_up.h"

#include "migrate/splice.h"
#include "migrate/tree_steps.h"
#include "migrate/upgrade.h"
#include "state/kept.h"

/* A walk over a tree. */
typedef struct catch_up_walk {
    svk_pass *pass;
    int version; /* That the values without a note are at, or were at before the steps. */
} catch_up_walk;

static bool has_variants(const svk_node *shape, const json_t *tree) {
    return shape->kind == SVK_RECORD && shape->tag != SVK_NONE && json_is_object(tree);
}

static bool is_known_variant(const svk_env *env, const svk_node *record, json_t *object) {
    uint64_t tag = 0;
    return svk_tag_in_tree(env, record, object, &tag);
}

/* ---- Noting what the steps have passed over ---- */

/* No step can belong to a number's type. A string may be an enum's name. */
static bool may_have_steps(const json_t *value) {
    return json_is_object(value) || json_is_array(value) || json_is_string(value);
}

/* Adds to `notes` the keys that the record lacks, but for those that are there already. */
static bool note_unknown_keys(const catch_up_walk *walk, const svk_node *record, json_t *object,
                              json_t *notes) {
    for (void *member = json_object_iter(object); member;
         member = json_object_iter_next(object, member)) {
        svk_text key = svk_tree_key(member);
        size_t field = SVK_NONE;
        if (!may_have_steps(json_object_iter_value(member)) || svk_text_is(key, SVK_MISSED_KEY) ||
            svk_match_key(walk->pass->env, record, key, NULL, &field) == SVK_KEY_DROPPED ||
            svk_member_shape(walk->pass->env, record, object, key) ||
            json_object_getn(notes, key.data, key.length)) {
            continue;
        }
        if (json_object_setn_new_nocheck(notes, key.data, key.length,
                                         json_integer(walk->version)) != 0) {
            return false;
        }
    }
    return true;
}

static bool note_within(void *context, const svk_node *shape, json_t **tree) {
    const catch_up_walk *walk = context;
    svk_pass *pass = walk->pass;
    if (!shape) {
        return true;
    }
    if (has_variants(shape, *tree) && !is_known_variant(pass->env, shape, *tree)) {
        json_t *earlier = json_object_get(*tree, SVK_MISSED_KEY);
        json_t *notes = json_is_object(earlier) ? json_incref(earlier) : json_object();
        bool noted = notes && note_unknown_keys(walk, shape, *tree, notes);
        if (noted && json_object_size(notes)) {
            noted = json_object_set_nocheck(*tree, SVK_MISSED_KEY, notes) == 0;
        }
        json_decref(notes);
        if (!noted) {
            return svk_no_memory(pass->result);
        }
    }
    return svk_visit_parts(pass, shape, *tree, note_within, context);
}

/* ---- Making up for it ---- */

static bool catch_up_within(void *context, const svk_node *shape, json_t **tree);

static bool run_steps_and_note(svk_pass *pass, int version, const svk_node *from,
                               const svk_node *to, json_t **tree) {
    catch_up_walk walk = {pass, version};
    return catch_up_within(&walk, from, tree) && svk_run_steps(pass, from, to, tree) &&
           note_within(&walk, to, tree);
}

/* Brings a value that has the given shape in the walk's version up from an earlier one. */
static bool catch_up_value(const catch_up_walk *walk, int version, const svk_node *shape,
                           json_t **value) {
    svk_pass *pass = walk->pass;
    svk_upgrade *whole = pass->upgrade;
    bool was_upgrading = pass->mode.upgrading;
    svk_past past = {0};
    const svk_node *old = svk_past_of_part(&past, pass->plan, whole->steps, version, walk->version,
                                           shape, pass->result);
    /* The value is loaded as a save of its own version would be, even if this save is current. */
    const svk_step *first = svk_step_at(whole->steps, svk_steps_first(whole->steps, version));
    svk_upgrade part = {.version = version,
                        .steps = whole->steps,
                        .first_step = first,
                        .first_type_step = first,
                        .oldest_rename = 0, /* Any of its steps' old structs may have one. */
                        .store = whole->store};
    pass->upgrade = &part;
    pass->mode.upgrading = true;
    bool done = old && svk_unquote_integers(pass, old, value) &&
                run_steps_and_note(pass, version, old, shape, value);
    pass->upgrade = whole;
    pass->mode.upgrading = was_upgrading;
    svk_past_free(&past);
    return done;
}

static bool catch_up_member(const catch_up_walk *walk, const svk_node *record, json_t *object,
                            svk_text key, int version) {
    svk_pass *pass = walk->pass;
    const svk_node *shape = svk_member_shape(pass->env, record, object, key);
    json_t *value = json_incref(json_object_getn(object, key.data, key.length));
    if (!shape || !may_have_steps(value)) {
        json_decref(value);
        return true;
    }
    if (!catch_up_value(walk, version, shape, &value)) {
        json_decref(value);
        return svk_in_key(pass->result, key.data, key.length);
    }
    if (json_object_setn_new_nocheck(object, key.data, key.length, value) != 0) {
        return svk_no_memory(pass->result);
    }
    return true;
}

/* Notes that are unsound, or older than the steps, stay. So do those whose value has gone, since
 * code may have put it under another key. Their element is then held back. */
static bool can_catch_up(const catch_up_walk *walk, const json_t *object, json_t *notes) {
    for (void *note = json_object_iter(notes); note; note = json_object_iter_next(notes, note)) {
        svk_text key = svk_tree_key(note);
        if (!json_object_getn(object, key.data, key.length)) {
            return false;
        }
        json_int_t version = json_integer_value(json_object_iter_value(note));
        savekit_result unused = {0};
        if (version < 1 || version >= walk->version ||
            !svk_steps_reach(walk->pass->upgrade->steps, (int)version, &unused)) {
            return false;
        }
    }
    return json_is_object(notes);
}

static bool catch_up_variant(const catch_up_walk *walk, const svk_node *record, json_t *object) {
    json_t *notes = json_object_get(object, SVK_MISSED_KEY);
    if (!notes || !is_known_variant(walk->pass->env, record, object) ||
        !can_catch_up(walk, object, notes)) {
        return true;
    }
    /* The notes come out first, because a value has no shape while it has one. */
    (void)json_incref(notes);
    (void)json_object_del(object, SVK_MISSED_KEY);
    bool done = true;
    for (void *note = json_object_iter(notes); done && note;
         note = json_object_iter_next(notes, note)) {
        int version = (int)json_integer_value(json_object_iter_value(note));
        done = catch_up_member(walk, record, object, svk_tree_key(note), version);
    }
    json_decref(notes);
    return done;
}

static bool catch_up_within(void *context, const svk_node *shape, json_t **tree) {
    const catch_up_walk *walk = context;
    if (!shape) {
        return true;
    }
    if (has_variants(shape, *tree) && !catch_up_variant(walk, shape, *tree)) {
        return false;
    }
    return svk_visit_parts(walk->pass, shape, *tree, catch_up_within, context);
}

bool svk_run_steps_catching_up(svk_pass *pass, int version, const svk_node *from,
                               const svk_node *to, json_t **tree) {
    catch_up_walk today = {pass, pass->upgrade->steps->version};
    if (version < today.version && !run_steps_and_note(pass, version, from, to, tree)) {
        return false;
    }
    /* A step may have given a variant a name that the game knows. */
    return catch_up_within(&today, to, tree);
}

bool svk_move_missed_note(json_t *object, const char *old_path, const char *new_path) {
    json_t *notes = json_object_get(object, SVK_MISSED_KEY);
    json_t *note = json_object_get(notes, old_path);
    if (!note || (new_path && strchr(new_path, '.'))) {
        return true;
    }
    if (new_path && json_object_set_nocheck(notes, new_path, note) != 0) {
        return false;
    }
    (void)json_object_del(notes, old_path);
    return true;
}
