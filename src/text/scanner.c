#include "text/scanner.h"

#include "base/result.h"
#include "base/utf8.h"

enum {
    FIRST_WINDOW = 4096, /* Enough for a header or a summary. */
    USUAL_WINDOW = 96 * 1024
};

static SVK_COLD bool syntax_error(const svk_scanner *s, const char *reason) {
    svk_set_failure(s->result, SAVEKIT_DAMAGED, "%s", reason);
    return svk_scan_at(s, svk_scan_offset(s));
}

static SVK_COLD bool unexpected(const svk_scanner *s, int found, const char *expected) {
    if (found == SVK_SCAN_FAILED) {
        return false;
    }
    if (found == SVK_SCAN_END) {
        return syntax_error(s, "the file is cut short");
    }
    if (found == 0) {
        return syntax_error(s, "the file has zero bytes where text should be");
    }
    svk_excerpt excerpt;
    size_t size = svk_max(svk_utf8_size(s->at, (size_t)(s->end - s->at)), 1);
    const char *hint =
        found == '\'' || found >= 0x80 ? "; JSON takes only plain \" quotes and spaces" : "";
    svk_set_failure(s->result, SAVEKIT_DAMAGED, "expected %s, found '%s'%s", expected,
                    svk_quote(&excerpt, s->at, size), hint);
    return svk_scan_at(s, svk_scan_offset(s));
}

static uint64_t unread_size(const svk_scanner *s) {
    return s->source ? s->source->size - s->offset - (uint64_t)(s->end - s->start) : 0;
}

int svk_scan_refill(svk_scanner *s) {
    uint64_t unread = unread_size(s);
    if (!unread) {
        return 0;
    }
    uint64_t here = svk_scan_offset(s);
    uint64_t from = s->hold < here ? s->hold : here;
    size_t dropped = (size_t)(from - s->offset);
    size_t kept = (size_t)(s->end - s->start) - dropped;
    size_t wanted =
        !s->window.data ? FIRST_WINDOW : svk_max(USUAL_WINDOW - svk_min(kept, 4096), kept / 2);
    size_t size = unread < wanted ? (size_t)unread : wanted;
    if (dropped && s->window.data) {
        memmove(s->window.data, s->window.data + dropped, kept);
    }
    s->window.size = kept;
    bool room = svk_buffer_reserve(s->env, &s->window, size + SVK_SCAN_PADDING);
    if (!room) {
        (void)svk_no_memory(s->result);
        return -1;
    }
    if (!s->source->read(s->source, from + kept, s->window.data + kept, size, s->result)) {
        return -1;
    }
    memset(s->window.data + kept + size, 0, SVK_SCAN_PADDING);
    s->offset = from;
    s->start = s->window.data;
    s->at = s->start + (here - from);
    s->end = s->start + kept + size;
    return 1;
}

/* Brings `size` bytes into the window, or all that are left. */
static bool look_ahead(svk_scanner *s, size_t size) {
    int more = 1;
    while (more > 0 && (size_t)(s->end - s->at) < size) {
        more = svk_scan_refill(s);
    }
    return more >= 0;
}

void svk_scanner_over(svk_scanner *scanner, const svk_env *env, svk_text text,
                      savekit_result *result) {
    *scanner = (svk_scanner){.at = text.data,
                             .end = text.data + text.length,
                             .start = text.data,
                             .hold = UINT64_MAX,
                             .depth_limit = svk_json_depth(env),
                             .env = env,
                             .result = result};
}

