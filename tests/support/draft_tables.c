#include "support/allocator.h"
#include "support/draft.h"

#include <stdio.h>

/* Places members as a compiler would, with the variants of a union on top of one another. */
typedef struct layout {
    size_t ends[DRAFT_VARIANTS];
    size_t alignment;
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
                            {row->clamp, SAVEKIT_OPTION_CLAMP}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (marks[i][0]) {
            add_option(field, marks[i][1]);
        }
    }
    if (row->has_default) {
        add_default(field, row);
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

static void place_member(const builder *self, layout *record, const draft_row *row,
                         savekit_field *field) {
    size_t alignment = row->kind == SAVEKIT_KIND_CHARS ? 1 : element_size(self->tables, row);
    alignment = row->kind == SAVEKIT_KIND_TYPE ? self->alignments[row->type] : alignment;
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

static void place_companions(layout *record, const draft_row *row, savekit_field *field) {
    size_t width = row->count_width;
    int kind = row->signed_count ? SAVEKIT_KIND_INT : SAVEKIT_KIND_UINT;
    if (row->shape == SAVEKIT_SHAPE_FLAGGED) {
        field->companion =
            (savekit_companion){place(record, row->variants, 1, 1), 1, SAVEKIT_KIND_BOOL};
    } else if (row->shape >= SAVEKIT_SHAPE_BOUNDED && row->shape <= SAVEKIT_SHAPE_TABLE) {
        field->companion =
            (savekit_companion){place(record, row->variants, width, width), width, kind};
    }
    if (row->has_capacity) {
        savekit_option *option = add_option(field, SAVEKIT_OPTION_CAPACITY);
        option->kind = kind;
        option->offset = place(record, row->variants, width, width);
        option->bits = width;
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

static void build_record(builder *self, size_t position) {
    draft_tables *tables = self->tables;
    const draft_type *type = &tables->draft.types[position];
    layout record = {{0}, 1};
    const draft_row *tag = NULL;
    size_t tag_offset = 0;
    for (size_t i = 0; i < type->count; i++) {
        const draft_row *row = &type->rows[i];
        savekit_field *field = &tables->fields[position][i];
        *field = (savekit_field){.name = row->key.text, .kind = row->kind, .shape = row->shape};
        if (row->kind == SAVEKIT_KIND_TYPE || row->kind == SAVEKIT_KIND_REF) {
            field->type = type_at(tables, row->type);
        }
        place_member(self, &record, row, field);
        place_companions(&record, row, field);
        add_options(field, row);
        if (row->is_tag) {
            tag = row;
            tag_offset = field->offset;
        } else if (tag) {
            add_conditions(&tables->draft, tag, tag_offset, row, field);
        }
    }
    if (is_linked(&tables->draft, position)) {
        self->next_offsets[position] = place(&record, 0, sizeof(void *), sizeof(void *));
    }
    size_t size = place(&record, 0, 0, record.alignment);
    self->alignments[position] = record.alignment;
    tables->types[position].size = size ? size : 1;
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

/* What depends on types further down. */
static void complete_rows(const builder *self, size_t position) {
    const draft_type *type = &self->tables->draft.types[position];
    for (size_t i = 0; type->form <= SAVEKIT_FORM_WRAPPER && i < type->count; i++) {
        const draft_row *row = &type->rows[i];
        savekit_field *field = &self->tables->fields[position][i];
        field->element_size = element_size(self->tables, row);
        if (row->shape == SAVEKIT_SHAPE_LINKED) {
            field->companion =
                (savekit_companion){self->next_offsets[row->type], sizeof(void *), 0};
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
        } else {
            build_names(&self, i);
        }
    }
    for (size_t i = 0; i < draft->count; i++) {
        complete_rows(&self, i);
    }
    return tables;
}
