#include "support/allocator.h"
#include "support/trees.h"
#include "support/walk.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A state is described twice: first to learn where its records are, then in earnest. */
typedef struct description {
    json_t *records; /* Keyed by `place`: its position, or false if it is there but not saved. */
    bool is_learning, has_references;
    json_int_t saved_records;
} description;

typedef struct place {
    char text[48];
} place;

static const char *name_place(place *where, const savekit_type *type, const void *record) {
    (void)snprintf(where->text, sizeof where->text, "%p %p", (const void *)type, record);
    return where->text;
}

static void note_record(description *self, const savekit_type *type, const char *record,
                        bool is_saved) {
    place where;
    if (self->is_learning) {
        json_object_set_new_nocheck(self->records, name_place(&where, type, record),
                                    is_saved ? json_integer(self->saved_records++) : json_false());
    }
}

static json_t *describe(description *self, const savekit_type *type, const char *value);

static json_t *describe_integer(uint64_t value, bool is_signed) {
    if (is_signed || value <= INT64_MAX) {
        return json_integer((json_int_t)value);
    }
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRIu64, value);
    return json_string(text);
}

static double widen_through_decimal(float value) {
    char text[32];
    for (int digits = 1; digits <= 9; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, (double)value);
        if (strtof(text, NULL) == value) {
            break;
        }
    }
    return strtod(text, NULL);
}

static json_t *describe_real(const char *at, size_t width) {
    double value;
    if (width == sizeof(float)) {
        float narrow;
        memcpy(&narrow, at, sizeof narrow);
        value = isfinite(narrow) ? widen_through_decimal(narrow) : (double)narrow;
    } else {
        memcpy(&value, at, sizeof value);
    }
    if (isinf(value)) {
        return json_string(value < 0 ? "-Infinity" : "Infinity");
    }
    return isnan(value) ? json_string("NaN") : json_real(value);
}

static json_t *describe_blob(row_cursor at) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t size = at.element ? at.left : 0;
    size_t length = (size + 2) / 3 * 4;
    char *text = memset(must_allocate(length, 1), '=', length);
    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        const unsigned char *byte = (const unsigned char *)at.element + bit / 8;
        unsigned pair = byte[0] * 256U + (bit / 8 + 1 < size ? byte[1] : 0U);
        text[bit / 6] = digits[pair >> (10 - bit % 8) & 63];
    }
    json_t *tree = json_stringn(text, length);
    free(text);
    return tree;
}

static json_t *describe_areas(const savekit_areas *areas) {
    json_t *names = json_array();
    for (size_t i = 0; i < savekit_area_count(areas); i++) {
        json_array_append_new(names, json_string_nocheck(savekit_area_name(areas, i)));
    }
    return names;
}

static json_t *describe_element(description *self, const savekit_field *row, const char *at);

static json_t *describe_reference(description *self, const savekit_field *row,
                                  const char *pointer) {
    const savekit_type *type = row_type(row);
    bool is_weak = row_option(row, SAVEKIT_OPTION_WEAK);
    if (!pointer || (is_weak && pointer == stale_target)) {
        return json_null();
    }
    self->has_references = true;
    place where;
    const char *target = pointer - option_offset(row, SAVEKIT_OPTION_INTO);
    const json_t *position = json_object_get(self->records, name_place(&where, type, target));
    if (!json_is_integer(position)) {
        return position && is_weak ? json_null() : json_string("<dangling>");
    }
    if (!id_row(type)) {
        return json_sprintf("<record %ld>", (long)json_integer_value(position));
    }
    return describe_element(self, id_row(type), target + id_row(type)->offset);
}

static json_t *describe_element(description *self, const savekit_field *row, const char *at) {
    size_t width = row->element_size;
    bool is_signed = row->kind == SAVEKIT_KIND_INT;
    const savekit_option *as = row_option(row, SAVEKIT_OPTION_AS);
    if (as && as->kind == SAVEKIT_KIND_BOOL) {
        return json_boolean(load_integer(at, width, false));
    }
    if (row_is_pool(row) && !slot_is_in_use(row, at)) {
        note_record(self, row_type(row), at, false);
        return json_null();
    }
    switch (row->kind) {
    case SAVEKIT_KIND_BOOL:
        return json_boolean(*at);
    case SAVEKIT_KIND_INT:
    case SAVEKIT_KIND_UINT:
        return describe_integer(load_integer(at, width, is_signed), is_signed);
    case SAVEKIT_KIND_REAL:
        return describe_real(at, width);
    case SAVEKIT_KIND_CHARS:
        if (memchr(at, 0, width)) {
            return json_string_nocheck(at);
        }
        return row_option(row, SAVEKIT_OPTION_MAY_BE_FULL) ? json_stringn_nocheck(at, width)
                                                           : json_string("<unterminated>");
    case SAVEKIT_KIND_STRING:
    case SAVEKIT_KIND_TEXT:
        return load_pointer(at) ? json_string_nocheck(load_pointer(at)) : json_null();
    case SAVEKIT_KIND_REF:
        return describe_reference(self, row, load_pointer(at));
    case SAVEKIT_KIND_AREAS:
        return describe_areas((const void *)at);
    default:
        return describe(self, row_type(row), at);
    }
}

