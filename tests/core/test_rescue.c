/* The rescue file: the values that it gives back, its reason, and its areas. */
#include "core/harness.h"
#include "core/suites.h"
#include "document/convert.h"
#include "kit/kit.h"

typedef int Hue;
typedef uint8_t Size;
typedef int64_t Seal;
typedef uint64_t Traits;
typedef int Breed;

enum { RED, GREEN, FIRST_NAMELESS };

typedef struct Pair {
    Hue hue;
    char word[4];
} Pair;

typedef struct Label {
    char word[4];
    Hue hue;
} Label;

typedef struct Spell {
    Hue school;
    int power;
} Spell;

typedef struct Pet {
    char name[8];
} Pet;

typedef struct Flag {
    Hue hue;
} Flag;

/* It has no pointers into the heap and its tests zero it first, so memcmp can compare two. */
typedef struct Zoo {
    Hue hue, corners[3], many[1500], maybe;
    int many_count;
    bool has_maybe;
    Size size;
    Seal seal;
    Traits traits;
    char name[8], motto[20], essay[40];
    Pair pair, by_hue[3];
    Label by_word[3];
    int by_hue_count, by_word_count;
    Spell spells[3];
    Pet pets[2], *favourite;
    Flag flags[2], *flown;
    int clamped;
} Zoo;

typedef struct Cage {
    int hp;
    Hue hue;
    char name[4];
} Cage;

typedef struct BiggerCage {
    int hp, bars;
} BiggerCage;

typedef struct Park {
    int day;
    savekit_areas areas;
} Park;

typedef const Breed *BreedPointer;
typedef struct Kennel {
    BreedPointer hue;
} Kennel;
static const Breed collie = 1;

/* clang-format off */
static SAVEKIT_ENUM(Hue) SAVEKIT_NAME(RED, "red"), SAVEKIT_NAME(GREEN, "green"), SAVEKIT_END
static SAVEKIT_ENUM(Size) SAVEKIT_NAME(0, "small"), SAVEKIT_NAME(9, "large"), SAVEKIT_END
static SAVEKIT_ENUM(Seal) SAVEKIT_NAME(0, "none"), SAVEKIT_END
static SAVEKIT_FLAGS(Traits) SAVEKIT_NAME(4, "tame"), SAVEKIT_NAME(1, "shy"), SAVEKIT_END
static SAVEKIT_TUPLE(Pair) SAVEKIT_FIELD_OF(hue, Hue), SAVEKIT_FIELD(word), SAVEKIT_END
static SAVEKIT_STRUCT(Label) SAVEKIT_FIELD(word), SAVEKIT_FIELD_OF(hue, Hue), SAVEKIT_END
static SAVEKIT_STRUCT(Pet) SAVEKIT_FIELD(name, SAVEKIT_ID), SAVEKIT_END
static SAVEKIT_STRUCT(Flag) SAVEKIT_FIELD_OF(hue, Hue, SAVEKIT_ID), SAVEKIT_END

static SAVEKIT_STRUCT(Spell)
    SAVEKIT_FIELD_OF(school, Hue),
    SAVEKIT_FIELD(power, SAVEKIT_WHEN(school, RED)),
SAVEKIT_END

static SAVEKIT_STRUCT(Zoo)
    SAVEKIT_FIELD_OF(hue, Hue),
    SAVEKIT_ARRAY_OF(corners, Hue),
    SAVEKIT_LIST_OF(many, many_count, Hue),
    SAVEKIT_OPTIONAL_OF(maybe, has_maybe, Hue),
    SAVEKIT_FIELD_OF(size, Size),
    SAVEKIT_FIELD_OF(seal, Seal),
    SAVEKIT_FIELD_OF(traits, Traits),
    SAVEKIT_FIELD(name), SAVEKIT_FIELD(motto), SAVEKIT_FIELD(essay),
    SAVEKIT_FIELD_OF(pair, Pair),
    SAVEKIT_MAP_OF(by_hue, by_hue_count, Pair),
    SAVEKIT_MAP_OF(by_word, by_word_count, Label),
    SAVEKIT_ARRAY_OF(spells, Spell),
    SAVEKIT_ARRAY_OF(pets, Pet), SAVEKIT_REF(favourite, Pet),
    SAVEKIT_ARRAY_OF(flags, Flag), SAVEKIT_REF(flown, Flag),
    SAVEKIT_FIELD(clamped, SAVEKIT_RANGE(0, 9), SAVEKIT_CLAMP),
