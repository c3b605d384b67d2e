#include "migrate/tree.h"

#include "base/number.h"
#include "base/result.h"

typedef struct tree_builder {
    svk_scanner *scanner;
    svk_buffer keys; /* A stack of the keys whose values are being read. */
    uint64_t memory;
} tree_builder;

bool svk_tree_holds_whole(svk_whole whole, json_int_t *number) {
    *number = (json_int_t)(whole.negative ? 0 - whole.magnitude : whole.magnitude);
    return whole.magnitude - (whole.negative && whole.magnitude) <= INT64_MAX;
}

static json_t *number_node(svk_text text) {
    svk_whole whole;
    size_t digits = text.data[0] == '-';
    while (digits < text.length && (unsigned)(text.data[digits] - '0') < 10) {
        digits++;
    }
    /* A long whole number spelled 9007199254740993.0 must not pass through a double either. */
    bool plain = digits == text.length;
    if (plain || (digits >= 16 && text.data[digits] == '.')) {
        (void)svk_read_whole(text.data, &whole);
        bool exact = plain ? whole.fit == SVK_WHOLE_EXACT : svk_json_quotes_whole(whole);
        json_int_t number = 0;
        if (exact && svk_tree_holds_whole(whole, &number)) {
            return json_integer(number);
        }
        if (exact && !whole.negative) {
            char spelled[SVK_NUMBER_ROOM];
            return json_stringn_nocheck(
                spelled, (size_t)(svk_write_uint(spelled, whole.magnitude) - spelled));
        }
    }
    double real = 0;
    (void)svk_read_double(text.data, &real);
    /* Too large for a double: as text, it is refused wherever a number is wanted. */
    bool finite = svk_real_is_finite(svk_double_bits(real), sizeof real);
    return finite ? json_real(real) : json_stringn_nocheck(text.data, text.length);
}

static json_t *start_node(const svk_token *token) {
    switch (token->kind) {
    case SVK_TOKEN_OBJECT:
        return json_object();
    case SVK_TOKEN_ARRAY:
        return json_array();
    case SVK_TOKEN_NUMBER:
        return number_node(token->text);
    case SVK_TOKEN_TRUE:
        return json_true();
    case SVK_TOKEN_FALSE:
        return json_false();
    case SVK_TOKEN_NULL:
        return json_null();
    default:
        return json_stringn_nocheck(token->text.data, token->text.length);
    }
}

static json_t *build_tree(tree_builder *builder);

static bool build_member(tree_builder *builder, json_t *object) {
    svk_scanner *scanner = builder->scanner;
    svk_token key;
    size_t mark = builder->keys.size;
    if (!svk_scan_key(scanner, &key)) {
        return false;
    }
    if (!svk_buffer_append(scanner->env, &builder->keys, key.text.data, key.text.length)) {
        return svk_no_memory(scanner->result);
    }
    builder->memory += key.text.length + SVK_TREE_MEMBER_COST;
    json_t *value = build_tree(builder);
    const char *name = builder->keys.data + mark;
    size_t size = json_object_size(object);
    builder->keys.size = mark;
    if (!value) {
        return svk_in_key(scanner->result, name, key.text.length);
    }
    if (json_object_setn_new_nocheck(object, name, key.text.length, value) != 0) {
        return svk_no_memory(scanner->result);
    }
    if (json_object_size(object) == size) {
        svk_set_failure(scanner->result, SAVEKIT_DAMAGED, "the key is there twice");
        svk_prepend_key(scanner->result, name, key.text.length);
        return svk_scan_at(scanner, key.offset);
    }
    return true;
}

static bool build_element(tree_builder *builder, json_t *array) {
    json_t *value = build_tree(builder);
    if (!value) {
        return svk_in_index(builder->scanner->result, json_array_size(array));
    }
    return json_array_append_new(array, value) == 0 || svk_no_memory(builder->scanner->result);
}

static json_t *build_tree(tree_builder *builder) {
    svk_scanner *scanner = builder->scanner;
    svk_token token;
    if (!svk_scan_token(scanner, &token)) {
        return NULL;
    }
    bool object = token.kind == SVK_TOKEN_OBJECT;
    builder->memory += token.text.length + (object ? SVK_TREE_OBJECT_COST : SVK_TREE_VALUE_COST);
    if (token.kind == SVK_TOKEN_STRING || token.kind == SVK_TOKEN_ARRAY) {
        builder->memory += SVK_TREE_SECOND_BLOCK_COST;
    }
    if (builder->memory > scanner->env->limits.memory) {
        svk_set_failure(scanner->result, SAVEKIT_TOO_BIG,
                        "as a tree it needs more than limits.memory");
        return NULL;
    }
    json_t *node = start_node(&token);
    if (!node) {
        (void)svk_no_memory(scanner->result);
        return NULL;
    }
    char close = object ? '}' : ']';
    int more = token.kind <= SVK_TOKEN_ARRAY ? svk_scan_next(scanner, close, true) : 0;
    while (more > 0) {
        bool built = object ? build_member(builder, node) : build_element(builder, node);
        more = built ? svk_scan_next(scanner, close, false) : -1;
    }
    if (more < 0) {
        json_decref(node);
        return NULL;
    }
    return node;
}

json_t *svk_tree_read(svk_scanner *scanner) {
    tree_builder builder = {scanner, {0}, 0};
    json_t *tree = build_tree(&builder);
    svk_buffer_free(scanner->env, &builder.keys);
    return tree;
}

static void print_leaf(const json_t *tree, svk_printer *printer) {
    svk_print_room(printer);
    if (json_is_string(tree)) {
        svk_print_string(printer, svk_tree_text(tree));
    } else if (json_is_integer(tree)) {
        printer->at = svk_write_int(printer->at, json_integer_value(tree));
    } else if (json_is_real(tree)) {
        printer->at = svk_write_double(printer->at, json_real_value(tree));
    } else {
        const char *word = json_is_true(tree) ? "true" : json_is_false(tree) ? "false" : "null";
        svk_print_raw(printer, word, strlen(word));
    }
}

bool svk_tree_print(const json_t *tree, svk_printer *printer) {
    if (!json_is_object(tree) && !json_is_array(tree)) {
        print_leaf(tree, printer);
        return !printer->failed;
    }
    if (printer->indent > svk_json_deepest(printer->env)) {
        return svk_fail(printer->result, SAVEKIT_TOO_BIG, "a tree is nested past limits.depth");
    }
    if (json_is_array(tree)) {
        svk_print_open(printer, '[', json_is_number(json_array_get(tree, 0)));
        for (size_t i = 0, size = json_array_size(tree); i < size; i++) {
            svk_print_item(printer);
            if (!svk_tree_print(json_array_get(tree, i), printer)) {
                return false;
            }
        }
        svk_print_close(printer, ']');
        return !printer->failed;
    }
    json_t *object = svk_unconst(tree); /* jansson has no iterator for a const object */
    svk_print_open(printer, '{', false);
    for (void *member = json_object_iter(object); member;
         member = json_object_iter_next(object, member)) {
        svk_print_key(printer,
                      (svk_text){json_object_iter_key(member), json_object_iter_key_len(member)});
        if (!svk_tree_print(json_object_iter_value(member), printer)) {
            return false;
        }
    }
    svk_print_close(printer, '}');
    return !printer->failed;
}
