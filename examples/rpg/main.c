/* rpg-game [--import GAME-DATA] [FOLDER]: a town and a dungeon, with saves in FOLDER or the
 * platform's usual place. --import first turns a Godot save into the slot "imported". */
#include "common/folder.h"
#include "common/window.h"
#include "godot.h"
#include "picture.h"

#include <stdio.h>
#include <string.h>

static void frame(void *game, Input input, Canvas *canvas) {
    game_update(game, input);
    draw_game(canvas, game);
}

static bool play(savekit *kit) {
    static Game game;
    game_start(&game, kit);
    bool played = window_run("Town and dungeon", WINDOW_WIDTH, WINDOW_HEIGHT, frame, &game);
    game_end(&game);
    return played;
}

int main(int argc, char **argv) {
    const char *old_save = NULL;
    if (argc >= 3 && strcmp(argv[1], "--import") == 0) {
        old_save = argv[2];
        argc -= 2;
        argv += 2;
    }
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("usage: rpg-game [--import game-data.json] [FOLDER]\n", stderr);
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

    bool ready = !old_save || godot_import(kit, old_save, "imported", &result);
    bool played = ready && play(kit);
    bool saved = ready && savekit_wait(kit, &result) == SAVEKIT_OK;
    if (!saved) {
        fprintf(stderr, "%s\n", result.message);
    }
    savekit_close(kit);
    return played && saved ? 0 : 1;
}
