#include "rules.h"

#include "maps.h"

#include <math.h>

/* Half the side of a body, and how near two centres are when they touch. */
enum { BODY = 4, TOUCH = 11, SWORD_REACH = 12, ENEMY_SPEED = 30 };

#define SWING_SECONDS 0.2F
#define SHIELD_SECONDS 1.0F
#define ENEMY_DAMAGE 0.5F

Point ahead(float x, float y, Facing facing, float distance) {
    static const Point steps[] = {
        [DOWN] = {0, 1}, [LEFT] = {-1, 0}, [UP] = {0, -1}, [RIGHT] = {1, 0}};
    return (Point){x + steps[facing].x * distance, y + steps[facing].y * distance};
}

bool is_open_ground(Place place, float x, float y) {
    for (int corner = 0; corner < 4; corner++) {
        Tile tile =
            tile_at(place, x + (corner & 1 ? BODY : -BODY), y + (corner & 2 ? BODY : -BODY));
        if (tile != FLOOR && tile != STAIRS) {
            return false;
        }
    }
    return true;
}

static bool touches(const Entity *entity, Point point) {
    return fabsf(entity->x - point.x) < TOUCH && fabsf(entity->y - point.y) < TOUCH;
}

static Entity *find(Area *area, Kind kind, Point point) {
    for (size_t i = 0; i < area->entity_count; i++) {
        if (area->entities[i].kind == kind && touches(&area->entities[i], point)) {
            return &area->entities[i];
        }
    }
    return NULL;
}

static void remove_entity(Area *area, Entity *entity) {
    *entity = area->entities[--area->entity_count];
}

static void walk_to(World *world, Point to) {
    Quest *quest = &world->quest;
    if (!is_open_ground(quest->place, to.x, to.y)) {
        return;
    }
    /* An imported save can start in a doorway, so a door stops only those who come up to it. */
    Entity *door = find(&world->area, DOOR, to);
    if (!door || touches(door, (Point){quest->x, quest->y})) {
        quest->x = to.x;
        quest->y = to.y;
    } else if (quest->stats.keys > 0) {
        quest->stats.keys--;
        remove_entity(&world->area, door);
    }
}

static void walk(World *world, Input input) {
    Quest *quest = &world->quest;
    float stride = quest->stats.speed * input.seconds / (input.dx && input.dy ? sqrtf(2) : 1);
    if (input.dy) {
        quest->facing = input.dy > 0 ? DOWN : UP;
        walk_to(world, ahead(quest->x, quest->y, quest->facing, stride));
    }
    if (input.dx) {
        quest->facing = input.dx > 0 ? RIGHT : LEFT;
        walk_to(world, ahead(quest->x, quest->y, quest->facing, stride));
    }
}

static void strike(World *world) {
    const Quest *quest = &world->quest;
    world->swing = SWING_SECONDS;
    Entity *hit = find(&world->area, ENEMY, ahead(quest->x, quest->y, quest->facing, SWORD_REACH));
    if (hit) {
        hit->as.enemy.health -= 1 + quest->stats.damage;
        if (hit->as.enemy.health <= 0) {
            remove_entity(&world->area, hit);
        }
    }
}

/* An enemy walks until something is in its way, and then turns. */
static void patrol(World *world, Entity *walker, float seconds) {
    Facing heading = walker->as.enemy.heading;
    Point to = ahead(walker->x, walker->y, heading, ENEMY_SPEED * seconds);
    if (is_open_ground(world->quest.place, to.x, to.y) && !find(&world->area, DOOR, to)) {
        walker->x = to.x;
        walker->y = to.y;
    } else {
        walker->as.enemy.heading = (Facing)((heading + 1) % 4);
    }
}

void world_step(World *world, Input input) {
    Area *area = &world->area;
    Stats *stats = &world->quest.stats;
    world->swing = fmaxf(world->swing - input.seconds, 0);
    world->shield = fmaxf(world->shield - input.seconds, 0);
    walk(world, input);
    if (input.press == PRESS_SPACE && world->swing == 0) {
        strike(world);
    }
    for (size_t i = 0; i < area->entity_count; i++) {
        if (area->entities[i].kind == ENEMY) {
            patrol(world, &area->entities[i], input.seconds);
        }
    }

    Point player = {world->quest.x, world->quest.y};
    Entity *key = find(area, KEY, player);
    if (key) {
        stats->keys++;
        remove_entity(area, key);
    }
    if (world->shield == 0 && find(area, ENEMY, player)) {
        stats->health = fmaxf(stats->health - ENEMY_DAMAGE, 0);
        world->shield = SHIELD_SECONDS;
    }
}
