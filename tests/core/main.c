/* Usage: core [SUITE [TEST_PATTERN]] */
#include "core/harness.h"
#include "core/suites.h"

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        int (*run)(void);
    } suites[] = {
        {"open", run_open_tests},
        {"state", run_state_tests},
        {"values", run_value_tests},
        {"floats", run_float_tests},
        {"json", run_json_tests},
        {"large_integers", run_large_integer_tests},
        {"references", run_reference_tests},
        {"proxies", run_proxy_tests},
        {"migration", run_migration_tests},
        {"steps", run_step_tests},
        {"step_pairs", run_step_pair_tests},
        {"typed_steps", run_typed_step_tests},
        {"shape_steps", run_shape_step_tests},
        {"sagas", run_saga_tests},
        {"evolution", run_evolution_tests},
        {"helpers", run_helper_tests},
        {"areas", run_area_tests},
        {"rescue", run_rescue_tests},
        {"damage", run_damage_tests},
        {"limits", run_limit_tests},
        {"memory", run_memory_tests},
        {"drafts", run_draft_tests},
        {"property", run_property_tests},
        {"other_games", run_other_game_tests},
        {"document", run_document_tests},
        {"streams", run_stream_tests},
        {"wide", run_wide_tests},
        {"columns", run_column_tests},
        {"holders", run_holder_tests},
        {"keys", run_key_tests},
        {"mods", run_mod_tests},
        {"catch_up", run_catch_up_tests},
        {"dungeon", run_dungeon_tests},
        {"globals", run_global_tests},
        {"old_games", run_old_game_tests},
        {"given_ids", run_given_id_tests},
    };
    if (count > 2) {
        cmocka_set_test_filter(arguments[2]);
    }
    bool ran = false;
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        if (count < 2 || strcmp(arguments[1], suites[i].name) == 0) {
            failures += suites[i].run();
            ran = true;
        }
    }
    return ran && !failures ? EXIT_SUCCESS : EXIT_FAILURE;
}
