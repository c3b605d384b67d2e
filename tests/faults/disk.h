/* A disk in memory that knows what has been synced, and what a power cut could make of the rest.
 *
 * It promises less than any journalling file system. A file's bytes are safe only after its own
 * sync, and a name only after its folder's. Until then, changes to different names reach the disk
 * in any order. A rename is atomic. */
#ifndef FAULTS_DISK_H
#define FAULTS_DISK_H

#include "support/checks.h"

#define SAVES_FOLDER "studio/game/saves"
#define NO_NODE (-1)

typedef struct disk_path {
    char text[56];
} disk_path;

typedef struct disk_node {
    char *data;
    size_t size;
    bool folder;
    bool link; /* A symbolic one, whose data is its target's path and a NUL. */
    bool unsynced;
    bool doomed; /* A sync failed, so it still reads back, but no later sync will store it. */
    int former;  /* The node whose bytes lie beneath, when a file is overwritten in place. */
} disk_node;

typedef struct disk_names {
    struct {
        disk_path path;
        int node;
    } entries[32];
    size_t count;
} disk_names;

/* `from` goes, and `to` names the node. Either may be "". */
typedef struct disk_change {
    disk_path from, to;
    int node;
} disk_change;

typedef struct disk {
    disk_node nodes[64];
    int node_count;
    disk_names visible, durable;
    disk_change pending[24]; /* When it is full, the oldest reaches the disk. */
    size_t pending_count;
    unsigned revision; /* Goes up whenever a power cut could have another outcome. */
    int64_t seconds;   /* The clock. */
} disk;

/* NULL gives an empty disk. */
disk *disk_copy(const disk *original);
void disk_free(disk *d);

disk_path disk_parent(const char *path);
disk_path disk_save_path(const char *name);

/* "." is always there. */
int disk_find(const disk *d, const char *path);
int disk_add_node(disk *d, bool folder);
void disk_append(disk *d, int node, const void *data, size_t size);
void disk_change_names(disk *d, const char *from, const char *to, int node);
void disk_sync_file(disk *d, int node);
void disk_sync_folder(disk *d, const char *path);

/* Makes every change safe, as time does. */
void disk_settle(disk *d);

/* These act on the saves' folder at once and for good, behind the library's back. */
void disk_make_folders(disk *d);
void disk_put(disk *d, const char *name, const void *data, size_t size);
/* NULL if there is no such file. */
disk_node *disk_file(disk *d, const char *name);
size_t disk_count_files(const disk *d, const char *part_of_name);

/* Equal for disks whose visible files are. */
uint64_t disk_fingerprint(const disk *d);

/* Visits each disk that a power cut now could leave. Some may be alike. */
typedef void disk_visitor(const disk *aftermath, void *context);
void disk_cut_power(const disk *d, disk_visitor *visit, void *context);

#endif
