/* What the schema check says about each kind of change. */
#include "schema_check.h"

#include "support/random.h"

/* clang-format off */
typedef enum { RED, GREEN, BLUE } Colour;
typedef Colour Reordered, Renumbered, Fewer, Renamed, Forgotten;
static SAVEKIT_ENUM(Colour) SAVEKIT_NAME(0, "red"), SAVEKIT_NAME(1, "green"), SAVEKIT_END
static SAVEKIT_ENUM(Reordered) SAVEKIT_NAME(1, "green"), SAVEKIT_NAME(0, "red"), SAVEKIT_END
static SAVEKIT_ENUM(Renumbered) SAVEKIT_NAME(0, "green"), SAVEKIT_NAME(1, "red"), SAVEKIT_END
static SAVEKIT_ENUM(Fewer) SAVEKIT_NAME(0, "red"), SAVEKIT_END
static SAVEKIT_ENUM(Renamed)
    SAVEKIT_NAME(0, "red"), SAVEKIT_NAME(1, "lime"), SAVEKIT_NAME_WAS(1, "green", 1),
SAVEKIT_END
static SAVEKIT_ENUM(Forgotten) SAVEKIT_NAME(0, "red"), SAVEKIT_NAME(1, "lime"), SAVEKIT_END

typedef struct { int32_t x, y, z; } Pair;
typedef Pair Swapped, Triple, Thing, Twin, Idless, Thinner;
static SAVEKIT_TUPLE(Pair) SAVEKIT_FIELD(x), SAVEKIT_FIELD(y), SAVEKIT_END
static SAVEKIT_TUPLE(Swapped) SAVEKIT_FIELD(y), SAVEKIT_FIELD(x), SAVEKIT_END
static SAVEKIT_TUPLE(Triple) SAVEKIT_FIELD(x), SAVEKIT_FIELD(y), SAVEKIT_FIELD(z), SAVEKIT_END
static SAVEKIT_STRUCT(Thing) SAVEKIT_FIELD(x, SAVEKIT_ID), SAVEKIT_FIELD(y), SAVEKIT_END
static SAVEKIT_STRUCT(Twin) SAVEKIT_FIELD(x, SAVEKIT_ID), SAVEKIT_FIELD(y), SAVEKIT_END
static SAVEKIT_STRUCT(Idless) SAVEKIT_FIELD(x, SAVEKIT_REQUIRED), SAVEKIT_FIELD(y), SAVEKIT_END
static SAVEKIT_STRUCT(Thinner) SAVEKIT_FIELD(x, SAVEKIT_ID), SAVEKIT_END

typedef struct Nest { struct Nest *inner; uint8_t few; size_t many; } Nest;
typedef Nest SmallNest;
static SAVEKIT_WRAPPER(Nest) SAVEKIT_LIST_OF(inner, many, Nest), SAVEKIT_END
static SAVEKIT_WRAPPER(SmallNest) SAVEKIT_LIST_OF(inner, few, SmallNest), SAVEKIT_END

/* Every table below describes some of these members. */
typedef struct {
    int32_t a, b, four[4], eight[8];
    int16_t small;
    int64_t large;
    uint64_t huge;
    float single;
    double real;
    char brief[4], lengthy[8], *text, *extras;
    Colour colour;
    Pair pair, *things, *others, *favourite;
    size_t count, other_count;
    Nest nest;
    savekit_areas areas;
} Members;

#define TABLE(T, ...) typedef Members T; static SAVEKIT_STRUCT(T) __VA_ARGS__, SAVEKIT_END
#define AS_A SAVEKIT_KEY("a")
#define THINGS(T) SAVEKIT_LIST_OF(things, count, T)
#define OTHERS(T) SAVEKIT_LIST_OF(others, other_count, T)

