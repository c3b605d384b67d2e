/* Places: where values stand in the saves of one version, as "rooms.foes.hp" does. A place is named
 * by its keys alone, so it takes in every element of the lists and maps on the way.
 *
 * A walk goes through the places of one root. Beside that it follows the same keys through other
 * roots, its views. One such is the root that today's steps lay out for that version. */
#ifndef SVK_PLACES_H
#define SVK_PLACES_H

#include "migrate/past.h"

enum { SVK_MOST_VIEWS = 3 };

typedef struct svk_save_place {
    const struct svk_save_place *outer; /* NULL for the root. */
    const char *path;                   /* "" for the root. */
    const svk_node *node;
    const svk_node *views[SVK_MOST_VIEWS]; /* NULL where a view has no such key. */
} svk_save_place;

typedef void svk_place_visitor(void *context, const svk_save_place *place);

/* Visits the root and the places within it, outer ones first. It does not enter a struct within
 * itself, nor a key that several variants share. */
void svk_walk_places(const svk_env *env, const svk_save_place *root, svk_place_visitor *visit,
                     void *context);

/* The shape of a list's or a map's values; NULL for any other shape, or none. */
const svk_node *svk_item_shape(const svk_node *shape);

/* Whether a step with code is given the values of a place. The view must be one that was laid out
 * from that step's own list. */
bool svk_step_runs_at(const svk_step *step, const svk_save_place *place, size_t view);

#endif
