/* The schema check: it compares the plans of two contracts, and judges each change by what it does
 * to existing saves. Which field a key means, which name is which, and what a lacking field gets
 * are asked of schema/match.h, as a load asks them. */
#ifndef SVK_CHANGES_H
#define SVK_CHANGES_H

#include "contract/contract.h"
#include "contract/findings.h"

/* False without memory, which is then the findings' result. */
bool svk_compare_contracts(const svk_contract *before, svk_contract *after, svk_findings *findings);

/* ---- Between the parts of the comparison ---- */

/* The path to a value, from its last step; NULL is the root. With no keys, a step is to any
 * element. */
typedef struct svk_change_path {
    const struct svk_change_path *outer;
    const char *key_before, *key_after;
    const svk_node *record; /* The new one that has the key; may be NULL. */
} svk_change_path;

/* What is known of a record's ids. */
typedef struct svk_id_history {
    const svk_node *partner; /* The first record in the other plan that it was paired with. */
    bool linked;             /* It is an old record, and references still point at it. */
} svk_id_history;

/* The plans are walked twice. The first walk reports nothing, and only fills in the histories. */
typedef struct svk_comparison {
    const svk_env *env;
    const svk_model *before, *after;
    svk_findings *findings;            /* NULL during the first walk. */
    svk_id_history *old_ids, *new_ids; /* By a record's identity. */
    bool has_older_saves; /* Saves older than `before` load too, and may lack any key. */
    bool failed;          /* For want of memory. */
    svk_words pairs;      /* The members of all sets: see svk_is_new_pair. */
    size_t set_count;
    size_t compared; /* The set of the types that this walk has compared. */
    svk_arena arena;
} svk_comparison;

/* A change that needs a step with code, or else the `remedy`... */
void svk_breaking(svk_comparison *c, const svk_change_path *path, const char *remedy,
                  const char *format, ...) SAVEKIT_PRINTF_(4, 5);
/* ...and one that needs only a new version. */
#define svk_harmless(c, path, ...) svk_breaking(c, path, NULL, __VA_ARGS__)

/* Adds a pair, either of which may be NULL, to a set. False if it was there. `++c->set_count` is an
 * empty set. */
bool svk_is_new_pair(svk_comparison *c, size_t set, const void *a, const void *b);
/* Whether two types need comparing here. */
bool svk_needs_comparing(svk_comparison *c, const svk_change_path *path, const void *before,
                         const void *after);

/* False if the two are of such different kinds that nothing more can be said about them. */
bool svk_compare_values(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                        const svk_node *after);
/* `first` is 1 for a map's entries, whose keys the caller compares. */
void svk_compare_records(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                         const svk_node *after, size_t first);
/* Notes that an old record's ids are now the new one's. */
void svk_pair_ids(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                  const svk_node *after);
/* For two fields whose values could be compared. */
void svk_compare_defaults(svk_comparison *c, const svk_change_path *path, const svk_field *before,
                          const svk_field *after);

/* Whether a record's id is the number that each save gives it. An old save may lack that. */
bool svk_has_number(const svk_node *record);
/* Why a save cannot leave out a value or a field, as in "is required"; or NULL. */
const char *svk_obstacle_to_default(const svk_node *node);
const char *svk_obstacle_to_absence(const svk_node *record, size_t field);
/* Whether it is a game's table, and some field of its rows has `links_out`. */
bool svk_rows_link_out(const svk_node *table);

/* The current name that this text means to an enum or a flag set; NULL if none, or no such node. */
const svk_name *svk_current_name(const svk_env *env, const svk_node *node, svk_text text);

/* Whether a <= b, for numbers of any two nodes. A real counts as its shortest decimal. */
bool svk_number_at_most(const svk_node *a, svk_scalar value_a, const svk_node *b,
                        svk_scalar value_b);

/* ---- compare_past.c: what the steps say ---- */

int svk_oldest_version(const svk_steps *steps);
/* Whether all the steps between two versions are NULL ones. */
bool svk_are_null_steps(const svk_steps *steps, int from, int to);
/* The path or the type that a step with code is for; "" for the whole save. */
const char *svk_step_subject(const svk_step *step);
/* The name that a move takes away, or the last key of its old path. */
svk_text svk_moved_word(const svk_step *step);
/* Whether a move from before this version takes such a key or name away. */
bool svk_is_declared_before(const svk_steps *steps, int version, svk_text word);

/* The model's root as it was at a version, with no UPGRADE nodes. It lies in `past`, which starts
 * empty and must be freed. NULL on failure. */
const svk_node *svk_root_to_compare(svk_past *past, const svk_model *model, int version,
                                    savekit_result *result);
/* Whether a new step with code gets this value, which may be NULL... */
bool svk_is_given_to_code(const svk_node *node);
/* ...or gets the value at this path, once a move has taken it elsewhere. */
bool svk_is_moved_to_code(const svk_env *env, const svk_change_path *path);
/* What the moves make of an enum's name. `data` is NULL for a flag that they drop. */
svk_text svk_name_after_moves(const svk_node *node, svk_text name);

#endif
