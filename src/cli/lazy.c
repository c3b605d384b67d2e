#include "cli/lazy.h"

#include "cli/input.h"

bool lazy_open(lazy_reader *self, size_t number, const svk_source *json, svk_value *root) {
    lazy_text *text = &self->texts[number - 1];
    text->block_number = 0;
    self->opened += json->size;
    svk_scanner_close(&text->scanner);
    if (!open_scanner(&text->scanner, self->env, json, self->result)) {
        return false;
    }
    text->scanner.keys_may_repeat = true;
    *root = (svk_value){.kind = SVK_VALUE_OBJECT, .unread = (uint8_t)number};
    root->bits = svk_scan_offset(&text->scanner);
    root->count = (size_t)(json->size - root->bits);
    if (root->count != json->size - root->bits) {
        return svk_fail(self->result, SAVEKIT_TOO_BIG, "it is too large for a 32-bit program");
    }
    return true;
}

void lazy_close(lazy_reader *self) {
    for (size_t i = 0; i < LAZY_TEXTS; i++) {
        svk_scanner_close(&self->texts[i].scanner);
    }
    svk_arena_free(self->env, &self->arena);
}

bool lazy_is_large(const svk_value *value) {
    enum { LARGEST_READ_WHOLE = 16384 };
    return value->unread && value->count > LARGEST_READ_WHOLE &&
           (value->kind == SVK_VALUE_LIST || value->kind == SVK_VALUE_OBJECT);
}

/* The scanner, at the value's start; or NULL. A value is scanned again for each level above it, so
 * scanning counts against the limit, beyond what an ordinary save needs. */
static svk_scanner *scanner_at(lazy_reader *self, const svk_value *value) {
    enum { FREE_PASSES = 16 };
    SVK_ASSERT(value->unread);
    self->scanned += value->count;
    if (self->scanned / FREE_PASSES > self->opened &&
        !svk_budget_spend(self->env->budget, value->count, self->result)) {
        return NULL;
    }
    svk_scanner *scanner = &self->texts[value->unread - 1].scanner;
    scanner_seek(scanner, value->bits);
    scanner->depth = 0;
    return scanner;
}

/* Passes over the next value within `outer`, and gives it as unread. */
static bool pass_item(svk_scanner *scanner, const svk_value *outer, svk_value *item) {
    svk_token token;
    if (!svk_scan_token(scanner, &token) || !svk_scan_skip_rest(scanner, &token)) {
        return false;
    }
    svk_token_value(&token, item);
    item->unread = outer->unread;
    item->bits = token.offset;
    item->count = (size_t)(svk_scan_offset(scanner) - token.offset);
    return true;
}

static bool list_item(lazy_reader *self, svk_buffer *items, const svk_value *item) {
    self->listed += sizeof *item + (item->unread ? 0 : item->count);
    if (self->listed > self->env->limits.memory) {
        return svk_fail(self->result, SAVEKIT_TOO_BIG, "comparing needs more than limits.memory");
    }
    if (!svk_buffer_append(self->env, items, item, sizeof *item)) {
        return svk_no_memory(self->result);
    }
    return true;
}

static bool list_key(lazy_reader *self, svk_scanner *scanner, svk_buffer *items) {
    svk_token token;
    if (!svk_scan_key(scanner, &token)) {
        return false;
    }
    svk_value key = svk_text_value(token.text);
    key.data = svk_arena_text(self->env, &self->arena, key.data, key.count);
    if (!key.data) {
        return svk_no_memory(self->result);
    }
    return list_item(self, items, &key);
}

bool lazy_read(lazy_reader *self, svk_value *value, svk_buffer *items) {
    if (!value->unread) {
        return true;
    }
    svk_scanner *scanner = scanner_at(self, value);
    if (!lazy_is_large(value)) {
        return scanner && svk_value_read(scanner, &self->arena, value);
    }
    svk_token bracket;
    if (!scanner || !svk_scan_token(scanner, &bracket)) {
        return false;
    }
    char close = value->kind == SVK_VALUE_OBJECT ? '}' : ']';
    size_t count = 0;
    int more;
    for (; (more = svk_scan_next(scanner, close, count == 0)) > 0; count++) {
        svk_value item;
        if ((close == '}' && !list_key(self, scanner, items)) ||
            !pass_item(scanner, value, &item) || !list_item(self, items, &item)) {
            return false;
        }
    }
    *value = (svk_value){.kind = value->kind, .count = count, .items = (void *)items->data};
    return more == 0;
}

bool lazy_member(lazy_reader *self, const svk_value *object, svk_text key, svk_value *member) {
    const svk_value *found = object->unread ? NULL : svk_member_named(object, key);
    *member = found ? *found : (svk_value){0};
    if (!object->unread || object->kind != SVK_VALUE_OBJECT) {
        return true;
    }
    svk_scanner *scanner = scanner_at(self, object);
    svk_token token;
    if (!scanner || !svk_scan_token(scanner, &token)) {
        return false;
    }
    int more = svk_scan_next(scanner, '}', true);
    for (; more > 0; more = svk_scan_next(scanner, '}', false)) {
        if (!svk_scan_key(scanner, &token)) {
            return false;
        }
        if (svk_text_equal(token.text, key)) {
            return pass_item(scanner, object, member);
        }
        if (!svk_scan_skip(scanner)) {
            return false;
        }
    }
    return more == 0;
}

/* Gives the value's bytes from `skip` on, as far as one block has them. */
static bool bytes_at(lazy_reader *self, const svk_value *value, size_t skip, svk_text *bytes) {
    lazy_text *text = &self->texts[value->unread - 1];
    const svk_source *source = text->scanner.source;
    uint64_t block = (value->bits + skip) / sizeof text->block;
    size_t within = (size_t)((value->bits + skip) % sizeof text->block);
    *bytes =
        (svk_text){text->block + within, svk_min(sizeof text->block - within, value->count - skip)};
    if (text->block_number == block + 1) {
        return true;
    }
    text->block_number = block + 1;
    uint64_t start = block * sizeof text->block;
    uint64_t left = source->size - start;
    size_t size = left < sizeof text->block ? (size_t)left : sizeof text->block;
    return source->read(source, start, text->block, size, self->result);
}

int lazy_same_text(lazy_reader *self, const svk_value *a, const svk_value *b) {
    bool same = a->unread && b->unread && a->count == b->count;
    for (size_t done = 0; same && done < a->count;) {
        svk_text left;
        svk_text right;
        if (!bytes_at(self, a, done, &left) || !bytes_at(self, b, done, &right)) {
            return -1;
        }
        size_t size = svk_min(left.length, right.length);
        same = memcmp(left.data, right.data, size) == 0;
        done += size;
    }
    return same;
}

bool lazy_print(lazy_reader *self, const svk_value *value, svk_printer *printer) {
    if (!value->unread) {
        return svk_value_print(value, printer);
    }
    svk_scanner *scanner = scanner_at(self, value);
    return scanner && svk_json_copy(scanner, printer);
}
