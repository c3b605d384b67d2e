#include "slot/transfer.h"

#include "base/checksum.h"

#define TRANSFER_BYTES ((size_t)256 << 10)

typedef struct file_prefix {
    const svk_slots *slots;
    const char *name;
    uint64_t limit;
} file_prefix;

static bool transfer_bytes(const svk_env *env, const svk_source *source, uint64_t size,
                           svk_sink *sink, savekit_result *result) {
    size_t step = size < TRANSFER_BYTES ? (size_t)size : TRANSFER_BYTES;
    char *buffer = svk_allocate(env, step);
    if (!buffer) {
        return svk_no_memory(result);
    }
    bool done = true;
    for (uint64_t at = 0; done && at < size; at += step) {
        step = size - at < step ? (size_t)(size - at) : step;
        done = source->read(source, at, buffer, step, result) &&
               sink->write(sink, buffer, step, result);
    }
    svk_free(env, buffer);
    return done;
}

/* An svk_content: the start of a file, up to the limit. */
static bool write_file_prefix(void *context, const svk_stamp *stamp, svk_sink *sink,
                              savekit_result *result) {
    (void)stamp;
    const file_prefix *from = context;
    svk_reader reader;
    if (!svk_reader_open(&reader, &from->slots->folder, from->name, result)) {
        return false;
    }
    uint64_t size = reader.info.size < from->limit ? reader.info.size : from->limit;
    bool done = transfer_bytes(from->slots->env, &reader.source, size, sink, result);
    svk_reader_close(&reader);
    return done;
}

static bool copy_file(const svk_slot_lock *lock, const char *from, const char *to,
                      savekit_result *result) {
    const svk_folder *folder = &lock->slots->folder;
    file_prefix source = {lock->slots, from, UINT64_MAX};
    svk_filename temporary;
    svk_file_info like;
    return svk_file_check(svk_file_inspect(folder, from, &like), "open", from, result) &&
           svk_file_put(folder, to, svk_name_temporary(&temporary, lock->slot, lock->temporary + 1),
                        &like, (svk_content){write_file_prefix, &source}, NULL, result);
}

bool svk_remove(const svk_folder *folder, const char *name, savekit_result *result) {
    return svk_file_check(svk_file_remove(folder, name), "remove", name, result);
}

bool svk_duplicate(const svk_slot_lock *lock, const char *from, const char *to,
                   savekit_result *result) {
    svk_error error = svk_file_link(&lock->slots->folder, from, to);
    if (error.kind == SVK_ERROR_UNSUPPORTED) {
        return copy_file(lock, from, to, result);
    }
    return svk_file_check(error, "create", to, result);
}

bool svk_move(const svk_slot_lock *lock, const char *from, const char *to, savekit_result *result) {
    const svk_folder *folder = &lock->slots->folder;
    if (folder->files.rename) {
        return svk_file_check(svk_file_rename(folder, from, to), "replace", to, result);
    }
    return copy_file(lock, from, to, result) && svk_remove(folder, from, result);
}

static bool digest_bytes(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    (void)result;
    uint64_t *digest = sink->context;
    *digest = XXH3_64bits_withSeed(data, size, *digest);
    return true;
}

/* Reads one file after the other, which suits storage that can only fetch a file whole. */
bool svk_has_same_bytes(const svk_slots *slots, const svk_slot_file *file, const char *other,
                        bool *same, savekit_result *result) {
    svk_file_info info;
    if (!svk_file_look_up(&slots->folder, other, &info, same, result)) {
        return false;
    }
    *same = *same && info.size == file->info.size;
    /* Different saves nearly always differ in their headers. */
    const uint64_t limits[] = {256, UINT64_MAX};
    for (size_t i = 0; *same && i < SVK_COUNT(limits); i++) {
        file_prefix sources[] = {{slots, file->name.text, limits[i]}, {slots, other, limits[i]}};
        uint64_t digests[] = {slots->env->seed, slots->env->seed};
        for (size_t side = 0; side < 2; side++) {
            svk_sink sink = {digest_bytes, &digests[side]};
            if (!write_file_prefix(&sources[side], NULL, &sink, result)) {
                *same = false;
                return false;
            }
        }
        *same = digests[0] == digests[1];
    }
    return true;
}
