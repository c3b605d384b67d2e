/* What salvage does alike for both formats: the lines of its report, the version, and copying. */
#include "cli/salvage.h"

#include "base/utf8.h"
#include "cli/input.h"

#include <stdarg.h>

void report_start(salvage *job, const char *words, const path_step *path) {
    svk_print_word(&job->report, words);
    if (path) {
        path_print(path, &job->report);
    } else {
        svk_print_word(&job->report, "the save");
    }
}

void report_end(salvage *job, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    svk_print_word(&job->report, text);
    svk_print_word(&job->report, "\n");
}

void report_note(salvage *job, const char *text) {
    report_end(job, "note: %s", text);
}

void report_loss(salvage *job, const char *words, const path_step *path) {
    job->lost = true;
    svk_print_word(&job->report, "missing: ");
    report_start(job, words, path);
}

void report_missing(salvage *job, const path_step *path) {
    report_loss(job, "", path);
    svk_print_word(&job->report, "\n");
}

void report_missing_key(salvage *job, svk_text key, const path_step *object) {
    path_step step = salvage_step(key, object);
    report_missing(job, &step);
}

void report_missing_field(salvage *job, const svk_field *field, const path_step *record) {
    if (field->node->kind == SVK_EXTRAS) {
        report_loss(job, "any extras of ", record);
        svk_print_word(&job->report, "\n");
    } else {
        report_missing_key(job, field->key, record);
    }
}

path_step salvage_step(svk_text key, const path_step *outer) {
    key.length = svk_min(key.length, PATH_KEY_MAX);
    return (path_step){.kind = STEP_KEY, .key = key, .outer = outer};
}

bool salvage_settle_version(salvage *job) {
    int *version = &job->header.version;
    int of_schema = job->rules ? job->rules->model.steps.version : 0;
    if (!*version) {
        *version = job->given_version ? job->given_version : of_schema;
        if (!*version) {
            return svk_fail(job->result, SAVEKIT_DAMAGED,
                            "its version is lost or cannot be trusted; give --version N, or "
                            "--schema with the schema of the game that wrote it");
        }
        report_end(job, "note: the version is lost or cannot be trusted, so OUT has %d, from %s",
                   *version, job->given_version ? "--version" : "the schema");
    }
    if (job->given_version && job->given_version != *version) {
        return svk_fail(job->result, SAVEKIT_MISUSE, "it is of version %d, but --version says %d",
                        *version, job->given_version);
    }
    if (of_schema && of_schema != *version) {
        return svk_fail(job->result, SAVEKIT_MISUSE,
                        "it is of version %d, and the schema is for version %d", *version,
                        of_schema);
    }
    return true;
}

bool salvage_copy(salvage *job, svk_text json, bool respell) {
    job->has_values = true;
    if (!respell && svk_is_safe_to_print(json.data, json.length)) {
        svk_print_raw(&job->body, json.data, json.length);
        return !job->body.failed;
    }
    svk_source source = svk_memory_source(json.data, json.length);
    svk_scanner scanner;
    bool done = open_scanner(&scanner, job->env, &source, job->result) &&
                svk_json_copy(&scanner, &job->body);
    while (done && svk_scan_peek(&scanner) == ',') {
        scanner.at++;
        svk_print_item(&job->body);
        done = svk_json_copy(&scanner, &job->body);
    }
    svk_scanner_close(&scanner);
    return done;
}
