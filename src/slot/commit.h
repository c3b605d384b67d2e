/* Making new content a slot's save. From any thread. */
#ifndef SVK_COMMIT_H
#define SVK_COMMIT_H

#include "slot/slots.h"

typedef struct svk_request {
    const char *slot;
    savekit_format format;
    svk_content content;
    int64_t saved_at;
    svk_memo *memo;
    /* The content is another file's. Everything that it replaces is kept, outside the rotation. */
    bool duplicate;
    bool edited; /* The content's checksum will not hold. */
} svk_request;

/* Fills in the result's format and time. */
bool svk_commit(svk_slots *slots, const svk_request *request, savekit_result *result);

/* After a save was refused as INVALID: tries to put the state in the slot's rescue file, and sets
 * `result->rescued` if it is there. On the game's thread. */
void svk_rescue(savekit *kit, const char *slot, savekit_source state, savekit_result *result);

/* The game's state as content. */
typedef struct svk_state_content {
    svk_model *model;
    savekit_source state;
    svk_mode mode;
} svk_state_content;
svk_content svk_content_of_state(svk_state_content *state);

#endif
