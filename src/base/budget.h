/* A bound on the work that a file can cause beyond filling the game's own memory.
 *
 * A binary save states a key or a name once and a count for it, so a few bytes can stand for any
 * amount of JSON. Work is therefore measured in bytes of JSON, and twice: it is foreseen from the
 * counts, which refuses most such files before the work is done, and it is counted as the text is
 * written, which catches what the foresight underrates, such as escapes and indentation. */
#ifndef SVK_BUDGET_H
#define SVK_BUDGET_H

#include "base/result.h"
#include "base/stream.h"

typedef struct svk_budget {
    uint64_t allowed;
    uint64_t foreseen, written; /* Each may reach `allowed`. */
} svk_budget;

/* Allows config.work_limit, and more in proportion to the file. */
svk_budget svk_budget_for(const svk_env *env, uint64_t file_size);

/* Allows for one more file. */
void svk_budget_add_file(svk_budget *budget, uint64_t file_size);

/* Both fail with TOO_BIG once the budget is overdrawn, whatever the amount. */
bool svk_budget_foresee(svk_budget *budget, uint64_t work, savekit_result *result);
bool svk_budget_write(svk_budget *budget, uint64_t size, savekit_result *result);

/* A sink that counts against a budget. Pass `&budgeted.sink`. */
typedef struct svk_budgeted_sink {
    svk_sink sink;
    svk_budget *budget;
} svk_budgeted_sink;
svk_budgeted_sink svk_budget_sink(svk_budget *budget, svk_sink *sink);

#endif
