/* Files and locks on Windows. */
#include "platform/win32.h"

#include <wchar.h>

#define WINDOWS_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* A network share can refuse a larger transfer outright. */
#define WINDOWS_TRANSFER_MAX ((size_t)16 << 20)

enum { WINDOWS_PATH_MAX = 4096, WINDOWS_PREFIX_MAX = 8 };

/* An absolute path in the \\?\ form, which the limit of 260 characters does not apply to. */
typedef struct windows_path {
    wchar_t *text;
    wchar_t room[WINDOWS_PREFIX_MAX + WINDOWS_PATH_MAX + sizeof "\\*"];
} windows_path;

static svk_error windows_error(DWORD code) {
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return (svk_error){SVK_ERROR_MISSING, (int)code};
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return (svk_error){SVK_ERROR_EXISTS, (int)code};
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_DELETE_PENDING:
    case ERROR_USER_MAPPED_FILE:
        return (svk_error){SVK_ERROR_HELD, (int)code};
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case 1295: /* ERROR_DISK_QUOTA_EXCEEDED, which MinGW lacks. */
    case ERROR_FILE_TOO_LARGE:
        return (svk_error){SVK_ERROR_FULL, (int)code};
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return (svk_error){SVK_ERROR_NO_MEMORY, (int)code};
    default:
        return (svk_error){SVK_ERROR_OTHER, (int)code};
    }
}

static svk_error windows_outcome(bool succeeded) {
    return succeeded ? (svk_error){0} : windows_error(GetLastError());
}

/* For a call on a file that exists. "Access is denied" is also how Windows says that a scanner has
 * the file open, so it counts as HELD unless the file has one of the `lasting` attributes. */
static svk_error windows_outcome_or_held(bool succeeded, const windows_path *path, DWORD lasting) {
    svk_error error = windows_outcome(succeeded);
    if (error.code == ERROR_ACCESS_DENIED) {
        DWORD attributes = GetFileAttributesW(path->text);
        if (attributes == INVALID_FILE_ATTRIBUTES ||
            !(attributes & (lasting | FILE_ATTRIBUTE_DIRECTORY))) {
            error.kind = SVK_ERROR_HELD;
        }
    }
    return error;
}

/* On failure, GetLastError says why. */
static bool windows_widen(windows_path *path, const char *text) {
    wchar_t given[WINDOWS_PATH_MAX];
    wchar_t *full = path->room + WINDOWS_PREFIX_MAX;
    DWORD length = WINDOWS_PATH_MAX;
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, given, WINDOWS_PATH_MAX)) {
        length = GetFullPathNameW(given, WINDOWS_PATH_MAX, full, NULL);
    } else if (GetLastError() != ERROR_INSUFFICIENT_BUFFER) {
        return false;
    }
    if (length >= WINDOWS_PATH_MAX) {
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
        return false;
    }
    if (length == 0) {
        return false;
    }

    const wchar_t *prefix = L"\\\\?\\";
    if (wcsncmp(full, L"\\\\?\\", 4) == 0 || wcsncmp(full, L"\\\\.\\", 4) == 0) {
        prefix = L"";
    } else if (wcsncmp(full, L"\\\\", 2) == 0) {
        prefix = L"\\\\?\\UNC";
        full++;
    }
    path->text = full - wcslen(prefix);
    wmemcpy(path->text, prefix, wcslen(prefix));
    return true;
}

static bool windows_open_handle(const windows_path *path, DWORD access, DWORD sharing,
                                DWORD disposition, DWORD flags, svk_handle *file) {
    file->pointer = CreateFileW(path->text, access, sharing, NULL, disposition, flags, NULL);
    return file->pointer != INVALID_HANDLE_VALUE;
}

static svk_error windows_describe(HANDLE file, svk_file_info *info) {
    BY_HANDLE_FILE_INFORMATION details;
    if (GetFileType(file) != FILE_TYPE_DISK) {
        return windows_error(ERROR_BAD_FILE_TYPE);
    }
    if (!GetFileInformationByHandle(file, &details)) {
        return windows_error(GetLastError());
    }
    /* On FAT, a file's index is the place of its name, which a rename changes. */
    DWORD features = 0;
    (void)GetVolumeInformationByHandleW(file, NULL, 0, NULL, NULL, &features, NULL, 0);
    bool index_lasts = features & FILE_PERSISTENT_ACLS;
    *info = (svk_file_info){
        .size = (uint64_t)details.nFileSizeHigh << 32 | details.nFileSizeLow,
        .id = index_lasts ? (uint64_t)details.nFileIndexHigh << 32 | details.nFileIndexLow : 0,
        .modified = svk_file_time(details.ftLastWriteTime)};
    return (svk_error){0};
}