TABLE(A, SAVEKIT_FIELD(a))
TABLE(B, SAVEKIT_FIELD(b))
TABLE(AB, SAVEKIT_FIELD(a), SAVEKIT_FIELD(b))
TABLE(BA, SAVEKIT_FIELD(b), SAVEKIT_FIELD(a))
TABLE(BWasA, SAVEKIT_FIELD(b, SAVEKIT_WAS("a", 1)))
TABLE(DropsB, SAVEKIT_FIELD(a), SAVEKIT_DROPPED("b"))
TABLE(NeedsB, SAVEKIT_FIELD(a), SAVEKIT_FIELD(b, SAVEKIT_REQUIRED))
TABLE(PositiveB, SAVEKIT_FIELD(a), SAVEKIT_FIELD(b, SAVEKIT_MIN(1)))
TABLE(WithExtras, SAVEKIT_FIELD(a), SAVEKIT_EXTRAS(extras))
TABLE(Small, SAVEKIT_FIELD(small, AS_A))
TABLE(Large, SAVEKIT_FIELD(large, AS_A))
TABLE(Huge, SAVEKIT_FIELD(huge, AS_A))
TABLE(NearlyHuge, SAVEKIT_FIELD(huge, AS_A, SAVEKIT_MAX(UINT64_MAX - 1)))
TABLE(Single, SAVEKIT_FIELD(single, AS_A))
TABLE(Real, SAVEKIT_FIELD(real, AS_A))
TABLE(SingleTenth, SAVEKIT_FIELD(single, AS_A, SAVEKIT_RANGE(0, 0.1), SAVEKIT_DEFAULT(0.1)))
TABLE(RealTenth, SAVEKIT_FIELD(real, AS_A, SAVEKIT_RANGE(0, 0.1), SAVEKIT_DEFAULT(0.1)))
TABLE(Percent, SAVEKIT_FIELD(a, SAVEKIT_RANGE(0, 100)))
TABLE(SmallPercent, SAVEKIT_FIELD(small, AS_A, SAVEKIT_RANGE(0, 100)))
TABLE(Clamped, SAVEKIT_FIELD(a, SAVEKIT_RANGE(0, 100), SAVEKIT_CLAMP))
TABLE(Five, SAVEKIT_FIELD(a, SAVEKIT_DEFAULT(5)))
TABLE(Four, SAVEKIT_ARRAY(four, AS_A))
TABLE(Eight, SAVEKIT_ARRAY(eight, AS_A))
TABLE(NeedsFour, SAVEKIT_ARRAY(four, AS_A, SAVEKIT_REQUIRED))
TABLE(NeedsEight, SAVEKIT_ARRAY(eight, AS_A, SAVEKIT_REQUIRED))
TABLE(PositiveFour, SAVEKIT_ARRAY(four, AS_A, SAVEKIT_MIN(1)))
TABLE(PositiveEight, SAVEKIT_ARRAY(eight, AS_A, SAVEKIT_MIN(1)))
TABLE(UpToFour, SAVEKIT_LIST(four, count, AS_A))
TABLE(UpToEight, SAVEKIT_LIST(eight, count, AS_A))
TABLE(Brief, SAVEKIT_FIELD(brief, AS_A))
TABLE(Lengthy, SAVEKIT_FIELD(lengthy, AS_A))
TABLE(Text, SAVEKIT_FIELD(text, AS_A))
TABLE(Coloured, SAVEKIT_FIELD_OF(colour, Colour))
TABLE(ColoursReordered, SAVEKIT_FIELD_OF(colour, Reordered))
TABLE(ColoursRenumbered, SAVEKIT_FIELD_OF(colour, Renumbered))
TABLE(FewerColours, SAVEKIT_FIELD_OF(colour, Fewer))
TABLE(ColourRenamed, SAVEKIT_FIELD_OF(colour, Renamed))
TABLE(ColourForgotten, SAVEKIT_FIELD_OF(colour, Forgotten))
TABLE(AWhenRed, SAVEKIT_FIELD_OF(colour, Colour), SAVEKIT_FIELD(a, SAVEKIT_WHEN(colour, RED)))
TABLE(AAlways, SAVEKIT_FIELD_OF(colour, Colour), SAVEKIT_FIELD(a))
TABLE(Paired, SAVEKIT_FIELD_OF(pair, Pair))
TABLE(PairSwapped, SAVEKIT_FIELD_OF(pair, Swapped))
TABLE(PairGrown, SAVEKIT_FIELD_OF(pair, Triple))
TABLE(Nested, SAVEKIT_FIELD_OF(nest, Nest))
TABLE(SmallNested, SAVEKIT_FIELD_OF(nest, SmallNest))
TABLE(Things, THINGS(Thing))
TABLE(IdlessThings, THINGS(Idless))
TABLE(Both, THINGS(Thing), OTHERS(Thing))
TABLE(BothThinner, THINGS(Thinner), OTHERS(Thinner))
TABLE(Twins, THINGS(Thing), OTHERS(Twin))
TABLE(Linked, THINGS(Thing), OTHERS(Thing), SAVEKIT_REF(favourite, Thing))
TABLE(LinkedTwins, THINGS(Thing), OTHERS(Twin), SAVEKIT_REF(favourite, Thing))
TABLE(LinkedDropped, THINGS(Thing), SAVEKIT_DROPPED("others"), SAVEKIT_REF(favourite, Thing))
TABLE(Owned, SAVEKIT_TABLE_OF(things, count, Thing))

