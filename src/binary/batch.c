#include "binary/batch.h"

/* Returns where the reading ahead got to. */
SVK_INLINE uintptr_t gather_width(uint32_t *restrict values, svk_batch batch, size_t width,
                                  uintptr_t ahead) {
    enum { GROUP = 8, CACHE_LINE = 64 };
    size_t i = 0;
    if (!batch.rows && batch.stride == width) { /* so that the compiler uses vectors */
        const char *restrict at = batch.base + batch.offset;
        for (; i < batch.count; i++) {
            values[i] = (uint32_t)svk_load_bits(at + i * width, width);
        }
    }
    for (; batch.rows && i + GROUP <= batch.count; i += GROUP, ahead += CACHE_LINE) {
        SVK_PREFETCH((const void *)ahead);
        for (size_t j = 0; j < GROUP; j++) {
            values[i + j] = (uint32_t)svk_load_bits(batch.rows[i + j] + batch.offset, width);
        }
    }
    for (; !batch.rows && i + GROUP <= batch.count; i += GROUP, ahead += CACHE_LINE) {
        const char *at = batch.base + batch.offset + i * batch.stride;
        SVK_PREFETCH((const void *)ahead);
        for (size_t j = 0; j < GROUP; j++, at += batch.stride) {
            values[i + j] = (uint32_t)svk_load_bits(at, width);
        }
    }
    for (; i < batch.count; i++) {
        values[i] = (uint32_t)svk_load_bits(svk_row(batch, i), width);
    }
    return ahead;
}

void svk_gather(svk_lanes *column, const svk_batch *batch, size_t width, uintptr_t *ahead) {
    *ahead = width == 4   ? gather_width(column->values, *batch, 4, *ahead)
             : width == 2 ? gather_width(column->values, *batch, 2, *ahead)
                          : gather_width(column->values, *batch, 1, *ahead);
}

SVK_INLINE void scatter_width(svk_batch batch, const uint32_t *restrict values, size_t width) {
    if (batch.rows) {
        SVK_UNROLL
        for (size_t i = 0; i < batch.count; i++) {
            svk_store_bits(batch.rows[i] + batch.offset, width, values[i]);
        }
        return;
    }
    char *restrict at = batch.base + batch.offset;
    if (batch.stride == width) {
        for (size_t i = 0; i < batch.count; i++) {
            svk_store_bits(at + i * width, width, values[i]);
        }
        return;
    }
    SVK_UNROLL
    for (size_t i = 0; i < batch.count; i++) {
        svk_store_bits(at + i * batch.stride, width, values[i]);
    }
}

void svk_scatter(const svk_batch *batch, const svk_lanes *column, size_t width) {
    if (width == 4) {
        scatter_width(*batch, column->values, 4);
    } else if (width == 2) {
        scatter_width(*batch, column->values, 2);
    } else {
        scatter_width(*batch, column->values, 1);
    }
}

bool svk_any_out_of_range(const svk_lanes *column, size_t count, const svk_node *node) {
    if (node->kind != SVK_REAL) {
        return svk_any_outside(column, count, (uint32_t)node->low.u, (uint32_t)node->high.u);
    }
    uint32_t low = (uint32_t)node->low_rank;
    uint32_t span = (uint32_t)node->rank_span;
    unsigned outside = 0;
    for (size_t i = 0; i < count; i++) {
        /* svk_real_rank in 32 bits and with no branch, so that the compiler uses vectors. */
        uint32_t negative = 0U - (column->values[i] >> 31);
        uint32_t rank = ((column->values[i] & INT32_MAX) ^ negative) - negative;
        outside |= (unsigned)(rank - low > span);
    }
    return outside != 0;
}

svk_level *svk_level_take(svk_batch_work *work) {
    svk_level *level = work->spare;
    if (level) {
        work->spare = level->next;
        return level;
    }
    level = svk_allocate(work->pass->env, sizeof *level);
    if (!level) {
        (void)svk_no_memory(work->pass->result);
        return NULL;
    }
    level->tags = NULL;
    return level;
}

void svk_level_return(svk_batch_work *work, svk_level *level) {
    if (level) {
        level->next = work->spare;
        work->spare = level;
    }
}

void svk_levels_free(svk_batch_work *work) {
    while (work->spare) {
        svk_level *level = svk_level_take(work);
        svk_free(work->pass->env, level->tags);
        svk_free(work->pass->env, level);
    }
}

bool svk_level_take_for_tags(svk_batch_work *work, const svk_node *record, svk_level **level) {
    if (record->tag == SVK_NONE) {
        return true;
    }
    svk_level *taken = svk_level_take(work);
    if (!taken) {
        return false;
    }
    if (!taken->tags) {
        taken->tags = svk_allocate(work->pass->env, SVK_ROWS * sizeof *taken->tags);
    }
    if (!taken->tags) {
        svk_level_return(work, taken);
        return svk_no_memory(work->pass->result);
    }
    *level = taken;
    return true;
}

bool svk_batch_of_field(svk_batch_work *work, const svk_node *record, const svk_field *field,
                        const svk_batch *records, bool making, svk_level **level,
                        svk_batch *values) {
    if (!field->when_count || record->held.shortcut) {
        *values = svk_shifted(*records, field->offset);
        return true;
    }
    *level = svk_level_take(work);
    if (!*level) {
        return false;
    }
    for (size_t i = 0; i < records->count; i++) {
        char *at = svk_row(*records, i);
        (*level)->rows[i] = making ? svk_place_field(work->pass, record, field, at)
                                   : svk_field_at(record, field, at);
        if (!(*level)->rows[i]) {
            return svk_in_row(work, i);
        }
    }
    *values = svk_listed(*level, records->count);
    return true;
}

