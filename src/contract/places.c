#include "contract/places.h"

#include <stdio.h>

enum { WALK_MOST_PLACES = 100000 }; /* Types that hold each other have very many. */

typedef struct place_walk {
    const svk_env *env;
    svk_place_visitor *visit;
    void *context;
    size_t count;
} place_walk;

static const svk_node *record_of_place(const svk_node *node) {
    return svk_record_within(svk_shape_of(node));
}

static bool is_within_itself(const svk_save_place *place) {
    const svk_node *record = record_of_place(place->node);
    for (const svk_save_place *outer = place->outer; outer; outer = outer->outer) {
        if (record_of_place(outer->node) == record) {
            return true;
        }
    }
    return false;
}

/* The field of `other`, which may be NULL, that stands for one of a record's; or NULL. */
static const svk_field *counterpart_field(const svk_env *env, const svk_node *record,
                                          size_t position, const svk_node *other) {
    if (!other) {
        return NULL;
    }
    if (!record->is_tuple || !other->is_tuple) {
        position = svk_field_with_key(env, other, record->fields[position].key);
    }
    return position < other->field_count ? &other->fields[position] : NULL;
}

/* Gives `inner` the nodes of one field. False if only a tag could tell which they are. */
static bool find_inner_nodes(const svk_env *env, size_t position, svk_save_place *inner) {
    const svk_node *record = record_of_place(inner->outer->node);
    const svk_field *first = counterpart_field(env, record, position, record);
    if (!first || first->same_key != SVK_NONE) {
        return false;
    }
    inner->node = record->fields[position].node;
    for (size_t i = 0; i < SVK_MOST_VIEWS; i++) {
        const svk_node *other = record_of_place(inner->outer->views[i]);
        const svk_field *field = counterpart_field(env, record, position, other);
        if (field && field->same_key != SVK_NONE) {
            return false;
        }
        inner->views[i] = field ? field->node : NULL;
    }
    return true;
}

static void walk_from_place(place_walk *walk, const svk_save_place *place) {
    const svk_node *record = record_of_place(place->node);
    walk->visit(walk->context, place);
    if (!record || is_within_itself(place)) {
        return;
    }
    for (size_t i = 0; i < record->field_count && ++walk->count < WALK_MOST_PLACES; i++) {
        char path[200];
        svk_save_place inner = {.outer = place, .path = path};
        int length = snprintf(path, sizeof path, "%s%s%s", place->path, place->outer ? "." : "",
                              record->fields[i].key.data);
        if ((size_t)length < sizeof path && find_inner_nodes(walk->env, i, &inner)) {
            walk_from_place(walk, &inner);
        }
    }
}

void svk_walk_places(const svk_env *env, const svk_save_place *root, svk_place_visitor *visit,
                     void *context) {
    place_walk walk = {env, visit, context, 0};
    walk_from_place(&walk, root);
}

const svk_node *svk_item_shape(const svk_node *shape) {
    return shape && shape->kind == SVK_SEQUENCE ? svk_shape_of(svk_item_of(shape)) : NULL;
}

static bool is_target_of_step(const svk_node *shape, const svk_step *step) {
    for (; shape && shape->is_old; shape = svk_as_old(shape)->newer) {
        const svk_old_node *old = svk_as_old(shape);
        if (old->step == step) {
            return old->is_target && !old->path;
        }
    }
    return false;
}

bool svk_step_runs_at(const svk_step *step, const svk_save_place *place, size_t view) {
    /* A path is followed in the save itself, so it reaches even what the view lacks. */
    if (step->path && strcmp(step->path, place->path) == 0) {
        return true;
    }
    const svk_node *shape = svk_shape_of(place->views[view]);
    for (size_t i = 0; shape && i < SVK_MOST_LISTS; i++) {
        if (is_target_of_step(shape, step)) {
            return true;
        }
        if (shape->is_map && is_target_of_step(shape->element, step)) {
            return true;
        }
        shape = svk_item_shape(shape);
    }
    return false;
}
