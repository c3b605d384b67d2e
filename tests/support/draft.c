#include "support/draft.h"

#include "support/fixed_types.h"

#include <stdio.h>
#include <string.h>

/* The most values that one row holds inline, which keeps nested arrays from exploding. */
enum { WEIGHT_MAX = 60 };

static const size_t widths[] = {1, 2, 4, 8};

draft_text draft_new_key(table_draft *draft, random_source *random) {
    static const char *const stems[] = {"k", "k", "k", "key_", "two words ", "cl\xC3\xA9", "\"\\"};
    draft_text key;
    (void)snprintf(key.text, sizeof key.text, "%s%u", RANDOM_PICK(random, stems),
                   ++draft->last_key);
    return key;
}

draft_name draft_new_name(table_draft *draft, random_source *random, const draft_type *type) {
    draft_name name = {.name = draft_new_key(draft, random)};
    for (bool taken = true; taken;) {
        if (type->form == SAVEKIT_FORM_FLAGS) {
            name.value = UINT64_C(1) << random_below(random, 8 * type->width);
        } else if (type == &draft->types[DRAFT_PLAIN_ENUM]) {
            name.value = name.value % DRAFT_NAMES_MAX;
        } else {
            name.value = (uint64_t)random_below(random, 200) - 100;
        }
        taken = false;
        for (size_t i = 0; i < type->count; i++) {
            taken |= type->names[i].value == name.value;
        }
        name.value += taken;
    }
    return name;
}

static size_t inline_count(const draft_row *row) {
    size_t count = 1;
    for (size_t i = 0; i < 4 && row->dimensions[i]; i++) {
        count *= row->dimensions[i];
    }
    return count;
}

static bool is_inline(int shape) {
    return shape == SAVEKIT_SHAPE_ONE || shape == SAVEKIT_SHAPE_FIXED ||
           shape == SAVEKIT_SHAPE_BOUNDED || shape == SAVEKIT_SHAPE_BOUNDED_MAP ||
           shape == SAVEKIT_SHAPE_FLAGGED || shape == SAVEKIT_SHAPE_POOL;
}

static size_t weight_of(const table_draft *draft, const draft_row *row) {
    size_t weight = 1;
    if (row->kind == SAVEKIT_KIND_TYPE && is_inline(row->shape) &&
        row->type >= DRAFT_FIRST_RECORD) {
        const draft_type *type = &draft->types[row->type];
        for (size_t i = 0; i < type->count; i++) {
            weight += weight_of(draft, &type->rows[i]);
        }
    }
    return weight * inline_count(row);
}

static bool is_optional(int shape) {
    return shape == SAVEKIT_SHAPE_FLAGGED || shape == SAVEKIT_SHAPE_POINTER;
}

static bool element_can_be_null(const table_draft *draft, const draft_row *row) {
    if (row->kind != SAVEKIT_KIND_TYPE) {
        return row->kind == SAVEKIT_KIND_STRING || row->kind == SAVEKIT_KIND_TEXT ||
               row->kind == SAVEKIT_KIND_REF;
    }
    const draft_type *type = &draft->types[row->type];
    if (type->form == SAVEKIT_FORM_WRAPPER) {
        return is_optional(type->rows[0].shape) ||
               (type->rows[0].shape == SAVEKIT_SHAPE_ONE && element_can_be_null(draft, type->rows));
    }
    return type->form == SAVEKIT_FORM_CONSTANTS || type->form == SAVEKIT_FORM_FUNCTIONS;
}

static bool has_id(const draft_type *type) {
    for (size_t i = 0; type->form == SAVEKIT_FORM_STRUCT && i < type->count; i++) {
        if (type->rows[i].is_id) {
            return true;
        }
    }
    return false;
}

