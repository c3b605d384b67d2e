/* The public calls on a set of areas. Each stays encoded in memory until it is asked for. */
#include "kit/kit.h"
#include "kit/queue.h"
#include "state/area_set.h"
#include "json/head.h"

static bool check_area_call(const savekit *kit, const savekit_areas *areas, const char *name,
                            savekit_result *result) {
    if (kit && (!areas || !name)) {
        return svk_fail(result, SAVEKIT_MISUSE, "the set of areas or the name is NULL");
    }
    return svk_check_kit(kit, result);
}

/* The model of an area type, or NULL. */
static svk_model *area_model(savekit *kit, const savekit_type *type, savekit_result *result) {
    svk_model *model = svk_kit_model(kit, type);
    if (model && model->area_type) {
        return model;
    }
    svk_set_failure(result, SAVEKIT_MISUSE, "%s is not an area type; see savekit_add_area_type",
                    type ? type->name : "NULL");
    return NULL;
}

/* NULL, with EMPTY, if there is none. */
static svk_area *existing_area(svk_area_set *set, const char *name, savekit_result *result) {
    svk_area *area = svk_area_find(set, name);
    if (!area) {
        svk_set_failure(result, SAVEKIT_EMPTY, "there is no such area");
    }
    return area;
}

static bool load_area_bytes(svk_model *model, svk_area *area, savekit_target target,
                            savekit_result *result) {
    svk_source source = svk_memory_source(area->bytes, area->size);
    svk_header header;
    svk_excerpt excerpt;
    if (strcmp(area->type, model->area_type) != 0) {
        return svk_fail(result, SAVEKIT_INVALID, "the area is of the type \"%s\", not \"%s\"",
                        svk_quote(&excerpt, area->type, strlen(area->type)), model->area_type);
    }
    bool loaded = svk_document_load(model, &source, target,
                                    area->rescued ? SVK_RELAXED : SVK_STRICT, &header, result);
    area->too_new |= result->status == SAVEKIT_TOO_NEW;
    return loaded;
}

/* After a failure, or a load that left something out, the next save to the slot that the set came
 * from keeps the file it replaces. */
static bool load_area(savekit *kit, svk_model *model, svk_area_set *set, svk_area *area,
                      savekit_target target, savekit_result *result) {
    bool loaded = load_area_bytes(model, area, target, result);
    if (loaded && (!result->incomplete || set->incomplete)) {
        return true;
    }
    svk_history *origin = set->origin ? svk_history_of_branch(&kit->histories, set->origin) : NULL;
    if (origin && svk_is_verdict(result->status)) {
        svk_queue_finish(kit->queue, origin->slot);
        if (loaded) {
            origin->incomplete = set->incomplete = true;
        } else {
            origin->area_failed = true;
            set->origin = 0;
        }
    }
    return loaded;
}

static svk_area *add_area(savekit *kit, savekit_areas *areas, const char *name,
                          savekit_result *result) {
    svk_area *area = svk_area_add(&kit->env, areas, svk_text_of(name));
    if (!area) {
        (void)svk_no_memory(result);
    }
    return area;
}

static bool enter_area(savekit *kit, savekit_areas *areas, const char *name, savekit_target target,
                       savekit_result *result) {
    svk_model *model = area_model(kit, target.type, result);
    if (!model || !svk_document_store_bound(areas->set_, result)) {
        return false;
    }
    svk_area *area = svk_area_find(areas->set_, name);
    if (area) {
        if (!load_area(kit, model, areas->set_, area, target, result)) {
            return false;
        }
    } else {
        area = add_area(kit, areas, name, result);
        if (!area) {
            return false;
        }
        if (!svk_document_init(model, target, result)) {
            svk_area_remove(areas->set_, area);
            return false;
        }
        /* Not a failure: the area is entered all the same. */
        svk_set_failure(result, SAVEKIT_EMPTY, "this is the first visit");
    }
    areas->set_->bound = area->name;
    areas->set_->model = model;
    areas->set_->live = (savekit_source){target.type, target.data};
    return true;
}

savekit_status savekit_area_enter(savekit *kit, savekit_areas *areas, const char *name,
                                  savekit_target area, savekit_result *result) {
    savekit_result spare;
    svk_excerpt subject; /* The name may lie in the area that the call frees. */
    (void)svk_quote(&subject, name, name ? strlen(name) : 0);
    result = svk_result_begin(result, &spare);
    bool entered =
        check_area_call(kit, areas, name, result) && enter_area(kit, areas, name, area, result);
    savekit_status status = svk_result_end(result, subject.text);
    if (entered) {
        svk_document_after_load(svk_kit_model(kit, area.type), area);
    }
    return status;
}

savekit_status savekit_area_leave(savekit *kit, savekit_areas *areas, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (check_area_call(kit, areas, "", result) && svk_document_store_bound(areas->set_, result) &&
        areas->set_) {
        areas->set_->bound = NULL;
    }
    return svk_result_end(result, NULL);
}

