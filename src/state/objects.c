#include "state/objects.h"

/* ---- One proxied object. Its functions are its C++ class's or, in a table that a binding has
 * made by hand, the proxy's own; there `destroy` is the destructor too. ---- */

static bool threw(svk_pass *pass, const char *what) {
    return svk_invalid(pass, "%s threw an exception", what);
}

bool svk_construct_proxied(svk_pass *pass, const svk_node *proxy, char *at) {
    if (proxy->proxy->construct) {
        proxy->proxy->construct(at);
    } else if (proxy->proxied_class->construct && !proxy->proxied_class->construct(at, 1)) {
        return threw(pass, "a constructor");
    }
    return true;
}

static bool move_object(svk_pass *pass, const svk_node *proxy, char *to, char *from) {
    if (proxy->proxy->move) {
        proxy->proxy->move(to, from);
    } else if (!proxy->proxied_class->move(to, from)) {
        return threw(pass, "an assignment");
    }
    return true;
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
    } else {
        (void)proxy->proxied_class->reset(at);
    }
}

/* ---- A walk over the saved members that lie inline in a value ---- */

typedef struct part_walk {
    /* Either may be NULL. The offsets are from `to`, and from `from`. */
    bool (*on_object)(struct part_walk *walk, const svk_node *proxy, size_t offset);
    void (*on_bytes)(const struct part_walk *walk, size_t offset, size_t size);
    svk_pass *pass;
    char *to, *from;
    size_t count, stride; /* For a walk that serves a run of elements at once. */
    size_t objects;       /* How many were constructed, or are left to destroy. */
    svk_handover *handover;
} part_walk;

static void visit_companion(const part_walk *walk, size_t offset, svk_companion companion) {
    if (walk->on_bytes && companion.width) {
        walk->on_bytes(walk, offset + (size_t)companion.at, companion.width);
    }
}

static bool walk_parts(part_walk *walk, const svk_node *node, size_t offset) {
    const svk_holding *held = &node->held;
    bool has_objects = node->holds & SVK_HOLDS_OBJECTS;
    if (node->is_game_table || !(has_objects || walk->on_bytes)) {
        return true;
    }
    if (node->kind == SVK_PROXY && has_objects) {
        return !walk->on_object || walk->on_object(walk, node, offset);
    }
    visit_companion(walk, offset, held->count);
    visit_companion(walk, offset, held->room);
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
    return move_object(walk->pass, proxy, walk->to + offset, walk->from + offset);
}

static void copy_part(const part_walk *walk, size_t offset, size_t size) {
    memcpy(walk->to + offset, walk->from + offset, size);
}

static void zero_parts(const part_walk *walk, size_t offset, size_t size) {
    for (size_t i = 0; i < walk->count; i++) {
        memset(walk->to + i * walk->stride + offset, 0, size);
    }
}

/* A member's initialiser may have filled it, and a proxy's `load` expects it as new. */
static bool reset_parts(part_walk *walk, const svk_node *proxy, size_t offset) {
    for (size_t i = 0; proxy->proxied_class->reset && i < walk->count; i++) {
        if (!proxy->proxied_class->reset(walk->to + i * walk->stride + offset)) {
            return threw(walk->pass, "a constructor or an assignment");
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

bool svk_move_objects(svk_pass *pass, const svk_node *node, char *to, char *from) {
    part_walk walk = {.on_object = move_part, .pass = pass};
    walk.to = to;
    walk.from = from;
    return walk_parts(&walk, node, 0);
}

void svk_copy_saved_bytes(const svk_node *node, char *to, const char *from) {
    part_walk walk = {.on_bytes = copy_part, .from = svk_unconst(from)};
    walk.to = to;
    (void)walk_parts(&walk, node, 0);
}

void svk_zero_saved_bytes(const svk_node *node, char *at) {
    part_walk walk = {.on_bytes = zero_parts, .count = 1};
    walk.to = at;
    (void)walk_parts(&walk, node, 0);
}

/* ---- The lifetime of a container's elements ---- */

static void destroy_elements(const svk_heap *heap, char *first, size_t count) {
    const svk_element_heap *self = (const svk_element_heap *)heap;
    const svk_holding *held = &self->container->held;
    /* A destructor sees to its members, which need only be released. */
    part_walk walk = {.on_object = held->element_class ? release_part : destroy_part,
                      .pass = self->pass,
                      .objects = SIZE_MAX};
    for (size_t i = 0; i < count; i++) {
        walk.to = first + i * held->stride;
        (void)walk_parts(&walk, self->container->element, held->shift);
    }
    if (held->element_class && held->element_class->destroy) {
        held->element_class->destroy(first, count);
    }
}

/* Zeroes their saved bytes and, with `on_object`, sees to their objects. */
static bool empty_elements(const svk_element_heap *self, char *first, size_t count,
                           bool (*on_object)(part_walk *, const svk_node *, size_t)) {
    const svk_holding *held = &self->container->held;
    part_walk walk = {on_object, zero_parts, self->pass, .count = count, .stride = held->stride};
    walk.to = first;
    return walk_parts(&walk, self->container->element, held->shift);
}

void svk_disown_elements(const svk_heap *heap, char *first, size_t count) {
    (void)empty_elements((const svk_element_heap *)heap, first, count, NULL);
}

static bool construct_elements(const svk_heap *heap, char *first, size_t count) {
    const svk_element_heap *self = (const svk_element_heap *)heap;
    const svk_holding *held = &self->container->held;
    if (held->element_class) {
        if (!held->element_class->construct(first, count)) {
            return threw(self->pass, "a constructor");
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
    /* SAVEKIT_INTO may be given memory that is only zeroed, as by calloc. Where that cannot be an
     * object as new, one is made; the old value was not to be freed in any case. */
    old.unmade = !walk->handover->was_live && svk_all_zeros(old.place, proxy->size) &&
                 !svk_all_zeros(old.kept, proxy->size);
    old.moved = old.unmade ? svk_construct_proxied(pass, proxy, old.place)
                           : move_object(pass, proxy, old.kept, old.place);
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
        if (old->moved && !move_object(pass, old->proxy, old->place, old->kept)) {
            (void)threw(pass, "the load failed, and a value is lost: putting it back");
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
