/* The tests of the schema check and of conversion. Each gets an empty folder as its state. */
#ifndef SCHEMA_CHECK_H
#define SCHEMA_CHECK_H

#include "support/checks.h"
#include "support/files.h"

/* Every message that a check reported, one a line. */
typedef struct transcript {
    char text[4096];
    size_t count;
} transcript;

savekit_reporter transcribe;

/* Exports to a new schema.json in the folder. The caller frees the path. */
char *export_to(savekit *kit, const char *folder);

/* These use the folder's schema.json, and close the kit. `expected` is part of the gravest message,
 * or NULL if the check must pass. */
void release_kit(const char *folder, savekit *kit);
void expect_finding(const char *folder, savekit *kit, const char *expected);

void each_change_gets_its_verdict(void **state);
void a_list_step_covers_only_its_list(void **state);
void migrations_must_stay_whole(void **state);
void older_saves_keep_their_keys(void **state);
void a_required_array_may_grow(void **state);
void a_struct_that_is_also_in_a_map_is_no_change(void **state);
void area_types_have_their_own_versions(void **state);
void rows_of_a_games_table_must_stay(void **state);

void an_export_is_stable_and_passes(void **state);
void bad_schema_files_are_refused(void **state);
void failed_allocations_never_pass(void **state);

void past_saves_and_their_areas_load(void **state);
void a_past_save_must_load_whole(void **state);
void each_failing_save_and_area_is_reported(void **state);

void an_export_keeps_every_release(void **state);
void a_file_that_cannot_be_kept_is_not_replaced(void **state);
void samples_of_random_games_load(void **state);
void a_sample_has_every_variant(void **state);
void a_sample_has_its_versions_keys(void **state);

void sound_histories_pass(void **state);
void each_planted_fault_is_reported(void **state);
void a_forgotten_key_is_reported(void **state);
void moves_cover_only_themselves(void **state);
void a_trial_survives_failed_allocations(void **state);
void random_histories_pass(void **state);
void lists_share_their_few_ids(void **state);
void made_up_text_is_never_null(void **state);
void a_fussy_proxy_hides_nothing(void **state);
void a_fussy_step_hides_nothing(void **state);
void a_step_may_divide_by_a_value_or_look_for_one(void **state);
void a_cut_that_no_step_sees_to_is_reported(void **state);
void frozen_schemas_pass_and_give_samples(void **state);
void values_that_are_carried_over_are_not_probed(void **state);
void random_games_pass_if_nothing_changes(void **state);
void the_world_passes_through_many_releases(void **state);
void a_name_that_is_skipped_or_replaced_is_reported(void **state);

void a_shipped_step_must_stay(void **state);
void a_step_may_go_with_its_type(void **state);
void a_shipped_version_takes_no_new_step(void **state);
void a_shipped_move_must_stay(void **state);
void a_member_keeps_the_steps_of_its_old_type(void **state);
void a_list_that_is_gone_keeps_its_steps(void **state);
void later_code_does_not_unsettle_a_list_step(void **state);
void comparing_shipped_steps_survives_failed_allocations(void **state);

void a_field_that_ends_among_extras_is_reported(void **state);
void a_step_may_set_extras(void **state);
void the_search_for_extras_survives_failed_allocations(void **state);

void a_step_that_overlooks_a_default_is_reported(void **state);
void the_search_for_defaults_survives_failed_allocations(void **state);

void a_narrowing_that_a_step_ignores_is_reported(void **state);
void a_value_that_a_step_takes_out_of_range_is_reported(void **state);

void an_area_types_kit_takes_either_schema(void **state);

void passed_changes_keep_old_saves(void **state);

void random_saves_survive_conversion(void **state);
void the_world_survives_conversion(void **state);

#endif
