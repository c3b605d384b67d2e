#include "kit/playthroughs.h"

#include "base/checksum.h"
#include "base/result.h"

/* ---- Branches ---- */

/* A new playthrough that counts as this long already. */
static svk_ancestry begin_playthrough(svk_playthroughs *all, uint32_t length) {
    svk_lineage lineage = svk_branch_off(&all->ticks, (svk_lineage){.length = length});
    return (svk_ancestry){.lineage = lineage, .parent = lineage};
}

static svk_ancestry go_on_from(svk_playthroughs *all, const svk_stamp *stamp) {
    svk_lineage parent = svk_lineage_of(stamp);
    if (!parent.playthrough) {
        return begin_playthrough(all, 0);
    }
    return (svk_ancestry){svk_branch_off(&all->ticks, parent), parent, svk_order_of(stamp)};
}

svk_lineage svk_next_lineage(const svk_branch *branch) {
    svk_lineage next = branch->ancestry.lineage;
    next.length += next.length < UINT32_MAX;
    return next;
}

void svk_count_save(svk_branch *branch) {
    branch->ancestry.lineage = svk_next_lineage(branch);
}

static uint64_t playthrough_of(const svk_branch *branch) {
    return branch->ancestry.lineage.playthrough;
}

static svk_branch *start_branch(svk_playthroughs *all, svk_ancestry ancestry) {
    svk_branch *branch = all->spare_branches;
    SVK_ASSERT(branch); /* svk_playthroughs_track has made a spare one. */
    all->spare_branches = branch->next_spare;
    *branch = (svk_branch){.ancestry = ancestry, .tick = ++all->ticks};
    return branch;
}

/* Points `*user` to a branch or to none. One that nothing uses any more becomes a spare. */
static void refer_to_branch(svk_playthroughs *all, svk_branch **user, svk_branch *branch) {
    svk_branch *former = *user;
    *user = branch;
    if (branch) {
        branch->users++;
    }
    if (former && --former->users == 0) {
        former->next_spare = all->spare_branches;
        all->spare_branches = former;
    }
}

void svk_playthroughs_open(svk_playthroughs *all, const svk_env *env) {
    *all = (svk_playthroughs){.states = {.env = env, .value_size = sizeof(svk_tracked_state)}};
    all->opening.ancestry = begin_playthrough(all, 0);
    refer_to_branch(all, &all->latest, &all->opening);
}

void svk_playthroughs_close(svk_playthroughs *all) {
    svk_dictionary_free(&all->states);
    svk_arena_free(all->states.env, &all->arena);
}

/* ---- Arrivals ---- */

static void forget_arrival(svk_playthroughs *all, const svk_branch *branch) {
    for (size_t i = 0; i < all->arrival_count; i++) {
        if (all->arrivals[i] == branch) {
            refer_to_branch(all, &all->arrivals[i], NULL);
            all->arrival_count--;
            memmove((void *)&all->arrivals[i], (const void *)&all->arrivals[i + 1],
                    (all->arrival_count - i) * sizeof(svk_branch *));
            all->arrivals[all->arrival_count] = NULL;
            return;
        }
    }
}

static void note_arrival(svk_playthroughs *all, svk_branch *branch) {
    if (all->arrival_count == SVK_ARRIVALS_MAX) {
        forget_arrival(all, all->arrivals[0]);
    }
    refer_to_branch(all, &all->arrivals[all->arrival_count++], branch);
}

/* The latest that arrived after a tick, leaving out those of one playthrough. NULL if none. */
static svk_branch *arrival_since(const svk_playthroughs *all, uint64_t tick, uint64_t except,
                                 bool released_too) {
    for (size_t i = all->arrival_count; i-- > 0 && !all->serves_many;) {
        svk_branch *branch = all->arrivals[i];
        if (branch->tick > tick && playthrough_of(branch) != except &&
            (released_too || !branch->released)) {
            return branch;
        }
    }
    return NULL;
}

/* ---- Addresses ---- */

static svk_tracked_state *find_state(const svk_playthroughs *all, const void *address) {
    return svk_dictionary_find(&all->states, (svk_text){(const char *)&address, sizeof address});
}

/* The entry for an address, old or new. NULL without memory. */
static svk_tracked_state *add_state(svk_playthroughs *all, const void *address) {
    size_t count = svk_dictionary_count(&all->states);
    svk_tracked_state *state =
        svk_dictionary_add(&all->states, (svk_text){(const char *)&address, sizeof address});
    if (state && svk_dictionary_count(&all->states) > count) {
        state->tick = all->last_save_tick;
    }
    return state;
}

svk_tracked_state *svk_playthroughs_track(svk_playthroughs *all, const void *address,
                                          savekit_result *result) {
    if (!all->spare_branches) {
        all->spare_branches = svk_arena_take(all->states.env, &all->arena, 1, sizeof(svk_branch));
    }
    svk_tracked_state *state = all->spare_branches ? add_state(all, address) : NULL;
    if (!state) {
        (void)svk_no_memory(result);
    }
    return state;
}

static void assign_branch(svk_playthroughs *all, svk_tracked_state *state, svk_branch *branch) {
    refer_to_branch(all, &state->branch, branch);
    state->filled = state->saved = false;
    state->tick = ++all->ticks;
}

