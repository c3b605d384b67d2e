/* savekit's side. The contenders are savekit-json, savekit-binary and savekit-uncompressed. */
#include "job.h"

#include <savekit.h>

#include <stdio.h>
#include <string.h>

#define NAME_ROW(name) SAVEKIT_NAME(IS_##name, #name),

/* A game in the style of rpg keeps its areas encoded. */
typedef struct {
    savekit_areas areas;
} Journey;

typedef Entity OldEntity, EvolvedEntity;
typedef World OldWorld, EvolvedWorld;
typedef Node NoIdNode;
typedef Graph NoIdGraph;

/* These lie in memory as an Entity and a World do. */
typedef struct {
    int32_t hp, max_hp;
} Vitals;

typedef struct {
    uint32_t id;
    Species species;
    char name[24];
    float pos[3], rot[4];
    Vitals vitals;
    bool alive, retired, promoted;
    uint32_t flags, target, item_count;
    Item *items;
} MovedEntity;

typedef struct {
    MovedEntity *entities;
    uint32_t entity_count;
} MovedWorld;

_Static_assert(sizeof(MovedEntity) == sizeof(Entity) &&
                   offsetof(MovedEntity, vitals) == offsetof(Entity, hp),
               "the runner takes the one for the other");

/* clang-format off */
static SAVEKIT_STRUCT(Coin)
    SAVEKIT_FIELD(x), SAVEKIT_FIELD(y),
SAVEKIT_END

static SAVEKIT_STRUCT(CoinSave)
    SAVEKIT_FIELD(player_x, SAVEKIT_DEFAULT(400), SAVEKIT_RANGE(0, 800)),
    SAVEKIT_FIELD(player_y, SAVEKIT_DEFAULT(300), SAVEKIT_RANGE(0, 600)),
    SAVEKIT_FIELD(score, SAVEKIT_MIN(0)),
    SAVEKIT_FIELD(play_time, SAVEKIT_MIN(0)),
    SAVEKIT_LIST_OF(coins, coin_count, Coin),
SAVEKIT_END

static SAVEKIT_ENUM(Species) SPECIES(NAME_ROW) SAVEKIT_END
static SAVEKIT_ENUM(Role) ROLES(NAME_ROW) SAVEKIT_END
static SAVEKIT_ENUM(Trade) TRADES(NAME_ROW) SAVEKIT_END

static SAVEKIT_STRUCT(Item)
    SAVEKIT_FIELD(item), SAVEKIT_FIELD(count), SAVEKIT_FIELD(durability, SAVEKIT_RANGE(0, 1)),
SAVEKIT_END

/* The arguments are the rows that differ between editions. */
#define ENTITY_ROWS(...)                                                       \
    SAVEKIT_FIELD(id), SAVEKIT_FIELD_OF(species, Species), SAVEKIT_FIELD(name), \
    SAVEKIT_ARRAY(pos), SAVEKIT_ARRAY(rot), __VA_ARGS__, SAVEKIT_FIELD(alive), \
    SAVEKIT_FIELD(flags), SAVEKIT_FIELD(target), SAVEKIT_LIST_OF(items, item_count, Item),
#define MAX_HP_ROW SAVEKIT_FIELD(max_hp, SAVEKIT_RANGE(0, 500))

static SAVEKIT_STRUCT(Entity)
    ENTITY_ROWS(SAVEKIT_FIELD(hp, SAVEKIT_RANGE(0, 500)), MAX_HP_ROW)
SAVEKIT_END

static SAVEKIT_STRUCT(OldEntity)
    ENTITY_ROWS(SAVEKIT_FIELD(hp, SAVEKIT_RANGE(0, 500), SAVEKIT_KEY("health")),
                SAVEKIT_FIELD(retired), MAX_HP_ROW)
SAVEKIT_END

