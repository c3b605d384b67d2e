#include "state/game_tables.h"

#include "state/get.h"
#include "state/kept.h"
#include "state/missing.h"
#include "state/new_game.h"
#include "state/numbers.h"
#include "state/put.h"
#include "state/release.h"

typedef struct arrangement {
    const svk_node *table;
    char *staged;       /* The list as it was loaded. */
    const char *target; /* The game's. */
    size_t count;       /* Of the game's rows. */
    size_t *sources;    /* For each of them, the staged row; or SVK_NONE. */
    svk_words ids;      /* The game's, in its order. */
} arrangement;

static size_t row_count(const svk_node *table, const char *at) {
    return (size_t)svk_array_count(&table->held, at);
}

static bool index_games_rows(svk_pass *pass, arrangement *a) {
    const svk_field *id = &a->table->element->fields[a->table->element->id];
    for (size_t i = 0; i < a->count; i++) {
        svk_text key;
        bool added = false;
        a->sources[i] = SVK_NONE;
        if (!svk_key_bytes(pass, id->node, svk_element_at(a->table, a->target, i) + id->offset,
                           &key)) {
            return false;
        }
        if (svk_words_add(pass->env, &a->ids, key, &added) == SVK_NONE) {
            return svk_no_memory(pass->result);
        }
        if (!added) {
            return svk_fail(pass->result, SAVEKIT_MISUSE, "the game's table repeats an id");
        }
    }
    return true;
}

/* ---- Rows that the game lacks, in a table that skips them ---- */

static bool keep_row(svk_pass *pass, const svk_node *record, const char *row, svk_printer **kept) {
    svk_kept entry = {0};
    svk_arena arena = {0};
    pass->mode.unlinked = true;
    bool printed = svk_get_value(pass, record, row, &arena, &entry.value) &&
                   svk_print_kept(pass, kept, &entry);
    pass->mode.unlinked = false;
    svk_arena_free(pass->env, &arena);
    return printed;
}

static bool skip_row(svk_pass *pass, const svk_node *table, char *row, svk_printer **kept) {
    const svk_node *record = table->element;
    svk_text spelled;
    if (!svk_spell_id(pass, record, row, &spelled) || !svk_note_missing_row(pass, record, row) ||
        !svk_collect_ids(pass, record, row, SVK_HOLDS_IDS, &pass->missing.excused) ||
        (table->keeps_unknown && !keep_row(pass, record, row, kept))) {
        return false;
    }
    pass->missing.incomplete |=
        svk_words_find(pass->env, &pass->missing.returned, spelled) == SVK_NONE;
    svk_discard(pass, record, row);
    svk_zero_saved_bytes(record, row);
    return true;
}

/* Closes the gaps that those leave, and ends the emptied rows after the last. */
static bool sift_rows(svk_pass *pass, const arrangement *a, svk_printer **kept) {
    const svk_node *table = a->table;
    const svk_field *id = &table->element->fields[table->element->id];
    size_t count = row_count(table, a->staged);
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        char *row = svk_element_at(table, a->staged, i);
        char *gap = svk_element_at(table, a->staged, known);
        svk_text key;
        if (!svk_key_bytes(pass, id->node, row + id->offset, &key)) {
            return svk_in_index(pass->result, i);
        }
        bool is_known = svk_words_find(pass->env, &a->ids, key) != SVK_NONE;
        if (is_known ? gap != row && !svk_move_element(pass, table, gap, row)
                     : !skip_row(pass, table, row, kept)) {
            return svk_in_index(pass->result, i);
        }
        known += is_known;
    }
    for (size_t i = known; i < count; i++) {
        svk_destroy_objects(pass, table->element, svk_element_at(table, a->staged, i));
    }
    svk_array_set_count(&table->held, a->staged, known);
    return true;
}

static bool skip_unknown_rows(svk_pass *pass, const arrangement *a) {
    svk_printer *kept = NULL;
    bool skipped = !a->table->skips_unknown ||
                   (sift_rows(pass, a, &kept) && svk_store_kept(pass, a->table, a->staged, kept));
    svk_close_kept(pass, kept);
    return skipped;
}

/* ---- The rest ---- */

static bool match_staged_rows(svk_pass *pass, arrangement *a) {
    const svk_node *record = a->table->element;
    const svk_field *id = &record->fields[record->id];
    for (size_t i = 0; i < row_count(a->table, a->staged); i++) {
        const char *at = svk_element_at(a->table, a->staged, i) + id->offset;
        svk_text key;
        svk_excerpt excerpt;
        size_t row = svk_key_bytes(pass, id->node, at, &key)
                         ? svk_words_find(pass->env, &a->ids, key)
                         : SVK_NONE;
        if (row == SVK_NONE || a->sources[row] != SVK_NONE) {
            svk_set_failure(pass->result, SAVEKIT_INVALID,
                            row == SVK_NONE ? "the game has no %s with the id \"%s\""
                                            : "another %s has the id \"%s\"",
                            record->type_name, svk_spell_key(pass->env, &excerpt, id->node, at));
            return svk_in_index(pass->result, i);
        }
        a->sources[row] = i;
    }
    return true;
}

