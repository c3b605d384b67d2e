/* A probe: experiments that show which of the values given to a step have any effect.
 *
 * The check cannot see into code. So it lists the values in the trees that a step was given, and
 * groups them by place, such as `bag[].weight`. It then runs the step again on copies of the trees,
 * with another value in one place. If the outcome never changes, nothing that was in that place
 * reaches the new save. */
#ifndef SVK_PROBE_H
#define SVK_PROBE_H

#include "contract/trial.h"
#include "migrate/shapes.h"

/* Where values stand: one key of a struct, or all the elements of a list or a map. */
typedef struct svk_probe_place {
    struct svk_probe_place *outer, *inner, *next;
    svk_text key;           /* `data` is NULL for elements. */
    const svk_node *record; /* The struct that has the key, or NULL if unknown. */

    /* The probe's user fills these in. */
    bool is_suspect;   /* The step may have discarded a value here. */
    bool is_touched;   /* The step changed, read or removed a value here. */
    bool is_rewritten; /* The step left a different value under this key. */
} svk_probe_place;

/* One value of a tree. The entries of its members or elements come right after it. */
typedef struct svk_probe_entry {
    json_t *value;
    svk_probe_place *place;
    size_t end;   /* The position after the last entry that is within this one. */
    json_t *copy; /* A reference to the copy of this value that svk_probe_run gave the step. */
} svk_probe_entry;

typedef struct svk_probed_tree {
    size_t first;    /* The position of its root's entry. */
    json_t *outcome; /* What the step makes of it; NULL if the step refuses it. */
} svk_probed_tree;

/* A failure to allocate sets `trial->failed`. */
typedef struct svk_step_probe {
    svk_watcher watcher; /* Of each run of the step. It is first, so a hook can find the probe. */
    svk_trial *trial;
    const svk_env *env;
    const svk_step *step;
    const svk_node *given_shape; /* As svk_step_inputs' `shape`. */
    svk_arena arena;
    svk_buffer entries; /* svk_probe_entry */
    svk_probed_tree *trees;
    size_t tree_count;
    svk_probe_place root;
} svk_step_probe;

SVK_INLINE svk_probe_entry *svk_probe_entry_at(const svk_step_probe *p, size_t position) {
    return (svk_probe_entry *)(void *)p->entries.data + position;
}

/* Lists the values of the inputs, which must outlive the probe. It must always be closed. */
void svk_probe_open(svk_step_probe *p, svk_trial *trial, const svk_step_inputs *inputs);
void svk_probe_close(svk_step_probe *p);

/* Runs the step on an exact copy of a tree, and sets its `outcome` and its entries' `copy`. */
void svk_probe_run(svk_step_probe *p, svk_probed_tree *tree);

typedef enum svk_probe_verdict {
    SVK_PROBE_UNTRIED,   /* No other value could be put there. */
    SVK_PROBE_NO_EFFECT, /* Every other value gave the same outcome. */
    SVK_PROBE_MATTERS
} svk_probe_verdict;

/* Tries other values in a place. Each tree must have had its svk_probe_run. */
svk_probe_verdict svk_probe_judge(svk_step_probe *p, const svk_probe_place *place);

typedef struct svk_place_text {
    char text[200];
} svk_place_text;

/* Spells a place into `path`, starting from the step's own path or type, and returns the text. */
const char *svk_probe_path(svk_place_text *path, const svk_step_probe *p,
                           const svk_probe_place *place);

#endif
