/* Going from area to area, and when the RPG saves and loads. */
#ifndef RPG_GAME_H
#define RPG_GAME_H

#include "common/notice.h"
#include "rules.h"

/* Saves refer to its area, so a Game must stay where it is. */
typedef struct {
    savekit *kit;
    World world;
    const char *slot;  /* The one that F5 and F9 use. */
    bool just_arrived; /* Up is still held, and would lead straight back to the stairs. */
    Notice notice;
    /* For a mod, or NULL. It is called at each change of area, before the autosave. */
    bool (*on_arrival)(savekit *kit, Quest *quest, savekit_result *result);
} Game;

/* Carries on from the newest save, if there is one. */
void game_start(Game *game, savekit *kit);
void game_update(Game *game, Input input);
void game_end(Game *game);

#endif
