/* From the binary format's blocks to JSON, a batch at a time, by the file's own schema. */
#ifndef SVK_TRANSCODE_H
#define SVK_TRANSCODE_H

#include "binary/forecast.h"
#include "binary/reader.h"

/* A decoder with no game behind it: its pass has the file's own plan. */
typedef struct svk_viewer {
    svk_pass pass;
    svk_decoder decoder;
} svk_viewer;

/* On failure too, the viewer must be closed. Closing returns `succeeded`. */
bool svk_viewer_open(svk_viewer *viewer, const svk_env *env, svk_block_source *blocks,
                     savekit_result *result);
bool svk_viewer_close(svk_viewer *viewer, bool succeeded);

/* `spare_memory` is given for a snapshot, whose state has passed every check and limit. It is how
 * far that was below limits.memory, which bounds what a bound area may grow by as JSON. */
bool svk_transcode(const svk_env *env, svk_block_source *blocks, const svk_header *header,
                   uint64_t *spare_memory, svk_sink *sink, savekit_result *result);

/* Refuses at once a save that would be past a limit. */
bool svk_foresee_transcode(const svk_env *env, const svk_source *binary,
                           svk_destination destination, savekit_result *result);

/* Decodes every value, telling any `report` how many bytes, before compression, each root field
 * took. */
typedef void svk_size_report(void *context, svk_text key, uint64_t size);
bool svk_measure(const svk_env *env, svk_block_source *blocks, svk_size_report *report,
                 void *context, savekit_result *result);

#endif