void svk_select_variant(svk_level *level, const svk_batch *batch, const svk_field *field,
                        const svk_field *previous, svk_batch *chosen) {
    if (previous && previous->when_count == field->when_count &&
        memcmp(previous->when, field->when, field->when_count * sizeof *field->when) == 0) {
        return;
    }
    const svk_batch all = *batch;
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        bool exists = level->tags[i] == field->when[0];
        for (size_t j = 1; j < field->when_count; j++) {
            exists |= level->tags[i] == field->when[j];
        }
        level->rows[count] = svk_row(all, i);
        level->numbers.values[count] = (uint32_t)i;
        count += exists;
    }
    *chosen = svk_listed(level, count);
}

/* Lists `run` evenly spaced rows. Short runs of uneven length are the common case, so the first
 * eight are written whatever the length. */
SVK_INLINE void list_rows(char **rows, char *first, size_t stride, size_t run) {
    uintptr_t address = (uintptr_t)first;
    for (size_t i = 0; i < 8; i++, address += stride) {
        memcpy(&rows[i], &address, sizeof address);
    }
    for (size_t i = 8; i < run; i++) {
        rows[i] = first + i * stride;
    }
}

/* Lists the elements from `index` to `end` of a list of `count`, by way of its holder. With a pass,
 * it makes them. */
static bool list_by_holder(svk_pass *pass, svk_cursor *cursor, char *at, size_t count, size_t index,
                           size_t end, char **rows) {
    const svk_node *list = cursor->list;
    svk_element_run *run = &cursor->run;
    *run = index ? *run : (svk_element_run){0};
    while (run->index + run->count < end) {
        if (pass ? !svk_add_run(pass, list, at, count, end, run)
                 : !svk_next_run(list, at, end, run)) {
            return false;
        }
        list_rows(rows + (run->index - index), run->first, list->held.stride, run->count);
    }
    return true;
}

/* Faults in a long list's pages, a stretch at a time. */
static void prepare_run(const svk_env *env, char *first, size_t index, size_t count,
                        size_t stride) {
    size_t batches = 64 / stride + 1;
    if (!index) {
        svk_will_fill(env, first, count * stride);
    }
    if (index / SVK_ROWS % batches == 0) {
        svk_will_write(first, svk_min(count - index, batches * SVK_ROWS) * stride);
    }
}

/* `work` is NULL for lists that exist. */
SVK_INLINE bool advance_cursor(svk_batch_work *work, svk_cursor *cursor, bool zero,
                               svk_batch *elements) {
    svk_pass *pass = work ? work->pass : NULL;
    const svk_node *list = cursor->list;
    const svk_batch lists = *cursor->lists;
    const uint32_t *counts = cursor->level->numbers.values;
    char **rows = cursor->level->rows;
    size_t wanted = cursor->left < SVK_ROWS ? (size_t)cursor->left : SVK_ROWS;
    size_t stride = list->held.stride;
    size_t parent = cursor->first_parent = cursor->parent;
    size_t index = cursor->first_index = cursor->index;
    bool in_place = list->held.placement == SVK_IN_PLACE;
    bool shortcut = work ? svk_is_plain_array(list) : svk_is_array(list);
    *elements = (svk_batch){rows, NULL, stride, list->held.shift, wanted};
    cursor->left -= wanted;
    for (size_t filled = 0; filled < wanted;) {
        size_t count = counts[parent];
        size_t run = svk_min(count - index, wanted - filled);
        char *at = svk_row(lists, parent);
        if (SVK_UNLIKELY(!shortcut)) {
            if (!list_by_holder(pass, cursor, at, count, index, index + run, rows + filled)) {
                SVK_ASSERT(work); /* Only making elements can fail. */
                return svk_in_row(work, parent);
            }
        } else if (!work || run) {
            char *first = work && !index ? svk_make_array(pass, list, at, count)
                          : in_place     ? at
                                         : svk_load_pointer(at);
            if (work && !first) {
                return svk_in_row(work, parent);
            }
            first = index ? first + index * stride : first;
            if (run == wanted) {
                elements->rows = NULL;
                elements->base = first;
            } else {
                list_rows(rows + filled, first, stride, run);
            }
            if (work) {
                if (run == SVK_ROWS && !in_place) {
                    prepare_run(pass->heap.env, first, index, count, stride);
                }
                if (zero && !in_place) {
                    memset(first, 0, run * stride);
                }
                svk_array_set_count(&list->held, at, index + run);
            }
        }
        filled += run;
        index += run;
        parent += index == count;
        index = index == count ? 0 : index;
    }
    cursor->parent = parent;
    cursor->index = index;
    return true;
}

void svk_cursor_next(svk_cursor *cursor, svk_batch *elements) {
    (void)advance_cursor(NULL, cursor, false, elements);
}

bool svk_cursor_make(svk_batch_work *work, svk_cursor *cursor, bool zero, svk_batch *elements) {
    return work && advance_cursor(work, cursor, zero, elements);
}

bool svk_in_cursor(svk_batch_work *work, const svk_cursor *cursor) {
    const uint32_t *counts = cursor->level->numbers.values;
    size_t parent = cursor->first_parent;
    size_t index = cursor->first_index + work->row;
    for (; index >= counts[parent]; parent++) {
        index -= counts[parent];
    }
    svk_prepend_element(work->pass, cursor->list, svk_row(*cursor->lists, parent), index);
    return svk_in_row(work, parent);
}
