/* Filling a list that skips what is unknown (missing.h). Each element is loaded into memory apart,
 * and joins the list only if the game knows all of it:
 *
 *     open;  for each element: begin, load it into `element`, end, and keep if asked;  finish
 *
 * Whatever fails, the sieve must be closed. The caller has entered the list. */
#ifndef SVK_SIEVE_H
#define SVK_SIEVE_H

#include "state/lists.h"
#include "value/value.h"

typedef struct svk_sieve {
    const svk_node *list; /* As memory holds it. */
    char *at;
    svk_filling filling;
    size_t index;  /* In the save, of the element under way. */
    char *element; /* Where that is loaded... */
    bool begun;    /* ...and whether it holds anything. */
    svk_printer *kept;

    /* As they were before the list, or before the element. */
    svk_arena scratch;
    bool in_outer_element, incomplete;
    size_t met;
    uint64_t memory, defaults_used;
} svk_sieve;

bool svk_sieve_open(svk_pass *pass, svk_sieve *sieve, const svk_node *list, char *at);
void svk_sieve_close(svk_pass *pass, svk_sieve *sieve);

bool svk_sieve_begin(svk_pass *pass, svk_sieve *sieve);

/* A row that the game's table lacks is as a rule kept later, from memory (game_tables.h). This
 * marks it to be skipped now if memory does not have all of it, as after a fallback. */
bool svk_sieve_check_row(svk_pass *pass, const svk_sieve *sieve);

/* Adds the element to the list, or skips it. `*to_keep` says that svk_sieve_keep must follow. */
bool svk_sieve_end(svk_pass *pass, svk_sieve *sieve, bool *to_keep);

/* Keeps the element that was just skipped, as the save has it. `key` is for a map. */
bool svk_sieve_keep(svk_pass *pass, svk_sieve *sieve, svk_text key, const svk_value *value);

/* Keeps one that was spliced into the save, without loading it: restore.h will see to it. */
bool svk_sieve_defer(svk_pass *pass, svk_sieve *sieve, svk_text key, const svk_value *value);

bool svk_sieve_finish(svk_pass *pass, svk_sieve *sieve);

/* Throws away an element that was begun, as if it had never been loaded. */
void svk_sieve_abandon(svk_pass *pass, svk_sieve *sieve);

/* ---- Moving elements. What one owns goes with it, and its old place is left empty. ---- */

bool svk_move_element(svk_pass *pass, const svk_node *list, char *to, char *from);

/* To the end of the list. */
bool svk_sieve_add(svk_pass *pass, svk_sieve *sieve, char *element);

#endif
