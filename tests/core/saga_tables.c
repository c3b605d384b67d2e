/* An edition's tables, as a binding would make them, and states that are laid out by them. */
#include "core/saga.h"

typedef struct saga_list {
    char *first;
    size_t count;
} saga_list;

static const savekit_type *make_colours(saga *game, const saga_edition *edition) {
    savekit_type *type = saga_take(game, 1, sizeof *type);
    savekit_name *rows = saga_take(game, (size_t)SAGA_COLOURS * SAGA_VERSIONS, sizeof *rows);
    *type = (savekit_type){.name = "Colour", .size = 8, .form = SAVEKIT_FORM_ENUM, .rows = rows};
    for (uint64_t i = 0; i < SAGA_COLOURS; i++) {
        const saga_word *name = &edition->colours[i];
        rows[type->count++] = (savekit_name){.text = name->text, .bits = i};
        for (int until = 1; until < SAGA_VERSIONS; until++) {
            if (*name->former[until]) {
                rows[type->count++] =
                    (savekit_name){.text = name->former[until], .until = until, .bits = i};
            }
        }
    }
    return type;
}

static void describe_container(const saga_edition *edition, const saga_field *field,
                               savekit_field *row) {
    row->type = edition->types[field->held];
    row->element_size = row->type->size;
    row->size = sizeof(void *);
    if (field->kind == SAGA_GRID) {
        row->shape = SAVEKIT_SHAPE_FIXED;
        row->inner_sizes[0] = 2 * row->element_size;
        row->size = 4 * row->element_size;
    } else if (field->kind == SAGA_POINTER) {
        row->shape = SAVEKIT_SHAPE_POINTER;
    } else {
        row->shape = field->kind == SAGA_MAP ? SAVEKIT_SHAPE_HEAP_MAP : SAVEKIT_SHAPE_HEAP;
        row->companion = (savekit_companion){row->offset + offsetof(saga_list, count),
                                             sizeof(size_t), SAVEKIT_KIND_UINT};
    }
}

/* The struct for a type, or for a group that lies `base` bytes into it. */
static const savekit_type *make_struct(saga *game, saga_edition *edition, int of_type, int group,
                                       size_t base) {
    static const char *const names[SAGA_TYPES] = {"Root", "Room", "Foe", "Item"};
    savekit_type *type = saga_take(game, 1, sizeof *type);
    savekit_field *rows = saga_take(game, SAGA_FIELDS, sizeof *rows);
    *type = (savekit_type){.name = group == SAGA_NONE ? names[of_type] : "Group", .rows = rows};
    for (int i = 0; i < game->field_count; i++) {
        saga_field *field = &edition->fields[i];
        if (!field->exists || field->type != of_type || field->group != group) {
            continue;
        }
        savekit_field *row = &rows[type->count++];
        savekit_option *option = row->options;
        *row =
            (savekit_field){field->key.text, type->size, 8, SAVEKIT_KIND_TYPE, .element_size = 8};
        field->offset = base + row->offset;
        if (field->kind == SAGA_NAME) {
            row->kind = SAVEKIT_KIND_CHARS;
            row->size = row->element_size = SAGA_TEXT;
        } else if (field->kind == SAGA_NUMBER) {
            row->kind = SAVEKIT_KIND_INT;
            *option++ = (savekit_option){SAVEKIT_OPTION_DEFAULT, SAVEKIT_KIND_INT,
                                         .bits = (uint64_t)field->initial};
        } else if (field->kind == SAGA_COLOUR) {
            row->type = edition->colour_type;
        } else if (field->kind == SAGA_GROUP) {
            row->type = make_struct(game, edition, of_type, i, field->offset);
            row->size = row->element_size = row->type->size;
        } else {
            describe_container(edition, field, row);
        }
        for (uint64_t until = 1; until < SAGA_VERSIONS; until++) {
            if (*field->key.former[until]) {
                *option++ = (savekit_option){SAVEKIT_OPTION_WAS, .bits = until,
                                             .text = field->key.former[until]};
            }
        }
        type->size += row->size < 16 ? 16 : row->size;
    }
    return type;
}

void saga_make_tables(saga *game, saga_edition *edition, int last, bool with_colours) {
    if (with_colours) {
        edition->colour_type = make_colours(game, edition);
    }
    for (int type = last; type >= 0; type--) {
        edition->types[type] = make_struct(game, edition, type, SAGA_NONE, 0);
    }
}

static void fill_record(saga *game, const saga_edition *edition, const saga_record *record,
                        char *at) {
    for (int i = 0; i < game->field_count; i++) {
        const saga_field *field = &edition->fields[i];
        if (!field->exists || field->type != record->type || field->kind == SAGA_GROUP) {
            continue;
        }
        char *member = at + field->offset;
        if (!saga_is_container(field)) {
            bool is_name = field->kind == SAGA_NAME;
            memcpy(member, is_name ? (const void *)record->name : &record->values[i],
                   is_name ? SAGA_TEXT : 8);
            continue;
        }
        size_t size = edition->types[field->held]->size;
        saga_list list = {member, (size_t)record->values[i]};
        if (field->kind != SAGA_GRID) {
            list.first = list.count ? saga_take(game, list.count, size) : NULL;
            memcpy(member, &list, sizeof list);
        }
        for (size_t j = 0; j < list.count; j++) {
            fill_record(game, edition, &record->held[i][j], list.first + j * size);
        }
    }
}

void *saga_make_state(saga *game, const saga_edition *edition, const saga_record *root) {
    char *state = saga_take(game, 1, edition->types[0]->size);
    fill_record(game, edition, root, state);
    return state;
}
