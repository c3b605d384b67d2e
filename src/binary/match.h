/* How a node of a file's plan goes into one of the game's.
 *
 * What columns cannot do directly is "bridged": decoded as the file has it, spelled as JSON, and
 * read from that. So whatever changed, a binary save loads exactly as its JSON twin would. */
#ifndef SVK_MATCH_H
#define SVK_MATCH_H

#include "state/pass.h"

/* In place of a game's field. */
#define SVK_DROPPED (SIZE_MAX - 1)
#define SVK_UNKNOWN SIZE_MAX

typedef struct svk_match {
    struct svk_match *next;
    const svk_node *to;
    bool as_entry; /* The first fields are a map's keys, whatever they are called. */

    /* Names: by position in the file. */
    uint64_t *values;
    bool *known;
    bool identical; /* Each name's value is its position, or for flags that bit. */

    /* Records. */
    bool bridged;
    size_t *targets;    /* For each of the file's fields, the game's. */
    size_t *sources;    /* For each of the game's fields, the file's, or SVK_NONE. */
    bool *lacking;      /* For each of the game's fields, whether some rows may not have it. */
    bool overwrites;    /* Loading writes every byte. */
    size_t summary_end; /* How many of the file's fields a summary has to go through. */
} svk_match;

/* The matches made so far, for one file's plan. All zeros is empty. */
typedef struct svk_matches {
    svk_match **by_node;
    svk_arena arena;
} svk_matches;

/* For two records, or two nodes with names. NULL without memory. */
const svk_match *svk_match_nodes(svk_pass *pass, svk_matches *matches, const svk_plan *file,
                                 const svk_node *from, const svk_node *to, bool as_entry);

/* Whether a column of `from` can go straight into a `to` that is not a container. */
bool svk_is_direct(const svk_node *from, const svk_node *to);

#endif
