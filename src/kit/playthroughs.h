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

#include "base/dictionary.h"
#include "slot/lineage.h"

/* A playthrough as it goes on from one load or new game. The copies of a state share one. */
typedef struct svk_branch {
    svk_ancestry ancestry;
    size_t users;        /* Addresses, and the kit's own references. */
    uint64_t tick;       /* When it arrived, counted in `ticks`. */
    bool in_load_target; /* It arrived in a struct that the game loads into. */
    bool released;       /* Its struct was released before any save. */
    struct svk_branch *next_spare;
} svk_branch;

/* What is at one address. */
typedef struct svk_tracked_state {
    svk_branch *branch;  /* NULL once released. */
    uint64_t tick;       /* When it was last filled, saved or released. */
    bool is_load_target; /* The game has tried to load straight into it. */
    bool filled;         /* It got this branch from a load or a new game, and not as a copy. */
    bool saved;          /* Since it got this branch. */
} svk_tracked_state;

/* Bytes that savekit_encode made, which do not say where they belong. */
typedef struct svk_encoding {
    uint64_t fingerprint, playthrough;
} svk_encoding;

enum { SVK_ARRIVALS_MAX = 8, SVK_ENCODINGS_MAX = 256 };

typedef struct svk_playthroughs {
    svk_dictionary states; /* svk_tracked_state, by the bytes of its address */
    svk_arena arena;       /* Holds the branches and the encodings. */
    svk_branch *spare_branches;

    svk_branch opening;                     /* The one that opening the kit began. */
    svk_branch *latest;                     /* Filled or saved last. */
    svk_branch *arrivals[SVK_ARRIVALS_MAX]; /* The latest few, oldest first. */
    size_t arrival_count;
    uint64_t ticks; /* Goes up with each event, and so puts them in order. */
    uint64_t last_save_tick;
    const svk_tracked_state *last_saver; /* Or NULL. */
    bool serves_many;                    /* Two states have been saved side by side. */

    svk_encoding *encodings; /* The latest, in a ring; NULL before the first. */
    size_t encoding_count;
} svk_playthroughs;

/* It must stay where it is. */
void svk_playthroughs_open(svk_playthroughs *all, const svk_env *env);
void svk_playthroughs_close(svk_playthroughs *all);

/* The entry for a state that is about to be filled, or NULL without memory. It is made first,
 * because nothing may fail once the state has changed. */
svk_tracked_state *svk_playthroughs_track(svk_playthroughs *all, const void *address,
                                          savekit_result *result);
/* The state now comes from the save with this stamp or, with NULL, is a new game. */
void svk_playthroughs_fill(svk_playthroughs *all, svk_tracked_state *state, const svk_stamp *stamp);
void svk_playthroughs_release(svk_playthroughs *all, const void *address);

/* A game may encode its state and decode it again, as for undo, and is then in the same
 * playthrough. The second of these is svk_playthroughs_fill for bytes in memory. */
void svk_playthroughs_encoded(svk_playthroughs *all, const void *address, svk_text bytes);
void svk_playthroughs_decoded(svk_playthroughs *all, svk_tracked_state *state, svk_text bytes,
                              const svk_stamp *stamp);

/* The branch of a state that is about to be saved, or NULL without memory. */
svk_branch *svk_playthroughs_identify(svk_playthroughs *all, const void *address,
                                      savekit_result *result);
/* The lineage for its next save, which svk_count_save then counts. */
svk_lineage svk_next_lineage(const svk_branch *branch);
void svk_count_save(svk_branch *branch);

#endif
