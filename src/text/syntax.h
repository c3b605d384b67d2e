/* What the JSON reader and writer agree on. */
#ifndef SVK_SYNTAX_H
#define SVK_SYNTAX_H

#include "base/number.h"
#include "base/vector.h"

#define SVK_HEADER_KEY "$savekit"
#define SVK_CHECKSUM_KEY "$checksum"
#define SVK_OMITS_KEY "omits"
#define SVK_PLACES_KEY "integers" /* Within the header. */

/* An area sits this many levels down in the save that it goes into. */
enum { SVK_AREA_INDENT = 3 };

/* Whether a root key is the file's own and not the game's. */
SVK_INLINE bool svk_json_is_reserved(svk_text key, const char *version_key) {
    return svk_text_is(key, version_key) || svk_text_is(key, SVK_HEADER_KEY) ||
           svk_text_is(key, SVK_CHECKSUM_KEY);
}

/* How deeply one save's text may nest. Flag sets and areas nest in JSON, but are single values to
 * the limit; and the header must fit under any limit. */
SVK_INLINE size_t svk_json_depth(const svk_env *env) {
    enum { SLACK = 2, HEADER_DEPTH = 6 };
    return svk_max((size_t)env->limits.depth + SLACK, HEADER_DEPTH);
}

/* How deeply a whole file may nest: the game's data, and within that an area's. */
SVK_INLINE size_t svk_json_deepest(const svk_env *env) {
    return 2 * svk_json_depth(env);
}

/* A double holds every integer up to this. One beyond it is written as a string. */
#define SVK_JSON_LARGEST_BARE (UINT64_C(1) << 53)

SVK_INLINE bool svk_json_quotes_whole(svk_whole whole) {
    return whole.fit == SVK_WHOLE_EXACT && whole.magnitude > SVK_JSON_LARGEST_BARE;
}

/* Whether `text` is "NaN", "Infinity" or "-Infinity"; if so, gives that real's bits. */
bool svk_nonfinite_value(svk_text text, uint64_t *bits, size_t size);

SVK_INLINE size_t svk_base64_length(size_t size) {
    return (size + 2) / 3 * 4;
}

/* Writes that many characters. */
void svk_base64_encode(char *out, const void *data, size_t size);
/* The number of bytes that the text stands for, or SVK_NONE if its length is impossible. */
size_t svk_base64_size(svk_text text);
bool svk_base64_decode(void *out, svk_text text);

#endif
