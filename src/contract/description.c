#include "contract/description.h"

#include "base/number.h"

#include <math.h>

json_t *svk_json_put(bool *failed, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new_nocheck(object, key, value) != 0) {
        *failed = true;
        return NULL;
    }
    return value;
}

json_t *svk_json_push(bool *failed, json_t *array, json_t *value) {
    if (json_array_append_new(array, value) != 0) {
        *failed = true;
        return NULL;
    }
    return value;
}

const char *svk_json_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_int_t svk_json_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

bool svk_json_flag(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_true(value);
}

size_t svk_json_position(const json_t *array, const json_t *value) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (json_equal(json_array_get(array, i), value)) {
            return i;
        }
    }
    return SVK_NONE;
}

bool svk_shape_is(const json_t *shape, const char *kind) {
    return strcmp(svk_json_text(shape, "kind"), kind) == 0;
}

json_t *svk_shape_type(const json_t *model, const json_t *shape) {
    return json_object_get(json_object_get(model, "types"), svk_json_text(shape, "type"));
}

json_t *svk_marked_field(const json_t *type, const char *mark) {
    const json_t *fields = json_object_get(type, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        if (svk_json_flag(json_array_get(fields, i), mark)) {
            return json_array_get(fields, i);
        }
    }
    return NULL;
}

static double bound_as_real(svk_bound bound) {
    return svk_double_from_whole(bound.negative, bound.magnitude);
}

double svk_json_real_value(const json_t *value) {
    const char *text = json_string_value(value);
    if (!text) {
        return json_is_integer(value) ? svk_double_from_int(json_integer_value(value))
                                      : json_real_value(value);
    }
    if (strcmp(text, "NaN") == 0) {
        return (double)NAN;
    }
    if (strcmp(text, "Infinity") == 0 || strcmp(text, "-Infinity") == 0) {
        return text[0] == '-' ? -HUGE_VAL : HUGE_VAL;
    }
    return bound_as_real(svk_json_whole_value(value));
}

svk_bound svk_json_whole_value(const json_t *value) {
    if (json_is_string(value)) {
        char digits[24 + SVK_NUMBER_PADDING] = "";
        svk_whole whole = {0};
        memcpy(digits, json_string_value(value), svk_min(json_string_length(value), 23));
        svk_read_whole(digits, &whole);
        return (svk_bound){false, whole.magnitude};
    }
    json_int_t number = json_integer_value(value);
    return (svk_bound){number < 0, number < 0 ? 0 - (uint64_t)number : (uint64_t)number};
}

uint64_t svk_shape_mask(const json_t *shape) {
    return UINT64_MAX >> ((64 - (uint64_t)svk_json_integer(shape, "bits")) % 64);
}

svk_bounds svk_shape_bounds(const json_t *shape) {
    const json_t *min = json_object_get(shape, "min");
    const json_t *max = json_object_get(shape, "max");
    svk_bounds bounds = {.low = -HUGE_VAL, .high = HUGE_VAL};
    if (svk_shape_is(shape, "real")) {
        bounds.low = min ? svk_json_real_value(min) : bounds.low;
        bounds.high = max ? svk_json_real_value(max) : bounds.high;
        return bounds;
    }
    uint64_t all = svk_shape_mask(shape);
    bool is_signed = svk_shape_is(shape, "int");
    svk_bound least = {is_signed, is_signed ? all / 2 + 1 : 0};
    svk_bound most = {false, is_signed ? all / 2 : all};
    bounds.least = min ? svk_json_whole_value(min) : least;
    bounds.most = max ? svk_json_whole_value(max) : most;
    bounds.low = bound_as_real(bounds.least);
    bounds.high = bound_as_real(bounds.most);
    return bounds;
}
