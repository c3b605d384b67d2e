/* The items of an object or array, all at once, and finding them by key or by id. */
#ifndef CLI_ITEMS_H
#define CLI_ITEMS_H

#include "cli/part.h"

/* It must stay where it is. */
typedef struct items {
    part *values;
    size_t count;
    svk_words names; /* Keys, or after items_name_by_id ids; numbered as `values`. */
    cursor at;
    svk_buffer list;
    svk_arena texts;
} items;

/* The header and the checksum of a save or an area are left out. On failure too, the items must
 * be freed. */
bool items_read(items *all, const svk_env *env, part container, savekit_result *result);
void items_free(items *all);

/* Names each element by what it has under this key: 1, or 0 if one has nothing there or the same
 * as another, or -1 on failure. */
int items_name_by_id(items *all, svk_text key);

#endif
