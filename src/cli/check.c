/* savekit check OLD NEW */
#include "cli/input.h"
#include "contract/changes.h"

static void print_problem(const savekit_result *problem, void *user) {
    (void)user;
    puts(problem->message);
}

outcome run_check(const invocation *call) {
    savekit_result result = {0};
    svk_findings findings = {.report = print_problem, .result = &result};
    json_t *before = input_read_schema(call->env, call->operands[0]);
    json_t *after = before ? input_read_schema(call->env, call->operands[1]) : NULL;
    outcome found = OUTCOME_TROUBLE;
    if (after && svk_compare_descriptions(before, after, &findings)) {
        found = findings.count ? OUTCOME_FOUND : OUTCOME_FINE;
    } else if (after) {
        (void)svk_no_memory(&result);
        complain(&result, NULL);
    }
    json_decref(before);
    json_decref(after);
    return found;
}
