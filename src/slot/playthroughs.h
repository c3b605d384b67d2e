/* Which playthrough each of the game's states belongs to. For the game's thread.
 *
 * A state is known by its address, from the load or the new game that filled it until its release.
 * So one kit can serve many, as on a server. A state at any other address is taken for a copy of
 * the one that was used last, as after `game = loaded`.
 *
 * A game can also copy one state over another that is known, which savekit cannot see. Where that
 * may have happened, the ancestry is marked as doubtful, and the next save keeps what it would
 * otherwise rotate out. */
#ifndef SVK_PLAYTHROUGHS_H
#define SVK_PLAYTHROUGHS_H

#include "base/index.h"
#include "slot/lineage.h"

typedef struct svk_played_state {
    const void *address;
    svk_ancestry ancestry;
    bool known;          /* It has been filled, and not released since. */
    bool takes_loads;    /* The game loads straight into it, so it has no need to copy. */
    bool saved;          /* Since it was filled. */
    uint64_t turn;       /* When it was last filled or saved, counted in such calls. */
    bool rejected;       /* One of its areas would not load, so the game may go back to... */
    svk_ancestry before; /* ...the state that was in use when it was filled. */
} svk_played_state;

typedef struct svk_playthroughs {
    const svk_env *env;
    svk_arena arena;
    svk_words addresses;
    svk_buffer states;           /* svk_played_state *, one for each address */
    svk_played_state opening;    /* The playthrough that opening the kit began. */
    svk_played_state *current;   /* The one that was filled or saved last. */
    svk_played_state *unclaimed; /* The one filled last, until it is saved or released; or NULL. */
    size_t saved_count;          /* Known states that have been saved. Two show a server. */
    uint64_t turns;
} svk_playthroughs;

/* It must stay where it is. */
void svk_playthroughs_open(svk_playthroughs *all, const svk_env *env);
void svk_playthroughs_close(svk_playthroughs *all);

/* The record for a state that is about to be filled, or NULL without memory. It is taken first,
 * because nothing may fail once the state has changed. */
svk_played_state *svk_playthroughs_expect(svk_playthroughs *all, const void *address,
                                          savekit_result *result);
/* The state now comes from the save with this stamp or, with NULL, is a new game. */
void svk_playthroughs_fill(svk_playthroughs *all, svk_played_state *state, const svk_stamp *stamp);
void svk_playthroughs_release(svk_playthroughs *all, const void *address);
/* An area would not load in the state whose load began this branch. */
void svk_playthroughs_reject(svk_playthroughs *all, uint32_t branch);

/* The record for a state that is about to be saved. */
svk_played_state *svk_playthroughs_claim(svk_playthroughs *all, const void *address);
/* The lineage for its next save, which svk_playthroughs_advance then counts. */
svk_lineage svk_next_lineage(const svk_played_state *state);
void svk_playthroughs_advance(svk_played_state *state);

/* The same lineage on a new branch; or, if it has no playthrough, a new one. */
svk_lineage svk_branch_off(svk_playthroughs *all, svk_lineage lineage);

#endif
