/* savekit_open explains what is wrong with a table or a config. */
#include "core/harness.h"
#include "core/suites.h"
#include "support/fixed_types.h"

typedef enum Mood { GLAD = 1, SAD } Mood;

typedef struct Pair {
    int first, second;
    struct Pair *next;
} Pair;

typedef struct Named {
    char name[4];
    struct Named *next;
} Named;

typedef struct Sample {
    int number, other;
    uint8_t byte;
    float real;
    bool flag;
    char chars[4], *string, *another;
    Mood mood;
    int array[2], *list;
    size_t count, room;
    Pair pair, *pairs;
    Named named, *names, *reference;
    void *anything;
    savekit_areas areas;
    union {
        int left, right;
    } either;
} Sample;

/* clang-format off */
static SAVEKIT_ENUM(Mood)
    SAVEKIT_NAME(GLAD, "glad"), SAVEKIT_NAME(SAD, "sad"),
SAVEKIT_END

static SAVEKIT_STRUCT(Pair)
    SAVEKIT_FIELD(first), SAVEKIT_FIELD(second),
SAVEKIT_END

static SAVEKIT_STRUCT(Named)
    SAVEKIT_FIELD(name, SAVEKIT_ID),
    SAVEKIT_REF(next, Named),
SAVEKIT_END
/* clang-format on */

/* Lets the row macros describe a Sample anywhere in this file. */
typedef Sample savekit_self_;

#define ROWS(...) ((savekit_field[]){__VA_ARGS__, {NULL}})
#define NAMES(...) ((savekit_name[]){__VA_ARGS__, {NULL}})

static savekit_type table_of(int form, const savekit_field *rows) {
    savekit_type type = {"Sample", sizeof(Sample), form, 0, rows};
    while (rows[type.count].name) {
        type.count++;
    }
    return type;
}

static void assert_config_refused(savekit_config config, const char *part) {
    assert_null(savekit_open(&config, &result));
    assert_result(SAVEKIT_MISUSE, NULL, part);
}

static void assert_refused(const char *part, const savekit_field *rows) {
    savekit_type type = table_of(SAVEKIT_FORM_STRUCT, rows);
    assert_config_refused(test_config(&type, 2), part);
}

/* For a root whose one row holds a `type` in this shape. */
static void assert_held_refused(const char *part, int shape, savekit_type type) {
    bool is_inline = shape == SAVEKIT_SHAPE_ONE || shape == SAVEKIT_SHAPE_FLAGGED;
    savekit_field row = {.name = "held", .kind = SAVEKIT_KIND_TYPE, .shape = shape, .type = &type};
    row.element_size = type.size;
    row.size = is_inline ? type.size : sizeof(void *);
    if (shape != SAVEKIT_SHAPE_ONE && shape != SAVEKIT_SHAPE_POINTER) {
        row.companion = (savekit_companion){sizeof(Sample), 1, SAVEKIT_KIND_UINT};
    }
    savekit_type root = {"Root", sizeof(Sample) + 8, SAVEKIT_FORM_STRUCT, 1, &row};
    assert_config_refused(test_config(&root, 2), part);
}

static void assert_inner_refused(const char *part, int form, const savekit_field *rows) {
    assert_held_refused(part, SAVEKIT_SHAPE_ONE, table_of(form, rows));
}

static void assert_names_refused(const char *part, int form, size_t size,
                                 const savekit_name *names) {
    savekit_type type = {"Names", size, form, 0, names};
    while (names[type.count].text) {
        type.count++;
    }
    assert_held_refused(part, SAVEKIT_SHAPE_ONE, type);
}

