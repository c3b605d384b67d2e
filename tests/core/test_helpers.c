/* The helpers for steps, and savekit_parse. */
#include "core/harness.h"
#include "core/suites.h"
#include "fixtures/world.h"

#include <math.h>

static json_t *parse(const char *text) {
    savekit_bytes bytes = json_text(text);
    json_t *tree = savekit_parse(OPEN(Level, 1), bytes.data, bytes.size, &result);
    assert_result(SAVEKIT_OK, NULL, NULL);
    return tree;
}

static void move_renames_and_makes_objects(void **state) {
    (void)state;
    json_t *tree = parse("{'x': 1, 'y': [2], 'z': {'a': 3}}");
    assert_true(savekit_move(tree, "x", "player.at.x", &result));
    assert_true(savekit_move(tree, "z.a", "a", &result));
    assert_true(savekit_move(tree, "absent.key", "a", &result));
    assert_true(savekit_move(tree, "y", "y.list", &result));
    const char *moved = "{'player': {'at': {'x': 1}}, 'y': {'list': [2]}, 'z': {}, 'a': 3}";
    assert_tree_is(tree, moved);
    assert_false(savekit_move(tree, "a", "player.at", &result));
    assert_result(SAVEKIT_INVALID, NULL, "player.at");
    assert_false(savekit_move(tree, "z", "a.inner", &result));
    assert_result(SAVEKIT_INVALID, NULL, "a");
    assert_false(savekit_move(tree, "a.b", "c", &result));
    assert_false(savekit_remove(tree, "a.b", &result));
    assert_true(savekit_move(tree, "z", "z", &result));
    assert_tree_is(tree, moved);
    json_decref(tree);
}

static void set_and_remove_take_care_of_references(void **state) {
    (void)state;
    json_t *tree = parse("{'a': 1, 'b': null}");
    assert_true(savekit_set(tree, "a", json_string("new"), &result));
    assert_true(savekit_set(tree, "c.d", json_integer(2), &result));
    assert_true(savekit_set_default(tree, "b", json_integer(3), &result));
    assert_true(savekit_set_default(tree, "c.e", json_integer(4), &result));
    assert_true(savekit_remove(tree, "c.d", &result));
    assert_true(savekit_remove(tree, "c.d.e", &result));
    assert_false(savekit_set(tree, "a.b", json_integer(5), &result));
    assert_result(SAVEKIT_INVALID, NULL, "a");
    assert_false(savekit_set_default(tree, "a.b", json_integer(6), NULL));
    assert_false(savekit_set(tree, "f", json_real(NAN), &result));
    assert_contains(result.message, "f");
    assert_false(savekit_set(NULL, "f", json_integer(7), &result));
    assert_false(savekit_set(tree, NULL, json_integer(8), &result));
    assert_tree_is(tree, "{'a': 'new', 'b': null, 'c': {'e': 4}}");
    json_decref(tree);
}

