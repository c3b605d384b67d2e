/* The one JSON tokenizer. It streams, and takes what editors leave: a BOM, comments, trailing
 * commas, a bare NaN. A failure is DAMAGED or TOO_BIG, with its line and column. */
#ifndef SVK_SCANNER_H
#define SVK_SCANNER_H

#include "base/result.h"
#include "base/stream.h"
#include "text/syntax.h"

/* The window is followed by this many zeros, so a fast path may read on without checking. */
#define SVK_SCAN_PADDING 64

typedef struct svk_scanner {
    const char *at, *end; /* What is left of the window. */
    const char *start;    /* The window's first byte... */
    uint64_t offset;      /* ...and where that is in the source. */
    uint64_t hold;        /* Bytes from here on stay in the window; UINT64_MAX for none. */
    size_t depth, depth_limit;
    bool lenient;         /* It has passed something that is not strict JSON. */
    bool may_skim;        /* Its reader may use svk_scan_skim_rest... */
    bool skimmed;         /* ...and has. */
    bool keys_may_repeat; /* For svk_value_read, as in a rescue file's maps. */
    const svk_env *env;
    const svk_source *source; /* NULL if the window is all there is; failures then have no line. */
    savekit_result *result;
    svk_buffer window, text;
    svk_buffer spare; /* Working room for whoever reads from it. */
} svk_scanner;

typedef enum svk_token_kind {
    SVK_TOKEN_OBJECT, /* Just the opening bracket. */
    SVK_TOKEN_ARRAY,
    SVK_TOKEN_STRING,
    SVK_TOKEN_NUMBER,
    SVK_TOKEN_NONFINITE, /* A bare NaN, Infinity or -Infinity. */
    SVK_TOKEN_TRUE,
    SVK_TOKEN_FALSE,
    SVK_TOKEN_NULL
} svk_token_kind;

/* `text` is a string's bytes or another scalar's spelling, and lasts until the next call. */
typedef struct svk_token {
    svk_token_kind kind;
    svk_text text;
    uint64_t offset;
} svk_token;

/* Starts on a whole document. On failure too, the scanner must be closed. */
bool svk_scanner_open(svk_scanner *scanner, const svk_env *env, const svk_source *source,
                      savekit_result *result);
/* Starts on text that SVK_SCAN_PADDING zeros follow, without copying it. */
void svk_scanner_over(svk_scanner *scanner, const svk_env *env, svk_text text,
                      savekit_result *result);
void svk_scanner_close(svk_scanner *scanner);

/* The token that starts a value. */
bool svk_scan_token(svk_scanner *scanner, svk_token *token);

/* In an object or array whose closing bracket is `close`: 1 if an item follows, 0 once the bracket
 * has been consumed, -1 on failure. `first` says that no item has been read yet. */
int svk_scan_next(svk_scanner *scanner, char close, bool first);

/* A member's key and its colon. */
bool svk_scan_key(svk_scanner *scanner, svk_token *key);

/* Passes over one value, checking its syntax; or over the rest of the one that `token` began. */
bool svk_scan_skip(svk_scanner *scanner);
bool svk_scan_skip_rest(svk_scanner *scanner, const svk_token *token);

/* Passes over the rest of an object by counting braces, with no other check: for text that a
 * checksum will vouch for. Its start must be held. */
bool svk_scan_skim_rest(svk_scanner *scanner, const svk_token *token);

/* Slides the window and reads more: 1, or 0 at the end of the source, or -1. */
int svk_scan_refill(svk_scanner *scanner);

/* The next byte after any space and comments, which stays unread; or one of these. */
enum { SVK_SCAN_END = -1, SVK_SCAN_FAILED = -2 };
int svk_scan_peek(svk_scanner *scanner);

/* Checks that nothing but space and comments is left. */
bool svk_scan_finish(svk_scanner *scanner);

/* Gives the result's failure the line and column of this offset. */
SVK_COLD void svk_scan_locate(const svk_scanner *scanner, uint64_t offset);
#define svk_scan_at(scanner, offset) (svk_scan_locate(scanner, offset), svk_false())

SVK_INLINE uint64_t svk_scan_offset(const svk_scanner *scanner) {
    return scanner->offset + (uint64_t)(scanner->at - scanner->start);
}

/* A held byte's place in the window. */
SVK_INLINE const char *svk_scan_held(const svk_scanner *scanner, uint64_t offset) {
    return scanner->start + (offset - scanner->offset);
}

/* Keeps the bytes from here on. Returns the earlier hold, for the caller to put back. */
SVK_INLINE uint64_t svk_scan_hold(svk_scanner *scanner) {
    uint64_t earlier = scanner->hold;
    uint64_t here = svk_scan_offset(scanner);
    scanner->hold = here < earlier ? here : earlier;
    return earlier;
}

/* ---- Shortcuts for the space and the commas that savekit writes ---- */

SVK_INLINE const char *svk_quick_space(const char *text) {
    text += *text == ' ';
    if (*text == '\n') {
        do {
            text++;
        } while (*text == ' ');
    }
    return text;
}

/* The start of an item that is not the first. */
SVK_INLINE const char *svk_quick_comma(const char *text) {
    if (SVK_UNLIKELY(*text != ',')) {
        return NULL;
    }
    return SVK_LIKELY(text[1] > ' ') ? text + 1 : svk_quick_space(text + 1);
}

/* As svk_scan_next, in line. */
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
