/* Tables as large as a big game's: hundreds of fields and names, and every bit of a flag set. */
#include "core/harness.h"
#include "core/suites.h"
#include "support/random_state.h"

#include <stdio.h>

enum { NAME_COUNT = 700, FIELD_COUNT = 300, FLAG_COUNT = 64 };

typedef struct wide_tables {
    savekit_type root, names, flags;
    savekit_field fields[FIELD_COUNT];
    savekit_name name_rows[NAME_COUNT], flag_rows[FLAG_COUNT];
} wide_tables;

/* Of many lengths, some past any shortcut for short keys. */
static const char *word(size_t number) {
    static char words[NAME_COUNT][96];
    (void)snprintf(words[number], sizeof words[number], "w%0*u", (int)(number % 90),
                   (unsigned)number);
    return words[number];
}

/* The same keys, names and values of each, listed and numbered in one direction or the other. */
static wide_tables *make_tables(bool reversed) {
    static wide_tables both[2];
    wide_tables *tables = &both[reversed];
    for (size_t i = 0; i < NAME_COUNT; i++) {
        tables->name_rows[i] = (savekit_name){word(reversed ? NAME_COUNT - 1 - i : i), 0, i};
    }
    for (size_t i = 0; i < FLAG_COUNT; i++) {
        tables->flag_rows[i] = (savekit_name){word(i), 0, UINT64_C(1) << (reversed ? 63 - i : i)};
    }
    tables->names = (savekit_type){"Names", 2, SAVEKIT_FORM_ENUM, NAME_COUNT, tables->name_rows};
    tables->flags = (savekit_type){"Flags", 8, SAVEKIT_FORM_FLAGS, FLAG_COUNT, tables->flag_rows};
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        const savekit_type *type = i % 10 ? &tables->names : &tables->flags;
        tables->fields[reversed ? FIELD_COUNT - 1 - i : i] =
            (savekit_field){.name = word(i),
                            .offset = 8 * i,
                            .size = type->size,
                            .kind = SAVEKIT_KIND_TYPE,
                            .element_size = type->size,
                            .type = type};
    }
    tables->root =
        (savekit_type){"Wide", 8 * FIELD_COUNT, SAVEKIT_FORM_STRUCT, FIELD_COUNT, tables->fields};
    return tables;
}

static void wide_tables_load_in_any_order(void **state) {
    (void)state;
    wide_tables *tables[] = {make_tables(false), make_tables(true)};
    random_state values = random_state_make(&tables[0]->root, 1, 0);
    savekit_bytes bytes =
        encode(open_type(&tables[0]->root, 1), savekit_source_(&tables[0]->root, values.root));
    json_t *expected = state_tree(&tables[0]->root, values.root);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        uint64_t loaded[FIELD_COUNT] = {0};
        const savekit_type *type = &tables[i]->root;
        savekit *kit = open_type(type, 1);
        assert_loads(kit, bytes, savekit_target_(type, loaded, false));
        json_t *tree = state_tree(type, loaded);
        difference found = {""};
        trees_equal(expected, tree, 0, &found);
        assert_string_equal(found.text, "");
        json_decref(tree);

        char *repeated = must_format("{'%s': 'w0', '%s': 'w0'}", word(271), word(271));
        assert_load_fails(kit, json_text(repeated), savekit_target_(type, loaded, false),
                          SAVEKIT_DAMAGED, word(271), "twice");
        assert_load_fails(kit, json_text("{'w01x': 1}"), savekit_target_(type, loaded, false),
                          SAVEKIT_DAMAGED, "", "w01x");
        free(repeated);
    }
    json_decref(expected);
    random_state_free(&values);
}

int run_wide_tests(void) {
    const struct CMUnitTest tests[] = {TEST_BOTH_FORMATS(wide_tables_load_in_any_order)};
    return cmocka_run_group_tests_name("wide tables", tests, NULL, NULL);
}
