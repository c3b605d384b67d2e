/* From values to trees. */
#include "value/tree.h"

typedef struct tree_maker {
    const svk_env *env;
    savekit_result *result;
    svk_tree_store *store;
    svk_buffer text; /* Room for a blob's base64. */
    svk_number_room room;
    uint64_t memory;
} tree_maker;

/* ---- What a value is in a tree ---- */

typedef struct tree_node {
    json_type type;
    union {
        json_int_t integer;
        double real;
        svk_text text;
    };
} tree_node;

SVK_INLINE tree_node text_node(svk_text text) {
    return (tree_node){JSON_STRING, .text = text};
}

SVK_INLINE tree_node whole_node(svk_whole whole, svk_number_room *room) {
    json_int_t number = 0;
    if (svk_tree_holds_whole(whole, &number)) {
        return (tree_node){JSON_INTEGER, .integer = number};
    }
    char *end = svk_write_uint(room->text, whole.magnitude);
    return text_node((svk_text){room->text, (size_t)(end - room->text)});
}

/* `text` is padded. */
SVK_INLINE tree_node numeral_node(svk_text text, svk_number_room *room) {
    uint32_t small = 0;
    if (svk_read_digits(text.data, &small) == text.data + text.length) {
        return (tree_node){JSON_INTEGER, .integer = small};
    }
    size_t digits = text.data[0] == '-';
    /* Finds the end of up to seven digits with no branch, which is where a loop would stumble. */
    digits += svk_trailing_zeros(svk_mark_non_digits(svk_get64(text.data + digits) ^ SVK_ZEROS) |
                                 UINT64_C(1) << 63) /
              8;
    while ((unsigned)(text.data[digits] - '0') < 10) {
        digits++;
    }
    /* A long whole number spelled 9007199254740993.0 must not pass through a double either. */
    bool plain = digits == text.length;
    if (plain || (digits >= 16 && text.data[digits] == '.')) {
        svk_whole whole;
        json_int_t number = 0;
        (void)svk_read_whole(text.data, &whole);
        bool exact = plain ? whole.fit == SVK_WHOLE_EXACT : svk_json_quotes_whole(whole);
        if (exact && (!whole.negative || svk_tree_holds_whole(whole, &number))) {
            return whole_node(whole, room);
        }
    }
    double real = 0;
    (void)svk_read_double(text.data, &real);
    /* Too large for a double: as text, it is refused wherever a number is wanted. */
    bool finite = svk_real_is_finite(svk_double_bits(real), sizeof real);
    return finite ? (tree_node){JSON_REAL, .real = real} : text_node(text);
}

/* A float is the double nearest to its decimal, so that a step sees 0.1f as 0.1. That takes its
 * spelling, as does a double so large that JSON would give it as an integer. */
static tree_node real_node(const svk_value *value, svk_number_room *room) {
    uint64_t magnitude = value->bits & ~svk_real_sign_bit(sizeof(double));
    if (value->count == sizeof(double) && magnitude < svk_double_bits(1e15)) {
        return (tree_node){JSON_REAL, .real = svk_double_from_bits(value->bits)};
    }
    svk_value spelled = svk_value_spelled(value, room);
    return spelled.kind == SVK_VALUE_TEXT ? text_node(svk_value_text(&spelled))
                                          : numeral_node(svk_value_text(&spelled), room);
}

/* For bytes, the maker's `text` must have room. */
SVK_INLINE tree_node node_of(tree_maker *maker, const svk_value *value) {
    switch (value->kind) {
    case SVK_VALUE_BOOL:
        return (tree_node){.type = value->bits ? JSON_TRUE : JSON_FALSE};
    case SVK_VALUE_WHOLE:
        return whole_node((svk_whole){value->bits, value->negative, SVK_WHOLE_EXACT}, &maker->room);
    case SVK_VALUE_REAL:
        return real_node(value, &maker->room);
    case SVK_VALUE_NUMERAL:
        return numeral_node(svk_value_text(value), &maker->room);
    case SVK_VALUE_TEXT:
        return text_node(svk_value_text(value));
    case SVK_VALUE_BYTES:
        svk_base64_encode(maker->text.data, value->data, value->count);
        return text_node((svk_text){maker->text.data, svk_base64_length(value->count)});
    case SVK_VALUE_LIST:
        return (tree_node){.type = JSON_ARRAY};
    case SVK_VALUE_OBJECT:
        return (tree_node){.type = JSON_OBJECT};
    case SVK_VALUE_NULL:
        break;
    }
    return (tree_node){.type = JSON_NULL};
}