static bool shape_suits(const table_draft *draft, size_t owner, const draft_row *row) {
    const draft_type *type = row->kind == SAVEKIT_KIND_TYPE ? &draft->types[row->type] : NULL;
    if (type && row->type >= owner && is_inline(row->shape)) {
        return false;
    }
    if (type && draft_varies_in_size(type)) {
        return row->shape == SAVEKIT_SHAPE_POINTER || draft_is_linked(row);
    }
    switch (row->shape) {
    case SAVEKIT_SHAPE_BITS:
        return row->kind <= SAVEKIT_KIND_UINT || type;
    case SAVEKIT_SHAPE_POOL:
        return type && draft_can_be_slot(type);
    case SAVEKIT_SHAPE_ONE:
        return row->kind != SAVEKIT_KIND_BYTE;
    case SAVEKIT_SHAPE_FIXED:
        return row->kind != SAVEKIT_KIND_REF;
    case SAVEKIT_SHAPE_BOUNDED_MAP:
    case SAVEKIT_SHAPE_HEAP_MAP:
        return type && type->rows[0].is_map_key;
    case SAVEKIT_SHAPE_LINKED:
    case SAVEKIT_SHAPE_DOUBLY_LINKED:
        return type && type->form == SAVEKIT_FORM_STRUCT;
    case SAVEKIT_SHAPE_FLAGGED:
    case SAVEKIT_SHAPE_POINTER:
        return row->kind != SAVEKIT_KIND_BYTE && !element_can_be_null(draft, row);
    default:
        return true;
    }
}

static void tidy_options(const draft_type *owner, draft_row *row) {
    bool is_number = row->kind >= SAVEKIT_KIND_INT && row->kind <= SAVEKIT_KIND_REAL;
    bool is_special = row->is_id || row->is_tag || row->is_map_key || row->is_mark;
    bool is_keyed = owner->form == SAVEKIT_FORM_STRUCT && !is_special;
    row->has_range &= is_number && !is_special;
    row->clamp &= row->has_range;
    row->has_default &= row->kind <= SAVEKIT_KIND_TEXT && !is_special &&
                        (row->shape <= SAVEKIT_SHAPE_FIXED || is_optional(row->shape) ||
                         row->shape == SAVEKIT_SHAPE_BITS);
    row->required &= is_keyed && !row->has_default;
    row->omit_empty &= is_keyed && !row->has_default && !row->has_range && !row->required &&
                       row->shape != SAVEKIT_SHAPE_FIXED &&
                       (row->kind != SAVEKIT_KIND_TYPE || row->shape != SAVEKIT_SHAPE_ONE);
    row->has_capacity &= row->shape == SAVEKIT_SHAPE_HEAP || row->shape == SAVEKIT_SHAPE_HEAP_MAP ||
                         row->shape == SAVEKIT_SHAPE_TABLE ||
                         row->shape == SAVEKIT_SHAPE_GAMES_POOL;
    row->summary &= row->kind <= SAVEKIT_KIND_TEXT && !row->variants && !is_special;
    if (row->kind == SAVEKIT_KIND_UINT && row->low < 0) {
        row->low = 0;
    }
    row->initial = row->initial < row->low ? row->low : row->initial;
    row->initial = row->initial > row->high ? row->high : row->initial;
}

void draft_tidy_row(const table_draft *draft, size_t owner, draft_row *row) {
    if (!shape_suits(draft, owner, row)) {
        bool varies =
            row->kind == SAVEKIT_KIND_TYPE && draft_varies_in_size(&draft->types[row->type]);
        row->shape = varies ? SAVEKIT_SHAPE_LINKED : SAVEKIT_SHAPE_HEAP;
    }
    bool is_array =
        is_inline(row->shape) && row->shape != SAVEKIT_SHAPE_ONE && !is_optional(row->shape);
    bool is_grid = row->shape == SAVEKIT_SHAPE_FIXED && row->kind != SAVEKIT_KIND_BYTE;
    for (size_t i = 0; i < 4; i++) {
        row->dimensions[i] = (i ? is_grid : is_array) ? row->dimensions[i] : 0;
    }
    row->dimensions[0] += is_array && !row->dimensions[0];
    if (row->kind == SAVEKIT_KIND_REAL && row->width != sizeof(double)) {
        row->width = sizeof(float);
    }
    draft_tidy_adopted(draft, owner, row);
    tidy_options(&draft->types[owner], row);
}

