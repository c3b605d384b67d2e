/* What the files of this folder share. Nothing above it includes this, except tests. */
#ifndef SVK_SLOT_INTERNAL_H
#define SVK_SLOT_INTERNAL_H

#include "slot/slots.h"
#include "storage/custom.h"
#include "storage/folder.h"

struct svk_slots {
    /* Fixed once open. Tests replace `folder.files` and `now` before their first call. */
    const svk_env *env;
    svk_folder folder;
    svk_custom_storage custom; /* If the config has one. */
    int64_t (*now)(void);
    const char *version_key;
    int version; /* The game's, or 0 where there is no game. */
    unsigned backups;
    svk_arena texts; /* Holds the key and the folder's path. */

    /* For the game's thread. */
    svk_model *model;
    uint64_t draws; /* For svk_random. */

    /* Under the monitor. */
    svk_monitor *monitor;
    int64_t last_saved_at;      /* See order.h for these four. */
    uint64_t highest_order;     /* Of all that this kit has seen or given. */
    uint64_t highest_in_folder; /* Of the saves that were there when the folder was listed. */
    bool folder_listed;
    bool folder_name_synced; /* The folder's own name is known to be on the disk. */
};

/* Whether the storage cannot rename, so that each slot has two copies. See commit.h. */
static inline bool svk_two_copies(const svk_slots *slots) {
    return !slots->folder.files.rename;
}

/* Takes back a failure that turned out not to matter. */
static inline void svk_clear_failure(savekit_result *result) {
    result->status = SAVEKIT_OK;
    result->message[0] = '\0';
}

#endif
