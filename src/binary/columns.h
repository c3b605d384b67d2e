/* Columns of numbers, stored a byte plane at a time in as few bits as vary. */
#ifndef SVK_COLUMNS_H
#define SVK_COLUMNS_H

#include "binary/flows.h"

/* The most rows in a column. */
#define SVK_ROWS 1024

/* One 32-bit half of a column's values, with slack for whole vectors. */
typedef struct svk_lanes {
    uint32_t values[SVK_ROWS + 32];
} svk_lanes;

/* `count` is from 1. `real` says that the values are parts of floating-point numbers. */
bool svk_put_column(svk_outflow *out, svk_lanes *column, size_t count, bool real);

/* Refuses values that do not fit in `width` bytes, from 1 to 4. */
bool svk_get_column(svk_inflow *in, svk_lanes *column, size_t count, size_t width);

/* Small numbers of either sign become small unsigned ones, and back. */
SVK_INLINE uint32_t svk_zigzag32(uint32_t value) {
    return value << 1 ^ (0 - (value >> 31));
}

SVK_INLINE uint32_t svk_unzigzag32(uint32_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

SVK_INLINE uint64_t svk_zigzag64(uint64_t value) {
    return value << 1 ^ (0 - (value >> 63));
}

SVK_INLINE uint64_t svk_unzigzag64(uint64_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

/* Whether any value is outside low..high, in wrapping arithmetic. */
SVK_INLINE bool svk_any_outside(const svk_lanes *column, size_t count, uint32_t low,
                                uint32_t high) {
    uint32_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        outside |= column->values[i] - low > high - low;
    }
    return outside;
}

#endif
