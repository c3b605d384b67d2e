#include "state/put.h"

#include "state/defaults.h"
#include "state/lists.h"
#include "state/new_game.h"
#include "state/omitted.h"
#include "state/proxies.h"

#include <inttypes.h>

/* ---- Structs and tuples ---- */

SVK_INLINE bool put_field(svk_pass *pass, const svk_node *record, size_t position, char *at,
                          const svk_value *value) {
    const svk_field *field = &record->fields[position];
    at = svk_place_field(pass, record, field, at);
    if (!at || !svk_put_value(pass, field->node, at, value)) {
        return svk_in_field(pass, field);
    }
    return true;
}

bool svk_fill_field(svk_pass *pass, const svk_node *record, size_t field, char *at) {
    /* A writer left an empty value out on purpose, whatever a new game has. */
    bool is_fresh = record->is_table_row && field != record->id &&
                    (svk_match_absence(record, field) != SVK_STAYS_EMPTY ||
                     svk_is_never_omitted(pass, &record->fields[field]));
    if (is_fresh && pass->plan->imported) {
        return true; /* The game has a value for it, which its schema does not give. */
    }
    const svk_value *fresh = is_fresh ? svk_new_game_value(pass, record, field, at) : NULL;
    if (!fresh) {
        return svk_default_field(pass, record, field, at);
    }
    pass->result->defaults_used++;
    return put_field(pass, record, field, at, fresh);
}

bool svk_finish_members(svk_pass *pass, svk_members *members) {
    const svk_node *record = members->record;
    for (size_t i = 0; i < record->field_count; i++) {
        if (!svk_has_come(members, i) &&
            svk_exists_under(&record->fields[i], svk_tag_of(record, members->at)) &&
            !svk_fill_field(pass, record, i, members->at)) {
            return false;
        }
    }
    return svk_members_put_extras(pass, members);
}

/* A variant's key has come before the tag, which may be among the members from `next` on. */
static bool put_tag_first(svk_pass *pass, svk_members *members, const svk_value *object,
                          size_t next) {
    const svk_node *record = members->record;
    while (next < object->count &&
           svk_field_with_key(pass->env, record, svk_key_at(object, next)) != record->tag) {
        next++;
    }
    bool ahead = next < object->count;
    svk_members_note_tag(members, ahead);
    return ahead ? put_field(pass, record, record->tag, members->at, svk_member_at(object, next))
                 : svk_fill_field(pass, record, record->tag, members->at);
}

static bool put_member(svk_pass *pass, svk_members *members, const svk_value *object,
                       size_t index) {
    const svk_value *value = svk_member_at(object, index);
    size_t field = SVK_NONE;
    switch (svk_members_take_key(pass, members, svk_key_at(object, index), &field)) {
    case SVK_MEMBER_LOAD:
        return put_field(pass, members->record, field, members->at, value);
    case SVK_MEMBER_SKIP:
        return true;
    case SVK_MEMBER_EXTRA:
        return svk_value_print(value, members->extras);
    case SVK_MEMBER_TAG_FIRST:
        return put_tag_first(pass, members, object, index + 1) &&
               put_member(pass, members, object, index);
    case SVK_MEMBER_REFUSED:
        break;
    }
    return false;
}

bool svk_put_members(svk_pass *pass, svk_members *members, const svk_value *object) {
    for (size_t i = 0; i < object->count; i++) {
        size_t field = members->next;
        bool put =
            svk_members_take_next(pass, members, svk_key_at(object, i))
                ? put_field(pass, members->record, field, members->at, svk_member_at(object, i))
                : put_member(pass, members, object, i);
        if (!put) {
            return false;
        }
    }
    return true;
}

/* The fields before `first` are in place. */
static bool put_struct(svk_pass *pass, const svk_node *record, char *at, size_t first,
                       const svk_value *value) {
    if (value->kind != SVK_VALUE_OBJECT) {
        return svk_wrong_value(pass, value, "an object");
    }
    if (!svk_enter(pass)) {
        return false;
    }
    svk_members members;
    bool put = svk_members_open(pass, &members, record, at, first) &&
               svk_put_members(pass, &members, value) && svk_finish_members(pass, &members);
    svk_members_close(pass, &members);
    svk_leave(pass);
    return put;
}

bool svk_finish_tuple(svk_pass *pass, const svk_node *tuple, char *at, uint64_t count) {
    if (count > tuple->field_count || (count < tuple->field_count && !pass->mode.upgrading)) {
        bool numbers = true;
        for (size_t i = 0; i < tuple->field_count; i++) {
            numbers = numbers && svk_is_number(tuple->fields[i].node);
        }
        return svk_invalid(pass, "expected %zu %s, found %" PRIu64, tuple->field_count,
                           numbers ? "numbers" : "values", count);
    }
    for (size_t i = (size_t)count; i < tuple->field_count; i++) {
        if (!svk_fill_field(pass, tuple, i, at)) {
            return false;
        }
    }
    return true;
}

/* `values` are for the `count` fields from `first` on. */
static bool put_tuple(svk_pass *pass, const svk_node *tuple, char *at, size_t first,
                      const svk_value *values, size_t count) {
    if (!svk_enter(pass)) {
        return false;
    }
    for (size_t i = first; i < first + count && i < tuple->field_count; i++) {
        if (!put_field(pass, tuple, i, at, &values[i - first])) {
            return false;
        }
    }
    if (!svk_finish_tuple(pass, tuple, at, first + count)) {
        return false;
    }
    svk_leave(pass);
    return true;
}

