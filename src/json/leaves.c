#include "json/leaves.h"

#include "state/area_set.h"
#include "state/lists.h"
#include "text/printer.h"

void svk_json_mismatch(svk_pass *pass, const svk_scanner *scanner, const svk_token *token,
                       const char *expected) {
    svk_excerpt excerpt;
    const char *quote = token->kind == SVK_TOKEN_STRING ? "\"" : "";
    const char *found = token->kind == SVK_TOKEN_OBJECT ? "an object"
                        : token->kind == SVK_TOKEN_ARRAY
                            ? "a list"
                            : svk_quote(&excerpt, token->text.data, token->text.length);
    svk_set_failure(pass->result, SAVEKIT_INVALID, "expected %s, found %s%s%s", expected, quote,
                    found, quote);
    svk_scan_locate(scanner, token->offset);
}

#define mismatch(...) (svk_json_mismatch(__VA_ARGS__), svk_false())

static bool spells_whole(svk_text text, svk_whole *whole) {
    return svk_read_whole(text.data, whole) == text.data + text.length;
}

static bool read_integer(svk_pass *pass, const svk_scanner *scanner, const svk_token *token,
                         const svk_node *node, char *at) {
    svk_whole whole;
    bool number = token->kind == SVK_TOKEN_NUMBER;
    /* A 64-bit member takes any integer in quotes. A narrower one takes those that JSON quotes,
     * since it may have had 64 bits in an older version. */
    if (!(number || token->kind == SVK_TOKEN_STRING) || !spells_whole(token->text, &whole) ||
        whole.fit == SVK_WHOLE_FRACTION ||
        !(number || node->size == 8 || svk_json_quotes_whole(whole))) {
        return mismatch(pass, scanner, token, "a whole number");
    }
    return svk_put_whole(pass, node, at, whole);
}

static bool read_real(svk_pass *pass, const svk_scanner *scanner, const svk_token *token,
                      const svk_node *node, char *at) {
    svk_scalar value = {0};
    svk_whole whole;
    bool quoted = token->kind == SVK_TOKEN_STRING;
    if (token->kind == SVK_TOKEN_NUMBER ||
        (quoted && spells_whole(token->text, &whole) && svk_json_quotes_whole(whole))) {
        (void)svk_read_real(token->text.data, &value.u, node->size);
        if (!svk_real_is_finite(value.u, node->size) && !node->clamp) {
            return mismatch(pass, scanner, token,
                            node->size == sizeof(float) ? "a number that a float can hold"
                                                        : "a number that a double can hold");
        }
    } else if ((!quoted && token->kind != SVK_TOKEN_NONFINITE) ||
               !svk_nonfinite_value(token->text, &value.u, node->size)) {
        return mismatch(pass, scanner, token, "a number");
    }
    svk_store_number(node, at, value);
    return svk_check_number(pass, node, at);
}

static bool put_name(svk_pass *pass, const svk_node *node, char *at, svk_text name) {
    uint64_t value = 0;
    if (!svk_value_of_name(pass, node, name, &value)) {
        return false;
    }
    svk_store_bits(at, node->size,
                   value | (node->kind == SVK_FLAGS ? svk_load_bits(at, node->size) : 0));
    return true;
}

static bool read_flags(svk_pass *pass, svk_scanner *scanner, const svk_node *node, char *at) {
    int more = svk_scan_next(scanner, ']', true);
    for (; more > 0; more = svk_scan_next(scanner, ']', false)) {
        svk_token token;
        if (!svk_scan_token(scanner, &token)) {
            return false;
        }
        if (token.kind != SVK_TOKEN_STRING) {
            return mismatch(pass, scanner, &token, "a name");
        }
        if (!put_name(pass, node, at, token.text)) {
            return svk_scan_at(scanner, token.offset);
        }
    }
    return more == 0;
}

static bool refuse_base64(svk_pass *pass) {
    return svk_invalid(pass, "expected bytes in base64");
}

static bool read_blob(svk_pass *pass, const svk_node *node, char *at, svk_text text) {
    size_t size = svk_base64_size(text);
    if (size == SVK_NONE) {
        return refuse_base64(pass);
    }
    char *bytes = svk_put_blob(pass, node, at, size);
    return bytes && (svk_base64_decode(bytes, text) || refuse_base64(pass));
}

