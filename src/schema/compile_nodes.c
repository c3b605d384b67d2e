/* The adapters for structs that each have a block of their own: those of mixed types, those with a
 * flexible array member, and the nodes of the less usual linked lists. */
#include "schema/compiler.h"

static bool is_linked(const savekit_field *row) {
    return row->shape == SAVEKIT_SHAPE_LINKED || row->shape == SAVEKIT_SHAPE_DOUBLY_LINKED;
}

static const savekit_field *flexible_row(const savekit_type *type) {
    const savekit_field *rows = type->rows;
    bool is_record = type->form == SAVEKIT_FORM_STRUCT || type->form == SAVEKIT_FORM_TUPLE;
    for (size_t i = 0; is_record && i < type->count; i++) {
        if (rows[i].shape == SAVEKIT_SHAPE_FLEXIBLE) {
            return &rows[i];
        }
    }
    return NULL;
}

bool svk_varies_in_size(const savekit_type *type) {
    return type && (type->form == SAVEKIT_FORM_CASES || flexible_row(type));
}

static bool is_unusual_list(const savekit_field *row) {
    const savekit_option *previous = svk_find_option(row, SAVEKIT_OPTION_PREVIOUS);
    return (previous && previous->kind) || svk_find_option(row, SAVEKIT_OPTION_TAIL) ||
           svk_find_option(row, SAVEKIT_OPTION_SENTINEL) ||
           svk_find_option(row, SAVEKIT_OPTION_CIRCULAR) ||
           svk_find_option(row, SAVEKIT_OPTION_EMBEDDED);
}

bool svk_needs_boxes(const savekit_field *row, const savekit_type *type) {
    if (is_linked(row)) {
        return is_unusual_list(row) || svk_varies_in_size(type);
    }
    return row->shape == SAVEKIT_SHAPE_POINTER && svk_varies_in_size(type);
}

static svk_adapter *add_boxing(svk_compiler *c, svk_node *record, svk_adapter adapter) {
    record->boxing = svk_arena_take(c->plan->env, &c->plan->arena, 1, sizeof adapter);
    if (!record->boxing) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    *record->boxing = adapter;
    return record->boxing;
}

/* ---- Flexible array members ---- */

bool svk_make_room_for_flexible(svk_compiler *c, const savekit_type *type, svk_node *record) {
    const savekit_field *row = flexible_row(type);
    if (!row) {
        return true;
    }
    size_t slot = type->size + (0 - type->size) % SVK_USUAL_ALIGNMENT;
    svk_box box = {type->size, row->offset, slot, row->element_size};
    if (!row->offset || row->offset > type->size) {
        return svk_fail(c->result, SAVEKIT_MISUSE, "%s.%s: a flexible member must be the last",
                        type->name, row->name);
    }
    box.count =
        (svk_companion){.at = (ptrdiff_t)row->companion.offset, .width = row->companion.size};
    record->size = slot + SVK_USUAL_ALIGNMENT;
    return add_boxing(c, record, (svk_adapter){SVK_BOX, record, .box = box}) != NULL;
}

savekit_field svk_flexible_as_pointer(const savekit_field *row, const svk_node *record) {
    savekit_field pointer = *row;
    pointer.offset = record->boxing->box.slot;
    pointer.size = sizeof(void *);
    pointer.shape = row->companion.size ? SAVEKIT_SHAPE_HEAP : SAVEKIT_SHAPE_ONE;
    pointer.element_size = row->companion.size ? row->element_size : sizeof(char *);
    return pointer;
}

/* Describes the struct as the game has it, for the walks that go through its parts. */
static bool describe_flexible_struct(svk_compiler *c, const svk_node *record) {
    const svk_box *box = &record->boxing->box;
    svk_node *copy = svk_copy_record(c, record);
    svk_node *inline_member = copy ? svk_add_node(c, SVK_TEXT, 0, record->type_name) : NULL;
    if (!inline_member) {
        return false;
    }
    copy->boxing = NULL;
    copy->size = box->head; /* The next one can begin there. */
    record->boxing->item = copy;
    svk_hold_text(inline_member, &svk_inline_text); /* No walk looks into text or bytes. */
    for (size_t i = 0; i < copy->field_count; i++) {
        svk_field *field = &copy->fields[i];
        if (field->offset != box->slot) {
            continue;
        }
        if (field->node->keeps_unknown) {
            return svk_fail(c->result, SAVEKIT_MISUSE,
                            "%s.%s: a flexible member can skip what is unknown, but cannot keep it",
                            record->type_name, field->key.data);
        }
        if (field->node->kind == SVK_SEQUENCE) {
            inline_member->kind = SVK_SEQUENCE;
            inline_member->element = field->node->element;
            inline_member->held = field->node->held;
            inline_member->held.count.at = box->count.at - (ptrdiff_t)box->head;
            svk_hold_sequence(inline_member, &svk_inline_array);
        }
        field->node = inline_member;
        field->offset = box->head;
    }
    return true;
}

