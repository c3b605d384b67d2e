#include "state/objects.h"

/* ---- One proxied object. Its functions are its C++ class's or, in a table that a binding has
 * made by hand, the proxy's own; there `destroy` is the destructor too. ---- */

/* Fails if `what` has thrown. The status is no verdict on the file, which may load next time. */
static bool check_thrown(svk_pass *pass, savekit_status thrown, const char *what) {
    if (thrown == SAVEKIT_NO_MEMORY) {
        return svk_fail(pass->result, thrown, "%s ran out of memory", what);
    }
    if (thrown != SAVEKIT_OK) {
        return svk_fail(pass->result, SAVEKIT_MISUSE, "%s threw an exception", what);
    }
    return true;
}

bool svk_construct_proxied(svk_pass *pass, const svk_node *proxy, char *at) {
    if (proxy->proxy->construct) {
        proxy->proxy->construct(at);
    } else if (proxy->proxied_class->construct) {
        return check_thrown(pass, proxy->proxied_class->construct(at, 1), "a constructor");
    }
    return true;
}

static savekit_status move_object(const svk_node *proxy, char *to, char *from) {
    if (proxy->proxy->move) {
        proxy->proxy->move(to, from);
        return SAVEKIT_OK;
    }
    return proxy->proxied_class->move(to, from);
}

/* Whether one of the game's live objects may be just zeroed memory, as from calloc, and unsafe to
 * use. A type too loosely aligned to hold a pointer is safe either way. */
static bool may_be_unconstructed(const svk_node *proxy, const char *at) {
    bool may_hold_pointers = !proxy->alignment || proxy->alignment >= _Alignof(void *);
    return may_hold_pointers && svk_all_zeros(at, proxy->size);
}

void svk_release_proxied(const svk_pass *pass, const svk_node *proxy, char *at) {
    if (proxy->proxy->destroy && !svk_all_zeros(at, proxy->size)) {
        proxy->proxy->destroy(at, pass->context.user);
    }
}

static void destroy_object(const svk_node *proxy, char *at) {
    if (proxy->proxied_class->destroy) {
        proxy->proxied_class->destroy(at, 1);
    }
}

void svk_reset_object(svk_pass *pass, const svk_node *proxy, char *at) {
    svk_release_proxied(pass, proxy, at);
    if (proxy->proxy->construct) {
        proxy->proxy->construct(memset(at, 0, proxy->size));
    } else if (!may_be_unconstructed(proxy, at)) {
        (void)proxy->proxied_class->reset(at);
    }
}

/* ---- A walk over the saved members that lie inline in a value ---- */

typedef struct part_walk {
    /* Either may be NULL. The offsets are from `to`, and from `from`. */
    bool (*on_object)(struct part_walk *walk, const svk_node *proxy, size_t offset);
    void (*on_bytes)(const struct part_walk *walk, size_t offset, size_t size);
    bool only_saved_bits; /* `on_bytes` writes to `to`, where a bit-field's neighbours must stay. */
    svk_pass *pass;
    char *to, *from;
    size_t count, stride; /* For a walk that serves a run of elements at once. */
    size_t objects;       /* How many were constructed, or are left to destroy. */
    size_t *cursor;       /* For has_unsaved_data. */
    svk_handover *handover;
} part_walk;

static void visit_companion(const part_walk *walk, size_t offset, svk_companion companion) {
    if (walk->on_bytes && companion.width) {
        walk->on_bytes(walk, offset + (size_t)companion.at, companion.width);
    }
}

static void visit_bit_field(const part_walk *walk, const svk_node *node, size_t offset) {
    uint64_t mask = svk_bit_field_mask(node->adapter->bits);
    char *at = walk->to + offset;
    uint64_t others = svk_load_span(at, node->size) & ~mask;
    walk->on_bytes(walk, offset, node->size);
    if (walk->only_saved_bits) {
        svk_store_span(at, node->size, others | (svk_load_span(at, node->size) & mask));
    }
}

static bool walk_parts(part_walk *walk, const svk_node *node, size_t offset);

/* None of an adapter's parts is an object. */
static void walk_adapted(part_walk *walk, const svk_node *node, size_t offset) {
    const svk_adapter *adapter = node->adapter;
    if (adapter->kind == SVK_BIT_FIELD) {
        visit_bit_field(walk, node, offset);
    } else if (adapter->inline_count && adapter->item) {
        for (size_t i = 0; i < adapter->inline_count; i++) {
            (void)walk_parts(walk, adapter->item, offset + i * adapter->stride + adapter->shift);
        }
    } else {
        walk->on_bytes(walk, offset, node->size);
    }
}