bool svk_scanner_open(svk_scanner *scanner, const svk_env *env, const svk_source *source,
                      savekit_result *result) {
    static const char nothing[SVK_SCAN_PADDING] = {0};
    svk_scanner_over(scanner, env, (svk_text){nothing, 0}, result);
    scanner->source = source;
    if (!source->size) {
        return svk_fail(result, SAVEKIT_DAMAGED, "the file is empty");
    }
    if (!look_ahead(scanner, 4)) {
        return false;
    }
    const char *at = scanner->at;
    if (memcmp(at, "\xFF\xFE", 2) == 0 || memcmp(at, "\xFE\xFF", 2) == 0 ||
        (source->size >= 4 && (memcmp(at, "{", 2) == 0 || memcmp(at, "\0{", 2) == 0))) {
        return svk_fail(result, SAVEKIT_DAMAGED, "the file is UTF-16 or UTF-32; save it as UTF-8");
    }
    scanner->at += memcmp(at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return true;
}

void svk_scanner_close(svk_scanner *scanner) {
    svk_buffer_free(scanner->env, &scanner->window);
    svk_buffer_free(scanner->env, &scanner->text);
    svk_buffer_free(scanner->env, &scanner->spare);
}

static bool skip_comment(svk_scanner *s) {
    bool block = s->at[1] == '*';
    s->lenient = true;
    for (s->at += 2;; s->at++) {
        if (!look_ahead(s, 2)) {
            return false;
        }
        if (s->at == s->end) {
            return !block || syntax_error(s, "a comment is never closed");
        }
        if (block ? s->at[0] == '*' && s->at[1] == '/' : *s->at == '\n' || *s->at == '\r') {
            s->at += block ? 2 : 1;
            return true;
        }
    }
}

int svk_scan_peek(svk_scanner *s) {
    for (;;) {
        const char *at = s->at;
        while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t') {
            at++;
        }
        s->at = at;
        if (SVK_LIKELY(*at && *at != '/')) {
            return (unsigned char)*at;
        }
        if (at == s->end) {
            int more = svk_scan_refill(s);
            if (more <= 0) {
                return more ? SVK_SCAN_FAILED : SVK_SCAN_END;
            }
            continue;
        }
        if (!look_ahead(s, 2)) {
            return SVK_SCAN_FAILED;
        }
        if (*s->at != '/' || (s->at[1] != '/' && s->at[1] != '*')) {
            return *s->at;
        }
        if (!skip_comment(s)) {
            return SVK_SCAN_FAILED;
        }
    }
}

SVK_INLINE int peek_quickly(svk_scanner *s) {
    const char *at = s->at + (*s->at == ' ');
    if (SVK_LIKELY((unsigned char)*at > ' ' && *at != '/')) {
        s->at = at;
        return (unsigned char)*at;
    }
    return svk_scan_peek(s);
}

/* The value of \uXXXX, or more than 0xFFFF. */
static uint32_t code_unit(const char *at) {
    uint32_t unit = at[0] == '\\' && at[1] == 'u' ? 0 : 1;
    for (int i = 2; i < 6; i++) {
        uint32_t digit = (uint32_t)(unsigned char)at[i] - '0';
        uint32_t letter = ((uint32_t)(unsigned char)at[i] | 0x20) - 'a';
        unit = digit < 10 ? unit << 4 | digit : letter < 6 ? unit << 4 | (letter + 10) : 0x10000;
    }
    return unit;
}

static size_t encode_utf8(char *out, uint32_t point) {
    size_t size =
        1 + (size_t)(point >= 0x80) + (size_t)(point >= 0x800) + (size_t)(point >= 0x10000);
    for (size_t i = size - 1; i > 0; i--, point >>= 6) {
        out[i] = (char)(0x80 | (point & 0x3F));
    }
    out[0] = (char)(size == 1 ? point : (0xFF00U >> size & 0xFF) | point);
    return size;
}

/* Reads the escape at `s->at` into `out`, and returns how many bytes it stands for, or 0. */
static size_t read_escape(svk_scanner *s, char *out) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, s->at[1], sizeof letters - 1);
    if (letter) {
        *out = meanings[letter - letters];
        s->at += 2;
        return 1;
    }
    uint32_t unit = code_unit(s->at);
    uint32_t low = code_unit(s->at + 6);
    if (unit >= 0xD800 && unit < 0xDC00 && low >= 0xDC00 && low < 0xE000) {
        s->at += 12;
        return encode_utf8(out, 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00));
    }
    if (unit >= 0xDC80 && unit <= 0xDCFF) { /* A byte that was not UTF-8. */
        *out = (char)(unit & 0xFF);
        s->at += 6;
        return 1;
    }
    if (unit > 0xFFFF || (unit >= 0xD800 && unit < 0xE000)) {
        (void)syntax_error(s, s->end - s->at < 2 ? "the file is cut short"
                              : unit > 0xFFFF
                                  ? "bad escape in a string; a backslash is written \\\\"
                                  : "half of a surrogate pair in a string");
        return 0;
    }
    s->at += 6;
    return encode_utf8(out, unit);
}

/* Passes plain bytes and whole UTF-8 characters. */
SVK_INLINE const char *pass_literal_text(const char *at) {
    for (;;) {
        at = svk_scan_plain(at);
        if (SVK_LIKELY((unsigned char)*at < 0x80)) {
            return at;
        }
        do {
            size_t size = svk_utf8_size(at, 4);
            if (!size) {
                return at;
            }
            at += size;
        } while ((unsigned char)*at >= 0x80);
    }
}

