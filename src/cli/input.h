/* Files named on the command line, and saves of either format as JSON text. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "cli/cli.h"
#include "document/convert.h"
#include "document/document.h"
#include "slot/paths.h"

/* All zeros is closed. It must stay where it is while open. */
typedef struct input {
    const svk_env *env;
    const char *name; /* For messages. */
    svk_source bytes;
    svk_header header; /* After input_open_save. */
    svk_plan plan;     /* Likewise, if the save is binary. */
    svk_source json;   /* After input_as_json. */

    svk_path_reader file;
    bool file_is_open;
    FILE *piped, *converted; /* Temporary files. */
} input;

/* The path "-" is standard input. On failure too, an input must be closed. */
bool input_open(input *in, const svk_env *env, const char *path, savekit_result *result);
bool input_open_save(input *in, const svk_env *env, const char *path, savekit_result *result);
void input_close(input *in);

bool input_as_json(input *in, savekit_result *result);

/* False only if it is known to have none. */
bool input_may_have_areas(const input *in);

/* The description in an exported schema; or NULL, after a complaint. */
json_t *input_read_schema(const svk_env *env, const char *path);

/* A temporary file that is written once, through `sink`, and then read at any offset. */
typedef struct spool {
    svk_sink sink;
    svk_sink stream;
    uint64_t size, limit;
} spool;

/* The caller closes `*file`, unless it is NULL. */
bool spool_start(spool *self, const svk_env *env, FILE **file, savekit_result *result);
bool spool_finish(const spool *self, svk_source *source, savekit_result *result);

#endif
