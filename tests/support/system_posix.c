#define _POSIX_C_SOURCE 200809L
#define _DARWIN_C_SOURCE /* Without it, macOS hides mkdtemp. */
#define _FILE_OFFSET_BITS 64

#include "support/system.h"

#include "support/allocator.h"

#include <dirent.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *system_temporary_folder(void) {
    const char *parent = getenv("TMPDIR");
    char *path = must_format("%s/savekit-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(path)) {
        perror(path);
        abort();
    }
    return path;
}

FILE *system_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

bool system_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool system_remove(const char *path) {
    return remove(path) == 0;
}

bool system_list(const char *folder, void (*visit)(const char *name, void *context),
                 void *context) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return false;
    }
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            visit(entry->d_name, context);
        }
    }
    return closedir(listing) == 0;
}

typedef struct thread_job {
    void (*run)(void *context);
    void *context;
} thread_job;

static void *run_job(void *argument) {
    const thread_job *job = argument;
    job->run(job->context);
    return NULL;
}

bool system_run_on_stack(size_t stack_size, void (*job)(void *context), void *context) {
    thread_job call = {job, context};
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0) {
        return false;
    }
    bool ran = pthread_attr_setstacksize(&attributes, stack_size) == 0 &&
               pthread_create(&thread, &attributes, run_job, &call) == 0 &&
               pthread_join(thread, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return ran;
}
