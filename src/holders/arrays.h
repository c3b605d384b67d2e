/* C arrays, in a struct or in a block that it points to. These are their shortcuts: most lists are
 * short arrays, for which a call would cost as much as the work. */
#ifndef SVK_ARRAYS_H
#define SVK_ARRAYS_H

#include "holders/holders.h"

SVK_INLINE char *svk_array_first(const svk_holding *held, const char *at) {
    return held->placement == SVK_IN_PLACE ? svk_unconst(at) : svk_load_pointer(at);
}

/* As the game states it, with no check. An array with no count member is always full. */
SVK_INLINE uint64_t svk_array_count(const svk_holding *held, const char *at) {
    return held->count.width ? svk_load_bits(at + held->count.at, held->count.width)
                             : held->capacity;
}

/* Says how many elements are in place, and so how many a release will visit. */
SVK_INLINE void svk_array_set_count(const svk_holding *held, char *at, size_t count) {
    if (held->count.width) {
        svk_store_bits(at + held->count.at, held->count.width, count);
    }
    if (held->capacity_member.width) {
        svk_store_bits(at + held->capacity_member.at, held->capacity_member.width, count);
    }
}

#endif