static bool walk_parts(part_walk *walk, const svk_node *node, size_t offset) {
    const svk_holding *held = &node->held;
    bool has_objects = node->holds & SVK_HOLDS_OBJECTS;
    if (svk_is_games_own(node) || !(has_objects || walk->on_bytes)) {
        return true;
    }
    if (node->kind == SVK_PROXY && has_objects) {
        return !walk->on_object || walk->on_object(walk, node, offset);
    }
    visit_companion(walk, offset, held->count);
    visit_companion(walk, offset, held->capacity_member);
    for (size_t i = 0; i < SVK_EXTRA_COMPANIONS; i++) {
        visit_companion(walk, offset, held->extra[i]);
    }
    if (node->adapter) {
        walk_adapted(walk, node, offset);
        return true;
    }
    if (node->kind == SVK_RECORD && !node->no_padding) {
        /* Every variant is visited: the bytes of one that is not in use are zero, or another's. */
        for (size_t i = 0; i < node->field_count; i++) {
            if (!walk_parts(walk, node->fields[i].node, offset + node->fields[i].offset)) {
                return false;
            }
        }
        return true;
    }
    bool has_inline_elements = (node->kind == SVK_SEQUENCE || node->kind == SVK_OPTIONAL) &&
                               held->placement == SVK_IN_PLACE && !svk_is_nullable_pointer(node);
    if (has_inline_elements &&
        !(node->element->no_padding && node->element->size == held->stride)) {
        for (size_t at = held->shift; at < node->size; at += held->stride) {
            if (!walk_parts(walk, node->element, offset + at)) {
                return false;
            }
        }
    } else if (walk->on_bytes) {
        walk->on_bytes(walk, offset, node->size);
    }
    return true;
}

static bool construct_part(part_walk *walk, const svk_node *proxy, size_t offset) {
    if (!svk_construct_proxied(walk->pass, proxy, walk->to + offset)) {
        return false;
    }
    walk->objects++;
    return true;
}

static bool release_part(part_walk *walk, const svk_node *proxy, size_t offset) {
    svk_release_proxied(walk->pass, proxy, walk->to + offset);
    return true;
}

static bool destroy_part(part_walk *walk, const svk_node *proxy, size_t offset) {
    if (!walk->objects--) {
        return false;
    }
    svk_release_proxied(walk->pass, proxy, walk->to + offset);
    destroy_object(proxy, walk->to + offset);
    return true;
}

static bool move_part(part_walk *walk, const svk_node *proxy, size_t offset) {
    return check_thrown(walk->pass, move_object(proxy, walk->to + offset, walk->from + offset),
                        "an assignment");
}

/* In a walk of one field, the offset of a count that lies before it is negative. */
static void copy_part(const part_walk *walk, size_t offset, size_t size) {
    memcpy(walk->to + (ptrdiff_t)offset, walk->from + (ptrdiff_t)offset, size);
}

static void zero_parts(const part_walk *walk, size_t offset, size_t size) {
    for (size_t i = 0; i < walk->count; i++) {
        memset(walk->to + i * walk->stride + (ptrdiff_t)offset, 0, size);
    }
}

/* A member's initialiser may have filled it, and a proxy's `load` expects it as new. */
static bool reset_parts(part_walk *walk, const svk_node *proxy, size_t offset) {
    for (size_t i = 0; proxy->proxied_class->reset && i < walk->count; i++) {
        savekit_status thrown = proxy->proxied_class->reset(walk->to + i * walk->stride + offset);
        if (!check_thrown(walk->pass, thrown, "a constructor or an assignment")) {
            return false;
        }
    }
    return true;
}

bool svk_construct_objects(svk_pass *pass, const svk_node *node, char *at) {
    part_walk walk = {.on_object = construct_part, .pass = pass};
    walk.to = at;
    if (walk_parts(&walk, node, 0)) {
        return true;
    }
    walk.on_object = destroy_part;
    (void)walk_parts(&walk, node, 0);
    return false;
}

void svk_destroy_objects(svk_pass *pass, const svk_node *node, char *at) {
    part_walk walk = {.on_object = destroy_part, .pass = pass, .objects = SIZE_MAX};
    walk.to = at;
    (void)walk_parts(&walk, node, 0);
}

static bool reset_part(part_walk *walk, const svk_node *proxy, size_t offset) {
    if (proxy->proxy->construct) {
        svk_reset_object(walk->pass, proxy, walk->to + offset);
        return true;
    }
    svk_release_proxied(walk->pass, proxy, walk->to + offset);
    return reset_parts(walk, proxy, offset);
}

