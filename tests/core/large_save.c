/* Saves and loads a state whose file passes 1 GB, in each format, with the default limits. It needs
 * 3 GB of memory and 1.3 GB of temporary space, so it is not part of the suite:
 * `ninja -C BUILD large-save`. */
#include "support/checks.h"
#include "support/files.h"
#include "support/random.h"

typedef struct Star {
    uint64_t seed;
    double x, y;
} Star;

typedef struct Galaxy {
    Star *stars;
    size_t count;
} Galaxy;

/* clang-format off */
static SAVEKIT_TUPLE(Star)
    SAVEKIT_FIELD(seed), SAVEKIT_FIELD(x), SAVEKIT_FIELD(y),
SAVEKIT_END

static SAVEKIT_STRUCT(Galaxy)
    SAVEKIT_LIST_OF(stars, count, Star),
SAVEKIT_END
/* clang-format on */

static void check_large_save(const char *folder, savekit_format format, size_t count) {
    random_source random = {count};
    Galaxy galaxy = {must_allocate(count, sizeof(Star)), count};
    for (Star *star = galaxy.stars; star < galaxy.stars + count; star++) {
        star->seed = random_next(&random);
        star->x = (double)random_next(&random) * 0x1p-64;
        star->y = (double)random_next(&random) * 0x1p-64;
    }
    savekit_config config = SAVEKIT_CONFIG(Galaxy, 1, folder);
    config.format = format;
    savekit *kit = must_open(&config);
    savekit_result result;
    savekit_entries slots;
    Galaxy loaded;
    assert_ok(savekit_save(kit, "large", SAVEKIT_FROM(Galaxy, &galaxy), &result), &result);
    assert_ok(savekit_list(kit, &slots, &result), &result);
    print_message("%.0f MB\n", (double)slots.entries[0].size / 1e6);
    assert_true(slots.entries[0].size > 1 << 30);
    assert_ok(savekit_load(kit, "large", SAVEKIT_INTO(Galaxy, &loaded), &result), &result);
    assert_int_equal(loaded.count, count);
    assert_int_equal(memcmp(loaded.stars, galaxy.stars, count * sizeof(Star)), 0);
    savekit_release(kit, SAVEKIT_INTO(Galaxy, &loaded));
    savekit_free(kit, slots.entries);
    savekit_close(kit);
    free(galaxy.stars);
}

static void a_gigabyte_of_json(void **folder) {
    check_large_save(*folder, SAVEKIT_JSON, 17000000);
}

static void a_gigabyte_of_binary(void **folder) {
    check_large_save(*folder, SAVEKIT_BINARY, 52000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_gigabyte_of_json, folder_setup, folder_teardown),
        cmocka_unit_test_setup_teardown(a_gigabyte_of_binary, folder_setup, folder_teardown),
    };
    return cmocka_run_group_tests_name("large save", tests, NULL, NULL) != 0;
}
