#include "support/walk.h"

#include <string.h>

typedef union any_integer {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
} any_integer;

uint64_t load_integer(const void *at, size_t width, bool is_signed) {
    any_integer any = {.u64 = 0};
    memcpy(&any, at, width);
    if (width == 8) {
        return any.u64;
    }
    uint64_t value = width == 1 ? any.u8 : any.u16;
    value = width == 4 ? any.u32 : value;
    uint64_t sign = is_signed ? UINT64_C(1) << (8 * width - 1) : 0;
    return (value ^ sign) - sign;
}

void store_integer(void *at, size_t width, uint64_t value) {
    any_integer any = {.u64 = value};
    if (width == 1) {
        any.u8 = (uint8_t)value;
    } else if (width == 2) {
        any.u16 = (uint16_t)value;
    } else if (width == 4) {
        any.u32 = (uint32_t)value;
    }
    memcpy(at, &any, width);
}

char *load_pointer(const void *at) {
    char *pointer;
    memcpy(&pointer, at, sizeof pointer);
    return pointer;
}

void store_pointer(void *at, const void *pointer) {
    memcpy(at, &pointer, sizeof pointer);
}

bool same_in_width(uint64_t left, uint64_t right, size_t width) {
    return (left ^ right) << (64 - 8 * width) == 0;
}

const savekit_type *row_type(const savekit_field *row) {
    return row->get_type ? row->get_type() : row->type;
}

const savekit_type *stand_in_type(const savekit_proxy *proxy) {
    return proxy->get_type ? proxy->get_type() : proxy->type;
}

const savekit_option *row_option(const savekit_field *row, int id) {
    for (const savekit_option *option = row->options;
         option < row->options + SAVEKIT_OPTIONS_MAX && option->id; option++) {
        if (option->id == id) {
            return option;
        }
    }
    return NULL;
}

const char *row_key(const savekit_field *row) {
    const savekit_option *key = row_option(row, SAVEKIT_OPTION_KEY);
    if (key) {
        return key->text;
    }
    const char *dot = strrchr(row->name, '.');
    return dot ? dot + 1 : row->name;
}

bool row_is_map(const savekit_field *row) {
    return row->shape == SAVEKIT_SHAPE_BOUNDED_MAP || row->shape == SAVEKIT_SHAPE_HEAP_MAP;
}

bool row_is_linked(const savekit_field *row) {
    return row->shape == SAVEKIT_SHAPE_LINKED || row->shape == SAVEKIT_SHAPE_DOUBLY_LINKED;
}

bool row_is_pool(const savekit_field *row) {
    return row->shape == SAVEKIT_SHAPE_POOL || row->shape == SAVEKIT_SHAPE_GAMES_POOL;
}

size_t option_offset(const savekit_field *row, int id) {
    const savekit_option *option = row_option(row, id);
    return option ? option->offset : 0;
}

savekit_companion option_member(const savekit_field *row, int id) {
    const savekit_option *option = row_option(row, id);
    return option ? (savekit_companion){option->offset, (size_t)option->bits, option->kind}
                  : (savekit_companion){0};
}

savekit_companion count_member(const savekit_field *row) {
    return row_is_pool(row) ? option_member(row, SAVEKIT_OPTION_COUNT) : row->companion;
}

size_t load_member(const char *record, savekit_companion member) {
    return (size_t)load_integer(record + member.offset, member.size, false);
}

/* Where the byte that is worth 256 to the power `rank` lies among `size`. */
static size_t byte_position(size_t rank, size_t size) {
    const uint16_t one = 1;
    return *(const char *)&one ? rank : size - 1 - rank;
}

uint64_t load_bytes(const char *at, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint64_t)(unsigned char)at[byte_position(i, size)] << 8 * i;
    }
    return value;
}

void store_bytes(char *at, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++) {
        at[byte_position(i, size)] = (char)(value >> 8 * i);
    }
}

uint64_t load_bit_field(const savekit_field *row, const char *record) {
    savekit_companion bits = row->companion;
    uint64_t value = load_bytes(record + row->offset, row->size) >> bits.offset;
    uint64_t sign = bits.kind == SAVEKIT_KIND_INT ? UINT64_C(1) << (bits.size - 1) : 0;
    return ((value & UINT64_MAX >> (64 - bits.size)) ^ sign) - sign;
}

bool slot_is_in_use(const savekit_field *pool, const char *slot) {
    return pool->test ? pool->test(slot) : load_member(slot, pool->companion) != 0;
}

