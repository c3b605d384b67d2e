/* The ids of structs that references point to, and that have no member for one.
 *
 * A save numbers them as it comes to them, and writes each number as an ordinary id, so that a
 * reference survives a step or an edit that reorders its target. Meanwhile the number is a note on
 * the struct's address (notes.h). What must hold during a load:
 * - Every struct of such a type gets a note as it is filled, if only of 0, which is no number. So a
 *   note on memory that has been freed is never read.
 * - Whatever moves such a struct calls svk_move_numbers. */
#ifndef SVK_NUMBERS_H
#define SVK_NUMBERS_H

#include "state/notes.h"

typedef enum svk_number_role {
    SVK_NO_NUMBER,
    SVK_OWN_NUMBER,     /* The struct is there, and references may point to it. */
    SVK_COPYS_NUMBER,   /* It is a copy of one that is elsewhere... */
    SVK_FLEETING_NUMBER /* ...and one that is gone once its number has been read. */
} svk_number_role;

/* A note's mark has the role, the address's last byte, and the typed step that it was made for. A
 * step can hand back structs that no load has filled, at addresses where others once were. */
enum { SVK_ROLE_MASK = 3, SVK_ADDRESS_SHIFT = 2, SVK_STEP_SHIFT = 10 };

SVK_INLINE uint32_t svk_number_mark(const char *at, svk_number_role role, uint32_t typed_step) {
    return (uint32_t)role | (uint32_t)((uintptr_t)at & 0xFF) << SVK_ADDRESS_SHIFT |
           typed_step << SVK_STEP_SHIFT;
}

/* NULL if no struct of that type has a number at this very address. `at` is not followed. */
SVK_INLINE svk_note *svk_find_number(svk_pass *pass, const svk_adapter *numbering, const char *at) {
    svk_note *note = svk_note_at(pass, numbering, (uintptr_t)at >> numbering->spacing_bits, false);
    bool is_there = note && (note->mark & SVK_ROLE_MASK) &&
                    (uint8_t)(note->mark >> SVK_ADDRESS_SHIFT) == (uint8_t)(uintptr_t)at;
    return is_there ? note : NULL;
}

SVK_INLINE bool svk_set_number(svk_pass *pass, const svk_adapter *numbering, const char *at,
                               uint32_t number, svk_number_role role) {
    svk_note *note = svk_note_at(pass, numbering, (uintptr_t)at >> numbering->spacing_bits, true);
    if (!note) {
        return false;
    }
    note->value = number;
    note->mark = svk_number_mark(at, role, svk_in_typed_step(pass) ? pass->typed_step : 0);
    return true;
}

/* The number that the struct is to be saved with, or 0. */
SVK_INLINE uint32_t svk_take_number(svk_pass *pass, const svk_adapter *numbering, const char *at) {
    svk_note *note = svk_find_number(pass, numbering, at);
    if (!note || (pass->typed_batches &&
                  (note->mark ^ svk_number_mark(at, 0, pass->typed_step)) >> SVK_STEP_SHIFT)) {
        return 0;
    }
    if ((note->mark & SVK_ROLE_MASK) == SVK_FLEETING_NUMBER) {
        note->mark = 0;
    }
    return note->value;
}

bool svk_transfer_numbers(svk_pass *pass, const svk_node *node, char *to, const char *from,
                          size_t count, size_t stride, bool copies);

/* For `count` values, `stride` bytes apart, that have moved. `from` is not followed, and the two
 * ranges may overlap. */
SVK_INLINE bool svk_move_numbers(svk_pass *pass, const svk_node *node, char *to, const char *from,
                                 size_t count, size_t stride) {
    return SVK_LIKELY(!(node->holds & SVK_HOLDS_NUMBERED)) || to == from ||
           svk_transfer_numbers(pass, node, to, from, count, stride, false);
}

/* For a value that has been copied in order to be saved. */
SVK_INLINE bool svk_copy_numbers(svk_pass *pass, const svk_node *node, char *to, const char *from) {
    return !(node->holds & SVK_HOLDS_NUMBERED) ||
           svk_transfer_numbers(pass, node, to, from, 1, 0, true);
}

#endif