static svk_error windows_open_existing(const char *path, DWORD access, svk_handle *file,
                                       svk_file_info *info) {
    windows_path wide;
    if (!windows_widen(&wide, path)) {
        return windows_error(GetLastError());
    }
    if (!windows_open_handle(&wide, access, WINDOWS_SHARE_ALL, OPEN_EXISTING, 0, file)) {
        return windows_outcome_or_held(false, &wide, 0);
    }
    svk_error error = windows_describe(file->pointer, info);
    if (error.kind) {
        (void)CloseHandle(file->pointer);
    }
    return error;
}

/* Succeeds for a symbolic link or a junction. A cloud placeholder is a reparse point too, but is
 * the file itself, and so is UNSUPPORTED like any other. */
static svk_error windows_find_link(const windows_path *path) {
    DWORD attributes = GetFileAttributesW(path->text);
    if (attributes == INVALID_FILE_ATTRIBUTES &&
        windows_error(GetLastError()).kind == SVK_ERROR_MISSING) {
        return (svk_error){SVK_ERROR_MISSING, 0};
    }
    bool linked = false;
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT)) {
        WIN32_FIND_DATAW entry;
        HANDLE search = FindFirstFileW(path->text, &entry);
        if (search != INVALID_HANDLE_VALUE) {
            linked = IsReparseTagNameSurrogate(entry.dwReserved0) != 0;
            (void)FindClose(search);
        }
    }
    return (svk_error){linked ? SVK_ERROR_NONE : SVK_ERROR_UNSUPPORTED, 0};
}

/* What lies behind a link may be on a drive that is not there, so it is not MISSING. */
static svk_error windows_behind_link(svk_error error) {
    return error.kind == SVK_ERROR_MISSING ? (svk_error){SVK_ERROR_BROKEN_LINK, 0} : error;
}

static svk_error windows_inspect(const svk_files *files, const char *path, svk_file_info *info) {
    (void)files;
    windows_path wide;
    if (!windows_widen(&wide, path)) {
        return windows_error(GetLastError());
    }
    svk_error link = windows_find_link(&wide);
    if (link.kind == SVK_ERROR_MISSING) {
        return link;
    }
    svk_handle file = {.pointer = NULL};
    svk_error error = windows_open_existing(path, FILE_READ_ATTRIBUTES, &file, info);
    if (error.kind) {
        return link.kind ? error : windows_behind_link(error);
    }
    (void)CloseHandle(file.pointer);
    info->linked = !link.kind;
    return error;
}

static svk_error windows_follow(const svk_files *files, const char *path,
                                char target[SVK_PATH_ROOM]) {
    (void)files;
    windows_path wide;
    svk_handle file;
    if (!windows_widen(&wide, path)) {
        return windows_error(GetLastError());
    }
    svk_error error = windows_find_link(&wide);
    if (error.kind) {
        return error;
    }
    if (!windows_open_handle(&wide, FILE_READ_ATTRIBUTES, WINDOWS_SHARE_ALL, OPEN_EXISTING,
                             FILE_FLAG_BACKUP_SEMANTICS, &file)) {
        return windows_behind_link(windows_error(GetLastError()));
    }
    DWORD length = GetFinalPathNameByHandleW(file.pointer, wide.room, WINDOWS_PATH_MAX, 0);
    error = length < WINDOWS_PATH_MAX ? windows_outcome(length != 0)
                                      : windows_error(ERROR_FILENAME_EXCED_RANGE);
    (void)CloseHandle(file.pointer);
    if (error.kind) {
        return error;
    }
    return windows_outcome(WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide.room, -1, target,
                                               SVK_PATH_ROOM, NULL, NULL));
}

static svk_error windows_open(const svk_files *files, const char *path, svk_handle *file,
                              svk_file_info *info) {
    (void)files;
    return windows_open_existing(path, GENERIC_READ, file, info);
}

