/* The outcomes that a game has yet to collect, oldest first. The caller guards them. */
#ifndef SVK_OUTCOMES_H
#define SVK_OUTCOMES_H

#include "slot/slots.h"

/* Past this many, the oldest success is dropped, or two like failures are stored as one. */
#define SVK_OUTCOMES_MAX 64

/* The start of a block from the kit's allocator, so that adding one cannot fail. */
typedef struct svk_outcome {
    struct svk_outcome *next;
    savekit_result result; /* With its message complete. */
    uint64_t repeats;      /* How many more times to report it. */
    bool awaiting;         /* The platform has yet to confirm it. */
    bool silent;           /* Nobody wants the answer. */
    uint32_t ticket;
} svk_outcome;

typedef struct svk_outcomes {
    const svk_env *env;
    const svk_slots *slots;
    svk_outcome *first;
} svk_outcomes;

bool svk_is_failure(savekit_status status);

/* Takes over the block. A success on a platform that confirms later awaits that first. */
void svk_outcomes_add(svk_outcomes *outcomes, svk_outcome *outcome);
bool svk_outcomes_take(svk_outcomes *outcomes, savekit_result *result);
bool svk_outcomes_awaiting(svk_outcomes *outcomes);
/* Frees them all. Returns the first failure, which is UNCONFIRMED for one still awaiting. */
savekit_status svk_outcomes_close(svk_outcomes *outcomes);

#endif
