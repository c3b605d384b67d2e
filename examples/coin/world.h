/* The coin game's state and rules. */
#ifndef COIN_WORLD_H
#define COIN_WORLD_H

#include "common/input.h"

#include <stddef.h>
#include <stdint.h>

enum { WORLD_WIDTH = 800, WORLD_HEIGHT = 600, PLAYER_RADIUS = 20, COIN_RADIUS = 12, COINS = 5 };
enum { THUMBNAIL_WIDTH = 64, THUMBNAIL_HEIGHT = 48 };

typedef struct {
    double x, y;
} Coin;

typedef struct {
    double player_x, player_y;
    double play_time; /* Seconds. */
    int score, best_score;
    Coin coins[COINS];
    size_t coin_count;
    /* For the load menu: a byte a pixel, as RRRGGGBB. Saves before version 4 have none. */
    uint8_t thumbnail[THUMBNAIL_WIDTH * THUMBNAIL_HEIGHT];
    size_t thumbnail_size;
} World;

/* Starts again, keeping the best score. */
void world_restart(World *world);

/* Adds coins until there are five. */
void world_top_up(World *world);

void world_step(World *world, Input input);

#endif
