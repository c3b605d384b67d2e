/* Seeded data for each workload. */
#include "job.h"

#include <stdio.h>
#include <string.h>

static uint64_t seed = 1;

static uint64_t random_bits(void) {
    seed = seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (seed ^ seed >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 11;
}

static uint32_t below(uint32_t limit) {
    return (uint32_t)((random_bits() >> 21) * limit >> 32);
}

static double between(double low, double high) {
    return low + (high - low) * (double)random_bits() * 0x1p-53;
}

static uint32_t scaled(uint32_t count, double scale) {
    return count * scale < 1 ? 1 : (uint32_t)(count * scale);
}

/* Gives a list zeroed elements. */
#define MAKE(list, count, length) ((count) = (length), (list) = zeroed(count, sizeof *(list)))

static void *zeroed(size_t count, size_t size) {
    return count ? memset(allocate(count, size), 0, count * size) : NULL;
}

static const char *adjective(void) {
    static const char *const words[12] = {"Brave", "Old",   "Swift", "Grim",   "Tiny",   "Golden",
                                          "Wild",  "Quiet", "Red",   "Frozen", "Clever", "Lost"};
    return words[below(12)];
}

static const char *noun(void) {
    static const char *const words[12] = {"Knight", "Fox",   "Miner", "Archer", "Witch", "Bear",
                                          "Scout",  "Raven", "Monk",  "Giant",  "Thief", "Bard"};
    return words[below(12)];
}

static void write_name(char *out, size_t size, char separator, uint32_t number) {
    const char *first = adjective();
    (void)snprintf(out, size, "%s%c%s%c%u", first, separator, noun(), separator, number);
}

static char *new_name(char separator, uint32_t number) {
    char name[32];
    write_name(name, sizeof name, separator, number);
    return copy_text(name, strlen(name));
}

static void generate_coin(CoinSave *save, double scale) {
    save->player_x = between(0, 800);
    save->player_y = between(0, 600);
    save->play_time = between(0, 3600);
    save->score = 42;
    MAKE(save->coins, save->coin_count, scaled(5, scale));
    for (uint32_t i = 0; i < save->coin_count; i++) {
        save->coins[i].x = between(0, 800);
        save->coins[i].y = between(0, 600);
    }
}

static void generate_world(World *world, double scale) {
    MAKE(world->entities, world->entity_count, scaled(100000, scale));
    for (uint32_t i = 0; i < world->entity_count; i++) {
        Entity *entity = &world->entities[i];
        entity->id = i + 1;
        entity->species = (Species)below(SPECIES_COUNT);
        write_name(entity->name, sizeof entity->name, ' ', below(1000));
        for (int axis = 0; axis < 3; axis++) {
            entity->pos[axis] = (float)between(-1000, 1000);
        }
        for (int axis = 0; axis < 4; axis++) {
            entity->rot[axis] = (float)between(-1, 1);
        }
        entity->max_hp = 1 + (int32_t)below(500);
        entity->hp = (int32_t)below((uint32_t)entity->max_hp + 1);
        entity->alive = below(10) != 0;
        entity->flags = below(1 << 12);
        entity->target = below(4) ? 0 : 1 + below(world->entity_count);
        MAKE(entity->items, entity->item_count, below(7));
        for (uint32_t j = 0; j < entity->item_count; j++) {
            entity->items[j].item = (uint16_t)below(1000);
            entity->items[j].count = (uint16_t)(1 + below(99));
            entity->items[j].durability = (float)between(0, 1);
        }
    }
}

static void generate_tiles(Tiles *map, double scale) {
    map->width = 2048;
    MAKE(map->tiles, map->tile_count, map->width * scaled(2048, scale));
    for (uint32_t i = 0; i < map->tile_count;) {
        uint32_t tile = below(256);
        for (uint32_t run = 1 + below(64); run > 0 && i < map->tile_count; run--) {
            map->tiles[i++] = (uint16_t)(below(100) ? tile : below(1024));
        }
    }
}

static void generate_graph(Graph *graph, double scale) {
    MAKE(graph->nodes, graph->node_count, scaled(100000, scale));
    for (uint32_t i = 0; i < graph->node_count; i++) {
        Node *node = &graph->nodes[i];
        (void)snprintf(node->id, sizeof node->id, "%s_%u", noun(), i);
        node->weight = (int32_t)below(1000);
        node->owner = &graph->nodes[below(graph->node_count)];
        node->target = &graph->nodes[below(graph->node_count)];
    }
}

static void generate_actor(Actor *actor, uint32_t id) {
    actor->id = id;
    actor->x = (float)between(0, 512);
    actor->y = (float)between(0, 512);
    actor->role = (Role)below(ROLE_COUNT);
    if (actor->role == IS_monster) {
        actor->as.monster.hp = (int32_t)below(500);
        actor->as.monster.level = (uint8_t)below(60);
        actor->as.monster.alertness = (float)between(0, 1);
    } else if (actor->role == IS_chest) {
        actor->as.chest.gold = below(10000);
        actor->as.chest.opened = below(2);
    } else if (actor->role == IS_villager) {
        (void)snprintf(actor->as.villager.name, sizeof actor->as.villager.name, "%s", noun());
        actor->as.villager.dialogue = (uint16_t)below(2000);
    } else {
        actor->as.door.leads_to = (uint16_t)below(200);
        actor->as.door.locked = below(2);
    }
}

static void generate_rpg(Rpg *rpg, double scale) {
    MAKE(rpg->areas, rpg->area_count, scaled(200, scale));
    for (uint32_t i = 0; i < rpg->area_count; i++) {
        Area *area = &rpg->areas[i];
        MAKE(area->actors, area->actor_count, 1000);
        for (uint32_t j = 0; j < area->actor_count; j++) {
            generate_actor(&area->actors[j], i * 1000 + j);
        }
    }
}

/* Made-up words, the earlier ones commoner. One line in five also has some that are not ASCII. */
static char *new_line(void) {
    static const char *const syllables[16] = {"the", "an", "or", "is", "ka",  "lo", "mer", "ith",
                                              "s",   "en", "dr", "u",  "wat", "ey", "sh",  "ing"};
    static const char *const foreign[4] = {"épée", "Straße", "дракон", "勇者"};
    static const char *const breaks[4] = {", ", ". ", ".\n", " \""};
    char line[600];
    size_t length = 0;
    size_t limit = 5 + below(496);
    bool is_foreign = below(5) == 0;
    while (length < limit) {
        if (is_foreign && below(4) == 0) {
            length += (size_t)sprintf(line + length, "%s", foreign[below(4)]);
        } else {
            for (uint32_t word = 1 + below(1 + below(1 + below(4096))); word; word /= 16) {
                const char *syllable = syllables[word % 16];
                memcpy(line + length, syllable, strlen(syllable) + 1);
                length += strlen(syllable);
            }
        }
        const char *gap = below(10) ? " " : breaks[below(4)];
        memcpy(line + length, gap, strlen(gap) + 1);
        length += strlen(gap);
    }
    while ((line[limit] & 0xc0) == 0x80) {
        limit++;
    }
    return copy_text(line, limit);
}

static void generate_text(Text *text, double scale) {
    MAKE(text->lines, text->line_count, scaled(50000, scale));
    for (uint32_t i = 0; i < text->line_count; i++) {
        text->lines[i] = new_line();
    }
    MAKE(text->variables, text->variable_count, scaled(20000, scale));
    for (uint32_t i = 0; i < text->variable_count; i++) {
        text->variables[i].key = new_name('.', i);
        text->variables[i].value = (int32_t)below(1000);
    }
}

static void generate_household(Household *household) {
    (void)snprintf(household->family, sizeof household->family, "%sson", noun());
    household->trade = (Trade)below(1 + below(TRADE_COUNT));
    household->people = (uint8_t)(1 + below(9));
    household->mood = (int16_t)((int)below(2001) - 1000);
    household->savings = below(1U << below(24)) / 100.0;
    household->plot.east = (int32_t)below(8000) - 4000;
    household->plot.north = (int32_t)below(8000) - 4000;
    MAKE(household->debts, household->debt_count, below(4) ? 0 : below(9));
    for (uint32_t i = 0; i < household->debt_count; i++) {
        int64_t amount = (int64_t)(random_bits() >> 12);
        household->debts[i] = -(amount >> below(36));
    }
}

static void generate_towns(Towns *towns, double scale) {
    MAKE(towns->towns, towns->town_count, scaled(4000, scale));
    for (uint32_t i = 0; i < towns->town_count; i++) {
        Town *town = &towns->towns[i];
        town->name = new_name('-', i);
        town->latitude = between(-90, 90);
        town->longitude = between(-180, 180);
        town->founded_at = INT64_C(1700000000000) + below(UINT32_MAX);
        for (int month = 0; month < 12; month++) {
            town->rainfall[month] = (float)below(800) / 4;
        }
        town->walled = below(3) == 0;
        MAKE(town->households, town->household_count, below(1 + below(120)));
        for (uint32_t j = 0; j < town->household_count; j++) {
            generate_household(&town->households[j]);
        }
    }
}

#define GENERATE(name, type)                  \
    if (workload == WORKLOAD_##name) {        \
        generate_##name(&state->name, scale); \
    }

void generate(Workload workload, double scale, State *state) {
    WORKLOADS(GENERATE)
}
