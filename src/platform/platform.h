/* All that savekit asks of an operating system. Paths are UTF-8, with '/' allowed everywhere.
 *
 * Each file function is one attempt at one operation. Retries, the order of operations and the
 * wording of errors belong to the layers above, so that tests can put faults under all of them. */
#ifndef SVK_PLATFORM_H
#define SVK_PLATFORM_H

#include "base/memory.h"

/* What may stand between the parts of a path. */
#ifdef _WIN32
#define SVK_SEPARATORS "/\\"
#else
#define SVK_SEPARATORS "/"
#endif

#define SVK_PATH_ROOM 4096

typedef enum svk_error_kind {
    SVK_ERROR_NONE,
    SVK_ERROR_MISSING,     /* No such file, or no such folder on the way to it. */
    SVK_ERROR_EXISTS,      /* The name is taken. */
    SVK_ERROR_INTERRUPTED, /* Nothing happened. The caller repeats the call at once. */
    SVK_ERROR_HELD,        /* Another process has it. The caller repeats the call for a while. */
    SVK_ERROR_FULL,        /* The disk or the quota. */
    SVK_ERROR_TOO_BIG,     /* More than the storage takes in one file, whatever room it has. */
    SVK_ERROR_NO_MEMORY,
    SVK_ERROR_BROKEN_LINK, /* A symbolic link that leads nowhere. */
    SVK_ERROR_UNSUPPORTED, /* From an optional function: the caller does without. */
    SVK_ERROR_OTHER
} svk_error_kind;

/* All zeros is success. */
typedef struct svk_error {
    svk_error_kind kind;
    int code; /* The system's own number, for svk_error_text, or 0. */
} svk_error;

typedef union svk_handle {
    int number;
    void *pointer;
} svk_handle;

/* The finest step of a file's date, in nanoseconds. */
#ifdef _WIN32
#define SVK_DATE_STEP 100
#else
#define SVK_DATE_STEP 1
#endif

/* A file whose size, id and date are all the same as before is taken to be unchanged. */
typedef struct svk_file_info {
    uint64_t size;
    uint64_t id;      /* The inode or file index. It survives a rename. */
    int64_t modified; /* The last write, in nanoseconds since 1970 UTC; 0 if unknown. */
    bool linked;      /* From `inspect`: the name is a symbolic link, and this is its target. */
    uint32_t mode, owner, group; /* Who may use it. The mode is 0 where that is not known. */
} svk_file_info;

/* Returns false to end the listing, which then still succeeds. */
typedef bool svk_name_visitor(const char *name, void *context);

/* Each kit has its own copy. Functions may be called from two threads at once, on different files.
 * A function marked optional may be NULL. */
typedef struct svk_files svk_files;
struct svk_files {
    void *context; /* For tables other than the system's. */

    /* These two fail with OTHER on anything but a regular file, and never block on a pipe. An open
     * file must not stop others from renaming or removing it. */
    svk_error (*inspect)(const svk_files *files, const char *path, svk_file_info *info);
    svk_error (*open)(const svk_files *files, const char *path, svk_handle *file,
                      svk_file_info *info);
    /* May read less than `size`. `*done` is 0 only at the end of the file. */
    svk_error (*read)(const svk_files *files, svk_handle file, uint64_t offset, void *data,
                      size_t size, size_t *done);

    /* Optional: the path that a symbolic link finally leads to. Fails with UNSUPPORTED if `path` is
     * no link, and with MISSING if there is no such name. */
    svk_error (*follow)(const svk_files *files, const char *path, char target[SVK_PATH_ROOM]);

    /* Makes a new file to write, with the mode and owner of `like`, or fails with EXISTS. */
    svk_error (*create)(const svk_files *files, const char *path, const svk_file_info *like,
                        svk_handle *file);
    /* Appends. May write less than `size`. */
    svk_error (*write)(const svk_files *files, svk_handle file, const void *data, size_t size,
                       size_t *done);
    /* Optional: starts moving written bytes to the disk, without waiting. */
    void (*write_behind)(const svk_files *files, svk_handle file, uint64_t offset, uint64_t size);
    /* Gives the finished file this date, or with 0 the time now, and puts it on the disk. Describes
     * it as `inspect` will from now on. Repeated only after INTERRUPTED. */
    svk_error (*sync)(const svk_files *files, svk_handle file, int64_t date, svk_file_info *info);
    /* Never repeated: the handle is gone whatever this returns. */
    svk_error (*close)(const svk_files *files, svk_handle file);

