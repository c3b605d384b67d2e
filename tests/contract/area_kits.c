/* An area type's own kit can be given to the calls on schemas. */
#include "game_kits.h"

/* clang-format off */
typedef struct { int32_t depth; savekit_areas areas; } Place;
TABLE(Place, Dungeon, SAVEKIT_AREAS(areas))
TABLE(Place, Level, SAVEKIT_FIELD(depth))
TABLE(Place, Shallow, SAVEKIT_FIELD(depth, SAVEKIT_RANGE(0, 3)))
/* clang-format on */

static savekit *add_area_type(savekit *game, const char *name, const savekit_type *type) {
    savekit_config config = savekit_config_(type, 1, NULL);
    savekit *area = savekit_add_area_type(game, name, &config, NULL);
    assert_non_null(area);
    return area;
}

void an_area_types_kit_takes_either_schema(void **state) {
    savekit *game = FIRST(Dungeon);
    savekit *later = FIRST(Dungeon);
    savekit *level = add_area_type(game, "level", SAVEKIT_TYPE(Level));
    savekit *shallow = add_area_type(later, "level", SAVEKIT_TYPE(Shallow));
    savekit_result result;
    savekit_bytes save;
    for (int is_own = 0; is_own < 2; is_own++) {
        char *path = export_to(is_own ? level : game, *state);
        assert_ok(savekit_check_schema(level, path, NULL, NULL, &result), &result);
        assert_status(savekit_check_schema(shallow, path, NULL, NULL, &result), SAVEKIT_INVALID,
                      &result);
        assert_contains(result.message, "depth: the range narrowed");
        assert_ok(savekit_sample_save(level, path, 1, SAVEKIT_JSON, &save, &result), &result);
        assert_contains(save.data, "\"depth\"");
        savekit_free(level, save.data);
        free(path);
    }

    char *path = export_to(game, *state);
    savekit *added = add_area_type(game, "added", SAVEKIT_TYPE(Shallow));
    assert_ok(savekit_check_schema(added, path, NULL, NULL, &result), &result);
    assert_status(savekit_sample_save(added, path, 1, SAVEKIT_JSON, &save, &result), SAVEKIT_EMPTY,
                  &result);
    free(path);
    savekit_close(game);
    savekit_close(later);
}
