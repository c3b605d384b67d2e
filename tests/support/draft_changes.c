#include "support/draft.h"

#include <string.h>

/* A change returns what it did, or NULL if it does not suit the chosen type or row. */
typedef struct choice {
    table_draft *draft;
    random_source *random;
    size_t owner;
    draft_type *type;
    size_t position; /* Of a row or a name. */
    draft_row *row;
} choice;

static bool is_ordinary(const draft_row *row) {
    return row->kind <= SAVEKIT_KIND_BYTE && !row->is_id && !row->is_tag && !row->is_map_key &&
           !row->is_mark && row->shape != SAVEKIT_SHAPE_TABLE &&
           row->shape != SAVEKIT_SHAPE_GAMES_POOL && row->shape != SAVEKIT_SHAPE_FLEXIBLE;
}

static bool shares_key(const choice *chosen) {
    size_t count = 0;
    for (size_t i = 0; i < chosen->type->count; i++) {
        count += strcmp(chosen->type->rows[i].key.text, chosen->row->key.text) == 0;
    }
    return count > 1;
}

static bool can_gain_or_lose_rows(const draft_type *type) {
    return type->form == SAVEKIT_FORM_STRUCT ||
           (type->form == SAVEKIT_FORM_TUPLE && !type->rows[0].is_map_key);
}

static const char *add_field(const choice *chosen) {
    draft_type *type = chosen->type;
    if (!can_gain_or_lose_rows(type) || type->count == DRAFT_ROWS_MAX) {
        return NULL;
    }
    draft_row row = draft_new_row(chosen->draft, chosen->random, chosen->owner);
    size_t at = type->form == SAVEKIT_FORM_TUPLE ? type->count : chosen->position + 1;
    memmove(&type->rows[at + 1], &type->rows[at], (type->count++ - at) * sizeof row);
    type->rows[at] = row;
    return "added a field";
}

/* Whether the row is the root's list of a type, which references may need. */
static bool holds_targets(const choice *chosen) {
    if (chosen->row->is_root_list && chosen->draft->shapes & DRAFT_NUMBERED) {
        return true;
    }
    return chosen->owner + 1 == chosen->draft->count && chosen->row->kind == SAVEKIT_KIND_TYPE &&
           chosen->draft->types[chosen->row->type].rows[0].is_id;
}

static const char *remove_field(const choice *chosen) {
    draft_type *type = chosen->type;
    draft_row *row = chosen->row;
    size_t ordinary = 0;
    for (size_t i = 0; i < type->count; i++) {
        ordinary += is_ordinary(&type->rows[i]);
    }
    if (!can_gain_or_lose_rows(type) || !is_ordinary(row) || ordinary < 2 || shares_key(chosen) ||
        holds_targets(chosen)) {
        return NULL;
    }
    if (type->form == SAVEKIT_FORM_STRUCT && !random_one_in(chosen->random, 5)) {
        *row = (draft_row){.key = row->key, .kind = SAVEKIT_KIND_DROPPED};
        return "dropped a field";
    }
    memmove(row, row + 1, (--type->count - chosen->position) * sizeof *row);
    return "removed a field without a trace";
}

static const char *rename_field(const choice *chosen) {
    draft_row *row = chosen->row;
    if (chosen->type->form != SAVEKIT_FORM_STRUCT || row->kind > SAVEKIT_KIND_BYTE ||
        row->former_key.text[0] || shares_key(chosen)) {
        return NULL;
    }
    /* A test goes by the mark, so without that the game could not tell what a node owns. */
    bool noted = !random_one_in(chosen->random, 5) || row->is_mark;
    row->former_key = noted ? row->key : row->former_key;
    row->key = draft_new_key(chosen->draft, chosen->random);
    return noted ? "renamed a field" : "renamed a field without a trace";
}

static const char *swap_fields(const choice *chosen) {
    draft_row *row = chosen->row;
    if (chosen->position + 1 == chosen->type->count || !is_ordinary(row) || !is_ordinary(row + 1)) {
        return NULL;
    }
    draft_row first = row[0];
    row[0] = row[1];
    row[1] = first;
    return "swapped two fields";
}

static const char *change_width(const choice *chosen) {
    draft_row *row = chosen->row;
    if (row->kind < SAVEKIT_KIND_INT || row->kind > SAVEKIT_KIND_CHARS || row->is_mark) {
        return NULL;
    }
    bool narrows = is_ordinary(row) && row->width > 1 && random_one_in(chosen->random, 4);
    if (!narrows && row->kind != SAVEKIT_KIND_CHARS && row->width == 8) {
        return NULL;
    }
    row->width = narrows ? row->width / 2 : row->width * 2;
    return narrows ? "narrowed a field" : "widened a field";
}

static const char *change_kind(const choice *chosen) {
    draft_row *row = chosen->row;
    if (!is_ordinary(row) || row->kind > SAVEKIT_KIND_TEXT) {
        return NULL;
    }
    int first = row->kind >= SAVEKIT_KIND_CHARS ? SAVEKIT_KIND_CHARS : SAVEKIT_KIND_INT;
    int kind = first + (int)random_below(chosen->random, 3);
    if (random_one_in(chosen->random, 8)) {
        kind = SAVEKIT_KIND_BOOL + (int)random_below(chosen->random, SAVEKIT_KIND_TEXT);
    }
    /* An optional elsewhere may rely on a wrapper's never being null. */
    if (kind == row->kind ||
        (chosen->type->form == SAVEKIT_FORM_WRAPPER && kind > SAVEKIT_KIND_CHARS)) {
        return NULL;
    }
    row->width = row->kind == SAVEKIT_KIND_CHARS || kind == SAVEKIT_KIND_CHARS ? 8 : row->width;
    row->kind = kind;
    return "changed a field's kind";
}

