/* How the RPG is saved. */
#ifndef RPG_SAVE_H
#define RPG_SAVE_H

#include "state.h"

SAVEKIT_DECLARE(Quest);
SAVEKIT_DECLARE(Area);

/* Returns NULL on failure. */
savekit *rpg_open_saves(const char *folder, savekit_result *result);

#endif
