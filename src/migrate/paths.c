#include "migrate/paths.h"

/* ---- The running step. A result is the game's, and may never have been cleared. So beside the
 * address it has that mixed with its own, which no stale or copied result will. ---- */

static void note_given_tree(savekit_result *result, const svk_given_tree *given) {
    result->step_ = given;
    result->step_check_ = given ? ~((uintptr_t)given ^ (uintptr_t)result) : 0;
}

static const svk_given_tree *given_tree_of(const savekit_result *result) {
    bool is_noted = result->step_check_ == ~((uintptr_t)result->step_ ^ (uintptr_t)result);
    return is_noted ? result->step_ : NULL;
}

void svk_note_use(const savekit_result *result, const json_t *value, svk_value_use use) {
    const svk_given_tree *given = result && value ? given_tree_of(result) : NULL;
    if (given && given->watcher && given->watcher->value) {
        given->watcher->value(given->watcher, value, use);
    }
}

bool svk_call_step(savekit_step *step, const svk_given_tree *given, void *user,
                   savekit_result *result) {
    const svk_given_tree *outer = given_tree_of(result);
    note_given_tree(result, given);
    bool accepted = step(svk_unconst(given->tree), user, result);
    note_given_tree(result, outer);
    if (!accepted) {
        svk_blame(result, "the step");
    }
    return accepted;
}

/* ---- The walk ---- */

typedef struct path_walk {
    const svk_env *env; /* NULL if there is no shape. */
    svk_tree_visitor *visit;
    void *context;
    savekit_result *result;
    svk_path_target target;
    size_t depth;
    bool found; /* Some object has had the last key. */
} path_walk;

/* Whether its members are all objects or, with `or_lists`, lists. Nulls do not count. */
static bool holds_only_records(json_t *object, bool or_lists) {
    for (void *member = json_object_iter(object); member;
         member = json_object_iter_next(object, member)) {
        const json_t *value = json_object_iter_value(member);
        if (!json_is_null(value) && !json_is_object(value) && !(or_lists && json_is_array(value))) {
            return false;
        }
    }
    return true;
}

/* Whether the key is meant for each of the object's values, and not for the object itself. */
static bool passes_through(const path_walk *walk, const svk_node *shape, json_t *object,
                           svk_text key) {
    bool has_key = json_object_getn(object, key.data, key.length) != NULL;
    if (!shape || shape->kind != SVK_SEQUENCE) {
        /* A struct that a later step has made of a map has none of that map's keys. */
        void *first = json_object_iter(object);
        return !has_key && first &&
               !svk_member_shape(walk->env, shape, object, svk_tree_key(first)) &&
               holds_only_records(object, false);
    }
    const svk_node *record = svk_record_within(shape);
    return (!has_key || (record && svk_field_with_key(walk->env, record, key) != SVK_NONE)) &&
           holds_only_records(object, true);
}

/* Whether a list's element is a row of a grid, or another list or map, with the records in it. */
static bool holds_the_records(const svk_node *shape, json_t *tree) {
    if (shape) {
        bool fits = json_is_array(tree) ||
                    (shape->is_map && json_is_object(tree) && holds_only_records(tree, true));
        return fits && shape->kind == SVK_SEQUENCE && svk_record_within(shape);
    }
    const json_t *first = json_is_array(tree) ? tree : NULL;
    for (int rank = 0; json_is_array(first) && rank < 4; rank++) {
        first = json_array_get(first, 0);
    }
    return json_is_object(first);
}

/* Whether what a path ends at is one record, and not a list or a map of them. */
static bool is_one_record(const path_walk *walk, const svk_node *shape, json_t *tree) {
    bool is_record = shape && shape->kind == SVK_RECORD;
    if (walk->target == SVK_TO_ELEMENTS || (walk->target == SVK_TO_KNOWN_STRUCT && !is_record)) {
        return false;
    }
    if (json_is_array(tree)) {
        return is_record && shape->is_tuple && !json_is_object(json_array_get(tree, 0));
    }
    for (void *member = json_object_iter(tree); is_record && member;
         member = json_object_iter_next(tree, member)) {
        if (svk_knows_key(walk->env, shape, svk_tree_key(member))) {
            return true;
        }
    }
    return json_object_size(tree) ? !(shape && shape->is_map) && !holds_only_records(tree, true)
                                  : is_record;
}

