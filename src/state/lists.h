/* Sequences and blobs, however they are held: counting, walking and filling them, with the checks
 * and limits that both formats share. Lists come and go in runs of elements that lie side by side:
 * an array is one run, and a linked list has one for each node. */
#ifndef SVK_LISTS_H
#define SVK_LISTS_H

#include "holders/arrays.h"
#include "state/access.h"

/* Whether it is a C array, for which a caller may take the shortcuts of holders/arrays.h... */
SVK_INLINE bool svk_is_array(const svk_node *list) {
    SVK_ASSERT(list->kind == SVK_SEQUENCE || list->kind == SVK_BLOB);
    return list->held.shortcut;
}

/* ...and one whose elements are just zeroed bytes, so that it may also be filled by them. */
SVK_INLINE bool svk_is_plain_array(const svk_node *list) {
    return svk_is_array(list) && list->held.plain_elements;
}

/* The most elements that the list can have. */
SVK_INLINE uint64_t svk_most_elements(const svk_env *env, const svk_node *list) {
    const svk_holding *held = &list->held;
    uint64_t most = list->kind == SVK_BLOB ? UINT64_MAX : env->limits.count;
    most = held->count.width && held->count.max < most ? held->count.max : most;
    most = held->capacity_member.width && held->capacity_member.max < most
               ? held->capacity_member.max
               : most;
    return held->capacity && held->capacity < most ? held->capacity : most;
}

/* Fails for a list that has this many elements. */
SVK_COLD void svk_refuse_count(svk_pass *pass, const svk_node *list, uint64_t count);

/* ---- Memory ---- */

/* Counts the memory of `count` elements, among lists of which `filled` are not empty. If that is
 * past the limit, it counts nothing. */
SVK_INLINE bool svk_try_charge_lists(svk_pass *pass, const svk_node *list, uint64_t count,
                                     size_t filled) {
    uint64_t before = pass->memory;
    uint64_t blocks = list->held.placement == SVK_BLOCK_EACH ? count : filled;
    if (list->held.placement == SVK_IN_PLACE ||
        SVK_LIKELY(svk_try_charge(pass, count, list->held.stride) &&
                   svk_try_charge(pass, blocks, SVK_BLOCK_OVERHEAD))) {
        return true;
    }
    pass->memory = before;
    return false;
}

/* Counts the memory of `count` elements of one list, which are its first if `first`. */
SVK_INLINE bool svk_charge_elements(svk_pass *pass, const svk_node *list, uint64_t count,
                                    bool first) {
    if (!svk_try_charge_lists(pass, list, count, first && count)) {
        return svk_over_memory(pass->env, pass->result);
    }
    return true;
}

/* ---- Reading ---- */

bool svk_count_by_holder(svk_pass *pass, const svk_node *list, const char *at, size_t *count);

/* How many elements there are, checked. */
SVK_INLINE bool svk_peek_count(svk_pass *pass, const svk_node *list, const char *at,
                               size_t *count) {
    if (SVK_LIKELY(svk_is_array(list))) {
        uint64_t stated = svk_array_count(&list->held, at);
        *count = (size_t)stated;
        if (SVK_LIKELY(stated <= svk_most_elements(pass->env, list) && *count == stated &&
                       ((svk_array_first(&list->held, at) != NULL) | !stated))) {
            return true;
        }
    }
    return svk_count_by_holder(pass, list, at, count);
}

SVK_INLINE bool svk_get_count(svk_pass *pass, const svk_node *list, const char *at, size_t *count) {
    return svk_peek_count(pass, list, at, count) && svk_charge_elements(pass, list, *count, true);
}

/* Moves on to the next run that lies before the element `end`, if there is one:
 *
 *     for (svk_element_run run = {0}; svk_next_run(list, at, count, &run);) */
SVK_INLINE bool svk_next_run(const svk_node *list, const char *at, size_t end,
                             svk_element_run *run) {
    size_t index = run->index + run->count;
    if (index == end) {
        return false;
    }
    if (SVK_LIKELY(svk_is_array(list))) {
        char *first = svk_array_first(&list->held, at) + index * list->held.stride;
        *run = (svk_element_run){first, end - index, index};
    } else {
        list->held.sequence->next(&list->held, at, run, end - index);
    }
    return true;
}

