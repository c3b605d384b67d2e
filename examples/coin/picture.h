/* Pictures of the world: full size, and as the thumbnail in a save. */
#ifndef COIN_PICTURE_H
#define COIN_PICTURE_H

#include "common/canvas.h"
#include "world.h"

/* Fills the canvas, whatever its size. */
void draw_world(Canvas *canvas, const World *world);

void take_thumbnail(World *world);

/* Draws each of its pixels as a square of side `zoom`. */
void draw_thumbnail(Canvas *canvas, int x, int y, int zoom, const World *world);

#endif
