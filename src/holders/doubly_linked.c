/* A linked list whose nodes also point back, through `links[1]`. A save follows only the forward
 * links, so it does not matter what the game keeps in the first node's backward one. */
#include "holders/linked.h"

static const char *fit_doubly_linked(svk_holding *held, const savekit_field *row) {
    const savekit_option *previous = svk_find_option(row, SAVEKIT_OPTION_PREVIOUS);
    if (!previous || previous->offset == row->companion.offset) {
        return "a doubly linked list needs two different links";
    }
    const char *fault = svk_linked_fit(held, row);
    held->links[held->link_count++] = previous->offset;
    return fault;
}

static bool grow_doubly_linked(const svk_heap *heap, const svk_holding *held, char *at,
                               svk_element_run *run, size_t most) {
    const char *last = run->first;
    if (!svk_linked_grow(heap, held, at, run, most)) {
        return false;
    }
    svk_store_pointer(run->first + held->links[1], last);
    return true;
}

const svk_sequence_holder svk_doubly_linked_list = {
    .placement = SVK_BLOCK_EACH,
    .fit = fit_doubly_linked,
    .count = svk_linked_count,
    .next = svk_linked_next,
    .grow = grow_doubly_linked,
    .clear = svk_linked_clear,
};
