#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: the C library's own switch, for madvise */
#endif

#include "base/memory.h"

#include <stdlib.h>
#include <time.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

static void *heap_allocate(size_t size, void *user) {
    (void)user;
    return malloc(size);
}

static void *heap_reallocate(void *block, size_t size, void *user) {
    (void)user;
    return realloc(block, size);
}

static void heap_release(void *block, void *user) {
    (void)user;
    free(block);
}

/* On Windows, `free` cannot take an aligned block, so there the game must supply them. */
#if !defined(_WIN32)
static void *heap_allocate_aligned(size_t alignment, size_t size, void *user) {
    void *block = NULL;
    (void)user;
    return posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}
#else
#define heap_allocate_aligned NULL
#endif

void svk_env_init(svk_env *env, const savekit_config *config) {
    memset(env, 0, sizeof *env);
    if (config) {
        env->allocator = config->allocator;
        env->allocate_aligned = config->allocate_aligned;
        env->table_sizes = config->table_sizes;
        env->limits = config->limits;
        env->work_limit = config->work_limit;
    }
    if (!env->allocator.allocate) {
        env->allocator = (savekit_allocator){heap_allocate, heap_reallocate, heap_release, NULL};
        env->allocate_aligned = heap_allocate_aligned;
        env->uses_malloc = true;
    }
    savekit_limits *limits = &env->limits;
    limits->file_size = limits->file_size ? limits->file_size : UINT64_C(4) << 30;
    limits->memory = limits->memory ? limits->memory : UINT64_C(4) << 30;
    limits->memory = limits->memory < SIZE_MAX / 2 ? limits->memory : SIZE_MAX / 2;
    limits->count = limits->count ? limits->count : 500000000;
    limits->depth = limits->depth ? limits->depth : 200;
    env->work_limit = env->work_limit ? env->work_limit : UINT64_C(2) << 30;
    env->seed = (uint64_t)(uintptr_t)env * UINT64_C(0x9E3779B97F4A7C15) ^ (uint64_t)time(NULL);
}

void *svk_allocate(const svk_env *env, size_t size) {
    return env->allocator.allocate(size ? size : 1, env->allocator.user);
}

void *svk_allocate_zeroed(const svk_env *env, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size) {
        return NULL;
    }
    void *block = svk_allocate(env, count * size);
    if (block) {
        svk_will_fill(env, block, count * size);
        svk_will_write(block, count * size);
        memset(block, 0, count * size);
    }
    return block;
}

void *svk_reallocate(const svk_env *env, void *block, size_t size) {
    return block ? env->allocator.reallocate(block, size ? size : 1, env->allocator.user)
                 : svk_allocate(env, size);
}

void *svk_resize(const svk_env *env, void *block, size_t used, size_t size) {
    if (env->allocator.reallocate) {
        return svk_reallocate(env, block, size);
    }
    if (block && size <= used) {
        return block;
    }
    void *larger = svk_allocate(env, size);
    if (larger && block) {
        memcpy(larger, block, used);
        svk_free(env, block);
    }
    return larger;
}

