/* Making new content a slot's save. From any thread. */
#ifndef SVK_COMMIT_H
#define SVK_COMMIT_H

#include "slot/slots.h"

typedef enum svk_purpose {
    SVK_SAVING,    /* The content is the game's state. */
    SVK_COPYING,   /* It is another file's, so whatever it replaces is kept aside. */
    SVK_RESTORING, /* The same, at the player's wish: the slot is taken to be spoiled. */
    SVK_CONVERTING /* As a copy, but a file of the other format stays where it is. */
} svk_purpose;

typedef struct svk_request {
    const char *slot;
    svk_purpose purpose;
    savekit_format format;
    svk_content content;
    svk_stamp stamp;       /* The commit sets its generation, and may move it later. */
    svk_ancestry ancestry; /* When saving. */
    svk_memo *memo;
    bool edited; /* The content's checksum may not hold. */
} svk_request;

/* Starts a request to save a state, on the game's thread: everything but the content. Returns the
 * state's run, for svk_run_advance, or NULL on failure. */
svk_run *svk_request_save(svk_request *request, savekit *kit, const char *slot,
                          savekit_source state, savekit_result *result);

/* The same for content that comes from a file with this header. */
bool svk_request_duplicate(svk_request *request, svk_slots *slots, const char *slot,
                           svk_purpose purpose, const svk_header *source, savekit_result *result);

/* Fills in the result's format, time and playthrough, and what was kept. */
bool svk_commit(svk_slots *slots, const svk_request *request, savekit_result *result);
/* The same for a caller that has claimed the slot. */
bool svk_commit_claimed(const svk_claim *claim, const svk_request *request, savekit_result *result);

/* After a save was refused as INVALID: tries to put the state in the slot's rescue file, and sets
 * `result->rescued` if it is there. On the game's thread. */
void svk_rescue(savekit *kit, const svk_request *refused, savekit_source state,
                savekit_result *result);

/* The game's state as content. */
typedef struct svk_state_content {
    svk_model *model;
    savekit_source state;
    svk_mode mode;
} svk_state_content;
svk_content svk_content_of_state(svk_state_content *state);

#endif
