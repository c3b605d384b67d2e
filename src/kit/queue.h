/* Background saves: those that wait, the one that runs, and outcomes not yet collected. These are
 * all for the game's thread. */
#ifndef SVK_QUEUE_H
#define SVK_QUEUE_H

#include "slot/commit.h"

typedef struct svk_queue svk_queue;

/* Sets `slots->queue`. Fails only without memory. */
bool svk_queue_open(svk_slots *slots, savekit_executor executor);
/* Finishes the work. Returns the first failure that nobody collected. */
savekit_status svk_queue_close(svk_slots *slots);

/* Takes a snapshot of the state, and queues it as the request's content. */
bool svk_queue_add(savekit *kit, const svk_request *request, savekit_source state,
                   savekit_result *result);

/* Waits for the saves to one slot or, with NULL, to all. */
void svk_queue_finish(svk_slots *slots, const char *slot);

/* Takes the oldest outcome. False if none is ready. */
bool svk_queue_collect(svk_slots *slots, savekit_result *outcome);

/* Whether any save is unfinished; and if so, how far they have come. */
bool svk_queue_busy(svk_slots *slots, float *progress);

/* On a platform that confirms changes later: asks for that. If `result` is OK it becomes PENDING,
 * and the answer will be an outcome. */
void svk_queue_persist(svk_slots *slots, savekit_result *result);

#endif
