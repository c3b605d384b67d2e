#include "core/other_games.h"

typedef struct Puzzle {
    uint16_t grid[4][4];
    int score;
    bool game_over, endless_mode;
    char name[16];
} Puzzle;

typedef struct Stack {
    const char *item_id;
    int quantity;
} Stack;
typedef Stack *InventorySlot;

typedef struct Buff {
    char *name;
    double seconds;
} Buff;

typedef struct MonsterWorld {
    char *hero_id, *hero_name, *equipped_weapon_id, *equipped_armor_id, *stage_type, *name;
    char timestamp[20];
    int selected_hero_index, level, xp, hp, max_hp, mana, grit, gold, base_damage, stage_num;
    int combat_music_index, town_music_index, selected_spell_idx, shield_hp, last_town_num;
    float action_surge_timer, whirlwind_timer, blazing_sword_timer, double_fire_timer;
    Buff *buffs;
    size_t buff_count;
    InventorySlot inventory[25];
} MonsterWorld;

typedef struct Words {
    char **words;
    size_t count;
} Words;

typedef struct Metadata {
    char *created, *last_played;
    bool auto_save;
} Metadata;

typedef struct Abilities {
    int8_t strength, dexterity, constitution, intelligence, wisdom, charisma;
} Abilities;

typedef struct Possession {
    char *item_id, *category;
    int quantity;
} Possession;

typedef struct Equipped {
    char *weapon, *armor;
} Equipped;

typedef struct Currency {
    uint32_t copper, silver, electrum, gold, platinum;
} Currency;

typedef struct Inventory {
    Possession *items;
    size_t item_count;
    Equipped equipped;
    Currency currency;
} Inventory;

typedef struct Character {
    char *name, *character_class, *race;
    int level, xp, max_hp, current_hp, ac;
    Abilities abilities;
    Inventory inventory;
    Words conditions, resource_pools;
} Character;

typedef struct Chamber {
    char *id;
    bool searched;
    Words enemies;
} Chamber;

typedef struct Progress {
    char *dungeon_name, *last_entry_direction;
    Chamber *current, *chambers;
    size_t chamber_count;
    bool in_combat;
    Words action_history;
} Progress;

typedef struct Campaign {
    char version[8];
    Metadata metadata;
    Character party[6];
    int party_size;
    Progress game_state;
} Campaign;

/* clang-format off */
SAVEKIT_STRUCT(Puzzle)
    SAVEKIT_GRID(grid, 2), SAVEKIT_FIELD(score), SAVEKIT_FIELD(game_over),
    SAVEKIT_FIELD(endless_mode), SAVEKIT_FIELD(name),
SAVEKIT_END

static SAVEKIT_STRUCT(Stack)
    SAVEKIT_FIELD(item_id), SAVEKIT_FIELD(quantity),
SAVEKIT_END

static SAVEKIT_TYPEDEF(InventorySlot)
    SAVEKIT_POINTER_OF(value, Stack),
SAVEKIT_END

static SAVEKIT_TUPLE(Buff)
    SAVEKIT_FIELD(name), SAVEKIT_FIELD(seconds),
SAVEKIT_END

SAVEKIT_STRUCT(MonsterWorld)
    SAVEKIT_FIELD(hero_id), SAVEKIT_FIELD(hero_name), SAVEKIT_FIELD(selected_hero_index),
    SAVEKIT_FIELD(level), SAVEKIT_FIELD(xp), SAVEKIT_FIELD(hp), SAVEKIT_FIELD(max_hp),
    SAVEKIT_FIELD(mana), SAVEKIT_FIELD(grit), SAVEKIT_FIELD(gold), SAVEKIT_FIELD(base_damage),
    SAVEKIT_FIELD(equipped_weapon_id), SAVEKIT_FIELD(equipped_armor_id),
    SAVEKIT_MAP_OF(buffs, buff_count, Buff), SAVEKIT_ARRAY_OF(inventory, InventorySlot),
    SAVEKIT_FIELD(stage_num), SAVEKIT_FIELD(stage_type), SAVEKIT_FIELD(combat_music_index),
    SAVEKIT_FIELD(town_music_index), SAVEKIT_FIELD(selected_spell_idx), SAVEKIT_FIELD(shield_hp),
    SAVEKIT_FIELD(action_surge_timer), SAVEKIT_FIELD(whirlwind_timer),
    SAVEKIT_FIELD(blazing_sword_timer), SAVEKIT_FIELD(double_fire_timer),
    SAVEKIT_FIELD(last_town_num), SAVEKIT_FIELD(name), SAVEKIT_FIELD(timestamp),
