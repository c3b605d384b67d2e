/* A random game through five versions, with a model of what its steps should do.
 *
 * The model knows a value only by its field's number, so keys, structs and moves mean nothing to
 * it: just the changes that work out new values do. The library has to get there by keys and paths.
 */
#ifndef CORE_SAGA_H
#define CORE_SAGA_H

#include "core/harness.h"

enum {
    SAGA_VERSIONS = 5,
    SAGA_TYPES = 4, /* The first is the root. Each holds only later ones. */
    SAGA_FIELDS = 72,
    SAGA_CHANGES = 16,
    SAGA_COLOURS = 3,
    SAGA_TEXT = 16,
    SAGA_NONE = -1
};

typedef enum saga_kind {
    SAGA_NAME, /* Each type's first field, which is its key in a map. */
    SAGA_NUMBER,
    SAGA_COLOUR,
    SAGA_GROUP, /* A struct within a type. */
    SAGA_LIST,
    SAGA_MAP,
    SAGA_GRID,
    SAGA_POINTER
} saga_kind;

typedef struct saga_word {
    char text[SAGA_TEXT];
    char former[SAGA_VERSIONS][SAGA_TEXT]; /* By the last version that used each. */
    bool has_former;
} saga_word;

typedef struct saga_field {
    bool exists;
    saga_kind kind;
    int type, group; /* What it is in. */
    int held;        /* The type of a container's records. */
    saga_word key;
    int64_t initial;
    bool has_moved;
    bool is_settled; /* Nothing may move it. */
    size_t offset;   /* In its type. */
} saga_field;

/* The game at one moment. */
typedef struct saga_edition {
    saga_field fields[SAGA_FIELDS];
    saga_word colours[SAGA_COLOURS];
    const savekit_type *types[SAGA_TYPES], *colour_type;
} saga_edition;

typedef enum saga_way {
    SAGA_BY_TABLE, /* It needs no step. */
    SAGA_DECLARED,
    SAGA_DECLARED_NAME,
    SAGA_CODE_MOVE,
    /* These work out a number anew. */
    SAGA_BY_TYPE,
    SAGA_BY_PATH,
    SAGA_BY_FOR_EACH,
    SAGA_TYPED
} saga_way;

typedef struct saga_change {
    saga_way way;
    int from, type;
    int field, colour_field; /* A number changes more where the colour is the first. */
    char old_path[128], new_path[128];
    const saga_edition *before, *after;
} saga_change;

typedef struct saga {
    random_source random;
    int field_count, word_count, change_count;
    saga_edition editions[SAGA_CHANGES + 1];
    const saga_edition *released[SAGA_VERSIONS + 1];
    saga_change changes[SAGA_CHANGES];
    void **blocks; /* All that it has allocated. */
    size_t block_count;
} saga;

typedef struct saga_record {
    int type;
    char name[SAGA_TEXT];
    int64_t values[SAGA_FIELDS]; /* Of a container, the number of its records. */
    struct saga_record *held[SAGA_FIELDS];
} saga_record;

/* ---- saga.c: the model ---- */

void *saga_take(saga *game, size_t count, size_t size);
void saga_free(saga *game);
bool saga_is_container(const saga_field *field);
int64_t saga_new_value(int64_t value, bool is_first_colour);
saga_record *saga_play(saga *game, int version);
void saga_upgrade(const saga *game, saga_record *root, int version);

/* ---- saga_tables.c ---- */

/* Lays the edition out, and makes new tables for the types up to `last`. */
void saga_make_tables(saga *game, saga_edition *edition, int last, bool with_colours);
void *saga_make_state(saga *game, const saga_edition *edition, const saga_record *root);

/* ---- saga_changes.c ---- */

saga *saga_make(uint64_t seed);
/* The kit's `user` must be the saga. */
void saga_register(const saga *game, savekit *kit);

#endif
