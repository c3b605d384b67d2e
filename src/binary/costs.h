/* What decoding costs, in the units of base/budget.h. Values that go straight into the game's
 * memory cost nothing here: limits.memory bounds those, on a save as on a load. All of these fail
 * with TOO_BIG, and are called once for a batch, never for each value. */
#ifndef SVK_COSTS_H
#define SVK_COSTS_H

#include "binary/reader.h"

/* Work that has no better measure. */
bool svk_spend(svk_decoder *decoder, uint64_t work);

/* Where many saves share a budget, as a file's areas do, each has limits.memory to itself. So
 * these count what a decoder costs to open, and at its end the memory that it filled. */
bool svk_spend_on_opening(svk_decoder *decoder, uint64_t schema_size);
void svk_spend_on_memory(svk_decoder *decoder);

/* After a batch was bridged into `to` and dropped: what it added to `foreign_memory`, which was
 * `before`, stops counting as memory and counts as work. */
bool svk_give_back_memory(svk_decoder *decoder, const svk_node *to, uint64_t before);

/* Values that will be spelled as JSON, without the values that they hold. */
bool svk_spend_on_values(svk_decoder *decoder, const svk_node *node, uint64_t count);

/* In a map of tuples, an entry is just a key and a value. This takes back the array around them
 * that svk_spend_on_values adds to `tree_memory`. It does nothing for any other list. */
void svk_discount_entries(svk_decoder *decoder, const svk_node *list, uint64_t count);

/* The `size` bytes of `count` texts or blobs. */
bool svk_spend_on_text(svk_decoder *decoder, const svk_node *to, size_t count, uint64_t size);

/* A field of `count` records, for which the game has `wanted`, or NULL. This is the search for the
 * rows that have it... */
bool svk_spend_on_field(svk_decoder *decoder, const svk_field *saved, const svk_field *wanted,
                        size_t count);
/* ...and this its key in each of those, if they will be spelled. */
bool svk_spend_on_keys(svk_decoder *decoder, const svk_node *record, const svk_field *saved,
                       size_t count);

/* Reading values back from JSON, on top of spelling them. */
bool svk_spend_on_bridging(svk_decoder *decoder, size_t count);

/* Spends nothing, but refuses at once a long list whose elements cannot all be bridged within the
 * budget. `to` is NULL if the whole of each element is bridged; `match` is that of records that
 * are not bridged whole, or NULL. */
bool svk_can_afford_list(svk_decoder *decoder, const svk_node *from, const svk_node *to,
                         const svk_match *match, uint64_t count);

/* Counts nothing, but refuses at once a list of more strings than limits.memory has room for, even
 * if all are empty. `from` and `to` are its elements. */
bool svk_can_hold_texts(svk_decoder *decoder, const svk_node *from, const svk_node *to,
                        uint64_t count);

#endif
