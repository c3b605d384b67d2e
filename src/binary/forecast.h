/* Going through a binary save's columns without loading them, which is far faster than a load and
 * needs no memory. It tells what a load would cost, so that a file which is past a limit is refused
 * before the work is done. Costs are in the units of base/budget.h.
 *
 * A forecast never counts more memory than the load would, so it refuses nothing that fits. Damage
 * only ends it: the load finds the same damage, and knows better where it is. */
#ifndef SVK_FORECAST_H
#define SVK_FORECAST_H

#include "binary/decoder.h"

typedef enum svk_destination {
    SVK_FOR_STATE,  /* A load into the pass's plan. */
    SVK_FOR_CHECKS, /* Decoded as the file has it, and dropped. */
    SVK_FOR_JSON
} svk_destination;

/* Adds the file's work to the budget, and fails with TOO_BIG if that or its memory is past a limit.
 * Of `like`, only the settings are read. */
bool svk_forecast(const svk_pass *like, const svk_source *file, svk_destination destination,
                  svk_budget *budget, savekit_result *result);
bool svk_forecast_blocks(const svk_pass *like, svk_block_source *blocks,
                         svk_destination destination, svk_budget *budget, savekit_result *result);

/* Forecasts the load that is under way, unless that has been done. A small load never is. */
bool svk_look_ahead(svk_decoder *decoder);

/* The same, if the load has counted much for the size of its file, or would with `more` bytes. */
SVK_INLINE bool svk_watch_costs(svk_decoder *decoder, uint64_t more) {
    uint64_t counted = decoder->pass->memory + decoder->foreign_memory + decoder->budget->spent;
    return (more <= decoder->trusted_cost && counted <= decoder->trusted_cost - more) ||
           svk_look_ahead(decoder);
}

/* Passes over `count` values that nobody wants, at most SVK_ROWS. */
bool svk_skip_values(svk_decoder *decoder, const svk_node *from, size_t count);

#endif
