/* What the keys do, and when the coin game saves. */
#ifndef COIN_GAME_H
#define COIN_GAME_H

#include "common/notice.h"
#include "menu.h"

typedef struct {
    savekit *kit;
    World world;
    const char *slot; /* The one that F5 and F9 use. */
    float since_autosave;
    Menu menu;
    Notice notice;
} Game;

void game_start(Game *game, savekit *kit);
void game_update(Game *game, Input input);

#endif
