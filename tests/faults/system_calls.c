/* The library's own POSIX file code, compiled over the machine's system calls. The linker takes it
 * in place of the copy in the library, so nothing above the system calls is replaced. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "faults/machine.h"
#include "support/random.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct open_file {
    bool open, writing, locked;
    int node;
    disk_path path;
    size_t listed;
    struct dirent entry;
} open_file;

static open_file open_files[8];

static int refuse(int error) {
    errno = error;
    return -1;
}

/* Counts a call. If it is to fail, this sets errno. */
static bool struck(const char *name, unsigned traits) {
    const fault_kind *fault = machine_enter(name, traits);
    return fault && refuse(fault->error);
}

static open_file *file_at(int descriptor) {
    assert_in_range(descriptor, 0, COUNT_OF(open_files) - 1);
    assert_true(open_files[descriptor].open);
    return &open_files[descriptor];
}

/* The path itself, unless it names a symbolic link. */
static const char *resolved(const char *path) {
    int node = disk_find(machine.disk, path);
    return node != NO_NODE && machine.disk->nodes[node].link ? machine.disk->nodes[node].data
                                                             : path;
}

static char *simulated_realpath(const char *path, char *target) {
    return struck("follow", 0) ? NULL : memcpy(target, resolved(path), strlen(resolved(path)) + 1);
}

/* Gives a node, or with NO_NODE a new one, a name that must be free. */
static int add_name(const char *path, int node, bool folder) {
    disk *d = machine.disk;
    if (disk_find(d, disk_parent(path).text) == NO_NODE) {
        return refuse(ENOENT);
    }
    if (disk_find(d, path) != NO_NODE) {
        return refuse(EEXIST);
    }
    disk_change_names(d, "", path, node == NO_NODE ? disk_add_node(d, folder) : node);
    return 0;
}

static int simulated_open(const char *path, int flags, ...) {
    path = resolved(path);
    bool exists = disk_find(machine.disk, path) != NO_NODE;
    bool creates = flags & O_CREAT && (!exists || flags & O_EXCL);
    assert_true(flags & O_CLOEXEC);
    assert_false(flags & O_TRUNC);
    if (struck(creates ? "create" : "open", creates ? CALL_TAKES_SPACE : 0) ||
        (creates && add_name(path, NO_NODE, false) != 0)) {
        return -1;
    }
    if (!exists && !creates) {
        return refuse(ENOENT);
    }
    int descriptor = 0;
    while (open_files[descriptor].open) {
        assert_true(++descriptor < (int)COUNT_OF(open_files));
    }
    open_file *file = &open_files[descriptor];
    *file =
        (open_file){true, (flags & O_ACCMODE) == O_WRONLY, .node = disk_find(machine.disk, path)};
    (void)snprintf(file->path.text, sizeof file->path.text, "%s", path);
    machine.open_count++;
    return descriptor;
}

/* A write error may be reported as late as the sync or, over a network, the close. */
static int lose_writes(const open_file *file) {
    if (file->writing && errno != EINTR) {
        disk_node *node = &machine.disk->nodes[file->node];
        node->unsynced = node->doomed = true;
    }
    return -1;
}

static int simulated_close(int descriptor) {
    open_file *file = file_at(descriptor);
    file->open = file->locked = false;
    machine.open_count--;
    return struck("close", file->writing ? CALL_TAKES_SPACE : 0) ? lose_writes(file) : 0;
}

static int simulated_fsync(int descriptor) {
    const open_file *file = file_at(descriptor);
    if (struck(file->writing ? "sync" : "sync_folder", CALL_TAKES_SPACE)) {
        return lose_writes(file);
    }
    if (file->writing) {
        disk_sync_file(machine.disk, file->node);
    } else if (machine.folder_error) {
        return refuse(machine.folder_error);
    } else {
        disk_sync_folder(machine.disk, file->path.text);
    }
    return 0;
}

static int describe_node(const char *call, int node, struct stat *status) {
    if (struck(call, 0)) {
        return -1;
    }
    if (node == NO_NODE) {
        return refuse(ENOENT);
    }
    const disk *d = machine.disk;
    *status = (struct stat){.st_mode = d->nodes[node].folder ? S_IFDIR
                                       : d->nodes[node].link ? S_IFLNK
                                                             : S_IFREG,
                            .st_size = (off_t)d->nodes[node].size,
                            .st_ino = (ino_t)node,
                            .st_mtim = {.tv_sec = node}};
    for (size_t i = 0; i < d->visible.count; i++) {
        status->st_nlink += d->visible.entries[i].node == node;
    }
    return 0;
}

static ssize_t transfer_size(const char *call, unsigned traits, size_t size) {
    const fault_kind *fault = machine_enter(call, traits | CALL_TRANSFERS);
    return !fault ? (ssize_t)size : fault->error ? refuse(fault->error) : (ssize_t)(size + 1) / 2;
}

