/* The public calls that need no slot. */
#include "kit/kit.h"

#include "base/result.h"
#include "migrate/integers.h"
#include "slot/slots.h"
#include "value/tree.h"

bool svk_check_kit(const savekit *kit, savekit_result *result) {
    return kit || svk_fail(result, SAVEKIT_MISUSE, "the kit is NULL");
}

svk_model *svk_kit_model(savekit *kit, const savekit_type *type) {
    for (; kit; kit = kit->next_area) {
        if (kit->model.type == type) {
            return &kit->model;
        }
    }
    return NULL;
}

/* A wrong type gets the root's model, which refuses it by name. */
static svk_model *model_for(savekit *kit, const savekit_type *type) {
    svk_model *model = svk_kit_model(kit, type);
    return model ? model : &kit->model;
}

static bool check_config(const savekit_config *config, savekit_result *result) {
    if (!config || config->size != sizeof *config) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "the config must start as SAVEKIT_CONFIG, from this release's header");
    }
    if (config->kind && strlen(config->kind) > SAVEKIT_KIND_MAX) {
        return svk_fail(result, SAVEKIT_MISUSE, "config.kind can have at most %d bytes",
                        SAVEKIT_KIND_MAX);
    }
    const savekit_allocator *allocator = &config->allocator;
    return (!allocator->allocate == !allocator->reallocate &&
            !allocator->allocate == !allocator->release) ||
           svk_fail(result, SAVEKIT_MISUSE,
                    "the config's allocator needs all three of its functions");
}

static savekit *make_kit(const svk_env *env, const savekit_config *config, savekit_result *result) {
    savekit *kit = svk_allocate_zeroed(env, 1, sizeof *kit);
    if (!kit) {
        (void)svk_no_memory(result);
        return NULL;
    }
    kit->env = *env;
    if (!svk_model_open(&kit->model, &kit->env, config, result)) {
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
    savekit *kit = NULL;
    result = svk_result_begin(result, &spare);
    if (check_config(config, result)) {
        svk_env env;
        svk_env_init(&env, config);
        kit = make_kit(&env, config, result);
    }
    if (kit && !svk_slots_open(kit, config, result)) {
        (void)savekit_close(kit);
        kit = NULL;
    }
    (void)svk_result_end(result, NULL);
    return kit;
}

savekit_status savekit_close(savekit *kit) {
    if (!kit || kit->parent) {
        return SAVEKIT_OK;
    }
    savekit_status status = svk_slots_close(kit);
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
    for (const savekit *other = kit->next_area; other; other = other->next_area) {
        if (strcmp(other->model.area_type, name) == 0) {
            return svk_fail(result, SAVEKIT_MISUSE, "there is already an area type of that name");
        }
    }
    return !svk_kit_model(kit, type) ||
           svk_fail(result, SAVEKIT_MISUSE, "the kit already has the type %s", type->name);
}

static bool name_area_type(savekit *area, const char *name, savekit_result *result) {
    svk_plan *plan = &area->model.plan;
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        if (svk_plan_node(plan, i)->kind == SVK_AREAS) {
            return svk_fail(result, SAVEKIT_MISUSE, "an area cannot hold areas");
        }
    }
    area->model.area_type = svk_arena_text(plan->env, &plan->arena, name, strlen(name));
    return area->model.area_type || svk_no_memory(result);
}

savekit *savekit_add_area_type(savekit *kit, const char *name, const savekit_config *config,
                               savekit_result *result) {
    savekit_result spare;
    savekit *area = NULL;
    result = svk_result_begin(result, &spare);
    if (svk_check_kit(kit, result) && check_config(config, result) &&
        check_area_type(kit, name, config->type, result)) {
        savekit_config own = *config;
        own.kind = NULL;
        own.format = kit->model.format;
        own.uncompressed = !kit->model.compress;
        area = make_kit(&kit->env, &own, result);
    }
    if (area && name_area_type(area, name, result)) {
        area->parent = kit;
        while (kit->next_area) {
            kit = kit->next_area;
        }
        kit->next_area = area;
        kit->model.next_area = &area->model;
    } else {
        (void)savekit_close(area);
        area = NULL;
    }
    (void)svk_result_end(result, name);
    return area;
}

savekit_status savekit_register_list_migration(savekit *kit, int from, const char *list,
                                               savekit_step *step) {
    savekit_result result = {0};
    if (!kit) {
        return SAVEKIT_MISUSE;
    }
    if (!svk_steps_add(&kit->env, &kit->model.steps, from, list, step, &result) &&
        !kit->model.refusal.status) {
        kit->model.refusal = result;
    }
    return result.status;
}

savekit_status savekit_register_migration(savekit *kit, int from, savekit_step *step) {
    return savekit_register_list_migration(kit, from, NULL, step);
}

/* Only a game's root state, in a kit with slots, belongs to a playthrough. */
static bool has_playthrough(const savekit *kit, const savekit_type *type) {
    return kit->slots && kit->slots->folder.path && type == kit->model.type;
}

/* Starts a call that fills a state without a slot. `*played` is NULL if it has no playthrough. */
static bool expect_state(savekit *kit, const savekit_type *type, const void *data,
                         svk_state_record **played, savekit_result *result) {
    *played = NULL;
    if (!kit) {
        return svk_check_kit(kit, result);
    }
    if (!has_playthrough(kit, type)) {
        return true;
    }
    *played = svk_playthroughs_expect(&kit->slots->playthroughs, data, result);
    return *played != NULL;
}

