/* The adventure's rooms and things. */
#ifndef ADVENTURE_WORLD_H
#define ADVENTURE_WORLD_H

#include <stdbool.h>
#include <stddef.h>

enum { ROOM = 1, DARK = 2, PORTABLE = 4, CONTAINER = 8, PERSON = 16 };

typedef struct Object Object;
struct Object {
    const char *tag; /* What the player types, and what saves know it by. */
    const char *description, *details;
    unsigned traits;
    Object *location; /* NULL for a room. This alone changes in play. */
};

/* Saves do not depend on this order. */
enum { FIELD, FOREST, CAVE, VAULT, PLAYER, BOX, KEY, LAMP, STUMP, CHEST, CROWN, OBJECT_COUNT };

extern Object objects[OBJECT_COUNT];

typedef struct {
    Object *objects;
    size_t object_count;
    bool gate_open; /* Between the cave and the vault. */
} World;

extern World world;

/* NULL if there is none. */
Object *find_object(const char *tag);

bool are_neighbours(const Object *room, const Object *other);

/* Whether `holder` has it, directly or within something else. */
bool is_within(const Object *object, const Object *holder);

#endif
