#include "core/harness.h"

#include "fixtures/world.h"

counted_heap kit_heap, jansson_heap;
savekit_format test_format;
savekit_result result;

typedef struct leftover {
    struct leftover *next;
    savekit *kit;
    void *block;
} leftover;

static leftover *leftovers;

static void keep_until_the_end(savekit *kit, void *block) {
    leftover *added = must_allocate(1, sizeof *added);
    *added = (leftover){leftovers, kit, block};
    leftovers = added;
}

static int start_test(savekit_format format) {
    test_format = format;
    kit_heap = jansson_heap = (counted_heap){0};
    count_jansson(&jansson_heap);
    return 0;
}

int start_json_test(void **state) {
    (void)state;
    return start_test(SAVEKIT_JSON);
}

int start_binary_test(void **state) {
    (void)state;
    return start_test(SAVEKIT_BINARY);
}

int finish_test(void **state) {
    (void)state;
    while (leftovers) {
        leftover *first = leftovers;
        leftovers = first->next;
        savekit_close(first->kit);
        free(first->block);
        free(first);
    }
    count_jansson(NULL);
    if (kit_heap.blocks || jansson_heap.blocks) {
        print_error("leaked %u blocks of the kit's and %u of jansson's\n",
                    (unsigned)kit_heap.blocks, (unsigned)jansson_heap.blocks);
        return -1;
    }
    return 0;
}

savekit_config test_config(const savekit_type *type, int version) {
    savekit_config config = savekit_config_(type, version, NULL);
    config.format = test_format;
    config.allocator = counted_allocator(&kit_heap);
    return config;
}

savekit *open_config(const savekit_config *config) {
    savekit *kit = must_open(config);
    keep_until_the_end(kit, NULL);
    return kit;
}

savekit *open_type(const savekit_type *type, int version) {
    savekit_config config = test_config(type, version);
    return open_config(&config);
}

savekit *open_world(bool uncompressed) {
    savekit_config config = world_config(test_format);
    config.uncompressed = uncompressed;
    config.allocator = counted_allocator(&kit_heap);
    savekit *kit = world_open(&config, &result);
    assert_result(SAVEKIT_OK, NULL, NULL);
    keep_until_the_end(kit, NULL);
    return kit;
}

savekit_bytes encode(savekit *kit, savekit_source state) {
    savekit_bytes bytes;
    assert_ok(savekit_encode(kit, state, &bytes, &result), &result);
    savekit_bytes copy = {must_copy(bytes.data, bytes.size + 1), bytes.size};
    savekit_free(kit, bytes.data);
    keep_until_the_end(NULL, copy.data);
    return copy;
}

/* From a block of just that size, so that a sanitizer sees any read past the end. */
savekit_status decode(savekit *kit, savekit_bytes bytes, savekit_target state) {
    char *exact = must_copy(bytes.data, bytes.size);
    savekit_status status = savekit_decode(kit, exact, bytes.size, state, &result);
    free(exact);
    return status;
}

savekit_bytes json_text(const char *text) {
    savekit_bytes bytes = {must_copy_text(text), strlen(text)};
    for (char *quote = strchr(bytes.data, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    keep_until_the_end(NULL, bytes.data);
    return bytes;
}

void round_trip(savekit *kit, savekit_source from, savekit_target into) {
    assert_loads(kit, encode(kit, from), into);
    assert_int_equal(result.format, test_format);
    assert_false(result.edited);
    assert_states_equal(from, into.data);
}

void assert_states_equal(savekit_source left, const void *right) {
    difference found;
    if (!states_equal(left.type, left.data, right, &found)) {
        fail_msg("the states differ at %s", found.text);
    }
}

void assert_tree_is(const json_t *tree, const char *expected) {
    json_t *wanted = json_loads(json_text(expected).data, JSON_DECODE_ANY, NULL);
    assert_non_null(wanted);
    difference found;
    if (!trees_equal(wanted, tree, TREE_BY_VALUE, &found)) {
        fail_msg("expected %s, but at %s", expected, found.text);
    }
    json_decref(wanted);
}

void assert_state_is(savekit_source state, const char *expected) {
    json_t *tree = state_tree(state.type, state.data);
    assert_tree_is(tree, expected);
    json_decref(tree);
}

static bool result_is(savekit_status status, const char *path, const char *part) {
    if (result.status == status && (!path || strcmp(result.path, path) == 0) &&
        (!part || strstr(result.message, part))) {
        return true;
    }
    print_error("expected %s at <%s> saying <%s>, but got %s at <%s> saying <%s>\n",
                savekit_status_name(status), path ? path : "any", part ? part : "anything",
                savekit_status_name(result.status), result.path, result.message);
    return false;
}

void check_result(savekit_status status, const char *path, const char *part, const char *file,
                  int line) {
    if (!result_is(status, path, part)) {
        _fail(file, line);
    }
}

void load_without_effect(savekit *kit, savekit_bytes bytes, savekit_target state) {
    void *before = must_copy(state.data, state.type->size);
    savekit_status status = decode(kit, bytes, state);
    assert_int_equal(status, result.status);
    if (status != SAVEKIT_OK) {
        assert_memory_equal(before, state.data, state.type->size);
    }
    free(before);
}

void save_without_effect(savekit *kit, savekit_source state) {
    char stale = 0;
    savekit_bytes bytes = {&stale, 1};
    savekit_status status = savekit_encode(kit, state, &bytes, &result);
    assert_int_equal(status, result.status);
    if (status != SAVEKIT_OK) {
        assert_null(bytes.data);
    }
    savekit_free(kit, bytes.data);
}

void assert_refusals(savekit *kit, savekit_target state, const refusal *cases, size_t count) {
    size_t wrong = 0;
    for (const refusal *each = cases; each < cases + count; each++) {
        load_without_effect(kit, json_text(each->text), state);
        if (!result_is(each->status, each->path, each->part)) {
            print_error("    for %s\n", each->text);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

bool keep_tree(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    return json_is_object(save) || savekit_fail(outcome, "the step was given no object");
}

bool capture_tree(json_t *save, void *user, savekit_result *outcome) {
    (void)outcome;
    json_t **captured = user;
    json_decref(*captured);
    *captured = json_deep_copy(save);
    return true;
}
