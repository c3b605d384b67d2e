#include "json/head.h"

#include "base/number.h"
#include "base/result.h"

#include <limits.h>

/* A rescue file has a format of its own, because it can hold values that no other save can. */
enum { JSON_FORMAT = 1, JSON_RESCUE_FORMAT = 2 };

static void print_whole_member(svk_printer *printer, const char *key, uint64_t value) {
    svk_print_key(printer, svk_text_of(key));
    printer->at = svk_write_uint(printer->at, value);
}

static void print_text_member(svk_printer *printer, const char *key, const char *text) {
    svk_print_key(printer, svk_text_of(key));
    svk_print_string(printer, svk_text_of(text));
}

static void print_stamp(svk_printer *printer, const svk_stamp *stamp) {
    print_whole_member(printer, "generation", stamp->generation);
    svk_print_key(printer, svk_text_of("saved_at"));
    printer->at = svk_write_int(printer->at, stamp->saved_at);
    if (stamp->lineage.playthrough) {
        print_whole_member(printer, "order", stamp->order);
        print_whole_member(printer, "playthrough", stamp->lineage.playthrough);
        print_whole_member(printer, "branch", stamp->lineage.branch);
        print_whole_member(printer, "length", stamp->lineage.length);
    }
    if (*stamp->kind) {
        print_text_member(printer, "kind", stamp->kind);
    }
    if (*stamp->refusal) {
        print_text_member(printer, "refused", stamp->refusal);
    }
}

bool svk_json_print_header(svk_printer *printer, const svk_stamp *stamp, const char *version_key,
                           svk_places places) {
    svk_print_key(printer, svk_text_of(SVK_HEADER_KEY));
    svk_print_open(printer, '{', true);
    print_whole_member(printer, "format",
                       stamp && *stamp->refusal ? JSON_RESCUE_FORMAT : JSON_FORMAT);
    if (stamp) {
        print_stamp(printer, stamp);
    }
    if (!svk_places_print(places, printer)) {
        return false;
    }
    /* Last, so that salvage can tell from what is left of a header whether it had this. */
    if (strcmp(version_key, "version") != 0) {
        print_text_member(printer, "version_key", version_key);
    }
    svk_print_close(printer, '}');
    return true;
}

static bool is_whole_number(const svk_token *token, svk_whole *whole) {
    return token->kind == SVK_TOKEN_NUMBER && svk_read_whole(token->text.data, whole) &&
           whole->fit == SVK_WHOLE_EXACT;
}

static bool damaged_at(const svk_scanner *s, uint64_t offset, const char *reason) {
    svk_set_failure(s->result, SAVEKIT_DAMAGED, "%s", reason);
    return svk_scan_at(s, offset);
}

/* These two leave their place as it was, and give false, for a value that does not fit it. */
static bool take_header_number(const svk_token *token, uint64_t most, uint64_t *number) {
    svk_whole whole;
    if (!is_whole_number(token, &whole) || whole.negative || whole.magnitude > most) {
        return false;
    }
    *number = whole.magnitude;
    return true;
}

static bool take_header_text(const svk_token *token, char *text, size_t capacity) {
    if (token->kind != SVK_TOKEN_STRING || token->text.length >= capacity) {
        return false;
    }
    memcpy(text, token->text.data, token->text.length);
    text[token->text.length] = '\0';
    return true;
}

typedef struct header_members {
    uint64_t format, branch, length;
    svk_stamp *stamp;
    char version_key[SVK_VERSION_KEY_MAX + 1];
} header_members;

/* False if the value is wrong for a key that every reader needs. The other keys are optional, so a
 * wrong value counts as none, and a key that it does not know is a later release's. */
static bool take_header_value(header_members *members, const char *key, const svk_token *value) {
    svk_stamp *stamp = members->stamp;
    if (strcmp(key, "format") == 0) {
        return take_header_number(value, UINT64_MAX, &members->format);
    }
    if (strcmp(key, "generation") == 0) {
        return take_header_number(value, UINT64_MAX, &stamp->generation);
    }
    if (strcmp(key, "version_key") == 0) {
        return take_header_text(value, members->version_key, sizeof members->version_key);
    }
    if (strcmp(key, "saved_at") == 0) {
        svk_whole whole;
        if (!is_whole_number(value, &whole)) {
            return false;
        }
        stamp->saved_at = (int64_t)svk_whole_bits(whole);
    } else if (strcmp(key, "order") == 0) {
        (void)take_header_number(value, SVK_MAX_48_BITS, &stamp->order);
    } else if (strcmp(key, "playthrough") == 0) {
        (void)take_header_number(value, SVK_MAX_48_BITS, &stamp->lineage.playthrough);
    } else if (strcmp(key, "branch") == 0) {
        (void)take_header_number(value, UINT32_MAX, &members->branch);
    } else if (strcmp(key, "length") == 0) {
        (void)take_header_number(value, UINT32_MAX, &members->length);
    } else if (strcmp(key, "kind") == 0) {
        (void)take_header_text(value, stamp->kind, sizeof stamp->kind);
    } else if (strcmp(key, "refused") == 0) {
        (void)take_header_text(value, stamp->refusal, sizeof stamp->refusal);
    }
    return true;
}

