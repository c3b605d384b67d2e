#include "cli/outline.h"

#include "cli/area.h"

enum { FEW_KEYS = 16 };

/* An object that is being scanned. Its first keys are compared one by one, and the rest hashed. */
typedef struct open_members {
    size_t count;
    svk_text first_keys[FEW_KEYS];
    svk_words later_keys;
    bool has_type;
    extent content; /* Has a size if a member could be an area's content. */
} open_members;

static bool scan_value(outline *self, svk_text name, svk_token *token);

bool outline_add(outline *self, svk_buffer *list, extent added, savekit_result *result) {
    added.name.data = svk_arena_text(self->env, &self->names, added.name.data, added.name.length);
    if (!added.name.data || !svk_buffer_append(self->env, list, &added, sizeof added)) {
        return svk_no_memory(result);
    }
    return true;
}

/* Makes the key's text last as long as its object is open. */
static bool keep_key(outline *self, open_members *object, svk_token *key) {
    svk_scanner *scanner = &self->scanner;
    bool is_new = true;
    key->text.data = svk_arena_text(self->env, &self->open_keys, key->text.data, key->text.length);
    if (!key->text.data) {
        return svk_no_memory(scanner->result);
    }
    if (object->count < FEW_KEYS) {
        object->first_keys[object->count] = key->text;
    } else if (svk_words_add(self->env, &object->later_keys, key->text, &is_new) == SVK_NONE) {
        return svk_no_memory(scanner->result);
    }
    for (size_t i = 0; is_new && i < svk_min(object->count, FEW_KEYS); i++) {
        is_new = !svk_text_equal(object->first_keys[i], key->text);
    }
    if (!is_new && !scanner->keys_may_repeat) {
        svk_set_repeated_key(scanner->result, SAVEKIT_DAMAGED, key->text);
        return svk_scan_at(scanner, key->offset);
    }
    return true;
}

static bool scan_member(outline *self, open_members *object) {
    svk_scanner *scanner = &self->scanner;
    svk_token key;
    svk_token value;
    if (!svk_scan_key(scanner, &key) || !keep_key(self, object, &key)) {
        return false;
    }
    if (!scan_value(self, key.text, &value)) {
        return svk_in_key(scanner->result, key.text.data, key.text.length);
    }
    if (self->open_lists) {
        return true;
    }
    extent member = {key.text, key.offset, value.offset, svk_scan_offset(scanner) - value.offset};
    svk_value start;
    svk_token_value(&value, &start);
    svk_value_kind kind = start.kind;
    if (scanner->depth == 1) {
        return svk_json_is_reserved(key.text, "version") ||
               outline_add(self, &self->members, member, scanner->result);
    }
    object->has_type |= area_is_type(key.text, kind);
    if (area_is_content(key.text, kind)) {
        member.is_binary_area = kind == SVK_VALUE_TEXT;
        member.decoded_size = member.is_binary_area ? svk_base64_size(value.text) : 0;
        object->content = member;
    }
    return true;
}

static bool scan_object(outline *self, svk_text name) {
    svk_arena mark = self->open_keys;
    size_t earlier_areas = self->areas.size;
    open_members object = {0};
    int more = svk_scan_next(&self->scanner, '}', true);
    for (; more > 0; object.count++) {
        more = scan_member(self, &object) ? svk_scan_next(&self->scanner, '}', false) : -1;
    }
    svk_words_free(self->env, &object.later_keys);
    svk_arena_rewind(self->env, &self->open_keys, mark);
    if (more < 0 || object.count != 2 || !object.has_type || !object.content.size) {
        return more == 0;
    }
    self->areas.size = earlier_areas; /* What looked like areas within it are not. */
    object.content.name = name;
    return outline_add(self, &self->areas, object.content, self->scanner.result);
}

static bool scan_list(outline *self) {
    self->open_lists++;
    int more;
    for (uint64_t i = 0; (more = svk_scan_next(&self->scanner, ']', i == 0)) > 0; i++) {
        svk_token element;
        if (!scan_value(self, svk_text_of(""), &element)) {
            return svk_in_index(self->scanner.result, i);
        }
    }
    self->open_lists--;
    return more == 0;
}

/* `name` is the value's key, and `token` gets its first token. */
static bool scan_value(outline *self, svk_text name, svk_token *token) {
    if (!svk_scan_token(&self->scanner, token)) {
        return false;
    }
    if (token->kind == SVK_TOKEN_OBJECT) {
        return scan_object(self, name);
    }
    return token->kind != SVK_TOKEN_ARRAY || scan_list(self);
}

bool outline_open(outline *self, input *save, savekit_result *result) {
    *self = (outline){.env = save->env};
    if (!input_as_json(save, result) ||
        !open_scanner(&self->scanner, save->env, &save->json, result)) {
        return false;
    }
    svk_token root;
    self->scanner.keys_may_repeat = *save->header.stamp.refusal;
    if (!scan_value(self, svk_text_of(""), &root) || !svk_scan_finish(&self->scanner)) {
        return false;
    }
    scanner_seek(&self->scanner, root.offset);
    return true;
}

void outline_close(outline *self) {
    svk_buffer_free(self->env, &self->members);
    svk_buffer_free(self->env, &self->areas);
    svk_arena_free(self->env, &self->names);
    svk_arena_free(self->env, &self->open_keys);
    svk_scanner_close(&self->scanner);
}
