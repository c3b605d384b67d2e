/* Integers beyond 2^53, which JSON has as strings: through editors, steps and declared changes. */
#include "core/harness.h"
#include "core/suites.h"
#include "document/document.h"

/* No double is this number. As text it looks just like one that JSON has quoted. */
#define ODD INT64_C(9007199254740993)
#define ODD_TEXT "9007199254740993"

typedef enum Sort { NUMBER, WORDS, NUMBERS } Sort;

typedef struct Claim {
    char owner[24];
    int64_t stake;
} Claim;

typedef struct Relic {
    Sort sort;
    union {
        int64_t number;
        char words[24];
        int64_t numbers[2];
    } as;
    struct Relic *inner;
} Relic;

typedef struct Vault {
    int64_t seed;
    uint64_t hashes[3];
    char account[24];
    Claim *claims;
    size_t claim_count;
    Claim claim;
    Relic *relics;
    size_t relic_count;
    int64_t *draws;
    size_t draw_count;
} Vault;

/* clang-format off */
static SAVEKIT_ENUM(Sort)
    SAVEKIT_NAME(NUMBER, "number"), SAVEKIT_NAME(WORDS, "words"), SAVEKIT_NAME(NUMBERS, "numbers"),
SAVEKIT_END

static SAVEKIT_TUPLE(Claim)
    SAVEKIT_FIELD(owner), SAVEKIT_FIELD(stake),
SAVEKIT_END

static SAVEKIT_STRUCT(Relic)
    SAVEKIT_FIELD_OF(sort, Sort),
    SAVEKIT_FIELD(as.number, SAVEKIT_WHEN(sort, NUMBER), SAVEKIT_KEY("value")),
    SAVEKIT_FIELD(as.words, SAVEKIT_WHEN(sort, WORDS), SAVEKIT_KEY("value")),
    SAVEKIT_ARRAY(as.numbers, SAVEKIT_WHEN(sort, NUMBERS), SAVEKIT_KEY("value")),
    SAVEKIT_POINTER_OF(inner, Relic),
SAVEKIT_END

static SAVEKIT_STRUCT(Vault)
    SAVEKIT_FIELD(seed), SAVEKIT_ARRAY(hashes), SAVEKIT_FIELD(account),
    SAVEKIT_MAP_OF(claims, claim_count, Claim),
    SAVEKIT_FIELD_OF(claim, Claim),
    SAVEKIT_LIST_OF(relics, relic_count, Relic),
    SAVEKIT_LIST(draws, draw_count),
SAVEKIT_END
/* clang-format on */

static Claim claims[] = {{ODD_TEXT, -ODD}};
static Relic innermost = {NUMBERS, {.numbers = {INT64_MIN, INT64_MAX}}, NULL};
static Relic relics[] = {{NUMBER, {.number = ODD}, NULL}, {WORDS, {.words = ODD_TEXT}, &innermost}};
static int64_t draws[] = {ODD - 1, ODD, 1 - ODD, -ODD};
static const Vault vault = {
    ODD, {7, ODD, UINT64_MAX}, ODD_TEXT, claims, 1, {ODD_TEXT, ODD}, relics, 2, draws, 4};

#define RELICS_TREE                                              \
    "[{'sort': 'number', 'value': " ODD_TEXT ", 'inner': null}," \
    " {'sort': 'words', 'value': '" ODD_TEXT "', 'inner': {"     \
    "  'sort': 'numbers', 'value': [-9223372036854775808, 9223372036854775807], 'inner': null}}]"
#define DRAWS_TREE "[9007199254740992, " ODD_TEXT ", -9007199254740992, -" ODD_TEXT "]"
#define VAULT_TREE                                                                              \
    "{'seed': " ODD_TEXT ", 'hashes': [7, " ODD_TEXT ", '18446744073709551615'],"               \
    " 'account': '" ODD_TEXT "', 'claims': {'" ODD_TEXT "': -" ODD_TEXT "},"                    \
    " 'claim': ['" ODD_TEXT "', " ODD_TEXT "], 'relics': " RELICS_TREE ", 'draws': " DRAWS_TREE \
    "}"

/* Rounds every number to a double as JavaScript does, sorts the keys and lays the text out anew. */
static savekit_bytes through_an_editor(savekit_bytes save) {
    if (test_format != SAVEKIT_JSON) {
        return save;
    }
    char text[4096];
    json_t *tree = json_loadb(save.data, save.size, JSON_DECODE_INT_AS_REAL, NULL);
    size_t size = json_dumpb(tree, text, sizeof text - 1, JSON_SORT_KEYS);
    json_decref(tree);
    assert_in_range(size, 1, sizeof text - 1);
    text[size] = '\0';
    for (char *point = strstr(text, ".0"); point; point = strstr(point, ".0")) {
        point[0] = point[1] = ' ';
    }
    return json_text(text);
}

