#include "game.h"

#include "common/slots.h"
#include "maps.h"
#include "save.h"

#include <string.h>

/* From here on, each save of `quest` includes game->world.area as it stands. */
static bool enter(Game *game, Quest *quest, Place place) {
    const Map *map = &maps[place];
    Area *area = &game->world.area;
    savekit_result result;
    savekit_area_enter(game->kit, &quest->areas, map->name, SAVEKIT_REPLACE(Area, area), &result);
    if (result.status == SAVEKIT_EMPTY) { /* A first visit, unlike one to an emptied area. */
        memcpy(area->entities, map->entities, map->entity_count * sizeof(Entity));
        area->entity_count = map->entity_count;
    } else if (result.status != SAVEKIT_OK) {
        notice_show(&game->notice, "Entered", &result);
        return false;
    }
    quest->place = place;
    return true;
}

static void stand_by_the_stairs(Quest *quest) {
    quest->x = maps[quest->place].arrival_x;
    quest->y = maps[quest->place].arrival_y;
    quest->facing = DOWN;
}

/* The running game gives way only once the new one's area has loaded too. */
static void switch_to(Game *game, Quest *quest) {
    if (!enter(game, quest, quest->place)) {
        savekit_release(game->kit, SAVEKIT_INTO(Quest, quest));
        return;
    }
    if (!is_open_ground(quest->place, quest->x, quest->y)) {
        stand_by_the_stairs(quest);
    }
    game_end(game);
    game->world.quest = *quest;
}

static void finish_load(Game *game, Quest *loaded, const char *verb, const savekit_result *result) {
    game->slot = slot_after_load(game->slot, result);
    notice_show(&game->notice, verb, result);
    if (result->status == SAVEKIT_OK) {
        switch_to(game, loaded);
    }
}

static void load(Game *game, const char *slot) {
    Quest loaded;
    savekit_result result;
    savekit_load(game->kit, slot, SAVEKIT_INTO(Quest, &loaded), &result);
    finish_load(game, &loaded, "Loaded", &result);
}

static void load_backup(Game *game, const char *slot) {
    Quest loaded;
    savekit_result result;
    savekit_load_backup(game->kit, slot, NULL, SAVEKIT_INTO(Quest, &loaded), &result);
    finish_load(game, &loaded, "Loaded the backup of", &result);
}

static void start_anew(Game *game) {
    Quest fresh;
    savekit_result result;
    savekit_init(game->kit, SAVEKIT_INTO(Quest, &fresh), &result);
    finish_load(game, &fresh, "A new game", &result);
}

static void save(Game *game, const char *slot) {
    savekit_result result;
    savekit_save_background(game->kit, slot, SAVEKIT_FROM(Quest, &game->world.quest), &result);
    notice_show(&game->notice, "Saved", &result);
}

static void travel(Game *game, Place place) {
    bool arrived = enter(game, &game->world.quest, place);
    stand_by_the_stairs(&game->world.quest);
    game->just_arrived = true;
    if (!arrived) {
        return;
    }
    savekit_result result;
    bool noted = !game->on_arrival || game->on_arrival(game->kit, &game->world.quest, &result);
    save(game, "autosave");
    if (!noted) {
        notice_show(&game->notice, "Noted", &result);
    }
}

static void act_on(Game *game, Press press) {
    if (slot_of_key(press)) {
        game->slot = slot_of_key(press);
    } else if (press == PRESS_F5) {
        save(game, game->slot);
    } else if (press == PRESS_F9) {
        load(game, game->slot);
    } else if (press == PRESS_B && notice_offer(&game->notice)) {
        load_backup(game, notice_offer(&game->notice));
    } else if (press == PRESS_N) {
        start_anew(game);
    } else if (press == PRESS_ESCAPE) {
        game->notice = (Notice){0};
    }
}

void game_start(Game *game, savekit *kit) {
    *game = (Game){.kit = kit, .slot = slot_of_key(PRESS_1)};
    start_anew(game);
    savekit_entries list;
    savekit_result result;
    if (savekit_list(kit, &list, &result) != SAVEKIT_OK) {
        notice_show(&game->notice, "Listed", &result);
    } else if (list.count > 0) {
        load(game, list.entries[0].slot);
    }
    savekit_free(kit, list.entries);
}

void game_update(Game *game, Input input) {
    Quest *quest = &game->world.quest;
    notice_update(&game->notice, game->kit, input.seconds);
    game->just_arrived = game->just_arrived && input.dy < 0;
    if (game->just_arrived) {
        input.dy = 0;
    }
    world_step(&game->world, input);
    if (quest->stats.health == 0) {
        quest->stats.health = quest->stats.max_health;
        travel(game, TOWN);
    } else if (tile_at(quest->place, quest->x, quest->y) == STAIRS) {
        travel(game, quest->place == TOWN ? DUNGEON : TOWN);
    }
    act_on(game, input.press);
}

void game_end(Game *game) {
    savekit_release(game->kit, SAVEKIT_INTO(Quest, &game->world.quest));
}
