/* From a state to the binary format's blocks, driven by its plan. */
#ifndef SVK_BINARY_WRITER_H
#define SVK_BINARY_WRITER_H

#include "binary/blocks.h"
#include "state/pass.h"

/* `description` is that of the pass's plan. */
bool svk_binary_write(svk_pass *pass, svk_text description, const char *root, svk_block_sink *sink);

#endif
