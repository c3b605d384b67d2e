/* Writes the fuzzers' first inputs, which are saves of their own games, and saves that have their
 * keys with other types.
 * Usage: write_seeds TEXT_FOLDER BINARY_FOLDER */
#include "fixtures/world.h"
#include "fuzz/binary_input.h"
#include "fuzz/games.h"
#include "support/allocator.h"
#include "support/files.h"
#include "support/forge.h"
#include "support/repetition.h"
#include "support/walk.h"

#include <stdlib.h>
#include <string.h>

static void write_seed(const char *folder, const savekit_bytes *parts, size_t count) {
    static unsigned written;
    savekit_bytes seed = {NULL, 0};
    for (size_t i = 0; i < count; i++) {
        seed.size += parts[i].size;
    }
    seed.data = must_allocate(seed.size, 1);
    for (size_t i = 0, at = 0; i < count; at += parts[i++].size) {
        memcpy(seed.data + at, parts[i].data, parts[i].size);
    }
    char *name = must_format("seed-%u", written++);
    demand(write_file(folder, name, seed.data, seed.size), "the folder can be written", folder);
    free(name);
    free(seed.data);
}

static void write_text_seed(const char *folder, char choice, char *text) {
    write_seed(folder, (savekit_bytes[]){{&choice, 1}, {text, strlen(text)}}, 2);
}

static void write_saves(char *const folders[2], char choice, const void *state) {
    fuzz_game *game = pick_game((uint8_t)choice);
    savekit_bytes saves[2];
    savekit_result result;
    for (int i = 0; i < 2; i++) {
        savekit_encode(game->kits[i], savekit_source_(game->types[0], state), &saves[i], &result);
        demand(saves[i].data, "a random state saves", result.message);
    }
    write_text_seed(folders[0], choice, saves[0].data);
    forged_block block = join_blocks(saves[1]);
    for (int role = 0; role < ROLE_COUNT; role++) {
        char head[BINARY_INPUT_HEAD] = {choice, (char)role, (char)(block.raw.size >> 8),
                                        (char)(block.raw.size & 0xFF)};
        write_seed(folders[1], (savekit_bytes[]){{head, sizeof head}, block.raw, block.packed}, 3);
    }
    free(block.packed.data);
    free(block.raw.data);
    savekit_free(game->kits[0], saves[0].data);
    savekit_free(game->kits[1], saves[1].data);
}

/* Each of the root's keys, as a list of something else, in a schema that no game has. */
static void write_mismatched_saves(const char *folder, char choice) {
    const savekit_type *root = pick_game((uint8_t)choice)->types[0];
    for (size_t i = 0; i < root->count; i++) {
        const char *key = row_key((const savekit_field *)root->rows + i);
        for (repeated what = 0; key && what < REPEATED_COUNT; what++) {
            size_t turn = i + what;
            char head[BINARY_INPUT_HEAD] = {choice, (char)(turn % ROLE_COUNT)};
            savekit_bytes stream = repeating_stream(key, what, 4000, turn % 5 ? 3 : 100000);
            write_seed(folder, (savekit_bytes[]){{head, sizeof head}, stream}, 2);
            free(stream.data);
        }
    }
}

int main(int count, char **arguments) {
    demand(count == 3, "two folders are given", "write_seeds TEXT_FOLDER BINARY_FOLDER");
    for (int choice = 0; choice < GAME_COUNT; choice++) {
        write_mismatched_saves(arguments[2], (char)choice);
        for (size_t size = 0; size < 20; size += 6) {
            random_state state =
                random_state_make(pick_game((uint8_t)choice)->types[0], size, size);
            write_saves(arguments + 1, (char)choice, state.root);
            random_state_free(&state);
        }
    }
    for (int format = 0; format < 2; format++) {
        savekit *kit = pick_game(0)->kits[format];
        Game *known = known_game_make(kit, NULL);
        write_saves(arguments + 1, 0, &known->world);
        /* Enough rows for a column to be stored as runs. */
        static Point tiles[200];
        tiles[COUNT_OF(tiles) - 1] = (Point){300, -1};
        known->world.tiles = tiles;
        known->world.tile_count = COUNT_OF(tiles);
        write_saves(arguments + 1, 0, &known->world);
        known_game_free(kit, known);
    }
    write_text_seed(arguments[1], 0,
                    "\xEF\xBB\xBF{// edited\r\n\"items\": [{\"value\": 1e1, \"kind\": \"coin\",},],"
                    " /* */ \"bonus\": -Infinity, \"motto\": \"\\ud83c\\udfae\\udc80\\n\"}");
    return EXIT_SUCCESS;
}
