#include "helpers.h"

char *source_path(const char *relative) {
    const char *source = getenv("SAVEKIT_SOURCE");
    return must_format("%s/%s", source ? source : ".", relative);
}

void check_against_past_releases(savekit *kit, const char *game) {
    char *examples = source_path("examples");
    char *schema = must_format("%s/%s/schema.json", examples, game);
    char *saves = must_format("%s/%s/past-saves", examples, game);
    savekit_result result;
    assert_ok(savekit_check_schema(kit, schema, NULL, NULL, &result), &result);
    assert_ok(savekit_check_saves(kit, saves, NULL, NULL, &result), &result);
    if (getenv("SAVEKIT_RELEASE")) {
        assert_ok(savekit_export_schema(kit, schema, &result), &result);
    }
    free(saves);
    free(schema);
    free(examples);
}

void damage(const char *folder, const char *name) {
    savekit_bytes file = read_file(folder, name);
    assert_non_null(file.data);
    assert_true(write_file(folder, name, file.data, file.size / 2));
    free(file.data);
}
