/* What a kit keeps for its slots, and what every call on them shares. */
#ifndef SVK_SLOTS_H
#define SVK_SLOTS_H

#include "kit/kit.h"
#include "kit/playthroughs.h"
#include "slot/history.h"
#include "storage/folder.h"

struct svk_slots {
    /* Fixed once open. Tests replace `folder.files` and `now` before their first call. */
    const svk_env *env;
    svk_folder folder; /* The path is NULL for a kit that works in memory only. */
    savekit_storage storage;
    int64_t (*now)(void);
    const char *version_key;
    int version; /* The game's, or 0 where there is no game. */
    unsigned backups;

    /* For the game's thread. */
    svk_arena arena;
    svk_memos memos;
    svk_playthroughs playthroughs;

    /* Under the monitor. */
    svk_monitor *monitor;
    struct svk_queue *queue;
    int64_t last_saved_at;      /* See order.h for these four. */
    uint64_t highest_order;     /* Of all that this kit has seen or given. */
    uint64_t highest_in_folder; /* When it looked... */
    bool folder_seen;           /* ...if it has. */
    bool rooted;                /* The folder's own name is known to be on the disk. */
};

static inline bool svk_two_copies(const svk_slots *slots) {
    return !slots->folder.files.rename;
}

/* Takes back a failure that turned out not to matter. */
static inline void svk_forgive(savekit_result *result) {
    result->status = SAVEKIT_OK;
    result->message[0] = '\0';
}

/* ---- A public call ---- */

typedef struct svk_call {
    svk_slots *slots;
    savekit_result *result;
    const char *slot; /* A copy, since the game may pass its result's own `slot`. Or NULL. */
    svk_filename name;
    savekit_result spare;
} svk_call;

/* Copies enough of `text` to check it as a name. Returns the copy, or NULL for NULL. */
const char *svk_name_copy(svk_filename *name, const char *text);

/* Each of these three must be matched by an end, on failure too. The first checks the kit and the
 * slot's name; the second also waits for the slot's background saves; the third, for all. */
bool svk_call_enter(svk_call *call, savekit *kit, const char *slot, savekit_result *result);
bool svk_call_begin(svk_call *call, savekit *kit, const char *slot, savekit_result *result);
bool svk_call_begin_folder(svk_call *call, savekit *kit, savekit_result *result);

/* Makes sure that EMPTY is not for want of the folder's drive. */
savekit_status svk_call_end(svk_call *call);
/* For a call that changes files: PENDING on a platform that confirms them later. */
savekit_status svk_call_end_change(svk_call *call);

/* ---- The right to change a slot's files ---- */

typedef struct svk_claim {
    svk_slots *slots;
    const char *slot;
    bool locked;
    svk_handle lock;
    /* The number of the first of two temporary files. It is fixed under a lock, so that each save
     * sweeps what a crash left; where locks do not work, it is unique instead. */
    uint32_t temporary;
} svk_claim;

typedef enum svk_claim_mode {
    SVK_CLAIM_CREATE,   /* Makes the folder if need be. */
    SVK_CLAIM_EXISTING, /* EMPTY without a folder. */
    SVK_CLAIM_IF_FREE   /* The same, but does not wait for another holder. */
} svk_claim_mode;

bool svk_claim_take(svk_claim *claim, svk_slots *slots, const char *slot, svk_claim_mode mode,
                    savekit_result *result);
/* Harmless after a failed take. `discard` removes the lock's file too. */
void svk_claim_drop(svk_claim *claim, bool discard);

/* Reads a slot's files without its claim, which suits since a rename is atomic. But another process
 * that moves files can hide them from an unlucky search, so after EMPTY it looks again with the
 * claim. `last` tells a look that there will be no other. */
typedef bool svk_look(void *context, bool last, savekit_result *result);
bool svk_look_twice(svk_slots *slots, const char *slot, svk_look *look, void *context,
                    savekit_result *result);

/* Puts the folder's own name on the disk, which must come before the first file in it. */
bool svk_slots_root(svk_slots *slots, savekit_result *result);
/* Syncs the folder after a change that is already visible, so a failure is UNCONFIRMED. */
bool svk_folder_confirm(const svk_folder *folder, savekit_result *result);

/* A number that no other process or call is likely to pick. */
uint32_t svk_unique_number(void);

/* The table for `slots->storage`. */
svk_files svk_storage_files(svk_slots *slots);

#endif
