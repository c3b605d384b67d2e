/* Which playthrough a state belongs to, however the game fills, copies and moves it. */
#include "slot/scene.h"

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

int run_state_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_beginning_is_a_new_playthrough),
        cmocka_unit_test(one_kit_serves_many_states),
        cmocka_unit_test(a_state_that_is_copied_into_place_keeps_its_playthrough),
        cmocka_unit_test(filling_a_temporary_endangers_no_playthrough),
        cmocka_unit_test(new_games_that_are_copied_into_place_do_not_push_out_the_longest),
        cmocka_unit_test(undoing_through_memory_stays_in_the_playthrough),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_TWO_COPIES);
}
