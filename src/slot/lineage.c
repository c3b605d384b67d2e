#include "slot/lineage.h"

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/compiler.h"

svk_lineage svk_lineage_of(const svk_stamp *stamp) {
    if (stamp->lineage.playthrough || !stamp->generation) {
        return stamp->lineage;
    }
    /* The same on every computer and in every run, so that the saves which go on from this file
     * are known to descend from it. */
    char bytes[16];
    svk_put64(bytes, stamp->generation);
    svk_put64(bytes + 8, (uint64_t)stamp->saved_at);
    return (svk_lineage){.playthrough = 1 + XXH3_64bits(bytes, sizeof bytes) % SVK_MAX_48_BITS,
                         .length = stamp->generation < UINT32_MAX ? (uint32_t)stamp->generation
                                                                  : UINT32_MAX};
}

uint64_t svk_order_of(const svk_stamp *stamp) {
    if (stamp->order || stamp->saved_at < 0) {
        return stamp->order;
    }
    return (uint64_t)stamp->saved_at < SVK_MAX_48_BITS ? (uint64_t)stamp->saved_at
                                                       : SVK_MAX_48_BITS;
}

bool svk_same_playthrough(svk_lineage a, svk_lineage b) {
    return a.playthrough && a.playthrough == b.playthrough;
}

bool svk_same_save(svk_lineage a, svk_lineage b) {
    return svk_same_playthrough(a, b) && a.branch == b.branch && a.length == b.length;
}

bool svk_supersedes(const svk_stamp *later, const svk_stamp *earlier) {
    svk_lineage a = svk_lineage_of(later);
    svk_lineage b = svk_lineage_of(earlier);
    return svk_same_playthrough(a, b) && a.length > b.length &&
           svk_order_of(later) > svk_order_of(earlier);
}