/* The address of the value of one of a run's elements. */
SVK_INLINE char *svk_in_run(const svk_node *list, svk_element_run run, size_t position) {
    SVK_ASSERT(position < run.count);
    return run.first + position * list->held.stride + list->held.shift;
}

/* The same by its index in the list, which takes a walk unless that is an array. */
char *svk_element_at(const svk_node *list, const char *at, size_t index);

bool svk_get_blob(svk_pass *pass, const svk_node *blob, const char *at, svk_text *bytes);

/* Whether a field that omits empty values would omit this one, of any kind. */
bool svk_is_empty(const svk_node *node, const char *at);

/* ---- Filling a list whose length is known ---- */

/* Checks and charges for the number of elements that a save says the list has. Only an older save
 * may have too few for an array. */
SVK_INLINE bool svk_admit_count(svk_pass *pass, const svk_node *list, uint64_t count) {
    if (SVK_UNLIKELY(count > svk_most_elements(pass->env, list) ||
                     (count < list->length && (!pass->mode.upgrading || pass->plan->foreign)))) {
        svk_refuse_count(pass, list, count);
        return false;
    }
    return svk_charge_elements(pass, list, count, true);
}

/* Adds the next run, of empty elements before the element `end`, to a list that is to have an
 * admitted `count` in all. */
bool svk_add_run(svk_pass *pass, const svk_node *list, char *at, size_t count, size_t end,
                 svk_element_run *run);

/* The shortcut for a plain array: room for a count above zero, not zeroed; or NULL. The caller sets
 * the count as it fills the elements. */
SVK_INLINE char *svk_make_array(svk_pass *pass, const svk_node *list, char *at, size_t count) {
    SVK_ASSERT(svk_is_plain_array(list) && count > 0);
    if (list->held.placement == SVK_IN_PLACE) {
        return at;
    }
    const savekit_allocator *allocator = &pass->heap.env->allocator;
    char *block = allocator->allocate(count * list->held.stride, allocator->user);
    if (SVK_UNLIKELY(!block)) {
        (void)svk_no_memory(pass->result);
    }
    svk_store_pointer(at, block);
    return block;
}

/* Room for a blob's bytes, or NULL. */
char *svk_put_blob(svk_pass *pass, const svk_node *blob, char *at, uint64_t size);

/* ---- Filling a list whose length is not known until its end ---- */

/* Start with all zeros. */
typedef struct svk_filling {
    size_t count;        /* Elements handed out. */
    size_t capacity;     /* Elements that the list has room for. */
    svk_element_run run; /* The last that was added, which may not all be handed out yet. */
} svk_filling;

SVK_INLINE size_t svk_spare_elements(const svk_filling *filling) {
    return filling->run.index + filling->run.count - filling->count;
}

bool svk_extend_filling(svk_pass *pass, const svk_node *list, char *at, svk_filling *filling);

/* Adds an empty element, and returns the address of its value; or NULL. Earlier elements may move.
 * The caller keeps the count within svk_most_elements. */
SVK_INLINE char *svk_append_element(svk_pass *pass, const svk_node *list, char *at,
                                    svk_filling *filling) {
    if (!svk_charge_elements(pass, list, 1, filling->count == 0) ||
        (!svk_spare_elements(filling) && !svk_extend_filling(pass, list, at, filling))) {
        return NULL;
    }
    return svk_in_run(list, filling->run, filling->count++ - filling->run.index);
}

/* Gives back spare room, and checks the count of an array, whose last elements may need defaults.
 */
bool svk_end_filling(svk_pass *pass, const svk_node *list, char *at, const svk_filling *filling);

/* ---- Maps ---- */

/* Refuses a map with a repeated key, with this status. Does nothing for any other list. */
bool svk_check_map(svk_pass *pass, const svk_node *list, const char *at, size_t count,
                   savekit_status status);

/* Puts an element's index, or its key if it has one, in front of the path. */
SVK_COLD void svk_prepend_element(svk_pass *pass, const svk_node *list, const char *at,
                                  size_t index);
#define svk_in_element(...) (svk_prepend_element(__VA_ARGS__), svk_false())

#endif
