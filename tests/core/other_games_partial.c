#include "core/other_games.h"

typedef struct Soldier {
    int id;
    double x, y;
    struct Soldier *target;
    char *rest;
} Soldier;

typedef struct Skirmish {
    Soldier *units;
    size_t unit_count;
    char *rest;
} Skirmish;

typedef int Cell[2];
typedef enum LootKind { FOOD, ELIXIR, SPELL, WEAPON, KEY } LootKind;

typedef struct Loot {
    LootKind item_type;
    Cell *position;
    union {
        int health_restoration;
        struct {
            char *stat_type;
            int bonus, duration;
        } boost;
        struct {
            char *name;
            int strength_bonus;
        } weapon;
        char color[8];
    } as;
} Loot;

typedef struct Pouch {
    LootKind kind;
    Loot *items;
    size_t count;
} Pouch;

typedef struct Backpack {
    int treasure_value;
    Pouch pouches[5];
    size_t pouch_count;
} Backpack;

typedef struct Rogue {
    Backpack backpack;
    char *rest;
} Rogue;

typedef struct Hall {
    Loot *items;
    Cell *tiles;
    size_t item_count, tile_count;
    char *rest;
} Hall;
typedef Hall Corridor;

typedef struct Floor {
    Hall *rooms;
    Corridor *corridors;
    size_t room_count, corridor_count;
    char *rest;
} Floor;

typedef struct Roguelike {
    char *version;
    Rogue character;
    Floor level;
    int *pending_selection;
    char *rest;
} Roguelike;

/* This game leaves out whatever is zero or empty. */
typedef struct Hex {
    int x, y;
} Hex;

typedef struct Spotlight {
    Hex location;
    int id;
} Spotlight;

typedef struct Article {
    char *link;
} Article;

/* A union whose tag is its one key. */
typedef struct Action {
    Spotlight *place, *unit;
    Article *article;
} Action;

typedef struct Notice {
    Action *actions;
    size_t action_count;
    char *rest;
} Notice;

typedef struct Turn {
    int turn;
    Notice *notifications;
    size_t count;
} Turn;

typedef struct Sighting {
    char place[12], *what;
} Sighting;

typedef struct Statistics {
    uint16_t turn;
    char *packed;
} Statistics;

typedef struct Manager {
    char *rest;
} Manager;

typedef struct Nation {
    Turn *log;
    Sighting *seen;
    Statistics *history;
    size_t log_count, seen_count, history_count;
    Manager quests;
    char *rest;
} Nation;

typedef struct Memory {
    int turn;
    const char *words[2];
} Memory;

typedef struct Terrain {
    Hex position;
    bool has_position, river;
    const char *base, *features[4];
    uint8_t feature_count;
    Memory *history;
    size_t history_count;
    char *rest;
} Terrain;

typedef struct Atlas {
    Terrain *tiles;
    size_t tile_count;
    char *rest;
} Atlas;

typedef struct Empire {
    Manager version;
    Nation *civilizations;
    size_t civilization_count;
    Atlas map;
    int64_t turn_started;
    char *rest;
} Empire;

/* clang-format off */
static SAVEKIT_STRUCT(Soldier)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(x), SAVEKIT_FIELD(y),
    SAVEKIT_REF(target, Soldier, SAVEKIT_KEY("currentTargetId")), SAVEKIT_EXTRAS(rest),
SAVEKIT_END

SAVEKIT_STRUCT(Skirmish)
    SAVEKIT_LIST_OF(units, unit_count, Soldier), SAVEKIT_EXTRAS(rest),
SAVEKIT_END

static SAVEKIT_TYPEDEF(Cell)
    SAVEKIT_ARRAY(value),
SAVEKIT_END

static SAVEKIT_ENUM(LootKind)
    SAVEKIT_NAME(FOOD, "food"), SAVEKIT_NAME(ELIXIR, "elixir"), SAVEKIT_NAME(SPELL, "scroll"),
    SAVEKIT_NAME(WEAPON, "weapon"), SAVEKIT_NAME(KEY, "key"),
SAVEKIT_END

static SAVEKIT_STRUCT(Loot)
    SAVEKIT_FIELD_OF(item_type, LootKind),
    SAVEKIT_POINTER_OF(position, Cell, SAVEKIT_OMIT_EMPTY),
    SAVEKIT_FIELD(as.health_restoration, SAVEKIT_WHEN(item_type, FOOD)),
    SAVEKIT_FIELD(as.boost.stat_type,
                  SAVEKIT_WHEN(item_type, ELIXIR), SAVEKIT_WHEN(item_type, SPELL)),
    SAVEKIT_FIELD(as.boost.bonus, SAVEKIT_WHEN(item_type, ELIXIR), SAVEKIT_WHEN(item_type, SPELL)),
    SAVEKIT_FIELD(as.boost.duration, SAVEKIT_WHEN(item_type, ELIXIR)),
    SAVEKIT_FIELD(as.weapon.name, SAVEKIT_WHEN(item_type, WEAPON)),
    SAVEKIT_FIELD(as.weapon.strength_bonus, SAVEKIT_WHEN(item_type, WEAPON)),
    SAVEKIT_FIELD(as.color, SAVEKIT_WHEN(item_type, KEY)),
SAVEKIT_END

static SAVEKIT_TUPLE(Pouch)
    SAVEKIT_FIELD_OF(kind, LootKind), SAVEKIT_LIST_OF(items, count, Loot),
SAVEKIT_END

static SAVEKIT_STRUCT(Backpack)
    SAVEKIT_FIELD(treasure_value),
    SAVEKIT_MAP_OF(pouches, pouch_count, Pouch, SAVEKIT_KEY("items")),
