/* Plays the coin game, a frame at a time. */
#include "coin/game.h"
#include "coin_samples.h"
#include "helpers.h"

static void start(Game *game, const char *folder) {
    savekit *kit = coin_open_saves(folder, NULL);
    assert_non_null(kit);
    game_start(game, kit);
}

static void press(Game *game, Press key) {
    game_update(game, (Input){.press = key});
}

static void collect_a_coin(Game *game) {
    int score = game->world.score;
    game->world.coins[0] = (Coin){game->world.player_x, game->world.player_y};
    press(game, PRESS_NONE);
    assert_int_equal(game->world.score, score + 1);
}

static void plant(const char *folder, const char *name, const char *text) {
    assert_true(write_file(folder, name, text, strlen(text)));
}

static void a_load_undoes_play(void **state) {
    Game game;
    start(&game, *state);
    collect_a_coin(&game);
    press(&game, PRESS_2);
    press(&game, PRESS_F5);
    assert_string_equal(game.notice.text, "Saved slot_2");
    World saved = game.world;

    collect_a_coin(&game);
    game_update(&game, (Input){.seconds = 0.1F, .dx = 1});
    assert_true(game.world.player_x > saved.player_x);
    press(&game, PRESS_F9);
    assert_string_equal(game.notice.text, "Loaded slot_2");
    assert_true(game.world.player_x == saved.player_x && game.world.play_time == saved.play_time);
    assert_int_equal(game.world.score, 1);
    assert_memory_equal(game.world.coins, saved.coins, sizeof saved.coins);
    savekit_close(game.kit);
}

static void a_version_1_save_loads(void **state) {
    Game game;
    start(&game, *state);
    plant(*state, "slot_1.json", "{\"x\": 100, \"y\": 200, \"score\": 7}");
    press(&game, PRESS_F9);
    assert_string_equal(game.notice.text, "Loaded slot_1");
    assert_true(game.world.player_x == 100 && game.world.player_y == 200);
    assert_int_equal(game.world.score, 7);
    assert_int_equal(game.world.coin_count, COINS);

    press(&game, PRESS_N);
    assert_int_equal(game.world.score, 0);
    assert_int_equal(game.world.best_score, 7);
    savekit_close(game.kit);
}

static void the_validator_refuses_a_score_above_the_best(void **state) {
    Game game;
    start(&game, *state);
    plant(*state, "slot_1.json", "{\"version\": 4, \"score\": 7, \"best_score\": 2}");
    press(&game, PRESS_F9);
    assert_contains(game.notice.text, "score 7 is above best_score 2");
    assert_null(notice_offer(&game.notice));
    assert_int_equal(game.world.score, 0);
    savekit_close(game.kit);
}

static void a_damaged_slot_offers_its_backup(void **state) {
    Game game;
    start(&game, *state);
    for (int i = 0; i < 2; i++) {
        collect_a_coin(&game);
        press(&game, PRESS_F5);
    }
    collect_a_coin(&game);
    damage(*state, "slot_1.json");
    World before;
    memcpy(&before, &game.world, sizeof before);

    press(&game, PRESS_F9);
    assert_int_equal(game.notice.result.status, SAVEKIT_DAMAGED);
    assert_memory_equal(&game.world, &before, sizeof before);
    press(&game, PRESS_3);
    press(&game, PRESS_B);
    assert_string_equal(game.notice.text, "Loaded the backup of slot_1");
    assert_int_equal(game.world.score, 1);
    savekit_close(game.kit);
}

static void it_autosaves_each_minute_to_slots_of_its_own(void **state) {
    Game game;
    start(&game, *state);
    game_update(&game, (Input){.seconds = 59});
    assert_int_equal(savekit_exists(game.kit, "autosave_1", NULL), SAVEKIT_EMPTY);
    game_update(&game, (Input){.seconds = 1});
    game_update(&game, (Input){.seconds = 59});
    while (savekit_saving(game.kit, NULL)) {
    }
    press(&game, PRESS_NONE);
    assert_string_equal(game.notice.text, "Saved autosave_1");

    World saved;
    savekit_result result;
    assert_ok(savekit_load(game.kit, "autosave_1", SAVEKIT_INTO(World, &saved), &result), &result);
    assert_true(saved.play_time == 60);
    assert_int_equal(savekit_exists(game.kit, "slot_1", NULL), SAVEKIT_EMPTY);
    savekit_close(game.kit);
}

