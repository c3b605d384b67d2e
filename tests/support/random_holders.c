/* Random lists, pools, grids and pointers. */
#include "support/state_maker.h"
#include "support/walk.h"

#include <stdlib.h>
#include <string.h>

enum { GAMES_CAPACITY = 7, GRID_WIDTH_MAX = 3, LONG_LIST = 1100, RUBBISH = 0xA5 };

static size_t pick_count(maker *self, size_t most) {
    if (self->depth > DEPTH_MAX) {
        return 0;
    }
    if (self->has_long_lists && self->depth == 1 && most >= LONG_LIST) {
        return LONG_LIST - random_below(&self->random, 70);
    }
    bool is_long = random_one_in(&self->random, 2 + 4 * self->depth);
    size_t count = random_below(&self->random, is_long ? self->budget / 2 + 1 : 4);
    count = count < most ? count : most;
    count = count < self->budget ? count : self->budget;
    self->budget -= count;
    return count;
}

static void store_member(char *record, savekit_companion member, uint64_t value) {
    if (member.size) {
        store_integer(record + member.offset, member.size, value);
    }
}

/* The most that the count member, the array and the keys allow. */
static size_t room_in(const savekit_field *row) {
    bool is_inline = row->shape == SAVEKIT_SHAPE_BOUNDED ||
                     row->shape == SAVEKIT_SHAPE_BOUNDED_MAP || row->shape == SAVEKIT_SHAPE_POOL;
    size_t most = count_member(row).size == 1 ? 127 : 32767;
    if (is_inline && row->size / row->element_size < most) {
        most = row->size / row->element_size;
    }
    if (row_is_map(row)) {
        const savekit_type *key = row_type(row_type(row)->rows);
        most = key && current_names(key) < most ? current_names(key) : most;
    }
    return most;
}

/* A test reads only a struct's first byte. These values satisfy or fail each of draft_head.h's. */
static const char marks[] = {1, 2, 3, 0, -1};

/* ---- Nodes ---- */

static const savekit_field *flexible_row(const savekit_type *type) {
    const savekit_field *rows = type->rows;
    for (size_t i = 0; type->form <= SAVEKIT_FORM_TUPLE && i < type->count; i++) {
        if (rows[i].shape == SAVEKIT_SHAPE_FLEXIBLE) {
            return &rows[i];
        }
    }
    return NULL;
}

/* A block of just the size that its flexible member needs. That has its count, or its text. */
static char *make_block(maker *self, const savekit_type *type) {
    const savekit_field *row = flexible_row(type);
    if (!row) {
        return maker_take(self, 1, type->size);
    }
    char text[TEXT_MAX] = "";
    append_random_text(self, text, sizeof text);
    size_t count = row->companion.size ? pick_count(self, room_in(row)) : strlen(text) + 1;
    size_t size = row->offset + count * row->element_size;
    char *block = maker_take(self, 1, size > type->size ? size : type->size);
    store_member(block, row->companion, count);
    if (!row->companion.size) {
        memcpy(block + row->offset, text, count);
    }
    return block;
}

static char *make_case(maker *self, const savekit_type *cases, bool may_be_unsaved) {
    const savekit_field *row = NULL;
    while (!row || (row->kind == SAVEKIT_KIND_UNSAVED && !may_be_unsaved)) {
        row = (const savekit_field *)cases->rows + random_below(&self->random, cases->count);
    }
    bool is_unsaved = row->kind == SAVEKIT_KIND_UNSAVED;
    char *node = make_block(self, is_unsaved ? cases : row_type(row));
    if (!is_unsaved) {
        fill_value(self, row_type(row), node, 0);
    }
    if (!row->test) {
        store_member(node, row->companion, row_option(row, SAVEKIT_OPTION_WHEN)->bits);
    }
    for (size_t i = 0; i < sizeof marks && case_row(cases, node) != row; i++) {
        *node = marks[i];
    }
    maker_remember(self, &self->records, cases, node)->is_unsaved = is_unsaved;
    return node;
}