const savekit_field *case_row(const savekit_type *cases, const char *node) {
    const savekit_field *rows = cases->rows;
    for (const savekit_field *row = rows; row < rows + cases->count; row++) {
        if (row->test
                ? row->test(node)
                : load_member(node, row->companion) == row_option(row, SAVEKIT_OPTION_WHEN)->bits) {
            return row;
        }
    }
    return NULL;
}

const char stale_target[1];

static const savekit_field *first_row_with(const savekit_type *type, int option) {
    const savekit_field *rows = type->rows;
    for (size_t i = 0; type->form <= SAVEKIT_FORM_WRAPPER && i < type->count; i++) {
        if (row_option(&rows[i], option)) {
            return &rows[i];
        }
    }
    return NULL;
}

const savekit_field *id_row(const savekit_type *type) {
    return first_row_with(type, SAVEKIT_OPTION_ID);
}

const savekit_field *tag_row(const savekit_type *type) {
    const savekit_field *variant = first_row_with(type, SAVEKIT_OPTION_WHEN);
    for (const savekit_field *row = type->rows; variant && row < variant; row++) {
        if (row->size && row->offset == row_option(variant, SAVEKIT_OPTION_WHEN)->offset) {
            return row;
        }
    }
    return NULL;
}

bool row_exists(const savekit_type *type, const savekit_field *row, const char *record) {
    if (!row_option(row, SAVEKIT_OPTION_WHEN)) {
        return row->kind != SAVEKIT_KIND_DROPPED;
    }
    const savekit_field *tag = tag_row(type);
    uint64_t value = load_integer(record + tag->offset, tag->size, false);
    for (const savekit_option *option = row->options; option < row->options + SAVEKIT_OPTIONS_MAX;
         option++) {
        if (option->id == SAVEKIT_OPTION_WHEN && same_in_width(option->bits, value, tag->size)) {
            return true;
        }
    }
    return false;
}

static const char *node_of(const savekit_field *row, const char *link) {
    return link ? link - option_offset(row, SAVEKIT_OPTION_EMBEDDED) : NULL;
}

static row_cursor begin_linked(const savekit_field *row, const char *record) {
    row_cursor cursor = {row, node_of(row, load_pointer(record + row->offset)), SIZE_MAX, NULL};
    if (row_option(row, SAVEKIT_OPTION_SENTINEL)) {
        cursor.end = record + row->offset - row->companion.offset;
        cursor.element = cursor.element == cursor.end ? NULL : cursor.element;
    } else if (row_option(row, SAVEKIT_OPTION_CIRCULAR)) {
        cursor.end = cursor.element;
    }
    return cursor;
}

row_cursor row_begin(const savekit_field *row, const char *record) {
    row_cursor cursor = {row, record + row->offset, 1, NULL};
    switch (row->shape) {
    case SAVEKIT_SHAPE_ONE:
        break;
    case SAVEKIT_SHAPE_FIXED:
        cursor.left = row->size / row->element_size;
        break;
    case SAVEKIT_SHAPE_POINTER:
        cursor.element = load_pointer(cursor.element);
        break;
    case SAVEKIT_SHAPE_LINKED:
    case SAVEKIT_SHAPE_DOUBLY_LINKED:
        return begin_linked(row, record);
    case SAVEKIT_SHAPE_FLAGGED:
        cursor.left = load_member(record, row->companion) != 0;
        break;
    case SAVEKIT_SHAPE_POOL:
        cursor.left = count_member(row).size ? load_member(record, count_member(row))
                                             : row->size / row->element_size;
        break;
    case SAVEKIT_SHAPE_GAMES_POOL:
    case SAVEKIT_SHAPE_ROWS:
    case SAVEKIT_SHAPE_HEAP:
    case SAVEKIT_SHAPE_HEAP_MAP:
    case SAVEKIT_SHAPE_TABLE:
        cursor.element = load_pointer(cursor.element);
        /* fall through */
    default:
        cursor.left = load_member(record, count_member(row));
    }
    cursor.element = cursor.left ? cursor.element : NULL;
    return cursor;
}

void row_advance(row_cursor *cursor) {
    const savekit_field *row = cursor->row;
    if (--cursor->left == 0) {
        cursor->element = NULL;
    } else if (row_is_linked(row)) {
        const char *next = node_of(row, load_pointer(cursor->element + row->companion.offset));
        cursor->element = next == cursor->end ? NULL : next;
    } else {
        cursor->element += row->shape == SAVEKIT_SHAPE_ROWS ? sizeof(void *) : row->element_size;
    }
}