bool svk_describe_flexible_structs(svk_compiler *c) {
    for (size_t i = 0; i < svk_plan_size(c->plan); i++) {
        const svk_node *record = svk_plan_node(c->plan, i);
        if (record->boxing && record->boxing->kind == SVK_BOX &&
            !describe_flexible_struct(c, record)) {
            return false;
        }
    }
    return true;
}

/* ---- A pointer to one ---- */

static svk_node *compile_box(svk_compiler *c, svk_site site, const savekit_type *type) {
    if (type->form != SAVEKIT_FORM_STRUCT && type->form != SAVEKIT_FORM_TUPLE &&
        type->form != SAVEKIT_FORM_CASES) {
        return svk_refuse_row(c, site, "its nodes must be structs");
    }
    svk_node *record = svk_compile_composite(c, type);
    svk_adapter plain = {SVK_BOX, record, .box = {.size = type->size, .head = type->size}};
    svk_node *box = svk_add_adapter(c, site, plain, sizeof(void *), record);
    if (box && record->boxing) {
        box->adapter = record->boxing;
    }
    return box;
}

/* ---- Cases ---- */

static size_t count_case_names(const savekit_type *type, size_t *saved) {
    const savekit_field *rows = type->rows;
    size_t total = 0;
    for (size_t i = 0; i < type->count; i++) {
        *saved += rows[i].kind != SAVEKIT_KIND_UNSAVED;
        total += rows[i].kind != SAVEKIT_KIND_UNSAVED;
        for (size_t j = 0; j < SAVEKIT_OPTIONS_MAX; j++) {
            total += rows[i].options[j].id == SAVEKIT_OPTION_WAS;
        }
    }
    return total;
}

/* The first field of the stand-in, whose names the cases fill in. */
static bool add_case_tag(svk_compiler *c, const savekit_type *type, svk_node *record) {
    size_t saved = 0;
    size_t total = count_case_names(type, &saved);
    if (!saved) {
        return svk_fail(c->result, SAVEKIT_MISUSE, "%s: it has no case that is saved", type->name);
    }
    svk_node *tag = svk_add_node(c, SVK_ENUM, sizeof(uint32_t), type->name);
    if (!tag) {
        return false;
    }
    tag->names = svk_plan_add_names(c->plan, total);
    if (!tag->names) {
        return svk_no_memory(c->result);
    }
    tag->names->type_name = type->name;
    tag->names->count = tag->names->total = saved;
    record->tag = record->field_count++;
    record->fields[record->tag] = (svk_field){.key = svk_text_of("type"),
                                              .node = tag,
                                              .offset = offsetof(svk_case_holder, which),
                                              .required = true};
    return true;
}

static const char *fit_case(const savekit_type *base, const savekit_field *row, svk_case *made) {
    const savekit_option *when = svk_find_option(row, SAVEKIT_OPTION_WHEN);
    savekit_companion tag = row->companion;
    *made = (svk_case){.test = row->test, .name = row->name};
    if (row->test) {
        return NULL;
    }
    if (!when || !svk_is_width(tag.size) || tag.size > base->size ||
        tag.offset > base->size - tag.size) {
        return "a case needs a test, or a tag of 1, 2, 4 or 8 bytes";
    }
    made->tag = (svk_companion){.at = (ptrdiff_t)tag.offset, .width = tag.size};
    made->value = when->bits & svk_width_mask(tag.size);
    return NULL;
}

/* A case is a field of the stand-in, under the key and the tag that are both its name. */
static bool add_case_field(svk_compiler *c, svk_site site, const savekit_type *base,
                           svk_node *record, svk_case *made) {
    svk_plan *plan = c->plan;
    svk_names *names = record->fields[record->tag].node->names;
    const savekit_type *type = svk_type_of_row(c, site);
    if (!type || !svk_check_plain_elements(c, site, type)) {
        return false;
    }
    if (type->form == SAVEKIT_FORM_CASES || type->size < base->size) {
        return svk_bad_row(c, site, "a case must be a struct that begins with the table's type");
    }
    svk_field *field = &record->fields[record->field_count];
    uint64_t *which = svk_arena_take(plan->env, &plan->arena, 1, sizeof *which);
    if (!which) {
        return svk_no_memory(c->result);
    }
    *which = made->which = (uint32_t)(record->field_count++ - 1);
    *field = (svk_field){.key = svk_text_of(site.row->name),
                         .node = compile_box(c, site, type),
                         .offset = offsetof(svk_case_holder, node),
                         .when = which,
                         .when_count = 1};
    if (!field->node || !svk_compile_former_keys(c, site, field)) {
        return false;
    }
    made->box = field->node;
    names->rows[*which] = (svk_name){.text = field->key, .value = *which};
    for (size_t i = 0; i < field->former_count; i++) {
        names->rows[names->total] = field->former[i];
        names->rows[names->total++].value = *which;
    }
    return true;
}

