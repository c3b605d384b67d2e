/* How the adventure is saved. */
#ifndef ADVENTURE_SAVE_H
#define ADVENTURE_SAVE_H

#include "world.h"

#include <savekit.h>

SAVEKIT_DECLARE(World);

/* Call this before play, while the world is still that of a new game. Returns NULL on failure. */
savekit *adventure_open_saves(const char *folder, savekit_result *result);

#endif
