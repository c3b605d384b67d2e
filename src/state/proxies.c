#include "state/proxies.h"

#include "state/adapters.h"
#include "state/missing.h"
#include "state/objects.h"
#include "state/release.h"

bool svk_begin_stand_ins(svk_pass *pass, const svk_node *proxy, size_t count, svk_stand_ins *made) {
    proxy = proxy->current ? proxy->current : proxy;
    const svk_holding *held = &proxy->held;
    svk_element_heap room;
    const svk_heap *heap = svk_heap_for(pass, proxy, &room);
    *made = (svk_stand_ins){proxy, NULL, count, pass->scratch, pass->heap.env};
    made->first =
        svk_arena_take_aligned(pass->env, &pass->scratch, count, held->stride, held->alignment);
    if (!made->first) {
        return svk_no_memory(pass->result);
    }
    if (heap->lifetime && !heap->lifetime->construct(heap, made->first, count)) {
        return false;
    }
    /* A game's proxy copies what it keeps, so none of this need come from the state's allocator. */
    if (proxy->proxy && !svk_in_typed_step(pass)) {
        pass->heap.env = pass->env;
    }
    return true;
}

void svk_end_stand_ins(svk_pass *pass, const svk_stand_ins *stand_ins, bool loaded) {
    svk_element_heap room;
    const svk_heap *heap = svk_heap_for(pass, stand_ins->proxy, &room);
    for (size_t i = 0; loaded && i < stand_ins->count; i++) {
        svk_discard(pass, stand_ins->proxy->element, svk_stand_in(stand_ins, i));
    }
    if (heap->lifetime && !loaded) {
        svk_disown_elements(heap, stand_ins->first, stand_ins->count);
    }
    if (heap->lifetime) {
        heap->lifetime->destroy(heap, stand_ins->first, stand_ins->count);
    }
    if (stand_ins->proxy->proxy) {
        pass->heap.env = stand_ins->heap_env;
    }
    svk_arena_rewind(pass->env, &pass->scratch, stand_ins->mark);
}

static bool judge_proxy(svk_pass *pass, bool accepted) {
    if (!accepted || pass->result->status) {
        svk_blame(pass->result, "a proxy");
        return false;
    }
    return true;
}

bool svk_proxy_save(svk_pass *pass, const svk_stand_ins *stand_ins, size_t index, const char *at) {
    char *stand_in = stand_ins->first + index * stand_ins->proxy->held.stride;
    if (stand_ins->proxy->adapter) {
        return svk_operations_of(stand_ins->proxy)->save(pass, stand_ins->proxy, at, stand_in);
    }
    return judge_proxy(pass, stand_ins->proxy->proxy->save(at, stand_in, &pass->context));
}

/* A constructor or a `load` may overwrite a whole node, so each level keeps one list's links. */
static bool load_keeping_links(svk_pass *pass, const svk_node *proxy, const svk_node *list,
                               const char *stand_in, char *at) {
    if (list) {
        svk_links links = svk_get_links(&list->held, at);
        bool loaded = load_keeping_links(pass, proxy, list->next_linked_list, stand_in, at);
        svk_set_links(&list->held, at, links);
        return loaded;
    }
    /* A type that memcpy can move may lie in a union, so it is not constructed until now. */
    if (!(proxy->holds & SVK_HOLDS_OBJECTS) && !svk_construct_proxied(pass, proxy, at)) {
        return false;
    }
    return judge_proxy(pass, proxy->proxy->load(at, stand_in, &pass->context));
}

static bool load_adapted(svk_pass *pass, const svk_node *node, char *stand_in, char *at) {
    const svk_adapter_operations *operations = svk_operations_of(node);
    if (pass->missing.in_element && operations->needs_known_values) {
        /* It is about to be skipped, and references into it are then to become NULL. */
        return svk_collect_ids(pass, node->element, stand_in, SVK_HOLDS_IDS,
                               &pass->missing.excused);
    }
    return operations->load(pass, node, at, stand_in);
}

bool svk_proxy_load_default(svk_pass *pass, const svk_stand_ins *stand_in, char *at) {
    const svk_node *node = stand_in->proxy;
    const svk_adapter_operations *operations = node->adapter ? svk_operations_of(node) : NULL;
    if (operations && operations->complete &&
        !operations->complete(pass, node, at, stand_in->first)) {
        return false;
    }
    return svk_proxy_load(pass, stand_in, 0, at);
}

bool svk_proxy_load(svk_pass *pass, const svk_stand_ins *stand_ins, size_t index, char *at) {
    if (stand_ins->proxy->adapter) {
        return load_adapted(pass, stand_ins->proxy, svk_stand_in(stand_ins, index), at);
    }
    if (pass->missing.in_element) {
        return true; /* It is about to be skipped, and may hold a placeholder. */
    }
    const svk_node *proxy = stand_ins->proxy;
    const char *stand_in = stand_ins->first + index * proxy->held.stride;
    if (load_keeping_links(pass, proxy, proxy->linked_list, stand_in, at)) {
        return true;
    }
    if (!pass->watcher) {
        return false;
    }
    pass->watcher->proxy_refused = true;
    return pass->watcher->excuses_proxies && svk_excuse_invalid(pass->result);
}
