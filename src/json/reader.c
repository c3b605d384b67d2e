/* Reading every value but a struct and a set of areas. */
#include "state/defaults.h"
#include "state/lists.h"
#include "state/numbers.h"
#include "state/proxies.h"
#include "json/reading.h"

bool svk_json_open_as(svk_pass *pass, svk_scanner *s, svk_token_kind kind, const char *expected,
                      uint64_t *offset) {
    svk_token token;
    if (!svk_scan_token(s, &token)) {
        return false;
    }
    *offset = token.offset;
    if (token.kind != kind) {
        svk_value found;
        svk_token_value(&token, &found);
        svk_refuse_value(pass, &found, expected);
        return svk_scan_at(s, token.offset);
    }
    return true;
}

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
        (count + extra != tuple->field_count &&
         !svk_finish_tuple(pass, tuple, at, count + extra))) {
        return svk_scan_at(s, offset);
    }
    svk_leave(pass);
    return true;
}

/* ---- Lists and maps ---- */

static bool read_entry_value(svk_pass *pass, svk_scanner *s, const svk_node *entry, char *at) {
    s->at += *s->at == ' ';
    if (!entry->is_tuple) {
        return svk_json_read_struct(pass, s, entry, at, 1);
    }
    const svk_field *value = &entry->fields[1];
    if (!svk_enter(pass) || !svk_json_read(pass, s, value->node, at + value->offset)) {
        return svk_in_field(pass, value);
    }
    svk_leave(pass);
    return true;
}

static bool read_entry_key(svk_pass *pass, svk_scanner *s, const svk_node *entry, char *at) {
    svk_token key;
    if (!svk_scan_key(s, &key)) {
        return false;
    }
    if (!svk_put_map_key(pass, entry, at, key.text)) {
        return svk_scan_at(s, key.offset);
    }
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
    for (; more > 0 && size + list->held.stride <= sizeof room && count < most; count++) {
        if (!read_element(pass, s, list->element, room.bytes + size + list->held.shift)) {
            svk_prepend_index(pass->result, count);
            return -1;
        }
        size += list->held.stride;
        more = svk_json_next(s, ']', false);
    }
    char *block = more >= 0 && svk_charge_elements(pass, list, count, true)
                      ? svk_make_array(pass, list, at, count)
                      : NULL;
    if (!block) {
        return -1;
    }
    svk_copy_bytes(block, room.bytes, size);
    svk_array_set_count(&list->held, at, count);
    *filling = (svk_filling){count, count, {block, count, 0}};
    return more;
}

/* Fills as many of the spare elements as the shortcut can. */
static bool read_numbers(svk_pass *pass, svk_scanner *s, const svk_node *list,
                         svk_filling *filling) {
    size_t count = 0;
    char *first = svk_in_run(list, filling->run, filling->count - filling->run.index);
    s->at = svk_quick_numbers(list, first, svk_spare_elements(filling), &count, s->at, s->end);
    filling->count += count;
    return svk_charge_elements(pass, list, count, false);
}

static SVK_COLD void refuse_length(svk_pass *pass, svk_scanner *s, const svk_node *list,
                                   size_t count) {
    uint64_t rest = count == pass->env->limits.count ? 1 : count_rest(s, list->is_map ? '}' : ']');
    if (rest) {
        svk_refuse_count(pass, list, count + rest);
    }
}

/* Reads the elements from one that is about to start. */
SVK_INLINE bool read_elements(svk_pass *pass, svk_scanner *s, const svk_node *list, char *at,
                              svk_filling *filling) {
    const svk_node *node = list->element;
    uint64_t most = svk_most_elements(pass->env, list);
    int more = 1;
    for (; more > 0; more = svk_json_next(s, list->is_map ? '}' : ']', false)) {
        if (svk_is_number(node) && svk_spare_elements(filling) > 1 &&
            !read_numbers(pass, s, list, filling)) {
            return false;
        }
        if (SVK_UNLIKELY(filling->count == most)) {
            refuse_length(pass, s, list, filling->count);
            return false;
        }
        char *element = svk_append_element(pass, list, at, filling);
        if (SVK_UNLIKELY(!element || (list->is_map && !read_entry_key(pass, s, node, element)))) {
            return false;
        }
        bool read = list->is_map ? read_entry_value(pass, s, node, element)
                                 : read_element(pass, s, node, element);
        if (SVK_UNLIKELY(!read)) {
            return svk_in_element(pass, list, at, filling->count - 1);
        }
    }
    return more == 0;
}

