/* Whole saves: summaries, snapshots, rescue files, and what can be done without the game. */
#include "core/harness.h"
#include "core/suites.h"
#include "document/convert.h"
#include "fixtures/world.h"
#include "kit/kit.h"

static const svk_stamp stamp = {.generation = 41, .saved_at = 1700000000123};
static savekit *kit;
static Game *known, game;

static void start(void) {
    kit = open_world(false);
    known = known_game_make(kit, &result);
    game_start(&game);
}

static void finish(void) {
    savekit_release(kit, SAVEKIT_INTO(World, &game.world));
    known_game_free(kit, known);
}

static svk_source source_of(const svk_memory_sink *sink) {
    return svk_memory_source(sink->buffer.data, sink->buffer.size);
}

static savekit_bytes bytes_of(const svk_memory_sink *sink) {
    return (savekit_bytes){sink->buffer.data, sink->buffer.size};
}

static void assert_done(bool done) {
    assert_result(SAVEKIT_OK, NULL, NULL);
    assert_true(done);
}

static svk_memory_sink save_known(svk_mode mode) {
    svk_memory_sink sink = svk_memory_sink_make(&kit->env);
    assert_done(svk_document_save(&kit->model, SAVEKIT_FROM(World, &known->world), mode, &stamp,
                                  &sink.sink, &result));
    return sink;
}

static void load_in_mode(const svk_memory_sink *sink, svk_mode mode) {
    svk_source source = source_of(sink);
    svk_header header;
    assert_done(svk_document_load(&kit->model, &source, SAVEKIT_REPLACE(World, &game.world), mode,
                                  &header, &result));
    assert_int_equal(result.saved_at, stamp.saved_at);
}

static void a_summary_is_just_the_marked_fields(void **state) {
    (void)state;
    start();
    svk_memory_sink save = save_known(SVK_STRICT);
    load_in_mode(&save, SVK_SUMMARY);
    assert_string_equal(game.world.title, known->world.title);
    assert_int_equal(game.world.thumbnail_size, known->world.thumbnail_size);
    assert_true(!game.world.hardcore && !game.world.items && !game.world.extras);
    assert_int_equal(savekit_area_count(&game.world.areas), 0);

    World blank;
    svk_source source = source_of(&save);
    svk_header header;
    memset(&blank, 0x5A, sizeof blank);
    assert_done(svk_document_load(&kit->model, &source, SAVEKIT_INTO(World, &blank), SVK_SUMMARY,
                                  &header, &result));
    assert_true(!blank.props && !blank.prop_count);
    savekit_release(kit, SAVEKIT_INTO(World, &blank));
    svk_buffer_free(&kit->env, &save.buffer);
    finish();
}

static void a_snapshot_writes_what_a_save_would(void **state) {
    (void)state;
    start();
    svk_memory_sink direct = save_known(SVK_STRICT);
    svk_memory_sink later = svk_memory_sink_make(&kit->env);
    svk_snapshot snapshot = {0};
    assert_done(svk_snapshot_take(&kit->model, SAVEKIT_FROM(World, &known->world), SVK_STRICT,
                                  &snapshot, &result));
    finish();
    assert_done(svk_snapshot_write(&kit->env, &snapshot, &stamp, &later.sink, NULL, &result));
    assert_int_equal(later.buffer.size, direct.buffer.size);
    assert_memory_equal(later.buffer.data, direct.buffer.data, direct.buffer.size);
    svk_snapshot_free(&kit->env, &snapshot);
    svk_buffer_free(&kit->env, &direct.buffer);
    svk_buffer_free(&kit->env, &later.buffer);
}

static void a_rescue_keeps_all_that_it_can_of_a_broken_state(void **state) {
    (void)state;
    start();
    static const Species stray = {2};
    static Actor stranger;
    World *world = &known->world;
    world->score = -1;
    memset(world->title, 'x', sizeof world->title);
    world->facing = (Facing)3;
    world->effects = HASTED | 2;
    world->pet = &stray;
    world->leader = &stranger;
    world->actors[1].id = world->actors[0].id;
    world->recent_count = 9;
    world->paths[1].count = -1;
    world->thumbnail = NULL;
    world->stats[2].name = world->stats[0].name;

    world->extras = "{";
    svk_memory_sink save = save_known(SVK_RELAXED);
    load_in_mode(&save, SVK_RELAXED);
    world = &game.world;
    assert_int_equal(world->score, -1);
    assert_memory_equal(world->title, known->world.title, sizeof world->title);
    assert_int_equal(world->facing, 3);
    assert_int_equal(world->effects, HASTED | 2);
    assert_true(!world->pet && !world->leader && !world->extras && !world->thumbnail_size);
    assert_int_equal(world->recent_count, COUNT_OF(world->recent));
    assert_string_equal(world->items[2].as.words, "Xyzzy");
    assert_int_equal(savekit_area_count(&world->areas), 3);
    svk_buffer_free(&kit->env, &save.buffer);
    finish();
}

