/* Saves as the coin game's Python original writes them, and as people edit them. */
#include "coin_samples.h"

#include "helpers.h"

#include <stdio.h>

typedef struct {
    double x, y;
} Spot;

typedef struct {
    double player_x, player_y, play_time;
    int score;
    Spot *coins;
    size_t coin_count;
} Version3;

/* clang-format off */
SAVEKIT_TUPLE(Spot)
    SAVEKIT_FIELD(x), SAVEKIT_FIELD(y),
SAVEKIT_END

SAVEKIT_STRUCT(Version3)
    SAVEKIT_FIELD(player_x, SAVEKIT_DEFAULT(400), SAVEKIT_RANGE(0, 800)),
    SAVEKIT_FIELD(player_y, SAVEKIT_DEFAULT(300), SAVEKIT_RANGE(0, 600)),
    SAVEKIT_FIELD(score, SAVEKIT_MIN(0)),
    SAVEKIT_FIELD(play_time, SAVEKIT_MIN(0)),
    SAVEKIT_LIST_OF(coins, coin_count, Spot),
SAVEKIT_END
/* clang-format on */

static bool rename_position(json_t *save, void *user, savekit_result *result) {
    (void)user;
    return savekit_move(save, "x", "player_x", result) &&
           savekit_move(save, "y", "player_y", result);
}

static void assert_values(const Version3 *save, const char *expected) {
    char text[256];
    int length = snprintf(text, sizeof text, "%g %g %d %g", save->player_x, save->player_y,
                          save->score, save->play_time);
    assert_in_range(save->coin_count, 0, 5);
    for (size_t i = 0; i < save->coin_count; i++) {
        length += snprintf(text + length, sizeof text - (size_t)length, "%s[%g,%g]", i ? "" : " ",
                           save->coins[i].x, save->coins[i].y);
    }
    assert_string_equal(text, expected);
}

/* The slot has a name of its own, so that a message cannot pass by quoting the sample's. */
static void check_sample(savekit *kit, const char *status, const char *expected) {
    Version3 save, before;
    memset(&save, 0x5a, sizeof save);
    memcpy(&before, &save, sizeof save);
    savekit_result result;
    savekit_load(kit, "slot", SAVEKIT_INTO(Version3, &save), &result);
    if (strcmp(savekit_status_name(result.status), status) != 0) {
        fail_msg("expected %s (%s), got %s: %s", status, expected,
                 savekit_status_name(result.status), result.message);
    }
    if (result.status == SAVEKIT_OK) {
        assert_values(&save, expected);
        savekit_release(kit, SAVEKIT_INTO(Version3, &save));
    } else {
        assert_contains(result.message, expected);
        assert_memory_equal(&save, &before, sizeof save);
    }
}

void samples_give_their_results_at_version_3(void **state) {
    savekit_config config = SAVEKIT_CONFIG(Version3, 3, *state);
    savekit *kit = must_open(&config);
    savekit_register_migration(kit, 1, rename_position);
    savekit_register_migration(kit, 2, NULL);

    char *samples = source_path("tests/examples/samples/coin");
    savekit_bytes table = read_file(samples, "expected.tsv");
    assert_non_null(table.data);
    size_t checked = 0;
    (void)strtok(table.data, "\n");
    for (char *line; (line = strtok(NULL, "\n")); checked++) {
        char name[64], status[16], expected[64] = "";
        assert_true(sscanf(line, "%63s %15s %63[^\n]", name, status, expected) >= 2);
        savekit_bytes file = read_file(samples, name);
        assert_non_null(file.data);
        assert_true(write_file(*state, "slot.json", file.data, file.size));
        check_sample(kit, status, expected);
        free(file.data);
    }

    name_list files = list_folder(samples);
    assert_int_equal(checked + 1, files.count);
    name_list_free(&files);
    free(table.data);
    free(samples);
    savekit_close(kit);
}