svk_node *svk_compile_cases(svk_compiler *c, const savekit_type *type) {
    svk_plan *plan = c->plan;
    const savekit_field *rows = type->rows;
    svk_node *record = svk_add_record(c, type, 1 + type->count);
    svk_case *cases = svk_arena_take(plan->env, &plan->arena, type->count, sizeof *cases);
    if (!record || !cases) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    record->size = sizeof(svk_case_holder);
    svk_adapter adapter = {SVK_CASES, record, type->size, .cases = {cases, type->count}};
    if (!add_boxing(c, record, adapter) || !add_case_tag(c, type, record)) {
        return NULL;
    }
    for (size_t i = 0; i < type->count; i++) {
        svk_site site;
        if (!svk_make_site(c, type, &rows[i], &site)) {
            return NULL;
        }
        const char *fault = fit_case(type, &rows[i], &cases[i]);
        if (fault) {
            return svk_refuse_row(c, site, fault);
        }
        if (rows[i].kind != SAVEKIT_KIND_UNSAVED &&
            !add_case_field(c, site, type, record, &cases[i])) {
            return NULL;
        }
    }
    return record;
}

/* ---- Chains ---- */

static const char *fit_chain(const savekit_field *row, size_t node_size, svk_chain *chain) {
    const savekit_option *link = svk_find_option(row, SAVEKIT_OPTION_EMBEDDED);
    const savekit_option *previous = svk_find_option(row, SAVEKIT_OPTION_PREVIOUS);
    const savekit_option *tail = svk_find_option(row, SAVEKIT_OPTION_TAIL);
    size_t start = link ? link->offset : 0;
    size_t next = row->companion.offset;
    size_t back = previous ? previous->offset : next;
    *chain = (svk_chain){.link = start,
                         .next = next - start,
                         .previous = previous ? back - start : SVK_NONE,
                         .has_sentinel = svk_find_option(row, SAVEKIT_OPTION_SENTINEL) != NULL,
                         .is_circular = svk_find_option(row, SAVEKIT_OPTION_CIRCULAR) != NULL,
                         .previous_is_to_next = previous && previous->kind,
                         .tail_is_to_next = tail && tail->kind};
    if (svk_min(next, back) < start || svk_max(next, back) + sizeof(void *) > node_size) {
        return "the link lies outside the node";
    }
    if (tail && tail->kind == 2 && link && !previous && !chain->next) {
        return "this compiler cannot tell whether the tail points to a link or to its `next`; "
               "leave it out, and set it in config.after_load";
    }
    if (previous && back == next) {
        return "a doubly linked list needs two different links";
    }
    if (chain->has_sentinel && (tail || row->offset < chain->next || !strchr(row->name, '.'))) {
        return "with SAVEKIT_SENTINEL the row names the sentinel's own link, as in head.next, and "
               "has no tail";
    }
    if ((chain->has_sentinel || chain->is_circular) &&
        (chain->previous_is_to_next || chain->tail_is_to_next)) {
        return "in a circular list, the backward links and the tail must point to nodes";
    }
    chain->is_circular = chain->is_circular && !chain->has_sentinel;
    return NULL;
}

static svk_node *compile_chain(svk_compiler *c, svk_site site, const savekit_type *type) {
    const savekit_field *row = site.row;
    svk_adapter adapter = {SVK_CHAIN};
    const char *fault = fit_chain(row, type->size, &adapter.chain);
    if (fault) {
        return svk_refuse_row(c, site, fault);
    }
    svk_node *box = compile_box(c, site, type);
    svk_node *list = box ? svk_add_counted(c, site, box, sizeof(void *)) : NULL;
    if (!list) {
        return NULL;
    }
    list->skips_unknown = svk_find_option(row, SAVEKIT_OPTION_SKIP_UNKNOWN) != NULL;
    adapter.item = box;
    svk_node *node = svk_add_adapter(c, site, adapter, sizeof(void *), list);
    savekit_companion tail = svk_tail_of(row);
    if (node && tail.size) {
        (void)svk_fit_companion(row, tail, &node->held.extra[0]);
    }
    return node;
}

savekit_companion svk_tail_of(const savekit_field *row) {
    const savekit_option *tail = svk_find_option(row, SAVEKIT_OPTION_TAIL);
    const savekit_option *previous = svk_find_option(row, SAVEKIT_OPTION_PREVIOUS);
    if (previous && svk_find_option(row, SAVEKIT_OPTION_SENTINEL)) {
        return (savekit_companion){row->offset - row->companion.offset + previous->offset,
                                   sizeof(void *), 0};
    }
    return (savekit_companion){tail ? tail->offset : 0, tail ? sizeof(void *) : 0, 0};
}

svk_node *svk_compile_boxes(svk_compiler *c, svk_site site, const savekit_type *type) {
    if (!type || site.row->size != sizeof(void *)) {
        return svk_refuse_row(c, site, "it must be a pointer to a struct");
    }
    if (is_linked(site.row)) {
        return compile_chain(c, site, type);
    }
    return svk_make_nullable(c, compile_box(c, site, type));
}
