/* The ids of structs that references point to, and that have no member for one.
 *
 * A save numbers them as it comes to them, and writes each number as an ordinary id, so that a
 * reference survives a step or an edit that reorders its target. Meanwhile the number is a note on
 * the struct's address (notes.h), or part of a run. What must hold during a load:
 * - Every struct of such a type gets a note as it is filled, if only of 0, which is no number. So a
 *   note on memory that has been freed is never read.
 * - Whatever moves such a struct calls svk_move_numbers. */
#ifndef SVK_NUMBERS_H
#define SVK_NUMBERS_H

#include "state/notes.h"

/* Whether a PROXY is the one for such an id. */
SVK_INLINE bool svk_is_numbering(const svk_node *proxy) {
    return proxy->adapter && proxy->adapter->kind == SVK_NUMBERING;
}

/* The bytes that a load's notes may take for one struct. A save counts them, so that it loads. */
enum { SVK_NOTES_FOR_A_NUMBER = 64 };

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

/* Evenly spaced structs whose numbers count up, as those of an array do, need no note each. A type
 * has one such run, which is its first long one. It hides any notes on its members' addresses. */
typedef struct svk_number_run {
    const svk_adapter *numbering;
    uintptr_t start;
    uint32_t stride, count;
    uint32_t first;      /* The number of the struct at `start`. */
    uint32_t typed_step; /* As in a mark. */
    bool has_notes;      /* Whether any struct of this type has had a note. */
} svk_number_run;

enum { SVK_NUMBER_RUNS = 16 }; /* Further types have notes alone. */

typedef struct svk_number_runs {
    size_t count;
    svk_number_run runs[SVK_NUMBER_RUNS];
} svk_number_runs;

SVK_INLINE svk_number_run *svk_run_of(const svk_pass *pass, const svk_adapter *numbering) {
    svk_number_runs *all = pass->number_runs;
    for (size_t i = 0; all && i < all->count; i++) {
        if (all->runs[i].numbering == numbering) {
            return &all->runs[i];
        }
    }
    return NULL;
}

/* The number of the run's member at this address, or 0. */
SVK_INLINE uint32_t svk_number_in_run(const svk_number_run *run, const char *at) {
    uintptr_t offset = (uintptr_t)at - run->start;
    if (offset >= (uintptr_t)run->count * run->stride) {
        return 0;
    }
    return (uint32_t)offset % run->stride ? 0 : run->first + (uint32_t)offset / run->stride;
}

SVK_INLINE svk_note *svk_noted_number(svk_pass *pass, const svk_adapter *numbering,
                                      const char *at) {
    svk_note *note = svk_note_at(pass, numbering, (uintptr_t)at >> numbering->spacing_bits, false);
    bool is_there = note && (note->mark & SVK_ROLE_MASK) &&
                    (uint8_t)(note->mark >> SVK_ADDRESS_SHIFT) == (uint8_t)(uintptr_t)at;
    return is_there ? note : NULL;
}

/* All zeros if no struct of that type has a number at this very address. `at` is not followed. */
SVK_INLINE svk_note svk_find_number(svk_pass *pass, const svk_adapter *numbering, const char *at) {
    const svk_number_run *run = svk_run_of(pass, numbering);
    svk_note found = {.value = run ? svk_number_in_run(run, at) : 0, .mark = 0};
    if (found.value) {
        found.mark = svk_number_mark(at, SVK_OWN_NUMBER, run->typed_step);
        return found;
    }
    const svk_note *note = run && !run->has_notes ? NULL : svk_noted_number(pass, numbering, at);
    return note ? *note : found;
}

bool svk_set_number(svk_pass *pass, const svk_adapter *numbering, const char *at, uint32_t number,
                    svk_number_role role);

/* For memory that will be used again, by structs that no load fills. `start` is not followed. */
bool svk_forget_numbers(svk_pass *pass, const svk_adapter *numbering, const char *start,
                        size_t size);

/* The number that the struct is to be saved with, or 0. */
SVK_INLINE uint32_t svk_take_number(svk_pass *pass, const svk_adapter *numbering, const char *at) {
    svk_note note = svk_find_number(pass, numbering, at);
    if (pass->typed_batches &&
        (note.mark ^ svk_number_mark(at, SVK_NO_NUMBER, pass->typed_step)) >> SVK_STEP_SHIFT) {
        return 0;
    }
    if ((note.mark & SVK_ROLE_MASK) == SVK_FLEETING_NUMBER) {
        svk_noted_number(pass, numbering, at)->mark = 0;
    }
    return note.value;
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