static bool keep_area(svk_pass *pass, svk_area *area, svk_text text) {
    char *bytes = svk_put_area_bytes(pass, area, SAVEKIT_JSON, text.length);
    return bytes && memcpy(bytes, text.data, text.length);
}

/* Later saves copy an area as it is kept, and they must be strict JSON. */
static bool keep_strict_area(svk_pass *pass, svk_area *area, svk_text text) {
    svk_source source = svk_memory_source(text.data, text.length);
    svk_scanner scanner;
    svk_printer printer;
    bool good = svk_printer_open(&printer, pass->env, NULL, pass->result);
    if (good) {
        printer.indent = SVK_AREA_INDENT;
        good = svk_scanner_open(&scanner, pass->env, &source, pass->result) &&
               svk_json_copy(&scanner, &printer) && svk_printer_take(&printer, &text) &&
               keep_area(pass, area, text);
        svk_scanner_close(&scanner);
    }
    svk_printer_close(&printer);
    return good;
}

/* Keeps an area's JSON as it stands, checking only its syntax. */
static bool capture_area(svk_pass *pass, svk_scanner *scanner, svk_area *area) {
    svk_token token;
    if (!svk_scan_token(scanner, &token)) {
        return false;
    }
    if (token.kind != SVK_TOKEN_OBJECT) {
        return mismatch(pass, scanner, &token, "an object");
    }
    uint64_t earlier = scanner->hold;
    size_t limit = scanner->depth_limit;
    scanner->hold = token.offset < earlier ? token.offset : earlier;
    scanner->depth_limit += scanner->depth - 1;
    scanner->lenient = false;
    pass->skimmed = pass->may_skim;
    bool whole = (pass->may_skim ? svk_scan_skim_rest : svk_scan_skip_rest)(scanner, &token);
    scanner->hold = earlier;
    scanner->depth_limit = limit;
    if (!whole) {
        return false;
    }
    svk_text text = {svk_scan_held(scanner, token.offset),
                     (size_t)(svk_scan_offset(scanner) - token.offset)};
    return scanner->lenient ? keep_strict_area(pass, area, text) : keep_area(pass, area, text);
}

static bool read_area_member(svk_pass *pass, svk_scanner *scanner, svk_area *area) {
    svk_token token;
    if (!svk_scan_key(scanner, &token)) {
        return false;
    }
    bool type = svk_text_is(token.text, "type");
    bool json = svk_text_is(token.text, "json");
    if (type ? area->type != NULL : area->bytes || !(json || svk_text_is(token.text, "binary"))) {
        svk_set_failure(pass->result, SAVEKIT_DAMAGED,
                        "an area has one \"type\", and one \"json\" or \"binary\"");
        pass->unknown_key = true;
        return svk_scan_at(scanner, token.offset);
    }
    if (json) {
        return capture_area(pass, scanner, area);
    }
    if (!svk_scan_token(scanner, &token)) {
        return false;
    }
    if (token.kind != SVK_TOKEN_STRING) {
        return mismatch(pass, scanner, &token, "text");
    }
    if (type) {
        return svk_put_area_type(pass, area, token.text);
    }
    size_t size = svk_base64_size(token.text);
    if (size == SVK_NONE) {
        return refuse_base64(pass);
    }
    char *bytes = svk_put_area_bytes(pass, area, SAVEKIT_BINARY, size);
    return bytes && (svk_base64_decode(bytes, token.text) || refuse_base64(pass));
}

static bool read_area(svk_pass *pass, svk_scanner *scanner, svk_area *area) {
    svk_token token;
    if (!svk_scan_token(scanner, &token)) {
        return false;
    }
    if (token.kind != SVK_TOKEN_OBJECT) {
        return mismatch(pass, scanner, &token, "an area");
    }
    int more = svk_scan_next(scanner, '}', true);
    while (more > 0) {
        more = read_area_member(pass, scanner, area) ? svk_scan_next(scanner, '}', false) : -1;
    }
    return (more == 0 &&
            ((area->type && area->bytes) ||
             svk_invalid(pass, "an area needs \"type\", and \"json\" or \"binary\""))) ||
           svk_scan_at(scanner, token.offset);
}

