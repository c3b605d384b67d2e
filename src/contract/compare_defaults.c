/* The schema check of what a save that lacks a key loads as. */
#include "contract/changes.h"

static const char links_out[] = "has new-game values that point to records that old saves may lack";

bool svk_rows_link_out(const svk_node *table) {
    for (size_t i = 0; table->is_game_table && i < table->element->field_count; i++) {
        if (table->element->fields[i].links_out) {
            return true;
        }
    }
    return false;
}

bool svk_has_number(const svk_node *record) {
    return record->id != SVK_NONE && svk_text_is(record->fields[record->id].key, SVK_NUMBER_KEY);
}

/* This ends, since it follows only what a plan has laid out in place. */
const char *svk_obstacle_to_default(const svk_node *node) {
    if (node->needs_value) {
        return "is required";
    }
    if (node->kind == SVK_SEQUENCE && node->length) {
        return svk_obstacle_to_default(node->element);
    }
    if (node->id != SVK_NONE && !svk_has_number(node)) {
        return "needs an id of its own";
    }
    for (size_t i = 0; i < node->field_count; i++) {
        if (svk_obstacle_to_absence(node, i)) {
            return "has a field that needs a value";
        }
    }
    return svk_rows_link_out(node) ? links_out : NULL;
}

const char *svk_obstacle_to_absence(const svk_node *record, size_t field) {
    if (svk_match_absence(record, field) == SVK_IS_REQUIRED) {
        return "is required";
    }
    const svk_field *lacking = &record->fields[field];
    return lacking->links_out ? links_out : svk_obstacle_to_default(lacking->node);
}

/* The node that gives a missing field its value. */
static const svk_node *default_holder(const svk_model *model, const svk_node *node) {
    while (node->element && (node->length || node->has_default) &&
           !svk_holds_itself(&model->plan, node)) {
        node = node->element;
    }
    return node;
}

static bool same_flags(const svk_env *env, const svk_node *before, const svk_node *after) {
    uint64_t flags = 0;
    for (size_t i = 0; i < before->names->count; i++) {
        const svk_name *name = &before->names->rows[i];
        const svk_name *now = svk_current_name(env, after, name->text);
        flags |= now && (before->initial.u & name->value) ? now->value : 0;
    }
    return flags == after->initial.u;
}

static bool defaults_to_nan(const svk_node *node) {
    return node->kind == SVK_REAL && svk_real_is_nan(node->initial.u, node->size);
}

static bool same_default(const svk_env *env, const svk_node *before, const svk_node *after) {
    if (svk_is_number(before) && svk_is_number(after)) {
        return (defaults_to_nan(before) && defaults_to_nan(after)) ||
               (svk_number_at_most(before, before->initial, after, after->initial) &&
                svk_number_at_most(after, after->initial, before, before->initial));
    }
    if (before->kind != after->kind || !before->length != !after->length) {
        return false;
    }
    if (after->kind == SVK_ENUM && !before->needs_value) {
        const svk_name *now =
            svk_current_name(env, after, before->names->rows[before->initial.u].text);
        return now && !after->needs_value && now->value == after->initial.u;
    }
    if (after->kind == SVK_FLAGS) {
        return same_flags(env, before, after);
    }
    if (after->kind == SVK_TEXT) {
        return strcmp(before->has_default ? before->initial_text : "",
                      after->has_default ? after->initial_text : "") == 0;
    }
    return after->kind != SVK_BOOL || before->initial.u == after->initial.u;
}

void svk_compare_defaults(svk_comparison *c, const svk_change_path *path, const svk_field *before,
                          const svk_field *after) {
    if (after->required && !before->required) {
        svk_breaking(c, path, "let it have a default", "the key is now required");
    } else if (before->required && !after->required) {
        svk_harmless(c, path, "the key is no longer required");
    }
    if (before->required || after->required) {
        return;
    }
    const svk_node *old_holder = default_holder(c->before, before->node);
    const svk_node *new_holder = default_holder(c->after, after->node);
    /* A default that nobody chose matters only if the game wrote saves without the key. */
    bool matters = old_holder->has_default || new_holder->has_default || before->omit_empty ||
                   c->has_older_saves;
    if (matters && !svk_is_given_to_code(new_holder) &&
        !same_default(c->env, old_holder, new_holder)) {
        bool is_list = after->node->kind == SVK_SEQUENCE && !after->node->length;
        bool can_be_stated = old_holder->kind != SVK_RECORD && old_holder->kind != SVK_OPTIONAL &&
                             !is_list && after->node->kind != SVK_BLOB;
        svk_breaking(c, path,
                     can_be_stated ? "give it the old one with SAVEKIT_DEFAULT" : "undo that",
                     "the default changed, which alters saves that lack the key");
    } else if (before->omit_empty != after->omit_empty) {
        svk_harmless(c, path, "SAVEKIT_OMIT_EMPTY is %s", before->omit_empty ? "gone" : "new");
    }
}
