#include "state/omitted.h"

bool svk_plan_has_ids(const svk_plan *plan) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        if (svk_plan_node(plan, i)->id != SVK_NONE) {
            return true;
        }
    }
    return false;
}

static const svk_field *next_omitting_field(const svk_plan *plan, svk_omitted_cursor *cursor) {
    for (; cursor->node < svk_plan_size(plan); cursor->node++, cursor->field = 0) {
        const svk_node *record = svk_plan_node(plan, cursor->node);
        while (record->id != SVK_NONE && cursor->field < record->field_count) {
            const svk_field *field = &record->fields[cursor->field++];
            if (field->omit_empty) {
                return field;
            }
        }
    }
    return NULL;
}

bool svk_next_omitted_key(const svk_plan *plan, svk_omitted_cursor *cursor, svk_text *key) {
    const svk_field *field = next_omitting_field(plan, cursor);
    if (field) {
        *key = field->key;
    }
    return field != NULL;
}

bool svk_wants_omitted_keys(const svk_pass *pass) {
    svk_omitted_cursor cursor = {0, 0};
    while (pass->mode.upgrading && next_omitting_field(pass->plan, &cursor)) {
        if (svk_plan_node(pass->plan, cursor.node)->is_table_row) {
            return true;
        }
    }
    return false;
}

void svk_expect_omitted_keys(svk_pass *pass) {
    pass->knows_omitted = true;
}

bool svk_note_omitted_key(svk_pass *pass, svk_text key) {
    bool is_known = false;
    for (size_t i = 0; i < svk_plan_size(pass->plan); i++) {
        const svk_node *record = svk_plan_node(pass->plan, i);
        size_t field =
            record->id == SVK_NONE ? SVK_NONE : svk_field_with_key(pass->env, record, key);
        bool added = false;
        is_known = is_known || (record->id != SVK_NONE && svk_knows_key(pass->env, record, key));
        if (field != SVK_NONE && svk_words_add(pass->env, &pass->omitted, record->fields[field].key,
                                               &added) == SVK_NONE) {
            return svk_no_memory(pass->result);
        }
    }
    /* A step has renamed any other, perhaps to the very key that will be asked about. */
    pass->knows_omitted = pass->knows_omitted && is_known;
    return true;
}

bool svk_is_never_omitted(const svk_pass *pass, const svk_field *field) {
    return pass->knows_omitted && svk_words_find(pass->env, &pass->omitted, field->key) == SVK_NONE;
}
