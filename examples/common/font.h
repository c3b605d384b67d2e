/* A small bitmap font, so that the games need no files. */
#ifndef FONT_H
#define FONT_H

#include <stdbool.h>

/* The width includes the gap after a glyph. */
enum { GLYPH_WIDTH = 6, GLYPH_HEIGHT = 8 };

bool font_has_ink(unsigned char character, int x, int y);

#endif
