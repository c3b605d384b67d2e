#include "holders/linked.h"

const char *svk_linked_fit(svk_holding *held, const savekit_field *row) {
    held->links[held->link_count++] = row->companion.offset;
    return NULL;
}

/* Brent's method finds a loop without marking the nodes. */
bool svk_linked_count(const svk_holding *held, const char *at, uint64_t *count,
                      savekit_result *result) {
    const char *marked = NULL;
    uint64_t seen = 0;
    for (const char *node = svk_load_pointer(at); node;
         node = svk_load_pointer(node + held->links[0])) {
        if (node == marked) {
            return svk_fail(result, SAVEKIT_INVALID, "the linked list loops back on itself");
        }
        seen++;
        marked = seen & (seen - 1) ? marked : node;
    }
    *count = seen;
    return true;
}

void svk_linked_next(const svk_holding *held, const char *at, svk_element_run *run, size_t most) {
    (void)most;
    const char *link = run->first ? run->first + held->links[0] : at;
    *run = (svk_element_run){svk_load_pointer(link), 1, run->index + run->count};
}

bool svk_linked_grow(const svk_heap *heap, const svk_holding *held, char *at, svk_element_run *run,
                     size_t most) {
    char *node = svk_new_element(heap, held);
    if (!node) {
        return false;
    }
    svk_store_pointer(node + held->links[0], NULL); /* A constructor may have set it. */
    svk_store_pointer(run->first ? run->first + held->links[0] : at, node);
    svk_linked_next(held, at, run, most);
    return true;
}

void svk_linked_clear(const svk_heap *heap, const svk_holding *held, char *at, size_t count) {
    char *node = svk_load_pointer(at);
    svk_store_pointer(at, NULL);
    for (; count; count--) {
        char *next = svk_load_pointer(node + held->links[0]);
        svk_set_links(held, node, (svk_links){{0}}); /* A destructor may follow them. */
        svk_delete_elements(heap, node, 1);
        node = next;
    }
}

const svk_sequence_holder svk_linked_list = {
    .placement = SVK_BLOCK_EACH,
    .fit = svk_linked_fit,
    .count = svk_linked_count,
    .next = svk_linked_next,
    .grow = svk_linked_grow,
    .clear = svk_linked_clear,
};
