#include "save.h"

/* clang-format off */
SAVEKIT_STRUCT(Object)
    SAVEKIT_FIELD(tag, SAVEKIT_ID),
    SAVEKIT_REF(location, Object), /* The pointer is saved as its target's tag. */
SAVEKIT_END

SAVEKIT_STRUCT(World)
    SAVEKIT_TABLE_OF(objects, object_count, Object),
    SAVEKIT_FIELD(gate_open),
SAVEKIT_END
/* clang-format on */

static bool is_in_place(const Object *object) {
    const Object *holder = object->location;
    if (object->traits & ROOM) {
        return !holder;
    }
    if (!holder || is_within(object, object)) {
        return false;
    }
    return holder->traits & ROOM ||
           (object->traits & PORTABLE && holder->traits & (CONTAINER | PERSON));
}

/* The library has seen to it that each location exists. Whether it makes sense is the game's
 * to say. */
static bool check(const void *state, void *user, savekit_result *result) {
    (void)user;
    const World *checked = state;
    for (size_t i = 0; i < checked->object_count; i++) {
        const Object *object = &checked->objects[i];
        if (!is_in_place(object)) {
            return savekit_fail(result, "%s cannot have the location %s", object->tag,
                                object->location ? object->location->tag : "null");
        }
    }
    return true;
}

savekit *adventure_open_saves(const char *folder, savekit_result *result) {
    savekit_config config = SAVEKIT_CONFIG(World, 1, folder);
    config.format = SAVEKIT_BINARY;
    config.validate = check;
    config.new_game = &world;
    return savekit_open(&config, result);
}
