/* Drawing into plain memory. Whatever falls outside the canvas is clipped. */
#ifndef CANVAS_H
#define CANVAS_H

#include <stdint.h>

typedef uint32_t Color; /* 0xRRGGBB */

enum { WHITE = 0xf0f0e8, GREY = 0x9aa3b5, GOLD = 0xffd24a, RED = 0xff7a70, INK = 0x10131c };

typedef struct {
    Color *pixels; /* Row by row. */
    int width, height;
} Canvas;

void draw_box(Canvas *canvas, int x, int y, int width, int height, Color color);
void draw_disc(Canvas *canvas, int x, int y, int radius, Color color);

enum { LINE_HEIGHT = 22 };

/* Wraps between words at the canvas's right edge. Returns the y of the next line. */
int draw_text(Canvas *canvas, int x, int y, Color color, const char *text);

#endif
