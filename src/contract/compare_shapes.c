/* Whether every value of an old shape loads, unchanged, as a new one. */
#include "contract/changes.h"

#include "base/number.h"

#include <stdio.h>

typedef struct svk_phrase {
    char text[2 * SVK_NUMBER_ROOM + 16];
} svk_phrase;

static const char *shape_phrase(svk_phrase *phrase, const json_t *shape) {
    const char *kind = svk_json_text(shape, "kind");
    int bits = (int)svk_json_integer(shape, "bits");
    if (svk_shape_is(shape, "real")) {
        return bits == 32 ? "float" : "double";
    }
    if (bits) {
        (void)snprintf(phrase->text, sizeof phrase->text, "%.8s%d", kind, bits);
        return phrase->text;
    }
    return kind;
}

static bool changed_kind(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                         const json_t *after) {
    svk_phrase from;
    svk_phrase to;
    svk_breaking(comparison, place, "undo that", "the type changed from %s to %s",
                 shape_phrase(&from, before), shape_phrase(&to, after));
    return false;
}

static char *write_bound(char *out, bool real, svk_bound whole, double value) {
    uint64_t bits = svk_double_bits(value);
    if (real && svk_real_is_finite(bits, sizeof value)) {
        return svk_write_double(out, value);
    }
    if (real) {
        return out + snprintf(out, SVK_NUMBER_ROOM, "%s", svk_nonfinite_name(bits, sizeof value));
    }
    *out = '-';
    return svk_write_uint(out + whole.negative, whole.magnitude);
}

static const char *range_phrase(svk_phrase *phrase, const json_t *shape) {
    bool real = svk_shape_is(shape, "real");
    if (real && !json_object_get(shape, "min")) {
        return "any number";
    }
    svk_bounds bounds = svk_shape_bounds(shape);
    char *at = write_bound(phrase->text, real, bounds.least, bounds.low);
    *at++ = '.';
    *at++ = '.';
    *write_bound(at, real, bounds.most, bounds.high) = '\0';
    return phrase->text;
}

static bool bound_is_below(svk_bound a, svk_bound b) {
    if (a.negative != b.negative) {
        return a.negative;
    }
    return a.negative ? a.magnitude > b.magnitude : a.magnitude < b.magnitude;
}

static bool range_is_within(const json_t *inner, const json_t *outer) {
    svk_bounds small = svk_shape_bounds(inner);
    svk_bounds large = svk_shape_bounds(outer);
    if (!svk_shape_is(inner, "real") && !svk_shape_is(outer, "real")) {
        return !bound_is_below(small.least, large.least) && !bound_is_below(large.most, small.most);
    }
    bool may_be_nan = svk_shape_is(inner, "real") && !json_object_get(inner, "min");
    return may_be_nan ? !json_object_get(outer, "min")
                      : svk_double_at_most(large.low, small.low) &&
                            svk_double_at_most(small.high, large.high);
}

/* Whether the new type has the digits for every old value. */
static bool keeps_precision(const json_t *before, const json_t *after) {
    json_int_t bits = svk_json_integer(after, "bits");
    if (svk_shape_is(before, "real")) {
        return svk_shape_is(after, "real") && bits >= svk_json_integer(before, "bits");
    }
    svk_bounds bounds = svk_shape_bounds(before);
    uint64_t exact = UINT64_C(1) << (bits == 32 ? 24 : 53);
    return !svk_shape_is(after, "real") ||
           (bounds.least.magnitude <= exact && bounds.most.magnitude <= exact);
}

static bool compare_numbers(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                            const json_t *after) {
    svk_phrase from;
    svk_phrase to;
    bool clamped = svk_json_flag(before, "clamp");
    if (!keeps_precision(before, after)) {
        return changed_kind(comparison, place, before, after);
    }
    if (!range_is_within(before, after)) {
        svk_breaking(comparison, place, "widen it again", "the range narrowed from %s to %s",
                     range_phrase(&from, before), range_phrase(&to, after));
    } else if (clamped && comparison->has_history && !svk_json_flag(after, "clamp")) {
        svk_breaking(comparison, place, "put it back",
                     "SAVEKIT_CLAMP is gone, and older saves may be out of range");
    } else if (svk_shape_is(after, "real") &&
               (!svk_shape_is(before, "real") || !keeps_precision(after, before))) {
        svk_harmless(comparison, place, "the type widened from %s to %s",
                     shape_phrase(&from, before), shape_phrase(&to, after));
    } else if (!range_is_within(after, before)) {
        svk_harmless(comparison, place, "the range widened from %s to %s",
                     range_phrase(&from, before), range_phrase(&to, after));
    } else if (clamped != svk_json_flag(after, "clamp")) {
        svk_harmless(comparison, place, "SAVEKIT_CLAMP is %s", clamped ? "gone" : "new");
    }
    return true;
}

