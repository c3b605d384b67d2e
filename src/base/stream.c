#include "base/stream.h"

#include "base/result.h"

static bool read_memory(const svk_source *source, uint64_t offset, void *data, size_t size,
                        savekit_result *result) {
    (void)result;
    if (size) {
        memcpy(data, (const char *)source->context + offset, size);
    }
    return true;
}

svk_source svk_memory_source(const void *data, size_t size) {
    return (svk_source){.read = read_memory, .context = data, .size = size};
}

static bool write_memory(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    svk_memory_sink *memory = (svk_memory_sink *)sink;
    if (!svk_buffer_append(memory->env, &memory->buffer, data, size)) {
        return svk_no_memory(result);
    }
    return true;
}

svk_memory_sink svk_memory_sink_make(const svk_env *env) {
    return (svk_memory_sink){{write_memory, NULL}, env, {0}};
}