static void numbers_are_read_however_they_are_spelled(void **state) {
    (void)state;
    json_t *tree =
        parse("{'whole': 9, 'a': {'point': 9.0}, 'half': 0.5, 'nan': NaN, 'text': 'x', "
              "'low': -Infinity, 'huge': 18446744073709551615, 'far': 1e19, 'list': []}");
    double real = 7;
    int64_t integer = 7;
    assert_true(savekit_get_real(tree, "absent", &real, &result) && real == 7);
    assert_true(savekit_get_real(tree, "whole", &real, &result) && real == 9);
    assert_true(savekit_get_real(tree, "half", &real, &result) && real == 0.5);
    assert_true(savekit_get_real(tree, "nan", &real, &result) && isnan(real));
    assert_true(savekit_get_real(tree, "low", &real, &result) && real == -INFINITY);
    assert_true(savekit_get_real(tree, "huge", &real, &result) && real == 0x1p64);
    assert_true(savekit_get_integer(tree, "a.absent", &integer, &result) && integer == 7);
    assert_true(savekit_get_integer(tree, "a.point", &integer, &result) && integer == 9);
    static const char *const not_integers[] = {"half", "nan", "text", "huge", "far", "list"};
    for (size_t i = 0; i < COUNT_OF(not_integers); i++) {
        assert_false(savekit_get_integer(tree, not_integers[i], &integer, &result));
        assert_result(SAVEKIT_INVALID, NULL, not_integers[i]);
    }
    assert_false(savekit_get_real(tree, "text", &real, &result));
    assert_false(savekit_get_real(tree, "list", &real, NULL));
    assert_false(savekit_get_real(tree, "whole.part", &real, &result));
    assert_false(savekit_get_integer(tree, "whole.part", &integer, &result));
    assert_true(integer == 9 && real == 0x1p64);
    json_decref(tree);

    tree = json_pack("[o, o, o, o]", savekit_real(NAN), savekit_real(INFINITY),
                     savekit_real(-INFINITY), savekit_real(0.5));
    assert_tree_is(tree, "['NaN', 'Infinity', '-Infinity', 0.5]");
    json_decref(tree);
}

static bool add_health(json_t *enemy, void *total, savekit_result *outcome) {
    int64_t health = 0;
    bool read = savekit_get_integer(enemy, "health", &health, outcome);
    *(int64_t *)total += health;
    return read;
}

static void for_each_walks_lists_and_maps(void **state) {
    (void)state;
    json_t *tree = parse("{'rooms': [{'enemies': [{'health': 1}, null, {'health': 2}]}, {}, null, "
                         "{'enemies': {'rat': {'health': 4}, 'gone': null}}, {'enemies': null}], "
                         "'bad': [{'enemies': [{}, {'health': 'x'}]}], 'number': 1}");
    int64_t total = 0;
    assert_true(savekit_for_each(tree, "rooms.enemies", add_health, &total, &result));
    assert_true(savekit_for_each(tree, "absent.enemies", add_health, &total, &result));
    assert_int_equal(total, 7);
    assert_false(savekit_for_each(tree, "bad.enemies", add_health, &total, &result));
    assert_result(SAVEKIT_INVALID, "bad[0].enemies[1]", "health");
    assert_false(savekit_for_each(tree, "number", add_health, &total, &result));
    assert_result(SAVEKIT_INVALID, "number", NULL);
    assert_false(savekit_for_each(tree, "number.enemies", add_health, &total, NULL));
    assert_false(savekit_for_each(tree, "rooms", NULL, &total, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "step");
    json_decref(tree);

    tree = parse("{'enemies': {'rat': {'health': []}}}");
    assert_false(savekit_for_each(tree, "enemies", add_health, &total, &result));
    assert_result(SAVEKIT_INVALID, "enemies.rat", "health");
    json_decref(tree);
}

static void parse_takes_what_a_load_takes(void **state) {
    (void)state;
    json_t *tree = parse("\xEF\xBB\xBF[9223372036854775807, 9223372036854775808, NaN, // x\n]");
    assert_tree_is(tree, "[9223372036854775807, '9223372036854775808', 'NaN']");
    json_decref(tree);
    tree = parse("'caf\\udce9'");
    assert_string_equal(json_string_value(tree), "caf\xE9");
    json_decref(tree);
    assert_null(savekit_parse(OPEN(Level, 1), "[1,\n 2 3]", 9, &result));
    assert_result(SAVEKIT_DAMAGED, NULL, "line 2, column 4");
    assert_null(savekit_parse(NULL, "1", 1, &result));
    assert_result(SAVEKIT_MISUSE, NULL, NULL);
}

int run_helper_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(move_renames_and_makes_objects),
        TEST(set_and_remove_take_care_of_references),
        TEST(numbers_are_read_however_they_are_spelled),
        TEST(for_each_walks_lists_and_maps),
        TEST(parse_takes_what_a_load_takes),
    };
    return cmocka_run_group_tests_name("helpers", tests, NULL, NULL);
}
