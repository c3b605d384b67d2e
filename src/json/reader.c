/* Reading tuples, lists, maps, optionals, references and proxies. */
#include "state/ids.h"
#include "state/lifetime.h"
#include "state/lists.h"
#include "json/reading.h"

bool svk_json_read(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at) {
    const char *stop = svk_json_read_at(pass, s, node, at, s->at);
    s->at = stop ? stop : s->at;
    return stop != NULL;
}

SVK_INLINE bool read_element(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at) {
    return node->kind == SVK_RECORD && !node->is_tuple ? svk_json_read_struct(pass, s, node, at, 0)
                                                       : svk_json_read(pass, s, node, at);
}

/* Counts a list's items from the one that is about to be read; 0 if that fails. */
static SVK_COLD uint64_t count_rest(svk_scanner *s, char close) {
    uint64_t count = 0;
    svk_token key;
    int more = 1;
    for (; more > 0; count++) {
        bool passed = (close == ']' || svk_scan_key(s, &key)) && svk_scan_skip(s);
        more = passed ? svk_scan_next(s, close, false) : -1;
    }
    return more < 0 ? 0 : count;
}

static SVK_NOINLINE bool read_tuple(svk_pass *pass, svk_scanner *s, const svk_node *tuple,
                                    char *at) {
    uint64_t offset = 0;
    if (!svk_json_open(pass, s, '[', &offset)) {
        return false;
    }
    size_t count = 0;
    int more = svk_enter(pass) ? svk_json_next(s, ']', true) : -1;
    for (; more > 0 && count < tuple->field_count; count++) {
        const svk_field *field = &tuple->fields[count];
        if (!svk_json_read(pass, s, field->node, at + field->offset)) {
            return svk_in_field(pass, field);
        }
        more = svk_json_next(s, ']', false);
    }
    uint64_t extra = more > 0 ? count_rest(s, ']') : 0;
    if (more < 0 || (more > 0 && !extra) ||
        (count + extra != tuple->field_count && !svk_pad_tuple(pass, tuple, at, count + extra))) {
        return svk_scan_at(s, offset);
    }
    pass->depth--;
    return true;
}

/* ---- Lists and maps ---- */

static bool read_entry(svk_pass *pass, svk_scanner *s, const svk_node *entry, char *at,
                       bool *keyed) {
    svk_token key;
    if (!svk_scan_key(s, &key)) {
        return false;
    }
    if (!svk_json_put_key(pass, entry->fields[0].node, at + entry->fields[0].offset, key.text)) {
        svk_prepend_key(pass->result, key.text.data, key.text.length);
        return svk_scan_at(s, key.offset);
    }
    *keyed = true;
    s->at += *s->at == ' ';
    if (!entry->is_tuple) {
        return svk_json_read_struct(pass, s, entry, at, 1);
    }
    const svk_field *value = &entry->fields[1];
    if (!svk_enter(pass) || !svk_json_read(pass, s, value->node, at + value->offset)) {
        return svk_in_field(pass, value);
    }
    pass->depth--;
    return true;
}

/* Reads the first few elements of a list on the heap before allocating, so that a short one gets
 * its block once and at the right size. Returns as svk_scan_next. */
static SVK_NOINLINE int read_first_elements(svk_pass *pass, svk_scanner *s, const svk_node *list,
                                            char *at, svk_filling *filling) {
    union {
        char bytes[256];
        uint64_t alignment;
    } room;
    size_t size = 0;
    size_t count = 0;
    uint64_t most = svk_most_elements(pass->env, list);
    int more = 1;
    memset(&room, 0, sizeof room);
    for (; more > 0 && size + list->stride <= sizeof room && count < most; count++) {
        if (!read_element(pass, s, list->element, room.bytes + size + list->shift)) {
            svk_prepend_index(pass->result, count);
            return -1;
        }
        size += list->stride;
        more = svk_json_next(s, ']', false);
    }
    char *block = more >= 0 && svk_charge_elements(pass, list, count, true)
                      ? svk_make_elements(pass, list, at, count)
                      : NULL;
    if (!block) {
        return -1;
    }
    svk_copy_bytes(block, room.bytes, size);
    *filling = (svk_filling){count, count, count, NULL};
    return more;
}

/* Fills as many of the ready elements as the shortcut can. */
static bool read_numbers(svk_pass *pass, svk_scanner *s, const svk_node *list,
                         svk_filling *filling) {
    size_t count = 0;
    s->at = svk_quick_numbers(list, filling->last + list->stride, filling->ready - filling->count,
                              &count, s->at, s->end);
    filling->last += count * list->stride;
    filling->count += count;
    return list->storage <= SVK_BOUNDED || svk_charge(pass, count, list->stride);
}

static SVK_COLD bool refuse_length(svk_pass *pass, svk_scanner *s, const svk_node *list,
                                   size_t count) {
    uint64_t rest = count == pass->env->limits.count ? 1 : count_rest(s, list->is_map ? '}' : ']');
    if (rest) {
        svk_refuse_count(pass, list, count + rest);
    }
    return false;
}

