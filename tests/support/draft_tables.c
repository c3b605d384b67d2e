#include "support/allocator.h"
#include "support/draft.h"
#include "support/draft_head.h"

#include <stdio.h>

/* Places members as a compiler would, with the variants of a union on top of one another. */
typedef struct layout {
    size_t ends[DRAFT_VARIANTS];
    size_t alignment;
    savekit_companion shared_count, shared_width; /* Of size 0 until a row needs them. */
    size_t last_word, bits_left;                  /* Where the next bit-field may go. */
} layout;

typedef struct builder {
    draft_tables *tables;
    size_t alignments[DRAFT_TYPES_MAX];
    size_t next_offsets[DRAFT_TYPES_MAX];
} builder;

static size_t place(layout *record, unsigned variants, size_t size, size_t alignment) {
    size_t offset = 0;
    for (unsigned i = 0; i < DRAFT_VARIANTS; i++) {
        if ((!variants || variants >> i & 1) && record->ends[i] > offset) {
            offset = record->ends[i];
        }
    }
    offset = (offset + alignment - 1) / alignment * alignment;
    for (unsigned i = 0; i < DRAFT_VARIANTS; i++) {
        if (!variants || variants >> i & 1) {
            record->ends[i] = offset + size;
        }
    }
    record->alignment = alignment > record->alignment ? alignment : record->alignment;
    return offset;
}

static const savekit_type *type_at(const draft_tables *tables, size_t position) {
    const savekit_type *fixed = tables->draft.types[position].fixed;
    return fixed ? fixed : &tables->types[position];
}

static size_t element_size(const draft_tables *tables, const draft_row *row) {
    if (row->shape == SAVEKIT_SHAPE_FLEXIBLE && !row->has_count) {
        return 1;
    }
    switch (row->kind) {
    case SAVEKIT_KIND_BOOL:
    case SAVEKIT_KIND_BYTE:
        return 1;
    case SAVEKIT_KIND_INT:
    case SAVEKIT_KIND_UINT:
    case SAVEKIT_KIND_REAL:
    case SAVEKIT_KIND_CHARS:
        return row->width;
    case SAVEKIT_KIND_TYPE:
        return type_at(tables, row->type)->size;
    case SAVEKIT_KIND_DROPPED:
        return 0;
    default:
        return sizeof(void *);
    }
}

static savekit_option *add_option(savekit_field *field, int id) {
    savekit_option *option = field->options;
    while (option->id) {
        option++;
    }
    option->id = id;
    return option;
}

static void add_number_option(savekit_field *field, int id, int value) {
    savekit_option *option = add_option(field, id);
    option->kind = SAVEKIT_KIND_INT;
    option->bits = (uint64_t)value;
    option->real = value;
}

static void add_default(savekit_field *field, const draft_row *row) {
    static const char *const texts[] = {"", "a", "Ada"};
    if (row->kind < SAVEKIT_KIND_CHARS) {
        add_number_option(field, SAVEKIT_OPTION_DEFAULT,
                          row->kind == SAVEKIT_KIND_BOOL ? 1 : row->initial);
        return;
    }
    savekit_option *option = add_option(field, SAVEKIT_OPTION_DEFAULT);
    bool fits = row->kind != SAVEKIT_KIND_CHARS || row->width > 3;
    option->kind = SAVEKIT_KIND_TEXT;
    option->text = texts[fits ? (size_t)row->initial % COUNT_OF(texts) : 0];
}

