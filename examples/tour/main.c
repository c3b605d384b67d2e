/* coin-tour FOLDER: walks through the coin game's saving, with no window and no input. FOLDER
 * should be empty. It fails if a step does not go as it says. */
#include "coin/save.h"

#include <stdio.h>

static FILE *open_slot(const char *folder, const char *slot, const char *mode) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.json", folder, slot);
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
    }
    return file;
}

static bool show_file(const char *folder, const char *slot) {
    FILE *file = open_slot(folder, slot, "r");
    char line[256];
    while (file && fgets(line, sizeof line, file)) {
        printf("     %s", line);
    }
    return file && fclose(file) == 0;
}

/* Stands in for an old release of the game, or a player with an editor. It never replaces a file.
 */
static bool plant_file(const char *folder, const char *slot, const char *text) {
    FILE *file = open_slot(folder, slot, "wx");
    if (!file) {
        return false;
    }
    fprintf(file, "%s\n", text);
    return fclose(file) == 0 && show_file(folder, slot);
}

static savekit_status load(savekit *kit, const char *slot, World *world) {
    savekit_result result;
    if (savekit_load(kit, slot, SAVEKIT_REPLACE(World, world), &result) == SAVEKIT_OK) {
        printf("   OK: version %d, %d migration steps\n", result.version, result.steps_run);
    } else {
        printf("   %s: %s\n", savekit_status_name(result.status), result.message);
    }
    printf("   The player is at (%g, %g), with score %d and best score %d.\n", world->player_x,
           world->player_y, world->score, world->best_score);
    return result.status;
}

static bool save_and_load(savekit *kit, const char *folder, World *world) {
    puts("1. Save. The file is synced to the disk before it replaces the last one.");
    World played = {.player_x = 120.5,
                    .player_y = 300,
                    .score = 9,
                    .best_score = 12,
                    .play_time = 61.25,
                    .coins = {{10, 20}, {30, 40}},
                    .coin_count = 2};
    savekit_result result;
    if (savekit_save(kit, "today", SAVEKIT_FROM(World, &played), &result) != SAVEKIT_OK) {
        fprintf(stderr, "%s\n", result.message);
        return false;
    }
    if (!show_file(folder, "today")) {
        return false;
    }
    puts("\n2. Load it.");
    return load(kit, "today", world) == SAVEKIT_OK;
}

static bool upgrade(savekit *kit, const char *folder, World *world) {
    puts("\n3. Load a save from version 1, which had other names and no best score.");
    return plant_file(folder, "old", "{\"version\": 1, \"x\": 100, \"y\": 200, \"score\": 7}") &&
           load(kit, "old", world) == SAVEKIT_OK;
}

static bool refuse(savekit *kit, const char *folder, World *world) {
    puts("\n4. Load a file with a typing mistake. It is refused, and the game is untouched.");
    return plant_file(folder, "edited", "{\"version\": 4, \"player_x\": 5, \"scroe\": 3}") &&
           load(kit, "edited", world) == SAVEKIT_DAMAGED;
}

int main(int argc, char **argv) {
    if (argc != 2 || argv[1][0] == '-') {
        fputs("usage: coin-tour FOLDER\n", stderr);
        return 2;
    }
    const char *folder = argv[1];
    savekit_result result;
    savekit *kit = coin_open_saves(folder, &result);
    if (!kit) {
        fprintf(stderr, "%s\n", result.message);
        return 1;
    }
    World world = {0};
    bool as_told = save_and_load(kit, folder, &world) && upgrade(kit, folder, &world) &&
                   refuse(kit, folder, &world);
    savekit_close(kit);
    return as_told ? 0 : 1;
}
