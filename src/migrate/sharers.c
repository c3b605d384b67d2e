#include "migrate/sharers.h"

svk_extent svk_extent_of(const svk_node *node, const char *at) {
    svk_extent extent = {{0, 0}};
    for (size_t i = 0; i < svk_sharer_rank(node); i++) {
        svk_companion member = svk_sharer_count(node, i);
        extent.counts[i] = svk_load_bits(at + member.at, member.width);
    }
    return extent;
}

void svk_set_extent(const svk_node *node, char *at, svk_extent extent) {
    for (size_t i = 0; i < svk_sharer_rank(node); i++) {
        svk_companion member = svk_sharer_count(node, i);
        svk_store_bits(at + member.at, member.width, extent.counts[i]);
    }
}