static void wrong_defaults_and_ranges(void **state) {
    (void)state;
    assert_refused("Sample.number: the default is outside",
                   ROWS(SAVEKIT_FIELD(number, SAVEKIT_DEFAULT(5), SAVEKIT_MAX(4))));
    assert_refused("does not fit", ROWS(SAVEKIT_FIELD(byte, SAVEKIT_DEFAULT(256))));
    assert_refused("does not fit", ROWS(SAVEKIT_FIELD(byte, SAVEKIT_DEFAULT(-1))));
    assert_refused("does not fit", ROWS(SAVEKIT_FIELD(number, SAVEKIT_DEFAULT(1.5))));
    assert_refused("does not fit", ROWS(SAVEKIT_FIELD(number, SAVEKIT_DEFAULT(-3e9))));
    assert_refused("does not fit", ROWS(SAVEKIT_FIELD(number, SAVEKIT_DEFAULT("1"))));
    assert_refused("does not fit", ROWS(SAVEKIT_FIELD(real, SAVEKIT_DEFAULT(1e39))));
    assert_refused("does not fit", ROWS(SAVEKIT_FIELD(flag, SAVEKIT_DEFAULT(2))));
    assert_refused("does not fit", ROWS(SAVEKIT_FIELD(byte, SAVEKIT_MAX(300))));
    assert_refused("must be text", ROWS(SAVEKIT_FIELD(string, SAVEKIT_DEFAULT(0))));
    assert_refused("too long", ROWS(SAVEKIT_FIELD(chars, SAVEKIT_DEFAULT("four"))));
    assert_refused("no name", ROWS(SAVEKIT_FIELD_OF(mood, Mood, SAVEKIT_DEFAULT(9))));
    assert_refused("starts empty", ROWS(SAVEKIT_LIST(list, count, SAVEKIT_DEFAULT(1))));
    assert_refused("table of its type", ROWS(SAVEKIT_FIELD_OF(pair, Pair, SAVEKIT_DEFAULT(1))));
    assert_refused("range is empty", ROWS(SAVEKIT_FIELD(real, SAVEKIT_RANGE(2, 1))));
    assert_refused("only a number", ROWS(SAVEKIT_FIELD(string, SAVEKIT_MAX(3))));
    assert_refused("needs a range", ROWS(SAVEKIT_FIELD(number, SAVEKIT_CLAMP)));
    assert_refused("OMIT_EMPTY",
                   ROWS(SAVEKIT_FIELD(number, SAVEKIT_DEFAULT(1), SAVEKIT_OMIT_EMPTY)));
    assert_refused("OMIT_EMPTY", ROWS(SAVEKIT_FIELD(number, SAVEKIT_MIN(1), SAVEKIT_OMIT_EMPTY)));
    assert_refused("OMIT_EMPTY", ROWS(SAVEKIT_ARRAY(array, SAVEKIT_OMIT_EMPTY)));
}

static void wrong_keys(void **state) {
    (void)state;
    assert_refused("\"number\": two rows",
                   ROWS(SAVEKIT_FIELD(number), SAVEKIT_FIELD(other, SAVEKIT_KEY("number"))));
    assert_refused("in use", ROWS(SAVEKIT_FIELD(number), SAVEKIT_DROPPED("number")));
    assert_refused("in use",
                   ROWS(SAVEKIT_FIELD(number), SAVEKIT_FIELD(other, SAVEKIT_WAS("number", 1))));
    assert_refused("version from 1", ROWS(SAVEKIT_FIELD(other, SAVEKIT_WAS("old", 0))));
    assert_refused("version_key", ROWS(SAVEKIT_FIELD(number, SAVEKIT_KEY("version"))));
    assert_refused("$checksum", ROWS(SAVEKIT_FIELD(number, SAVEKIT_KEY("$checksum"))));
    assert_refused("one SAVEKIT_EXTRAS", ROWS(SAVEKIT_EXTRAS(string), SAVEKIT_EXTRAS(another)));
}