static void add_options(savekit_field *field, const draft_row *row) {
    const int marks[][2] = {{row->is_id, SAVEKIT_OPTION_ID},
                            {row->required, SAVEKIT_OPTION_REQUIRED},
                            {row->summary, SAVEKIT_OPTION_SUMMARY},
                            {row->omit_empty, SAVEKIT_OPTION_OMIT_EMPTY},
                            {row->clamp, SAVEKIT_OPTION_CLAMP},
                            {row->is_weak, SAVEKIT_OPTION_WEAK},
                            {row->may_be_full, SAVEKIT_OPTION_MAY_BE_FULL},
                            {row->skips_unknown, SAVEKIT_OPTION_SKIP_UNKNOWN},
                            {row->links.has_sentinel, SAVEKIT_OPTION_SENTINEL},
                            {row->links.is_circular, SAVEKIT_OPTION_CIRCULAR}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (marks[i][0]) {
            add_option(field, marks[i][1]);
        }
    }
    if (row->has_default) {
        add_default(field, row);
    }
    if (row->saved_as) {
        *add_option(field, SAVEKIT_OPTION_AS) =
            (savekit_option){SAVEKIT_OPTION_AS, row->saved_as, .bits = 8};
    }
    if (row->slots) {
        add_option(field, SAVEKIT_OPTION_SLOTS)->bits = row->slots;
    }
    if (row->has_range) {
        add_number_option(field, SAVEKIT_OPTION_MIN, row->low);
        add_number_option(field, SAVEKIT_OPTION_MAX, row->high);
    }
    if (row->former_key.text[0]) {
        savekit_option *option = add_option(field, SAVEKIT_OPTION_WAS);
        option->text = row->former_key.text;
        option->bits = 1;
    }
}

static size_t element_alignment(const builder *self, const draft_row *row) {
    if (row->kind == SAVEKIT_KIND_TYPE) {
        return self->alignments[row->type];
    }
    return row->kind == SAVEKIT_KIND_CHARS ? 1 : element_size(self->tables, row);
}

/* Bit-fields share words of 64 bits, and below each is one bit that has no row. As in a table that
 * the macros make, the row has just the bytes that the bit-field touches. */
static void place_bits(layout *record, const draft_row *row, savekit_field *field) {
    const uint16_t one = 1;
    if (row->variants || record->bits_left <= row->bits) {
        record->last_word = place(record, row->variants, 8, 8);
        record->bits_left = 64;
    }
    size_t shift = 64 - record->bits_left + 1;
    size_t low_byte = (shift - 1) / 8;
    size_t high_byte = (shift + row->bits - 1) / 8;
    record->bits_left = row->variants ? 0 : record->bits_left - row->bits - 1;
    field->offset = record->last_word + (*(const char *)&one ? low_byte : 7 - high_byte);
    field->size = high_byte - low_byte + 1;
    field->companion =
        (savekit_companion){shift - 8 * low_byte, row->bits,
                            row->kind == SAVEKIT_KIND_INT ? SAVEKIT_KIND_INT : SAVEKIT_KIND_UINT};
}

/* It is a link if the list's pointers are to links, and otherwise as much as a node's head. */
static void place_sentinel(layout *record, const draft_row *row, savekit_field *field) {
    size_t size = row->links.is_embedded ? sizeof(draft_link) : sizeof(draft_head);
    size_t link = place(record, row->variants, size, sizeof(void *)) + size - sizeof(draft_link);
    field->offset = link + offsetof(draft_link, next);
    field->size = sizeof(void *);
}

static void place_plain_member(const builder *self, layout *record, const draft_row *row,
                               savekit_field *field) {
    size_t alignment = element_alignment(self, row);
    field->size = element_size(self->tables, row);
    for (size_t rank = 4; rank-- > 0;) {
        field->size *= row->dimensions[rank] ? row->dimensions[rank] : 1;
        if (rank && row->dimensions[rank]) {
            field->inner_sizes[rank - 1] = field->size;
        }
    }
    if (!row->dimensions[0] && row->shape != SAVEKIT_SHAPE_ONE &&
        row->shape != SAVEKIT_SHAPE_FLAGGED) {
        field->size = alignment = sizeof(void *);
    }
    field->offset = field->size ? place(record, row->variants, field->size, alignment) : 0;
}

/* A flexible member waits until all the others have their places. */
static void place_member(const builder *self, layout *record, const draft_row *row,
                         savekit_field *field) {
    if (row->is_mark) {
        field->offset = offsetof(draft_head, mark);
        field->size = 1;
    } else if (row->shape == SAVEKIT_SHAPE_BITS) {
        place_bits(record, row, field);
    } else if (row->links.has_sentinel) {
        place_sentinel(record, row, field);
    } else if (row->shape != SAVEKIT_SHAPE_FLEXIBLE) {
        place_plain_member(self, record, row, field);
    }
}

