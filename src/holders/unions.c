/* A struct with a tag member, whose alternatives all lie within it, as in a union. */
#include "holders/holders.h"

static uint64_t which_in_union(const svk_holding *held, const char *at) {
    return svk_load_bits(at + held->count.at, held->count.width);
}

static char *get_in_union(const svk_holding *held, const char *at) {
    (void)held;
    return svk_unconst(at);
}

static char *emplace_in_union(const svk_heap *heap, const svk_holding *held, char *at) {
    (void)heap;
    return get_in_union(held, at);
}

const svk_variant_holder svk_tagged_union = {SVK_IN_PLACE, which_in_union, get_in_union,
                                             emplace_in_union, NULL};
