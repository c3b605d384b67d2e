/* What a JSON save's header says of its tables: where it has its 64-bit integers, and which keys it
 * omits (state/omitted.h).
 *
 * An integer beyond 2^53 is written as a string, because many editors hold numbers as doubles. A
 * migration step must still tell it from text that happens to be digits, and the tables of an older
 * version are gone. So the header has a small table of places, which docs/formats.md describes, and
 * migrate/integers.h reads. */
#ifndef SVK_JSON_PLACES_H
#define SVK_JSON_PLACES_H

#include "schema/plan.h"
#include "value/tree.h"

/* Where a new file's places come from: the plan, or else the header of a save, or else nowhere. */
typedef struct svk_places {
    const svk_plan *plan;
    const svk_source *save;
} svk_places;

/* Whether there is either to say. */
bool svk_plan_has_places(const svk_plan *plan);

/* Prints the header's members for them. */
bool svk_places_print(svk_places places, svk_printer *printer);

/* Reads one of those members, which the caller frees; or gives NULL if it has none. */
bool svk_places_read(const svk_env *env, const svk_source *save, const char *key, json_t **table,
                     savekit_result *result);

#endif