static svk_error windows_read(const svk_files *files, svk_handle file, uint64_t offset, void *data,
                              size_t size, size_t *done) {
    (void)files;
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    DWORD count = 0;
    bool succeeded =
        ReadFile(file.pointer, data, (DWORD)svk_min(size, WINDOWS_TRANSFER_MAX), &count, &place);
    *done = count;
    return windows_outcome(succeeded || GetLastError() == ERROR_HANDLE_EOF);
}

/* The new file inherits its folder's permissions. */
static svk_error windows_create(const svk_files *files, const char *path, const svk_file_info *like,
                                svk_handle *file) {
    (void)files;
    (void)like;
    windows_path wide;
    return windows_outcome(windows_widen(&wide, path) &&
                           windows_open_handle(&wide, GENERIC_WRITE | FILE_READ_ATTRIBUTES,
                                               WINDOWS_SHARE_ALL, CREATE_NEW, 0, file));
}

static svk_error windows_write(const svk_files *files, svk_handle file, const void *data,
                               size_t size, size_t *done) {
    (void)files;
    DWORD count = 0;
    bool succeeded =
        WriteFile(file.pointer, data, (DWORD)svk_min(size, WINDOWS_TRANSFER_MAX), &count, NULL);
    *done = count;
    return windows_outcome(succeeded);
}

static svk_error windows_sync(const svk_files *files, svk_handle file, int64_t date,
                              svk_file_info *info) {
    (void)files;
    /* Unless it is given a date, Windows may still change the file's when it is closed. */
    uint64_t steps = (uint64_t)date / SVK_DATE_STEP + SVK_STEPS_FROM_1601_TO_1970;
    FILETIME time = {(DWORD)steps, (DWORD)(steps >> 32)};
    if (!date) {
        GetSystemTimePreciseAsFileTime(&time);
    }
    (void)SetFileTime(file.pointer, NULL, NULL, &time);
    if (!FlushFileBuffers(file.pointer)) {
        return windows_error(GetLastError());
    }
    return windows_describe(file.pointer, info);
}

static svk_error windows_close(const svk_files *files, svk_handle file) {
    (void)files;
    return windows_outcome(CloseHandle(file.pointer));
}

/* Not ReplaceFileW, which can fail in a way that leaves nothing under the slot's name. */
static svk_error windows_rename(const svk_files *files, const char *from, const char *to) {
    (void)files;
    windows_path source;
    windows_path target;
    if (!windows_widen(&source, from) || !windows_widen(&target, to)) {
        return windows_error(GetLastError());
    }
    return windows_outcome_or_held(
        MoveFileExW(source.text, target.text, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH),
        &target, FILE_ATTRIBUTE_READONLY);
}

static svk_error windows_link(const svk_files *files, const char *from, const char *to) {
    (void)files;
    windows_path source;
    windows_path target;
    if (!windows_widen(&source, from) || !windows_widen(&target, to)) {
        return windows_error(GetLastError());
    }
    /* A second name for a symbolic link, or for a cloud placeholder, would not hold the save. */
    DWORD attributes = GetFileAttributesW(source.text);
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT)) {
        return (svk_error){SVK_ERROR_UNSUPPORTED, 0};
    }
    /* FAT, network shares and cloud folders each refuse with an error of their own. */
    svk_error error = windows_outcome(CreateHardLinkW(target.text, source.text, NULL));
    if (error.kind == SVK_ERROR_OTHER) {
        error.kind = SVK_ERROR_UNSUPPORTED;
    }
    return error;
}

static svk_error windows_remove(const svk_files *files, const char *path) {
    (void)files;
    windows_path wide;
    if (!windows_widen(&wide, path)) {
        return windows_error(GetLastError());
    }
    return windows_outcome_or_held(DeleteFileW(wide.text), &wide, FILE_ATTRIBUTE_READONLY);
}

static svk_error windows_make_folder(const svk_files *files, const char *path) {
    (void)files;
    windows_path wide;
    return windows_outcome(windows_widen(&wide, path) && CreateDirectoryW(wide.text, NULL));
}

/* Renames are written through already. This adds removals and new folders, on the file systems
 * that allow it, so only a failure of the disk itself counts. */
