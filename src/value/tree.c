#include "value/tree.h"

typedef struct tree_maker {
    const svk_env *env;
    savekit_result *result;
    svk_buffer text; /* Room for a blob's base64. */
    uint64_t memory;
    svk_tree_notes *notes;
} tree_maker;

bool svk_tree_holds_whole(svk_whole whole, json_int_t *number) {
    *number = (json_int_t)svk_whole_bits(whole);
    return whole.magnitude - (whole.negative && whole.magnitude) <= INT64_MAX;
}

bool svk_tree_spells_integer(svk_text key, json_int_t *number) {
    char padded[SVK_NUMBER_ROOM + SVK_NUMBER_PADDING] = {0};
    svk_whole whole;
    if (key.length >= SVK_NUMBER_ROOM) {
        return false;
    }
    memcpy(padded, key.data, key.length);
    return svk_read_whole(padded, &whole) == padded + key.length && whole.fit == SVK_WHOLE_EXACT &&
           svk_tree_holds_whole(whole, number);
}

bool svk_tree_add_member(json_t *object, svk_text key, json_t *value, savekit_result *result) {
    size_t count = json_object_size(object);
    if (json_object_setn_new_nocheck(object, key.data, key.length, value) != 0) {
        return svk_no_memory(result);
    }
    if (json_object_size(object) == count) {
        return svk_repeated_key(result, SAVEKIT_DAMAGED, key);
    }
    return true;
}

bool svk_tree_add_members(json_t *object, json_t *members) {
    for (void *member = json_object_iter(members); member;
         member = json_object_iter_next(members, member)) {
        svk_text key = svk_tree_key(member);
        if (json_object_setn_nocheck(object, key.data, key.length,
                                     json_object_iter_value(member))) {
            return false;
        }
    }
    return true;
}

static json_t *whole_node(svk_whole whole) {
    char digits[SVK_NUMBER_ROOM];
    json_int_t number = 0;
    if (svk_tree_holds_whole(whole, &number)) {
        return json_integer(number);
    }
    return json_stringn_nocheck(digits, (size_t)(svk_write_uint(digits, whole.magnitude) - digits));
}

/* `text` is padded. */
static json_t *numeral_node(svk_text text) {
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
            return whole_node(whole);
        }
    }
    double real = 0;
    (void)svk_read_double(text.data, &real);
    /* Too large for a double: as text, it is refused wherever a number is wanted. */
    bool finite = svk_real_is_finite(svk_double_bits(real), sizeof real);
    return finite ? json_real(real) : json_stringn_nocheck(text.data, text.length);
}

/* A float is the double nearest to its decimal, so that a step sees 0.1f as 0.1. That takes its
 * spelling, as does a double so large that JSON would give it as an integer. */
static json_t *real_node(const svk_value *value) {
    uint64_t magnitude = value->bits & ~svk_real_sign_bit(sizeof(double));
    if (value->count == sizeof(double) && magnitude < svk_double_bits(1e15)) {
        return json_real(svk_double_from_bits(value->bits));
    }
    svk_number_room room;
    svk_value spelled = svk_value_spelled(value, &room);
    return spelled.kind == SVK_VALUE_TEXT ? json_stringn_nocheck(spelled.data, spelled.count)
                                          : numeral_node(svk_value_text(&spelled));
}

/* A list or an object is still empty. NULL without memory. */
static json_t *start_node(tree_maker *maker, const svk_value *value) {
    size_t encoded = svk_base64_length(value->count);
    switch (value->kind) {
    case SVK_VALUE_NULL:
        return json_null();
    case SVK_VALUE_BOOL:
        return json_boolean(value->bits);
    case SVK_VALUE_WHOLE:
        return whole_node((svk_whole){value->bits, value->negative, SVK_WHOLE_EXACT});
    case SVK_VALUE_REAL:
        return real_node(value);
    case SVK_VALUE_NUMERAL:
        return numeral_node(svk_value_text(value));
    case SVK_VALUE_TEXT:
        return json_stringn_nocheck(value->data, value->count);
    case SVK_VALUE_BYTES:
        if (!svk_buffer_reserve(maker->env, &maker->text, encoded)) {
            return NULL;
        }
        svk_base64_encode(maker->text.data, value->data, value->count);
        return json_stringn_nocheck(maker->text.data, encoded);
    case SVK_VALUE_LIST:
        return json_array();
    case SVK_VALUE_OBJECT:
        return json_object();
    }
    return NULL;
}

