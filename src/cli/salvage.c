/* savekit salvage IN OUT [--schema FILE] [--version N]
 *
 * The body goes to a temporary file and the report to memory, so that a failure writes neither. */
#include "cli/salvage.h"

#include "cli/input.h"
#include "cli/judge.h"
#include "json/envelope.h"

#include <limits.h>
#include <stdlib.h>

typedef struct byte_range {
    uint64_t start, end;
} byte_range;

typedef struct salvage_state {
    salvage job;
    input in;
    svk_buffer bytes;
    svk_memory_sink report;
    svk_budgeted_sink budgeted_report;
    svk_source body;     /* One JSON object, of the game's members. */
    svk_buffer dangling; /* byte_range: the references in the body that become null. */
    spool body_file, trial_file;
} salvage_state;

static bool read_version_option(const char *text, int *version, savekit_result *result) {
    if (!text) {
        return true;
    }
    unsigned long long number = strtoull(text, NULL, 10);
    if (strspn(text, "0123456789") != strlen(text) || number < 1 || number > INT_MAX) {
        return svk_fail(result, SAVEKIT_MISUSE, "--version needs a whole number, from 1");
    }
    *version = (int)number;
    return true;
}

/* By what the files are, so that another spelling of the path, or a link, does not get past. */
static bool are_one_file(const char *in, const char *out) {
    svk_files files = svk_system_files();
    svk_file_info first;
    svk_file_info second;
    if (is_standard_stream(in) || is_standard_stream(out) ||
        files.inspect(&files, in, &first).kind || files.inspect(&files, out, &second).kind) {
        return false;
    }
    return first.id == second.id && first.size == second.size && first.modified == second.modified;
}

static bool read_whole_file(salvage_state *state) {
    salvage *job = &state->job;
    const svk_source *source = &state->in.bytes;
    if (source->size > job->env->limits.file_size || source->size > job->env->limits.memory ||
        source->size > SIZE_MAX / 2) {
        return svk_fail(job->result, SAVEKIT_TOO_BIG,
                        "the file is larger than limits.file_size or limits.memory");
    }
    size_t size = (size_t)source->size;
    if (!svk_buffer_reserve(job->env, &state->bytes, size + SVK_SCAN_PADDING)) {
        return svk_no_memory(job->result);
    }
    memset(state->bytes.data + size, 0, SVK_SCAN_PADDING);
    job->file = (svk_text){state->bytes.data, size};
    return !size || source->read(source, 0, state->bytes.data, size, job->result);
}

static bool recover_body(salvage_state *state) {
    salvage *job = &state->job;
    svk_budgeted_sink budgeted = svk_budget_sink(job->env->budget, &state->body_file.sink);
    if (!spool_open(&state->body_file, job->env, job->result) ||
        !svk_printer_open(&job->body, job->env, &budgeted.sink, job->result)) {
        return false;
    }
    svk_print_open(&job->body, '{', false);
    if (!(salvage_looks_binary(job->file) ? salvage_binary(job) : salvage_json(job))) {
        return false;
    }
    if (job->lost && !job->has_values) {
        return svk_fail(job->result, SAVEKIT_DAMAGED, "none of the game's data in it is intact");
    }
    svk_print_close(&job->body, '}');
    return svk_printer_drain(&job->body) &&
           spool_finish(&state->body_file, &state->body, job->result);
}

static bool note_dangling(void *context, const path_step *path, uint64_t start, uint64_t end) {
    salvage_state *state = context;
    byte_range reference = {start, end};
    report_loss(&state->job, "the target of ", path);
    report_end(&state->job, ", which is now null");
    if (!svk_buffer_append(state->job.env, &state->dangling, &reference, sizeof reference)) {
        return svk_no_memory(state->job.result);
    }
    return true;
}

/* A load refuses a reference to a record that was lost. */
static bool find_dangling(salvage_state *state) {
    salvage *job = &state->job;
    if (!job->lost) {
        return true;
    }
    if (!job->rules) {
        report_note(job, "the game refuses a save that lacks a required key, part of an array or "
                         "the target of a reference; --schema finds those");
        return true;
    }
    return dangling_find(&job->rules->model.plan, &state->body, note_dangling, state, job->result);
}

static bool copy_range(const svk_source *from, byte_range range, svk_printer *printer) {
    char chunk[16 * 1024];
    while (range.start < range.end) {
        uint64_t left = range.end - range.start;
        size_t size = left < sizeof chunk ? (size_t)left : sizeof chunk;
        if (!from->read(from, range.start, chunk, size, printer->result)) {
            return false;
        }
        svk_print_raw(printer, chunk, size);
        range.start += size;
    }
    return !printer->failed;
}

/* The body without its "{" and its "\n}". */
static bool copy_body_members(const salvage_state *state, svk_printer *printer) {
    const byte_range *dangling = ITEMS(byte_range, state->dangling);
    uint64_t start = 1;
    if (state->body.size == strlen("{}")) {
        return true;
    }
    svk_print_raw(printer, ",", 1);
    for (size_t i = 0; i < ITEM_COUNT(byte_range, state->dangling); i++) {
        if (!copy_range(&state->body, (byte_range){start, dangling[i].start}, printer)) {
            return false;
        }
        svk_print_raw(printer, "null", 4);
        start = dangling[i].end;
    }
    return copy_range(&state->body, (byte_range){start, state->body.size - 2}, printer);
}

