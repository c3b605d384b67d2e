/* Reading what steps must upgrade: into a typed step's old struct, or else as a value. */
#include "migrate/typed.h"
#include "json/reading.h"

static bool read_outer_value(svk_pass *pass, svk_scanner *s, const svk_node *shape,
                             svk_value *value);

/* `items` are the object's members so far, and then this one's key. */
static bool read_outer_member(svk_pass *pass, svk_scanner *s, const svk_node *shape,
                              const svk_value *items, size_t count, svk_value *value) {
    svk_text key = svk_value_text(&items[2 * count]);
    if (!shape) {
        bool is_area = count == 1 && svk_text_is(svk_value_text(items), "type") &&
                       svk_text_is(key, "json") && svk_scan_peek(s) == '{';
        return is_area ? svk_json_shelve_area(pass, s, value)
                       : read_outer_value(pass, s, NULL, value);
    }
    size_t field = SVK_NONE;
    bool is_extra = svk_match_key(pass->env, shape, key, NULL, &field) == SVK_KEY_EXTRA;
    const svk_node *inner = field == SVK_NONE ? NULL : svk_shape_of(shape->fields[field].node);
    if (is_extra || (inner && !(inner->holds & SVK_HOLDS_ROOT_PARTS) && !inner->is_old)) {
        return svk_value_read(s, &pass->scratch, value);
    }
    return read_outer_value(pass, s, inner && inner->kind == SVK_RECORD ? inner : NULL, value);
}

static bool read_outer_members(svk_pass *pass, svk_scanner *s, const svk_node *shape,
                               svk_buffer *items) {
    svk_token key;
    int more = svk_scan_token(s, &key) ? svk_scan_next(s, '}', true) : -1;
    for (size_t count = 0; more > 0; count++, more = svk_scan_next(s, '}', false)) {
        if (!svk_scan_key(s, &key)) {
            return false;
        }
        key.text.data = svk_arena_text(pass->env, &pass->scratch, key.text.data, key.text.length);
        if (!key.text.data || !svk_buffer_reserve(pass->env, items, 2 * sizeof(svk_value))) {
            return svk_no_memory(pass->result);
        }
        svk_value *all = (svk_value *)(void *)items->data;
        all[2 * count] = svk_text_value(key.text);
        items->size += 2 * sizeof(svk_value);
        if (!read_outer_member(pass, s, shape, all, count, &all[2 * count + 1])) {
            return svk_in_key(pass->result, key.text.data, key.text.length);
        }
    }
    return more == 0;
}

/* As svk_value_read, for the root or a struct in it, but with the areas shelved. They are looked
 * for wherever the shape is NULL, since a step may be about to move them. No list can hold any. */
static bool read_outer_value(svk_pass *pass, svk_scanner *s, const svk_node *shape,
                             svk_value *value) {
    if (svk_scan_peek(s) != '{') {
        return svk_value_read(s, &pass->scratch, value);
    }
    svk_buffer items = {0};
    bool read = read_outer_members(pass, s, shape, &items);
    size_t count = items.size / (2 * sizeof *value);
    if (read && !svk_value_make(pass->env, &pass->scratch, SVK_VALUE_OBJECT, count, value)) {
        read = svk_no_memory(pass->result);
    }
    if (read && count) {
        memcpy(value->items, items.data, items.size);
    }
    svk_buffer_free(pass->env, &items);
    return read;
}

static bool read_as_value(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at,
                          bool is_save) {
    const svk_node *shape = node->element;
    svk_arena mark = pass->scratch;
    svk_value value;
    if (is_save) {
        s->depth_limit = svk_json_deepest(pass->env);
    }
    bool read = shape->kind == SVK_RECORD && (shape->holds & SVK_HOLDS_ROOT_PARTS)
                    ? read_outer_value(pass, s, shape, &value)
                    : svk_value_read(s, &pass->scratch, &value);
    read = read && (!is_save || svk_scan_finish(s)) && svk_put_value(pass, node, at, &value);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    return read;
}

static bool read_old_struct(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at,
                            const char *version_key) {
    svk_typed_batch batch;
    if (!svk_begin_typed(pass, svk_as_old(node)->step, 1, &batch)) {
        return false;
    }
    char *old = batch.olds.first;
    bool read = (version_key ? svk_json_read_save(pass, s, node->element, old, version_key)
                             : svk_json_read_other(pass, s, node->element, old)) &&
                svk_run_typed(pass, &batch, 0, node->upgraded, at);
    svk_end_typed(pass, &batch);
    return read;
}

bool svk_json_read_upgrade(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at,
                           const char *version_key) {
    uint64_t offset = svk_scan_offset(s);
    bool read = svk_is_typed_upgrade(node) ? read_old_struct(pass, s, node, at, version_key)
                                           : read_as_value(pass, s, node, at, version_key != NULL);
    if (!read && !version_key) {
        return svk_scan_at(s, offset);
    }
    return read;
}
