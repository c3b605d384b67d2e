#include "schema_check.h"

void transcribe(const savekit_result *problem, void *user) {
    transcript *so_far = user;
    size_t used = strlen(so_far->text);
    (void)snprintf(so_far->text + used, sizeof so_far->text - used, "%s\n", problem->message);
    so_far->count++;
}

char *export_to(savekit *kit, const char *folder) {
    savekit_result result;
    char *path = must_format("%s/schema.json", folder);
    (void)remove(path);
    assert_ok(savekit_export_schema(kit, path, &result), &result);
    return path;
}

void release_kit(const char *folder, savekit *kit) {
    savekit_result result;
    char *path = must_format("%s/schema.json", folder);
    assert_ok(savekit_export_schema(kit, path, &result), &result);
    free(path);
    savekit_close(kit);
}

void expect_finding(const char *folder, savekit *kit, const char *expected) {
    savekit_result result;
    char *path = must_format("%s/schema.json", folder);
    assert_status(savekit_check_schema(kit, path, NULL, NULL, &result),
                  expected ? SAVEKIT_INVALID : SAVEKIT_OK, &result);
    if (expected) {
        assert_contains(result.message, expected);
    }
    free(path);
    savekit_close(kit);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, folder_setup, folder_teardown)

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(each_change_gets_its_verdict),
        IN_FOLDER(a_list_step_covers_only_its_list),
        IN_FOLDER(migrations_must_stay_whole),
        IN_FOLDER(older_saves_keep_their_keys),
        IN_FOLDER(a_required_array_may_grow),
        IN_FOLDER(a_struct_that_is_also_in_a_map_is_no_change),
        IN_FOLDER(area_types_have_their_own_versions),
        IN_FOLDER(rows_of_a_games_table_must_stay),
        IN_FOLDER(an_export_is_stable_and_passes),
        IN_FOLDER(bad_schema_files_are_refused),
        IN_FOLDER(failed_allocations_never_pass),
        IN_FOLDER(past_saves_and_their_areas_load),
        IN_FOLDER(a_past_save_must_load_whole),
        IN_FOLDER(each_failing_save_and_area_is_reported),
        IN_FOLDER(an_export_keeps_every_release),
        IN_FOLDER(a_file_that_cannot_be_kept_is_not_replaced),
        IN_FOLDER(samples_of_random_games_load),
        IN_FOLDER(a_sample_has_every_variant),
        IN_FOLDER(a_sample_has_its_versions_keys),
        IN_FOLDER(sound_histories_pass),
        IN_FOLDER(each_planted_fault_is_reported),
        IN_FOLDER(a_forgotten_key_is_reported),
        IN_FOLDER(moves_cover_only_themselves),
        IN_FOLDER(a_trial_survives_failed_allocations),
        IN_FOLDER(random_histories_pass),
        IN_FOLDER(lists_share_their_few_ids),
        IN_FOLDER(made_up_text_is_never_null),
        IN_FOLDER(a_fussy_proxy_hides_nothing),
        IN_FOLDER(a_fussy_step_hides_nothing),
        IN_FOLDER(a_step_may_divide_by_a_value_or_look_for_one),
        IN_FOLDER(a_cut_that_no_step_sees_to_is_reported),
        IN_FOLDER(frozen_schemas_pass_and_give_samples),
        IN_FOLDER(values_that_are_carried_over_are_not_probed),
        IN_FOLDER(random_games_pass_if_nothing_changes),
        IN_FOLDER(the_world_passes_through_many_releases),
        IN_FOLDER(a_name_that_is_skipped_or_replaced_is_reported),
        IN_FOLDER(a_shipped_step_must_stay),
        IN_FOLDER(a_step_may_go_with_its_type),
        IN_FOLDER(a_shipped_version_takes_no_new_step),
        IN_FOLDER(a_shipped_move_must_stay),
        IN_FOLDER(a_member_keeps_the_steps_of_its_old_type),
        IN_FOLDER(a_list_that_is_gone_keeps_its_steps),
        IN_FOLDER(later_code_does_not_unsettle_a_list_step),
        IN_FOLDER(comparing_shipped_steps_survives_failed_allocations),
        IN_FOLDER(a_field_that_ends_among_extras_is_reported),
        IN_FOLDER(a_step_may_set_extras),
        IN_FOLDER(the_search_for_extras_survives_failed_allocations),
        IN_FOLDER(a_step_that_overlooks_a_default_is_reported),
        IN_FOLDER(the_search_for_defaults_survives_failed_allocations),
        IN_FOLDER(a_narrowing_that_a_step_ignores_is_reported),
        IN_FOLDER(a_value_that_a_step_takes_out_of_range_is_reported),
        IN_FOLDER(an_area_types_kit_takes_either_schema),
        IN_FOLDER(passed_changes_keep_old_saves),
        IN_FOLDER(random_saves_survive_conversion),
        IN_FOLDER(the_world_survives_conversion),
    };
    cmocka_set_test_filter(count > 1 ? arguments[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
