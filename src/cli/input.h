/* Files named on the command line, and saves of either format as JSON text. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "cli/cli.h"
#include "contract/contract.h"
#include "document/convert.h"
#include "document/document.h"
#include "slot/paths.h"

/* A temporary file that is written once, through `sink`, and then read at any offset. All zeros is
 * closed. */
typedef struct spool {
    svk_sink sink; /* Its context is the FILE. */
    uint64_t size, limit;
} spool;

bool spool_open(spool *self, const svk_env *env, savekit_result *result);
bool spool_finish(const spool *self, svk_source *source, savekit_result *result);
void spool_close(spool *self);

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
    spool piped, converted;
} input;

/* The path "-" is standard input. On failure too, an input must be closed. */
bool input_open(input *in, const svk_env *env, const char *path, savekit_result *result);
bool input_open_save(input *in, const svk_env *env, const char *path, savekit_result *result);
void input_close(input *in);

bool input_as_json(input *in, savekit_result *result);

/* False only if it is known to have none. */
bool input_may_have_areas(const input *in);

/* Opens the contract in an exported schema. On failure it has complained, and is closed. */
bool input_read_schema(svk_contract *schema, const svk_env *env, const char *path);

/* Writes to standard output, or else as svk_write_path does. */
bool write_save(const char *path, const svk_header *source, svk_content content,
                savekit_result *result);

/* Opens a scanner on a whole save, which may nest as deeply as its areas make it. On failure too,
 * the scanner must be closed. */
bool open_scanner(svk_scanner *scanner, const svk_env *env, const svk_source *json,
                  savekit_result *result);

/* Moves a scanner that has a source, forwards or back. Its depth stays as it is. */
void scanner_seek(svk_scanner *scanner, uint64_t offset);

#endif