SVK_INLINE uint64_t node_cost(const svk_value *value) {
    if (value->kind == SVK_VALUE_TEXT || value->kind == SVK_VALUE_BYTES) {
        return SVK_TREE_VALUE_COST + SVK_TREE_SECOND_BLOCK_COST + (uint64_t)value->count;
    }
    if (value->kind == SVK_VALUE_LIST) {
        return SVK_TREE_VALUE_COST + SVK_TREE_SECOND_BLOCK_COST;
    }
    return value->kind == SVK_VALUE_OBJECT ? SVK_TREE_OBJECT_COST : SVK_TREE_VALUE_COST;
}

/* ---- Spellings ---- */

/* Whether printing the number's value is sure to give this text again. */
static bool is_usual_spelling(svk_text text) {
    enum { MOST_DIGITS = 15, MOST_WHOLE_DIGITS = 7 };
    const char *digits = text.data + (text.data[0] == '-');
    size_t whole = strspn(digits, "0123456789");
    const char *end = text.data + text.length;
    if (digits + whole == end) {
        return whole <= MOST_DIGITS && !svk_text_is(text, "-0");
    }
    size_t fraction = digits[whole] == '.' ? strspn(digits + whole + 1, "0123456789") : 0;
    return digits + whole + 1 + fraction == end && whole <= MOST_WHOLE_DIGITS &&
           whole + fraction <= MOST_DIGITS && (end[-1] != '0' || fraction == 1) &&
           strncmp(digits, "0.000", 5) != 0;
}

static bool note_spelling(const tree_maker *maker, json_t *tree, svk_value numeral) {
    svk_tree_store *store = maker->store;
    char *text = svk_arena_take(maker->env, &store->texts, 1, numeral.count + SVK_NUMBER_PADDING);
    bool added = false;
    if (!text || !svk_buffer_reserve(maker->env, &store->numerals, sizeof numeral) ||
        svk_addresses_add(maker->env, &store->spelled, tree, &added) == SVK_NONE) {
        return svk_no_memory(maker->result);
    }
    (void)json_incref(tree);
    numeral.data = memcpy(text, numeral.data, numeral.count);
    return svk_buffer_append(maker->env, &store->numerals, &numeral, sizeof numeral);
}

void svk_recall_spelling(const svk_env *env, const svk_tree_store *store, const json_t *tree,
                         svk_value *value) {
    size_t number = svk_addresses_find(env, &store->spelled, tree);
    if (number == SVK_NONE) {
        return;
    }
    svk_value numeral;
    svk_number_room room;
    memcpy(&numeral, store->numerals.data + number * sizeof numeral, sizeof numeral);
    tree_node node = numeral_node(svk_value_text(&numeral), &room);
    bool unchanged = json_is_string(tree) ? svk_text_equal(node.text, svk_tree_text(tree))
                     : json_is_real(tree) ? svk_double_bits(node.real) == value->bits
                                          : node.integer == json_integer_value(tree);
    *value = unchanged ? numeral : *value;
}

void svk_forget_spellings(const svk_env *env, svk_tree_store *store) {
    for (size_t i = 0; i < store->spelled.index.count; i++) {
        json_decref(svk_address_at(&store->spelled, i));
    }
    svk_addresses_free(env, &store->spelled);
    svk_buffer_free(env, &store->numerals);
    svk_arena_free(env, &store->texts);
}

/* ---- Spare parts ---- */

void svk_tree_recycle(svk_tree_store *store, json_t *tree) {
    /* A step may have kept a reference, and true, false and null have none to count. */
    if (store && tree->refcount == 1 && store->spare_counts[tree->type] < SVK_TREE_SPARES) {
        store->spares[tree->type][store->spare_counts[tree->type]++] = tree;
    } else {
        json_decref(tree);
    }
}

void svk_tree_store_free(const svk_env *env, svk_tree_store *store) {
    svk_forget_spellings(env, store);
    for (size_t type = 0; type < SVK_COUNT(store->spares); type++) {
        while (store->spare_counts[type]) {
            json_decref(store->spares[type][--store->spare_counts[type]]);
        }
    }
}

/* A spare or a new one, whatever it holds. NULL without memory. */
static json_t *obtain_node(svk_tree_store *store, tree_node node) {
    if (store && node.type <= JSON_REAL && store->spare_counts[node.type]) {
        return store->spares[node.type][--store->spare_counts[node.type]];
    }
    switch (node.type) {
    case JSON_OBJECT:
        return json_object();
    case JSON_ARRAY:
        return json_array();
    case JSON_STRING:
        return json_stringn_nocheck(node.text.data, node.text.length);
    case JSON_INTEGER:
        return json_integer(0);
    case JSON_REAL:
        return json_real(0);
    case JSON_TRUE:
    case JSON_FALSE:
        return json_boolean(node.type == JSON_TRUE);
    case JSON_NULL:
        break;
    }
    return json_null();
}

/* ---- Making a tree ---- */

