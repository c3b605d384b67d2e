/* What a save that lacks a key loads as. */
#include "contract/changes.h"

const json_t *svk_stated_default(const json_t *shape) {
    const json_t *value = json_object_get(shape, "default");
    return value ? value : json_object_get(shape, "zero");
}

/* `room` counts the types that may still be entered: a schema from a file may hold itself. */
static const char *find_obstacle(const svk_comparison *comparison, const json_t *shape,
                                 size_t room) {
    if (svk_json_flag(shape, "required")) {
        return "is required";
    }
    const json_t *rows = svk_shape_type(comparison->after, json_object_get(shape, "of"));
    if (svk_json_flag(shape, "links_out") ||
        (svk_shape_is(shape, "table") && svk_marked_field(rows, "links_out"))) {
        return "has new-game values that point to records that old saves may lack";
    }
    if (svk_shape_is(shape, "array")) {
        return find_obstacle(comparison, json_object_get(shape, "of"), room);
    }
    if (!svk_shape_is(shape, "record")) {
        return NULL;
    }
    const json_t *type = svk_shape_type(comparison->after, shape);
    if (svk_marked_field(type, "id")) {
        return "needs an id of its own";
    }
    const json_t *fields = json_object_get(type, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        if (!room || find_obstacle(comparison, json_array_get(fields, i), room - 1)) {
            return "has a field that needs a value";
        }
    }
    return NULL;
}

const char *svk_obstacle_to_default(const svk_comparison *comparison, const json_t *shape) {
    return find_obstacle(comparison, shape,
                         json_object_size(json_object_get(comparison->after, "types")));
}

/* The shape that gives a missing field its value. */
static const json_t *default_holder(const json_t *shape) {
    while (svk_shape_is(shape, "array") || svk_json_flag(shape, "present")) {
        shape = json_object_get(shape, "of");
    }
    return shape;
}

static bool same_flags(const json_t *type, const json_t *before, const json_t *after) {
    for (size_t i = 0; i < json_array_size(before); i++) {
        const json_t *name = svk_current_name(type, json_array_get(before, i));
        if (svk_json_position(after, name) == SVK_NONE) {
            return false;
        }
    }
    return json_array_size(before) == json_array_size(after);
}

/* `exact` is for two integers, which may differ by less than a double can tell. */
static bool same_number(const json_t *before, const json_t *after, bool exact) {
    /* jansson compares reals in the game's floating-point mode, where a subnormal may equal 0. */
    if (!json_is_real(before) && json_equal(before, after)) {
        return true;
    }
    if (exact && !(json_is_real(before) && json_is_real(after))) {
        return false;
    }
    double old_real = svk_json_real_value(before);
    double new_real = svk_json_real_value(after);
    return svk_double_at_most(old_real, new_real) && svk_double_at_most(new_real, old_real);
}

static bool same_default(const svk_comparison *comparison, const json_t *before,
                         const json_t *after) {
    const json_t *old_value = svk_stated_default(before);
    const json_t *new_value = svk_stated_default(after);
    const json_t *type = svk_shape_type(comparison->after, after);
    if (svk_shape_is(after, "enum") && old_value) {
        return json_equal(svk_current_name(type, old_value), new_value);
    }
    if (svk_shape_is(before, "flags") && svk_shape_is(after, "flags")) {
        return same_flags(type, old_value, new_value);
    }
    if (json_object_get(before, "bits") && json_object_get(after, "bits")) {
        bool exact = !svk_shape_is(after, "real") && old_value && new_value;
        return same_number(old_value, new_value, exact);
    }
    if (!svk_shape_is(before, svk_json_text(after, "kind")) ||
        !json_object_get(before, "length") != !json_object_get(after, "length")) {
        return false;
    }
    if (svk_shape_is(after, "text")) {
        return strcmp(svk_json_text(before, "default"), svk_json_text(after, "default")) == 0;
    }
    return svk_json_flag(before, "default") == svk_json_flag(after, "default");
}

void svk_compare_defaults(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                          const json_t *after) {
    bool was_required = svk_json_flag(before, "required");
    if (svk_json_flag(after, "required") && !was_required) {
        svk_breaking(comparison, place, "let it have a default", "the key is now required");
        return;
    }
    if (was_required) {
        if (!svk_json_flag(after, "required")) {
            svk_harmless(comparison, place, "the key is no longer required");
        }
        return;
    }
    const json_t *old_holder = default_holder(before);
    const json_t *new_holder = default_holder(after);
    bool stated = json_object_get(old_holder, "default") || json_object_get(new_holder, "default");
    bool omitted = svk_json_flag(before, "omit_empty");
    /* A default that nobody chose matters only if the game wrote saves without the key. */
    if ((stated || omitted || comparison->has_history) &&
        !same_default(comparison, old_holder, new_holder)) {
        bool can_be_stated = !svk_shape_is(old_holder, "record") && !svk_shape_is(after, "list") &&
                             !svk_shape_is(after, "blob") && !svk_shape_is(old_holder, "optional");
        svk_breaking(comparison, place,
                     can_be_stated ? "give it the old one with SAVEKIT_DEFAULT" : "undo that",
                     "the default changed, which alters saves that lack the key");
    } else if (omitted != svk_json_flag(after, "omit_empty")) {
        svk_harmless(comparison, place, "SAVEKIT_OMIT_EMPTY is %s", omitted ? "gone" : "new");
    }
}
