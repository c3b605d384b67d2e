/* Any content for a binary save, under checksums that hold and with no compression in the way. */
#include "document/convert.h"
#include "fuzz/binary_input.h"
#include "fuzz/games.h"
#include "support/forge.h"

#include <stdlib.h>

static savekit_bytes forge_from(const uint8_t *data, size_t size) {
    char *body = (char *)data + BINARY_INPUT_HEAD;
    size -= BINARY_INPUT_HEAD;
    size_t raw = svk_min(data[BINARY_INPUT_RAW] * 256U + data[BINARY_INPUT_RAW + 1], size);
    size_t split =
        svk_min(data[BINARY_INPUT_SPLIT] * 256U + data[BINARY_INPUT_SPLIT + 1], size - raw);
    forged_block blocks[] = {{{body + raw, split}},
                             {{body + raw + split, size - raw - split}, {body, raw}}};
    return forge_save(1, blocks + !split, split ? 2 : 1);
}

static void ignore_size(void *context, svk_text key, uint64_t size) {
    (void)context;
    (void)key;
    (void)size;
}

/* Reading it without the game must give JSON, and that JSON the same state. */
static void convert(fuzz_game *game, savekit_bytes save, const json_t *expected) {
    savekit_config config = fuzz_config(NULL, 1);
    svk_env env;
    svk_env_init(&env, &config);
    svk_source source = svk_memory_source(save.data, save.size);
    svk_memory_sink json = svk_memory_sink_make(&env);
    savekit_result result = {0};
    cost_meter meter = start_meter();
    bool converted = svk_convert_to_json(&env, &source, &json.sink, &result);
    demand_modest_cost(meter);
    if (converted) {
        savekit_bytes text = {json.buffer.data, json.buffer.size};
        json_t *tree = load_tree(game, FIRST_JSON, text, &result);
        if (tree && expected) {
            demand_same(expected, tree, "the converted save loads the same");
        }
        json_decref(tree);
        svk_convert_measure(&env, &source, ignore_size, NULL, &result);
    }
    svk_buffer_free(&env, &json.buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < BINARY_INPUT_HEAD) {
        return 0;
    }
    fuzz_game *game = pick_game(data[BINARY_INPUT_GAME]);
    savekit_bytes save = forge_from(data, size);
    kit_role role = data[BINARY_INPUT_ROLE] % ROLE_COUNT;
    json_t *tree = load_and_resave(game, role, save, NULL);
    if (role == FIRST_JSON) {
        convert(game, save, tree);
    }
    json_decref(tree);
    free(save.data);
    return 0;
}
