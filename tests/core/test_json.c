/* JSON as text: its syntax, its header and checksum, and files as people leave them. */
#include "core/harness.h"
#include "core/suites.h"
#include "fixtures/world.h"
#include "support/files.h"

#include <locale.h>

typedef struct Diary {
    int score;
    double pace;
    char *name;
    int *days;
    size_t day_count;
} Diary;

/* clang-format off */
static SAVEKIT_STRUCT(Diary)
    SAVEKIT_FIELD(score), SAVEKIT_FIELD(pace), SAVEKIT_FIELD(name), SAVEKIT_LIST(days, day_count),
SAVEKIT_END
/* clang-format on */

static int some_days[] = {1, 20};
static const Diary some_diary = {12, 1234.5, "Zo\xC3\xAB", some_days, 2};

static void assert_is_some_diary(savekit *kit, savekit_bytes bytes) {
    Diary diary;
    assert_loads(kit, bytes, SAVEKIT_INTO(Diary, &diary));
    assert_states_equal(SAVEKIT_FROM(Diary, &some_diary), &diary);
    savekit_release(kit, SAVEKIT_INTO(Diary, &diary));
}

static savekit_bytes replace(savekit_bytes bytes, const char *part, const char *by) {
    part = json_text(part).data;
    const char *at = strstr(bytes.data, part);
    assert_non_null(at);
    char *text = must_format("%.*s%s%s", (int)(at - bytes.data), bytes.data, by, at + strlen(part));
    savekit_bytes edited = json_text(text);
    free(text);
    return edited;
}

static void the_reader_agrees_with_jansson_on_jsontestsuite(void **state) {
    (void)state;
    char *folder = samples_or_skip("jsontestsuite");
    savekit *kit = OPEN(Diary, 1);
    name_list files = list_folder(folder);
    size_t compared = 0;
    for (size_t i = 0; i < files.count; i++) {
        if (strncmp(files.names[i], "y_", 2) != 0) {
            continue;
        }
        savekit_bytes bytes = read_file(folder, files.names[i]);
        json_t *ours = savekit_parse(kit, bytes.data, bytes.size, &result);
        json_t *theirs = json_loadb(bytes.data, bytes.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        difference found;
        if (strstr(files.names[i], "duplicated_key")) {
            assert_result(SAVEKIT_DAMAGED, "a", "twice");
        } else if (!ours) {
            fail_msg("%s: %s", files.names[i], result.message);
        } else if (theirs && !trees_equal(ours, theirs, TREE_ORDERED, &found)) {
            fail_msg("%s: %s", files.names[i], found.text);
        }
        compared += ours && theirs;
        json_decref(ours);
        json_decref(theirs);
        free(bytes.data);
    }
    assert_true(compared >= 90);
    name_list_free(&files);
    free(folder);
}

static void bad_syntax_is_damage_with_a_position(void **state) {
    (void)state;
    static const char *const values[] = {"",
                                         "01",
                                         "1.",
                                         ".5",
                                         "+1",
                                         "-",
                                         "1e",
                                         "1e+",
                                         "0x10",
                                         "1 2",
                                         "tru",
                                         "nul",
                                         "falsey",
                                         "Infinit",
                                         "nope",
                                         "'open",
                                         "'\\x'",
                                         "'\\u12'",
                                         "'\\u12G4'",
                                         "'\\ud800'",
                                         "'\\ud800\\u0041'",
                                         "'\\",
                                         "'\\udc00'",
                                         "'a\nb'",
                                         "'\xFF'",
                                         "'\xC3'",
                                         "'\xC0\x80'",
                                         "'\xED\xA0\x80'",
                                         "[1 2]",
                                         "[,]",
                                         "[1,,2]",
                                         "[1}",
                                         "[",
                                         "{,}",
                                         "{'a'}",
                                         "{'a':}",
                                         "{a: 1}",
                                         "{'a': 1]",
                                         "/",
                                         "/* open",
                                         "\x01",
                                         "'\xF4\x90\x80\x80'"};
    savekit *kit = OPEN(Diary, 1);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        savekit_bytes bytes = json_text(values[i]);
        if (savekit_parse(kit, bytes.data, bytes.size, &result)) {
            fail_msg("accepted %s", values[i]);
        }
        assert_result(SAVEKIT_DAMAGED, NULL, NULL);
        /* Whatever the field wanted, the file is damaged before it is invalid. */
        for (int field = 0; field < 3; field++) {
            static const char *const keys[] = {"score", "name", "days"};
            char *text = must_format("{\n'%s': %s}", keys[field], values[i]);
            Diary diary = {0};
            refusal expected = {text, SAVEKIT_DAMAGED, NULL, "line 2"};
            assert_refusals(kit, SAVEKIT_INTO(Diary, &diary), &expected, 1);
            free(text);
        }
    }
}

