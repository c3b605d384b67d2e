/* What a value is when the save does not say. */
#include "state/lifetime.h"
#include "state/tables.h"
#include "state/values.h"

#include <inttypes.h>

static bool default_record(svk_pass *pass, const svk_node *record, char *at) {
    if (!svk_enter(pass)) {
        return false;
    }
    for (size_t i = 0; i < record->field_count; i++) {
        if (svk_exists_under(&record->fields[i], svk_tag_of(record, at)) &&
            !svk_fill_field(pass, record, i, at)) {
            return false;
        }
    }
    pass->depth--;
    return true;
}

static bool default_array(svk_pass *pass, const svk_node *array, char *at) {
    const svk_node *element = array->element;
    if (svk_is_scalar(element) && !element->initial.u && !element->needs_value) {
        return true;
    }
    for (size_t i = 0; i < array->capacity; i++) {
        if (!svk_put_default(pass, element, at + i * array->stride + array->shift)) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

static bool default_proxy(svk_pass *pass, const svk_node *proxy, char *at) {
    svk_arena mark = pass->scratch;
    char *stand_in = svk_enter(pass) ? svk_make_stand_ins(pass, proxy, 1) : NULL;
    if (!stand_in) {
        return false;
    }
    bool made = svk_put_default(pass, proxy->element, stand_in + proxy->shift) &&
                svk_proxy_load(pass, proxy, at, stand_in);
    svk_discard(pass, proxy->element, stand_in + proxy->shift);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    pass->depth--;
    return made;
}

bool svk_put_default(svk_pass *pass, const svk_node *node, char *at) {
    switch (node->kind) {
    case SVK_RECORD:
        return default_record(pass, node, at);
    case SVK_SEQUENCE:
        return node->storage != SVK_FIXED || default_array(pass, node, at);
    case SVK_PROXY:
        return default_proxy(pass, node, at);
    case SVK_OPTIONAL:
        if (!node->has_default) {
            return true;
        }
        at = svk_put_optional(pass, node, at);
        return at && svk_put_default(pass, node->element, at);
    case SVK_TEXT:
        return svk_put_clean_text(pass, node, at,
                                  svk_text_of(node->initial_text ? node->initial_text : ""));
    default:
        if (node->needs_value && !pass->initialising) {
            return svk_invalid(pass, "it is missing, and has no default");
        }
        if (svk_is_scalar(node)) {
            svk_store_number(node, at, node->initial);
        }
        return true;
    }
}

bool svk_fill_field(svk_pass *pass, const svk_node *record, size_t field, char *at) {
    const svk_field *lacking = &record->fields[field];
    char *value = at + lacking->offset;
    if (field == record->extras || (pass->summary && pass->depth == 1 && !lacking->summary)) {
        return true;
    }
    if (lacking->omit_empty) {
        /* The writer left it out because it was empty, whatever a new game has. */
        return lacking->node->kind != SVK_TEXT || svk_put_default(pass, lacking->node, value);
    }
    svk_text fresh = svk_new_game_text(pass, record, field, at);
    bool filled = false;
    if (fresh.data) {
        filled = pass->bridge->read(pass, lacking->node, value, fresh, NULL);
    } else if (pass->plan->foreign) {
        filled = svk_invalid(pass, "it is missing, and only the game knows its default");
    } else if (lacking->required && !pass->initialising) {
        filled = svk_invalid(pass, "it is required, but missing");
    } else {
        bool guessing = record->is_table_row && !lacking->node->has_default;
        filled = (!guessing || svk_need_new_game(pass->new_game, pass->result)) &&
                 svk_put_default(pass, lacking->node, value);
    }
    pass->result->defaults_used += lacking->node->kind != SVK_RECORD || fresh.data;
    return filled || svk_in_field(pass, lacking);
}

bool svk_pad_tuple(svk_pass *pass, const svk_node *tuple, char *at, uint64_t count) {
    if (count > tuple->field_count || !pass->upgrading) {
        bool numbers = true;
        for (size_t i = 0; i < tuple->field_count; i++) {
            numbers = numbers && svk_is_number(tuple->fields[i].node);
        }
        return svk_invalid(pass, "expected %zu %s, found %" PRIu64, tuple->field_count,
                           numbers ? "numbers" : "values", count);
    }
    for (size_t i = (size_t)count; i < tuple->field_count; i++) {
        if (!svk_fill_field(pass, tuple, i, at)) {
            return false;
        }
    }
    return true;
}
