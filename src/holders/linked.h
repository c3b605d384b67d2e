/* A singly linked list that owns its nodes: the member points to the first, `links[0]` leads from
 * each to the next, and the last leads to NULL. Lists with more links build on these operations. */
#ifndef SVK_LINKED_H
#define SVK_LINKED_H

#include "holders/holders.h"

const char *svk_linked_fit(svk_holding *held, const savekit_field *row);
bool svk_linked_count(const svk_holding *held, const char *at, uint64_t *count,
                      savekit_result *result);
void svk_linked_next(const svk_holding *held, const char *at, svk_element_run *run, size_t most);
bool svk_linked_grow(const svk_heap *heap, const svk_holding *held, char *at, svk_element_run *run,
                     size_t most);
void svk_linked_clear(const svk_heap *heap, const svk_holding *held, char *at, size_t count);

#endif
