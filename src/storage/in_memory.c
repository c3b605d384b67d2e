/* Storage in memory, for games' own tests. */
#include "base/dictionary.h"
#include "savekit/storage.h"

typedef struct memory_file {
    char *data; /* NULL once it is removed. Its name stays in the dictionary. */
    size_t size;
} memory_file;

typedef struct memory_volume {
    savekit_storage storage;
    void *later_members[16]; /* Zeros, for a game whose header gives that struct more members. */
    svk_env env;
    svk_dictionary files; /* memory_file */
} memory_volume;

static memory_file *volume_find(const memory_volume *volume, const char *name) {
    memory_file *file = svk_dictionary_find(&volume->files, svk_text_of(name));
    return file && file->data ? file : NULL;
}

/* Takes over the bytes, unless it fails for want of memory. */
static bool volume_put(memory_volume *volume, const char *name, memory_file content) {
    memory_file *file = svk_dictionary_add(&volume->files, svk_text_of(name));
    if (!file) {
        return false;
    }
    svk_free(&volume->env, file->data);
    *file = content;
    return true;
}

static savekit_status volume_measure(const char *name, uint64_t *size, void *user) {
    const memory_file *file = volume_find(user, name);
    *size = file ? file->size : 0;
    return file ? SAVEKIT_OK : SAVEKIT_EMPTY;
}

static savekit_status volume_read(const char *name, uint64_t offset, void *data, size_t size,
                                  void *user) {
    const memory_file *file = volume_find(user, name);
    if (!file) {
        return SAVEKIT_EMPTY;
    }
    if (offset > file->size || size > file->size - offset) {
        return SAVEKIT_IO;
    }
    memcpy(data, file->data + offset, size);
    return SAVEKIT_OK;
}

static savekit_status volume_write(const char *name, const void *data, size_t size, void *user) {
    memory_volume *volume = user;
    memory_file file = {svk_copy_text(&volume->env, size ? data : "", size), size};
    if (!file.data || !volume_put(volume, name, file)) {
        svk_free(&volume->env, file.data);
        return SAVEKIT_NO_MEMORY;
    }
    return SAVEKIT_OK;
}

static savekit_status volume_list(savekit_name_visitor *visit, void *context, void *user) {
    const memory_volume *volume = user;
    for (size_t i = 0; i < svk_dictionary_count(&volume->files); i++) {
        const memory_file *file = svk_dictionary_value(&volume->files, i);
        if (file->data && !visit(svk_dictionary_key(&volume->files, i), context)) {
            break;
        }
    }
    return SAVEKIT_OK;
}

static savekit_status volume_remove(const char *name, void *user) {
    memory_volume *volume = user;
    if (!volume_find(volume, name)) {
        return SAVEKIT_EMPTY;
    }
    (void)volume_put(volume, name, (memory_file){0});
    return SAVEKIT_OK;
}

static savekit_status volume_rename(const char *from, const char *to, void *user) {
    memory_volume *volume = user;
    memory_file *file = volume_find(volume, from);
    if (!file || strcmp(from, to) == 0) {
        return file ? SAVEKIT_OK : SAVEKIT_EMPTY;
    }
    if (!volume_put(volume, to, *file)) {
        return SAVEKIT_NO_MEMORY;
    }
    *file = (memory_file){0};
    return SAVEKIT_OK;
}

savekit_storage *savekit_memory_storage_open(const savekit_allocator *allocator) {
    savekit_config config = {.size = sizeof config};
    if (allocator) {
        config.allocator = *allocator;
    }
    svk_env env;
    svk_env_init(&env, &config);
    memory_volume *volume = svk_allocate_zeroed(&env, 1, sizeof *volume);
    if (!volume) {
        return NULL;
    }
    volume->env = env;
    volume->files = (svk_dictionary){.env = &volume->env, .value_size = sizeof(memory_file)};
    volume->storage = (savekit_storage){.measure = volume_measure,
                                        .read = volume_read,
                                        .write = volume_write,
                                        .list = volume_list,
                                        .remove = volume_remove,
                                        .rename = volume_rename,
                                        .user = volume};
    return &volume->storage;
}

void savekit_memory_storage_close(savekit_storage *storage) {
    if (!storage) {
        return;
    }
    memory_volume *volume = (memory_volume *)(void *)storage;
    svk_env env = volume->env;
    for (size_t i = 0; i < svk_dictionary_count(&volume->files); i++) {
        svk_free(&env, ((memory_file *)svk_dictionary_value(&volume->files, i))->data);
    }
    svk_dictionary_free(&volume->files);
    svk_free(&env, volume);
}
