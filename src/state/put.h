/* From a typed value into empty memory, with the checks of a load. This is the general way to load:
 * each codec goes straight from its bytes where it can, and comes here where it cannot. So a value
 * of another type than its member's loads, or is refused, in the same way from either format. */
#ifndef SVK_PUT_H
#define SVK_PUT_H

#include "state/area_set.h"
#include "state/members.h"
#include "state/sieve.h"
#include "value/value.h"

bool svk_put_value(svk_pass *pass, const svk_node *node, char *at, const svk_value *value);

/* ---- The parts of that, for a codec that walks a container by itself ---- */

/* Loads an object's members into a struct that is open. */
bool svk_put_members(svk_pass *pass, svk_members *members, const svk_value *object);

/* Once all its keys have come: fills the fields that had none, and puts the extras. */
bool svk_finish_members(svk_pass *pass, svk_members *members);

/* For one field that the save lacks: the new game's value, or else its default. The fields that
 * the save has, and the earlier ones that it lacks, must be in place. */
bool svk_fill_field(svk_pass *pass, const svk_node *record, size_t field, char *at);

/* For a tuple that has `count` values in the save: only an older save may have too few. */
bool svk_finish_tuple(svk_pass *pass, const svk_node *tuple, char *at, uint64_t count);

/* All of a map's entry but its key. */
bool svk_put_entry(svk_pass *pass, const svk_node *entry, char *at, const svk_value *value);

/* Begins a sieve's next element, and loads it as one of `list`. `key` is for a map. */
bool svk_put_in_sieve(svk_pass *pass, const svk_node *list, svk_sieve *sieve, svk_text key,
                      const svk_value *value);

/* ---- Values that hold no others, from put_leaves.c ---- */

/* Fails for a value of the wrong kind: "expected a list, found 3". */
SVK_COLD void svk_refuse_value(svk_pass *pass, const svk_value *value, const char *expected);
#define svk_wrong_value(...) (svk_refuse_value(__VA_ARGS__), svk_false())

/* Into a scalar, text, a blob, or a REF whose ids are text. For FLAGS, it adds one name. */
bool svk_put_leaf(svk_pass *pass, const svk_node *node, char *at, const svk_value *value);

/* An object's key, into the first field of a map's entry. */
bool svk_put_map_key(svk_pass *pass, const svk_node *entry, char *at, svk_text key);

/* An area's object has "type", and "json" or "binary". This says which of them a key is, and
 * refuses any other or a repeat; that puts its value; and the last checks that none is missing. */
typedef enum svk_area_part {
    SVK_AREA_REFUSED,
    SVK_AREA_TYPE,
    SVK_AREA_JSON,
    SVK_AREA_BINARY
} svk_area_part;
svk_area_part svk_take_area_key(svk_pass *pass, const svk_area *area, svk_text key);
bool svk_put_area_part(svk_pass *pass, svk_area *area, svk_area_part part, const svk_value *value);
bool svk_finish_area(svk_pass *pass, const svk_area *area);

#endif