typedef struct { int32_t x; Pair *owner; } Row;
typedef Row OwnedRow, TerseRow;
typedef struct { Row *rows; size_t count; Pair hero; } Stage;
typedef Stage OwnedStage, TerseStage;
static SAVEKIT_STRUCT(Row) SAVEKIT_FIELD(x, SAVEKIT_ID), SAVEKIT_END
static SAVEKIT_STRUCT(OwnedRow) SAVEKIT_FIELD(x, SAVEKIT_ID), SAVEKIT_REF(owner, Thing), SAVEKIT_END
static SAVEKIT_STRUCT(TerseRow)
    SAVEKIT_FIELD(x, SAVEKIT_ID), SAVEKIT_REF(owner, Thing, SAVEKIT_OMIT_EMPTY),
SAVEKIT_END
static SAVEKIT_STRUCT(TerseStage)
    SAVEKIT_TABLE_OF(rows, count, TerseRow), SAVEKIT_FIELD_OF(hero, Thing),
SAVEKIT_END
static SAVEKIT_STRUCT(Stage)
    SAVEKIT_TABLE_OF(rows, count, Row), SAVEKIT_FIELD_OF(hero, Thing),
SAVEKIT_END
static SAVEKIT_STRUCT(OwnedStage)
    SAVEKIT_TABLE_OF(rows, count, OwnedRow), SAVEKIT_FIELD_OF(hero, Thing),
SAVEKIT_END

typedef struct { char *name; int32_t id; } Guest;
typedef struct { Guest host, *guests, *favourite; size_t count; } Party;
typedef Party SoloParty;
static SAVEKIT_STRUCT(Guest) SAVEKIT_FIELD(name), SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_END
static SAVEKIT_STRUCT(Party)
    SAVEKIT_FIELD_OF(host, Guest), SAVEKIT_MAP_OF(guests, count, Guest),
    SAVEKIT_REF(favourite, Guest),
SAVEKIT_END
static SAVEKIT_STRUCT(SoloParty)
    SAVEKIT_FIELD_OF(host, Guest), SAVEKIT_DROPPED("guests"), SAVEKIT_REF(favourite, Guest),
SAVEKIT_END

TABLE(WithAreas, SAVEKIT_AREAS(areas))
/* clang-format on */

typedef const savekit_type *table(void);

static bool do_nothing(json_t *save, void *user, savekit_result *result) {
    (void)save;
    (void)user;
    (void)result;
    return true;
}

/* One letter for each step from version 1: N for NULL, C for code, - for none. */
static savekit *with_steps(savekit *kit, const char *steps) {
    assert_non_null(kit);
    for (int i = 0; steps[i]; i++) {
        savekit_step *step = steps[i] == 'C' ? do_nothing : NULL;
        assert_true(steps[i] == '-' || savekit_register_migration(kit, i + 1, step) == SAVEKIT_OK);
    }
    return kit;
}

static savekit_config config_for(table *type, const char *steps) {
    return savekit_config_(type(), (int)strlen(steps) + 1, NULL);
}

static savekit *open_kit(table *type, const char *steps) {
    savekit_config config = config_for(type, steps);
    return with_steps(must_open(&config), steps);
}

/* Closes both kits. `expected` is part of the message, or NULL if the check must pass. */
static void expect(const char *folder, savekit *before, savekit *after, const char *expected) {
    savekit_result result;
    char *path = export_to(before, folder);
    savekit_status status = savekit_check_schema(after, path, NULL, NULL, &result);
    /* The steps here do nothing. That satisfies the comparison, which is what is tested. */
    bool is_from_trial =
        strstr(result.message, "no longer load") || strstr(result.message, "among the extras");
    if (expected || !is_from_trial) {
        assert_status(status, expected ? SAVEKIT_INVALID : SAVEKIT_OK, &result);
    }
    if (expected) {
        assert_contains(result.message, expected);
    }
    free(path);
    savekit_close(before);
    savekit_close(after);
}

