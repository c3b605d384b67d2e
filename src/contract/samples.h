/* Samples: saves that are made up from a release's plan, with every field, list and map filled.
 *
 * One save cannot always hold every name and variant in every place, so samples come in rounds that
 * together do. The same release and recipe always give the same sample. */
#ifndef SVK_SAMPLES_H
#define SVK_SAMPLES_H

#include "contract/contract.h"
#include "value/value.h"

/* Which numbers a sample has. Its ids, names and shape are the same for each. */
typedef enum svk_numbers {
    SVK_DISTINCT_NUMBERS, /* Small ones, which differ as far as their ranges allow. */
    SVK_SMALL_NUMBERS,    /* The nearest to 1, which is safe to divide by. Text is its default. */
    SVK_LARGE_NUMBERS,    /* The top of a stated range, and else distinct ones. */
    SVK_HIGHEST_NUMBERS,  /* The top of a stated range, and else small ones. */
    SVK_LOWEST_NUMBERS    /* The same with the bottom, if that is negative. */
} svk_numbers;

enum { SVK_LONGEST_FOCUS = 4096 };

/* One place (places.h) in which a sample differs from the usual. */
typedef struct svk_focus {
    const char *path;
    /* The number, text or list there that gets `number` or `length`. With NULL, all that lies
     * within the place gets other values, but for ids, tags and references. */
    const svk_node *node;
    svk_scalar number;
    size_t length; /* At most SVK_LONGEST_FOCUS. */
} svk_focus;

typedef struct svk_recipe {
    int version; /* The one that the save says it has. */
    size_t round;
    svk_numbers numbers;
    bool is_full; /* Text and lists are as long as their capacities, where those are modest. */
    const svk_focus *focus; /* May be NULL. */
} svk_recipe;

/* What making a sample has shown of the plan. Start with zeros, and pass it to each round. */
typedef struct svk_coverage {
    size_t rounds; /* How many show every name and variant, and two values in each place. */
    size_t values; /* How many have been made. */
    bool cut; /* Some list was left empty, or an optional null, for its size or for want of ids. */
} svk_coverage;

/* ---- sample_values.c ---- */

/* The save's root, without its version. It lies in the arena and the plan. False without memory. */
bool svk_sample_value(const svk_plan *plan, svk_recipe recipe, svk_coverage *coverage,
                      svk_arena *arena, svk_value *root);

/* The end of a number's range that `numbers` asks for. False if it asks for none, or if that end is
 * only its type's. */
bool svk_stated_end(const svk_node *node, svk_numbers numbers, svk_scalar *end);

/* ---- samples.c. On success the caller frees `save`, after whose last byte there is a NUL. ---- */

/* The file that the release would have written. */
bool svk_sample_file(const svk_model *release, svk_recipe recipe, savekit_format format,
                     svk_coverage *coverage, svk_buffer *save, savekit_result *result);

/* The first round for any version of the save that the contract describes; else EMPTY. */
bool svk_sample_of_version(const svk_contract *contract, int version, savekit_format format,
                           svk_buffer *save, savekit_result *result);

#endif
