#include "actions.h"

#include "world.h"

#include <stdio.h>

static Object *const player = &objects[PLAYER];

static bool is_lit(void) {
    return !(player->location->traits & DARK) || is_within(&objects[LAMP], player->location);
}

/* The object with this tag, if the player can get at it. Otherwise says so. */
static Object *reach(const char *tag) {
    Object *object = find_object(tag);
    if (object && is_within(object, is_lit() ? player->location : player)) {
        return object;
    }
    puts(tag[0] ? "You see no such thing." : "Say which thing.");
    return NULL;
}

static Object *reach_carried(const char *tag) {
    Object *object = reach(tag);
    if (object && !is_within(object, player)) {
        puts("You are not carrying that.");
        return NULL;
    }
    return object;
}

static void list_contents(const Object *holder, int depth) {
    for (const Object *object = objects; object < objects + OBJECT_COUNT; object++) {
        if (object->location == holder && object != player) {
            printf("%*s%s\n", 2 * depth, "", object->description);
            list_contents(object, depth + 1);
        }
    }
}

static void describe_room(const Object *room) {
    if (is_lit()) {
        printf("You are in %s. %s\n", room->description, room->details);
        list_contents(room, 1);
    } else {
        puts("It is too dark to see.");
    }
    fputs("You can go to:", stdout);
    for (const Object *other = objects; other < objects + OBJECT_COUNT; other++) {
        if (are_neighbours(room, other)) {
            printf(" %s", other->tag);
        }
    }
    putchar('\n');
}

void look(const char *tag) {
    if (!tag[0] || find_object(tag) == player->location) {
        describe_room(player->location);
        return;
    }
    const Object *object = reach(tag);
    if (object) {
        puts(object->details);
        list_contents(object, 1);
    }
}

void go(const char *tag) {
    Object *room = find_object(tag);
    if (!are_neighbours(player->location, room)) {
        puts("You cannot go there from here.");
        return;
    }
    if (room == &objects[VAULT] && !world.gate_open) {
        if (!is_within(&objects[KEY], player)) {
            puts("A locked gate bars the way.");
            return;
        }
        puts("The brass key opens the gate.");
        world.gate_open = true;
    }
    player->location = room;
    describe_room(room);
    if (room == &objects[FIELD] && is_within(&objects[CROWN], player)) {
        puts("The crown shines in the daylight. You have won!");
    }
}

static void move(Object *object, Object *holder, const char *verb) {
    object->location = holder;
    printf("You %s %s.\n", verb, object->description);
}

void take(const char *tag) {
    Object *object = reach(tag);
    if (object && object->traits & PORTABLE) {
        move(object, player, "take");
    } else if (object) {
        puts("You cannot carry that.");
    }
}

void drop(const char *tag) {
    Object *object = reach_carried(tag);
    if (object) {
        move(object, player->location, "drop");
    }
}

void put(const char *phrase) {
    char tag[32], holder_tag[32];
    if (sscanf(phrase, "%31s in %31s", tag, holder_tag) != 2) {
        puts("Say it like this: put key in box");
        return;
    }
    Object *object = reach_carried(tag);
    Object *holder = object ? reach(holder_tag) : NULL;
    if (holder && holder->traits & CONTAINER && holder != object && !is_within(holder, object)) {
        move(object, holder, "put away");
    } else if (holder) {
        puts("It does not go in there.");
    }
}

void inventory(const char *ignored) {
    (void)ignored;
    for (const Object *object = objects; object < objects + OBJECT_COUNT; object++) {
        if (object->location == player) {
            puts("You are carrying:");
            list_contents(player, 1);
            return;
        }
    }
    puts("You are carrying nothing.");
}