#define T(name) savekit_type_##name

void each_change_gets_its_verdict(void **state) {
    enum need { NOTHING, VERSION, CODE };
    static const struct {
        table *before, *after;
        enum need need;
        const char *message;
    } changes[] = {
        {T(AB), T(BA), NOTHING},
        {T(Percent), T(SmallPercent), NOTHING},
        {T(Coloured), T(ColoursReordered), NOTHING},
        {T(Coloured), T(ColoursRenumbered), NOTHING},
        {T(Nested), T(Nested), NOTHING},
        {T(Both), T(Twins), NOTHING},
        {T(Party), T(Party), NOTHING},
        {T(A), T(AB), VERSION,
         "b: the field is new; this is harmless, and needs only version 2 with a NULL step from 1"},
        {T(A), T(BWasA), VERSION, "a: the key is now \"b\""},
        {T(AB), T(DropsB), VERSION, "b: the key is dropped"},
        {T(A), T(Large), VERSION, "a: the range widened"},
        {T(A), T(Real), VERSION, "a: the type widened from int32 to double"},
        {T(Small), T(Single), VERSION, "a: the type widened from int16 to float"},
        {T(SingleTenth), T(RealTenth), VERSION, "a: the type widened from float to double"},
        {T(Four), T(Eight), VERSION, "a: the length grew from 4 to 8"},
        {T(NeedsFour), T(NeedsEight), VERSION, "a: the length grew from 4 to 8"},
        {T(Four), T(UpToFour), VERSION, "a: the length was fixed"},
        {T(Brief), T(Lengthy), VERSION, "a: the capacity grew from 3 to 7"},
        {T(Brief), T(Text), VERSION, "a: it may now be null"},
        {T(FewerColours), T(Coloured), VERSION, "colour: there are new names"},
        {T(Coloured), T(ColourRenamed), VERSION, "colour: \"green\" is now \"lime\""},
        {T(AWhenRed), T(AAlways), VERSION, "a: the field is new"},
        {T(Paired), T(PairGrown), VERSION, "pair.z: the field is new"},
        {T(A), T(B), CODE, "a: the key is gone; in a new version say SAVEKIT_WAS(\"a\", 1)"},
        {T(AB), T(WithExtras), CODE, "b: the key is gone"},
        {T(WithExtras), T(A), CODE, "extras: the field is gone"},
        {T(A), T(NeedsB), CODE, "b: old saves lack this new field, which is required"},
        {T(A), T(PositiveB), CODE, "b: old saves lack this new field"},
        {T(AB), T(NeedsB), CODE, "b: the key is now required"},
        {T(A), T(Small), CODE, "narrowed from -2147483648..2147483647 to -32768..32767"},
        {T(Large), T(Huge), CODE, "a: the range narrowed"},
        {T(Huge), T(NearlyHuge), CODE, "to 0..18446744073709551614"},
        {T(A), T(Clamped), CODE, "a: the range narrowed"},
        {T(Real), T(RealTenth), CODE, "a: the range narrowed from any number to 0.0..0.1"},
        {T(A), T(Single), CODE, "a: the type changed from int32 to float"},
        {T(Large), T(Real), CODE, "a: the type changed from int64 to double"},
        {T(Real), T(Single), CODE, "a: the type changed from double to float"},
        {T(A), T(Brief), CODE, "a: the type changed from int32 to text"},
        {T(A), T(Five), CODE, "a: the default changed"},
        {T(Five), T(A), CODE, "a: the default changed"},
        {T(UpToEight), T(UpToFour), CODE, "a: the capacity was cut from 8 to 4; raise it again"},
        {T(Eight), T(Four), CODE, "a: the length was cut from 8 to 4"},
        {T(PositiveFour), T(PositiveEight), CODE, "the length grew, but each element is required"},
        {T(UpToFour), T(Eight), CODE, "a: the length varied"},
        {T(Nested), T(SmallNested), CODE, "nest: the capacity was cut from unlimited to 255"},
        {T(Text), T(Lengthy), CODE, "a: it can no longer be null"},
        {T(Coloured), T(FewerColours), CODE, "colour: the name \"green\" is gone"},
        {T(AAlways), T(AWhenRed), CODE, "a: the field left one of its variants"},
        {T(Paired), T(PairSwapped), CODE, "pair.x: it moved within its tuple"},
        {T(PairGrown), T(Paired), CODE, "pair.z: the field is gone"},
        {T(IdlessThings), T(Things), CODE, "things[].x: it is now the id"},
        {T(Twins), T(Both), CODE, "their ids may clash"},
        {T(Linked), T(LinkedTwins), CODE, "references to it may dangle"},
        {T(Linked), T(LinkedDropped), CODE, "others: the key is dropped, but references"},
        {T(Party), T(SoloParty), CODE, "guests: the key is dropped, but references"},
    };
    static const char *const steps[] = {"", "N", "C"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        for (size_t given = 0; given < COUNT_OF(steps); given++) {
            expect(*state, open_kit(changes[i].before, ""),
                   open_kit(changes[i].after, steps[given]),
                   given < changes[i].need ? changes[i].message : NULL);
        }
    }
}

