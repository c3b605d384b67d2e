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

/* The row with SAVEKIT_ID, or NULL. */
const savekit_field *id_row(const savekit_type *type);

/* The row that SAVEKIT_WHEN options name, or NULL. */
const savekit_field *tag_row(const savekit_type *type);

/* Whether the row has a member under the record's present tag. */
bool row_exists(const savekit_type *type, const savekit_field *row, const char *record);

/* The elements of a row, in memory order: `for (row_cursor at = row_begin(row, record);
 * at.element; row_advance(&at))`. */
typedef struct row_cursor {
    const savekit_field *row;
    const char *element;
    size_t left;
} row_cursor;

row_cursor row_begin(const savekit_field *row, const char *record);
void row_advance(row_cursor *cursor);

#endif
