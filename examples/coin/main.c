/* coin-game [FOLDER]: collect coins, with saves in FOLDER or the platform's usual place. */
#include "common/folder.h"
#include "common/window.h"
#include "game.h"
#include "picture.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { HELP_HEIGHT = 30 };

static void draw_status(const Game *game, Canvas *canvas) {
    char best[32];
    snprintf(best, sizeof best, "Best %d", game->world.best_score);
    draw_text(canvas, 10, 8, GOLD, game->slot);
    draw_progress(canvas, 130, 8, &game->world);
    draw_text(canvas, 610, 8, WHITE, best);
    draw_text(canvas, 10, canvas->height - HELP_HEIGHT + 8, WHITE,
              "1 2 3 slot  F5 save  F9 load  C continue  L menu  N new game");
}

static void frame(void *state, Input input, Canvas *canvas) {
    Game *game = state;
    game_update(game, input);
    if (game->menu.open) {
        menu_draw(&game->menu, canvas);
    } else {
        draw_world(canvas, &game->world);
        draw_status(game, canvas);
        notice_draw(&game->notice, canvas, canvas->height - HELP_HEIGHT);
    }
}

int main(int argc, char **argv) {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("usage: coin-game [FOLDER]\n", stderr);
        return 2;
    }
    savekit_result result;
    Folder usual;
    const char *folder = folder_pick(argv[1], "savekit-coin", &usual, &result);
    savekit *kit = folder ? coin_open_saves(folder, &result) : NULL;
    if (!kit) {
        fprintf(stderr, "%s\n", result.message);
        return 1;
    }

    static Game game;
    srand((unsigned)time(NULL));
    game_start(&game, kit);
    bool played = window_run("Coins", WORLD_WIDTH, WORLD_HEIGHT, frame, &game);

    bool saved = savekit_wait(kit, &result) == SAVEKIT_OK;
    if (!saved) {
        fprintf(stderr, "%s\n", result.message);
    }
    savekit_close(kit);
    return played && saved ? 0 : 1;
}
