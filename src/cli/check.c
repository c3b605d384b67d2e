/* savekit check OLD NEW: the schema check, between two exported schemas. */
#include "cli/input.h"
#include "contract/changes.h"

static void print_problem(const savekit_result *problem, void *user) {
    (void)user;
    puts(problem->message);
}

static outcome report_changes(const svk_contract *before, svk_contract *after) {
    savekit_result result = {0};
    svk_findings findings = {.report = print_problem, .result = &result};
    if (!svk_compare_contracts(before, after, &findings)) {
        return complain(&result, NULL);
    }
    return findings.count ? OUTCOME_FOUND : OUTCOME_FINE;
}

outcome run_check(const invocation *call) {
    svk_contract before = {0};
    svk_contract after = {0};
    bool read = input_read_schema(&before, call->env, call->operands[0]) &&
                input_read_schema(&after, call->env, call->operands[1]);
    outcome found = read ? report_changes(&before, &after) : OUTCOME_TROUBLE;
    svk_contract_close(&before);
    svk_contract_close(&after);
    return found;
}
