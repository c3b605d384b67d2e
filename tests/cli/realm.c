/* The game's side of the tests of salvage and verify --schema.
 *
 *   realm make FOLDER            writes small.json, big.sav (of many blocks) and realm.schema;
 *                                and in each format a diary, which has a kind and a rescue file;
 *                                and omen.json and omen.schema, whose tag is beyond 2^53
 *   realm realm|world FILE...    loads each save and its areas, and prints a line for each */
#include "fixtures/world.h"
#include "support/checks.h"
#include "support/files.h"

#include <stdio.h>

typedef enum Mood { CALM = 1, ANGRY } Mood;

typedef struct Unit {
    uint32_t id, luck;
    char name[12];
    struct Unit *target;
} Unit;

typedef struct Hero {
    int32_t level;
    Mood mood;
    Unit *pet;
    Unit *guards;
    size_t guard_count;
    float speed;
} Hero;

typedef struct Cave {
    uint32_t *rocks;
    size_t rock_count;
    int32_t depth;
} Cave;

/* Its lists of one type lie side by side, to tempt salvage into joining them across a gap. */
typedef struct Realm {
    char name[16];
    Hero hero;
    Unit *allies, *foes;
    size_t ally_count, foe_count;
    uint16_t heights[100];
    savekit_areas areas;
    int32_t gold;
} Realm;

typedef struct Visit {
    char place[8];
    int32_t times;
} Visit;

typedef struct Page {
    int32_t number;
    Visit visits[3];
    size_t visit_count;
} Page;

typedef struct Diary {
    Mood mood;
    Page pages[1];
    size_t page_count;
    Page *favourite;
    int32_t grudges;
    char motto[4];
    int32_t day;
} Diary;

#define READING INT64_C(-9007199254740993)

typedef struct Omen {
    int64_t sign;
    Page pages[1];
    size_t page_count;
    Page *page;
    int32_t strength, line;
} Omen;

/* clang-format off */
static SAVEKIT_ENUM(Mood)
    SAVEKIT_NAME(CALM, "calm"), SAVEKIT_NAME(ANGRY, "angry"), SAVEKIT_NAME_WAS(ANGRY, "cross", 2),
SAVEKIT_END

static SAVEKIT_STRUCT(Unit)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(luck, SAVEKIT_REQUIRED), SAVEKIT_FIELD(name),
    SAVEKIT_REF(target, Unit),
SAVEKIT_END

static SAVEKIT_STRUCT(Hero)
    SAVEKIT_FIELD(level, SAVEKIT_RANGE(1, 99), SAVEKIT_DEFAULT(1), SAVEKIT_WAS("rank", 2)),
    SAVEKIT_FIELD_OF(mood, Mood, SAVEKIT_DEFAULT(CALM)),
    SAVEKIT_REF(pet, Unit),
    SAVEKIT_LIST_OF(guards, guard_count, Unit),
    SAVEKIT_FIELD(speed, SAVEKIT_RANGE(0, 2.5)),
    SAVEKIT_DROPPED("mana"),
SAVEKIT_END

static SAVEKIT_STRUCT(Cave)
    SAVEKIT_LIST(rocks, rock_count), SAVEKIT_FIELD(depth, SAVEKIT_RANGE(1, 1000)),
SAVEKIT_END

static SAVEKIT_STRUCT(Realm)
    SAVEKIT_FIELD(name, SAVEKIT_SUMMARY),
    SAVEKIT_FIELD_OF(hero, Hero),
    SAVEKIT_LIST_OF(allies, ally_count, Unit),
    SAVEKIT_LIST_OF(foes, foe_count, Unit),
    SAVEKIT_ARRAY(heights),
    SAVEKIT_AREAS(areas),
    SAVEKIT_FIELD(gold),
SAVEKIT_END

static SAVEKIT_TUPLE(Visit) SAVEKIT_FIELD(place), SAVEKIT_FIELD(times), SAVEKIT_END

static SAVEKIT_STRUCT(Page)
    SAVEKIT_FIELD(number, SAVEKIT_ID), SAVEKIT_MAP_OF(visits, visit_count, Visit),
SAVEKIT_END

