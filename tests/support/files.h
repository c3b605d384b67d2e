/* Whole files, folders and the sample saves. The caller frees each block that these return. */
#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include "support/system.h"

SAVEKIT_BEGIN_C_

/* `data` is NULL if the file cannot be read; otherwise a NUL follows its bytes. */
savekit_bytes read_file(const char *folder, const char *name);

bool write_file(const char *folder, const char *name, const void *data, size_t size);

/* Sorted, and empty if there is no such folder. */
typedef struct name_list {
    char **names;
    size_t count;
} name_list;

name_list list_folder(const char *folder);
void name_list_free(name_list *list);

/* Removes a file, or a folder and all that is in it. */
bool remove_tree(const char *path);

/* For cmocka_unit_test_setup_teardown: `*state` is the path of an empty temporary folder. */
int folder_setup(void **state);
int folder_teardown(void **state);

/* The path of one folder of samples, under SAVEKIT_SAMPLES. If it is absent, this prints a line
 * and skips the running cmocka test, so call it first. */
char *samples_or_skip(const char *name);

SAVEKIT_END_C_

#endif