void svk_playthroughs_fill(svk_playthroughs *all, svk_tracked_state *state,
                           const svk_stamp *stamp) {
    svk_branch *branch =
        start_branch(all, stamp ? go_on_from(all, stamp) : begin_playthrough(all, 0));
    branch->in_load_target = state->is_load_target;
    assign_branch(all, state, branch);
    state->filled = true;
    note_arrival(all, branch);
    refer_to_branch(all, &all->latest, branch);
}

void svk_playthroughs_release(svk_playthroughs *all, const void *address) {
    svk_tracked_state *state =
        all->serves_many ? find_state(all, address) : add_state(all, address);
    if (!state) {
        return; /* An address with no entry counts as released. */
    }
    if (state->filled && !state->saved) {
        /* Filled, and now released unsaved: most likely the game only looked at it. But it
         * may have copied or swapped it first, so it still casts doubt. */
        state->branch->released = true;
        if (all->latest == state->branch && all->last_saver && all->last_saver->saved) {
            refer_to_branch(all, &all->latest, all->last_saver->branch);
        }
    }
    /* A game releases its state just before it copies a loaded one over it. */
    assign_branch(all, state, arrival_since(all, state->tick, 0, false));
    state->is_load_target = false;
}

/* ---- Saving ---- */

/* For an address that is new or was released. */
static svk_branch *branch_for_copy(svk_playthroughs *all, const svk_tracked_state *state) {
    if (all->serves_many) {
        return start_branch(all, begin_playthrough(all, 0));
    }
    svk_branch *arrived = arrival_since(all, state->tick, 0, false);
    if (!arrived) {
        return all->latest;
    }
    if (!arrival_since(all, state->tick, playthrough_of(arrived), false)) {
        return arrived;
    }
    return start_branch(all, begin_playthrough(all, arrived->ancestry.lineage.length));
}

/* `other` may have been copied over the state, or may be a preview or another player's. The length
 * only weighs the files when room runs out, so it is that of the likelier. */
static uint32_t length_in_doubt(const svk_tracked_state *state, const svk_branch *other) {
    uint32_t own = state->branch->ancestry.lineage.length;
    uint32_t theirs = other->ancestry.lineage.length;
    if (state->is_load_target && other->in_load_target) {
        return own;
    }
    return theirs && own > theirs ? own : theirs;
}

svk_branch *svk_playthroughs_identify(svk_playthroughs *all, const void *address,
                                      savekit_result *result) {
    svk_tracked_state *state = svk_playthroughs_track(all, address, result);
    if (!state) {
        return NULL;
    }
    uint64_t last_used = state->tick;
    if (!state->branch) {
        assign_branch(all, state, branch_for_copy(all, state));
    }
    const svk_tracked_state *before = all->last_saver;
    if (before && before != state && before->filled && before->saved && state->filled) {
        all->serves_many = true;
    }
    svk_branch *branch = state->branch;
    const svk_branch *other = arrival_since(all, last_used, playthrough_of(branch), true);
    /* Between two new games there is nothing to mistake. */
    if (other && (branch->ancestry.lineage.length || other->ancestry.lineage.length)) {
        branch->ancestry = begin_playthrough(all, length_in_doubt(state, other));
    }
    state->saved = true;
    all->last_saver = state;
    state->tick = all->last_save_tick = ++all->ticks;
    refer_to_branch(all, &all->latest, branch);
    forget_arrival(all, branch);
    return branch;
}

/* ---- Bytes in memory ---- */

/* Both formats end with a checksum of all that comes before. */
static uint64_t fingerprint_of(svk_text bytes) {
    size_t tail = svk_min(bytes.length, 64);
    return XXH3_64bits_withSeed(bytes.data + bytes.length - tail, tail, bytes.length);
}

static svk_branch *branch_at(const svk_playthroughs *all, const svk_tracked_state *state) {
    return state && state->branch ? state->branch : all->latest;
}

void svk_playthroughs_encoded(svk_playthroughs *all, const void *address, svk_text bytes) {
    if (!all->encodings) {
        all->encodings =
            svk_arena_take(all->states.env, &all->arena, SVK_ENCODINGS_MAX, sizeof(svk_encoding));
    }
    /* Without memory, decoding them will begin a playthrough, which loses nothing. */
    if (all->encodings) {
        all->encodings[all->encoding_count++ % SVK_ENCODINGS_MAX] = (svk_encoding){
            fingerprint_of(bytes), playthrough_of(branch_at(all, find_state(all, address)))};
    }
}

void svk_playthroughs_decoded(svk_playthroughs *all, svk_tracked_state *state, svk_text bytes,
                              const svk_stamp *stamp) {
    svk_branch *branch = branch_at(all, state);
    uint64_t fingerprint = fingerprint_of(bytes);
    for (size_t i = 0; i < svk_min(all->encoding_count, SVK_ENCODINGS_MAX); i++) {
        if (all->encodings[i].fingerprint == fingerprint &&
            all->encodings[i].playthrough == playthrough_of(branch)) {
            if (state->branch != branch) {
                assign_branch(all, state, branch);
            }
            return;
        }
    }
    svk_playthroughs_fill(all, state, stamp);
}