    /* Replaces `to` atomically. Optional: a table without it gets the two-copy commit, for which
     * `create` must accept a name that is taken, and leave that file alone until `sync`. */
    svk_error (*rename)(const svk_files *files, const char *from, const char *to);
    /* Optional: gives a file a second name, or fails with EXISTS. */
    svk_error (*link)(const svk_files *files, const char *from, const char *to);
    svk_error (*remove)(const svk_files *files, const char *path);

    /* Optional: makes one folder, or fails with EXISTS. */
    svk_error (*make_folder)(const svk_files *files, const char *path);
    /* Optional: puts the folder's names on the disk. Repeated only after INTERRUPTED. */
    svk_error (*sync_folder)(const svk_files *files, const char *path);
    /* Visits each name in the folder, in any order; "." and ".." may be among them. */
    svk_error (*list)(const svk_files *files, const char *path, svk_name_visitor *visit,
                      void *context);

    /* Optional, as a pair. Creates `path` if need be and takes it, against other processes and
     * other kits, or fails at once with HELD. The lock dies with its process. With `discard`,
     * unlocking also removes the file, in a way that never lets two callers hold that path. */
    svk_error (*lock)(const svk_files *files, const char *path, svk_handle *lock);
    void (*unlock)(const svk_files *files, const char *path, svk_handle lock, bool discard);

    /* Optional: the pause before a HELD call is repeated. Without it, HELD is final. Returns how
     * many microseconds it took, which can be far more than was asked. */
    uint64_t (*sleep)(const svk_files *files, unsigned milliseconds);

    /* ---- Optional, for a platform whose files are a cache of an asynchronous store ---- */

    /* Called when a kit opens and before each of its calls. Starts fetching the files if need be,
     * and fails with HELD until they are there. */
    svk_error (*ready)(const svk_files *files);
    /* As a pair. `persist` starts storing every change made so far. `persisted` gives HELD until
     * that is over, and then its outcome; a ticket is not used again after that. A failure has
     * undone the changes. */
    uint32_t (*persist)(const svk_files *files);
    svk_error (*persisted)(const svk_files *files, uint32_t ticket);
};

svk_files svk_system_files(void);

/* The system's words for a nonzero code, as UTF-8 with no full stop. From any thread. */
void svk_error_text(int code, char *text, size_t capacity);

/* Milliseconds since 1970 UTC. */
int64_t svk_now(void);

/* The finest clocks and the process's number: for ids that must differ, not for secrets. */
typedef struct svk_moment {
    uint64_t wall, steady, process;
} svk_moment;
svk_moment svk_this_moment(void);

/* The folder under which this user's programs keep their data, with no separator at its end.
 * Fails with MISSING if there is none, and with FULL if it does not fit. */
svk_error svk_user_data_folder(char *path, size_t capacity);

/* ---- Threads ---- */

/* A mutex with one condition variable. Without threads, its functions do nothing. */
typedef struct svk_monitor svk_monitor;

/* NULL on failure. */
svk_monitor *svk_monitor_open(const svk_env *env);
void svk_monitor_close(const svk_env *env, svk_monitor *monitor);
void svk_monitor_enter(svk_monitor *monitor);
void svk_monitor_leave(svk_monitor *monitor);
/* Both from inside the monitor. A wait may end for no reason; a wake reaches every waiter. */
void svk_monitor_wait(svk_monitor *monitor);
void svk_monitor_wake(svk_monitor *monitor);

typedef struct svk_thread svk_thread;

/* The thread has at least 1 MB of stack. NULL on failure, or where there are no threads: the
 * caller then does the work itself. */
svk_thread *svk_thread_start(const svk_env *env, void (*run)(void *argument), void *argument);
/* Waits for the thread, and frees it. */
void svk_thread_join(const svk_env *env, svk_thread *thread);

#endif
