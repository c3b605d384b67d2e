#include "support/files.h"

#include "support/checks.h"

static FILE *open_in(const char *folder, const char *name, const char *mode) {
    char *path = must_format("%s/%s", folder, name);
    FILE *file = system_open(path, mode);
    free(path);
    return file;
}

savekit_bytes read_file(const char *folder, const char *name) {
    savekit_bytes bytes = {NULL, 0};
    FILE *file = open_in(folder, name, "rb");
    if (!file) {
        return bytes;
    }
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (size >= 0 && fseek(file, 0, SEEK_SET) == 0) {
        bytes.data = must_allocate((size_t)size + 1, 1);
        bytes.size = fread(bytes.data, 1, (size_t)size, file);
    }
    (void)fclose(file);
    return bytes;
}

bool write_file(const char *folder, const char *name, const void *data, size_t size) {
    FILE *file = open_in(folder, name, "wb");
    if (!file) {
        return false;
    }
    bool written = fwrite(data, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

static void add_name(const char *name, void *context) {
    name_list *list = context;
    char **names = realloc(list->names, (list->count + 1) * sizeof *names);
    if (!names) {
        abort();
    }
    names[list->count++] = must_copy_text(name);
    list->names = names;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

name_list list_folder(const char *folder) {
    name_list list = {NULL, 0};
    if (system_list(folder, add_name, &list) && list.count) {
        qsort(list.names, list.count, sizeof *list.names, compare_names);
    }
    return list;
}

void name_list_free(name_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->names[i]);
    }
    free(list->names);
    *list = (name_list){NULL, 0};
}

bool remove_tree(const char *path) {
    /* Trying this first means that a link to a folder is never followed. */
    if (system_remove(path)) {
        return true;
    }
    name_list list = list_folder(path);
    for (size_t i = 0; i < list.count; i++) {
        char *inner = must_format("%s/%s", path, list.names[i]);
        remove_tree(inner);
        free(inner);
    }
    name_list_free(&list);
    return system_remove(path);
}

int folder_setup(void **state) {
    *state = system_temporary_folder();
    return 0;
}

int folder_teardown(void **state) {
    bool removed = remove_tree(*state);
    free(*state);
    return removed ? 0 : -1;
}

char *samples_or_skip(const char *name) {
    const char *samples = getenv("SAVEKIT_SAMPLES");
    char *path = samples ? must_format("%s/%s", samples, name) : NULL;
    name_list list = path ? list_folder(path) : (name_list){NULL, 0};
    bool present = list.count > 0;
    name_list_free(&list);
    if (present) {
        return path;
    }
    free(path);
    print_message("skipped: SAVEKIT_SAMPLES names no folder that has %s\n", name);
    skip();
    return NULL;
}
