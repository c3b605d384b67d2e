/* The parts of each place that never change, and so are not saved. */
#ifndef RPG_MAPS_H
#define RPG_MAPS_H

#include "state.h"

typedef enum { FLOOR = '.', WALL = '#', TREE = 'T', WATER = '~', STAIRS = '>' } Tile;

typedef struct {
    const char *name; /* Of its area in a save. */
    const char *rows[AREA_HEIGHT / TILE];
    float arrival_x, arrival_y;
    const Entity *entities; /* As a first visit finds them. */
    size_t entity_count;
} Map;

extern const Map maps[PLACE_COUNT];

/* Beyond the edges is wall. */
Tile tile_at(Place place, float x, float y);

#endif