static void a_restamped_save_is_intact_and_the_same(void **state) {
    (void)state;
    start();
    svk_memory_sink save = save_known(SVK_STRICT);
    svk_memory_sink copy = svk_memory_sink_make(&kit->env);
    svk_source source = source_of(&save);
    svk_stamp later = {.generation = UINT64_C(1) << 40, .saved_at = 5};
    svk_header header;
    assert_done(svk_document_restamp(&kit->env, NULL, &source, &later, &copy.sink, &result));
    assert_done(svk_document_peek(&kit->env, NULL, &source, &header, &result));
    assert_true(header.format == test_format && header.version == 1);
    assert_int_equal(header.stamp.generation, stamp.generation);
    source = source_of(&copy);
    assert_done(svk_document_verify(&kit->env, NULL, &source, &header, &result));
    assert_true(header.intact && header.stamp.generation == UINT64_C(1) << 40 &&
                header.stamp.saved_at == 5);
    assert_loads(kit, bytes_of(&copy), SAVEKIT_INTO(World, &game.world));
    assert_states_equal(SAVEKIT_FROM(World, &known->world), &game.world);

    source.size -= 30;
    assert_false(svk_document_peek(&kit->env, NULL, &source, &header, &result));
    assert_false(svk_document_verify(&kit->env, NULL, &source, &header, &result));
    assert_result(SAVEKIT_DAMAGED, NULL, "cut short");
    svk_buffer_free(&kit->env, &save.buffer);
    svk_buffer_free(&kit->env, &copy.buffer);
    finish();
}

static void restamping_does_not_make_an_edited_file_intact(void **state) {
    (void)state;
    static const char *const files[] = {
        "{}",
        "\xEF\xBB\xBF// mine\n{'score': 3,}",
        "{'score': 3, 'version': 1, '$savekit': {'format': 1}, '$checksum': '0'}",
    };
    start();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        savekit_bytes text = json_text(files[i]);
        svk_source source = svk_memory_source(text.data, text.size);
        svk_memory_sink copy = svk_memory_sink_make(&kit->env);
        svk_header header;
        assert_done(
            svk_document_restamp(&kit->env, "version", &source, &stamp, &copy.sink, &result));
        source = source_of(&copy);
        assert_done(svk_document_verify(&kit->env, "version", &source, &header, &result));
        assert_true(!header.intact && header.stamp.generation == stamp.generation);
        load_in_mode(&copy, SVK_STRICT);
        assert_int_equal(game.world.score, i ? 3 : 0);
        svk_buffer_free(&kit->env, &copy.buffer);
    }
    finish();
}

static void add_size(void *total, svk_text key, uint64_t size) {
    assert_true(size > 0 || key.length > 0);
    *(uint64_t *)total += size;
}

static void a_binary_save_converts_to_the_games_own_json_and_back(void **state) {
    (void)state;
    start();
    const svk_env *env = &kit->env;
    svk_memory_sink saves[] = {save_known(SVK_STRICT), svk_memory_sink_make(env),
                               svk_memory_sink_make(env), svk_memory_sink_make(env)};
    svk_source binary = source_of(&saves[0]);
    assert_done(svk_convert_to_json(env, &binary, &saves[1].sink, &result));
    kit->model.format = SAVEKIT_JSON;
    saves[2] = save_known(SVK_STRICT);
    assert_int_equal(saves[1].buffer.size, saves[2].buffer.size);
    assert_memory_equal(saves[1].buffer.data, saves[2].buffer.data, saves[2].buffer.size);

    svk_plan plan;
    svk_source json = source_of(&saves[1]);
    assert_done(svk_convert_read_plan(env, &binary, &plan, &result));
    assert_done(svk_convert_to_binary(&json, &plan, NULL, &saves[3].sink, &result));
    svk_plan_free(&plan);
    load_in_mode(&saves[3], SVK_STRICT);
    assert_states_equal(SAVEKIT_FROM(World, &known->world), &game.world);

    uint64_t total = 0;
    assert_done(svk_convert_measure(env, &binary, add_size, &total, &result));
    assert_in_range(total, 500, saves[1].buffer.size);
    for (size_t i = 0; i < COUNT_OF(saves); i++) {
        svk_buffer_free(env, &saves[i].buffer);
    }
    finish();
}

int run_document_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_summary_is_just_the_marked_fields),
        TEST_BOTH_FORMATS(a_snapshot_writes_what_a_save_would),
        TEST_BOTH_FORMATS(a_rescue_keeps_all_that_it_can_of_a_broken_state),
        TEST_BOTH_FORMATS(a_restamped_save_is_intact_and_the_same),
        TEST(restamping_does_not_make_an_edited_file_intact),
        BINARY_TEST(a_binary_save_converts_to_the_games_own_json_and_back),
    };
    return cmocka_run_group_tests_name("document", tests, NULL, NULL);
}
