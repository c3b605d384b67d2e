#include "world.h"

#include <string.h>

Object objects[OBJECT_COUNT] = {
    [FIELD] = {"field", "an open field", "Grass sways around you.", ROOM, NULL},
    [FOREST] = {"forest", "a pine forest", "Needles muffle your steps.", ROOM, NULL},
    [CAVE] = {"cave", "a small cave", "Water drips somewhere.", ROOM | DARK, NULL},
    [VAULT] = {"vault", "an old vault", "The dust is an inch thick.", ROOM | DARK, NULL},
    [PLAYER] = {"player", "yourself", "You look fine.", PERSON, &objects[FIELD]},
    [BOX] = {"box", "a wooden box", "Its lid is loose.", CONTAINER | PORTABLE, &objects[FIELD]},
    [KEY] = {"key", "a brass key", "It is worn smooth.", PORTABLE, &objects[STUMP]},
    [LAMP] = {"lamp", "an oil lamp", "It burns steadily.", PORTABLE, &objects[BOX]},
    [STUMP] = {"stump", "a hollow stump", "Moss covers it.", CONTAINER, &objects[FOREST]},
    [CHEST] = {"chest", "an iron chest", "Its lock rusted away.", CONTAINER, &objects[VAULT]},
    [CROWN] = {"crown", "a golden crown", "Daylight would suit it.", PORTABLE, &objects[CHEST]},
};

World world = {objects, OBJECT_COUNT, false};

static const int paths[][2] = {{FIELD, FOREST}, {FIELD, CAVE}, {CAVE, VAULT}};

Object *find_object(const char *tag) {
    for (size_t i = 0; i < OBJECT_COUNT; i++) {
        if (strcmp(objects[i].tag, tag) == 0) {
            return &objects[i];
        }
    }
    return NULL;
}

bool are_neighbours(const Object *room, const Object *other) {
    for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++) {
        const Object *from = &objects[paths[i][0]], *to = &objects[paths[i][1]];
        if ((from == room && to == other) || (from == other && to == room)) {
            return true;
        }
    }
    return false;
}

bool is_within(const Object *object, const Object *holder) {
    /* The bound lets the validator ask this of a file whose objects contain each other. */
    for (size_t depth = 0; object && depth < OBJECT_COUNT; depth++) {
        object = object->location;
        if (object == holder) {
            return true;
        }
    }
    return false;
}
