/* Drafting the shapes of docs/adopting.md. */
#include "support/draft.h"

enum { CASES_MAX = 4 };

static bool wants(const table_draft *draft, unsigned shapes, random_source *random, size_t odds) {
    return draft->shapes & shapes && random_one_in(random, odds);
}

static bool is_record(const draft_type *type) {
    return type->form == SAVEKIT_FORM_STRUCT || type->form == SAVEKIT_FORM_TUPLE;
}

bool draft_varies_in_size(const draft_type *type) {
    return type->form == SAVEKIT_FORM_CASES || type->is_flexible;
}

bool draft_is_linked(const draft_row *row) {
    return row->shape == SAVEKIT_SHAPE_LINKED || row->shape == SAVEKIT_SHAPE_DOUBLY_LINKED;
}

static bool points_home(const draft_row *row) {
    return row->links.has_sentinel || (row->links.has_tail && row->links.tail_is_to_next) ||
           (row->shape == SAVEKIT_SHAPE_DOUBLY_LINKED && row->links.previous_is_to_next);
}

bool draft_has_way_home(const table_draft *draft) {
    for (const draft_type *type = draft->types; type < draft->types + draft->count; type++) {
        for (size_t i = 0; i < type->count; i++) {
            if (points_home(&type->rows[i])) {
                return true;
            }
        }
    }
    return false;
}

bool draft_can_be_slot(const draft_type *type) {
    return is_record(type) && !type->is_flexible;
}

/* ---- Types ---- */

static void add_mark(table_draft *draft, random_source *random, draft_type *type) {
    draft_row mark = {.key = draft_new_key(draft, random), .kind = SAVEKIT_KIND_INT, .width = 1};
    mark.is_mark = true;
    type->rows[type->count++] = mark;
    type->has_mark = true;
    type->is_free_if_negative = random_one_in(random, 2);
}

/* The first two cases go by a test if they have a mark. */
static void add_cases(table_draft *draft, random_source *random) {
    draft_type *cases = &draft->types[draft->count];
    for (size_t i = DRAFT_FIRST_RECORD; i < draft->count && cases->count < CASES_MAX; i++) {
        const draft_type *type = &draft->types[i];
        if (is_record(type) && !type->rows[0].is_map_key && !random_one_in(random, 4)) {
            draft_row row = {.key = draft_new_key(draft, random), .kind = SAVEKIT_KIND_TYPE};
            row.type = i;
            row.by_test = type->has_mark && cases->count < 2;
            cases->rows[cases->count++] = row;
        }
    }
    if (!cases->count) {
        return;
    }
    if (random_one_in(random, 2)) {
        cases->rows[cases->count++] = (draft_row){{"unsaved"}, .kind = SAVEKIT_KIND_UNSAVED};
    }
    cases->form = SAVEKIT_FORM_CASES;
    draft->count++;
}

void draft_adopt_types(table_draft *draft, random_source *random) {
    for (size_t i = DRAFT_FIRST_RECORD; i < draft->count; i++) {
        draft_type *type = &draft->types[i];
        if (!is_record(type) || type->rows[0].is_map_key) {
            continue;
        }
        type->is_flexible = wants(draft, DRAFT_FLEXIBLE, random, 5);
        if (wants(draft, DRAFT_MARKS, random, 2)) {
            add_mark(draft, random, type);
        }
    }
    if (wants(draft, DRAFT_CASES, random, 2)) {
        add_cases(draft, random);
    }
}

/* ---- Rows ---- */

void draft_pick_links(draft_row *row, random_source *random) {
    row->shape = random_one_in(random, 2) ? SAVEKIT_SHAPE_LINKED : SAVEKIT_SHAPE_DOUBLY_LINKED;
    row->links = (draft_links){0};
    row->links.is_embedded = random_one_in(random, 3);
    row->links.has_sentinel = random_one_in(random, 4);
    if (row->links.has_sentinel) {
        return;
    }
    row->links.has_tail = random_one_in(random, 2);
    row->links.is_circular = random_one_in(random, 3);
    if (!row->links.is_circular) {
        row->links.tail_is_to_next = random_one_in(random, 2);
        row->links.previous_is_to_next = random_one_in(random, 2);
    }
}

