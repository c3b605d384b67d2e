#include "state/extras.h"

#include "state/access.h"

bool svk_parse_extras(svk_pass *pass, svk_text text, svk_arena *arena, svk_value *extras) {
    savekit_result *result = pass->result;
    svk_source source = svk_memory_source(text.data, text.length);
    if (!svk_value_parse(pass->env, &source, pass->depth - 1, arena, extras, result)) {
        result->line = result->column = 0; /* They would be taken for the file's. */
        return false;
    }
    if (extras->kind != SVK_VALUE_OBJECT) {
        return svk_invalid(pass, "extras must be the text of a JSON object");
    }
    return true;
}

bool svk_check_extra_keys(svk_pass *pass, const svk_node *record, const svk_value *extras) {
    for (size_t i = 0; i < extras->count; i++) {
        svk_text key = svk_key_at(extras, i);
        svk_excerpt excerpt;
        if (svk_knows_key(pass->env, record, key) ||
            (svk_in_root(pass) && svk_json_is_reserved(key, pass->plan->version_key))) {
            return svk_invalid(pass, "\"%s\" cannot be an extra, since the struct has that key",
                               svk_quote(&excerpt, key.data, key.length));
        }
    }
    return true;
}

bool svk_check_extras(svk_pass *pass, const svk_node *record, svk_text text) {
    svk_arena mark = pass->scratch;
    svk_value extras;
    bool sound = svk_parse_extras(pass, text, &pass->scratch, &extras) &&
                 svk_check_extra_keys(pass, record, &extras);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    return sound;
}

bool svk_get_extras(svk_pass *pass, const svk_node *record, const char *at, svk_text *text) {
    *text = svk_text_at(record->fields[record->extras].node, at);
    if (!text->data) {
        return true;
    }
    if (svk_check_extras(pass, record, *text)) {
        return svk_charge_block(pass, text->length + 1);
    }
    /* Bad syntax here is the game's state at fault, not a file. */
    if (pass->result->status == SAVEKIT_DAMAGED) {
        pass->result->status = SAVEKIT_INVALID;
    }
    *text = (svk_text){NULL, 0};
    return pass->mode.relaxed && svk_excuse_invalid(pass->result);
}