SAVEKIT_END

static SAVEKIT_STRUCT(Cage)
    SAVEKIT_FIELD(hp, SAVEKIT_RANGE(0, 100)), SAVEKIT_FIELD_OF(hue, Hue), SAVEKIT_FIELD(name),
SAVEKIT_END

static SAVEKIT_STRUCT(BiggerCage) SAVEKIT_FIELD(hp), SAVEKIT_FIELD(bars), SAVEKIT_END
static SAVEKIT_STRUCT(Park) SAVEKIT_FIELD(day, SAVEKIT_MIN(0)), SAVEKIT_AREAS(areas), SAVEKIT_END
static SAVEKIT_CONSTANTS(BreedPointer) SAVEKIT_CONSTANT(&collie, "collie"), SAVEKIT_END
static SAVEKIT_STRUCT(Kennel) SAVEKIT_FIELD_OF(hue, BreedPointer), SAVEKIT_END
/* clang-format on */

static savekit_storage *storage;
static Zoo zoo, back;
static Park park;
static Cage cage;
static const char *complaint; /* If set, the validators refuse a cage with 13 hp, and any Flag. */

static int start_with_storage(void **state, savekit_format format) {
    storage = savekit_memory_storage_open(NULL);
    complaint = NULL;
    park = (Park){0};
    return format == SAVEKIT_JSON ? start_json_test(state) : start_binary_test(state);
}

static int start_json(void **state) {
    return start_with_storage(state, SAVEKIT_JSON);
}

static int start_binary(void **state) {
    return start_with_storage(state, SAVEKIT_BINARY);
}

static int finish(void **state) {
    int outcome = finish_test(state);
    savekit_memory_storage_close(storage);
    return outcome;
}

