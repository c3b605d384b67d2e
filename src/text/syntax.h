/* What the JSON reader and writer agree on. */
#ifndef SVK_SYNTAX_H
#define SVK_SYNTAX_H

#include "base/index.h"
#include "base/number.h"

#define SVK_HEADER_KEY "$savekit"
#define SVK_CHECKSUM_KEY "$checksum"

/* An area sits this many levels down in the save that it goes into. */
enum { SVK_AREA_INDENT = 3 };

SVK_INLINE bool svk_text_is(svk_text text, const char *word) {
    return svk_text_equal(text, svk_text_of(word));
}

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

/* Whether a byte stands for itself in a string, with no further check. */
SVK_INLINE bool svk_json_is_plain(char byte) {
    return (unsigned char)byte >= 0x20 && (unsigned char)byte < 0x80 && byte != '"' && byte != '\\';
}

#ifdef SVK_SSE2
/* A bit for each of 16 bytes that is not plain. */
SVK_INLINE unsigned svk_json_special(__m128i bytes) {
    __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                 _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    return (unsigned)_mm_movemask_epi8(
        _mm_or_si128(marks, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));
}
#endif

/* Whether `text` is "NaN", "Infinity" or "-Infinity"; if so, gives that real's bits. */
bool svk_nonfinite_value(svk_text text, uint64_t *bits, size_t size);

/* Writes (size + 2) / 3 * 4 characters. */
void svk_base64_encode(char *out, const void *data, size_t size);
/* The number of bytes that the text stands for, or SVK_NONE if its length is impossible. */
size_t svk_base64_size(svk_text text);
bool svk_base64_decode(void *out, svk_text text);

#endif
