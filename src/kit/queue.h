/* Background saves: those that wait, the one that runs, and outcomes not yet collected. Saves run
 * one at a time and in order. These functions are all for the game's thread. */
#ifndef SVK_QUEUE_H
#define SVK_QUEUE_H

#include "slot/slots.h"

typedef struct svk_queue svk_queue;

/* NULL without memory. */
svk_queue *svk_queue_open(const svk_env *env, svk_slots *slots, savekit_executor executor);
/* Finishes the work. Returns the first failure that nobody collected. */
savekit_status svk_queue_close(svk_queue *queue);

/* Takes a snapshot of the state, and queues it as the request's content. */
bool svk_queue_add(svk_queue *queue, const svk_request *request, svk_model *model,
                   savekit_source state, savekit_result *result);

/* Waits for the saves to one slot or, with NULL, to all. */
void svk_queue_finish(svk_queue *queue, const char *slot);

/* Takes the oldest outcome. False if none is ready. */
bool svk_queue_collect(svk_queue *queue, savekit_result *outcome);

/* Whether any save is unfinished; and if so, how far they have come. */
bool svk_queue_busy(svk_queue *queue, float *progress);

/* On a platform that stores changes later: asks for that. If `result` is OK it becomes PENDING,
 * and the answer will be an outcome. */
void svk_queue_persist(svk_queue *queue, savekit_result *result);

#endif
