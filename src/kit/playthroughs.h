/* Which playthrough each of the game's states belongs to. For the game's thread.
 *
 * A state is known by its address, from the load or the new game that filled it. But a game may
 * also fill a temporary and copy that over its state, which savekit cannot see. So each such fill
 * is remembered as an "arrival", until it is saved, and a save asks what has arrived
 * since its address was last used:
 *
 * - Nothing of another playthrough: the state is what it was.
 * - One playthrough, and the address is new or was released: the state is a copy of that.
 * - Anything else: it could be either, so it begins a playthrough of its own. The files of both are
 *   then kept, which costs only disk.
 *
 * Once two states have been saved side by side, as on a server, only addresses count. */
#ifndef SVK_PLAYTHROUGHS_H
#define SVK_PLAYTHROUGHS_H

#include "base/index.h"
#include "slot/lineage.h"

/* A game in progress. The copies of a state share one. */
typedef struct svk_run {
    svk_ancestry ancestry;
    size_t users;   /* Addresses, and the kit's own references. */
    uint64_t turn;  /* When it arrived, counted in calls. */
    bool at_player; /* It arrived in a struct that the game loads into. */
    bool released;  /* Its struct was released before any save. */
    struct svk_run *next_spare;
} svk_run;

/* What is at one address. */
typedef struct svk_state_record {
    const void *address;
    svk_run *run;     /* NULL once released. */
    uint64_t turn;    /* When it was last filled, saved or released. */
    bool takes_loads; /* The game has tried to load straight into it. */
    bool filled;      /* It got this run from a load or a new game, and not as a copy. */
    bool saved;       /* Since it got this run. */
} svk_state_record;

/* Bytes that savekit_encode made, which do not say where they belong. */
typedef struct svk_encoding {
    uint64_t mark, playthrough;
} svk_encoding;

enum { SVK_ARRIVALS_MAX = 8, SVK_ENCODINGS_MAX = 256 };

typedef struct svk_playthroughs {
    const svk_env *env;
    svk_arena arena;
    svk_words addresses;
    svk_buffer records; /* svk_state_record *, one for each address */
    svk_run *spare_runs;

    svk_run opening;                     /* The one that opening the kit began. */
    svk_run *latest;                     /* Filled or saved last. */
    svk_run *arrivals[SVK_ARRIVALS_MAX]; /* The latest few, oldest first. */
    size_t arrival_count;
    uint64_t turns, last_save_turn;
    const svk_state_record *last_saver; /* Or NULL. */
    bool serves_many;

    svk_encoding *encodings; /* The latest, in a ring; NULL before the first. */
    size_t encoding_count;
} svk_playthroughs;

/* It must stay where it is. */
void svk_playthroughs_open(svk_playthroughs *all, const svk_env *env);
void svk_playthroughs_close(svk_playthroughs *all);

/* The record for a state that is about to be filled, or NULL without memory. It is taken first,
 * because nothing may fail once the state has changed. */
svk_state_record *svk_playthroughs_expect(svk_playthroughs *all, const void *address,
                                          savekit_result *result);
/* The state now comes from the save with this stamp or, with NULL, is a new game. */
void svk_playthroughs_fill(svk_playthroughs *all, svk_state_record *state, const svk_stamp *stamp);
void svk_playthroughs_release(svk_playthroughs *all, const void *address);

/* A game may encode its state and decode it again, as for undo, and is then in the same
 * playthrough. The second of these is svk_playthroughs_fill for bytes in memory. */
void svk_playthroughs_encoded(svk_playthroughs *all, const void *address, svk_text bytes);
void svk_playthroughs_decoded(svk_playthroughs *all, svk_state_record *state, svk_text bytes,
                              const svk_stamp *stamp);

/* The run of a state that is about to be saved, or NULL without memory. */
svk_run *svk_playthroughs_claim(svk_playthroughs *all, const void *address, savekit_result *result);
/* The lineage for its next save, which svk_run_advance then counts. */
svk_lineage svk_run_next(const svk_run *run);
void svk_run_advance(svk_run *run);

/* The same lineage on a new branch; or, if it has no playthrough, a new one. */
svk_lineage svk_branch_off(svk_playthroughs *all, svk_lineage lineage);

#endif
