#include "game.h"

#include "common/slots.h"
#include "picture.h"

enum { AUTOSAVE_SECONDS = 60, AUTOSAVES = 3 };

static void save(Game *game) {
    savekit_result result;
    take_thumbnail(&game->world);
    savekit_save(game->kit, game->slot, SAVEKIT_FROM(World, &game->world), &result);
    notice_show(&game->notice, "Saved", &result);
}

static void autosave(Game *game) {
    savekit_result result;
    take_thumbnail(&game->world);
    if (savekit_autosave(game->kit, "autosave", AUTOSAVES, SAVEKIT_FROM(World, &game->world),
                         &result) != SAVEKIT_PENDING) {
        notice_show(&game->notice, "Saved", &result);
    }
    game->since_autosave = 0;
}

static void finish_load(Game *game, const char *verb, const savekit_result *result) {
    world_top_up(&game->world);
    game->slot = slot_after_load(game->slot, result);
    notice_show(&game->notice, verb, result);
}

/* A load that fails changes nothing, so it can go straight into the running game. */
static void load(Game *game, const char *slot) {
    savekit_result result;
    savekit_load(game->kit, slot, SAVEKIT_REPLACE(World, &game->world), &result);
    finish_load(game, "Loaded", &result);
}

static void load_backup(Game *game, const char *slot) {
    savekit_result result;
    savekit_load_backup(game->kit, slot, NULL, SAVEKIT_REPLACE(World, &game->world), &result);
    finish_load(game, "Loaded the backup of", &result);
}

static void continue_latest(Game *game) {
    savekit_result result;
    savekit_load_latest(game->kit, SAVEKIT_REPLACE(World, &game->world), &result);
    finish_load(game, result.fell_back ? "A later save will not load. Loaded" : "Loaded", &result);
}

/* The best score carries over, so this does not use savekit_init. */
static void start_anew(Game *game) {
    world_restart(&game->world);
    savekit_new_playthrough(game->kit, SAVEKIT_FROM(World, &game->world), NULL);
}

static void act_on(Game *game, Press press) {
    savekit_result result;
    if (slot_of_key(press)) {
        game->slot = slot_of_key(press);
    } else if (press == PRESS_F5) {
        save(game);
    } else if (press == PRESS_F9) {
        load(game, game->slot);
    } else if (press == PRESS_B && notice_offer(&game->notice)) {
        load_backup(game, notice_offer(&game->notice));
    } else if (press == PRESS_L && !menu_open(&game->menu, game->kit, &result)) {
        notice_show(&game->notice, "Listed", &result);
    } else if (press == PRESS_C) {
        continue_latest(game);
    } else if (press == PRESS_N) {
        start_anew(game);
    } else if (press == PRESS_ESCAPE) {
        game->notice = (Notice){0};
    }
}

void game_start(Game *game, savekit *kit) {
    *game = (Game){.kit = kit, .slot = slot_of_key(PRESS_1)};
    start_anew(game);
}

void game_update(Game *game, Input input) {
    notice_update(&game->notice, game->kit, input.seconds);
    if (game->menu.open) {
        const char *picked = menu_press(&game->menu, input.press);
        if (picked) {
            load(game, picked);
        }
        return;
    }
    world_step(&game->world, input);
    act_on(game, input.press);
    game->since_autosave += input.seconds;
    if (game->since_autosave >= AUTOSAVE_SECONDS) {
        autosave(game);
    }
}
