/* savekit salvage IN OUT [--schema FILE] [--version N] */
#include "cli/salvage.h"

#include "cli/input.h"
#include "cli/judge.h"
#include "json/envelope.h"

#include <limits.h>
#include <stdlib.h>

typedef struct stretch {
    uint64_t start, end;
} stretch;

typedef struct salvage_run {
    salvage job;
    input in;
    svk_buffer bytes;
    svk_memory_sink report;
    svk_budgeted_sink budgeted_report;
    svk_source body;     /* One JSON object, of the game's members. */
    svk_buffer dangling; /* stretch: the references in the body that become null. */
    spool body_file, trial_file;
} salvage_run;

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
    if (strcmp(in, "-") == 0 || strcmp(out, "-") == 0 || files.inspect(&files, in, &first).kind ||
        files.inspect(&files, out, &second).kind) {
        return false;
    }
    return first.id == second.id && first.size == second.size && first.modified == second.modified;
}

static bool read_whole_file(salvage_run *run) {
    salvage *job = &run->job;
    const svk_source *source = &run->in.bytes;
    if (source->size > job->env->limits.file_size || source->size > job->env->limits.memory ||
        source->size > SIZE_MAX / 2) {
        return svk_fail(job->result, SAVEKIT_TOO_BIG,
                        "the file is larger than limits.file_size or limits.memory");
    }
    size_t size = (size_t)source->size;
    if (!svk_buffer_reserve(job->env, &run->bytes, size + SVK_SCAN_PADDING)) {
        return svk_no_memory(job->result);
    }
    memset(run->bytes.data + size, 0, SVK_SCAN_PADDING);
    job->file = (svk_text){run->bytes.data, size};
    return !size || source->read(source, 0, run->bytes.data, size, job->result);
}

