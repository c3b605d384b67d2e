/* From the binary format's blocks to JSON, a batch at a time, by the file's own schema. */
#ifndef SVK_TRANSCODE_H
#define SVK_TRANSCODE_H

#include "binary/reader.h"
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

/* `trusted` says that the blocks are a snapshot, whose state has passed every check and limit.
 */
bool svk_transcode(const svk_env *env, svk_block_source *blocks, const svk_header *header,
                   bool trusted, svk_sink *sink, savekit_result *result);

/* A dry run, which is much faster. It refuses a save whose counts put it past the budget as JSON
 * or, if `as_tree`, past limits.memory as a migration tree. */
bool svk_foresee_transcode(const svk_env *env, const svk_source *binary, bool as_tree,
                           savekit_result *result);

/* Decodes every value, telling any `report` how many bytes each root field took. */
bool svk_measure(const svk_env *env, svk_block_source *blocks, svk_size_report *report,
                 void *context, savekit_result *result);

#endif