/* The next `size` bytes of a row's elements, as arrays within arrays. */
static json_t *describe_array(description *self, row_cursor *at, size_t rank, size_t size) {
    size_t inner = rank < 3 ? at->row->inner_sizes[rank] : 0;
    json_t *array = json_array();
    for (size_t done = 0; at->element && done < size;) {
        if (inner) {
            json_array_append_new(array, describe_array(self, at, rank + 1, inner));
            done += inner;
        } else {
            json_array_append_new(array, describe_element(self, at->row, at->element));
            done += at->row->element_size;
            row_advance(at);
        }
    }
    return array;
}

static void add_entry(json_t *map, const savekit_type *type, json_t *entry) {
    bool is_tuple = type->form == SAVEKIT_FORM_TUPLE;
    json_t *key = is_tuple ? json_array_get(entry, 0) : json_object_get(entry, row_key(type->rows));
    char *text = json_is_string(key) ? must_copy_text(json_string_value(key))
                                     : must_format("%" PRId64, (int64_t)json_integer_value(key));
    json_object_del(entry, row_key(type->rows));
    json_object_set_nocheck(map, text, is_tuple ? json_array_get(entry, 1) : entry);
    free(text);
    json_decref(entry);
}

static json_t *describe_bit_field(description *self, const savekit_field *row, const char *record) {
    uint64_t value = load_bit_field(row, record);
    if (row->kind == SAVEKIT_KIND_TYPE) {
        char whole[sizeof value];
        store_integer(whole, row_type(row)->size, value);
        return describe(self, row_type(row), whole);
    }
    return row->kind == SAVEKIT_KIND_BOOL
               ? json_boolean(value)
               : describe_integer(value, row->companion.kind == SAVEKIT_KIND_INT);
}

static json_t *describe_linked(description *self, const savekit_field *row, const char *record) {
    const savekit_type *type = row_type(row);
    if (!links_are_right(row, record)) {
        (void)fprintf(stderr, "the linked list %s has a wrong pointer\n", row_key(row));
        abort();
    }
    json_t *array = json_array();
    for (row_cursor at = row_begin(row, record); at.element; row_advance(&at)) {
        const savekit_field *claimant =
            type->form == SAVEKIT_FORM_CASES ? case_row(type, at.element) : NULL;
        if (claimant && claimant->kind == SAVEKIT_KIND_UNSAVED) {
            note_record(self, type, at.element, false);
        } else {
            json_array_append_new(array, describe(self, type, at.element));
        }
    }
    return array;
}

static json_t *describe_row_pointers(description *self, const savekit_field *row,
                                     const char *record) {
    size_t width = load_member(record, option_member(row, SAVEKIT_OPTION_WIDTH));
    json_t *grid = json_array();
    for (row_cursor at = row_begin(row, record); at.element; row_advance(&at)) {
        json_t *line = json_array();
        for (size_t i = 0; i < width; i++) {
            const char *element = load_pointer(at.element) + i * row->element_size;
            json_array_append_new(line, describe_element(self, row, element));
        }
        json_array_append_new(grid, line);
    }
    return grid;
}

static json_t *describe_row(description *self, const savekit_field *row, const char *record) {
    if (row->shape == SAVEKIT_SHAPE_BITS) {
        return describe_bit_field(self, row, record);
    }
    if (row->shape == SAVEKIT_SHAPE_FLEXIBLE && !row->companion.size) {
        return json_string_nocheck(record + row->offset);
    }
    if (row->shape == SAVEKIT_SHAPE_ROWS) {
        return describe_row_pointers(self, row, record);
    }
    if (row_is_linked(row)) {
        return describe_linked(self, row, record);
    }
    row_cursor at = row_begin(row, record);
    if (row->kind == SAVEKIT_KIND_BYTE) {
        return describe_blob(at);
    }
    if (row_is_map(row)) {
        json_t *map = json_object();
        for (; at.element; row_advance(&at)) {
            add_entry(map, row_type(row), describe_element(self, row, at.element));
        }
        return map;
    }
    if (row->shape == SAVEKIT_SHAPE_ONE || row->shape == SAVEKIT_SHAPE_FLAGGED ||
        row->shape == SAVEKIT_SHAPE_POINTER) {
        return at.element ? describe_element(self, row, at.element) : json_null();
    }
    return describe_array(self, &at, 0, SIZE_MAX);
}

static void add_extras(json_t *object, const char *text) {
    json_t *extras = json_loads(text ? text : "{}", 0, NULL);
    if (json_object_update_new(object, extras) != 0) {
        json_object_set_new(object, UNREADABLE_EXTRAS, json_string_nocheck(text));
    }
}

