#include "contract/table_rows.h"

#include "contract/description.h"
#include "document/job.h"
#include "state/lists.h"

/* The table that is the kit's rooted field `number`, if it is one of these records; or NULL. */
static const svk_node *table_of_records(const svk_model *model, size_t number,
                                        const svk_node *record) {
    const svk_node *node = svk_root_part_at(&model->new_game, number).field->node;
    return node->element == record ? node : NULL;
}

/* A row of such a table, or NULL past its end. */
static const char *new_game_row(const svk_model *model, size_t number, size_t row) {
    const svk_new_game *new_game = &model->new_game;
    svk_root_part place = svk_root_part_at(new_game, number);
    const svk_node *table = place.field->node;
    const char *at = new_game->root + place.offset;
    return row < svk_array_count(&table->held, at)
               ? svk_array_first(&table->held, at) + row * table->held.stride + table->held.shift
               : NULL;
}

static json_t *row_id_text(const svk_env *env, const svk_node *node, const char *at) {
    if (node->kind == SVK_TEXT) {
        return json_string_nocheck(svk_text_at(node, at).data);
    }
    svk_excerpt excerpt;
    return json_string_nocheck(svk_spell_key(env, &excerpt, node, at));
}

bool svk_can_describe(const savekit *kit, savekit_result *result) {
    for (; kit; kit = kit->next_area) {
        if (!svk_need_new_game(&kit->model.new_game, result)) {
            return false;
        }
    }
    return true;
}

json_t *svk_row_ids(svk_model *model, const svk_node *table) {
    const svk_field *id = &table->element->fields[table->element->id];
    json_t *ids = json_array();
    bool failed = false;
    for (size_t i = 0; i < svk_root_part_count(&model->new_game); i++) {
        bool wanted = table_of_records(model, i, table->element) == table;
        const char *row;
        for (size_t j = 0; wanted && (row = new_game_row(model, i, j)) != NULL; j++) {
            svk_json_push(&failed, ids, row_id_text(model->env, id->node, row + id->offset));
        }
    }
    if (failed) {
        json_decref(ids);
        return NULL;
    }
    return ids;
}

/* Whether a value can hold ids, or references to anything but rows of tables. */
static bool can_link_out(const svk_model *model, const svk_node *node) {
    if (!(node->holds & (SVK_HOLDS_IDS | SVK_HOLDS_REFS))) {
        return false;
    }
    while (node->kind != SVK_REF && node->kind != SVK_RECORD) {
        node = node->element;
    }
    size_t tables = 0;
    for (size_t i = 0; node->kind == SVK_REF && i < svk_root_part_count(&model->new_game); i++) {
        tables += table_of_records(model, i, node->element) != NULL;
    }
    return node->kind == SVK_RECORD || node->element->uses > tables;
}

bool svk_rows_link_out(svk_model *model, const svk_node *record, size_t field) {
    if (!record->is_table_row || !can_link_out(model, record->fields[field].node)) {
        return false;
    }
    savekit_result unused;
    svk_job job;
    svk_job_start(&job, model, SVK_STRICT, &unused);
    bool links = false;
    for (size_t i = 0; i < svk_root_part_count(job.pass.new_game); i++) {
        bool wanted = table_of_records(model, i, record) != NULL;
        const char *row;
        for (size_t j = 0; wanted && !links && (row = new_game_row(model, i, j)) != NULL; j++) {
            const svk_value *value = svk_new_game_value(&job.pass, record, field, row);
            links = value && value->kind != SVK_VALUE_NULL &&
                    (value->kind != SVK_VALUE_LIST || value->count);
        }
    }
    return svk_job_end(&job, links);
}
