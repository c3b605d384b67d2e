/* What the document layer's files share. */
#ifndef SVK_WORKSPACE_H
#define SVK_WORKSPACE_H

#include "document/crossing.h"
#include "document/document.h"
#include "state/tables.h"

typedef struct svk_workspace {
    svk_pool pool;
    svk_new_game new_game;
    svk_buffer description; /* The plan as a binary schema, made when first wanted. */
} svk_workspace;

/* A pass over a game's state, with its bridge. */
typedef struct svk_job {
    svk_pass pass;
    svk_crossing crossing;
    svk_model *model;
} svk_job;

void svk_job_start(svk_job *job, svk_model *model, svk_mode mode, savekit_result *result);
/* Returns `good`. */
bool svk_job_end(svk_job *job, bool good);

/* Checks a state that a public call was given. */
bool svk_check_state(const svk_model *model, const savekit_type *type, const void *data,
                     savekit_result *result);

bool svk_run_validator(svk_job *job, const void *root);

/* Reads all of a JSON save for its checksum. */
bool svk_json_is_intact(const svk_source *source, bool *intact, savekit_result *result);

/* For JSON whose checksum fails: DAMAGED if the file's date shows that nobody has written to it. */
bool svk_accept_as_edited(const svk_source *source, const svk_header *header,
                          savekit_result *result);

/* Fails with INVALID if one of the state's areas holds values that a save refuses. */
bool svk_check_every_area(svk_job *job, const char *root, uint64_t file_size);

/* A sink that refuses to pass the limit on a file's size. */
typedef struct svk_limited_sink {
    svk_sink sink;
    uint64_t limit, written;
} svk_limited_sink;
svk_limited_sink svk_limit_sink(const svk_env *env, svk_sink *sink);

/* A source whose start is read once, however often it is looked at. */
typedef struct svk_opening {
    svk_source source;
    bool binary;
    size_t size;
    char start[4096];
} svk_opening;

/* Also refuses a source past the limit on a file's size. */
bool svk_opening_read(svk_opening *opening, const svk_env *env, const svk_source *source,
                      savekit_result *result);

#endif