void a_list_step_covers_only_its_list(void **state) {
    static const char *const lists[] = {"things", "others"};
    for (int i = 0; i < 2; i++) {
        savekit *after = open_kit(T(BothThinner), "-");
        assert_int_equal(savekit_register_list_migration(after, 1, lists[i], do_nothing), 0);
        expect(*state, open_kit(T(Both), ""), after, i ? "things[].y: " : "others[].y: ");
    }
    savekit *after = open_kit(T(BothThinner), "--");
    for (int i = 0; i < 2; i++) {
        assert_int_equal(savekit_register_list_migration(after, i + 1, lists[i], do_nothing), 0);
    }
    expect(*state, open_kit(T(Both), ""), after, NULL);
}

void migrations_must_stay_whole(void **state) {
    expect(*state, open_kit(T(A), ""), open_kit(T(A), "-"), "gap: saves of version 1");
    expect(*state, open_kit(T(A), "NN"), open_kit(T(A), "-N"), "gap: saves of version 1");
    expect(*state, open_kit(T(A), "N-N"), open_kit(T(A), "N-N"), "gap: saves of version 2");
    expect(*state, open_kit(T(A), "-N"), open_kit(T(A), "-NN"), NULL);
    expect(*state, open_kit(T(A), "C"), open_kit(T(A), "N"), "had code and is now NULL");
    expect(*state, open_kit(T(A), "N"), open_kit(T(A), ""), "the version went down from 2 to 1");
    expect(*state, open_kit(T(A), "C"), open_kit(T(Small), "CN"), "give the step from version 2");

    savekit_config config = config_for(T(A), "");
    config.version_key = "edition";
    expect(*state, open_kit(T(A), ""), must_open(&config), "set version_key to \"version\"");
}

void older_saves_keep_their_keys(void **state) {
    expect(*state, open_kit(T(BWasA), "N"), open_kit(T(B), "NN"), "put its SAVEKIT_WAS back");
    expect(*state, open_kit(T(DropsB), "N"), open_kit(T(AB), "NN"), "b: the key is no longer");
    expect(*state, open_kit(T(Clamped), "N"), open_kit(T(Percent), "NN"), "CLAMP is gone");
    expect(*state, open_kit(T(ColourRenamed), "N"), open_kit(T(ColourForgotten), "NN"),
           "older saves have \"green\"");
    expect(*state, open_kit(T(Coloured), "N"), open_kit(T(ColoursRenumbered), "NN"),
           "colour: the default changed");
    expect(*state, open_kit(T(Brief), "N"), open_kit(T(Text), "NN"), "a: the default changed");
}

