/* Which saves are kept aside, and which are ordinary backups. */
#include "slot/scene.h"

static size_t count_kept(scene *s) {
    savekit_entries list;
    assert_ok(savekit_list_backups(s->kit, NULL, &list, &s->result), &s->result);
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        count += list.entries[i].role == SAVEKIT_ROLE_KEPT;
    }
    savekit_free(s->kit, list.entries);
    return count;
}

/* Plays on, here and in later launches, until no backup from before can be left. */
static void play_on(scene *s, const char *slot) {
    for (int launch = 0; launch < 3; launch++) {
        play(s, slot, 1000, 1003);
        restart(s);
        resume(s, slot);
    }
}

static void queue_save(scene *s, const char *slot, int score) {
    s->live.score = score;
    assert_int_equal(savekit_save_background(s->kit, slot, SAVEKIT_FROM(Game, &s->live), NULL),
                     SAVEKIT_PENDING);
}

static void a_new_game_keeps_the_one_that_it_replaces(void **state) {
    scene *s = *state;
    play(s, "a", 1, 5);
    uint64_t first = s->result.playthrough;
    resume(s, "a");
    assert_true(s->result.playthrough == first);
    new_game(s);
    play(s, "a", 100, 100);
    assert_true(s->result.playthrough != first);
    assert_string_equal(s->result.kept, named(s, "a#.replaced"));
    assert_false(s->result.diverged);
    play_on(s, "a");
    assert_int_equal(backup_score(s, "a", "a#.replaced"), 5);
    assert_int_equal(count_kept(s), 1);
}

