#include "slot/lineage.h"

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/compiler.h"
#include "platform/platform.h"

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

uint64_t svk_random(uint64_t *draws) {
    /* The count and its address tell apart calls within one tick of a coarse clock. */
    svk_moment now = svk_this_moment();
    const uint64_t facts[] = {now.wall, now.steady, now.process, (uintptr_t)draws, ++*draws};
    return XXH3_64bits(facts, sizeof facts);
}

svk_lineage svk_branch_off(uint64_t *draws, svk_lineage lineage) {
    if (!lineage.playthrough) {
        lineage.playthrough = 1 + svk_random(draws) % SVK_MAX_48_BITS;
    }
    lineage.branch = 1 + (uint32_t)(svk_random(draws) % UINT32_MAX);
    return lineage;
}