static void pick_pool(draft_row *row, random_source *random) {
    row->has_count = random_one_in(random, 2);
    row->by_test = !random_one_in(random, 3);
    row->flag_is_mark = random_one_in(random, 2);
}

static void pick_reference(const table_draft *draft, random_source *random, draft_row *row) {
    size_t target =
        DRAFT_FIRST_RECORD + random_below(random, draft->count - 1 - DRAFT_FIRST_RECORD);
    const draft_type *type = &draft->types[target];
    bool can_be_numbered = type->form == SAVEKIT_FORM_STRUCT || type->form == SAVEKIT_FORM_CASES;
    if (type->rows[0].is_id || (draft->shapes & DRAFT_NUMBERED && can_be_numbered)) {
        row->kind = SAVEKIT_KIND_REF;
        row->type = target;
        row->is_weak = random_one_in(random, 3);
        row->points_into = random_one_in(random, 4);
    }
}

static void pick_member(random_source *random, draft_row *row) {
    bool is_integer = row->kind == SAVEKIT_KIND_INT || row->kind == SAVEKIT_KIND_UINT;
    row->may_be_full = random_one_in(random, 2);
    row->has_wide_flag = random_one_in(random, 2);
    if (row->shape != SAVEKIT_SHAPE_ONE || random_one_in(random, 2)) {
        return;
    }
    if (is_integer && random_one_in(random, 2)) {
        row->saved_as = SAVEKIT_KIND_BOOL + (int)random_below(random, 3);
    } else if (row->kind <= SAVEKIT_KIND_UINT ||
               (row->kind == SAVEKIT_KIND_TYPE && row->type == DRAFT_PLAIN_ENUM)) {
        row->shape = SAVEKIT_SHAPE_BITS;
        row->bits = 1 + (unsigned)random_below(random, random_one_in(random, 4) ? 63 : 12);
    }
}

void draft_adopt_row(const table_draft *draft, random_source *random, draft_row *row) {
    if (wants(draft, DRAFT_REFERENCES, random, 6)) {
        pick_reference(draft, random, row);
    }
    const draft_type *type = row->kind == SAVEKIT_KIND_TYPE ? &draft->types[row->type] : NULL;
    if (type && type->rows[0].is_map_key) {
        return;
    }
    if (type && draft_varies_in_size(type)) {
        row->shape = random_one_in(random, 2) ? SAVEKIT_SHAPE_POINTER : SAVEKIT_SHAPE_LINKED;
    } else if (type && is_record(type) && wants(draft, DRAFT_POOLS, random, 4)) {
        row->shape = SAVEKIT_SHAPE_POOL;
        pick_pool(row, random);
    } else if (type && type->form == SAVEKIT_FORM_STRUCT && wants(draft, DRAFT_CHAINS, random, 4)) {
        row->shape = SAVEKIT_SHAPE_LINKED;
    } else if (row->kind != SAVEKIT_KIND_BYTE && wants(draft, DRAFT_COUNTS, random, 12)) {
        row->shape = SAVEKIT_SHAPE_ROWS;
    }
    if (draft_is_linked(row) && draft->shapes & DRAFT_CHAINS) {
        draft_pick_links(row, random);
    }
    if (draft->shapes & DRAFT_MEMBERS) {
        pick_member(random, row);
    }
    row->shares_count = wants(draft, DRAFT_COUNTS, random, 2);
    row->skips_unknown = wants(draft, DRAFT_SKIPPING, random, 3);
}

