#include "state/defaults.h"

#include "state/games_arrays.h"
#include "state/lists.h"
#include "state/new_game.h"
#include "state/proxies.h"

static bool default_record(svk_pass *pass, const svk_node *record, char *at) {
    if (!svk_enter(pass)) {
        return false;
    }
    for (size_t i = 0; i < record->field_count; i++) {
        if (svk_exists_under(&record->fields[i], svk_tag_of(record, at)) &&
            !svk_default_field(pass, record, i, at)) {
            return false;
        }
    }
    svk_leave(pass);
    return true;
}

bool svk_pad_array(svk_pass *pass, const svk_node *list, char *at, size_t count) {
    const svk_node *element = list->element;
    bool already_right = svk_is_scalar(element) && !element->initial.u && !element->needs_value;
    if (already_right || list->held.placement != SVK_IN_PLACE) {
        return true;
    }
    for (size_t i = count; i < list->length; i++) {
        if (!svk_put_default(pass, element, svk_element_at(list, at, i))) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

static bool default_proxy(svk_pass *pass, const svk_node *proxy, char *at) {
    svk_stand_ins stand_in;
    if (!svk_enter(pass) || !svk_begin_stand_ins(pass, proxy, 1, &stand_in)) {
        return false;
    }
    bool made = svk_put_default(pass, proxy->element, svk_stand_in(&stand_in, 0)) &&
                svk_proxy_load_default(pass, &stand_in, at);
    svk_end_stand_ins(pass, &stand_in, true);
    svk_leave(pass);
    return made;
}

bool svk_put_default(svk_pass *pass, const svk_node *node, char *at) {
    switch (node->kind) {
    case SVK_RECORD:
        return default_record(pass, node, at);
    case SVK_SEQUENCE:
        return node->is_games_array ? svk_note_lacking_array(pass, at)
                                    : svk_pad_array(pass, node, at, 0);
    case SVK_PROXY:
        return default_proxy(pass, node, at);
    case SVK_UPGRADE:
        return svk_put_default(pass, node->upgraded, at);
    case SVK_OPTIONAL:
        if (!node->has_default) {
            return true;
        }
        at = svk_put_optional(pass, node, at);
        return at && svk_put_default(pass, node->element, at);
    case SVK_TEXT:
        return svk_put_clean_text(pass, node, at,
                                  svk_text_of(node->initial_text ? node->initial_text : ""));
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_ENUM:
    case SVK_FLAGS:
        if (node->needs_value && !pass->mode.initialising) {
            return svk_invalid(pass, "it is missing, and has no default");
        }
        svk_store_number(node, at, node->initial);
        break;
    case SVK_BLOB:
    case SVK_REF:
    case SVK_AREAS:
    case SVK_EXTRAS:
        break;
    }
    return true;
}

static bool check_defaultable(svk_pass *pass, const svk_node *record, size_t field) {
    if (pass->plan->foreign) {
        return svk_invalid(pass, "it is missing, and only the game knows its default");
    }
    if (svk_match_absence(record, field) == SVK_IS_REQUIRED && !pass->mode.initialising) {
        return svk_invalid(pass, "it is required, but missing");
    }
    /* Zero would be a guess, where the new game has the right value. */
    bool guessing = record->is_table_row && !record->fields[field].node->has_default;
    return !guessing || svk_need_new_game(pass->new_game, pass->result);
}

static const svk_node *as_today(const svk_node *node) {
    while (node->kind == SVK_UPGRADE) {
        node = node->upgraded;
    }
    return node;
}

bool svk_default_field(svk_pass *pass, const svk_node *record, size_t field, char *at) {
    const svk_field *lacking = &record->fields[field];
    if (svk_in_summary(pass) && !lacking->summary) {
        return true;
    }
    char *value = svk_place_field(pass, record, lacking, at);
    if (!value) {
        return false;
    }
    if (svk_match_absence(record, field) == SVK_STAYS_EMPTY) {
        /* Empty text is "", which a pointer has yet to be given. */
        return lacking->node->kind != SVK_TEXT || svk_put_default(pass, lacking->node, value);
    }
    const svk_node *shape =
        lacking->node->kind == SVK_UPGRADE ? lacking->node->element : lacking->node;
    pass->result->defaults_used += shape->kind != SVK_RECORD;
    if (!check_defaultable(pass, record, field) ||
        !(svk_keep_games_value(pass, as_today(lacking->node), value) ||
          svk_put_default(pass, lacking->node, value))) {
        return svk_in_field(pass, lacking);
    }
    return true;
}
