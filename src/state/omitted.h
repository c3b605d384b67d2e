/* Telling a value that an older save left out, being empty, from one that its version did not have.
 *
 * It matters in the rows of a game's own table: the first stays empty, and the second gets the new
 * game's value. So a save says which keys it may omit from structs that have an id: a binary one in
 * its schema, and a JSON one in its header. Both go by keys alone, and so agree. */
#ifndef SVK_OMITTED_H
#define SVK_OMITTED_H

#include "state/pass.h"

/* Whether a save of this plan needs to say so. */
bool svk_plan_has_ids(const svk_plan *plan);

/* Steps through those keys, which may repeat. Start with a cursor of all zeros. */
typedef struct svk_omitted_cursor {
    size_t node, field;
} svk_omitted_cursor;
bool svk_next_omitted_key(const svk_plan *plan, svk_omitted_cursor *cursor, svk_text *key);

/* Whether this load has to know. If so, it says that the save does, and then gives each key. */
bool svk_wants_omitted_keys(const svk_pass *pass);
void svk_expect_omitted_keys(svk_pass *pass);
bool svk_note_omitted_key(svk_pass *pass, svk_text key);

/* Whether the save is sure not to have left out this field for being empty. */
bool svk_is_never_omitted(const svk_pass *pass, const svk_field *field);

#endif
