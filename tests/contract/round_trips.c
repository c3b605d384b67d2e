/* Binary -> JSON -> binary, laid out like the original and from the exported schema. */
#include "release.h"
#include "schema_check.h"

#include "binary/schema.h"
#include "contract/contract.h"
#include "document/convert.h"
#include "fixtures/world.h"
#include "json/envelope.h"

#define assert_done(call, result) assert_ok((call) ? SAVEKIT_OK : (result)->status, result)

static svk_buffer as_json(const svk_env *env, const svk_source *binary) {
    savekit_result result = {0};
    svk_memory_sink text = svk_memory_sink_make(env);
    assert_done(svk_convert_to_json(env, binary, &text.sink, &result), &result);
    return text.buffer;
}

/* The new binary save, whose JSON has been found to be the original's, byte for byte. */
static svk_buffer there_and_back(savekit *kit, savekit_bytes save, bool by_schema) {
    const svk_env *env = &kit->env;
    savekit_result result = {0};
    svk_source original = svk_memory_source(save.data, save.size);
    svk_plan plan;
    if (by_schema) {
        svk_contract contract;
        assert_done(svk_contract_of_kit(&contract, kit, &result) &&
                        svk_binary_plan_of(&contract.model, &plan, &result),
                    &result);
        svk_contract_close(&contract);
    } else {
        assert_done(svk_convert_read_plan(env, &original, &plan, &result), &result);
    }
    svk_buffer first = as_json(env, &original);
    svk_source text = svk_memory_source(first.data, first.size);
    svk_memory_sink again = svk_memory_sink_make(env);
    assert_done(svk_convert_to_binary(&text, &plan, NULL, &again.sink, &result), &result);
    svk_source binary = svk_memory_source(again.buffer.data, again.buffer.size);
    svk_buffer second = as_json(env, &binary);
    /* Equal lists may or may not share an entry in the header's table of places. */
    const char *body = by_schema ? memchr(first.data + 2, '\n', first.size - 2) : first.data;
    size_t size = first.size - (size_t)(body - first.data);
    assert_true(size <= second.size && (by_schema || size == second.size));
    assert_memory_equal(body, second.data + second.size - size, size - SVK_JSON_TAIL);
    svk_buffer_free(env, &first);
    svk_buffer_free(env, &second);
    svk_plan_free(&plan);
    return again.buffer;
}

void random_saves_survive_conversion(void **state) {
    (void)state;
    table_draft *draft = must_allocate(1, sizeof *draft);
    for (uint64_t seed = 0; seed < random_seed_count(150); seed++) {
        random_source random = {seed};
        draft_make(draft, &random, 1 + seed % 8);
        release game = release_make(draft, 1, SAVEKIT_BINARY);
        const savekit_type *type = game.tables->root;
        random_state saved = random_state_make(type, seed, seed % 50 ? 60 : 3000);
        savekit_result result;
        savekit_bytes save;
        assert_ok(savekit_encode(game.kit, savekit_source_(type, saved.root), &save, &result),
                  &result);
        for (int by_schema = 0; by_schema < 2; by_schema++) {
            svk_buffer again = there_and_back(game.kit, save, by_schema);
            random_state loaded = random_state_make(type, 0, 0);
            savekit_target target = savekit_target_(type, loaded.root, false);
            assert_ok(savekit_decode(game.kit, again.data, again.size, target, &result), &result);
            difference found;
            if (!states_equal(type, saved.root, loaded.root, &found)) {
                fail_msg("seed %lu: %s", (unsigned long)seed, found.text);
            }
            savekit_release(game.kit, target);
            random_state_free(&loaded);
            savekit_free(game.kit, again.data);
        }
        savekit_free(game.kit, save.data);
        random_state_free(&saved);
        release_free(&game);
    }
    free(draft);
}

/* With its areas in each format. */
void the_world_survives_conversion(void **state) {
    (void)state;
    savekit_result result;
    savekit_config configs[] = {world_config(SAVEKIT_JSON), world_config(SAVEKIT_BINARY)};
    savekit *kits[] = {world_open(&configs[0], &result), world_open(&configs[1], &result)};
    savekit *kit = kits[1];
    for (int round = 0; round < 4; round++) {
        Game *known = known_game_make(kits[round / 2], &result);
        assert_non_null(known);
        savekit_bytes save;
        assert_ok(savekit_encode(kit, SAVEKIT_FROM(World, &known->world), &save, &result), &result);
        svk_buffer again = there_and_back(kit, save, round % 2);
        Game game;
        game_start(&game);
        assert_ok(
            savekit_decode(kit, again.data, again.size, SAVEKIT_INTO(World, &game.world), &result),
            &result);
        difference found;
        if (!world_is_known(kit, &game.world, &found)) {
            fail_msg("%s", found.text);
        }
        savekit_release(kit, SAVEKIT_INTO(World, &game.world));
        savekit_free(kit, again.data);
        savekit_free(kit, save.data);
        known_game_free(kits[round / 2], known);
    }
    savekit_close(kits[0]);
    savekit_close(kits[1]);
}