void draft_adopt_root_list(const table_draft *draft, random_source *random, draft_row *row) {
    const draft_type *type = &draft->types[row->type];
    if (row->shape == SAVEKIT_SHAPE_HEAP_MAP) {
        return;
    }
    if (draft_varies_in_size(type) ||
        (type->form == SAVEKIT_FORM_STRUCT && wants(draft, DRAFT_CHAINS, random, 4))) {
        row->shape = SAVEKIT_SHAPE_LINKED;
        if (draft->shapes & DRAFT_CHAINS) {
            draft_pick_links(row, random);
        }
    } else if (row->shape == SAVEKIT_SHAPE_HEAP && wants(draft, DRAFT_GAMES_ARRAYS, random, 3)) {
        bool is_pool = is_record(type) && (type->rows[0].is_id || random_one_in(random, 2));
        row->shape = is_pool ? SAVEKIT_SHAPE_GAMES_POOL : SAVEKIT_SHAPE_TABLE;
        pick_pool(row, random);
        row->has_count = true;
        row->has_capacity = random_one_in(random, 3);
        if (!row->has_capacity && random_one_in(random, 2)) {
            row->slots = random_one_in(random, 4) ? 1100 : 5;
        }
    } else {
        row->shares_count =
            row->shape == SAVEKIT_SHAPE_HEAP && wants(draft, DRAFT_COUNTS, random, 3);
    }
    row->skips_unknown = wants(draft, DRAFT_SKIPPING, random, 3);
}

void draft_make_flexible(const table_draft *draft, size_t owner, random_source *random,
                         draft_row *row) {
    *row = (draft_row){row->key,
                       .kind = row->kind,
                       .shape = SAVEKIT_SHAPE_FLEXIBLE,
                       .width = row->width,
                       .type = row->type,
                       .count_width = row->count_width,
                       .signed_count = row->signed_count,
                       .has_count = true};
    bool is_unfit = row->kind == SAVEKIT_KIND_TYPE &&
                    (row->type >= owner || draft_varies_in_size(&draft->types[row->type]));
    if (is_unfit || random_one_in(random, 5)) {
        row->kind = SAVEKIT_KIND_STRING;
        row->has_count = false;
    }
}

/* ---- Tidying ---- */

static void tidy_number(draft_row *row) {
    bool is_integer = row->kind == SAVEKIT_KIND_INT || row->kind == SAVEKIT_KIND_UINT;
    if (!is_integer || row->shape != SAVEKIT_SHAPE_ONE) {
        row->saved_as = 0;
    }
    if (row->shape != SAVEKIT_SHAPE_BITS) {
        row->bits = 0;
    } else if (!is_integer) {
        row->bits = row->kind == SAVEKIT_KIND_BOOL ? 1 : 3;
    }
    bool is_narrow = row->saved_as || (row->bits && row->bits < 8);
    row->has_range &= !is_narrow;
    row->has_default &= !is_narrow;
}

/* savekit_open refuses SAVEKIT_OMIT_EMPTY on a row that needs an adapter. A weak reference can have
 * it, but JSON then writes a stale one as null, and the formats' trees differ. */
static bool can_be_omitted(const table_draft *draft, const draft_row *row) {
    const draft_links *links = &row->links;
    if (draft_is_linked(row)) {
        return !draft_varies_in_size(&draft->types[row->type]) && !links->is_embedded &&
               !links->has_sentinel && !links->is_circular && !links->has_tail &&
               !links->previous_is_to_next;
    }
    return row->shape < SAVEKIT_SHAPE_BITS && !row->shares_count && !row->is_weak &&
           row->saved_as != SAVEKIT_KIND_BOOL;
}

void draft_tidy_adopted(const table_draft *draft, size_t owner, draft_row *row) {
    bool is_counted = row->shape == SAVEKIT_SHAPE_BOUNDED || row->shape == SAVEKIT_SHAPE_HEAP;
    bool is_map = row->shape == SAVEKIT_SHAPE_BOUNDED_MAP || row->shape == SAVEKIT_SHAPE_HEAP_MAP;
    tidy_number(row);
    row->may_be_full &= row->kind == SAVEKIT_KIND_CHARS;
    row->is_weak &= row->kind == SAVEKIT_KIND_REF;
    row->points_into &= row->kind == SAVEKIT_KIND_REF;
    row->shares_count &= (is_counted || row->shape == SAVEKIT_SHAPE_ROWS) && !row->variants &&
                         draft->types[owner].form != SAVEKIT_FORM_WRAPPER;
    row->has_capacity &= !row->shares_count;
    row->skips_unknown &= (is_counted || is_map || draft_is_linked(row)) && !row->shares_count &&
                          row->kind == SAVEKIT_KIND_TYPE && !row->variants;
    row->omit_empty &= can_be_omitted(draft, row);
    if (!draft_is_linked(row)) {
        row->links = (draft_links){0};
    }
}
