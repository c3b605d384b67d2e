#include "migrate/typed.h"

#include "migrate/lacking.h"
#include "state/copy.h"
#include "state/get.h"
#include "state/numbers.h"
#include "state/put.h"
#include "state/release.h"
#include "value/tree.h"

/* ---- The borrowed heap. Each block follows its size. ---- */

typedef struct svk_borrowed_block {
    const struct svk_borrowed_block *next;
    const char *start;
    size_t size;
} svk_borrowed_block;

/* Gives the block back, or NULL without memory. */
static void *list_borrowed(svk_typed_batch *batch, char *start, size_t size) {
    if (!start || !batch->forgets_numbers) {
        return start;
    }
    svk_borrowed_block *block = svk_arena_unzeroed(batch->env, &batch->arena, 1, sizeof *block);
    if (!block) {
        return NULL;
    }
    *block = (svk_borrowed_block){batch->blocks, start, size};
    batch->blocks = block;
    return start;
}

static void *borrow_block(size_t size, void *user) {
    svk_typed_batch *batch = user;
    char *block = size < SIZE_MAX / 2
                      ? svk_arena_unzeroed(batch->env, &batch->arena, 1, SVK_USUAL_ALIGNMENT + size)
                      : NULL;
    if (!block) {
        return NULL;
    }
    memcpy(block, &size, sizeof size);
    return list_borrowed(batch, block + SVK_USUAL_ALIGNMENT, size);
}

static void *borrow_again(void *block, size_t size, void *user) {
    size_t old_size = 0;
    memcpy(&old_size, (char *)block - SVK_USUAL_ALIGNMENT, sizeof old_size);
    if (size <= old_size) {
        return block;
    }
    void *larger = borrow_block(size, user);
    return larger ? memcpy(larger, block, old_size) : NULL;
}

static void *borrow_aligned(size_t alignment, size_t size, void *user) {
    svk_typed_batch *batch = user;
    char *block =
        svk_arena_take_aligned(batch->env, &batch->arena, size / alignment, alignment, alignment);
    return list_borrowed(batch, block, size);
}

static void keep_borrowed(void *block, void *user) {
    (void)block;
    (void)user;
}

/* A step is given its whole struct, even for a summary. */
static void use_borrowed_heap(svk_pass *pass, svk_typed_batch *batch) {
    pass->heap.env = &batch->borrowed;
    pass->mode.summary = false;
}

static void use_own_heap(svk_pass *pass, const svk_typed_batch *batch) {
    pass->heap.env = batch->heap_env;
    pass->mode = batch->mode;
    pass->memory = batch->memory;
}

/* ---- Batches ---- */

/* Few structs have any of the game's own arrays, so most are spared the call. */
SVK_INLINE bool hand_on_lacking(svk_pass *pass, const svk_node *to_record, const char *to,
                                const svk_node *from_record, const char *from) {
    return SVK_LIKELY(!(to_record->holds & SVK_HOLDS_ROOT_PARTS)) ||
           svk_pass_on_lacking(pass, to_record, to, from_record, from);
}

bool svk_begin_typed(svk_pass *pass, const svk_step *step, size_t count, svk_typed_batch *batch) {
    batch->step = step;
    batch->arena = (svk_arena){0};
    batch->loans = NULL;
    batch->forgets_numbers = pass->typed_batches && step->typed->numberings.size;
    batch->blocks = NULL;
    batch->lent = 0;
    batch->borrowed = *pass->env;
    batch->borrowed.allocator =
        (savekit_allocator){borrow_block, borrow_again, keep_borrowed, batch};
    batch->borrowed.allocate_aligned = borrow_aligned;
    batch->borrowed.uses_malloc = false;
    batch->borrowed.is_borrowed = true;
    batch->env = pass->env;
    batch->heap_env = pass->heap.env;
    batch->mode = pass->mode;
    batch->memory = pass->memory;
    if (!svk_begin_stand_ins(pass, &step->typed->old, count, &batch->olds)) {
        return false;
    }
    /* An earlier step may have left notes here. Clearing them takes no memory. */
    (void)hand_on_lacking(pass, step->typed->old.element, batch->olds.first, NULL, NULL);
    const svk_holding *now = &step->typed->now.held;
    batch->now = now->plain_elements ? svk_arena_take_aligned(pass->env, &pass->scratch, 1,
                                                              now->stride, now->alignment)
                                     : NULL;
    pass->typed_step += pass->typed_batches++ == 0;
    use_borrowed_heap(pass, batch);
    return true;
}

void svk_end_typed(svk_pass *pass, svk_typed_batch *batch) {
    const svk_typed *typed = batch->step->typed;
    use_borrowed_heap(pass, batch);
    svk_end_loans(pass, &batch->loans);
    for (size_t i = batch->lent; typed->has_objects && i < batch->olds.count; i++) {
        svk_discard(pass, typed->old.element, svk_stand_in(&batch->olds, i));
    }
    svk_end_stand_ins(pass, &batch->olds, false);
    use_own_heap(pass, batch);
    pass->typed_batches--;
    svk_arena_free(pass->env, &batch->arena);
}

