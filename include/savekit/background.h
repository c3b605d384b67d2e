/* Saving without stalling a frame. */
#ifndef SAVEKIT_BACKGROUND_H
#define SAVEKIT_BACKGROUND_H

#include "rows.h"

SAVEKIT_BEGIN_C_

/* Checks the state, takes a snapshot and returns PENDING; the game may then change or free the
 * state. Any other status means that nothing was queued. State that is refused as INVALID goes to
 * the slot's rescue file before the call returns.
 *
 * Saves to a slot land in order, and a newer one replaces one that has not started, unless a load
 * or a new game came between. Every other call on that slot waits for them first. */
SAVEKIT_API savekit_status savekit_save_background(savekit *kit, const char *slot,
                                                   savekit_source state, savekit_result *result);

/* As savekit_save_background, to the oldest of the slots NAME_1 to NAME_<count>, of which there may
 * be up to 99. `result->slot` says which. An empty slot comes first, and one that a newer game
 * wrote is passed over. It reads the slots' headers when it has not seen them yet. */
SAVEKIT_API savekit_status savekit_autosave(savekit *kit, const char *name, int count,
                                            savekit_source state, savekit_result *result);

/* Collects the outcome of one finished background save, oldest first; `result->slot` says which.
 * Returns false if there is none. Never blocks, so call it every frame.
 *
 * Every failure is reported. Once 64 outcomes are uncollected, the oldest successes are dropped. */
SAVEKIT_API bool savekit_poll(savekit *kit, savekit_result *result);

/* Waits for every background save. Collects outcomes up to the first failure and returns that, or
 * returns OK, with the first result that has `diverged` or else the last. A web page cannot wait
 * for IndexedDB, so there it may return PENDING. */
SAVEKIT_API savekit_status savekit_wait(savekit *kit, savekit_result *result);

/* Whether background saves are under way. `*progress` goes from 0 to 1 over the saves queued
 * so far; it may be NULL. */
SAVEKIT_API bool savekit_saving(savekit *kit, float *progress);

SAVEKIT_END_C_

#endif