static savekit *open_for_steps(const savekit_type *type, json_t **seen) {
    savekit_config config = test_config(type, 2);
    config.user = (void *)seen;
    return open_config(&config);
}

/* Compares types too: an integer is not the string of its digits. */
static void assert_seen(json_t **seen, const char *expected) {
    json_t *tree = json_loads(json_text(expected).data, 0, NULL);
    assert_true(json_equal(*seen, tree));
    json_decref(tree);
    json_decref(*seen);
    *seen = NULL;
}

static bool collect_record(json_t *record, void *user, savekit_result *outcome) {
    (void)outcome;
    json_t **seen = (json_t **)user;
    *seen = *seen ? *seen : json_array();
    return json_array_append_new(*seen, json_deep_copy(record)) == 0;
}

static void assert_loads_the_vault(savekit *kit, savekit_bytes save) {
    Vault loaded;
    assert_loads(kit, save, SAVEKIT_INTO(Vault, &loaded));
    assert_states_equal(SAVEKIT_FROM(Vault, &vault), &loaded);
    savekit_release(kit, SAVEKIT_INTO(Vault, &loaded));
}

static void only_what_a_double_cannot_hold_is_quoted(void **state) {
    (void)state;
    const char *text = encode(OPEN(Vault, 1), SAVEKIT_FROM(Vault, &vault)).data;
    assert_contains(
        text,
        json_text("[9007199254740992, '" ODD_TEXT "', -9007199254740992, '-" ODD_TEXT "']").data);
}

static void an_editor_rounds_nothing(void **state) {
    (void)state;
    savekit *kit = OPEN(Vault, 1);
    assert_loads_the_vault(kit, through_an_editor(encode(kit, SAVEKIT_FROM(Vault, &vault))));
}

static void a_step_sees_integers_as_integers_and_text_as_text(void **state) {
    (void)state;
    savekit_bytes save = encode(OPEN(Vault, 1), SAVEKIT_FROM(Vault, &vault));
    json_t *seen = NULL;
    savekit *kit = open_for_steps(savekit_type_Vault(), &seen);
    savekit_register_migration(kit, 1, capture_tree);
    assert_loads_the_vault(kit, save);
    assert_seen(&seen, VAULT_TREE);
    assert_loads_the_vault(kit, through_an_editor(save));
    assert_seen(&seen, VAULT_TREE);
}

static void so_does_a_step_on_one_list(void **state) {
    (void)state;
    static const char *const lists[][2] = {{"relics", RELICS_TREE}, {"draws", DRAWS_TREE}};
    savekit_bytes save = encode(OPEN(Vault, 1), SAVEKIT_FROM(Vault, &vault));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_t *seen = NULL;
        savekit *kit = open_for_steps(savekit_type_Vault(), &seen);
        savekit_register_list_migration(kit, 1, lists[i][0], collect_record);
        assert_loads_the_vault(kit, save);
        assert_seen(&seen, lists[i][1]);
        assert_loads_the_vault(kit, through_an_editor(save));
        assert_seen(&seen, lists[i][1]);
    }
}

typedef struct Ledger {
    int64_t *entries;
    size_t entry_count;
    double total;
    int32_t level;
} Ledger;

typedef struct OldLedger {
    int64_t *lines;
    size_t line_count;
    int64_t total, level;
} OldLedger;

/* clang-format off */
static SAVEKIT_STRUCT(OldLedger)
    SAVEKIT_LIST(lines, line_count), SAVEKIT_FIELD(total), SAVEKIT_FIELD(level),
SAVEKIT_END

static SAVEKIT_STRUCT(Ledger)
    SAVEKIT_LIST(entries, entry_count, SAVEKIT_WAS("lines", 1)),
    SAVEKIT_FIELD(total), SAVEKIT_FIELD(level, SAVEKIT_RANGE(0, 99), SAVEKIT_CLAMP),
SAVEKIT_END
/* clang-format on */

