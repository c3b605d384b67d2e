/* Building a result. The code that fails gives the bare reason, its callers put their part of the
 * path in front as they return, and the public call composes the message, once. */
#ifndef SVK_RESULT_H
#define SVK_RESULT_H

#include "base/index.h"
#include "savekit/result.h"

/* Starts a public call: clears and returns `result`, or `spare` if the game passed NULL. */
savekit_result *svk_result_begin(savekit_result *result, savekit_result *spare);

/* Ends a public call. After a failure the message becomes
 * "subject: path: reason (line L, column C)", safe to print. `subject` may be NULL. */
savekit_status svk_result_end(savekit_result *result, const char *subject);

/* Sets the status and the reason, and clears the path and position. */
SVK_COLD void svk_set_failure(savekit_result *result, savekit_status status, const char *format,
                              ...) SAVEKIT_PRINTF_(3, 4);

SVK_INLINE bool svk_false(void) {
    return false;
}

/* As svk_set_failure, with the value false: `return svk_fail(...)`. */
#define svk_fail(...) (svk_set_failure(__VA_ARGS__), svk_false())
#define svk_no_memory(result) svk_fail(result, SAVEKIT_NO_MEMORY, "out of memory")

/* Put one step in front of the path. */
SVK_COLD void svk_prepend_key(savekit_result *result, const char *key, size_t length);
SVK_COLD void svk_prepend_index(savekit_result *result, uint64_t index);
#define svk_in_key(...) (svk_prepend_key(__VA_ARGS__), svk_false())
#define svk_in_index(...) (svk_prepend_index(__VA_ARGS__), svk_false())

/* Fail with TOO_BIG, for limits.count, limits.depth and limits.memory. */
SVK_COLD void svk_set_too_many(const svk_env *env, savekit_result *result);
SVK_COLD void svk_set_too_deep(const svk_env *env, savekit_result *result);
SVK_COLD void svk_set_over_memory(const svk_env *env, savekit_result *result);
#define svk_too_many(...) (svk_set_too_many(__VA_ARGS__), svk_false())
#define svk_too_deep(...) (svk_set_too_deep(__VA_ARGS__), svk_false())
#define svk_over_memory(...) (svk_set_over_memory(__VA_ARGS__), svk_false())

/* Fails for a key that an object or a map has twice. */
SVK_COLD void svk_set_repeated_key(savekit_result *result, savekit_status status, svk_text key);
#define svk_repeated_key(...) (svk_set_repeated_key(__VA_ARGS__), svk_false())

/* Whether a status is about a file's bytes, rather than about the attempt to read them. */
bool svk_is_verdict(savekit_status status);

/* Makes sure that a callback which returned false left a failure in `result`. */
SVK_COLD void svk_blame(savekit_result *result, const char *callback);

/* Clears a failure that is INVALID, and says whether it was. */
bool svk_excuse_invalid(savekit_result *result);

/* Text from a save, cut to a length that suits a message, with control characters and bytes that
 * are not UTF-8 spelled as \xNN. */
typedef struct svk_excerpt {
    char text[100];
} svk_excerpt;
const char *svk_quote(svk_excerpt *excerpt, const char *text, size_t length);

/* The same, into `capacity` bytes. */
void svk_quote_into(char *out, size_t capacity, const char *text, size_t length);

#endif