static SAVEKIT_STRUCT(EvolvedEntity)
    ENTITY_ROWS(SAVEKIT_FIELD(hp, SAVEKIT_RANGE(0, 500), SAVEKIT_WAS("health", 1)),
                SAVEKIT_DROPPED("retired"), SAVEKIT_FIELD(promoted, SAVEKIT_DEFAULT(true)),
                MAX_HP_ROW)
SAVEKIT_END

static SAVEKIT_STRUCT(Vitals) SAVEKIT_FIELD(hp, SAVEKIT_RANGE(0, 500)), MAX_HP_ROW, SAVEKIT_END
static SAVEKIT_STRUCT(MovedEntity) ENTITY_ROWS(SAVEKIT_FIELD_OF(vitals, Vitals)) SAVEKIT_END
static SAVEKIT_STRUCT(MovedWorld) SAVEKIT_LIST_OF(entities, entity_count, MovedEntity), SAVEKIT_END

static SAVEKIT_STRUCT(World) SAVEKIT_LIST_OF(entities, entity_count, Entity), SAVEKIT_END
static SAVEKIT_STRUCT(OldWorld) SAVEKIT_LIST_OF(entities, entity_count, OldEntity), SAVEKIT_END
static SAVEKIT_STRUCT(EvolvedWorld)
    SAVEKIT_LIST_OF(entities, entity_count, EvolvedEntity),
SAVEKIT_END

static SAVEKIT_STRUCT(Tiles) SAVEKIT_FIELD(width), SAVEKIT_LIST(tiles, tile_count), SAVEKIT_END

static SAVEKIT_STRUCT(Node)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(weight),
    SAVEKIT_REF(owner, Node), SAVEKIT_REF(target, Node),
SAVEKIT_END

static SAVEKIT_STRUCT(Graph) SAVEKIT_LIST_OF(nodes, node_count, Node), SAVEKIT_END

static SAVEKIT_STRUCT(NoIdNode)
    SAVEKIT_FIELD(id), SAVEKIT_FIELD(weight),
    SAVEKIT_REF(owner, NoIdNode), SAVEKIT_REF(target, NoIdNode),
SAVEKIT_END

static SAVEKIT_STRUCT(NoIdGraph) SAVEKIT_LIST_OF(nodes, node_count, NoIdNode), SAVEKIT_END

static SAVEKIT_STRUCT(Actor)
    SAVEKIT_FIELD(id), SAVEKIT_FIELD(x), SAVEKIT_FIELD(y), SAVEKIT_FIELD_OF(role, Role),
    SAVEKIT_FIELD(as.monster.hp, SAVEKIT_WHEN(role, IS_monster)),
    SAVEKIT_FIELD(as.monster.level, SAVEKIT_WHEN(role, IS_monster)),
    SAVEKIT_FIELD(as.monster.alertness, SAVEKIT_WHEN(role, IS_monster)),
    SAVEKIT_FIELD(as.chest.gold, SAVEKIT_WHEN(role, IS_chest)),
    SAVEKIT_FIELD(as.chest.opened, SAVEKIT_WHEN(role, IS_chest)),
    SAVEKIT_FIELD(as.villager.name, SAVEKIT_WHEN(role, IS_villager)),
    SAVEKIT_FIELD(as.villager.dialogue, SAVEKIT_WHEN(role, IS_villager)),
    SAVEKIT_FIELD(as.door.leads_to, SAVEKIT_WHEN(role, IS_door)),
    SAVEKIT_FIELD(as.door.locked, SAVEKIT_WHEN(role, IS_door)),
SAVEKIT_END

static SAVEKIT_STRUCT(Area) SAVEKIT_LIST_OF(actors, actor_count, Actor), SAVEKIT_END
static SAVEKIT_STRUCT(Journey) SAVEKIT_AREAS(areas), SAVEKIT_END

static SAVEKIT_TUPLE(Variable) SAVEKIT_FIELD(key), SAVEKIT_FIELD(value), SAVEKIT_END

static SAVEKIT_STRUCT(Text)
    SAVEKIT_LIST(lines, line_count), SAVEKIT_MAP_OF(variables, variable_count, Variable),
SAVEKIT_END

