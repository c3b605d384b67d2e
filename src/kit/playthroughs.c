#include "kit/playthroughs.h"

#include "base/checksum.h"
#include "base/result.h"
#include "platform/platform.h"

/* ---- Runs ---- */

static uint64_t draw_random(svk_playthroughs *all) {
    svk_moment moment = svk_this_moment();
    return XXH3_64bits_withSeed(&moment, sizeof moment, ++all->turns);
}

svk_lineage svk_branch_off(svk_playthroughs *all, svk_lineage lineage) {
    if (!lineage.playthrough) {
        lineage.playthrough = 1 + draw_random(all) % SVK_MAX_48_BITS;
    }
    lineage.branch = 1 + (uint32_t)(draw_random(all) % UINT32_MAX);
    return lineage;
}

/* A new playthrough that counts as this long already. */
static svk_ancestry begin_playthrough(svk_playthroughs *all, uint32_t length) {
    svk_lineage lineage = svk_branch_off(all, (svk_lineage){.length = length});
    return (svk_ancestry){.lineage = lineage, .parent = lineage};
}

static svk_ancestry go_on_from(svk_playthroughs *all, const svk_stamp *stamp) {
    svk_lineage parent = svk_lineage_of(stamp);
    if (!parent.playthrough) {
        return begin_playthrough(all, 0);
    }
    return (svk_ancestry){svk_branch_off(all, parent), parent, svk_order_of(stamp)};
}

svk_lineage svk_run_next(const svk_run *run) {
    svk_lineage next = run->ancestry.lineage;
    next.length += next.length < UINT32_MAX;
    return next;
}

void svk_run_advance(svk_run *run) {
    run->ancestry.lineage = svk_run_next(run);
}

static uint64_t playthrough_of(const svk_run *run) {
    return run->ancestry.lineage.playthrough;
}

/* svk_playthroughs_expect has seen to a spare one. */
static svk_run *start_run(svk_playthroughs *all, svk_ancestry ancestry) {
    svk_run *run = all->spare_runs;
    all->spare_runs = run->next_spare;
    *run = (svk_run){.ancestry = ancestry, .turn = ++all->turns};
    return run;
}

/* Points `*user` to a run or to none. A run that nothing uses any more becomes a spare. */
static void use_run(svk_playthroughs *all, svk_run **user, svk_run *run) {
    svk_run *former = *user;
    *user = run;
    if (run) {
        run->users++;
    }
    if (former && --former->users == 0) {
        former->next_spare = all->spare_runs;
        all->spare_runs = former;
    }
}

void svk_playthroughs_open(svk_playthroughs *all, const svk_env *env) {
    *all = (svk_playthroughs){.env = env};
    all->opening.ancestry = begin_playthrough(all, 0);
    use_run(all, &all->latest, &all->opening);
}

void svk_playthroughs_close(svk_playthroughs *all) {
    svk_buffer_free(all->env, &all->records);
    svk_words_free(all->env, &all->addresses);
    svk_arena_free(all->env, &all->arena);
}

/* ---- Arrivals ---- */

static void forget_arrival(svk_playthroughs *all, const svk_run *run) {
    for (size_t i = 0; i < all->arrival_count; i++) {
        if (all->arrivals[i] == run) {
            use_run(all, &all->arrivals[i], NULL);
            all->arrival_count--;
            memmove((void *)&all->arrivals[i], (const void *)&all->arrivals[i + 1],
                    (all->arrival_count - i) * sizeof(svk_run *));
            all->arrivals[all->arrival_count] = NULL;
            return;
        }
    }
}

static void note_arrival(svk_playthroughs *all, svk_run *run) {
    if (all->arrival_count == SVK_ARRIVALS_MAX) {
        forget_arrival(all, all->arrivals[0]);
    }
    use_run(all, &all->arrivals[all->arrival_count++], run);
}

/* The latest that arrived after a turn, leaving out those of one playthrough. NULL if none. */
static svk_run *arrival_since(const svk_playthroughs *all, uint64_t turn, uint64_t except,
                              bool released_too) {
    for (size_t i = all->arrival_count; i-- > 0 && !all->serves_many;) {
        svk_run *run = all->arrivals[i];
        if (run->turn > turn && playthrough_of(run) != except && (released_too || !run->released)) {
            return run;
        }
    }
    return NULL;
}

/* ---- Addresses ---- */

static svk_text address_as_word(const void *const *address) {
    return (svk_text){(const char *)address, sizeof *address};
}

static svk_state_record *find_record_at(const svk_playthroughs *all, const void *address) {
    size_t number = svk_words_find(all->env, &all->addresses, address_as_word(&address));
    return number == SVK_NONE ? NULL : ((svk_state_record **)(void *)all->records.data)[number];
}

/* NULL without memory. */
static svk_state_record *take_record_at(svk_playthroughs *all, const void *address) {
    svk_state_record *state = find_record_at(all, address);
    if (state) {
        return state;
    }
    state = svk_arena_take(all->env, &all->arena, 1, sizeof *state);
    if (!state || !svk_buffer_reserve(all->env, &all->records, sizeof(svk_state_record *))) {
        return NULL;
    }
    *state = (svk_state_record){.address = address, .turn = all->last_save_turn};
    bool added = false;
    if (svk_words_add(all->env, &all->addresses, address_as_word(&state->address), &added) ==
        SVK_NONE) {
        return NULL;
    }
    (void)svk_buffer_append(all->env, &all->records, (const void *)&state,
                            sizeof(svk_state_record *));
    return state;
}

