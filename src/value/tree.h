/* Between values and jansson's trees, which migration steps work on. jansson's own parser and
 * printer are never used: they follow the locale, and mishandle failed allocations and large
 * integers.
 *
 * A tree has fewer kinds than a value. Bytes become base64, and NaN, the infinities and integers
 * above INT64_MAX become strings, as in a JSON save. */
#ifndef SVK_TREE_H
#define SVK_TREE_H

#include "value/value.h"

#include <jansson.h>

/* Roughly what jansson spends. */
enum {
    SVK_TREE_VALUE_COST = 64, /* With its place in an array. */
    SVK_TREE_OBJECT_COST = 256,
    SVK_TREE_MEMBER_COST = 64,      /* An entry in an object's hash table. */
    SVK_TREE_SECOND_BLOCK_COST = 64 /* Of a string or an array. */
};

/* A string's bytes. For any other value, `data` is NULL. */
SVK_INLINE svk_text svk_tree_text(const json_t *string) {
    return (svk_text){json_string_value(string), json_string_length(string)};
}

/* The key at an object's iterator. */
SVK_INLINE svk_text svk_tree_key(void *member) {
    return (svk_text){json_object_iter_key(member), json_object_iter_key_len(member)};
}

/* Whether an exact whole number is a JSON integer in a tree. A larger one is a string. */
bool svk_tree_holds_whole(svk_whole whole, json_int_t *number);

/* Whether a map's key is such an integer. */
bool svk_tree_spells_integer(svk_text key, json_int_t *number);

/* Takes over `value`, which may be NULL for want of memory. A key that is there is DAMAGED. */
bool svk_tree_add_member(json_t *object, svk_text key, json_t *value, savekit_result *result);

/* Sets each member of another object. False without memory. */
bool svk_tree_add_members(json_t *object, json_t *members);

/* What the trees of one load share. All zeros is empty. */
enum { SVK_TREE_SPARES = 32 };
typedef struct svk_tree_store {
    /* How numbers were spelled, where a tree's value would not give that back: 1.50, 1e3, or thirty
     * digits. A struct's extras keep their spelling, so a step must leave it. */
    bool keeps_spellings;
    svk_addresses spelled; /* It has a reference to each... */
    svk_buffer numerals;   /* ...and its svk_value. */
    svk_arena texts;

    /* By json_type, parts of earlier trees. A list's records are much alike, so changing one tree
     * into the next is far quicker than making each anew. */
    json_t *spares[JSON_REAL + 1][SVK_TREE_SPARES];
    size_t spare_counts[JSON_REAL + 1];
} svk_tree_store;

void svk_tree_store_free(const svk_env *env, svk_tree_store *store);
void svk_forget_spellings(const svk_env *env, svk_tree_store *store);

/* Gives a leaf's value its noted spelling, if it has one and no step has changed it. */
void svk_recall_spelling(const svk_env *env, const svk_tree_store *store, const json_t *tree,
                         svk_value *value);

/* As json_decref, for a tree that does not hold itself. */
void svk_tree_recycle(svk_tree_store *store, json_t *tree);

/* NULL on failure. A tree larger than limits.memory is TOO_BIG. In these, `store` may be NULL. */
json_t *svk_tree_from_value(const svk_env *env, const svk_value *value, svk_tree_store *store,
                            savekit_result *result);

/* The value's text stays in the tree. One nested past the limit, as a cycle is, is TOO_BIG. */
bool svk_tree_to_value(const svk_env *env, const json_t *tree, const svk_tree_store *store,
                       svk_arena *arena, svk_value *value, savekit_result *result);

/* From and to JSON text, by way of a value. */
json_t *svk_tree_read(svk_scanner *scanner);
bool svk_tree_print(const json_t *tree, svk_printer *printer);

#endif