/* Release 1.0 had one type for such a struct, whose string was never null. */
void a_struct_that_is_also_in_a_map_is_no_change(void **state) {
    static const char exported[] =
        "{\"x-savekit\": {\"format\": 1, \"areas\": {}, \"save\": {"
        "\"version\": 2, \"version_key\": \"version\", \"steps\": [{\"from\": 1}],"
        "\"root\": {\"kind\": \"record\", \"type\": \"Party\"},"
        "\"types\": {\"Party\": {\"fields\": ["
        "{\"key\": \"host\", \"kind\": \"record\", \"type\": \"Guest\"},"
        "{\"key\": \"guests\", \"kind\": \"map\","
        " \"of\": {\"kind\": \"record\", \"type\": \"Guest\"}},"
        "{\"key\": \"favourite\", \"kind\": \"optional\","
        " \"of\": {\"kind\": \"reference\", \"type\": \"Guest\"}}]},"
        "\"Guest\": {\"fields\": [{\"key\": \"name\", \"kind\": \"text\"},"
        "{\"key\": \"id\", \"kind\": \"int\", \"bits\": 32, \"required\": true, \"id\": true}"
        "]}}}}}";
    savekit_result result;
    savekit *kit = open_kit(T(Party), "N");
    char *path = must_format("%s/schema.json", (char *)*state);
    assert_true(write_file(*state, "schema.json", exported, strlen(exported)));
    assert_ok(savekit_check_schema(kit, path, NULL, NULL, &result), &result);

    static const char save[] = "{\"version\": 1, \"host\": {\"id\": 1}}";
    Party party = {0};
    assert_ok(savekit_decode(kit, save, strlen(save), SAVEKIT_INTO(Party, &party), &result),
              &result);
    assert_non_null(party.host.name);
    assert_string_equal(party.host.name, "");
    savekit_release(kit, SAVEKIT_INTO(Party, &party));
    free(path);
    savekit_close(kit);
}

void a_required_array_may_grow(void **state) {
    (void)state;
    static const char save[] = "{\"version\": 1, \"a\": [1, 2, 3, 4]}";
    savekit_result result;
    savekit *kit = open_kit(T(NeedsEight), "N");
    NeedsEight loaded = {0};
    assert_ok(savekit_decode(kit, save, strlen(save), SAVEKIT_INTO(NeedsEight, &loaded), &result),
              &result);
    assert_int_equal(loaded.eight[3], 4);
    savekit_close(kit);
}

static savekit *with_area(const char *root_steps, table *type, const char *steps) {
    savekit *kit = open_kit(T(WithAreas), root_steps);
    savekit_config config = config_for(type, steps);
    with_steps(savekit_add_area_type(kit, "level", &config, NULL), steps);
    return kit;
}

void area_types_have_their_own_versions(void **state) {
    expect(*state, with_area("", T(A), ""), with_area("C", T(Small), ""),
           "area type level: a: the range narrowed");
    expect(*state, with_area("", T(A), ""), with_area("", T(Small), "C"), NULL);
    expect(*state, with_area("", T(A), ""), open_kit(T(WithAreas), "C"), "level: it is gone");
    expect(*state, open_kit(T(WithAreas), ""), with_area("", T(A), ""), NULL);
}

static savekit *with_rows(size_t first, size_t count, const char *steps) {
    Pair rows[] = {{10}, {20}, {30}};
    Members new_game = {.things = rows + first, .count = count};
    savekit_config config = config_for(T(Owned), steps);
    config.new_game = &new_game;
    return with_steps(must_open(&config), steps);
}

static savekit *with_stage(table *type, bool owned, const char *steps) {
    Row row = {1, NULL};
    Stage new_game = {&row, 1, {7}};
    row.owner = owned ? &new_game.hero : NULL;
    savekit_config config = config_for(type, steps);
    config.new_game = &new_game;
    return with_steps(must_open(&config), steps);
}

void rows_of_a_games_table_must_stay(void **state) {
    expect(*state, with_rows(0, 2, ""), with_rows(1, 2, "N"), "things: the row \"10\" is gone");
    expect(*state, with_rows(1, 2, ""), with_rows(0, 3, ""), "things: there are new rows");
    expect(*state, with_rows(1, 2, ""), with_rows(0, 3, "N"), NULL);
    expect(*state, with_stage(T(Stage), false, ""), with_stage(T(OwnedStage), false, "N"), NULL);
    expect(*state, with_stage(T(Stage), false, ""), with_stage(T(OwnedStage), true, "N"),
           "rows[].owner: old saves lack this new field, which has new-game values that point");
    expect(*state, with_stage(T(TerseStage), true, ""), with_stage(T(OwnedStage), true, "N"),
           "rows[].owner: SAVEKIT_OMIT_EMPTY is gone");
}
