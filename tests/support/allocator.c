#include "support/allocator.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union block_header {
    struct {
        const counted_heap *owner;
        size_t size;
    } is;
    max_align_t alignment;
} block_header;

static void lock(counted_heap *heap) {
    while (__atomic_test_and_set(&heap->locked, __ATOMIC_ACQUIRE)) {
    }
}

static void unlock(counted_heap *heap) {
    __atomic_clear(&heap->locked, __ATOMIC_RELEASE);
}

static block_header *header_of(void *block, const counted_heap *heap) {
    if (!block || ((block_header *)block - 1)->is.owner != heap) {
        (void)fputs("the counted allocator was given a block that is not its own\n", stderr);
        abort();
    }
    return (block_header *)block - 1;
}

static bool grant(counted_heap *heap, size_t old_size, size_t size) {
    lock(heap);
    heap->requests++;
    size_t others = heap->bytes - old_size;
    bool chosen = heap->fail_at && (heap->keep_failing ? heap->requests >= heap->fail_at
                                                       : heap->requests == heap->fail_at);
    bool granted = !chosen && size <= SIZE_MAX / 2 && (!heap->cap || others + size <= heap->cap);
    if (granted) {
        heap->blocks += old_size == 0;
        heap->bytes = others + size;
        heap->peak = heap->bytes > heap->peak ? heap->bytes : heap->peak;
    } else {
        heap->refusals++;
    }
    unlock(heap);
    return granted;
}

static void *resize(counted_heap *heap, block_header *header, size_t size) {
    if (!size) {
        (void)fputs("the counted allocator was asked for no bytes\n", stderr);
        abort();
    }
    size_t old_size = header ? header->is.size : 0;
    if (!grant(heap, old_size, size)) {
        return NULL;
    }
    block_header *resized = realloc(header, sizeof *header + size);
    if (!resized) {
        abort();
    }
    resized->is.owner = heap;
    resized->is.size = size;
    if (size > old_size) {
        memset((char *)(resized + 1) + old_size, 0xA5, size - old_size);
    }
    return resized + 1;
}

static void *allocate(size_t size, void *user) {
    return resize(user, NULL, size);
}

static void *reallocate(void *block, size_t size, void *user) {
    return resize(user, header_of(block, user), size);
}

static void release(void *block, void *user) {
    counted_heap *heap = user;
    block_header *header = header_of(block, heap);
    lock(heap);
    heap->blocks--;
    heap->bytes -= header->is.size;
    unlock(heap);
    header->is.owner = NULL;
    free(header);
}

savekit_allocator counted_allocator(counted_heap *heap) {
    return (savekit_allocator){allocate, reallocate, release, heap};
}

/* jansson's hooks take no context. */
static counted_heap *jansson_heap;

static void *allocate_for_jansson(size_t size) {
    return allocate(size, jansson_heap);
}

static void release_for_jansson(void *block) {
    release(block, jansson_heap);
}

void count_jansson(counted_heap *heap) {
    jansson_heap = heap;
    json_set_alloc_funcs(heap ? allocate_for_jansson : malloc, heap ? release_for_jansson : free);
}

void *must_allocate(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size ? size : 1);
    if (!block) {
        abort();
    }
    return block;
}

void *must_copy(const void *data, size_t size) {
    return memcpy(must_allocate(size, 1), data, size);
}

char *must_copy_text(const char *text) {
    return must_copy(text, strlen(text) + 1);
}

char *must_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = must_allocate(size, 1);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
