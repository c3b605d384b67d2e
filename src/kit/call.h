/* How every public call on slots begins and ends. Each beginning needs an end, on failure too. */
#ifndef SVK_CALL_H
#define SVK_CALL_H

#include "kit/kit.h"

typedef struct svk_call {
    savekit *kit;
    savekit_result *result; /* The game's, or `spare`. */
    const char *slot; /* In `name`, since the game may pass its result's own `slot`. Or NULL. */
    svk_filename name;
    savekit_result spare;
} svk_call;

/* Checks the kit and the slot's name, and waits for the slot's background saves. */
bool svk_call_begin(svk_call *call, savekit *kit, const char *slot, savekit_result *result);
/* The same without waiting, and the same for all slots. */
bool svk_call_begin_at_once(svk_call *call, savekit *kit, const char *slot, savekit_result *result);
bool svk_call_begin_all(svk_call *call, savekit *kit, savekit_result *result);
/* The same for two different slots. Returns the history of `to`, or NULL on failure. */
svk_history *svk_call_begin_pair(svk_call *call, savekit *kit, const char *from, const char *to,
                                 savekit_result *result);

/* Completes the result's message, and returns its status. */
savekit_status svk_call_end(svk_call *call);
/* The same for a call that changes a slot: PENDING on a platform that stores changes later. */
savekit_status svk_call_end_change(svk_call *call);

#endif
