/* Files, locks and clocks on Linux, macOS and the other POSIX systems. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif

#include "platform/posix.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* macOS refuses a transfer of 2 GB or more outright. */
#define POSIX_TRANSFER_MAX ((size_t)1 << 30)

static svk_error posix_error(int code) {
    switch (code) {
    case ENOENT:
        return (svk_error){SVK_ERROR_MISSING, code};
    case EEXIST:
        return (svk_error){SVK_ERROR_EXISTS, code};
    case EINTR:
        return (svk_error){SVK_ERROR_INTERRUPTED, code};
    case EAGAIN:
    case EBUSY:
        return (svk_error){SVK_ERROR_HELD, code};
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return (svk_error){SVK_ERROR_FULL, code};
    case ENOMEM:
        return (svk_error){SVK_ERROR_NO_MEMORY, code};
    default:
        return (svk_error){SVK_ERROR_OTHER, code};
    }
}

static svk_error posix_outcome(bool succeeded) {
    return succeeded ? (svk_error){0} : posix_error(errno);
}

static bool posix_is_unsupported(int code) {
    /* One number on Linux, two on macOS. */
    const int synonyms[] = {ENOTSUP, EOPNOTSUPP};
    return code == synonyms[0] || code == synonyms[1] || code == ENOSYS || code == EINVAL;
}

static uint64_t posix_nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

static svk_error posix_describe(const struct stat *status, svk_file_info *info) {
    if (!S_ISREG(status->st_mode)) {
        return posix_error(S_ISDIR(status->st_mode) ? EISDIR : EINVAL);
    }
#ifdef __APPLE__
    struct timespec modified = status->st_mtimespec;
#else
    struct timespec modified = status->st_mtim;
#endif
    *info = (svk_file_info){.size = (uint64_t)status->st_size,
                            .id = (uint64_t)status->st_ino,
                            .modified = (int64_t)posix_nanoseconds(modified),
                            .mode = status->st_mode,
                            .owner = status->st_uid,
                            .group = status->st_gid};
    return (svk_error){0};
}

static svk_error posix_describe_open(int descriptor, svk_file_info *info) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return posix_error(errno);
    }
    return posix_describe(&status, info);
}

/* What lies behind a link may be on a drive that is not there, so it is not MISSING. */
static svk_error posix_broken_link(int code) {
    return code == ENOENT ? (svk_error){SVK_ERROR_BROKEN_LINK, 0} : posix_error(code);
}

static svk_error posix_inspect(const svk_files *files, const char *path, svk_file_info *info) {
    (void)files;
    struct stat status;
    if (lstat(path, &status) != 0) {
        return posix_error(errno);
    }
    bool linked = S_ISLNK(status.st_mode);
    if (linked && stat(path, &status) != 0) {
        return posix_broken_link(errno);
    }
    svk_error error = posix_describe(&status, info);
    info->linked = linked;
    return error;
}

static svk_error posix_follow(const svk_files *files, const char *path,
                              char target[SVK_PATH_ROOM]) {
    (void)files;
    struct stat status;
    if (lstat(path, &status) != 0) {
        return posix_error(errno);
    }
    if (!S_ISLNK(status.st_mode)) {
        return (svk_error){SVK_ERROR_UNSUPPORTED, 0};
    }
    _Static_assert(SVK_PATH_ROOM >= PATH_MAX, "realpath fills up to PATH_MAX bytes");
    return realpath(path, target) ? (svk_error){0} : posix_broken_link(errno);
}

/* The web has no terminals, and Emscripten's WasmFS aborts on the flag. */
#ifdef __EMSCRIPTEN__
#define POSIX_NO_TERMINAL 0
#else
#define POSIX_NO_TERMINAL O_NOCTTY
#endif

static svk_error posix_open(const svk_files *files, const char *path, svk_handle *file,
                            svk_file_info *info) {
    (void)files;
    file->number = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | POSIX_NO_TERMINAL);
    if (file->number < 0) {
        return posix_error(errno);
    }
    svk_error error = posix_describe_open(file->number, info);
    if (error.kind) {
        (void)close(file->number);
    }
    return error;
}

