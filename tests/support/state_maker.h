/* What random_state.c, which makes values, shares with random_holders.c, which makes the lists and
 * pointers that hold them. */
#ifndef SUPPORT_STATE_MAKER_H
#define SUPPORT_STATE_MAKER_H

#include "support/random_state.h"

enum { DEPTH_MAX = 6, TABLE_ROWS = 3, TEXT_MAX = 400 };

/* A record, or a reference that awaits one. */
typedef struct place {
    struct place *next;
    const savekit_type *type;
    char *at;
    const savekit_field *row; /* Of a reference. */
    bool is_unsaved;          /* A free slot, or a node that is left out. */
} place;

typedef struct maker {
    random_source random;
    random_state state;
    size_t budget, depth, in_stand_in;
    bool has_long_lists;
    uint64_t last_id;
    place *records, *references;
} maker;

/* Zeroed memory that lasts as long as the state. */
void *maker_take(maker *self, size_t count, size_t size);
place *maker_remember(maker *self, place **list, const savekit_type *type, char *at);

/* With a serial number, the value is one that no other serial number gives. */
void fill_value(maker *self, const savekit_type *type, char *value, uint64_t serial);
void fill_element(maker *self, const savekit_field *row, char *at, uint64_t serial);
void fill_row(maker *self, const savekit_type *owner, const savekit_field *row, char *record,
              uint64_t serial);

void fill_bit_field(maker *self, const savekit_field *row, char *record);
void append_random_text(maker *self, char *text, size_t capacity);
size_t current_names(const savekit_type *type);

#endif
