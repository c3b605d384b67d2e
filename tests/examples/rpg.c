/* Plays the RPG, a frame at a time. */
#include "rpg.h"

#include "helpers.h"
#include "rpg/game.h"
#include "rpg/logbook.h"
#include "rpg/maps.h"
#include "rpg/save.h"

#include <math.h>

static void start(Game *game, const char *folder) {
    savekit *kit = rpg_open_saves(folder, NULL);
    assert_non_null(kit);
    game_start(game, kit);
}

static void quit(Game *game) {
    game_end(game);
    assert_int_equal(savekit_close(game->kit), SAVEKIT_OK);
}

static void press(Game *game, Press key) {
    game_update(game, (Input){.press = key});
}

static int towards(float from, float to) {
    return fabsf(to - from) < 2 ? 0 : (to > from ? 1 : -1);
}

/* Gives up at the stairs, or after ten seconds. */
static void walk_to(Game *game, float x, float y) {
    const Quest *quest = &game->world.quest;
    Place place = quest->place;
    for (int frame = 0; frame < 500 && quest->place == place; frame++) {
        Input input = {0.02F, towards(quest->x, x), towards(quest->y, y), PRESS_NONE};
        if (!input.dx && !input.dy) {
            return;
        }
        game_update(game, input);
    }
}

static void take_the_stairs(Game *game) {
    Place from = game->world.quest.place;
    walk_to(game, maps[from].arrival_x, maps[from].arrival_y);
    walk_to(game, maps[from].arrival_x, 0);
    game_update(game, (Input){.seconds = 0.1F, .dy = -1});
    assert_int_not_equal(game->world.quest.place, from);
    assert_true(game->world.quest.y == maps[game->world.quest.place].arrival_y);
    press(game, PRESS_NONE);
}

static int count(const Game *game, Kind kind) {
    int found = 0;
    for (size_t i = 0; i < game->world.area.entity_count; i++) {
        found += game->world.area.entities[i].kind == kind;
    }
    return found;
}

static void take_the_dungeon_key(Game *game) {
    take_the_stairs(game);
    assert_int_equal(count(game, KEY), 3);
    walk_to(game, 328, 48);
    assert_int_equal(count(game, KEY), 2);
}

static void restart_from_slot_2(Game *game, const char *folder) {
    press(game, PRESS_2);
    press(game, PRESS_F5);
    assert_int_equal(savekit_delete(game->kit, "autosave", NULL), SAVEKIT_OK);
    quit(game);
    start(game, folder);
    assert_string_equal(game->notice.text, "Loaded slot_2");
    assert_string_equal(game->slot, "slot_2");
}

static void assert_only_a_new_game_has_the_key(Game *game) {
    assert_int_equal(game->world.quest.place, DUNGEON);
    assert_int_equal(game->world.quest.stats.keys, 1);
    assert_int_equal(count(game, KEY), 2);
    press(game, PRESS_N);
    take_the_stairs(game);
    assert_int_equal(game->world.quest.stats.keys, 0);
    assert_int_equal(count(game, KEY), 3);
}

static void a_key_stays_gone_after_a_save_in_town(void **state) {
    Game game;
    start(&game, *state);
    take_the_dungeon_key(&game);
    take_the_stairs(&game);
    restart_from_slot_2(&game, *state);
    take_the_stairs(&game);
    assert_only_a_new_game_has_the_key(&game);
    quit(&game);
}

static void a_key_stays_gone_after_a_save_in_the_dungeon(void **state) {
    Game game;
    start(&game, *state);
    take_the_dungeon_key(&game);
    Quest saved = game.world.quest;
    restart_from_slot_2(&game, *state);
    assert_true(game.world.quest.x == saved.x && game.world.quest.y == saved.y);
    assert_int_equal(game.world.quest.facing, LEFT);
    assert_only_a_new_game_has_the_key(&game);
    quit(&game);
}

static void slay_an_enemy(Game *game) {
    Entity *enemy = game->world.area.entities;
    while (enemy->kind != ENEMY) {
        enemy++;
    }
    const Quest *quest = &game->world.quest;
    int enemies = count(game, ENEMY);
    for (int blow = 0; blow < 4 && count(game, ENEMY) == enemies; blow++) {
        Point reach = ahead(quest->x, quest->y, quest->facing, 14);
        enemy->x = reach.x;
        enemy->y = reach.y;
        game->world.swing = 0;
        press(game, PRESS_SPACE);
    }
}

