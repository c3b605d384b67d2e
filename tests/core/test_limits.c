/* The limits hold alike on save and on load, and hostile files cost little. */
#include "core/harness.h"
#include "core/suites.h"
#include "kit/kit.h"
#include "support/system.h"

typedef struct Link {
    int32_t value;
    struct Link *next;
} Link;

typedef struct Nest {
    struct Nest *inner;
    size_t inner_count;
    struct Nest *only;
} Nest;

typedef struct Hoard {
    uint64_t *coins;
    size_t coin_count;
    char *text;
    Link *chain;
    Nest nest;
    char *extras;
} Hoard;

typedef struct Badge {
    uint64_t id;
    struct Badge *twin;
} Badge;

typedef struct Roster {
    Badge *badges;
    size_t count;
} Roster;

/* clang-format off */
static SAVEKIT_STRUCT(Badge)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_REF(twin, Badge),
SAVEKIT_END

static SAVEKIT_STRUCT(Roster)
    SAVEKIT_LIST_OF(badges, count, Badge),
SAVEKIT_END

static SAVEKIT_STRUCT(Link)
    SAVEKIT_FIELD(value),
SAVEKIT_END

static SAVEKIT_STRUCT(Nest)
    SAVEKIT_LIST_OF(inner, inner_count, Nest), SAVEKIT_POINTER_OF(only, Nest),
SAVEKIT_END

static SAVEKIT_STRUCT(Hoard)
    SAVEKIT_LIST(coins, coin_count), SAVEKIT_FIELD(text), SAVEKIT_LINKED_OF(chain, Link, next),
    SAVEKIT_FIELD_OF(nest, Nest), SAVEKIT_EXTRAS(extras),
SAVEKIT_END
/* clang-format on */

enum { SMALL_STACK = 256 * 1024 };

static savekit *open_limited(savekit_limits limits, int version) {
    savekit_config config = test_config(savekit_type_Hoard(), version);
    config.limits = limits;
    savekit *kit = open_config(&config);
    if (version > 1) {
        savekit_register_migration(kit, 1, keep_tree);
    }
    return kit;
}

/* Whether the state is within the limits, having checked that saving, loading and loading through
 * a step all say the same. */
static bool fits(const Hoard *hoard, savekit_limits limits, const char *setting) {
    savekit_limits roomy = {.depth = 1000};
    savekit_bytes bytes = encode(open_limited(roomy, 1), SAVEKIT_FROM(Hoard, hoard));
    save_without_effect(open_limited(limits, 1), SAVEKIT_FROM(Hoard, hoard));
    savekit_status status = result.status;
    if (status != SAVEKIT_OK) {
        assert_result(SAVEKIT_TOO_BIG, NULL, setting);
    }
    for (int version = 1; version <= (limits.memory ? 1 : 2); version++) {
        savekit *kit = open_limited(limits, version);
        Hoard loaded = {0};
        load_without_effect(kit, bytes, SAVEKIT_INTO(Hoard, &loaded));
        assert_result(status, NULL, status ? setting : NULL);
        savekit_release(kit, SAVEKIT_INTO(Hoard, &loaded));
    }
    return status == SAVEKIT_OK;
}

static uint64_t some_coins[5];
static Link some_links[3] = {{1, &some_links[1]}, {2, &some_links[2]}, {3, NULL}};

static void the_count_limit_is_exact(void **state) {
    (void)state;
    Hoard listed = {.coins = some_coins, .coin_count = 5};
    assert_true(fits(&listed, (savekit_limits){.count = 5}, NULL));
    assert_false(fits(&listed, (savekit_limits){.count = 4}, "limits.count"));
    Hoard linked = {.chain = some_links};
    assert_true(fits(&linked, (savekit_limits){.count = 3}, NULL));
    assert_false(fits(&linked, (savekit_limits){.count = 2}, "limits.count"));
}

static void the_memory_limit_is_the_same_both_ways(void **state) {
    (void)state;
    Nest leaf = {0};
    Hoard hoard = {some_coins, 5, "some text", some_links, {&leaf, 1, &leaf}, "{\"a\": 1}"};
    uint64_t limit = 1;
    while (!fits(&hoard, (savekit_limits){.memory = limit}, "limits.memory")) {
        limit++;
    }
    assert_in_range(limit, sizeof some_coins + sizeof some_links, 600);
}

