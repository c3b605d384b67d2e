/* From trees to values, and what both directions share. */
#include "value/tree.h"

bool svk_tree_holds_whole(svk_whole whole, json_int_t *number) {
    *number = (json_int_t)svk_whole_bits(whole);
    return whole.magnitude - (whole.negative && whole.magnitude) <= INT64_MAX;
}

bool svk_tree_spells_integer(svk_text key, json_int_t *number) {
    char padded[SVK_NUMBER_ROOM + SVK_NUMBER_PADDING] = {0};
    svk_whole whole;
    if (key.length >= SVK_NUMBER_ROOM) {
        return false;
    }
    memcpy(padded, key.data, key.length);
    return svk_read_whole(padded, &whole) == padded + key.length && whole.fit == SVK_WHOLE_EXACT &&
           svk_tree_holds_whole(whole, number);
}

bool svk_tree_add_member(json_t *object, svk_text key, json_t *value, savekit_result *result) {
    size_t count = json_object_size(object);
    if (json_object_setn_new_nocheck(object, key.data, key.length, value) != 0) {
        return svk_no_memory(result);
    }
    if (json_object_size(object) == count) {
        return svk_repeated_key(result, SAVEKIT_DAMAGED, key);
    }
    return true;
}

bool svk_tree_add_members(json_t *object, json_t *members) {
    for (void *member = json_object_iter(members); member;
         member = json_object_iter_next(members, member)) {
        svk_text key = svk_tree_key(member);
        if (json_object_setn_nocheck(object, key.data, key.length,
                                     json_object_iter_value(member))) {
            return false;
        }
    }
    return true;
}

SVK_INLINE void take_leaf(const json_t *tree, svk_value *value) {
    *value = (svk_value){.kind = json_is_boolean(tree) ? SVK_VALUE_BOOL : SVK_VALUE_NULL,
                         .bits = json_is_true(tree)};
    if (json_is_string(tree)) {
        value->kind = SVK_VALUE_TEXT;
        value->count = json_string_length(tree);
        value->data = json_string_value(tree);
    } else if (json_is_integer(tree)) {
        svk_whole whole = svk_whole_of((uint64_t)json_integer_value(tree), true);
        value->kind = SVK_VALUE_WHOLE;
        value->negative = whole.negative;
        value->bits = whole.magnitude;
    } else if (json_is_real(tree)) {
        value->kind = SVK_VALUE_REAL;
        value->count = sizeof(double);
        value->bits = svk_double_bits(json_real_value(tree));
    }
}

typedef struct tree_taker {
    const svk_env *env;
    const svk_tree_store *store;
    svk_arena *arena;
    savekit_result *result;
} tree_taker;

static bool take_items(const tree_taker *taker, const json_t *tree, size_t depth, svk_value *value);

SVK_INLINE bool take_tree(const tree_taker *taker, const json_t *tree, size_t depth,
                          svk_value *value) {
    if (json_is_object(tree) || json_is_array(tree)) {
        return take_items(taker, tree, depth, value);
    }
    take_leaf(tree, value);
    if (taker->store && taker->store->keeps_spellings && tree->refcount > 1) {
        svk_recall_spelling(taker->env, taker->store, tree, value);
    }
    return true;
}

static bool take_items(const tree_taker *taker, const json_t *tree, size_t depth,
                       svk_value *value) {
    const svk_env *env = taker->env;
    savekit_result *result = taker->result;
    bool is_object = json_is_object(tree);
    if (depth > svk_json_deepest(env)) {
        return svk_fail(result, SAVEKIT_TOO_BIG, "a tree is nested past limits.depth");
    }
    size_t count = is_object ? json_object_size(tree) : json_array_size(tree);
    if (!svk_value_make(env, taker->arena, is_object ? SVK_VALUE_OBJECT : SVK_VALUE_LIST, count,
                        value)) {
        return svk_no_memory(result);
    }
    json_t *object = svk_unconst(tree); /* jansson has no iterator for a const object */
    void *member = json_object_iter(object);
    svk_value *item = value->items;
    for (size_t i = 0; i < count; i++) {
        const json_t *inner = is_object ? json_object_iter_value(member) : json_array_get(tree, i);
        if (is_object) {
            svk_set_text(item++, svk_tree_key(member));
            member = json_object_iter_next(object, member);
        }
        if (!take_tree(taker, inner, depth + 1, item++)) {
            return false;
        }
    }
    return true;
}

bool svk_tree_to_value(const svk_env *env, const json_t *tree, const svk_tree_store *store,
                       svk_arena *arena, svk_value *value, savekit_result *result) {
    tree_taker taker = {env, store, arena, result};
    return take_tree(&taker, tree, 0, value);
}

json_t *svk_tree_read(svk_scanner *scanner) {
    svk_arena arena = {0};
    svk_value value;
    json_t *tree = NULL;
    if (svk_value_read(scanner, &arena, &value)) {
        tree = svk_tree_from_value(scanner->env, &value, NULL, scanner->result);
    }
    svk_arena_free(scanner->env, &arena);
    return tree;
}

bool svk_tree_print(const json_t *tree, svk_printer *printer) {
    svk_arena arena = {0};
    svk_value value;
    bool printed = svk_tree_to_value(printer->env, tree, NULL, &arena, &value, printer->result) &&
                   svk_value_print(&value, printer);
    svk_arena_free(printer->env, &arena);
    return printed;
}
