#include "kit/playthroughs.h"

#include "base/checksum.h"
#include "base/result.h"

/* ---- Games ---- */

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

svk_lineage svk_next_lineage(const svk_live_game *game) {
    svk_lineage next = game->ancestry.lineage;
    next.length += next.length < UINT32_MAX;
    return next;
}

void svk_count_save(svk_live_game *game) {
    game->ancestry.lineage = svk_next_lineage(game);
}

static uint64_t playthrough_of(const svk_live_game *game) {
    return game->ancestry.lineage.playthrough;
}

static svk_live_game *start_game(svk_playthroughs *all, svk_ancestry ancestry) {
    svk_live_game *game = all->spare_games;
    SVK_ASSERT(game); /* svk_playthroughs_track has made a spare one. */
    all->spare_games = game->next_spare;
    *game = (svk_live_game){.ancestry = ancestry, .tick = ++all->ticks};
    return game;
}

/* Points `*user` to a game or to none. A game that nothing uses any more becomes a spare. */
static void refer_to_game(svk_playthroughs *all, svk_live_game **user, svk_live_game *game) {
    svk_live_game *former = *user;
    *user = game;
    if (game) {
        game->users++;
    }
    if (former && --former->users == 0) {
        former->next_spare = all->spare_games;
        all->spare_games = former;
    }
}

void svk_playthroughs_open(svk_playthroughs *all, const svk_env *env) {
    *all = (svk_playthroughs){.states = {env, sizeof(svk_tracked_state)}};
    all->opening.ancestry = begin_playthrough(all, 0);
    refer_to_game(all, &all->latest, &all->opening);
}

void svk_playthroughs_close(svk_playthroughs *all) {
    svk_dictionary_free(&all->states);
    svk_arena_free(all->states.env, &all->arena);
}

/* ---- Arrivals ---- */

static void forget_arrival(svk_playthroughs *all, const svk_live_game *game) {
    for (size_t i = 0; i < all->arrival_count; i++) {
        if (all->arrivals[i] == game) {
            refer_to_game(all, &all->arrivals[i], NULL);
            all->arrival_count--;
            memmove((void *)&all->arrivals[i], (const void *)&all->arrivals[i + 1],
                    (all->arrival_count - i) * sizeof(svk_live_game *));
            all->arrivals[all->arrival_count] = NULL;
            return;
        }
    }
}

static void note_arrival(svk_playthroughs *all, svk_live_game *game) {
    if (all->arrival_count == SVK_ARRIVALS_MAX) {
        forget_arrival(all, all->arrivals[0]);
    }
    refer_to_game(all, &all->arrivals[all->arrival_count++], game);
}

