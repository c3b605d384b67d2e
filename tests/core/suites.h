/* Each file of tests runs its own and returns how many failed. */
#ifndef CORE_SUITES_H
#define CORE_SUITES_H

int run_open_tests(void);
int run_state_tests(void);
int run_value_tests(void);
int run_float_tests(void);
int run_json_tests(void);
int run_large_integer_tests(void);
int run_reference_tests(void);
int run_proxy_tests(void);
int run_migration_tests(void);
int run_step_tests(void);
int run_step_pair_tests(void);
int run_typed_step_tests(void);
int run_shape_step_tests(void);
int run_saga_tests(void);
int run_evolution_tests(void);
int run_helper_tests(void);
int run_area_tests(void);
int run_rescue_tests(void);
int run_damage_tests(void);
int run_limit_tests(void);
int run_memory_tests(void);
int run_draft_tests(void);
int run_property_tests(void);
int run_other_game_tests(void);
int run_document_tests(void);
int run_stream_tests(void);
int run_wide_tests(void);
int run_column_tests(void);
int run_holder_tests(void);
int run_key_tests(void);
int run_mod_tests(void);
int run_catch_up_tests(void);
int run_dungeon_tests(void);
int run_global_tests(void);
int run_old_game_tests(void);
int run_given_id_tests(void);

#endif
