/* Drawing the RPG. */
#ifndef RPG_PICTURE_H
#define RPG_PICTURE_H

#include "game.h"

enum { ZOOM = 2, BAR_HEIGHT = 30 };
enum { WINDOW_WIDTH = AREA_WIDTH * ZOOM, WINDOW_HEIGHT = AREA_HEIGHT * ZOOM + 2 * BAR_HEIGHT };

void draw_game(Canvas *canvas, const Game *game);

#endif