static uint64_t node_cost(const svk_value *value) {
    if (value->kind == SVK_VALUE_TEXT || value->kind == SVK_VALUE_BYTES) {
        return SVK_TREE_VALUE_COST + SVK_TREE_SECOND_BLOCK_COST + (uint64_t)value->count;
    }
    if (value->kind == SVK_VALUE_LIST) {
        return SVK_TREE_VALUE_COST + SVK_TREE_SECOND_BLOCK_COST;
    }
    return value->kind == SVK_VALUE_OBJECT ? SVK_TREE_OBJECT_COST : SVK_TREE_VALUE_COST;
}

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
    svk_tree_notes *notes = maker->notes;
    char *text = svk_arena_take(maker->env, &notes->texts, 1, numeral.count + SVK_NUMBER_PADDING);
    bool added = false;
    if (!text || !svk_buffer_reserve(maker->env, &notes->numerals, sizeof numeral) ||
        svk_addresses_add(maker->env, &notes->trees, tree, &added) == SVK_NONE) {
        return false;
    }
    (void)json_incref(tree);
    numeral.data = memcpy(text, numeral.data, numeral.count);
    return svk_buffer_append(maker->env, &notes->numerals, &numeral, sizeof numeral);
}

void svk_tree_notes_free(const svk_env *env, svk_tree_notes *notes) {
    for (size_t i = 0; i < notes->trees.index.count; i++) {
        json_decref(svk_address_at(&notes->trees, i));
    }
    svk_addresses_free(env, &notes->trees);
    svk_buffer_free(env, &notes->numerals);
    svk_arena_free(env, &notes->texts);
}

static json_t *make_tree(tree_maker *maker, const svk_value *value);

static bool add_tree_item(tree_maker *maker, json_t *tree, const svk_value *value, size_t index) {
    bool is_member = value->kind == SVK_VALUE_OBJECT;
    svk_text key = is_member ? svk_key_at(value, index) : (svk_text){0};
    maker->memory += is_member ? key.length + SVK_TREE_MEMBER_COST : 0;
    json_t *item = make_tree(maker, is_member ? svk_member_at(value, index) : &value->items[index]);
    if (!item && is_member) {
        return svk_in_key(maker->result, key.data, key.length);
    }
    if (!item) {
        return svk_in_index(maker->result, index);
    }
    if (is_member) {
        return svk_tree_add_member(tree, key, item, maker->result);
    }
    if (json_array_append_new(tree, item) != 0) {
        return svk_no_memory(maker->result);
    }
    return true;
}

static json_t *make_tree(tree_maker *maker, const svk_value *value) {
    maker->memory += node_cost(value);
    if (maker->memory > maker->env->limits.memory) {
        svk_set_failure(maker->result, SAVEKIT_TOO_BIG,
                        "as a tree it needs more than limits.memory");
        return NULL;
    }
    json_t *tree = start_node(maker, value);
    bool needs_note = maker->notes && value->kind == SVK_VALUE_NUMERAL &&
                      !is_usual_spelling(svk_value_text(value));
    if (!tree || (needs_note && !note_spelling(maker, tree, *value))) {
        json_decref(tree);
        (void)svk_no_memory(maker->result);
        return NULL;
    }
    bool has_items = value->kind == SVK_VALUE_LIST || value->kind == SVK_VALUE_OBJECT;
    for (size_t i = 0; has_items && i < value->count; i++) {
        if (!add_tree_item(maker, tree, value, i)) {
            json_decref(tree);
            return NULL;
        }
    }
    return tree;
}

json_t *svk_tree_from_value(const svk_env *env, const svk_value *value, svk_tree_notes *notes,
                            savekit_result *result) {
    tree_maker maker = {.env = env, .result = result, .notes = notes};
    json_t *tree = make_tree(&maker, value);
    svk_buffer_free(env, &maker.text);
    return tree;
}