/* clang-format off */
#define RESCUE_TEST(test) \
    {#test " (JSON)", test, start_json, finish, NULL}, \
    {#test " (binary)", test, start_binary, finish, NULL}
/* clang-format on */

static bool check_flag(const void *state, void *user, savekit_result *outcome) {
    (void)state;
    (void)user;
    return !complaint || savekit_fail(outcome, "%s", complaint);
}

static savekit *open_stored(const savekit_type *type, int version) {
    savekit_config config = test_config(type, version);
    config.storage = storage;
    config.validate = type == savekit_type_Flag() ? check_flag : NULL;
    return open_config(&config);
}

static void rescue(savekit *kit, savekit_source state) {
    assert_status(savekit_save(kit, "s", state, &result), SAVEKIT_INVALID, &result);
    assert_true(result.rescued);
}

static void load_rescue(savekit *kit, savekit_target state) {
    assert_ok(savekit_load_rescue(kit, "s", state, &result), &result);
}

static const char *rescue_file(void) {
    return test_format == SAVEKIT_JSON ? "s.json.rescue" : "s.sav.rescue";
}

/* The bytes last until the next call. */
static savekit_bytes read_rescue_file(void) {
    static char bytes[1 << 16];
    uint64_t size = 0;
    assert_int_equal(storage->measure(rescue_file(), &size, storage->user), SAVEKIT_OK);
    assert_in_range(size, 1, sizeof bytes - 1);
    assert_int_equal(storage->read(rescue_file(), 0, bytes, (size_t)size, storage->user), 0);
    bytes[size] = '\0';
    return (savekit_bytes){bytes, (size_t)size};
}

static bool load_relaxed(savekit *kit, svk_source source, savekit_target state) {
    svk_header header;
    result = (savekit_result){0};
    return svk_document_load(&kit->model, &source, state, SVK_RELAXED, &header, &result);
}

/* Counting from now. */
static void refuse_allocation(size_t nth) {
    kit_heap.fail_at = kit_heap.requests + nth;
    kit_heap.refusals = 0;
}

/* ---- Values ---- */

static void make_sound_zoo(void) {
    memset(&zoo, 0, sizeof zoo);
    zoo.pets[1].name[0] = 'b';
    zoo.flags[1].hue = GREEN;
    zoo.favourite = &zoo.pets[1];
    zoo.flown = &zoo.flags[1];
}

static Hue random_hue(random_source *random) {
    static const Hue hues[] = {RED, GREEN, FIRST_NAMELESS, 7, -1, INT32_MIN, INT32_MAX};
    return RANDOM_PICK(random, hues);
}

/* Half of the time it fills the array. */
static void random_chars(random_source *random, char *text, size_t capacity) {
    size_t length = random_one_in(random, 2) ? capacity : random_below(random, capacity);
    memset(text, 'c' + (int)random_below(random, 20), length);
}

static void make_broken_zoo(uint64_t seed) {
    random_source random = {seed};
    make_sound_zoo();
    zoo.hue = 7;
    zoo.many_count = (int)random_below(&random, COUNT_OF(zoo.many));
    for (int i = 0; i < zoo.many_count; i++) {
        zoo.many[i] = i % 9 ? random_hue(&random) : i;
    }
    zoo.has_maybe = true;
    zoo.maybe = random_hue(&random);
    zoo.size = (Size)random_next(&random);
    zoo.seal = seed == 1 ? INT64_MIN : (Seal)random_next(&random);
    zoo.traits = seed == 1 ? UINT64_MAX : random_next(&random);
    random_chars(&random, zoo.name, sizeof zoo.name);
    random_chars(&random, zoo.motto, sizeof zoo.motto);
    random_chars(&random, zoo.essay, sizeof zoo.essay);
    zoo.pair.hue = random_hue(&random);
    random_chars(&random, zoo.pair.word, sizeof zoo.pair.word);
    zoo.by_hue_count = zoo.by_word_count = 3;
    for (int i = 0; i < 3; i++) {
        zoo.corners[i] = random_hue(&random);
        zoo.by_hue[i].hue = -i;
        random_chars(&random, zoo.by_hue[i].word, sizeof zoo.by_hue[i].word);
        zoo.by_word[i] = (Label){{'k', 'e', 'y', (char)('1' + i)}, random_hue(&random)};
        Hue school = random_hue(&random);
        zoo.spells[i] = (Spell){school, school == RED ? 5 + i : 0};
    }
    memmove(zoo.pets[0].name, "STARTAN2", 8);
    memmove(zoo.pets[1].name, "STARTAN3", 8);
    zoo.flags[0].hue = -8;
    zoo.flags[1].hue = 8;
}

static void assert_zoo_came_back(void) {
    assert_ptr_equal(back.favourite, &back.pets[1]);
    assert_ptr_equal(back.flown, &back.flags[1]);
    back.favourite = zoo.favourite;
    back.flown = zoo.flown;
    assert_memory_equal(&back, &zoo, sizeof zoo);
    memset(&back, 0, sizeof back);
}

static void refused_values_come_back_with_or_without_steps(void **state) {
    (void)state;
    savekit *kits[] = {open_stored(savekit_type_Zoo(), 1), open_stored(savekit_type_Zoo(), 2),
                       open_stored(savekit_type_Zoo(), 2)};
    savekit_register_migration(kits[1], 1, keep_tree);
    savekit_register_list_migration(kits[2], 1, "spells", keep_tree);
    for (uint64_t seed = random_seed_count(30); seed > 0; seed--) {
        make_broken_zoo(seed);
        rescue(kits[0], SAVEKIT_FROM(Zoo, &zoo));
        for (size_t i = 0; i < COUNT_OF(kits); i++) {
            load_rescue(kits[i], SAVEKIT_INTO(Zoo, &back));
            assert_zoo_came_back();
        }
    }
}

static void names_stay_names_and_clamps_still_clamp(void **state) {
    (void)state;
    json_t *tree = NULL;
    savekit_config config = test_config(savekit_type_Zoo(), 2);
    config.storage = storage;
    config.user = &tree;
    savekit *later = open_config(&config);
    savekit_register_migration(later, 1, capture_tree);
    make_sound_zoo();
    zoo.corners[1] = -3;
    zoo.traits = 4 | 2;
    zoo.spells[0] = (Spell){7, 99};
    zoo.clamped = 50;
    rescue(open_stored(savekit_type_Zoo(), 1), SAVEKIT_FROM(Zoo, &zoo));
    load_rescue(later, SAVEKIT_INTO(Zoo, &back));
    assert_tree_is(json_object_get(tree, "corners"), "['red', '<unnamed -3>', 'red']");
    assert_tree_is(json_object_get(tree, "traits"), "['tame', '<unnamed 2>']");
    zoo.spells[0].power = 0;
    zoo.clamped = 9;
    assert_zoo_came_back();
    json_decref(tree);
}

static void an_ordinary_load_refuses_each_rescued_value(void **state) {
    (void)state;
    savekit *kit = open_stored(savekit_type_Zoo(), 1);
    savekit *later = open_stored(savekit_type_Zoo(), 2);
    savekit_register_migration(later, 1, keep_tree);
    const struct {
        void *member;
        size_t size;
        const char *path;
    } faults[] = {{&zoo.hue, 1, "hue"},
                  {&zoo.traits, 1, "traits"},
                  {&zoo.spells[1].school, 1, "spells[1].school"},
                  {zoo.name, sizeof zoo.name, "name"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        make_sound_zoo();
        memset(faults[i].member, 'x', faults[i].size);
        rescue(kit, SAVEKIT_FROM(Zoo, &zoo));
        savekit_target target = SAVEKIT_INTO(Zoo, &back);
        assert_load_fails(kit, read_rescue_file(), target, SAVEKIT_INVALID, faults[i].path, NULL);
        assert_load_fails(later, read_rescue_file(), target, SAVEKIT_INVALID, faults[i].path, NULL);
    }
}

static void only_a_well_formed_number_that_fits_stands_for_a_name(void **state) {
    (void)state;
    static const char *const texts[] = {"{'hue': 7}",
                                        "{'hue': '<unnamed >'}",
                                        "{'hue': '<unnamed 7'}",
                                        "{'hue': '<unnamed 7>>'}",
                                        "{'hue': '<unnamed 7.5>'}",
                                        "{'hue': '<unnamed 4294967296>'}",
                                        "{'hue': '<unnamed -2147483649>'}",
                                        "{'hue': '<unnamed 1000000000000000000000000000000>'}",
                                        "{'hue': 'mauve'}",
                                        "{'name': 'longer'}"};
    savekit *kit = OPEN(Cage, 1);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        savekit_bytes text = json_text(texts[i]);
        assert_false(
            load_relaxed(kit, svk_memory_source(text.data, text.size), SAVEKIT_INTO(Cage, &cage)));
        assert_result(SAVEKIT_INVALID, NULL, NULL);
    }
}

static void a_number_never_becomes_a_pointer(void **state) {
    (void)state;
    Flag flag = {4096};
    Kennel kennel = {NULL};
    rescue(open_stored(savekit_type_Flag(), 1), SAVEKIT_FROM(Flag, &flag));
    savekit_load_rescue(open_stored(savekit_type_Kennel(), 1), "s", SAVEKIT_INTO(Kennel, &kennel),
                        &result);
    assert_result(SAVEKIT_INVALID, "hue", "unknown name");
}

static void a_rescue_file_converts_to_the_other_format(void **state) {
    (void)state;
    savekit *kit = open_stored(savekit_type_Zoo(), 1);
    savekit_config config = test_config(savekit_type_Zoo(), 1);
    config.format = SAVEKIT_BINARY;
    make_sound_zoo();
    savekit_bytes like = encode(open_config(&config), SAVEKIT_FROM(Zoo, &zoo));
    svk_source source = svk_memory_source(like.data, like.size);
    svk_plan plan;
    assert_true(svk_convert_read_plan(&kit->env, &source, &plan, &result));

    make_broken_zoo(1);
    zoo.by_hue[2].hue = zoo.by_hue[1].hue;
    rescue(kit, SAVEKIT_FROM(Zoo, &zoo));
    savekit_bytes file = read_rescue_file();
    source = svk_memory_source(file.data, file.size);
    svk_memory_sink other = svk_memory_sink_make(&kit->env);
    result = (savekit_result){0};
    bool converted = test_format == SAVEKIT_JSON
                         ? svk_convert_to_binary(&source, &plan, NULL, &other.sink, &result)
                         : svk_convert_to_json(&kit->env, &source, &other.sink, &result);
    assert_result(SAVEKIT_OK, NULL, NULL);
    assert_true(converted);
    source = svk_memory_source(other.buffer.data, other.buffer.size);
    assert_true(load_relaxed(kit, source, SAVEKIT_INTO(Zoo, &back)));
    assert_result(SAVEKIT_OK, NULL, "pets[0].name: the text fills its array");
    assert_zoo_came_back();
    svk_buffer_free(&kit->env, &other.buffer);
    svk_plan_free(&plan);
}

static void a_rescue_survives_any_failed_allocation(void **state) {
    (void)state;
    savekit *kit = open_stored(savekit_type_Zoo(), 1);
    make_broken_zoo(2);
    for (size_t nth = 1, refusals = 1; refusals; nth++) {
        refuse_allocation(nth);
        savekit_save(kit, "s", SAVEKIT_FROM(Zoo, &zoo), &result);
        refusals = kit_heap.refusals;
        kit_heap.fail_at = 0;
        assert_true(result.rescued || refusals);
        if (result.rescued) {
            load_rescue(kit, SAVEKIT_INTO(Zoo, &back));
            assert_zoo_came_back();
        }
    }
}

static void the_reason_is_recorded_in_whole_printable_characters(void **state) {
    (void)state;
    savekit *kit = open_stored(savekit_type_Flag(), 1);
    char accents[401] = "";
    for (size_t i = 0; i < 400; i += 2) {
        accents[i] = '\xC3';
        accents[i + 1] = '\xA9';
    }
    const char *reasons[][2] = {
        {"two\nlines", "two\\x0Alines"}, {"", "the state was refused"}, {accents, accents + 146}};
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        Flag flag = {RED};
        complaint = reasons[i][0];
        rescue(kit, SAVEKIT_FROM(Flag, &flag));
        load_rescue(kit, SAVEKIT_INTO(Flag, &flag));
        assert_string_equal(result.message, reasons[i][1]);
    }
}

/* ---- Areas ---- */

static bool check_cage(const void *state, void *user, savekit_result *outcome) {
    return ((const Cage *)state)->hp != 13 || check_flag(state, user, outcome);
}

static savekit *open_park(const savekit_type *cage_type, int cage_version) {
    savekit *kit = open_stored(savekit_type_Park(), 1);
    savekit_config config = savekit_config_(cage_type, cage_version, NULL);
    config.validate = cage_type == savekit_type_Cage() ? check_cage : NULL;
    assert_non_null(savekit_add_area_type(kit, "cage", &config, &result));
    return kit;
}

static savekit_status put_cage(savekit *kit, const char *name) {
    Cage sound = {1, GREEN, "ok"};
    return savekit_area_put(kit, &park.areas, name, SAVEKIT_FROM(Cage, &sound), &result);
}

static savekit_status get_cage(savekit *kit, const char *name) {
    return savekit_area_get(kit, &park.areas, name, SAVEKIT_INTO(Cage, &cage), &result);
}

static savekit_status enter_cage(savekit *kit, const char *name) {
    return savekit_area_enter(kit, &park.areas, name, SAVEKIT_INTO(Cage, &cage), &result);
}

/* Leaves `park` as the rescue file gives it: "north" is sound, and "south" is as given. */
static void rescue_park(savekit *kit, Cage south) {
    savekit_release(kit, SAVEKIT_INTO(Park, &park));
    assert_ok(put_cage(kit, "north"), &result);
    assert_int_equal(enter_cage(kit, "south"), SAVEKIT_EMPTY);
    cage = south;
    rescue(kit, SAVEKIT_FROM(Park, &park));
    load_rescue(kit, SAVEKIT_REPLACE(Park, &park));
}

/* Also ends the test's use of `park`. */
static void assert_park_saves_and_loads(savekit *kit) {
    assert_ok(savekit_save(kit, "s", SAVEKIT_FROM(Park, &park), &result), &result);
    assert_ok(savekit_load(kit, "s", SAVEKIT_REPLACE(Park, &park), &result), &result);
    for (size_t i = 0; i < savekit_area_count(&park.areas); i++) {
        assert_ok(get_cage(kit, savekit_area_name(&park.areas, i)), &result);
    }
    savekit_release(kit, SAVEKIT_INTO(Park, &park));
}

static void a_refused_area_does_not_save_until_it_is_repaired(void **state) {
    (void)state;
    static const Cage refused[] = {
        {101, RED, ""}, {1, 7, ""}, {1, RED, {'f', 'u', 'l', 'l'}}, {13, RED, ""}};
    static const char *const paths[] = {"areas.south.hp", "areas.south.hue", "areas.south.name",
                                        "areas.south"};
    savekit *kit = open_park(savekit_type_Cage(), 1);
    complaint = "unlucky";
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        rescue_park(kit, refused[i]);
        assert_save_fails(kit, SAVEKIT_FROM(Park, &park), SAVEKIT_INVALID, paths[i], NULL);
        savekit_save_background(kit, "s", SAVEKIT_FROM(Park, &park), &result);
        assert_result(SAVEKIT_INVALID, paths[i], NULL);
        rescue(kit, SAVEKIT_FROM(Park, &park));
        load_rescue(kit, SAVEKIT_REPLACE(Park, &park));
        assert_result(SAVEKIT_OK, NULL, paths[i]);
        assert_ok(get_cage(kit, "south"), &result);
        assert_memory_equal(&cage, &refused[i], sizeof cage);
        assert_save_fails(kit, SAVEKIT_FROM(Park, &park), SAVEKIT_INVALID, paths[i], NULL);
        if (i == 0) {
            assert_ok(put_cage(kit, "south"), &result);
        } else if (i == 1) {
            assert_ok(savekit_area_remove(kit, &park.areas, "south", &result), &result);
        } else {
            assert_ok(enter_cage(kit, "south"), &result);
            assert_memory_equal(&cage, &refused[i], sizeof cage);
            assert_save_fails(kit, SAVEKIT_FROM(Park, &park), SAVEKIT_INVALID, paths[i], NULL);
            cage = (Cage){0};
        }
        assert_park_saves_and_loads(kit);
    }
}

