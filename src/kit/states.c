/* The public calls on a state that need no slot: new games, bytes in memory, and imports. */
#include "kit/kit.h"
#include "migrate/integers.h"
#include "value/tree.h"

/* A wrong type gets the root's model, which refuses it by name. */
static svk_model *model_for(savekit *kit, const savekit_type *type) {
    svk_model *model = svk_kit_model(kit, type);
    return model ? model : &kit->model;
}

/* Only a game's root state, in a kit with slots, belongs to a playthrough. */
static bool has_playthrough(const savekit *kit, const savekit_type *type) {
    return kit->slots && type == kit->model.type;
}

/* Starts a call that fills a state without a slot. `*tracked` is NULL if it has no playthrough. */
static bool track_state(savekit *kit, const savekit_type *type, const void *data,
                        svk_tracked_state **tracked, savekit_result *result) {
    *tracked = NULL;
    if (!svk_check_kit(kit, result)) {
        return false;
    }
    if (!has_playthrough(kit, type)) {
        return true;
    }
    *tracked = svk_playthroughs_track(&kit->playthroughs, data, result);
    return *tracked != NULL;
}

static void note_new_game(savekit *kit, svk_tracked_state *tracked, savekit_result *result) {
    if (tracked) {
        svk_playthroughs_fill(&kit->playthroughs, tracked, NULL);
        result->playthrough = tracked->branch->ancestry.lineage.playthrough;
    }
}

/* Ends a call that fills a state. */
static savekit_status end_filling_call(savekit *kit, savekit_target state, savekit_result *result) {
    savekit_status status = svk_result_end(result, NULL);
    if (status == SAVEKIT_OK) {
        svk_document_after_load(model_for(kit, state.type), state);
    }
    return status;
}

savekit_status savekit_init(savekit *kit, savekit_target state, savekit_result *result) {
    savekit_result spare;
    svk_tracked_state *tracked = NULL;
    result = svk_result_begin(result, &spare);
    if (track_state(kit, state.type, state.data, &tracked, result) &&
        svk_document_init(model_for(kit, state.type), state, result)) {
        note_new_game(kit, tracked, result);
    }
    return end_filling_call(kit, state, result);
}

savekit_status savekit_new_playthrough(savekit *kit, savekit_source state, savekit_result *result) {
    savekit_result spare;
    svk_tracked_state *tracked = NULL;
    result = svk_result_begin(result, &spare);
    if (kit && (kit->parent || state.type != kit->model.type || !state.data)) {
        svk_set_failure(result, SAVEKIT_MISUSE, "a playthrough needs the kit's own root state");
    } else if (track_state(kit, state.type, state.data, &tracked, result)) {
        note_new_game(kit, tracked, result);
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
        svk_playthroughs_release(&kit->playthroughs, state.data);
    }
}

static bool encode_state(savekit *kit, savekit_source state, savekit_bytes *bytes,
                         savekit_result *result) {
    if (!bytes) {
        return svk_fail(result, SAVEKIT_MISUSE, "`bytes` is NULL");
    }
    svk_memory_sink memory = svk_memory_sink_make(&kit->env);
    svk_model *model = model_for(kit, state.type);
    svk_stamp stamp = {0};
    memcpy(stamp.kind, model->kind, sizeof stamp.kind);
    if (!svk_document_save(model, state, SVK_STRICT, &stamp, &memory.sink, result) ||
        !memory.sink.write(&memory.sink, "", 1, result)) {
        svk_buffer_free(&kit->env, &memory.buffer);
        return false;
    }
    *bytes = (savekit_bytes){memory.buffer.data, memory.buffer.size - 1};
    if (has_playthrough(kit, state.type)) {
        svk_playthroughs_encoded(&kit->playthroughs, state.data,
                                 (svk_text){bytes->data, bytes->size});
    }
    return true;
}

savekit_status savekit_encode(savekit *kit, savekit_source state, savekit_bytes *bytes,
                              savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (bytes) {
        *bytes = (savekit_bytes){NULL, 0};
    }
    if (svk_check_kit(kit, result)) {
        (void)encode_state(kit, state, bytes, result);
    }
    return svk_result_end(result, NULL);
}

static bool check_bytes(const savekit *kit, const void *data, size_t size, savekit_result *result) {
    if (kit && !data && size) {
        return svk_fail(result, SAVEKIT_MISUSE, "the data is NULL");
    }
    return svk_check_kit(kit, result);
}

savekit_status savekit_decode(savekit *kit, const void *data, size_t size, savekit_target state,
                              savekit_result *result) {
    savekit_result spare;
    svk_source source = svk_memory_source(data, size);
    svk_header header;
    svk_tracked_state *tracked = NULL;
    result = svk_result_begin(result, &spare);
    if (check_bytes(kit, data, size, result) &&
        track_state(kit, state.type, state.data, &tracked, result) &&
        svk_document_load(model_for(kit, state.type), &source, state, SVK_STRICT, &header,
                          result)) {
        if (tracked) {
            svk_playthroughs_decoded(&kit->playthroughs, tracked, (svk_text){data, size},
                                     &header.stamp);
            result->playthrough = tracked->branch->ancestry.lineage.playthrough;
        }
    }
    return end_filling_call(kit, state, result);
}

savekit_status savekit_import(savekit *kit, const json_t *tree, int version, savekit_target state,
                              savekit_result *result) {
    savekit_result spare;
    svk_tracked_state *tracked = NULL;
    result = svk_result_begin(result, &spare);
    if (track_state(kit, state.type, state.data, &tracked, result) &&
        svk_document_import(model_for(kit, state.type), tree, version, state, result)) {
        note_new_game(kit, tracked, result);
    }
    return end_filling_call(kit, state, result);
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
