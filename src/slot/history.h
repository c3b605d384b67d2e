/* What a kit remembers about each slot that it has used. */
#ifndef SVK_MEMOS_H
#define SVK_MEMOS_H

#include "base/header.h"
#include "base/index.h"
#include "platform/platform.h"
#include "slot/names.h"

/* The file of a slot that this kit last loaded or wrote. */
typedef struct svk_last_seen {
    bool known;
    bool written;           /* By this kit. */
    savekit_status verdict; /* OK, or why it failed to load. */
    svk_file_place place;
    svk_file_info info;
    svk_header header;
    svk_lineage before; /* Of the save that it replaced, which stays where there are two copies. */
} svk_last_seen;

/* A save that the game has loaded, and that the rotation of backups must therefore spare. */
typedef struct svk_pin {
    bool set;
    uint64_t generation;
    int64_t saved_at;
} svk_pin;

typedef struct svk_memo {
    /* While the slot has a background save, these belong to that save. */
    svk_last_seen seen;
    svk_pin pins[2];    /* The first save loaded from the slot in this run, and the latest. */
    bool backup_chosen; /* The game has loaded a backup in place of the slot's save. */
    bool load_failed;   /* The game could not load the slot, and so may have started anew. */
    bool area_failed;   /* Since the last commit, an area that came from the slot would not load. */

    /* For the game's thread. */
    const char *slot;
    uint32_t loaded_branch; /* The branch that the last load from it began; 0 before any. */
    bool order_known;       /* For savekit_autosave: whether `order` is that of its last save. */
    uint64_t order;
} svk_memo;

typedef struct svk_memos {
    const svk_env *env;
    svk_arena arena;
    svk_words slots;
    svk_buffer memos; /* svk_memo *, one for each of those words */
} svk_memos;

void svk_memos_close(svk_memos *all);

/* These give NULL if there is none. */
svk_memo *svk_memo_find(const svk_memos *all, const char *slot);
svk_memo *svk_memo_of_branch(const svk_memos *all, uint32_t branch);

/* The slot's memo, old or new, which lasts as long as the kit. NULL on failure. */
svk_memo *svk_memo_take(svk_memos *all, const char *slot, savekit_result *result);

/* Gives `to` all that was known of a slot which now has its name, and forgets that under `from`.
 * With NULL for `to` it only forgets. */
void svk_memo_move(const svk_memos *all, const char *from, svk_memo *to);

/* For any call on a slot, since it may change it. */
void svk_memo_doubt_order(const svk_memos *all, const char *slot);

/* Notes a load of the save with this stamp, which began `branch`. */
void svk_memo_pin(svk_memo *memo, const svk_stamp *stamp, uint32_t branch);
void svk_memo_unpin(svk_memo *memo, const svk_stamp *stamp);
bool svk_pin_holds(const svk_pin *pin, const svk_stamp *stamp);

#endif
