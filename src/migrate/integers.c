#include "migrate/integers.h"

#include "base/real.h"
#include "value/tree.h"

/* Here a place is `true` for an integer, or else the table's entry that a number led to. */

/* ---- Finding places ---- */

/* An editor may have turned 2 into 2.0. */
static bool as_integer(const json_t *value, json_int_t *number) {
    if (!json_is_real(value)) {
        *number = json_integer_value(value);
        return json_is_integer(value);
    }
    bool negative = false;
    uint64_t magnitude = 0;
    if (!svk_double_to_whole(json_real_value(value), &negative, &magnitude) ||
        magnitude > SVK_JSON_LARGEST_BARE) {
        return false;
    }
    *number = negative ? -(json_int_t)magnitude : (json_int_t)magnitude;
    return true;
}

static const json_t *follow(const json_t *table, const json_t *mention) {
    json_int_t entry = 0;
    if (as_integer(mention, &entry) && entry >= 0 && entry < (json_int_t)json_array_size(table)) {
        return json_array_get(table, (size_t)entry);
    }
    return json_is_true(mention) ? mention : NULL;
}

static const json_t *get_member(const json_t *object, svk_text key) {
    return key.data ? json_object_getn(object, key.data, key.length) : NULL;
}

static const json_t *get_numbered(const json_t *object, json_int_t number) {
    char digits[SVK_NUMBER_ROOM];
    return get_member(object, (svk_text){digits, (size_t)(svk_write_int(digits, number) - digits)});
}

const json_t *svk_integers_root(const json_t *table) {
    return json_array_get(table, 0);
}

const json_t *svk_integers_member(const json_t *table, const json_t *place, svk_text key) {
    return follow(table, get_member(place, key));
}

const json_t *svk_integers_element(const json_t *table, const json_t *place) {
    return follow(table, json_array_get(place, 0));
}

bool svk_integers_has_member(const json_t *place, svk_text key) {
    return get_member(place, key) != NULL;
}

bool svk_integers_need_tag(const json_t *place, svk_text key) {
    return json_is_array(get_member(place, key));
}

static const json_t *place_in_object(const json_t *table, const json_t *place, const json_t *object,
                                     svk_text key) {
    if (json_is_array(place)) {
        return svk_integers_element(table, place);
    }
    if (!svk_integers_need_tag(place, key)) {
        return svk_integers_member(table, place, key);
    }
    const json_t *variants = get_member(place, key);
    const json_t *tag = get_member(object, svk_tree_text(json_array_get(variants, 0)));
    const json_t *by_tag = json_array_get(variants, 1);
    json_int_t number = 0;
    return follow(table, as_integer(tag, &number) ? get_numbered(by_tag, number)
                                                  : get_member(by_tag, svk_tree_text(tag)));
}

/* ---- Restoring ---- */

bool svk_integers_spelled(const json_t *string, svk_whole *whole) {
    enum { LONGEST = sizeof "-9223372036854775808" - 1 };
    char padded[LONGEST + SVK_NUMBER_PADDING] = {0};
    svk_text text = svk_tree_text(string);
    if (!text.data || text.length > LONGEST) {
        return false;
    }
    memcpy(padded, text.data, text.length);
    return svk_read_whole(padded, whole) == padded + text.length && svk_json_quotes_whole(*whole);
}

static bool restore_within(const json_t *table, const json_t *place, json_t *tree);

/* `*integer` is what must take the value's place, or NULL if it stays. */
static bool restore_value(const json_t *table, const json_t *place, json_t *value,
                          json_t **integer) {
    svk_whole whole;
    json_int_t number = 0;
    *integer = NULL;
    if (!json_is_true(place)) {
        return !place || restore_within(table, place, value);
    }
    if (!svk_integers_spelled(value, &whole) || !svk_tree_holds_whole(whole, &number)) {
        return true;
    }
    *integer = json_integer(number);
    return *integer != NULL;
}

static bool restore_within(const json_t *table, const json_t *place, json_t *tree) {
    json_t *integer = NULL;
    for (size_t i = 0; i < json_array_size(tree); i++) {
        const json_t *inner = json_is_array(place)
                                  ? svk_integers_element(table, place)
                                  : follow(table, get_numbered(place, (json_int_t)i));
        if (!restore_value(table, inner, json_array_get(tree, i), &integer) ||
            (integer && json_array_set_new(tree, i, integer) != 0)) {
            return false;
        }
    }
    for (void *member = json_object_iter(tree); member;
         member = json_object_iter_next(tree, member)) {
        svk_text key = svk_tree_key(member);
        const json_t *inner = place_in_object(table, place, tree, key);
        if (!restore_value(table, inner, json_object_iter_value(member), &integer) ||
            (integer && json_object_iter_set_new(tree, member, integer) != 0)) {
            return false;
        }
    }
    return true;
}

bool svk_integers_restore(const json_t *table, const json_t *place, json_t **tree) {
    json_t *integer = NULL;
    bool restored = restore_value(table, place, *tree, &integer);
    if (integer) {
        json_decref(*tree);
        *tree = integer;
    }
    return restored;
}

bool svk_integers_restore_save(json_t *save) {
    json_t *header = json_object_get(save, SVK_HEADER_KEY);
    const json_t *table = json_object_get(header, SVK_PLACES_KEY);
    const json_t *root = svk_integers_root(table);
    if (json_is_object(root) && !restore_within(table, root, save)) {
        return false;
    }
    /* An area is a save with a header of its own. No list can hold one. */
    for (void *member = json_object_iter(save); member;
         member = json_object_iter_next(save, member)) {
        json_t *value = json_object_iter_value(member);
        if (json_is_object(value) && !svk_integers_restore_save(value)) {
            return false;
        }
    }
    return true;
}
