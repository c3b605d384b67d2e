/* Hashes of states, written apart from any contender's description of them. */
#include "job.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash;

static void mix_bytes(const void *data, size_t size) {
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + at, size - at < 8 ? size - at : 8);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15) + 1;
        hash ^= hash >> 32;
    }
}

#define MIX(member) mix_bytes(&(member), sizeof(member))

static void mix_text(const char *text) {
    mix_bytes(text, strlen(text) + 1);
}

/* These also free what they hash. A block's elements must have no padding. */

static void take_string(char *text) {
    mix_text(text);
    free(text);
}

static void take_block(void *block, uint32_t count, size_t size) {
    MIX(count);
    mix_bytes(block, count * size);
    free(block);
}

#define TAKE_EACH(list, count, take)             \
    do {                                         \
        MIX(count);                              \
        for (uint32_t i = 0; i < (count); i++) { \
            take(&(list)[i]);                    \
        }                                        \
        free(list);                              \
    } while (0)

static void take_coin(CoinSave *save) {
    MIX(save->player_x);
    MIX(save->player_y);
    MIX(save->play_time);
    MIX(save->score);
    take_block(save->coins, save->coin_count, sizeof(Coin));
}

static void take_entity(Entity *entity) {
    MIX(entity->id);
    MIX(entity->species);
    mix_text(entity->name);
    MIX(entity->pos);
    MIX(entity->rot);
    MIX(entity->hp);
    MIX(entity->max_hp);
    MIX(entity->alive);
    MIX(entity->flags);
    MIX(entity->target);
    take_block(entity->items, entity->item_count, sizeof(Item));
}

static void take_world(World *world) {
    TAKE_EACH(world->entities, world->entity_count, take_entity);
}

static void take_tiles(Tiles *map) {
    MIX(map->width);
    take_block(map->tiles, map->tile_count, sizeof(uint16_t));
}

static void take_graph(Graph *graph) {
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const Node *node = &graph->nodes[i];
        ptrdiff_t places[2] = {node->owner - graph->nodes, node->target - graph->nodes};
        mix_text(node->id);
        MIX(node->weight);
        MIX(places);
    }
    free(graph->nodes);
}

static void take_actor(Actor *actor) {
    MIX(actor->id);
    MIX(actor->x);
    MIX(actor->y);
    MIX(actor->role);
    if (actor->role == IS_monster) {
        MIX(actor->as.monster.hp);
        MIX(actor->as.monster.level);
        MIX(actor->as.monster.alertness);
    } else if (actor->role == IS_chest) {
        MIX(actor->as.chest.gold);
        MIX(actor->as.chest.opened);
    } else if (actor->role == IS_villager) {
        mix_text(actor->as.villager.name);
        MIX(actor->as.villager.dialogue);
    } else {
        MIX(actor->as.door.leads_to);
        MIX(actor->as.door.locked);
    }
}

static void take_area(Area *area) {
    TAKE_EACH(area->actors, area->actor_count, take_actor);
}

static void take_rpg(Rpg *rpg) {
    TAKE_EACH(rpg->areas, rpg->area_count, take_area);
}

static void take_line(char **line) {
    take_string(*line);
}

static void take_variable(Variable *variable) {
    take_string(variable->key);
    MIX(variable->value);
}

static void take_text(Text *text) {
    TAKE_EACH(text->lines, text->line_count, take_line);
    TAKE_EACH(text->variables, text->variable_count, take_variable);
}

static void take_household(Household *household) {
    mix_text(household->family);
    MIX(household->trade);
    MIX(household->people);
    MIX(household->mood);
    MIX(household->savings);
    MIX(household->plot);
    take_block(household->debts, household->debt_count, sizeof(int64_t));
}

static void take_town(Town *town) {
    take_string(town->name);
    MIX(town->latitude);
    MIX(town->longitude);
    MIX(town->founded_at);
    MIX(town->rainfall);
    MIX(town->walled);
    TAKE_EACH(town->households, town->household_count, take_household);
}

static void take_towns(Towns *towns) {
    TAKE_EACH(towns->towns, towns->town_count, take_town);
}

#define TAKE(name, type)               \
    if (workload == WORKLOAD_##name) { \
        take_##name(&state->name);     \
    }

uint64_t digest_and_free(Workload workload, State *state) {
    hash = 0;
    WORKLOADS(TAKE)
    memset(state, 0, sizeof *state);
    return hash;
}
