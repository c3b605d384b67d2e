/* A batch: up to SVK_ROWS values of one node, which the binary format treats together so that each
 * of their scalars makes a column. Each value is a row of the batch. */
#ifndef SVK_BATCH_H
#define SVK_BATCH_H

#include "binary/columns.h"
#include "state/lists.h"

/* The values are `offset` bytes into rows that are listed, or else evenly spaced. */
typedef struct svk_batch {
    char *const *rows;
    char *base;
    size_t stride, offset, count;
} svk_batch;

SVK_INLINE char *svk_row(svk_batch batch, size_t index) {
    return (batch.rows ? batch.rows[index] : batch.base + index * batch.stride) + batch.offset;
}

SVK_INLINE svk_batch svk_spaced(char *base, size_t stride, size_t count) {
    return (svk_batch){NULL, base, stride, 0, count};
}

SVK_INLINE svk_batch svk_shifted(svk_batch batch, size_t offset) {
    batch.offset += offset;
    return batch;
}

/* Between a batch's integers of up to 4 bytes and a column. Gathering zero-extends, and
 * meanwhile has the processor fetch from `*ahead` on, so that the next batch is in its cache. */
void svk_gather(svk_lanes *column, const svk_batch *batch, size_t width, uintptr_t *ahead);
void svk_scatter(const svk_batch *batch, const svk_lanes *column, size_t width);

/* Whether a column of a ranged node of up to 4 bytes, its integers extended, breaks the range. */
bool svk_any_out_of_range(const svk_lanes *column, size_t count, const svk_node *node);

/* Working room for one level of nesting, which is too large for the stack. */
typedef struct svk_level {
    struct svk_level *next;
    uint64_t *tags; /* SVK_ROWS of them, allocated when first wanted. */
    svk_lanes numbers;
    char *rows[SVK_ROWS + 8];
} svk_level;

/* The rows that a level lists. */
SVK_INLINE svk_batch svk_listed(const svk_level *level, size_t count) {
    return (svk_batch){level->rows, NULL, 0, 0, count};
}

/* What a walk over batches carries along. Start with `pass`. */
typedef struct svk_batch_work {
    svk_pass *pass;
    svk_level *spare;
    size_t row; /* After a failure, the row at fault in the batch that the walk has returned to. */
} svk_batch_work;

/* Blames a row of the current batch, with the value false. */
SVK_INLINE bool svk_in_row(svk_batch_work *work, size_t row) {
    work->row = row;
    return false;
}

/* The same after a failure among some of its rows, whose places the level's `numbers` have. */
SVK_INLINE bool svk_in_listed_row(svk_batch_work *work, const svk_level *level) {
    return svk_in_row(work, level->numbers.values[work->row]);
}

/* Takes a spare level, or NULL; and gives it back, which allows NULL. */
svk_level *svk_level_take(svk_batch_work *work);
void svk_level_return(svk_batch_work *work, svk_level *level);
void svk_levels_free(svk_batch_work *work);

/* For a record that has a tag, takes a level with room for tags. For any other, leaves NULL. */
bool svk_level_take_for_tags(svk_batch_work *work, const svk_node *record, svk_level **level);

/* One field of records that all have it. If it lies elsewhere, this takes a level to list it in,
 * and with `making` it makes room for it. */
bool svk_batch_of_field(svk_batch_work *work, const svk_node *record, const svk_field *field,
                        const svk_batch *records, bool making, svk_level **level,
                        svk_batch *values);

/* The rows of a batch whose tags, in the level, the field exists under. The level's `numbers` get
 * their places in the batch. `previous` is the field that the level last selected for, or NULL. */
void svk_select_variant(svk_level *level, const svk_batch *batch, const svk_field *field,
                        const svk_field *previous, svk_batch *chosen);

/* Walks the elements of a batch of lists, in batches of their own. Start with the first three
 * members set, and `left` the sum of the counts. */
typedef struct svk_cursor {
    const svk_node *list;
    const svk_batch *lists;
    svk_level *level; /* Its `numbers` are the lists' counts. */
    uint64_t left;
    size_t parent, index;             /* The next element... */
    size_t first_parent, first_index; /* ...and the first of the last batch. */
    svk_element_run run; /* The last of the next element's list, if that is no array. */
} svk_cursor;

void svk_cursor_next(svk_cursor *cursor, svk_batch *elements);

/* The same for lists that are being loaded: it makes their elements, zeroed if `zero`. */
bool svk_cursor_make(svk_batch_work *work, svk_cursor *cursor, bool zero, svk_batch *elements);

/* After a failure in the last batch: adds the element to the path, and blames its list's row. */
SVK_COLD bool svk_in_cursor(svk_batch_work *work, const svk_cursor *cursor);

#endif
