/* From the binary format's blocks to JSON, a batch at a time, by the file's own schema. */
#ifndef SVK_TRANSCODE_H
#define SVK_TRANSCODE_H

#include "binary/forecast.h"
#include "document/convert.h"
#include "document/crossing.h"

/* A decoder with no game behind it. */
typedef struct svk_viewer {
    svk_pass pass;
    svk_crossing crossing;
    svk_decoder decoder;
} svk_viewer;

/* On failure too, the viewer must be closed. Closing returns `good`. */
bool svk_viewer_open(svk_viewer *viewer, const svk_env *env, svk_block_source *blocks,
                     savekit_result *result);
bool svk_viewer_close(svk_viewer *viewer, bool good);

/* `spare_memory` is given for a snapshot, whose state has passed every check and limit. It is how
 * far that was below limits.memory, which bounds what its drafts of areas may grow by. */
bool svk_transcode(const svk_env *env, svk_block_source *blocks, const svk_header *header,
                   uint64_t *spare_memory, svk_sink *sink, savekit_result *result);

/* Refuses at once a save that would be past a limit. */
bool svk_foresee_transcode(const svk_env *env, const svk_source *binary,
                           svk_destination destination, savekit_result *result);

/* Decodes every value, telling any `report` how many bytes each root field took. */
bool svk_measure(const svk_env *env, svk_block_source *blocks, svk_size_report *report,
                 void *context, savekit_result *result);

#endif