static SAVEKIT_STRUCT(Plot) SAVEKIT_FIELD(east), SAVEKIT_FIELD(north), SAVEKIT_END

static SAVEKIT_STRUCT(Household)
    SAVEKIT_FIELD(family), SAVEKIT_FIELD_OF(trade, Trade), SAVEKIT_FIELD(people, SAVEKIT_MIN(1)),
    SAVEKIT_FIELD(mood), SAVEKIT_FIELD(savings), SAVEKIT_FIELD_OF(plot, Plot),
    SAVEKIT_LIST(debts, debt_count),
SAVEKIT_END

static SAVEKIT_STRUCT(Town)
    SAVEKIT_FIELD(name), SAVEKIT_FIELD(latitude, SAVEKIT_RANGE(-90, 90)), SAVEKIT_FIELD(longitude),
    SAVEKIT_FIELD(founded_at), SAVEKIT_ARRAY(rainfall), SAVEKIT_FIELD(walled),
    SAVEKIT_LIST_OF(households, household_count, Household),
SAVEKIT_END

static SAVEKIT_STRUCT(Towns) SAVEKIT_LIST_OF(towns, town_count, Town), SAVEKIT_END

static savekit *kit;
/* clang-format on */
static savekit_result result;
static savekit_target root;
static Journey journey;
static savekit_entries listing;

static void expect(savekit_status status, savekit_status wanted) {
    if (status != wanted) {
        give_up(*result.message ? result.message : savekit_status_name(status));
    }
}

static bool upgrade_entity(json_t *entity, void *user, savekit_result *outcome) {
    (void)user;
    return savekit_move(entity, "health", "hp", outcome) &&
           savekit_remove(entity, "retired", outcome);
}

static bool convert_entity(const OldEntity *old, Entity *now, savekit_context *context) {
    (void)context;
    now->hp = old->hp;
    return true;
}

SAVEKIT_TYPED_STEP(OldEntity, Entity, convert_entity)

static void register_steps(Operation operation) {
    static const char *const moves[][2] = {
        {"health", "vitals.hp"}, {"max_hp", "vitals.max_hp"}, {"retired", NULL}};
    if (operation == MIGRATE) {
        expect(savekit_register_list_migration(kit, 1, "entities", upgrade_entity), SAVEKIT_OK);
    } else if (operation == LOAD_EVOLVED) {
        expect(savekit_register_migration(kit, 1, NULL), SAVEKIT_OK);
    } else if (operation == LOAD_TYPED) {
        expect(savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Entity),
                                           SAVEKIT_TYPED(convert_entity)),
               SAVEKIT_OK);
    }
    for (size_t i = 0; operation == LOAD_MOVED && i < sizeof moves / sizeof *moves; i++) {
        expect(savekit_register_move(kit, 1, SAVEKIT_TYPE(MovedEntity), moves[i][0], moves[i][1]),
               SAVEKIT_OK);
    }
}

/* An area is checked each time that it is encoded. */
static bool count_area(const void *area, void *user, savekit_result *outcome) {
    (void)area;
    (void)outcome;
    ((Job *)user)->count++;
    return true;
}

static savekit_target choose_root(Job *job) {
    State *state = &job->state;
    if (job->operation == SAVE_OLD) {
        return SAVEKIT_INTO(OldWorld, &state->world);
    }
    if (job->operation == SAVE_EVOLVED || job->operation == LOAD_EVOLVED) {
        return SAVEKIT_INTO(EvolvedWorld, &state->world);
    }
    if (job->operation == SAVE_MOVED || job->operation == LOAD_MOVED) {
        return SAVEKIT_INTO(MovedWorld, (MovedWorld *)&state->world);
    }
    if (job->operation == SAVE_NO_ID || job->operation == LOAD_NO_ID) {
        return SAVEKIT_INTO(NoIdGraph, &state->graph);
    }
    const savekit_target roots[WORKLOAD_COUNT] = {
        SAVEKIT_INTO(CoinSave, &state->coin), SAVEKIT_INTO(World, &state->world),
        SAVEKIT_INTO(Tiles, &state->tiles),   SAVEKIT_INTO(Graph, &state->graph),
        SAVEKIT_INTO(Journey, &journey),      SAVEKIT_INTO(Text, &state->text),
        SAVEKIT_INTO(Towns, &state->towns)};
    return roots[job->workload];
}