/* From here on it is the loans, and not the batch, that see to what this old struct holds. */
static bool lend_old_struct(svk_pass *pass, svk_typed_batch *batch, size_t index) {
    const svk_typed *typed = batch->step->typed;
    SVK_ASSERT(index == batch->lent);
    bool lent = !typed->has_objects ||
                svk_note_loans(pass, &batch->arena, &batch->loans, typed->old.element,
                               svk_stand_in(&batch->olds, index));
    batch->lent += lent;
    return lent;
}

/* Shows a watcher the old struct, as a tree. */
static SVK_COLD bool show_old_struct(svk_pass *pass, svk_typed_batch *batch, const char *old) {
    const svk_node *record = batch->step->typed->old.element;
    svk_value value;
    use_own_heap(pass, batch);
    pass->mode.unlinked = true;
    json_t *tree = svk_get_value(pass, record, old, &batch->arena, &value)
                       ? svk_tree_from_value(pass->env, &value, NULL, pass->result)
                       : NULL;
    pass->mode = batch->mode;
    if (!tree) {
        return false;
    }
    pass->watcher->step(pass->watcher, batch->step, record, tree);
    json_decref(tree);
    return true;
}

/* Readies the new struct for the step, and leaves the pass as the batch found it. */
SVK_INLINE bool start_new_struct(svk_pass *pass, svk_typed_batch *batch, size_t index, char *now) {
    const char *old = svk_stand_in(&batch->olds, index);
    const svk_typed *typed = batch->step->typed;
    uint64_t defaults_used = pass->result->defaults_used;
    use_borrowed_heap(pass, batch);
    pass->mode.initialising = pass->mode.unlinked = true;
    bool carried = lend_old_struct(pass, batch, index) &&
                   hand_on_lacking(pass, typed->now.element, now, typed->old.element, old) &&
                   svk_carry_over(pass, batch, now, old);
    pass->result->defaults_used = defaults_used;
    use_own_heap(pass, batch);
    return carried;
}

/* ---- Numbers. A step can make a struct anywhere, and it must not get the number of one that an
 * earlier record had there. Only each outermost batch has a mark of its own to tell them by. ----
 */

static bool forget_numbers_in(svk_pass *pass, const svk_typed *typed, const char *start,
                              size_t size) {
    for (size_t at = 0; at < typed->numberings.size; at += sizeof(svk_adapter *)) {
        const void *numbering = svk_load_pointer(typed->numberings.data + at);
        if (!svk_forget_numbers(pass, numbering, start, size)) {
            return false;
        }
    }
    return true;
}

/* Once the step has run on the struct at `index`, and its outcome has been read. */
static bool forget_used_numbers(svk_pass *pass, const svk_typed_batch *batch, size_t index,
                                const char *now) {
    const svk_typed *typed = batch->step->typed;
    if ((typed->now.element->holds & SVK_HOLDS_NUMBERED) &&
        !forget_numbers_in(pass, typed, now, typed->now.held.stride)) {
        return false;
    }
    if (!batch->forgets_numbers || index + 1 < batch->olds.count) {
        return true;
    }
    for (const svk_borrowed_block *block = batch->blocks; block; block = block->next) {
        if (!forget_numbers_in(pass, typed, block->start, block->size)) {
            return false;
        }
    }
    return forget_numbers_in(pass, typed, batch->olds.first,
                             batch->olds.count * typed->old.held.stride);
}

/* ---- Probes: see misfits.h ---- */

static bool run_probe(svk_pass *pass, svk_typed_batch *probe, char *now,
                      const svk_misfits *misfits) {
    const svk_step *step = probe->step;
    probe->misfits = (svk_misfits){.probe_arena = &probe->arena};
    if (!start_new_struct(pass, probe, 0, now)) {
        return false;
    }
    /* Only what it writes matters, since it has already accepted the real struct. */
    (void)step->typed->run(svk_stand_in(&probe->olds, 0), now, &pass->context);
    if (pass->result->status != SAVEKIT_OK && !svk_excuse_invalid(pass->result)) {
        return svk_blame_step(step, pass->result);
    }
    pass->mode.unlinked = true;
    return svk_check_misfits(pass, step, misfits, &probe->misfits);
}

/* The probe has a copy of the old struct, because a step may change what its two structs share. */
static SVK_COLD bool probe_misfits(svk_pass *pass, const svk_typed_batch *batch, const char *old) {
    const svk_typed *typed = batch->step->typed;
    svk_typed_batch probe;
    svk_stand_ins now;
    if (!svk_begin_typed(pass, batch->step, 1, &probe)) {
        return false;
    }
    pass->mode.relaxed = true; /* The first run may have left a shared value out of its range. */
    bool passed = svk_copy_value(pass, typed->old.element, svk_stand_in(&probe.olds, 0), old);
    use_own_heap(pass, &probe);
    passed = passed && svk_begin_stand_ins(pass, &typed->now, 1, &now);
    if (passed) {
        passed = run_probe(pass, &probe, now.first, &batch->misfits) &&
                 forget_used_numbers(pass, &probe, 0, now.first);
        svk_end_stand_ins(pass, &now, false);
    }
    svk_end_typed(pass, &probe);
    return passed;
}

