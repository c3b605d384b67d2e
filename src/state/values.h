/* Getting single values out of a game's memory and putting them in, with every check that they
 * need. Both codecs go through here, so they accept and refuse the same things.
 *
 * Values are put into zeroed memory, which stays safe to release whatever fails. */
#ifndef SVK_VALUES_H
#define SVK_VALUES_H

#include "base/number.h"
#include "state/unnamed.h"

/* An integer of 1, 2, 4 or 8 bytes, zero-extended. */
SVK_INLINE uint64_t svk_load_bits(const char *at, size_t width) {
    uint16_t half;
    uint32_t word;
    uint64_t wide;
    switch (width) {
    case 1:
        return (unsigned char)*at;
    case 2:
        memcpy(&half, at, 2);
        return half;
    case 4:
        memcpy(&word, at, 4);
        return word;
    default:
        memcpy(&wide, at, 8);
        return wide;
    }
}

SVK_INLINE void svk_store_bits(char *at, size_t width, uint64_t bits) {
    uint16_t half = (uint16_t)bits;
    uint32_t word = (uint32_t)bits;
    if (width == 4) {
        memcpy(at, &word, 4);
    } else if (width == 2) {
        memcpy(at, &half, 2);
    } else if (width == 1) {
        *(unsigned char *)at = (unsigned char)bits;
    } else {
        memcpy(at, &bits, 8);
    }
}

SVK_INLINE uint64_t svk_sign_extend(uint64_t bits, size_t width) {
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    return (bits ^ sign) - sign;
}

SVK_INLINE char *svk_load_pointer(const char *at) {
    char *pointer;
    memcpy(&pointer, at, sizeof pointer);
    return pointer;
}

SVK_INLINE void svk_store_pointer(char *at, const void *pointer) {
    memcpy(at, &pointer, sizeof pointer);
}

/* The value of a record's tag, or 0 if it has none. */
SVK_INLINE uint64_t svk_tag_of(const svk_node *record, const char *at) {
    if (record->tag == SVK_NONE) {
        return 0;
    }
    const svk_field *tag = &record->fields[record->tag];
    return svk_load_bits(at + tag->offset, tag->node->size);
}

/* ---- Numbers ---- */

SVK_INLINE svk_scalar svk_number_at(const svk_node *node, const char *at) {
    svk_scalar value = {svk_load_bits(at, node->size)};
    if (node->kind == SVK_INT) {
        value.u = svk_sign_extend(value.u, node->size);
    }
    return value;
}

SVK_INLINE void svk_store_number(const svk_node *node, char *at, svk_scalar value) {
    svk_store_bits(at, node->size, value.u);
}

/* NaN is in no range, since it ranks beyond the infinities. */
SVK_INLINE bool svk_real_in_range(const svk_node *node, uint64_t bits, size_t size) {
    return (uint64_t)svk_real_rank(bits, size) - node->low_rank <= node->rank_span;
}

/* For a ranged node. */
SVK_INLINE bool svk_in_range(const svk_node *node, svk_scalar value) {
    if (node->kind != SVK_REAL) {
        return value.u - node->low.u <= node->high.u - node->low.u;
    }
    return node->size == sizeof(float) ? svk_real_in_range(node, value.u, sizeof(float))
                                       : svk_real_in_range(node, value.u, sizeof(double));
}

/* Clamps, excuses or refuses a value outside the node's range. */
SVK_COLD bool svk_settle_range(svk_pass *pass, const svk_node *node, svk_scalar *value);

/* An INT, UINT or REAL. */
SVK_INLINE bool svk_get_number(svk_pass *pass, const svk_node *node, const char *at,
                               svk_scalar *value) {
    *value = svk_number_at(node, at);
    return !node->ranged || svk_in_range(node, *value) || svk_settle_range(pass, node, value);
}

/* Checks a number that has just been stored. */
SVK_INLINE bool svk_check_number(svk_pass *pass, const svk_node *node, char *at) {
    if (!node->ranged) {
        return true;
    }
    svk_scalar value = svk_number_at(node, at);
    if (SVK_LIKELY(svk_in_range(node, value))) {
        return true;
    }
    bool settled = svk_settle_range(pass, node, &value);
    svk_store_number(node, at, value);
    return settled;
}