/* `shared` is where the struct's rows keep this member, if they can share it. */
static savekit_companion place_count(layout *record, const draft_row *row,
                                     savekit_companion *shared) {
    bool shares = shared && row->shares_count;
    if (shares && shared->size) {
        return *shared;
    }
    size_t width = row->count_width;
    savekit_companion count = {place(record, row->variants, width, width), width,
                               row->signed_count ? SAVEKIT_KIND_INT : SAVEKIT_KIND_UINT};
    if (shares) {
        *shared = count;
    }
    return count;
}

static void add_member_option(savekit_field *field, int id, savekit_companion member) {
    *add_option(field, id) = (savekit_option){id, member.kind, member.offset, member.size};
}

static void place_companions(layout *record, const draft_row *row, savekit_field *field) {
    bool is_pool = row->shape == SAVEKIT_SHAPE_POOL || row->shape == SAVEKIT_SHAPE_GAMES_POOL;
    if (row->shape == SAVEKIT_SHAPE_FLAGGED && !row->has_wide_flag) {
        field->companion =
            (savekit_companion){place(record, row->variants, 1, 1), 1, SAVEKIT_KIND_BOOL};
    } else if ((row->shape >= SAVEKIT_SHAPE_BOUNDED && row->shape <= SAVEKIT_SHAPE_TABLE) ||
               row->shape == SAVEKIT_SHAPE_FLAGGED || row->shape == SAVEKIT_SHAPE_ROWS ||
               (row->shape == SAVEKIT_SHAPE_FLEXIBLE && row->has_count)) {
        field->companion = place_count(record, row, &record->shared_count);
    }
    if (row->shape == SAVEKIT_SHAPE_ROWS) {
        add_member_option(field, SAVEKIT_OPTION_WIDTH,
                          place_count(record, row, &record->shared_width));
    }
    if (is_pool && row->has_count) {
        add_member_option(field, SAVEKIT_OPTION_COUNT, place_count(record, row, NULL));
    }
    if (row->has_capacity) {
        add_member_option(field, SAVEKIT_OPTION_CAPACITY, place_count(record, row, NULL));
    }
    if (row->links.has_tail) {
        savekit_option *option = add_option(field, SAVEKIT_OPTION_TAIL);
        option->kind = row->links.tail_is_to_next;
        option->offset = place(record, row->variants, sizeof(void *), sizeof(void *));
    }
}

static void add_conditions(const table_draft *draft, const draft_row *tag, size_t tag_offset,
                           const draft_row *row, savekit_field *field) {
    for (unsigned i = 0; i < DRAFT_VARIANTS; i++) {
        if (row->variants >> i & 1) {
            savekit_option *option = add_option(field, SAVEKIT_OPTION_WHEN);
            option->offset = tag_offset;
            option->bits = tag->kind == SAVEKIT_KIND_TYPE ? draft->types[tag->type].names[i].value
                                                          : (uint64_t)i - 1;
        }
    }
}

static bool is_linked(const table_draft *draft, size_t position) {
    for (const draft_type *type = draft->types; type < draft->types + draft->count; type++) {
        for (size_t i = 0; i < type->count; i++) {
            if (type->rows[i].shape == SAVEKIT_SHAPE_LINKED && type->rows[i].type == position) {
                return true;
            }
        }
    }
    return false;
}

/* How much of a draft_head a struct begins with. */
static size_t head_size(const table_draft *draft, size_t position) {
    const draft_type *own = &draft->types[position];
    size_t size = own->has_mark || own->is_flexible ? offsetof(draft_head, link) : 0;
    for (const draft_type *type = draft->types; type < draft->types + draft->count; type++) {
        for (const draft_row *row = type->rows; row < type->rows + type->count; row++) {
            if (row->kind != SAVEKIT_KIND_TYPE || row->type != position) {
                continue;
            }
            if (type->form == SAVEKIT_FORM_CASES || row->shape == SAVEKIT_SHAPE_DOUBLY_LINKED ||
                row->links.has_sentinel || row->links.is_embedded) {
                return sizeof(draft_head);
            }
            if (row->shape == SAVEKIT_SHAPE_POOL || row->shape == SAVEKIT_SHAPE_GAMES_POOL) {
                size = offsetof(draft_head, link);
            }
        }
    }
    return size;
}