static const char *change_shape(const choice *chosen) {
    static const int singles[] = {SAVEKIT_SHAPE_ONE, SAVEKIT_SHAPE_FLAGGED, SAVEKIT_SHAPE_POINTER};
    static const int lists[] = {SAVEKIT_SHAPE_FIXED, SAVEKIT_SHAPE_BOUNDED, SAVEKIT_SHAPE_HEAP,
                                SAVEKIT_SHAPE_LINKED};
    draft_row *row = chosen->row;
    if (!is_ordinary(row) || chosen->type->form == SAVEKIT_FORM_WRAPPER) {
        return NULL;
    }
    if (row->shape == SAVEKIT_SHAPE_POOL) {
        row->has_count = !row->has_count;
    } else if (row->shape == SAVEKIT_SHAPE_ROWS ||
               (row->shares_count && random_one_in(chosen->random, 2))) {
        row->shares_count = !row->shares_count;
    } else if (draft_is_linked(row) && chosen->draft->shapes & DRAFT_CHAINS &&
               random_one_in(chosen->random, 2)) {
        draft_pick_links(row, chosen->random);
    } else if (row->shape == SAVEKIT_SHAPE_BOUNDED_MAP || row->shape == SAVEKIT_SHAPE_HEAP_MAP) {
        row->shape = SAVEKIT_SHAPE_BOUNDED_MAP + SAVEKIT_SHAPE_HEAP_MAP - row->shape;
    } else if (row->shape == SAVEKIT_SHAPE_ONE ||
               (row->shape >= SAVEKIT_SHAPE_FLAGGED && !draft_is_linked(row))) {
        row->shape = RANDOM_PICK(chosen->random, singles);
    } else {
        row->shape = RANDOM_PICK(chosen->random, lists);
    }
    return "changed how a field is held";
}

static const char *change_capacity(const choice *chosen) {
    size_t *length = &chosen->row->dimensions[0];
    if (!*length) {
        return NULL;
    }
    bool shrinks = *length > 1 && random_one_in(chosen->random, 3);
    *length = shrinks ? *length - 1 : *length + 2;
    return shrinks ? "shortened an array" : "lengthened an array";
}

static const char *change_options(const choice *chosen) {
    if (!is_ordinary(chosen->row)) {
        return NULL;
    }
    draft_pick_options(chosen->row, chosen->random);
    return "changed a field's default, range or need";
}

static const char *change_variants(const choice *chosen) {
    if (!chosen->row->variants || shares_key(chosen)) {
        return NULL;
    }
    chosen->row->variants = 1 + (unsigned)random_below(chosen->random, (1U << DRAFT_VARIANTS) - 2);
    return "moved a field between variants";
}

static const char *change_names(const choice *chosen) {
    draft_type *type = chosen->type;
    draft_name *name = &type->names[chosen->position];
    switch (random_below(chosen->random, 6)) {
    case 0:
        if (type->count == DRAFT_NAMES_MAX) {
            return NULL;
        }
        type->names[type->count] = draft_new_name(chosen->draft, chosen->random, type);
        type->count++;
        return "added a name";
    case 1:
        if (type->count == DRAFT_VARIANTS) {
            return NULL;
        }
        type->count--;
        return "removed a name";
    case 2:
        name->former_name = name->former_name.text[0] ? name->former_name : name->name;
        name->name = draft_new_key(chosen->draft, chosen->random);
        return "renamed a name";
    case 3:
        type->rotation++;
        return "reordered names";
    case 4:
        type->width = sizeof(uint64_t);
        return "widened an enum or a set of flags";
    default: {
        uint64_t value = name->value;
        name->value = type->names[0].value;
        type->names[0].value = value;
        return "renumbered names";
    }
    }
}

static const char *change_case(const choice *chosen) {
    draft_row *row = chosen->row;
    if (row->kind == SAVEKIT_KIND_UNSAVED || row->former_key.text[0]) {
        return NULL;
    }
    bool noted = !random_one_in(chosen->random, 3);
    row->former_key = noted ? row->key : row->former_key;
    row->key = draft_new_key(chosen->draft, chosen->random);
    chosen->type->names[chosen->position] = (draft_name){row->key, row->former_key};
    return noted ? "renamed a case" : "renamed a case without a trace";
}

const char *draft_change(table_draft *draft, random_source *random) {
    static const char *(*const changes[])(const choice *) = {
        add_field,    remove_field,    rename_field,   swap_fields,     change_width,
        change_shape, change_capacity, change_options, change_variants, change_kind};
    const char *done = NULL;
    while (!done) {
        choice chosen = {.draft = draft, .random = random};
        chosen.owner = random_below(random, draft->count);
        chosen.type = &draft->types[chosen.owner];
        chosen.position = random_below(random, chosen.type->count);
        chosen.row = &chosen.type->rows[chosen.position];
        if (chosen.type->form <= SAVEKIT_FORM_WRAPPER) {
            done = RANDOM_PICK(random, changes)(&chosen);
            for (size_t i = 0; i < chosen.type->count; i++) {
                draft_tidy_row(draft, chosen.owner, &chosen.type->rows[i]);
            }
        } else if (chosen.type->form == SAVEKIT_FORM_CASES) {
            done = change_case(&chosen);
        } else if (!chosen.type->fixed && random_one_in(random, 3)) {
            done = change_names(&chosen);
        }
    }
    return done;
}
