/* Storage in memory, for games' own tests. */
#include "base/index.h"
#include "savekit/storage.h"

typedef struct memory_file {
    char *data; /* NULL once it is removed. Its name stays in the index. */
    size_t size;
} memory_file;

typedef struct memory_volume {
    savekit_storage storage;
    svk_env env;
    svk_arena arena;
    svk_words names;
    svk_buffer files; /* memory_file, one for each name */
} memory_volume;

static memory_file *volume_file(const memory_volume *volume, size_t number) {
    return (memory_file *)(void *)volume->files.data + number;
}

static size_t volume_count(const memory_volume *volume) {
    return volume->files.size / sizeof(memory_file);
}

static memory_file *volume_find(const memory_volume *volume, const char *name) {
    size_t number = svk_words_find(&volume->env, &volume->names, svk_text_of(name));
    return number != SVK_NONE && volume_file(volume, number)->data ? volume_file(volume, number)
                                                                   : NULL;
}

/* Takes over the bytes, unless it fails for want of memory. */
static bool volume_put(memory_volume *volume, const char *name, memory_file file) {
    const svk_env *env = &volume->env;
    svk_text word = svk_text_of(name);
    size_t number = svk_words_find(env, &volume->names, word);
    if (number != SVK_NONE) {
        svk_free(env, volume_file(volume, number)->data);
        *volume_file(volume, number) = file;
        return true;
    }
    bool added = false;
    word.data = svk_arena_text(env, &volume->arena, word.data, word.length);
    return word.data && svk_buffer_reserve(env, &volume->files, sizeof file) &&
           svk_words_add(env, &volume->names, word, &added) != SVK_NONE &&
           svk_buffer_append(env, &volume->files, &file, sizeof file);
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
    for (size_t i = 0; i < volume_count(volume); i++) {
        if (volume_file(volume, i)->data && !visit(svk_words_at(&volume->names, i).data, context)) {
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
    const memory_file *file = volume_find(volume, from);
    if (!file || strcmp(from, to) == 0) {
        return file ? SAVEKIT_OK : SAVEKIT_EMPTY;
    }
    if (!volume_put(volume, to, *file)) {
        return SAVEKIT_NO_MEMORY;
    }
    /* The files may have moved. */
    *volume_file(volume, svk_words_find(&volume->env, &volume->names, svk_text_of(from))) =
        (memory_file){0};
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
    for (size_t i = 0; i < volume_count(volume); i++) {
        svk_free(&env, volume_file(volume, i)->data);
    }
    svk_buffer_free(&env, &volume->files);
    svk_words_free(&env, &volume->names);
    svk_arena_free(&env, &volume->arena);
    svk_free(&env, volume);
}