const json_t *svk_current_name(const json_t *type, const json_t *name) {
    if (svk_json_position(json_object_get(type, "names"), name) != SVK_NONE) {
        return name;
    }
    const json_t *former = json_object_get(type, "was");
    for (size_t i = 0; i < json_array_size(former); i++) {
        if (json_equal(json_object_get(json_array_get(former, i), "name"), name)) {
            return json_object_get(json_array_get(former, i), "now");
        }
    }
    return NULL;
}

static void compare_names(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                          const json_t *after) {
    const json_t *names = json_object_get(before, "names");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);
        const json_t *now = svk_current_name(after, name);
        if (!now) {
            svk_breaking(comparison, place, "keep it with SAVEKIT_NAME_WAS in a new version",
                         "the name \"%s\" is gone", json_string_value(name));
        } else if (now != name) {
            svk_harmless(comparison, place, "\"%s\" is now \"%s\"", json_string_value(name),
                         json_string_value(now));
        }
    }
    const json_t *former = json_object_get(before, "was");
    for (size_t i = 0; comparison->has_history && i < json_array_size(former); i++) {
        const json_t *row = json_array_get(former, i);
        const json_t *meant = svk_current_name(after, json_object_get(row, "now"));
        if (meant && !json_equal(meant, svk_current_name(after, json_object_get(row, "name")))) {
            svk_breaking(comparison, place, "put its SAVEKIT_NAME_WAS back",
                         "older saves have \"%s\", which no longer stands for \"%s\"",
                         svk_json_text(row, "name"), json_string_value(meant));
        }
    }
    const json_t *new_names = json_object_get(after, "names");
    if (json_array_size(new_names) > json_array_size(names)) {
        svk_harmless(comparison, place, "there are new names");
    }
}

/* The most bytes or elements. */
static json_int_t extent_of(const json_t *shape) {
    const json_t *most = json_object_get(shape, "length");
    most = most ? most : json_object_get(shape, "capacity");
    return most ? json_integer_value(most) : INT64_MAX;
}

static const char *extent_phrase(svk_phrase *phrase, const json_t *shape) {
    if (extent_of(shape) == INT64_MAX) {
        return "unlimited";
    }
    *svk_write_int(phrase->text, extent_of(shape)) = '\0';
    return phrase->text;
}

static void compare_extents(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                            const json_t *after) {
    svk_phrase from;
    svk_phrase to;
    bool was_fixed = json_object_get(before, "length") != NULL;
    bool is_fixed = json_object_get(after, "length") != NULL;
    const char *what = was_fixed && is_fixed ? "length" : "capacity";
    if (is_fixed && !was_fixed) {
        svk_breaking(comparison, place, "undo that", "the length varied, and is now fixed");
    } else if (extent_of(after) < extent_of(before)) {
        svk_breaking(comparison, place, "raise it again", "the %s was cut from %s to %s", what,
                     extent_phrase(&from, before), extent_phrase(&to, after));
    } else if (extent_of(after) > extent_of(before)) {
        const char *obstacle = is_fixed ? svk_obstacle_to_default(comparison, after) : NULL;
        if (obstacle) {
            svk_breaking(comparison, place, "undo that", "the length grew, but each element %s",
                         obstacle);
        } else {
            svk_harmless(comparison, place, "the %s grew from %s to %s", what,
                         extent_phrase(&from, before), extent_phrase(&to, after));
        }
    } else if (was_fixed != is_fixed) {
        svk_harmless(comparison, place, "the length was fixed, and now varies");
    }
}

static void compare_rows(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                         const json_t *after) {
    json_t *rows = json_object_get(before, "rows");
    const json_t *new_rows = json_object_get(after, "rows");
    const json_t *type = svk_shape_type(comparison->after, json_object_get(after, "of"));
    const json_t *key = svk_marked_field(type, "id");
    const json_t *names = svk_shape_type(comparison->after, key);
    json_t *kept = json_object();
    for (size_t i = 0; i < json_array_size(new_rows); i++) {
        svk_json_put(&comparison->failed, kept, json_string_value(json_array_get(new_rows, i)),
                     json_true());
    }
    for (size_t i = 0; i < json_array_size(rows) && !comparison->failed; i++) {
        const json_t *row = json_array_get(rows, i);
        const char *id =
            json_string_value(svk_shape_is(key, "enum") ? svk_current_name(names, row) : row);
        if (id && !json_object_get(kept, id)) {
            svk_breaking(comparison, place, "put it back", "the row \"%s\" is gone", id);
        }
    }
    bool grew = json_array_size(new_rows) > json_array_size(rows);
    if (grew && svk_marked_field(type, "links_out")) {
        svk_breaking(comparison, place, "undo that",
                     "there are new rows, which may point to records that old saves lack");
    } else if (grew) {
        svk_harmless(comparison, place, "there are new rows");
    }
    json_decref(kept);
}

