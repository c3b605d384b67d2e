#include "state/get.h"

#include "state/area_set.h"
#include "state/extras.h"
#include "state/ids.h"
#include "state/numbers.h"
#include "state/proxies.h"
#include "state/shelf.h"

typedef struct getter {
    svk_pass *pass;
    svk_arena *arena;
    uint64_t memory; /* The value's. */
    int version;     /* Whose keys and names it has, or 0 for today's. */
} getter;

static bool get_any(getter *g, const svk_node *node, const char *at, svk_value *value);

static bool count_value_memory(getter *g, uint64_t size) {
    g->memory += size;
    if (g->memory > g->pass->env->limits.memory) {
        return svk_over_memory(g->pass->env, g->pass->result);
    }
    return true;
}

static bool make_items(getter *g, svk_value_kind kind, size_t count, svk_value *value) {
    if (!count_value_memory(g,
                            (uint64_t)count * sizeof *value * (1 + (kind == SVK_VALUE_OBJECT)))) {
        return false;
    }
    if (!svk_value_make(g->pass->env, g->arena, kind, count, value)) {
        return svk_no_memory(g->pass->result);
    }
    return true;
}

static bool copy_text(getter *g, svk_value_kind kind, svk_text text, svk_value *value) {
    if (!count_value_memory(g, text.length)) {
        return false;
    }
    *value = (svk_value){.kind = kind, .count = text.length};
    value->data = text.length ? svk_arena_text(g->pass->env, g->arena, text.data, text.length) : "";
    if (!value->data) {
        return svk_no_memory(g->pass->result);
    }
    return true;
}

static bool get_number(getter *g, const svk_node *node, const char *at, svk_value *value) {
    svk_scalar number;
    if (!svk_get_number(g->pass, node, at, &number)) {
        return false;
    }
    if (node->kind == SVK_REAL) {
        *value = (svk_value){SVK_VALUE_REAL, .count = node->size, .bits = number.u};
        return true;
    }
    svk_whole whole = svk_whole_of(number.u, node->kind == SVK_INT);
    *value = (svk_value){SVK_VALUE_WHOLE, whole.negative, svk_json_quotes_whole(whole),
                         .bits = whole.magnitude};
    return true;
}

static bool get_name_at(getter *g, const svk_names *names, size_t position, svk_value *value) {
    if (position >= names->count) {
        return copy_text(g, SVK_VALUE_TEXT, svk_unnamed_at(g->pass, names, position), value);
    }
    const svk_name *name = &names->rows[position];
    *value = svk_text_value(g->version && names->total > names->count
                                ? svk_name_in_version(g->pass->env, names, name->value, g->version)
                                : name->text);
    return true;
}

static bool get_flags(getter *g, const svk_node *node, const char *at, svk_value *value) {
    uint64_t positions = 0;
    if (!svk_get_flags(g->pass, node, at, &positions) ||
        !make_items(g, SVK_VALUE_LIST, svk_count_bits(positions), value)) {
        return false;
    }
    for (svk_value *item = value->items; positions; positions &= positions - 1) {
        if (!get_name_at(g, node->names, svk_trailing_zeros(positions), item++)) {
            return false;
        }
    }
    return true;
}

SVK_INLINE bool get_field(getter *g, const svk_node *record, const svk_field *field, const char *at,
                          svk_value *value) {
    if (!get_any(g, field->node, svk_field_at(record, field, at), value)) {
        return svk_in_field(g->pass, field);
    }
    return true;
}

/* The record's extras as an object, which is empty if it has none. */
static bool get_extras(getter *g, const svk_node *record, const char *at, svk_value *extras) {
    svk_text text = {NULL, 0};
    *extras = (svk_value){.kind = SVK_VALUE_OBJECT};
    if (record->extras == SVK_NONE) {
        return true;
    }
    const svk_field *field = &record->fields[record->extras];
    if (!svk_get_extras(g->pass, record, at + field->offset, &text) ||
        (text.data && !svk_parse_extras(g->pass, text, g->arena, extras))) {
        return svk_in_field(g->pass, field);
    }
    return count_value_memory(g, text.length * sizeof *extras / 2);
}

