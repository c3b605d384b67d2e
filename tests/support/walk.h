/* Reading tables and the state that they describe, with no help from the library. */
#ifndef SUPPORT_WALK_H
#define SUPPORT_WALK_H

#include <savekit.h>

uint64_t load_integer(const void *at, size_t width, bool is_signed);
void store_integer(void *at, size_t width, uint64_t value);
char *load_pointer(const void *at);
void store_pointer(void *at, const void *pointer);

/* Whether two values are equal in their low `width` bytes. */
bool same_in_width(uint64_t left, uint64_t right, size_t width);

/* NULL for a row of a plain kind. */
const savekit_type *row_type(const savekit_field *row);
const savekit_type *stand_in_type(const savekit_proxy *proxy);

/* NULL if the row lacks the option. */
const savekit_option *row_option(const savekit_field *row, int id);

const char *row_key(const savekit_field *row);
bool row_is_map(const savekit_field *row);

bool row_is_linked(const savekit_field *row);
bool row_is_pool(const savekit_field *row);

/* The offset that an option gives, or 0 if the row lacks it. */
size_t option_offset(const savekit_field *row, int id);

/* The member that an option such as SAVEKIT_WIDTH names. It has size 0 if the row lacks it. */
savekit_companion option_member(const savekit_field *row, int id);

/* The count of a list or a pool, or the height of a grid. It has size 0 if there is none. */
savekit_companion count_member(const savekit_field *row);
size_t load_member(const char *record, savekit_companion member);

/* A bit-field's value, with its sign; and the bytes that it lies in, as an integer. */
uint64_t load_bit_field(const savekit_field *row, const char *record);
uint64_t load_bytes(const char *at, size_t size);
void store_bytes(char *at, size_t size, uint64_t value);

bool slot_is_in_use(const savekit_field *pool, const char *slot);

/* The first row of a table of cases that claims the node, or NULL. */
const savekit_field *case_row(const savekit_type *cases, const char *node);

/* What a weak reference may point to, and no state has. */
extern const char stale_target[1];

/* The row with SAVEKIT_ID, or NULL. */
const savekit_field *id_row(const savekit_type *type);

/* The row that SAVEKIT_WHEN options name, or NULL. */
const savekit_field *tag_row(const savekit_type *type);

/* Whether the row has a member under the record's present tag. */
bool row_exists(const savekit_type *type, const savekit_field *row, const char *record);

/* The elements of a row, in memory order: `for (row_cursor at = row_begin(row, record);
 * at.element; row_advance(&at))`. Free slots and unsaved nodes are among them. For row pointers,
 * the elements are the pointers. */
typedef struct row_cursor {
    const savekit_field *row;
    const char *element;
    size_t left;
    const char *end; /* The node or the sentinel that a ring's last node leads to. */
} row_cursor;

row_cursor row_begin(const savekit_field *row, const char *record);
void row_advance(row_cursor *cursor);

/* ---- walk_links.c ---- */

/* Whether every backward link, the tail, and the link that ends a linked list are right. */
bool links_are_right(const savekit_field *row, const char *record);

/* Sets all the pointers of a linked list of these nodes. */
void link_nodes(const savekit_field *row, char *record, char *const *nodes, size_t count);

#endif
