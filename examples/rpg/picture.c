#include "picture.h"

#include "maps.h"

#include <math.h>
#include <stdio.h>

enum { GRASS = 0x4c8a4f, LEAVES = 0x25562f, POND = 0x3f6fb5, BRICK = 0xa5604a, WOOD = 0x8a5a2b };
enum { FLAGSTONE = 0x2e3140, ROCK = 0x5c6278, TUNIC = 0x6db6ff };

/* These two take a centre, in the area's pixels. */
static void box(Canvas *canvas, float x, float y, int width, int height, Color color) {
    draw_box(canvas, (int)(x * ZOOM) - width * ZOOM / 2,
             BAR_HEIGHT + (int)(y * ZOOM) - height * ZOOM / 2, width * ZOOM, height * ZOOM, color);
}

static void disc(Canvas *canvas, float x, float y, int radius, Color color) {
    draw_disc(canvas, (int)(x * ZOOM), BAR_HEIGHT + (int)(y * ZOOM), radius * ZOOM, color);
}

static void draw_tile(Canvas *canvas, Place place, float x, float y) {
    Tile tile = tile_at(place, x, y);
    box(canvas, x, y, TILE, TILE, place == TOWN ? GRASS : FLAGSTONE);
    if (tile == WALL) {
        box(canvas, x, y, TILE - 1, TILE - 1, place == TOWN ? BRICK : ROCK);
    } else if (tile == TREE) {
        disc(canvas, x, y, TILE / 2, LEAVES);
    } else if (tile == WATER) {
        box(canvas, x, y, TILE, TILE, POND);
    } else if (tile == STAIRS) {
        box(canvas, x, y, TILE, TILE, INK);
        for (int step = -1; step <= 1; step++) {
            box(canvas, x, y + (float)step * 5, TILE - 2, 3, GREY);
        }
    }
}

static void draw_figure(Canvas *canvas, float x, float y, Facing facing, Color color) {
    Point face = ahead(x, y, facing, 2);
    disc(canvas, x, y, 6, color);
    for (int side = -2; side <= 2; side += 4) {
        Point eye = ahead(face.x, face.y, (Facing)((facing + 1) % 4), (float)side);
        box(canvas, eye.x, eye.y, 2, 2, INK);
    }
}

static void draw_entity(Canvas *canvas, const Entity *entity) {
    float x = entity->x, y = entity->y;
    if (entity->kind == ENEMY) {
        draw_figure(canvas, x, y, entity->as.enemy.heading, RED);
        return;
    }
    float along_x = cosf(entity->as.rotation), along_y = sinf(entity->as.rotation);
    if (entity->kind == DOOR) {
        bool upright = fabsf(along_y) > fabsf(along_x);
        box(canvas, x, y, upright ? 12 : TILE, upright ? TILE : 12, WOOD);
        disc(canvas, x, y, 2, GOLD);
        return;
    }
    for (int i = -3; i <= 6; i++) {
        box(canvas, x + along_x * (float)i, y + along_y * (float)i, 2, i == 5 ? 4 : 2, GOLD);
    }
    disc(canvas, x - along_x * 3, y - along_y * 3, 3, GOLD);
    disc(canvas, x - along_x * 3, y - along_y * 3, 1, INK);
}

static void draw_player(Canvas *canvas, const World *world) {
    const Quest *quest = &world->quest;
    for (int reach = 6; world->swing > 0 && reach < 20; reach++) {
        Point blade = ahead(quest->x, quest->y, quest->facing, (float)reach);
        box(canvas, blade.x, blade.y, 2, 2, WHITE);
    }
    draw_figure(canvas, quest->x, quest->y, quest->facing, world->shield > 0 ? WHITE : TUNIC);
}

static void draw_bars(Canvas *canvas, const Game *game) {
    const Quest *quest = &game->world.quest;
    char text[128];
    snprintf(text, sizeof text, "%s   Health %g/%g   Keys %d", maps[quest->place].name,
             (double)quest->stats.health, (double)quest->stats.max_health, quest->stats.keys);
    draw_text(canvas, 10, 8, GOLD, game->slot);
    draw_text(canvas, 130, 8, WHITE, text);
    draw_text(canvas, 10, WINDOW_HEIGHT - BAR_HEIGHT + 8, GREY,
              "Arrows move   Space sword   1 2 3 slot   F5 save   F9 load   N new game");
}

void draw_game(Canvas *canvas, const Game *game) {
    const World *world = &game->world;
    draw_box(canvas, 0, 0, canvas->width, canvas->height, INK);
    for (int y = TILE / 2; y < AREA_HEIGHT; y += TILE) {
        for (int x = TILE / 2; x < AREA_WIDTH; x += TILE) {
            draw_tile(canvas, world->quest.place, (float)x, (float)y);
        }
    }
    for (size_t i = 0; i < world->area.entity_count; i++) {
        draw_entity(canvas, &world->area.entities[i]);
    }
    draw_player(canvas, world);
    draw_bars(canvas, game);
    notice_draw(&game->notice, canvas, WINDOW_HEIGHT - BAR_HEIGHT);
}
