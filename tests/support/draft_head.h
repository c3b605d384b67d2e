/* The first members of a drafted struct that is in a pool, is a case, or is in one of the linked
 * lists of docs/adopting.md. A test is compiled code, so what it reads needs a fixed place. */
#ifndef SUPPORT_DRAFT_HEAD_H
#define SUPPORT_DRAFT_HEAD_H

#include <stdbool.h>
#include <stdint.h>

typedef struct draft_link {
    void *previous, *next;
} draft_link;

typedef struct draft_head {
    int8_t mark; /* All that a test reads. It alone may have a row. */
    uint16_t tag;
    uint32_t in_use;
    draft_link link; /* Only in a struct that is linked. */
} draft_head;

/* Whether a slot is in use. */
bool mark_is_not_zero(const void *slot);
bool mark_is_not_negative(const void *slot);

/* Whether a node is of a case. */
bool mark_is_one(const void *node);
bool mark_is_two(const void *node);
bool mark_is_three(const void *node);

#endif