/* Loads a save of version 1 through a step on its list, which must see the draws. */
static savekit *migrate_ledger(savekit_bytes save, Ledger *ledger) {
    static json_t *seen;
    savekit *kit = open_for_steps(savekit_type_Ledger(), &seen);
    savekit_register_list_migration(kit, 1, "entries", collect_record);
    assert_loads(kit, save, SAVEKIT_INTO(Ledger, ledger));
    assert_seen(&seen, DRAWS_TREE);
    return kit;
}

static void declared_changes_take_them_as_numbers(void **state) {
    (void)state;
    const OldLedger old = {draws, 4, -ODD - 1, ODD};
    savekit_bytes save = encode(OPEN(OldLedger, 1), SAVEKIT_FROM(OldLedger, &old));
    Ledger ledger;
    savekit *kit = migrate_ledger(save, &ledger);
    assert_true((int64_t)ledger.total == -ODD - 1);
    assert_int_equal(ledger.level, 99);
    savekit_release(kit, SAVEKIT_INTO(Ledger, &ledger));
}

/* A game that renames a key within one version has saves of that version with either key. */
static void a_renamed_list_keeps_its_integers_under_either_key(void **state) {
    (void)state;
    const Ledger renamed = {draws, 4, 0, 0};
    savekit_bytes save = encode(OPEN(Ledger, 1), SAVEKIT_FROM(Ledger, &renamed));
    Ledger ledger;
    savekit *kit = migrate_ledger(save, &ledger);
    savekit_release(kit, SAVEKIT_INTO(Ledger, &ledger));
}

static void a_parsed_save_has_its_integers(void **state) {
    (void)state;
    savekit *kit = OPEN(Vault, 1);
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Vault, &vault));
    json_t *tree = savekit_parse(kit, save.data, save.size, &result);
    json_object_del(tree, "$savekit");
    json_object_del(tree, "version");
    json_object_del(tree, "$checksum");
    assert_seen(&tree, VAULT_TREE);
}

static void a_list_that_was_in_a_variant_keeps_its_integers(void **state) {
    (void)state;
    json_t *seen = NULL;
    savekit *kit = open_for_steps(savekit_type_Vault(), &seen);
    savekit_register_list_migration(kit, 1, "draws", collect_record);
    Vault loaded;
    assert_loads(
        kit,
        json_text("{'$savekit': {'format': 1, 'integers': [{'draws': ['seed', {'3': 1.0}]},"
                  " [true]]}, 'version': 1, 'draws': ['" ODD_TEXT "'], 'seed': 3.0}"),
        SAVEKIT_INTO(Vault, &loaded));
    assert_seen(&seen, "[" ODD_TEXT "]");
    savekit_release(kit, SAVEKIT_INTO(Vault, &loaded));
}

typedef struct Bystander {
    char *rest;
} Bystander;

/* clang-format off */
static SAVEKIT_STRUCT(Bystander)
    SAVEKIT_EXTRAS(rest),
SAVEKIT_END
/* clang-format on */

static void among_extras_they_keep_their_quotes(void **state) {
    (void)state;
    const OldLedger old = {.total = ODD};
    savekit *kit = OPEN(Bystander, 1);
    Bystander loaded;
    assert_loads(kit, encode(OPEN(OldLedger, 1), SAVEKIT_FROM(OldLedger, &old)),
                 SAVEKIT_INTO(Bystander, &loaded));
    assert_contains(loaded.rest, "\"" ODD_TEXT "\"");
    savekit_release(kit, SAVEKIT_INTO(Bystander, &loaded));
}

typedef struct Realm {
    savekit_areas areas;
} Realm;

/* clang-format off */
static SAVEKIT_STRUCT(Realm)
    SAVEKIT_AREAS(areas),
SAVEKIT_END
/* clang-format on */

static void an_area_has_places_of_its_own(void **state) {
    (void)state;
    savekit *old = OPEN(Realm, 1);
    savekit_config config = test_config(savekit_type_Vault(), 1);
    assert_non_null(savekit_add_area_type(old, "vault", &config, &result));
    Realm realm = {0};
    assert_ok(savekit_area_put(old, &realm.areas, "a", SAVEKIT_FROM(Vault, &vault), &result),
              &result);
    savekit_bytes saves[2] = {encode(old, SAVEKIT_FROM(Realm, &realm))};
    saves[1] = through_an_editor(saves[0]);
    savekit_release(old, SAVEKIT_INTO(Realm, &realm));

    for (size_t i = 0; i < 4; i++) {
        bool whole = i < 2;
        json_t *seen = NULL;
        savekit *kit = OPEN(Realm, 1);
        config.version = 2;
        config.user = (void *)&seen;
        savekit *vaults = savekit_add_area_type(kit, "vault", &config, &result);
        if (whole) {
            savekit_register_migration(vaults, 1, capture_tree);
        } else {
            savekit_register_list_migration(vaults, 1, "relics", collect_record);
        }
        Vault loaded;
        assert_loads(kit, saves[i % 2], SAVEKIT_INTO(Realm, &realm));
        assert_ok(savekit_area_get(kit, &realm.areas, "a", SAVEKIT_INTO(Vault, &loaded), &result),
                  &result);
        assert_true(i % 2 || !result.edited);
        assert_seen(&seen, whole ? VAULT_TREE : RELICS_TREE);
        savekit_release(kit, SAVEKIT_INTO(Vault, &loaded));
        savekit_release(kit, SAVEKIT_INTO(Realm, &realm));
    }
}

