/* The RPG's import of Godot saves. */
#include "helpers.h"
#include "rpg.h"
#include "rpg/game.h"
#include "rpg/godot.h"

#include <stdio.h>

#define PLAYER "{\"filename\": \"res://player/player.tscn\", \"health\": 3}\n"
#define UNVISITED "unvisited"

typedef struct {
    const char *prefix;
    /* Place, x, y, facing, health/most, speed, damage, keys. Then each area's entities. */
    const char *quest, *town, *dungeon;
} Expected;

static void assert_area(savekit *kit, const Quest *quest, const char *name, const char *expected) {
    Area area;
    savekit_result result;
    savekit_area_get(kit, &quest->areas, name, SAVEKIT_INTO(Area, &area), &result);
    if (strcmp(expected, UNVISITED) == 0) {
        assert_int_equal(result.status, SAVEKIT_EMPTY);
        return;
    }
    assert_ok(result.status, &result);
    assert_in_range(area.entity_count, 0, 8);
    char text[512] = "";
    for (const Entity *each = area.entities; each < area.entities + area.entity_count; each++) {
        size_t length = strlen(text);
        snprintf(text + length, sizeof text - length, "%s %g %g %g;",
                 (const char *[]){"key", "door", "enemy"}[each->kind], (double)each->x,
                 (double)each->y, (double)each->as.rotation);
    }
    assert_string_equal(text, expected);
}

static void assert_quest(const Quest *quest, const char *expected) {
    const Stats *stats = &quest->stats;
    char *text = must_format(
        "%s %g %g %s %g/%g %g %g %d", quest->place == TOWN ? "town" : "dungeon", (double)quest->x,
        (double)quest->y, (const char *[]){"down", "left", "up", "right"}[quest->facing],
        (double)stats->health, (double)stats->max_health, (double)stats->speed,
        (double)stats->damage, stats->keys);
    assert_string_equal(text, expected);
    free(text);
}

static void assert_imports(const char *from, const char *into, const Expected *expected) {
    savekit *kit = rpg_open_saves(into, NULL);
    assert_non_null(kit);
    char *path = must_format("%s/%sgame-data.json", from, expected->prefix);
    savekit_result result;
    godot_import(kit, path, "imported", &result);
    assert_ok(result.status, &result);

    Quest quest;
    assert_ok(savekit_load(kit, "imported", SAVEKIT_INTO(Quest, &quest), &result), &result);
    assert_quest(&quest, expected->quest);
    assert_area(kit, &quest, "town", expected->town);
    assert_area(kit, &quest, "dungeon", expected->dungeon);
    savekit_release(kit, SAVEKIT_INTO(Quest, &quest));

    /* The game's maps have room for the player where Godot's had. */
    Game game;
    game_start(&game, kit);
    assert_quest(&game.world.quest, expected->quest);
    game_end(&game);
    savekit_close(kit);
    free(path);
}

void godot_saves_from_five_commits_import(void **state) {
    char *samples = samples_or_skip("godot-rpg");
    static const Expected commits[] = {
        {"2021-02-18_511fdcb_", "dungeon 253.93 71.9034 down 8/8 70 0 0", UNVISITED, UNVISITED},
        {"2021-02-19_408d449_", "dungeon 430.071 50.9062 down 8/8 70 0 1", UNVISITED,
         "door 376 144 0;door 392 144 0;"},
        {"2021-02-26_7a4144b_", "town 56 32 up 10/10 70 0 0", UNVISITED,
         "key 164.5 71.5 0;door 256 72 1.5708;key 327.5 84.5 1.5708;door 376 144 0;"
         "door 392 144 0;"},
        {"2021-02-27_d3e49ab_", "dungeon 416 48 down 8.5/10 70 0 9", "key 20.5 119.5 0;",
         "door 392 144 0;key 66.731 99.126 0;key 58.1947 82.0597 0;key 86.2132 45.9364 0;"},
        {"2021-03-05_4c9b266_", "dungeon 416 48 down 10/10 70 0 1", UNVISITED,
         "door 376 144 0;door 392 144 0;"},
    };
    for (size_t i = 0; i < sizeof commits / sizeof commits[0]; i++) {
        assert_imports(samples, *state, &commits[i]);
    }
    free(samples);
}

void an_empty_godot_area_stays_empty(void **state) {
    static const char game_data[] =
        "{\"filename\": \"res://engine/Main.tscn\", \"inital_area_path\": "
        "\"res://areas/Town.tscn\","
        "\"player_start_spritedir\": \"LEFT\", \"player_startx\": 40, \"player_starty\": 90}\r\n"
        "\r\n" PLAYER;
    assert_true(write_file(*state, "game-data.json", game_data, strlen(game_data)));
    assert_true(write_file(*state, "dungeon.json", "", 0));
    char *saves = must_format("%s/saves", (const char *)*state);
    assert_imports(*state, saves, &(Expected){"", "town 40 90 left 3/6 70 0 0", UNVISITED, ""});
    free(saves);
}

void a_bad_godot_save_is_explained_and_saves_nothing(void **state) {
    static const struct {
        const char *game_data, *dungeon, *reason;
    } cases[] = {
        {"", "", "has no player"},
        {PLAYER "{\"filename\": ", "", "game-data.json, record 2"},
        {"{\"filename\": \"res://player/player.tscn\", \"health\": -1}", "", "stats.health"},
        {PLAYER, "{\"filename\": \"res://boat.tscn\"}", "dungeon.json, record 1"},
        {PLAYER, "{\"filename\": \"res://pickups/key.tscn\", \"pos_x\": 1}", "entities[0]"},
    };
    savekit *kit = rpg_open_saves(*state, NULL);
    assert_non_null(kit);
    char *path = must_format("%s/game-data.json", (const char *)*state);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        assert_true(
            write_file(*state, "game-data.json", cases[i].game_data, strlen(cases[i].game_data)));
        assert_true(write_file(*state, "dungeon.json", cases[i].dungeon, strlen(cases[i].dungeon)));
        savekit_result result;
        assert_false(godot_import(kit, path, "imported", &result));
        assert_contains(result.message, cases[i].reason);
        assert_int_equal(savekit_exists(kit, "imported", NULL), SAVEKIT_EMPTY);
    }
    free(path);
    savekit_close(kit);
}
