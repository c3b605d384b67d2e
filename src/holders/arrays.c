#include "holders/arrays.h"

#include <inttypes.h>

static const char *fit_count(svk_holding *held, const savekit_field *row) {
    if (row->shape != SAVEKIT_SHAPE_FIXED &&
        !svk_fit_companion(row, row->companion, &held->count)) {
        return "its count or flag must be of 1, 2, 4 or 8 bytes";
    }
    return NULL;
}

static const char *fit_inline_array(svk_holding *held, const savekit_field *row) {
    held->capacity = row->size / held->stride;
    if (!held->capacity || row->size % held->stride) {
        return "the member's size does not suit its shape";
    }
    return fit_count(held, row);
}

static const char *fit_heap_array(svk_holding *held, const savekit_field *row) {
    const savekit_option *option = svk_find_option(row, SAVEKIT_OPTION_CAPACITY);
    if (option && row->shape != SAVEKIT_SHAPE_TABLE) {
        if (!svk_fit_companion(row, svk_member_of(option), &held->capacity_member)) {
            held->capacity_member.width = 0;
        }
    }
    return fit_count(held, row);
}

static bool count_array(const svk_holding *held, const char *at, uint64_t *count,
                        savekit_result *result) {
    *count = svk_array_count(held, at);
    if (held->count.width && *count > held->count.max) {
        return svk_fail(result, SAVEKIT_INVALID, "its count is negative");
    }
    if (*count && !svk_array_first(held, at)) {
        return svk_fail(result, SAVEKIT_INVALID, "it is NULL, but its count is %" PRIu64, *count);
    }
    return true;
}

static void next_in_array(const svk_holding *held, const char *at, svk_element_run *run,
                          size_t most) {
    size_t index = run->index + run->count;
    *run = (svk_element_run){svk_array_first(held, at) + index * held->stride, most, index};
}

/* The elements of an inline array begin and end with the struct that they are in. */
static bool resize_inline_array(const svk_heap *heap, const svk_holding *held, char *at,
                                size_t count, size_t capacity) {
    (void)heap;
    (void)capacity;
    svk_array_set_count(held, at, count);
    return true;
}

static bool grow_array(const svk_heap *heap, const svk_holding *held, char *at,
                       svk_element_run *run, size_t most) {
    next_in_array(held, at, run, most);
    if (held->placement != SVK_IN_PLACE && !svk_begin_elements(heap, held, run->first, most)) {
        return false;
    }
    svk_array_set_count(held, at, run->index + most);
    return true;
}

/* Gives the elements a new block where realloc cannot, and frees the old one. */
static char *move_block(const svk_heap *heap, const svk_holding *held, char *old, size_t count,
                        size_t capacity) {
    char *block = svk_allocate_elements(heap, held, capacity);
    if (!block || !old) {
        return block;
    }
    if (!heap->lifetime || !heap->lifetime->move) {
        memcpy(block, old, count * held->stride);
        svk_free(heap->env, old);
        return block;
    }
    bool begun = svk_begin_elements(heap, held, block, count);
    if (!begun || !heap->lifetime->move(heap, block, old, count)) {
        svk_delete_elements(heap, block, begun ? count : 0);
        return NULL;
    }
    svk_delete_elements(heap, old, count);
    return block;
}

static bool resize_heap_array(const svk_heap *heap, const svk_holding *held, char *at, size_t count,
                              size_t capacity) {
    char *block = svk_load_pointer(at);
    svk_array_set_count(held, at, count);
    if (capacity > SIZE_MAX / held->stride) {
        return svk_no_memory(heap->result);
    }
    if (held->alignment > SVK_USUAL_ALIGNMENT || (heap->lifetime && heap->lifetime->move)) {
        block = move_block(heap, held, block, count, capacity);
        if (!block) {
            return false;
        }
    } else {
        block = svk_resize(heap->env, block, count * held->stride, capacity * held->stride);
        if (!block) {
            return svk_no_memory(heap->result);
        }
    }
    svk_store_pointer(at, block);
    return true;
}

static void clear_heap_array(const svk_heap *heap, const svk_holding *held, char *at,
                             size_t count) {
    svk_delete_elements(heap, svk_load_pointer(at), count);
    svk_store_pointer(at, NULL);
    svk_array_set_count(held, at, 0);
}

const svk_sequence_holder svk_inline_array = {
    .placement = SVK_IN_PLACE,
    .fit = fit_inline_array,
    .count = count_array,
    .next = next_in_array,
    .resize = resize_inline_array,
    .grow = grow_array,
};

const svk_sequence_holder svk_heap_array = {
    .placement = SVK_ONE_BLOCK,
    .fit = fit_heap_array,
    .count = count_array,
    .next = next_in_array,
    .resize = resize_heap_array,
    .grow = grow_array,
    .clear = clear_heap_array,
};