static void continue_takes_the_latest_autosave(void **state) {
    Game game;
    start(&game, *state);
    for (int minute = 0; minute < 5; minute++) {
        game_update(&game, (Input){.seconds = 60});
    }
    savekit_close(game.kit);

    start(&game, *state);
    press(&game, PRESS_C);
    assert_string_equal(game.notice.text, "Loaded autosave_2");
    assert_true(game.world.play_time == 300);
    savekit_close(game.kit);
}

static void the_menu_groups_playthroughs_and_a_new_game_keeps_the_old(void **state) {
    Game game;
    start(&game, *state);
    collect_a_coin(&game);
    const Press keys[] = {PRESS_F5, PRESS_N, PRESS_2,  PRESS_F5, PRESS_1,
                          PRESS_F9, PRESS_3, PRESS_F5, PRESS_L};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        press(&game, keys[i]);
    }
    const char *const slots[] = {"slot_3", "slot_1", "slot_2"};
    for (int i = 0; i < 3; i++) {
        assert_string_equal(game.menu.rows[i].entry.slot, slots[i]);
        assert_int_equal(game.menu.rows[i].game, 1 + i / 2);
    }
    press(&game, PRESS_ESCAPE);
    press(&game, PRESS_N);
    press(&game, PRESS_F5);
    assert_string_equal(game.notice.result.kept, "slot_3.json.replaced");
    savekit_close(game.kit);
}

static const MenuRow *row_of(const Menu *menu, const char *slot) {
    int i = 0;
    while (i + 1 < menu->count && strcmp(menu->rows[i].entry.slot, slot) != 0) {
        i++;
    }
    assert_string_equal(menu->rows[i].entry.slot, slot);
    return &menu->rows[i];
}

static void the_menu_shows_each_slot_as_it_is(void **state) {
    Game game;
    start(&game, *state);
    collect_a_coin(&game);
    press(&game, PRESS_F5);
    plant(*state, "slot_2.json", "{\"version\": 2, \"score\": 4, \"play_time\": 12.5}");
    press(&game, PRESS_3);
    press(&game, PRESS_F5);
    savekit_bytes whole = read_file(*state, "slot_3.json");
    assert_true(write_file(*state, "slot_3.json", whole.data, whole.size - 10));
    free(whole.data);
    press(&game, PRESS_L);
    assert_int_equal(game.menu.count, 3);

    const World *current = &row_of(&game.menu, "slot_1")->summary;
    assert_int_equal(current->score, 1);
    assert_int_equal(current->thumbnail_size, sizeof current->thumbnail);
    assert_memory_equal(current->thumbnail, game.world.thumbnail, sizeof current->thumbnail);
    assert_int_equal(row_of(&game.menu, "slot_3")->entry.status, SAVEKIT_DAMAGED);
    const MenuRow *old = row_of(&game.menu, "slot_2");
    assert_int_equal(old->entry.status, SAVEKIT_OK);
    assert_true(old->summary.play_time == 12.5 && old->summary.thumbnail_size == 0);

    for (const MenuRow *row = game.menu.rows; row < old; row++) {
        press(&game, PRESS_DOWN);
    }
    press(&game, PRESS_ENTER);
    assert_false(game.menu.open);
    assert_int_equal(game.world.score, 4);
    assert_string_equal(game.slot, "slot_2");
    savekit_close(game.kit);
}

static void past_saves_still_load(void **state) {
    savekit *kit = coin_open_saves(*state, NULL);
    check_against_past_releases(kit, "coin");
    savekit_close(kit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(samples_give_their_results_at_version_3),
        in_folder(a_load_undoes_play),
        in_folder(a_version_1_save_loads),
        in_folder(the_validator_refuses_a_score_above_the_best),
        in_folder(a_damaged_slot_offers_its_backup),
        in_folder(it_autosaves_each_minute_to_slots_of_its_own),
        in_folder(continue_takes_the_latest_autosave),
        in_folder(the_menu_groups_playthroughs_and_a_new_game_keeps_the_old),
        in_folder(the_menu_shows_each_slot_as_it_is),
        in_folder(past_saves_still_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
