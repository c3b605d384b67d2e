/* Comparing two descriptions, and judging each change by what it does to existing saves. */
#ifndef SVK_CHANGES_H
#define SVK_CHANGES_H

#include "contract/description.h"
#include "contract/findings.h"

/* False without memory. */
bool svk_compare_descriptions(const json_t *before, const json_t *after, svk_findings *findings);

/* ---- Between the parts of the comparison ---- */

/* Where a value is, from the inside out; NULL is the root. Without keys it is any element. */
typedef struct svk_spot {
    const struct svk_spot *outer;
    const char *key_before, *key_after;
} svk_spot;

typedef struct svk_comparison {
    const json_t *before, *after; /* Models. */
    const char *area;             /* The area type, or NULL. */
    svk_findings *findings;       /* NULL during the first walk, which only fills in the sets. */
    bool has_history;             /* Saves older than `before` load too, and may lack any key. */
    bool failed;
    /* Sets and maps, by label. */
    json_t *seen;         /* Pairs of types that have been compared. */
    json_t *linked;       /* Old types that references still point at. */
    json_t *became, *was; /* The other model's type, for types with ids. */
} svk_comparison;

/* A change that needs only a new version. */
void svk_harmless(svk_comparison *comparison, const svk_spot *place, const char *format, ...)
    SAVEKIT_PRINTF_(3, 4);
/* A change that needs a step with code, or else the `remedy`. */
void svk_breaking(svk_comparison *comparison, const svk_spot *place, const char *remedy,
                  const char *format, ...) SAVEKIT_PRINTF_(4, 5);

/* Adds a pair, either of which may be NULL, to a set. False if it was there. */
bool svk_is_new_pair(svk_comparison *comparison, json_t *set, const void *a, const void *b);
/* Whether two types need comparing here. */
bool svk_needs_comparing(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                         const json_t *after);

/* False if the two are of such different kinds that nothing more can be said about them. */
bool svk_compare_shapes(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                        const json_t *after);
/* `first` is 1 for a map's entries, whose keys the caller compares. */
void svk_compare_records(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                         const json_t *after, size_t first);
/* Notes that an old type's ids are now the new type's. Takes shapes that name them. */
void svk_pair_ids(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                  const json_t *after);
/* Takes two fields whose shapes could be compared. */
void svk_compare_defaults(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                          const json_t *after);

/* Why a save cannot leave out a value of this new shape, as in "is required"; or NULL. */
const char *svk_obstacle_to_default(const svk_comparison *comparison, const json_t *shape);

/* The current name for one that an enum knows or knew, or NULL. */
const json_t *svk_current_name(const json_t *type, const json_t *name);
/* What a scalar's shape says that it is in a save that lacks it; NULL for zero or empty. */
const json_t *svk_stated_default(const json_t *shape);

#endif
