#include "support/random_state.h"

#include "support/allocator.h"
#include "support/state_maker.h"
#include "support/walk.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct owned_block {
    struct owned_block *next;
    void *data;
    const savekit_proxy *proxy; /* If the data is a copy of a proxied value. */
} owned_block;

void *maker_take(maker *self, size_t count, size_t size) {
    owned_block *block = must_allocate(1, sizeof *block);
    *block = (owned_block){self->state.blocks, must_allocate(count, size), NULL};
    self->state.blocks = block;
    return block->data;
}

place *maker_remember(maker *self, place **list, const savekit_type *type, char *at) {
    place *added = maker_take(self, 1, sizeof *added);
    added->next = *list;
    added->type = type;
    added->at = at;
    *list = added;
    return added;
}

static double bound_of(const savekit_option *option) {
    if (option->kind == SAVEKIT_KIND_REAL) {
        return option->real;
    }
    return option->kind == SAVEKIT_KIND_INT ? (double)(int64_t)option->bits : (double)option->bits;
}

/* A whole number within the row's range, if it has one. */
static bool pick_in_range(maker *self, const savekit_field *row, double *value) {
    const savekit_option *low = row_option(row, SAVEKIT_OPTION_MIN);
    const savekit_option *high = row_option(row, SAVEKIT_OPTION_MAX);
    if (low) {
        double span = high ? bound_of(high) - bound_of(low) : 20;
        *value = bound_of(low) + (double)random_below(&self->random, (size_t)span + 1);
    } else if (high) {
        *value = bound_of(high);
    }
    return low || high;
}

static uint64_t pick_integer(maker *self, const savekit_field *row) {
    double ranged;
    if (pick_in_range(self, row, &ranged)) {
        return (uint64_t)(int64_t)ranged;
    }
    const savekit_option *as = row_option(row, SAVEKIT_OPTION_AS);
    if (as && as->kind != SAVEKIT_KIND_BOOL) {
        bool is_signed = as->kind == SAVEKIT_KIND_INT && row->kind == SAVEKIT_KIND_INT;
        return is_signed ? (uint64_t)random_below(&self->random, 256) - 128
                         : random_below(&self->random, 128);
    }
    size_t width = row->shape == SAVEKIT_SHAPE_BITS ? row->companion.size : 8 * row->element_size;
    uint64_t sign = UINT64_C(1) << (width - 1);
    uint64_t bits = random_next(&self->random);
    const uint64_t choices[] = {0,    1,         UINT64_MAX, sign,       sign - 1,
                                bits, bits % 10, bits % 100, bits % 300, bits >> bits % 64};
    return RANDOM_PICK(&self->random, choices);
}

static void fill_real(maker *self, const savekit_field *row, char *at) {
    static const double edges[] = {0,    -0.0, 1,        -1,        0.1,     1e10,
                                   1e21, NAN,  INFINITY, -INFINITY, FLT_MAX, FLT_TRUE_MIN};
    static const double wide_edges[] = {DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 0x1p63, -0x1p63, 0x1p64};
    double value;
    if (!pick_in_range(self, row, &value)) {
        switch (random_below(&self->random, 4)) {
        case 0:
            store_integer(at, row->element_size, random_next(&self->random));
            return;
        case 1:
            value = row->element_size == sizeof(double) && random_one_in(&self->random, 3)
                        ? RANDOM_PICK(&self->random, wide_edges)
                        : RANDOM_PICK(&self->random, edges);
            break;
        default:
            value = ((double)random_below(&self->random, 2000) - 1000) / 8;
        }
    }
    if (row->element_size == sizeof(float)) {
        float narrow = (float)value;
        memcpy(at, &narrow, sizeof narrow);
    } else {
        memcpy(at, &value, sizeof value);
    }
}

void append_random_text(maker *self, char *text, size_t capacity) {
    static const char *const pieces[] = {"a",
                                         "sword",
                                         " ",
                                         "\"",
                                         "\\",
                                         "\n",
                                         "\t",
                                         "\x01",
                                         "\x7F",
                                         "/",
                                         "%s",
                                         "\xC3\xA9",
                                         "\xE6\x97\xA5",
                                         "\xF0\x9F\x8E\xAE",
                                         "NaN",
                                         "null",
                                         "\xFF",
                                         "\xC3",
                                         "\x80",
                                         "\xED\xB2\x80",
                                         "\xE2\x80\xA8",
                                         "\\u0",
                                         "/*",
                                         "a longer run of plain words"};
    size_t length = strlen(text);
    size_t most = random_one_in(&self->random, 20) ? 80 : 4;
    for (size_t left = random_below(&self->random, most); left; left--) {
        const char *piece = RANDOM_PICK(&self->random, pieces);
        for (; *piece && length + 1 < capacity; piece++) {
            text[length++] = *piece;
        }
    }
    text[length] = '\0';
}