static void a_change_of_area_saves_what_was_opened_and_killed(void **state) {
    Game game;
    start(&game, *state);
    take_the_stairs(&game);
    walk_to(&game, 376, 100);
    walk_to(&game, 376, 170);
    assert_true(game.world.quest.y < 144);
    walk_to(&game, 376, 100);

    walk_to(&game, 328, 48);
    slay_an_enemy(&game);
    walk_to(&game, 376, 100);
    walk_to(&game, 376, 170);
    assert_true(game.world.quest.y > 144);
    walk_to(&game, 376, 100);
    take_the_stairs(&game);
    quit(&game);

    start(&game, *state);
    assert_string_equal(game.notice.text, "Loaded autosave");
    take_the_stairs(&game);
    assert_int_equal(count(&game, DOOR), 2);
    assert_int_equal(count(&game, ENEMY), 3);
    assert_int_equal(game.world.quest.stats.keys, 0);
    quit(&game);
}

static void a_damaged_slot_changes_nothing_and_offers_its_backup(void **state) {
    Game game;
    start(&game, *state);
    for (int i = 0; i < 2; i++) {
        press(&game, PRESS_F5);
        assert_int_equal(savekit_wait(game.kit, NULL), SAVEKIT_OK);
    }
    damage(*state, "slot_1.json");
    take_the_dungeon_key(&game);
    press(&game, PRESS_F9);
    assert_int_equal(game.notice.result.status, SAVEKIT_DAMAGED);
    assert_int_equal(count(&game, KEY), 2);
    press(&game, PRESS_B);
    assert_int_equal(game.world.quest.place, TOWN);
    assert_false(savekit_area_exists(&game.world.quest.areas, "dungeon"));
    quit(&game);
}

/* The mod's first release, and a view of its second. */
typedef struct {
    int trips;
} FirstLogbook;

typedef struct {
    int descents, returns;
} SecondLogbook;

/* clang-format off */
static SAVEKIT_STRUCT(FirstLogbook) SAVEKIT_FIELD(trips), SAVEKIT_END
static SAVEKIT_STRUCT(SecondLogbook) SAVEKIT_FIELD(descents), SAVEKIT_FIELD(returns), SAVEKIT_END
/* clang-format on */

static void a_mod_finds_its_data_after_play_without_it(void **state) {
    Game game;
    savekit_result result;
    savekit_areas *areas = &game.world.quest.areas;
    start(&game, *state);
    savekit_config config = SAVEKIT_CONFIG(FirstLogbook, 1, NULL);
    assert_non_null(savekit_add_area_type(game.kit, "logbook", &config, &result));
    FirstLogbook first = {5};
    assert_ok(savekit_area_put(game.kit, areas, "mod.logbook", SAVEKIT_FROM(FirstLogbook, &first),
                               &result),
              &result);
    take_the_stairs(&game);
    quit(&game);

    start(&game, *state);
    take_the_stairs(&game);
    quit(&game);

    start(&game, *state);
    assert_true(logbook_install(game.kit, &result));
    game.on_arrival = logbook_arrive;
    take_the_stairs(&game);
    quit(&game);

    start(&game, *state);
    savekit_config later = SAVEKIT_CONFIG(SecondLogbook, 2, NULL);
    assert_non_null(savekit_add_area_type(game.kit, "logbook", &later, &result));
    SecondLogbook second;
    assert_ok(savekit_area_get(game.kit, areas, "mod.logbook", SAVEKIT_INTO(SecondLogbook, &second),
                               &result),
              &result);
    assert_int_equal(second.descents, 6);
    assert_int_equal(second.returns, 0);
    quit(&game);
}

static void past_saves_still_load(void **state) {
    Game game;
    start(&game, *state);
    check_against_past_releases(game.kit, "rpg");
    quit(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(a_key_stays_gone_after_a_save_in_town),
        in_folder(a_key_stays_gone_after_a_save_in_the_dungeon),
        in_folder(a_change_of_area_saves_what_was_opened_and_killed),
        in_folder(a_damaged_slot_changes_nothing_and_offers_its_backup),
        in_folder(a_mod_finds_its_data_after_play_without_it),
        in_folder(past_saves_still_load),
        in_folder(godot_saves_from_five_commits_import),
        in_folder(an_empty_godot_area_stays_empty),
        in_folder(a_bad_godot_save_is_explained_and_saves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
