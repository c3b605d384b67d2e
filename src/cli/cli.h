/* What the commands share: their arguments, their output and the ways in which they end. */
#ifndef CLI_H
#define CLI_H

#include "base/budget.h"
#include "text/printer.h"

#include <stdio.h>

/* A buffer that holds an array of some type. */
#define ITEMS(type, buffer) ((type *)(void *)(buffer).data)
#define ITEM_COUNT(type, buffer) ((buffer).size / sizeof(type))

typedef enum outcome {
    OUTCOME_FINE,
    OUTCOME_FOUND,  /* The command did its job, and found a difference or a fault. */
    OUTCOME_TROUBLE /* It could not do its job. */
} outcome;

typedef struct invocation {
    const svk_env *env; /* Its budget is for the whole command. */
    char **operands;
    int count;
    const char *like, *schema, *id, *version, *limit_factor; /* Options, or NULL. */
} invocation;

outcome run_show(const invocation *call);
outcome run_info(const invocation *call);
outcome run_verify(const invocation *call);
outcome run_salvage(const invocation *call);
outcome run_list(const invocation *call);
outcome run_restore(const invocation *call);
outcome run_diff(const invocation *call);
outcome run_convert(const invocation *call);
outcome run_check(const invocation *call);

/* Completes a failure's message with `subject`, which may be NULL, and writes it to standard error.
 * Always TROUBLE. */
outcome complain(savekit_result *result, const char *subject);
/* Says on standard error where a save put the file that it replaced, if it kept one. */
void mention_kept(const savekit_result *result);

/* Writes text that came from outside, with control characters spelled as \xNN. */
void put_text(svk_text text);

/* "2027-01-02 10:26:33 UTC", or "unknown" for 0. */
typedef struct time_text {
    char text[40];
} time_text;
time_text spell_time(int64_t milliseconds);

/* Whether a file's name is "-", for standard input or output. It may be NULL. */
bool is_standard_stream(const char *path);

svk_sink stream_sink(FILE *stream);

/* ---- From the system: one file for each ---- */

/* Makes the standard streams carry bytes unchanged, and the arguments UTF-8. */
bool console_start(int *count, char ***arguments);
bool console_is_terminal(FILE *stream);
bool console_seek(FILE *stream, uint64_t offset);

#endif
