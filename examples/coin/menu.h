/* The load menu. */
#ifndef COIN_MENU_H
#define COIN_MENU_H

#include "common/canvas.h"
#include "save.h"

/* The three slots and the three autosaves. If the folder has more, the menu has the newest. */
enum { MENU_ROWS = 6 };

typedef struct {
    savekit_entry entry;
    int game; /* Rows of one playthrough have the same number, from 1; 0 if the file does not say.
               */
    World summary; /* If the entry's status is OK: the score, the play time and the thumbnail. */
} MenuRow;

typedef struct {
    bool open;
    MenuRow rows[MENU_ROWS];
    int count, chosen;
} Menu;

/* Fails only if the folder cannot be listed: a bad slot is a row like any other. */
bool menu_open(Menu *menu, savekit *kit, savekit_result *result);

/* Returns the slot that the player picked with this key, or NULL. */
const char *menu_press(Menu *menu, Press press);

void menu_draw(const Menu *menu, Canvas *canvas);

/* Draws "Score 9   Time 1:01". */
void draw_progress(Canvas *canvas, int x, int y, const World *world);

#endif