static bool put_record(svk_pass *pass, const svk_node *record, char *at, const svk_value *value) {
    if (!record->is_tuple) {
        return put_struct(pass, record, at, 0, value);
    }
    if (value->kind != SVK_VALUE_LIST) {
        return svk_wrong_value(pass, value, "a list");
    }
    return put_tuple(pass, record, at, 0, value->items, value->count);
}

/* ---- Lists, maps and the rest ---- */

static bool put_element(svk_pass *pass, const svk_node *list, char *at, char *element,
                        const svk_value *items, size_t index) {
    const svk_node *node = list->element;
    bool put = false;
    if (!list->is_map) {
        put = svk_put_value(pass, node, element, &items->items[index]);
    } else if (!svk_put_map_key(pass, node, element, svk_key_at(items, index))) {
        return false;
    } else if (node->is_tuple) {
        put = put_tuple(pass, node, element, 1, svk_member_at(items, index), 1);
    } else {
        put = put_struct(pass, node, element, 1, svk_member_at(items, index));
    }
    if (!put) {
        return svk_in_element(pass, list, at, index);
    }
    return true;
}

static bool put_sequence(svk_pass *pass, const svk_node *list, char *at, const svk_value *value) {
    if (value->kind != (list->is_map ? SVK_VALUE_OBJECT : SVK_VALUE_LIST)) {
        return svk_wrong_value(pass, value, list->is_map ? "an object" : "a list");
    }
    size_t count = value->count;
    if (!svk_enter(pass) || !svk_admit_count(pass, list, count)) {
        return false;
    }
    for (svk_element_run run = {0}; run.index + run.count < count;) {
        if (!svk_add_run(pass, list, at, count, count, &run)) {
            return false;
        }
        for (size_t i = 0; i < run.count; i++) {
            if (!put_element(pass, list, at, svk_in_run(list, run, i), value, run.index + i)) {
                return false;
            }
        }
    }
    if (!svk_pad_array(pass, list, at, count) ||
        !svk_check_map(pass, list, at, count, SAVEKIT_DAMAGED)) {
        return false;
    }
    svk_leave(pass);
    return true;
}

static bool put_flags(svk_pass *pass, const svk_node *node, char *at, const svk_value *value) {
    if (value->kind != SVK_VALUE_LIST) {
        return svk_wrong_value(pass, value, "a list of names");
    }
    for (size_t i = 0; i < value->count; i++) {
        if (!svk_put_leaf(pass, node, at, &value->items[i])) {
            return false;
        }
    }
    return true;
}

static bool put_proxied(svk_pass *pass, const svk_node *proxy, char *at, const svk_value *value) {
    svk_stand_ins stand_in;
    if (!svk_begin_stand_ins(pass, proxy, 1, &stand_in)) {
        return false;
    }
    bool put = svk_put_value(pass, proxy->element, svk_stand_in(&stand_in, 0), value) &&
               svk_proxy_load(pass, &stand_in, 0, at);
    svk_end_stand_ins(pass, &stand_in, true);
    return put;
}

static bool put_area_object(svk_pass *pass, svk_area *area, const svk_value *object) {
    if (object->kind != SVK_VALUE_OBJECT) {
        return svk_wrong_value(pass, object, "an area");
    }
    for (size_t i = 0; i < object->count; i++) {
        svk_area_part part = svk_take_area_key(pass, area, svk_key_at(object, i));
        if (!part || !svk_put_area_part(pass, area, part, svk_member_at(object, i))) {
            return false;
        }
    }
    return svk_finish_area(pass, area);
}

static bool put_areas(svk_pass *pass, char *at, const svk_value *value) {
    if (value->kind != SVK_VALUE_OBJECT) {
        return svk_wrong_value(pass, value, "an object of areas");
    }
    for (size_t i = 0; i < value->count; i++) {
        svk_area *area = svk_put_area(pass, at, svk_key_at(value, i));
        if (!area) {
            return false;
        }
        if (!put_area_object(pass, area, svk_member_at(value, i))) {
            return svk_in_key(pass->result, area->name, strlen(area->name));
        }
    }
    return true;
}

bool svk_put_value(svk_pass *pass, const svk_node *node, char *at, const svk_value *value) {
    switch (node->kind) {
    case SVK_RECORD:
        return put_record(pass, node, at, value);
    case SVK_SEQUENCE:
        return put_sequence(pass, node, at, value);
    case SVK_FLAGS:
        return put_flags(pass, node, at, value);
    case SVK_PROXY:
        return put_proxied(pass, node, at, value);
    case SVK_UPGRADE:
        return node->put_upgraded(pass, node, at, value);
    case SVK_AREAS:
        return put_areas(pass, at, value);
    case SVK_OPTIONAL:
        if (value->kind == SVK_VALUE_NULL) {
            return true;
        }
        at = svk_put_optional(pass, node, at);
        return at && svk_put_value(pass, node->element, at, value);
    case SVK_REF:
        if (svk_saved_as(node)->kind == SVK_TEXT) {
            break;
        }
        at = svk_put_id_room(pass, node, at);
        return at && svk_put_leaf(pass, svk_id_in_reference(node), at, value);
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_ENUM:
    case SVK_TEXT:
    case SVK_BLOB:
    case SVK_EXTRAS:
        break;
    }
    return svk_put_leaf(pass, node, at, value);
}
