/* What a load does about a name that the game lacks, as when a mod is gone.
 *
 * As a rule it fails. But a row may have a fallback, or lie within an element of a list that skips
 * what is unknown (sieve.h). There the member gets a placeholder, and the element is loaded to its
 * end before it is thrown away. So its other faults are found whatever their order, all its unknown
 * names are listed, and its ids are known. No code of the game's may see a placeholder. */
#ifndef SVK_MISSING_H
#define SVK_MISSING_H

#include "state/pass.h"
#include "value/value.h"

/* The value in memory for a name that the node's table lacks, or a failure. */
SVK_COLD bool svk_load_unknown_name(svk_pass *pass, const svk_node *node, svk_text name,
                                    uint64_t *value);

/* Whether the record is in an element that will be skipped, and its tag is a placeholder. */
bool svk_is_unknown_variant(const svk_pass *pass, const svk_node *record, const char *at);

/* Adds to what the result will list. `type` is the name of a table. */
bool svk_note_missing(svk_pass *pass, const char *type, svk_text name);

/* The same for a row that the game's own table lacks. */
bool svk_note_missing_row(svk_pass *pass, const svk_node *record, const char *row);

/* Counts a kept element that cannot return. */
bool svk_note_held_back(svk_pass *pass, const char *reason);

/* Fills in the result of a load that has succeeded. */
void svk_report_missing(const svk_pass *pass);

void svk_missing_free(svk_pass *pass);

/* ---- Ids, spelled as text, each with its type ---- */

/* Of the record, or the REF that is still bound to its id, at `at`. The text is in the pass's
 * `lasting` arena, and may be added to svk_words. */
bool svk_spell_id(svk_pass *pass, const svk_node *node, const char *at, svk_text *spelled);

/* Adds those of a value's records (SVK_HOLDS_IDS) or of its references (SVK_HOLDS_REFS). */
bool svk_collect_ids(svk_pass *pass, const svk_node *node, char *at, unsigned wanted,
                     svk_words *ids);

/* ---- A reference to one of the `excused` ids becomes NULL if it finds no record ---- */

/* Adds to those from data of no known type, where any text, number or key may be an id. */
bool svk_excuse_possible_ids(svk_pass *pass, const svk_value *value);

/* For a REF that has found no record. False without memory. */
bool svk_is_excused(svk_pass *pass, const svk_node *reference, const char *at, bool *excused);

#endif
