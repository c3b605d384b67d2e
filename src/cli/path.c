#include "cli/path.h"

#include "base/utf8.h"
#include "value/value.h"

#include <stdlib.h>

static const char punctuation[] = ".[]=\"";

static bool bad_path(savekit_result *result) {
    return svk_fail(result, SAVEKIT_MISUSE,
                    "a path looks like hero.bag[2].name, actors[id=7] or stats[\"max.hp\"]");
}

static bool read_quoted(const svk_env *env, const char **path, svk_text *text, svk_arena *texts,
                        savekit_result *result) {
    svk_source source = svk_memory_source(*path, strlen(*path));
    svk_scanner scanner;
    svk_value string = {0};
    bool read = svk_scanner_open(&scanner, env, &source, result) &&
                svk_value_read(&scanner, texts, &string);
    *path += svk_scan_offset(&scanner);
    svk_scanner_close(&scanner);
    if (!read && result->status == SAVEKIT_DAMAGED) {
        return bad_path(result);
    }
    *text = svk_value_text(&string);
    return read;
}

/* A JSON string, or else the text before any of `stops`. */
static bool read_name(const svk_env *env, const char **path, const char *stops, svk_text *text,
                      svk_arena *texts, savekit_result *result) {
    if (**path == '"') {
        return read_quoted(env, path, text, texts, result);
    }
    *text = (svk_text){*path, strcspn(*path, stops)};
    if (!text->length) {
        return bad_path(result);
    }
    *path += text->length;
    return true;
}

bool path_is_empty(const char *path) {
    return !*path || strcmp(path, ".") == 0;
}

bool path_read(const svk_env *env, const char **path, path_step *step, svk_arena *texts,
               savekit_result *result) {
    *step = (path_step){.kind = STEP_KEY};
    if (**path != '[') {
        *path += **path == '.';
        return read_name(env, path, ".[", &step->key, texts, result);
    }
    const char *inside = ++*path;
    if (!read_name(env, path, "=]", &step->key, texts, result)) {
        return false;
    }
    if (**path == '=') {
        step->kind = STEP_ID;
        ++*path;
        if (!read_name(env, path, "]", &step->id, texts, result)) {
            return false;
        }
    } else if (*inside != '"') {
        step->kind = STEP_INDEX;
        step->index = strtoull(inside, NULL, 10);
        if (strspn(inside, "0123456789") != step->key.length) {
            return bad_path(result);
        }
    }
    if (**path != ']') {
        return bad_path(result);
    }
    ++*path;
    return true;
}

static bool is_bare(svk_text text) {
    for (size_t at = 0, size = 0; at < text.length; at += size) {
        size = svk_utf8_printable(text.data + at, text.length - at);
        if (!size || strchr(punctuation, text.data[at])) {
            return false;
        }
    }
    return text.length > 0;
}

static void print_name(svk_printer *printer, svk_text text) {
    if (is_bare(text)) {
        svk_print_raw(printer, text.data, text.length);
    } else {
        svk_print_string(printer, text);
    }
}

void path_print(const path_step *last, svk_printer *printer) {
    if (last->outer) {
        path_print(last->outer, printer);
    }
    if (last->kind == STEP_KEY && is_bare(last->key)) {
        svk_print_word(printer, last->outer ? "." : "");
        print_name(printer, last->key);
        return;
    }
    svk_print_word(printer, "[");
    if (last->kind == STEP_INDEX) {
        printer->at = svk_write_uint(printer->at, last->index);
    } else {
        print_name(printer, last->key);
    }
    if (last->kind == STEP_ID) {
        svk_print_word(printer, "=");
        print_name(printer, last->id);
    }
    svk_print_word(printer, "]");
}