static SAVEKIT_STRUCT(Diary)
    SAVEKIT_FIELD_OF(mood, Mood, SAVEKIT_DEFAULT(CALM)), SAVEKIT_LIST_OF(pages, page_count, Page),
    SAVEKIT_REF(favourite, Page, SAVEKIT_WHEN(mood, CALM), SAVEKIT_KEY("about")),
    SAVEKIT_FIELD(grudges, SAVEKIT_WHEN(mood, ANGRY), SAVEKIT_KEY("about")),
    SAVEKIT_FIELD(motto), SAVEKIT_FIELD(day, SAVEKIT_MIN(0)),
SAVEKIT_END

static SAVEKIT_STRUCT(Omen)
    SAVEKIT_FIELD(sign), SAVEKIT_LIST_OF(pages, page_count, Page),
    SAVEKIT_FIELD(strength, SAVEKIT_WHEN(sign, 0), SAVEKIT_KEY("about")),
    SAVEKIT_REF(page, Page, SAVEKIT_WHEN(sign, READING), SAVEKIT_KEY("about")),
    SAVEKIT_FIELD(line, SAVEKIT_WHEN(sign, READING)),
SAVEKIT_END
/* clang-format on */

static savekit *open_realm(savekit_format format, const char *folder) {
    savekit_result result;
    savekit_config config = SAVEKIT_CONFIG(Realm, 3, folder);
    savekit_config cave = SAVEKIT_CONFIG(Cave, 1, NULL);
    config.format = format;
    config.version_key = "save_version";
    savekit *kit = must_open(&config);
    assert_non_null(savekit_add_area_type(kit, "cave", &cave, &result));
    return kit;
}

/* Noise, which does not compress. */
static uint32_t scramble(size_t number) {
    uint32_t bits = (uint32_t)number * 2654435761U;
    return (bits ^ bits >> 15) * 2246822519U;
}

static Unit *make_units(size_t count, uint32_t first_id) {
    Unit *units = must_allocate(count, sizeof *units);
    for (uint32_t i = 0; i < count; i++) {
        units[i] = (Unit){first_id + i, scramble(first_id + i), "", i % 7 ? NULL : &units[i / 2]};
        (void)snprintf(units[i].name, sizeof units[i].name, "%x",
                       (unsigned)scramble(units[i].luck));
    }
    return units;
}

/* Every fourth area is JSON. The binary ones are all of one size, so sizes cannot name them. */
static void add_caves(savekit *const kits[2], savekit_areas *areas, size_t count, size_t rocks) {
    Cave cave = {must_allocate(rocks, sizeof *cave.rocks), 0, 0};
    for (size_t i = 0; i < count; i++) {
        savekit_result result;
        bool binary = i % 4 != 1;
        char *name = must_format("cave%u", (unsigned)i);
        cave.rock_count = binary ? rocks : 5;
        cave.depth = (int32_t)i + 1;
        for (size_t j = 0; j < rocks; j++) {
            cave.rocks[j] = scramble(i * rocks + j);
        }
        assert_ok(savekit_area_put(kits[binary], areas, name, SAVEKIT_FROM(Cave, &cave), &result),
                  &result);
        free(name);
    }
    free(cave.rocks);
}

static void save_realm(savekit *const kits[2], bool binary, const char *folder) {
    savekit_result result;
    size_t units = binary ? 12000 : 20;
    Realm realm = {.name = "Avalon", .ally_count = units, .foe_count = units, .gold = 4321};
    realm.allies = make_units(units, 100);
    realm.foes = make_units(units, 100000);
    realm.hero = (Hero){12, ANGRY, &realm.foes[units - 1], make_units(9, 1), 9, 1.5F};
    for (size_t i = 0; i < 100; i++) {
        realm.heights[i] = (uint16_t)scramble(i);
    }
    add_caves(kits, &realm.areas, binary ? 20 : 3, binary ? 16000 : 5);
    assert_ok(
        savekit_save(kits[binary], binary ? "big" : "small", SAVEKIT_FROM(Realm, &realm), &result),
        &result);
    char *path = must_format("%s/realm.schema", folder);
    assert_ok(savekit_export_schema(kits[binary], path, &result), &result);
    free(path);
    free(realm.allies);
    free(realm.foes);
    free(realm.hero.guards);
    Realm areas_only = {.areas = realm.areas};
    savekit_release(kits[binary], SAVEKIT_INTO(Realm, &areas_only));
}

