/* What all holders share: reading a row, and making and ending elements. */
#include "holders/holders.h"

const savekit_option *svk_find_option(const savekit_field *row, int id) {
    for (size_t i = 0; i < SAVEKIT_OPTIONS_MAX && row->options[i].id; i++) {
        if (row->options[i].id == id) {
            return &row->options[i];
        }
    }
    return NULL;
}

bool svk_fit_companion(const savekit_field *row, savekit_companion member, svk_companion *made) {
    uint64_t all = svk_width_mask(member.size);
    *made = (svk_companion){(ptrdiff_t)member.offset - (ptrdiff_t)row->offset, member.size,
                            member.kind == SAVEKIT_KIND_INT ? all >> 1 : all};
    return svk_is_width(member.size);
}

savekit_companion svk_member_of(const savekit_option *option) {
    return (savekit_companion){option->offset, (size_t)option->bits, option->kind};
}

const char *svk_fit_sequence(svk_holding *held, const savekit_field *row) {
    for (size_t i = 0; i < SVK_EXTRA_COMPANIONS && held->sequence->extra_options[i]; i++) {
        const savekit_option *option = svk_find_option(row, held->sequence->extra_options[i]);
        if (!option || !svk_fit_companion(row, svk_member_of(option), &held->extra[i])) {
            return "a member that its shape needs is missing, or is not of 1, 2, 4 or 8 bytes";
        }
    }
    return held->sequence->fit(held, row);
}

char *svk_allocate_elements(const svk_heap *heap, const svk_holding *held, size_t count) {
    const svk_env *env = heap->env;
    char *block = NULL;
    SVK_ASSERT(count > 0 && count <= SIZE_MAX / held->stride); /* limits.memory has seen to it. */
    if (held->alignment > SVK_USUAL_ALIGNMENT) {
        block = env->allocate_aligned(held->alignment, count * held->stride, env->allocator.user);
    } else {
        block = svk_allocate(env, count * held->stride);
    }
    if (!block) {
        (void)svk_no_memory(heap->result);
    }
    return block;
}

bool svk_begin_elements(const svk_heap *heap, const svk_holding *held, char *first, size_t count) {
    svk_will_write(first, count * held->stride);
    memset(first, 0, count * held->stride);
    return !heap->lifetime || heap->lifetime->construct(heap, first, count);
}

char *svk_new_element(const svk_heap *heap, const svk_holding *held) {
    char *element = svk_allocate_elements(heap, held, 1);
    if (element && !svk_begin_elements(heap, held, element, 1)) {
        svk_free(heap->env, element);
        return NULL;
    }
    return element;
}

void svk_delete_elements(const svk_heap *heap, char *block, size_t count) {
    if (block && heap->lifetime) {
        heap->lifetime->destroy(heap, block, count);
    }
    svk_free(heap->env, block);
}
