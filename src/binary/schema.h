/* The schema at the start of a binary save: the part of a plan that says what is saved. Proxies and
 * references do not appear in it, only what they are saved as. */
#ifndef SVK_BINARY_SCHEMA_H
#define SVK_BINARY_SCHEMA_H

#include "state/pass.h"

enum { SVK_SCHEMA_MAX = 4 << 20 };

/* Appends the schema's bytes. */
bool svk_encode_schema(const svk_plan *plan, svk_buffer *out, savekit_result *result);

/* The same for a pass's plan, with the names that the pass has made up. */
bool svk_encode_pass_schema(const svk_pass *pass, svk_buffer *out);

/* Builds a laid-out plan from them. On failure too, it must be freed. */
bool svk_decode_schema(svk_plan *plan, const svk_env *env, svk_text bytes, savekit_result *result);

#endif
