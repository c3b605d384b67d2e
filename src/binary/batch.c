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

svk_level *svk_level_take(svk_pass *pass, svk_level **spare) {
    svk_level *level = *spare;
    if (level) {
        *spare = level->next;
        return level;
    }
    level = svk_allocate(pass->env, sizeof *level);
    if (!level) {
        (void)svk_no_memory(pass->result);
        return NULL;
    }
    level->tags = NULL;
    return level;
}

void svk_level_return(svk_level **spare, svk_level *level) {
    if (level) {
        level->next = *spare;
        *spare = level;
    }
}

void svk_levels_free(const svk_env *env, svk_level **spare) {
    while (*spare) {
        svk_level *level = *spare;
        *spare = level->next;
        svk_free(env, level->tags);
        svk_free(env, level);
    }
}

bool svk_level_take_for_tags(svk_pass *pass, svk_level **spare, const svk_node *record,
                             svk_level **level) {
    if (record->tag == SVK_NONE) {
        return true;
    }
    svk_level *taken = svk_level_take(pass, spare);
    if (!taken) {
        return false;
    }
    if (!taken->tags) {
        taken->tags = svk_allocate(pass->env, SVK_ROWS * sizeof *taken->tags);
    }
    if (!taken->tags) {
        svk_level_return(spare, taken);
        return svk_no_memory(pass->result);
    }
    *level = taken;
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
    *chosen = (svk_batch){level->rows, NULL, 0, 0, count};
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

/* Finds, or with a pass makes, the next run of a linked list's nodes. */
static bool follow_links(svk_pass *pass, svk_cursor *cursor, char *at, char **rows, size_t run) {
    const svk_node *list = cursor->list;
    char *node = cursor->index ? cursor->node : NULL;
    for (size_t i = 0; i < run; i++) {
        node = pass   ? svk_link_element(pass, list, at, node)
               : node ? svk_next_element(list, node)
                      : svk_load_pointer(at);
        if (!node) {
            return false;
        }
        rows[i] = node;
    }
    cursor->node = node;
    return true;
}

/* Faults in a long list's pages, a stretch at a time. */
static void prepare_run(char *first, size_t index, size_t count, size_t stride) {
    size_t batches = 64 / stride + 1;
    if (!index) {
        svk_will_fill(first, count * stride);
    }
    if (index / SVK_ROWS % batches == 0) {
        svk_will_write(first, svk_min(count - index, batches * SVK_ROWS) * stride);
    }
}

/* `pass` is NULL for lists that exist. */
SVK_INLINE bool advance_cursor(svk_pass *pass, svk_cursor *cursor, bool zero, svk_batch *elements) {
    const svk_node *list = cursor->list;
    const svk_batch lists = *cursor->lists;
    const uint32_t *counts = cursor->level->numbers.values;
    char **rows = cursor->level->rows;
    size_t wanted = cursor->left < SVK_ROWS ? (size_t)cursor->left : SVK_ROWS;
    size_t stride = list->stride;
    size_t parent = cursor->first_parent = cursor->parent;
    size_t index = cursor->first_index = cursor->index;
    bool in_place = list->storage <= SVK_BOUNDED;
    *elements = (svk_batch){rows, NULL, stride, list->shift, wanted};
    cursor->left -= wanted;
    for (size_t filled = 0; filled < wanted;) {
        size_t count = counts[parent];
        size_t run = svk_min(count - index, wanted - filled);
        char *at = svk_row(lists, parent);
        if (SVK_UNLIKELY(list->storage == SVK_LINKED)) {
            cursor->index = index;
            if (!follow_links(pass, cursor, at, rows + filled, run)) {
                return pass && svk_in_row(pass, parent);
            }
        } else if (!pass || run) {
            char *first = pass && !index ? svk_make_elements(pass, list, at, count)
                          : in_place     ? at
                                         : svk_load_pointer(at);
            if (pass && !first) {
                return svk_in_row(pass, parent);
            }
            first = index ? first + index * stride : first;
            if (run == wanted) {
                elements->rows = NULL;
                elements->base = first;
            } else {
                list_rows(rows + filled, first, stride, run);
            }
            if (pass) {
                if (run == SVK_ROWS && !in_place) {
                    prepare_run(first, index, count, stride);
                }
                if (zero && !in_place) {
                    memset(first, 0, run * stride);
                }
                svk_set_count(list, at, index + run);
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

bool svk_cursor_make(svk_pass *pass, svk_cursor *cursor, bool zero, svk_batch *elements) {
    return pass && advance_cursor(pass, cursor, zero, elements);
}

void svk_cursor_blame(svk_pass *pass, const svk_cursor *cursor) {
    const uint32_t *counts = cursor->level->numbers.values;
    size_t parent = cursor->first_parent;
    size_t index = cursor->first_index + pass->row;
    for (; index >= counts[parent]; parent++) {
        index -= counts[parent];
    }
    svk_prepend_element(pass, cursor->list, svk_row(*cursor->lists, parent), index);
    pass->row = parent;
}
