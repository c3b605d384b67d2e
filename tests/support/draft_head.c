#include "support/draft_head.h"

/* The struct may be smaller than a draft_head. */
static int8_t mark_of(const void *object) {
    return *(const int8_t *)object;
}

bool mark_is_not_zero(const void *slot) {
    return mark_of(slot) != 0;
}

bool mark_is_not_negative(const void *slot) {
    return mark_of(slot) >= 0;
}

bool mark_is_one(const void *node) {
    return mark_of(node) == 1;
}

bool mark_is_two(const void *node) {
    return mark_of(node) == 2;
}

bool mark_is_three(const void *node) {
    return mark_of(node) == 3;
}
