/* A plan as the schema at the start of a binary save. */
#ifndef SVK_DESCRIPTION_H
#define SVK_DESCRIPTION_H

#include "state/pass.h"

enum { SVK_DESCRIPTION_MAX = 4 << 20 };

/* Appends the schema's bytes. */
bool svk_describe_plan(const svk_plan *plan, svk_buffer *out, savekit_result *result);

/* The same for a pass's plan, with the names that the pass has made up. */
bool svk_describe_pass(const svk_pass *pass, svk_buffer *out);

/* Builds a laid-out plan from them. On failure too, it must be freed. */
bool svk_read_description(svk_plan *plan, const svk_env *env, svk_text bytes,
                          savekit_result *result);

#endif
