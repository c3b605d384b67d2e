/* What the RPG remembers. Positions are in pixels, of an entity's centre. */
#ifndef RPG_STATE_H
#define RPG_STATE_H

#include <savekit.h>

enum { TILE = 16, AREA_WIDTH = 32 * TILE, AREA_HEIGHT = 17 * TILE, AREA_CAPACITY = 256 };

typedef enum { TOWN, DUNGEON, PLACE_COUNT } Place;
typedef enum { DOWN, LEFT, UP, RIGHT } Facing;
typedef enum { KEY, DOOR, ENEMY } Kind;

typedef struct {
    Kind kind;
    float x, y;
    union {
        float rotation; /* Of a key or a door, in radians. */
        struct {
            float health;
            Facing heading;
        } enemy;
    } as;
} Entity;

/* What is picked up, opened or killed leaves the list. */
typedef struct {
    Entity entities[AREA_CAPACITY];
    size_t entity_count;
} Area;

typedef struct {
    float health, max_health;
    float speed;  /* Pixels a second. */
    float damage; /* On top of the sword's own. */
    int keys;
} Stats;

typedef struct {
    Place place;
    float x, y;
    Facing facing;
    Stats stats;
    savekit_areas areas; /* Each place that has been visited, as an Area. */
} Quest;

#endif
