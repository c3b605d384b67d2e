/* Memory from the kit's allocator: blocks, growing buffers and arenas. */
#ifndef SVK_MEMORY_H
#define SVK_MEMORY_H

#include "base/bytes.h"
#include "savekit/config.h"

/* What every layer needs. It never changes once made, so threads may share it. */
typedef struct svk_env {
    savekit_allocator allocator;
    void *(*allocate_aligned)(size_t alignment, size_t size, void *user); /* May be NULL. */
    bool is_borrowed; /* It stands for a typed step's heap, whose blocks are never freed. */
    bool uses_malloc; /* The game gave no allocator. */
    savekit_sizes table_sizes;
    savekit_limits limits;
    uint64_t work_limit;
    /* Only for the command, which has one thread: a budget for all the saves that it decodes. A
     * kit's is NULL, and each load has its own. */
    struct svk_budget *budget;
    uint64_t seed; /* For hash tables, so that a file cannot choose keys that collide. */
} svk_env;

/* What a block costs beyond its size. No usual allocator's header and rounding come to more, and
 * glibc's smallest block is this large. */
enum { SVK_BLOCK_OVERHEAD = 32 };

/* The alignment that any allocator's blocks have. */
#if defined(__s390x__)
#define SVK_USUAL_ALIGNMENT sizeof(void *)
#else
#define SVK_USUAL_ALIGNMENT (2 * sizeof(void *))
#endif

/* Fills in the defaults. `config` may be NULL. */
void svk_env_init(svk_env *env, const savekit_config *config);

/* These return NULL only on failure. A size of zero and a NULL block are allowed. */
void *svk_allocate(const svk_env *env, size_t size);
void *svk_allocate_zeroed(const svk_env *env, size_t count, size_t size);
void *svk_reallocate(const svk_env *env, void *block, size_t size);
/* The same for an allocator that may have no `reallocate`. `used` bytes of the block are kept. */
void *svk_resize(const svk_env *env, void *block, size_t used, size_t size);
char *svk_copy_text(const svk_env *env, const char *text, size_t length);
void svk_free(const svk_env *env, void *block);

/* Copies a public struct that the game compiled with another size than this release gives it.
 * Members that it lacks become zero. False if it sets a member that this release lacks. */
bool svk_copy_public(void *to, size_t size, const void *from, size_t from_size);

/* Says that fresh memory is about to be written, which is cheaper than a fault for each page. */
void svk_will_write(void *start, size_t size);

/* Says that a fresh block will be filled and kept, so that a large one may get huge pages. That
 * lasts beyond the block, so a game's own allocator is spared it. */
void svk_will_fill(const svk_env *env, void *start, size_t size);

/* Bytes, or an array of anything. All zeros is empty. */
typedef struct svk_buffer {
    char *data;
    size_t size, capacity;
} svk_buffer;

bool svk_buffer_grow(const svk_env *env, svk_buffer *buffer, size_t more);
void svk_buffer_free(const svk_env *env, svk_buffer *buffer);

/* Makes room for `more` bytes after the end. */
SVK_INLINE bool svk_buffer_reserve(const svk_env *env, svk_buffer *buffer, size_t more) {
    return (buffer->data && more <= buffer->capacity - buffer->size) ||
           svk_buffer_grow(env, buffer, more);
}

SVK_INLINE bool svk_buffer_append(const svk_env *env, svk_buffer *buffer, const void *data,
                                  size_t size) {
    if (!svk_buffer_reserve(env, buffer, size)) {
        return false;
    }
    if (size) {
        memcpy(buffer->data + buffer->size, data, size);
    }
    buffer->size += size;
    return true;
}

/* Many small blocks that never move and are freed together. All zeros is empty. */
typedef struct svk_arena {
    struct svk_chunk *chunk;
    size_t used;
} svk_arena;

/* Zeroed, and aligned for any type. */
void *svk_arena_take(const svk_env *env, svk_arena *arena, size_t count, size_t size);
/* The same, but not zeroed. */
void *svk_arena_unzeroed(const svk_env *env, svk_arena *arena, size_t count, size_t size);
/* Zeroed, for a type that may need more alignment than most. */
char *svk_arena_take_aligned(const svk_env *env, svk_arena *arena, size_t count, size_t size,
                             size_t alignment);
/* Neither zeroed nor aligned. */
char *svk_arena_bytes(const svk_env *env, svk_arena *arena, size_t size);
char *svk_arena_text(const svk_env *env, svk_arena *arena, const char *text, size_t length);
/* Frees what was taken since `mark` was copied from the arena. */
void svk_arena_rewind(const svk_env *env, svk_arena *arena, svk_arena mark);
void svk_arena_free(const svk_env *env, svk_arena *arena);

#endif