/* Loads an empty row from the new game's that has the id of the game's row. */
static bool put_fresh_row(svk_pass *pass, const svk_node *record, char *row, const char *games) {
    if (!svk_new_game_value(pass, record, record->id, games)) {
        if (!svk_need_new_game(pass->new_game, pass->result)) {
            return false;
        }
        return svk_fail(pass->result, SAVEKIT_MISUSE,
                        "neither the save nor the config's new_game has this row");
    }
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        const svk_value *value = svk_new_game_value(pass, record, i, games);
        char *at = value ? svk_place_field(pass, record, field, row) : NULL;
        if (value && !(at && svk_put_value(pass, field->node, at, value))) {
            return svk_in_field(pass, field);
        }
    }
    pass->result->defaults_used++;
    return true;
}

/* Appends each lacking row to the staged list, which thus owns everything at every step. */
static bool add_lacking_rows(svk_pass *pass, arrangement *a) {
    size_t staged_count = row_count(a->table, a->staged);
    svk_filling filling = {staged_count, staged_count, {NULL, 0, staged_count}};
    for (size_t i = 0; i < a->count; i++) {
        if (a->sources[i] != SVK_NONE) {
            continue;
        }
        a->sources[i] = filling.count;
        char *row = svk_append_element(pass, a->table, a->staged, &filling);
        if (!row ||
            !put_fresh_row(pass, a->table->element, row, svk_element_at(a->table, a->target, i))) {
            return svk_in_index(pass->result, i);
        }
    }
    return svk_end_filling(pass, a->table, a->staged, &filling);
}

/* Moves the staged rows to a new block, in the game's order. */
static bool reorder_rows(svk_pass *pass, const arrangement *a) {
    const svk_holding *held = &a->table->held;
    const svk_node *record = a->table->element;
    svk_element_heap room;
    const svk_heap *heap = svk_heap_for(pass, a->table, &room);
    char *block = svk_allocate_elements(heap, held, a->count);
    if (!block || !svk_begin_elements(heap, held, block, a->count)) {
        svk_free(heap->env, block);
        return false;
    }
    for (size_t i = 0; i < a->count; i++) {
        char *to = block + i * held->stride;
        char *from = svk_element_at(a->table, a->staged, a->sources[i]);
        if (!svk_move_numbers(pass, record, to, from, 1, 0) ||
            !svk_move_objects(pass, record, to, from)) {
            svk_delete_elements(heap, block, a->count);
            return false;
        }
    }
    /* The validator sees the rows' other members, as it does on a save. */
    if (!(record->holds & SVK_HOLDS_OBJECTS)) {
        memcpy(block, svk_array_first(held, a->target), a->count * held->stride);
    }
    for (size_t i = 0; i < a->count; i++) {
        svk_copy_saved_bytes(record, block + i * held->stride,
                             svk_element_at(a->table, a->staged, a->sources[i]));
    }
    svk_delete_elements(heap, svk_array_first(held, a->staged), a->count);
    svk_store_pointer(a->staged, block);
    return true;
}

bool svk_table_arrange(svk_pass *pass, const svk_node *table, char *staged, const char *target,
                       svk_relocation *move) {
    const svk_holding *held = &table->held;
    char *rows = svk_array_first(held, target);
    arrangement a = {.table = table, .target = target, .count = row_count(table, target)};
    a.staged = staged;
    SVK_ASSERT(held->shift == 0 && !held->element_class);
    if (svk_array_count(held, target) > svk_most_elements(pass->env, table) || (a.count && !rows)) {
        return svk_fail(pass->result, SAVEKIT_MISUSE,
                        "set the table's pointer and count in the state before loading into it");
    }
    a.sources = svk_allocate_zeroed(pass->env, a.count, sizeof *a.sources);
    if (!a.sources) {
        return svk_no_memory(pass->result);
    }
    bool arranged = index_games_rows(pass, &a) && skip_unknown_rows(pass, &a) &&
                    match_staged_rows(pass, &a) && add_lacking_rows(pass, &a) &&
                    (!a.count || reorder_rows(pass, &a));
    *move = (svk_relocation){svk_array_first(held, staged), rows, a.count * held->stride};
    svk_words_free(pass->env, &a.ids);
    svk_free(pass->env, a.sources);
    return arranged;
}

bool svk_table_hand_over(svk_pass *pass, svk_handover *handover, const svk_node *table,
                         char *staged, char *target) {
    for (size_t i = 0; i < row_count(table, staged); i++) {
        if (!svk_hand_over_objects(pass, handover, table->element, svk_element_at(table, target, i),
                                   svk_element_at(table, staged, i))) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

void svk_table_apply(svk_pass *pass, const svk_node *table, char *staged, char *target) {
    const svk_node *record = table->element;
    size_t count = row_count(table, staged);
    for (size_t row = 0; row < count; row++) {
        char *from = svk_element_at(table, staged, row);
        char *to = svk_element_at(table, target, row);
        for (size_t i = 0; i < record->field_count; i++) {
            const svk_field *field = &record->fields[i];
            if (i == record->id) {
                svk_discard(pass, field->node, from + field->offset);
            } else {
                svk_copy_saved_bytes(field->node, to + field->offset, from + field->offset);
            }
        }
    }
    svk_element_heap room;
    table->held.sequence->clear(svk_heap_for(pass, table, &room), &table->held, staged, count);
}
