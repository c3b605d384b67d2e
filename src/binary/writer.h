/* From a state to the binary format's blocks, by its plan: a batch of values at a time, and for
 * each batch a column for each scalar. docs/formats.md has the layout. */
#ifndef SVK_BINARY_WRITER_H
#define SVK_BINARY_WRITER_H

#include "binary/blocks.h"
#include "state/pass.h"

/* `schema` is that of the pass's plan. */
bool svk_binary_write(svk_pass *pass, svk_text schema, const char *root, svk_block_sink *sink);

#endif
