#include "slot/playthroughs.h"

#include "base/checksum.h"
#include "base/result.h"
#include "platform/platform.h"

static uint64_t draw_random(svk_playthroughs *all) {
    svk_moment moment = svk_this_moment();
    return XXH3_64bits_withSeed(&moment, sizeof moment, ++all->turns);
}

svk_lineage svk_branch_off(svk_playthroughs *all, svk_lineage lineage) {
    if (!lineage.playthrough) {
        lineage = (svk_lineage){.playthrough = 1 + draw_random(all) % SVK_MAX_48_BITS};
    }
    lineage.branch = 1 + (uint32_t)(draw_random(all) % UINT32_MAX);
    return lineage;
}

/* Goes on from `parent` or, if that has no playthrough, begins one. */
static svk_ancestry branch_from(svk_playthroughs *all, svk_lineage parent, uint64_t order) {
    svk_ancestry ancestry = {.lineage = svk_branch_off(all, parent), .parent_order = order};
    ancestry.parent = parent.playthrough ? parent : ancestry.lineage;
    return ancestry;
}

void svk_playthroughs_open(svk_playthroughs *all, const svk_env *env) {
    *all = (svk_playthroughs){.env = env, .current = &all->opening};
    all->opening.ancestry = branch_from(all, (svk_lineage){0}, 0);
}

void svk_playthroughs_close(svk_playthroughs *all) {
    svk_buffer_free(all->env, &all->states);
    svk_words_free(all->env, &all->addresses);
    svk_arena_free(all->env, &all->arena);
}

static svk_text address_as_word(const void *const *address) {
    return (svk_text){(const char *)address, sizeof *address};
}

static svk_played_state *find_state(const svk_playthroughs *all, const void *address) {
    size_t number = svk_words_find(all->env, &all->addresses, address_as_word(&address));
    return number == SVK_NONE ? NULL : ((svk_played_state **)(void *)all->states.data)[number];
}

svk_played_state *svk_playthroughs_expect(svk_playthroughs *all, const void *address,
                                          savekit_result *result) {
    svk_played_state *state = find_state(all, address);
    if (state) {
        return state;
    }
    state = svk_arena_take(all->env, &all->arena, 1, sizeof *state);
    if (!state || !svk_buffer_reserve(all->env, &all->states, sizeof(svk_played_state *))) {
        (void)svk_no_memory(result);
        return NULL;
    }
    state->address = address;
    bool added = false;
    if (svk_words_add(all->env, &all->addresses, address_as_word(&state->address), &added) ==
        SVK_NONE) {
        (void)svk_no_memory(result);
        return NULL;
    }
    (void)svk_buffer_append(all->env, &all->states, (const void *)&state,
                            sizeof(svk_played_state *));
    return state;
}

static void forget_saves(svk_playthroughs *all, svk_played_state *state) {
    all->saved_count -= state->saved;
    state->saved = false;
}

void svk_playthroughs_fill(svk_playthroughs *all, svk_played_state *state, const svk_stamp *stamp) {
    forget_saves(all, state);
    state->before = all->current->ancestry;
    state->ancestry = stamp ? branch_from(all, svk_lineage_of(stamp), svk_order_of(stamp))
                            : branch_from(all, (svk_lineage){0}, 0);
    state->known = true;
    state->rejected = false;
    state->turn = ++all->turns;
    all->current = all->unclaimed = state;
}

void svk_playthroughs_release(svk_playthroughs *all, const void *address) {
    svk_played_state *state = find_state(all, address);
    if (!state) {
        return;
    }
    if (all->unclaimed == state) {
        all->unclaimed = NULL;
        state->ancestry = state->rejected ? state->before : state->ancestry;
    }
    forget_saves(all, state);
    state->known = state->takes_loads = false;
}

void svk_playthroughs_reject(svk_playthroughs *all, uint32_t branch) {
    if (all->unclaimed && all->unclaimed->ancestry.lineage.branch == branch) {
        all->unclaimed->rejected = true;
    }
}

/* `other` was filled after `state` was last used, and has not been seen since. It may be a preview
 * or another player's, or it may have been copied over `state`. */
static void allow_for_copy(svk_playthroughs *all, svk_played_state *state,
                           const svk_played_state *other) {
    svk_ancestry own = state->ancestry;
    const svk_ancestry *theirs = &other->ancestry;
    bool other_was_loaded = theirs->parent.length != 0;
    if (svk_same_playthrough(own.lineage, theirs->lineage)) {
        return;
    }
    if (other_was_loaded && !state->takes_loads) {
        /* This game has not been seen to load in any other way than by copying. */
        state->ancestry = branch_from(all, theirs->parent, theirs->parent_order);
        state->ancestry.doubtful = true;
    } else if (state->saved || !other_was_loaded) {
        /* Otherwise nothing is at stake but the save that was loaded, which outlasts the run. */
        if (own.lineage.length > own.parent.length) {
            state->ancestry = branch_from(all, own.lineage, own.parent_order);
        }
        state->ancestry.doubtful = true;
    }
}

svk_played_state *svk_playthroughs_claim(svk_playthroughs *all, const void *address) {
    svk_played_state *state = find_state(all, address);
    const svk_played_state *other = all->unclaimed;
    if (!state || !state->known) {
        state = all->current;
    } else if (other && other->turn > state->turn && all->saved_count < 2) {
        allow_for_copy(all, state, other);
    }
    if (state->known && !state->saved) {
        state->saved = true;
        all->saved_count++;
    }
    if (state == other) {
        all->unclaimed = NULL;
    }
    state->turn = ++all->turns;
    all->current = state;
    return state;
}

svk_lineage svk_next_lineage(const svk_played_state *state) {
    svk_lineage next = state->ancestry.lineage;
    next.length += next.length < UINT32_MAX;
    return next;
}

void svk_playthroughs_advance(svk_played_state *state) {
    state->ancestry.lineage = svk_next_lineage(state);
}
