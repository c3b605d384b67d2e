/* What the schema check finds by running the steps, and what it must let pass. */
#include "schema_check.h"

#include "support/random.h"

/* clang-format off */
typedef enum { WOOD, IRON } Metal;
typedef Metal OldMetal, NewMetal, BareMetal;
static SAVEKIT_ENUM(OldMetal) SAVEKIT_NAME(WOOD, "timber"), SAVEKIT_NAME(IRON, "iron"), SAVEKIT_END
static SAVEKIT_ENUM(NewMetal)
    SAVEKIT_NAME(WOOD, "wood"), SAVEKIT_NAME_WAS(WOOD, "timber", 1), SAVEKIT_NAME(IRON, "iron"),
SAVEKIT_END
static SAVEKIT_ENUM(BareMetal) SAVEKIT_NAME(WOOD, "wood"), SAVEKIT_NAME(IRON, "iron"), SAVEKIT_END

typedef struct { int32_t weight, charge; bool charged; } Item;
typedef Item Heavy, Flagged, Plain;
#define WEIGHT(most) SAVEKIT_FIELD(weight, SAVEKIT_RANGE(0, most))
static SAVEKIT_STRUCT(Item) WEIGHT(20), SAVEKIT_FIELD(charge), SAVEKIT_END
static SAVEKIT_STRUCT(Heavy) WEIGHT(200), SAVEKIT_FIELD(charge), SAVEKIT_END
static SAVEKIT_STRUCT(Flagged) WEIGHT(20), SAVEKIT_FIELD(charged), SAVEKIT_END
static SAVEKIT_STRUCT(Plain) WEIGHT(20), SAVEKIT_DROPPED("charge"), SAVEKIT_END

typedef struct { int32_t health; } Stats;
static SAVEKIT_STRUCT(Stats) SAVEKIT_FIELD(health), SAVEKIT_END

typedef struct { int32_t health, gold; Metal metal; Stats stats; Item bag[4], chest[4]; int bags, chests; } Hero;
#define TABLE(T, ...) typedef Hero T; static SAVEKIT_STRUCT(T) __VA_ARGS__, SAVEKIT_END
#define HOLDS(T) SAVEKIT_FIELD(gold, SAVEKIT_RANGE(0, 50)), \
    SAVEKIT_LIST_OF(bag, bags, T), SAVEKIT_LIST_OF(chest, chests, T)
TABLE(Items, HOLDS(Item))
TABLE(Heavies, HOLDS(Heavy))
TABLE(Flags, HOLDS(Flagged))
TABLE(Plains, HOLDS(Plain))
TABLE(Hp, SAVEKIT_FIELD(health, SAVEKIT_KEY("hp")), SAVEKIT_FIELD_OF(metal, OldMetal))
TABLE(Health, SAVEKIT_FIELD(health, SAVEKIT_WAS("hp", 1)), SAVEKIT_FIELD_OF(metal, NewMetal))
TABLE(Moved, SAVEKIT_FIELD_OF(stats, Stats), SAVEKIT_FIELD_OF(metal, NewMetal))
TABLE(MovedDropped, SAVEKIT_FIELD_OF(stats, Stats), SAVEKIT_DROPPED("hp"), SAVEKIT_FIELD_OF(metal, NewMetal))
TABLE(MovedBare, SAVEKIT_FIELD_OF(stats, Stats), SAVEKIT_FIELD_OF(metal, BareMetal))

#define STEP(name, body) static bool name(json_t *tree, void *user, savekit_result *result) { \
    int64_t n = 0; (void)tree, (void)user, (void)result, (void)n; return (body); }