static void fill_text(maker *self, const savekit_field *row, char *at, uint64_t serial) {
    bool is_inline = row->kind == SAVEKIT_KIND_CHARS;
    char text[TEXT_MAX] = "";
    if (serial) {
        (void)snprintf(text, sizeof text, "%" PRIx64 "~", serial);
    }
    if (!serial || serial > TABLE_ROWS) {
        append_random_text(self, text, sizeof text);
    }
    size_t length = strlen(text);
    if (is_inline) {
        size_t room = row->element_size - !row_option(row, SAVEKIT_OPTION_MAY_BE_FULL);
        memcpy(at, text, length < room ? length : room);
    } else if (serial || !random_one_in(&self->random, 5)) {
        store_pointer(at, memcpy(maker_take(self, length + 1, 1), text, length + 1));
    }
}

/* Different serial numbers give different integers, of both signs or of both extremes. */
static uint64_t distinct_integer(uint64_t serial) {
    return serial % 2 ? serial / 2 : 0 - serial / 2;
}

static void fill_extras(maker *self, char *at) {
    static const char *const objects[] = {
        NULL, "{\"mod\": 1}", "{\"mod a\": [1.5, \"\\u00e9\", null], \"mod b\": {\"on\": true}}"};
    store_pointer(at, RANDOM_PICK(&self->random, objects));
}

void fill_element(maker *self, const savekit_field *row, char *at, uint64_t serial) {
    switch (row->kind) {
    case SAVEKIT_KIND_BOOL:
        store_integer(at, row->element_size, random_one_in(&self->random, 2));
        break;
    case SAVEKIT_KIND_INT:
    case SAVEKIT_KIND_UINT:
    case SAVEKIT_KIND_BYTE:
        store_integer(at, row->element_size,
                      serial ? distinct_integer(serial) : pick_integer(self, row));
        break;
    case SAVEKIT_KIND_REAL:
        fill_real(self, row, at);
        break;
    case SAVEKIT_KIND_CHARS:
    case SAVEKIT_KIND_STRING:
    case SAVEKIT_KIND_TEXT:
        fill_text(self, row, at, serial);
        break;
    case SAVEKIT_KIND_TYPE:
        fill_value(self, row_type(row), at, serial);
        break;
    case SAVEKIT_KIND_REF:
        maker_remember(self, &self->references, row_type(row), at)->row = row;
        break;
    case SAVEKIT_KIND_EXTRAS:
        fill_extras(self, at);
        break;
    default:
        break;
    }
}

size_t current_names(const savekit_type *type) {
    size_t count = 0;
    while (count < type->count && !((const savekit_name *)type->rows)[count].until) {
        count++;
    }
    return count;
}

/* The bit below it has no row, and is set too. */
void fill_bit_field(maker *self, const savekit_field *row, char *record) {
    char whole[sizeof(uint64_t)] = {0};
    uint64_t value = 0;
    if (row->kind == SAVEKIT_KIND_INT || row->kind == SAVEKIT_KIND_UINT) {
        value = pick_integer(self, row);
    } else {
        fill_element(self, row, whole, 0);
        value = load_integer(whole, row->element_size, false);
    }
    size_t shift = row->companion.offset;
    uint64_t bits = (value & UINT64_MAX >> (64 - row->companion.size)) << shift;
    bits |= (random_next(&self->random) & 1) << shift >> 1;
    store_bytes(record + row->offset, row->size,
                load_bytes(record + row->offset, row->size) | bits);
}

/* An integer tag would seldom hit a variant by chance. */
static void aim_tag(maker *self, const savekit_type *type, const savekit_field *tag, char *record) {
    const savekit_field *rows = type->rows;
    for (int tries = 0; tries < 4; tries++) {
        const savekit_field *row = &rows[random_below(&self->random, type->count)];
        const savekit_option *when = row_option(row, SAVEKIT_OPTION_WHEN);
        if (when && tag->kind != SAVEKIT_KIND_TYPE) {
            store_integer(record + tag->offset, tag->size, when->bits);
        }
    }
}