static void a_table_that_makes_no_sense_names_no_place(void **state) {
    (void)state;
    static const char *const tables[] = {
        "null",
        "true",
        "[]",
        "[true]",
        "[[0]]",
        "{'seed': true}",
        "[{'seed': 1}]",
        "[{'seed': -1}]",
        "[{'seed': 0}]",
        "[{'seed': []}]",
        "[{'seed': 1.5}, true]",
        "[{'seed': [7, 7]}]",
        "[{'seed': ['seed', {'': true}]}]",
    };
    json_t *seen = NULL;
    savekit *kit = open_for_steps(savekit_type_Vault(), &seen);
    savekit_register_migration(kit, 1, capture_tree);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        char *text = must_format(
            "{'$savekit': {'format': 1, 'integers': %s}, 'version': 1, 'seed': '" ODD_TEXT "'}",
            tables[i]);
        Vault loaded;
        assert_loads(kit, json_text(text), SAVEKIT_INTO(Vault, &loaded));
        assert_true(loaded.seed == ODD);
        int64_t seed = 0;
        assert_true(savekit_get_integer(seen, "seed", &seed, &result) && seed == ODD);
        assert_seen(&seen, "{'seed': '" ODD_TEXT "'}");
        savekit_release(kit, SAVEKIT_INTO(Vault, &loaded));
        free(text);
    }
}

static void the_table_fits_under_any_depth_limit(void **state) {
    (void)state;
    savekit_config config = test_config(savekit_type_Relic(), 1);
    config.limits.depth = 1;
    Relic loaded;
    savekit *kit = open_config(&config);
    round_trip(kit, SAVEKIT_FROM(Relic, &relics[0]), SAVEKIT_INTO(Relic, &loaded));
}

/* Kept files are weighed by their stamps, which are read from a file's first bytes alone. */
static void a_long_table_does_not_hide_the_stamp(void **state) {
    (void)state;
    char *text = must_format("{\"$savekit\": {\"format\": 1, \"playthrough\": 5, \"branch\": 6, "
                             "\"length\": 7, \"integers\": [{\"%05000d\": true}]}, \"version\": 1}",
                             0);
    savekit_config config = test_config(NULL, 1);
    svk_env env;
    svk_env_init(&env, &config);
    svk_source source = svk_memory_source(text, strlen(text));
    svk_header header;
    assert_true(svk_document_read_stamp(&env, &source, &header, &result));
    free(text);
    assert_int_equal(header.stamp.lineage.playthrough, 5);
    assert_int_equal(header.stamp.lineage.branch, 6);
    assert_int_equal(header.stamp.lineage.length, 7);
}

int run_large_integer_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(only_what_a_double_cannot_hold_is_quoted),
        TEST(an_editor_rounds_nothing),
        TEST_BOTH_FORMATS(a_step_sees_integers_as_integers_and_text_as_text),
        TEST_BOTH_FORMATS(so_does_a_step_on_one_list),
        TEST_BOTH_FORMATS(declared_changes_take_them_as_numbers),
        TEST_BOTH_FORMATS(a_renamed_list_keeps_its_integers_under_either_key),
        TEST(a_parsed_save_has_its_integers),
        TEST(a_list_that_was_in_a_variant_keeps_its_integers),
        TEST_BOTH_FORMATS(among_extras_they_keep_their_quotes),
        TEST_BOTH_FORMATS(an_area_has_places_of_its_own),
        TEST(a_table_that_makes_no_sense_names_no_place),
        TEST(a_long_table_does_not_hide_the_stamp),
        TEST(the_table_fits_under_any_depth_limit),
    };
    return cmocka_run_group_tests_name("large integers", tests, NULL, NULL);
}