char *svk_copy_text(const svk_env *env, const char *text, size_t length) {
    char *copy = svk_allocate(env, length + 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

void svk_free(const svk_env *env, void *block) {
    if (block) {
        env->allocator.release(block, env->allocator.user);
    }
}

bool svk_copy_public(void *to, size_t size, const void *from, size_t from_size) {
    memset(to, 0, size);
    memcpy(to, from, svk_min(size, from_size));
    return from_size <= size || svk_all_zeros((const char *)from + size, from_size - size);
}

#ifdef MADV_POPULATE_WRITE
enum { MEMORY_PAGE = 4096 };

/* Only a hint: where it fails, the pages fault in as they are written. */
static void advise_pages(void *start, size_t size, size_t worthwhile, int advice) {
    if (size >= worthwhile) {
        size_t skip = (MEMORY_PAGE - (uintptr_t)start % MEMORY_PAGE) % MEMORY_PAGE;
        (void)madvise((char *)start + skip, (size - skip) / MEMORY_PAGE * MEMORY_PAGE, advice);
    }
}
#else
#define advise_pages(start, size, worthwhile, advice) ((void)(start), (void)(size))
#endif

void svk_will_write(void *start, size_t size) {
    advise_pages(start, size, (size_t)32 << 10, MADV_POPULATE_WRITE);
}

void svk_will_fill(const svk_env *env, void *start, size_t size) {
    if (env->uses_malloc) {
        advise_pages(start, size, (size_t)4 << 20, MADV_HUGEPAGE);
    }
}

bool svk_buffer_grow(const svk_env *env, svk_buffer *buffer, size_t more) {
    if (more > SIZE_MAX / 2 - buffer->size) {
        return false;
    }
    size_t capacity = svk_max(svk_max(buffer->size + more, buffer->capacity / 2 * 3), 64);
    char *data = svk_reallocate(env, buffer->data, capacity);
    if (!data) {
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void svk_buffer_free(const svk_env *env, svk_buffer *buffer) {
    svk_free(env, buffer->data);
    *buffer = (svk_buffer){0};
}

enum { ARENA_ALIGNMENT = 16, FIRST_CHUNK = 4000, LARGEST_CHUNK = 256 * 1024 };

/* Its bytes start ARENA_ALIGNMENT bytes in. */
typedef struct svk_chunk {
    struct svk_chunk *previous;
    size_t capacity;
} svk_chunk;

char *svk_arena_bytes(const svk_env *env, svk_arena *arena, size_t size) {
    svk_chunk *chunk = arena->chunk;
    if (!chunk || size > chunk->capacity - arena->used) {
        if (size > SIZE_MAX / 2) {
            return NULL;
        }
        size_t usual = chunk ? svk_min(chunk->capacity * 2, LARGEST_CHUNK) : FIRST_CHUNK;
        size_t capacity =
            (svk_max(size, usual) + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
        chunk = svk_allocate(env, ARENA_ALIGNMENT + capacity);
        if (!chunk) {
            return NULL;
        }
        *chunk = (svk_chunk){arena->chunk, capacity};
        *arena = (svk_arena){chunk, 0};
    }
    arena->used += size;
    return (char *)chunk + ARENA_ALIGNMENT + arena->used - size;
}

void *svk_arena_unzeroed(const svk_env *env, svk_arena *arena, size_t count, size_t size) {
    bool is_small = (count | size) >> (4 * sizeof size - 1) == 0; /* It spares a division. */
    if (!is_small && size && count > SIZE_MAX / 2 / size) {
        return NULL;
    }
    arena->used = (arena->used + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    return svk_arena_bytes(env, arena, count * size);
}

void *svk_arena_take(const svk_env *env, svk_arena *arena, size_t count, size_t size) {
    void *block = svk_arena_unzeroed(env, arena, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

char *svk_arena_take_aligned(const svk_env *env, svk_arena *arena, size_t count, size_t size,
                             size_t alignment) {
    if (alignment <= SVK_USUAL_ALIGNMENT) {
        return svk_arena_take(env, arena, count, size);
    }
    SVK_ASSERT(size % alignment == 0); /* So one more leaves room to move up. */
    char *block = svk_arena_take(env, arena, count + 1, size);
    return block ? block + (0 - (uintptr_t)block) % alignment : NULL;
}

char *svk_arena_text(const svk_env *env, svk_arena *arena, const char *text, size_t length) {
    char *copy = svk_arena_bytes(env, arena, length + 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

void svk_arena_rewind(const svk_env *env, svk_arena *arena, svk_arena mark) {
    while (arena->chunk != mark.chunk) {
        svk_chunk *previous = arena->chunk->previous;
        svk_free(env, arena->chunk);
        arena->chunk = previous;
    }
    arena->used = mark.used;
}

void svk_arena_free(const svk_env *env, svk_arena *arena) {
    svk_arena_rewind(env, arena, (svk_arena){0});
}
