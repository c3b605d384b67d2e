#include "cli/part.h"

#include "document/convert.h"

part part_of(const svk_source *json) {
    return (part){json, 0, json->size, SVK_TOKEN_OBJECT};
}

static bool read_window(const svk_source *window, uint64_t offset, void *data, size_t size,
                        savekit_result *result) {
    /* A part is scanned again for each level above it, so this is where a command's time goes. */
    enum { READ_COST = 32, BYTES_PER_UNIT = 8 };
    const cursor *at = window->context;
    const svk_source *source = at->whole.source;
    return svk_budget_spend(at->budget, READ_COST + size / BYTES_PER_UNIT, result) &&
           source->read(source, at->whole.start + offset, data, size, result);
}

static bool cursor_start(cursor *at, const svk_env *env, part whole, savekit_result *result) {
    *at = (cursor){.whole = whole, .window = {read_window, at, whole.size}, .budget = env->budget};
    bool opened = svk_scanner_open(&at->scanner, env, &at->window, result);
    at->scanner.depth_limit = svk_json_deepest(env);
    return opened;
}

bool cursor_open(cursor *at, const svk_env *env, part whole, savekit_result *result) {
    return cursor_start(at, env, whole, result) && svk_scan_token(&at->scanner, &at->token);
}

void cursor_close(cursor *at) {
    svk_buffer_free(at->scanner.env, &at->key);
    svk_buffer_free(at->scanner.env, &at->area_text);
    svk_scanner_close(&at->scanner);
}

bool part_decode(const svk_env *env, part string, svk_buffer *bytes, savekit_result *result) {
    cursor at;
    bool done = cursor_open(&at, env, string, result);
    size_t size = done ? svk_base64_size(at.token.text) : SVK_NONE;
    if (size != SVK_NONE) {
        done = svk_buffer_reserve(env, bytes, size) || svk_no_memory(result);
        bytes->size = done && svk_base64_decode(bytes->data, at.token.text) ? size : 0;
    }
    cursor_close(&at);
    return done;
}

static bool decode_area(cursor *at, item *next) {
    const svk_env *env = at->scanner.env;
    svk_buffer bytes = {0};
    svk_memory_sink text = svk_memory_sink_make(env);
    savekit_result fault = {0};
    bool done = part_decode(env, next->value, &bytes, at->scanner.result);
    svk_source binary = svk_memory_source(bytes.data, bytes.size);
    if (done && svk_convert_to_json(env, &binary, &text.sink, &fault)) {
        at->area_text = text.buffer;
        at->area = svk_memory_source(text.buffer.data, text.buffer.size);
        *next = (item){svk_text_of("json"), part_of(&at->area)};
        next->value.decoded = true;
    } else {
        svk_buffer_free(env, &text.buffer);
    }
    svk_buffer_free(env, &bytes);
    if (fault.status == SAVEKIT_NO_MEMORY || fault.status == SAVEKIT_TOO_BIG) {
        return svk_fail(at->scanner.result, fault.status, "%s", fault.message);
    }
    return done;
}

static bool read_item(cursor *at, item *next) {
    svk_scanner *scanner = &at->scanner;
    svk_token token;
    next->key = svk_text_of("");
    if (at->token.kind == SVK_TOKEN_OBJECT) {
        at->key.size = 0;
        if (!svk_scan_key(scanner, &token)) {
            return false;
        }
        if (!svk_buffer_append(scanner->env, &at->key, token.text.data, token.text.length)) {
            return svk_no_memory(scanner->result);
        }
        next->key = (svk_text){at->key.data, at->key.size};
    }
    if (!svk_scan_token(scanner, &token) || !svk_scan_skip_rest(scanner, &token)) {
        return false;
    }
    next->value = (part){at->whole.source, at->whole.start + token.offset,
                         svk_scan_offset(scanner) - token.offset, token.kind, at->whole.decoded};
    next->value.is_area = svk_text_is(next->key, "json");
    bool encoded = token.kind == SVK_TOKEN_STRING && svk_text_is(next->key, "binary");
    return !encoded || at->whole.decoded || decode_area(at, next);
}

int cursor_next(cursor *at, item *next) {
    if (at->token.kind > SVK_TOKEN_ARRAY) {
        return 0;
    }
    char close = at->token.kind == SVK_TOKEN_OBJECT ? '}' : ']';
    int more = svk_scan_next(&at->scanner, close, at->count == 0);
    if (more <= 0) {
        return more;
    }
    at->count++;
    return read_item(at, next) ? 1 : -1;
}

int cursor_find(cursor *at, const svk_env *env, part object, svk_text key, part *value,
                savekit_result *result) {
    if (!cursor_open(at, env, object, result)) {
        return -1;
    }
    item next;
    int more = 0;
    while (object.kind == SVK_TOKEN_OBJECT && (more = cursor_next(at, &next)) > 0) {
        if (svk_text_equal(next.key, key)) {
            *value = next.value;
            break;
        }
    }
    return more;
}

int part_id(const svk_env *env, part record, svk_text key, svk_buffer *id, savekit_result *result) {
    cursor members;
    part value = {0};
    int found = cursor_find(&members, env, record, key, &value, result);
    if (found > 0 && value.kind != SVK_TOKEN_STRING && value.kind != SVK_TOKEN_NUMBER) {
        found = 0;
    }
    if (found > 0) {
        cursor at;
        bool done = cursor_open(&at, env, value, result) &&
                    (svk_buffer_append(env, id, at.token.text.data, at.token.text.length) ||
                     svk_no_memory(result));
        found = done ? 1 : -1;
        cursor_close(&at);
    }
    cursor_close(&members);
    return found;
}

bool part_print(part value, svk_printer *printer) {
    cursor at;
    bool done = cursor_start(&at, printer->env, value, printer->result) &&
                svk_json_copy(&at.scanner, printer);
    cursor_close(&at);
    return done;
}