static void the_file_size_limit_is_exact(void **state) {
    (void)state;
    Hoard hoard = {.text = "some text"};
    size_t size = encode(OPEN(Hoard, 1), SAVEKIT_FROM(Hoard, &hoard)).size;
    assert_true(fits(&hoard, (savekit_limits){.file_size = size}, NULL));
    assert_false(fits(&hoard, (savekit_limits){.file_size = size - 1}, "limits.file_size"));
}

static void the_depth_limit_is_the_same_both_ways(void **state) {
    (void)state;
    Nest nests[4] = {{&nests[1], 1, NULL}, {NULL, 0, &nests[2]}, {&nests[3], 1, NULL}, {0}};
    const Hoard hoards[] = {{.nest = nests[0]}, {.extras = "{\"a\": [[[[[[{}]]]]]]}"}};
    for (size_t i = 0; i < COUNT_OF(hoards); i++) {
        uint32_t limit = 1;
        while (!fits(&hoards[i], (savekit_limits){.depth = limit}, "limits.depth")) {
            limit++;
        }
        assert_in_range(limit, 5, 9);
    }
}

static void state_that_holds_itself_is_too_deep(void **state) {
    (void)state;
    Hoard hoard = {0};
    hoard.nest.only = &hoard.nest;
    assert_save_fails(OPEN(Hoard, 1), SAVEKIT_FROM(Hoard, &hoard), SAVEKIT_TOO_BIG, NULL, "depth");
    assert_contains(result.path, "...only.only");
}

static void endless_brackets_are_refused(void **state) {
    (void)state;
    static const char *const starts[][2] = {
        {"{'mod':", "["}, {"{'coins':", "["}, {"{'nest':", "{'only':"}, {"{'version':", "[{'':"}};
    kit_heap.cap = 8 << 20;
    for (size_t i = 0; i < COUNT_OF(starts) * 2; i++) {
        const char *const *start = starts[i / 2];
        size_t length = strlen(start[0]);
        char *text = memcpy(must_allocate(200002, 8), start[0], length);
        for (int copies = 0; copies < 200000; copies++, length += strlen(start[1])) {
            memcpy(text + length, start[1], strlen(start[1]));
        }
        Hoard hoard = {0};
        savekit *kit = open_limited((savekit_limits){0}, 1 + (int)(i % 2));
        load_without_effect(kit, json_text(text), SAVEKIT_INTO(Hoard, &hoard));
        assert_true(result.status == SAVEKIT_TOO_BIG || result.status == SAVEKIT_DAMAGED);
        assert_null(savekit_parse(kit, json_text(text).data, length, &result));
        assert_result(SAVEKIT_TOO_BIG, NULL, "limits.depth");
        free(text);
    }
}

/* The steps that it takes to index these ids, which is their number if none collide. */
static size_t count_probes(const svk_env *env, const Roster *roster) {
    svk_index index = {0};
    size_t steps = 0;
    assert_true(svk_index_reserve(env, &index, roster->count));
    for (size_t i = 0; i < roster->count; i++) {
        svk_probe probe =
            svk_index_probe(&index, svk_hash(env, &roster->badges[i].id, sizeof(uint64_t)));
        size_t start = probe.at;
        for (size_t other = 0; svk_index_next(&index, &probe, &other);) {
        }
        steps += 1 + ((probe.at - start) & index.mask);
        svk_index_add(&index, &probe, i);
    }
    svk_index_free(env, &index);
    return steps;
}

static void ids_made_to_collide_do_not(void **state) {
    (void)state;
    enum { COUNT = 2000 };
    savekit *kit = OPEN(Roster, 1);
    svk_env unseeded = kit->env;
    unseeded.seed = 0;
    Roster roster = {must_allocate(COUNT, sizeof(Badge)), 0};
    for (uint64_t id = 0; roster.count < COUNT; id += UINT64_C(1) << 32) {
        if (svk_hash(&unseeded, &id, sizeof id) % 4096 < 64) {
            roster.badges[roster.count++] = (Badge){id, roster.badges};
        }
    }
    assert_true(count_probes(&unseeded, &roster) > 500 * COUNT);
    assert_true(count_probes(&kit->env, &roster) < 5 * COUNT);

    Roster loaded = {0};
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Roster, &roster)), SAVEKIT_INTO(Roster, &loaded));
    assert_ptr_equal(loaded.badges[COUNT - 1].twin, loaded.badges);
    savekit_release(kit, SAVEKIT_INTO(Roster, &loaded));
    free(roster.badges);
}

