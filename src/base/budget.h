/* A bound on the work that a file can cause beyond filling the game's own memory.
 *
 * A binary save states a key or a name once and a count for it, so a few bytes can stand for any
 * amount of JSON. Work is therefore measured in bytes of JSON, and twice: it is foreseen, which
 * refuses such a file before the work is done, and it is counted as it is spent, which catches what
 * no forecast saw. */
#ifndef SVK_BUDGET_H
#define SVK_BUDGET_H

#include "base/result.h"
#include "base/stream.h"

typedef struct svk_budget {
    uint64_t allowed;
    uint64_t foreseen, spent; /* Each may reach `allowed`. */
} svk_budget;

/* Allows config.work_limit, and more in proportion to the file. */
svk_budget svk_budget_for(const svk_env *env, uint64_t file_size);

/* Allows for one more file. */
void svk_budget_add_file(svk_budget *budget, uint64_t file_size);

/* Adds to one of the budget's two counts. Fails with TOO_BIG once either is overdrawn. */
bool svk_budget_add(svk_budget *budget, uint64_t *count, uint64_t work, savekit_result *result);
bool svk_budget_spend(svk_budget *budget, uint64_t work, savekit_result *result);

/* A sink that counts against a budget. Pass `&budgeted.sink`. */
typedef struct svk_budgeted_sink {
    svk_sink sink;
    svk_budget *budget;
} svk_budgeted_sink;
svk_budgeted_sink svk_budget_sink(svk_budget *budget, svk_sink *sink);

#endif
