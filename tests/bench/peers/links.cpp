#include "describe.hpp"

// Open addressing, which is several times quicker here than std::unordered_map.
void Links::resolve(Job &job) const {
    if (job.workload != WORKLOAD_graph) {
        return;
    }
    Graph &graph = job.state.graph;
    size_t size = 1;
    while (size < size_t{2} * graph.node_count) {
        size *= 2;
    }
    std::vector<Node *> table(size);
    auto place_of = [&](std::string_view id) -> Node *& {
        size_t at = std::hash<std::string_view>()(id) & (size - 1);
        while (table[at] && id != table[at]->id) {
            at = (at + 1) & (size - 1);
        }
        return table[at];
    };
    Node *end = graph.nodes + graph.node_count;
    for (Node *node = graph.nodes; node != end; node++) {
        place_of(node->id) = node;
    }
    for (Node *node = graph.nodes; node != end; node++) {
        for (Node **reference : {&node->owner, &node->target}) {
            *reference = place_of(ids[reinterpret_cast<size_t>(*reference)].text);
            require(*reference != nullptr);
        }
    }
}
