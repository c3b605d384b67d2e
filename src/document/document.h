/* A whole save, in either format, between a game's state and a stream. Nothing here knows files.
 * Failures are left in `result` as bare reasons, for svk_result_end. */
#ifndef SVK_DOCUMENT_H
#define SVK_DOCUMENT_H

#include "base/stream.h"
#include "migrate/past.h"
#include "state/new_game.h"

/* All that a kit knows about one root type. Only the game's thread may use it. */
typedef struct svk_model {
    const svk_env *env;
    const savekit_type *type;
    svk_plan plan;
    svk_steps steps; /* Has the game's version. */
    svk_past past;
    savekit_format format;
    bool compress;
    savekit_validator *validate;
    void (*after_load)(void *state, void *user);
    void *user;
    svk_env state_env; /* `env`, with the allocator that loaded states come from. */
    svk_globals globals;
    char *globals_block;             /* Holds them, at their alignment. */
    const char *area_type;           /* The name that saves know it by, or NULL for the root. */
    char kind[SAVEKIT_KIND_MAX + 1]; /* The config's, or "". */
    struct svk_model *next_area;     /* The root's first area type; for an area type, the next. */
    savekit_result refusal;          /* A failed registration, which every load repeats. */
    svk_watcher *watcher;            /* Only during the schema check. */
    svk_pool pool;
    svk_new_game new_game;
    svk_buffer binary_schema; /* Made when first wanted. */
} svk_model;

/* On failure too, the model must be closed. All zeros is closed. */
bool svk_model_open(svk_model *model, const svk_env *env, const savekit_config *config,
                    savekit_result *result);
void svk_model_close(svk_model *model);

/* The model of the area type with this name, or NULL. */
svk_model *svk_model_of_area_type(svk_model *root, const char *name);

typedef enum svk_mode {
    SVK_STRICT,
    /* For the rescue file. There are no ranges and no validator; values need no name, text may fill
     * its array, and ids and keys may repeat. What cannot be saved, such as a bad reference, is
     * left out. */
    SVK_RELAXED,
    SVK_SUMMARY /* Loading only: just the summary fields. */
} svk_mode;

/* Checks the state and writes it in the model's format. A check can fail after some bytes were
 * written; INVALID is the status that a relaxed write may get past. */
bool svk_document_save(svk_model *model, savekit_source state, svk_mode mode,
                       const svk_stamp *stamp, svk_sink *sink, savekit_result *result);

/* Reads, migrates, checks and applies, and fills in the result's report. `header` is filled in as
 * far as it was read. A relaxed load that succeeds leaves the file's refusal as the message. */
bool svk_document_load(svk_model *model, const svk_source *source, savekit_target state,
                       svk_mode mode, svk_header *header, savekit_result *result);

/* Loads a tree as a save of `version`. */
bool svk_document_import(svk_model *model, const json_t *tree, int version, savekit_target state,
                         savekit_result *result);

/* Does all that a load does but apply it, with the new game's tables as the game's. `visit` may be
 * NULL; it sees the staged state. */
typedef void svk_staged_visitor(const void *staged, void *context);
bool svk_document_rehearse(svk_model *model, const svk_source *source, svk_staged_visitor *visit,
                           void *context, savekit_result *result);

/* Whether a load into `state` would succeed. It changes nothing. Without a state, the new game's
 * tables stand in for the game's or, where there are none, references and the validator go
 * unchecked. */
bool svk_document_would_load(svk_model *model, const svk_source *source,
                             const savekit_target *state, svk_mode mode, savekit_result *result);

/* Encodes an area type's state over what an area holds, which a failure leaves as it was. */
struct svk_area;
bool svk_document_store_area(svk_model *model, savekit_source state, struct svk_area *area,
                             savekit_result *result);

/* The same for the area that is bound to a set, if there is one. `set` may be NULL. */
struct savekit_area_set;
bool svk_document_store_bound(struct savekit_area_set *set, savekit_result *result);

/* Marks a loaded state's sets of areas with a number that tells where they came from. */
void svk_document_mark_areas(const svk_model *model, const void *state, uint32_t origin);

/* Calls the game's hook, once a call that has filled a state has nothing left to do. */
void svk_document_after_load(const svk_model *model, savekit_target state);

/* The defaults, as if from an empty save. */
bool svk_document_init(svk_model *model, savekit_target state, savekit_result *result);
void svk_document_release(svk_model *model, void *state);

/* ---- Without the game's tables, and from any thread. `version_key` is the game's, or NULL if
 * unknown: a plain file whose "version" is not a whole number then has version 0. A newer file
 * format is TOO_NEW; the game's version is for the caller to judge, with svk_steps_reach. ---- */

/* Reads the header, and sees that the file is not cut short. For a file as savekit wrote it, that
 * takes two small reads. */
bool svk_document_peek(const svk_env *env, const char *version_key, const svk_source *source,
                       svk_header *header, savekit_result *result);

/* Reads the whole file for its checksums and, where JSON's does not hold, its syntax. Well-formed
 * JSON that is edited or plain passes, with `intact` false. `intact` is also set for JSON of a
 * newer format. */
bool svk_document_verify(const svk_env *env, const char *version_key, const svk_source *source,
                         svk_header *header, savekit_result *result);

/* Reads just the stamp, which is all zeros if there is none. Fails only if it cannot read. */
bool svk_document_read_stamp(const svk_env *env, const svk_source *source, svk_header *header,
                             savekit_result *result);

/* Copies a save with another stamp, verifying it on the way. JSON that was not
 * intact stays so, and a plain file gains a header. */
bool svk_document_restamp(const svk_env *env, const char *version_key, const svk_source *source,
                          const svk_stamp *stamp, svk_sink *sink, savekit_result *result);

/* ---- Snapshots, for background saves ---- */

/* Checked state that depends on nothing of the game's. All zeros is empty. Taking another into
 * the same snapshot reuses its memory, which is much faster. */
typedef struct svk_snapshot {
    svk_buffer blocks;
    savekit_format format;
    bool compress;
    int version;
    uint64_t spare_memory; /* How far the state was below limits.memory. */
} svk_snapshot;

/* On the game's thread. */
bool svk_snapshot_take(svk_model *model, savekit_source state, svk_mode mode,
                       svk_snapshot *snapshot, savekit_result *result);

typedef struct svk_progress {
    void (*report)(void *context, float fraction);
    void *context;
} svk_progress;

/* Writes what svk_document_save would have, but a bound binary area uncompressed. From any thread.
 * `progress` may be NULL. */
bool svk_snapshot_write(const svk_env *env, const svk_snapshot *snapshot, const svk_stamp *stamp,
                        svk_sink *sink, const svk_progress *progress, savekit_result *result);
void svk_snapshot_free(const svk_env *env, svk_snapshot *snapshot);

#endif