static void put_area(uint32_t index, const Area *area) {
    char name[32];
    (void)snprintf(name, sizeof name, "area_%u", index);
    expect(savekit_area_put(kit, &journey.areas, name, SAVEKIT_FROM(Area, area), &result),
           SAVEKIT_OK);
}

/* The first area is stored empty, so a save only loads right if it took the change to that one. */
static void prepare_areas(Job *job) {
    savekit_config config = SAVEKIT_CONFIG(Area, 1, NULL);
    config.validate = count_area;
    config.user = job;
    savekit_add_area_type(kit, "area", &config, &result);
    expect(result.status, SAVEKIT_OK);
    for (uint32_t i = 0; i < job->state.rpg.area_count; i++) {
        put_area(i, i ? &job->state.rpg.areas[i] : &(Area){NULL, 0});
    }
}

static void get_areas(Rpg *rpg) {
    rpg->area_count = (uint32_t)savekit_area_count(&journey.areas);
    rpg->areas = allocate(rpg->area_count, sizeof(Area));
    for (uint32_t i = 0; i < rpg->area_count; i++) {
        expect(savekit_area_get(kit, &journey.areas, savekit_area_name(&journey.areas, i),
                                SAVEKIT_INTO(Area, &rpg->areas[i]), &result),
               SAVEKIT_OK);
    }
}

void prepare_job(Job *job) {
    root = choose_root(job);
    savekit_config config = SAVEKIT_CONFIG(World, job->operation == SAVE_OLD ? 1 : 2, job->folder);
    config.type = root.type;
    config.uncompressed = strcmp(job->contender, "savekit-uncompressed") == 0;
    if (config.uncompressed || strcmp(job->contender, "savekit-binary") == 0) {
        config.format = SAVEKIT_BINARY;
    } else if (strcmp(job->contender, "savekit-json") != 0) {
        give_up("no such contender");
    }
    kit = savekit_open(&config, &result);
    expect(result.status, SAVEKIT_OK);
    register_steps(job->operation);
    if (job->workload == WORKLOAD_rpg) {
        prepare_areas(job);
    }
}

void run_job(Job *job) {
    savekit_source source = {root.type, root.data};
    job->count = 0;
    if (job->operation == LIST) {
        expect(savekit_list(kit, &listing, &result), SAVEKIT_OK);
    } else if (job->operation >= LOAD) {
        expect(savekit_load(kit, "slot", root, &result), SAVEKIT_OK);
        if (job->workload == WORKLOAD_rpg) {
            get_areas(&job->state.rpg);
        }
    } else {
        if (job->workload == WORKLOAD_rpg) {
            put_area(0, &job->state.rpg.areas[0]);
        }
        if (job->operation == STALL) {
            expect(savekit_save_background(kit, "slot", source, &result), SAVEKIT_PENDING);
        } else {
            expect(savekit_save(kit, "slot", source, &result), SAVEKIT_OK);
        }
    }
}

void settle_job(Job *job) {
    if (job->operation == STALL) {
        expect(savekit_wait(kit, &result), SAVEKIT_OK);
    } else if (job->operation == LIST) {
        for (size_t i = 0; i < listing.count; i++) {
            job->count += listing.entries[i].status == SAVEKIT_OK;
        }
        savekit_free(kit, listing.entries);
    } else if (job->operation == LOAD && job->workload == WORKLOAD_rpg) {
        savekit_release(kit, root);
    }
}

void finish_job(Job *job) {
    if (job->workload == WORKLOAD_rpg) {
        savekit_release(kit, root);
    }
    expect(savekit_close(kit), SAVEKIT_OK);
}