/* `path` is what is left of it, or NULL within the list at its end. */
static bool walk_path(path_walk *walk, const svk_node *shape, json_t *tree, const char *path);

static bool walk_items(path_walk *walk, const svk_node *shape, json_t *list, const char *path) {
    enum { DEEPEST = 1000 }; /* A step can make a tree that holds itself. */
    if (++walk->depth > DEEPEST) {
        return svk_fail(walk->result, SAVEKIT_TOO_BIG, "a tree is nested too deeply");
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!walk_path(walk, svk_element_shape(shape, i), json_array_get(list, i), path)) {
            return svk_in_index(walk->result, i);
        }
    }
    for (void *member = json_object_iter(list); member;
         member = json_object_iter_next(list, member)) {
        svk_text key = svk_tree_key(member);
        if (!walk_path(walk, svk_member_shape(walk->env, shape, list, key),
                       json_object_iter_value(member), path)) {
            return svk_in_key(walk->result, key.data, key.length);
        }
    }
    walk->depth--;
    return true;
}

static bool walk_member(path_walk *walk, const svk_node *shape, json_t *member, const char *rest) {
    if (rest) {
        return walk_path(walk, shape, member, rest);
    }
    if (!json_is_array(member) && !json_is_object(member)) {
        return svk_fail(walk->result, SAVEKIT_INVALID, "expected a list or a map");
    }
    if (is_one_record(walk, shape, member)) {
        return walk->visit(walk->context, shape, &member);
    }
    return walk_items(walk, shape, member, NULL);
}

static bool walk_path(path_walk *walk, const svk_node *shape, json_t *tree, const char *path) {
    if (json_is_null(tree)) {
        return true;
    }
    if (!path) {
        return holds_the_records(shape, tree) ? walk_items(walk, shape, tree, NULL)
                                              : walk->visit(walk->context, shape, &tree);
    }
    if (!json_is_object(tree) && !json_is_array(tree)) {
        return svk_fail(walk->result, SAVEKIT_INVALID, "expected an object or a list");
    }
    const char *rest = NULL;
    svk_text key = svk_split_path(path, &rest);
    if (json_is_array(tree) || passes_through(walk, shape, tree, key)) {
        return walk_items(walk, shape, tree, path);
    }
    json_t *member = json_object_getn(tree, key.data, key.length);
    walk->found |= member && !rest;
    if (member && !json_is_null(member) &&
        !walk_member(walk, svk_member_shape(walk->env, shape, tree, key), member, rest)) {
        return svk_in_key(walk->result, key.data, key.length);
    }
    return true;
}

bool svk_for_each(const svk_given_tree *start, const char *path, svk_path_target target,
                  svk_tree_visitor *visit, void *context, savekit_result *result) {
    path_walk walk = {
        .env = start->env, .visit = visit, .context = context, .result = result, .target = target};
    return walk_path(&walk, start->shape, svk_unconst(start->tree), path);
}

/* ---- The public call ---- */

typedef struct inner_step {
    const svk_env *env;
    savekit_step *step;
    void *user;
    savekit_result *result;
    svk_watcher *watcher;
} inner_step;

static bool call_inner_step(void *context, const svk_node *shape, json_t **tree) {
    const inner_step *inner = context;
    svk_given_tree given = {inner->env, shape, *tree, inner->watcher};
    return svk_call_step(inner->step, &given, inner->user, inner->result);
}

bool savekit_for_each(json_t *tree, const char *path, savekit_step *step, void *user,
                      savekit_result *result) {
    savekit_result spare;
    result = result ? result : svk_result_begin(NULL, &spare);
    if (!tree || !path || !step) {
        return svk_fail(result, SAVEKIT_MISUSE, "\"%s\" was given without a tree, a path or a step",
                        path ? path : "");
    }
    const svk_given_tree *given = given_tree_of(result);
    svk_given_tree start = given && given->tree == tree ? *given : (svk_given_tree){.tree = tree};
    svk_watcher *watcher = given ? given->watcher : NULL;
    inner_step inner = {start.env, step, user, result, watcher};
    path_walk walk = {.env = start.env,
                      .visit = call_inner_step,
                      .context = &inner,
                      .result = result,
                      .target = SVK_TO_ELEMENTS};
    bool walked = walk_path(&walk, start.shape, tree, path);
    if (watcher && watcher->for_each) {
        watcher->for_each(watcher, path, walk.found);
    }
    return walked;
}
