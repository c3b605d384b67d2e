#include "state/restore.h"

#include "state/kept.h"
#include "state/missing.h"
#include "state/objects.h"
#include "state/put.h"
#include "state/release.h"
#include "state/visit.h"

#include <stdio.h>

typedef struct restorer {
    char *root;
    bool can_splice; /* The load has the game's steps, and has not been spliced yet. */
    bool has_ids;
    svk_words ids; /* All those in the state, once some element has needed them. */
} restorer;

/* One list. Its elements wait aside while it is filled again. */
typedef struct restoration {
    restorer *all;
    const svk_node *list;
    char *at;
    svk_arena arena;
    svk_buffer entries; /* svk_kept */
    char *aside;
    size_t count, made; /* How many elements there are aside, and how many were constructed. */
    size_t returned;    /* How many of those are in the list again. */
    svk_words keys;     /* A map's. */
    svk_sieve sieve;
    bool has_sieve;
} restoration;

static char *element_aside(const restoration *r, size_t index) {
    return r->aside + index * r->list->held.stride + r->list->held.shift;
}

/* ---- Ids and keys ---- */

static bool check_id_is_free(svk_pass *pass, const svk_node *node, char *at, void *ids) {
    svk_arena mark = pass->lasting;
    svk_text id;
    if (node->id == SVK_NONE || node->numbering) {
        return true;
    }
    if (!svk_spell_id(pass, node, at, &id)) {
        return false;
    }
    bool is_taken = svk_words_find(pass->env, ids, id) != SVK_NONE;
    svk_arena_rewind(pass->env, &pass->lasting, mark);
    if (is_taken) {
        const svk_field *field = &node->fields[node->id];
        svk_excerpt excerpt;
        return svk_invalid(pass, "another %s has the id \"%s\"", node->type_name,
                           svk_spell_key(pass->env, &excerpt, field->node, at + field->offset));
    }
    return true;
}

static bool gather_ids(svk_pass *pass, restorer *all) {
    bool has_ids = all->has_ids;
    all->has_ids = true;
    return has_ids || svk_collect_ids(pass, pass->plan->root, all->root, SVK_HOLDS_IDS, &all->ids);
}

/* Fails if another entry has the key. */
static bool take_key(svk_pass *pass, restoration *r, const char *entry) {
    const svk_field *field = &r->list->element->fields[0];
    svk_excerpt excerpt;
    svk_text key;
    bool added = false;
    if (!svk_key_bytes(pass, field->node, entry + field->offset, &key)) {
        return false;
    }
    key.data = svk_arena_text(pass->env, &r->arena, key.data, key.length);
    if (!key.data || svk_words_add(pass->env, &r->keys, key, &added) == SVK_NONE) {
        return svk_no_memory(pass->result);
    }
    if (!added && !pass->mode.relaxed) {
        return svk_invalid(pass, "another entry has the key \"%s\"",
                           svk_spell_key(pass->env, &excerpt, field->node, entry + field->offset));
    }
    return true;
}

/* ---- The elements that the list has ---- */

static bool set_list_aside(svk_pass *pass, restoration *r) {
    const svk_node *list = r->list;
    if (!svk_peek_count(pass, list, r->at, &r->count)) {
        return false;
    }
    r->aside = svk_arena_take_aligned(pass->env, &r->arena, r->count, list->held.stride,
                                      list->held.alignment);
    if (!r->aside) {
        return svk_no_memory(pass->result);
    }
    for (svk_element_run run = {0}; svk_next_run(list, r->at, r->count, &run);) {
        for (size_t i = 0; i < run.count; i++) {
            if (!svk_construct_objects(pass, list->element, element_aside(r, r->made))) {
                return false;
            }
            char *aside = element_aside(r, r->made++);
            if (!svk_move_element(pass, list, aside, svk_in_run(list, run, i)) ||
                (list->is_map && !take_key(pass, r, aside))) {
                return false;
            }
        }
    }
    svk_discard(pass, list, r->at);
    if (list->held.placement == SVK_IN_PLACE) {
        svk_zero_saved_bytes(list, r->at);
    } else {
        uint64_t blocks = list->held.placement == SVK_BLOCK_EACH ? r->count : r->count > 0;
        svk_refund(pass, (uint64_t)r->count * list->held.stride + blocks * SVK_BLOCK_OVERHEAD);
    }
    return true;
}

static bool return_elements(svk_pass *pass, restoration *r, size_t end) {
    for (; r->returned < svk_min(end, r->count); r->returned++) {
        if (!svk_sieve_add(pass, &r->sieve, element_aside(r, r->returned))) {
            return false;
        }
    }
    return true;
}

/* ---- The kept ones ---- */

/* Loads it into the sieve. Unless it is still unknown, this fails if it cannot join the list. */
static bool try_kept(svk_pass *pass, restoration *r, const svk_kept *entry) {
    const svk_node *list = r->list;
    char *element = r->sieve.element;
    svk_visitor id_check = {SVK_HOLDS_IDS, check_id_is_free, &r->all->ids};
    if (list->is_map != (entry->key.data != NULL)) {
        /* The caller abandons the element, so it must have been begun. */
        if (!svk_sieve_begin(pass, &r->sieve)) {
            return false;
        }
        return svk_invalid(pass, "it was kept for a %s", list->is_map ? "list" : "map");
    }
    if (!svk_put_in_sieve(pass, list, &r->sieve, entry->key, &entry->value) ||
        !svk_sieve_check_row(pass, &r->sieve)) {
        return false;
    }
    if (pass->missing.in_element) {
        return true;
    }
    if (r->sieve.filling.count + r->count - r->returned >= svk_most_elements(pass->env, list)) {
        return svk_invalid(pass, "the list is full");
    }
    return svk_visit(pass, list->element, element, &id_check) &&
           (!list->is_map || take_key(pass, r, element));
}