static void note_new_game(savekit *kit, svk_state_record *played, savekit_result *result) {
    if (played) {
        svk_playthroughs_fill(&kit->slots->playthroughs, played, NULL);
        result->playthrough = played->run->ancestry.lineage.playthrough;
    }
}

savekit_status savekit_init(savekit *kit, savekit_target state, savekit_result *result) {
    savekit_result spare;
    svk_state_record *played = NULL;
    result = svk_result_begin(result, &spare);
    if (expect_state(kit, state.type, state.data, &played, result) &&
        svk_document_init(model_for(kit, state.type), state, result)) {
        note_new_game(kit, played, result);
    }
    return svk_result_end(result, NULL);
}

savekit_status savekit_new_playthrough(savekit *kit, savekit_source state, savekit_result *result) {
    savekit_result spare;
    svk_state_record *played = NULL;
    result = svk_result_begin(result, &spare);
    if (!kit) {
        (void)svk_check_kit(kit, result);
    } else if (kit->parent || state.type != kit->model.type || !state.data) {
        svk_set_failure(result, SAVEKIT_MISUSE, "a playthrough needs the kit's own root state");
    } else if (expect_state(kit, state.type, state.data, &played, result)) {
        note_new_game(kit, played, result);
    }
    return svk_result_end(result, NULL);
}

void savekit_release(savekit *kit, savekit_target state) {
    svk_model *model = svk_kit_model(kit, state.type);
    if (!model || !state.data) {
        return;
    }
    svk_document_release(model, state.data);
    if (has_playthrough(kit, state.type)) {
        svk_playthroughs_release(&kit->slots->playthroughs, state.data);
    }
}

savekit_status savekit_encode(savekit *kit, savekit_source state, savekit_bytes *bytes,
                              savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (bytes) {
        *bytes = (savekit_bytes){NULL, 0};
    }
    if (svk_check_kit(kit, result) &&
        (bytes || svk_fail(result, SAVEKIT_MISUSE, "`bytes` is NULL"))) {
        svk_memory_sink memory = svk_memory_sink_make(&kit->env);
        svk_model *model = model_for(kit, state.type);
        svk_stamp stamp = {0};
        memcpy(stamp.kind, model->kind, sizeof stamp.kind);
        if (svk_document_save(model, state, SVK_STRICT, &stamp, &memory.sink, result) &&
            memory.sink.write(&memory.sink, "", 1, result)) {
            *bytes = (savekit_bytes){memory.buffer.data, memory.buffer.size - 1};
            if (has_playthrough(kit, state.type)) {
                svk_playthroughs_encoded(&kit->slots->playthroughs, state.data,
                                         (svk_text){bytes->data, bytes->size});
            }
        } else {
            svk_buffer_free(&kit->env, &memory.buffer);
        }
    }
    return svk_result_end(result, NULL);
}

static bool check_bytes(const savekit *kit, const void *data, size_t size, savekit_result *result) {
    return svk_check_kit(kit, result) &&
           (data || !size || svk_fail(result, SAVEKIT_MISUSE, "the data is NULL"));
}

savekit_status savekit_decode(savekit *kit, const void *data, size_t size, savekit_target state,
                              savekit_result *result) {
    savekit_result spare;
    svk_source source = svk_memory_source(data, size);
    svk_header header;
    svk_state_record *played = NULL;
    result = svk_result_begin(result, &spare);
    if (check_bytes(kit, data, size, result) &&
        expect_state(kit, state.type, state.data, &played, result) &&
        svk_document_load(model_for(kit, state.type), &source, state, SVK_STRICT, &header,
                          result)) {
        if (played) {
            svk_playthroughs_decoded(&kit->slots->playthroughs, played, (svk_text){data, size},
                                     &header.stamp);
            result->playthrough = played->run->ancestry.lineage.playthrough;
        }
    }
    return svk_result_end(result, NULL);
}

savekit_status savekit_import(savekit *kit, const json_t *tree, int version, savekit_target state,
                              savekit_result *result) {
    savekit_result spare;
    svk_state_record *played = NULL;
    result = svk_result_begin(result, &spare);
    if (expect_state(kit, state.type, state.data, &played, result) &&
        svk_document_import(model_for(kit, state.type), tree, version, state, result)) {
        note_new_game(kit, played, result);
    }
    return svk_result_end(result, NULL);
}

json_t *savekit_parse(savekit *kit, const char *text, size_t size, savekit_result *result) {
    savekit_result spare;
    json_t *tree = NULL;
    result = svk_result_begin(result, &spare);
    if (check_bytes(kit, text, size, result)) {
        svk_source source = svk_memory_source(text, size);
        svk_scanner scanner;
        tree =
            svk_scanner_open(&scanner, &kit->env, &source, result) ? svk_tree_read(&scanner) : NULL;
        if (tree && !svk_scan_finish(&scanner)) {
            json_decref(tree);
            tree = NULL;
        }
        if (!svk_integers_restore_save(tree)) {
            (void)svk_no_memory(result);
            json_decref(tree);
            tree = NULL;
        }
        svk_scanner_close(&scanner);
    }
    (void)svk_result_end(result, NULL);
    return tree;
}

void savekit_free(savekit *kit, void *block) {
    if (kit) {
        svk_free(&kit->env, block);
    }
}
