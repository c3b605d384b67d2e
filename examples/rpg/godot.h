/* Importing saves of the Godot template lisjump/Zelda-like-3.1. */
#ifndef RPG_GODOT_H
#define RPG_GODOT_H

#include "save.h"

/* Saves a game-data.json, with the area files beside it, as one slot. They are only read. */
bool godot_import(savekit *kit, const char *path, const char *slot, savekit_result *result);

#endif
