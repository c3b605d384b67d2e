/* The kit: what a game opens, and what every public call starts from. It joins a model of the
 * game's state to the place where its slots are. An area type is a kit with only a model. */
#ifndef SVK_KIT_H
#define SVK_KIT_H

#include "kit/playthroughs.h"
#include "savekit.h"
#include "slot/slots.h"

struct savekit {
    svk_env env;
    svk_model model;
    savekit *parent;    /* For an area type, the kit that owns it. */
    savekit *next_area; /* The first area type; for an area type, the next. */

    /* NULL for an area type or a kit that works in memory only, which do not use the rest. */
    svk_slots *slots;
    struct svk_queue *queue;
    svk_dictionary histories; /* svk_history, by slot */
    svk_playthroughs playthroughs;
};

/* A kit with no game's tables, for the command. It serves the public calls that take no state,
 * judges no version, and sweeps nothing when it lists. NULL on failure, with a complete message. */
savekit *svk_schemaless_open(const char *folder, savekit_result *result);

/* Fails with MISUSE for NULL. */
bool svk_check_kit(const savekit *kit, savekit_result *result);

/* The model of the root or of an area type, or NULL. */
svk_model *svk_kit_model(savekit *kit, const savekit_type *type);

#endif
