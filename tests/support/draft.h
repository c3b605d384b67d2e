/* Random tables that cover every shape, and random changes to them.
 *
 * A draft says what the tables hold, without offsets or pointers, so it can be copied by
 * assignment and edited. draft_tables_make lays it out. */
#ifndef SUPPORT_DRAFT_H
#define SUPPORT_DRAFT_H

#include "support/random.h"

#include <savekit.h>

enum { DRAFT_TYPES_MAX = 24, DRAFT_ROWS_MAX = 32, DRAFT_NAMES_MAX = 8, DRAFT_VARIANTS = 3 };

typedef struct draft_text {
    char text[24];
} draft_text;

typedef struct draft_row {
    draft_text key, former_key; /* A former key is that of version 1, or empty. */
    int kind, shape;
    size_t width;         /* Of a number or a char array. */
    size_t type;          /* For TYPE and REF: a position in the draft. */
    size_t dimensions[4]; /* Of an inline array, then zeros. */
    size_t count_width;
    bool signed_count, has_capacity;
    unsigned variants; /* A bit for each value of the tag under which it exists; 0 for always. */
    bool is_tag, is_id, is_map_key, required, summary, omit_empty, clamp;
    bool has_default, has_range;
    int initial, low, high;
} draft_row;

typedef struct draft_name {
    draft_text name, former_name;
    uint64_t value;
} draft_name;

typedef struct draft_type {
    int form;
    const savekit_type *fixed; /* A proxy or a named pointer; then nothing else counts. */
    size_t count;              /* Of rows or of names. */
    draft_row rows[DRAFT_ROWS_MAX];
    draft_name names[DRAFT_NAMES_MAX];
    size_t width;    /* Of an enum or a set of flags. */
    size_t rotation; /* Which name its table lists first. */
} draft_type;

/* A type holds inline only earlier types. The last is the root. */
typedef struct table_draft {
    draft_type types[DRAFT_TYPES_MAX];
    size_t count;
    unsigned last_key;
} table_draft;

/* `size`, from 1 to 8, is how many record types there are besides the root and map entries. */
void draft_make(table_draft *draft, random_source *random, size_t size);

/* Makes one change of the kind that a game makes between versions 1 and 2, which may or may not
 * break old saves, and returns what it did. The tables stay valid, at version 2. */
const char *draft_change(table_draft *draft, random_source *random);

/* Heap memory that may be edited. The root is `types[count - 1]`. */
typedef struct draft_tables {
    const savekit_type *root;
    size_t count;
    savekit_type types[DRAFT_TYPES_MAX];
    savekit_field fields[DRAFT_TYPES_MAX][DRAFT_ROWS_MAX];
    savekit_name names[DRAFT_TYPES_MAX][2 * DRAFT_NAMES_MAX];
    draft_text type_names[DRAFT_TYPES_MAX];
    table_draft draft; /* Holds the texts. */
} draft_tables;

/* The caller frees the result with free. */
draft_tables *draft_tables_make(const table_draft *draft);

/* ---- For draft_change ---- */

draft_text draft_new_key(table_draft *draft, random_source *random);
draft_name draft_new_name(table_draft *draft, random_source *random, const draft_type *type);

/* A row of any shape for the type at this position. */
draft_row draft_new_row(table_draft *draft, random_source *random, size_t owner);

/* Picks a new default, range and so on. */
void draft_pick_options(draft_row *row, random_source *random);

/* Removes from a row whatever its kind, its shape and its owner rule out. */
void draft_tidy_row(const table_draft *draft, size_t owner, draft_row *row);

#endif