SVK_INLINE bool is_left_out(svk_pass *pass, const svk_node *record, const svk_field *field,
                            const char *at) {
    /* A typed step's struct has a field for a number even if its type has never had one. */
    if (SVK_UNLIKELY(record->is_frozen) && field->node->adapter == record->numbering &&
        record->numbering) {
        return !svk_find_number(pass, record->numbering, at).value;
    }
    return (field->when_count && !svk_exists_under(field, svk_tag_of(record, at))) ||
           (field->omit_empty && svk_is_empty(field->node, svk_field_at(record, field, at)));
}

/* An object of the fields from `first` on. */
static bool get_struct(getter *g, const svk_node *record, const char *at, size_t first,
                       svk_value *value) {
    svk_value extras;
    if (!get_extras(g, record, at, &extras)) {
        return false;
    }
    size_t count = extras.count;
    for (size_t i = first; i < record->field_count; i++) {
        count += i != record->extras && !is_left_out(g->pass, record, &record->fields[i], at);
    }
    if (!make_items(g, SVK_VALUE_OBJECT, count, value)) {
        return false;
    }
    svk_value *item = value->items;
    for (size_t i = first; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        for (size_t j = 0; i == record->extras && j < 2 * extras.count; j++) {
            *item++ = extras.items[j];
        }
        if (i != record->extras && !is_left_out(g->pass, record, field, at)) {
            svk_set_text(item++, g->version ? svk_key_in_version(field, g->version) : field->key);
            if (!get_field(g, record, field, at, item++)) {
                return false;
            }
        }
    }
    return true;
}

static bool get_tuple(getter *g, const svk_node *tuple, const char *at, svk_value *value) {
    if (!make_items(g, SVK_VALUE_LIST, tuple->field_count, value)) {
        return false;
    }
    for (size_t i = 0; i < tuple->field_count; i++) {
        if (!get_field(g, tuple, &tuple->fields[i], at, &value->items[i])) {
            return false;
        }
    }
    return true;
}

/* A map's entry, as the two items of a member. Its key is text, whatever its type. */
static bool get_entry(getter *g, const svk_node *entry, const char *at, svk_value *items) {
    svk_number_room room;
    if (!get_field(g, entry, &entry->fields[0], at, &items[0])) {
        return false;
    }
    if (items[0].kind == SVK_VALUE_WHOLE) {
        svk_value spelled = svk_value_spelled(&items[0], &room);
        if (!copy_text(g, SVK_VALUE_TEXT, svk_value_text(&spelled), &items[0])) {
            return false;
        }
    }
    return entry->is_tuple ? get_field(g, entry, &entry->fields[1], at, &items[1])
                           : get_struct(g, entry, at, 1, &items[1]);
}

static bool get_record(getter *g, const svk_node *record, const char *at, bool as_entry,
                       svk_value *value) {
    if (!svk_enter(g->pass)) {
        return false;
    }
    bool got = as_entry           ? get_entry(g, record, at, value)
               : record->is_tuple ? get_tuple(g, record, at, value)
                                  : get_struct(g, record, at, 0, value);
    svk_leave(g->pass);
    return got;
}

static bool get_sequence(getter *g, const svk_node *list, const char *at, svk_value *value) {
    svk_pass *pass = g->pass;
    size_t count = 0;
    if (!svk_enter(pass) || !svk_get_count(pass, list, at, &count) ||
        !svk_check_map(pass, list, at, count, SAVEKIT_INVALID) ||
        !make_items(g, list->is_map ? SVK_VALUE_OBJECT : SVK_VALUE_LIST, count, value)) {
        return false;
    }
    for (svk_element_run run = {0}; svk_next_run(list, at, count, &run);) {
        for (size_t i = 0, index = run.index; i < run.count; i++, index++) {
            const char *element = svk_in_run(list, run, i);
            if (list->is_map
                    ? !get_record(g, list->element, element, true, &value->items[2 * index])
                    : !get_any(g, list->element, element, &value->items[index])) {
                return svk_in_element(pass, list, at, index);
            }
        }
    }
    svk_leave(pass);
    return true;
}

static bool get_proxied(getter *g, const svk_node *proxy, const char *at, svk_value *value) {
    svk_stand_ins stand_in;
    if (!svk_begin_stand_ins(g->pass, proxy, 1, &stand_in)) {
        return false;
    }
    bool got = svk_proxy_save(g->pass, &stand_in, 0, at) &&
               get_any(g, proxy->element, svk_stand_in(&stand_in, 0), value);
    svk_end_stand_ins(g->pass, &stand_in, false);
    return got;
}

