/* Between JSON text and jansson's trees, without jansson's own parser or printer: those follow the
 * locale, and mishandle failed allocations and large integers. */
#ifndef SVK_TREE_H
#define SVK_TREE_H

#include "json/printer.h"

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

/* Reads one value, or gives NULL. A repeated key is DAMAGED, and a tree larger than the memory
 * limit is TOO_BIG. */
json_t *svk_tree_read(svk_scanner *scanner);

/* Whether an exact whole number is a JSON integer in a tree. A larger one is a string. */
bool svk_tree_holds_whole(svk_whole whole, json_int_t *number);

/* Prints a tree. One nested past the limit, as a cycle is, is TOO_BIG. */
bool svk_tree_print(const json_t *tree, svk_printer *printer);

#endif