bool svk_reset_objects(svk_pass *pass, const svk_node *node, char *at) {
    part_walk walk = {.on_object = reset_part, .pass = pass, .count = 1};
    walk.to = at;
    return walk_parts(&walk, node, 0);
}

bool svk_move_objects(svk_pass *pass, const svk_node *node, char *to, char *from) {
    part_walk walk = {.on_object = move_part, .pass = pass};
    walk.to = to;
    walk.from = from;
    return walk_parts(&walk, node, 0);
}

void svk_copy_saved_bytes(const svk_node *node, char *to, const char *from) {
    part_walk walk = {.on_bytes = copy_part, .only_saved_bits = true, .from = svk_unconst(from)};
    walk.to = to;
    (void)walk_parts(&walk, node, 0);
}

void svk_zero_saved_bytes(const svk_node *node, char *at) {
    part_walk walk = {.on_bytes = zero_parts, .only_saved_bits = true, .count = 1};
    walk.to = at;
    (void)walk_parts(&walk, node, 0);
}

/* ---- The lifetime of a container's elements ---- */

/* If the cursor is among these bytes, moves it past them and past any zeros that follow. */
static void skip_part(const part_walk *walk, size_t offset, size_t size) {
    size_t *cursor = walk->cursor;
    if (*cursor >= offset && *cursor < offset + size) {
        *cursor = offset + size;
    }
    while (*cursor < walk->stride && !walk->to[*cursor]) {
        ++*cursor;
    }
}

static bool skip_object(part_walk *walk, const svk_node *proxy, size_t offset) {
    skip_part(walk, offset, proxy->size);
    return true;
}

/* Whether an element has a byte that is not zero outside its saved members. */
static bool has_unsaved_data(const svk_node *container, char *element) {
    size_t cursor = 0;
    size_t before = 0;
    part_walk walk = {skip_object, skip_part, .stride = container->held.stride, .cursor = &cursor};
    walk.to = element;
    do { /* Rows need not be in the order of their members. */
        before = cursor;
        (void)walk_parts(&walk, container->element, container->held.shift);
    } while (cursor > before);
    return cursor < walk.stride;
}

static void destroy_elements(const svk_heap *heap, char *first, size_t count) {
    const svk_element_heap *self = (const svk_element_heap *)heap;
    const svk_holding *held = &self->container->held;
    const savekit_lifetime *whole = held->element_class;
    part_walk walk = {.pass = self->pass, .objects = SIZE_MAX};
    for (size_t i = 0; i < count; i++) {
        walk.to = first + i * held->stride;
        /* With no default constructor, a load makes only the saved members, and the rest is zeros.
         * The destructor could not be trusted with those. */
        bool constructed =
            whole && (whole->construct || has_unsaved_data(self->container, walk.to));
        /* A destructor sees to its members, which need only be released. */
        walk.on_object = constructed ? release_part : destroy_part;
        (void)walk_parts(&walk, self->container->element, held->shift);
        if (constructed && whole->destroy) {
            whole->destroy(walk.to, 1);
        }
    }
}

/* Zeroes their saved bytes and, with `on_object`, sees to their objects. */
static bool empty_elements(const svk_element_heap *self, char *first, size_t count,
                           bool (*on_object)(part_walk *, const svk_node *, size_t)) {
    const svk_holding *held = &self->container->held;
    part_walk walk = {on_object, zero_parts, .pass = self->pass, .count = count,
                      .stride = held->stride};
    walk.to = first;
    return walk_parts(&walk, self->container->element, held->shift);
}

void svk_disown_elements(const svk_heap *heap, char *first, size_t count) {
    (void)empty_elements((const svk_element_heap *)heap, first, count, NULL);
}

static bool construct_elements(const svk_heap *heap, char *first, size_t count) {
    const svk_element_heap *self = (const svk_element_heap *)heap;
    const svk_holding *held = &self->container->held;
    if (held->element_class && held->element_class->construct) {
        if (!check_thrown(self->pass, held->element_class->construct(first, count),
                          "a constructor")) {
            return false;
        }
        if (!empty_elements(self, first, count, reset_parts)) {
            destroy_elements(heap, first, count);
            return false;
        }
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        if (!svk_construct_objects(self->pass, self->container->element,
                                   first + i * held->stride + held->shift)) {
            destroy_elements(heap, first, i);
            return false;
        }
    }
    return true;
}

