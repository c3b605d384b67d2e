/* C's ways of holding one value that may be absent, and of referring to a struct. */
#include "holders/holders.h"

/* ---- A value in place, with a flag beside it ---- */

static const char *fit_flagged(svk_holding *held, const savekit_field *row) {
    if (row->size != held->stride) {
        return "the member's size does not suit its shape";
    }
    if (!svk_fit_companion(row, row->companion, &held->count)) {
        return "its count or flag must be of 1, 2, 4 or 8 bytes";
    }
    return NULL;
}

static char *get_flagged(const svk_holding *held, const char *at) {
    return svk_load_bits(at + held->count.at, held->count.width) ? svk_unconst(at) : NULL;
}

static char *emplace_flagged(const svk_heap *heap, const svk_holding *held, char *at) {
    (void)heap;
    svk_store_bits(at + held->count.at, held->count.width, 1);
    return at;
}

const svk_optional_holder svk_flagged_value = {SVK_IN_PLACE, fit_flagged, get_flagged,
                                               emplace_flagged, NULL};

/* ---- A pointer that owns its value ---- */

static char *get_owned(const svk_holding *held, const char *at) {
    (void)held;
    return svk_load_pointer(at);
}

static char *emplace_owned(const svk_heap *heap, const svk_holding *held, char *at) {
    char *element = svk_new_element(heap, held);
    svk_store_pointer(at, element);
    return element;
}

static void reset_owned(const svk_heap *heap, const svk_holding *held, char *at) {
    svk_delete_elements(heap, get_owned(held, at), 1);
    svk_store_pointer(at, NULL);
}

const svk_optional_holder svk_owning_pointer = {SVK_ONE_BLOCK, NULL, get_owned, emplace_owned,
                                                reset_owned};

/* ---- A string, a reference or a named pointer, which is absent while it is NULL. It has only the
 * shortcut, since there is nothing to make or to free. ---- */

const svk_optional_holder svk_nullable_pointer = {.placement = SVK_IN_PLACE};

/* ---- A pointer to the value, with room for one after it ---- */

static char *emplace_in_room(const svk_heap *heap, const svk_holding *held, char *at) {
    (void)heap;
    (void)held;
    svk_store_pointer(at, at + SVK_USUAL_ALIGNMENT);
    return at + SVK_USUAL_ALIGNMENT;
}

const svk_optional_holder svk_pointer_with_room = {SVK_IN_PLACE, NULL, get_owned, emplace_in_room,
                                                   NULL};

/* ---- A reference. It may be stale, so these count with integers. ---- */

static const char *pointer_target(const svk_holding *held, const char *at) {
    return (const char *)((uintptr_t)svk_load_pointer(at) - held->shift);
}

static void bind_pointer(const svk_holding *held, char *at, const char *target) {
    svk_store_pointer(at, target ? (const char *)((uintptr_t)target + held->shift) : NULL);
}

const svk_identity_holder svk_plain_pointer = {pointer_target, bind_pointer};
