/* Random tables that cover every shape, and random changes to them.
 *
 * A draft says what the tables hold, without offsets or pointers, so it can be copied by
 * assignment and edited. draft_tables_make lays it out. */
#ifndef SUPPORT_DRAFT_H
#define SUPPORT_DRAFT_H

#include "support/random.h"

#include <savekit.h>

enum { DRAFT_TYPES_MAX = 25, DRAFT_ROWS_MAX = 36, DRAFT_NAMES_MAX = 8, DRAFT_VARIANTS = 3 };

/* Every draft starts with these types. */
enum {
    DRAFT_PLAIN_ENUM,
    DRAFT_SPARSE_ENUM,
    DRAFT_FLAG_SET,
    DRAFT_FIRST_FIXED,
    DRAFT_FIRST_RECORD = DRAFT_FIRST_FIXED + 4
};

/* The shapes of docs/adopting.md that a draft may have, to be combined. */
enum {
    DRAFT_REFERENCES = 1 << 0,   /* Weak ones, and those into a member. */
    DRAFT_NUMBERED = 1 << 1,     /* With that, references to structs with no id; and no extras. */
    DRAFT_POOLS = 1 << 2,        /* Inline. */
    DRAFT_GAMES_ARRAYS = 1 << 3, /* Game-owned pools, and tables with no id. */
    DRAFT_CHAINS = 1 << 4,       /* Every kind of linked list. */
    DRAFT_CASES = 1 << 5,
    DRAFT_FLEXIBLE = 1 << 6,
    DRAFT_COUNTS = 1 << 7,    /* Shared counts and row pointers. */
    DRAFT_MEMBERS = 1 << 8,   /* Bit-fields, SAVEKIT_AS, full text and flags that are integers. */
    DRAFT_NAMES = 1 << 9,     /* Flags of several bits, and constant arrays. */
    DRAFT_SKIPPING = 1 << 10, /* SAVEKIT_SKIP_UNKNOWN. */
    DRAFT_MARKS = 1 << 11,    /* Pools and cases that go by a saved member. */
    DRAFT_ALL_SHAPES = (1 << 12) - 1
};

typedef struct draft_text {
    char text[24];
} draft_text;

typedef struct draft_links {
    bool is_embedded, has_sentinel, is_circular, has_tail;
    bool tail_is_to_next, previous_is_to_next;
} draft_links;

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

    bool is_root_list; /* The one that makes sure that its type is saved. */
    bool is_mark;      /* See draft_head.h. */
    bool is_weak, points_into, may_be_full, has_wide_flag, skips_unknown;
    bool shares_count;          /* With all of its struct's rows that say so. */
    bool has_count;             /* Of a pool or a flexible member. */
    bool by_test, flag_is_mark; /* Of a pool or a case, if its type has a mark. */
    size_t slots;               /* For SAVEKIT_SLOTS, or 0. */
    unsigned bits;              /* Of a bit-field. */
    int saved_as;               /* The kind for SAVEKIT_AS, or 0. */
    draft_links links;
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
    draft_name names[DRAFT_NAMES_MAX]; /* A table of cases has here those that were renamed. */
    size_t width;                      /* Of an enum or a set of flags. */
    size_t rotation;                   /* Which name its table lists first. */
    bool is_flexible, has_mark, is_free_if_negative;
} draft_type;

/* A type holds inline only earlier types. The last is the root. */
typedef struct table_draft {
    draft_type types[DRAFT_TYPES_MAX];
    size_t count;
    unsigned last_key, shapes;
} table_draft;

/* `size`, from 1 to 8, is how many record types there are besides the root and map entries. */
void draft_make_with(table_draft *draft, random_source *random, size_t size, unsigned shapes);

/* The same, with the shapes that every test can take. */
void draft_make(table_draft *draft, random_source *random, size_t size);

/* Makes one change of the kind that a game makes between versions 1 and 2, which may or may not
 * break old saves, and returns what it did. The tables stay valid, at version 2. */
const char *draft_change(table_draft *draft, random_source *random);

/* Whether some linked list points back to its head, which rules out a typed step for the root. */
bool draft_has_way_home(const table_draft *draft);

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

/* ---- draft_adopted.c ---- */

bool draft_varies_in_size(const draft_type *type);
bool draft_can_be_slot(const draft_type *type);
bool draft_is_linked(const draft_row *row);

/* Gives some records a mark or a flexible member to come, and may add a table of cases. */
void draft_adopt_types(table_draft *draft, random_source *random);

/* Each may turn an ordinary row into one of the draft's `shapes`. Tidy it afterwards. */
void draft_adopt_row(const table_draft *draft, random_source *random, draft_row *row);
void draft_adopt_root_list(const table_draft *draft, random_source *random, draft_row *row);

void draft_pick_links(draft_row *row, random_source *random);
void draft_make_flexible(const table_draft *draft, size_t owner, random_source *random,
                         draft_row *row);

/* The part of draft_tidy_row that is about these shapes. */
void draft_tidy_adopted(const table_draft *draft, size_t owner, draft_row *row);

#endif
