/* Any text, as a save of version 1, loaded by version 2 in each way that it can be. */
#include "fuzz/games.h"
#include "support/trees.h"

/* Extras that jansson cannot parse, such as a number past INT64_MAX, are compared as text, and a
 * step's tree spells them differently. */
static bool has_unreadable_extras(json_t *tree) {
    bool found = json_object_get(tree, UNREADABLE_EXTRAS);
    for (size_t i = 0; i < json_array_size(tree); i++) {
        found = found || has_unreadable_extras(json_array_get(tree, i));
    }
    for (void *at = json_object_iter(tree); at; at = json_object_iter_next(tree, at)) {
        found = found || has_unreadable_extras(json_object_iter_value(at));
    }
    return found;
}

/* However a game's own save is upgraded, and from whichever format, the outcome is the same. */
static void compare_upgrades(fuzz_game *game, const savekit_bytes saves[2]) {
    savekit_result reference;
    json_t *expected = load_tree(game, SECOND_JSON, saves[0], &reference);
    static const struct {
        kit_role role;
        int format;
    } ways[] = {{SECOND_JSON, 1},
                {SECOND_WHOLE_STEP, 0},
                {SECOND_WHOLE_STEP, 1},
                {SECOND_LIST_STEP, 0},
                {SECOND_LIST_STEP, 1}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        savekit_result result;
        json_t *tree = load_tree(game, ways[i].role, saves[ways[i].format], &result);
        demand(!tree == !expected, "every way loads, or none",
               tree ? reference.message : result.message);
        if (tree && !has_unreadable_extras(expected)) {
            demand_same(expected, tree, "every way gives the same state");
        }
        json_decref(tree);
    }
    json_decref(expected);
}

/* A typed step passes over what does not fit, so it need only agree with itself. */
static void compare_typed_upgrades(fuzz_game *game, const savekit_bytes saves[2]) {
    savekit_result results[2];
    json_t *from_json = load_tree(game, SECOND_TYPED_STEP, saves[0], &results[0]);
    json_t *from_binary = load_tree(game, SECOND_TYPED_STEP, saves[1], &results[1]);
    demand(!from_json == !from_binary, "both formats load, or neither",
           results[from_json != NULL].message);
    if (from_json && !has_unreadable_extras(from_json)) {
        demand_same(from_json, from_binary, "both formats give the same state");
    }
    json_decref(from_json);
    json_decref(from_binary);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) {
        return 0;
    }
    fuzz_game *game = pick_game(data[0]);
    savekit_bytes text = {(char *)data + 1, size - 1};
    json_decref(load_and_resave(game, SECOND_WHOLE_STEP, text, NULL));
    json_decref(load_and_resave(game, SECOND_TYPED_STEP, text, NULL));
    savekit_result result;
    json_decref(load_tree(game, SECOND_LIST_STEP, text, &result));

    savekit_bytes saves[2];
    json_t *first = load_and_resave(game, FIRST_JSON, text, saves);
    if (first) {
        compare_upgrades(game, saves);
        compare_typed_upgrades(game, saves);
        savekit_free(game->kits[FIRST_JSON], saves[0].data);
        savekit_free(game->kits[FIRST_JSON], saves[1].data);
        json_decref(first);
    }
    return 0;
}
