#include "migrate/loans.h"

#include "state/adapters.h"
#include "state/lists.h"
#include "state/objects.h"

struct svk_loan {
    svk_loan *next;
    const svk_node *node; /* A proxy, or else the elements' container. */
    char *first;          /* For a proxy, a copy of the value. */
    size_t count;
};

typedef struct lender {
    svk_pass *pass;
    svk_arena *arena;
    svk_loan *loans;
} lender;

static bool lend_value(lender *l, const svk_node *node, char *at);

static bool add_loan(lender *l, const svk_node *node, char *first, size_t count) {
    svk_loan *loan = first ? svk_arena_take(l->pass->env, l->arena, 1, sizeof *loan) : NULL;
    if (!loan) {
        return svk_no_memory(l->pass->result);
    }
    *loan = (svk_loan){l->loans, node, NULL, count};
    loan->first = first;
    l->loans = loan;
    return true;
}

/* A C++ object is left to whatever it lies in, which constructed it. */
static bool lend_proxied(lender *l, const svk_node *proxy, const char *at) {
    if ((proxy->holds & SVK_HOLDS_OBJECTS) || !proxy->proxy->destroy) {
        return true;
    }
    char *copy = svk_arena_take_aligned(l->pass->env, l->arena, 1, proxy->size, proxy->alignment);
    return add_loan(l, proxy, copy ? memcpy(copy, at, proxy->size) : NULL, 1);
}

/* `element` is the first of some that lie side by side. */
static bool lend_elements(lender *l, const svk_node *container, char *element, size_t count) {
    const svk_holding *held = &container->held;
    svk_element_heap room;
    for (size_t i = 0; (container->element->holds & SVK_HOLDS_MEMORY) && i < count; i++) {
        if (!lend_value(l, container->element, element + i * held->stride)) {
            return false;
        }
    }
    return held->placement == SVK_IN_PLACE || !svk_heap_for(l->pass, container, &room)->lifetime ||
           add_loan(l, container, element - held->shift, count);
}

static bool lend_sequence(lender *l, const svk_node *list, char *at) {
    size_t count = 0;
    bool lent = svk_peek_count(l->pass, list, at, &count);
    for (svk_element_run run = {0}; lent && svk_next_run(list, at, count, &run);) {
        lent = lend_elements(l, list, svk_in_run(list, run, 0), run.count);
    }
    return lent;
}

static bool lend_part(svk_pass *pass, const svk_node *part, char *at, void *l) {
    (void)pass;
    return lend_value(l, part, at);
}

static bool lend_value(lender *l, const svk_node *node, char *at) {
    if (!(node->holds & SVK_HOLDS_MEMORY)) {
        return true;
    }
    if (node->adapter) {
        return svk_visit_adapted(l->pass, node, at, lend_part, l);
    }
    if (node->kind == SVK_PROXY) {
        return lend_proxied(l, node, at);
    }
    if (node->kind == SVK_SEQUENCE) {
        return lend_sequence(l, node, at);
    }
    if (node->kind == SVK_OPTIONAL) {
        char *element = svk_optional_element(node, at);
        if (element && svk_is_nullable_pointer(node)) {
            return lend_value(l, node->element, element);
        }
        return !element || lend_elements(l, node, element, 1);
    }
    for (size_t i = 0; i < node->field_count; i++) {
        const svk_field *field = &node->fields[i];
        if (svk_exists_under(field, svk_tag_of(node, at)) &&
            !lend_value(l, field->node, svk_field_at(node, field, at))) {
            return false;
        }
    }
    return true;
}

bool svk_note_loans(svk_pass *pass, svk_arena *arena, svk_loan **loans, const svk_node *node,
                    char *at) {
    lender l = {pass, arena, *loans};
    if (!lend_value(&l, node, at)) {
        return false;
    }
    *loans = l.loans;
    return true;
}

void svk_end_loans(svk_pass *pass, svk_loan **loans) {
    for (; *loans; *loans = (*loans)->next) {
        const svk_loan *loan = *loans;
        if (loan->node->kind == SVK_PROXY) {
            svk_release_proxied(pass, loan->node, loan->first);
            continue;
        }
        svk_element_heap room;
        const svk_heap *heap = svk_heap_for(pass, loan->node, &room);
        svk_disown_elements(heap, loan->first, loan->count);
        heap->lifetime->destroy(heap, loan->first, loan->count);
    }
}