/* Takes the shapes under "of", of which a wrapper may hold itself. */
static bool compare_elements(svk_comparison *comparison, const svk_spot *place,
                             const json_t *before, const json_t *after) {
    bool wrapped[] = {svk_shape_is(before, "wrapper"), svk_shape_is(after, "wrapper")};
    before = wrapped[0] ? svk_shape_type(comparison->before, before) : before;
    after = wrapped[1] ? svk_shape_type(comparison->after, after) : after;
    return ((wrapped[0] || wrapped[1]) && !svk_needs_comparing(comparison, place, before, after)) ||
           svk_compare_shapes(comparison, place, before, after);
}

static const json_t *map_key_of(const json_t *model, const json_t *entry) {
    return json_array_get(json_object_get(svk_shape_type(model, entry), "fields"), 0);
}

static void compare_sequences(svk_comparison *comparison, const svk_spot *place,
                              const json_t *before, const json_t *after) {
    const json_t *old_element = json_object_get(before, "of");
    const json_t *new_element = json_object_get(after, "of");
    svk_spot element = {.outer = place};
    if (svk_shape_is(after, "table")) {
        compare_rows(comparison, place, before, after);
    } else {
        compare_extents(comparison, place, before, after);
    }
    if (!svk_shape_is(after, "map")) {
        compare_elements(comparison, &element, old_element, new_element);
        return;
    }
    const json_t *old_key = map_key_of(comparison->before, old_element);
    const json_t *new_key = map_key_of(comparison->after, new_element);
    svk_spot key = {place, "(key)", "(key)"};
    svk_compare_shapes(comparison, &key, old_key, new_key);
    svk_compare_records(comparison, &element, old_element, new_element, 1);
}

static bool compare_references(svk_comparison *comparison, const svk_spot *place,
                               const json_t *before, const json_t *after) {
    const json_t *id = svk_marked_field(svk_shape_type(comparison->before, before), "id");
    if (!svk_shape_is(after, "reference")) {
        svk_harmless(comparison, place, "the reference is now a plain id");
        return svk_compare_shapes(comparison, place, id, after);
    }
    svk_json_put(&comparison->failed, comparison->linked, svk_json_text(before, "type"),
                 json_true());
    svk_pair_ids(comparison, place, before, after);
    return true;
}

bool svk_compare_shapes(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                        const json_t *after) {
    if (svk_shape_is(after, "optional")) {
        if (svk_shape_is(before, "optional")) {
            before = json_object_get(before, "of");
        } else {
            svk_harmless(comparison, place, "it may now be null");
        }
        return compare_elements(comparison, place, before, json_object_get(after, "of"));
    }
    if (svk_shape_is(before, "optional")) {
        svk_breaking(comparison, place, "undo that", "it can no longer be null");
        return false;
    }
    if (svk_shape_is(before, "reference")) {
        return compare_references(comparison, place, before, after);
    }
    if (json_object_get(before, "bits") && json_object_get(after, "bits")) {
        return compare_numbers(comparison, place, before, after);
    }
    if ((svk_shape_is(before, "array") && svk_shape_is(after, "list")) ||
        (svk_shape_is(before, "list") && svk_shape_is(after, "array"))) {
        compare_sequences(comparison, place, before, after);
        return true;
    }
    if (!svk_shape_is(before, svk_json_text(after, "kind"))) {
        return changed_kind(comparison, place, before, after);
    }
    if (svk_shape_is(after, "record")) {
        svk_compare_records(comparison, place, before, after, 0);
    } else if (json_object_get(after, "of")) {
        compare_sequences(comparison, place, before, after);
    } else if (json_object_get(after, "type")) {
        compare_names(comparison, place, svk_shape_type(comparison->before, before),
                      svk_shape_type(comparison->after, after));
    } else {
        compare_extents(comparison, place, before, after);
    }
    return true;
}
