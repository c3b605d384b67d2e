#include "support/system.h"

#include "support/allocator.h"

#include <stdlib.h>
#include <windows.h>

typedef struct wide_text {
    wchar_t text[1024];
} wide_text;

typedef struct narrow_text {
    char text[3 * MAX_PATH + 1];
} narrow_text;

static const wchar_t *widen(wide_text *wide, const char *text) {
    if (!MultiByteToWideChar(CP_UTF8, 0, text, -1, wide->text, ARRAYSIZE(wide->text))) {
        abort();
    }
    return wide->text;
}

static const char *narrow(narrow_text *narrowed, const wchar_t *text) {
    if (!WideCharToMultiByte(CP_UTF8, 0, text, -1, narrowed->text, sizeof narrowed->text, NULL,
                             NULL)) {
        abort();
    }
    return narrowed->text;
}

char *system_temporary_folder(void) {
    wchar_t parent[MAX_PATH + 1];
    narrow_text narrowed;
    if (!GetTempPathW(ARRAYSIZE(parent), parent)) {
        abort();
    }
    for (unsigned attempt = 0;; attempt++) {
        char *path = must_format("%ssavekit-%lu-%u", narrow(&narrowed, parent),
                                 GetCurrentProcessId(), attempt);
        if (system_make_folder(path)) {
            return path;
        }
        if (GetLastError() != ERROR_ALREADY_EXISTS) {
            abort();
        }
        free(path);
    }
}

FILE *system_open(const char *path, const char *mode) {
    wide_text wide_path;
    wide_text wide_mode;
    return _wfopen(widen(&wide_path, path), widen(&wide_mode, mode));
}

bool system_make_folder(const char *path) {
    wide_text wide;
    return CreateDirectoryW(widen(&wide, path), NULL);
}

bool system_remove(const char *path) {
    wide_text wide;
    return DeleteFileW(widen(&wide, path)) || RemoveDirectoryW(wide.text);
}

bool system_list(const char *folder, void (*visit)(const char *name, void *context),
                 void *context) {
    wide_text wide;
    char *pattern = must_format("%s\\*", folder);
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(widen(&wide, pattern), &entry);
    free(pattern);
    if (listing == INVALID_HANDLE_VALUE) {
        return false;
    }
    do {
        narrow_text name;
        if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0) {
            visit(narrow(&name, entry.cFileName), context);
        }
    } while (FindNextFileW(listing, &entry));
    return FindClose(listing);
}

typedef struct thread_job {
    void (*run)(void *context);
    void *context;
} thread_job;

static DWORD WINAPI run_job(void *argument) {
    const thread_job *job = argument;
    job->run(job->context);
    return 0;
}

bool system_run_on_stack(size_t stack_size, void (*job)(void *context), void *context) {
    thread_job call = {job, context};
    HANDLE thread =
        CreateThread(NULL, stack_size, run_job, &call, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread);
}
