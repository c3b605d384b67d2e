/* Any text: the tokenizer against jansson, and the reader against a game's tables. */
#include "document/document.h"
#include "fuzz/games.h"
#include "support/trees.h"

static bool contains(savekit_bytes text, const char *part) {
    size_t length = strlen(part);
    for (size_t i = 0; i + length <= text.size; i++) {
        if (memcmp(text.data + i, part, length) == 0) {
            return true;
        }
    }
    return false;
}

/* Whether jansson's complaint is about something that savekit takes on purpose. */
static bool is_leniency(savekit_bytes text, const json_error_t *error) {
    switch (json_error_code(error)) {
    case json_error_numeric_overflow:
    case json_error_null_byte_in_key:
        return true;
    case json_error_end_of_input_expected:
        return strstr(error->text, "near '/'");
    case json_error_invalid_syntax:
        break;
    default:
        return false;
    }
    static const char *const complaints[] = {"near '/'", "near 'NaN'",        "near 'Infinity'",
                                             "near ']'", "expected near '}'", "'\xEF\xBB\xBF'",
                                             "'\\uDC"};
    for (size_t i = 0; i < COUNT_OF(complaints); i++) {
        if (strstr(error->text, complaints[i])) {
            return true;
        }
    }
    return strstr(error->text, "near '-") ? contains(text, "-Infinity") : false;
}

static void compare_with_jansson(savekit *kit, savekit_bytes text) {
    savekit_result result;
    json_error_t error;
    json_t *ours = savekit_parse(kit, text.data, text.size, &result);
    json_t *theirs = json_loadb(text.data, text.size,
                                JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
    demand_sound_result(&result);
    if (ours && theirs) {
        difference found = {""};
        /* jansson does not know that a save's table of places makes some strings integers. */
        const json_t *places = json_object_get(json_object_get(theirs, "$savekit"), "integers");
        demand(places || trees_equal(ours, theirs, TREE_ORDERED, &found), "the values agree",
               found.text);
    } else if (ours) {
        demand(is_leniency(text, &error), "what jansson refuses is refused", error.text);
    } else if (theirs) {
        /* jansson overlooks a NUL after a number or a word. */
        demand(result.status == SAVEKIT_TOO_BIG || memchr(text.data, 0, text.size),
               "what jansson accepts is accepted", result.message);
    }
    json_decref(ours);
    json_decref(theirs);
}

/* What a slot does with a file that it is not loading. */
static void inspect(savekit_bytes text, bool loads) {
    savekit_config config = fuzz_config(NULL, 1);
    svk_env env;
    svk_env_init(&env, &config);
    svk_source source = svk_memory_source(text.data, text.size);
    svk_memory_sink copy = svk_memory_sink_make(&env);
    svk_header header;
    svk_stamp stamp = {.generation = 9, .saved_at = 9};
    savekit_result result = {0};
    bool passes = svk_document_peek(&env, "version", &source, &header, &result) &&
                  svk_document_verify(&env, "version", &source, &header, &result) &&
                  svk_document_restamp(&env, "version", &source, &stamp, &copy.sink, &result);
    demand(passes || !loads, "a save that loads can be listed, verified and copied",
           result.message);
    if (passes) {
        source = svk_memory_source(copy.buffer.data, copy.buffer.size);
        demand(svk_document_verify(&env, "version", &source, &header, &result) &&
                   header.stamp.generation == stamp.generation,
               "a copy verifies", result.message);
    }
    svk_buffer_free(&env, &copy.buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size) {
        fuzz_game *game = pick_game(data[0]);
        savekit_bytes text = {(char *)data + 1, size - 1};
        compare_with_jansson(game->kits[FIRST_JSON], text);
        json_t *tree = load_and_resave(game, FIRST_JSON, text, NULL);
        inspect(text, tree);
        json_decref(tree);
    }
    return 0;
}