static svk_error posix_transferred(ssize_t count, size_t *done) {
    *done = count < 0 ? 0 : (size_t)count;
    return posix_outcome(count >= 0);
}

static svk_error posix_read(const svk_files *files, svk_handle file, uint64_t offset, void *data,
                            size_t size, size_t *done) {
    (void)files;
    return posix_transferred(
        pread(file.number, data, svk_min(size, POSIX_TRANSFER_MAX), (off_t)offset), done);
}

static svk_error posix_create(const svk_files *files, const char *path, const svk_file_info *like,
                              svk_handle *file) {
    (void)files;
    mode_t mode = like->mode ? (mode_t)(like->mode & 0777) : 0666;
    file->number = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file->number < 0) {
        return posix_error(errno);
    }
    if (like->mode) {
        /* Only root may give a file away, and FAT refuses all of these. The mode comes again
         * because the umask may have narrowed it. */
        if (fchown(file->number, like->owner, like->group) != 0) {
            (void)!fchown(file->number, (uid_t)-1, like->group);
        }
        (void)fchmod(file->number, mode);
    }
    return (svk_error){0};
}

static svk_error posix_write(const svk_files *files, svk_handle file, const void *data, size_t size,
                             size_t *done) {
    (void)files;
    return posix_transferred(write(file.number, data, svk_min(size, POSIX_TRANSFER_MAX)), done);
}

/* Android defines the flag at every API level, but has the function only from 26. */
#if defined(__linux__) && defined(SYNC_FILE_RANGE_WRITE) && \
    (!defined(__ANDROID__) || __ANDROID_API__ >= 26)
/* Without a WAIT flag this consumes no write error, so the final sync still reports it. */
static void posix_write_behind(const svk_files *files, svk_handle file, uint64_t offset,
                               uint64_t size) {
    (void)files;
    (void)sync_file_range(file.number, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
}
#else
#define posix_write_behind NULL
#endif

#ifdef __EMSCRIPTEN__
/* Here fsync stores nothing. Under -sJSPI or -sASYNCIFY it suspends the game in the middle of a
 * save, or throws if the game cannot be suspended. */
static svk_error posix_flush(int descriptor) {
    (void)descriptor;
    return (svk_error){0};
}
#else
static svk_error posix_flush(int descriptor) {
#ifdef F_FULLFSYNC
    /* Apple's fsync leaves the data in the drive's cache. */
    if (fcntl(descriptor, F_FULLFSYNC) == 0) {
        return (svk_error){0};
    }
    if (!posix_is_unsupported(errno) && errno != ENOTTY) {
        return posix_error(errno);
    }
#endif
    return posix_outcome(fsync(descriptor) == 0);
}
#endif

static svk_error posix_sync(const svk_files *files, svk_handle file, int64_t date,
                            svk_file_info *info) {
    (void)files;
    /* The kernel dates writes by a clock that ticks every few milliseconds. A finer date makes
     * even a write within the same tick show as a change. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT},
                                {(time_t)(date / 1000000000), (long)(date % 1000000000)}};
    if (date || clock_gettime(CLOCK_REALTIME, &times[1]) == 0) {
        (void)futimens(file.number, times);
    }
    svk_error error = posix_flush(file.number);
    return error.kind ? error : posix_describe_open(file.number, info);
}

static svk_error posix_close_file(const svk_files *files, svk_handle file) {
    (void)files;
    return posix_outcome(close(file.number) == 0);
}

static svk_error posix_rename(const svk_files *files, const char *from, const char *to) {
    (void)files;
    return posix_outcome(rename(from, to) == 0);
}

/* Emscripten has only stubs for linkat and flock, and with -sSTRICT not even those. */
#ifdef __EMSCRIPTEN__
#define posix_link NULL
#else
static svk_error posix_link(const svk_files *files, const char *from, const char *to) {
    (void)files;
    /* Where the slot is a symbolic link, it is the save behind it that needs a second name. */
    svk_error error = posix_outcome(linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) == 0);
    if (posix_is_unsupported(error.code) || error.code == EPERM || error.code == EACCES ||
        error.code == EMLINK || error.code == EXDEV) {
        error.kind = SVK_ERROR_UNSUPPORTED;
    }
    return error;
}
#endif

static svk_error posix_remove(const svk_files *files, const char *path) {
    (void)files;
    return posix_outcome(unlink(path) == 0);
}

static svk_error posix_make_folder(const svk_files *files, const char *path) {
    (void)files;
    return posix_outcome(mkdir(path, 0777) == 0);
}

static svk_error posix_sync_folder(const svk_files *files, const char *path) {
    (void)files;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        /* A sandbox may let a game pass through a folder but not open it. */
        return errno == EACCES || errno == EPERM ? (svk_error){SVK_ERROR_UNSUPPORTED, errno}
                                                 : posix_error(errno);
    }
    svk_error error = posix_flush(folder);
    (void)close(folder);
    if (posix_is_unsupported(error.code)) {
        error.kind = SVK_ERROR_UNSUPPORTED;
    }
    return error;
}