/* Members without a row are as their constructor left them in both, so they need no moving. */
static bool move_elements(const svk_heap *heap, char *to, char *from, size_t count) {
    const svk_element_heap *self = (const svk_element_heap *)heap;
    const svk_node *element = self->container->element;
    const svk_holding *held = &self->container->held;
    size_t end = count * held->stride;
    for (size_t at = held->shift; at < end; at += held->stride) {
        if (!svk_move_objects(self->pass, element, to + at, from + at)) {
            return false;
        }
    }
    for (size_t at = held->shift; at < end; at += held->stride) {
        svk_copy_saved_bytes(element, to + at, from + at);
    }
    svk_disown_elements(heap, from, count);
    return true;
}

const svk_heap *svk_make_element_heap(svk_pass *pass, const svk_node *container,
                                      svk_element_heap *room) {
    static const svk_lifetime moved_as_bytes = {construct_elements, destroy_elements, NULL};
    static const svk_lifetime moved_by_rows = {construct_elements, destroy_elements, move_elements};
    container = container->current ? container->current : container;
    const savekit_lifetime *whole = container->held.element_class;
    *room = (svk_element_heap){pass->heap, pass, container};
    if ((container->element->holds & SVK_HOLDS_OBJECTS) || (whole && whole->destroy)) {
        room->heap.lifetime = &moved_by_rows;
    } else if (whole) {
        room->heap.lifetime = &moved_as_bytes;
    }
    return &room->heap;
}

/* ---- The handover ---- */

typedef struct old_value {
    const svk_node *proxy;
    char *place, *kept; /* The game's object, and the spare that its value is moved to... */
    bool moved;         /* ...and whether it has been. */
    bool unmade;        /* The place was all zeros, and an object was made there instead. */
} old_value;

static bool hand_over_part(part_walk *walk, const svk_node *proxy, size_t offset) {
    svk_pass *pass = walk->pass;
    svk_buffer *log = &walk->handover->old_values;
    old_value old = {proxy, walk->to + offset, NULL, false, false};
    old.kept = svk_arena_take_aligned(pass->env, &pass->lasting, 1, proxy->size, proxy->alignment);
    if (!old.kept || !svk_buffer_reserve(pass->env, log, sizeof old)) {
        return svk_no_memory(pass->result);
    }
    if (!svk_construct_proxied(pass, proxy, old.kept)) {
        return false;
    }
    /* The game's memory may be only zeroed. Where that cannot be an object as new, one is made. */
    bool zeroed = walk->handover->was_live ? may_be_unconstructed(proxy, old.place)
                                           : svk_all_zeros(old.place, proxy->size);
    old.unmade = zeroed && !svk_all_zeros(old.kept, proxy->size);
    if (old.unmade) {
        old.moved = svk_construct_proxied(pass, proxy, old.place);
    } else {
        old.moved = check_thrown(pass, move_object(proxy, old.kept, old.place), "an assignment");
    }
    (void)svk_buffer_append(pass->env, log, &old, sizeof old);
    return old.moved && move_part(walk, proxy, offset);
}

bool svk_hand_over_objects(svk_pass *pass, svk_handover *handover, const svk_node *node, char *to,
                           char *from) {
    part_walk walk = {.on_object = hand_over_part, .pass = pass, .handover = handover};
    walk.to = to;
    walk.from = from;
    return walk_parts(&walk, node, 0);
}

static void give_back(svk_pass *pass, const old_value *old) {
    if (!old->unmade) {
        if (old->moved) {
            (void)check_thrown(pass, move_object(old->proxy, old->place, old->kept),
                               "the load failed, and a value is lost: putting it back");
        }
        return;
    }
    if (old->moved) {
        if (old->proxy->proxy->move) {
            svk_release_proxied(pass, old->proxy, old->place);
        }
        destroy_object(old->proxy, old->place);
    }
    memset(old->place, 0, old->proxy->size);
}

void svk_end_handover(svk_pass *pass, svk_handover *handover, bool stands) {
    const old_value *olds = (const old_value *)(const void *)handover->old_values.data;
    for (size_t i = handover->old_values.size / sizeof *olds; i-- > 0;) {
        const old_value *old = &olds[i];
        if (!stands) {
            give_back(pass, old);
        }
        if (handover->was_live || old->proxy->proxy->move) {
            svk_release_proxied(pass, old->proxy, old->kept);
        }
        destroy_object(old->proxy, old->kept);
    }
    svk_buffer_free(pass->env, &handover->old_values);
}
