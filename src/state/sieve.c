#include "state/sieve.h"

#include "state/kept.h"
#include "state/missing.h"
#include "state/new_game.h"
#include "state/numbers.h"
#include "state/objects.h"
#include "state/release.h"

bool svk_sieve_open(svk_pass *pass, svk_sieve *sieve, const svk_node *list, char *at) {
    *sieve = (svk_sieve){.list = list->current ? list->current : list,
                         .scratch = pass->scratch,
                         .in_outer_element = pass->missing.in_element};
    sieve->at = at;
    pass->missing.sieves++;
    const svk_holding *held = &sieve->list->held;
    char *room =
        svk_arena_take_aligned(pass->env, &pass->scratch, 1, held->stride, held->alignment);
    if (!room) {
        return svk_no_memory(pass->result);
    }
    sieve->element = room + held->shift;
    return true;
}

static void empty_sieve_element(svk_pass *pass, svk_sieve *sieve) {
    if (sieve->begun) {
        svk_discard(pass, sieve->list->element, sieve->element);
        svk_destroy_objects(pass, sieve->list->element, sieve->element);
        memset(sieve->element - sieve->list->held.shift, 0, sieve->list->held.stride);
        sieve->begun = false;
    }
}

void svk_sieve_close(svk_pass *pass, svk_sieve *sieve) {
    empty_sieve_element(pass, sieve);
    svk_close_kept(pass, sieve->kept);
    svk_arena_rewind(pass->env, &pass->scratch, sieve->scratch);
    pass->missing.sieves--;
    pass->missing.in_element = sieve->in_outer_element;
}

bool svk_sieve_begin(svk_pass *pass, svk_sieve *sieve) {
    if (sieve->index >= pass->env->limits.count) {
        return svk_too_many(pass->env, pass->result);
    }
    pass->missing.in_element = false;
    sieve->incomplete = pass->missing.incomplete;
    sieve->met = pass->missing.met;
    sieve->memory = pass->memory;
    sieve->defaults_used = pass->result->defaults_used;
    sieve->begun = svk_construct_objects(pass, sieve->list->element, sieve->element);
    return sieve->begun;
}

bool svk_move_element(svk_pass *pass, const svk_node *list, char *to, char *from) {
    const svk_holding *held = &list->held;
    if (!svk_move_numbers(pass, list->element, to, from, 1, 0) ||
        !svk_move_objects(pass, list->element, to, from)) {
        return false;
    }
    /* A node that is saved through a proxy is copied whole, but the links are its list's. */
    svk_links to_links = svk_get_links(held, to - held->shift);
    svk_links from_links = svk_get_links(held, from - held->shift);
    svk_copy_saved_bytes(list->element, to, from);
    svk_zero_saved_bytes(list->element, from);
    svk_set_links(held, to - held->shift, to_links);
    svk_set_links(held, from - held->shift, from_links);
    return true;
}

bool svk_sieve_add(svk_pass *pass, svk_sieve *sieve, char *element) {
    if (sieve->filling.count == svk_most_elements(pass->env, sieve->list)) {
        svk_refuse_count(pass, sieve->list, sieve->filling.count + 1);
        return false;
    }
    char *place = svk_append_element(pass, sieve->list, sieve->at, &sieve->filling);
    return place && svk_move_element(pass, sieve->list, place, element);
}

void svk_sieve_abandon(svk_pass *pass, svk_sieve *sieve) {
    empty_sieve_element(pass, sieve);
    pass->missing.incomplete = sieve->incomplete;
    pass->memory = sieve->memory;
    pass->result->defaults_used = sieve->defaults_used;
}

/* Where the game has this table, or NULL if that is not known. */
static const char *games_table(const svk_pass *pass, const svk_node *table) {
    for (size_t i = 0; pass->missing.target && i < svk_root_part_count(pass->new_game); i++) {
        svk_root_part part = svk_root_part_at(pass->new_game, i);
        if (part.field->node == table) {
            return pass->missing.target + part.offset;
        }
    }
    return NULL;
}

bool svk_sieve_check_row(svk_pass *pass, const svk_sieve *sieve) {
    const svk_node *table = sieve->list;
    if (!table->is_game_table || !table->keeps_unknown || pass->missing.in_element ||
        pass->missing.met == sieve->met) {
        return true;
    }
    const char *games = games_table(pass, table);
    uint64_t count = games ? svk_array_count(&table->held, games) : 0;
    /* svk_table_arrange refuses a table that the game has not set up. */
    if (!games || count > svk_most_elements(pass->env, table) ||
        (count && !svk_array_first(&table->held, games))) {
        return true;
    }
    const svk_field *id = &table->element->fields[table->element->id];
    svk_text wanted;
    if (!svk_key_bytes(pass, id->node, sieve->element + id->offset, &wanted)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        svk_text key;
        if (!svk_key_bytes(pass, id->node, svk_element_at(table, games, i) + id->offset, &key)) {
            return false;
        }
        if (svk_text_equal(key, wanted)) {
            return true;
        }
    }
    pass->missing.in_element = true;
    return svk_note_missing_row(pass, table->element, sieve->element);
}

bool svk_sieve_end(svk_pass *pass, svk_sieve *sieve, bool *to_keep) {
    if (!svk_sieve_check_row(pass, sieve)) {
        return false;
    }
    bool skipped = pass->missing.in_element;
    *to_keep = skipped && sieve->list->keeps_unknown;
    if (skipped) {
        if (!svk_collect_ids(pass, sieve->list->element, sieve->element, SVK_HOLDS_IDS,
                             &pass->missing.excused)) {
            return false;
        }
        svk_sieve_abandon(pass, sieve);
        pass->missing.incomplete = true;
    } else {
        if (!svk_sieve_add(pass, sieve, sieve->element)) {
            return false;
        }
        empty_sieve_element(pass, sieve);
    }
    sieve->index++;
    return true;
}

bool svk_sieve_keep(svk_pass *pass, svk_sieve *sieve, svk_text key, const svk_value *value) {
    svk_kept entry = {.place = sieve->index - 1, .is_fresh = true, .key = key, .value = *value};
    if (!svk_meet_kept(pass)) {
        return false;
    }
    if (svk_in_typed_step(pass)) {
        return svk_refuse_keeping(pass);
    }
    return svk_print_kept(pass, &sieve->kept, &entry);
}

bool svk_sieve_defer(svk_pass *pass, svk_sieve *sieve, svk_text key, const svk_value *value) {
    svk_kept entry = {.place = sieve->index, .key = key, .value = *value};
    const svk_value *mark = svk_member_named(value, svk_text_of(SVK_KEPT_SUFFIX));
    if (mark) {
        size_t before = (size_t)(mark - 1 - value->items);
        if (!svk_value_make(pass->env, &pass->scratch, value->kind, value->count - 1,
                            &entry.value)) {
            return svk_no_memory(pass->result);
        }
        memcpy(entry.value.items, value->items, before * sizeof *mark);
        memcpy(entry.value.items + before, mark + 1,
               (2 * entry.value.count - before) * sizeof *mark);
    }
    return svk_print_kept(pass, &sieve->kept, &entry);
}

bool svk_sieve_finish(svk_pass *pass, svk_sieve *sieve) {
    pass->missing.in_element = false;
    return svk_end_filling(pass, sieve->list, sieve->at, &sieve->filling) &&
           svk_check_map(pass, sieve->list, sieve->at, sieve->filling.count, SAVEKIT_DAMAGED) &&
           svk_store_kept(pass, sieve->list, sieve->at, sieve->kept);
}
