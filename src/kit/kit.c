#include "kit/kit.h"

#include "kit/queue.h"

/* The config as it was when its size began to vary, and more than it will ever grow to. */
#define SMALLEST_CONFIG (offsetof(savekit_config, storage_size) + sizeof(size_t))
#define LARGEST_CONFIG 4096

bool svk_check_kit(const savekit *kit, savekit_result *result) {
    if (!kit) {
        return svk_fail(result, SAVEKIT_MISUSE, "the kit is NULL");
    }
    return true;
}

svk_model *svk_kit_model(savekit *kit, const savekit_type *type) {
    for (; kit; kit = kit->next_area) {
        if (kit->model.type == type) {
            return &kit->model;
        }
    }
    return NULL;
}

/* Copies and checks the game's config, which may have been compiled against another release. */
static bool copy_config(savekit_config *config, const savekit_config *given,
                        savekit_result *result) {
    if (!given || given->size < SMALLEST_CONFIG || given->size > LARGEST_CONFIG) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "the config must start as SAVEKIT_CONFIG, from this release's header");
    }
    if (!svk_copy_public(config, sizeof *config, given, given->size)) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "the config sets a member that this release of savekit lacks");
    }
    if (config->kind && strlen(config->kind) > SAVEKIT_KIND_MAX) {
        return svk_fail(result, SAVEKIT_MISUSE, "config.kind can have at most %d bytes",
                        SAVEKIT_KIND_MAX);
    }
    const savekit_allocator *allocator = &config->allocator;
    if (!allocator->allocate != !allocator->reallocate ||
        !allocator->allocate != !allocator->release) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "the config's allocator needs all three of its functions");
    }
    return true;
}

/* A kit with neither a model nor slots. NULL on failure. */
static savekit *allocate_kit(const svk_env *env, savekit_result *result) {
    savekit *kit = svk_allocate_zeroed(env, 1, sizeof *kit);
    if (!kit) {
        (void)svk_no_memory(result);
        return NULL;
    }
    kit->env = *env;
    kit->histories = (svk_dictionary){.env = &kit->env, .value_size = sizeof(svk_history)};
    svk_playthroughs_open(&kit->playthroughs, &kit->env);
    return kit;
}

static bool open_slots(savekit *kit, const savekit_config *config, savekit_result *result) {
    if (!svk_slots_open(&kit->slots, &kit->env, &kit->model, config, result)) {
        return false;
    }
    if (kit->slots) {
        kit->queue = svk_queue_open(&kit->env, kit->slots, config->executor);
        if (!kit->queue) {
            return svk_no_memory(result);
        }
    }
    return true;
}

static savekit *open_kit(const savekit_config *config, bool with_model, savekit_result *result) {
    svk_env env;
    svk_env_init(&env, config);
    savekit *kit = allocate_kit(&env, result);
    if (!kit || (with_model && !svk_model_open(&kit->model, &kit->env, config, result)) ||
        !open_slots(kit, config, result)) {
        (void)savekit_close(kit);
        return NULL;
    }
    if (config->kind) {
        memcpy(kit->model.kind, config->kind, strlen(config->kind));
    }
    return kit;
}

savekit *savekit_open(const savekit_config *config, savekit_result *result) {
    savekit_result spare;
    savekit_config own;
    result = svk_result_begin(result, &spare);
    savekit *kit = copy_config(&own, config, result) ? open_kit(&own, true, result) : NULL;
    (void)svk_result_end(result, NULL);
    return kit;
}

savekit *svk_schemaless_open(const char *folder, savekit_result *result) {
    savekit_result spare;
    savekit_config config = savekit_config_(NULL, 0, folder);
    result = svk_result_begin(result, &spare);
    savekit *kit = open_kit(&config, false, result);
    (void)svk_result_end(result, NULL);
    return kit;
}

savekit_status savekit_close(savekit *kit) {
    if (!kit || kit->parent) {
        return SAVEKIT_OK;
    }
    savekit_status status = kit->queue ? svk_queue_close(kit->queue) : SAVEKIT_OK;
    svk_slots_close(kit->slots);
    svk_dictionary_free(&kit->histories);
    svk_playthroughs_close(&kit->playthroughs);
    svk_env env = kit->env;
    while (kit) {
        savekit *next = kit->next_area;
        svk_model_close(&kit->model);
        svk_free(&env, kit);
        kit = next;
    }
    return status;
}

static bool check_area_type(savekit *kit, const char *name, const savekit_type *type,
                            savekit_result *result) {
    if (kit->parent || !name || !*name) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "an area type needs a name, and the game's own kit");
    }
    if (svk_model_of_area_type(&kit->model, name)) {
        return svk_fail(result, SAVEKIT_MISUSE, "there is already an area type of that name");
    }
    if (svk_kit_model(kit, type)) {
        return svk_fail(result, SAVEKIT_MISUSE, "the kit already has the type %s", type->name);
    }
    return true;
}

static bool name_area_type(savekit *area, const char *name, savekit_result *result) {
    svk_plan *plan = &area->model.plan;
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        if (svk_plan_node(plan, i)->kind == SVK_AREAS) {
            return svk_fail(result, SAVEKIT_MISUSE, "an area cannot hold areas");
        }
    }
    area->model.area_type = svk_arena_text(plan->env, &plan->arena, name, strlen(name));
    if (!area->model.area_type) {
        return svk_no_memory(result);
    }
    return true;
}

static savekit *open_area_type(savekit *kit, const char *name, const savekit_config *given,
                               savekit_result *result) {
    savekit_config config;
    if (!svk_check_kit(kit, result) || !copy_config(&config, given, result) ||
        !check_area_type(kit, name, config.type, result)) {
        return NULL;
    }
    config.format = kit->model.format;
    config.uncompressed = !kit->model.compress;
    savekit *area = allocate_kit(&kit->env, result);
    if (!area || !svk_model_open(&area->model, &area->env, &config, result) ||
        !name_area_type(area, name, result)) {
        (void)savekit_close(area);
        return NULL;
    }
    area->parent = kit;
    while (kit->next_area) {
        kit = kit->next_area;
    }
    kit->next_area = area;
    kit->model.next_area = &area->model;
    return area;
}

savekit *savekit_add_area_type(savekit *kit, const char *name, const savekit_config *config,
                               savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    savekit *area = open_area_type(kit, name, config, result);
    (void)svk_result_end(result, name);
    return area;
}
