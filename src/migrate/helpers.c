/* What steps call, so that they need not count references or know how a number was spelled. */
#include "base/result.h"
#include "migrate/integers.h"
#include "migrate/paths.h"
#include "migrate/upgrade.h"
#include "text/syntax.h"
#include "value/tree.h"

/* Where a path leads: a key, in an object that is NULL if it does not exist. */
typedef struct tree_place {
    json_t *object;
    svk_text key;
} tree_place;

static bool refuse_path(savekit_result *result, savekit_status status, const char *path,
                        const char *reason) {
    if (result) {
        svk_set_failure(result, status, "\"%s\" %s", path ? path : "", reason);
    }
    return false;
}

static bool path_lacks_memory(savekit_result *result, const char *path) {
    return refuse_path(result, SAVEKIT_NO_MEMORY, path, "could not be set: out of memory");
}

static bool find_place(const json_t *tree, const char *path, bool make, tree_place *place,
                       savekit_result *result) {
    *place = (tree_place){svk_unconst(tree), {path, 0}};
    if (!tree || !path) {
        return refuse_path(result, SAVEKIT_MISUSE, path, "was given without a tree or a path");
    }
    for (;;) {
        if (!json_is_object(place->object)) {
            return refuse_path(result, SAVEKIT_INVALID, path,
                               "leads through a value that is not an object");
        }
        place->key.length = strcspn(place->key.data, ".");
        if (!place->key.data[place->key.length]) {
            return true;
        }
        json_t *inner = json_object_getn(place->object, place->key.data, place->key.length);
        if (!inner || json_is_null(inner)) {
            inner = make ? json_object() : NULL;
            if (make && json_object_setn_new_nocheck(place->object, place->key.data,
                                                     place->key.length, inner) != 0) {
                return path_lacks_memory(result, path);
            }
        }
        place->object = inner;
        place->key.data += place->key.length + 1;
        if (!inner) {
            return true;
        }
    }
}

static json_t *value_in(tree_place place) {
    return place.object ? json_object_getn(place.object, place.key.data, place.key.length) : NULL;
}

static bool set_value(json_t *tree, const char *path, json_t *value, bool replace,
                      savekit_result *result) {
    tree_place place;
    if (!value) {
        return refuse_path(result, SAVEKIT_NO_MEMORY, path,
                           "was given no value: jansson makes none without memory, or for NaN or "
                           "text that is not UTF-8");
    }
    bool found = find_place(tree, path, true, &place, result);
    if (!found || (!replace && value_in(place))) {
        json_decref(value);
        return found;
    }
    if (json_object_setn_new_nocheck(place.object, place.key.data, place.key.length, value) != 0) {
        return path_lacks_memory(result, path);
    }
    return true;
}

bool savekit_set(json_t *tree, const char *path, json_t *value, savekit_result *result) {
    return set_value(tree, path, value, true, result);
}

bool savekit_set_default(json_t *tree, const char *path, json_t *value, savekit_result *result) {
    return set_value(tree, path, value, false, result);
}

bool savekit_remove(json_t *tree, const char *path, savekit_result *result) {
    tree_place place;
    if (!find_place(tree, path, false, &place, result)) {
        return false;
    }
    svk_note_use(result, value_in(place), SVK_VALUE_READ_OR_REMOVED);
    if (place.object) {
        (void)json_object_deln(place.object, place.key.data, place.key.length);
    }
    return true;
}

bool svk_take_out(json_t *tree, const char *path, json_t **value, savekit_result *result) {
    tree_place place;
    if (!find_place(tree, path, false, &place, result)) {
        return false;
    }
    *value = json_incref(value_in(place));
    if (*value) {
        (void)json_object_deln(place.object, place.key.data, place.key.length);
    }
    return true;
}

/* A value that has been lent a second key (renames.h) is not in its own way. */
static bool check_free(const json_t *tree, const char *path, const json_t *value,
                       savekit_result *result) {
    tree_place place;
    if (!find_place(tree, path, false, &place, result)) {
        return false;
    }
    const json_t *there = value_in(place);
    if (there && there != value) {
        return refuse_path(result, SAVEKIT_INVALID, path, "is already there");
    }
    return true;
}

bool svk_put_in(json_t *tree, const char *path, json_t *value, savekit_result *result) {
    if (!check_free(tree, path, value, result)) {
        json_decref(value);
        return false;
    }
    return savekit_set(tree, path, value, result);
}

bool savekit_move(json_t *tree, const char *from, const char *to, savekit_result *result) {
    tree_place place;
    if (!find_place(tree, from, false, &place, result)) {
        return false;
    }
    json_t *value = value_in(place);
    if (!value) {
        return true;
    }
    /* The value leaves room for itself, so "hp" can move to "hp.current". */
    size_t length = strlen(from);
    bool within = to && strncmp(to, from, length) == 0 && (!to[length] || to[length] == '.');
    if (!within && !check_free(tree, to, value, result)) {
        return false;
    }
    svk_note_use(result, value, SVK_VALUE_MOVED);
    (void)json_incref(value);
    (void)json_object_deln(place.object, place.key.data, place.key.length);
    return savekit_set(tree, to, value, result);
}

bool savekit_get_real(const json_t *tree, const char *path, double *value, savekit_result *result) {
    tree_place place;
    if (!find_place(tree, path, false, &place, result)) {
        return false;
    }
    const json_t *found = value_in(place);
    svk_note_use(result, found, SVK_VALUE_READ_OR_REMOVED);
    uint64_t bits = 0;
    svk_whole whole;
    if (json_is_integer(found)) {
        *value = svk_double_from_int(json_integer_value(found));
    } else if (json_is_real(found)) {
        *value = json_real_value(found);
    } else if (svk_integers_spelled(found, &whole)) {
        *value = svk_double_from_whole(whole.negative, whole.magnitude);
    } else if (json_is_string(found) &&
               svk_nonfinite_value(svk_tree_text(found), &bits, sizeof *value)) {
        *value = svk_double_from_bits(bits);
    } else if (found) {
        return refuse_path(result, SAVEKIT_INVALID, path, "is not a number");
    }
    return true;
}

bool savekit_get_integer(const json_t *tree, const char *path, int64_t *value,
                         savekit_result *result) {
    tree_place place;
    if (!find_place(tree, path, false, &place, result)) {
        return false;
    }
    const json_t *found = value_in(place);
    svk_note_use(result, found, SVK_VALUE_READ_OR_REMOVED);
    svk_whole whole = {0};
    json_int_t number = 0;
    bool is_whole = json_is_real(found) ? svk_double_to_whole(json_real_value(found),
                                                              &whole.negative, &whole.magnitude)
                                        : svk_integers_spelled(found, &whole);
    if (json_is_integer(found)) {
        *value = json_integer_value(found);
    } else if (is_whole && svk_tree_holds_whole(whole, &number)) {
        *value = number;
    } else if (found) {
        return refuse_path(result, SAVEKIT_INVALID, path,
                           "is not a whole number that int64_t can hold");
    }
    return true;
}

json_t *savekit_real(double value) {
    uint64_t bits = svk_double_bits(value);
    return svk_real_is_finite(bits, sizeof value)
               ? json_real(value)
               : json_string_nocheck(svk_nonfinite_name(bits, sizeof value));
}