/* The latest that arrived after a tick, leaving out those of one playthrough. NULL if none. */
static svk_live_game *arrival_since(const svk_playthroughs *all, uint64_t tick, uint64_t except,
                                    bool released_too) {
    for (size_t i = all->arrival_count; i-- > 0 && !all->serves_many;) {
        svk_live_game *game = all->arrivals[i];
        if (game->tick > tick && playthrough_of(game) != except &&
            (released_too || !game->released)) {
            return game;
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
    if (!all->spare_games) {
        all->spare_games = svk_arena_take(all->states.env, &all->arena, 1, sizeof(svk_live_game));
    }
    svk_tracked_state *state = all->spare_games ? add_state(all, address) : NULL;
    if (!state) {
        (void)svk_no_memory(result);
    }
    return state;
}

static void assign_game(svk_playthroughs *all, svk_tracked_state *state, svk_live_game *game) {
    refer_to_game(all, &state->game, game);
    state->filled = state->saved = false;
    state->tick = ++all->ticks;
}

void svk_playthroughs_fill(svk_playthroughs *all, svk_tracked_state *state,
                           const svk_stamp *stamp) {
    svk_live_game *game =
        start_game(all, stamp ? go_on_from(all, stamp) : begin_playthrough(all, 0));
    game->in_load_target = state->is_load_target;
    assign_game(all, state, game);
    state->filled = true;
    note_arrival(all, game);
    refer_to_game(all, &all->latest, game);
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
        state->game->released = true;
        if (all->latest == state->game && all->last_saver && all->last_saver->saved) {
            refer_to_game(all, &all->latest, all->last_saver->game);
        }
    }
    /* A game releases its state just before it copies a loaded one over it. */
    assign_game(all, state, arrival_since(all, state->tick, 0, false));
    state->is_load_target = false;
}

/* ---- Saving ---- */

/* For an address that is new or was released. */
static svk_live_game *game_for_copy(svk_playthroughs *all, const svk_tracked_state *state) {
    if (all->serves_many) {
        return start_game(all, begin_playthrough(all, 0));
    }
    svk_live_game *arrived = arrival_since(all, state->tick, 0, false);
    if (!arrived) {
        return all->latest;
    }
    if (!arrival_since(all, state->tick, playthrough_of(arrived), false)) {
        return arrived;
    }
    return start_game(all, begin_playthrough(all, arrived->ancestry.lineage.length));
}

/* `other` may have been copied over the state, or may be a preview or another player's. The length
 * only weighs the files when room runs out, so it is that of the likelier. */
static uint32_t length_in_doubt(const svk_tracked_state *state, const svk_live_game *other) {
    uint32_t own = state->game->ancestry.lineage.length;
    uint32_t theirs = other->ancestry.lineage.length;
    if (state->is_load_target && other->in_load_target) {
        return own;
    }
    return theirs && own > theirs ? own : theirs;
}

svk_live_game *svk_playthroughs_identify(svk_playthroughs *all, const void *address,
                                         savekit_result *result) {
    svk_tracked_state *state = svk_playthroughs_track(all, address, result);
    if (!state) {
        return NULL;
    }
    uint64_t last_used = state->tick;
    if (!state->game) {
        assign_game(all, state, game_for_copy(all, state));
    }
    const svk_tracked_state *before = all->last_saver;
    if (before && before != state && before->filled && before->saved && state->filled) {
        all->serves_many = true;
    }
    svk_live_game *game = state->game;
    const svk_live_game *other = arrival_since(all, last_used, playthrough_of(game), true);
    /* Between two new games there is nothing to mistake. */
    if (other && (game->ancestry.lineage.length || other->ancestry.lineage.length)) {
        game->ancestry = begin_playthrough(all, length_in_doubt(state, other));
    }
    state->saved = true;
    all->last_saver = state;
    state->tick = all->last_save_tick = ++all->ticks;
    refer_to_game(all, &all->latest, game);
    forget_arrival(all, game);
    return game;
}

/* ---- Bytes in memory ---- */

/* Both formats end with a checksum of all that comes before. */
static uint64_t fingerprint_of(svk_text bytes) {
    size_t tail = svk_min(bytes.length, 64);
    return XXH3_64bits_withSeed(bytes.data + bytes.length - tail, tail, bytes.length);
}

static svk_live_game *game_at(const svk_playthroughs *all, const svk_tracked_state *state) {
    return state && state->game ? state->game : all->latest;
}

void svk_playthroughs_encoded(svk_playthroughs *all, const void *address, svk_text bytes) {
    if (!all->encodings) {
        all->encodings =
            svk_arena_take(all->states.env, &all->arena, SVK_ENCODINGS_MAX, sizeof(svk_encoding));
    }
    /* Without memory, decoding them will begin a playthrough, which loses nothing. */
    if (all->encodings) {
        all->encodings[all->encoding_count++ % SVK_ENCODINGS_MAX] = (svk_encoding){
            fingerprint_of(bytes), playthrough_of(game_at(all, find_state(all, address)))};
    }
}

void svk_playthroughs_decoded(svk_playthroughs *all, svk_tracked_state *state, svk_text bytes,
                              const svk_stamp *stamp) {
    svk_live_game *game = game_at(all, state);
    uint64_t fingerprint = fingerprint_of(bytes);
    for (size_t i = 0; i < svk_min(all->encoding_count, SVK_ENCODINGS_MAX); i++) {
        if (all->encodings[i].fingerprint == fingerprint &&
            all->encodings[i].playthrough == playthrough_of(game)) {
            if (state->game != game) {
                assign_game(all, state, game);
            }
            return;
        }
    }
    svk_playthroughs_fill(all, state, stamp);
}
