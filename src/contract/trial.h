/* The second half of the schema check: it runs the game's own steps on samples of each release.
 *
 * A sample is a save that the release could load, but not one that a player could have made. So
 * nothing is reported that may be the fault of its values: not what the validator or a proxy
 * refuses, nor what other numbers would have got past. */
#ifndef SVK_TRIAL_H
#define SVK_TRIAL_H

#include "contract/findings.h"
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
    const svk_contract *exported;
    size_t index;
    svk_model release;
    svk_coverage coverage;   /* Of the rounds that were loaded. */
    svk_words touched;       /* The paths, as keys joined by dots, that the steps see to... */
    svk_addresses rewritten; /* ...and the release's fields that they give other values. */
    svk_findings *findings;
    svk_words *reported; /* Each problem so far, of any release... */
    svk_arena *texts;    /* ...which lie here. */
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

/* ---- trial_renames.c ---- */

/* Sees that each key and name that the release had renamed still loads as it did then, for the
 * versions from `oldest` on. */
void svk_try_renames(svk_trial *trial, int oldest);

/* ---- trial_values.c ---- */

/* What a step was given by the samples of a release. */
typedef struct svk_step_inputs {
    const svk_step *step;
    const svk_node *shape; /* Of the first; may be NULL. */
    json_t *trees;         /* An array; NULL if it never ran. */
} svk_step_inputs;

/* Finds the values that a step discards unbidden, and adds to `touched` and `rewritten`. */
void svk_try_values(svk_trial *trial, const svk_step_inputs *inputs);

/* ---- trial_places.c ---- */

/* Then, for the version before today's: finds the places that those steps have passed over. */
void svk_try_places(svk_trial *trial);

#endif
