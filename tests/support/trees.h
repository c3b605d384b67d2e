/* Comparing states and JSON trees, with no help from the library. */
#ifndef SUPPORT_TREES_H
#define SUPPORT_TREES_H

#include <savekit.h>

SAVEKIT_BEGIN_C_

/* Ways to compare, to be combined. Without any, key order is free and all else must match, down
 * to the sign of a zero. */
enum {
    TREE_ORDERED = 1,     /* Keys come in the same order. */
    TREE_BY_VALUE = 2,    /* 9 equals 9.0. */
    TREE_SHARED_KEYS = 4, /* A key that only one side has is no difference. */
    /* The left is from state_tree, and the right has a save's numbers in place of "<record 7>". */
    TREE_NUMBERED = 8,
};

typedef struct difference {
    char text[600]; /* The path of the first difference, and both values. */
} difference;

bool trees_equal(const json_t *left, const json_t *right, int ways, difference *found);

/* The state as a migration step would see it, with these exceptions: no empty value is omitted,
 * areas are a list of their names, and a reference to anything but a record of this very state is
 * the text "<dangling>". Structs with no id get no "$id", and a reference to one is "<record 7>",
 * by its position in the walk. A weak reference to a free slot, an unsaved node or `stale_target`
 * is null. It aborts if a linked list has a wrong pointer. A proxy's `save` is called without
 * savekit_scratch being available. */
json_t *state_tree(const savekit_type *type, const void *state);

/* The key under which state_tree keeps the text of extras that jansson cannot parse. */
#define UNREADABLE_EXTRAS "<unreadable extras>"

/* Whether two states have exactly the same listed values. */
bool states_equal(const savekit_type *type, const void *left, const void *right, difference *found);

SAVEKIT_END_C_

#endif