SVK_COLD bool svk_put_unusual_whole(svk_pass *pass, const svk_node *node, char *at,
                                    svk_whole whole);

/* Whether an INT or UINT takes this whole number as it is. */
SVK_INLINE bool svk_whole_fits(const svk_node *node, svk_whole whole, uint64_t *bits) {
    *bits = whole.negative ? 0 - whole.magnitude : whole.magnitude;
    bool top_bit = *bits >> 63;
    bool sign_holds = node->kind == SVK_INT ? top_bit == whole.negative : !whole.negative;
    return sign_holds && whole.fit == SVK_WHOLE_EXACT &&
           *bits - node->low.u <= node->high.u - node->low.u;
}

/* Into an INT or UINT. */
SVK_INLINE bool svk_put_whole(svk_pass *pass, const svk_node *node, char *at, svk_whole whole) {
    uint64_t bits = 0;
    if (SVK_UNLIKELY(!svk_whole_fits(node, whole, &bits))) {
        return svk_put_unusual_whole(pass, node, at, whole);
    }
    svk_store_bits(at, node->size, bits);
    return true;
}

/* ---- Names ---- */

/* The position of an ENUM's name, real or made up; or SVK_NONE after a failure. */
SVK_INLINE size_t svk_get_name(svk_pass *pass, const svk_node *node, const char *at) {
    uint64_t bits = svk_load_bits(at, node->size);
    size_t position = svk_name_by_value(pass->env, node->names, bits);
    return SVK_LIKELY(position != SVK_NONE) ? position : svk_unnamed_add(pass, node, bits);
}

/* A bit for the position of each of a FLAGS' names, real or made up, that is set. They fit, since
 * each name stands for a bit of its own. */
bool svk_get_flags(svk_pass *pass, const svk_node *node, const char *at, uint64_t *positions);

/* The value of an ENUM's or a FLAGS' name, current or former. */
bool svk_value_of_name(svk_pass *pass, const svk_node *node, svk_text name, uint64_t *value);

/* ---- Text ---- */

SVK_COLD bool svk_settle_text(svk_pass *pass, const svk_node *node, const char *at, svk_text *text);

/* How many of the `capacity` bytes at `at` come before a NUL. */
SVK_INLINE size_t svk_bounded_length(const char *at, size_t capacity) {
#ifdef SVK_SSE2
    if (capacity >= 16 && capacity <= 32) {
        __m128i zero = _mm_setzero_si128();
        __m128i head = _mm_loadu_si128((const __m128i *)(const void *)at);
        __m128i tail = _mm_loadu_si128((const __m128i *)(const void *)(at + capacity - 16));
        return svk_trailing_zeros(
            (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(head, zero)) |
            ((uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(tail, zero)) | 1U << 16)
                << (capacity - 16));
    }
#endif
    const char *end = memchr(at, 0, capacity);
    return end ? (size_t)(end - at) : capacity;
}

/* A TEXT, with no charge for its memory. */
SVK_INLINE bool svk_peek_text(svk_pass *pass, const svk_node *node, const char *at,
                              svk_text *text) {
    if (node->storage == SVK_FIXED) {
        *text = (svk_text){at, svk_bounded_length(at, node->capacity)};
        return text->length < node->capacity || svk_settle_text(pass, node, at, text);
    }
    text->data = svk_load_pointer(at);
    if (SVK_UNLIKELY(!text->data)) {
        return svk_settle_text(pass, node, at, text);
    }
    text->length = strlen(text->data);
    return true;
}

SVK_INLINE bool svk_get_text(svk_pass *pass, const svk_node *node, const char *at, svk_text *text) {
    return svk_peek_text(pass, node, at, text) &&
           (node->storage == SVK_FIXED || svk_charge_block(pass, text->length + 1));
}

