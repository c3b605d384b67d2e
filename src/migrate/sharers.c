#include "migrate/sharers.h"

#include "state/adapters.h"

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

/* The adapter forgets once the last has come. So this loads an empty one that shares with none. */
bool svk_forget_sharers(svk_pass *pass, const svk_node *node, char *at) {
    svk_adapter adapter = *node->adapter;
    svk_node alone = *node;
    adapter.counts[0].sharers = adapter.counts[1].sharers = 1;
    alone.adapter = &adapter;

    svk_extent extent = svk_extent_of(node, at);
    const char *pointer = adapter.inline_count ? NULL : svk_load_pointer(at);
    svk_counted empty = {NULL, 0};
    svk_set_extent(node, at, (svk_extent){{0, 0}});
    bool loaded = svk_operations_of(node)->load(pass, &alone, at, (char *)&empty);
    svk_set_extent(node, at, extent);
    if (pointer) {
        svk_store_pointer(at, pointer);
    }
    return loaded;
}