static void sound_areas_of_a_rescued_state_save(void **state) {
    (void)state;
    savekit *kit = open_park(savekit_type_Cage(), 1);
    park.day = -1;
    rescue_park(kit, (Cage){0});
    park.day = 1;
    /* Areas that a kit cannot read are carried along, as in any other state. */
    (void)encode(open_park(savekit_type_Cage(), 2), SAVEKIT_FROM(Park, &park));
    (void)encode(OPEN(Park, 1), SAVEKIT_FROM(Park, &park));
    assert_park_saves_and_loads(kit);
}

static void a_restored_rescue_file_loads_only_if_its_areas_do(void **state) {
    (void)state;
    savekit *kit = open_park(savekit_type_Cage(), 1);
    complaint = "unlucky";
    rescue_park(kit, (Cage){.hp = 13});
    savekit_restore(kit, "s", rescue_file(), &result);
    assert_result(SAVEKIT_INVALID, "areas.south", "unlucky");
    complaint = NULL;
    assert_ok(savekit_restore(kit, "s", rescue_file(), &result), &result);
    complaint = "unlucky";
    savekit_load(kit, "s", SAVEKIT_REPLACE(Park, &park), &result);
    assert_result(SAVEKIT_INVALID, "areas.south", "unlucky");
    complaint = NULL;
    assert_ok(savekit_load(kit, "s", SAVEKIT_REPLACE(Park, &park), &result), &result);
    assert_string_equal(result.message, "");
    assert_park_saves_and_loads(kit);
}