static void take_leaf(const json_t *tree, svk_value *value) {
    *value = (svk_value){.kind = json_is_boolean(tree) ? SVK_VALUE_BOOL : SVK_VALUE_NULL,
                         .bits = json_is_true(tree)};
    if (json_is_string(tree)) {
        value->kind = SVK_VALUE_TEXT;
        value->count = json_string_length(tree);
        value->data = json_string_value(tree);
    } else if (json_is_integer(tree)) {
        svk_whole whole = svk_whole_of((uint64_t)json_integer_value(tree), true);
        value->kind = SVK_VALUE_WHOLE;
        value->negative = whole.negative;
        value->bits = whole.magnitude;
    } else if (json_is_real(tree)) {
        value->kind = SVK_VALUE_REAL;
        value->count = sizeof(double);
        value->bits = svk_double_bits(json_real_value(tree));
    }
}

typedef struct tree_taker {
    const svk_env *env;
    const svk_tree_notes *notes;
    svk_arena *arena;
    savekit_result *result;
} tree_taker;

/* Gives a number its noted spelling, unless a step has changed it. */
static bool take_spelling(const tree_taker *taker, const json_t *tree, svk_value *value) {
    size_t number = svk_addresses_find(taker->env, &taker->notes->trees, tree);
    if (number == SVK_NONE) {
        return true;
    }
    svk_value numeral;
    memcpy(&numeral, taker->notes->numerals.data + number * sizeof numeral, sizeof numeral);
    json_t *original = numeral_node(svk_value_text(&numeral));
    if (!original) {
        return svk_no_memory(taker->result);
    }
    *value = json_equal(original, tree) ? numeral : *value;
    json_decref(original);
    return true;
}

static bool take_tree(const tree_taker *taker, const json_t *tree, size_t depth, svk_value *value) {
    const svk_env *env = taker->env;
    savekit_result *result = taker->result;
    bool is_object = json_is_object(tree);
    if (!is_object && !json_is_array(tree)) {
        take_leaf(tree, value);
        return !taker->notes || tree->refcount < 2 || take_spelling(taker, tree, value);
    }
    if (depth > svk_json_deepest(env)) {
        return svk_fail(result, SAVEKIT_TOO_BIG, "a tree is nested past limits.depth");
    }
    size_t count = is_object ? json_object_size(tree) : json_array_size(tree);
    if (!svk_value_make(env, taker->arena, is_object ? SVK_VALUE_OBJECT : SVK_VALUE_LIST, count,
                        value)) {
        return svk_no_memory(result);
    }
    json_t *object = svk_unconst(tree); /* jansson has no iterator for a const object */
    void *member = json_object_iter(object);
    svk_value *item = value->items;
    for (size_t i = 0; i < count; i++) {
        const json_t *inner = is_object ? json_object_iter_value(member) : json_array_get(tree, i);
        if (is_object) {
            *item++ = svk_text_value(svk_tree_key(member));
            member = json_object_iter_next(object, member);
        }
        if (!take_tree(taker, inner, depth + 1, item++)) {
            return false;
        }
    }
    return true;
}

bool svk_tree_to_value(const svk_env *env, const json_t *tree, const svk_tree_notes *notes,
                       svk_arena *arena, svk_value *value, savekit_result *result) {
    tree_taker taker = {env, notes, arena, result};
    return take_tree(&taker, tree, 0, value);
}

json_t *svk_tree_read(svk_scanner *scanner) {
    svk_arena arena = {0};
    svk_value value;
    json_t *tree = NULL;
    if (svk_value_read(scanner, &arena, &value)) {
        tree = svk_tree_from_value(scanner->env, &value, NULL, scanner->result);
    }
    svk_arena_free(scanner->env, &arena);
    return tree;
}

bool svk_tree_print(const json_t *tree, svk_printer *printer) {
    svk_arena arena = {0};
    svk_value value;
    bool printed = svk_tree_to_value(printer->env, tree, NULL, &arena, &value, printer->result) &&
                   svk_value_print(&value, printer);
    svk_arena_free(printer->env, &arena);
    return printed;
}
