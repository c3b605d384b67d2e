/* A window and its main loop: all that the games use of SDL. */
#ifndef WINDOW_H
#define WINDOW_H

#include "canvas.h"
#include "input.h"

#include <stdbool.h>

/* Advances the game and draws it. */
typedef void Frame(void *game, Input input, Canvas *canvas);

/* Calls `frame` until the window is closed. Returns false, having said why, if it could not open
 * one. In a web page it does not return, and `game` must be static. */
bool window_run(const char *title, int width, int height, Frame *frame, void *game);

#endif