static void what_is_no_save_says_what_it_is(void **state) {
    (void)state;
    static const refusal cases[] = {
        {"", SAVEKIT_DAMAGED, "", "empty"},
        {" \n", SAVEKIT_DAMAGED, "", NULL},
        {"[1]", SAVEKIT_DAMAGED, "", NULL},
        {"12", SAVEKIT_DAMAGED, "", NULL},
        {"\xFF\xFE{", SAVEKIT_DAMAGED, "", "UTF"},
        {"\xFE\xFF", SAVEKIT_DAMAGED, "", "UTF"},
        {"{'name': 'Zo\xEB'}", SAVEKIT_DAMAGED, NULL, "UTF-8"},
        {"{} {}", SAVEKIT_DAMAGED, "", "column 4"},
        {"{'pace': 1,5}", SAVEKIT_DAMAGED, NULL, "column 12"},
        {"{'version': 'one'}", SAVEKIT_DAMAGED, NULL, "version"},
        {"{'version': 1.5}", SAVEKIT_DAMAGED, NULL, "version"},
        {"{'version': 99999999999}", SAVEKIT_DAMAGED, NULL, "version"},
        {"{'version': 1, 'version': 1}", SAVEKIT_DAMAGED, NULL, "version"},
        {"{'$savekit': 1}", SAVEKIT_DAMAGED, NULL, "header"},
        {"{'$savekit': {'format': 'x'}, 'version': 1}", SAVEKIT_DAMAGED, NULL, "header"},
        {"{'$savekit': {'format': 2}, 'version': 1}", SAVEKIT_TOO_NEW, NULL, "format"},
        {"{'$savekit': {'format': 1}}", SAVEKIT_DAMAGED, NULL, "version"},
        {"{'$savekit': {'later': [{}], 'format': 2}}", SAVEKIT_TOO_NEW, NULL, "format"},
        {"{'$savekit': {'format': 1,, }}", SAVEKIT_DAMAGED, NULL, "column 27"},
        {"{'$savekit': {'format': x}}", SAVEKIT_DAMAGED, NULL, "column 25"},
        {"{'$checksum': 1, '$checksum': 1}", SAVEKIT_DAMAGED, "$checksum", "twice"},
        {"{'score': 'x', 'version': 2}", SAVEKIT_TOO_NEW, NULL, "2"},
        {"{'scroe': 1, 'version': 2}", SAVEKIT_TOO_NEW, NULL, "2"},
        {"{'scroe': 1}", SAVEKIT_DAMAGED, NULL, "\"score\""},
        {"{'Score': 1}", SAVEKIT_DAMAGED, NULL, "\"score\""},
        {"{'\\u001b[2J%n': 1}", SAVEKIT_DAMAGED, NULL, "\\x1B[2J%n"},
    };
    Diary diary = {0};
    savekit *kit = OPEN(Diary, 1);
    assert_refusals(kit, SAVEKIT_INTO(Diary, &diary), cases, COUNT_OF(cases));
    assert_load_fails(kit, json_text("{'zebra': 1}"), SAVEKIT_INTO(Diary, &diary), SAVEKIT_DAMAGED,
                      NULL, "zebra");
    assert_null(strstr(result.message, "mean"));
}

static void positions_count_lines_and_characters(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint64_t line, column;
    } cases[] = {
        {"{'score': true}", 1, 11},
        {"\xEF\xBB\xBF{'score': true}", 1, 11},
        {"{\n\n  'score': true}", 3, 12},
        {"{\r\n\r\n  'score': true}", 3, 12},
        {"{\r\r  'score': true}", 3, 12},
        {"{/* one\ntwo */ 'score': true}", 2, 17},
        {"{'name': '\xE6\x97\xA5\xC3\xA9', 'score': true}", 1, 25},
        {"{'days': [1,\n 2,\n 'x']}", 3, 2},
    };
    savekit *kit = OPEN(Diary, 1);
    Diary diary = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_load_fails(kit, json_text(cases[i].text), SAVEKIT_INTO(Diary, &diary),
                          SAVEKIT_INVALID, NULL, NULL);
        assert_int_equal(result.line, cases[i].line);
        assert_int_equal(result.column, cases[i].column);
    }
    assert_contains(result.message, "days[2]: ");
    assert_contains(result.message, " (line 3, column 2)");
}

