/* Where a kit's slots are kept. This is all that the public calls see of that: whole slots by name,
 * and no files, locks or protocols.
 *
 * A change that succeeds survives a power cut, and one that fails or is cut short leaves the slot's
 * save whole, old or new. Slots' names have been checked. Calls come from the game's thread, while
 * the slot has no background save, unless they say otherwise. */
#ifndef SVK_SLOTS_H
#define SVK_SLOTS_H

#include "document/document.h"
#include "savekit/slots.h"
#include "slot/history.h"
#include "slot/lineage.h"
#include "storage/content.h"

typedef struct svk_slots svk_slots;

/* Touches no file. `*opened` stays NULL if the config names neither a folder nor a storage. Close
 * it in any case, on failure too. `model` is all zeros where there is no game. */
bool svk_slots_open(svk_slots **opened, const svk_env *env, svk_model *model,
                    const savekit_config *config, savekit_result *result);
void svk_slots_close(svk_slots *slots);

/* The platform's usual folder for the saves of the game with this name. */
bool svk_slots_user_folder(const char *game, char *path, size_t capacity, savekit_result *result);

/* For the start of each public call: BUSY while the platform is still fetching the saves. */
bool svk_slots_ready(const svk_slots *slots, savekit_result *result);
/* Turns an EMPTY result into a failure if the saves are on a drive that is missing. */
void svk_slots_verify_empty(const svk_slots *slots, savekit_result *result);
/* Whether a call on one slot must wait for background saves to the others too. */
bool svk_slots_one_call_at_a_time(const svk_slots *slots);

/* On the web, a change is stored some time after its call. `persist` starts that and gives a
 * ticket. `persisted` is false until it is over, and then leaves any failure in `result`. */
bool svk_slots_persist_later(const svk_slots *slots);
uint32_t svk_slots_persist(const svk_slots *slots);
bool svk_slots_persisted(const svk_slots *slots, uint32_t ticket, savekit_result *result);

/* ---- Saving ---- */

typedef enum svk_purpose {
    SVK_SAVING,    /* The content is the game's state. */
    SVK_COPYING,   /* It is another save's, so whatever it replaces is kept aside. */
    SVK_RESTORING, /* The same, at the player's wish: the slot's save is taken to be bad. */
    SVK_CONVERTING /* As a copy, but a save in the other format stays where it is. */
} svk_purpose;

typedef struct svk_request {
    svk_history *history; /* Names the slot. */
    svk_purpose purpose;
    savekit_format format;
    svk_content content;
    svk_stamp stamp;       /* The commit sets its generation, and may raise its time and order. */
    svk_ancestry ancestry; /* When saving. */
    bool edited;           /* The content's checksum may not hold. */
} svk_request;

/* Makes the content the slot's save, and fills in the result's format, time and playthrough, and
 * what was kept. From any thread. */
bool svk_slots_commit(svk_slots *slots, const svk_request *request, savekit_result *result);

/* Keeps the content as the slot's rescue file, and says whether that worked. */
bool svk_slots_rescue(svk_slots *slots, const svk_request *request, const savekit_result *refusal);

/* ---- Loading ---- */

typedef struct svk_load {
    const char *slot;
    savekit_target state;
    svk_mode mode;
    svk_history *history; /* NULL for a summary. */
    svk_header header;    /* Filled in as far as it was read. */
} svk_load;

/* Each does as the public call of that name, but leaves playthroughs to the caller. */
bool svk_slots_load(svk_slots *slots, svk_load *load, savekit_result *result);
bool svk_slots_load_backup(svk_slots *slots, svk_load *load, const char *name,
                           savekit_result *result);
bool svk_slots_load_rescue(svk_slots *slots, svk_load *load, savekit_result *result);

/* Whether svk_slots_load_backup would find something to load. */
bool svk_slots_has_backup(svk_slots *slots, svk_load *load);

/* The status that a listing would give the slot's save, or EMPTY; and its stamp. */
savekit_status svk_slots_peek(svk_slots *slots, const char *slot, svk_stamp *stamp);

/* ---- The load menu. Each does as the public call of that name. ---- */

/* With `backups`, it lists those of `slot` or, with NULL, of every slot. */
bool svk_slots_list(svk_slots *slots, const char *slot, bool backups, savekit_entries *list,
                    savekit_result *result);
bool svk_slots_exists(svk_slots *slots, const char *slot, savekit_result *result);
bool svk_slots_delete(svk_slots *slots, const char *slot, savekit_result *result);
bool svk_slots_rename(svk_slots *slots, const char *from, const char *to, savekit_result *result);
/* Once `from` has proved good, `result->slot` becomes the other slot. */
bool svk_slots_copy(svk_slots *slots, const char *from, svk_history *to, savekit_result *result);
bool svk_slots_restore(svk_slots *slots, svk_history *to, const char *name, savekit_result *result);

#endif