/* Turns a failure that is the element's fault into a note. */
static bool hold_back(svk_pass *pass, const svk_node *list) {
    savekit_result *result = pass->result;
    char reason[sizeof result->message];
    if (result->status != SAVEKIT_INVALID && result->status != SAVEKIT_DAMAGED) {
        return false;
    }
    (void)snprintf(reason, sizeof reason, "%.100s: a kept element cannot return: %.300s",
                   list->type_name ? list->type_name : "a list", result->message);
    result->status = SAVEKIT_INVALID;
    pass->unknown_key = false;
    return svk_excuse_invalid(result) && svk_note_held_back(pass, reason);
}

static bool return_kept(svk_pass *pass, restoration *r) {
    const svk_node *node = r->list->element;
    char *element = r->sieve.element;
    bool to_keep = false;
    /* What it points to may have gone while it was away. */
    return svk_collect_ids(pass, node, element, SVK_HOLDS_REFS, &pass->missing.excused) &&
           svk_collect_ids(pass, node, element, SVK_HOLDS_IDS, &r->all->ids) &&
           (!r->list->is_game_table ||
            svk_collect_ids(pass, node, element, SVK_HOLDS_IDS, &pass->missing.returned)) &&
           svk_sieve_end(pass, &r->sieve, &to_keep);
}

static bool restore_element(svk_pass *pass, restoration *r, svk_kept entry) {
    if (!entry.is_fresh) {
        size_t depth = pass->depth;
        bool loaded = try_kept(pass, r, &entry);
        bool is_unknown = loaded && pass->missing.in_element;
        pass->depth = depth;
        if (!loaded && !hold_back(pass, r->list)) {
            return false;
        }
        if (!is_unknown && r->all->can_splice && !svk_meet_missed_steps(pass, &entry.value)) {
            return false;
        }
        if (loaded && !is_unknown) {
            return return_kept(pass, r);
        }
        /* Another kept element, which returns, may point to it. */
        if (!svk_excuse_possible_ids(pass, &entry.value)) {
            return false;
        }
        svk_sieve_abandon(pass, &r->sieve);
    }
    entry.place = r->sieve.filling.count;
    entry.is_fresh = false;
    return svk_print_kept(pass, &r->sieve.kept, &entry);
}

/* The places count the save's elements, of which the fresh ones are no longer in the list. */
static bool refill_list(svk_pass *pass, restoration *r) {
    const svk_kept *entries = (const svk_kept *)(const void *)r->entries.data;
    size_t fresh = 0;
    r->has_sieve = true;
    if (!svk_sieve_open(pass, &r->sieve, r->list, r->at)) {
        return false;
    }
    for (size_t i = 0; i < r->entries.size / sizeof *entries; i++) {
        if (!return_elements(pass, r, entries[i].place - svk_min(fresh, entries[i].place)) ||
            !restore_element(pass, r, entries[i])) {
            return false;
        }
        fresh += entries[i].is_fresh;
    }
    svk_clear_kept(pass, r->list, r->at);
    return return_elements(pass, r, r->count) && svk_sieve_finish(pass, &r->sieve);
}

static void end_restoration(svk_pass *pass, restoration *r) {
    if (r->has_sieve) {
        svk_sieve_close(pass, &r->sieve);
    }
    for (size_t i = 0; i < r->made; i++) {
        svk_discard(pass, r->list->element, element_aside(r, i));
        svk_destroy_objects(pass, r->list->element, element_aside(r, i));
    }
    svk_words_free(pass->env, &r->keys);
    svk_buffer_free(pass->env, &r->entries);
    svk_arena_free(pass->env, &r->arena);
}

static bool restore_list(svk_pass *pass, const svk_node *list, char *at, void *all) {
    if (!list->keeps_unknown || !svk_kept_text(list, at).data) {
        return true;
    }
    restoration r = {.all = all, .list = list};
    r.at = at;
    bool restored = (!(list->holds & SVK_HOLDS_IDS) || gather_ids(pass, all)) &&
                    svk_parse_kept(pass, svk_kept_text(list, at), &r.arena, &r.entries) &&
                    set_list_aside(pass, &r) && refill_list(pass, &r);
    end_restoration(pass, &r);
    return restored;
}

bool svk_restore_kept(svk_pass *pass, char *root) {
    restorer all = {0};
    all.root = root;
    all.can_splice = !pass->missing.splicing && !pass->plan->imported;
    /* One that has sat through an upgrade may be as short as an old save's tuples and arrays. */
    svk_pass_mode mode = pass->mode;
    pass->mode.upgrading = pass->missing.splicing = true;
    bool restored =
        svk_visit(pass, pass->plan->root, root, &(svk_visitor){SVK_HOLDS_KEPT, restore_list, &all});
    pass->mode = mode;
    svk_words_free(pass->env, &all.ids);
    return restored;
}
