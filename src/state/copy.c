#include "state/copy.h"

#include "state/area_set.h"
#include "state/extras.h"
#include "state/ids.h"
#include "state/proxies.h"

static bool copy_other(svk_pass *pass, const svk_node *node, char *to, const char *from);

SVK_INLINE bool copy_number(svk_pass *pass, const svk_node *node, char *to, const char *from) {
    svk_copy_bytes(to, from, node->size);
    return svk_check_number(pass, node, to);
}

SVK_INLINE bool copy_chars(svk_pass *pass, const svk_node *node, char *to, const char *from) {
    svk_text text;
    return svk_peek_text(pass, node, from, &text) && svk_put_clean_text(pass, node, to, text);
}

SVK_INLINE bool copy_name(svk_pass *pass, const svk_node *node, char *to, const char *from) {
    svk_copy_bytes(to, from, node->size);
    return svk_get_name(pass, node, from) != SVK_NONE;
}

/* Most values are not worth a call. */
SVK_INLINE bool copy_any(svk_pass *pass, const svk_node *node, char *to, const char *from) {
    if (node->is_any_bytes) {
        svk_copy_bytes(to, from, node->size);
        return true;
    }
    if (svk_is_number(node)) {
        return copy_number(pass, node, to, from);
    }
    if (node->kind == SVK_BOOL) {
        *to = (char)(*from != 0);
        return true;
    }
    return node->kind == SVK_ENUM   ? copy_name(pass, node, to, from)
           : node->kind == SVK_TEXT ? copy_chars(pass, node, to, from)
                                    : copy_other(pass, node, to, from);
}

static bool copy_extras(svk_pass *pass, const svk_node *record, char *to, const char *from) {
    const svk_node *node = record->fields[record->extras].node;
    svk_text text = svk_text_at(node, from);
    return !text.data ||
           (svk_check_extras(pass, record, text) && svk_put_clean_text(pass, node, to, text));
}

static bool copy_record(svk_pass *pass, const svk_node *record, char *to, const char *from) {
    if (!svk_enter(pass)) {
        return false;
    }
    uint64_t tag = svk_tag_of(record, from);
    size_t count = svk_in_summary(pass) ? pass->plan->summary_count : record->field_count;
    for (size_t i = 0; i < count; i++) {
        const svk_field *field = &record->fields[i];
        if (SVK_LIKELY(field->node->is_any_bytes && !field->when_count)) {
            svk_copy_bytes(to + field->offset, from + field->offset, field->node->size);
            continue;
        }
        if (!svk_exists_under(field, tag)) {
            continue;
        }
        const char *source = svk_field_at(record, field, from);
        char *place = svk_place_field(pass, record, field, to);
        if (!place || !(i == record->extras ? copy_extras(pass, record, place, source)
                                            : copy_any(pass, field->node, place, source))) {
            return svk_in_field(pass, field);
        }
    }
    svk_leave(pass);
    return true;
}

/* An array of structs with no gaps and no pointers is copied whole, and then checked. */
static bool copy_flat_records(svk_pass *pass, const svk_node *list, char *to, const char *from,
                              size_t count) {
    const svk_node *record = list->element;
    const char *source = svk_array_first(&list->held, from);
    char *first = svk_enter(pass) ? svk_make_array(pass, list, to, count) : NULL;
    if (!first) {
        return false;
    }
    svk_copy_bytes(first, source, count * record->size);
    svk_array_set_count(&list->held, to, count);
    for (const svk_field *field = record->fields; field < record->fields + record->field_count;
         field++) {
        for (size_t i = 0; !field->node->is_any_bytes && i < count; i++) {
            size_t offset = i * record->size + field->offset;
            if (!copy_any(pass, field->node, first + offset, source + offset)) {
                svk_prepend_key(pass->result, field->key.data, field->key.length);
                return svk_in_element(pass, list, from, i);
            }
        }
    }
    svk_leave(pass);
    return true;
}

static bool copy_sequence(svk_pass *pass, const svk_node *list, char *to, const char *from) {
    size_t count = 0;
    if (!svk_enter(pass) || !svk_get_count(pass, list, from, &count)) {
        return false;
    }
    bool flat = count && svk_is_plain_array(list) && list->element->is_flat &&
                list->element->size == list->held.stride;
    if (flat && !copy_flat_records(pass, list, to, from, count)) {
        return false;
    }
    svk_element_run made = {0};
    for (svk_element_run run = {0}; !flat && svk_next_run(list, from, count, &run);) {
        for (size_t i = 0, index = run.index; i < run.count; i++, index++) {
            if (index == made.index + made.count &&
                !svk_add_run(pass, list, to, count, count, &made)) {
                return false;
            }
            if (!copy_any(pass, list->element, svk_in_run(list, made, index - made.index),
                          svk_in_run(list, run, i))) {
                return svk_in_element(pass, list, from, index);
            }
        }
    }
    svk_leave(pass);
    return !list->is_map || svk_check_map(pass, list, to, count, SAVEKIT_INVALID);
}

