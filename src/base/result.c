#include "base/result.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

savekit_result *svk_result_begin(savekit_result *result, savekit_result *spare) {
    result = result ? result : spare;
    memset(result, 0, sizeof *result);
    return result;
}

/* Appends whole characters while they fit, and returns how much of `text` did. */
static size_t append_printable(char *out, size_t capacity, const char *text, size_t length) {
    size_t used = strlen(out);
    size_t at = 0;
    while (at < length) {
        size_t size = svk_utf8_printable(text + at, length - at);
        if (used + (size ? size : 4) >= capacity) {
            break;
        }
        if (size) {
            memcpy(out + used, text + at, size);
            used += size;
            at += size;
        } else {
            used += (size_t)snprintf(out + used, 5, "\\x%02X", (unsigned char)text[at++]);
        }
    }
    out[used] = '\0';
    return at;
}

void svk_quote_into(char *out, size_t capacity, const char *text, size_t length) {
    out[0] = '\0';
    if (append_printable(out, capacity - 3, text, length) < length) {
        memcpy(out + strlen(out), "...", 4);
    }
}

const char *svk_quote(svk_excerpt *excerpt, const char *text, size_t length) {
    svk_quote_into(excerpt->text, sizeof excerpt->text, text, length);
    return excerpt->text;
}

savekit_status svk_result_end(savekit_result *result, const char *subject) {
    if (result->status == SAVEKIT_OK) {
        return SAVEKIT_OK;
    }
    char position[64] = "";
    if (result->line) {
        (void)snprintf(position, sizeof position, " (line %" PRIu64 ", column %" PRIu64 ")",
                       result->line, result->column);
    }
    char message[sizeof result->message] = "";
    size_t room = sizeof message - strlen(position);
    const char *prefixes[] = {subject, result->path};
    for (size_t i = 0; i < SVK_COUNT(prefixes); i++) {
        if (prefixes[i] && *prefixes[i]) {
            /* Leave the reason its share, however long the names are. */
            append_printable(message, svk_min(strlen(message) + 140, room), prefixes[i],
                             strlen(prefixes[i]));
            append_printable(message, room, ": ", 2);
        }
    }
    append_printable(message, room, result->message, strlen(result->message));
    append_printable(message, sizeof message, position, strlen(position));
    memcpy(result->message, message, sizeof message);
    return result->status;
}

SAVEKIT_PRINTF_(3, 0)
static void set_reason(savekit_result *result, savekit_status status, const char *format,
                       va_list arguments) {
    /* An argument may be the result's own message. */
    char reason[sizeof result->message] = "";
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    memcpy(result->message, reason, sizeof reason);
    result->status = status;
    result->path[0] = '\0';
    result->line = result->column = 0;
}

void svk_set_failure(savekit_result *result, savekit_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_reason(result, status, format, arguments);
    va_end(arguments);
}

bool savekit_fail(savekit_result *result, const char *format, ...) {
    if (result) {
        va_list arguments;
        va_start(arguments, format);
        set_reason(result, SAVEKIT_INVALID, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool svk_is_verdict(savekit_status status) {
    return status == SAVEKIT_OK || status == SAVEKIT_DAMAGED || status == SAVEKIT_INVALID ||
           status == SAVEKIT_TOO_NEW || status == SAVEKIT_TOO_OLD || status == SAVEKIT_TOO_BIG;
}

void svk_blame(savekit_result *result, const char *callback) {
    if (result->status == SAVEKIT_OK) {
        svk_set_failure(result, SAVEKIT_INVALID, "%s refused it and gave no reason", callback);
    }
}

bool svk_excuse_invalid(savekit_result *result) {
    if (result->status != SAVEKIT_INVALID) {
        return false;
    }
    svk_set_failure(result, SAVEKIT_OK, "%s", "");
    return true;
}

/* A path that grows too long keeps its inner end, behind "...". */
static void prepend_step(savekit_result *result, const char *step) {
    char *path = result->path;
    size_t length = strlen(path);
    if (strncmp(path, "...", 3) == 0) {
        return;
    }
    size_t dot = length && path[0] != '[';
    if (strlen(step) + dot + length + 4 > sizeof result->path) {
        step = "...";
        dot = 0;
    }
    size_t size = strlen(step);
    memmove(path + size + dot, path, length + 1);
    memmove(path, step, size);
    if (dot) {
        path[size] = '.';
    }
}

void svk_prepend_key(savekit_result *result, const char *key, size_t length) {
    svk_excerpt excerpt;
    prepend_step(result, length ? svk_quote(&excerpt, key, length) : "\"\"");
}

void svk_set_too_many(const svk_env *env, savekit_result *result) {
    svk_set_failure(result, SAVEKIT_TOO_BIG, "more than %lu elements (limits.count)",
                    (unsigned long)env->limits.count);
}

void svk_set_too_deep(const svk_env *env, savekit_result *result) {
    svk_set_failure(result, SAVEKIT_TOO_BIG, "nested more than %lu deep (limits.depth)",
                    (unsigned long)env->limits.depth);
}

void svk_set_over_memory(const svk_env *env, savekit_result *result) {
    svk_set_failure(result, SAVEKIT_TOO_BIG,
                    "the state takes more than %" PRIu64 " bytes (limits.memory)",
                    env->limits.memory);
}

void svk_set_repeated_key(savekit_result *result, savekit_status status, svk_text key) {
    svk_set_failure(result, status, "the key is there twice");
    svk_prepend_key(result, key.data, key.length);
}

void svk_prepend_index(savekit_result *result, uint64_t index) {
    char step[24];
    (void)snprintf(step, sizeof step, "[%" PRIu64 "]", index);
    prepend_step(result, step);
}

const char *savekit_status_name(savekit_status status) {
    static const char names[][12] = {
        "OK",       "EMPTY", "DAMAGED",   "INVALID", "TOO_NEW",     "TOO_OLD", "TOO_BIG",   "BUSY",
        "NO_SPACE", "IO",    "NO_MEMORY", "MISUSE",  "UNCONFIRMED", "PENDING", "SUPERSEDED"};
    return (size_t)status < SVK_COUNT(names) ? names[status] : "UNKNOWN";
}