/* The row of a list with a sentinel must be named for the sentinel's own link. */
static void name_row(const draft_type *owner, const draft_row *row, savekit_field *field) {
    field->name = row->links.has_sentinel ? "sentinel.next" : row->key.text;
    if (row->links.has_sentinel && owner->form != SAVEKIT_FORM_WRAPPER) {
        add_option(field, SAVEKIT_OPTION_KEY)->text = row->key.text;
    }
}

static void build_record(builder *self, size_t position) {
    draft_tables *tables = self->tables;
    const draft_type *type = &tables->draft.types[position];
    layout record = {{0}, 1};
    size_t head = head_size(&tables->draft, position);
    place(&record, 0, head, head ? sizeof(void *) : 1);
    const draft_row *tag = NULL;
    size_t tag_offset = 0;
    for (size_t i = 0; i < type->count; i++) {
        const draft_row *row = &type->rows[i];
        savekit_field *field = &tables->fields[position][i];
        *field = (savekit_field){.kind = row->kind, .shape = row->shape};
        name_row(type, row, field);
        if (row->kind == SAVEKIT_KIND_TYPE || row->kind == SAVEKIT_KIND_REF) {
            field->type = type_at(tables, row->type);
        }
        place_member(self, &record, row, field);
        place_companions(&record, row, field);
        add_options(field, row);
        if (row->is_mark && type->is_free_if_negative) {
            add_number_option(field, SAVEKIT_OPTION_DEFAULT, -1);
        }
        if (row->is_tag) {
            tag = row;
            tag_offset = field->offset;
        } else if (tag) {
            add_conditions(&tables->draft, tag, tag_offset, row, field);
        }
    }
    if (head == sizeof(draft_head)) {
        self->next_offsets[position] = offsetof(draft_head, link.next);
    } else if (is_linked(&tables->draft, position)) {
        self->next_offsets[position] = place(&record, 0, sizeof(void *), sizeof(void *));
    }
    for (size_t i = 0; i < type->count; i++) {
        if (type->rows[i].shape == SAVEKIT_SHAPE_FLEXIBLE) {
            tables->fields[position][i].offset =
                place(&record, 0, 0, element_alignment(self, &type->rows[i]));
        }
    }
    size_t size = place(&record, 0, 0, record.alignment);
    self->alignments[position] = record.alignment;
    tables->types[position].size = size ? size : 1;
    tables->types[position].rows = tables->fields[position];
}

/* Its cases are earlier types. */
static void build_cases(builder *self, size_t position) {
    draft_tables *tables = self->tables;
    const draft_type *type = &tables->draft.types[position];
    for (size_t i = 0; i < type->count; i++) {
        const draft_row *row = &type->rows[i];
        savekit_field *field = &tables->fields[position][i];
        *field = (savekit_field){.name = row->key.text, .kind = row->kind};
        if (row->kind == SAVEKIT_KIND_UNSAVED) {
            field->test = mark_is_three;
            continue;
        }
        field->type = type_at(tables, row->type);
        field->size = field->element_size = field->type->size;
        add_options(field, row);
        if (row->by_test) {
            field->test = i ? mark_is_two : mark_is_one;
        } else {
            field->companion =
                (savekit_companion){offsetof(draft_head, tag), sizeof(uint16_t), SAVEKIT_KIND_UINT};
            add_option(field, SAVEKIT_OPTION_WHEN)->bits = 300 + i;
        }
    }
    self->next_offsets[position] = offsetof(draft_head, link.next);
    tables->types[position].size = sizeof(draft_head);
    tables->types[position].rows = tables->fields[position];
}

