#include "migrate/lacking.h"

#include "schema/match.h"
#include "state/games_arrays.h"
#include "state/lists.h"

static bool is_still_lacking(svk_pass *pass, const svk_node *node, const char *at) {
    return node && node->is_games_array && svk_is_lacking_array(pass, at) && svk_is_empty(node, at);
}

static bool may_have_games_arrays(const svk_node *node) {
    return node->kind == SVK_RECORD && (node->holds & SVK_HOLDS_ROOT_PARTS);
}

bool svk_pass_on_lacking(svk_pass *pass, const svk_node *to_record, const char *to,
                         const svk_node *from_record, const char *from) {
    bool has_source = from_record && may_have_games_arrays(from_record);
    for (size_t i = 0; may_have_games_arrays(to_record) && i < to_record->field_count; i++) {
        const svk_field *field = &to_record->fields[i];
        size_t match =
            has_source ? svk_field_with_key(pass->env, from_record, field->key) : SVK_NONE;
        const svk_node *source = match == SVK_NONE ? NULL : from_record->fields[match].node;
        const char *source_at = source ? from + from_record->fields[match].offset : NULL;
        const char *at = to + field->offset;
        bool passed =
            field->node->is_games_array
                ? svk_note_lacking_array(pass, at, is_still_lacking(pass, source, source_at))
                : svk_pass_on_lacking(pass, field->node, at, source, source_at);
        if (!passed) {
            return false;
        }
    }
    return true;
}

void svk_leave_out_lacking(svk_pass *pass, const svk_node *record, const char *at,
                           svk_value *value) {
    if (!may_have_games_arrays(record) || value->kind != SVK_VALUE_OBJECT) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < value->count; i++) {
        size_t position = SVK_NONE;
        (void)svk_match_key(pass->env, record, svk_key_at(value, i), NULL, &position);
        if (position != SVK_NONE) {
            const svk_field *field = &record->fields[position];
            if (is_still_lacking(pass, field->node, at + field->offset)) {
                continue;
            }
            svk_leave_out_lacking(pass, field->node, at + field->offset, &value->items[2 * i + 1]);
        }
        memmove(&value->items[2 * kept++], &value->items[2 * i], 2 * sizeof *value->items);
    }
    value->count = kept;
}
