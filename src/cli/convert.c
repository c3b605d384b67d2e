/* savekit convert IN OUT [--like FILE | --schema FILE] */
#include "cli/input.h"

typedef struct conversion {
    input save;
    input pattern; /* The binary save or the schema that lays out the output. */
} conversion;

static bool write_converted(void *context, const svk_stamp *stamp, svk_sink *sink,
                            savekit_result *result) {
    const conversion *job = context;
    if (job->save.header.format == SAVEKIT_BINARY) {
        return svk_convert_restamped(job->save.env, &job->save.bytes, stamp, sink, result);
    }
    return svk_convert_to_binary(&job->save.bytes, &job->pattern.plan, stamp, sink, result);
}

/* Gives it the plan that the game's binary saves carry. That has no ranges or references, so a save
 * that the game would refuse can still be converted. */
static bool plan_from_schema(input *pattern, savekit_result *result) {
    svk_contract schema;
    bool made = svk_contract_read(&schema, pattern->env, &pattern->bytes, result) &&
                svk_binary_plan_of(&schema.model, &pattern->plan, result);
    pattern->header.version = schema.model.steps.version;
    svk_contract_close(&schema);
    return made;
}

static bool read_pattern(conversion *job, const invocation *call, savekit_result *result) {
    input *pattern = &job->pattern;
    if (call->like) {
        if (!input_open_save(pattern, call->env, call->like, result)) {
            return false;
        }
        if (pattern->header.format != SAVEKIT_BINARY) {
            return svk_fail(result, SAVEKIT_MISUSE, "--like needs a binary save, and this is JSON");
        }
        return true;
    }
    return input_open(pattern, call->env, call->schema, result) &&
           plan_from_schema(pattern, result);
}

static bool versions_agree(conversion *job, savekit_result *result) {
    input *save = &job->save;
    int expected = job->pattern.header.version;
    if (!svk_document_peek(save->env, job->pattern.plan.version_key, &save->bytes, &save->header,
                           result)) {
        return false;
    }
    if (save->header.version != expected) {
        return svk_fail(result, SAVEKIT_INVALID, "it is of version %d, but %s is of version %d",
                        save->header.version, job->pattern.name, expected);
    }
    return true;
}

/* `subject` names the file that a failure is about. */
static bool convert(conversion *job, const invocation *call, const char **subject,
                    savekit_result *result) {
    const char *out = call->operands[1];
    bool piped = is_standard_stream(out);
    bool opened = input_open_save(&job->save, call->env, call->operands[0], result);
    *subject = job->save.name;
    if (!opened) {
        return false;
    }
    bool to_binary = job->save.header.format != SAVEKIT_BINARY;
    if (to_binary != (call->like || call->schema)) {
        return svk_fail(result, SAVEKIT_MISUSE, "%s",
                        to_binary ? "JSON does not say how wide its numbers are; give --like with "
                                    "a binary save of the game, or --schema with its schema"
                                  : "it is binary already, and becomes JSON without any option");
    }
    if (to_binary && !read_pattern(job, call, result)) {
        *subject = job->pattern.name;
        return false;
    }
    if (to_binary && !versions_agree(job, result)) {
        return false;
    }
    if (piped && to_binary && console_is_terminal(stdout)) {
        *subject = NULL;
        return svk_fail(result, SAVEKIT_MISUSE, "a binary save is not for a terminal; name a file");
    }
    bool done = write_save(out, &job->save.header, (svk_content){write_converted, job}, result);
    savekit_status status = result->status;
    if (!piped && (status == SAVEKIT_IO || status == SAVEKIT_NO_SPACE ||
                   status == SAVEKIT_UNCONFIRMED || status == SAVEKIT_BUSY)) {
        *subject = out;
    }
    return done;
}

outcome run_convert(const invocation *call) {
    savekit_result result = {0};
    conversion job = {0};
    const char *subject = NULL;
    bool done = convert(&job, call, &subject, &result);
    input_close(&job.save);
    input_close(&job.pattern);
    if (!done) {
        return complain(&result, subject);
    }
    mention_kept(&result);
    return OUTCOME_FINE;
}
