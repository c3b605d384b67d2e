/* Shortcuts for reading JSON as savekit writes it, straight from the scanner's window. Each returns
 * where it stopped, or NULL to leave the case to the scanner and state/put.h. So none of them ever
 * fails, and none accepts what those would refuse. They rely on the zeros after the window. */
#ifndef SVK_JSON_SHORTCUTS_H
#define SVK_JSON_SHORTCUTS_H

#include "state/access.h"

#include "text/scanner.h"

/* A key and its colon. */
SVK_INLINE const char *svk_quick_key(const char *text, svk_text quoted) {
    if (SVK_UNLIKELY(!svk_starts_with(text, quoted.data, quoted.length))) {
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
        if (SVK_UNLIKELY(string.length >= node->held.capacity)) {
            return NULL;
        }
        svk_fill_chars(at, node->held.capacity, string);
        return stop + 1;
    }
    const svk_name *name = node->names->rows + node->names->guesses[svk_guess_slot(string)];
    if (!node->names->count || !svk_starts_with(text, name->quoted.data, name->quoted.length)) {
        return NULL;
    }
    svk_store_bits(at, node->size, name->value);
    return stop + 1;
}

/* A short array of numbers. */
const char *svk_quick_short_array(const svk_node *array, char *at, const char *text,
                                  const char *end);

/* Up to `room` numbers that each have a comma after them, for a run of elements from `at`. Adds how
 * many to `*count`; never NULL. */
const char *svk_quick_numbers(const svk_node *list, char *at, size_t room, size_t *count,
                              const char *text, const char *end);

#endif
