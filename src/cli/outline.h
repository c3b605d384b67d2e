/* One pass over a save's JSON text, which checks its syntax and that no key is repeated, and notes
 * where the root's members and the areas are. It streams, and holds only keys. */
#ifndef CLI_OUTLINE_H
#define CLI_OUTLINE_H

#include "cli/input.h"

/* The value of one of the game's root members, or the content of an area. */
typedef struct extent {
    svk_text name; /* The member's key, or the area's name. */
    uint64_t key_offset, offset, size;
    bool is_binary_area;
    size_t decoded_size; /* Of a binary area whose base64 is sound. */
} extent;

/* All zeros is closed. */
typedef struct outline {
    const svk_env *env;
    svk_scanner scanner;       /* For the caller, back at the start of the text. */
    svk_buffer members, areas; /* extent, in the order of the text. */
    svk_arena names;
    svk_arena open_keys; /* During the pass: the keys of the objects that are open... */
    size_t open_lists;   /* ...and how many lists are. */
} outline;

/* Converts a binary save first. On failure too, the outline must be closed. */
bool outline_open(outline *self, input *save, savekit_result *result);
void outline_close(outline *self);

/* Appends to `members` or `areas`, with a copy of the name. */
bool outline_add(outline *self, svk_buffer *list, extent added, savekit_result *result);

#endif
