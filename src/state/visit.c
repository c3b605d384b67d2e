#include "state/visit.h"

#include "state/adapters.h"
#include "state/lists.h"

static bool visit_fields(svk_pass *pass, const svk_node *record, char *at,
                         const svk_visitor *visitor) {
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (svk_exists_under(field, svk_tag_of(record, at)) &&
            !svk_visit(pass, field->node, svk_field_at(record, field, at), visitor)) {
            return svk_in_field(pass, field);
        }
    }
    return true;
}

static bool visit_elements(svk_pass *pass, const svk_node *list, char *at,
                           const svk_visitor *visitor) {
    size_t count = 0;
    if (!svk_peek_count(pass, list, at, &count)) {
        return false;
    }
    for (svk_element_run run = {0}; svk_next_run(list, at, count, &run);) {
        for (size_t i = 0; i < run.count; i++) {
            if (!svk_visit(pass, list->element, svk_in_run(list, run, i), visitor)) {
                return svk_in_element(pass, list, at, run.index + i);
            }
        }
    }
    return true;
}

static bool visit_part_of_adapter(svk_pass *pass, const svk_node *part, char *at, void *visitor) {
    return svk_visit(pass, part, at, visitor);
}

bool svk_visit(svk_pass *pass, const svk_node *node, char *at, const svk_visitor *visitor) {
    if (!(node->holds & visitor->wanted)) {
        return true;
    }
    if (node->kind == SVK_OPTIONAL) {
        at = svk_optional_element(node, at);
        return !at || svk_visit(pass, node->element, at, visitor);
    }
    if (node->adapter) {
        return svk_visit_adapted(pass, node, at, visit_part_of_adapter, svk_unconst(visitor));
    }
    if (node->kind == SVK_REF) {
        return visitor->visit(pass, node, at, visitor->context);
    }
    /* The load has checked the depth of all that is here, but for lists that were left out as
     * empty. It is counted for a visitor that loads more. */
    pass->depth++;
    bool visited = visitor->visit(pass, node, at, visitor->context) &&
                   (node->kind == SVK_RECORD ? visit_fields(pass, node, at, visitor)
                                             : visit_elements(pass, node, at, visitor));
    svk_leave(pass);
    return visited;
}