/* A string with escapes, or one that the window cuts. `stop` ends its first literal run. */
static SVK_NOINLINE bool assemble_string(svk_scanner *s, const char *stop, svk_text *text) {
    enum { LONGEST_ESCAPE = 12 };
    s->text.size = 0;
    for (;; stop = pass_literal_text(s->at)) {
        size_t size = (size_t)(stop - s->at);
        if (!svk_buffer_reserve(s->env, &s->text, size + SVK_SCAN_PADDING)) {
            return svk_no_memory(s->result);
        }
        memcpy(s->text.data + s->text.size, s->at, size);
        s->text.size += size;
        s->at = stop;
        if (s->end - stop < LONGEST_ESCAPE && unread_size(s)) {
            if (svk_scan_refill(s) < 0) {
                return false;
            }
        } else if (*stop == '"') {
            s->at++;
            memset(s->text.data + s->text.size, 0, SVK_SCAN_PADDING);
            *text = (svk_text){s->text.data, s->text.size};
            return true;
        } else if (*stop == '\\') {
            size = read_escape(s, s->text.data + s->text.size);
            if (!size) {
                return false;
            }
            s->text.size += size;
        } else if (!*stop || (s->end - stop < 4 && !memchr(stop, '"', (size_t)(s->end - stop)))) {
            return unexpected(s, stop == s->end || *stop ? SVK_SCAN_END : 0, "");
        } else {
            return syntax_error(s, (unsigned char)*stop >= 0x80
                                       ? "the text is not UTF-8; save the file as UTF-8"
                                       : "a string is not closed, or has a raw control character");
        }
    }
}

SVK_INLINE bool scan_string(svk_scanner *s, svk_token *token) {
    const char *start = ++s->at;
    const char *stop = pass_literal_text(start);
    token->kind = SVK_TOKEN_STRING;
    if (SVK_UNLIKELY(*stop != '"')) {
        return assemble_string(s, stop, &token->text);
    }
    token->text = (svk_text){start, (size_t)(stop - start)};
    s->at = stop + 1;
    return true;
}

SVK_INLINE const char *pass_digits(const char *at) {
    while ((unsigned)(*at - '0') < 10) {
        at++;
    }
    return at;
}

/* The end of the number at `at`, or NULL. */
SVK_INLINE const char *pass_number(const char *at) {
    const char *digits = at + (*at == '-');
    at = *digits == '0' ? digits + 1 : pass_digits(digits);
    if (at > digits && *at == '.') {
        digits = at + 1;
        at = pass_digits(digits);
    }
    if (at > digits && (*at | 0x20) == 'e') {
        digits = at + 1 + (at[1] == '-' || at[1] == '+');
        at = pass_digits(digits);
    }
    return at > digits ? at : NULL;
}

SVK_INLINE bool is_word_byte(char byte) {
    return (unsigned)(byte - '0') < 10 || (unsigned)((byte | 0x20) - 'a') < 26 || byte == '-' ||
           byte == '+' || byte == '.';
}

static bool scan_word(svk_scanner *s, int first, svk_token *token) {
    size_t length = 0;
    for (int more = 1; more;) {
        while (is_word_byte(s->at[length])) {
            length++;
        }
        more = s->at + length == s->end ? svk_scan_refill(s) : 0;
        if (more < 0) {
            return false;
        }
    }
    uint64_t ignored = 0;
    svk_text word = token->text = (svk_text){s->at, length};
    if (!length) {
        return unexpected(s, first, "a value");
    }
    if (svk_text_is(word, "true")) {
        token->kind = SVK_TOKEN_TRUE;
    } else if (svk_text_is(word, "false")) {
        token->kind = SVK_TOKEN_FALSE;
    } else if (svk_text_is(word, "null")) {
        token->kind = SVK_TOKEN_NULL;
    } else if (pass_number(s->at) == s->at + length) {
        token->kind = SVK_TOKEN_NUMBER;
    } else if (svk_nonfinite_value(word, &ignored, sizeof(double))) {
        token->kind = SVK_TOKEN_NONFINITE;
        s->lenient = true;
    } else if (s->at + length == s->end && s->depth) {
        return unexpected(s, SVK_SCAN_END, "");
    } else {
        svk_excerpt excerpt;
        svk_set_failure(s->result, SAVEKIT_DAMAGED,
                        "'%s' is not a JSON number, true, false or null",
                        svk_quote(&excerpt, word.data, length));
        return svk_scan_at(s, token->offset);
    }
    s->at += length;
    return true;
}