SAVEKIT_END

static SAVEKIT_STRUCT(Rogue)
    SAVEKIT_FIELD_OF(backpack, Backpack), SAVEKIT_EXTRAS(rest),
SAVEKIT_END

static SAVEKIT_STRUCT(Hall)
    SAVEKIT_LIST_OF(items, item_count, Loot), SAVEKIT_EXTRAS(rest),
SAVEKIT_END

static SAVEKIT_STRUCT(Corridor)
    SAVEKIT_LIST_OF(tiles, tile_count, Cell),
SAVEKIT_END

static SAVEKIT_STRUCT(Floor)
    SAVEKIT_LIST_OF(rooms, room_count, Hall), SAVEKIT_LIST_OF(corridors, corridor_count, Corridor),
    SAVEKIT_EXTRAS(rest),
SAVEKIT_END

SAVEKIT_STRUCT(Roguelike)
    SAVEKIT_FIELD(version), SAVEKIT_FIELD_OF(character, Rogue), SAVEKIT_FIELD_OF(level, Floor),
    SAVEKIT_POINTER(pending_selection), SAVEKIT_EXTRAS(rest),
SAVEKIT_END

static SAVEKIT_STRUCT(Hex)
    SAVEKIT_FIELD(x, SAVEKIT_OMIT_EMPTY), SAVEKIT_FIELD(y, SAVEKIT_OMIT_EMPTY),
SAVEKIT_END

static SAVEKIT_STRUCT(Spotlight)
    SAVEKIT_FIELD_OF(location, Hex), SAVEKIT_FIELD(id, SAVEKIT_OMIT_EMPTY),
SAVEKIT_END

static SAVEKIT_STRUCT(Article)
    SAVEKIT_FIELD(link),
SAVEKIT_END

static SAVEKIT_STRUCT(Action)
    SAVEKIT_POINTER_OF(place, Spotlight, SAVEKIT_KEY("LocationAction"), SAVEKIT_OMIT_EMPTY),
    SAVEKIT_POINTER_OF(unit, Spotlight, SAVEKIT_KEY("MapUnitAction"), SAVEKIT_OMIT_EMPTY),
    SAVEKIT_POINTER_OF(article, Article, SAVEKIT_KEY("CivilopediaAction"), SAVEKIT_OMIT_EMPTY),
SAVEKIT_END

static SAVEKIT_STRUCT(Notice)
    SAVEKIT_LIST_OF(actions, action_count, Action), SAVEKIT_EXTRAS(rest),
SAVEKIT_END

static SAVEKIT_STRUCT(Turn)
    SAVEKIT_FIELD(turn), SAVEKIT_LIST_OF(notifications, count, Notice),
SAVEKIT_END

static SAVEKIT_TUPLE(Sighting)
    SAVEKIT_FIELD(place), SAVEKIT_FIELD(what),
SAVEKIT_END

static SAVEKIT_TUPLE(Statistics)
    SAVEKIT_FIELD(turn), SAVEKIT_FIELD(packed),
SAVEKIT_END

static SAVEKIT_STRUCT(Manager)
    SAVEKIT_EXTRAS(rest),
SAVEKIT_END

static SAVEKIT_STRUCT(Nation)
    SAVEKIT_LIST_OF(log, log_count, Turn, SAVEKIT_KEY("notificationsLog"), SAVEKIT_OMIT_EMPTY),
    SAVEKIT_MAP_OF(seen, seen_count, Sighting,
                   SAVEKIT_KEY("lastSeenImprovement"), SAVEKIT_OMIT_EMPTY),
    SAVEKIT_MAP_OF(history, history_count, Statistics,
                   SAVEKIT_KEY("statsHistory"), SAVEKIT_OMIT_EMPTY),
    SAVEKIT_FIELD_OF(quests, Manager, SAVEKIT_KEY("questManager")), SAVEKIT_EXTRAS(rest),
SAVEKIT_END

static SAVEKIT_TUPLE(Memory)
    SAVEKIT_FIELD(turn), SAVEKIT_ARRAY(words),
SAVEKIT_END

static SAVEKIT_STRUCT(Terrain)
    SAVEKIT_OPTIONAL_OF(position, has_position, Hex, SAVEKIT_OMIT_EMPTY),
    SAVEKIT_FIELD(base, SAVEKIT_KEY("baseTerrain")),
    SAVEKIT_LIST(features, feature_count, SAVEKIT_KEY("terrainFeatures"), SAVEKIT_OMIT_EMPTY),
    SAVEKIT_FIELD(river, SAVEKIT_KEY("hasBottomRiver"), SAVEKIT_OMIT_EMPTY),
    SAVEKIT_MAP_OF(history, history_count, Memory, SAVEKIT_OMIT_EMPTY), SAVEKIT_EXTRAS(rest),
SAVEKIT_END

static SAVEKIT_STRUCT(Atlas)
    SAVEKIT_LIST_OF(tiles, tile_count, Terrain, SAVEKIT_KEY("tileList")), SAVEKIT_EXTRAS(rest),
SAVEKIT_END

SAVEKIT_STRUCT(Empire)
    SAVEKIT_FIELD_OF(version, Manager), SAVEKIT_LIST_OF(civilizations, civilization_count, Nation),
    SAVEKIT_FIELD_OF(map, Atlas, SAVEKIT_KEY("tileMap")),
    SAVEKIT_FIELD(turn_started, SAVEKIT_KEY("currentTurnStartTime")), SAVEKIT_EXTRAS(rest),
SAVEKIT_END
/* clang-format on */
