/* What the document layer's files share. */
#ifndef SVK_JOB_H
#define SVK_JOB_H

#include "binary/blocks.h"
#include "document/document.h"
#include "migrate/upgrade.h"

/* A pass over a state of a model's type. */
typedef struct svk_job {
    svk_pass pass;
    svk_upgrade upgrade;
    svk_model *model;
} svk_job;

/* ---- model.c ---- */

void svk_job_start(svk_job *job, svk_model *model, svk_mode mode, savekit_result *result);
/* Returns `succeeded`. */
bool svk_job_end(svk_job *job, bool succeeded);

/* Checks a state that a public call was given. */
bool svk_check_state(const svk_model *model, const savekit_type *type, const void *data,
                     savekit_result *result);

/* The struct that such a state is: itself, or else the globals that it stands for, gathered. */
char *svk_root_of_state(svk_job *job, const void *data);

bool svk_run_validator(svk_job *job, const void *root);

/* Calls `visit` for each area of a state until one fails, and puts that area in the path. */
typedef bool svk_area_visitor(svk_job *job, svk_area *area, void *context);
bool svk_for_each_area(svk_job *job, const char *root, svk_area_visitor *visit, void *context);

/* ---- load.c ---- */

/* Fails with INVALID if an area from a rescue file holds values that a save refuses. */
bool svk_check_rescued_areas(svk_job *job, const void *root);

/* ---- save.c ---- */

/* Checks the state, and writes its blocks with any bound area in a form that is quick to make. */
bool svk_save_for_snapshot(svk_job *job, savekit_source state, svk_block_sink *sink);

/* ---- inspect.c ---- */

/* Reads all of a JSON save for its checksum. */
bool svk_json_is_intact(const svk_source *source, bool *intact, savekit_result *result);

/* For JSON whose checksum fails: DAMAGED if the file's date shows that nobody has written to it. */
bool svk_accept_as_edited(const svk_source *source, const svk_header *header,
                          savekit_result *result);

/* ---- streams.c ---- */

/* A sink that refuses to pass the limit on a file's size. */
typedef struct svk_limited_sink {
    svk_sink sink;
    uint64_t limit, written;
} svk_limited_sink;
svk_limited_sink svk_limit_sink(const svk_env *env, svk_sink *sink);

/* A source whose start is read once, however often it is looked at. */
typedef struct svk_peeked_source {
    svk_source source;
    bool binary;
    size_t size;
    char start[4096];
} svk_peeked_source;

/* Also refuses a source past the limit on a file's size. */
bool svk_peek_source(svk_peeked_source *peeked, const svk_env *env, const svk_source *source,
                     savekit_result *result);

#endif
