/* The adapter of a linked list that has a tail, a sentinel or embedded links, is circular, or has
 * nodes that vary in size. Only the forward links are read.
 *
 * A staged struct may yet move, so a load leaves NULL in each pointer that leads back into it, and
 * those are set when the references are. Every walk here takes a list in either state. */
#include "state/adapters.h"
#include "state/release.h"

static char *next_link(const svk_chain *chain, const char *link) {
    return svk_load_pointer(link + chain->next);
}

/* How many nodes there are, and the link that follows the last. A sentinel is known by its leading
 * to the first node, since `at` may be a copy of it. Brent's method finds any other loop. */
static bool measure_chain(const svk_chain *chain, const char *at, size_t *count, char **end) {
    char *first = svk_load_pointer(at);
    const char *marked = NULL;
    *count = 0;
    for (*end = first; *end; *end = next_link(chain, *end)) {
        bool leads_to_first = next_link(chain, *end) == first;
        if (leads_to_first && chain->has_sentinel) {
            return true;
        }
        if (*end == marked) {
            return false;
        }
        ++*count;
        if (leads_to_first && chain->is_circular) {
            return true;
        }
        marked = *count & (*count - 1) ? marked : *end;
    }
    return true;
}

static bool count_nodes(svk_pass *pass, const svk_chain *chain, const char *at, size_t *count) {
    char *end = NULL;
    if (!measure_chain(chain, at, count, &end)) {
        return svk_invalid(pass, "the linked list loops back on itself");
    }
    return true;
}

static bool save_chain(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    const svk_chain *chain = &node->adapter->chain;
    svk_counted *list = (svk_counted *)(void *)stand_in;
    size_t count = 0;
    if (!count_nodes(pass, chain, at, &count)) {
        return false;
    }
    list->first = svk_arena_unzeroed(pass->env, &pass->scratch, count, sizeof(char *));
    if (!list->first) {
        return svk_no_memory(pass->result);
    }
    for (char *link = svk_load_pointer(at); count; count--, link = next_link(chain, link)) {
        if (!svk_is_unsaved_node(pass, node->adapter->item, link - chain->link)) {
            svk_store_pointer(list->first + list->count++ * sizeof(char *), link - chain->link);
        }
    }
    return true;
}

/* What a backward link or a tail holds for this link, which may be NULL. */
static char *way_back_to(const svk_chain *chain, char *link, bool is_to_next) {
    return link && is_to_next ? link + chain->next : link;
}

static bool load_chain(svk_pass *pass, const svk_node *node, char *at, char *stand_in) {
    const svk_chain *chain = &node->adapter->chain;
    const svk_companion *tail = &node->held.extra[0];
    svk_counted *list = (svk_counted *)(void *)stand_in;
    char *last = NULL;
    for (size_t i = 0; i < list->count; i++) {
        char *link = svk_load_pointer(list->first + i * sizeof(char *)) + chain->link;
        svk_store_pointer(last ? last + chain->next : at, link);
        if (chain->previous != SVK_NONE) {
            svk_store_pointer(link + chain->previous,
                              way_back_to(chain, last, chain->previous_is_to_next));
        }
        last = link;
    }
    if (tail->width) {
        svk_store_pointer(at + tail->at, way_back_to(chain, last, chain->tail_is_to_next));
    }
    if (last && chain->is_circular) {
        char *first = svk_load_pointer(at);
        svk_store_pointer(last + chain->next, first);
        if (chain->previous != SVK_NONE) {
            svk_store_pointer(first + chain->previous, last);
        }
    }
    svk_free(pass->heap.env, list->first);
    *list = (svk_counted){NULL, 0};
    return true;
}

size_t svk_find_ways_home(const svk_node *chain_node, char *at, svk_way_home ways[SVK_WAYS_HOME]) {
    const svk_chain *chain = &chain_node->adapter->chain;
    const svk_companion *tail = &chain_node->held.extra[0];
    char *first = svk_load_pointer(at);
    char *home = chain->has_sentinel ? at - chain->next : at;
    size_t count = 0;
    if (chain->has_sentinel) {
        char *place = at;
        while (svk_load_pointer(place)) {
            place = svk_load_pointer(place) + chain->next;
        }
        ways[count++] = (svk_way_home){place, home};
    }
    if (first && chain->previous != SVK_NONE &&
        (chain->has_sentinel || chain->previous_is_to_next)) {
        ways[count++] = (svk_way_home){first + chain->previous, home};
    }
    if (!first && tail->width && (chain->has_sentinel || chain->tail_is_to_next)) {
        ways[count++] = (svk_way_home){at + tail->at, home};
    }
    return count;
}

static bool visit_chain(svk_pass *pass, const svk_node *node, char *at, svk_part_visitor *visit,
                        void *context) {
    const svk_chain *chain = &node->adapter->chain;
    size_t count = 0;
    size_t index = 0;
    if (!count_nodes(pass, chain, at, &count)) {
        return false;
    }
    for (char *link = svk_load_pointer(at); count; count--, link = next_link(chain, link)) {
        char *object = link - chain->link;
        if (svk_is_unsaved_node(pass, node->adapter->item, object)) {
            continue;
        }
        if (!visit(pass, node->adapter->item, (char *)&object, context)) {
            return svk_in_index(pass->result, index);
        }
        index++;
    }
    return true;
}

/* It leaves a list that the game can add to. One that loops is not freed. */
static void clear_chain(svk_pass *pass, const svk_node *node, char *at) {
    const svk_chain *chain = &node->adapter->chain;
    const svk_companion *tail = &node->held.extra[0];
    char *link = svk_load_pointer(at);
    char *end = NULL;
    size_t count = 0;
    if (!link || !measure_chain(chain, at, &count, &end)) {
        return;
    }
    char *empty = chain->has_sentinel ? end : NULL;
    svk_store_pointer(at, empty);
    if (tail->width) {
        svk_store_pointer(at + tail->at, chain->tail_is_to_next ? svk_home_of(pass, at) : empty);
    }
    for (; count; count--) {
        char *object = link - chain->link;
        link = next_link(chain, link);
        svk_discard(pass, node->adapter->item, (char *)&object);
    }
}

const svk_adapter_operations svk_chain_operations = {.save = save_chain,
                                                     .load = load_chain,
                                                     .visit = visit_chain,
                                                     .clear = clear_chain,
                                                     .needs_known_values = true};