/* One element in a block of its own. */
static char *make_node(maker *self, const savekit_field *row) {
    const savekit_type *type = row->kind == SAVEKIT_KIND_TYPE ? row_type(row) : NULL;
    if (type && type->form == SAVEKIT_FORM_CASES) {
        return make_case(self, type, row_is_linked(row));
    }
    char *node = type ? make_block(self, type) : maker_take(self, 1, row->element_size);
    fill_element(self, row, node, 0);
    return node;
}

static void fill_linked(maker *self, const savekit_field *row, char *record) {
    size_t count = pick_count(self, SIZE_MAX);
    char **nodes = maker_take(self, count, sizeof *nodes);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = make_node(self, row);
    }
    link_nodes(row, record, nodes, count);
}

/* ---- Arrays ---- */

static void set_in_use(const savekit_field *pool, char *slot, bool in_use) {
    if (!pool->test && slot_is_in_use(pool, slot) != in_use) {
        store_member(slot, pool->companion, in_use);
    }
    for (size_t i = 0; i < sizeof marks && slot_is_in_use(pool, slot) != in_use; i++) {
        *slot = marks[i];
    }
}

/* A free slot is full of rubbish, which nothing should read. */
static void fill_slots(maker *self, const savekit_field *row, char *slots, size_t count,
                       size_t room) {
    for (size_t i = 0; i < room; i++) {
        char *slot = slots + i * row->element_size;
        bool in_use = i < count && !random_one_in(&self->random, 3);
        if (in_use) {
            fill_element(self, row, slot, 0);
        } else {
            memset(slot, RUBBISH, row->element_size);
        }
        if (!in_use && i < count) {
            maker_remember(self, &self->records, row_type(row), slot)->is_unsaved = true;
        }
        set_in_use(row, slot, in_use);
    }
}

static void fill_pool(maker *self, const savekit_field *row, char *record) {
    size_t room = room_in(row);
    size_t count = count_member(row).size ? pick_count(self, room) : room;
    store_member(record, count_member(row), count);
    fill_slots(self, row, record + row->offset, count, room);
}

size_t games_room(const savekit_field *row) {
    const savekit_option *slots = row_option(row, SAVEKIT_OPTION_SLOTS);
    if (slots) {
        return (size_t)slots->bits;
    }
    return row_option(row, SAVEKIT_OPTION_CAPACITY) ? GAMES_CAPACITY : TABLE_ROWS;
}

/* A table or a pool. Without room of its own, it has the same count in every state. */
static void fill_games_array(maker *self, const savekit_field *row, char *record) {
    savekit_companion capacity = option_member(row, SAVEKIT_OPTION_CAPACITY);
    size_t room = games_room(row);
    bool has_own_room = capacity.size || row_option(row, SAVEKIT_OPTION_SLOTS);
    size_t count = has_own_room ? pick_count(self, room) : room;
    char *elements = maker_take(self, room, row->element_size);
    store_pointer(record + row->offset, elements);
    store_member(record, count_member(row), count);
    store_member(record, capacity, room);
    if (row_is_pool(row)) {
        fill_slots(self, row, elements, count, room);
        return;
    }
    bool has_ids = row_type(row) && id_row(row_type(row));
    for (size_t i = 0; i < count; i++) {
        fill_element(self, row, elements + i * row->element_size, has_ids ? 1 + i : 0);
    }
}

static bool can_share_count(const savekit_field *row) {
    return (row->shape == SAVEKIT_SHAPE_BOUNDED || row->shape == SAVEKIT_SHAPE_HEAP ||
            row->shape == SAVEKIT_SHAPE_ROWS) &&
           !row_option(row, SAVEKIT_OPTION_WHEN);
}

bool rows_share_count(const savekit_field *left, const savekit_field *right) {
    return left != right && can_share_count(left) && can_share_count(right) &&
           left->companion.offset == right->companion.offset;
}

