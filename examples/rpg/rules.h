/* Walking, fighting, keys and doors. */
#ifndef RPG_RULES_H
#define RPG_RULES_H

#include "common/input.h"
#include "state.h"

typedef struct {
    Quest quest;
    Area area;           /* The one that the player is in. */
    float swing, shield; /* Seconds left of a sword stroke, and of safety after a hit. */
} World;

typedef struct {
    float x, y;
} Point;

Point ahead(float x, float y, Facing facing, float distance);

/* Whether the map has room there for someone to stand. */
bool is_open_ground(Place place, float x, float y);

void world_step(World *world, Input input);

#endif
