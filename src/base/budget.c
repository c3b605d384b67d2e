#include "base/budget.h"

#include <inttypes.h>

/* A large save pays its own way: only one that is nearly empty compresses better than this. */
enum { WORK_PER_FILE_BYTE = 256 };

static uint64_t add_without_wrapping(uint64_t a, uint64_t b) {
    return b < UINT64_MAX - a ? a + b : UINT64_MAX;
}

svk_budget svk_budget_for(const svk_env *env, uint64_t file_size) {
    svk_budget budget = {.allowed = env->work_limit};
    svk_budget_add_file(&budget, file_size);
    return budget;
}

void svk_budget_add_file(svk_budget *budget, uint64_t file_size) {
    budget->allowed = add_without_wrapping(budget->allowed, file_size * WORK_PER_FILE_BYTE);
}

bool svk_budget_add(svk_budget *budget, uint64_t *count, uint64_t work, savekit_result *result) {
    *count = add_without_wrapping(*count, work);
    if (budget->foreseen <= budget->allowed && budget->spent <= budget->allowed) {
        return true;
    }
    return svk_fail(result, SAVEKIT_TOO_BIG,
                    "it stands for more than %" PRIu64 " bytes of JSON (config.work_limit)",
                    budget->allowed);
}

bool svk_budget_spend(svk_budget *budget, uint64_t work, savekit_result *result) {
    return svk_budget_add(budget, &budget->spent, work, result);
}

static bool write_budgeted(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    svk_sink *inner = sink->context;
    return svk_budget_spend(((svk_budgeted_sink *)sink)->budget, size, result) &&
           inner->write(inner, data, size, result);
}

svk_budgeted_sink svk_budget_sink(svk_budget *budget, svk_sink *sink) {
    return (svk_budgeted_sink){{write_budgeted, sink}, budget};
}