static void no_failed_allocation_lets_a_refused_area_through(void **state) {
    (void)state;
    savekit *kit = open_park(savekit_type_Cage(), 1);
    rescue_park(kit, (Cage){.hue = 7});
    for (size_t nth = 1, refusals = 1; refusals; nth++) {
        refuse_allocation(nth);
        save_without_effect(kit, SAVEKIT_FROM(Park, &park));
        refusals = kit_heap.refusals;
        assert_true(result.status == SAVEKIT_INVALID || result.status == SAVEKIT_NO_MEMORY);
    }
    savekit_release(kit, SAVEKIT_INTO(Park, &park));
}

static void carry_park(savekit *from, savekit *to) {
    assert_loads(to, encode(from, SAVEKIT_FROM(Park, &park)), SAVEKIT_REPLACE(Park, &park));
}

static void an_area_of_a_higher_version_is_not_replaced(void **state) {
    (void)state;
    savekit *older = open_park(savekit_type_Cage(), 1);
    savekit *newer = open_park(savekit_type_Cage(), 2);
    assert_ok(put_cage(newer, "new"), &result);
    assert_ok(put_cage(older, "old"), &result);
    carry_park(newer, older);
    savekit_bytes before = encode(older, SAVEKIT_FROM(Park, &park));
    for (size_t nth = 1, refusals = 1; refusals; nth++) {
        refuse_allocation(nth);
        assert_int_not_equal(put_cage(older, "new"), SAVEKIT_OK);
        refusals = kit_heap.refusals;
    }
    kit_heap.fail_at = 0;
    assert_result(SAVEKIT_TOO_NEW, NULL, "version 2");
    assert_memory_equal(encode(older, SAVEKIT_FROM(Park, &park)).data, before.data, before.size);
    assert_ok(put_cage(newer, "old"), &result);
    assert_ok(savekit_area_remove(older, &park.areas, "new", &result), &result);
    assert_ok(put_cage(older, "new"), &result);
    savekit_release(older, SAVEKIT_INTO(Park, &park));
}