/* Reads an element that has been skipped once more, from `start`, to keep it as a value. */
static SVK_COLD bool keep_skipped(svk_pass *pass, svk_scanner *s, svk_sieve *sieve, svk_text key,
                                  uint64_t start) {
    svk_value value;
    s->at = svk_scan_held(s, start);
    return svk_value_read(s, &pass->scratch, &value) && svk_sieve_keep(pass, sieve, key, &value);
}

/* Takes from the scratch, for the caller to rewind. */
static bool read_into_sieve(svk_pass *pass, svk_scanner *s, const svk_node *list,
                            svk_sieve *sieve) {
    svk_token key = {0};
    if (!svk_sieve_begin(pass, sieve) || (list->is_map && !svk_scan_key(s, &key))) {
        return false;
    }
    if (list->is_map) {
        key.text.data = svk_arena_text(pass->env, &pass->scratch, key.text.data, key.text.length);
        if (!key.text.data) {
            return svk_no_memory(pass->result);
        }
        if (!svk_put_map_key(pass, list->element, sieve->element, key.text)) {
            return svk_scan_at(s, key.offset);
        }
    }
    uint64_t start = svk_scan_offset(s);
    uint64_t earlier = list->keeps_unknown ? svk_scan_hold(s) : s->hold;
    if (list->is_map && !read_entry_value(pass, s, list->element, sieve->element)) {
        return svk_in_key(pass->result, key.text.data, key.text.length);
    }
    if (!list->is_map && !read_element(pass, s, list->element, sieve->element)) {
        return svk_in_index(pass->result, sieve->index);
    }
    bool to_keep = false;
    bool read = svk_sieve_end(pass, sieve, &to_keep) &&
                (!to_keep || keep_skipped(pass, s, sieve, key.text, start));
    s->hold = earlier;
    return read;
}

/* A list that skips what is unknown, after its bracket. */
static SVK_NOINLINE bool read_sieved(svk_pass *pass, svk_scanner *s, const svk_node *list, char *at,
                                     uint64_t offset) {
    char close = list->is_map ? '}' : ']';
    svk_sieve sieve;
    bool opened = svk_sieve_open(pass, &sieve, list, at) && svk_enter(pass);
    int more = opened ? svk_json_next(s, close, true) : -1;
    while (more > 0) {
        svk_arena mark = pass->scratch;
        more = read_into_sieve(pass, s, list, &sieve) ? svk_json_next(s, close, false) : -1;
        svk_arena_rewind(pass->env, &pass->scratch, mark);
    }
    bool read = more == 0 && svk_sieve_finish(pass, &sieve);
    svk_sieve_close(pass, &sieve);
    if (!read) {
        return svk_scan_at(s, offset);
    }
    svk_leave(pass);
    return true;
}

