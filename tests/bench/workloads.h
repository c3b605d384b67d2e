/* The states that the benchmarks save. Every contender saves from and loads into these structs. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double x, y;
} Coin;

typedef struct {
    double player_x, player_y, play_time;
    int32_t score;
    Coin *coins;
    uint32_t coin_count;
} CoinSave;

#define SPECIES(X) X(human) X(goblin) X(wolf) X(skeleton) X(dragon) X(slime) X(merchant) X(golem)
#define ROLES(X) X(monster) X(chest) X(villager) X(door)
#define TRADES(X) X(farmer) X(smith) X(weaver) X(fisher) X(scribe)
#define ENUMERATOR(name) IS_##name,

typedef enum { SPECIES(ENUMERATOR) SPECIES_COUNT } Species;
typedef enum { ROLES(ENUMERATOR) ROLE_COUNT } Role;
typedef enum { TRADES(ENUMERATOR) TRADE_COUNT } Trade;

typedef struct {
    uint16_t item, count;
    float durability;
} Item;

typedef struct {
    uint32_t id;
    Species species;
    char name[24];
    float pos[3], rot[4];
    int32_t hp, max_hp;
    bool alive;
    bool retired, promoted; /* saved only by the old and by the evolved edition */
    uint32_t flags, target;
    uint32_t item_count;
    Item *items;
} Entity;

typedef struct {
    Entity *entities;
    uint32_t entity_count;
} World;

typedef struct {
    uint32_t width, tile_count;
    uint16_t *tiles;
} Tiles;

typedef struct Node {
    char id[16];
    int32_t weight;
    struct Node *owner, *target;
} Node;

typedef struct {
    Node *nodes;
    uint32_t node_count;
} Graph;

typedef struct {
    uint32_t id;
    float x, y;
    Role role;
    union {
        struct {
            int32_t hp;
            uint8_t level;
            float alertness;
        } monster;
        struct {
            uint32_t gold;
            bool opened;
        } chest;
        struct {
            char name[16];
            uint16_t dialogue;
        } villager;
        struct {
            uint16_t leads_to;
            bool locked;
        } door;
    } as;
} Actor;

typedef struct {
    Actor *actors;
    uint32_t actor_count;
} Area;

typedef struct {
    Area *areas;
    uint32_t area_count;
} Rpg;

typedef struct {
    char *key;
    int32_t value;
} Variable;

typedef struct {
    char **lines;
    uint32_t line_count, variable_count;
    Variable *variables;
} Text;

/* The towns are a control, with other types, nesting and values: the library is not tuned to them.
 */
typedef struct {
    int32_t east, north;
} Plot;

typedef struct {
    char family[16];
    Trade trade;
    uint8_t people;
    int16_t mood;
    double savings;
    Plot plot;
    int64_t *debts;
    uint32_t debt_count;
} Household;

typedef struct {
    char *name;
    double latitude, longitude;
    int64_t founded_at;
    float rainfall[12];
    bool walled;
    Household *households;
    uint32_t household_count;
} Town;

typedef struct {
    Town *towns;
    uint32_t town_count;
} Towns;

#define WORKLOADS(X)  \
    X(coin, CoinSave) \
    X(world, World) X(tiles, Tiles) X(graph, Graph) X(rpg, Rpg) X(text, Text) X(towns, Towns)
#define WORKLOAD_ENUMERATOR(name, type) WORKLOAD_##name,
#define WORKLOAD_MEMBER(name, type) type name;

typedef enum { WORKLOADS(WORKLOAD_ENUMERATOR) WORKLOAD_COUNT } Workload;

typedef union {
    WORKLOADS(WORKLOAD_MEMBER)
} State;

/* The same state in every process. `scale` multiplies the length of its outermost lists. */
void generate(Workload workload, double scale, State *state);

/* A hash of every saved value. It frees the state as it goes. */
uint64_t digest_and_free(Workload workload, State *state);

#endif