/* A serial number is for the record's id or, if it has none, its first row. */
static void fill_record(maker *self, const savekit_type *type, char *record, uint64_t serial) {
    const savekit_field *rows = type->rows;
    const savekit_field *unique = id_row(type);
    const savekit_field *tag = tag_row(type);
    if (type->form != SAVEKIT_FORM_WRAPPER && !self->in_stand_in) {
        maker_remember(self, &self->records, type, record);
    }
    if (unique) {
        serial = serial && serial <= TABLE_ROWS ? serial : ++self->last_id;
    } else {
        unique = rows;
    }
    self->depth++;
    for (const savekit_field *row = rows; row < rows + type->count; row++) {
        if (row_exists(type, row, record)) {
            fill_row(self, type, row, record, row == unique ? serial : 0);
        }
        /* The type may be a map's entry somewhere, and then its key is never NULL. */
        if (row == rows && type->form != SAVEKIT_FORM_WRAPPER && row->shape == SAVEKIT_SHAPE_ONE &&
            (row->kind == SAVEKIT_KIND_STRING || row->kind == SAVEKIT_KIND_TEXT) &&
            !load_pointer(record + row->offset)) {
            store_pointer(record + row->offset, "");
        }
        if (row == tag) {
            aim_tag(self, type, tag, record);
        }
    }
    self->depth--;
}

static void fill_name(maker *self, const savekit_type *type, char *value, uint64_t serial) {
    const savekit_name *names = type->rows;
    size_t count = current_names(type);
    size_t chosen = serial && count ? (size_t)(serial % count) : random_below(&self->random, count);
    if (type->form == SAVEKIT_FORM_ENUM) {
        store_integer(value, type->size, names[chosen].bits);
    } else if (type->form == SAVEKIT_FORM_FLAGS) {
        uint64_t bits = 0;
        for (size_t i = 0; i < count; i++) {
            bits |=
                random_one_in(&self->random, 3) ? 0 : names[i].bits & random_next(&self->random);
        }
        store_integer(value, type->size, bits);
    } else if (random_one_in(&self->random, 3)) {
        store_pointer(value, NULL);
    } else if (type->form == SAVEKIT_FORM_CONSTANTS) {
        size_t index = random_below(&self->random, names[chosen].count);
        store_pointer(value, (const char *)names[chosen].constant + index * names[chosen].stride);
    } else {
        memcpy(value, &names[chosen].function, sizeof names[chosen].function);
    }
}

static void fill_proxy(maker *self, const savekit_type *type, char *value) {
    const savekit_proxy *proxy = type->rows;
    savekit_result result = {0};
    savekit_context context = {NULL, &result};
    char *stand_in = maker_take(self, 1, stand_in_type(proxy)->size);
    self->in_stand_in++;
    fill_value(self, stand_in_type(proxy), stand_in, 0);
    self->in_stand_in--;
    if (!proxy->load(value, stand_in, &context)) {
        abort();
    }
    memcpy(maker_take(self, 1, type->size), value, type->size);
    self->state.blocks->proxy = proxy;
}

void fill_value(maker *self, const savekit_type *type, char *value, uint64_t serial) {
    if (type->form <= SAVEKIT_FORM_WRAPPER) {
        fill_record(self, type, value, serial);
    } else if (type->form == SAVEKIT_FORM_PROXY) {
        fill_proxy(self, type, value);
    } else {
        fill_name(self, type, value, serial);
    }
}

/* A weak reference may also point to what is not saved. */
static void link_reference(maker *self, const place *from, const place *records, size_t count) {
    bool is_weak = row_option(from->row, SAVEKIT_OPTION_WEAK);
    if (is_weak && random_one_in(&self->random, 6)) {
        store_pointer(from->at, stale_target);
        return;
    }
    /* A reference whose tries all miss stays NULL. */
    for (size_t tries = random_below(&self->random, 16); tries && count; tries--) {
        const place *target = &records[random_below(&self->random, count)];
        if (target->type == from->type && (is_weak || !target->is_unsaved)) {
            store_pointer(from->at, target->at + option_offset(from->row, SAVEKIT_OPTION_INTO));
        }
    }
}

static void link_references(maker *self) {
    size_t count = 0;
    for (const place *record = self->records; record; record = record->next) {
        count++;
    }
    place *records = maker_take(self, count, sizeof *records);
    size_t filled = 0;
    for (const place *record = self->records; record; record = record->next) {
        records[filled++] = *record;
    }
    for (const place *from = self->references; from; from = from->next) {
        link_reference(self, from, records, count);
    }
}

random_state random_state_make(const savekit_type *type, uint64_t seed, size_t size) {
    maker self = {.random = {seed}, .budget = size, .last_id = TABLE_ROWS};
    self.has_long_lists = size >= SIZE_FOR_LONG_LISTS;
    self.state.root = maker_take(&self, 1, type->size);
    fill_value(&self, type, self.state.root, 0);
    link_references(&self);
    return self.state;
}

void random_state_free(random_state *state) {
    while (state->blocks) {
        owned_block *block = state->blocks;
        state->blocks = block->next;
        if (block->proxy && block->proxy->destroy) {
            block->proxy->destroy(block->data, NULL);
        }
        free(block->data);
        free(block);
    }
    state->root = NULL;
}
