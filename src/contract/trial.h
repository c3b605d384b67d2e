/* The second half of the schema check: it runs the game's own steps on samples of each release.
 *
 * A sample is a save that the release could load, but not one that a player could have made. So
 * nothing is reported that may be the fault of its values: not what the validator or a proxy
 * refuses, nor what other numbers would have got past, unless the release itself stated the limit.
 */
#ifndef SVK_TRIAL_H
#define SVK_TRIAL_H

#include "contract/findings.h"
#include "contract/places.h"
#include "contract/samples.h"
#include "state/watcher.h"

/* `today` is the kit's contract. False if the check could not be finished, with the reason as the
 * findings' result. */
bool svk_try_releases(savekit *kit, const svk_contract *exported, svk_contract *today,
                      svk_findings *findings);

/* ---- Between the parts of the trial ---- */

/* The trial of one release of the save, or of an area type. */
typedef struct svk_trial {
    svk_model *model;       /* The game's. */
    const char *area_type;  /* As the contracts know it. */
    const svk_model *today; /* The game's, as it would be exported. */
    svk_past today_past;
    const svk_contract *exported;
    svk_model shipped; /* The last release. */
    size_t index;      /* The release's, in `exported`. */
    svk_model release;
    svk_coverage coverage;   /* Of the rounds that were loaded. */
    svk_words touched;       /* Paths, as keys joined by dots, that a tree step reads or changes. */
    svk_addresses rewritten; /* The release's svk_fields that one gives other values, anywhere. */
    bool excuses_proxies;    /* No typed step could be given an object that a proxy did not make. */

    /* Gathered over all the releases. */
    svk_buffer extras;    /* What trial_extras.c has noted. */
    svk_words set_keys;   /* Keys under which a tree step leaves a value of its own making... */
    svk_words moved_keys; /* ...or one that it gave to savekit_move. */

    svk_findings *findings;
    svk_words *reported; /* The message of each problem so far, of any release. */
    svk_arena *texts;    /* Holds the texts of the sets of words. */
    bool failed;         /* For want of memory. */
} svk_trial;

/* ---- trial_loads.c ---- */

/* Reports a problem unless it has been. `path` may be "". */
void svk_trial_report(svk_trial *trial, int weight, const char *path, const char *format, ...)
    SAVEKIT_PRINTF_(4, 5);

typedef enum svk_sample_fate {
    SVK_SAMPLE_LOADS,
    SVK_SAMPLE_REFUSED,
    SVK_SAMPLE_UNFIT /* It proves nothing: it is past a limit, say, or a proxy refuses it. */
} svk_sample_fate;

/* One load of one sample. The caller sets the first part, and frees `state`. */
typedef struct svk_sample_load {
    const svk_model *release;
    svk_recipe recipe;
    savekit_format format;
    svk_watcher *watcher;
    bool wants_state;

    svk_coverage coverage;
    savekit_result result; /* Why it was refused, as a bare reason. */
    svk_buffer state;      /* Bytes that are the same whenever the loaded state is. */
} svk_sample_load;

svk_sample_fate svk_load_sample(svk_trial *trial, svk_sample_load *load);

/* For two loads that wanted their states. */
bool svk_same_state(const svk_sample_load *a, const svk_sample_load *b);
/* Whether both load, and to different states, while `usual` gives the same one each time. */
bool svk_states_differ(svk_trial *trial, svk_sample_load usual, svk_sample_load other);

/* How many rounds to load for an experiment that is repeated for many places. */
size_t svk_rounds_to_search(const svk_trial *trial);

/* The root that a model's steps lay out, in `past`, for a version; or NULL if they cannot. */
const svk_node *svk_root_at(svk_trial *trial, const svk_model *model, svk_past *past, int version);

/* ---- trial_renames.c ---- */

/* Sees that each key and name that the release had renamed still loads as it did then, for the
 * versions from `oldest` on. */
void svk_try_renames(svk_trial *trial, int oldest);

/* ---- trial_tree_steps.c and trial_typed_steps.c ---- */

/* What a step was given by the samples of a release. */
typedef struct svk_step_inputs {
    const svk_step *step;
    const svk_node *shape; /* Of the first; may be NULL. */
    json_t *trees;         /* An array; NULL if it never ran. */
} svk_step_inputs;

/* These report the values that a step discards although nobody said to drop them. The first also
 * adds to the trial's `touched`, `rewritten`, `set_keys` and `moved_keys`. */
void svk_try_tree_step(svk_trial *trial, const svk_step_inputs *inputs);
void svk_try_typed_step(svk_trial *trial, const svk_step_inputs *inputs);

/* ---- trial_places.c ---- */

/* Reports the changed fields that the tree steps have passed over. Only for the version before
 * today's, and after svk_try_tree_step. */
void svk_try_places(svk_trial *trial);

/* ---- trial_limits.c ---- */

/* Reports the numbers, texts and lists that no longer load at the release's limits. */
void svk_try_limits(svk_trial *trial);

/* ---- trial_defaults.c ---- */

/* Reports the release's defaults that its tree steps overlook in the saves of older releases. */
void svk_try_defaults(svk_trial *trial);

/* ---- trial_extras.c. The first is for each release, and the second for after the last. ---- */

void svk_note_stray_extras(svk_trial *trial);
void svk_report_stray_extras(svk_trial *trial);

/* ---- trial_shipped_steps.c ---- */

/* Reports how the steps from a version differ from those that shipped. The trial's release is of
 * that version or, if that was never exported, of a later one. */
void svk_try_shipped_steps(svk_trial *trial, int from);

#endif