static svk_error posix_list(const svk_files *files, const char *path, svk_name_visitor *visit,
                            void *context) {
    (void)files;
    DIR *folder = opendir(path);
    if (!folder) {
        return posix_error(errno);
    }
    const struct dirent *entry = NULL;
    do {
        errno = 0;
        entry = readdir(folder);
    } while (entry && visit(entry->d_name, context));
    svk_error error = posix_outcome(entry || errno == 0);
    (void)closedir(folder);
    return error;
}

#ifdef __EMSCRIPTEN__
#define posix_lock NULL
#define posix_unlock NULL
#else
static svk_error posix_take_lock(int descriptor) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        return posix_is_unsupported(errno) || errno == ENOLCK
                   ? (svk_error){SVK_ERROR_UNSUPPORTED, errno}
                   : posix_error(errno);
    }
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return posix_error(errno);
    }
    /* Its last holder discarded this file after it was opened here, so it guards nothing. */
    return status.st_nlink == 0 ? posix_error(EAGAIN) : (svk_error){0};
}

static svk_error posix_lock(const svk_files *files, const char *path, svk_handle *lock) {
    (void)files;
    lock->number = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (lock->number < 0 && errno == EACCES) {
        /* Another user's run of the game made it. A local disk locks it all the same. */
        lock->number = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
    }
    if (lock->number < 0) {
        return posix_error(errno);
    }
    svk_error error = posix_take_lock(lock->number);
    if (error.kind) {
        (void)close(lock->number);
    }
    return error;
}

static void posix_unlock(const svk_files *files, const char *path, svk_handle lock, bool discard) {
    (void)files;
    if (discard) {
        (void)unlink(path);
    }
    /* Closing alone would leave it held by any child that was forked meanwhile. */
    (void)flock(lock.number, LOCK_UN);
    (void)close(lock.number);
}
#endif

static uint64_t posix_sleep(const svk_files *files, unsigned milliseconds) {
    (void)files;
    uint64_t before = svk_this_moment().steady;
    struct timespec left = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
    return (svk_this_moment().steady - before) / 1000;
}

svk_files svk_posix_files(void) {
    return (svk_files){
        .inspect = posix_inspect,
        .open = posix_open,
        .read = posix_read,
        .follow = posix_follow,
        .create = posix_create,
        .write = posix_write,
        .write_behind = posix_write_behind,
        .sync = posix_sync,
        .close = posix_close_file,
        .rename = posix_rename,
        .link = posix_link,
        .remove = posix_remove,
        .make_folder = posix_make_folder,
        .sync_folder = posix_sync_folder,
        .list = posix_list,
        .lock = posix_lock,
        .unlock = posix_unlock,
        .sleep = posix_sleep,
    };
}

int64_t svk_now(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

svk_moment svk_this_moment(void) {
    struct timespec wall = {0};
    struct timespec steady = {0};
    (void)clock_gettime(CLOCK_REALTIME, &wall);
    (void)clock_gettime(CLOCK_MONOTONIC, &steady);
    return (svk_moment){posix_nanoseconds(wall), posix_nanoseconds(steady), (uint64_t)getpid()};
}
