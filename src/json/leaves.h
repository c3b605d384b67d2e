/* Reading the values that have no plan within them. */
#ifndef SVK_JSON_LEAVES_H
#define SVK_JSON_LEAVES_H

#include "state/values.h"
#include "json/scanner.h"

/* Reads a scalar, text, a blob or a set of areas in any spelling, and explains any fault. For a
 * REF whose ids are text, pass the REF. */
bool svk_json_read_leaf(svk_pass *pass, svk_scanner *scanner, const svk_node *node, char *at);

/* Stores an object's key as the key of a map's entry. */
bool svk_json_put_key(svk_pass *pass, const svk_node *node, char *at, svk_text key);

/* Fails for a value of the wrong type. */
SVK_COLD void svk_json_mismatch(svk_pass *pass, const svk_scanner *scanner, const svk_token *token,
                                const char *expected);

/* ---- Shortcuts for text as savekit writes it. Each returns where it stopped, or NULL to leave
 * the case, a fault included, to the scanner. They rely on the zeros after the window. ---- */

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
    if (SVK_LIKELY(memcmp(text, ", ", 2) == 0)) {
        return text + 2;
    }
    return *text == ',' ? svk_quick_space(text + 1) : NULL;
}

/* Whether the text starts with a field's or a name's quoted spelling, and it has one. */
SVK_INLINE bool svk_quick_match(const char *text, svk_text quoted) {
#ifdef SVK_SSE2
    const __m128i *mine = (const __m128i *)(const void *)text;
    const __m128i *theirs = (const __m128i *)(const void *)quoted.data;
    if (SVK_LIKELY(quoted.length - 1 < 16)) {
        unsigned same = (unsigned)_mm_movemask_epi8(
            _mm_cmpeq_epi8(_mm_loadu_si128(mine), _mm_loadu_si128(theirs)));
        return svk_trailing_zeros(~same) >= quoted.length;
    }
#endif
    return quoted.length && memcmp(text, quoted.data, quoted.length) == 0;
}

SVK_INLINE const char *svk_quick_real(const svk_node *node, char *at, const char *text) {
    svk_scalar value = {0};
    if (node->size == sizeof(float)) {
        float single = 0;
        text = svk_read_float(text, &single);
        memcpy(at, &single, sizeof single);
        value.real = (double)single;
    } else {
        text = svk_read_double(text, &value.real);
        memcpy(at, &value.real, sizeof value.real);
    }
    return svk_in_range(node, value) && value.real - value.real <= 0 ? text : NULL;
}

/* A number or a bool. `end` is the window's. */
SVK_INLINE const char *svk_quick_scalar(const svk_node *node, char *at, const char *text,
                                        const char *end) {
    if (node->kind == SVK_REAL) {
        text = svk_quick_real(node, at, text);
    } else if (node->kind == SVK_BOOL) {
        bool set = svk_get32(text) == svk_get32("true");
        bool clear = (*text == 'f') & (svk_get32(text + 1) == svk_get32("alse"));
        *at = (char)set;
        text = set | clear ? text + 5 - set : NULL;
    } else {
        svk_whole whole;
        uint64_t bits = 0;
        text = svk_read_whole(text, &whole);
        if (SVK_UNLIKELY(!svk_whole_fits(node, whole, &bits))) {
            return NULL;
        }
        svk_store_bits(at, node->size, bits);
    }
    /* Nearer the end, the window may have cut "1.5e+3" short. */
    return text && end - text > 2 ? text : NULL;
}

#endif
