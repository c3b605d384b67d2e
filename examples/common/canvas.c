#include "canvas.h"

#include "font.h"

#include <math.h>
#include <string.h>

enum { TEXT_SCALE = 2, ADVANCE = GLYPH_WIDTH * TEXT_SCALE };

void draw_box(Canvas *canvas, int x, int y, int width, int height, Color color) {
    int right = x + width < canvas->width ? x + width : canvas->width;
    int bottom = y + height < canvas->height ? y + height : canvas->height;
    for (int row = y > 0 ? y : 0; row < bottom; row++) {
        for (int column = x > 0 ? x : 0; column < right; column++) {
            canvas->pixels[row * canvas->width + column] = color;
        }
    }
}

void draw_disc(Canvas *canvas, int x, int y, int radius, Color color) {
    for (int row = -radius; row < radius; row++) {
        int half = (int)lround(sqrt(radius * radius - (row + 0.5) * (row + 0.5)));
        draw_box(canvas, x - half, y + row, 2 * half, 1, color);
    }
}

static void draw_glyph(Canvas *canvas, int x, int y, Color color, unsigned char character) {
    for (int row = 0; row < GLYPH_HEIGHT; row++) {
        for (int column = 0; column < GLYPH_WIDTH; column++) {
            if (font_has_ink(character, column, row)) {
                draw_box(canvas, x + column * TEXT_SCALE, y + row * TEXT_SCALE, TEXT_SCALE,
                         TEXT_SCALE, color);
            }
        }
    }
}

int draw_text(Canvas *canvas, int x, int y, Color color, const char *text) {
    int pen = x;
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if ((byte & 0xc0) == 0x80) {
            continue; /* A character of several bytes gets one glyph. */
        }
        int needed = byte == ' ' ? 1 + (int)strcspn(at + 1, " ") : 1;
        if (pen + needed * ADVANCE > canvas->width) {
            pen = x;
            y += LINE_HEIGHT;
            if (byte == ' ') {
                continue;
            }
        }
        draw_glyph(canvas, pen, y, color, byte);
        pen += ADVANCE;
    }
    return y + LINE_HEIGHT;
}