/* Its name and its object, as the two items of a member. */
static bool get_one_area(getter *g, const svk_area *area, svk_value *items) {
    svk_value *object = &items[1];
    if (!copy_text(g, SVK_VALUE_TEXT, svk_text_of(area->name), &items[0]) ||
        !make_items(g, SVK_VALUE_OBJECT, 2, object) ||
        !copy_text(g, SVK_VALUE_TEXT, svk_text_of(area->type), svk_member_at(object, 0))) {
        return false;
    }
    object->items[0] = svk_text_value(svk_text_of("type"));
    object->items[2] = svk_text_value(svk_text_of(svk_area_key(area)));
    if (area->format == SAVEKIT_BINARY) {
        return copy_text(g, SVK_VALUE_BYTES, (svk_text){area->bytes, area->size},
                         svk_member_at(object, 1));
    }
    return svk_shelve(g->pass, (svk_text){area->bytes, area->size}, svk_member_at(object, 1));
}

static bool get_areas(getter *g, const svk_area_set *set, svk_value *value) {
    if (!make_items(g, SVK_VALUE_OBJECT, svk_area_count(set), value)) {
        return false;
    }
    for (size_t i = 0; i < value->count; i++) {
        const svk_area *area = svk_area_at(set, i);
        if (!get_one_area(g, area, &value->items[2 * i])) {
            return svk_in_key(g->pass->result, area->name, strlen(area->name));
        }
    }
    return true;
}

static bool get_reference(getter *g, const svk_node *reference, const char *at, svk_value *value) {
    const svk_node *id = svk_saved_as(reference);
    if (!g->pass->mode.unlinked) {
        uint32_t number = 0;
        return svk_get_reference(g->pass, reference, at, &number, &at) && get_any(g, id, at, value);
    }
    at = svk_target_at(reference, at);
    return id->kind == SVK_TEXT ? copy_text(g, SVK_VALUE_TEXT, svk_text_of(at), value)
                                : get_any(g, id, at, value);
}

static bool get_any(getter *g, const svk_node *node, const char *at, svk_value *value) {
    svk_pass *pass = g->pass;
    size_t position = 0;
    svk_text text;
    char *element = NULL;
    *value = (svk_value){.kind = SVK_VALUE_NULL};
    switch (node->kind) {
    case SVK_BOOL:
        *value = (svk_value){SVK_VALUE_BOOL, .bits = *at != 0};
        return true;
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
        return get_number(g, node, at, value);
    case SVK_ENUM:
        position = svk_get_name(pass, node, at);
        return position != SVK_NONE && get_name_at(g, node->names, position, value);
    case SVK_FLAGS:
        return get_flags(g, node, at, value);
    case SVK_TEXT:
        return svk_get_text(pass, node, at, &text) && copy_text(g, SVK_VALUE_TEXT, text, value);
    case SVK_BLOB:
        return svk_get_blob(pass, node, at, &text) && copy_text(g, SVK_VALUE_BYTES, text, value);
    case SVK_REF:
        return get_reference(g, node, at, value);
    case SVK_RECORD:
        return get_record(g, node, at, false, value);
    case SVK_SEQUENCE:
        return get_sequence(g, node, at, value);
    case SVK_OPTIONAL:
        return svk_get_optional(pass, node, at, &element) &&
               (!element || get_any(g, node->element, element, value));
    case SVK_PROXY:
        return get_proxied(g, node, at, value);
    case SVK_AREAS:
        return get_areas(g, svk_areas_at(at), value);
    case SVK_EXTRAS: /* They are only ever a part of their struct. */
    case SVK_UPGRADE:
        break;
    }
    SVK_UNREACHABLE();
    return false;
}

bool svk_get_value(svk_pass *pass, const svk_node *node, const char *at, svk_arena *arena,
                   svk_value *value) {
    return svk_get_value_in_version(pass, node, at, 0, arena, value);
}

bool svk_get_value_in_version(svk_pass *pass, const svk_node *node, const char *at, int version,
                              svk_arena *arena, svk_value *value) {
    SVK_ASSERT(arena != &pass->scratch);
    getter g = {pass, arena, 0, version};
    uint64_t memory = pass->memory;
    pass->memory = 0; /* Whatever is loaded from the value is counted then. */
    bool got = get_any(&g, node, at, value);
    pass->memory = memory;
    return got;
}
