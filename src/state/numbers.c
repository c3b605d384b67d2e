#include "state/numbers.h"

#include "state/adapters.h"

/* ---- Giving a struct its number ---- */

enum { LONG_RUN = 64 };

static bool put_note(svk_pass *pass, const svk_adapter *numbering, const char *at, svk_note note) {
    svk_number_run *run = svk_run_of(pass, numbering);
    svk_note *cell = svk_note_at(pass, numbering, (uintptr_t)at >> numbering->spacing_bits, true);
    if (run) {
        run->has_notes = true;
    }
    if (cell) {
        *cell = note;
    }
    return cell != NULL;
}

/* Whether a run reaches into a block. If so its members there may have been freed, so it must end
 * before the block gets notes, or it would hide or overwrite them. */
static bool meets(const svk_number_run *run, uintptr_t start, size_t size) {
    uintptr_t last = run->start + (uintptr_t)(run->count - 1) * run->stride;
    return run->count && run->start < start + size &&
           last + ((uintptr_t)1 << run->numbering->spacing_bits) > start;
}

/* Gives each member a note of its own instead. */
static bool dissolve_run(svk_pass *pass, svk_number_run *run) {
    for (uint32_t i = 0; i < run->count; i++) {
        const char *at = (const char *)(run->start + (uintptr_t)i * run->stride);
        svk_note note = {.value = run->first + i,
                         .mark = svk_number_mark(at, SVK_OWN_NUMBER, run->typed_step)};
        if (!put_note(pass, run->numbering, at, note)) {
            return false;
        }
    }
    run->count = 0;
    return true;
}

/* The second member sets the stride. A run stays short enough for 32-bit arithmetic. */
static bool extend_run(svk_number_run *run, const char *at, uint32_t number, uint32_t typed_step) {
    uintptr_t offset = (uintptr_t)at - run->start;
    if (!run->count || number != run->first + run->count || typed_step != run->typed_step ||
        !offset || offset > INT32_MAX ||
        (run->count > 1 && offset != (uintptr_t)run->count * run->stride)) {
        return false;
    }
    run->stride = run->count == 1 ? (uint32_t)offset : run->stride;
    run->count++;
    return true;
}

static bool add_run(svk_pass *pass, const svk_adapter *numbering, svk_number_run **run) {
    if (!pass->number_runs) {
        pass->number_runs = svk_allocate_zeroed(pass->env, 1, sizeof *pass->number_runs);
    }
    svk_number_runs *all = pass->number_runs;
    if (!all) {
        return svk_no_memory(pass->result);
    }
    if (all->count < SVK_NUMBER_RUNS) {
        *run = &all->runs[all->count++];
        **run = (svk_number_run){.numbering = numbering, .has_notes = pass->notes != NULL};
    }
    return true;
}

bool svk_set_number(svk_pass *pass, const svk_adapter *numbering, const char *at, uint32_t number,
                    svk_number_role role) {
    uint32_t typed_step = svk_in_typed_step(pass) ? pass->typed_step : 0;
    svk_number_run *run = svk_run_of(pass, numbering);
    if (!run && !add_run(pass, numbering, &run)) {
        return false;
    }
    bool may_join = run && number && role == SVK_OWN_NUMBER;
    if (may_join && extend_run(run, at, number, typed_step)) {
        return true;
    }
    bool starts_anew = may_join && run->count < LONG_RUN;
    size_t size = (size_t)1 << numbering->spacing_bits;
    if (run && (starts_anew || meets(run, (uintptr_t)at, size)) && !dissolve_run(pass, run)) {
        return false;
    }
    if (starts_anew) {
        *run = (svk_number_run){numbering, (uintptr_t)at, 1, 1, number, typed_step, run->has_notes};
        return true;
    }
    svk_note note = {.value = number, .mark = svk_number_mark(at, role, typed_step)};
    return put_note(pass, numbering, at, note);
}

/* ---- Moving and copying structs ---- */

typedef struct number_transfer {
    svk_pass *pass;
    uintptr_t to, from; /* The two blocks, of which one may have been freed. */
    size_t size;
    bool copies;
    bool overlaps;
    svk_buffer waiting; /* moved_number: where they overlap, none is put before all are taken. */
} number_transfer;