void draft_pick_options(draft_row *row, random_source *random) {
    row->has_default = random_one_in(random, 4);
    row->has_range = random_one_in(random, 5);
    row->clamp = random_one_in(random, 3);
    row->required = random_one_in(random, 10);
    row->omit_empty = random_one_in(random, 4);
    row->low = (int)random_below(random, 40) - 30;
    row->high = 10 + (int)random_below(random, 90);
    row->initial = (int)random_below(random, 20);
}

static void pick_element(const table_draft *draft, random_source *random, size_t owner,
                         draft_row *row) {
    static const int kinds[] = {
        SAVEKIT_KIND_BOOL, SAVEKIT_KIND_INT,   SAVEKIT_KIND_INT,    SAVEKIT_KIND_UINT,
        SAVEKIT_KIND_REAL, SAVEKIT_KIND_CHARS, SAVEKIT_KIND_STRING, SAVEKIT_KIND_TEXT,
        SAVEKIT_KIND_REAL, SAVEKIT_KIND_BYTE,  SAVEKIT_KIND_REF,    SAVEKIT_KIND_REF,
        SAVEKIT_KIND_TYPE, SAVEKIT_KIND_TYPE,  SAVEKIT_KIND_TYPE,   SAVEKIT_KIND_TYPE};
    row->kind = RANDOM_PICK(random, kinds);
    row->width = RANDOM_PICK(random, widths);
    /* Any type but the root; among later types, only a struct. */
    row->type = random_below(random, draft->count - 1);
    if (random_one_in(random, 2)) {
        row->type =
            DRAFT_FIRST_RECORD + random_below(random, draft->count - 1 - DRAFT_FIRST_RECORD);
    }
    const draft_type *type = &draft->types[row->type];
    if (row->kind == SAVEKIT_KIND_CHARS) {
        row->width = 1 + random_below(random, 20);
    } else if (row->kind == SAVEKIT_KIND_REF && !has_id(type)) {
        row->kind = SAVEKIT_KIND_TYPE;
    }
    if (row->type >= owner && type->form != SAVEKIT_FORM_STRUCT &&
        type->form != SAVEKIT_FORM_CASES) {
        row->type = random_below(random, owner);
    }
}

draft_row draft_new_row(table_draft *draft, random_source *random, size_t owner) {
    static const int shapes[] = {SAVEKIT_SHAPE_FIXED,   SAVEKIT_SHAPE_BOUNDED,
                                 SAVEKIT_SHAPE_HEAP,    SAVEKIT_SHAPE_LINKED,
                                 SAVEKIT_SHAPE_FLAGGED, SAVEKIT_SHAPE_POINTER};
    draft_row row = {.key = draft_new_key(draft, random)};
    pick_element(draft, random, owner, &row);
    row.shape = random_one_in(random, 2) ? SAVEKIT_SHAPE_ONE : RANDOM_PICK(random, shapes);
    if (row.kind == SAVEKIT_KIND_TYPE && draft->types[row.type].rows[0].is_map_key) {
        row.shape = random_one_in(random, 3) ? SAVEKIT_SHAPE_BOUNDED_MAP : SAVEKIT_SHAPE_HEAP_MAP;
    }
    size_t rank = random_one_in(random, 3) ? 1 + random_below(random, 4) : 1;
    for (size_t i = 0; i < rank; i++) {
        row.dimensions[i] = 1 + random_below(random, rank > 1 ? 3 : 6);
    }
    row.count_width = RANDOM_PICK(random, widths);
    row.signed_count = random_one_in(random, 2);
    row.has_capacity = random_one_in(random, 4);
    row.summary = owner == draft->count - 1 && random_one_in(random, 4);
    draft_pick_options(&row, random);
    draft_adopt_row(draft, random, &row);
    draft_tidy_row(draft, owner, &row);
    if (weight_of(draft, &row) > WEIGHT_MAX) {
        row.shape = SAVEKIT_SHAPE_HEAP;
        draft_tidy_row(draft, owner, &row);
    }
    return row;
}