static bool write_salvaged(void *context, const svk_stamp *stamp, svk_sink *sink,
                           savekit_result *result) {
    const salvage_state *state = context;
    const salvage *job = &state->job;
    svk_header header = {.format = SAVEKIT_JSON,
                         .version = job->header.version,
                         .stamp = stamp ? *stamp : job->header.stamp};
    svk_source head = svk_memory_source(job->head.data, job->head.size);
    svk_places places = {0};
    if (job->head.size) {
        places.save = &head;
    } else if (job->plan.root) {
        places.plan = &job->plan;
    } else if (job->rules) {
        places.plan = &job->rules->model.plan;
    }
    svk_envelope envelope;
    bool done =
        svk_envelope_start(&envelope, job->env, &header, job->version_key, places, sink, result) &&
        copy_body_members(state, &envelope.printer) &&
        svk_envelope_end(&envelope, job->verified && !job->lost);
    svk_printer_close(&envelope.printer);
    return done;
}

/* Adds to the report whether OUT fits the schema. */
static bool try_against(salvage_state *state, svk_contract *schema) {
    salvage *job = &state->job;
    savekit_result reason = {0};
    svk_source save;
    if (!spool_open(&state->trial_file, job->env, job->result) ||
        !write_salvaged(state, NULL, &state->trial_file.sink, job->result) ||
        !spool_finish(&state->trial_file, &save, job->result)) {
        return false;
    }
    verdict found = judge_save(schema, &save, &reason);
    if (found == VERDICT_FITS) {
        report_note(job, "OUT fits the schema");
        return true;
    }
    (void)svk_result_end(&reason, NULL);
    report_end(job, "note: %s%s", found == VERDICT_REFUSED ? "OUT needs mending by hand: " : "",
               reason.message);
    return true;
}

/* `subject` names the file that a failure is about. */
static bool salvage_file(salvage_state *state, const invocation *call, svk_contract *schema,
                         const char **subject) {
    salvage *job = &state->job;
    const char *out = call->operands[1];
    bool piped = is_standard_stream(out);
    if (!read_version_option(call->version, &job->given_version, job->result)) {
        return false;
    }
    bool opened = input_open(&state->in, job->env, call->operands[0], job->result);
    *subject = state->in.name;
    if (!opened) {
        return false;
    }
    if (are_one_file(call->operands[0], out)) {
        return svk_fail(job->result, SAVEKIT_MISUSE,
                        "OUT is the same file, and salvage never changes IN; name another");
    }
    state->report = svk_memory_sink_make(job->env);
    state->budgeted_report = svk_budget_sink(job->env->budget, &state->report.sink);
    if (!svk_printer_open(&job->report, job->env, &state->budgeted_report.sink, job->result) ||
        !read_whole_file(state) || !recover_body(state) || !find_dangling(state) ||
        (schema && !try_against(state, schema))) {
        return false;
    }
    report_end(job, "%s", job->lost ? "the rest was recovered" : "nothing was lost");
    if (!svk_printer_drain(&job->report)) {
        return false;
    }
    *subject = piped ? NULL : out;
    if (!write_save(out, &job->header, (svk_content){write_salvaged, state}, job->result)) {
        return false;
    }
    (void)fflush(stdout);
    (void)fwrite(state->report.buffer.data, 1, state->report.buffer.size, piped ? stderr : stdout);
    mention_kept(job->result);
    return true;
}

static void close_state(salvage_state *state) {
    const svk_env *env = state->job.env;
    input_close(&state->in);
    svk_printer_close(&state->job.body);
    svk_printer_close(&state->job.report);
    svk_plan_free(&state->job.plan);
    svk_buffer_free(env, &state->job.head);
    svk_buffer_free(env, &state->bytes);
    svk_buffer_free(env, &state->report.buffer);
    svk_buffer_free(env, &state->dangling);
    spool_close(&state->body_file);
    spool_close(&state->trial_file);
}

outcome run_salvage(const invocation *call) {
    svk_contract schema = {0};
    if (call->schema && !input_read_schema(&schema, call->env, call->schema)) {
        return OUTCOME_TROUBLE;
    }
    savekit_result result = {0};
    salvage_state state = {
        .job = {.env = call->env, .result = &result, .rules = call->schema ? &schema : NULL}};
    (void)snprintf(state.job.version_key, sizeof state.job.version_key, "%s",
                   call->schema ? schema.model.plan.version_key : "version");
    const char *subject = NULL;
    bool done = salvage_file(&state, call, call->schema ? &schema : NULL, &subject);
    close_state(&state);
    svk_contract_close(&schema);
    if (!done) {
        return complain(&result, subject);
    }
    return state.job.lost ? OUTCOME_FOUND : OUTCOME_FINE;
}
