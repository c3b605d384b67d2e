/* The types that the compiler has met. A game may have been built against another release's header,
 * whose structs have other sizes; its tables are then copied into this release's. */
#include "schema/compiler.h"

svk_known_type *svk_known(const svk_compiler *c, const savekit_type *type) {
    svk_known_type *known = (svk_known_type *)(void *)c->known.data;
    for (size_t i = 0; i < c->known.size / sizeof *known; i++) {
        if (known[i].type == type || known[i].given == type) {
            return &known[i];
        }
    }
    return NULL;
}

static size_t row_size_in(savekit_sizes sizes, int form) {
    if (form == SAVEKIT_FORM_STRUCT || form == SAVEKIT_FORM_TUPLE || form == SAVEKIT_FORM_WRAPPER) {
        return sizes.field;
    }
    return form == SAVEKIT_FORM_PROXY ? sizes.proxy : sizes.name;
}

static const savekit_type *copy_type(svk_compiler *c, const savekit_type *given,
                                     savekit_sizes sizes) {
    svk_plan *plan = c->plan;
    size_t theirs = row_size_in(sizes, given->form);
    size_t ours = row_size_in((savekit_sizes)SAVEKIT_SIZES_, given->form);
    savekit_type *type = svk_arena_take(plan->env, &plan->arena, 1, sizeof *type);
    char *rows = svk_arena_take(plan->env, &plan->arena, given->count, ours);
    if (!type || !rows) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    bool understood = svk_copy_public(type, sizeof *type, given, sizes.type);
    for (size_t i = 0; understood && i < given->count; i++) {
        understood =
            svk_copy_public(rows + i * ours, ours, (const char *)given->rows + i * theirs, theirs);
    }
    if (!understood) {
        svk_set_failure(c->result, SAVEKIT_MISUSE, "%s: its table needs a newer release of savekit",
                        given->name);
        return NULL;
    }
    type->rows = rows;
    return type;
}

const savekit_type *svk_admit_type(svk_compiler *c, const savekit_type *given) {
    static const savekit_sizes ours = SAVEKIT_SIZES_;
    svk_known_type *known = svk_known(c, given);
    if (known) {
        return known->type;
    }
    const svk_plan *base = c->plan->base;
    savekit_sizes sizes = given->sizes.type ? given->sizes : c->plan->env->table_sizes;
    svk_known_type entry = {.given = given, .type = given};
    if (base) {
        entry.node = svk_plan_find_type(base, given);
        entry.names = svk_plan_find_names(base, given);
    }
    if (sizes.type && memcmp(&sizes, &ours, sizeof ours) != 0) {
        entry.type = copy_type(c, given, sizes);
    }
    if (entry.type && !svk_buffer_append(c->plan->env, &c->known, &entry, sizeof entry)) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    return entry.type;
}
