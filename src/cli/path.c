#include "cli/path.h"

#include "base/number.h"
#include "base/utf8.h"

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
    svk_token token;
    bool done =
        (svk_scanner_open(&scanner, env, &source, result) && svk_scan_token(&scanner, &token)) ||
        bad_path(result);
    if (done) {
        text->data = svk_arena_text(env, texts, token.text.data, token.text.length);
        text->length = token.text.length;
        *path += svk_scan_offset(&scanner);
        done = text->data || svk_no_memory(result);
    }
    svk_scanner_close(&scanner);
    return done;
}

/* A JSON string, or else the text before any of `stops`. */
static bool read_word(const svk_env *env, const char **path, const char *stops, svk_text *text,
                      svk_arena *texts, savekit_result *result) {
    if (**path == '"') {
        return read_quoted(env, path, text, texts, result);
    }
    *text = (svk_text){*path, strcspn(*path, stops)};
    *path += text->length;
    return text->length || bad_path(result);
}

bool path_read(const svk_env *env, const char **path, path_step *step, svk_arena *texts,
               savekit_result *result) {
    *step = (path_step){.kind = STEP_KEY};
    if (**path != '[') {
        *path += **path == '.';
        return read_word(env, path, ".[", &step->key, texts, result);
    }
    const char *inside = ++*path;
    if (!read_word(env, path, "=]", &step->key, texts, result)) {
        return false;
    }
    if (**path == '=') {
        step->kind = STEP_ID;
        ++*path;
        if (!read_word(env, path, "]", &step->id, texts, result)) {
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

static void print_word(svk_printer *printer, svk_text text) {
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
        svk_print_raw(printer, ".", last->outer ? 1 : 0);
        print_word(printer, last->key);
        return;
    }
    svk_print_raw(printer, "[", 1);
    if (last->kind == STEP_INDEX) {
        printer->at = svk_write_uint(printer->at, last->index);
    } else {
        print_word(printer, last->key);
    }
    if (last->kind == STEP_ID) {
        svk_print_raw(printer, "=", 1);
        print_word(printer, last->id);
    }
    svk_print_raw(printer, "]", 1);
}
