#include "text/printer.h"

#include "base/result.h"
#include "base/utf8.h"

enum { FIRST_PRINT_BUFFER = 4000, LARGEST_PRINT_BUFFER = 256 * 1024, MOST_INDENT = 64 };

static void aim_printer(svk_printer *printer, size_t used) {
    printer->at = printer->buffer.data + used;
    printer->limit = printer->buffer.data + printer->buffer.capacity - SVK_PRINT_ROOM;
}

bool svk_printer_open(svk_printer *printer, const svk_env *env, svk_sink *sink,
                      savekit_result *result) {
    *printer = (svk_printer){.env = env, .sink = sink, .result = result};
    if (!svk_buffer_reserve(env, &printer->buffer, FIRST_PRINT_BUFFER)) {
        return svk_no_memory(result);
    }
    aim_printer(printer, 0);
    return true;
}

void svk_printer_close(svk_printer *printer) {
    svk_buffer_free(printer->env, &printer->buffer);
}

bool svk_printer_drain(svk_printer *printer) {
    size_t used = (size_t)(printer->at - printer->buffer.data);
    if (!printer->failed && used) {
        printer->failed =
            !printer->sink->write(printer->sink, printer->buffer.data, used, printer->result);
    }
    aim_printer(printer, 0);
    return !printer->failed;
}

bool svk_printer_flush(svk_printer *printer) {
    svk_buffer *buffer = &printer->buffer;
    size_t used = (size_t)(printer->at - buffer->data);
    if (printer->failed || printer->at <= printer->limit ||
        (printer->sink && buffer->capacity >= LARGEST_PRINT_BUFFER)) {
        return (!printer->sink && !printer->failed) || svk_printer_drain(printer);
    }
    buffer->size = used;
    if (!printer->sink && used > printer->env->limits.file_size) {
        printer->failed = !svk_fail(printer->result, SAVEKIT_TOO_BIG,
                                    "as JSON it is larger than limits.file_size");
    } else if (!svk_buffer_grow(printer->env, buffer,
                                printer->sink ? LARGEST_PRINT_BUFFER - used
                                              : used + SVK_PRINT_ROOM)) {
        printer->failed = !svk_no_memory(printer->result);
    }
    aim_printer(printer, printer->failed ? 0 : used);
    return !printer->failed;
}

bool svk_printer_take(svk_printer *printer, svk_text *text) {
    svk_print_room(printer);
    memset(printer->at, 0, SVK_SCAN_PADDING);
    *text = (svk_text){printer->buffer.data, (size_t)(printer->at - printer->buffer.data)};
    aim_printer(printer, 0);
    return !printer->failed;
}

void svk_print_raw(svk_printer *printer, const char *text, size_t length) {
    while (length && !printer->failed) {
        svk_print_room(printer);
        size_t size = svk_min(length, (size_t)(printer->limit + SVK_PRINT_ROOM - printer->at));
        memcpy(printer->at, text, size);
        printer->at += size;
        text += size;
        length -= size;
    }
    svk_print_room(printer);
}

static char *print_escape(char *out, const char *in, size_t size) {
    static const char meanings[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    const char *meaning = memchr(meanings, *in, sizeof meanings - 1);
    *out++ = '\\';
    if (meaning) {
        *out++ = letters[meaning - meanings];
        return out;
    }
    unsigned unit = size ? (unsigned char)in[size - 1] : 0xDC00U | (unsigned char)*in;
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) {
        *out++ = "0123456789abcdef"[unit >> shift & 15];
    }
    return out;
}

void svk_print_string(svk_printer *printer, svk_text text) {
    const char *in = text.data;
    const char *end = in + text.length;
    svk_print_room(printer);
    char *out = printer->at;
    *out++ = '"';
    while (in < end) {
        if (SVK_UNLIKELY(out > printer->limit)) {
            printer->at = out;
            (void)svk_printer_flush(printer);
            out = printer->at;
        }
        size_t size = svk_copy_plain(out, in, (size_t)(end - in));
        in += size;
        out += size;
        if (size == 16 || in == end) {
            continue;
        }
        size = *in == '"' || *in == '\\' ? 0 : svk_utf8_printable(in, (size_t)(end - in));
        if (size) {
            for (; size; size--) {
                *out++ = *in++;
            }
        } else {
            size = svk_utf8_size(in, (size_t)(end - in));
            out = print_escape(out, in, size);
            in += size ? size : 1;
        }
    }
    *out++ = '"';
    printer->at = out;
}

