#include "world.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { PIXELS_A_SECOND = 300, COIN_MARGIN = 60 };

static bool touches_player(const World *world, Coin coin) {
    return hypot(coin.x - world->player_x, coin.y - world->player_y) < PLAYER_RADIUS + COIN_RADIUS;
}

static double random_place(int length) {
    return COIN_MARGIN + rand() % (length - 2 * COIN_MARGIN);
}

static Coin new_coin(const World *world) {
    Coin coin;
    do {
        coin = (Coin){random_place(WORLD_WIDTH), random_place(WORLD_HEIGHT)};
    } while (touches_player(world, coin));
    return coin;
}

static double keep_inside(double position, int length) {
    return fmin(fmax(position, 0), length);
}

void world_restart(World *world) {
    *world = (World){.player_x = WORLD_WIDTH / 2.0,
                     .player_y = WORLD_HEIGHT / 2.0,
                     .best_score = world->best_score};
    world_top_up(world);
}

void world_top_up(World *world) {
    while (world->coin_count < COINS) {
        world->coins[world->coin_count++] = new_coin(world);
    }
}

void world_step(World *world, Input input) {
    double seconds = (double)input.seconds;
    double stride = PIXELS_A_SECOND * seconds / (input.dx && input.dy ? sqrt(2) : 1);
    world->player_x = keep_inside(world->player_x + input.dx * stride, WORLD_WIDTH);
    world->player_y = keep_inside(world->player_y + input.dy * stride, WORLD_HEIGHT);
    world->play_time += seconds;

    for (size_t i = 0; i < world->coin_count; i++) {
        if (touches_player(world, world->coins[i]) && world->score < INT_MAX) {
            world->score++;
            world->coins[i] = new_coin(world);
        }
    }
    if (world->score > world->best_score) {
        world->best_score = world->score;
    }
}
