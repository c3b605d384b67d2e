#include "slot/transfer.h"

#include "base/checksum.h"

#define POUR_BYTES ((size_t)256 << 10)

typedef struct pouring {
    const svk_slots *slots;
    const char *name;
    uint64_t limit;
} pouring;

/* An svk_content: the start of a file, up to the limit. */
static bool pour_file(void *context, const svk_stamp *stamp, svk_sink *sink,
                      savekit_result *result) {
    (void)stamp;
    const pouring *from = context;
    svk_reader reader;
    if (!svk_reader_open(&reader, &from->slots->folder, from->name, result)) {
        return false;
    }
    uint64_t size = reader.info.size < from->limit ? reader.info.size : from->limit;
    size_t step = size < POUR_BYTES ? (size_t)size : POUR_BYTES;
    char *buffer = svk_allocate(from->slots->env, step);
    bool poured = buffer || svk_no_memory(result);
    for (uint64_t at = 0; poured && at < size; at += step) {
        step = size - at < step ? (size_t)(size - at) : step;
        poured = reader.source.read(&reader.source, at, buffer, step, result) &&
                 sink->write(sink, buffer, step, result);
    }
    svk_free(from->slots->env, buffer);
    svk_reader_close(&reader);
    return poured;
}

static bool copy_file(const svk_claim *claim, const char *from, const char *to,
                      savekit_result *result) {
    const svk_folder *folder = &claim->slots->folder;
    pouring source = {claim->slots, from, UINT64_MAX};
    svk_filename temporary;
    svk_file_info like;
    return svk_file_check(svk_file_inspect(folder, from, &like), "open", from, result) &&
           svk_file_put(folder, to,
                        svk_name_temporary(&temporary, claim->slot, claim->temporary + 1), &like,
                        (svk_content){pour_file, &source}, NULL, result);
}

bool svk_remove(const svk_folder *folder, const char *name, savekit_result *result) {
    return svk_file_check(svk_file_remove(folder, name), "remove", name, result);
}

bool svk_duplicate(const svk_claim *claim, const char *from, const char *to,
                   savekit_result *result) {
    svk_error error = svk_file_link(&claim->slots->folder, from, to);
    return error.kind == SVK_ERROR_UNSUPPORTED ? copy_file(claim, from, to, result)
                                               : svk_file_check(error, "create", to, result);
}

bool svk_move(const svk_claim *claim, const char *from, const char *to, savekit_result *result) {
    const svk_folder *folder = &claim->slots->folder;
    if (!svk_two_copies(claim->slots)) {
        return svk_file_check(svk_file_rename(folder, from, to), "replace", to, result);
    }
    return copy_file(claim, from, to, result) && svk_remove(folder, from, result);
}

static bool digest_bytes(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    (void)result;
    uint64_t *digest = sink->context;
    *digest = XXH3_64bits_withSeed(data, size, *digest);
    return true;
}

/* Reads one file after the other, which suits storage that can only fetch a file whole. */
bool svk_has_same_bytes(const svk_slots *slots, const svk_found *file, const char *other,
                        bool *same, savekit_result *result) {
    svk_file_info info;
    svk_error error = svk_file_inspect(&slots->folder, other, &info);
    *same = !error.kind && info.size == file->info.size;
    if (error.kind) {
        return error.kind == SVK_ERROR_MISSING || svk_file_check(error, "open", other, result);
    }
    /* Different saves nearly always differ in their headers. */
    const uint64_t limits[] = {256, UINT64_MAX};
    for (size_t i = 0; *same && i < SVK_COUNT(limits); i++) {
        pouring sources[] = {{slots, file->name.text, limits[i]}, {slots, other, limits[i]}};
        uint64_t digests[] = {slots->env->seed, slots->env->seed};
        for (size_t side = 0; side < 2; side++) {
            svk_sink sink = {digest_bytes, &digests[side]};
            if (!pour_file(&sources[side], NULL, &sink, result)) {
                *same = false;
                return false;
            }
        }
        *same = digests[0] == digests[1];
    }
    return true;
}
