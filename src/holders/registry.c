/* Which holder each shape of row has. */
#include "holders/holders.h"

const svk_sequence_holder *svk_sequence_holder_for(int shape) {
    static const svk_sequence_holder *const by_shape[] = {
        [SAVEKIT_SHAPE_FIXED] = &svk_inline_array,
        [SAVEKIT_SHAPE_BOUNDED] = &svk_inline_array,
        [SAVEKIT_SHAPE_BOUNDED_MAP] = &svk_inline_array,
        [SAVEKIT_SHAPE_HEAP] = &svk_heap_array,
        [SAVEKIT_SHAPE_HEAP_MAP] = &svk_heap_array,
        [SAVEKIT_SHAPE_TABLE] = &svk_heap_array,
        [SAVEKIT_SHAPE_LINKED] = &svk_linked_list,
        [SAVEKIT_SHAPE_DOUBLY_LINKED] = &svk_doubly_linked_list,
    };
    return (size_t)shape < SVK_COUNT(by_shape) ? by_shape[shape] : NULL;
}

const svk_optional_holder *svk_optional_holder_for(int shape) {
    if (shape == SAVEKIT_SHAPE_FLAGGED) {
        return &svk_flagged_value;
    }
    return shape == SAVEKIT_SHAPE_POINTER ? &svk_owning_pointer : NULL;
}