SVK_INLINE bool scan_token(svk_scanner *s, svk_token *token) {
    int first = peek_quickly(s);
    if (SVK_UNLIKELY(first < 0)) {
        return unexpected(s, first, "a value");
    }
    token->offset = svk_scan_offset(s);
    if (first == '"') {
        return scan_string(s, token);
    }
    if (first == '{' || first == '[') {
        if (++s->depth > s->depth_limit) {
            svk_set_too_deep(s->env, s->result);
            return svk_scan_at(s, token->offset);
        }
        token->kind = first == '{' ? SVK_TOKEN_OBJECT : SVK_TOKEN_ARRAY;
        token->text = (svk_text){s->at++, 1};
        return true;
    }
    const char *stop = pass_number(s->at);
    if (stop && (*stop == ',' || *stop == '}' || *stop == ']' || *stop == '\n')) {
        token->kind = SVK_TOKEN_NUMBER;
        token->text = (svk_text){s->at, (size_t)(stop - s->at)};
        s->at = stop;
        return true;
    }
    return scan_word(s, first, token);
}

SVK_INLINE int scan_next(svk_scanner *s, char close, bool first) {
    int found = peek_quickly(s);
    if (!first && found != close) {
        if (SVK_UNLIKELY(found != ',')) {
            (void)unexpected(s, found, close == '}' ? "',' or '}'" : "',' or ']'");
            return -1;
        }
        s->at++;
        found = peek_quickly(s);
        if (SVK_UNLIKELY(found == close)) {
            s->lenient = true;
        }
    }
    if (found == close) {
        s->at++;
        s->depth--;
        return 0;
    }
    if (SVK_UNLIKELY(found < 0)) {
        (void)unexpected(s, found, "");
        return -1;
    }
    return 1;
}

SVK_INLINE bool scan_key(svk_scanner *s, svk_token *key) {
    int found = peek_quickly(s);
    if (SVK_UNLIKELY(found != '"')) {
        return unexpected(s, found, "a key in double quotes");
    }
    key->offset = svk_scan_offset(s);
    if (!scan_string(s, key)) {
        return false;
    }
    if (SVK_UNLIKELY(*s->at != ':')) {
        /* The window may move before the colon turns up. */
        if (key->text.data != s->text.data) {
            s->text.size = 0;
            if (!svk_buffer_reserve(s->env, &s->text, key->text.length + SVK_SCAN_PADDING)) {
                return svk_no_memory(s->result);
            }
            memset(s->text.data + key->text.length, 0, SVK_SCAN_PADDING);
            key->text.data = memcpy(s->text.data, key->text.data, key->text.length);
        }
        found = svk_scan_peek(s);
        if (found != ':') {
            return unexpected(s, found, "':'");
        }
    }
    s->at++;
    return true;
}

bool svk_scan_token(svk_scanner *scanner, svk_token *token) {
    return scan_token(scanner, token);
}

int svk_scan_next(svk_scanner *scanner, char close, bool first) {
    return scan_next(scanner, close, first);
}

bool svk_scan_key(svk_scanner *scanner, svk_token *key) {
    return scan_key(scanner, key);
}

bool svk_scan_skip_rest(svk_scanner *scanner, const svk_token *token) {
    if (token->kind > SVK_TOKEN_ARRAY) {
        return true;
    }
    char close = token->kind == SVK_TOKEN_OBJECT ? '}' : ']';
    int more = scan_next(scanner, close, true);
    for (; more > 0; more = scan_next(scanner, close, false)) {
        svk_token item;
        if ((close == '}' && !scan_key(scanner, &item)) || !scan_token(scanner, &item) ||
            (item.kind <= SVK_TOKEN_ARRAY && !svk_scan_skip_rest(scanner, &item))) {
            return false;
        }
    }
    return more == 0;
}

bool svk_scan_skip(svk_scanner *scanner) {
    svk_token token;
    return svk_scan_token(scanner, &token) && svk_scan_skip_rest(scanner, &token);
}

bool svk_scan_finish(svk_scanner *scanner) {
    int found = svk_scan_peek(scanner);
    return found == SVK_SCAN_END || unexpected(scanner, found, "the end of the file");
}
