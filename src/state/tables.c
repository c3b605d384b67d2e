#include "state/tables.h"

#include "state/lifetime.h"
#include "state/lists.h"

enum { TEXT_PADDING = 64 }; /* What the bridge's reader needs after its text. */

/* The new game's rows of one type. */
typedef struct svk_fresh_rows {
    svk_words ids;
    svk_buffer texts; /* svk_text: for each id, one for each field. */
} svk_fresh_rows;

static bool find_rooted(const svk_env *env, svk_buffer *rooted, const svk_node *record,
                        size_t base) {
    for (size_t i = 0; i < record->field_count; i++) {
        svk_rooted found = {&record->fields[i], base + record->fields[i].offset};
        const svk_node *node = found.field->node;
        if ((node->holds & SVK_HOLDS_ROOTED) &&
            !(node->kind == SVK_RECORD ? find_rooted(env, rooted, node, found.offset)
                                       : svk_buffer_append(env, rooted, &found, sizeof found))) {
            return false;
        }
    }
    return true;
}

static bool keep_text(svk_pass *pass, svk_new_game *new_game, svk_text *text) {
    char *copy = svk_arena_take(pass->env, &new_game->arena, 1, text->length + TEXT_PADDING);
    if (!copy) {
        return svk_no_memory(pass->result);
    }
    text->data = memcpy(copy, text->data, text->length);
    return true;
}

static bool copy_row(svk_pass *pass, svk_new_game *new_game, const svk_node *record,
                     const char *row, char *copy) {
    svk_fresh_rows *rows = &new_game->rows[record->number];
    const svk_field *id = &record->fields[record->id];
    svk_text bytes;
    bool added = false;
    if (!svk_id_bytes(pass, id->node, row + id->offset, &bytes) ||
        !keep_text(pass, new_game, &bytes)) {
        return false;
    }
    if (svk_words_add(pass->env, &rows->ids, bytes, &added) == SVK_NONE) {
        return svk_no_memory(pass->result);
    }
    if (id->node->kind == SVK_TEXT && id->node->storage != SVK_FIXED) {
        svk_store_pointer(copy + id->offset, bytes.data); /* The game may free its own. */
    }
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        svk_text text = {NULL, 0};
        if (i != record->extras && svk_exists_under(field, svk_tag_of(record, row)) &&
            !(pass->bridge->spell(pass, field->node, row + field->offset, &text) &&
              keep_text(pass, new_game, &text))) {
            return svk_in_field(pass, field);
        }
        if (!svk_buffer_append(pass->env, &rows->texts, &text, sizeof text)) {
            return svk_no_memory(pass->result);
        }
    }
    return true;
}