/* Copies without a call when there are few bytes. */
SVK_INLINE void svk_copy_bytes(char *to, const char *from, size_t size) {
    if (size > 32) {
        memcpy(to, from, size);
    } else if (size >= 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
}

/* Copies text that fits into a zeroed array. 32 bytes must be readable at its start. */
SVK_INLINE void svk_fill_chars(char *at, size_t capacity, svk_text text) {
#ifdef SVK_SSE2
    if (capacity >= 16 && capacity <= 32) { /* with no branch on the length */
        __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        __m128i length = _mm_set1_epi8((char)text.length);
        size_t tail = capacity - 16;
        __m128i first = _mm_loadu_si128((const __m128i *)(const void *)text.data);
        __m128i last = _mm_loadu_si128((const __m128i *)(const void *)(text.data + tail));
        _mm_storeu_si128((__m128i *)(void *)at,
                         _mm_and_si128(first, _mm_cmplt_epi8(places, length)));
        places = _mm_add_epi8(places, _mm_set1_epi8((char)tail));
        _mm_storeu_si128((__m128i *)(void *)(at + tail),
                         _mm_and_si128(last, _mm_cmplt_epi8(places, length)));
        return;
    }
#endif
    (void)capacity;
    svk_copy_bytes(at, text.data, text.length);
}

/* Whether this is a rescued text that fills its array, with no NUL to end it. */
SVK_INLINE bool svk_may_fill_chars(const svk_pass *pass, const svk_node *node, size_t length) {
    return pass->relaxed && length == node->capacity;
}

bool svk_put_outer_text(svk_pass *pass, const svk_node *node, char *at, svk_text text);

/* Into a TEXT, EXTRAS, or a REF whose ids are text. The text is known to hold no NUL. */
SVK_INLINE bool svk_put_clean_text(svk_pass *pass, const svk_node *node, char *at, svk_text text) {
    if (text.length < node->capacity) {
        svk_copy_bytes(at, text.data, text.length);
        return true;
    }
    return svk_put_outer_text(pass, node, at, text);
}

/* The same for any text. */
bool svk_put_text(svk_pass *pass, const svk_node *node, char *at, svk_text text);

/* The text of a record's EXTRAS, checked; its data is NULL if there are none. */
bool svk_get_extras(svk_pass *pass, const svk_node *record, const char *at, svk_text *text);

/* ---- Optionals ---- */

bool svk_is_rescuable(svk_pass *pass, const svk_node *pointer, const char *at);

/* The address of an OPTIONAL's element, or NULL. */
SVK_INLINE char *svk_optional_element(const svk_node *node, const char *at) {
    if (node->storage == SVK_FLAGGED) {
        return svk_load_bits(at + node->count.at, node->count.width)
                   ? (char *)svk_unconst(at) + node->shift
                   : NULL;
    }
    char *pointer = svk_load_pointer(at);
    return !pointer ? NULL : node->storage == SVK_HEAP ? pointer + node->shift : svk_unconst(at);
}

SVK_INLINE bool svk_get_optional(svk_pass *pass, const svk_node *node, const char *at,
                                 char **element) {
    *element = svk_optional_element(node, at);
    if (SVK_UNLIKELY(pass->relaxed) && *element && node->storage == SVK_NULLABLE &&
        !svk_is_rescuable(pass, node->element, at)) {
        *element = NULL;
    }
    return !*element || node->storage != SVK_HEAP || svk_charge_block(pass, node->stride);
}

/* Makes an OPTIONAL present, and returns the address of its element; or NULL. */
char *svk_put_optional(svk_pass *pass, const svk_node *node, char *at);

/* Whether a field that omits empty values would. */
bool svk_is_empty(const svk_node *node, const char *at);

/* ---- Proxies ---- */

/* Zeroed stand-ins, which last until the pass's scratch is rewound; or NULL. */
char *svk_make_stand_ins(svk_pass *pass, const svk_node *proxy, size_t count);
bool svk_proxy_save(svk_pass *pass, const svk_node *proxy, const char *at, char *stand_in);
bool svk_proxy_load(svk_pass *pass, const svk_node *proxy, char *at, const char *stand_in);

/* ---- Defaults ---- */

bool svk_put_default(svk_pass *pass, const svk_node *node, char *at);

/* For a tuple that has another number of values in the save: only an older one may have fewer. */
bool svk_pad_tuple(svk_pass *pass, const svk_node *tuple, char *at, uint64_t count);

/* For a field that the save lacks. The fields that it has, and the earlier ones that it lacks, must
 * be in place. */
bool svk_fill_field(svk_pass *pass, const svk_node *record, size_t field, char *at);

#endif
