/* C's three ways of holding text: char[N], a `char *` that the state owns, and a `const char *`. */
#include "base/vector.h"
#include "holders/holders.h"

/* Text that has no NUL fills the array. */
static svk_text get_inline_text(const svk_holding *held, const char *at) {
    return (svk_text){at, svk_bounded_length(at, held->capacity)};
}

static bool set_inline_text(const svk_heap *heap, const svk_holding *held, char *at,
                            svk_text text) {
    (void)heap;
    SVK_ASSERT(text.length <= held->capacity);
    memcpy(at, text.data, text.length);
    return true;
}

static svk_text get_text_that_may_be_full(const svk_holding *held, const char *at) {
    return (svk_text){at, svk_bounded_length(at, held->capacity - 1)};
}

static svk_text get_pointed_text(const svk_holding *held, const char *at) {
    (void)held;
    const char *text = svk_load_pointer(at);
    return (svk_text){text, text ? strlen(text) : 0};
}

static bool point_to_text(const svk_heap *heap, char *at, const char *copy) {
    if (!copy) {
        return svk_no_memory(heap->result);
    }
    svk_store_pointer(at, copy);
    return true;
}

static bool set_owned_text(const svk_heap *heap, const svk_holding *held, char *at, svk_text text) {
    (void)held;
    return point_to_text(heap, at, svk_copy_text(heap->env, text.data, text.length));
}

static void clear_owned_text(const svk_heap *heap, char *at) {
    svk_free(heap->env, svk_load_pointer(at));
    svk_store_pointer(at, NULL);
}

static bool add_to_owned_text(const svk_heap *heap, const svk_holding *held, char *at,
                              svk_text text) {
    (void)held;
    char *old = svk_load_pointer(at);
    size_t length = old ? strlen(old) : 0;
    char *both = svk_resize(heap->env, old, length, length + text.length + 1);
    if (!both) {
        return svk_no_memory(heap->result);
    }
    memcpy(both + length, text.data, text.length);
    both[length + text.length] = '\0';
    svk_store_pointer(at, both);
    return true;
}

static bool set_pooled_text(const svk_heap *heap, const svk_holding *held, char *at,
                            svk_text text) {
    (void)held;
    return point_to_text(heap, at, svk_pool_add(heap->pool_env, heap->pool, text));
}

const svk_text_holder svk_inline_text = {SVK_IN_PLACE, get_inline_text, set_inline_text, NULL};
const svk_text_holder svk_text_that_may_be_full = {SVK_IN_PLACE, get_text_that_may_be_full,
                                                   set_inline_text, NULL};
const svk_text_holder svk_owned_text = {SVK_ONE_BLOCK, get_pointed_text, set_owned_text,
                                        clear_owned_text};
const svk_text_holder svk_pooled_text = {SVK_ONE_BLOCK, get_pointed_text, set_pooled_text, NULL};
const svk_text_holder svk_kept_text_holder = {SVK_ONE_BLOCK, get_pointed_text, add_to_owned_text,
                                              clear_owned_text};