/* The first of the rows that share a count picks one that suits them all. */
static size_t settle_count(maker *self, const savekit_type *owner, const savekit_field *row,
                           char *record) {
    const savekit_field *rows = owner->rows;
    size_t room = room_in(row);
    for (const savekit_field *other = rows; other < rows + owner->count; other++) {
        if (rows_share_count(row, other) && other < row) {
            return load_member(record, row->companion);
        }
        if (rows_share_count(row, other) && room_in(other) < room) {
            room = room_in(other);
        }
    }
    size_t count = pick_count(self, room);
    store_member(record, row->companion, count);
    return count;
}

static void fill_elements(maker *self, const savekit_field *row, char *elements, size_t count) {
    uint64_t first = TABLE_ROWS + 1 + random_below(&self->random, 50);
    for (size_t i = 0; i < count; i++) {
        fill_element(self, row, elements + i * row->element_size, row_is_map(row) ? first + i : 0);
    }
}

/* Leaves NULL at `pointer` if there are none. */
static void fill_new_block(maker *self, const savekit_field *row, char *pointer, size_t count) {
    if (count) {
        store_pointer(pointer, maker_take(self, count, row->element_size));
        fill_elements(self, row, load_pointer(pointer), count);
    }
}

/* The width follows from the height, so that grids which share both agree. */
static void fill_row_pointers(maker *self, const savekit_field *row, char *record, size_t height) {
    size_t width = height * 3 % (GRID_WIDTH_MAX + 1);
    char *pointers = height ? maker_take(self, height, sizeof(char *)) : NULL;
    store_pointer(record + row->offset, pointers);
    store_member(record, option_member(row, SAVEKIT_OPTION_WIDTH), width);
    for (size_t i = 0; i < height; i++) {
        fill_new_block(self, row, pointers + i * sizeof(char *), width);
    }
}

static void fill_list(maker *self, const savekit_type *owner, const savekit_field *row,
                      char *record) {
    size_t count = settle_count(self, owner, row, record);
    store_member(record, option_member(row, SAVEKIT_OPTION_CAPACITY), count);
    if (row->shape == SAVEKIT_SHAPE_ROWS) {
        fill_row_pointers(self, row, record, count);
    } else if (row->shape == SAVEKIT_SHAPE_BOUNDED || row->shape == SAVEKIT_SHAPE_BOUNDED_MAP) {
        fill_elements(self, row, record + row->offset, count);
    } else {
        fill_new_block(self, row, record + row->offset, count);
    }
}

/* ---- Any row ---- */

void fill_row(maker *self, const savekit_type *owner, const savekit_field *row, char *record,
              uint64_t serial) {
    char *member = record + row->offset;
    switch (row->shape) {
    case SAVEKIT_SHAPE_ONE:
    case SAVEKIT_SHAPE_FIXED:
        for (size_t at = 0; at < row->size; at += row->element_size) {
            fill_element(self, row, member + at, serial);
        }
        break;
    case SAVEKIT_SHAPE_BITS:
        fill_bit_field(self, row, record);
        break;
    case SAVEKIT_SHAPE_FLAGGED:
        if (!random_one_in(&self->random, 3)) {
            /* In an integer, any bit says that it is present. */
            size_t bits = row->companion.kind == SAVEKIT_KIND_BOOL ? 1 : 8 * row->companion.size;
            store_member(record, row->companion, UINT64_C(1) << random_below(&self->random, bits));
            fill_element(self, row, member, 0);
        }
        break;
    case SAVEKIT_SHAPE_POINTER:
        if (pick_count(self, 1)) {
            store_pointer(member, make_node(self, row));
        }
        break;
    case SAVEKIT_SHAPE_LINKED:
    case SAVEKIT_SHAPE_DOUBLY_LINKED:
        fill_linked(self, row, record);
        break;
    case SAVEKIT_SHAPE_POOL:
        fill_pool(self, row, record);
        break;
    case SAVEKIT_SHAPE_TABLE:
    case SAVEKIT_SHAPE_GAMES_POOL:
        fill_games_array(self, row, record);
        break;
    case SAVEKIT_SHAPE_FLEXIBLE:
        fill_elements(self, row, member,
                      row->companion.size ? load_member(record, row->companion) : 0);
        break;
    default:
        fill_list(self, owner, row, record);
    }
}
