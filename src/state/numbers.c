#include "state/numbers.h"

#include "state/adapters.h"

typedef struct number_transfer {
    svk_pass *pass;
    uintptr_t to, from; /* The two blocks, of which one may have been freed. */
    bool copies;
    bool overlaps;
    svk_buffer waiting; /* moved_number: where they overlap, none is put before all are taken. */
} number_transfer;

typedef struct moved_number {
    const svk_adapter *numbering;
    const char *at;
    svk_note note;
} moved_number;

static bool put_number(svk_pass *pass, moved_number moved) {
    uint64_t key = (uintptr_t)moved.at >> moved.numbering->spacing_bits;
    svk_note *note = svk_note_at(pass, moved.numbering, key, true);
    if (note) {
        *note = moved.note;
    }
    return note != NULL;
}

static bool transfer_number(number_transfer *t, const svk_adapter *numbering, size_t offset) {
    svk_note *note = svk_find_number(t->pass, numbering, (const char *)(t->from + offset));
    moved_number moved = {numbering, (const char *)(t->to + offset), {{0, 0}}};
    if (!note && !t->copies) {
        return true;
    }
    if (note) {
        svk_number_role role = t->copies ? SVK_FLEETING_NUMBER : note->mark & SVK_ROLE_MASK;
        moved.note.value = note->value;
        moved.note.mark = svk_number_mark(moved.at, role, note->mark >> SVK_STEP_SHIFT);
        note->mark = t->copies ? note->mark : 0;
    }
    if (!t->overlaps) {
        return put_number(t->pass, moved);
    }
    if (!svk_buffer_append(t->pass->env, &t->waiting, &moved, sizeof moved)) {
        return svk_no_memory(t->pass->result);
    }
    return true;
}

static bool transfer_value(number_transfer *t, const svk_node *node, size_t offset);

static bool transfer_run(number_transfer *t, const svk_node *node, size_t offset, size_t count,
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
        return transfer_run(t, adapter->item, offset + adapter->shift, adapter->inline_count,
                            adapter->stride);
    }
    if (node->kind != SVK_RECORD) {
        return transfer_run(t, node->element, offset + node->held.shift,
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
    number_transfer t = {.pass = pass, .from = (uintptr_t)from, .copies = copies};
    t.to = (uintptr_t)to;
    t.overlaps = (t.to > t.from ? t.to - t.from : t.from - t.to) < count * stride;
    bool done = transfer_run(&t, node, 0, count, stride);
    const moved_number *waiting = (const moved_number *)(const void *)t.waiting.data;
    for (size_t i = 0; done && i < t.waiting.size / sizeof *waiting; i++) {
        done = put_number(pass, waiting[i]);
    }
    svk_buffer_free(pass->env, &t.waiting);
    return done;
}
