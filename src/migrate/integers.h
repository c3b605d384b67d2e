/* Turns the strings that stand for large integers back into integers, before any step sees a tree.
 * `table` is the save's table of places (json/places.h), or NULL if it has none. Someone may have
 * edited it, so a part that makes no sense names no place. */
#ifndef SVK_INTEGERS_H
#define SVK_INTEGERS_H

#include "base/index.h"
#include "base/number.h"
#include "base/stream.h"

#include <jansson.h>

/* The place of the save itself, of a struct's member, and of a list's elements. NULL for none. */
const json_t *svk_integers_root(const json_t *table);
const json_t *svk_integers_member(const json_t *table, const json_t *place, svk_text key);
const json_t *svk_integers_element(const json_t *table, const json_t *place);

/* Whether a struct's place mentions this key. */
bool svk_integers_has_member(const json_t *place, svk_text key);

/* Whether a member's place is only known from its struct's tag. */
bool svk_integers_need_tag(const json_t *place, svk_text key);

/* `*tree` is at `place`, and may be replaced. False without memory. */
bool svk_integers_restore(const json_t *table, const json_t *place, json_t **tree);

/* The same for a whole save and its areas, each by the table in its own header. Any other tree
 * stays as it is. */
bool svk_integers_restore_save(json_t *save);

/* Whether a string of a tree is one that JSON would have for an integer. */
bool svk_integers_spelled(const json_t *string, svk_whole *whole);

#endif
