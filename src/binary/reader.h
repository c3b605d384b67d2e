/* From the binary format's blocks to a staged state. Each value is described twice: `from` is its
 * node in the file's plan, and `to` the node of the memory it goes to, which may be the same. */
#ifndef SVK_BINARY_READER_H
#define SVK_BINARY_READER_H

#include "base/budget.h"
#include "binary/batch.h"
#include "binary/match.h"

typedef struct svk_decoder {
    svk_pass *pass;
    svk_plan file;
    svk_inflow in;
    svk_lanes *low, *high; /* The last column read, with signed values extended to 32 bits. */
    svk_level *spare;
    svk_matches matches;
    svk_buffer text;
    uint64_t foreign_memory; /* What is decoded as the file has it, and not for the game. */
    bool trusted;            /* The blocks are this process's own. */

    /* See binary/costs.h. */
    svk_budget *budget; /* The pass's, or else `own_budget`. */
    svk_budget own_budget;
    const svk_source *unforeseen; /* The file of a load that has not been forecast, or NULL... */
    uint64_t trusted_cost;        /* ...and how much it may count before it is. */
    const char *refused_path;     /* Where the forecast found the file too big, or NULL. */
} svk_decoder;

/* Reads the file's schema. On failure too, the decoder must be closed. */
bool svk_decoder_open(svk_decoder *decoder, svk_pass *pass, svk_block_source *source);
void svk_decoder_close(svk_decoder *decoder);

/* Reads a batch of values into zeroed memory. */
bool svk_decode(svk_decoder *decoder, const svk_node *from, const svk_node *to,
                const svk_batch *batch);

/* Reads all that the pass wants of `file`, which the decoder's blocks come from, into its root. */
bool svk_decode_root(svk_decoder *decoder, const svk_source *file, char *root);

/* ---- For a caller that takes a long list a batch at a time ---- */

/* The lengths of `count` lists that are not spread. */
bool svk_decode_counts(svk_decoder *decoder, const svk_node *from, size_t count, svk_lanes *counts);

/* Reads values as the file has them. On failure too, they must be given to svk_decoder_drop. */
bool svk_decode_foreign(svk_decoder *decoder, const svk_node *from, size_t count,
                        svk_batch *values);
void svk_decoder_drop(svk_decoder *decoder, const svk_node *from, const svk_batch *values);

/* ---- The reader's own parts ---- */

/* A column of scalars, into `low` and, if they have 8 bytes, `high`. */
bool svk_decode_column(svk_decoder *decoder, const svk_node *from, size_t count);

/* Copies the tags that were just read. */
void svk_keep_tags(const svk_decoder *decoder, const svk_node *tag, size_t count, uint64_t *tags);

/* Values that hold no others, where svk_is_direct. `to` may be a REF whose ids are text. */
bool svk_decode_leaves(svk_decoder *decoder, const svk_node *from, const svk_node *to,
                       const svk_batch *batch);

#endif