static void files_load_as_people_leave_them(void **state) {
    (void)state;
    static const char *const files[] = {
        "{'score':12,'pace':1234.5,'name':'Zo\xC3\xAB','days':[1,20]}",
        "{'days': [1.0, 2e1], 'name': 'Zo\\u00EB', 'pace': 1.2345E3, 'score': 12.00, "
        "'version': 1.0}",
        "\xEF\xBB\xBF{\r\n\t'score': 12,\r\n\t'pace': 1234.5,\r\n\t'name': 'Zo\xC3\xAB',\r\n"
        "\t'days': [\r\n1,\r\n20\r\n]\r\n}\r\n\r\n",
        "// mine\r{'sc\\u006fre' : 12, // was 11\r'pace': /**/ 1234.50000000000000000000000001,\r"
        "'name': 'Zo\xC3\xAB', 'days': [1, 20, /* * / */ ], } // end",
    };
    savekit *kit = OPEN(Diary, 1);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_is_some_diary(kit, json_text(files[i]));
        assert_false(result.edited);
        assert_int_equal(result.saved_at, 0);
    }
}

static void a_save_is_strict_json_that_any_tool_may_rewrite(void **state) {
    (void)state;
    savekit *kit = OPEN(Diary, 1);
    savekit_bytes bytes = encode(kit, SAVEKIT_FROM(Diary, &some_diary));
    json_t *tree = json_loadb(bytes.data, bytes.size, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(tree);
    assert_string_equal(json_object_iter_key(json_object_iter(tree)), "$savekit");
    assert_int_equal(json_string_length(json_object_get(tree, "$checksum")), 16);
    const size_t styles[] = {JSON_COMPACT, JSON_SORT_KEYS | JSON_INDENT(8) | JSON_ENSURE_ASCII};
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        char text[600];
        assert_is_some_diary(kit,
                             (savekit_bytes){text, json_dumpb(tree, text, sizeof text, styles[i])});
        assert_true(result.edited);
    }
    json_decref(tree);
}

static void an_edit_loads_and_is_reported(void **state) {
    (void)state;
    savekit *kit = OPEN(Diary, 1);
    Diary diary = some_diary;
    diary.score = 11;
    savekit_bytes bytes = encode(kit, SAVEKIT_FROM(Diary, &diary));
    assert_is_some_diary(kit, replace(bytes, "'score': 11", "'score': 12"));
    assert_true(result.edited);
    assert_load_fails(kit, replace(bytes, "'score'", "'scroe'"), SAVEKIT_INTO(Diary, &diary),
                      SAVEKIT_DAMAGED, NULL, "scroe");
    assert_load_fails(kit, replace(bytes, "'version': 1", "'version': 2"),
                      SAVEKIT_INTO(Diary, &diary), SAVEKIT_TOO_NEW, NULL, NULL);
}

static void the_version_key_is_the_games_choice(void **state) {
    (void)state;
    savekit_config config = test_config(savekit_type_Diary(), 4);
    config.version_key = "schema";
    savekit *kit = open_config(&config);
    savekit_bytes bytes = encode(kit, SAVEKIT_FROM(Diary, &some_diary));
    assert_contains(bytes.data, "\"schema\": 4");
    assert_is_some_diary(kit, bytes);
    Diary diary = {0};
    assert_load_fails(kit, json_text("{'schema': 5}"), SAVEKIT_INTO(Diary, &diary), SAVEKIT_TOO_NEW,
                      NULL, "5");
}

/* The reader streams, so each kind of token must survive being split between two reads. */
static void tokens_may_straddle_any_buffer(void **state) {
    (void)state;
    static const char tail[] = "'score': 12, /* c */ 'pace': 1234.5, // d\r\n"
                               "'name': 'Z\\u006f\xC3\xAB', 'days': [1, 20]}";
    savekit *kit = OPEN(Diary, 1);
    for (size_t edge = 1 << 14; edge <= 1 << 17; edge *= 2) {
        for (size_t before = 0; before < sizeof tail; before++) {
            char *text = must_format("{'version': 1,%*s%s", (int)(edge - before - 14), "", tail);
            assert_is_some_diary(kit, json_text(text));
            free(text);
        }
    }
}

