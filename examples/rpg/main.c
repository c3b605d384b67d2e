/* rpg-game [--logbook] [--import GAME-DATA] [FOLDER]: a town and a dungeon, with saves in FOLDER or
 * the platform's usual place. --logbook plays with that mod. --import first turns a Godot save into
 * the slot "imported". */
#include "common/folder.h"
#include "common/window.h"
#include "godot.h"
#include "logbook.h"
#include "picture.h"

#include <stdio.h>
#include <string.h>

static void frame(void *game, Input input, Canvas *canvas) {
    game_update(game, input);
    draw_game(canvas, game);
}

static bool play(savekit *kit, bool has_logbook) {
    static Game game;
    game_start(&game, kit);
    game.on_arrival = has_logbook ? logbook_arrive : NULL;
    bool played = window_run("Town and dungeon", WINDOW_WIDTH, WINDOW_HEIGHT, frame, &game);
    game_end(&game);
    return played;
}

int main(int argc, char **argv) {
    const char *old_save = NULL;
    bool has_logbook = argc >= 2 && strcmp(argv[1], "--logbook") == 0;
    argc -= has_logbook;
    argv += has_logbook;
    if (argc >= 3 && strcmp(argv[1], "--import") == 0) {
        old_save = argv[2];
        argc -= 2;
        argv += 2;
    }
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("usage: rpg-game [--logbook] [--import game-data.json] [FOLDER]\n", stderr);
        return 2;
    }
    savekit_result result;
    Folder usual;
    const char *folder = folder_pick(argv[1], "savekit-rpg", &usual, &result);
    savekit *kit = folder ? rpg_open_saves(folder, &result) : NULL;
    if (!kit) {
        fprintf(stderr, "%s\n", result.message);
        return 1;
    }

    bool ready = (!has_logbook || logbook_install(kit, &result)) &&
                 (!old_save || godot_import(kit, old_save, "imported", &result));
    bool played = ready && play(kit, has_logbook);
    bool saved = ready && savekit_wait(kit, &result) == SAVEKIT_OK;
    if (!saved) {
        fprintf(stderr, "%s\n", result.message);
    }
    savekit_close(kit);
    return played && saved ? 0 : 1;
}
