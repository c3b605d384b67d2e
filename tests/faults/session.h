/* One run of the game on the simulated machine, and what a later run would find. */
#ifndef FAULTS_SESSION_H
#define FAULTS_SESSION_H

#include "faults/game.h"
#include "faults/machine.h"

typedef enum ground {
    GROUND_FILES,
    GROUND_NO_LINKS,
    GROUND_STORAGE, /* Custom storage, from here on. */
    GROUND_TWO_COPIES,
    GROUND_COUNT
} ground;

typedef struct setting {
    ground ground;
    savekit_format format;
} setting;

typedef struct session {
    setting setting;
    savekit_storage storage;
    counted_heap heap;
    savekit_config config;
    savekit *kit;
    savekit_result result;
    size_t length; /* Of the journal in the next save. */
} session;

/* Starts the machine on a copy of `d`, which may be NULL, and opens a kit. */
void session_start(session *s, setting where, const disk *d);
/* Opens a new kit on the same machine, with any changes to the config. */
void session_reopen(session *s);
/* Checks that nothing has leaked, and gives the disk to the caller. */
disk *session_end(session *s);

/* Saves each score from `first` to `last`. */
void session_save(session *s, const char *slot, int first, int last);

/* The name of one of slot a's files, in the kit's format. */
disk_path session_file(const session *s, const char *suffix);
/* Changes one bit in the middle of that file, so that only a checksum can tell from its syntax. */
void session_flip_bit(session *s, const char *suffix);

typedef struct view {
    outcome slots[2]; /* Of loading a and b. */
    outcome rescue;   /* Slot a's. */
    uint64_t backups; /* A bit for each score that some backup or kept file loads as. */
} view;

/* What a new run finds. No session may be running. */
view view_of(setting where, const disk *d);

/* A set of disks, by their fingerprints. Start from all zeros, and free `marks`. */
typedef struct disk_set {
    uint64_t *marks;
    size_t count;
} disk_set;

/* The disk's place in the set, which is below DISK_SET_ROOM. */
#define DISK_SET_ROOM ((size_t)1 << 18)
size_t disk_set_add(disk_set *set, const disk *d, bool *added);

/* Forgets the views that view_of has remembered. */
void forget_views(void);

#endif