#define SCALE(key) savekit_get_integer(tree, key, &n, result) && savekit_set(tree, key, json_integer(n * 10), result)
STEP(halve_gold, savekit_get_integer(tree, "gold", &n, result) && savekit_set(tree, "gold", json_integer(n / 2), result))
STEP(scale_weight, SCALE("weight"))
STEP(scale_bag, savekit_for_each(tree, "bag", scale_weight, user, result))
STEP(scale_both, scale_bag(tree, user, result) && savekit_for_each(tree, "chest", scale_weight, user, result))
STEP(scale_typo, savekit_for_each(tree, "bga", scale_weight, user, result))
STEP(reset_gold, savekit_set(tree, "gold", json_integer(5), result))
STEP(remove_and_reset, savekit_remove(tree, "gold", result) && reset_gold(tree, user, result))
STEP(read_and_reset, savekit_get_integer(tree, "gold", &n, result) && reset_gold(tree, user, result))
STEP(any_gold, savekit_set(tree, "gold", json_integer(json_integer_value(json_object_get(tree, "gold")) > 0), result))
STEP(reset_weight, savekit_set(tree, "weight", json_integer(1), result))
STEP(reset_in_chest, savekit_for_each(tree, "chest", reset_weight, user, result))
STEP(too_much_gold, read_and_reset(tree, user, result) && savekit_set(tree, "gold", json_integer(51), result))
STEP(stray_key, savekit_set(tree, "silver", json_integer(1), result))
STEP(refuse_all, savekit_fail(result, "never"))
STEP(refuse_rich, savekit_get_integer(tree, "gold", &n, result) && (n < 2 || savekit_fail(result, "rich")))
STEP(move_health, savekit_move(tree, "health", "stats.health", result))
STEP(rename_hp, savekit_move(tree, "hp", "health", result))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot be in parentheses. */
#define CONVERT(name, New, body) static bool name(const Item *old, New *now, savekit_context *context) { \
    (void)old, (void)now, (void)context, (body); return true; } SAVEKIT_TYPED_STEP(Item, New, name)
CONVERT(flag_charge, Flagged, now->charged = old->charge > 0)
CONVERT(forget_charge, Flagged, now->charged = true)
CONVERT(drop_charge, Plain, now->weight /= 2)
/* clang-format on */

static bool refuse_everything(const void *state, void *user, savekit_result *result) {
    (void)state;
    (void)user;
    return savekit_fail(result, "no made-up save gets past this");
}

static savekit *open_hero(const savekit_type *type, int version, savekit_step *last_step) {
    savekit_config config = savekit_config_(type, version, NULL);
    config.validate = refuse_everything;
    savekit *kit = must_open(&config);
    for (int from = 1; from < version; from++) {
        savekit_register_migration(kit, from, from == version - 1 ? last_step : NULL);
    }
    return kit;
}

#define HERO(T, version, step) open_hero(SAVEKIT_TYPE(T), version, step)

static savekit *with_list_step(savekit *kit, const char *list, savekit_step *step) {
    savekit_register_list_migration(kit, 1, list, step);
    return kit;
}

static savekit *with_typed_step(savekit *kit, savekit_typed_step step) {
    savekit_register_typed_step(kit, 1, step.new_type, step);
    return kit;
}

static savekit *with_move(savekit *kit, int from, const savekit_type *type, const char *old_path,
                          const char *new_path) {
    savekit_register_move(kit, from, type, old_path, new_path);
    return kit;
}

void sound_histories_pass(void **state) {
    savekit_step *const steps[] = {NULL,           halve_gold, remove_and_reset,
                                   read_and_reset, any_gold,   refuse_rich};
    release_kit(*state, HERO(Items, 1, NULL));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        expect_finding(*state, HERO(Items, 2, steps[i]), NULL);
    }
    expect_finding(*state, HERO(Heavies, 2, scale_both), NULL);
    expect_finding(*state, with_list_step(HERO(Heavies, 2, scale_bag), "chest", scale_weight),
                   NULL);
    expect_finding(*state, HERO(Plains, 2, NULL), NULL);
    expect_finding(*state, with_typed_step(HERO(Flags, 2, NULL), SAVEKIT_TYPED(flag_charge)), NULL);
    expect_finding(*state, with_typed_step(HERO(Plains, 2, NULL), SAVEKIT_TYPED(drop_charge)),
                   NULL);
    savekit *kit = HERO(Heavies, 2, NULL);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Heavy), scale_weight);
    expect_finding(*state, kit, NULL);
}

