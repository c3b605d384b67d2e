/* savekit check OLD NEW */
#include "cli/input.h"
#include "contract/changes.h"

static json_t *read_schema(const svk_env *env, const char *path) {
    savekit_result result = {0};
    input in;
    json_t *description =
        input_open(&in, env, path, &result) ? svk_description_read(env, &in.bytes, &result) : NULL;
    input_close(&in);
    if (!description) {
        complain(&result, in.name);
    }
    return description;
}

static void print_problem(const savekit_result *problem, void *user) {
    (void)user;
    puts(problem->message);
}

outcome run_check(const invocation *call) {
    savekit_result result = {0};
    svk_findings findings = {.report = print_problem, .result = &result};
    json_t *before = read_schema(call->env, call->operands[0]);
    json_t *after = before ? read_schema(call->env, call->operands[1]) : NULL;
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
