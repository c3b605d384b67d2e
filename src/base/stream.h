/* Where a codec's bytes come from and go to. Both report a failure in `result`. */
#ifndef SVK_STREAM_H
#define SVK_STREAM_H

#include "base/header.h"
#include "base/memory.h"

typedef struct svk_source {
    /* Reads exactly `size` bytes; callers stay within the source's size. */
    bool (*read)(const struct svk_source *source, uint64_t offset, void *data, size_t size,
                 savekit_result *result);
    const void *context;
    uint64_t size;
    /* For a file that still has the date that savekit gave it, the time of that save; else 0. */
    int64_t untouched_since;
} svk_source;

typedef struct svk_sink {
    /* Appends all `size` bytes. */
    bool (*write)(struct svk_sink *sink, const void *data, size_t size, savekit_result *result);
    void *context;
} svk_sink;

svk_source svk_memory_source(const void *data, size_t size);

/* Pass `&memory.sink`. The caller frees the buffer. */
typedef struct svk_memory_sink {
    svk_sink sink;
    const svk_env *env;
    svk_buffer buffer;
} svk_memory_sink;
svk_memory_sink svk_memory_sink_make(const svk_env *env);

#endif