static void an_area_of_a_newer_format_is_not_replaced_but_a_damaged_one_is(void **state) {
    (void)state;
    savekit *kit = open_park(savekit_type_Cage(), 1);
    assert_loads(kit,
                 json_text("{'areas': {'new': {'type': 'mod', 'json': {'$savekit': {'format': 9}}},"
                           "'bad': {'type': 'cage', 'binary': 'AAAA'}}}"),
                 SAVEKIT_INTO(Park, &park));
    assert_int_equal(put_cage(kit, "new"), SAVEKIT_TOO_NEW);
    assert_ok(put_cage(kit, "bad"), &result);
    savekit_release(kit, SAVEKIT_INTO(Park, &park));
}

static void an_area_that_loaded_as_too_new_is_not_replaced(void **state) {
    (void)state;
    savekit *older = open_park(savekit_type_Cage(), 1);
    savekit *newer = open_park(savekit_type_BiggerCage(), 1);
    BiggerCage bigger = {1, 2};
    assert_ok(savekit_area_put(newer, &park.areas, "a", SAVEKIT_FROM(BiggerCage, &bigger), &result),
              &result);
    carry_park(newer, older);
    assert_int_equal(enter_cage(older, "a"), SAVEKIT_TOO_NEW);
    assert_int_equal(put_cage(older, "a"), SAVEKIT_TOO_NEW);
    savekit_release(older, SAVEKIT_INTO(Park, &park));
}