typedef struct moved_number {
    const svk_adapter *numbering;
    const char *at;
    svk_note note;
} moved_number;

/* A run moves with a block that holds all of it. If it meets either block otherwise, it ends. */
static bool transfer_run(const number_transfer *t, svk_number_run *run) {
    if (!run->count) {
        return true;
    }
    uintptr_t last = run->start + (uintptr_t)(run->count - 1) * run->stride;
    if (!t->copies && run->start >= t->from && last < t->from + t->size) {
        run->start += t->to - t->from;
        return true;
    }
    bool ends = meets(run, t->to, t->size) || (!t->copies && meets(run, t->from, t->size));
    return !ends || dissolve_run(t->pass, run);
}

static bool transfer_number(number_transfer *t, const svk_adapter *numbering, size_t offset) {
    const char *from = (const char *)(t->from + offset);
    moved_number moved = {numbering, (const char *)(t->to + offset), {{0, 0}}};
    svk_number_role role = SVK_FLEETING_NUMBER;
    if (t->copies) {
        moved.note = svk_find_number(t->pass, numbering, from);
        if (!moved.note.mark && !svk_noted_number(t->pass, numbering, moved.at)) {
            return true; /* There is nothing to copy, and nothing to wipe. */
        }
    } else {
        svk_note *note = svk_noted_number(t->pass, numbering, from);
        if (!note) {
            return true;
        }
        moved.note = *note;
        role = note->mark & SVK_ROLE_MASK;
        note->mark = 0;
    }
    if (moved.note.mark) {
        moved.note.mark = svk_number_mark(moved.at, role, moved.note.mark >> SVK_STEP_SHIFT);
    }
    if (!t->overlaps) {
        return put_note(t->pass, numbering, moved.at, moved.note);
    }
    if (!svk_buffer_append(t->pass->env, &t->waiting, &moved, sizeof moved)) {
        return svk_no_memory(t->pass->result);
    }
    return true;
}

static bool transfer_value(number_transfer *t, const svk_node *node, size_t offset);

static bool transfer_values(number_transfer *t, const svk_node *node, size_t offset, size_t count,
                            size_t stride) {
    for (size_t i = 0; i < count; i++) {
        if (!transfer_value(t, node, offset + i * stride)) {
            return false;
        }
    }
    return true;
}

/* It reads no memory, and so goes through every variant and all the room in each array. */
static bool transfer_value(number_transfer *t, const svk_node *node, size_t offset) {
    const svk_adapter *adapter = node->adapter;
    if (!(node->holds & SVK_HOLDS_NUMBERED)) {
        return true;
    }
    if (adapter && adapter->kind == SVK_NUMBERING) {
        return transfer_number(t, adapter, offset);
    }
    if (adapter) {
        return transfer_values(t, adapter->item, offset + adapter->shift, adapter->inline_count,
                               adapter->stride);
    }
    if (node->kind != SVK_RECORD) {
        return transfer_values(t, node->element, offset + node->held.shift,
                               node->size / node->held.stride, node->held.stride);
    }
    for (size_t i = 0; i < node->field_count; i++) {
        if (!transfer_value(t, node->fields[i].node, offset + node->fields[i].offset)) {
            return false;
        }
    }
    return true;
}

bool svk_transfer_numbers(svk_pass *pass, const svk_node *node, char *to, const char *from,
                          size_t count, size_t stride, bool copies) {
    if (!count) {
        return true;
    }
    number_transfer t = {.pass = pass, .from = (uintptr_t)from, .copies = copies};
    t.to = (uintptr_t)to;
    t.size = (count - 1) * stride + node->size;
    t.overlaps = (t.to > t.from ? t.to - t.from : t.from - t.to) < t.size;
    for (size_t i = 0; pass->number_runs && i < pass->number_runs->count; i++) {
        if (!transfer_run(&t, &pass->number_runs->runs[i])) {
            return false;
        }
    }
    bool done = !(copies || pass->notes) || transfer_values(&t, node, 0, count, stride);
    const moved_number *waiting = (const moved_number *)(const void *)t.waiting.data;
    for (size_t i = 0; done && i < t.waiting.size / sizeof *waiting; i++) {
        done = put_note(pass, waiting[i].numbering, waiting[i].at, waiting[i].note);
    }
    svk_buffer_free(pass->env, &t.waiting);
    return done;
}
