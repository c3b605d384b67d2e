/* Rows for the structs of a game that was written without savekit: see docs/adopting.md.
 *
 * They stand in the tables of tables.h, and take most of its options. A `test` is a
 * `bool test(const void *object)`. On a load it sees a staged copy, in which unlisted members are
 * zero and references cannot yet be followed. In C, some of these need __typeof__, which MSVC has
 * from 17.9. */
#ifndef SAVEKIT_ADOPTING_H
#define SAVEKIT_ADOPTING_H

#include "adopting_machinery.h"
#include "tables.h"

/* ---- Members ---- */

/* (member), (member, T): a bit-field. T is an enum or flags that have a table. */
#define SAVEKIT_BITS(...) SAVEKIT_ROW_(BITS, __VA_ARGS__)
#define SAVEKIT_BITS_OF(...) SAVEKIT_ROW_(BITS_OF, __VA_ARGS__)
/* (member, T): a char, an enum or an integer, saved as a number within the integer type T or, if T
 * is bool, as a truth. Or a `char *` that the state does not own, if T is `const char *`. */
#define SAVEKIT_AS(...) SAVEKIT_ROW_(AS, __VA_ARGS__)
/* On a row of char[N]: the text may fill the array, and then has no NUL. */
#define SAVEKIT_MAY_BE_FULL SAVEKIT_OPTION_(MAY_BE_FULL, 0, 0, 0, NULL)
/* (member, height, width), (member, height, width, T): `height` pointers in one owned block, each
 * to an owned block of `width` elements. */
#define SAVEKIT_ROWS(...) SAVEKIT_ROW_(ROWS, __VA_ARGS__)
#define SAVEKIT_ROWS_OF(...) SAVEKIT_ROW_(ROWS_OF, __VA_ARGS__)
/* (member, count), (member, count, T): a flexible array member. (member): one that has text and a
 * NUL. Such a struct can be held only by SAVEKIT_POINTER_OF, or in a linked list. */
#define SAVEKIT_FLEXIBLE(...) SAVEKIT_ROW_(FLEXIBLE, __VA_ARGS__)
#define SAVEKIT_FLEXIBLE_OF(...) SAVEKIT_ROW_(FLEXIBLE_OF, __VA_ARGS__)
#define SAVEKIT_FLEXIBLE_TEXT(...) SAVEKIT_ROW_(FLEXIBLE_TEXT, __VA_ARGS__)

/* ---- References ---- */

/* (member, T, inner): NULL, or a pointer to the member `inner` of a T elsewhere in the state. */
#define SAVEKIT_REF_INTO(...) SAVEKIT_ROW_(REF_INTO, __VA_ARGS__)
/* On a row of references: one whose target is not in the state becomes NULL, in the file or in what
 * is loaded, and counts in `result.weak_cleared`. */
#define SAVEKIT_WEAK SAVEKIT_OPTION_(WEAK, 0, 0, 0, NULL)
/* In SAVEKIT_CONSTANTS, a row for every element of an array. They are named "array[7]" or, in the
 * second form, by a text member. An element whose name is NULL or empty gets none. */
#define SAVEKIT_CONSTANT_ARRAY(array) SAVEKIT_CONSTANT_ARRAY_(array, NULL, false)
#define SAVEKIT_CONSTANT_ARRAY_BY(array, name) \
    SAVEKIT_CONSTANT_ARRAY_(array, &(array)[0].name, SAVEKIT_NAME_IS_POINTER_((array)[0].name))

/* ---- Pools ---- */

/* (array, T, in_use), (array, T, test): an array of which only the slots in use are saved, each at
 * its position. `in_use` is a member of T that is zero in a free slot. If `array` is a pointer, the
 * block is the game's own, as with SAVEKIT_TABLE_OF, and needs SAVEKIT_COUNT. */
#define SAVEKIT_POOL_OF(...) SAVEKIT_ROW_(POOL_OF, __VA_ARGS__)
#define SAVEKIT_POOL_IF(...) SAVEKIT_ROW_(POOL_IF, __VA_ARGS__)
/* On a pool: only this many slots count, and a load sets the member. */
#define SAVEKIT_COUNT(member) SAVEKIT_MEMBER_OPTION_(COUNT, member)
/* How many elements the game's own block has room for, in a pool or in a table with no ids. Where a
 * member says so, use SAVEKIT_CAPACITY. With neither, a save must have the game's count. */
#define SAVEKIT_SLOTS(count) SAVEKIT_OPTION_(SLOTS, 0, 0, count, NULL)

/* ---- Linked lists ---- */

/* (first, T, link, next), (first, T, link, next, previous): as SAVEKIT_LINKED_OF and its doubly
 * linked form, where the pointers are to T's member `link`, which has `next` and `previous`. */
#define SAVEKIT_EMBEDDED_OF(...) SAVEKIT_ROW_(EMBEDDED_OF, __VA_ARGS__)
#define SAVEKIT_DOUBLY_EMBEDDED_OF(...) SAVEKIT_ROW_(DOUBLY_EMBEDDED_OF, __VA_ARGS__)
/* A member that a load points to the last node, or to that node's `next`. */
#define SAVEKIT_TAIL(member) \
    SAVEKIT_OPTION_(TAIL, SAVEKIT_TO_POINTER_(member), offsetof(savekit_self_, member), 0, NULL)
/* The last node leads back to the first. */
#define SAVEKIT_CIRCULAR SAVEKIT_OPTION_(CIRCULAR, 0, 0, 0, NULL)
/* The row's `first` is the `next` of a sentinel, as in `head.next`. The last node leads back to the
 * sentinel, which is not saved. The key is the sentinel's name. */
#define SAVEKIT_SENTINEL SAVEKIT_OPTION_(SENTINEL, 0, 0, 0, NULL)

/* ---- Nodes of mixed types ---- */

/* The table of a struct that is the first member of several others. A SAVEKIT_POINTER_OF or a
 * linked list of T then holds any of those. The first row that claims a node has it. */
#define SAVEKIT_CASES(T) SAVEKIT_BEGIN_(T, T, CASES, savekit_field)
/* (Node, "name", tag, value): nodes in which T's member `tag` has this value. A load sets it. */
#define SAVEKIT_CASE(...) SAVEKIT_ROW_(CASE, __VA_ARGS__)
/* (Node, "name", test) */
#define SAVEKIT_CASE_IF(...) SAVEKIT_ROW_(CASE_IF, __VA_ARGS__)
/* Nodes that a linked list's save leaves out. */
#define SAVEKIT_UNSAVED_IF(test) SAVEKIT_UNSAVED_IF_(test)

/* ---- Globals ---- */

/* Declares a struct T with a member like each of some variables, and begins its table:
 *
 *     #define GLOBALS(X) X(level) X(items) X(item_count)
 *     SAVEKIT_GLOBALS(Game, GLOBALS)
 *         SAVEKIT_FIELD(level),
 *         SAVEKIT_LIST_OF(items, item_count, Item),
 *     SAVEKIT_END
 */
#define SAVEKIT_GLOBALS(T, list) SAVEKIT_GLOBALS_(T, list)
/* Stands for the variables themselves, wherever a pointer to a state is wanted:
 * SAVEKIT_FROM(Game, SAVEKIT_THE_GLOBALS(Game)). It points to no T, so never follow it. */
#define SAVEKIT_THE_GLOBALS(T) ((T *)(uintptr_t)SAVEKIT_GETTER_(T)())

#endif