SAVEKIT_END

static SAVEKIT_WRAPPER(Words)
    SAVEKIT_LIST(words, count),
SAVEKIT_END

static SAVEKIT_STRUCT(Metadata)
    SAVEKIT_FIELD(created), SAVEKIT_FIELD(last_played), SAVEKIT_FIELD(auto_save),
SAVEKIT_END

static SAVEKIT_STRUCT(Abilities)
    SAVEKIT_FIELD(strength), SAVEKIT_FIELD(dexterity), SAVEKIT_FIELD(constitution),
    SAVEKIT_FIELD(intelligence), SAVEKIT_FIELD(wisdom), SAVEKIT_FIELD(charisma),
SAVEKIT_END

static SAVEKIT_STRUCT(Possession)
    SAVEKIT_FIELD(item_id), SAVEKIT_FIELD(category), SAVEKIT_FIELD(quantity),
SAVEKIT_END

static SAVEKIT_STRUCT(Equipped)
    SAVEKIT_FIELD(weapon), SAVEKIT_FIELD(armor),
SAVEKIT_END

static SAVEKIT_STRUCT(Currency)
    SAVEKIT_FIELD(copper), SAVEKIT_FIELD(silver), SAVEKIT_FIELD(electrum), SAVEKIT_FIELD(gold),
    SAVEKIT_FIELD(platinum),
SAVEKIT_END

static SAVEKIT_STRUCT(Inventory)
    SAVEKIT_LIST_OF(items, item_count, Possession), SAVEKIT_FIELD_OF(equipped, Equipped),
    SAVEKIT_FIELD_OF(currency, Currency),
SAVEKIT_END

static SAVEKIT_STRUCT(Character)
    SAVEKIT_FIELD(name), SAVEKIT_FIELD(character_class), SAVEKIT_FIELD(level), SAVEKIT_FIELD(race),
    SAVEKIT_FIELD(xp), SAVEKIT_FIELD(max_hp), SAVEKIT_FIELD(current_hp), SAVEKIT_FIELD(ac),
    SAVEKIT_FIELD_OF(abilities, Abilities), SAVEKIT_FIELD_OF(inventory, Inventory),
    SAVEKIT_FIELD_OF(conditions, Words), SAVEKIT_FIELD_OF(resource_pools, Words),
SAVEKIT_END

static SAVEKIT_STRUCT(Chamber)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(searched), SAVEKIT_FIELD_OF(enemies, Words),
SAVEKIT_END

static SAVEKIT_STRUCT(Progress)
    SAVEKIT_FIELD(dungeon_name), SAVEKIT_REF(current, Chamber, SAVEKIT_KEY("current_room_id")),
    SAVEKIT_MAP_OF(chambers, chamber_count, Chamber, SAVEKIT_KEY("dungeon_state")),
    SAVEKIT_FIELD(in_combat), SAVEKIT_FIELD_OF(action_history, Words),
    SAVEKIT_FIELD(last_entry_direction),
SAVEKIT_END

SAVEKIT_STRUCT(Campaign)
    SAVEKIT_FIELD(version), SAVEKIT_FIELD_OF(metadata, Metadata),
    SAVEKIT_LIST_OF(party, party_size, Character), SAVEKIT_FIELD_OF(game_state, Progress),
SAVEKIT_END
/* clang-format on */