static void build_names(builder *self, size_t position) {
    const draft_type *type = &self->tables->draft.types[position];
    savekit_type *table = &self->tables->types[position];
    savekit_name *names = self->tables->names[position];
    for (size_t i = 0; i < type->count; i++) {
        const draft_name *name = &type->names[(i + type->rotation) % type->count];
        names[i] = (savekit_name){.text = name->name.text, .bits = name->value};
        if (name->former_name.text[0]) {
            names[table->count++] =
                (savekit_name){.text = name->former_name.text, .until = 1, .bits = name->value};
        }
    }
    table->size = self->alignments[position] = type->width;
    table->rows = names;
}

static void complete_links(const builder *self, const draft_row *row, savekit_field *field) {
    field->companion = (savekit_companion){self->next_offsets[row->type], sizeof(void *), 0};
    if (row->links.is_embedded) {
        add_option(field, SAVEKIT_OPTION_EMBEDDED)->offset = offsetof(draft_head, link);
    }
    if (row->shape == SAVEKIT_SHAPE_DOUBLY_LINKED) {
        savekit_option *option = add_option(field, SAVEKIT_OPTION_PREVIOUS);
        option->kind = row->links.previous_is_to_next;
        option->offset = offsetof(draft_head, link.previous);
    }
}

static void complete_pool(const draft_type *slot, const draft_row *row, savekit_field *field) {
    if (slot->has_mark && row->by_test) {
        field->test = slot->is_free_if_negative ? mark_is_not_negative : mark_is_not_zero;
    } else if (slot->has_mark && row->flag_is_mark) {
        field->companion = (savekit_companion){offsetof(draft_head, mark), 1, SAVEKIT_KIND_BOOL};
    } else {
        field->companion =
            (savekit_companion){offsetof(draft_head, in_use), sizeof(uint32_t), SAVEKIT_KIND_BOOL};
    }
}

/* The member that a reference points into: the last that is always there. */
static size_t inner_offset(const draft_tables *tables, size_t position) {
    const draft_type *type = &tables->draft.types[position];
    size_t offset = type->form == SAVEKIT_FORM_CASES ? offsetof(draft_head, tag) : 0;
    for (size_t i = 0; i < type->count; i++) {
        const savekit_field *field = &tables->fields[position][i];
        if (field->size && !type->rows[i].variants && field->offset > offset) {
            offset = field->offset;
        }
    }
    return offset;
}

/* What depends on types further down. */
static void complete_rows(const builder *self, size_t position) {
    const draft_type *type = &self->tables->draft.types[position];
    for (size_t i = 0; type->form <= SAVEKIT_FORM_WRAPPER && i < type->count; i++) {
        const draft_row *row = &type->rows[i];
        savekit_field *field = &self->tables->fields[position][i];
        field->element_size = element_size(self->tables, row);
        if (draft_is_linked(row)) {
            complete_links(self, row, field);
        } else if (row->shape == SAVEKIT_SHAPE_POOL || row->shape == SAVEKIT_SHAPE_GAMES_POOL) {
            complete_pool(&self->tables->draft.types[row->type], row, field);
        }
        if (row->points_into) {
            add_option(field, SAVEKIT_OPTION_INTO)->offset = inner_offset(self->tables, row->type);
        }
    }
}

draft_tables *draft_tables_make(const table_draft *draft) {
    draft_tables *tables = must_allocate(1, sizeof *tables);
    builder self = {.tables = tables};
    tables->draft = *draft;
    tables->count = draft->count;
    tables->root = &tables->types[draft->count - 1];
    for (size_t i = 0; i < draft->count; i++) {
        const draft_type *type = &draft->types[i];
        char *name = tables->type_names[i].text;
        (void)snprintf(name, sizeof(draft_text), "Type%u", (unsigned)i);
        tables->types[i] = (savekit_type){.name = name, .form = type->form, .count = type->count};
        if (type->fixed) {
            tables->types[i] = *type->fixed;
            self.alignments[i] = sizeof(void *);
        } else if (type->form <= SAVEKIT_FORM_WRAPPER) {
            build_record(&self, i);
        } else if (type->form == SAVEKIT_FORM_CASES) {
            build_cases(&self, i);
        } else {
            build_names(&self, i);
        }
    }
    for (size_t i = 0; i < draft->count; i++) {
        complete_rows(&self, i);
    }
    return tables;
}