static bool read_areas(svk_pass *pass, svk_scanner *scanner, char *at) {
    int more = svk_scan_next(scanner, '}', true);
    for (; more > 0; more = svk_scan_next(scanner, '}', false)) {
        svk_token key;
        if (!svk_scan_key(scanner, &key)) {
            return false;
        }
        svk_area *area = svk_put_area(pass, at, key.text);
        if (!area) {
            return svk_scan_at(scanner, key.offset);
        }
        if (!read_area(pass, scanner, area)) {
            return svk_in_key(pass->result, area->name, strlen(area->name));
        }
    }
    return more == 0;
}

static bool put_token(svk_pass *pass, svk_scanner *scanner, const svk_token *token,
                      const svk_node *node, char *at) {
    bool string = token->kind == SVK_TOKEN_STRING;
    switch (node->kind) {
    case SVK_BOOL:
        *at = (char)(token->kind == SVK_TOKEN_TRUE);
        return *at || token->kind == SVK_TOKEN_FALSE ||
               mismatch(pass, scanner, token, "true or false");
    case SVK_INT:
    case SVK_UINT:
        return read_integer(pass, scanner, token, node, at);
    case SVK_REAL:
        return read_real(pass, scanner, token, node, at);
    case SVK_ENUM:
        return string ? put_name(pass, node, at, token->text)
                      : mismatch(pass, scanner, token, "a name");
    case SVK_FLAGS:
        return token->kind == SVK_TOKEN_ARRAY ? read_flags(pass, scanner, node, at)
                                              : mismatch(pass, scanner, token, "a list of names");
    case SVK_BLOB:
        return string ? read_blob(pass, node, at, token->text)
                      : mismatch(pass, scanner, token, "bytes in base64");
    case SVK_AREAS:
        return token->kind == SVK_TOKEN_OBJECT
                   ? read_areas(pass, scanner, at)
                   : mismatch(pass, scanner, token, "an object of areas");
    default:
        return string ? svk_put_text(pass, node, at, token->text)
                      : mismatch(pass, scanner, token, "text");
    }
}

bool svk_json_read_leaf(svk_pass *pass, svk_scanner *scanner, const svk_node *node, char *at) {
    svk_token token;
    return svk_scan_token(scanner, &token) &&
           (put_token(pass, scanner, &token, node, at) || svk_scan_at(scanner, token.offset));
}

bool svk_json_put_key(svk_pass *pass, const svk_node *node, char *at, svk_text key) {
    svk_whole whole;
    if (node->kind == SVK_TEXT) {
        return svk_put_text(pass, node, at, key);
    }
    if (node->kind == SVK_ENUM) {
        return put_name(pass, node, at, key);
    }
    return spells_whole(key, &whole) ? svk_put_whole(pass, node, at, whole)
                                     : svk_invalid(pass, "expected a key that is a whole number");
}

const char *svk_quick_any_integer(const svk_node *node, char *at, const char *text,
                                  const char *end) {
    svk_whole whole = {0};
    uint64_t bits = 0;
    bool quoted = *text == '"' && node->size == 8;
    text = svk_quick_end(svk_read_whole(text + quoted, &whole), end);
    if (!text || (quoted && *text != '"') || !svk_whole_fits(node, whole, &bits)) {
        return NULL;
    }
    svk_store_bits(at, node->size, bits);
    return text + quoted;
}

const char *svk_quick_spread(const svk_node *array, char *at, const char *text, const char *end) {
    const svk_node *element = array->element;
    if (*text != '[' || !svk_is_number(element)) {
        return NULL;
    }
    text++;
    at += array->shift;
    for (size_t left = array->capacity; text; at += array->stride) {
        text = svk_quick_number(element, at, text, end);
        if (text && !--left) {
            return *text == ']' ? text + 1 : NULL;
        }
        text = text ? svk_quick_comma(text) : NULL;
    }
    return NULL;
}

const char *svk_quick_numbers(const svk_node *list, char *at, size_t room, size_t *count,
                              const char *text, const char *end) {
    const svk_node element = *list->element; /* A copy, which no store can alias. */
    size_t stride = list->stride;
    size_t done = 0;
    for (at += list->shift; done < room; done++, at += stride) {
        const char *next = svk_quick_number(&element, at, text, end);
        next = next ? svk_quick_comma(next) : NULL;
        if (!next || ((unsigned)(*next - '-') > '9' - '-' && *next != '"') || *next == '/') {
            break;
        }
        text = next;
    }
    *count += done;
    return text;
}
