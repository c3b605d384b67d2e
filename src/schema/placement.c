/* Rules about where a row may stand: among its neighbours, and in the whole state. */
#include "schema/compiler.h"

typedef struct extent {
    size_t offset, size;
} extent;

enum { EXTENTS = 3 };

/* The member, its count or flag, and its capacity. */
static void extents_of(const savekit_field *row, extent extents[EXTENTS]) {
    const savekit_option *room = svk_find_option(row, SAVEKIT_OPTION_CAPACITY);
    bool linked = row->shape == SAVEKIT_SHAPE_LINKED;
    extents[0] = (extent){row->offset, row->size};
    extents[1] = (extent){row->companion.offset, linked ? 0 : row->companion.size};
    extents[2] = room ? (extent){room->offset, (size_t)room->bits} : (extent){0, 0};
}

static bool overlap(extent a, extent b) {
    return a.size && b.size && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

static bool rows_exclusive(const savekit_field *a, const savekit_field *b) {
    for (size_t i = 0; i < SAVEKIT_OPTIONS_MAX; i++) {
        for (size_t j = 0; a->options[i].id == SAVEKIT_OPTION_WHEN && j < SAVEKIT_OPTIONS_MAX;
             j++) {
            if (b->options[j].id == SAVEKIT_OPTION_WHEN &&
                b->options[j].bits == a->options[i].bits) {
                return false;
            }
        }
    }
    return svk_find_option(a, SAVEKIT_OPTION_WHEN) && svk_find_option(b, SAVEKIT_OPTION_WHEN);
}

static bool rows_overlap(const extent mine[EXTENTS], const savekit_field *other, bool same_row) {
    extent theirs[EXTENTS];
    extents_of(other, theirs);
    for (size_t i = 0; i < EXTENTS; i++) {
        for (size_t j = 0; j < (same_row ? i : EXTENTS); j++) {
            if (overlap(mine[i], theirs[j])) {
                return true;
            }
        }
    }
    return false;
}

bool svk_check_overlaps(svk_compiler *compiler, const savekit_type *type) {
    const savekit_field *rows = type->rows;
    for (size_t i = 0; i < type->count; i++) {
        extent mine[EXTENTS];
        extents_of(&rows[i], mine);
        for (size_t j = 0; j < EXTENTS; j++) {
            if (!rows[i].name || mine[j].size > type->size ||
                (mine[j].size && mine[j].offset > type->size - mine[j].size)) {
                return svk_fail(compiler->result, SAVEKIT_MISUSE,
                                "%s: a row has no name, or lies outside the struct", type->name);
            }
        }
        for (size_t j = 0; j <= i; j++) {
            if (rows_overlap(mine, &rows[j], i == j) && !rows_exclusive(&rows[i], &rows[j])) {
                return svk_fail(compiler->result, SAVEKIT_MISUSE,
                                "%s.%s: it shares memory with the row %s; a member or a count "
                                "belongs to one row, and a union's members need SAVEKIT_WHEN",
                                type->name, rows[i].name, rows[j].name);
            }
        }
    }
    return true;
}

static bool is_inline(const svk_node *container) {
    return container->storage == SVK_FIXED || container->storage == SVK_BOUNDED ||
           container->storage == SVK_FLAGGED || container->storage == SVK_NULLABLE;
}

static unsigned holdings(const svk_node *node) {
    unsigned holds = 0;
    switch (node->kind) {
    case SVK_RECORD:
        for (size_t i = 0; i < node->field_count; i++) {
            holds |= node->fields[i].node->holds;
        }
        return holds | (node->id != SVK_NONE ? SVK_HOLDS_IDS : 0);
    case SVK_SEQUENCE:
    case SVK_OPTIONAL:
        holds = node->element->holds | (node->storage == SVK_TABLE ? SVK_HOLDS_ROOTED : 0);
        return is_inline(node) ? holds : (holds & ~(unsigned)SVK_HOLDS_PINNED) | SVK_HOLDS_MEMORY;
    case SVK_PROXY:
        return SVK_HOLDS_MEMORY | (node->proxy->move ? SVK_HOLDS_PINNED : 0);
    case SVK_REF:
        return SVK_HOLDS_REFS;
    case SVK_AREAS:
        return SVK_HOLDS_MEMORY | SVK_HOLDS_ROOTED;
    default:
        return node->storage == SVK_HEAP ? SVK_HOLDS_MEMORY : 0;
    }
}

static size_t default_memory(const svk_node *node) {
    size_t memory = 0;
    for (size_t i = 0; i < node->field_count; i++) {
        memory += node->fields[i].when_count ? 0 : node->fields[i].node->default_memory;
    }
    if (node->kind == SVK_TEXT && node->storage != SVK_FIXED) {
        memory = strlen(node->initial_text ? node->initial_text : "") + 1 + SVK_BLOCK_OVERHEAD;
    } else if (node->kind == SVK_OPTIONAL && node->has_default) {
        memory = node->element->default_memory +
                 (node->storage == SVK_HEAP ? node->stride + SVK_BLOCK_OVERHEAD : 0);
    } else if (node->kind == SVK_SEQUENCE && node->storage == SVK_FIXED) {
        memory = node->capacity * node->element->default_memory;
    }
    return memory;
}

static bool is_solid(const svk_node *node) {
    if (node->kind == SVK_RECORD) {
        size_t size = 0;
        for (size_t i = 0; i < node->field_count; i++) {
            const svk_field *field = &node->fields[i];
            size += field->node->solid && !field->when_count ? field->node->size : 0;
        }
        return size == node->size;
    }
    if (node->kind == SVK_SEQUENCE && node->storage == SVK_FIXED) {
        return node->element->solid && node->element->size == node->stride;
    }
    return svk_is_scalar(node) || node->kind == SVK_TEXT || node->kind == SVK_REF ||
           (node->kind == SVK_BLOB && node->storage == SVK_FIXED);
}

static const char *misplaced_element(const svk_node *node) {
    const svk_node *element = node->element;
    if (element->holds & SVK_HOLDS_ROOTED) {
        return "game-owned tables and areas must be in the root struct, or in a struct within it";
    }
    if (node->kind == SVK_PROXY && (element->holds & (SVK_HOLDS_IDS | SVK_HOLDS_REFS))) {
        return "the stand-in of a proxy cannot hold ids or references";
    }
    if ((element->holds & SVK_HOLDS_PINNED) && node->kind != SVK_PROXY &&
        (node->storage == SVK_BOUNDED || node->storage == SVK_FLAGGED)) {
        return "a C++ object cannot be in an inline list or a flagged optional; use a proxy for a "
               "std::vector or a std::optional";
    }
    if (node->storage == SVK_TABLE && (element->kind != SVK_RECORD || element->id == SVK_NONE)) {
        return "the rows of a game-owned table need SAVEKIT_ID";
    }
    for (size_t i = 0; node->storage == SVK_LINKED && i < element->field_count; i++) {
        const svk_field *field = &element->fields[i];
        if (overlap((extent){node->shift + field->offset, field->node->size},
                    (extent){node->next_at, sizeof(void *)})) {
            return "the nodes' own table must leave the link to the next node out";
        }
    }
    return NULL;
}

static const char *misplaced_field(const svk_node *record, const svk_field *field) {
    unsigned holds = field->node->holds;
    if (field->when_count && (holds & (SVK_HOLDS_ROOTED | SVK_HOLDS_PINNED))) {
        return "a variant cannot hold game-owned tables, areas or, inline, a C++ object";
    }
    if (field->summary && (field->when_count || (holds & (SVK_HOLDS_REFS | SVK_HOLDS_ROOTED)))) {
        return "a summary cannot be a variant, or hold references, game-owned tables or areas";
    }
    const svk_names *names = field->when_count ? record->fields[record->tag].node->names : NULL;
    for (size_t i = 0; names && i < field->when_count; i++) {
        bool named = false;
        for (size_t j = 0; j < names->count; j++) {
            named = named || names->rows[j].value == field->when[i];
        }
        if (!named) {
            return "a value of SAVEKIT_WHEN has no name in the tag's table";
        }
    }
    return NULL;
}

bool svk_check_placement(svk_plan *plan, savekit_result *result) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = svk_plan_size(plan); i-- > 0;) {
            svk_node *node = svk_plan_node(plan, i);
            unsigned holds = holdings(node);
            bool solid = is_solid(node);
            changed = changed || holds != node->holds || solid != node->solid ||
                      default_memory(node) != node->default_memory;
            node->default_memory = default_memory(node);
            node->holds = holds;
            node->solid = solid;
        }
    }
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_node *node = svk_plan_node(plan, i);
        if (node->kind == SVK_REF) {
            node->element->is_referenced = true;
            if (!node->element->uses) {
                return svk_fail(result, SAVEKIT_MISUSE,
                                "%s: it refers to a %s, but no row saves one", node->type_name,
                                node->element->type_name);
            }
        } else if (node->element) {
            const char *fault = misplaced_element(node);
            if (fault) {
                return svk_fail(result, SAVEKIT_MISUSE, "%s: %s", node->type_name, fault);
            }
            node->element->is_table_row |= node->storage == SVK_TABLE;
        }
        for (size_t j = 0; j < node->field_count; j++) {
            const char *fault = misplaced_field(node, &node->fields[j]);
            if (fault) {
                return svk_fail(result, SAVEKIT_MISUSE, "%s.%s: %s", node->type_name,
                                node->fields[j].key.data, fault);
            }
        }
    }
    return true;
}