static void rows_that_share_memory(void **state) {
    (void)state;
    assert_refused("shares memory", ROWS(SAVEKIT_FIELD(count), SAVEKIT_LIST(list, count)));
    assert_refused("shares memory", ROWS(SAVEKIT_LIST(list, count, SAVEKIT_CAPACITY(count))));
    assert_refused("SAVEKIT_WHEN", ROWS(SAVEKIT_FIELD(either.left), SAVEKIT_FIELD(either.right)));
    assert_refused("shares memory",
                   ROWS(SAVEKIT_FIELD(number), SAVEKIT_FIELD(either.left, SAVEKIT_WHEN(number, 1)),
                        SAVEKIT_FIELD(either.right, SAVEKIT_WHEN(number, 1))));
    assert_refused("link to the next", ROWS(SAVEKIT_LINKED_OF(names, Named, next)));
    assert_refused("on the heap", ROWS(SAVEKIT_LIST(array, count, SAVEKIT_CAPACITY(room))));
    assert_refused("Sample.number", ROWS(SAVEKIT_FIELD(number, SAVEKIT_CAPACITY(room))));
}

static void wrong_unions(void **state) {
    (void)state;
    const savekit_field variant = SAVEKIT_FIELD(other, SAVEKIT_WHEN(number, 1));
    assert_refused("a row of its own", ROWS(variant));
    assert_refused("before this one", ROWS(variant, SAVEKIT_FIELD(number)));
    assert_refused("always saved", ROWS(SAVEKIT_FIELD(number, SAVEKIT_OMIT_EMPTY), variant));
    assert_refused("an enum or an integer",
                   ROWS(SAVEKIT_FIELD(real), SAVEKIT_FIELD(other, SAVEKIT_WHEN(real, 1))));
    assert_refused("one tag", ROWS(SAVEKIT_FIELD(number), SAVEKIT_FIELD(byte), variant,
                                   SAVEKIT_FIELD(real, SAVEKIT_WHEN(byte, 1))));
    assert_refused("no name",
                   ROWS(SAVEKIT_FIELD_OF(mood, Mood), SAVEKIT_FIELD(other, SAVEKIT_WHEN(mood, 7))));
    assert_refused("a variant cannot",
                   ROWS(SAVEKIT_FIELD(number), SAVEKIT_AREAS(areas, SAVEKIT_WHEN(number, 1))));
    assert_inner_refused("by position", SAVEKIT_FORM_TUPLE, ROWS(SAVEKIT_FIELD(number), variant));
}

static void wrong_ids_and_references(void **state) {
    (void)state;
    assert_refused("no row saves one", ROWS(SAVEKIT_REF(reference, Named)));
    assert_refused("one SAVEKIT_ID",
                   ROWS(SAVEKIT_FIELD(number, SAVEKIT_ID), SAVEKIT_FIELD(other, SAVEKIT_ID)));
    assert_refused("an id must be", ROWS(SAVEKIT_FIELD(real, SAVEKIT_ID)));
    assert_refused("cannot skip any",
                   ROWS(SAVEKIT_TABLE_OF(pairs, count, Pair, SAVEKIT_SKIP_UNKNOWN)));
    assert_refused("numbers structs anew",
                   ROWS(SAVEKIT_LIST_OF(pairs, count, Pair, SAVEKIT_KEEP_UNKNOWN(string)),
                        SAVEKIT_REF(anything, Pair)));
    assert_refused("for a row of references", ROWS(SAVEKIT_FIELD(string, SAVEKIT_WEAK)));
    assert_refused("a summary cannot", ROWS(SAVEKIT_FIELD_OF(named, Named),
                                            SAVEKIT_REF(reference, Named, SAVEKIT_SUMMARY)));
}