static bool fill_array(tree_maker *maker, json_t *array, const svk_value *list);
static bool fill_object(tree_maker *maker, json_t *object, const svk_value *value);

SVK_INLINE bool fill_node(tree_maker *maker, json_t *tree, tree_node node, const svk_value *value) {
    if (node.type == JSON_INTEGER) {
        (void)json_integer_set(tree, node.integer);
    } else if (node.type == JSON_REAL) {
        (void)json_real_set(tree, node.real);
    } else if (node.type == JSON_OBJECT) {
        return fill_object(maker, tree, value);
    } else if (node.type == JSON_ARRAY) {
        return fill_array(maker, tree, value);
    } else if (node.type == JSON_STRING && !svk_text_equal(node.text, svk_tree_text(tree)) &&
               json_string_setn_nocheck(tree, node.text.data, node.text.length) != 0) {
        return svk_no_memory(maker->result);
    }
    bool needs_note = maker->store && maker->store->keeps_spellings &&
                      value->kind == SVK_VALUE_NUMERAL && !is_usual_spelling(svk_value_text(value));
    return !needs_note || note_spelling(maker, tree, *value);
}

/* Gives back `old`, which may be NULL, if it could make that into the value's tree; or else a new
 * reference; or NULL on failure. */
static json_t *make_tree(tree_maker *maker, const svk_value *value, json_t *old) {
    maker->memory += node_cost(value);
    if (maker->memory > maker->env->limits.memory) {
        svk_set_failure(maker->result, SAVEKIT_TOO_BIG,
                        "as a tree it needs more than limits.memory");
        return NULL;
    }
    if (value->kind == SVK_VALUE_BYTES &&
        !svk_buffer_reserve(maker->env, &maker->text, svk_base64_length(value->count))) {
        (void)svk_no_memory(maker->result);
        return NULL;
    }
    tree_node node = node_of(maker, value);
    bool fits = old && old->type == node.type && (old->refcount == 1 || node.type > JSON_REAL);
    json_t *tree = fits ? old : obtain_node(maker->store, node);
    if (!tree) {
        (void)svk_no_memory(maker->result);
        return NULL;
    }
    if (!fill_node(maker, tree, node, value)) {
        json_decref(fits ? NULL : tree);
        return NULL;
    }
    return tree;
}

static bool fill_array(tree_maker *maker, json_t *array, const svk_value *list) {
    size_t size = json_array_size(array);
    for (; size > list->count; size--) {
        json_t *last = json_incref(json_array_get(array, size - 1));
        (void)json_array_remove(array, size - 1);
        svk_tree_recycle(maker->store, last);
    }
    for (size_t i = 0; i < list->count; i++) {
        json_t *old = i < size ? json_array_get(array, i) : NULL;
        json_t *item = make_tree(maker, &list->items[i], old);
        if (!item) {
            return svk_in_index(maker->result, i);
        }
        if (item != old &&
            (old ? json_array_set_new(array, i, item) : json_array_append_new(array, item)) != 0) {
            return svk_no_memory(maker->result);
        }
    }
    return true;
}

/* From this one on. A step can see the order of the keys, so none can be put in between. */
static void remove_members(const tree_maker *maker, json_t *object, void *member) {
    while (member) {
        svk_text key = svk_tree_key(member);
        json_t *value = json_incref(json_object_iter_value(member));
        member = json_object_iter_next(object, member);
        (void)json_object_deln(object, key.data, key.length);
        svk_tree_recycle(maker->store, value);
    }
}

static bool fill_object(tree_maker *maker, json_t *object, const svk_value *value) {
    void *member = json_object_iter(object);
    for (size_t i = 0; i < value->count; i++) {
        svk_text key = svk_key_at(value, i);
        if (member && !svk_text_equal(key, svk_tree_key(member))) {
            remove_members(maker, object, member);
            member = NULL;
        }
        maker->memory += key.length + SVK_TREE_MEMBER_COST;
        json_t *old = member ? json_object_iter_value(member) : NULL;
        json_t *item = make_tree(maker, svk_member_at(value, i), old);
        if (!item) {
            return svk_in_key(maker->result, key.data, key.length);
        }
        if (!member && !svk_tree_add_member(object, key, item, maker->result)) {
            return false;
        }
        if (member && item != old) {
            (void)json_object_iter_set_new(object, member, item);
        }
        member = member ? json_object_iter_next(object, member) : NULL;
    }
    remove_members(maker, object, member);
    return true;
}

json_t *svk_tree_from_value(const svk_env *env, const svk_value *value, svk_tree_store *store,
                            savekit_result *result) {
    tree_maker maker = {.env = env, .result = result, .store = store};
    json_t *tree = make_tree(&maker, value, NULL);
    svk_buffer_free(env, &maker.text);
    return tree;
}