static SVK_NOINLINE bool read_sequence(svk_pass *pass, svk_scanner *s, const svk_node *list,
                                       char *at) {
    char close = list->is_map ? '}' : ']';
    uint64_t offset = 0;
    if (!svk_json_open(pass, s, list->is_map ? '{' : '[', &offset)) {
        return false;
    }
    const svk_node *node = list->element;
    uint64_t most = svk_most_elements(pass->env, list);
    bool migrating = pass->migrating && pass->migrating[list->number];
    svk_filling filling = {0};
    int more = svk_enter(pass) ? svk_json_next(s, close, true) : -1;
    if (more > 0 && list->storage == SVK_HEAP && list->stride <= 128 && !list->is_map &&
        !migrating && !(node->holds & SVK_HOLDS_MEMORY)) {
        more = read_first_elements(pass, s, list, at, &filling);
    }
    if (more == 0 && filling.count == filling.capacity && !list->capacity) {
        svk_set_count(list, at, filling.count);
        pass->depth--;
        return true;
    }
    for (; more > 0; more = svk_json_next(s, close, false)) {
        if (filling.ready > filling.count + 1 && svk_is_number(node) && !migrating &&
            !read_numbers(pass, s, list, &filling)) {
            return svk_scan_at(s, offset);
        }
        if (SVK_UNLIKELY(filling.count == most)) {
            return refuse_length(pass, s, list, filling.count) || svk_scan_at(s, offset);
        }
        char *element = svk_append_element(pass, list, at, &filling);
        if (SVK_UNLIKELY(!element)) {
            return svk_scan_at(s, offset);
        }
        element += list->shift;
        bool keyed = !list->is_map;
        if (SVK_UNLIKELY(!(migrating      ? pass->bridge->migrate(pass, list, element, s)
                           : list->is_map ? read_entry(pass, s, node, element, &keyed)
                                          : read_element(pass, s, node, element)))) {
            return keyed && svk_in_element(pass, list, at, filling.count - 1);
        }
    }
    if (more < 0 || !svk_end_filling(pass, list, at, &filling) ||
        (list->is_map && !svk_check_map(pass, list, at, filling.count, SAVEKIT_DAMAGED))) {
        return svk_scan_at(s, offset);
    }
    pass->depth--;
    return true;
}

/* ---- The rest ---- */

static bool read_optional(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at) {
    int next = *s->at > ' ' && *s->at != '/' ? *s->at : svk_scan_peek(s);
    if (next == SVK_SCAN_FAILED) {
        return false;
    }
    if (next == 'n') {
        return svk_scan_skip(s);
    }
    at = svk_put_optional(pass, node, at);
    return at && svk_json_read(pass, s, node->element, at);
}

static SVK_NOINLINE bool read_proxied(svk_pass *pass, svk_scanner *s, const svk_node *proxy,
                                      char *at) {
    svk_arena mark = pass->scratch;
    uint64_t offset = svk_scan_offset(s);
    char *stand_in = svk_make_stand_ins(pass, proxy, 1);
    if (!stand_in) {
        return false;
    }
    bool loaded = svk_json_read(pass, s, proxy->element, stand_in + proxy->shift) &&
                  (svk_proxy_load(pass, proxy, at, stand_in) || svk_scan_at(s, offset));
    svk_discard(pass, proxy->element, stand_in + proxy->shift);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    return loaded;
}

/* A TEXT, or a REF whose ids are text. */
SVK_INLINE bool read_string(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at) {
    const char *start = s->at + 1;
    const char *stop = *s->at == '"' ? svk_scan_plain(start) : NULL;
    if (SVK_UNLIKELY(!stop || *stop != '"')) {
        return svk_json_read_leaf(pass, s, node, at);
    }
    if (!svk_put_clean_text(pass, node, at, (svk_text){start, (size_t)(stop - start)})) {
        return svk_scan_at(s, svk_scan_offset(s));
    }
    s->at = stop + 1;
    return true;
}

static bool read_reference(svk_pass *pass, svk_scanner *s, const svk_node *reference, char *at) {
    const svk_node *id = svk_saved_as(reference);
    if (id->kind == SVK_TEXT) {
        return read_string(pass, s, reference, at);
    }
    at = svk_pend_number(pass, at);
    return at && svk_json_read(pass, s, id, at);
}

bool svk_json_read_other(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at) {
    switch (node->kind) {
    case SVK_TEXT:
        return read_string(pass, s, node, at);
    case SVK_REF:
        return read_reference(pass, s, node, at);
    case SVK_RECORD:
        return node->is_tuple ? read_tuple(pass, s, node, at)
                              : svk_json_read_struct(pass, s, node, at, 0);
    case SVK_SEQUENCE:
        return read_sequence(pass, s, node, at);
    case SVK_OPTIONAL:
        return read_optional(pass, s, node, at);
    case SVK_PROXY:
        return read_proxied(pass, s, node, at);
    default:
        return svk_json_read_leaf(pass, s, node, at);
    }
}
