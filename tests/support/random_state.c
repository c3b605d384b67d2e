#include "support/random_state.h"

#include "support/allocator.h"
#include "support/walk.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH_MAX = 6, TABLE_ROWS = 3, TEXT_MAX = 400 };

typedef struct owned_block {
    struct owned_block *next;
    void *data;
    const savekit_proxy *proxy; /* If the data is a copy of a proxied value. */
} owned_block;

/* A record with an id, or a reference that awaits one. */
typedef struct place {
    struct place *next;
    const savekit_type *type;
    char *at;
} place;

typedef struct maker {
    random_source random;
    random_state state;
    size_t budget, depth;
    uint64_t last_id;
    place *records, *references;
} maker;

static void fill(maker *self, const savekit_type *type, char *value, uint64_t serial);

static void *take(maker *self, size_t count, size_t size) {
    owned_block *block = must_allocate(1, sizeof *block);
    *block = (owned_block){self->state.blocks, must_allocate(count, size), NULL};
    self->state.blocks = block;
    return block->data;
}

static void remember(maker *self, place **list, const savekit_type *type, char *at) {
    place *added = take(self, 1, sizeof *added);
    added->next = *list;
    added->type = type;
    added->at = at;
    *list = added;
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
    uint64_t sign = UINT64_C(1) << (8 * row->element_size - 1);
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

static void append_random_text(maker *self, char *text, size_t capacity) {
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
        memcpy(at, text, length < row->element_size ? length : row->element_size - 1);
    } else if (serial || !random_one_in(&self->random, 5)) {
        store_pointer(at, memcpy(take(self, length + 1, 1), text, length + 1));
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

/* With a serial number, the value is one that no other serial number gives. */
static void fill_element(maker *self, const savekit_field *row, char *at, uint64_t serial) {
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
        fill(self, row_type(row), at, serial);
        break;
    case SAVEKIT_KIND_REF:
        remember(self, &self->references, row_type(row), at);
        break;
    case SAVEKIT_KIND_EXTRAS:
        fill_extras(self, at);
        break;
    default:
        break;
    }
}

static size_t current_names(const savekit_type *type) {
    size_t count = 0;
    while (count < type->count && !((const savekit_name *)type->rows)[count].until) {
        count++;
    }
    return count;
}

static size_t pick_count(maker *self, size_t most) {
    if (self->depth > DEPTH_MAX) {
        return 0;
    }
    bool is_long = random_one_in(&self->random, 2 + 4 * self->depth);
    size_t count = random_below(&self->random, is_long ? self->budget / 2 + 1 : 4);
    count = count < most ? count : most;
    count = count < self->budget ? count : self->budget;
    self->budget -= count;
    return count;
}

/* The most that the count member, the array and the keys allow. */
static size_t room_in(const savekit_field *row, bool is_inline) {
    size_t most = row->companion.size == 1 ? 127 : 32767;
    if (is_inline && row->size / row->element_size < most) {
        most = row->size / row->element_size;
    }
    if (row_is_map(row)) {
        const savekit_type *key = row_type(row_type(row)->rows);
        most = key && current_names(key) < most ? current_names(key) : most;
    }
    return most;
}

static void fill_linked(maker *self, const savekit_field *row, char *link) {
    for (size_t left = pick_count(self, SIZE_MAX); left; left--) {
        char *node = take(self, 1, row->element_size);
        store_pointer(link, node);
        fill_element(self, row, node, 0);
        link = node + row->companion.offset;
    }
}

static void fill_list(maker *self, const savekit_field *row, char *record) {
    bool is_table = row->shape == SAVEKIT_SHAPE_TABLE;
    bool is_inline = row->shape == SAVEKIT_SHAPE_BOUNDED || row->shape == SAVEKIT_SHAPE_BOUNDED_MAP;
    size_t count = is_table ? TABLE_ROWS : pick_count(self, room_in(row, is_inline));
    char *elements = record + row->offset;
    if (!is_inline && count) {
        elements = take(self, count, row->element_size);
        store_pointer(record + row->offset, elements);
    }
    store_integer(record + row->companion.offset, row->companion.size, count);
    const savekit_option *capacity = row_option(row, SAVEKIT_OPTION_CAPACITY);
    if (capacity) {
        store_integer(record + capacity->offset, (size_t)capacity->bits, count);
    }
    uint64_t first = is_table ? 1 : TABLE_ROWS + 1 + random_below(&self->random, 50);
    for (size_t i = 0; i < count; i++) {
        uint64_t serial = is_table || row_is_map(row) ? first + i : 0;
        fill_element(self, row, elements + i * row->element_size, serial);
    }
}

static void fill_row(maker *self, const savekit_field *row, char *record, uint64_t serial) {
    char *member = record + row->offset;
    switch (row->shape) {
    case SAVEKIT_SHAPE_ONE:
    case SAVEKIT_SHAPE_FIXED:
        for (size_t at = 0; at < row->size; at += row->element_size) {
            fill_element(self, row, member + at, serial);
        }
        break;
    case SAVEKIT_SHAPE_FLAGGED:
        if (!random_one_in(&self->random, 3)) {
            store_integer(record + row->companion.offset, row->companion.size, 1);
            fill_element(self, row, member, 0);
        }
        break;
    case SAVEKIT_SHAPE_POINTER:
        if (pick_count(self, 1)) {
            store_pointer(member, take(self, 1, row->element_size));
            fill_element(self, row, load_pointer(member), 0);
        }
        break;
    case SAVEKIT_SHAPE_LINKED:
        fill_linked(self, row, member);
        break;
    default:
        fill_list(self, row, record);
    }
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
    if (unique) {
        remember(self, &self->records, type, record);
        serial = serial && serial <= TABLE_ROWS ? serial : ++self->last_id;
    } else {
        unique = rows;
    }
    self->depth++;
    for (const savekit_field *row = rows; row < rows + type->count; row++) {
        if (row_exists(type, row, record)) {
            fill_row(self, row, record, row == unique ? serial : 0);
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
            bits |= random_one_in(&self->random, 3) ? names[i].bits : 0;
        }
        store_integer(value, type->size, bits);
    } else if (random_one_in(&self->random, 3)) {
        store_pointer(value, NULL);
    } else if (type->form == SAVEKIT_FORM_CONSTANTS) {
        store_pointer(value, names[chosen].constant);
    } else {
        memcpy(value, &names[chosen].function, sizeof names[chosen].function);
    }
}

static void fill_proxy(maker *self, const savekit_type *type, char *value) {
    const savekit_proxy *proxy = type->rows;
    savekit_result result = {0};
    savekit_context context = {NULL, &result};
    char *stand_in = take(self, 1, stand_in_type(proxy)->size);
    fill(self, stand_in_type(proxy), stand_in, 0);
    if (!proxy->load(value, stand_in, &context)) {
        abort();
    }
    memcpy(take(self, 1, type->size), value, type->size);
    self->state.blocks->proxy = proxy;
}

static void fill(maker *self, const savekit_type *type, char *value, uint64_t serial) {
    if (type->form <= SAVEKIT_FORM_WRAPPER) {
        fill_record(self, type, value, serial);
    } else if (type->form == SAVEKIT_FORM_PROXY) {
        fill_proxy(self, type, value);
    } else {
        fill_name(self, type, value, serial);
    }
}

static void link_references(maker *self) {
    size_t count = 0;
    for (const place *record = self->records; record; record = record->next) {
        count++;
    }
    place *records = take(self, count, sizeof *records);
    size_t filled = 0;
    for (const place *record = self->records; record; record = record->next) {
        records[filled++] = *record;
    }
    for (const place *from = self->references; from && count; from = from->next) {
        /* A reference whose tries all miss stays NULL. */
        for (size_t tries = random_below(&self->random, 6); tries; tries--) {
            const place *target = &records[random_below(&self->random, count)];
            if (target->type == from->type) {
                store_pointer(from->at, target->at);
            }
        }
    }
}

random_state random_state_make(const savekit_type *type, uint64_t seed, size_t size) {
    maker self = {.random = {seed}, .budget = size, .last_id = TABLE_ROWS};
    self.state.root = take(&self, 1, type->size);
    fill(&self, type, self.state.root, 0);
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
