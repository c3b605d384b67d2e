/* Getting numbers and names out of a game's memory and putting them in, with the checks of their
 * ranges and tables. Both codecs go through here, so they accept and refuse the same things. */
#ifndef SVK_SCALARS_H
#define SVK_SCALARS_H

#include "base/number.h"
#include "state/unnamed.h"

/* ---- Numbers ---- */

SVK_INLINE svk_scalar svk_number_at(const svk_node *node, const char *at) {
    svk_scalar value = {svk_load_bits(at, node->size)};
    if (node->kind == SVK_INT) {
        value.u = svk_sign_extend(value.u, node->size);
    }
    return value;
}

SVK_INLINE void svk_store_number(const svk_node *node, char *at, svk_scalar value) {
    svk_store_bits(at, node->size, value.u);
}

/* As svk_write_int, by the node's sign. */
SVK_INLINE char *svk_write_integer(char *out, const svk_node *node, svk_scalar value) {
    return node->kind == SVK_INT ? svk_write_int(out, value.i) : svk_write_uint(out, value.u);
}

/* NaN is in no range, since it ranks beyond the infinities. */
SVK_INLINE bool svk_real_in_range(const svk_node *node, uint64_t bits, size_t size) {
    return (uint64_t)svk_real_rank(bits, size) - node->low_rank <= node->rank_span;
}

/* For a ranged node. */
SVK_INLINE bool svk_in_range(const svk_node *node, svk_scalar value) {
    if (node->kind != SVK_REAL) {
        return value.u - node->low.u <= node->high.u - node->low.u;
    }
    return node->size == sizeof(float) ? svk_real_in_range(node, value.u, sizeof(float))
                                       : svk_real_in_range(node, value.u, sizeof(double));
}

/* For a value outside the range, on which side it is. */
SVK_INLINE bool svk_is_below_range(const svk_node *node, svk_scalar value) {
    if (node->kind == SVK_REAL) {
        return svk_real_at_most(value.u, node->low.u, node->size);
    }
    return node->kind == SVK_INT ? value.i < node->low.i : value.u < node->low.u;
}

/* A rescue file keeps ids and keys as they are, since a clamp could make two of them equal. */
SVK_INLINE bool svk_clamps(const svk_pass *pass, const svk_node *node) {
    if (node->is_key && pass->mode.relaxed) {
        return false;
    }
    return node->clamp || (pass->watcher && pass->watcher->clamps && node->ranged && !node->is_key);
}

/* Clamps, excuses or refuses a value outside the node's range. */
SVK_COLD bool svk_settle_range(svk_pass *pass, const svk_node *node, svk_scalar *value);

/* An INT, UINT or REAL. */
SVK_INLINE bool svk_get_number(svk_pass *pass, const svk_node *node, const char *at,
                               svk_scalar *value) {
    *value = svk_number_at(node, at);
    return !node->ranged || svk_in_range(node, *value) || svk_settle_range(pass, node, value);
}

/* The same as svk_settle_range, for a number that a load has just stored. */
SVK_COLD bool svk_settle_stored(svk_pass *pass, const svk_node *node, char *at);

/* Whether this load has clamped a record's id from the value at `at`. */
bool svk_was_clamped(const svk_pass *pass, const svk_node *id, const char *at);

/* Checks a number that has just been stored. */
SVK_INLINE bool svk_check_number(svk_pass *pass, const svk_node *node, char *at) {
    return !node->ranged || SVK_LIKELY(svk_in_range(node, svk_number_at(node, at))) ||
           svk_settle_stored(pass, node, at);
}

SVK_COLD bool svk_put_unusual_whole(svk_pass *pass, const svk_node *node, char *at,
                                    svk_whole whole);

/* Whether an INT or UINT takes this whole number as it is. */
SVK_INLINE bool svk_whole_fits(const svk_node *node, svk_whole whole, uint64_t *bits) {
    *bits = svk_whole_bits(whole);
    bool top_bit = *bits >> 63;
    bool sign_holds = node->kind == SVK_INT ? top_bit == whole.negative : !whole.negative;
    return sign_holds && whole.fit == SVK_WHOLE_EXACT &&
           *bits - node->low.u <= node->high.u - node->low.u;
}

/* Into an INT or UINT. */
SVK_INLINE bool svk_put_whole(svk_pass *pass, const svk_node *node, char *at, svk_whole whole) {
    uint64_t bits = 0;
    if (SVK_UNLIKELY(!svk_whole_fits(node, whole, &bits))) {
        return svk_put_unusual_whole(pass, node, at, whole);
    }
    svk_store_bits(at, node->size, bits);
    return true;
}

/* ---- Names ---- */

/* The position of an ENUM's name, real or made up; or SVK_NONE after a failure. */
SVK_INLINE size_t svk_get_name(svk_pass *pass, const svk_node *node, const char *at) {
    uint64_t bits = svk_load_bits(at, node->size);
    size_t position = svk_name_by_value(pass->env, node->names, bits);
    return SVK_LIKELY(position != SVK_NONE) ? position : svk_unnamed_add(pass, node, bits);
}

/* A bit for the position of each of a FLAGS' names, real or made up, that is set. They fit, since
 * each name stands for a bit of its own. */
bool svk_get_flags(svk_pass *pass, const svk_node *node, const char *at, uint64_t *positions);

/* The value of an ENUM's or a FLAGS' name, current or former. */
bool svk_value_of_name(svk_pass *pass, const svk_node *node, svk_text name, uint64_t *value);

#endif
