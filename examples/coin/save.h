/* How the coin game is saved. */
#ifndef COIN_SAVE_H
#define COIN_SAVE_H

#include "world.h"

#include <savekit.h>

SAVEKIT_DECLARE(World);

/* Returns NULL on failure. */
savekit *coin_open_saves(const char *folder, savekit_result *result);

#endif