/* 32 MB of zeros make a file of a few kilobytes. */
static void a_compression_bomb_stops_at_the_memory_limit(void **state) {
    (void)state;
    enum { SIZE = 32 << 20 };
    Hoard bombs[] = {{.coins = must_allocate(SIZE, 1), .coin_count = SIZE / 8},
                     {.text = memset(must_allocate(SIZE + 1, 1), 'a', SIZE)}};
    for (size_t i = 0; i < COUNT_OF(bombs); i++) {
        savekit_bytes bytes = encode(OPEN(Hoard, 1), SAVEKIT_FROM(Hoard, &bombs[i]));
        assert_in_range(bytes.size, 1, SIZE / 500);
        for (int version = 1; version <= 2; version++) {
            Hoard hoard = {0};
            kit_heap.cap = kit_heap.bytes + (16 << 20);
            jansson_heap.cap = 64 << 20;
            assert_load_fails(open_limited((savekit_limits){.memory = 1 << 20}, version), bytes,
                              SAVEKIT_INTO(Hoard, &hoard), SAVEKIT_TOO_BIG, NULL, "limits.memory");
            kit_heap.cap = 0;
        }
    }
    free(bombs[0].coins);
    free(bombs[1].text);
}

typedef struct stack_job {
    savekit *saver, *loader;
    const Hoard *from;
    Hoard loaded;
} stack_job;

/* cmocka cannot fail from another thread, so this only records. */
static void save_and_load(void *context) {
    stack_job *job = context;
    savekit_bytes bytes;
    if (savekit_encode(job->saver, SAVEKIT_FROM(Hoard, job->from), &bytes, &result) == SAVEKIT_OK) {
        decode(job->loader, bytes, SAVEKIT_INTO(Hoard, &job->loaded));
        savekit_free(job->saver, bytes.data);
    }
}

static void release_loaded(void *context) {
    stack_job *job = context;
    savekit_release(job->loader, SAVEKIT_INTO(Hoard, &job->loaded));
}

static void a_million_linked_nodes_fit_a_small_stack(void **state) {
    (void)state;
    enum { COUNT = 1000000 };
    Link *links = must_allocate(COUNT, sizeof *links);
    for (int32_t i = 0; i < COUNT; i++) {
        links[i] = (Link){i, i + 1 < COUNT ? &links[i + 1] : NULL};
    }
    stack_job job = {OPEN(Hoard, 1), OPEN(Hoard, 1), &(Hoard){.chain = links}};
    assert_true(system_run_on_stack(SMALL_STACK, save_and_load, &job));
    assert_result(SAVEKIT_OK, NULL, NULL);
    int32_t count = 0;
    for (const Link *link = job.loaded.chain; link && link->value == count; link = link->next) {
        count++;
    }
    assert_int_equal(count, COUNT);
    assert_true(system_run_on_stack(SMALL_STACK, release_loaded, &job));
    free(links);
}

/* Sanitizers and unoptimised builds have far larger frames than a game's would. */
static void the_deepest_state_fits_a_megabyte_of_stack(void **state) {
    (void)state;
    Nest nests[197] = {{0}};
    for (size_t i = 1; i < COUNT_OF(nests); i++) {
        nests[i].only = &nests[i - 1];
    }
    Hoard hoard = {.nest.only = &nests[COUNT_OF(nests) - 1]};
    for (int version = 1; version <= 2; version++) {
        stack_job job = {OPEN(Hoard, 1), open_limited((savekit_limits){0}, version), &hoard};
        assert_true(system_run_on_stack(1 << 20, save_and_load, &job));
        assert_result(SAVEKIT_OK, NULL, NULL);
        assert_states_equal(SAVEKIT_FROM(Hoard, &hoard), &job.loaded);
        release_loaded(&job);
    }
}

int run_limit_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(the_count_limit_is_exact),
        TEST_BOTH_FORMATS(the_memory_limit_is_the_same_both_ways),
        TEST_BOTH_FORMATS(the_file_size_limit_is_exact),
        TEST_BOTH_FORMATS(the_depth_limit_is_the_same_both_ways),
        TEST_BOTH_FORMATS(state_that_holds_itself_is_too_deep),
        TEST(endless_brackets_are_refused),
        TEST_BOTH_FORMATS(ids_made_to_collide_do_not),
        BINARY_TEST(a_compression_bomb_stops_at_the_memory_limit),
        TEST_BOTH_FORMATS(a_million_linked_nodes_fit_a_small_stack),
        TEST_BOTH_FORMATS(the_deepest_state_fits_a_megabyte_of_stack),
    };
    return cmocka_run_group_tests_name("limits", tests, NULL, NULL);
}
