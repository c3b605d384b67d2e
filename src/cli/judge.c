/* Rehearses a load with the schema's rules, then follows the references, then does the same for
 * each area. */
#include "cli/judge.h"

#include "cli/input.h"
#include "cli/references.h"
#include "state/area_set.h"

static bool open_rules(judge *self, const svk_env *env, savekit_result *result) {
    json_t *areas = json_object_get(self->description, "areas");
    if (!svk_rules_open(&self->save, env, json_object_get(self->description, "save"), result)) {
        return false;
    }
    self->area_types = svk_allocate_zeroed(env, json_object_size(areas), sizeof(svk_rules));
    if (!self->area_types) {
        return svk_no_memory(result);
    }
    for (void *at = json_object_iter(areas); at; at = json_object_iter_next(areas, at)) {
        svk_rules *rules = &self->area_types[self->area_type_count++];
        if (!svk_rules_open(rules, env, json_object_iter_value(at), result)) {
            return false;
        }
        rules->model.area_type = json_object_iter_key(at);
    }
    return true;
}

bool judge_open(judge *self, const svk_env *env, const char *schema_path) {
    savekit_result result = {0};
    *self = (judge){.description = input_read_schema(env, schema_path)};
    if (!self->description) {
        return false;
    }
    if (!open_rules(self, env, &result)) {
        judge_close(self);
        complain(&result, schema_path);
        return false;
    }
    return true;
}

void judge_close(judge *self) {
    for (size_t i = 0; i < self->area_type_count; i++) {
        svk_rules_close(&self->area_types[i]);
    }
    if (self->area_types) {
        svk_free(self->save.model.env, self->area_types);
    }
    svk_rules_close(&self->save);
    json_decref(self->description);
    *self = (judge){0};
}

/* The areas of one save as they are judged. A refusal ends that; an unknown does not. */
typedef struct area_verdict {
    judge *schema;
    verdict found;
    savekit_result reason;
} area_verdict;

static verdict judge_by(svk_rules *rules, const svk_source *save, area_verdict *areas,
                        savekit_result *result);

static verdict judge_area(judge *self, const svk_area *area, savekit_result *result) {
    svk_source bytes = svk_memory_source(area->bytes, area->size);
    for (size_t i = 0; i < self->area_type_count; i++) {
        if (strcmp(self->area_types[i].model.area_type, area->type) == 0) {
            return judge_by(&self->area_types[i], &bytes, NULL, result);
        }
    }
    svk_excerpt excerpt;
    svk_set_failure(result, SAVEKIT_INVALID, "cannot be judged: the schema has no area type \"%s\"",
                    svk_quote(&excerpt, area->type, strlen(area->type)));
    return VERDICT_UNKNOWN;
}

/* These two return whether they changed `areas->reason`. The caller then adds to its path. */
static bool judge_area_set(area_verdict *areas, const svk_area_set *set) {
    bool changed = false;
    for (size_t i = 0; areas->found != VERDICT_REFUSED && i < svk_area_count(set); i++) {
        const svk_area *area = svk_area_at(set, i);
        savekit_result reason = {0};
        verdict found = judge_area(areas->schema, area, &reason);
        if (found != VERDICT_FITS && found != areas->found) {
            reason.line = reason.column = 0; /* They count from the area's start. */
            svk_prepend_key(&reason, area->name, strlen(area->name));
            areas->found = found;
            areas->reason = reason;
            changed = true;
        }
    }
    return changed;
}

static bool judge_areas_in(area_verdict *areas, const svk_node *record, const char *at) {
    const svk_field *holder = NULL;
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        const char *value = at + field->offset;
        if (field->node->kind == SVK_AREAS && judge_area_set(areas, svk_areas_at(value))) {
            holder = field;
        }
        if (field->node->kind == SVK_RECORD && judge_areas_in(areas, field->node, value)) {
            holder = field;
        }
    }
    if (holder) {
        svk_prepend_key(&areas->reason, holder->key.data, holder->key.length);
    }
    return holder != NULL;
}

static void judge_staged_areas(const void *staged, void *context) {
    area_verdict *areas = context;
    (void)judge_areas_in(areas, areas->schema->save.model.plan.root, staged);
}

static bool references_hold(const svk_rules *rules, const svk_source *save, svk_header header,
                            savekit_result *result) {
    if (!references_matter(rules)) {
        return true;
    }
    input text = {.env = rules->model.env, .bytes = *save, .header = header};
    bool hold =
        input_as_json(&text, result) && references_follow(rules, &text.json, NULL, NULL, result);
    input_close(&text);
    return hold;
}

/* `areas` is NULL for an area, which can hold none. */
static verdict judge_by(svk_rules *rules, const svk_source *save, area_verdict *areas,
                        savekit_result *result) {
    svk_model *model = &rules->model;
    svk_header header;
    if (!svk_document_peek(model->env, model->plan.version_key, save, &header, result)) {
        return VERDICT_REFUSED;
    }
    if (header.version != model->steps.version) {
        svk_set_failure(result, SAVEKIT_INVALID,
                        "cannot be judged: it is of version %d, and the schema is for version %d",
                        header.version, model->steps.version);
        return VERDICT_UNKNOWN;
    }
    /* A schema does not state the config's kind, so whichever the save names will do. */
    memcpy(model->kind, header.stamp.kind, sizeof model->kind);
    if (!svk_document_rehearse(model, save, areas ? judge_staged_areas : NULL, areas, result) ||
        !references_hold(rules, save, header, result)) {
        return VERDICT_REFUSED;
    }
    return VERDICT_FITS;
}

verdict judge_save(judge *self, const svk_source *save, savekit_result *result) {
    area_verdict areas = {.schema = self, .found = VERDICT_FITS};
    verdict found = judge_by(&self->save, save, &areas, result);
    if (found != VERDICT_FITS) {
        return found;
    }
    *result = areas.reason;
    return areas.found;
}
