/* File systems that a test makes and mounts for itself, which takes root. */
#ifndef FAULTS_VOLUME_H
#define FAULTS_VOLUME_H

#include <stdbool.h>

/* Gives the process mounts of its own, which end with it. If it cannot, this prints a line and
 * skips the running test. */
void private_mounts_or_skip(void);

/* A file system in an image file, on a loop device. */
typedef struct volume {
    const char *type;
    char *root; /* Where it is mounted. */
    char *device_path;
    int device;
} volume;

/* Makes one inside `folder`, and mounts it on `folder`/root. `type` is "ext4" or "xfs". It skips
 * the test if the system has no loop devices, or not that file system. */
volume volume_make(const char *folder, const char *type);
void volume_remove(volume *v);

/* Stops the file system at once: nothing more reaches the image. */
void volume_cut_power(const volume *v);
/* Unmounts and mounts it, which replays its journal. */
void volume_restart(const volume *v);

#endif