/* A single number or text that is wide enough to be unique. */
static draft_row new_unique_row(table_draft *draft, random_source *random) {
    static const int kinds[] = {SAVEKIT_KIND_INT, SAVEKIT_KIND_UINT, SAVEKIT_KIND_CHARS,
                                SAVEKIT_KIND_STRING, SAVEKIT_KIND_TEXT};
    draft_row row = {.key = draft_new_key(draft, random)};
    row.kind = RANDOM_PICK(random, kinds);
    row.width = row.kind == SAVEKIT_KIND_CHARS || random_one_in(random, 2) ? 8 : 4;
    return row;
}

static void add_names(table_draft *draft, random_source *random, int form) {
    draft_type *type = &draft->types[draft->count++];
    type->form = form;
    type->width = RANDOM_PICK(random, widths);
    for (size_t wanted = DRAFT_VARIANTS + random_below(random, 4); type->count < wanted;) {
        draft_name name = draft_new_name(draft, random, type);
        type->names[type->count++] = name;
    }
}

/* Settles a record's form, and its id or key, which other types must know before their rows. */
static void start_record(table_draft *draft, random_source *random, bool is_entry) {
    static const int forms[] = {SAVEKIT_FORM_STRUCT, SAVEKIT_FORM_TUPLE, SAVEKIT_FORM_STRUCT,
                                SAVEKIT_FORM_STRUCT, SAVEKIT_FORM_WRAPPER};
    draft_type *type = &draft->types[draft->count++];
    type->form = forms[random_below(random, is_entry ? 2 : COUNT_OF(forms))];
    if (is_entry || (type->form == SAVEKIT_FORM_STRUCT && random_one_in(random, 2))) {
        draft_row *row = &type->rows[type->count++];
        *row = new_unique_row(draft, random);
        row->is_map_key = is_entry;
        row->is_id = !is_entry;
        if (is_entry && random_one_in(random, 4)) {
            row->kind = SAVEKIT_KIND_TYPE;
            row->type = random_below(random, DRAFT_FLAG_SET);
        }
    }
}

static void add_variants(table_draft *draft, random_source *random, size_t owner) {
    draft_type *type = &draft->types[owner];
    draft_row *tag = &type->rows[type->count++];
    *tag = (draft_row){.key = draft_new_key(draft, random), .is_tag = true};
    tag->kind = random_one_in(random, 3) ? SAVEKIT_KIND_INT : SAVEKIT_KIND_TYPE;
    tag->width = RANDOM_PICK(random, widths);
    tag->type = random_below(random, DRAFT_FLAG_SET);
    const draft_row *previous = NULL;
    for (size_t left = 1 + random_below(random, 4); left; left--) {
        draft_row row = draft_new_row(draft, random, owner);
        row.variants = 1 + (unsigned)random_below(random, (1U << DRAFT_VARIANTS) - 2);
        row.summary = false;
        draft_tidy_row(draft, owner, &row);
        bool shares_key = previous && !(previous->variants & row.variants);
        row.key = shares_key ? previous->key : row.key;
        type->rows[type->count] = row;
        previous = shares_key ? NULL : &type->rows[type->count];
        type->count++;
    }
}

static void add_row(draft_type *type, draft_row row) {
    type->rows[type->count++] = row;
}

