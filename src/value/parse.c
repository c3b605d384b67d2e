/* Making values, and reading them from JSON text. The items of a list or an object gather on a
 * stack until its end, so that each gets one block of the right size. */
#include "value/value.h"

svk_value *svk_member_named(const svk_value *object, svk_text key) {
    for (size_t i = 0; object->kind == SVK_VALUE_OBJECT && i < object->count; i++) {
        if (svk_text_equal(svk_key_at(object, i), key)) {
            return svk_member_at(object, i);
        }
    }
    return NULL;
}

bool svk_value_make(const svk_env *env, svk_arena *arena, svk_value_kind kind, size_t count,
                    svk_value *value) {
    size_t size = sizeof(svk_value) * (kind == SVK_VALUE_OBJECT ? 2 : 1);
    *value = (svk_value){.kind = kind, .count = count};
    value->items = svk_arena_unzeroed(env, arena, count, size);
    return value->items != NULL;
}

typedef struct value_parser {
    svk_scanner *scanner;
    svk_arena *arena;
    svk_buffer stack; /* svk_value: the items of each open list and object. */
    uint64_t memory;
} value_parser;

/* One open object. Its keys are compared one by one while they are few, and then hashed. */
typedef struct open_object {
    size_t base; /* Where its items start on the stack. */
    size_t count;
    uint64_t guesses; /* A bit for each key's svk_guess_slot, which spares most comparisons. */
    svk_words keys;
} open_object;

SVK_INLINE svk_value *item_at(const value_parser *parser, size_t offset) {
    return (svk_value *)(void *)(parser->stack.data + offset);
}

/* Pushes the token's value, with a copy of its text. */
SVK_INLINE bool push_token(value_parser *parser, const svk_token *token) {
    const svk_env *env = parser->scanner->env;
    parser->memory += sizeof(svk_value) + token->text.length;
    if (parser->memory > env->limits.memory) {
        return svk_fail(parser->scanner->result, SAVEKIT_TOO_BIG,
                        "as a tree it needs more than limits.memory");
    }
    if (!svk_buffer_reserve(env, &parser->stack, sizeof(svk_value))) {
        return svk_no_memory(parser->scanner->result);
    }
    svk_value *value = item_at(parser, parser->stack.size);
    parser->stack.size += sizeof *value;
    svk_token_value(token, value);
    if (value->kind != SVK_VALUE_TEXT && value->kind != SVK_VALUE_NUMERAL) {
        return true;
    }
    char *copy = svk_arena_bytes(env, parser->arena, token->text.length + SVK_NUMBER_PADDING + 1);
    if (!copy) {
        return svk_no_memory(parser->scanner->result);
    }
    svk_copy_bytes(copy, token->text.data, token->text.length);
    memset(copy + token->text.length, 0, SVK_NUMBER_PADDING + 1);
    parser->arena->used -= SVK_NUMBER_PADDING; /* After the NUL, any bytes will do. */
    value->data = copy;
    return true;
}

/* Checks the key that was pushed last against the object's others. */
static bool check_new_key(value_parser *parser, open_object *object) {
    enum { FEW_KEYS = 16 };
    svk_scanner *scanner = parser->scanner;
    svk_value earlier = {.kind = SVK_VALUE_OBJECT, .count = object->count};
    earlier.items = item_at(parser, object->base);
    svk_text key = svk_key_at(&earlier, object->count);
    uint64_t guess = UINT64_C(1) << svk_guess_slot(key) % 64;
    bool is_new =
        object->count > FEW_KEYS || !(object->guesses & guess) || !svk_member_named(&earlier, key);
    object->guesses |= guess;
    for (size_t i = object->keys.index.count; object->count > FEW_KEYS && i <= object->count; i++) {
        if (svk_words_add(scanner->env, &object->keys, svk_key_at(&earlier, i), &is_new) ==
            SVK_NONE) {
            return svk_no_memory(scanner->result);
        }
    }
    if (!is_new) {
        return svk_repeated_key(scanner->result, SAVEKIT_DAMAGED, key);
    }
    return true;
}

static bool push_key(value_parser *parser, open_object *object) {
    svk_token token;
    if (!svk_scan_key(parser->scanner, &token) || !push_token(parser, &token)) {
        return false;
    }
    if (!parser->scanner->keys_may_repeat && !check_new_key(parser, object)) {
        return svk_scan_at(parser->scanner, token.offset);
    }
    return true;
}

static bool push_value(value_parser *parser);

static bool push_items(value_parser *parser, open_object *open, bool is_object) {
    svk_scanner *scanner = parser->scanner;
    char close = is_object ? '}' : ']';
    int more = svk_json_next(scanner, close, true);
    for (; more > 0; more = svk_json_next(scanner, close, false), open->count++) {
        size_t key_at = parser->stack.size;
        if (is_object && !push_key(parser, open)) {
            return false;
        }
        if (!push_value(parser)) {
            if (!is_object) {
                return svk_in_index(scanner->result, open->count);
            }
            svk_text key = svk_value_text(item_at(parser, key_at));
            return svk_in_key(scanner->result, key.data, key.length);
        }
    }
    return more == 0;
}

static bool push_value(value_parser *parser) {
    svk_scanner *scanner = parser->scanner;
    svk_token token;
    if (!svk_scan_token(scanner, &token) || !push_token(parser, &token)) {
        return false;
    }
    if (token.kind != SVK_TOKEN_ARRAY && token.kind != SVK_TOKEN_OBJECT) {
        return true;
    }
    open_object open = {.base = parser->stack.size};
    bool parsed = push_items(parser, &open, token.kind == SVK_TOKEN_OBJECT);
    svk_words_free(scanner->env, &open.keys);
    if (!parsed || !open.count) {
        return parsed;
    }
    svk_value *value = item_at(parser, open.base) - 1;
    if (!svk_value_make(scanner->env, parser->arena, value->kind, open.count, value)) {
        return svk_no_memory(scanner->result);
    }
    memcpy(value->items, value + 1, parser->stack.size - open.base);
    parser->stack.size = open.base;
    return true;
}

bool svk_value_read(svk_scanner *scanner, svk_arena *arena, svk_value *value) {
    /* The scanner keeps the stack's memory, since a list step reads millions of small values. */
    value_parser parser = {scanner, arena, scanner->spare, 0};
    parser.stack.size = 0;
    bool parsed = push_value(&parser);
    *value = parsed ? *item_at(&parser, 0) : (svk_value){0};
    scanner->spare = parser.stack;
    return parsed;
}

bool svk_value_parse(const svk_env *env, const svk_source *source, size_t depth, svk_arena *arena,
                     svk_value *value, savekit_result *result) {
    svk_scanner scanner;
    bool opened = svk_scanner_open(&scanner, env, source, result);
    scanner.depth = depth;
    bool parsed = opened && svk_value_read(&scanner, arena, value) && svk_scan_finish(&scanner);
    svk_scanner_close(&scanner);
    return parsed;
}
