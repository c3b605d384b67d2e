/* Saves that outlive their mods. One set of structs has the tables of several builds: with the mod,
 * and without it in a game that skips or keeps what it lacks. */
#include "core/harness.h"
#include "core/suites.h"
#include "support/files.h"

#include <stdio.h>

typedef enum { SWORD, POTION, WAND, SCROLL } Kind; /* The last two are the mod's. */
typedef uint8_t Traits;
enum { SHARP = 1, CURSED = 4 };
typedef void (*Use)(void);

static int uses;
static void swing(void) {
    uses++;
}
static void zap(void) {
    uses--;
}

typedef struct Item {
    int id;
    Kind kind;
    int price;
    int64_t serial;
    char *label;
    Traits traits;
    union {
        int edge;
        int charges;
    } as;
    struct Item *pair;
} Item;

typedef struct {
    Kind kind;
    int level;
} Skill;

typedef struct {
    char id[16];
    int hits;
} Beast;

typedef struct Rune {
    Kind kind;
    struct Rune *next, *previous;
} Rune;

typedef struct {
    int gold;
    Item bag[6];
    int bag_count;
    Skill *skills;
    int skill_count;
    Beast *beasts;
    int beast_count;
    Rune *runes;
    Item *held;
    Beast *pet;
    char *bag_kept, *skills_kept, *beasts_kept, *runes_kept;
} Hero;

#define SKIP(member) SAVEKIT_SKIP_UNKNOWN
#define KEEP(member) SAVEKIT_KEEP_UNKNOWN(member)
#define WITH(...) __VA_ARGS__
#define WITHOUT(...)

