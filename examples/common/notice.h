/* The line that tells the player how a save or a load went. */
#ifndef NOTICE_H
#define NOTICE_H

#include "canvas.h"

#include <savekit.h>

typedef struct {
    savekit_result result;
    char text[640];
    float seconds_left;
} Notice;

/* On success the notice says `verb` and the slot, and fades. Otherwise it has the library's
 * message, and stays. */
void notice_show(Notice *notice, const char *verb, const savekit_result *result);

/* Call this every frame: it shows the outcomes of background saves. */
void notice_update(Notice *notice, savekit *kit, float seconds);

/* The slot whose backup the notice offers, or NULL. */
const char *notice_offer(const Notice *notice);

/* Draws it in a band that ends at `bottom`. */
void notice_draw(const Notice *notice, Canvas *canvas, int bottom);

#endif
