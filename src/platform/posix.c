/* Threads, error texts and the user's folder on Linux, macOS and the other POSIX systems. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "platform/posix.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

svk_files svk_system_files(void) {
    return svk_posix_files();
}

void svk_error_text(int code, char *text, size_t capacity) {
    char buffer[128] = "";
#if defined(__GLIBC__) || (defined(__ANDROID__) && __ANDROID_API__ >= 23)
    const char *words = strerror_r(code, buffer, sizeof buffer);
#else
    const char *words = strerror_r(code, buffer, sizeof buffer) == 0 ? buffer : "unknown error";
#endif
    (void)snprintf(text, capacity, "%s", words);
}

svk_error svk_user_data_folder(char *path, size_t capacity) {
    const char *base = getenv("HOME");
#ifdef __APPLE__
    const char *below = "/Library/Application Support";
#else
    const char *below = "/.local/share";
    const char *chosen = getenv("XDG_DATA_HOME");
    if (chosen && chosen[0] == '/') {
        base = chosen;
        below = "";
    }
#endif
    if (!base || base[0] != '/') {
        return (svk_error){SVK_ERROR_MISSING, 0};
    }
    size_t length = strlen(base);
    while (length && base[length - 1] == '/') {
        length--;
    }
    if (length + strlen(below) >= capacity) {
        return (svk_error){SVK_ERROR_FULL, 0};
    }
    (void)snprintf(path, capacity, "%.*s%s", (int)length, base, below);
    return (svk_error){0};
}

struct svk_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

svk_monitor *svk_monitor_open(const svk_env *env) {
    svk_monitor *monitor = svk_allocate(env, sizeof *monitor);
    if (monitor && pthread_mutex_init(&monitor->mutex, NULL) == 0) {
        if (pthread_cond_init(&monitor->changed, NULL) == 0) {
            return monitor;
        }
        (void)pthread_mutex_destroy(&monitor->mutex);
    }
    svk_free(env, monitor);
    return NULL;
}

void svk_monitor_close(const svk_env *env, svk_monitor *monitor) {
    (void)pthread_cond_destroy(&monitor->changed);
    (void)pthread_mutex_destroy(&monitor->mutex);
    svk_free(env, monitor);
}

void svk_monitor_enter(svk_monitor *monitor) {
    (void)pthread_mutex_lock(&monitor->mutex);
}

void svk_monitor_leave(svk_monitor *monitor) {
    (void)pthread_mutex_unlock(&monitor->mutex);
}

void svk_monitor_wait(svk_monitor *monitor) {
    (void)pthread_cond_wait(&monitor->changed, &monitor->mutex);
}

void svk_monitor_wake(svk_monitor *monitor) {
    (void)pthread_cond_broadcast(&monitor->changed);
}

struct svk_thread {
    pthread_t id;
    void (*run)(void *argument);
    void *argument;
};

static void *posix_thread_main(void *argument) {
    svk_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

svk_thread *svk_thread_start(const svk_env *env, void (*run)(void *argument), void *argument) {
    svk_thread *thread = svk_allocate(env, sizeof *thread);
    pthread_attr_t attributes;
    if (!thread || pthread_attr_init(&attributes) != 0) {
        svk_free(env, thread);
        return NULL;
    }
    thread->run = run;
    thread->argument = argument;
    /* The default is 128 KB with musl and 512 KB on macOS. */
    (void)pthread_attr_setstacksize(&attributes, (size_t)8 << 20);

    /* The game's signal handlers should not run on a thread that it does not know about, except
     * for its crash handler. */
    const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigset_t before;
    (void)sigfillset(&blocked);
    for (size_t i = 0; i < SVK_COUNT(faults); i++) {
        (void)sigdelset(&blocked, faults[i]);
    }
    (void)pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(&thread->id, &attributes, posix_thread_main, thread);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    (void)pthread_attr_destroy(&attributes);
    if (failure) {
        svk_free(env, thread);
        return NULL;
    }
    return thread;
}

void svk_thread_join(const svk_env *env, svk_thread *thread) {
    (void)pthread_join(thread->id, NULL);
    svk_free(env, thread);
}
