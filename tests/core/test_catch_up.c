/* A mod's variant holds the game's own types, and those change while the mod is away. One mod adds
 * the wand, and another the pouch, which holds items. */
#include "core/harness.h"
#include "core/suites.h"

typedef enum { SWORD, WAND, POUCH } Kind;
typedef enum { WOOD, IRON } Metal;

typedef struct {
    int64_t carats;
} Gem;

typedef struct Item {
    Kind kind;
    Gem gem;
    Metal metal;
    struct Item *items;
    int count;
} Item;

typedef struct {
    Gem crown;
    Metal ring;
    Item *bag;
    int count;
    char *kept;
} Hero;

#define WITH(...) __VA_ARGS__
#define WITHOUT(...)

/* clang-format off */
#define VERSION(V, weight_key, wood_name) \
    typedef Gem Gem##V; typedef Metal Metal##V; \
    static SAVEKIT_STRUCT(Gem##V) SAVEKIT_FIELD(carats, SAVEKIT_KEY(weight_key)), SAVEKIT_END \
    static SAVEKIT_ENUM(Metal##V) SAVEKIT_NAME(WOOD, wood_name), SAVEKIT_NAME(IRON, "iron"), SAVEKIT_END

#define BUILD(B, V, WANDS, POUCHES) \
    typedef Kind Kind##B; typedef Item Item##B; typedef Hero Hero##B; \
    static SAVEKIT_ENUM(Kind##B) \
        SAVEKIT_NAME(SWORD, "sword"), WANDS(SAVEKIT_NAME(WAND, "wand"),) POUCHES(SAVEKIT_NAME(POUCH, "pouch"),) \
    SAVEKIT_END \
    SAVEKIT_DECLARE(Item##B); \
    SAVEKIT_STRUCT(Item##B) \
        SAVEKIT_FIELD_OF(kind, Kind##B), \
        SAVEKIT_FIELD_OF(gem, Gem##V, SAVEKIT_KEY("pommel"), SAVEKIT_WHEN(kind, SWORD)), \
        WANDS(SAVEKIT_FIELD_OF(gem, Gem##V, SAVEKIT_KEY("tip"), SAVEKIT_WHEN(kind, WAND)), \
              SAVEKIT_FIELD_OF(metal, Metal##V, SAVEKIT_WHEN(kind, WAND)),) \
        POUCHES(SAVEKIT_LIST_OF(items, count, Item##B, SAVEKIT_WHEN(kind, POUCH)),) \
    SAVEKIT_END \
    static SAVEKIT_STRUCT(Hero##B) \
        SAVEKIT_FIELD_OF(crown, Gem##V), SAVEKIT_FIELD_OF(ring, Metal##V), \
        SAVEKIT_LIST_OF(bag, count, Item##B, SAVEKIT_KEEP_UNKNOWN(kept)), \
    SAVEKIT_END

VERSION(Old, "weight", "oak")
VERSION(New, "carats", "wood")
typedef Gem GemFrozen;
static SAVEKIT_STRUCT(GemFrozen) SAVEKIT_FIELD(carats), SAVEKIT_END
BUILD(First, Old, WITH, WITH)
BUILD(Bare, New, WITHOUT, WITHOUT)
BUILD(Wands, New, WITH, WITHOUT)
BUILD(Pouches, New, WITHOUT, WITH)
BUILD(Full, New, WITH, WITH)
/* clang-format on */

/* The steps do not commute, so the outcome shows that each ran once and in its turn. */
static bool triple_weight(json_t *gem, void *user, savekit_result *outcome) {
    (void)user;
    json_int_t weight = json_integer_value(json_object_get(gem, "weight"));
    return savekit_set(gem, "weight", json_integer(3 * weight), outcome);
}

static bool add_a_carat(const Gem *old, Gem *now, savekit_context *context) {
    (void)context;
    now->carats = old->carats + 1;
    return true;
}
SAVEKIT_TYPED_STEP(GemFrozen, GemFrozen, add_a_carat)

static bool double_carats(json_t *gem, void *user, savekit_result *outcome) {
    (void)user;
    json_int_t carats = json_integer_value(json_object_get(gem, "carats"));
    return savekit_set(gem, "carats", json_integer(2 * carats), outcome);
}

static savekit *open_build(const savekit_type *hero, int version) {
    savekit *kit = open_type(hero, version);
    savekit_register_type_migration(kit, 1, savekit_type_GemNew(), triple_weight);
    savekit_register_move(kit, 1, savekit_type_GemNew(), "weight", "carats");
    savekit_register_move(kit, 1, savekit_type_MetalNew(), "oak", "wood");
    if (version > 2) {
        savekit_register_typed_step(kit, 2, savekit_type_GemNew(), SAVEKIT_TYPED(add_a_carat));
    }
    if (version > 3) {
        savekit_register_type_migration(kit, 3, savekit_type_GemNew(), double_carats);
    }
    return kit;
}

static savekit_bytes load_and_save(savekit *kit, const savekit_type *type, savekit_bytes save) {
    Hero hero;
    assert_loads(kit, save, savekit_target_(type, &hero, false));
    save = encode(kit, savekit_source_(type, &hero));
    savekit_release(kit, savekit_target_(type, &hero, false));
    return save;
}

static savekit_bytes first_save(void) {
    return load_and_save(
        OPEN(HeroFirst, 1), savekit_type_HeroFirst(),
        json_text("{'version': 1, 'crown': {'weight': 1}, 'ring': 'oak', 'bag': ["
                  "{'kind': 'wand', 'tip': {'weight': 9007199254740993}, 'metal': 'oak'},"
                  "{'kind': 'sword', 'pommel': {'weight': 3}},"
                  "{'kind': 'pouch', 'items': [{'kind': 'sword', 'pommel': {'weight': 4}}]},"
                  "{'kind': 'pouch', 'items': ["
                  "  {'kind': 'wand', 'tip': {'weight': 5}, 'metal': 'oak'}]}]}"));
}

static void assert_fully_upgraded(savekit *kit, savekit_bytes save) {
    Hero hero;
    assert_loads(kit, save, SAVEKIT_INTO(HeroFull, &hero));
    assert_int_equal(result.missing_count + result.held_back, 0);
    assert_int_equal(hero.count, 4);
    assert_true(hero.bag[0].gem.carats == (9007199254740993 * 3 + 1) * 2);
    assert_int_equal(hero.bag[1].gem.carats, 20);
    assert_int_equal(hero.bag[2].items[0].gem.carats, 26);
    assert_int_equal(hero.bag[3].items[0].gem.carats, 32);
    assert_null(hero.kept);
    savekit_release(kit, SAVEKIT_INTO(HeroFull, &hero));
}

/* Each of versions 2, 3 and 4 is passed over, or is played with some of the mods. */
static void each_value_gets_each_step_once_whenever_the_mods_return(void **state) {
    (void)state;
    enum { BUILDS = 4, CHOICES = BUILDS + 1 };
    const savekit_type *builds[BUILDS] = {savekit_type_HeroBare(), savekit_type_HeroWands(),
                                          savekit_type_HeroPouches(), savekit_type_HeroFull()};
    savekit *kits[3][BUILDS];
    for (int i = 0; i < 3 * BUILDS; i++) {
        kits[i / BUILDS][i % BUILDS] = open_build(builds[i % BUILDS], 2 + i / BUILDS);
    }
    savekit_bytes first = first_save();
    for (int history = 0; history < CHOICES * CHOICES * CHOICES; history++) {
        savekit_bytes save = first;
        for (int i = 0, choices = history; i < 3; i++, choices /= CHOICES) {
            int build = choices % CHOICES;
            save = build < BUILDS ? load_and_save(kits[i][build], builds[build], save) : save;
        }
        assert_fully_upgraded(kits[2][BUILDS - 1], save);
    }
}

static void what_is_older_than_the_steps_is_held_back(void **state) {
    (void)state;
    const savekit_type *bare = savekit_type_HeroBare();
    savekit_bytes save = load_and_save(open_build(bare, 2), bare, first_save());
    savekit *kit = OPEN(HeroFull, 2);
    Hero hero;
    assert_loads(kit, save, SAVEKIT_INTO(HeroFull, &hero));
    assert_int_equal(hero.count, 1);
    assert_int_equal(result.held_back, 3);
    save = encode(kit, SAVEKIT_FROM(HeroFull, &hero));
    savekit_release(kit, SAVEKIT_INTO(HeroFull, &hero));
    assert_fully_upgraded(open_build(savekit_type_HeroFull(), 4), save);
}

static void any_allocation_of_catching_up_may_fail(void **state) {
    (void)state;
    const savekit_type *bare = savekit_type_HeroBare();
    const savekit_type *pouches = savekit_type_HeroPouches();
    savekit_bytes save = load_and_save(open_build(bare, 3), bare, first_save());
    savekit *kit = open_build(pouches, 4);
    counted_heap *heaps[] = {&kit_heap, &jansson_heap};
    for (size_t i = 0; i < COUNT_OF(heaps); i++) {
        Hero hero;
        bool failed = true;
        for (size_t request = 1; failed; request++) {
            heaps[i]->fail_at = heaps[i]->requests + request;
            failed = decode(kit, save, SAVEKIT_INTO(HeroPouches, &hero)) != SAVEKIT_OK;
            assert_true(!failed || heaps[i]->requests >= heaps[i]->fail_at);
            heaps[i]->fail_at = 0;
        }
        assert_fully_upgraded(open_build(savekit_type_HeroFull(), 4),
                              encode(kit, SAVEKIT_FROM(HeroPouches, &hero)));
        savekit_release(kit, SAVEKIT_INTO(HeroPouches, &hero));
    }
}

/* ---- A mod's variant in a map, with extras, ids, references, tuples and a map of its own ---- */

typedef struct {
    int x, y;
} Spot;

typedef struct {
    char name[8];
    Gem gem;
} Socket;

typedef struct Charm {
    int id, power;
    struct Charm *twin;
    char *notes;
} Charm;

typedef struct {
    char name[8];
    Kind kind;
    Gem gem;
    Spot spot;
    Socket sockets[2];
    int socket_count;
    Charm charm;
    char *extras;
} Relic;

typedef struct {
    Gem gem;
    Spot spot;
    Charm charm;
    Relic *relics;
    int count;
    char *kept;
} Vault;

/* clang-format off */
static SAVEKIT_TUPLE(Spot) SAVEKIT_FIELD(x), SAVEKIT_FIELD(y, SAVEKIT_DEFAULT(7)), SAVEKIT_END
static SAVEKIT_TUPLE(Socket) SAVEKIT_FIELD(name), SAVEKIT_FIELD_OF(gem, GemNew), SAVEKIT_END
SAVEKIT_DECLARE(Charm);
SAVEKIT_STRUCT(Charm)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(power), SAVEKIT_REF(twin, Charm), SAVEKIT_EXTRAS(notes),
SAVEKIT_END

#define VAULT(B, KIND, WANDS) \
    typedef Relic Relic##B; typedef Vault Vault##B; \
    static SAVEKIT_STRUCT(Relic##B) \
        SAVEKIT_FIELD(name), SAVEKIT_FIELD_OF(kind, KIND), \
        SAVEKIT_FIELD_OF(gem, GemNew, SAVEKIT_KEY("pommel"), SAVEKIT_WHEN(kind, SWORD)), \
        WANDS(SAVEKIT_FIELD_OF(spot, Spot, SAVEKIT_WHEN(kind, WAND)), \
              SAVEKIT_MAP_OF(sockets, socket_count, Socket, SAVEKIT_WHEN(kind, WAND)), \
              SAVEKIT_FIELD_OF(charm, Charm, SAVEKIT_WHEN(kind, WAND)),) \
        SAVEKIT_EXTRAS(extras), \
    SAVEKIT_END \
    static SAVEKIT_STRUCT(Vault##B) \
        SAVEKIT_FIELD_OF(gem, GemNew), SAVEKIT_FIELD_OF(spot, Spot), SAVEKIT_FIELD_OF(charm, Charm), \
        SAVEKIT_MAP_OF(relics, count, Relic##B, SAVEKIT_KEEP_UNKNOWN(kept)), \
    SAVEKIT_END

VAULT(Bare, KindBare, WITHOUT)
VAULT(Wands, KindWands, WITH)
/* clang-format on */

static bool move_spot(const Spot *old, Spot *now, savekit_context *context) {
    (void)context;
    now->x = old->x + old->y;
    return true;
}
SAVEKIT_TYPED_STEP(Spot, Spot, move_spot)

static bool charge_charm(const Charm *old, Charm *now, savekit_context *context) {
    (void)context;
    now->power = old->power + 10;
    return true;
}
SAVEKIT_TYPED_STEP(Charm, Charm, charge_charm)

static savekit *open_vault(const savekit_type *vault, int version) {
    savekit *kit = open_type(vault, version);
    savekit_register_type_migration(kit, 1, savekit_type_GemNew(), double_carats);
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Spot), SAVEKIT_TYPED(move_spot));
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Charm), SAVEKIT_TYPED(charge_charm));
    if (version > 2) {
        savekit_register_type_migration(kit, 2, savekit_type_GemNew(), double_carats);
    }
    return kit;
}

static savekit_bytes reopen_vault(savekit *kit, const savekit_type *type, savekit_bytes save) {
    Vault vault;
    assert_loads(kit, save, savekit_target_(type, &vault, false));
    save = encode(kit, savekit_source_(type, &vault));
    savekit_release(kit, savekit_target_(type, &vault, false));
    return save;
}

/* Version 2 without the mod has loaded and saved it. Version 1's spots had no `y`. */
static savekit_bytes vault_without_mod(const char *kind, const char *sockets_key) {
    char text[512];
    (void)snprintf(text, sizeof text,
                   "{'version': 1, 'charm': {'id': 1}, 'relics': {'staff': {'kind': '%s', "
                   "'spot': [1], '%s': {'top': {'carats': 3}}, 'maker': 'elves', "
                   "'charm': {'id': 2, 'power': 1, 'twin': 1, 'size': 1.50}}}}",
                   kind, sockets_key);
    const savekit_type *bare = savekit_type_VaultBare();
    return reopen_vault(open_vault(bare, 2), bare, json_text(text));
}

static void assert_staff_returns(savekit *kit, savekit_bytes save, int carats) {
    Vault vault;
    assert_loads(kit, save, SAVEKIT_INTO(VaultWands, &vault));
    assert_int_equal(vault.count, 1);
    const Relic *staff = &vault.relics[0];
    assert_int_equal(staff->spot.x, 8);
    assert_int_equal(staff->sockets[0].gem.carats, carats);
    assert_int_equal(staff->charm.power, 11);
    assert_ptr_equal(staff->charm.twin, &vault.charm);
    assert_non_null(strstr(staff->charm.notes, "1.50"));
    assert_non_null(strstr(staff->extras, "elves"));
    assert_null(strstr(staff->extras, "$"));
    savekit_release(kit, SAVEKIT_INTO(VaultWands, &vault));
}

static void every_shape_catches_up(void **state) {
    (void)state;
    savekit_bytes save = vault_without_mod("wand", "sockets");
    assert_staff_returns(open_vault(savekit_type_VaultWands(), 2), save, 6);
    assert_staff_returns(open_vault(savekit_type_VaultWands(), 3), save, 12);
}

static void extras_do_not_let_in_what_cannot_catch_up(void **state) {
    (void)state;
    const savekit_type *wands = savekit_type_VaultWands();
    savekit *kit = OPEN(VaultWands, 3);
    savekit_register_type_migration(kit, 2, savekit_type_GemNew(), double_carats);
    savekit_bytes save = vault_without_mod("wand", "sockets");
    Vault vault;
    assert_loads(kit, save, SAVEKIT_INTO(VaultWands, &vault));
    assert_int_equal(result.held_back, 1);
    savekit_release(kit, SAVEKIT_INTO(VaultWands, &vault));
    /* Nor does it get a later step out of turn. */
    assert_staff_returns(open_vault(wands, 3), reopen_vault(kit, wands, save), 12);
}

static bool rename_rod(json_t *relic, void *user, savekit_result *outcome) {
    (void)user;
    return savekit_set(relic, "kind", json_string("wand"), outcome);
}

static void a_variant_that_a_step_makes_known_catches_up(void **state) {
    (void)state;
    savekit_bytes save = vault_without_mod("rod", "sockets");
    for (int declared = 0; declared < 2; declared++) {
        savekit *kit = open_vault(savekit_type_VaultWands(), 3);
        if (declared) {
            savekit_register_move(kit, 2, savekit_type_KindWands(), "rod", "wand");
        } else {
            savekit_register_list_migration(kit, 2, "relics", rename_rod);
        }
        assert_staff_returns(kit, save, 12);
    }
}

static bool rename_holes(json_t *relic, void *user, savekit_result *outcome) {
    (void)user;
    return savekit_move(relic, "holes", "sockets", outcome);
}

static void a_note_follows_a_declared_move(void **state) {
    (void)state;
    const savekit_type *wands = savekit_type_VaultWands();
    savekit *kit = open_vault(wands, 3);
    savekit_register_move(kit, 2, savekit_type_RelicWands(), "holes", "sockets");
    savekit_register_list_migration(kit, 2, "relics", rename_rod);
    assert_staff_returns(kit, vault_without_mod("rod", "holes"), 12);
}

static void what_code_has_moved_while_it_was_behind_is_held_back(void **state) {
    (void)state;
    const savekit_type *bare = savekit_type_VaultBare();
    savekit *kit = open_vault(bare, 3);
    savekit_register_list_migration(kit, 2, "relics", rename_holes);
    savekit_bytes save = reopen_vault(kit, bare, vault_without_mod("wand", "holes"));
    kit = open_vault(savekit_type_VaultWands(), 3);
    Vault vault;
    assert_loads(kit, save, SAVEKIT_INTO(VaultWands, &vault));
    assert_int_equal(result.held_back, 1);
    savekit_release(kit, SAVEKIT_INTO(VaultWands, &vault));
}

int run_catch_up_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(each_value_gets_each_step_once_whenever_the_mods_return),
        TEST_BOTH_FORMATS(what_is_older_than_the_steps_is_held_back),
        TEST_BOTH_FORMATS(any_allocation_of_catching_up_may_fail),
        TEST_BOTH_FORMATS(every_shape_catches_up),
        TEST_BOTH_FORMATS(extras_do_not_let_in_what_cannot_catch_up),
        TEST_BOTH_FORMATS(a_variant_that_a_step_makes_known_catches_up),
        TEST_BOTH_FORMATS(a_note_follows_a_declared_move),
        TEST_BOTH_FORMATS(what_code_has_moved_while_it_was_behind_is_held_back),
    };
    return cmocka_run_group_tests_name("catch_up", tests, NULL, NULL);
}