static bool recover_body(salvage_run *run) {
    salvage *job = &run->job;
    svk_budgeted_sink budgeted = svk_budget_sink(job->env->budget, &run->body_file.sink);
    if (!spool_open(&run->body_file, job->env, job->result) ||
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
    return svk_printer_drain(&job->body) && spool_finish(&run->body_file, &run->body, job->result);
}

static bool note_dangling(void *context, const path_step *path, uint64_t start, uint64_t end) {
    salvage_run *run = context;
    stretch reference = {start, end};
    report_loss(&run->job, "the target of ", path);
    report_end(&run->job, ", which is now null");
    return svk_buffer_append(run->job.env, &run->dangling, &reference, sizeof reference) ||
           svk_no_memory(run->job.result);
}

/* A load refuses a reference to a record that was lost. */
static bool find_dangling(salvage_run *run) {
    salvage *job = &run->job;
    if (!job->lost) {
        return true;
    }
    if (!job->rules) {
        report_note(job, "the game refuses a save that lacks a required key, part of an array or "
                         "the target of a reference; --schema finds those");
        return true;
    }
    return references_follow(job->rules, &run->body, note_dangling, run, job->result);
}

static bool copy_stretch(const svk_source *from, stretch part, svk_printer *printer) {
    char chunk[16 * 1024];
    while (part.start < part.end) {
        uint64_t left = part.end - part.start;
        size_t size = left < sizeof chunk ? (size_t)left : sizeof chunk;
        if (!from->read(from, part.start, chunk, size, printer->result)) {
            return false;
        }
        svk_print_raw(printer, chunk, size);
        part.start += size;
    }
    return !printer->failed;
}

/* The body without its "{" and its "\n}". */
static bool copy_body_members(const salvage_run *run, svk_printer *printer) {
    const stretch *dangling = (const stretch *)(const void *)run->dangling.data;
    uint64_t start = 1;
    if (run->body.size == strlen("{}")) {
        return true;
    }
    svk_print_raw(printer, ",", 1);
    for (size_t i = 0; i < run->dangling.size / sizeof *dangling; i++) {
        if (!copy_stretch(&run->body, (stretch){start, dangling[i].start}, printer)) {
            return false;
        }
        svk_print_raw(printer, "null", 4);
        start = dangling[i].end;
    }
    return copy_stretch(&run->body, (stretch){start, run->body.size - 2}, printer);
}

static bool write_salvaged(void *context, const svk_stamp *stamp, svk_sink *sink,
                           savekit_result *result) {
    const salvage_run *run = context;
    const salvage *job = &run->job;
    svk_header header = {.format = SAVEKIT_JSON,
                         .version = job->header.version,
                         .stamp = stamp ? *stamp : job->header.stamp};
    svk_source head = svk_memory_source(job->head.data, job->head.size);
    svk_places places = {.save = &head};
    if (!job->head.size) {
        places = (svk_places){.plan = job->rules ? &job->rules->model.plan : NULL};
    }
    svk_envelope envelope;
    bool done =
        svk_envelope_start(&envelope, job->env, &header, job->version_key, places, sink, result) &&
        copy_body_members(run, &envelope.printer) &&
        svk_envelope_end(&envelope, job->verified && !job->lost);
    svk_printer_close(&envelope.printer);
    return done;
}

/* Adds to the report whether OUT fits the schema. */
static bool try_against(salvage_run *run, judge *schema) {
    salvage *job = &run->job;
    savekit_result reason = {0};
    svk_source save;
    if (!spool_open(&run->trial_file, job->env, job->result) ||
        !write_salvaged(run, NULL, &run->trial_file.sink, job->result) ||
        !spool_finish(&run->trial_file, &save, job->result)) {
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
static bool salvage_file(salvage_run *run, const invocation *call, judge *schema,
                         const char **subject) {
    salvage *job = &run->job;
    const char *out = call->operands[1];
    bool piped = strcmp(out, "-") == 0;
    if (!read_version_option(call->version, &job->given_version, job->result)) {
        return false;
    }
    bool opened = input_open(&run->in, job->env, call->operands[0], job->result);
    *subject = run->in.name;
    if (!opened) {
        return false;
    }
    if (are_one_file(call->operands[0], out)) {
        return svk_fail(job->result, SAVEKIT_MISUSE,
                        "OUT is the same file, and salvage never changes IN; name another");
    }
    run->report = svk_memory_sink_make(job->env);
    run->budgeted_report = svk_budget_sink(job->env->budget, &run->report.sink);
    if (!svk_printer_open(&job->report, job->env, &run->budgeted_report.sink, job->result) ||
        !read_whole_file(run) || !recover_body(run) || !find_dangling(run) ||
        (schema && !try_against(run, schema))) {
        return false;
    }
    report_end(job, "%s", job->lost ? "the rest was recovered" : "nothing was lost");
    if (!svk_printer_drain(&job->report)) {
        return false;
    }
    svk_sink output = stream_sink(stdout);
    *subject = piped ? NULL : out;
    if (!(piped ? write_salvaged(run, NULL, &output, job->result)
                : svk_write_path(out, &job->header, (svk_content){write_salvaged, run},
                                 job->result))) {
        return false;
    }
    (void)fflush(stdout);
    (void)fwrite(run->report.buffer.data, 1, run->report.buffer.size, piped ? stderr : stdout);
    mention_kept(job->result);
    return true;
}

static void close_run(salvage_run *run) {
    const svk_env *env = run->job.env;
    input_close(&run->in);
    svk_printer_close(&run->job.body);
    svk_printer_close(&run->job.report);
    svk_buffer_free(env, &run->job.head);
    svk_buffer_free(env, &run->bytes);
    svk_buffer_free(env, &run->report.buffer);
    svk_buffer_free(env, &run->dangling);
    spool_close(&run->body_file);
    spool_close(&run->trial_file);
}

outcome run_salvage(const invocation *call) {
    judge schema = {0};
    if (call->schema && !judge_open(&schema, call->env, call->schema)) {
        return OUTCOME_TROUBLE;
    }
    savekit_result result = {0};
    salvage_run run = {.job = {.env = call->env,
                               .result = &result,
                               .rules = call->schema ? &schema.save : NULL,
                               .body.env = call->env,
                               .report.env = call->env}};
    (void)snprintf(run.job.version_key, sizeof run.job.version_key, "%s",
                   call->schema ? schema.save.model.plan.version_key : "version");
    const char *subject = NULL;
    bool done = salvage_file(&run, call, call->schema ? &schema : NULL, &subject);
    close_run(&run);
    judge_close(&schema);
    if (!done) {
        return complain(&result, subject);
    }
    return run.job.lost ? OUTCOME_FOUND : OUTCOME_FINE;
}
