#include "storage/custom.h"

typedef struct stored_file {
    char name[SAVEKIT_FILE_MAX + 1];
    svk_buffer bytes;
} stored_file;

static const savekit_storage *storage_of(const svk_files *files) {
    return &((const svk_custom_storage *)files->context)->functions;
}

static const svk_env *storage_env(const svk_files *files) {
    return ((const svk_custom_storage *)files->context)->env;
}

static svk_error storage_error(savekit_status status) {
    static const struct {
        savekit_status status;
        svk_error_kind kind;
    } meanings[] = {{SAVEKIT_OK, SVK_ERROR_NONE},         {SAVEKIT_EMPTY, SVK_ERROR_MISSING},
                    {SAVEKIT_BUSY, SVK_ERROR_HELD},       {SAVEKIT_NO_SPACE, SVK_ERROR_FULL},
                    {SAVEKIT_TOO_BIG, SVK_ERROR_TOO_BIG}, {SAVEKIT_NO_MEMORY, SVK_ERROR_NO_MEMORY}};
    for (size_t i = 0; i < SVK_COUNT(meanings); i++) {
        if (meanings[i].status == status) {
            return (svk_error){meanings[i].kind, 0};
        }
    }
    return (svk_error){SVK_ERROR_OTHER, 0};
}

static svk_error storage_inspect(const svk_files *files, const char *path, svk_file_info *info) {
    const savekit_storage *storage = storage_of(files);
    *info = (svk_file_info){0};
    return storage_error(storage->measure(path, &info->size, storage->user));
}

static svk_error storage_create(const svk_files *files, const char *path, const svk_file_info *like,
                                svk_handle *file) {
    (void)like;
    stored_file *stored = svk_allocate_zeroed(storage_env(files), 1, sizeof *stored);
    if (!stored) {
        return storage_error(SAVEKIT_NO_MEMORY);
    }
    memcpy(stored->name, path, svk_min(strlen(path), sizeof stored->name - 1));
    file->pointer = stored;
    return (svk_error){0};
}

static svk_error storage_open(const svk_files *files, const char *path, svk_handle *file,
                              svk_file_info *info) {
    svk_error error = storage_inspect(files, path, info);
    return error.kind ? error : storage_create(files, path, info, file);
}

static svk_error storage_read(const svk_files *files, svk_handle file, uint64_t offset, void *data,
                              size_t size, size_t *done) {
    const savekit_storage *storage = storage_of(files);
    const stored_file *stored = file.pointer;
    *done = size;
    return storage_error(storage->read(stored->name, offset, data, size, storage->user));
}

/* This only buffers. The game's `write` takes a whole file, so storage_sync calls it. */
static svk_error storage_write(const svk_files *files, svk_handle file, const void *data,
                               size_t size, size_t *done) {
    stored_file *stored = file.pointer;
    *done = size;
    bool held = svk_buffer_append(storage_env(files), &stored->bytes, data, size);
    return storage_error(held ? SAVEKIT_OK : SAVEKIT_NO_MEMORY);
}

static svk_error storage_sync(const svk_files *files, svk_handle file, int64_t date,
                              svk_file_info *info) {
    (void)date;
    const savekit_storage *storage = storage_of(files);
    const stored_file *stored = file.pointer;
    const svk_buffer *bytes = &stored->bytes;
    *info = (svk_file_info){.size = bytes->size};
    return storage_error(
        storage->write(stored->name, bytes->data ? bytes->data : "", bytes->size, storage->user));
}

static svk_error storage_close(const svk_files *files, svk_handle file) {
    stored_file *stored = file.pointer;
    svk_buffer_free(storage_env(files), &stored->bytes);
    svk_free(storage_env(files), stored);
    return (svk_error){0};
}

static svk_error storage_rename(const svk_files *files, const char *from, const char *to) {
    const savekit_storage *storage = storage_of(files);
    return storage_error(storage->rename(from, to, storage->user));
}

static svk_error storage_remove(const svk_files *files, const char *path) {
    const savekit_storage *storage = storage_of(files);
    return storage_error(storage->remove(path, storage->user));
}

static svk_error storage_list(const svk_files *files, const char *path, svk_name_visitor *visit,
                              void *context) {
    (void)path;
    const savekit_storage *storage = storage_of(files);
    savekit_status status = storage->list(visit, context, storage->user);
    return status == SAVEKIT_MISUSE ? (svk_error){SVK_ERROR_UNSUPPORTED, 0} : storage_error(status);
}

svk_files svk_custom_files(svk_custom_storage *storage) {
    return (svk_files){
        .context = storage,
        .inspect = storage_inspect,
        .open = storage_open,
        .read = storage_read,
        .create = storage_create,
        .write = storage_write,
        .sync = storage_sync,
        .close = storage_close,
        .rename = storage->functions.rename ? storage_rename : NULL,
        .remove = storage_remove,
        .list = storage_list,
    };
}
