/* From the table of an enum, a flag set or a named pointer to its names. */
#include "schema/compiler.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t name_value(const savekit_type *type, const savekit_name *name) {
    uintptr_t address = (uintptr_t)name->constant;
    if (type->form == SAVEKIT_FORM_FUNCTIONS) {
        memcpy(&address, &name->function, sizeof address);
    }
    bool pointer = type->form == SAVEKIT_FORM_CONSTANTS || type->form == SAVEKIT_FORM_FUNCTIONS;
    return pointer ? address : name->bits & svk_width_mask(type->size);
}

static const char *name_fault(const savekit_type *type, const savekit_name *name) {
    uint64_t value = name_value(type, name);
    uint64_t beyond = ~svk_width_mask(type->size);
    if (!name->text || name->until < 0) {
        return "a row has no name, or a version below 1";
    }
    if ((name->bits & beyond) && (name->bits & beyond) != beyond) {
        return "a value does not fit the type";
    }
    uint64_t lowest = value & (0 - value);
    if (type->form == SAVEKIT_FORM_FLAGS && (!value || (value & (value + lowest)))) {
        return "each flag must be a single bit, or a run of bits";
    }
    return !value && type->form != SAVEKIT_FORM_ENUM ? "NULL needs no name" : NULL;
}

/* ---- Rows that stand for several names ---- */

/* A copy that lasts as long as the plan, of "stem[7]" or "stem+4". */
static bool add_made_name(svk_compiler *c, svk_buffer *names, svk_name name, const char *before,
                          uint64_t number, const char *after) {
    svk_plan *plan = c->plan;
    size_t room = name.text.length + sizeof "[18446744073709551615]";
    char *text = svk_arena_bytes(plan->env, &plan->arena, room);
    if (text) {
        (void)snprintf(text, room, "%s%s%" PRIu64 "%s", name.text.data, before, number, after);
        name.text = svk_text_of(text);
    }
    return text && svk_buffer_append(plan->env, names, &name, sizeof name);
}

static bool add_array_element(svk_compiler *c, svk_buffer *names, const savekit_name *row,
                              size_t index) {
    svk_plan *plan = c->plan;
    svk_name name = {.text = svk_text_of(row->text),
                     .value = (uintptr_t)row->constant + index * row->stride};
    if (!row->first_name) {
        return add_made_name(c, names, name, "[", index, "]");
    }
    const char *member = (const char *)row->first_name + index * row->stride;
    const char *text = row->name_is_pointer ? svk_load_pointer(member) : member;
    if (!text || !*text) {
        return true;
    }
    name.text.length = strlen(text);
    name.text.data = svk_arena_text(plan->env, &plan->arena, text, name.text.length);
    return name.text.data && svk_buffer_append(plan->env, names, &name, sizeof name);
}

/* False without memory. */
static bool add_names_of_row(svk_compiler *c, const savekit_type *type, const savekit_name *row,
                             svk_buffer *names) {
    svk_name name = {
        .text = svk_text_of(row->text), .value = name_value(type, row), .until = row->until};
    uint64_t bits = name.value;
    bool added = true;
    if (row->count) {
        for (size_t i = 0; added && i < row->count; i++) {
            added = add_array_element(c, names, row, i);
        }
    } else if (type->form == SAVEKIT_FORM_FLAGS && (bits & (bits - 1))) {
        /* Each bit is named for what it adds to the field, which can therefore move or widen. */
        for (uint64_t worth = 1; added && bits; bits &= bits - 1, worth *= 2) {
            name.value = bits & (0 - bits);
            added = add_made_name(c, names, name, "+", worth, "");
        }
    } else {
        added = svk_buffer_append(c->plan->env, names, &name, sizeof name);
    }
    return added;
}

/* ---- The table ---- */

/* Lists the current names, or else the former ones. */
static bool list_names(svk_compiler *c, const savekit_type *type, bool former, svk_buffer *names) {
    const savekit_name *rows = type->rows;
    for (size_t i = 0; i < type->count; i++) {
        const char *fault = name_fault(type, &rows[i]);
        if (fault) {
            return svk_fail(c->result, SAVEKIT_MISUSE, "%s: %s", type->name, fault);
        }
        if ((rows[i].until != 0) == former && !add_names_of_row(c, type, &rows[i], names)) {
            return svk_no_memory(c->result);
        }
    }
    return true;
}

static svk_names *make_names(svk_compiler *c, const savekit_type *type, svk_buffer *listed) {
    if (!list_names(c, type, false, listed)) {
        return NULL;
    }
    size_t current = listed->size / sizeof(svk_name);
    if (!current) {
        svk_set_failure(c->result, SAVEKIT_MISUSE, "%s: it has no names", type->name);
        return NULL;
    }
    if (!list_names(c, type, true, listed)) {
        return NULL;
    }
    svk_names *names = svk_plan_add_names(c->plan, listed->size / sizeof(svk_name));
    if (!names) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    memcpy(names->rows, listed->data, listed->size);
    names->count = current;
    names->type_name = type->name;
    names->type = svk_known(c, type)->given;
    names->are_pointers = type->form != SAVEKIT_FORM_ENUM && type->form != SAVEKIT_FORM_FLAGS;
    return names;
}

svk_names *svk_compile_names(svk_compiler *c, const savekit_type *type) {
    if (!svk_is_width(type->size)) {
        svk_set_failure(c->result, SAVEKIT_MISUSE, "%s: the type must be of 1, 2, 4 or 8 bytes",
                        type->name);
        return NULL;
    }
    if (!svk_known(c, type)->names) {
        svk_buffer listed = {0};
        svk_known(c, type)->names = make_names(c, type, &listed);
        svk_buffer_free(c->plan->env, &listed);
    }
    return svk_known(c, type)->names;
}
