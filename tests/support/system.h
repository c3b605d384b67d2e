/* What the tests need of the operating system. Paths are UTF-8. */
#ifndef SUPPORT_SYSTEM_H
#define SUPPORT_SYSTEM_H

#include <savekit.h>
#include <stdio.h>

SAVEKIT_BEGIN_C_

/* Makes an empty folder among the system's temporary files. The caller frees its path. */
char *system_temporary_folder(void);

FILE *system_open(const char *path, const char *mode);
bool system_make_folder(const char *path);

/* Removes a file, a link or an empty folder. */
bool system_remove(const char *path);

/* Calls `visit` with each name but . and .., in no order. False if this is not a folder. */
bool system_list(const char *folder, void (*visit)(const char *name, void *context), void *context);

/* Runs a job to its end on a thread whose stack has this many bytes. */
bool system_run_on_stack(size_t stack_size, void (*job)(void *context), void *context);

SAVEKIT_END_C_

#endif