/* ---- Running the step ---- */

/* This leaves the pass as the batch found it. */
static bool fill_new_struct(svk_pass *pass, svk_typed_batch *batch, size_t index, char *now) {
    const svk_typed *typed = batch->step->typed;
    const char *old = svk_stand_in(&batch->olds, index);
    if (SVK_UNLIKELY(pass->watcher) && pass->watcher->step && !show_old_struct(pass, batch, old)) {
        return false;
    }
    batch->misfits = (svk_misfits){0};
    if (!start_new_struct(pass, batch, index, now)) {
        return false;
    }
    if (!svk_judge_step(batch->step, typed->run(old, now, &pass->context), pass->result)) {
        return false;
    }
    if (SVK_LIKELY(!batch->misfits.first) || svk_all_misfits_changed(&batch->misfits)) {
        return true;
    }
    return probe_misfits(pass, batch, old);
}

/* It may use today's tables, but the next step must see the names of its own version. */
static bool get_new_struct(svk_pass *pass, svk_typed_batch *batch, const char *now,
                           svk_arena *arena, svk_value *value) {
    pass->mode.unlinked = true;
    bool got = svk_get_value_in_version(pass, batch->step->typed->now.element, now,
                                        batch->step->from + 1, arena, value);
    pass->mode = batch->mode;
    if (got) {
        svk_leave_out_lacking(pass, batch->step->typed->now.element, now, value);
    }
    return got;
}

/* The next step is typed too, and takes the very struct that this one gives. */
static bool hand_to_next_step(svk_pass *pass, const svk_node *upgrade, char *at, const char *now) {
    const svk_step *step = svk_as_old(upgrade)->step;
    svk_typed_batch next;
    if (!svk_begin_typed(pass, step, 1, &next)) {
        return false;
    }
    const svk_node *record = step->typed->old.element;
    char *old = svk_stand_in(&next.olds, 0);
    bool done = svk_copy_value(pass, record, old, now) &&
                hand_on_lacking(pass, record, old, record, now) &&
                svk_run_typed(pass, &next, 0, upgrade->upgraded, at);
    svk_end_typed(pass, &next);
    return done;
}

static bool deliver(svk_pass *pass, svk_typed_batch *batch, const svk_node *upgraded, char *at,
                    const char *now) {
    const savekit_type *type = batch->step->typed->now.element->type;
    if (!upgraded->is_old && upgraded->type == type) {
        return svk_copy_value(pass, upgraded, at, now) &&
               hand_on_lacking(pass, upgraded, at, upgraded, now);
    }
    if (svk_is_typed_upgrade(upgraded) && upgraded->element->type == type &&
        svk_is_changed_by(upgraded->element, svk_as_old(upgraded)->step)) {
        return hand_to_next_step(pass, upgraded, at, now);
    }
    svk_arena arena = {0};
    svk_value value;
    bool put = get_new_struct(pass, batch, now, &arena, &value) &&
               svk_put_value(pass, upgraded, at, &value);
    svk_arena_free(pass->env, &arena);
    return put;
}

bool svk_run_typed(svk_pass *pass, svk_typed_batch *batch, size_t index, const svk_node *upgraded,
                   char *at) {
    const svk_node *stand_in = &batch->step->typed->now;
    svk_stand_ins now = {.first = batch->now, .mark = pass->scratch};
    if (batch->now) {
        memset(now.first, 0, stand_in->held.stride);
    } else if (!svk_begin_stand_ins(pass, stand_in, 1, &now)) {
        return false;
    }
    bool done = fill_new_struct(pass, batch, index, now.first) &&
                deliver(pass, batch, upgraded, at, now.first) &&
                forget_used_numbers(pass, batch, index, now.first);
    batch->memory = pass->memory;
    if (!batch->now) {
        svk_end_stand_ins(pass, &now, false);
    } else if (pass->scratch.chunk != now.mark.chunk || pass->scratch.used != now.mark.used) {
        svk_arena_rewind(pass->env, &pass->scratch, now.mark);
    }
    return done;
}

bool svk_run_typed_to_value(svk_pass *pass, svk_typed_batch *batch, svk_value *value) {
    svk_stand_ins now;
    if (!svk_begin_stand_ins(pass, &batch->step->typed->now, 1, &now)) {
        return false;
    }
    bool done = fill_new_struct(pass, batch, 0, now.first) &&
                get_new_struct(pass, batch, now.first, &batch->arena, value) &&
                forget_used_numbers(pass, batch, 0, now.first);
    svk_end_stand_ins(pass, &now, false);
    return done;
}