static bool read_area_header(const svk_env *env, const svk_area *area, const char *version_key,
                             svk_header *header, savekit_result *result) {
    svk_source source = svk_memory_source(area->bytes, area->size);
    if (area->format == SAVEKIT_BINARY) {
        return svk_document_peek(env, version_key, &source, header, result);
    }
    /* A peek would read all of a JSON area, which has no checksum to show that it is whole. */
    svk_json_head head;
    bool read = svk_json_read_head(env, &source, version_key, false, &head, result);
    *header = head.header;
    return read;
}

/* Fails for an area that a newer game wrote. One that is damaged or too old may be replaced. */
static bool check_replaceable(savekit *kit, const svk_area *area, savekit_result *result) {
    if (area->too_new) {
        return svk_fail(result, SAVEKIT_TOO_NEW,
                        "a newer game wrote this area; remove it first to replace it");
    }
    if (!area->from_file) {
        return true;
    }
    const svk_model *model = svk_model_of_area_type(&kit->model, area->type);
    savekit_result found = {0};
    svk_header header;
    if (read_area_header(&kit->env, area, model ? model->plan.version_key : NULL, &header,
                         &found) &&
        model) {
        (void)svk_steps_reach(&model->steps, header.version, &found);
    }
    if (found.status == SAVEKIT_TOO_NEW || found.status == SAVEKIT_NO_MEMORY) {
        return svk_fail(result, found.status, "%s", found.message);
    }
    return true;
}

static bool put_area(savekit *kit, savekit_areas *areas, const char *name, savekit_source source,
                     savekit_result *result) {
    svk_model *model = area_model(kit, source.type, result);
    if (!model) {
        return false;
    }
    svk_area *area = svk_area_find(areas->set_, name);
    if (area && area->name == areas->set_->bound) {
        return svk_fail(result, SAVEKIT_MISUSE, "the player is in this area; leave it first");
    }
    if (area) {
        return check_replaceable(kit, area, result) &&
               svk_document_store_area(model, source, area, result);
    }
    area = add_area(kit, areas, name, result);
    if (area && !svk_document_store_area(model, source, area, result)) {
        svk_area_remove(areas->set_, area);
        return false;
    }
    return area != NULL;
}

savekit_status savekit_area_put(savekit *kit, savekit_areas *areas, const char *name,
                                savekit_source area, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (check_area_call(kit, areas, name, result)) {
        (void)put_area(kit, areas, name, area, result);
    }
    return svk_result_end(result, name);
}

static bool get_area(savekit *kit, svk_area_set *set, const char *name, savekit_target target,
                     savekit_result *result) {
    svk_model *model = area_model(kit, target.type, result);
    svk_area *area = model ? existing_area(set, name, result) : NULL;
    if (!area) {
        return false;
    }
    if (set->bound && target.data == set->live.data) {
        return svk_fail(
            result, SAVEKIT_MISUSE,
            "that struct is bound to another visit; use savekit_area_enter, or leave first");
    }
    if (area->name == set->bound && !svk_document_store_bound(set, result)) {
        return false;
    }
    return load_area(kit, model, set, area, target, result);
}

savekit_status savekit_area_get(savekit *kit, const savekit_areas *areas, const char *name,
                                savekit_target area, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    bool got =
        check_area_call(kit, areas, name, result) && get_area(kit, areas->set_, name, area, result);
    savekit_status status = svk_result_end(result, name);
    if (got) {
        svk_document_after_load(svk_kit_model(kit, area.type), area);
    }
    return status;
}

bool savekit_area_exists(const savekit_areas *areas, const char *name) {
    return areas && name && svk_area_find(areas->set_, name);
}

savekit_status savekit_area_remove(savekit *kit, savekit_areas *areas, const char *name,
                                   savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (check_area_call(kit, areas, name, result) && existing_area(areas->set_, name, result)) {
        svk_area_remove(areas->set_, svk_area_find(areas->set_, name));
    }
    return svk_result_end(result, name);
}

savekit_status savekit_area_rename(savekit *kit, savekit_areas *areas, const char *from,
                                   const char *to, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (!check_area_call(kit, areas, from, result) || !check_area_call(kit, areas, to, result) ||
        !existing_area(areas->set_, from, result)) {
        return svk_result_end(result, from);
    }
    if (svk_area_find(areas->set_, to)) {
        svk_set_failure(result, SAVEKIT_MISUSE, "the new name is taken");
    } else if (!svk_area_rename(areas->set_, svk_area_find(areas->set_, from), to)) {
        (void)svk_no_memory(result);
    }
    return svk_result_end(result, from);
}

size_t savekit_area_count(const savekit_areas *areas) {
    return areas ? svk_area_count(areas->set_) : 0;
}

const char *savekit_area_name(const savekit_areas *areas, size_t index) {
    return index < savekit_area_count(areas) ? svk_area_at(areas->set_, index)->name : NULL;
}
