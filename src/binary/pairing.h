/* How a node of a file's plan goes into one of the game's, worked out once for each pair so that
 * whole columns can then be loaded. What a key or a name means is for schema/match.h to say. */
#ifndef SVK_PAIRING_H
#define SVK_PAIRING_H

#include "state/pass.h"

/* In place of a game's field. */
#define SVK_DROPPED (SIZE_MAX - 1)
#define SVK_UNKNOWN SIZE_MAX

typedef struct svk_pairing {
    struct svk_pairing *next;
    const svk_node *to;
    bool as_entry; /* The first fields are a map's keys, whatever they are called. */

    /* Names: by position in the file. */
    uint64_t *values;
    bool *known;
    bool identical; /* Each name's value is its position, or for flags that bit. */

    /* Records. */
    bool converts;          /* Their fields cannot be paired, and the rest is unset. */
    size_t *targets;        /* For each of the file's fields, the game's. */
    size_t *sources;        /* For each of the game's fields, the file's, or SVK_NONE. */
    bool *lacking;          /* For each of the game's fields, whether some rows may not have it. */
    bool overwrites;        /* Loading writes every byte. */
    size_t defaults_memory; /* The least that the lacking fields take on the heap, in one record. */
    size_t summary_end;     /* How many of the file's fields a summary has to go through. */
} svk_pairing;

/* The pairings made so far, for one file's plan. Start with the first two members. */
typedef struct svk_pairings {
    svk_pass *pass;
    const svk_plan *file;
    svk_pairing **by_node;
    svk_arena arena;
} svk_pairings;

/* For two records, or two nodes with names. NULL without memory. */
const svk_pairing *svk_pair_nodes(svk_pairings *pairings, const svk_node *from, const svk_node *to,
                                  bool as_entry);

/* Whether a column of `from` can go straight into a `to` that is not a container. */
bool svk_is_direct(const svk_node *from, const svk_node *to);

/* The way from a file's values to a `to` that is neither optional nor a proxy. */
typedef struct svk_route {
    bool converts;              /* Each must be converted whole. */
    const svk_pairing *pairing; /* Of records, or of a list's, that need no converting; or NULL. */
} svk_route;

/* False without memory. */
bool svk_find_route(svk_pairings *pairings, const svk_node *from, const svk_node *to,
                    svk_route *route);

/* Whether these records are the root of a load that wants only the summary. */
SVK_INLINE bool svk_reads_summary(const svk_pass *pass, const svk_node *from,
                                  const svk_pairing *pairing) {
    return svk_in_summary(pass) && from != pairing->to;
}

SVK_INLINE size_t svk_target_of(const svk_pairing *pairing, size_t field, bool summary) {
    size_t target = pairing->targets[field];
    bool wanted = !summary || (target < SVK_DROPPED && pairing->to->fields[target].summary);
    return wanted ? target : SVK_DROPPED;
}

#endif