static json_t *describe_record(description *self, const savekit_type *type, const char *record) {
    note_record(self, type, record, true);
    json_t *tree = type->form == SAVEKIT_FORM_TUPLE ? json_array() : json_object();
    for (size_t i = 0; i < type->count; i++) {
        const savekit_field *row = (const savekit_field *)type->rows + i;
        if (!row_exists(type, row, record)) {
            continue;
        }
        if (row->kind == SAVEKIT_KIND_EXTRAS) {
            add_extras(tree, load_pointer(record + row->offset));
        } else if (json_is_array(tree)) {
            json_array_append_new(tree, describe_row(self, row, record));
        } else {
            json_object_set_new_nocheck(tree, row_key(row), describe_row(self, row, record));
        }
    }
    return tree;
}

static json_t *describe_case(description *self, const savekit_type *type, const char *node) {
    const savekit_field *row = case_row(type, node);
    if (!row || row->kind == SAVEKIT_KIND_UNSAVED) {
        return json_string("<no case>");
    }
    note_record(self, type, node, true);
    json_t *tree = json_pack("{ss}", "type", row->name);
    json_object_set_new_nocheck(tree, row->name, describe(self, row_type(row), node));
    return tree;
}

static bool name_matches(const savekit_type *type, const savekit_name *name, const char *value) {
    switch (type->form) {
    case SAVEKIT_FORM_ENUM:
        return same_in_width(load_integer(value, type->size, false), name->bits, type->size);
    case SAVEKIT_FORM_FLAGS:
        return (load_integer(value, type->size, false) & name->bits) != 0;
    case SAVEKIT_FORM_CONSTANTS:
        if (name->count) {
            uintptr_t distance = (uintptr_t)load_pointer(value) - (uintptr_t)name->constant;
            return distance < name->count * name->stride && distance % name->stride == 0;
        }
        return load_pointer(value) == name->constant;
    default:
        return memcmp(value, &name->function, sizeof name->function) == 0;
    }
}

/* A row for a constant array or for a run of bits stands for several names. */
static void add_names(json_t *names, const savekit_type *type, const savekit_name *name,
                      const char *value) {
    uint64_t lowest = name->bits & (0 - name->bits);
    if (name->count) {
        size_t distance = (size_t)(load_pointer(value) - (const char *)name->constant);
        const char *own = name->first_name ? (const char *)name->first_name + distance : NULL;
        json_array_append_new(
            names,
            own ? json_string(name->name_is_pointer ? load_pointer(own) : own)
                : json_sprintf("%s[%lu]", name->text, (unsigned long)(distance / name->stride)));
    } else if (type->form == SAVEKIT_FORM_FLAGS && lowest && name->bits != lowest) {
        uint64_t field = (load_integer(value, type->size, false) & name->bits) / lowest;
        for (; field; field &= field - 1) {
            json_array_append_new(
                names, json_sprintf("%s+%lu", name->text, (unsigned long)(field & (0 - field))));
        }
    } else {
        json_array_append_new(names, json_string_nocheck(name->text));
    }
}

static json_t *describe_names(const savekit_type *type, const char *value) {
    json_t *matches = json_array();
    for (size_t i = 0; i < type->count; i++) {
        const savekit_name *name = (const savekit_name *)type->rows + i;
        if (!name->until && name_matches(type, name, value)) {
            add_names(matches, type, name, value);
        }
    }
    if (type->form == SAVEKIT_FORM_FLAGS) {
        return matches;
    }
    json_t *first = json_incref(json_array_get(matches, 0));
    json_decref(matches);
    if (first) {
        return first;
    }
    bool is_null = type->form != SAVEKIT_FORM_ENUM && !load_pointer(value);
    return is_null ? json_null() : json_string("<nameless>");
}

static json_t *describe_proxy(description *self, const savekit_proxy *proxy, const char *value) {
    savekit_result result = {0};
    savekit_context context = {NULL, &result};
    char *stand_in = must_allocate(1, stand_in_type(proxy)->size);
    bool is_learning = self->is_learning;
    self->is_learning = false; /* Nothing can point to a stand-in. */
    json_t *tree = proxy->save(value, stand_in, &context)
                       ? describe(self, stand_in_type(proxy), stand_in)
                       : json_string("<refused>");
    self->is_learning = is_learning;
    free(stand_in);
    return tree;
}

static json_t *describe(description *self, const savekit_type *type, const char *value) {
    switch (type->form) {
    case SAVEKIT_FORM_STRUCT:
    case SAVEKIT_FORM_TUPLE:
        return describe_record(self, type, value);
    case SAVEKIT_FORM_WRAPPER:
        return describe_row(self, type->rows, value);
    case SAVEKIT_FORM_CASES:
        return describe_case(self, type, value);
    case SAVEKIT_FORM_PROXY:
        return describe_proxy(self, type->rows, value);
    default:
        return describe_names(type, value);
    }
}

json_t *state_tree(const savekit_type *type, const void *state) {
    description self = {json_object(), true, false, 0};
    json_t *tree = describe(&self, type, state);
    if (self.has_references) {
        json_decref(tree);
        self.is_learning = false;
        tree = describe(&self, type, state);
    }
    json_decref(self.records);
    return tree;
}
