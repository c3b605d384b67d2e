/* Threads, the clock, error texts and the user's folder on Windows. */
#include "platform/win32.h"

#include <limits.h>
#include <process.h>
#include <shlobj.h>
#include <stdio.h>

void svk_error_text(int code, char *text, size_t capacity) {
    wchar_t wide[256];
    char words[3 * SVK_COUNT(wide)];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, (DWORD)code, 0, wide, (DWORD)SVK_COUNT(wide), NULL);
    while (length && (wide[length - 1] <= L' ' || wide[length - 1] == L'.')) {
        length--;
    }
    int size =
        WideCharToMultiByte(CP_UTF8, 0, wide, (int)length, words, (int)sizeof words, NULL, NULL);
    (void)snprintf(text, capacity, "%.*s%sWindows error %d", size, words, size ? ", " : "", code);
}

int64_t svk_now(void) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return svk_file_time(now) / 1000000;
}

svk_moment svk_this_moment(void) {
    FILETIME wall;
    LARGE_INTEGER steady;
    GetSystemTimePreciseAsFileTime(&wall);
    (void)QueryPerformanceCounter(&steady);
    return (svk_moment){(uint64_t)svk_file_time(wall), (uint64_t)steady.QuadPart,
                        GetCurrentProcessId()};
}

svk_error svk_user_data_folder(char *path, size_t capacity) {
    wchar_t *wide = NULL;
    svk_error error = {SVK_ERROR_MISSING, 0};
    if (SUCCEEDED(SHGetKnownFolderPath(&FOLDERID_SavedGames, KF_FLAG_DONT_VERIFY, NULL, &wide))) {
        /* With no room at all, the conversion would only measure, and succeed. */
        bool fits = capacity && WideCharToMultiByte(CP_UTF8, 0, wide, -1, path,
                                                    (int)svk_min(capacity, INT_MAX), NULL, NULL);
        error.kind = fits ? SVK_ERROR_NONE : SVK_ERROR_FULL;
    }
    CoTaskMemFree(wide);
    if (!error.kind && path[0] && path[strlen(path) - 1] == '\\') {
        path[strlen(path) - 1] = '\0';
    }
    return error;
}

struct svk_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
};

svk_monitor *svk_monitor_open(const svk_env *env) {
    svk_monitor *monitor = svk_allocate(env, sizeof *monitor);
    if (monitor) {
        InitializeSRWLock(&monitor->lock);
        InitializeConditionVariable(&monitor->changed);
    }
    return monitor;
}

void svk_monitor_close(const svk_env *env, svk_monitor *monitor) {
    svk_free(env, monitor);
}

void svk_monitor_enter(svk_monitor *monitor) {
    AcquireSRWLockExclusive(&monitor->lock);
}

void svk_monitor_leave(svk_monitor *monitor) {
    ReleaseSRWLockExclusive(&monitor->lock);
}

void svk_monitor_wait(svk_monitor *monitor) {
    (void)SleepConditionVariableSRW(&monitor->changed, &monitor->lock, INFINITE, 0);
}

void svk_monitor_wake(svk_monitor *monitor) {
    WakeAllConditionVariable(&monitor->changed);
}

struct svk_thread {
    uintptr_t handle;
    void (*run)(void *argument);
    void *argument;
};

static unsigned __stdcall windows_thread_main(void *argument) {
    svk_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

svk_thread *svk_thread_start(const svk_env *env, void (*run)(void *argument), void *argument) {
    svk_thread *thread = svk_allocate(env, sizeof *thread);
    if (!thread) {
        return NULL;
    }
    thread->run = run;
    thread->argument = argument;
    thread->handle = _beginthreadex(NULL, 8U << 20, windows_thread_main, thread,
                                    STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread->handle) {
        svk_free(env, thread);
        return NULL;
    }
    return thread;
}

void svk_thread_join(const svk_env *env, svk_thread *thread) {
    (void)WaitForSingleObject((HANDLE)thread->handle, INFINITE);
    (void)CloseHandle((HANDLE)thread->handle);
    svk_free(env, thread);
}
