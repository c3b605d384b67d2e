/* Reading the values that have no plan within them. */
#ifndef SVK_JSON_LEAVES_H
#define SVK_JSON_LEAVES_H

#include "state/values.h"

#include "text/scanner.h"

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
    if (SVK_UNLIKELY(*text != ',')) {
        return NULL;
    }
    return SVK_LIKELY(text[1] > ' ') ? text + 1 : svk_quick_space(text + 1);
}

/* Whether the text starts with the first `length` bytes of a quoted key or name. Never for 0. */
SVK_INLINE bool svk_quick_match(const char *text, const char *quoted, size_t length) {
#ifdef SVK_SSE2
    if (SVK_LIKELY(length - 1 < 16)) {
        __m128i mine = _mm_loadu_si128((const __m128i *)(const void *)text);
        __m128i theirs = _mm_loadu_si128((const __m128i *)(const void *)quoted);
        return svk_trailing_zeros(~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(mine, theirs))) >=
               length;
    }
#endif
    return length && memcmp(text, quoted, length) == 0;
}

/* A key and its colon. */
SVK_INLINE const char *svk_quick_key(const char *text, svk_text quoted) {
    if (SVK_UNLIKELY(!svk_quick_match(text, quoted.data, quoted.length))) {
        return NULL;
    }
    text += quoted.length;
    /* A branch, which is foreseen, costs the next load less than arithmetic would. */
    while (SVK_UNLIKELY(*text == ' ')) {
        text++;
    }
    return text;
}

SVK_INLINE const char *svk_quick_sized_real(const svk_node *node, char *at, const char *text,
                                            size_t size) {
    uint64_t bits = 0;
    text = svk_read_real(text, &bits, size);
    if (SVK_UNLIKELY(!text)) {
        return NULL;
    }
    svk_store_bits(at, size, bits);
    bool allowed =
        svk_real_is_finite(bits, size) && (!node->ranged || svk_real_in_range(node, bits, size));
    return SVK_LIKELY(allowed) ? text : NULL;
}

SVK_INLINE const char *svk_quick_real(const svk_node *node, char *at, const char *text) {
    return node->size == sizeof(float) ? svk_quick_sized_real(node, at, text, sizeof(float))
                                       : svk_quick_sized_real(node, at, text, sizeof(double));
}

/* Near the window's `end`, "1.5e+3" may have been cut short. */
SVK_INLINE const char *svk_quick_end(const char *stop, const char *end) {
    return stop && end - stop > 2 ? stop : NULL;
}

const char *svk_quick_any_integer(const svk_node *node, char *at, const char *text,
                                  const char *end);

SVK_INLINE const char *svk_quick_integer(const svk_node *node, char *at, const char *text,
                                         const char *end) {
    uint32_t value = 0;
    const char *stop = svk_read_digits(text, &value);
    if (SVK_UNLIKELY(!stop || (*stop != ',' && (*stop | ('}' ^ ']')) != '}') ||
                     value - node->low.u > node->high.u - node->low.u)) {
        return svk_quick_any_integer(node, at, text, end);
    }
    svk_store_bits(at, node->size, value);
    return stop;
}

SVK_INLINE const char *svk_quick_number(const svk_node *node, char *at, const char *text,
                                        const char *end) {
    return node->kind == SVK_REAL ? svk_quick_end(svk_quick_real(node, at, text), end)
                                  : svk_quick_integer(node, at, text, end);
}

SVK_INLINE const char *svk_quick_bool(char *at, const char *text) {
    bool set = svk_get32(text) == svk_get32("true");
    bool clear = (*text == 'f') & (svk_get32(text + 1) == svk_get32("alse"));
    *at = (char)set;
    return (set | clear) ? text + 5 - set : NULL;
}

/* An ENUM, or a TEXT in an array. */
SVK_INLINE const char *svk_quick_string(const svk_node *node, char *at, const char *text) {
    const char *stop = *text == '"' ? svk_scan_plain(text + 1) : NULL;
    if (SVK_UNLIKELY(!stop || *stop != '"')) {
        return NULL;
    }
    svk_text string = {text + 1, (size_t)(stop - text - 1)};
    if (node->kind == SVK_TEXT) {
        if (SVK_UNLIKELY(string.length >= node->capacity)) {
            return NULL;
        }
        svk_fill_chars(at, node->capacity, string);
        return stop + 1;
    }
    const svk_name *name = node->names->rows + node->names->guesses[svk_guess_slot(string)];
    if (!node->names->count || !svk_quick_match(text, name->quoted.data, name->quoted.length)) {
        return NULL;
    }
    svk_store_bits(at, node->size, name->value);
    return stop + 1;
}

/* A short array of numbers. */
const char *svk_quick_spread(const svk_node *array, char *at, const char *text, const char *end);

/* Up to `room` numbers that each have a comma after them. Adds how many to `*count`; never NULL. */
const char *svk_quick_numbers(const svk_node *list, char *at, size_t room, size_t *count,
                              const char *text, const char *end);

#endif
