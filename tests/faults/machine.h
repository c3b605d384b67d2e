/* The computer that the library runs on in these tests. Its system calls, and its custom storage,
 * act on a simulated disk, and any of them can be made to fail. */
#ifndef FAULTS_MACHINE_H
#define FAULTS_MACHINE_H

#include "faults/disk.h"

typedef enum call_trait {
    CALL_TAKES_SPACE = 1,
    CALL_TRANSFERS = 2, /* It may move fewer bytes than it was asked to. */
    CALL_OVERWRITES = 4 /* When it fails, it may have done so part of the way, or at the end. */
} call_trait;

typedef struct fault_kind {
    const char *name;
    unsigned traits; /* It strikes only the calls that have these. */
    int error;       /* An errno; or 0, for a short transfer. */
    bool persistent; /* It strikes every later call too. */
    size_t thirds;   /* How much of a failed overwrite lands. */
} fault_kind;

typedef struct machine_call {
    const char *name;
    unsigned traits;
} machine_call;

typedef struct machine_state {
    disk *disk;
    int link_error, lock_error, folder_error; /* What this file system always answers, or 0. */

    const fault_kind *fault; /* Or NULL. */
    size_t fault_at;         /* The first call that it strikes, from 0. */

    size_t call_count;
    machine_call calls[600]; /* The first of them. */
    int open_count;          /* Descriptors and folder streams. */

    /* Copies of the disk, one for each state that it was in at some call. */
    bool recording;
    disk *moments[100];
    size_t moment_count;
} machine_state;

/* System calls take no context. */
extern machine_state machine;

/* Starts the machine afresh, a minute later, on a copy of `d` or with NULL on an empty disk. */
void machine_start(const disk *d);
/* Gives the disk to the caller. Everything must have been closed. */
disk *machine_stop(void);

/* Takes a moment's copy, if the machine is recording and the disk has changed. */
void machine_record(void);

/* Counts a call, and gives the fault that strikes it or NULL. */
const fault_kind *machine_enter(const char *name, unsigned traits);

/* The saves' folder as custom storage. */
savekit_storage machine_storage(bool can_rename);

#endif
