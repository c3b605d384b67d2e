/* The wrappers that every save and load has around its stream. */
#include "document/job.h"

#include <inttypes.h>

static bool file_too_big(uint64_t limit, savekit_result *result) {
    return svk_fail(result, SAVEKIT_TOO_BIG,
                    "the file is larger than %" PRIu64 " bytes (limits.file_size)", limit);
}

static bool write_limited(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    svk_limited_sink *limited = (svk_limited_sink *)sink;
    svk_sink *inner = sink->context;
    limited->written += size;
    if (limited->written > limited->limit) {
        return file_too_big(limited->limit, result);
    }
    return inner->write(inner, data, size, result);
}

svk_limited_sink svk_limit_sink(const svk_env *env, svk_sink *sink) {
    return (svk_limited_sink){{write_limited, sink}, env->limits.file_size, 0};
}

static bool read_peeked(const svk_source *source, uint64_t offset, void *data, size_t size,
                        savekit_result *result) {
    const svk_peeked_source *peeked = (const svk_peeked_source *)source;
    const svk_source *inner = source->context;
    if (offset + size > peeked->size) {
        return inner->read(inner, offset, data, size, result);
    }
    memcpy(data, peeked->start + offset, size);
    return true;
}

bool svk_peek_source(svk_peeked_source *peeked, const svk_env *env, const svk_source *source,
                     savekit_result *result) {
    peeked->source = (svk_source){read_peeked, source, source->size, source->untouched_since};
    peeked->size =
        source->size < sizeof peeked->start ? (size_t)source->size : sizeof peeked->start;
    peeked->binary = false;
    if (source->size > env->limits.file_size) {
        return file_too_big(env->limits.file_size, result);
    }
    if (peeked->size && !source->read(source, 0, peeked->start, peeked->size, result)) {
        return false;
    }
    peeked->binary = svk_is_binary(peeked->start, peeked->size);
    return true;
}
