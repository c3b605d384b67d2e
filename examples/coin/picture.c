#include "picture.h"

#include <math.h>

enum { GRASS = 0x246d55, PLAYER = 0x6db6ff, COIN_RIM = 0xdb9200 };

static void draw_scaled_disc(Canvas *canvas, double x, double y, int radius, Color color) {
    double scale = (double)canvas->width / WORLD_WIDTH;
    draw_disc(canvas, (int)(x * scale), (int)(y * scale), (int)ceil(radius * scale), color);
}

void draw_world(Canvas *canvas, const World *world) {
    draw_box(canvas, 0, 0, canvas->width, canvas->height, GRASS);
    for (size_t i = 0; i < world->coin_count; i++) {
        Coin coin = world->coins[i];
        draw_scaled_disc(canvas, coin.x, coin.y, COIN_RADIUS, COIN_RIM);
        draw_scaled_disc(canvas, coin.x, coin.y, COIN_RADIUS - 3, GOLD);
    }
    draw_scaled_disc(canvas, world->player_x, world->player_y, PLAYER_RADIUS, WHITE);
    draw_scaled_disc(canvas, world->player_x, world->player_y, PLAYER_RADIUS - 3, PLAYER);
}

static uint8_t pack(Color color) {
    return (uint8_t)((color >> 16 & 0xe0) | (color >> 11 & 0x1c) | (color >> 6 & 0x03));
}

static Color unpack(Color pixel) {
    return (pixel >> 5) * 255 / 7 << 16 | (pixel >> 2 & 7) * 255 / 7 << 8 | (pixel & 3) * 85;
}

void take_thumbnail(World *world) {
    Color pixels[sizeof world->thumbnail];
    draw_world(&(Canvas){pixels, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT}, world);
    world->thumbnail_size = sizeof world->thumbnail;
    for (size_t i = 0; i < world->thumbnail_size; i++) {
        world->thumbnail[i] = pack(pixels[i]);
    }
}

void draw_thumbnail(Canvas *canvas, int x, int y, int zoom, const World *world) {
    for (int i = 0; i < (int)world->thumbnail_size; i++) {
        draw_box(canvas, x + i % THUMBNAIL_WIDTH * zoom, y + i / THUMBNAIL_WIDTH * zoom, zoom, zoom,
                 unpack(world->thumbnail[i]));
    }
}