void each_planted_fault_is_reported(void **state) {
    release_kit(*state, HERO(Items, 1, NULL));
    expect_finding(*state, HERO(Items, 2, refuse_all), "saves of version 1 no longer load");
    expect_finding(*state, HERO(Items, 2, stray_key), "silver");
    expect_finding(*state, HERO(Items, 2, too_much_gold),
                   "gold: saves of version 1 no longer load");
    expect_finding(*state, HERO(Items, 2, reset_gold), "gold: the step from version 1 overwrites");
    expect_finding(*state, HERO(Items, 2, reset_in_chest),
                   "chest[].weight: the step from version 1 overwrites");
    expect_finding(*state, with_typed_step(HERO(Flags, 2, NULL), SAVEKIT_TYPED(forget_charge)),
                   "Flagged.charge: the typed step from version 1");
    expect_finding(*state, HERO(Items, 2, scale_typo),
                   "bga: the step from version 1 gives this path");
    expect_finding(*state, with_list_step(HERO(Items, 2, NULL), "bga", scale_weight), "never run");
    expect_finding(*state, with_move(HERO(Items, 2, NULL), 1, SAVEKIT_TYPE(Item), "chrage", NULL),
                   "chrage: the move from version 1 never runs");
    expect_finding(*state, HERO(Heavies, 2, scale_bag),
                   "chest.weight: this field of Item has changed");
    expect_finding(*state, with_list_step(HERO(Heavies, 2, NULL), "chest", scale_weight),
                   "bag.weight: this field of Item has changed");

    /* An old step that is spoiled after later releases. */
    release_kit(*state, HERO(Items, 2, halve_gold));
    release_kit(*state, with_list_step(HERO(Items, 3, NULL), NULL, halve_gold));
    expect_finding(*state, with_list_step(HERO(Items, 3, NULL), NULL, reset_gold), "overwrites");
}

void a_forgotten_key_is_reported(void **state) {
    static const char fix[] =
        "savekit_register_move(kit, 1, SAVEKIT_TYPE(Health), \"hp\", \"health\")";
    /* First with no export of version 1, and then with one. */
    for (int has_first = 0; has_first < 2; has_first++) {
        assert_true(write_file(*state, "schema.json", "", 0));
        if (has_first) {
            release_kit(*state, HERO(Hp, 1, NULL));
        }
        release_kit(*state, HERO(Health, 2, NULL));
        expect_finding(*state, HERO(Moved, 3, move_health), fix);
        expect_finding(*state, HERO(MovedDropped, 3, move_health), fix);
        expect_finding(*state, with_list_step(HERO(Moved, 3, move_health), NULL, rename_hp), NULL);
        expect_finding(
            *state, with_move(HERO(Moved, 3, move_health), 1, SAVEKIT_TYPE(Moved), "hp", "health"),
            NULL);
        expect_finding(
            *state,
            with_move(HERO(MovedBare, 3, move_health), 1, SAVEKIT_TYPE(MovedBare), "hp", "health"),
            "\"timber\", \"wood\")");
        release_kit(*state, HERO(MovedDropped, 3, move_health));
        expect_finding(*state, HERO(MovedDropped, 3, move_health), fix);
    }
}

static savekit *moved_to_stats(const char *old_key, const char *old_name) {
    savekit *kit =
        with_move(HERO(MovedBare, 2, NULL), 1, SAVEKIT_TYPE(MovedBare), old_key, "stats.health");
    return with_move(kit, 1, SAVEKIT_TYPE(BareMetal), old_name, "wood");
}

void moves_cover_only_themselves(void **state) {
    release_kit(*state, HERO(Hp, 1, NULL));
    expect_finding(*state, moved_to_stats("hp", "timber"), NULL);
    expect_finding(*state, moved_to_stats("ph", "timber"), "hp: the key is gone");
    expect_finding(*state, moved_to_stats("hp", "lumber"), "the name \"timber\" is gone");
    release_kit(*state, moved_to_stats("hp", "timber"));
    expect_finding(*state, moved_to_stats("hp", "timber"), NULL);
    expect_finding(*state, HERO(MovedBare, 2, NULL), "saves of version 1 no longer load");
    savekit_bytes text = read_file(*state, "schema.json");
    assert_contains(text.data, "\"format\": 2");
    free(text.data);
}

void a_trial_survives_failed_allocations(void **state) {
    counted_heap heap = {0};
    savekit_config config = SAVEKIT_CONFIG(Flags, 2, NULL);
    config.allocator = counted_allocator(&heap);
    release_kit(*state, HERO(Items, 1, NULL));
    char *path = must_format("%s/schema.json", (char *)*state);
    savekit_status status = SAVEKIT_NO_MEMORY;
    count_jansson(&heap);
    for (size_t skipped = 1; status == SAVEKIT_NO_MEMORY; skipped += 1 + skipped / 200) {
        heap.fail_at = 0;
        savekit *kit = must_open(&config);
        with_list_step(with_typed_step(kit, SAVEKIT_TYPED(flag_charge)), NULL, reset_gold);
        heap.fail_at = heap.requests + skipped;
        status = savekit_check_schema(kit, path, NULL, NULL, NULL);
        savekit_close(kit);
        assert_int_equal(heap.blocks, 0);
    }
    count_jansson(NULL);
    assert_int_equal(status, SAVEKIT_INVALID);
    free(path);
}
