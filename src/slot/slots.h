/* What a kit keeps for its slots, and what every call on them shares. */
#ifndef SVK_SLOTS_H
#define SVK_SLOTS_H

#include "slot/folder.h"
#include "slot/kit.h"
#include "slot/names.h"

/* The file of a slot that this kit last loaded or wrote. While a slot has a background save, its
 * memo belongs to that save. */
typedef struct svk_memo {
    bool known;
    savekit_status verdict; /* OK, or why the load failed. */
    svk_file_place place;
    svk_file_info info;
    svk_header header;
    int64_t other_saved_at; /* Of the other copy, where there are two. */
} svk_memo;

struct svk_slots {
    /* Fixed once open. Tests replace `folder.files` before their first call. */
    const svk_env *env;
    svk_folder folder; /* The path is NULL for a kit that works in memory only. */
    savekit_storage storage;
    const char *version_key;
    int version; /* The game's, or 0 where there is no game. */
    unsigned backups;

    /* For the game's thread. */
    svk_arena arena;
    svk_words memo_slots;
    svk_buffer memos; /* svk_memo *, one for each of those words */

    /* Under the monitor. */
    svk_monitor *monitor;
    struct svk_queue *queue;
    int64_t last_saved_at;
    bool rooted; /* The folder's own name is known to be on the disk. */
};

static inline bool svk_two_copies(const svk_slots *slots) {
    return !slots->folder.files.rename;
}

/* Takes back a failure that turned out not to matter. */
static inline void svk_forgive(savekit_result *result) {
    result->status = SAVEKIT_OK;
    result->message[0] = '\0';
}

/* NULL if the slot has none. */
svk_memo *svk_memo_find(const svk_slots *slots, const char *slot);
/* The slot's memo, old or new, which lasts as long as the kit. NULL on failure. */
svk_memo *svk_memo_take(svk_slots *slots, const char *slot, savekit_result *result);
void svk_memo_forget(const svk_slots *slots, const char *slot);

/* The time for a save: now, but at least `earliest` and later than this kit's last. */
int64_t svk_slots_time(svk_slots *slots, int64_t earliest);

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

/* Puts the folder's own name on the disk, which must come before the first file in it. */
bool svk_slots_root(svk_slots *slots, savekit_result *result);
/* Syncs the folder after a change that is already visible, so a failure is UNCONFIRMED. */
bool svk_folder_confirm(const svk_folder *folder, savekit_result *result);

/* A number that no other process or call is likely to pick. */
uint32_t svk_unique_number(const svk_env *env);

/* The table for `slots->storage`. */
svk_files svk_storage_files(svk_slots *slots);

#endif
