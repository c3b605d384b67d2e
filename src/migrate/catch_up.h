/* Steps that a mod's values missed while the mod was away.
 *
 * A game that lacks a variant cannot tell the types of the values under that variant's keys, so its
 * types' steps pass over them. It notes the version that each such value is still at, in the
 * variant's object under SVK_MISSED_KEY. Once the variant is known again, the value gets the types'
 * steps from that version on, before any other step. Until then it has no shape (shapes.h), so
 * that no type's step reaches it out of turn. */
#ifndef SVK_CATCH_UP_H
#define SVK_CATCH_UP_H

#include "migrate/shapes.h"

/* As svk_run_steps, for a tree of this version that may have unknown variants or such notes. */
bool svk_run_steps_catching_up(svk_pass *pass, int version, const svk_node *from,
                               const svk_node *to, json_t **tree);

/* After a declared move within an object: a value's note follows it to a new key, or is dropped
 * with it. False without memory. */
bool svk_move_missed_note(json_t *object, const char *old_path, const char *new_path);

#endif
