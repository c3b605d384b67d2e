/* Making the nodes of an older version. */
#include "migrate/undo.h"

#include <stdarg.h>
#include <stdio.h>

const svk_node *svk_record_within(const svk_node *shape) {
    for (int i = 0; shape && shape->kind == SVK_SEQUENCE && i < SVK_MOST_LISTS; i++) {
        shape = svk_shape_of(svk_item_of(shape));
    }
    return shape && shape->kind == SVK_RECORD ? shape : NULL;
}

void svk_refuse_step(const svk_undo *undo, const char *format, ...) {
    const svk_step *step = undo->step;
    const char *type = step->type    ? step->type->type_name
                       : step->names ? step->names->type_name
                                     : NULL;
    char reason[sizeof undo->result->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    svk_set_failure(undo->result, SAVEKIT_MISUSE, "the step from version %d%s%s: %s", step->from,
                    type ? " for " : "", type ? type : "", reason);
}

void *svk_undo_take(const svk_undo *undo, size_t count, size_t size) {
    void *block = svk_arena_take(undo->plan->env, &undo->past->nodes.arena, count, size);
    if (!block) {
        (void)svk_no_memory(undo->result);
    }
    return block;
}

svk_old_node *svk_copy_shape(svk_undo *undo, const svk_node *shape) {
    SVK_ASSERT(shape->kind != SVK_UPGRADE);
    svk_old_node *copy = svk_undo_take(undo, 1, sizeof *copy);
    svk_field *fields = copy ? svk_undo_take(undo, shape->field_count, sizeof *fields) : NULL;
    if (!fields) {
        return NULL;
    }
    if (!svk_buffer_append(undo->plan->env, &undo->copies, (const void *)&copy,
                           sizeof(svk_old_node *))) {
        (void)svk_no_memory(undo->result);
        return NULL;
    }
    if (svk_is_changed_by(shape, undo->step)) {
        *copy = *svk_as_old(shape); /* A second change by one step. */
    } else {
        *copy = (svk_old_node){.node = *shape, .step = undo->step, .newer = shape};
        copy->is_guess = shape->is_old && svk_as_old(shape)->is_guess;
        copy->is_gone = shape->is_old && svk_as_old(shape)->is_gone;
    }
    svk_node *node = &copy->node;
    for (size_t i = 0; i < shape->field_count; i++) {
        fields[i] = shape->fields[i];
    }
    node->fields = fields;
    node->current = shape->is_old ? shape->current : shape;
    node->is_old = true;
    /* The shortcuts that these allow would pass over what has changed within it. */
    node->no_padding = node->is_any_bytes = node->is_flat = node->is_short_array = false;
    node->default_memory = 0;
    return copy;
}

static svk_old_node *add_upgrade(svk_undo *undo, svk_old_node *copy, const svk_node *upgraded) {
    svk_old_node *upgrade = svk_undo_take(undo, 1, sizeof *upgrade);
    if (upgrade) {
        upgrade->step = undo->step;
        upgrade->node = (svk_node){.kind = SVK_UPGRADE,
                                   .size = upgraded->size,
                                   .type_name = upgraded->type_name,
                                   .element = &copy->node,
                                   .tag = SVK_NONE,
                                   .id = SVK_NONE,
                                   .extras = SVK_NONE,
                                   .holds = upgraded->holds,
                                   .is_old = true,
                                   .upgraded = upgraded,
                                   .put_upgraded = undo->put};
    }
    return upgrade;
}

svk_node *svk_stand_for_typed(svk_undo *undo, const svk_node *newer, svk_old_node *copy) {
    svk_old_node *upgrade = add_upgrade(undo, copy, newer);
    if (!upgrade) {
        return NULL;
    }
    upgrade->is_typed = true;
    return &upgrade->node;
}

svk_node *svk_stand_for(svk_undo *undo, const svk_node *newer, svk_old_node *copy,
                        bool needs_tree) {
    svk_node *node = &copy->node;
    /* A map's key is no part of its entry's value, so the map is upgraded whole. */
    if (node->is_map && node->element->kind == SVK_UPGRADE) {
        node->element = node->element->element;
        needs_tree = true;
    }
    /* A new game's values are for the fields that a table's row has today. */
    needs_tree = needs_tree || node->is_table_row;

    bool has_tree = newer->kind == SVK_UPGRADE && !svk_is_typed_upgrade(newer);
    if (!has_tree && !needs_tree && newer->kind != SVK_UPGRADE) {
        return node;
    }
    bool only_copied = has_tree || !needs_tree; /* The one that is there will do this step too. */
    svk_old_node *upgrade = add_upgrade(undo, copy, only_copied ? newer->upgraded : newer);
    if (!upgrade) {
        return NULL;
    }
    if (only_copied && !has_tree) {
        upgrade->is_typed = true;
        upgrade->step = svk_as_old(newer)->step;
    }
    return &upgrade->node;
}
