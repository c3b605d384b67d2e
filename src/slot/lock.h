/* The lock on a slot. Whoever changes a slot's files holds it, and readers mostly do without. */
#ifndef SVK_LOCK_H
#define SVK_LOCK_H

#include "slot/internal.h"

typedef struct svk_slot_lock {
    svk_slots *slots;
    const char *slot;
    bool held; /* False where the storage has no locks, though the caller may still go ahead. */
    svk_handle handle;
    /* The number of the first of two temporary files. It is fixed under a lock, so that each save
     * sweeps what a crash left; where locks do not work, it is unique instead. */
    uint32_t temporary;
} svk_slot_lock;

typedef enum svk_lock_mode {
    SVK_LOCK_CREATE,   /* Makes the folder if need be. */
    SVK_LOCK_EXISTING, /* EMPTY without a folder. */
    SVK_LOCK_IF_FREE   /* The same, but does not wait for another holder. */
} svk_lock_mode;

bool svk_lock_slot(svk_slot_lock *lock, svk_slots *slots, const char *slot, svk_lock_mode mode,
                   savekit_result *result);
/* Harmless after a failure to lock. `discard` removes the lock's file too. */
void svk_unlock_slot(svk_slot_lock *lock, bool discard);

/* Puts the folder's own name on the disk, which must come before the first file in it. */
bool svk_sync_folder_name(svk_slots *slots, savekit_result *result);

/* A reader needs no lock, since a rename is atomic. But another process that moves files can hide
 * them from an unlucky search, so after EMPTY the reader looks once more, with the lock:
 *
 *     do { found = look(); } while (svk_search_again(&search, found, result)); */
typedef struct svk_search {
    svk_slot_lock lock;
    bool last; /* There will be no further look. */
} svk_search;

svk_search svk_search_begin(svk_slots *slots, const char *slot);
bool svk_search_again(svk_search *search, bool found, savekit_result *result);

#endif