void svk_print_base64(svk_printer *printer, const void *data, size_t size) {
    enum { PIECE = (SVK_PRINT_ROOM - 8) / 4 * 3 };
    const char *in = data;
    svk_print_raw(printer, "\"", 1);
    for (size_t done = 0; done < size && !printer->failed; done += PIECE) {
        size_t piece = svk_min(size - done, PIECE);
        svk_print_room(printer);
        svk_base64_encode(printer->at, in + done, piece);
        printer->at += svk_base64_length(piece);
    }
    svk_print_raw(printer, "\"", 1);
}

void svk_print_line(svk_printer *printer) {
    size_t width = 2 * svk_min(printer->indent, MOST_INDENT);
    char *at = printer->at;
    *at++ = '\n';
    for (size_t done = 0; done < width; done += 16) {
        memset(at + done, ' ', 16);
    }
    printer->at = at + width;
}

void svk_print_key(svk_printer *printer, svk_text key) {
    svk_print_item(printer);
    svk_print_string(printer, key);
    svk_print_raw(printer, ": ", 2 - printer->tight);
}

bool svk_json_copy(svk_scanner *scanner, svk_printer *printer) {
    svk_token token;
    if (!svk_scan_token(scanner, &token)) {
        return false;
    }
    if (token.kind > SVK_TOKEN_ARRAY) {
        if (token.kind == SVK_TOKEN_STRING || token.kind == SVK_TOKEN_NONFINITE) {
            svk_print_string(printer, token.text);
        } else {
            svk_print_raw(printer, token.text.data, token.text.length);
        }
        return !printer->failed;
    }
    bool object = token.kind == SVK_TOKEN_OBJECT;
    char close = object ? '}' : ']';
    int more = svk_scan_next(scanner, close, true);
    bool scalars = !object && more > 0 && *scanner->at != '{' && *scanner->at != '[';
    svk_print_open(printer, object ? '{' : '[', scalars);
    for (; more > 0; more = svk_scan_next(scanner, close, false)) {
        if (!object) {
            svk_print_item(printer);
        } else if (svk_scan_key(scanner, &token)) {
            svk_print_key(printer, token.text);
        } else {
            return false;
        }
        if (!svk_json_copy(scanner, printer)) {
            return false;
        }
    }
    if (more < 0) {
        return false;
    }
    svk_print_close(printer, close);
    return !printer->failed;
}

bool svk_print_json(svk_printer *printer, svk_text text) {
    svk_source source = svk_memory_source(text.data, text.length);
    svk_scanner scanner;
    bool copied = svk_scanner_open(&scanner, printer->env, &source, printer->result) &&
                  svk_json_copy(&scanner, printer);
    svk_scanner_close(&scanner);
    return copied;
}

bool svk_print_members_of(svk_printer *printer, const svk_source *source, const char *version_key) {
    svk_scanner scanner;
    svk_token token;
    bool opened = svk_scanner_open(&scanner, printer->env, source, printer->result) &&
                  svk_scan_token(&scanner, &token);
    int more = opened ? svk_scan_next(&scanner, '}', true) : -1;
    scanner.depth_limit = svk_json_deepest(printer->env);
    while (more > 0 && svk_scan_key(&scanner, &token)) {
        bool reserved = version_key && svk_json_is_reserved(token.text, version_key);
        if (!reserved) {
            svk_print_key(printer, token.text);
        }
        bool passed = reserved ? svk_scan_skip(&scanner) : svk_json_copy(&scanner, printer);
        more = passed ? svk_scan_next(&scanner, '}', false) : -1;
    }
    svk_scanner_close(&scanner);
    return more == 0;
}
