#include "menu.h"

#include "picture.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ZOOM = 2, LEFT = 60, TOP = 76, PADDING = 8, ROW_HEIGHT = 120, PANEL = 0x232a3b };
enum { VISIBLE_ROWS = 4 };

/* Puts each playthrough's rows together, behind its newest. */
static void group_rows(Menu *menu) {
    int games = 0;
    for (int i = 0; i < menu->count; i++) {
        MenuRow *rows = menu->rows;
        uint64_t playthrough = rows[i].entry.playthrough;
        if (!playthrough || rows[i].game) {
            continue;
        }
        rows[i].game = ++games;
        for (int from = i + 1, to = i + 1; from < menu->count; from++) {
            if (rows[from].entry.playthrough == playthrough) {
                MenuRow row = rows[from];
                row.game = games;
                memmove(&rows[to + 1], &rows[to], (size_t)(from - to) * sizeof row);
                rows[to++] = row;
            }
        }
    }
}

bool menu_open(Menu *menu, savekit *kit, savekit_result *result) {
    savekit_entries list;
    if (savekit_list(kit, &list, result) != SAVEKIT_OK) {
        return false;
    }
    *menu = (Menu){.open = true, .count = list.count < MENU_ROWS ? (int)list.count : MENU_ROWS};
    for (int i = 0; i < menu->count; i++) {
        MenuRow *row = &menu->rows[i];
        row->entry = list.entries[i];
        if (row->entry.status == SAVEKIT_OK) {
            row->entry.status = savekit_load_summary(kit, row->entry.slot,
                                                     SAVEKIT_INTO(World, &row->summary), NULL);
        }
    }
    savekit_free(kit, list.entries);
    group_rows(menu);
    return true;
}

const char *menu_press(Menu *menu, Press press) {
    if (press == PRESS_UP && menu->chosen > 0) {
        menu->chosen--;
    } else if (press == PRESS_DOWN && menu->chosen + 1 < menu->count) {
        menu->chosen++;
    } else if (press == PRESS_ESCAPE || press == PRESS_L) {
        menu->open = false;
    } else if (press == PRESS_ENTER && menu->count > 0) {
        menu->open = false;
        return menu->rows[menu->chosen].entry.slot;
    }
    return NULL;
}

void draw_progress(Canvas *canvas, int x, int y, const World *world) {
    char text[64];
    snprintf(text, sizeof text, "Score %d   Time %.0f:%02.0f", world->score,
             floor(world->play_time / 60), floor(fmod(world->play_time, 60)));
    draw_text(canvas, x, y, WHITE, text);
}

static void draw_date(Canvas *canvas, int x, int y, int64_t milliseconds) {
    time_t seconds = (time_t)(milliseconds / 1000);
    const struct tm *local = localtime(&seconds);
    char text[64];
    if (milliseconds && local && strftime(text, sizeof text, "%Y-%m-%d %H:%M", local)) {
        draw_text(canvas, x, y, GREY, text);
    }
}

static void draw_row(Canvas *canvas, int top, const MenuRow *row, bool chosen) {
    int width = canvas->width - 2 * LEFT;
    int height = THUMBNAIL_HEIGHT * ZOOM + 2 * PADDING;
    draw_box(canvas, LEFT - 2, top - 2, width + 4, height + 4, chosen ? GOLD : INK);
    draw_box(canvas, LEFT, top, width, height, PANEL);
    draw_box(canvas, LEFT + PADDING, top + PADDING, THUMBNAIL_WIDTH * ZOOM, THUMBNAIL_HEIGHT * ZOOM,
             INK);

    int x = LEFT + THUMBNAIL_WIDTH * ZOOM + 4 * PADDING;
    int y = draw_text(canvas, x, top + 2 * PADDING, GOLD, row->entry.slot) + PADDING;
    if (row->game) {
        char game[32];
        snprintf(game, sizeof game, "Game %d", row->game);
        draw_text(canvas, LEFT + width - 100, top + 2 * PADDING, GREY, game);
    }
    if (row->entry.status == SAVEKIT_OK) {
        draw_thumbnail(canvas, LEFT + PADDING, top + PADDING, ZOOM, &row->summary);
        draw_progress(canvas, x, y, &row->summary);
    } else {
        draw_text(canvas, x, y, RED, savekit_status_name(row->entry.status));
    }
    draw_date(canvas, x, y + LINE_HEIGHT + PADDING, row->entry.saved_at);
}

void menu_draw(const Menu *menu, Canvas *canvas) {
    draw_box(canvas, 0, 0, canvas->width, canvas->height, INK);
    draw_text(canvas, LEFT, TOP / 2, WHITE, menu->count ? "Load a game" : "There are no saves yet");
    int first = menu->chosen < VISIBLE_ROWS ? 0 : menu->chosen - VISIBLE_ROWS + 1;
    for (int i = first; i < menu->count && i < first + VISIBLE_ROWS; i++) {
        draw_row(canvas, TOP + (i - first) * ROW_HEIGHT, &menu->rows[i], i == menu->chosen);
    }
    draw_text(canvas, LEFT, TOP + VISIBLE_ROWS * ROW_HEIGHT + 2 * PADDING, GREY,
              "Up/Down choose   Enter load   Esc back");
}