static SVK_NOINLINE bool read_sequence(svk_pass *pass, svk_scanner *s, const svk_node *list,
                                       char *at) {
    uint64_t offset = 0;
    if (!svk_json_open(pass, s, list->is_map ? '{' : '[', &offset)) {
        return false;
    }
    if (SVK_UNLIKELY(list->skips_unknown)) {
        return read_sieved(pass, s, list, at, offset);
    }
    svk_filling filling = {0};
    int more = svk_enter(pass) ? svk_json_next(s, list->is_map ? '}' : ']', true) : -1;
    if (more > 0 && svk_is_plain_array(list) && list->held.placement != SVK_IN_PLACE &&
        list->held.stride <= 128 && !list->is_map && !list->is_games_array &&
        !(list->element->holds & (SVK_HOLDS_MEMORY | SVK_HOLDS_NUMBERED))) {
        more = read_first_elements(pass, s, list, at, &filling);
    }
    bool finished = more == 0 && !list->length;
    if (!finished && (more < 0 || (more > 0 && !read_elements(pass, s, list, at, &filling)) ||
                      !svk_end_filling(pass, list, at, &filling) ||
                      !svk_pad_array(pass, list, at, filling.count) ||
                      !svk_check_map(pass, list, at, filling.count, SAVEKIT_DAMAGED))) {
        return svk_scan_at(s, offset);
    }
    svk_leave(pass);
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
    uint64_t offset = svk_scan_offset(s);
    svk_stand_ins stand_in;
    if (!svk_begin_stand_ins(pass, proxy, 1, &stand_in)) {
        return false;
    }
    bool loaded = svk_json_read(pass, s, proxy->element, svk_stand_in(&stand_in, 0)) &&
                  svk_proxy_load(pass, &stand_in, 0, at);
    svk_end_stand_ins(pass, &stand_in, true);
    if (!loaded) {
        return svk_scan_at(s, offset);
    }
    return true;
}

/* As read_proxied, for an id that savekit gave. There can be one on every struct. */
static bool read_given_id(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at) {
    uint32_t number = 0;
    return svk_json_read(pass, s, node->element, (char *)&number) &&
           svk_set_number(pass, node->adapter, at, number, SVK_OWN_NUMBER);
}

/* One token, in any spelling. */
static SVK_NOINLINE bool read_leaf(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at) {
    svk_token token;
    if (!svk_scan_token(s, &token)) {
        return false;
    }
    svk_value value;
    svk_token_value(&token, &value);
    if (token.kind == SVK_TOKEN_NONFINITE && node->kind != SVK_REAL) {
        value.kind = SVK_VALUE_NUMERAL; /* Without quotes, NaN is not text. */
    }
    if (!svk_put_leaf(pass, node, at, &value)) {
        return svk_scan_at(s, token.offset);
    }
    return true;
}

static SVK_NOINLINE bool read_flags(svk_pass *pass, svk_scanner *s, const svk_node *node,
                                    char *at) {
    uint64_t offset = 0;
    if (!svk_json_open_as(pass, s, SVK_TOKEN_ARRAY, "a list of names", &offset)) {
        return false;
    }
    int more = svk_scan_next(s, ']', true);
    while (more > 0) {
        more = read_leaf(pass, s, node, at) ? svk_scan_next(s, ']', false) : -1;
    }
    return more == 0;
}

/* A TEXT, or a REF whose ids are text. */
SVK_INLINE bool read_string(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at) {
    const char *start = s->at + 1;
    const char *stop = *s->at == '"' ? svk_scan_plain(start) : NULL;
    if (SVK_UNLIKELY(!stop || *stop != '"')) {
        return read_leaf(pass, s, node, at);
    }
    if (!svk_put_clean_text(pass, node, at, (svk_text){start, (size_t)(stop - start)})) {
        return svk_scan_at(s, svk_scan_offset(s));
    }
    s->at = stop + 1;
    return true;
}

static bool read_reference(svk_pass *pass, svk_scanner *s, const svk_node *reference, char *at) {
    const svk_node *id = svk_id_in_reference(reference);
    if (id->kind == SVK_TEXT) {
        return read_string(pass, s, reference, at);
    }
    at = svk_put_id_room(pass, reference, at);
    pass->missing.in_reference = true;
    bool read = at && svk_json_read(pass, s, id, at);
    pass->missing.in_reference = false;
    return read;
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
        return svk_is_numbering(node) ? read_given_id(pass, s, node, at)
                                      : read_proxied(pass, s, node, at);
    case SVK_UPGRADE:
        return svk_json_read_upgrade(pass, s, node, at, NULL);
    case SVK_FLAGS:
        return read_flags(pass, s, node, at);
    case SVK_AREAS:
        return svk_json_read_areas(pass, s, at);
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_ENUM:
    case SVK_BLOB:
    case SVK_EXTRAS:
        break;
    }
    return read_leaf(pass, s, node, at);
}
