/* What the core's tests share. Every test runs on counted allocators, jansson's included, and
 * fails if it leaves a block behind. Kits and bytes from here are freed when the test ends. */
#ifndef CORE_HARNESS_H
#define CORE_HARNESS_H

#include "support/checks.h"
#include "support/random.h"
#include "support/trees.h"

SAVEKIT_BEGIN_C_

extern counted_heap kit_heap, jansson_heap;

/* The format of the running test. */
extern savekit_format test_format;

/* Of the harness's last call. */
extern savekit_result result;

int start_json_test(void **state);
int start_binary_test(void **state);
int finish_test(void **state);

#define TEST(test) cmocka_unit_test_setup_teardown(test, start_json_test, finish_test)
#define BINARY_TEST(test) cmocka_unit_test_setup_teardown(test, start_binary_test, finish_test)
/* clang-format off */
#define TEST_BOTH_FORMATS(test) \
    {#test " (JSON)", test, start_json_test, finish_test, NULL}, \
    {#test " (binary)", test, start_binary_test, finish_test, NULL}
/* clang-format on */

/* In the test's format, with the counted allocator, in memory only. */
savekit_config test_config(const savekit_type *type, int version);
savekit *open_config(const savekit_config *config);
savekit *open_type(const savekit_type *type, int version);
#define OPEN(T, version) open_type(savekit_type_##T(), version)

/* A kit for the fixtures' World. */
savekit *open_world(bool uncompressed);

savekit_bytes encode(savekit *kit, savekit_source state);
savekit_status decode(savekit *kit, savekit_bytes bytes, savekit_target state);

/* Text for a test's JSON, in which ' stands for ". */
savekit_bytes json_text(const char *text);

/* Saves one state, loads another from it, and checks that they are equal. */
void round_trip(savekit *kit, savekit_source from, savekit_target into);

/* These take the macros' FROM and INTO. `expected` is a test's JSON, as state_tree would give. */
void assert_states_equal(savekit_source left, const void *right);
void assert_state_is(savekit_source state, const char *expected);
void assert_tree_is(const json_t *tree, const char *expected);

/* The last result has this status and path, and its message has this part. NULL for any. */
#define assert_result(status, path, part) check_result(status, path, part, __FILE__, __LINE__)
void check_result(savekit_status status, const char *path, const char *part, const char *file,
                  int line);

#define assert_loads(kit, bytes, state) assert_ok(decode(kit, bytes, state), &result)

/* The load fails in this way, and leaves every byte of the target alone. */
#define assert_load_fails(kit, bytes, state, status, path, part) \
    (load_without_effect(kit, bytes, state), assert_result(status, path, part))
void load_without_effect(savekit *kit, savekit_bytes bytes, savekit_target state);

/* The save fails in this way, and gives no bytes. */
#define assert_save_fails(kit, state, status, path, part) \
    (save_without_effect(kit, state), assert_result(status, path, part))
void save_without_effect(savekit *kit, savekit_source state);

typedef struct refusal {
    const char *text; /* A test's JSON. */
    savekit_status status;
    const char *path, *part;
} refusal;

/* Checks each case, and reports all that are not refused as they should be. */
void assert_refusals(savekit *kit, savekit_target state, const refusal *cases, size_t count);

/* A step that changes nothing, but makes a load go through a tree. */
savekit_step keep_tree;

/* A step that leaves a copy of its tree in the `json_t *` that `user` points to. */
savekit_step capture_tree;

SAVEKIT_END_C_

#endif
