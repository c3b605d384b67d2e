/* What a kit has done with each slot since it opened. A commit needs this to tell the game's own
 * earlier saves, which become backups, from files that must be kept aside. */
#ifndef SVK_HISTORY_H
#define SVK_HISTORY_H

#include "base/dictionary.h"
#include "base/header.h"
#include "platform/platform.h"
#include "slot/names.h"

/* The file of a slot that this kit last loaded or wrote. */
typedef struct svk_last_seen {
    bool known;
    bool written;          /* By this kit. */
    savekit_status status; /* OK, or why it failed to load. */
    svk_file_place place;
    svk_file_info info;
    svk_header header;
    svk_lineage before; /* Of the save that it replaced, which stays where there are two copies. */
} svk_last_seen;

/* A save that the game has loaded, and that the rotation of backups must therefore spare. */
typedef struct svk_loaded_save {
    bool set;
    uint64_t generation;
    int64_t saved_at;
} svk_loaded_save;

typedef struct svk_history {
    const char *slot;

    /* While the slot has a background save, these belong to that save. */
    svk_last_seen seen;
    svk_loaded_save loaded[2]; /* The first save that was loaded from the slot, and the latest. */
    bool backup_chosen;        /* The game has loaded a backup in place of the slot's save. */
    bool load_failed;          /* The game could not load the slot, and so may have started anew. */
    bool area_failed; /* Since the last commit, an area that came from the slot would not load. */
    bool incomplete; /* Since then, a load of the slot or of such an area has left something out. */

    /* For the game's thread. */
    uint32_t loaded_branch; /* The branch that the last load from it began; 0 before any. */
    bool order_known;       /* For savekit_autosave: whether `order` is that of its last save. */
    uint64_t order;
} svk_history;

/* `all` is a dictionary of svk_history. This gives the slot's, old or new; NULL on failure. */
svk_history *svk_history_of(svk_dictionary *all, const char *slot, savekit_result *result);
/* That of the slot whose last load began this branch, or NULL. */
svk_history *svk_history_of_branch(const svk_dictionary *all, uint32_t branch);

/* Forgets all about a slot, having first given it to `to`, unless that is NULL. */
void svk_history_move(const svk_dictionary *all, const char *from, svk_history *to);

/* Notes a load of the save with this stamp, which began `branch`. */
void svk_history_note_load(svk_history *history, const svk_stamp *stamp, uint32_t branch);

static inline bool svk_is_loaded_save(const svk_loaded_save *loaded, const svk_stamp *stamp) {
    return loaded->set && loaded->generation == stamp->generation &&
           loaded->saved_at == stamp->saved_at;
}

#endif
