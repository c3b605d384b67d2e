/* From the table of an enum, a flag set or a named pointer to its names. */
#include "schema/compiler.h"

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
    if (type->form == SAVEKIT_FORM_FLAGS && (!value || (value & (value - 1)))) {
        return "each flag must be a single bit";
    }
    return !value && type->form != SAVEKIT_FORM_ENUM ? "NULL needs no name" : NULL;
}

svk_names *svk_compile_names(svk_compiler *c, const savekit_type *type) {
    if (svk_known(c, type)->names) {
        return svk_known(c, type)->names;
    }
    const savekit_name *rows = type->rows;
    const char *fault = svk_is_width(type->size) ? NULL : "the type must be of 1, 2, 4 or 8 bytes";
    size_t current = 0;
    for (size_t i = 0; i < type->count && !fault; i++) {
        fault = name_fault(type, &rows[i]);
        current += !rows[i].until;
    }
    if (fault || !current) {
        svk_set_failure(c->result, SAVEKIT_MISUSE, "%s: %s", type->name,
                        fault ? fault : "it has no names");
        return NULL;
    }
    svk_names *names = svk_plan_add_names(c->plan, type->count);
    if (!names) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    names->type_name = type->name;
    names->type = svk_known(c, type)->given;
    names->are_pointers = type->form != SAVEKIT_FORM_ENUM && type->form != SAVEKIT_FORM_FLAGS;
    names->count = 0;
    for (size_t i = 0, former = current; i < type->count; i++) {
        names->rows[rows[i].until ? former++ : names->count++] =
            (svk_name){.text = svk_text_of(rows[i].text),
                       .value = name_value(type, &rows[i]),
                       .until = rows[i].until};
    }
    svk_known(c, type)->names = names;
    return names;
}