static void finish_record(table_draft *draft, random_source *random, size_t owner) {
    draft_type *type = &draft->types[owner];
    if (type->form == SAVEKIT_FORM_CASES) {
        return;
    }
    bool is_entry = type->rows[0].is_map_key;
    bool is_struct = type->form == SAVEKIT_FORM_STRUCT;
    bool takes_one = type->form == SAVEKIT_FORM_WRAPPER || (is_entry && !is_struct);
    if (is_struct && random_one_in(random, 3)) {
        add_variants(draft, random, owner);
    }
    for (size_t left = takes_one ? 1 : 1 + random_below(random, 5); left; left--) {
        add_row(type, draft_new_row(draft, random, owner));
    }
    if (type->is_flexible) {
        draft_row row = draft_new_row(draft, random, owner);
        draft_make_flexible(draft, owner, random, &row);
        add_row(type, row);
    }
    if (is_struct && random_one_in(random, 6) && !(draft->shapes & DRAFT_NUMBERED)) {
        add_row(type, (draft_row){.key = {"extras"}, .kind = SAVEKIT_KIND_EXTRAS});
    }
}

/* The root holds a list of each record type, so that all are used and references have targets. */
static void add_root_lists(table_draft *draft, random_source *random) {
    draft_type *root = &draft->types[draft->count - 1];
    bool has_table = false;
    for (size_t i = DRAFT_FIRST_RECORD; i + 1 < draft->count; i++) {
        const draft_row *first = draft->types[i].rows;
        draft_row row = {.key = draft_new_key(draft, random), .kind = SAVEKIT_KIND_TYPE, .type = i};
        row.count_width = 4;
        row.shape = first->is_map_key ? SAVEKIT_SHAPE_HEAP_MAP : SAVEKIT_SHAPE_HEAP;
        if (first->is_id && !has_table && random_one_in(random, 3)) {
            row.shape = SAVEKIT_SHAPE_TABLE;
            has_table = true;
        }
        row.is_root_list = true;
        draft_adopt_root_list(draft, random, &row);
        draft_tidy_row(draft, draft->count - 1, &row);
        add_row(root, row);
    }
    if (random_one_in(random, 4)) {
        add_row(root, (draft_row){.key = {"areas"}, .kind = SAVEKIT_KIND_AREAS});
    }
}

void draft_make_with(table_draft *draft, random_source *random, size_t size, unsigned shapes) {
    const savekit_type *fixed[] = {savekit_type_Colour(), savekit_type_Trail(),
                                   savekit_type_SpeciesPointer(), savekit_type_Behaviour()};
    memset(draft, 0, sizeof *draft);
    draft->shapes = shapes;
    add_names(draft, random, SAVEKIT_FORM_ENUM);
    add_names(draft, random, SAVEKIT_FORM_ENUM);
    add_names(draft, random, SAVEKIT_FORM_FLAGS);
    if (shapes & DRAFT_NAMES && random_one_in(random, 2)) {
        draft->types[DRAFT_FLAG_SET] = (draft_type){SAVEKIT_FORM_FLAGS, savekit_type_Badges()};
        fixed[2] = savekit_type_PosePointer();
    }
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        draft->types[draft->count].fixed = fixed[i];
        draft->types[draft->count++].form = fixed[i]->form;
    }
    for (size_t i = 0; i < size; i++) {
        start_record(draft, random, false);
        if (random_one_in(random, 3)) {
            start_record(draft, random, true);
        }
    }
    draft_adopt_types(draft, random);
    draft->types[draft->count++].form = SAVEKIT_FORM_STRUCT;
    for (size_t i = DRAFT_FIRST_RECORD; i < draft->count; i++) {
        finish_record(draft, random, i);
    }
    add_root_lists(draft, random);
}

/* What tests/contract cannot take:
 * - It compares states across a change, and state_tree names a struct with no id by its position.
 * - It loads the schema check's samples into a state whose game-owned arrays have a count of their
 * own.
 * - Cases that hold each other make it several times slower. */
void draft_make(table_draft *draft, random_source *random, size_t size) {
    unsigned unfit = DRAFT_NUMBERED | DRAFT_CASES | DRAFT_GAMES_ARRAYS;
    draft_make_with(draft, random, size, DRAFT_ALL_SHAPES & ~unfit);
}
