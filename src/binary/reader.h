/* From the binary format's columns to memory. Each value is described twice: `from` is its node in
 * the file's plan, and `to` the node of the memory that it goes to, which may be the same.
 *
 * What a column cannot do directly is converted: decoded as the file has it, made a typed value,
 * and put from that. So whatever has changed, a binary save loads exactly as its JSON twin would.
 */
#ifndef SVK_BINARY_READER_H
#define SVK_BINARY_READER_H

#include "binary/decoder.h"

/* Reads all that the pass wants of `file`, which the decoder's blocks come from, into its root. */
bool svk_decode_root(svk_decoder *decoder, const svk_source *file, char *root);

/* Reads a batch of values into empty memory. */
bool svk_decode(svk_decoder *decoder, const svk_node *from, const svk_node *to,
                const svk_batch *batch);

/* The same as the file has them, counting their memory apart from the game's. */
bool svk_decode_as_saved(svk_decoder *decoder, const svk_node *from, const svk_batch *values);

/* That again, into a block of its own. On failure too, the values must be dropped. */
bool svk_decode_foreign(svk_decoder *decoder, const svk_node *from, size_t count,
                        svk_batch *values);
void svk_decoder_drop(svk_decoder *decoder, const svk_node *from, const svk_batch *values);

/* From leaves.c: values that hold no others, where svk_is_direct. `to` may be a REF whose ids are
 * text. */
bool svk_decode_leaves(svk_decoder *decoder, const svk_node *from, const svk_node *to,
                       const svk_batch *batch);

#endif
