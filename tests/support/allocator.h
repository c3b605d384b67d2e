/* Allocators for tests: one that counts and fails on demand, and one that cannot fail. */
#ifndef SUPPORT_ALLOCATOR_H
#define SUPPORT_ALLOCATOR_H

#include <savekit.h>

SAVEKIT_BEGIN_C_

/* Start from all zeros. Several threads may allocate at once; read the counts when they are idle.
 */
typedef struct counted_heap {
    size_t fail_at;    /* The request that fails, counting as `requests` does; 0 for none. */
    bool keep_failing; /* Every later request fails too. */
    size_t cap;        /* Requests that would take `bytes` past this fail; 0 for no cap. */

    size_t requests, refusals; /* Calls to allocate and reallocate, and those that failed. */
    size_t blocks, bytes;      /* Live now. */
    size_t peak;               /* The most that `bytes` has been. */
    bool locked;
} counted_heap;

/* For savekit_config.allocator. Fresh memory is filled with a pattern that is not zero. It aborts
 * on a zero size, a NULL block or a block that is not its own. */
savekit_allocator counted_allocator(counted_heap *heap);

/* Sends jansson's allocations to `heap`, or with NULL back to malloc. No tree may be alive across
 * the call. */
void count_jansson(counted_heap *heap);

/* calloc, aborting on failure. Never NULL, even for no bytes. */
void *must_allocate(size_t count, size_t size);
void *must_copy(const void *data, size_t size);
char *must_copy_text(const char *text);

/* Prints into a new block, which the caller frees. */
char *must_format(const char *format, ...) SAVEKIT_PRINTF_(1, 2);

SAVEKIT_END_C_

#endif
