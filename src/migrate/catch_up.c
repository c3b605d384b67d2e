#include "migrate/catch_up.h"

#include "migrate/splice.h"
#include "migrate/tree_steps.h"
#include "migrate/upgrade.h"
#include "state/kept.h"

/* A walk over a tree. */
typedef struct catch_up_walk {
    svk_pass *pass;
    int version; /* The tree's, before the steps. */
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
        if (!may_have_steps(json_object_iter_value(member)) || svk_text_is(key, SVK_MISSED_KEY) ||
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

/* Brings a value that has the given shape in the walk's version up from an earlier one. */
static bool catch_up_value(const catch_up_walk *walk, int version, const svk_node *shape,
                           json_t **value) {
    svk_pass *pass = walk->pass;
    svk_upgrade *upgrade = pass->upgrade;
    int saved_version = upgrade->version;
    int oldest_rename = upgrade->oldest_rename;
    svk_past past = {0};
    const svk_node *old = svk_past_of_part(&past, pass->plan, upgrade->steps, version,
                                           walk->version, shape, pass->result);
    /* The upgrade has looked for renames only in the old structs of its own steps. */
    upgrade->version = version;
    upgrade->oldest_rename = 0;
    bool done = old && svk_unquote_integers(pass, old, value) &&
                svk_run_steps_catching_up(pass, version, old, shape, value);
    upgrade->version = saved_version;
    upgrade->oldest_rename = oldest_rename;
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

/* Notes that are unsound, or older than the steps, stay. Their element is then held back. */
static bool can_catch_up(const catch_up_walk *walk, json_t *notes) {
    for (void *note = json_object_iter(notes); note; note = json_object_iter_next(notes, note)) {
        json_int_t version = json_integer_value(json_object_iter_value(note));
        savekit_result unused = {0};
        if (version < 1 || version >= walk->version ||
            !svk_steps_reach(walk->pass->upgrade->steps, (int)version, &unused)) {
            return false;
        }
    }
    return json_is_object(notes);
}

static bool catch_up_within(void *context, const svk_node *shape, json_t **tree) {
    const catch_up_walk *walk = context;
    if (!shape) {
        return true;
    }
    json_t *notes = has_variants(shape, *tree) ? json_object_get(*tree, SVK_MISSED_KEY) : NULL;
    if (notes && is_known_variant(walk->pass->env, shape, *tree) && can_catch_up(walk, notes)) {
        for (void *note = json_object_iter(notes); note;
             note = json_object_iter_next(notes, note)) {
            int version = (int)json_integer_value(json_object_iter_value(note));
            if (!catch_up_member(walk, shape, *tree, svk_tree_key(note), version)) {
                return false;
            }
        }
        (void)json_object_del(*tree, SVK_MISSED_KEY);
    }
    return svk_visit_parts(walk->pass, shape, *tree, catch_up_within, context);
}

bool svk_run_steps_catching_up(svk_pass *pass, int version, const svk_node *from,
                               const svk_node *to, json_t **tree) {
    catch_up_walk walk = {pass, version};
    if (!catch_up_within(&walk, from, tree) || !svk_run_steps(pass, from, to, tree)) {
        return false;
    }
    return version == pass->upgrade->steps->version || note_within(&walk, to, tree);
}