static void save_diary(savekit_format format, const char *folder) {
    savekit_result result;
    char *subfolder = must_format("%s/%s", folder, format == SAVEKIT_JSON ? "json" : "binary");
    char *schema = must_format("%s/diary.schema", folder);
    savekit_config config = SAVEKIT_CONFIG(Diary, 1, subfolder);
    config.format = format;
    config.kind = "diary";
    savekit *kit = must_open(&config);
    Page distinct = {7, {{"inn", 1}, {"mill", 2}}, 2};
    Page repeated = {7, {{"inn", 1}, {"inn", 3}, {"mill", 2}}, 3};
    Diary sound = {.mood = CALM, .pages = {distinct}, .page_count = 1, .motto = "go", .day = 5};
    Diary refused = {
        .pages = {repeated}, .page_count = 1, .motto = {'f', 'u', 'l', 'l'}, .day = -1};
    assert_ok(savekit_save(kit, "diary", SAVEKIT_FROM(Diary, &sound), &result), &result);
    savekit_save(kit, "diary", SAVEKIT_FROM(Diary, &refused), &result);
    assert_true(result.rescued);
    assert_ok(savekit_export_schema(kit, schema, &result), &result);
    savekit_close(kit);
    free(schema);
    free(subfolder);
}

static void save_omen(const char *folder) {
    savekit_result result;
    char *schema = must_format("%s/omen.schema", folder);
    savekit_config config = SAVEKIT_CONFIG(Omen, 1, folder);
    config.format = SAVEKIT_JSON;
    savekit *kit = must_open(&config);
    Omen omen = {.sign = READING, .pages = {{.number = 7}}, .page_count = 1};
    omen.page = &omen.pages[0];
    assert_ok(savekit_save(kit, "omen", SAVEKIT_FROM(Omen, &omen), &result), &result);
    assert_ok(savekit_export_schema(kit, schema, &result), &result);
    savekit_close(kit);
    free(schema);
}

static void load_areas(savekit *kit, const savekit_areas *areas, savekit_target area,
                       savekit_result *result) {
    for (size_t i = 0; !result->status && i < savekit_area_count(areas); i++) {
        if (savekit_area_get(kit, areas, savekit_area_name(areas, i), area, result) == SAVEKIT_OK) {
            savekit_release(kit, area);
        }
    }
}

static void print_load(savekit *kit, bool is_realm, const char *name) {
    savekit_result result;
    savekit_bytes save = read_file(".", name);
    Realm realm = {0};
    Cave cave = {0};
    Level level = {0};
    Game game;
    game_start(&game);
    savekit_target state = SAVEKIT_INTO(World, &game.world);
    savekit_target area = SAVEKIT_INTO(Level, &level);
    if (is_realm) {
        state = SAVEKIT_INTO(Realm, &realm);
        area = SAVEKIT_INTO(Cave, &cave);
    }
    bool edited = false;
    if (savekit_decode(kit, save.data, save.size, state, &result) == SAVEKIT_OK) {
        edited = result.edited;
        load_areas(kit, is_realm ? &realm.areas : &game.world.areas, area, &result);
        savekit_release(kit, state);
    }
    puts(result.status ? result.message : edited ? "edited" : "OK");
    free(save.data);
}

int main(int count, char **arguments) {
    if (count < 3) {
        (void)fputs("usage: realm make FOLDER, or realm realm|world FILE...\n", stderr);
        return 2;
    }
    if (strcmp(arguments[1], "make") == 0) {
        savekit *kits[] = {open_realm(SAVEKIT_JSON, arguments[2]),
                           open_realm(SAVEKIT_BINARY, arguments[2])};
        save_realm(kits, false, arguments[2]);
        save_realm(kits, true, arguments[2]);
        save_diary(SAVEKIT_JSON, arguments[2]);
        save_diary(SAVEKIT_BINARY, arguments[2]);
        save_omen(arguments[2]);
        savekit_close(kits[0]);
        savekit_close(kits[1]);
        return 0;
    }
    savekit_result result;
    savekit_config world = world_config(SAVEKIT_JSON);
    bool is_realm = strcmp(arguments[1], "realm") == 0;
    savekit *kit = is_realm ? open_realm(SAVEKIT_JSON, NULL) : world_open(&world, &result);
    for (int i = 2; i < count; i++) {
        print_load(kit, is_realm, arguments[i]);
    }
    savekit_close(kit);
    return 0;
}
