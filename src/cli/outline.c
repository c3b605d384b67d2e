#include "cli/outline.h"

#include "cli/area.h"

typedef struct outliner {
    outline *found;
    svk_scanner *scanner;
    size_t open_lists;
    svk_words *keys;     /* Those of each open object, by its depth. */
    svk_arena key_texts; /* Rewound as each object ends. */
} outliner;

static bool scan_value(outliner *self, extent *value, svk_value_kind *kind);

bool outline_add(outline *self, svk_buffer *list, extent added, savekit_result *result) {
    added.name.data = svk_arena_text(self->env, &self->names, added.name.data, added.name.length);
    if (!added.name.data || !svk_buffer_append(self->env, list, &added, sizeof added)) {
        return svk_no_memory(result);
    }
    return true;
}

/* A small index is kept for the next object at this depth, since there may be millions. */
static void forget_keys(const svk_env *env, svk_words *keys) {
    enum { SMALL_INDEX = 128 };
    if (keys->index.mask > SMALL_INDEX) {
        svk_words_free(env, keys);
    } else if (keys->index.count) {
        memset(keys->index.buckets, 0, (keys->index.mask + 1) * sizeof(svk_bucket));
        keys->index.count = keys->texts.size = 0;
    }
}

static bool scan_member(outliner *self, extent *member, svk_value_kind *kind) {
    svk_scanner *scanner = self->scanner;
    const svk_env *env = scanner->env;
    svk_token token;
    if (!svk_scan_key(scanner, &token)) {
        return false;
    }
    svk_text key = token.text;
    bool is_new = false;
    key.data = svk_arena_text(env, &self->key_texts, key.data, key.length);
    if (!key.data || svk_words_add(env, &self->keys[scanner->depth], key, &is_new) == SVK_NONE) {
        return svk_no_memory(scanner->result);
    }
    if (!is_new && !scanner->keys_may_repeat) {
        svk_set_repeated_key(scanner->result, SAVEKIT_DAMAGED, key);
        return svk_scan_at(scanner, token.offset);
    }
    *member = (extent){.name = key, .key_offset = token.offset};
    if (!scan_value(self, member, kind)) {
        return svk_in_key(scanner->result, key.data, key.length);
    }
    if (scanner->depth > 1 || svk_json_is_reserved(key, "version")) {
        return true;
    }
    return outline_add(self->found, &self->found->members, *member, scanner->result);
}

static bool scan_object(outliner *self, svk_text name) {
    svk_scanner *scanner = self->scanner;
    size_t depth = scanner->depth;
    svk_arena mark = self->key_texts;
    size_t earlier_areas = self->found->areas.size;
    extent content = {0};
    bool has_type = false;
    size_t count = 0;
    int more;
    for (; (more = svk_scan_next(scanner, '}', count == 0)) > 0; count++) {
        extent member;
        svk_value_kind kind;
        if (!scan_member(self, &member, &kind)) {
            return false;
        }
        has_type |= area_is_type(member.name, kind);
        if (area_is_content(member.name, kind)) {
            content = member;
            content.is_binary_area = kind == SVK_VALUE_TEXT;
        }
    }
    forget_keys(scanner->env, &self->keys[depth]);
    svk_arena_rewind(scanner->env, &self->key_texts, mark);
    if (more < 0 || count != 2 || !has_type || !content.size || depth == 1 || self->open_lists) {
        return more == 0;
    }
    self->found->areas.size = earlier_areas; /* What looked like areas within it are not. */
    content.name = name;
    return outline_add(self->found, &self->found->areas, content, scanner->result);
}

static bool scan_list(outliner *self) {
    self->open_lists++;
    int more;
    for (uint64_t i = 0; (more = svk_scan_next(self->scanner, ']', i == 0)) > 0; i++) {
        extent element = {0};
        svk_value_kind kind;
        if (!scan_value(self, &element, &kind)) {
            return svk_in_index(self->scanner->result, i);
        }
    }
    self->open_lists--;
    return more == 0;
}

/* `value` comes with its name, if it has one. */
static bool scan_value(outliner *self, extent *value, svk_value_kind *kind) {
    svk_token token;
    if (!svk_scan_token(self->scanner, &token)) {
        return false;
    }
    *kind = svk_token_value(&token).kind;
    if ((*kind == SVK_VALUE_OBJECT && !scan_object(self, value->name)) ||
        (*kind == SVK_VALUE_LIST && !scan_list(self))) {
        return false;
    }
    value->offset = token.offset;
    value->size = svk_scan_offset(self->scanner) - token.offset;
    value->decoded_size = *kind == SVK_VALUE_TEXT ? svk_base64_size(token.text) : 0;
    return true;
}

bool outline_open(outline *self, input *save, savekit_result *result) {
    const svk_env *env = save->env;
    *self = (outline){.env = env};
    if (!input_as_json(save, result) || !open_scanner(&self->scanner, env, &save->json, result)) {
        return false;
    }
    self->scanner.keys_may_repeat = *save->header.stamp.refusal;
    size_t levels = self->scanner.depth_limit + 1;
    outliner pass = {.found = self,
                     .scanner = &self->scanner,
                     .keys = svk_allocate_zeroed(env, levels, sizeof(svk_words))};
    if (!pass.keys) {
        return svk_no_memory(result);
    }
    extent root = {0};
    svk_value_kind kind;
    bool sound = scan_value(&pass, &root, &kind) && svk_scan_finish(&self->scanner);
    scanner_seek(&self->scanner, root.offset);
    for (size_t i = 0; i < levels; i++) {
        svk_words_free(env, &pass.keys[i]);
    }
    svk_free(env, pass.keys);
    svk_arena_free(env, &pass.key_texts);
    return sound;
}

void outline_close(outline *self) {
    svk_buffer_free(self->env, &self->members);
    svk_buffer_free(self->env, &self->areas);
    svk_arena_free(self->env, &self->names);
    svk_scanner_close(&self->scanner);
}
