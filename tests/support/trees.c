#include "support/trees.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void show(char *out, size_t capacity, const json_t *value) {
    if (json_is_string(value)) {
        (void)snprintf(out, capacity, "\"%s\"", json_string_value(value));
        return;
    }
    size_t size = value ? json_dumpb(value, out, capacity - 1, JSON_ENCODE_ANY | JSON_COMPACT) : 0;
    if (size && size < capacity) {
        out[size] = '\0';
    } else {
        (void)snprintf(out, capacity, "%s", value ? "an array or an object" : "nothing");
    }
}

static bool differ(const json_t *left, const json_t *right, difference *found) {
    char shown[2][160];
    show(shown[0], sizeof shown[0], left);
    show(shown[1], sizeof shown[1], right);
    (void)snprintf(found->text, sizeof found->text, ": %s versus %s", shown[0], shown[1]);
    return false;
}

static bool under(const char *step, difference *found) {
    difference inner = *found;
    (void)snprintf(found->text, sizeof found->text, "/%.40s%.550s", step, inner.text);
    return false;
}

static bool numbers_equal(const json_t *left, const json_t *right, int ways) {
    if (json_is_integer(left) && json_is_integer(right)) {
        return json_integer_value(left) == json_integer_value(right);
    }
    double first = json_number_value(left);
    double second = json_number_value(right);
    return (ways & TREE_BY_VALUE || json_typeof(left) == json_typeof(right)) && first == second &&
           !signbit(first) == !signbit(second);
}

static bool arrays_equal(const json_t *left, const json_t *right, int ways, difference *found) {
    for (size_t i = 0; i < json_array_size(left) || i < json_array_size(right); i++) {
        if (!trees_equal(json_array_get(left, i), json_array_get(right, i), ways, found)) {
            char step[24];
            (void)snprintf(step, sizeof step, "%lu", (unsigned long)i);
            return under(step, found);
        }
    }
    return true;
}

static bool objects_equal(json_t *left, json_t *right, int ways, difference *found) {
    void *beside = json_object_iter(right);
    for (void *at = json_object_iter(left); at; at = json_object_iter_next(left, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *other = json_object_get(right, key);
        if (!other && ways & TREE_SHARED_KEYS) {
            continue;
        }
        if (!trees_equal(json_object_iter_value(at), other, ways, found)) {
            return under(key, found);
        }
        if (ways & TREE_ORDERED && strcmp(key, json_object_iter_key(beside)) != 0) {
            *found = (difference){": out of order"};
            return under(key, found);
        }
        beside = json_object_iter_next(right, beside);
    }
    for (void *at = json_object_iter(right); at; at = json_object_iter_next(right, at)) {
        const char *key = json_object_iter_key(at);
        if (!(ways & TREE_SHARED_KEYS) && !json_object_get(left, key)) {
            differ(NULL, json_object_iter_value(at), found);
            return under(key, found);
        }
    }
    return true;
}

bool trees_equal(const json_t *left, const json_t *right, int ways, difference *found) {
    if (json_is_object(left) && json_is_object(right)) {
        /* jansson's iterators take no const objects. */
        return objects_equal((json_t *)left, (json_t *)right, ways, found);
    }
    if (json_is_array(left) && json_is_array(right)) {
        return arrays_equal(left, right, ways, found);
    }
    if (ways & TREE_NUMBERED && json_is_string(left) && json_is_integer(right) &&
        strstr(json_string_value(left), "<record ")) {
        return true;
    }
    bool equal = json_is_number(left) && json_is_number(right) ? numbers_equal(left, right, ways)
                                                               : json_equal(left, right);
    return equal || differ(left, right, found);
}

bool states_equal(const savekit_type *type, const void *left, const void *right,
                  difference *found) {
    json_t *first = state_tree(type, left);
    json_t *second = state_tree(type, right);
    bool equal = trees_equal(first, second, TREE_ORDERED, found);
    json_decref(first);
    json_decref(second);
    return equal;
}
