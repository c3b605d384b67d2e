/* The kit: a model of the game's state, its area types and its slots. */
#ifndef SVK_KIT_H
#define SVK_KIT_H

#include "document/document.h"
#include "savekit.h"

typedef struct svk_slots svk_slots;

struct savekit {
    svk_env env;
    svk_model model;
    svk_slots *slots;   /* NULL for an area type. */
    savekit *parent;    /* For an area type, the kit that owns it. */
    savekit *next_area; /* The first area type; for an area type, the next. */
};

/* Sets `kit->slots` from the config's folder, storage, backups and executor. Touches no file. */
bool svk_slots_open(savekit *kit, const savekit_config *config, savekit_result *result);

/* Finishes background saves and frees `kit->slots`, which may be NULL. Returns the first failure
 * that nobody collected. */
savekit_status svk_slots_close(savekit *kit);

savekit *svk_schemaless_open(const char *folder, savekit_result *result);

/* Fails with MISUSE for NULL. */
bool svk_check_kit(const savekit *kit, savekit_result *result);

/* The model of the root or of an area type, or NULL. */
svk_model *svk_kit_model(savekit *kit, const savekit_type *type);

#endif