/* clang-format off */
#define BUILD(B, MOD, UNKNOWN, bag_key, price_key) \
    typedef Kind Kind##B; typedef Traits Traits##B; typedef Item Item##B; \
    typedef Skill Skill##B; typedef Rune Rune##B; typedef Hero Hero##B; \
    static SAVEKIT_ENUM(Kind##B) \
        SAVEKIT_NAME(SWORD, "sword"), SAVEKIT_NAME(POTION, "potion"), \
        MOD(SAVEKIT_NAME(WAND, "wand"), SAVEKIT_NAME(SCROLL, "scroll"),) \
    SAVEKIT_END \
    static SAVEKIT_FLAGS(Traits##B) \
        SAVEKIT_NAME(SHARP, "sharp"), MOD(SAVEKIT_NAME(CURSED, "cursed"),) \
    SAVEKIT_END \
    static SAVEKIT_STRUCT(Item##B) \
        SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD_OF(kind, Kind##B), \
        SAVEKIT_FIELD(price, SAVEKIT_KEY(price_key), SAVEKIT_MIN(0)), \
        SAVEKIT_FIELD(serial), SAVEKIT_FIELD(label), SAVEKIT_FIELD_OF(traits, Traits##B), \
        SAVEKIT_FIELD(as.edge, SAVEKIT_WHEN(kind, SWORD)), \
        MOD(SAVEKIT_FIELD(as.charges, SAVEKIT_WHEN(kind, WAND)),) \
        SAVEKIT_REF(pair, Item##B), \
    SAVEKIT_END \
    static SAVEKIT_TUPLE(Skill##B) SAVEKIT_FIELD_OF(kind, Kind##B), SAVEKIT_FIELD(level), SAVEKIT_END \
    static SAVEKIT_STRUCT(Rune##B) SAVEKIT_FIELD_OF(kind, Kind##B), SAVEKIT_END \
    static SAVEKIT_STRUCT(Hero##B) \
        SAVEKIT_FIELD(gold, SAVEKIT_SUMMARY), \
        SAVEKIT_LIST_OF(bag, bag_count, Item##B, SAVEKIT_KEY(bag_key), UNKNOWN(bag_kept)), \
        SAVEKIT_MAP_OF(skills, skill_count, Skill##B, UNKNOWN(skills_kept)), \
        SAVEKIT_TABLE_OF(beasts, beast_count, Beast, UNKNOWN(beasts_kept)), \
        SAVEKIT_DOUBLY_LINKED_OF(runes, Rune##B, next, previous, UNKNOWN(runes_kept)), \
        SAVEKIT_REF(held, Item##B), SAVEKIT_REF(pet, Beast), \
    SAVEKIT_END

static SAVEKIT_STRUCT(Beast) SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(hits), SAVEKIT_END
BUILD(Mod, WITH, KEEP, "bag", "price")
BUILD(Skip, WITHOUT, SKIP, "bag", "price")
BUILD(Keep, WITHOUT, KEEP, "bag", "price")
BUILD(LaterMod, WITH, KEEP, "pack", "cost")
BUILD(LaterKeep, WITHOUT, KEEP, "pack", "cost")
/* clang-format on */

/* One build of the game, running. */
typedef struct game {
    savekit *kit;
    const savekit_type *type;
    Hero hero;
    Beast beasts[3];
} game;

static const char *folder;

static void start_game(game *g, const savekit_type *type, bool has_mod, int version) {
    *g = (game){.type = type, .beasts = {{"rat", 1}, {"bat", 2}, {"dragon", 3}}};
    g->hero.beasts = g->beasts;
    g->hero.beast_count = has_mod ? 3 : 2;
    savekit_config config = test_config(type, version);
    config.new_game = &g->hero;
    config.folder = folder;
    g->kit = open_config(&config);
}

static savekit_target into(game *g) {
    return savekit_target_(g->type, &g->hero, true);
}

static savekit_source from(game *g) {
    return savekit_source_(g->type, &g->hero);
}

static void end_game(game *g) {
    savekit_release(g->kit, into(g));
}

static const char modded[] =
    "{'version': 1, 'gold': 5, 'bag': ["
    "{'id': 1, 'kind': 'wand', 'price': 10, 'serial': 9007199254740993, 'label': 'oak', "
    " 'charges': 7, 'pair': 2},"
    "{'id': 2, 'kind': 'sword', 'price': 20, 'label': 'old', 'edge': 3},"
    "{'id': 3, 'kind': 'sword', 'price': 30, 'label': 'bad', 'traits': ['sharp', 'cursed']},"
    "{'id': 4, 'kind': 'potion', 'price': 40}],"
    "'skills': {'sword': 1, 'scroll': 2, 'potion': 3},"
    "'beasts': [{'id': 'dragon', 'hits': 9}, {'id': 'rat', 'hits': 8}, {'id': 'bat', 'hits': 7}],"
    "'runes': [{'kind': 'sword'}, {'kind': 'wand'}, {'kind': 'potion'}, {'kind': 'scroll'}],"
    "'held': 1, 'pet': 'dragon'}";

static savekit_bytes save_with_mod(void) {
    game g;
    start_game(&g, savekit_type_HeroMod(), true, 1);
    assert_loads(g.kit, json_text(modded), into(&g));
    assert_int_equal(result.missing_count, 0);
    assert_false(result.incomplete);
    savekit_bytes bytes = encode(g.kit, from(&g));
    end_game(&g);
    return bytes;
}

#define APPEND(text, ...) \
    (void)snprintf(text + strlen(text), sizeof text - strlen(text), __VA_ARGS__)

/* The items as id:price, the skills, the beasts' hits and the runes, straight from memory. */
static const char *contents(const game *g) {
    static char text[256];
    const Hero *hero = &g->hero;
    text[0] = '\0';
    for (int i = 0; i < hero->bag_count; i++) {
        APPEND(text, "%d:%d ", hero->bag[i].id, hero->bag[i].price);
    }
    APPEND(text, "| ");
    for (int i = 0; i < hero->skill_count; i++) {
        APPEND(text, "%c%d ", "spwc"[hero->skills[i].kind], hero -> skills[i].level);
    }
    APPEND(text, "| ");
    for (int i = 0; i < hero->beast_count; i++) {
        APPEND(text, "%d ", hero->beasts[i].hits);
    }
    APPEND(text, "| ");
    const Rune *previous = NULL;
    for (const Rune *rune = hero->runes; rune; previous = rune, rune = rune->next) {
        assert_ptr_equal(rune->previous, previous);
        APPEND(text, "%c", "spwc"[rune->kind]);
    }
    return text;
}

static const char whole[] = "1:10 2:20 3:30 4:40 | s1 c2 p3 | 8 7 9 | swpc";
static const char sifted[] = "2:20 4:40 | s1 p3 | 8 7 | sp";

static const char *missing_names(void) {
    static char text[256];
    text[0] = '\0';
    for (size_t i = 0; i < result.missing_count; i++) {
        APPEND(text, "%.4s:%s ", result.missing[i].type, result.missing[i].name);
    }
    return text;
}

/* ---- Skipping ---- */

static void what_is_unknown_is_skipped_and_listed(void **state) {
    (void)state;
    game g;
    start_game(&g, savekit_type_HeroSkip(), false, 1);
    assert_loads(g.kit, save_with_mod(), into(&g));
    assert_string_equal(contents(&g), sifted);
    assert_string_equal(missing_names(), "Kind:wand Trai:cursed Kind:scroll Beas:dragon ");
    assert_true(result.incomplete);
    assert_null(g.hero.held);
    assert_null(g.hero.pet);
    assert_loads(g.kit, encode(g.kit, from(&g)), into(&g));
    assert_int_equal(result.missing_count, 0);
    assert_false(result.incomplete);
    end_game(&g);
}

static void other_faults_still_fail(void **state) {
    (void)state;
    static const refusal cases[] = {
        {"{'version': 1, 'bag': [{'id': 1, 'kind': 'wand', 'price': -1}]}", SAVEKIT_INVALID,
         "bag[0].price", "expected 0 to"},
        {"{'version': 1, 'bag': [{'id': 1, 'kind': 'wand'}, {'id': 2, 'x': 1}]}", SAVEKIT_DAMAGED,
         "bag[1]", "unknown key"},
        {"{'version': 1, 'bag': [{'id': 1, 'kind': 'wand'}], 'held': 2}", SAVEKIT_INVALID, "held",
         "has the id \"2\""},
        {"{'version': 1, 'skills': {'sword': 1, 'wand': 1, 'sword': 2}}", SAVEKIT_DAMAGED,
         "skills.sword", "twice"},
        {"{'version': 1, 'beasts': [{'id': 'rat'}, {'id': 'x'}, {'id': 'rat'}]}", SAVEKIT_INVALID,
         NULL, "another Beast"},
        {"{'version': 1, 'bag': [{'id': 1}, {'id': 2}, {'id': 3}, {'id': 4}, {'id': 5}, {'id': 6},"
         "{'id': 7}]}",
         SAVEKIT_INVALID, "bag", "at most 6"},
    };
    game g;
    start_game(&g, savekit_type_HeroSkip(), false, 1);
    assert_refusals(g.kit, into(&g), cases, COUNT_OF(cases));
}

static void an_unknown_variant_may_have_any_keys_in_any_order(void **state) {
    (void)state;
    game g;
    start_game(&g, savekit_type_HeroSkip(), false, 1);
    assert_loads(g.kit,
                 json_text("{'version': 1, 'held': 8, 'bag': [{'aura': [{'id': 8}], 'edge': 'x', "
                           "'id': 1, 'kind': 'wand'}, {'id': 2}]}"),
                 into(&g));
    assert_string_equal(contents(&g), "2:0 | | 1 2 | ");
    assert_null(g.hero.held);
    end_game(&g);
}

static void names_that_do_not_fit_are_counted(void **state) {
    (void)state;
    game g;
    start_game(&g, savekit_type_HeroSkip(), false, 1);
    assert_loads(g.kit,
                 json_text("{'version': 1, 'skills': {'\\u001b': 1, 'b': 1, 'c': 1, 'd': 1, 'e': 1,"
                           "'f': 1, 'g': 1, 'h': 1, 'i': 1, 'j': 1}, 'runes': [{'kind': 'j'}]}"),
                 into(&g));
    assert_int_equal(result.missing_count, SAVEKIT_MISSING_MAX);
    assert_int_equal(result.missing_unlisted, 2);
    assert_string_equal(result.missing[0].name, "\\x1B");
    end_game(&g);
}

/* ---- The nearest row, and references by an enum ---- */

typedef struct {
    Kind kind;
} Shrine;

typedef struct {
    Kind floor;
    Kind *loot;
    int loot_count;
} Room;

typedef struct {
    Room *rooms;
    int room_count;
    Shrine shrines[4];
    int shrine_count;
    Shrine *home;
    Kind weather, wind;
    Traits mood;
    Use left, right;
} Keep;

/* clang-format off */
#define KEEP_BUILD(B, MOD) \
    typedef Use Use##B; typedef Shrine Shrine##B; typedef Room Room##B; typedef Keep Keep##B; \
    static SAVEKIT_FUNCTIONS(Use##B) \
        SAVEKIT_FUNCTION(swing, "swing"), MOD(SAVEKIT_FUNCTION(zap, "zap"),) \
    SAVEKIT_END \
    static SAVEKIT_STRUCT(Shrine##B) SAVEKIT_FIELD_OF(kind, Kind##B, SAVEKIT_ID), SAVEKIT_END \
    static SAVEKIT_STRUCT(Room##B) \
        SAVEKIT_FIELD_OF(floor, Kind##B), \
        SAVEKIT_LIST_OF(loot, loot_count, Kind##B, SAVEKIT_SKIP_UNKNOWN), \
    SAVEKIT_END \
    static SAVEKIT_STRUCT(Keep##B) \
        SAVEKIT_LIST_OF(rooms, room_count, Room##B, SAVEKIT_SKIP_UNKNOWN), \
        SAVEKIT_LIST_OF(shrines, shrine_count, Shrine##B, SAVEKIT_SKIP_UNKNOWN), \
        SAVEKIT_REF(home, Shrine##B), \
        SAVEKIT_FIELD_OF(weather, Kind##B, SAVEKIT_FALLBACK(POTION)), SAVEKIT_FIELD_OF(wind, Kind##B), \
        SAVEKIT_FIELD_OF(mood, Traits##B, SAVEKIT_FALLBACK(0)), \
        SAVEKIT_FIELD_OF(left, Use##B, SAVEKIT_FALLBACK("swing")), \
        SAVEKIT_FIELD_OF(right, Use##B, SAVEKIT_FALLBACK(0)), \
    SAVEKIT_END
KEEP_BUILD(Mod, WITH)
KEEP_BUILD(Skip, WITHOUT)
/* clang-format on */

static void the_nearest_row_skips_and_a_fallback_replaces(void **state) {
    (void)state;
    Kind loot[] = {WAND, POTION, SCROLL};
    Room rooms[] = {{WAND, loot, 3}, {POTION, loot, 3}};
    Keep keep = {rooms, 2,     {{SCROLL}, {SWORD}}, 2,   keep.shrines,
                 WAND,  SWORD, SHARP | CURSED,      zap, zap};
    savekit *with = OPEN(KeepMod, 1);
    savekit *without = OPEN(KeepSkip, 1);
    Keep loaded;
    assert_loads(without, encode(with, SAVEKIT_FROM(KeepMod, &keep)),
                 SAVEKIT_INTO(KeepSkip, &loaded));
    assert_string_equal(missing_names(), "Kind:wand Kind:scroll Trai:cursed UseS:zap ");
    assert_state_is(SAVEKIT_FROM(KeepSkip, &loaded),
                    "{'rooms': [{'floor': 'potion', 'loot': ['potion']}], "
                    "'shrines': [{'kind': 'sword'}], 'home': null, 'weather': 'potion', "
                    "'wind': 'sword', 'mood': ['sharp'], 'left': 'swing', 'right': null}");
    savekit_release(without, SAVEKIT_INTO(KeepSkip, &loaded));
    keep.wind = WAND;
    assert_load_fails(without, encode(with, SAVEKIT_FROM(KeepMod, &keep)),
                      SAVEKIT_INTO(KeepSkip, &loaded), SAVEKIT_INVALID, "wind", "unknown name");
}

/* clang-format off */
typedef Item OnNumber, OnTag, OnStrangeName;
typedef Hero OnArray, OnSummary, OnSavedMember;
static SAVEKIT_STRUCT(OnNumber) SAVEKIT_FIELD(price, SAVEKIT_FALLBACK(0)), SAVEKIT_END
static SAVEKIT_STRUCT(OnTag)
    SAVEKIT_FIELD_OF(kind, KindSkip, SAVEKIT_FALLBACK(SWORD)), SAVEKIT_FIELD(price, SAVEKIT_WHEN(kind, SWORD)),
SAVEKIT_END
static SAVEKIT_STRUCT(OnStrangeName) SAVEKIT_FIELD_OF(kind, KindSkip, SAVEKIT_FALLBACK(WAND)), SAVEKIT_END
static SAVEKIT_STRUCT(OnArray) SAVEKIT_ARRAY_OF(bag, ItemSkip, SAVEKIT_SKIP_UNKNOWN), SAVEKIT_END
static SAVEKIT_STRUCT(OnSummary)
    SAVEKIT_MAP_OF(skills, skill_count, SkillSkip, KEEP(skills_kept), SAVEKIT_SUMMARY),
SAVEKIT_END
static SAVEKIT_STRUCT(OnSavedMember)
    SAVEKIT_MAP_OF(skills, skill_count, SkillSkip, KEEP(skills_kept)), SAVEKIT_FIELD(skills_kept),
SAVEKIT_END
/* clang-format on */

static void misplaced_options_are_refused(void **state) {
    (void)state;
    const struct {
        const savekit_type *type;
        const char *part;
    } cases[] = {
        {savekit_type_OnNumber(), "is for a row of an enum"},
        {savekit_type_OnTag(), "a tag or an id cannot"},
        {savekit_type_OnStrangeName(), "has no name"},
        {savekit_type_OnArray(), "only a list, a map or a table"},
        {savekit_type_OnSummary(), "cannot keep it"},
        {savekit_type_OnSavedMember(), "shares memory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        savekit_config config = test_config(cases[i].type, 1);
        assert_null(savekit_open(&config, &result));
        assert_result(SAVEKIT_MISUSE, NULL, cases[i].part);
    }
}

/* ---- Keeping ---- */

static savekit_bytes save_without_mod(void (*play)(Hero *)) {
    game g;
    start_game(&g, savekit_type_HeroKeep(), false, 1);
    assert_loads(g.kit, save_with_mod(), into(&g));
    assert_true(result.incomplete);
    assert_loads(g.kit, encode(g.kit, from(&g)), into(&g));
    assert_string_equal(contents(&g), sifted);
    assert_int_equal(result.missing_count, 4);
    assert_false(result.incomplete); /* This time, all was kept already. */
    if (play) {
        play(&g.hero);
    }
    savekit_bytes bytes = encode(g.kit, from(&g));
    end_game(&g);
    return bytes;
}

static void what_was_kept_returns_to_its_place(void **state) {
    (void)state;
    game g;
    start_game(&g, savekit_type_HeroMod(), true, 1);
    assert_loads(g.kit, save_without_mod(NULL), into(&g));
    assert_string_equal(contents(&g), whole);
    assert_int_equal(result.missing_count + result.held_back, 0);
    assert_int_equal(g.hero.bag[0].as.charges, 7);
    assert_true(g.hero.bag[0].serial == 9007199254740993);
    assert_ptr_equal(g.hero.bag[0].pair, &g.hero.bag[1]);
    assert_true(!g.hero.bag_kept && !g.hero.skills_kept && !g.hero.beasts_kept);
    end_game(&g);
}

/* Kept once, and skipped now, in either order of the keys. */
static void old_and_new_are_kept_in_one_order(void **state) {
    (void)state;
    static const char *const saves[] = {
        "{'version': 1, 'runes$kept': '{\\'place\\':1,\\'value\\':{\\'kind\\':\\'wand\\'}}', "
        "'runes': [{'kind': 'scroll'}, {'kind': 'scroll'}, {'kind': 'sword'}, {'kind': 'wand'}]}",
        "{'runes': [{'kind': 'scroll'}, {'kind': 'scroll'}, {'kind': 'sword'}, {'kind': 'wand'}], "
        "'runes$kept': '{\\'place\\':1,\\'value\\':{\\'kind\\':\\'wand\\'}}', 'version': 1}"};
    game without;
    game with;
    start_game(&without, savekit_type_HeroKeep(), false, 1);
    start_game(&with, savekit_type_HeroMod(), true, 1);
    for (size_t i = 0; i < COUNT_OF(saves); i++) {
        assert_loads(without.kit, json_text(saves[i]), into(&without));
        assert_loads(with.kit, encode(without.kit, from(&without)), into(&with));
        assert_string_equal(contents(&with), "| | 1 2 3 | cwcsw");
    }
    assert_load_fails(with.kit, json_text("{'version': 1, 'runes$kept': '[]'}"), into(&with),
                      SAVEKIT_INVALID, "runes", "cannot be read");
    assert_loads(without.kit,
                 json_text("{'version': 1, 'skills': {'wand': 1}, 'runes$kept': "
                           "'{\\'place\\':0,\\'key\\':\\'k\\',\\'value\\':{}}'}"),
                 into(&without));
    assert_int_equal(result.held_back, 1);
    assert_true(result.incomplete);
    end_game(&without);
    end_game(&with);
}

static bool double_price(json_t *item, void *user, savekit_result *outcome) {
    (void)user;
    json_int_t serial = json_integer_value(json_object_get(item, "serial"));
    json_int_t price = json_integer_value(json_object_get(item, "price"));
    return savekit_set(item, "serial", json_integer(serial + 1), outcome) &&
           savekit_set(item, "price", json_integer(2 * price), outcome);
}

static bool add_one(json_t *item, void *user, savekit_result *outcome) {
    (void)user;
    json_int_t cost = json_integer_value(json_object_get(item, "cost"));
    return savekit_set(item, "cost", json_integer(cost + 1), outcome);
}

static bool add_one_to_all(json_t *save, void *user, savekit_result *outcome) {
    return savekit_for_each(save, "pack", add_one, user, outcome);
}

/* Version 2 doubles each price and renames two keys. Version 3 adds one, in a whole-save step. */
static void start_later_game(game *g, bool has_mod, int version) {
    const savekit_type *item = has_mod ? savekit_type_ItemLaterMod() : savekit_type_ItemLaterKeep();
    start_game(g, has_mod ? savekit_type_HeroLaterMod() : savekit_type_HeroLaterKeep(), has_mod,
               version);
    savekit_register_type_migration(g->kit, 1, item, double_price);
    savekit_register_move(g->kit, 1, item, "price", "cost");
    savekit_register_move(g->kit, 1, g->type, "bag", "pack");
    if (version > 2) {
        savekit_register_migration(g->kit, 2, add_one_to_all);
    }
}

/* The mod is taken away at version 1, 2 or 3, and the save is loaded at any of the later ones. */
static void what_is_kept_gets_each_step_once(void **state) {
    (void)state;
    for (unsigned stops = 0; stops < 8; stops++) {
        savekit_bytes save = stops & 1 ? save_without_mod(NULL) : save_with_mod();
        game g;
        for (int version = 2; version <= 3; version++) {
            if (stops >> (version - 1) & 1) {
                start_later_game(&g, false, version);
                assert_loads(g.kit, save, into(&g));
                assert_int_equal(result.missing_count, 4);
                assert_int_equal(g.hero.bag_count, 2);
                save = encode(g.kit, from(&g));
                end_game(&g);
            }
        }
        start_later_game(&g, true, 3);
        assert_loads(g.kit, save, into(&g));
        assert_string_equal(contents(&g), "1:21 2:41 3:61 4:81 | s1 c2 p3 | 8 7 9 | swpc");
        assert_true(g.hero.bag[0].serial == 9007199254740994);
        assert_int_equal(g.hero.bag[0].as.charges, 7);
        assert_int_equal(result.missing_count + result.held_back, 0);
        end_game(&g);
    }
}

typedef struct {
    Skill *known;
    int count;
    char *kept;
} Lore;

/* clang-format off */
typedef Lore LoreSkip, LoreMod;
static SAVEKIT_STRUCT(LoreSkip) SAVEKIT_LIST_OF(known, count, SkillSkip, KEEP(kept)), SAVEKIT_END
static SAVEKIT_STRUCT(LoreMod) SAVEKIT_LIST_OF(known, count, SkillMod, KEEP(kept)), SAVEKIT_END
/* clang-format on */

static void a_kept_tuple_gets_the_values_that_were_added_meanwhile(void **state) {
    (void)state;
    savekit *without = OPEN(LoreSkip, 2);
    savekit *with = OPEN(LoreMod, 2);
    savekit_register_migration(without, 1, NULL);
    Lore lore;
    assert_loads(without, json_text("{'version': 1, 'known': [['wand'], ['sword']]}"),
                 SAVEKIT_INTO(LoreSkip, &lore));
    assert_loads(with, encode(without, SAVEKIT_FROM(LoreSkip, &lore)),
                 SAVEKIT_REPLACE(LoreMod, &lore));
    assert_state_is(SAVEKIT_FROM(LoreMod, &lore), "{'known': [['wand', 0], ['sword', 0]]}");
    savekit_release(with, SAVEKIT_INTO(LoreMod, &lore));
}

static void a_summary_of_a_save_with_kept_content_loads_after_an_update(void **state) {
    void *path = NULL;
    (void)state;
    savekit_bytes save = save_without_mod(NULL);
    assert_int_equal(folder_setup(&path), 0);
    assert_true(
        write_file(path, test_format == SAVEKIT_JSON ? "a.json" : "a.sav", save.data, save.size));
    for (int version = 2; version <= 3; version++) {
        game g;
        folder = path;
        start_later_game(&g, false, version);
        folder = NULL;
        assert_ok(savekit_load_summary(g.kit, "a", into(&g), &result), &result);
        assert_int_equal(g.hero.gold, 5);
        assert_null(g.hero.bag_kept);
        end_game(&g);
    }
    assert_int_equal(folder_teardown(&path), 0);
}

static void reuse_an_id(Hero *hero) {
    hero->bag[0].id = 3;
}

static void fill_the_bag(Hero *hero) {
    for (; hero->bag_count < 6; hero->bag_count++) {
        hero->bag[hero->bag_count] = (Item){.id = 10 + hero->bag_count};
    }
}

static void what_cannot_return_is_held_back(void **state) {
    (void)state;
    for (int version = 1; version <= 2; version++) {
        game g;
        if (version == 1) {
            start_game(&g, savekit_type_HeroMod(), true, 1);
        } else {
            start_later_game(&g, true, 2);
        }
        assert_loads(g.kit, save_without_mod(reuse_an_id), into(&g));
        assert_int_equal(result.held_back, 1);
        assert_contains(result.message, "has the id \"3\"");
        assert_int_equal(g.hero.bag_count, 3);
        assert_string_equal(g.hero.bag[1].label, "old");
        assert_null(g.hero.bag[0].pair); /* No item has that id now. */

        assert_loads(g.kit, save_without_mod(fill_the_bag), into(&g));
        assert_int_equal(result.held_back, 2);
        assert_contains(result.message, "full");
        assert_int_equal(g.hero.bag[5].id, 15);
        g.hero.bag_count = 2;
        assert_loads(g.kit, encode(g.kit, from(&g)), into(&g));
        assert_contains(contents(&g),
                        version == 1 ? "1:10 2:20 3:30 4:40 |" : "1:20 2:40 3:60 4:80 |");
        end_game(&g);
    }
}

/* ---- Typed steps, which cannot take an unknown name ---- */

static bool turn_rune(const Rune *old, Rune *now, savekit_context *context) {
    (void)context;
    assert_in_range(old->kind, SWORD, SCROLL);
    now->kind = old->kind == SWORD ? POTION : old->kind == POTION ? SWORD : old->kind;
    return true;
}

static bool turn_skipping(const Rune *old, Rune *now, savekit_context *context) {
    return turn_rune(old, now, context);
}
static bool turn_keeping(const Rune *old, Rune *now, savekit_context *context) {
    return turn_rune(old, now, context);
}
SAVEKIT_TYPED_STEP(RuneMod, RuneMod, turn_rune)
SAVEKIT_TYPED_STEP(RuneSkip, RuneSkip, turn_skipping)
SAVEKIT_TYPED_STEP(RuneKeep, RuneKeep, turn_keeping)

static void a_typed_step_never_sees_what_is_unknown(void **state) {
    (void)state;
    game g;
    for (int within_tree = 0; within_tree < 2; within_tree++) {
        start_game(&g, savekit_type_HeroSkip(), false, 2);
        savekit_register_typed_step(g.kit, 1, SAVEKIT_TYPE(RuneSkip), SAVEKIT_TYPED(turn_skipping));
        savekit_register_migration(g.kit, 1, within_tree ? keep_tree : NULL);
        assert_loads(g.kit, save_with_mod(), into(&g));
        assert_string_equal(contents(&g), "2:20 4:40 | s1 p3 | 8 7 | ps");
        end_game(&g);
    }
    savekit_bytes kept = save_without_mod(NULL);
    start_game(&g, savekit_type_HeroKeep(), false, 2);
    savekit_register_typed_step(g.kit, 1, SAVEKIT_TYPE(RuneKeep), SAVEKIT_TYPED(turn_keeping));
    assert_load_fails(g.kit, kept, into(&g), SAVEKIT_INVALID, "runes",
                      "\"wand\", and a typed step");

    start_game(&g, savekit_type_HeroMod(), true, 2);
    savekit_register_typed_step(g.kit, 1, SAVEKIT_TYPE(RuneMod), SAVEKIT_TYPED(turn_rune));
    assert_loads(g.kit, kept, into(&g));
    assert_string_equal(contents(&g), "1:10 2:20 3:30 4:40 | s1 c2 p3 | 8 7 9 | pwsc");
    end_game(&g);
}

/* ---- Ids that are not members of an object ---- */

typedef struct Knot {
    int id;
    Kind kind;
    struct Knot *next;
} Knot;

typedef struct {
    Knot *knots, *first;
    int count;
    char *kept;
} Rope;

/* clang-format off */
typedef Knot KnotSkip, KnotMod, KnotEntry;
typedef Rope RopeSkip, RopeKeep, RopeMod, RopeMap;
#define KNOT(K, T) SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD_OF(kind, K), SAVEKIT_REF(next, T)
static SAVEKIT_TUPLE(KnotSkip) KNOT(KindSkip, KnotSkip), SAVEKIT_END
static SAVEKIT_TUPLE(KnotMod) KNOT(KindMod, KnotMod), SAVEKIT_END
static SAVEKIT_STRUCT(KnotEntry) KNOT(KindSkip, KnotEntry), SAVEKIT_END
static SAVEKIT_STRUCT(RopeKeep) SAVEKIT_LIST_OF(knots, count, KnotSkip, KEEP(kept)), SAVEKIT_END
static SAVEKIT_STRUCT(RopeMod) SAVEKIT_LIST_OF(knots, count, KnotMod, KEEP(kept)), SAVEKIT_END
static SAVEKIT_STRUCT(RopeSkip)
    SAVEKIT_LIST_OF(knots, count, KnotSkip, SAVEKIT_SKIP_UNKNOWN), SAVEKIT_REF(first, KnotSkip),
SAVEKIT_END
static SAVEKIT_STRUCT(RopeMap)
    SAVEKIT_MAP_OF(knots, count, KnotEntry, SAVEKIT_SKIP_UNKNOWN), SAVEKIT_REF(first, KnotEntry),
SAVEKIT_END
/* clang-format on */

static bool retie(const Knot *old, Knot *now, savekit_context *context) {
    (void)context;
    now->id = old->id;
    return true;
}

static bool retie_entry(const Knot *old, Knot *now, savekit_context *context) {
    return retie(old, now, context);
}
SAVEKIT_TYPED_STEP(KnotSkip, KnotSkip, retie)
SAVEKIT_TYPED_STEP(KnotEntry, KnotEntry, retie_entry)

static void a_reference_to_a_tuple_or_an_entry_that_a_step_skips_is_null(void **state) {
    (void)state;
    savekit *tuples = OPEN(RopeSkip, 2);
    savekit *entries = OPEN(RopeMap, 2);
    savekit_register_typed_step(tuples, 1, SAVEKIT_TYPE(KnotSkip), SAVEKIT_TYPED(retie));
    savekit_register_typed_step(entries, 1, SAVEKIT_TYPE(KnotEntry), SAVEKIT_TYPED(retie_entry));
    Rope rope;
    assert_loads(tuples, json_text("{'version': 1, 'knots': [[1, 'wand', null]], 'first': 1}"),
                 SAVEKIT_INTO(RopeSkip, &rope));
    assert_true(!rope.count && !rope.first);
    assert_loads(entries, json_text("{'version': 1, 'knots': {'1': {'kind': 'wand'}}, 'first': 1}"),
                 SAVEKIT_REPLACE(RopeMap, &rope));
    assert_true(!rope.count && !rope.first);
    savekit_release(entries, SAVEKIT_INTO(RopeMap, &rope));
}

static void a_kept_tuple_returns_after_an_update_though_its_target_has_gone(void **state) {
    (void)state;
    savekit *without = OPEN(RopeKeep, 1);
    savekit *with = OPEN(RopeMod, 2);
    savekit_register_migration(with, 1, NULL);
    Rope rope;
    assert_loads(without, json_text("{'version': 1, 'knots': [[1, 'wand', 2], [2, 'sword', 2]]}"),
                 SAVEKIT_INTO(RopeKeep, &rope));
    rope.count = 0;
    assert_loads(with, encode(without, SAVEKIT_FROM(RopeKeep, &rope)),
                 SAVEKIT_REPLACE(RopeMod, &rope));
    assert_state_is(SAVEKIT_FROM(RopeMod, &rope), "{'knots': [[1, 'wand', null]]}");
    savekit_release(with, SAVEKIT_INTO(RopeMod, &rope));
}

/* ---- A mod's row that has the mod's names ---- */

typedef struct {
    int id;
    Kind weapon, *loot;
    int loot_count;
} Foe;

typedef struct {
    Foe *foes;
    int count;
    char *kept;
} Lair;

/* clang-format off */
#define LAIR_BUILD(B) \
    typedef Foe Foe##B; typedef Lair Lair##B; \
    static SAVEKIT_STRUCT(Foe##B) \
        SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD_OF(weapon, Kind##B, SAVEKIT_FALLBACK(POTION)), \
        SAVEKIT_LIST_OF(loot, loot_count, Kind##B, SAVEKIT_SKIP_UNKNOWN), \
    SAVEKIT_END \
    static SAVEKIT_STRUCT(Lair##B) SAVEKIT_TABLE_OF(foes, count, Foe##B, KEEP(kept)), SAVEKIT_END
LAIR_BUILD(Mod)
LAIR_BUILD(Keep)
/* clang-format on */

static void a_kept_row_has_nothing_replaced_or_skipped(void **state) {
    (void)state;
    Kind loot[] = {SCROLL, SWORD};
    Foe saved[] = {{1, WAND, NULL, 0}, {2, WAND, NULL, 0}, {3, SWORD, loot, 2}};
    Lair lair = {saved, 3, NULL};
    savekit_bytes save = encode(OPEN(LairMod, 1), SAVEKIT_FROM(LairMod, &lair));
    Foe foes[] = {{.id = 1}, {.id = 2}, {.id = 3}};
    for (int launch = 0; launch < 3; launch++) {
        savekit *without = OPEN(LairKeep, launch < 2 ? 1 : 2);
        if (launch == 2) {
            savekit_register_migration(without, 1, keep_tree);
        }
        lair = (Lair){foes, 1, NULL};
        assert_loads(without, save, SAVEKIT_INTO(LairKeep, &lair));
        assert_string_equal(missing_names(), "Kind:wand FoeK:2 Kind:scroll FoeK:3 ");
        assert_int_equal(result.incomplete, launch == 0);
        save = encode(without, SAVEKIT_FROM(LairKeep, &lair));
        savekit_release(without, SAVEKIT_INTO(LairKeep, &lair));
    }
    savekit *with = OPEN(LairMod, 2);
    lair = (Lair){foes, 3, NULL};
    assert_loads(with, save, SAVEKIT_INTO(LairMod, &lair));
    assert_state_is(SAVEKIT_FROM(LairMod, &lair),
                    "{'foes': [{'id': 1, 'weapon': 'potion', 'loot': []}, "
                    "{'id': 2, 'weapon': 'wand', 'loot': []}, "
                    "{'id': 3, 'weapon': 'sword', 'loot': ['scroll', 'sword']}]}");
    savekit_release(with, SAVEKIT_INTO(LairMod, &lair));
}

/* ---- Memory and slots ---- */

static void any_allocation_may_fail(void **state) {
    (void)state;
    savekit_bytes saves[] = {save_with_mod(), save_without_mod(reuse_an_id)};
    for (int i = 0; i < 8; i++) {
        game g;
        if (i & 2) {
            start_later_game(&g, i & 4, 3);
        } else {
            start_game(&g, i & 4 ? savekit_type_HeroMod() : savekit_type_HeroKeep(), i & 4, 1);
        }
        for (counted_heap *heap = &kit_heap; heap;
             heap = heap == &kit_heap ? &jansson_heap : NULL) {
            savekit_status status = SAVEKIT_NO_MEMORY;
            for (size_t request = 1; status == SAVEKIT_NO_MEMORY; request++) {
                heap->fail_at = heap->requests + request;
                status = decode(g.kit, saves[i & 1], into(&g));
                /* A helper of a step reports its own failure. */
                status = status && heap->requests >= heap->fail_at ? SAVEKIT_NO_MEMORY : status;
                heap->fail_at = 0;
            }
            assert_ok(status, &result);
        }
        end_game(&g);
    }
}

static void the_full_save_is_kept_aside_once(void **state) {
    void *path = NULL;
    (void)state;
    assert_int_equal(folder_setup(&path), 0);
    folder = path;
    game with;
    game without;
    start_game(&with, savekit_type_HeroMod(), true, 1);
    start_game(&without, savekit_type_HeroKeep(), false, 1);
    folder = NULL;
    assert_loads(with.kit, json_text(modded), into(&with));
    assert_ok(savekit_save(with.kit, "a", from(&with), &result), &result);
    char kept[sizeof result.kept] = "";
    for (int launch = 0; launch < 5; launch++) {
        assert_ok(savekit_load(without.kit, "a", into(&without), &result), &result);
        assert_ok(savekit_save(without.kit, "a", from(&without), &result), &result);
        assert_int_equal(!*result.kept, launch > 0);
        APPEND(kept, "%s", result.kept);
    }
    assert_contains(kept, ".full");
    assert_ok(savekit_load_backup(with.kit, "a", kept, into(&with), &result), &result);
    assert_string_equal(contents(&with), whole);
    assert_ptr_equal(with.hero.held, with.hero.bag);
    end_game(&with);
    end_game(&without);
    assert_int_equal(folder_teardown(&path), 0);
}

typedef struct {
    savekit_areas areas;
} Land;

/* clang-format off */
static SAVEKIT_STRUCT(Land) SAVEKIT_AREAS(areas), SAVEKIT_END
/* clang-format on */

static savekit *open_land(const char *path, const savekit_type *room) {
    savekit_config config = test_config(savekit_type_Land(), 1);
    savekit_config area = test_config(room, 1);
    config.folder = path;
    savekit *kit = open_config(&config);
    assert_non_null(savekit_add_area_type(kit, "room", &area, &result));
    return kit;
}

static void so_is_one_whose_area_lost_something(void **state) {
    void *path = NULL;
    (void)state;
    assert_int_equal(folder_setup(&path), 0);
    savekit *with = open_land(path, savekit_type_RoomMod());
    savekit *without = open_land(path, savekit_type_RoomSkip());
    Kind loot[] = {WAND, POTION};
    Room room = {SWORD, loot, 2};
    Land land = {0};
    assert_ok(savekit_area_put(with, &land.areas, "hall", SAVEKIT_FROM(RoomMod, &room), &result),
              &result);
    assert_ok(savekit_save(with, "a", SAVEKIT_FROM(Land, &land), &result), &result);
    savekit_release(with, SAVEKIT_INTO(Land, &land));

    assert_ok(savekit_load(without, "a", SAVEKIT_INTO(Land, &land), &result), &result);
    assert_false(result.incomplete);
    assert_ok(
        savekit_area_get(without, &land.areas, "hall", SAVEKIT_INTO(RoomSkip, &room), &result),
        &result);
    assert_string_equal(missing_names(), "Kind:wand ");
    assert_ok(savekit_save(without, "a", SAVEKIT_FROM(Land, &land), &result), &result);
    assert_contains(result.kept, ".full");
    savekit_release(without, SAVEKIT_INTO(RoomSkip, &room));
    savekit_release(without, SAVEKIT_INTO(Land, &land));
    assert_int_equal(folder_teardown(&path), 0);
}

static void the_first_full_save_outlasts_later_ones(void **state) {
    void *path = NULL;
    (void)state;
    assert_int_equal(folder_setup(&path), 0);
    folder = path;
    game with;
    game without;
    start_game(&with, savekit_type_HeroMod(), true, 1);
    start_game(&without, savekit_type_HeroKeep(), false, 1);
    folder = NULL;
    assert_loads(with.kit, json_text(modded), into(&with));
    for (int launch = 0; launch < 5; launch++) {
        assert_ok(savekit_save(with.kit, "a", from(&with), &result), &result);
        assert_ok(savekit_load(without.kit, "a", into(&without), &result), &result);
        assert_ok(savekit_save(without.kit, "a", from(&without), &result), &result);
        assert_ok(savekit_load(with.kit, "a", into(&with), &result), &result);
    }
    const char *oldest = test_format == SAVEKIT_JSON ? "a.json.full3" : "a.sav.full3";
    assert_ok(savekit_load_backup(with.kit, "a", oldest, into(&with), &result), &result);
    assert_ptr_equal(with.hero.held, with.hero.bag);
    end_game(&with);
    end_game(&without);
    assert_int_equal(folder_teardown(&path), 0);
}

static void the_schema_check_lets_what_is_kept_go_with_its_list(void **state) {
    void *path = NULL;
    (void)state;
    assert_int_equal(folder_setup(&path), 0);
    char *file = must_format("%s/schema.json", (char *)path);
    game g;
    start_game(&g, savekit_type_HeroKeep(), false, 1);
    assert_ok(savekit_export_schema(g.kit, file, &result), &result);
    assert_ok(savekit_check_schema(g.kit, file, NULL, NULL, &result), &result);
    start_later_game(&g, false, 2);
    assert_ok(savekit_check_schema(g.kit, file, NULL, NULL, &result), &result);
    free(file);
    assert_int_equal(folder_teardown(&path), 0);
}

/* save_without_mod wrote these. */
static void frozen_saves_give_back_what_they_kept(void **state) {
    (void)state;
    const char *source = getenv("SAVEKIT_SOURCE");
    assert_non_null(source);
    const char *name = test_format == SAVEKIT_JSON ? "tests/fixtures/1.1/kept.json"
                                                   : "tests/fixtures/1.1/kept.sav";
    savekit_bytes save = read_file(source, name);
    game g;
    start_game(&g, savekit_type_HeroMod(), true, 1);
    assert_loads(g.kit, save, into(&g));
    assert_string_equal(contents(&g), whole);
    end_game(&g);
    free(save.data);
}

int run_mod_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(what_is_unknown_is_skipped_and_listed),
        TEST(other_faults_still_fail),
        TEST(an_unknown_variant_may_have_any_keys_in_any_order),
        TEST(names_that_do_not_fit_are_counted),
        TEST_BOTH_FORMATS(the_nearest_row_skips_and_a_fallback_replaces),
        TEST(misplaced_options_are_refused),
        TEST_BOTH_FORMATS(what_was_kept_returns_to_its_place),
        TEST_BOTH_FORMATS(old_and_new_are_kept_in_one_order),
        TEST_BOTH_FORMATS(what_is_kept_gets_each_step_once),
        TEST_BOTH_FORMATS(a_kept_tuple_gets_the_values_that_were_added_meanwhile),
        TEST_BOTH_FORMATS(a_summary_of_a_save_with_kept_content_loads_after_an_update),
        TEST_BOTH_FORMATS(what_cannot_return_is_held_back),
        TEST_BOTH_FORMATS(a_typed_step_never_sees_what_is_unknown),
        TEST(a_reference_to_a_tuple_or_an_entry_that_a_step_skips_is_null),
        TEST_BOTH_FORMATS(a_kept_tuple_returns_after_an_update_though_its_target_has_gone),
        TEST_BOTH_FORMATS(a_kept_row_has_nothing_replaced_or_skipped),
        TEST_BOTH_FORMATS(any_allocation_may_fail),
        TEST_BOTH_FORMATS(the_full_save_is_kept_aside_once),
        TEST_BOTH_FORMATS(so_is_one_whose_area_lost_something),
        TEST_BOTH_FORMATS(the_first_full_save_outlasts_later_ones),
        TEST(the_schema_check_lets_what_is_kept_go_with_its_list),
        TEST_BOTH_FORMATS(frozen_saves_give_back_what_they_kept),
    };
    return cmocka_run_group_tests_name("mods", tests, NULL, NULL);
}
