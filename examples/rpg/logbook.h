/* A mod for the RPG, which counts the player's trips to the dungeon. It has its own data, version
 * and steps, as a type of area. A game without it carries its area along untouched. */
#ifndef RPG_LOGBOOK_H
#define RPG_LOGBOOK_H

#include "state.h"

bool logbook_install(savekit *kit, savekit_result *result);

/* Notes that the player has arrived somewhere. */
bool logbook_arrive(savekit *kit, Quest *quest, savekit_result *result);

#endif
