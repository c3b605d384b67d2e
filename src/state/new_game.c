#include "state/new_game.h"

#include "state/get.h"
#include "state/ids.h"

/* The new game's rows of one type. */
typedef struct svk_fresh_rows {
    svk_words ids;
    svk_buffer values; /* For each id, a `const svk_value *` for each field. */
} svk_fresh_rows;

static bool find_root_parts(const svk_env *env, svk_buffer *parts, const svk_node *record,
                            size_t base) {
    for (size_t i = 0; i < record->field_count; i++) {
        svk_root_part found = {&record->fields[i], base + record->fields[i].offset};
        const svk_node *node = found.field->node;
        if ((node->holds & SVK_HOLDS_ROOT_PARTS) &&
            !(node->kind == SVK_RECORD ? find_root_parts(env, parts, node, found.offset)
                                       : svk_buffer_append(env, parts, &found, sizeof found))) {
            return false;
        }
    }
    return true;
}

/* A number means nothing outside one save, so a reference to a struct with no id is taken as NULL,
 * as a rescue file takes a bad one. */
static bool copy_value(svk_pass *pass, svk_new_game *new_game, const svk_node *node, const char *at,
                       svk_value *value) {
    svk_pass_mode mode = pass->mode;
    pass->mode.relaxed |= (node->holds & SVK_HOLDS_REFS) && (node->holds & SVK_HOLDS_NUMBERS);
    bool copied = svk_get_value(pass, node, at, &new_game->arena, value);
    pass->mode = mode;
    return copied;
}

static bool copy_fields(svk_pass *pass, svk_new_game *new_game, const svk_node *record,
                        const char *row) {
    svk_value *values =
        svk_arena_take(pass->env, &new_game->arena, record->field_count, sizeof *values);
    if (!values) {
        return svk_no_memory(pass->result);
    }
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        bool exists = i != record->extras && svk_exists_under(field, svk_tag_of(record, row));
        svk_value *value = exists ? &values[i] : NULL;
        if (value &&
            !copy_value(pass, new_game, field->node, svk_field_at(record, field, row), value)) {
            return svk_in_field(pass, field);
        }
        if (!svk_buffer_append(pass->env, &new_game->rows[record->number].values,
                               (const void *)&value, sizeof(svk_value *))) {
            return svk_no_memory(pass->result);
        }
    }
    return true;
}

static bool copy_row(svk_pass *pass, svk_new_game *new_game, const svk_node *record,
                     const char *row, char *copy) {
    const svk_field *id = &record->fields[record->id];
    svk_text key;
    bool added = false;
    if (!svk_key_bytes(pass, id->node, row + id->offset, &key)) {
        return false;
    }
    key.data = svk_arena_text(pass->env, &new_game->arena, key.data, key.length);
    if (!key.data ||
        svk_words_add(pass->env, &new_game->rows[record->number].ids, key, &added) == SVK_NONE) {
        return svk_no_memory(pass->result);
    }
    if (id->node->held.placement != SVK_IN_PLACE) {
        svk_store_pointer(copy + id->offset, key.data); /* The game may free its own text. */
    }
    return copy_fields(pass, new_game, record, row);
}

static bool copy_table(svk_pass *pass, svk_new_game *new_game, svk_root_part part,
                       const char *state) {
    const svk_node *table = part.field->node;
    const svk_holding *held = &table->held;
    size_t count = 0;
    if (!svk_peek_count(pass, table, state + part.offset, &count)) {
        return false;
    }
    const char *rows = svk_array_first(held, state + part.offset);
    char *copy = svk_arena_take(pass->env, &new_game->arena, count, held->stride);
    if (!copy) {
        return svk_no_memory(pass->result);
    }
    svk_store_pointer(new_game->root + part.offset, copy);
    svk_array_set_count(held, new_game->root + part.offset, count);
    for (size_t i = 0; i < count; i++) {
        size_t at = i * held->stride;
        memcpy(copy + at, rows + at, held->stride);
        if (!copy_row(pass, new_game, table->element, rows + at, copy + at)) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

/* Makes room for the copies, once a table turns up. */
static bool start_copies(svk_pass *pass, svk_new_game *new_game, const char *state) {
    const svk_plan *plan = pass->plan;
    new_game->missing = !state;
    new_game->root = svk_arena_take(pass->env, &new_game->arena, 1, plan->root->size);
    new_game->rows =
        svk_arena_take(pass->env, &new_game->arena, svk_plan_size(plan), sizeof *new_game->rows);
    if (!new_game->root || !new_game->rows) {
        return svk_no_memory(pass->result);
    }
    return !state || svk_ids_index(pass, state, SVK_NUMBERS_AS_THEY_ARE);
}

bool svk_new_game_take(svk_pass *pass, svk_new_game *new_game, const char *state) {
    if (!find_root_parts(pass->env, &new_game->parts, pass->plan->root, 0)) {
        return svk_no_memory(pass->result);
    }
    for (size_t i = 0; i < svk_root_part_count(new_game); i++) {
        svk_root_part part = svk_root_part_at(new_game, i);
        if (!part.field->node->is_game_table) {
            continue;
        }
        if (!new_game->rows && !start_copies(pass, new_game, state)) {
            return false;
        }
        if (state && !copy_table(pass, new_game, part, state)) {
            return svk_in_field(pass, part.field);
        }
    }
    return true;
}

bool svk_need_new_game(const svk_new_game *new_game, savekit_result *result) {
    if (new_game->missing) {
        return svk_fail(
            result, SAVEKIT_MISUSE,
            "this needs the new game's values of a SAVEKIT_TABLE_OF: set the config's new_game");
    }
    return true;
}

void svk_new_game_free(const svk_env *env, const svk_plan *plan, svk_new_game *new_game) {
    for (size_t i = 0; new_game->rows && i < svk_plan_size(plan); i++) {
        svk_words_free(env, &new_game->rows[i].ids);
        svk_buffer_free(env, &new_game->rows[i].values);
    }
    svk_buffer_free(env, &new_game->parts);
    svk_arena_free(env, &new_game->arena);
}

const svk_value *svk_new_game_value(svk_pass *pass, const svk_node *record, size_t field,
                                    const char *at) {
    SVK_ASSERT(record->is_table_row);
    const svk_fresh_rows *rows = &pass->new_game->rows[record->number];
    const svk_field *id = &record->fields[record->id];
    svk_text key;
    if (svk_is_null_key(id->node, at + id->offset) ||
        !svk_key_bytes(pass, id->node, at + id->offset, &key)) {
        return NULL;
    }
    size_t row = svk_words_find(pass->env, &rows->ids, key);
    const svk_value *const *values = (const svk_value *const *)(const void *)rows->values.data;
    return row == SVK_NONE ? NULL : values[row * record->field_count + field];
}
