/* Sequences and blobs, however they are stored: counting, walking and filling them. */
#ifndef SVK_LISTS_H
#define SVK_LISTS_H

#include "state/values.h"

/* The first element's storage; add `shift` for its value. */
SVK_INLINE char *svk_first_element(const svk_node *list, const char *at) {
    return list->storage <= SVK_BOUNDED ? svk_unconst(at) : svk_load_pointer(at);
}

SVK_INLINE char *svk_next_element(const svk_node *list, const char *element) {
    return list->storage == SVK_LINKED ? svk_load_pointer(element + list->next_at)
                                       : (char *)svk_unconst(element) + list->stride;
}

/* The most elements that the list can have. */
SVK_INLINE uint64_t svk_most_elements(const svk_env *env, const svk_node *list) {
    uint64_t most = list->kind == SVK_BLOB ? UINT64_MAX : env->limits.count;
    most = list->count.width && list->count.max < most ? list->count.max : most;
    most = list->room.width && list->room.max < most ? list->room.max : most;
    return list->capacity && list->capacity < most ? list->capacity : most;
}

/* How many elements there are, without checks. Not for a linked list. */
SVK_INLINE uint64_t svk_stated_count(const svk_node *list, const char *at) {
    return list->count.width ? svk_load_bits(at + list->count.at, list->count.width)
                             : list->capacity;
}

bool svk_count_carefully(svk_pass *pass, const svk_node *list, const char *at, size_t *count);

/* The same, checked, with no charge for their memory. */
SVK_INLINE bool svk_peek_count(svk_pass *pass, const svk_node *list, const char *at,
                               size_t *count) {
    uint64_t stated = svk_stated_count(list, at);
    *count = (size_t)stated;
    if (SVK_LIKELY(list->storage != SVK_LINKED && stated <= svk_most_elements(pass->env, list) &&
                   *count == stated && ((svk_first_element(list, at) != NULL) | !stated))) {
        return true;
    }
    return svk_count_carefully(pass, list, at, count);
}

/* Counts the memory of `count` elements, among lists of which `filled` are not empty. If that is
 * past the limit, it counts nothing. */
SVK_INLINE bool svk_try_charge_lists(svk_pass *pass, const svk_node *list, uint64_t count,
                                     size_t filled) {
    uint64_t before = pass->memory;
    uint64_t blocks = list->storage == SVK_LINKED ? count : filled;
    if (SVK_LIKELY(svk_try_charge(pass, count, list->stride) &&
                   svk_try_charge(pass, blocks, SVK_BLOCK_OVERHEAD))) {
        return true;
    }
    pass->memory = before;
    return false;
}

/* Counts the memory of `count` elements of one list, which are its first if `first`. */
SVK_INLINE bool svk_charge_elements(svk_pass *pass, const svk_node *list, uint64_t count,
                                    bool first) {
    if (list->storage <= SVK_BOUNDED || svk_try_charge_lists(pass, list, count, first && count)) {
        return true;
    }
    svk_over_memory(pass);
    return false;
}

SVK_INLINE bool svk_get_count(svk_pass *pass, const svk_node *list, const char *at, size_t *count) {
    return svk_peek_count(pass, list, at, count) && svk_charge_elements(pass, list, *count, true);
}

/* Fails for a save that has this many elements. */
SVK_COLD void svk_refuse_count(svk_pass *pass, const svk_node *list, uint64_t count);

/* Checks and charges for the number of elements that a save says the list has. */
SVK_INLINE bool svk_admit_count(svk_pass *pass, const svk_node *list, uint64_t count) {
    if (SVK_UNLIKELY(
            count > svk_most_elements(pass->env, list) ||
            (count < svk_fixed_length(list) && (!pass->upgrading || pass->plan->foreign)))) {
        svk_refuse_count(pass, list, count);
        return false;
    }
    return svk_charge_elements(pass, list, count, true);
}

/* Says how many elements are in place, and so how many a release will visit. */
SVK_INLINE void svk_set_count(const svk_node *list, char *at, size_t count) {
    if (list->count.width) {
        svk_store_bits(at + list->count.at, list->count.width, count);
    }
    if (list->room.width) {
        svk_store_bits(at + list->room.at, list->room.width, count);
    }
}

/* Gives a list that is not linked room for an admitted count above zero, which it does not zero.
 * Returns the first element, or NULL. */
SVK_INLINE char *svk_make_elements(svk_pass *pass, const svk_node *list, char *at, size_t count) {
    if (list->storage <= SVK_BOUNDED) {
        return at;
    }
    const savekit_allocator *allocator = &pass->env->allocator;
    char *block = allocator->allocate(count * list->stride, allocator->user);
    if (SVK_UNLIKELY(!block)) {
        (void)svk_no_memory(pass->result);
    }
    svk_store_pointer(at, block);
    return block;
}

/* Adds a zeroed node after `last`, or as the first if that is NULL. Returns it, or NULL. */
char *svk_link_element(svk_pass *pass, const svk_node *list, char *at, char *last);

/* Room for a blob's bytes, or NULL. */
char *svk_put_blob(svk_pass *pass, const svk_node *blob, char *at, uint64_t size);

/* For a list whose length is not known until its end. Start with all zeros. */
typedef struct svk_filling {
    size_t count;    /* Elements handed out... */
    size_t ready;    /* ...zeroed and in the list... */
    size_t capacity; /* ...and that its block has room for. */
    char *last;
} svk_filling;

/* Makes more elements ready, and points `last` to the first of them. */
bool svk_extend_filling(svk_pass *pass, const svk_node *list, char *at, svk_filling *filling);

/* Adds a zeroed element, and returns its storage; or NULL. Earlier elements may move. The caller
 * keeps the count within svk_most_elements. */
SVK_INLINE char *svk_append_element(svk_pass *pass, const svk_node *list, char *at,
                                    svk_filling *filling) {
    if (!svk_charge_elements(pass, list, 1, filling->count == 0)) {
        return NULL;
    }
    if (filling->count < filling->ready) {
        filling->last += list->stride;
    } else if (!svk_extend_filling(pass, list, at, filling)) {
        return NULL;
    }
    filling->count++;
    return filling->last;
}

/* Checks the final count, and gives back spare room. */
bool svk_end_filling(svk_pass *pass, const svk_node *list, char *at, const svk_filling *filling);

/* Gives defaults to the elements that an older save's array lacks. */
bool svk_pad_array(svk_pass *pass, const svk_node *list, char *at, size_t count);

/* Refuses a map with a repeated key, with this status. */
bool svk_check_map(svk_pass *pass, const svk_node *map, const char *at, size_t count,
                   savekit_status status);

/* Puts an element's index, or its key if it has one, in front of the path. */
SVK_COLD void svk_prepend_element(svk_pass *pass, const svk_node *list, const char *at,
                                  size_t index);
#define svk_in_element(...) (svk_prepend_element(__VA_ARGS__), svk_false())

#endif
