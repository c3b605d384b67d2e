/* What reading a binary save carries along: the file's own plan, its stream, and what it has cost.
 *
 * Values that go straight into the game's memory cost no work (base/budget.h): limits.memory bounds
 * those, on a save as on a load. Work is counted once for a batch, never for each value. */
#ifndef SVK_DECODER_H
#define SVK_DECODER_H

#include "base/budget.h"
#include "binary/batch.h"
#include "binary/pairing.h"

enum {
    SVK_VISIT_COST = 256, /* Starting on a batch that the game does not want, however small. */
    SVK_MEMORY_BYTES_PER_UNIT = 8
};

/* It must stay where it is while open. */
typedef struct svk_decoder {
    svk_pass *pass;
    svk_plan file;
    svk_inflow in;
    svk_lanes *low, *high; /* The last column read, with signed values extended to 32 bits. */
    svk_batch_work work;
    svk_pairings pairings;
    svk_buffer text;
    svk_arena values; /* For the one that is being converted. */
    bool trusted;     /* The blocks are this process's own. */

    uint64_t foreign_memory; /* What is decoded as the file has it, and not for the game. */
    svk_budget *budget;      /* The pass's, or else `own_budget`. */
    svk_budget own_budget;
    const svk_source *unforeseen; /* The file of a load that has not been forecast, or NULL... */
    uint64_t trusted_cost;        /* ...and how much it may count before it is. */
    const char *refused_path;     /* Where the forecast found the file too big, or NULL. */
} svk_decoder;

/* Reads the file's schema. On failure too, the decoder must be closed. */
bool svk_decoder_open(svk_decoder *decoder, svk_pass *pass, svk_block_source *source);
void svk_decoder_close(svk_decoder *decoder);

/* ---- Columns ---- */

/* A column of scalars, into `low` and, if they have 8 bytes, `high`. */
bool svk_decode_column(svk_decoder *decoder, const svk_node *from, size_t count);

SVK_INLINE uint64_t svk_wide_value(const svk_decoder *decoder, size_t row) {
    return decoder->low->values[row] | (uint64_t)decoder->high->values[row] << 32;
}

/* Copies the tags that were just read. */
void svk_keep_tags(const svk_decoder *decoder, const svk_node *tag, size_t count, uint64_t *tags);

/* The lengths of `count` lists that are not short arrays. */
bool svk_decode_counts(svk_decoder *decoder, const svk_node *from, size_t count, svk_lanes *counts);

/* ---- Costs. These fail with TOO_BIG. ---- */

bool svk_spend(svk_decoder *decoder, uint64_t work);
bool svk_charge_foreign(svk_decoder *decoder, uint64_t size);

/* A reference's id is kept until the end of the load, but is no part of the state's memory. */
bool svk_charge_long_ids(svk_decoder *decoder, size_t count, uint64_t size);

/* The search for those of `count` records that have a field, for which the game has `wanted`. */
uint64_t svk_field_cost(const svk_field *saved, const svk_field *wanted, size_t count);

#endif