static bool read_header_member(svk_scanner *s, header_members *members) {
    svk_token token;
    char key[16] = ""; /* A copy, since the next token takes the scanner's. */
    if (!svk_scan_key(s, &token)) {
        return false;
    }
    (void)take_header_text(&token, key, sizeof key);
    if (!svk_scan_token(s, &token)) {
        return false;
    }
    /* A later format may give a key any type. */
    if (!take_header_value(members, key, &token) && members->format <= JSON_FORMAT) {
        return damaged_at(s, token.offset, "the header has a value of the wrong type");
    }
    return svk_scan_skip_rest(s, &token);
}

static bool read_header(svk_scanner *s, svk_json_head *head, bool has_version) {
    svk_token token;
    svk_stamp *stamp = &head->header.stamp;
    header_members members = {.stamp = stamp, .version_key = "version"};
    if (!svk_scan_token(s, &token)) {
        return false;
    }
    int more = token.kind == SVK_TOKEN_OBJECT ? svk_scan_next(s, '}', true) : 0;
    while (more > 0) {
        more = read_header_member(s, &members) ? svk_scan_next(s, '}', false) : -1;
    }
    /* A caller that wants only the stamp may have cut the header short in its table of places. */
    stamp->lineage.branch = (uint32_t)members.branch;
    stamp->lineage.length = (uint32_t)members.length;
    if (more < 0) {
        return false;
    }
    if (!members.format) {
        return damaged_at(s, token.offset, "the header has no format number");
    }
    head->header.plain = false;
    if (!has_version) {
        memcpy(head->version_key, members.version_key, sizeof members.version_key);
    }
    bool is_rescue = members.format == JSON_RESCUE_FORMAT && *stamp->refusal;
    if (members.format != JSON_FORMAT && !is_rescue) {
        return svk_fail(s->result, SAVEKIT_TOO_NEW,
                        "it is in a newer file format than this game reads");
    }
    return true;
}

static bool read_version(svk_scanner *s, svk_json_head *head, bool lenient) {
    svk_token token;
    svk_whole whole;
    if (!svk_scan_token(s, &token)) {
        return false;
    }
    if (is_whole_number(&token, &whole) && !whole.negative && whole.magnitude <= INT_MAX) {
        head->header.version = (int)whole.magnitude;
        return true;
    }
    head->header.version = 0;
    if (lenient && head->header.plain) {
        return svk_scan_skip_rest(s, &token);
    }
    (void)damaged_at(s, token.offset, "the version must be a whole number, without quotes");
    return svk_in_key(s->result, head->version_key, strlen(head->version_key));
}

static bool scan_head(svk_scanner *s, bool lenient, bool whole, svk_json_head *head) {
    svk_token token;
    bool has_version = false;
    if (!svk_scan_token(s, &token)) {
        return false;
    }
    if (token.kind != SVK_TOKEN_OBJECT) {
        return damaged_at(s, token.offset, "a save is a JSON object, and this is not");
    }
    int more = svk_scan_next(s, '}', true);
    for (size_t index = 0; more > 0; more = svk_scan_next(s, '}', false), index++) {
        if (!svk_scan_key(s, &token)) {
            return false;
        }
        if (!has_version && svk_text_is(token.text, head->version_key)) {
            if (!read_version(s, head, lenient)) {
                return false;
            }
            has_version = true;
            head->body = index == 1 && !head->header.plain ? svk_scan_offset(s) : 0;
            if (!whole) {
                return true;
            }
        } else if (head->header.plain && svk_text_is(token.text, SVK_HEADER_KEY)
                       ? !read_header(s, head, has_version)
                       : !svk_scan_skip(s)) {
            return false;
        }
    }
    return more == 0 && svk_scan_finish(s) &&
           (has_version || head->header.plain ||
            svk_fail(s->result, SAVEKIT_DAMAGED, "it has a header but no version"));
}

bool svk_json_read_head(const svk_env *env, const svk_source *source, const char *version_key,
                        bool whole, svk_json_head *head, savekit_result *result) {
    svk_text key = svk_text_of(version_key ? version_key : "version");
    *head = (svk_json_head){.header = {.format = SAVEKIT_JSON, .version = 1, .plain = true}};
    memcpy(head->version_key, key.data, svk_min(key.length, SVK_VERSION_KEY_MAX));
    svk_scanner scanner;
    bool scanned = svk_scanner_open(&scanner, env, source, result);
    scanner.depth_limit = svk_json_deepest(env);
    scanned = scanned && scan_head(&scanner, !version_key, whole, head);
    svk_scanner_close(&scanner);
    return scanned;
}