static ssize_t simulated_pread(int descriptor, void *data, size_t size, off_t offset) {
    const disk_node *node = &machine.disk->nodes[file_at(descriptor)->node];
    size_t start = (size_t)offset < node->size ? (size_t)offset : node->size;
    ssize_t done = transfer_size("read", 0, size < node->size - start ? size : node->size - start);
    memcpy(data, node->data + start, done < 0 ? 0 : (size_t)done);
    return done;
}

static ssize_t simulated_write(int descriptor, const void *data, size_t size) {
    assert_true(file_at(descriptor)->writing);
    ssize_t done = transfer_size("write", CALL_TAKES_SPACE, size);
    if (done > 0) {
        disk_append(machine.disk, file_at(descriptor)->node, data, (size_t)done);
    }
    return done;
}

/* With "" for `to`, it removes the file. */
static int simulated_rename(const char *from, const char *to) {
    if (struck(*to ? "rename" : "remove", *to ? CALL_TAKES_SPACE : 0)) {
        return -1;
    }
    int node = disk_find(machine.disk, from);
    if (node == NO_NODE) {
        return refuse(ENOENT);
    }
    /* Between two links to one file, a rename succeeds and does nothing. */
    if (node != disk_find(machine.disk, to)) {
        disk_change_names(machine.disk, from, to, node);
    }
    return 0;
}

static int simulated_link(const char *from, const char *to) {
    if (struck("link", CALL_TAKES_SPACE)) {
        return -1;
    }
    int node = disk_find(machine.disk, resolved(from));
    return node == NO_NODE      ? refuse(ENOENT)
           : machine.link_error ? refuse(machine.link_error)
                                : add_name(to, node, false);
}

static int simulated_flock(int descriptor, int operation) {
    open_file *file = file_at(descriptor);
    if (struck("lock", 0)) {
        return -1;
    }
    if (machine.lock_error) {
        return refuse(machine.lock_error);
    }
    file->locked = false;
    for (size_t i = 0; i < COUNT_OF(open_files); i++) {
        if (open_files[i].locked && open_files[i].node == file->node) {
            return refuse(EAGAIN);
        }
    }
    file->locked = operation != LOCK_UN;
    return 0;
}

static DIR *simulated_opendir(const char *path) {
    int descriptor = simulated_open(path, O_RDONLY | O_CLOEXEC);
    return descriptor < 0 ? NULL : (DIR *)file_at(descriptor);
}

static struct dirent *simulated_readdir(DIR *stream) {
    open_file *folder = (open_file *)stream;
    const disk_names *names = &machine.disk->visible;
    if (struck("list", 0)) {
        return NULL;
    }
    while (folder->listed < names->count) {
        const char *path = names->entries[folder->listed++].path.text;
        if (strcmp(disk_parent(path).text, folder->path.text) == 0) {
            (void)snprintf(folder->entry.d_name, sizeof folder->entry.d_name, "%s",
                           strrchr(path, '/') + 1);
            return &folder->entry;
        }
    }
    return NULL;
}

static int simulated_clock(struct timespec *now) {
    *now = (struct timespec){.tv_sec = (time_t)machine.disk->seconds};
    return 0;
}

#define open(...) simulated_open(__VA_ARGS__)
#define close(descriptor) simulated_close(descriptor)
#define fsync(descriptor) simulated_fsync(descriptor)
#define stat(path, status) describe_node("inspect", disk_find(machine.disk, resolved(path)), status)
#define lstat(path, status) describe_node("inspect", disk_find(machine.disk, path), status)
#define realpath(path, target) simulated_realpath(path, target)
#define fchown(descriptor, owner, group) ((void)(owner), (void)(group), struck("own", 0))
#define fchmod(descriptor, mode) struck("permit", 0)
#define getpid() 1
#define fstat(descriptor, status) describe_node("inspect", file_at(descriptor)->node, status)
#define pread(...) simulated_pread(__VA_ARGS__)
#define write(...) simulated_write(__VA_ARGS__)
#define rename(from, to) simulated_rename(from, to)
#define unlink(path) simulated_rename(path, "")
#define linkat(from_folder, from, to_folder, to, flags) simulated_link(from, to)
#define mkdir(path, mode) \
    (struck("make_folder", CALL_TAKES_SPACE) ? -1 : add_name(path, NO_NODE, true))
#define flock(descriptor, operation) simulated_flock(descriptor, operation)
#define opendir(path) simulated_opendir(path)
#define readdir(stream) simulated_readdir(stream)
#define closedir(stream) simulated_close((int)((open_file *)(stream)-open_files))
#define clock_gettime(clock, now) simulated_clock(now)
#define futimens(descriptor, times) struck("date", 0)
#define sync_file_range(file, offset, size, flags) ((void)(file), (void)(offset), (void)(size))
#define nanosleep(time, left) ((void)(time), 0)

#include "platform/posix_files.c" /* NOLINT(bugprone-suspicious-include) */