svk_state_record *svk_playthroughs_expect(svk_playthroughs *all, const void *address,
                                          savekit_result *result) {
    if (!all->spare_runs) {
        all->spare_runs = svk_arena_take(all->env, &all->arena, 1, sizeof(svk_run));
    }
    svk_state_record *state = all->spare_runs ? take_record_at(all, address) : NULL;
    if (!state) {
        (void)svk_no_memory(result);
    }
    return state;
}

static void give_run(svk_playthroughs *all, svk_state_record *state, svk_run *run) {
    use_run(all, &state->run, run);
    state->filled = state->saved = false;
    state->turn = ++all->turns;
}

void svk_playthroughs_fill(svk_playthroughs *all, svk_state_record *state, const svk_stamp *stamp) {
    svk_run *run = start_run(all, stamp ? go_on_from(all, stamp) : begin_playthrough(all, 0));
    run->at_player = state->takes_loads;
    give_run(all, state, run);
    state->filled = true;
    note_arrival(all, run);
    use_run(all, &all->latest, run);
}

void svk_playthroughs_release(svk_playthroughs *all, const void *address) {
    svk_state_record *state =
        all->serves_many ? find_record_at(all, address) : take_record_at(all, address);
    if (!state) {
        return; /* An address with no record counts as released. */
    }
    if (state->filled && !state->saved) {
        /* Filled, and now released unsaved: most likely the game only looked at it. But it
         * may have copied or swapped it first, so it still casts doubt. */
        state->run->released = true;
        if (all->latest == state->run && all->last_saver && all->last_saver->saved) {
            use_run(all, &all->latest, all->last_saver->run);
        }
    }
    /* A game releases its state just before it copies a loaded one over it. */
    give_run(all, state, arrival_since(all, state->turn, 0, false));
    state->takes_loads = false;
}

/* ---- Saving ---- */

/* For an address that is new or was released. */
static svk_run *run_for_copy(svk_playthroughs *all, const svk_state_record *state) {
    if (all->serves_many) {
        return start_run(all, begin_playthrough(all, 0));
    }
    svk_run *arrived = arrival_since(all, state->turn, 0, false);
    if (!arrived) {
        return all->latest;
    }
    if (!arrival_since(all, state->turn, playthrough_of(arrived), false)) {
        return arrived;
    }
    return start_run(all, begin_playthrough(all, arrived->ancestry.lineage.length));
}

/* `other` may have been copied over the state, or may be a preview or another player's. The length
 * only weighs the files when room runs out, so it is that of the likelier. */
static uint32_t length_in_doubt(const svk_state_record *state, const svk_run *other) {
    uint32_t own = state->run->ancestry.lineage.length;
    uint32_t theirs = other->ancestry.lineage.length;
    if (state->takes_loads && other->at_player) {
        return own;
    }
    return theirs && own > theirs ? own : theirs;
}

svk_run *svk_playthroughs_claim(svk_playthroughs *all, const void *address,
                                savekit_result *result) {
    svk_state_record *state = svk_playthroughs_expect(all, address, result);
    if (!state) {
        return NULL;
    }
    uint64_t last_used = state->turn;
    if (!state->run) {
        give_run(all, state, run_for_copy(all, state));
    }
    const svk_state_record *before = all->last_saver;
    if (before && before != state && before->filled && before->saved && state->filled) {
        all->serves_many = true;
    }
    svk_run *run = state->run;
    const svk_run *other = arrival_since(all, last_used, playthrough_of(run), true);
    /* Between two new games there is nothing to mistake. */
    if (other && (run->ancestry.lineage.length || other->ancestry.lineage.length)) {
        run->ancestry = begin_playthrough(all, length_in_doubt(state, other));
    }
    state->saved = true;
    all->last_saver = state;
    state->turn = all->last_save_turn = ++all->turns;
    use_run(all, &all->latest, run);
    forget_arrival(all, run);
    return run;
}

/* ---- Bytes in memory ---- */

/* Both formats end with a checksum of all that comes before. */
static uint64_t mark_of(svk_text bytes) {
    size_t tail = svk_min(bytes.length, 64);
    return XXH3_64bits_withSeed(bytes.data + bytes.length - tail, tail, bytes.length);
}

static svk_run *run_at(const svk_playthroughs *all, const svk_state_record *state) {
    return state && state->run ? state->run : all->latest;
}

void svk_playthroughs_encoded(svk_playthroughs *all, const void *address, svk_text bytes) {
    if (!all->encodings) {
        all->encodings =
            svk_arena_take(all->env, &all->arena, SVK_ENCODINGS_MAX, sizeof(svk_encoding));
    }
    /* Without memory, decoding them will begin a playthrough, which loses nothing. */
    if (all->encodings) {
        all->encodings[all->encoding_count++ % SVK_ENCODINGS_MAX] = (svk_encoding){
            mark_of(bytes), playthrough_of(run_at(all, find_record_at(all, address)))};
    }
}

void svk_playthroughs_decoded(svk_playthroughs *all, svk_state_record *state, svk_text bytes,
                              const svk_stamp *stamp) {
    svk_run *run = run_at(all, state);
    uint64_t mark = mark_of(bytes);
    for (size_t i = 0; i < svk_min(all->encoding_count, SVK_ENCODINGS_MAX); i++) {
        if (all->encodings[i].mark == mark &&
            all->encodings[i].playthrough == playthrough_of(run)) {
            if (state->run != run) {
                give_run(all, state, run);
            }
            return;
        }
    }
    svk_playthroughs_fill(all, state, stamp);
}
