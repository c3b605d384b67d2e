#include "cli/judge.h"

#include "state/area_set.h"
#include "state/ids.h"

/* What a rehearsal leaves to be judged: the rows of the game's tables, and the areas. A refusal
 * ends that; an unknown does not. */
typedef struct judgement {
    svk_contract *schema;
    const svk_model *model;
    verdict found;
    savekit_result reason;
} judgement;

static verdict judge_by(svk_contract *schema, svk_model *model, const svk_source *save,
                        savekit_result *result);

static verdict judge_area(svk_contract *schema, const svk_area *area, savekit_result *result) {
    svk_source bytes = svk_memory_source(area->bytes, area->size);
    svk_model *model = svk_model_of_area_type(&schema->model, area->type);
    if (model) {
        return judge_by(schema, model, &bytes, result);
    }
    svk_excerpt excerpt;
    svk_set_failure(result, SAVEKIT_INVALID, "cannot be judged: the schema has no area type \"%s\"",
                    svk_quote(&excerpt, area->type, strlen(area->type)));
    return VERDICT_UNKNOWN;
}

/* These three return whether they changed the reason. The caller then adds to its path. */
static bool judge_areas(judgement *j, const svk_area_set *set) {
    bool changed = false;
    for (size_t i = 0; j->found != VERDICT_REFUSED && i < svk_area_count(set); i++) {
        const svk_area *area = svk_area_at(set, i);
        savekit_result reason = {0};
        verdict found = judge_area(j->schema, area, &reason);
        if (found != VERDICT_FITS && found != j->found) {
            reason.line = reason.column = 0; /* They count from the area's start. */
            svk_prepend_key(&reason, area->name, strlen(area->name));
            j->found = found;
            j->reason = reason;
            changed = true;
        }
    }
    return changed;
}

static bool judge_rows(judgement *j, const svk_node *table, const char *at) {
    const svk_env *env = j->model->env;
    const svk_node *record = table->element;
    const svk_field *id = &record->fields[record->id];
    for (size_t i = 0; j->found != VERDICT_REFUSED && i < svk_array_count(&table->held, at); i++) {
        const char *id_at = svk_element_at(table, at, i) + id->offset;
        svk_text bytes = id->node->kind == SVK_TEXT ? svk_text_at(id->node, id_at)
                                                    : (svk_text){id_at, id->node->size};
        if (!svk_is_listed_row(env, record, bytes)) {
            svk_excerpt excerpt;
            svk_set_failure(&j->reason, SAVEKIT_INVALID,
                            "in the game's table no %s has the id \"%s\"", record->type_name,
                            svk_spell_key(env, &excerpt, id->node, id_at));
            svk_prepend_key(&j->reason, id->key.data, id->key.length);
            svk_prepend_index(&j->reason, i);
            j->found = VERDICT_REFUSED;
            return true;
        }
    }
    return false;
}

static bool judge_root_parts(judgement *j, const svk_node *node, const char *at) {
    if (node->kind == SVK_AREAS) {
        return !j->model->area_type && judge_areas(j, svk_areas_at(at));
    }
    if (node->is_game_table) {
        return !node->skips_unknown && judge_rows(j, node, at);
    }
    const svk_field *holder = NULL;
    for (size_t i = 0; (node->holds & SVK_HOLDS_ROOT_PARTS) && i < node->field_count; i++) {
        if (judge_root_parts(j, node->fields[i].node, at + node->fields[i].offset)) {
            holder = &node->fields[i];
        }
    }
    if (holder) {
        svk_prepend_key(&j->reason, holder->key.data, holder->key.length);
    }
    return holder != NULL;
}

static void judge_staged(const void *staged, void *context) {
    judgement *j = context;
    (void)judge_root_parts(j, j->model->plan.root, staged);
}

/* An older one too, if the schema has all that its steps do. */
static bool can_judge_version(const svk_steps *steps, int version) {
    savekit_result unused = {0};
    for (size_t i = svk_steps_first(steps, version); i < svk_step_count(steps); i++) {
        if (svk_step_has_code(svk_step_at(steps, i))) {
            return false;
        }
    }
    return svk_steps_reach(steps, version, &unused);
}

static verdict judge_by(svk_contract *schema, svk_model *model, const svk_source *save,
                        savekit_result *result) {
    svk_header header;
    if (!svk_document_peek(model->env, model->plan.version_key, save, &header, result)) {
        return VERDICT_REFUSED;
    }
    if (!can_judge_version(&model->steps, header.version)) {
        svk_set_failure(result, SAVEKIT_INVALID,
                        "cannot be judged: it is of version %d, and the schema is for version %d",
                        header.version, model->steps.version);
        return VERDICT_UNKNOWN;
    }
    if (model->plan.root->size > model->env->limits.memory) { /* A load takes that on trust. */
        svk_set_over_memory(model->env, result);
        return VERDICT_REFUSED;
    }
    /* A schema does not state the config's kind, so whichever the save names will do. */
    memcpy(model->kind, header.stamp.kind, sizeof model->kind);
    judgement j = {.schema = schema, .model = model, .found = VERDICT_FITS};
    if (!svk_document_rehearse(model, save, judge_staged, &j, result)) {
        return VERDICT_REFUSED;
    }
    *result = j.reason;
    return j.found;
}

verdict judge_save(svk_contract *schema, const svk_source *save, savekit_result *result) {
    return judge_by(schema, &schema->model, save, result);
}