static void every_way_of_beginning_is_a_new_playthrough(void **state) {
    scene *s = *state;
    savekit_target live = SAVEKIT_INTO(Game, &s->live);
    for (int way = 0; way < 4; way++) {
        char slot[] = {(char)('a' + way), '\0'};
        play(s, slot, 1, 2);
        resume(s, slot);
        json_t *tree = json_object();
        if (way == 0) {
            restart(s);
        } else if (way == 1) {
            assert_ok(savekit_import(s->kit, tree, 2, live, &s->result), &s->result);
        } else if (way == 2) {
            assert_ok(savekit_decode(s->kit, "{}", 2, live, &s->result), &s->result);
        } else {
            assert_ok(savekit_new_playthrough(s->kit, SAVEKIT_FROM(Game, &s->live), &s->result),
                      &s->result);
        }
        json_decref(tree);
        play_on(s, slot);
        assert_true(has_score(s, slot, 2));
    }
    assert_int_equal(savekit_new_playthrough(s->kit, (savekit_source){0}, NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_new_playthrough(NULL, SAVEKIT_FROM(Game, &s->live), NULL),
                     SAVEKIT_MISUSE);
}

static void a_game_from_another_slot_keeps_the_one_that_it_replaces(void **state) {
    scene *s = *state;
    play(s, "a", 1, 2);
    new_game(s);
    play(s, "b", 11, 19);
    resume(s, "a");
    resume(s, "b");
    play_on(s, "a");
    assert_true(has_score(s, "a", 2));
}

static void the_backup_of_a_vanished_save_is_kept(void **state) {
    scene *s = *state;
    s->config.backups = 2;
    for (int relaunch = 0; relaunch < 2; relaunch++) {
        const char *slot = relaunch ? "a" : "b";
        restart(s);
        play(s, slot, 1, 5);
        discard(s, relaunch ? "a#" : "b#");
        discard(s, relaunch ? "a#.alt" : "b#.alt");
        if (relaunch) {
            restart(s);
        }
        assert_int_equal(savekit_load(s->kit, slot, SAVEKIT_INTO(Game, &s->live), &s->result),
                         SAVEKIT_EMPTY);
        assert_true(s->result.has_backup);
        play_on(s, slot);
        assert_true(has_score(s, slot, s->ground == GROUND_TWO_COPIES ? 3 : 4));
    }
}

static void the_backup_of_a_save_that_sync_overwrote_is_kept(void **state) {
    scene *s = *state;
    scene *laptop = scene_open();
    s->config.backups = 2;
    restart(s);
    play(s, "a", 1, 5);
    play(laptop, "a", 11, 12);
    sync_slot(laptop, s, "a");
    restart(s);
    resume(s, "a");
    play_on(s, "a");
    assert_true(has_score(s, "a", s->ground == GROUND_TWO_COPIES ? 3 : 4));
    scene_close(laptop);
}

static void the_shortest_playthrough_goes_first(void **state) {
    scene *s = *state;
    const int lengths[] = {9, 2, 7, 1, 5, 3, 1};
    for (int i = 0; i < (int)SVK_COUNT(lengths); i++) {
        new_game(s);
        play(s, "a", 10 * i + 1, 10 * i + lengths[i]);
    }
    play(s, "a", 100, 103);
    assert_int_equal(count_kept(s), 3);
    assert_true(has_score(s, "a", 9) && has_score(s, "a", 27) && has_score(s, "a", 45));
}

static void a_copy_goes_before_anything_unique(void **state) {
    scene *s = *state;
    play(s, "long", 1, 9);
    assert_ok(savekit_copy(s->kit, "long", "a", &s->result), &s->result);
    for (int i = 1; i <= 4; i++) {
        new_game(s);
        play(s, "a", 10 * i, 10 * i);
    }
    play(s, "a", 100, 103);
    assert_true(has_score(s, "a", 10) && has_score(s, "a", 20) && has_score(s, "a", 30));
    assert_false(has_score(s, "a", 9));
}

static void a_damaged_file_does_not_vouch_for_its_copy(void **state) {
    scene *s = *state;
    save_scores(s, "long", 9, 9);
    save_scores(s, "other", 1, 9);
    assert_ok(savekit_copy(s->kit, "other", "b", &s->result), &s->result);
    assert_ok(savekit_copy(s->kit, "other", "a", &s->result), &s->result);
    assert_ok(savekit_delete(s->kit, "other", &s->result), &s->result);
    damage(s, "b#");
    for (int i = 1; i <= 5; i++) {
        new_game(s);
        play(s, "a", 10 * i, 10 * i);
    }
    assert_true(has_score(s, "a", 9));
}

static void trying_each_backup_keeps_the_newest_save(void **state) {
    scene *s = *state;
    s->config.backups = 7;
    restart(s);
    play(s, "a", 1, 8);
    for (int i = 2; i <= 6; i++) {
        char *name = must_format("a#.bak%d", i);
        assert_ok(savekit_restore(s->kit, "a", named(s, name), &s->result), &s->result);
        free(name);
    }
    resume(s, "a");
    play_on(s, "a");
    assert_true(has_score(s, "a", 8));
}

static void the_loaded_save_outlasts_a_new_game_that_was_not_told(void **state) {
    scene *s = *state;
    play(s, "a", 1, 5);
    restart(s);
    resume(s, "a");
    play(s, "a", 11, 19);
    resume(s, "a");
    play(s, "a", 21, 29);
    assert_true(has_score(s, "a", 5));
    assert_true(has_score(s, "a", 19));
    assert_int_equal(count_kept(s), 0);
}

static void one_playthrough_leaves_no_kept_files(void **state) {
    scene *s = *state;
    const char *const slots[] = {"a", "b", "c"};
    for (int backups = SAVEKIT_NO_BACKUPS; backups <= 1; backups += 2) {
        s->config.backups = backups;
        for (int launch = 0; launch < 6; launch++) {
            restart(s);
            if (launch || backups > 0) {
                assert_ok(savekit_load_latest(s->kit, SAVEKIT_INTO(Game, &s->live), &s->result),
                          &s->result);
            }
            /* So that a slot is sometimes passed over for a whole launch. */
            for (int i = 0; i < 2; i++) {
                play(s, slots[(2 * launch + i) % 3], 1, 3);
                assert_string_equal(s->result.kept, "");
            }
        }
        assert_int_equal(count_kept(s), 0);
        if (backups < 0 && s->ground != GROUND_TWO_COPIES) {
            assert_files(s, "a# b# c#");
        }
    }
}

static void a_save_that_another_computer_carried_further_is_kept_and_named(void **state) {
    scene *s = *state;
    scene *laptop = scene_open();
    /* Whether or not this computer has meanwhile made more saves than the other. */
    for (int own_saves = 0; own_saves <= 6; own_saves += 6) {
        const char *slot = own_saves ? "a" : "b";
        play(s, slot, 1, 3);
        sync_slot(s, laptop, slot);
        restart(s);
        resume(s, slot);
        resume(laptop, slot);
        play(laptop, slot, 21, 23);
        play(s, "quick", 31, 30 + own_saves);
        sync_slot(laptop, s, slot);

        queue_save(s, slot, 4);
        queue_save(s, "quick", 4); /* Its outcome must not hide the first. */
        savekit_result told;
        assert_ok(savekit_wait(s->kit, &told), &told);
        assert_true(told.diverged);
        play(s, slot, 5, 9);
        assert_false(s->result.diverged);
        assert_int_equal(backup_score(s, slot, told.kept), 23);
    }
    scene_close(laptop);
}

static void going_back_to_an_earlier_save_keeps_the_furthest(void **state) {
    scene *s = *state;
    play(s, "quick", 1, 1);
    play(s, "a", 2, 9);
    resume(s, "quick");
    play(s, "a", 11, 11);
    assert_false(s->result.diverged);
    play_on(s, "a");
    assert_true(has_score(s, "a", 9));
}

static void one_kit_serves_many_states(void **state) {
    scene *s = *state;
    const char *const slots[] = {"a", "b", "c", "d"};
    Game players[4] = {{0}};
    uint64_t playthroughs[4] = {0};
    for (int launch = 0; launch < 3; launch++) {
        restart(s);
        for (int i = 0; i < 4; i++) {
            savekit_target player = SAVEKIT_INTO(Game, &players[i]);
            if (savekit_load(s->kit, slots[i], player, NULL) == SAVEKIT_EMPTY) {
                assert_ok(savekit_init(s->kit, player, &s->result), &s->result);
                playthroughs[i] = s->result.playthrough;
            }
        }
        for (int i = 0; i < 12; i++) {
            players[i % 4].score = 10 * (i % 4) + launch;
            assert_ok(
                savekit_save(s->kit, slots[i % 4], SAVEKIT_FROM(Game, &players[i % 4]), &s->result),
                &s->result);
            /* Until a second state is saved, the first could be a copy of another. */
            if (i % 4 || launch == 0) {
                assert_true(s->result.playthrough == playthroughs[i % 4]);
                assert_string_equal(s->result.kept, "");
            }
        }
    }
    assert_ok(savekit_save(s->kit, "b", SAVEKIT_FROM(Game, &players[3]), &s->result), &s->result);
    assert_int_equal(backup_score(s, "b", s->result.kept), 12);

    /* As when a vector of players grows. */
    Game moved = players[2];
    assert_ok(savekit_save(s->kit, "d", SAVEKIT_FROM(Game, &moved), &s->result), &s->result);
    assert_int_equal(backup_score(s, "d", s->result.kept), 32);
}

/* Loads into a temporary, or with NULL starts a new game there. */
static void fill_temporary(scene *s, const char *slot, Game *temporary) {
    savekit_target target = SAVEKIT_INTO(Game, temporary);
    assert_ok(slot ? savekit_load(s->kit, slot, target, &s->result)
                   : savekit_init(s->kit, target, &s->result),
              &s->result);
}

static void a_state_that_is_copied_into_place_keeps_its_playthrough(void **state) {
    scene *s = *state;
    play(s, "other", 1, 1);
    new_game(s);
    play(s, "a", 1, 2);
    uint64_t playthrough = s->result.playthrough;
    for (int launch = 0; launch < 4; launch++) {
        Game temporary;
        restart(s);
        if (launch % 2) {
            new_game(s);
        }
        fill_temporary(s, "a", &temporary);
        if (launch % 2) {
            savekit_release(s->kit, SAVEKIT_INTO(Game, &s->live));
        }
        s->live = temporary;
        if (launch == 2) {
            play(s, "a", 3, 3);
        }
        if (launch) {
            assert_ok(
                savekit_load_summary(s->kit, "other", SAVEKIT_INTO(Game, &temporary), &s->result),
                &s->result);
            savekit_release(s->kit, SAVEKIT_INTO(Game, &temporary));
        }
        play(s, "a", 3, 5);
        assert_true(s->result.playthrough == playthrough);
    }
    assert_int_equal(count_kept(s), 0);
}

/* The same calls serve a game that only looks at a state, and one that copies it over its own. So
 * whichever slot it then saves to, and for however long, both playthroughs must stay. */
static void filling_a_temporary_endangers_no_playthrough(void **state) {
    scene *s = *state;
    for (unsigned way = 0; way < 48; way++) {
        Game first;
        Game second;
        new_game(s);
        play(s, "b", 1, 5);
        new_game(s);
        play(s, "a", 11, 15);
        restart(s);
        if (way / 16 == 0) {
            resume(s, "a");
        } else {
            fill_temporary(s, "a", &first);
        }
        if (way / 16 == 2) {
            savekit_release(s->kit, SAVEKIT_INTO(Game, &s->live));
        }
        if (way & 1) {
            play(s, "a", 15, 15);
        }
        fill_temporary(s, way & 2 ? "b" : NULL, &second);
        if (way & 8) {
            savekit_release(s->kit, SAVEKIT_INTO(Game, &second)); /* As after a swap. */
        }
        play(s, "c", 100, 100);
        play_on(s, way & 4 ? "a" : "b");
        assert_true(has_score(s, "a", 15));
        assert_true(has_score(s, "b", 5));
        for (char slot[] = "a"; *slot <= 'c'; ++*slot) {
            assert_int_equal(savekit_delete(s->kit, slot, NULL), SAVEKIT_OK);
        }
        restart(s);
    }
}

static void new_games_that_are_copied_into_place_do_not_push_out_the_longest(void **state) {
    scene *s = *state;
    play(s, "a", 1, 9);
    for (int game = 0; game < 5; game++) {
        Game fresh;
        restart(s);
        resume(s, "a");
        fill_temporary(s, NULL, &fresh);
        s->live = fresh;
        play(s, "a", 100, 102);
    }
    assert_true(has_score(s, "a", 9));
}

static void undoing_through_memory_stays_in_the_playthrough(void **state) {
    scene *s = *state;
    savekit_bytes bytes;
    savekit_target live = SAVEKIT_INTO(Game, &s->live);
    play(s, "a", 1, 2);
    uint64_t playthrough = s->result.playthrough;
    assert_ok(savekit_encode(s->kit, SAVEKIT_FROM(Game, &s->live), &bytes, &s->result), &s->result);
    play(s, "a", 3, 4);
    assert_ok(savekit_decode(s->kit, bytes.data, bytes.size, live, &s->result), &s->result);
    play(s, "a", 5, 6);
    assert_true(s->result.playthrough == playthrough);
    assert_int_equal(count_kept(s), 0);

    /* In another playthrough, the same bytes are an import. */
    new_game(s);
    play(s, "b", 7, 7);
    assert_ok(savekit_decode(s->kit, bytes.data, bytes.size, live, &s->result), &s->result);
    play_on(s, "b");
    assert_true(has_score(s, "b", 7));
    savekit_free(s->kit, bytes.data);
}

static void dying_and_retrying_pushes_out_no_other_playthrough(void **state) {
    scene *s = *state;
    play(s, "auto", 1, 2);
    new_game(s);
    play(s, "checkpoint", 11, 19);
    for (int length = 7; length > 0; length--) {
        resume(s, "checkpoint");
        play(s, "auto", 100, 100 + length / 2);
    }
    assert_true(has_score(s, "auto", 2));
}

typedef struct held_work {
    void (*job)(void *argument);
    void *argument;
} held_work;

static void hold_work(void (*job)(void *argument), void *argument, void *held) {
    *(held_work *)held = (held_work){job, argument};
}

static void a_queued_save_gives_way_only_to_one_that_went_on_from_it(void **state) {
    scene *s = *state;
    held_work held = {0};
    s->config.executor = (savekit_executor){hold_work, &held};
    restart(s);
    queue_save(s, "a", 1);
    queue_save(s, "a", 2);
    new_game(s);
    queue_save(s, "a", 11);
    queue_save(s, "a", 12);
    held.job(held.argument);
    assert_int_equal(load_score(s, "a"), 12);
    assert_int_equal(backup_score(s, "a", "a#.replaced"), 2);
    assert_false(has_score(s, "a", 11));
}

typedef struct Cave {
    int gold;
} Cave;

typedef struct Quest {
    int score;
    savekit_areas areas;
} Quest;

// clang-format off
static SAVEKIT_STRUCT(Cave)
    SAVEKIT_FIELD(gold),
SAVEKIT_END

static SAVEKIT_STRUCT(Quest)
    SAVEKIT_FIELD(score), SAVEKIT_AREAS(areas),
SAVEKIT_END
// clang-format on

static savekit *open_quest(const scene *s, int cave_version) {
    savekit_config config = s->config;
    config.type = savekit_type_Quest();
    config.validate = NULL;
    savekit *kit = must_open(&config);
    savekit_config caves = SAVEKIT_CONFIG(Cave, cave_version, NULL);
    assert_non_null(savekit_add_area_type(kit, "cave", &caves, NULL));
    return kit;
}

static void a_slot_whose_area_will_not_load_is_kept(void **state) {
    scene *s = *state;
    savekit_result *result = &s->result;
    Quest quest = {7};
    Cave cave = {1};
    savekit *kit = open_quest(s, 2);
    assert_ok(savekit_area_put(kit, &quest.areas, "c", SAVEKIT_FROM(Cave, &cave), result), result);
    assert_ok(savekit_save(kit, "a", SAVEKIT_FROM(Quest, &quest), result), result);
    savekit_release(kit, SAVEKIT_INTO(Quest, &quest));
    savekit_close(kit);

    /* One game gives up the load, and goes on with its own, which must not pass for the other. */
    kit = open_quest(s, 1);
    Quest running = {1};
    assert_ok(savekit_save(kit, "b", SAVEKIT_FROM(Quest, &running), result), result);
    assert_ok(savekit_load(kit, "a", SAVEKIT_INTO(Quest, &quest), result), result);
    uint64_t given_up = result->playthrough;
    assert_int_equal(savekit_area_get(kit, &quest.areas, "c", SAVEKIT_INTO(Cave, &cave), NULL),
                     SAVEKIT_TOO_NEW);
    savekit_release(kit, SAVEKIT_INTO(Quest, &quest));
    assert_ok(savekit_save(kit, "b", SAVEKIT_FROM(Quest, &running), result), result);
    assert_true(result->playthrough != given_up);
    assert_string_not_equal(result->kept, "");
    savekit_close(kit);

    /* Another plays on without the area. */
    kit = open_quest(s, 1);
    assert_ok(savekit_load(kit, "a", SAVEKIT_INTO(Quest, &quest), result), result);
    assert_int_equal(savekit_area_enter(kit, &quest.areas, "c", SAVEKIT_INTO(Cave, &cave), NULL),
                     SAVEKIT_TOO_NEW);
    assert_ok(savekit_area_remove(kit, &quest.areas, "c", result), result);
    assert_ok(savekit_save(kit, "a", SAVEKIT_FROM(Quest, &quest), result), result);
    assert_string_equal(result->kept, named(s, "a#.damaged"));
    savekit_release(kit, SAVEKIT_INTO(Quest, &quest));
    savekit_close(kit);
}

static void only_a_backup_that_loads_is_offered_or_restored(void **state) {
    scene *s = *state;
    s->config.backups = 2;
    restart(s);
    play(s, "a", UNLUCKY_SCORE, UNLUCKY_SCORE);
    play(s, "a", UNLUCKY_SCORE, UNLUCKY_SCORE);
    play(s, "b", UNLUCKY_SCORE - 1, UNLUCKY_SCORE);
    play(s, "b", UNLUCKY_SCORE, UNLUCKY_SCORE);
    s->fussy = true;
    assert_load_fails(s, "a", SAVEKIT_INVALID);
    assert_false(s->result.has_backup);
    assert_int_equal(savekit_restore(s->kit, "a", NULL, NULL), SAVEKIT_EMPTY);
    assert_load_fails(s, "b", SAVEKIT_INVALID);
    assert_true(s->result.has_backup);
    assert_ok(savekit_restore(s->kit, "b", NULL, &s->result), &s->result);
    assert_int_equal(load_score(s, "b"), UNLUCKY_SCORE - 1);
}

static void a_version_that_fails_its_checksum_does_not_block_recovery(void **state) {
    scene *s = *state;
    s->config.format = SAVEKIT_JSON;
    const char *const keys[] = {"\"version\": ", "\"format\": "};
    for (int way = 0; way < 4; way++) {
        restart(s);
        play(s, "a", 1, 2);
        const char *file = save_file(s, "a");
        savekit_bytes bytes = fetch(s, file);
        strstr(bytes.data, keys[way % 2])[strlen(keys[way % 2])] = '7';
        put_bytes(s, file, bytes);
        restart(s);
        /* Of two copies, a load passes over one that is not whole, unless its format is unknown. */
        if (s->ground != GROUND_TWO_COPIES || way % 2) {
            assert_int_equal(try_save(s, "a", 3), SAVEKIT_TOO_NEW);
            if (way / 2) {
                assert_ok(savekit_restore(s->kit, "a", NULL, &s->result), &s->result);
            } else {
                assert_int_equal(backup_score(s, "a", NULL), 1);
            }
        }
        play(s, "a", 3, 5);
        assert_int_equal(load_score(s, "a"), 5);
        assert_true(count_kept(s) > 0);
        assert_ok(savekit_delete(s->kit, "a", &s->result), &s->result);
    }
}

int run_playthrough_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_game_keeps_the_one_that_it_replaces),
        cmocka_unit_test(every_way_of_beginning_is_a_new_playthrough),
        cmocka_unit_test(a_game_from_another_slot_keeps_the_one_that_it_replaces),
        cmocka_unit_test(the_backup_of_a_vanished_save_is_kept),
        cmocka_unit_test(the_backup_of_a_save_that_sync_overwrote_is_kept),
        cmocka_unit_test(the_shortest_playthrough_goes_first),
        cmocka_unit_test(a_copy_goes_before_anything_unique),
        cmocka_unit_test(a_damaged_file_does_not_vouch_for_its_copy),
        cmocka_unit_test(trying_each_backup_keeps_the_newest_save),
        cmocka_unit_test(the_loaded_save_outlasts_a_new_game_that_was_not_told),
        cmocka_unit_test(one_playthrough_leaves_no_kept_files),
        cmocka_unit_test(a_save_that_another_computer_carried_further_is_kept_and_named),
        cmocka_unit_test(going_back_to_an_earlier_save_keeps_the_furthest),
        cmocka_unit_test(one_kit_serves_many_states),
        cmocka_unit_test(a_state_that_is_copied_into_place_keeps_its_playthrough),
        cmocka_unit_test(filling_a_temporary_endangers_no_playthrough),
        cmocka_unit_test(new_games_that_are_copied_into_place_do_not_push_out_the_longest),
        cmocka_unit_test(undoing_through_memory_stays_in_the_playthrough),
        cmocka_unit_test(dying_and_retrying_pushes_out_no_other_playthrough),
        cmocka_unit_test(a_queued_save_gives_way_only_to_one_that_went_on_from_it),
        cmocka_unit_test(a_slot_whose_area_will_not_load_is_kept),
        cmocka_unit_test(only_a_backup_that_loads_is_offered_or_restored),
        cmocka_unit_test(a_version_that_fails_its_checksum_does_not_block_recovery),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_TWO_COPIES);
}