static void wrong_pools_and_lists(void **state) {
    (void)state;
    assert_refused("needs SAVEKIT_COUNT", ROWS(SAVEKIT_POOL_OF(pairs, Pair, first)));
    assert_refused("is for a pool", ROWS(SAVEKIT_LIST(list, count, SAVEKIT_COUNT(room))));
    assert_refused("SAVEKIT_SLOTS is for", ROWS(SAVEKIT_LIST(list, count, SAVEKIT_SLOTS(4))));
    assert_refused("its room is either", ROWS(SAVEKIT_TABLE_OF(pairs, count, Pair, SAVEKIT_SLOTS(4),
                                                               SAVEKIT_CAPACITY(room))));
    assert_refused("only a linked list", ROWS(SAVEKIT_LIST(list, count, SAVEKIT_CIRCULAR)));
    assert_refused("as in head.next",
                   ROWS(SAVEKIT_LINKED_OF(names, Named, next, SAVEKIT_SENTINEL)));
    assert_refused("leave the link", ROWS(SAVEKIT_LINKED_OF(names, Named, next, SAVEKIT_CIRCULAR)));
    assert_refused("shares memory",
                   ROWS(SAVEKIT_LINKED_OF(names, Named, next, SAVEKIT_TAIL(reference)),
                        SAVEKIT_REF(reference, Named)));
    assert_refused("cannot have a capacity", ROWS(SAVEKIT_LIST(list, count, SAVEKIT_CAPACITY(room)),
                                                  SAVEKIT_LIST(array, count)));
    assert_refused("array of char", ROWS(SAVEKIT_FIELD(string, SAVEKIT_MAY_BE_FULL)));
    assert_refused("does not fit", ROWS(SAVEKIT_AS(number, uint8_t, SAVEKIT_MAX(256))));
}

static void wrong_nesting(void **state) {
    (void)state;
    assert_refused("itself be null", ROWS(SAVEKIT_OPTIONAL(string, flag)));
    assert_held_refused("itself be null", SAVEKIT_SHAPE_POINTER, *savekit_type_SpeciesPointer());
    assert_held_refused("in the root struct", SAVEKIT_SHAPE_HEAP,
                        table_of(SAVEKIT_FORM_STRUCT, ROWS(SAVEKIT_AREAS(areas))));
    assert_held_refused("a map's entry", SAVEKIT_SHAPE_HEAP_MAP,
                        table_of(SAVEKIT_FORM_STRUCT, ROWS(SAVEKIT_FIELD(real))));
    assert_held_refused("a map's entry", SAVEKIT_SHAPE_HEAP_MAP,
                        table_of(SAVEKIT_FORM_TUPLE, ROWS(SAVEKIT_FIELD(number))));
    assert_held_refused("a map's entry", SAVEKIT_SHAPE_HEAP_MAP, *savekit_type_Mood());
    assert_inner_refused("takes a migration", SAVEKIT_FORM_TUPLE, ROWS(SAVEKIT_DROPPED("old")));
    assert_inner_refused("exactly one row", SAVEKIT_FORM_WRAPPER,
                         ROWS(SAVEKIT_FIELD(number), SAVEKIT_FIELD(other)));
    assert_inner_refused("has no key", SAVEKIT_FORM_WRAPPER,
                         ROWS(SAVEKIT_FIELD(number, SAVEKIT_REQUIRED)));
}

static void wrong_names(void **state) {
    (void)state;
    const int form = SAVEKIT_FORM_ENUM;
    assert_names_refused("listed twice", form, 1,
                         NAMES(SAVEKIT_NAME(0, "a"), SAVEKIT_NAME(1, "a")));
    assert_names_refused("already has a name", form, 1,
                         NAMES(SAVEKIT_NAME(1, "a"), SAVEKIT_NAME(1, "b")));
    assert_names_refused("no current name", form, 1,
                         NAMES(SAVEKIT_NAME(0, "a"), SAVEKIT_NAME_WAS(1, "b", 1)));
    assert_names_refused("no names", form, 1, NAMES(SAVEKIT_NAME_WAS(1, "b", 1)));
    assert_names_refused("below 1", form, 1, NAMES(SAVEKIT_NAME_WAS(1, "b", -1)));
    assert_names_refused("does not fit", form, 1, NAMES(SAVEKIT_NAME(256, "a")));
    assert_names_refused("1, 2, 4 or 8", form, 3, NAMES(SAVEKIT_NAME(0, "a")));
    assert_names_refused("single bit", SAVEKIT_FORM_FLAGS, 1, NAMES(SAVEKIT_NAME(5, "both")));
    assert_names_refused("NULL needs no name", SAVEKIT_FORM_CONSTANTS, sizeof(void *),
                         NAMES({.text = "nothing"}));
}