static svk_error windows_sync_folder(const svk_files *files, const char *path) {
    (void)files;
    windows_path wide;
    svk_handle folder;
    if (!windows_widen(&wide, path) ||
        !windows_open_handle(&wide, GENERIC_WRITE, WINDOWS_SHARE_ALL, OPEN_EXISTING,
                             FILE_FLAG_BACKUP_SEMANTICS, &folder)) {
        return (svk_error){SVK_ERROR_UNSUPPORTED, (int)GetLastError()};
    }
    svk_error error = windows_outcome(FlushFileBuffers(folder.pointer));
    (void)CloseHandle(folder.pointer);
    bool disk_failed = error.kind == SVK_ERROR_FULL || error.code == ERROR_IO_DEVICE ||
                       error.code == ERROR_WRITE_FAULT || error.code == ERROR_CRC;
    if (error.kind && !disk_failed) {
        error.kind = SVK_ERROR_UNSUPPORTED;
    }
    return error;
}

static svk_error windows_list(const svk_files *files, const char *path, svk_name_visitor *visit,
                              void *context) {
    (void)files;
    windows_path pattern;
    if (!windows_widen(&pattern, path)) {
        return windows_error(GetLastError());
    }
    wchar_t *end = pattern.text + wcslen(pattern.text);
    wmemcpy(end[-1] == L'\\' ? end - 1 : end, L"\\*", sizeof "\\*");

    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern.text, &entry);
    if (search == INVALID_HANDLE_VALUE) {
        /* The root of an empty drive lacks even ".". */
        return windows_outcome(GetLastError() == ERROR_FILE_NOT_FOUND);
    }
    bool wanted = true;
    do {
        /* A name that is not Unicode cannot be a slot's. */
        char name[3 * MAX_PATH];
        if (WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, entry.cFileName, -1, name,
                                (int)sizeof name, NULL, NULL)) {
            wanted = visit(name, context);
        }
    } while (wanted && FindNextFileW(search, &entry));
    svk_error error = windows_outcome(!wanted || GetLastError() == ERROR_NO_MORE_FILES);
    (void)FindClose(search);
    return error;
}

/* The lock is an open file that is shared with nobody. */
static svk_error windows_lock(const svk_files *files, const char *path, svk_handle *lock) {
    (void)files;
    windows_path wide;
    if (!windows_widen(&wide, path)) {
        return windows_error(GetLastError());
    }
    /* Denied, yet no file is there: either its last holder was just removing it, or the folder is
     * read-only. A second try tells them apart. */
    for (int attempt = 0; attempt < 2; attempt++) {
        if (windows_open_handle(&wide, GENERIC_READ, 0, OPEN_ALWAYS, 0, lock)) {
            return (svk_error){0};
        }
        svk_error error = windows_outcome_or_held(false, &wide, 0);
        if (error.code != ERROR_ACCESS_DENIED ||
            GetFileAttributesW(wide.text) != INVALID_FILE_ATTRIBUTES ||
            GetLastError() != ERROR_FILE_NOT_FOUND) {
            return error;
        }
    }
    return windows_error(ERROR_ACCESS_DENIED);
}

static void windows_unlock(const svk_files *files, const char *path, svk_handle lock,
                           bool discard) {
    (void)CloseHandle(lock.pointer);
    if (discard) {
        /* This fails if another process has taken the lock meanwhile, as it should. */
        (void)windows_remove(files, path);
    }
}

/* Unless the game has asked for a finer timer, the shortest sleep is a tick of 15.6 ms. */
static uint64_t windows_sleep(const svk_files *files, unsigned milliseconds) {
    (void)files;
    LARGE_INTEGER counts_per_second;
    (void)QueryPerformanceFrequency(&counts_per_second);
    uint64_t before = svk_this_moment().steady;
    Sleep(milliseconds);
    return (svk_this_moment().steady - before) * 1000000 / (uint64_t)counts_per_second.QuadPart;
}

svk_files svk_system_files(void) {
    return (svk_files){
        .inspect = windows_inspect,
        .open = windows_open,
        .read = windows_read,
        .follow = windows_follow,
        .create = windows_create,
        .write = windows_write,
        .sync = windows_sync,
        .close = windows_close,
        .rename = windows_rename,
        .link = windows_link,
        .remove = windows_remove,
        .make_folder = windows_make_folder,
        .sync_folder = windows_sync_folder,
        .list = windows_list,
        .lock = windows_lock,
        .unlock = windows_unlock,
        .sleep = windows_sleep,
    };
}