static bool copy_table(svk_pass *pass, svk_new_game *new_game, svk_rooted place,
                       const char *state) {
    const svk_node *table = place.field->node;
    const char *rows = svk_load_pointer(state + place.offset);
    size_t count = 0;
    if (!svk_peek_count(pass, table, state + place.offset, &count)) {
        return false;
    }
    char *copy = svk_arena_take(pass->env, &new_game->arena, count, table->stride);
    if (!copy) {
        return svk_no_memory(pass->result);
    }
    svk_store_pointer(new_game->root + place.offset, copy);
    svk_set_count(table, new_game->root + place.offset, count);
    for (size_t i = 0; i < count; i++) {
        memcpy(copy + i * table->stride, rows + i * table->stride, table->stride);
        size_t at = i * table->stride + table->shift;
        if (!copy_row(pass, new_game, table->element, rows + at, copy + at)) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

bool svk_new_game_take(svk_pass *pass, svk_new_game *new_game, const char *state) {
    const svk_plan *plan = pass->plan;
    if (!find_rooted(pass->env, &new_game->rooted, plan->root, 0)) {
        return svk_no_memory(pass->result);
    }
    for (size_t i = 0; i < svk_rooted_count(new_game); i++) {
        svk_rooted place = svk_rooted_at(new_game, i);
        if (place.field->node->kind == SVK_AREAS) {
            continue;
        }
        new_game->missing = !state;
        if (!new_game->rows) {
            new_game->root = svk_arena_take(pass->env, &new_game->arena, 1, plan->root->size);
            new_game->rows = svk_arena_take(pass->env, &new_game->arena, svk_plan_size(plan),
                                            sizeof *new_game->rows);
            if (!new_game->root || !new_game->rows) {
                return svk_no_memory(pass->result);
            }
            if (state && !svk_ids_index(pass, state)) {
                return false;
            }
        }
        if (state && !copy_table(pass, new_game, place, state)) {
            return svk_in_field(pass, place.field);
        }
    }
    return true;
}

bool svk_need_new_game(const svk_new_game *new_game, savekit_result *result) {
    return !new_game->missing ||
           svk_fail(
               result, SAVEKIT_MISUSE,
               "this needs the new game's values of a SAVEKIT_TABLE_OF: set the config's new_game");
}

void svk_new_game_free(const svk_env *env, const svk_plan *plan, svk_new_game *new_game) {
    for (size_t i = 0; new_game->rows && i < svk_plan_size(plan); i++) {
        svk_words_free(env, &new_game->rows[i].ids);
        svk_buffer_free(env, &new_game->rows[i].texts);
    }
    svk_buffer_free(env, &new_game->rooted);
    svk_arena_free(env, &new_game->arena);
}

/* One text for each field of the new game's row with this record's id, or NULL. */
static const svk_text *fresh_row(svk_pass *pass, const svk_node *record, const char *at) {
    const svk_fresh_rows *rows = &pass->new_game->rows[record->number];
    const svk_field *id = &record->fields[record->id];
    svk_text bytes;
    if (svk_is_blank_id(id->node, at + id->offset) ||
        !svk_id_bytes(pass, id->node, at + id->offset, &bytes)) {
        return NULL;
    }
    size_t row = svk_words_find(pass->env, &rows->ids, bytes);
    return row == SVK_NONE
               ? NULL
               : (const svk_text *)(const void *)rows->texts.data + row * record->field_count;
}

svk_text svk_new_game_text(svk_pass *pass, const svk_node *record, size_t field, const char *at) {
    const svk_text *texts =
        record->is_table_row && field != record->id ? fresh_row(pass, record, at) : NULL;
    return texts ? texts[field] : (svk_text){NULL, 0};
}

/* Which of the save's rows goes with each of the game's, or SVK_NONE. */
static bool match_rows(svk_pass *pass, const svk_node *table, const char *saved, size_t saved_count,
                       const char *rows, size_t count, size_t *sources) {
    const svk_field *id = &table->element->fields[table->element->id];
    size_t offset = table->shift + id->offset;
    svk_words ids = {0};
    svk_text bytes;
    svk_excerpt excerpt;
    bool good = true;
    for (size_t i = 0; good && i < count; i++) {
        sources[i] = SVK_NONE;
        bool added = false;
        good = svk_id_bytes(pass, id->node, rows + i * table->stride + offset, &bytes) &&
               (svk_words_add(pass->env, &ids, bytes, &added) != SVK_NONE ||
                svk_no_memory(pass->result)) &&
               (added || svk_fail(pass->result, SAVEKIT_MISUSE, "the game's table repeats an id"));
    }
    for (size_t i = 0; good && i < saved_count; i++) {
        const char *at = saved + i * table->stride + offset;
        size_t row = svk_id_bytes(pass, id->node, at, &bytes)
                         ? svk_words_find(pass->env, &ids, bytes)
                         : SVK_NONE;
        if (row == SVK_NONE || sources[row] != SVK_NONE) {
            svk_set_failure(pass->result, SAVEKIT_INVALID,
                            row == SVK_NONE ? "the game has no %s with the id \"%s\""
                                            : "another %s has the id \"%s\"",
                            table->element->type_name,
                            svk_spell_id(pass->env, &excerpt, id->node, at));
            good = svk_in_index(pass->result, i);
        } else {
            sources[row] = i;
        }
    }
    svk_words_free(pass->env, &ids);
    return good;
}

/* Loads a row that the save lacks. `blank` is zeroed room for one. */
static bool add_fresh_row(svk_pass *pass, const svk_node *record, char *blank, const char *games) {
    const svk_text *texts = fresh_row(pass, record, games);
    if (!texts) {
        return svk_need_new_game(pass->new_game, pass->result) &&
               svk_fail(pass->result, SAVEKIT_MISUSE,
                        "neither the save nor the config's new_game has this row");
    }
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (texts[i].data &&
            !pass->bridge->read(pass, field->node, blank + field->offset, texts[i], NULL)) {
            return svk_in_field(pass, field);
        }
    }
    pass->result->defaults_used++;
    return true;
}

/* Appends each lacking row to the staged list, which thus owns everything at every step. */
static bool complete_rows(svk_pass *pass, const svk_node *table, char *staged, const char *rows,
                          size_t count, size_t *sources) {
    size_t saved_count = (size_t)svk_stated_count(table, staged);
    svk_filling filling = {saved_count, saved_count, saved_count, NULL};
    for (size_t i = 0; i < count; i++) {
        if (sources[i] != SVK_NONE) {
            continue;
        }
        sources[i] = filling.count;
        char *blank = svk_append_element(pass, table, staged, &filling);
        if (!blank || !add_fresh_row(pass, table->element, blank + table->shift,
                                     rows + i * table->stride + table->shift)) {
            return svk_in_index(pass->result, i);
        }
    }
    return svk_end_filling(pass, table, staged, &filling);
}

bool svk_table_arrange(svk_pass *pass, const svk_node *table, char *staged, const char *target,
                       svk_relocation *move) {
    char *rows = svk_load_pointer(target);
    uint64_t stated = svk_stated_count(table, target);
    size_t count = (size_t)stated;
    if (stated > svk_most_elements(pass->env, table) || (count && !rows)) {
        return svk_fail(pass->result, SAVEKIT_MISUSE,
                        "set the table's pointer and count in the state before loading into it");
    }
    size_t *sources = svk_allocate_zeroed(pass->env, count, sizeof *sources);
    char *block = svk_allocate_zeroed(pass->env, count, table->stride);
    bool good = ((sources && block) || svk_no_memory(pass->result)) &&
                match_rows(pass, table, svk_load_pointer(staged),
                           (size_t)svk_stated_count(table, staged), rows, count, sources) &&
                complete_rows(pass, table, staged, rows, count, sources);
    if (good) {
        /* The validator sees the rows' unlisted members, as it does on a save. */
        if (count && !(table->element->holds & SVK_HOLDS_PINNED)) {
            memcpy(block, rows, count * table->stride);
        }
        char *saved = svk_load_pointer(staged);
        for (size_t i = 0; i < count; i++) {
            svk_transfer(pass, table->element, block + i * table->stride + table->shift,
                         saved + sources[i] * table->stride + table->shift);
        }
        *move = (svk_relocation){block, rows, count * table->stride};
        svk_store_pointer(staged, block);
        block = saved;
    }
    svk_free(pass->env, block);
    svk_free(pass->env, sources);
    return good;
}

void svk_table_commit(const svk_pass *pass, const svk_node *table, char *staged, char *target) {
    const svk_node *record = table->element;
    char *block = svk_load_pointer(staged);
    char *rows = svk_load_pointer(target);
    size_t end = (size_t)svk_stated_count(table, staged) * table->stride;
    for (size_t row = table->shift; row < end; row += table->stride) {
        for (size_t i = 0; i < record->field_count; i++) {
            size_t offset = row + record->fields[i].offset;
            if (i == record->id) {
                svk_discard(pass, record->fields[i].node, block + offset);
            } else {
                svk_transfer(pass, record->fields[i].node, rows + offset, block + offset);
            }
        }
    }
    svk_free(pass->env, block);
}