static void assert_proxy_refused(const char *part, savekit_proxy proxy) {
    assert_held_refused(part, SAVEKIT_SHAPE_ONE,
                        (savekit_type){"Proxy", 4, SAVEKIT_FORM_PROXY, 1, &proxy});
}

static void wrong_proxies(void **state) {
    (void)state;
    savekit_proxy proxy = *(const savekit_proxy *)savekit_type_Colour()->rows;
    proxy.get_type = savekit_type_Named;
    assert_proxy_refused("ids, references", proxy);
    proxy.get_type = savekit_type_Trail;
    assert_proxy_refused("another proxy", proxy);
    proxy.load = NULL;
    assert_proxy_refused("its callbacks", proxy);
}

#define ASSERT_EDIT_REFUSED(part, original, edit) \
    do {                                          \
        savekit_field row = original;             \
        edit;                                     \
        assert_refused(part, ROWS(row));          \
    } while (0)

static void wrong_rows_from_a_binding(void **state) {
    (void)state;
    const savekit_field number = SAVEKIT_FIELD(number);
    const savekit_field list = SAVEKIT_LIST(list, count);
    const savekit_field pair = SAVEKIT_FIELD_OF(pair, Pair);
    const savekit_field linked = SAVEKIT_LINKED_OF(pairs, Pair, next);
    const savekit_field reference = SAVEKIT_REF(reference, Named);
    ASSERT_EDIT_REFUSED("kind is unknown", number, row.kind = 99);
    ASSERT_EDIT_REFUSED("kind is unknown", number, row.kind = 0);
    ASSERT_EDIT_REFUSED("that size", number, row.size = row.element_size = 3);
    ASSERT_EDIT_REFUSED("shape is unknown", number, row.shape = 99);
    ASSERT_EDIT_REFUSED("its size", number, row.element_size = 2);
    ASSERT_EDIT_REFUSED("outside the struct", number, row.offset = sizeof(Sample));
    ASSERT_EDIT_REFUSED("suit its shape", list, row.size = 1);
    ASSERT_EDIT_REFUSED("its count", list, row.companion.size = 3);
    ASSERT_EDIT_REFUSED("type is missing", pair, row.get_type = NULL);
    ASSERT_EDIT_REFUSED("element's size", pair, row.get_type = savekit_type_Mood);
    ASSERT_EDIT_REFUSED("outside the node", linked, row.companion.offset = sizeof(Pair));
    ASSERT_EDIT_REFUSED("point to a struct", reference, row.get_type = savekit_type_Mood);
}

static void wrong_configs(void **state) {
    (void)state;
    const savekit_config good = test_config(savekit_type_Pair(), 1);
    assert_null(savekit_open(NULL, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "config");
    assert_config_refused((savekit_config){.type = good.type, .version = 1}, "SAVEKIT_CONFIG");
    assert_config_refused(test_config(NULL, 1), "root type");
    assert_config_refused(test_config(savekit_type_Mood(), 1), "root type");
    assert_config_refused(test_config(good.type, 0), "version");
    savekit_config config = good;
    config.format = (savekit_format)7;
    assert_config_refused(config, "format");
    config = good;
    config.allocator.reallocate = NULL;
    assert_config_refused(config, "allocator");
    config = good;
    config.version_key = "$savekit";
    assert_config_refused(config, "$savekit");
    assert_null(savekit_open(&config, NULL));
}

int run_open_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(wrong_defaults_and_ranges),
        TEST(wrong_keys),
        TEST(rows_that_share_memory),
        TEST(wrong_unions),
        TEST(wrong_ids_and_references),
        TEST(wrong_pools_and_lists),
        TEST(wrong_nesting),
        TEST(wrong_names),
        TEST(wrong_proxies),
        TEST(wrong_rows_from_a_binding),
        TEST(wrong_configs),
    };
    return cmocka_run_group_tests_name("open", tests, NULL, NULL);
}