int run_rescue_tests(void) {
    const struct CMUnitTest tests[] = {
        RESCUE_TEST(refused_values_come_back_with_or_without_steps),
        RESCUE_TEST(names_stay_names_and_clamps_still_clamp),
        RESCUE_TEST(an_ordinary_load_refuses_each_rescued_value),
        TEST(only_a_well_formed_number_that_fits_stands_for_a_name),
        RESCUE_TEST(a_number_never_becomes_a_pointer),
        RESCUE_TEST(a_rescue_file_converts_to_the_other_format),
        RESCUE_TEST(a_rescue_survives_any_failed_allocation),
        RESCUE_TEST(the_reason_is_recorded_in_whole_printable_characters),
        RESCUE_TEST(a_refused_area_does_not_save_until_it_is_repaired),
        RESCUE_TEST(sound_areas_of_a_rescued_state_save),
        RESCUE_TEST(a_restored_rescue_file_loads_only_if_its_areas_do),
        RESCUE_TEST(no_failed_allocation_lets_a_refused_area_through),
        RESCUE_TEST(an_area_of_a_higher_version_is_not_replaced),
        RESCUE_TEST(an_area_of_a_newer_format_is_not_replaced_but_a_damaged_one_is),
        /* Only a checksum shows that an unknown key is a newer game's, and JSON areas have none. */
        cmocka_unit_test_setup_teardown(an_area_that_loaded_as_too_new_is_not_replaced,
                                        start_binary, finish),
    };
    return cmocka_run_group_tests_name("rescue", tests, NULL, NULL);
}
