/* What the JSON reader's files share. */
#ifndef SVK_JSON_READING_H
#define SVK_JSON_READING_H

#include "json/leaves.h"
#include "json/reader.h"

/* Any value, with no shortcut tried first. */
bool svk_json_read_other(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at);

/* An object with the record's fields from `first` on. */
bool svk_json_read_struct(svk_pass *pass, svk_scanner *s, const svk_node *record, char *at,
                          size_t first);

/* Reads the value at `text`, and returns its end; or NULL. The scanner's own place is not kept up.
 */
SVK_INLINE const char *svk_json_read_at(svk_pass *pass, svk_scanner *s, const svk_node *node,
                                        char *at, const char *text) {
    const char *stop = NULL;
    if (svk_is_number(node)) {
        stop = svk_quick_number(node, at, text, s->end);
    } else if (node->kind == SVK_BOOL) {
        stop = svk_quick_bool(at, text);
    } else if (node->kind == SVK_ENUM || node->kind == SVK_TEXT) {
        stop = node->storage == SVK_FIXED ? svk_quick_string(node, at, text) : NULL;
    } else if (node->spread && pass->depth < pass->env->limits.depth &&
               !(pass->migrating && pass->migrating[node->number])) {
        stop = svk_quick_spread(node, at, text, s->end);
    }
    if (SVK_LIKELY(stop)) {
        return stop;
    }
    s->at = text;
    return svk_json_read_other(pass, s, node, at) ? s->at : NULL;
}

/* Consumes an opening bracket, and gives its offset. */
SVK_INLINE bool svk_json_open(svk_pass *pass, svk_scanner *s, char bracket, uint64_t *offset) {
    svk_token token;
    if (SVK_LIKELY(*s->at == bracket && s->depth < s->depth_limit)) {
        *offset = svk_scan_offset(s);
        s->at++;
        s->depth++;
        return true;
    }
    if (!svk_scan_token(s, &token)) {
        return false;
    }
    *offset = token.offset;
    if (token.kind != (bracket == '{' ? SVK_TOKEN_OBJECT : SVK_TOKEN_ARRAY)) {
        svk_json_mismatch(pass, s, &token, bracket == '{' ? "an object" : "a list");
        return false;
    }
    return true;
}

/* As svk_scan_next. */
SVK_INLINE int svk_json_next(svk_scanner *s, char close, bool first) {
    if (*s->at == close) {
        s->at++;
        s->depth--;
        return 0;
    }
    const char *item = first ? svk_quick_space(s->at) : svk_quick_comma(s->at);
    if (SVK_LIKELY(item && *item > ' ' && *item != close && *item != '/')) {
        s->at = item;
        return 1;
    }
    return svk_scan_next(s, close, first);
}

#endif
