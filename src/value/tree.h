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

/* How numbers were spelled, where a tree's value would not give that back: 1.50, 1e3, or thirty
 * digits. A struct's extras keep their spelling, so a step must leave it. All zeros is empty. */
typedef struct svk_tree_notes {
    svk_addresses trees; /* It has a reference to each... */
    svk_buffer numerals; /* ...and its svk_value. */
    svk_arena texts;
} svk_tree_notes;
void svk_tree_notes_free(const svk_env *env, svk_tree_notes *notes);

/* NULL on failure. A tree larger than limits.memory is TOO_BIG. In these, `notes` may be NULL. */
json_t *svk_tree_from_value(const svk_env *env, const svk_value *value, svk_tree_notes *notes,
                            savekit_result *result);

/* The value's text stays in the tree. One nested past the limit, as a cycle is, is TOO_BIG. */
bool svk_tree_to_value(const svk_env *env, const json_t *tree, const svk_tree_notes *notes,
                       svk_arena *arena, svk_value *value, savekit_result *result);

/* From and to JSON text, by way of a value. */
json_t *svk_tree_read(svk_scanner *scanner);
bool svk_tree_print(const json_t *tree, svk_printer *printer);

#endif
