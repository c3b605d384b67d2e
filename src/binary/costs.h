/* What decoding costs as it happens, in the units of base/budget.h. Values that go straight into
 * the game's memory cost nothing here: limits.memory bounds those, on a save as on a load. A small
 * load is never forecast (binary/forecast.h); one that turns out costly is, once, before it goes
 * on.
 *
 * All of these fail with TOO_BIG, and are called once for a batch, never for each value. */
#ifndef SVK_COSTS_H
#define SVK_COSTS_H

#include "binary/reader.h"

enum {
    SVK_VISIT_COST = 256, /* Starting on a batch that the game does not want, however small. */
    SVK_MEMORY_BYTES_PER_UNIT = 8
};

bool svk_spend(svk_decoder *decoder, uint64_t work);

/* Where many saves share a budget, as a file's areas do, each has limits.memory to itself. So
 * these count what a decoder costs to open, and at its end the memory that it filled. */
bool svk_spend_on_opening(svk_decoder *decoder, uint64_t schema_size);
void svk_spend_on_memory(svk_decoder *decoder);

/* After a batch was converted into `to` and dropped: what it added to `foreign_memory`, which was
 * `before`, stops counting as memory and counts as work. */
bool svk_give_back_memory(svk_decoder *decoder, const svk_node *to, uint64_t before);

/* The search for those of `count` records that have a field. The game has `wanted` for it, or NULL.
 */
uint64_t svk_field_cost(const svk_field *saved, const svk_field *wanted, size_t count);

/* A reference's id is kept until the end of the load, but is no part of the state's memory. */
bool svk_charge_long_ids(svk_decoder *decoder, size_t count, uint64_t size);

/* Forecasts the load, unless that has been done. */
bool svk_look_ahead(svk_decoder *decoder);

/* The same, if the load has counted much for the size of its file, or would with `more` bytes. */
SVK_INLINE bool svk_watch_costs(svk_decoder *decoder, uint64_t more) {
    uint64_t counted = decoder->pass->memory + decoder->foreign_memory + decoder->budget->spent;
    return (more <= decoder->trusted_cost && counted <= decoder->trusted_cost - more) ||
           svk_look_ahead(decoder);
}

#endif
