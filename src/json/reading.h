/* What the JSON reader's files share. They call each other as JSON's values nest. */
#ifndef SVK_JSON_READING_H
#define SVK_JSON_READING_H

#include "state/put.h"
#include "json/reader.h"
#include "json/shortcuts.h"

/* Any value, with no shortcut tried first. */
bool svk_json_read_other(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at);

/* An object with the record's fields from `first` on. */
bool svk_json_read_struct(svk_pass *pass, svk_scanner *s, const svk_node *record, char *at,
                          size_t first);

bool svk_json_read_areas(svk_pass *pass, svk_scanner *s, char *at);

/* Reads the object of an area's JSON, and gives its ticket (state/shelf.h). */
bool svk_json_shelve_area(svk_pass *pass, svk_scanner *s, svk_value *ticket);

/* The value of an UPGRADE node. With `version_key`, it is the whole save. */
bool svk_json_read_upgrade(svk_pass *pass, svk_scanner *s, const svk_node *node, char *at,
                           const char *version_key);

/* A whole save's object, as this record. */
bool svk_json_read_save(svk_pass *pass, svk_scanner *s, const svk_node *record, char *at,
                        const char *version_key);

/* Consumes an opening bracket of this kind, and gives its offset; or says what was expected. */
bool svk_json_open_as(svk_pass *pass, svk_scanner *s, svk_token_kind kind, const char *expected,
                      uint64_t *offset);

/* Reads the value at `text`, and returns its end; or NULL. The scanner's own place is not kept up.
 */
SVK_INLINE const char *svk_json_read_at(svk_pass *pass, svk_scanner *s, const svk_node *node,
                                        char *at, const char *text) {
    const char *stop = NULL;
    if (svk_is_number(node)) {
        stop = svk_quick_number(node, at, text, s->end);
    } else if (node->kind == SVK_BOOL) {
        stop = svk_quick_bool(at, text);
    } else if (node->kind == SVK_ENUM || (node->kind == SVK_TEXT && node->held.shortcut)) {
        stop = svk_quick_string(node, at, text);
    } else if (node->is_short_array && pass->depth < pass->env->limits.depth) {
        stop = svk_quick_short_array(node, at, text, s->end);
    }
    if (SVK_LIKELY(stop)) {
        return stop;
    }
    s->at = text;
    return svk_json_read_other(pass, s, node, at) ? s->at : NULL;
}

/* As svk_json_open_as, for a struct, a map or a list. */
SVK_INLINE bool svk_json_open(svk_pass *pass, svk_scanner *s, char bracket, uint64_t *offset) {
    if (SVK_LIKELY(*s->at == bracket && s->depth < s->depth_limit)) {
        *offset = svk_scan_offset(s);
        s->at++;
        s->depth++;
        return true;
    }
    return bracket == '{' ? svk_json_open_as(pass, s, SVK_TOKEN_OBJECT, "an object", offset)
                          : svk_json_open_as(pass, s, SVK_TOKEN_ARRAY, "a list", offset);
}

#endif
