/* The types that the compiler has met. A game may have been built against another release's header,
 * whose structs have other sizes; its tables are then copied into this release's. A table that
 * bit-fields have cut into parts is joined. */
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

static bool has_member_rows(int form) {
    return form == SAVEKIT_FORM_STRUCT || form == SAVEKIT_FORM_TUPLE ||
           form == SAVEKIT_FORM_WRAPPER || form == SAVEKIT_FORM_CASES;
}

static size_t row_size_in(savekit_sizes sizes, int form) {
    if (has_member_rows(form)) {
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

static const savekit_type *in_our_sizes(svk_compiler *c, const savekit_type *given) {
    static const savekit_sizes ours = SAVEKIT_SIZES_;
    savekit_sizes sizes = given->sizes.type ? given->sizes : c->plan->env->table_sizes;
    bool differs = sizes.type && memcmp(&sizes, &ours, sizeof ours) != 0;
    return differs ? copy_type(c, given, sizes) : given;
}

/* ---- Tables in parts ---- */

static bool is_continued(const savekit_type *part) {
    const savekit_field *rows = part->rows;
    return has_member_rows(part->form) && part->whole && part->count &&
           rows[part->count - 1].kind == SAVEKIT_KIND_CONTINUED;
}

/* Fills in a bit-field's row from the bits that its part has set, and zeroes those again. */
static void locate_bits(savekit_field *row, const savekit_part *part, size_t size) {
    char *bytes = part->zeroed;
    while (row->offset < size && !bytes[row->offset]) {
        row->offset++;
    }
    while (row->offset + row->size < size && bytes[row->offset + row->size]) {
        row->size++;
    }
    uint64_t mask = row->size <= sizeof mask ? svk_load_span(bytes + row->offset, row->size) : 0;
    row->companion.offset = mask ? svk_trailing_zeros(mask) : 0;
    for (; mask; mask &= mask - 1) {
        row->companion.size++;
    }
    row->companion.kind = part->is_signed ? SAVEKIT_KIND_INT : SAVEKIT_KIND_UINT;
    memset(bytes + row->offset, 0, row->size);
}

static bool collect_rows(svk_compiler *c, const savekit_type *first, void *zeroed,
                         svk_buffer *rows) {
    const savekit_type *part = first;
    for (int number = 0;; number++) {
        savekit_part wanted = {number, zeroed, false};
        size_t start = rows->size;
        part = number ? in_our_sizes(c, first->whole->get_part(&wanted)) : first;
        if (!part) {
            return false;
        }
        size_t count = part->count - is_continued(part);
        if (!svk_buffer_append(c->plan->env, rows, part->rows, count * sizeof(savekit_field))) {
            return svk_no_memory(c->result);
        }
        if (number) {
            locate_bits((savekit_field *)(void *)(rows->data + start), &wanted, first->size);
        }
        if (!is_continued(part)) {
            return true;
        }
    }
}

static const savekit_type *join_parts(svk_compiler *c, const savekit_type *first) {
    svk_plan *plan = c->plan;
    svk_arena scratch = {0};
    svk_buffer rows = {0};
    void *zeroed = svk_arena_take_aligned(plan->env, &scratch, 1, first->size, first->alignment);
    if (!zeroed) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    savekit_type *type = NULL;
    if (collect_rows(c, first, zeroed, &rows)) {
        type = svk_arena_take(plan->env, &plan->arena, 1, sizeof *type);
        void *kept = svk_arena_take(plan->env, &plan->arena, 1, rows.size);
        if (type && kept) {
            *type = *first;
            type->rows = memcpy(kept, rows.data, rows.size);
            type->count = rows.size / sizeof(savekit_field);
        } else {
            (void)svk_no_memory(c->result);
            type = NULL;
        }
    }
    svk_buffer_free(plan->env, &rows);
    svk_arena_free(plan->env, &scratch);
    return type;
}

/* ---- Any table ---- */

const savekit_type *svk_admit_type(svk_compiler *c, const savekit_type *given) {
    svk_known_type *known = svk_known(c, given);
    if (known) {
        return known->type;
    }
    const svk_plan *base = c->plan->base;
    svk_known_type entry = {.given = given, .type = in_our_sizes(c, given)};
    if (base) {
        entry.node = svk_plan_find_type(base, given);
        entry.names = svk_plan_find_names(base, given);
    }
    if (entry.type && is_continued(entry.type)) {
        entry.type = join_parts(c, entry.type);
    }
    if (entry.type && !svk_buffer_append(c->plan->env, &c->known, &entry, sizeof entry)) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    return entry.type;
}