static void a_value_may_be_longer_than_any_buffer(void **state) {
    (void)state;
    enum { LENGTH = 1500000 };
    static const char pattern[] = "plain \"\\\n\xC3\xA9\xFF\xF0\x9F\x8E\xAE!";
    Diary diary = {.name = must_allocate(LENGTH + 1, 1)};
    for (size_t i = 0; i < LENGTH; i++) {
        diary.name[i] = pattern[i % (sizeof pattern - 1)];
    }
    savekit *kit = OPEN(Diary, 1);
    Diary loaded;
    round_trip(kit, SAVEKIT_FROM(Diary, &diary), SAVEKIT_INTO(Diary, &loaded));
    savekit_release(kit, SAVEKIT_INTO(Diary, &loaded));
    free(diary.name);
}

/* A load passes over an area without tokenizing it. */
static void no_text_inside_an_area_can_end_it(void **state) {
    (void)state;
    savekit *kit = open_world(false);
    random_source random = {1};
    Game games[2];
    game_start(&games[0]);
    game_start(&games[1]);
    static char words[500];
    Item scroll = {SCROLL, {.words = words}, 1};
    Level level = {&scroll, 1, 0};
    for (int i = 0; i < 400; i++) {
        char *name = must_format("%d", i);
        size_t length = random_below(&random, sizeof words);
        for (size_t at = 0; at < length; at++) {
            words[at] = "\\\\\"{}/a"[random_below(&random, 7)];
        }
        words[length] = '\0';
        assert_ok(savekit_area_put(kit, &games[0].world.areas, name, SAVEKIT_FROM(Level, &level),
                                   &result),
                  &result);
        free(name);
    }
    savekit_bytes bytes = encode(kit, SAVEKIT_FROM(World, &games[0].world));
    assert_loads(kit, bytes, SAVEKIT_INTO(World, &games[1].world));
    assert_string_equal(encode(kit, SAVEKIT_FROM(World, &games[1].world)).data, bytes.data);

    *strstr(bytes.data + bytes.size / 2, ": \"scroll\"") = ',';
    assert_load_fails(kit, bytes, SAVEKIT_REPLACE(World, &games[1].world), SAVEKIT_DAMAGED, NULL,
                      "line");
    savekit_release(kit, SAVEKIT_INTO(World, &games[0].world));
    savekit_release(kit, SAVEKIT_INTO(World, &games[1].world));
}

static void a_decimal_comma_changes_nothing(void **state) {
    (void)state;
    if (!setlocale(LC_ALL, "de_DE") && !setlocale(LC_ALL, "German")) {
        print_message("skipped: this system has no German locale\n");
        skip();
    }
    if (strcmp(localeconv()->decimal_point, ",") != 0) {
        assert_non_null(setlocale(LC_ALL, "C"));
        print_message("skipped: this C library, like musl, has a decimal point in every locale\n");
        skip();
    }
    savekit *kit = OPEN(Diary, 2);
    savekit_register_migration(kit, 1, keep_tree);
    savekit_bytes bytes = encode(OPEN(Diary, 1), SAVEKIT_FROM(Diary, &some_diary));
    if (test_format == SAVEKIT_JSON) {
        assert_contains(bytes.data, "1234.5");
    }
    assert_is_some_diary(kit, bytes);
    assert_is_some_diary(OPEN(Diary, 1), bytes);
    Diary diary = {0};
    assert_load_fails(kit, json_text("{'score': 1.5}"), SAVEKIT_INTO(Diary, &diary),
                      SAVEKIT_INVALID, "score", "1.5");
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_ALL, "C"));
}

int run_json_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_reader_agrees_with_jansson_on_jsontestsuite),
        TEST(bad_syntax_is_damage_with_a_position),
        TEST(what_is_no_save_says_what_it_is),
        TEST(positions_count_lines_and_characters),
        TEST(files_load_as_people_leave_them),
        TEST(a_save_is_strict_json_that_any_tool_may_rewrite),
        TEST(an_edit_loads_and_is_reported),
        TEST(the_version_key_is_the_games_choice),
        TEST(tokens_may_straddle_any_buffer),
        TEST(no_text_inside_an_area_can_end_it),
        TEST_BOTH_FORMATS(a_value_may_be_longer_than_any_buffer),
        TEST_BOTH_FORMATS(a_decimal_comma_changes_nothing),
    };
    return cmocka_run_group_tests_name("json", tests, NULL, NULL);
}
