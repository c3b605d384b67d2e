/* The public calls on a set of areas. */
#include "slot/kit.h"
#include "state/area_set.h"

static bool check_area_call(const savekit *kit, const savekit_areas *areas, const char *name,
                            savekit_result *result) {
    return svk_check_kit(kit, result) &&
           ((areas && name) ||
            svk_fail(result, SAVEKIT_MISUSE, "the set of areas or the name is NULL"));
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

static bool no_such_area(savekit_result *result) {
    return svk_fail(result, SAVEKIT_EMPTY, "there is no such area");
}

static bool load_area(svk_model *model, const svk_area_set *set, const svk_area *area,
                      savekit_target target, savekit_result *result) {
    svk_source source = svk_memory_source(area->bytes, area->size);
    svk_header header;
    svk_excerpt excerpt;
    if (strcmp(area->type, model->area_type) != 0) {
        return svk_fail(result, SAVEKIT_INVALID, "the area is of the type \"%s\", not \"%s\"",
                        svk_quote(&excerpt, area->type, strlen(area->type)), model->area_type);
    }
    return svk_document_load(model, &source, target, set->relaxed ? SVK_RELAXED : SVK_STRICT,
                             &header, result);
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
    bool visited = area != NULL;
    area = visited ? area : add_area(kit, areas, name, result);
    if (!area) {
        return false;
    }
    if (visited ? !load_area(model, areas->set_, area, target, result)
                : !svk_document_init(model, target, result)) {
        if (!visited) {
            svk_area_remove(areas->set_, area);
        }
        return false;
    }
    areas->set_->bound = area->name;
    areas->set_->model = model;
    areas->set_->live = (savekit_source){target.type, target.data};
    return visited || svk_fail(result, SAVEKIT_EMPTY, "this is the first visit");
}

savekit_status savekit_area_enter(savekit *kit, savekit_areas *areas, const char *name,
                                  savekit_target area, savekit_result *result) {
    savekit_result spare;
    svk_excerpt subject; /* The name may lie in the area that the call frees. */
    (void)svk_quote(&subject, name, name ? strlen(name) : 0);
    result = svk_result_begin(result, &spare);
    (void)(check_area_call(kit, areas, name, result) && enter_area(kit, areas, name, area, result));
    return svk_result_end(result, subject.text);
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

static bool put_area(savekit *kit, savekit_areas *areas, const char *name, savekit_source source,
                     savekit_result *result) {
    svk_model *model = area_model(kit, source.type, result);
    svk_area *area = svk_area_find(areas->set_, name);
    bool fresh = !area;
    if (!model) {
        return false;
    }
    if (area && area->name == areas->set_->bound) {
        return svk_fail(result, SAVEKIT_MISUSE, "the player is in this area; leave it first");
    }
    area = fresh ? add_area(kit, areas, name, result) : area;
    if (!area || svk_document_store_area(model, source, area, result)) {
        return area != NULL;
    }
    if (fresh) {
        svk_area_remove(areas->set_, area);
    }
    return false;
}

savekit_status savekit_area_put(savekit *kit, savekit_areas *areas, const char *name,
                                savekit_source area, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    (void)(check_area_call(kit, areas, name, result) && put_area(kit, areas, name, area, result));
    return svk_result_end(result, name);
}

static bool get_area(savekit *kit, svk_area_set *set, const char *name, savekit_target target,
                     savekit_result *result) {
    svk_model *model = area_model(kit, target.type, result);
    const svk_area *area = svk_area_find(set, name);
    if (!model || !area) {
        return model && no_such_area(result);
    }
    if (set->bound && target.data == set->live.data) {
        return svk_fail(
            result, SAVEKIT_MISUSE,
            "that struct is bound to another visit; use savekit_area_enter, or leave first");
    }
    return (area->name != set->bound || svk_document_store_bound(set, result)) &&
           load_area(model, set, area, target, result);
}

savekit_status savekit_area_get(savekit *kit, const savekit_areas *areas, const char *name,
                                savekit_target area, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    (void)(check_area_call(kit, areas, name, result) &&
           get_area(kit, areas->set_, name, area, result));
    return svk_result_end(result, name);
}

bool savekit_area_exists(const savekit_areas *areas, const char *name) {
    return areas && name && svk_area_find(areas->set_, name);
}

savekit_status savekit_area_remove(savekit *kit, savekit_areas *areas, const char *name,
                                   savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (check_area_call(kit, areas, name, result) &&
        (savekit_area_exists(areas, name) || no_such_area(result))) {
        svk_area_remove(areas->set_, svk_area_find(areas->set_, name));
    }
    return svk_result_end(result, name);
}

savekit_status savekit_area_rename(savekit *kit, savekit_areas *areas, const char *from,
                                   const char *to, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    (void)(check_area_call(kit, areas, from, result) && check_area_call(kit, areas, to, result) &&
           (savekit_area_exists(areas, from) || no_such_area(result)) &&
           (!savekit_area_exists(areas, to) ||
            svk_fail(result, SAVEKIT_MISUSE, "the new name is taken")) &&
           (svk_area_rename(areas->set_, svk_area_find(areas->set_, from), to) ||
            svk_no_memory(result)));
    return svk_result_end(result, from);
}

size_t savekit_area_count(const savekit_areas *areas) {
    return areas ? svk_area_count(areas->set_) : 0;
}

const char *savekit_area_name(const savekit_areas *areas, size_t index) {
    return index < savekit_area_count(areas) ? svk_area_at(areas->set_, index)->name : NULL;
}