static bool copy_blob(svk_pass *pass, const svk_node *blob, char *to, const char *from) {
    size_t size = 0;
    char *bytes =
        svk_peek_count(pass, blob, from, &size) ? svk_put_blob(pass, blob, to, size) : NULL;
    if (bytes && size) {
        memcpy(bytes, svk_array_first(&blob->held, from), size);
    }
    return bytes != NULL;
}

static bool copy_optional(svk_pass *pass, const svk_node *node, char *to, const char *from) {
    const char *element = svk_optional_element(node, from);
    if (!element) {
        return true;
    }
    to = svk_put_optional(pass, node, to);
    return to && copy_any(pass, node->element, to, element);
}

static bool copy_reference(svk_pass *pass, const svk_node *reference, char *to, const char *from) {
    const svk_node *id = svk_id_in_reference(reference);
    from = svk_target_at(reference, from);
    if (id->kind == SVK_TEXT) {
        return svk_put_clean_text(pass, reference, to, svk_text_of(from));
    }
    to = svk_put_id_room(pass, reference, to);
    return to && copy_any(pass, id, to, from);
}

/* Loads the proxied value from a checked copy of the stand-in that it was saved as. */
static bool load_from_copy(svk_pass *pass, const svk_stand_ins *saved, char *to) {
    svk_stand_ins copy;
    if (!svk_begin_stand_ins(pass, saved->proxy, 1, &copy)) {
        return false;
    }
    bool loaded =
        copy_any(pass, saved->proxy->element, svk_stand_in(&copy, 0), svk_stand_in(saved, 0)) &&
        svk_proxy_load(pass, &copy, 0, to);
    svk_end_stand_ins(pass, &copy, true);
    return loaded;
}

static bool copy_proxied(svk_pass *pass, const svk_node *proxy, char *to, const char *from) {
    svk_stand_ins saved;
    if (!svk_begin_stand_ins(pass, proxy, 1, &saved)) {
        return false;
    }
    bool copied = svk_proxy_save(pass, &saved, 0, from) && load_from_copy(pass, &saved, to);
    svk_end_stand_ins(pass, &saved, false);
    return copied;
}

static bool copy_areas(svk_pass *pass, char *to, const svk_area_set *set) {
    for (size_t i = 0; set && i < svk_area_count(set); i++) {
        const svk_area *area = svk_area_at(set, i);
        svk_area *copy = svk_put_area(pass, to, svk_text_of(area->name));
        if (!copy || !svk_put_area_type(pass, copy, svk_text_of(area->type)) ||
            !svk_put_area_bytes(pass, copy, area->format, area->size)) {
            return false;
        }
        memcpy(copy->bytes, area->bytes, area->size);
    }
    return true;
}

static bool copy_other(svk_pass *pass, const svk_node *node, char *to, const char *from) {
    uint64_t positions = 0;
    switch (node->kind) {
    case SVK_FLAGS:
        svk_copy_bytes(to, from, node->size);
        return svk_get_flags(pass, node, from, &positions);
    case SVK_BLOB:
        return copy_blob(pass, node, to, from);
    case SVK_REF:
        return copy_reference(pass, node, to, from);
    case SVK_RECORD:
        return copy_record(pass, node, to, from);
    case SVK_SEQUENCE:
        return copy_sequence(pass, node, to, from);
    case SVK_OPTIONAL:
        return copy_optional(pass, node, to, from);
    case SVK_PROXY:
        return copy_proxied(pass, node, to, from);
    case SVK_AREAS:
        return copy_areas(pass, to, svk_areas_at(from));
    case SVK_BOOL: /* copy_any and copy_record have seen to these. */
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_ENUM:
    case SVK_TEXT:
    case SVK_EXTRAS:
    case SVK_UPGRADE:
        break;
    }
    SVK_UNREACHABLE();
    return false;
}

bool svk_copy_value(svk_pass *pass, const svk_node *node, char *to, const char *from) {
    return copy_any(pass, node, to, from);
}
