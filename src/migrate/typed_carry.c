/* Compiling a typed step's structs, and carrying over what it need not write itself. */
#include "migrate/typed.h"

#include "migrate/sharers.h"
#include "state/access.h"
#include "state/extras.h"
#include "state/put.h"
#include "state/release.h"

/* ---- Which members are alike ---- */

static bool same_companion(svk_companion a, svk_companion b, bool same_place) {
    return a.width == b.width && a.max == b.max && (!same_place || a.at == b.at);
}

static bool held_alike(const svk_node *a, const svk_node *b, bool is_member) {
    const svk_holding *x = &a->held;
    const svk_holding *y = &b->held;
    return a->size == b->size && a->length == b->length && a->names == b->names &&
           a->proxy == b->proxy && x->sequence == y->sequence && x->text == y->text &&
           x->optional == y->optional && x->stride == y->stride && x->shift == y->shift &&
           x->capacity == y->capacity && memcmp(x->links, y->links, sizeof x->links) == 0 &&
           same_companion(x->count, y->count, !is_member) && !x->extra[0].width;
}

/* Whether the bytes of one member, with its count, are a value of the other. */
static bool laid_out_alike(const svk_node *a, const svk_node *b) {
    for (int depth = 0; a != b; depth++) {
        if (a->kind != b->kind || a->adapter || depth == SVK_MOST_LISTS ||
            !held_alike(a, b, depth == 0)) {
            return false;
        }
        if (a->kind == SVK_RECORD) {
            return a->type == b->type;
        }
        bool is_reference = a->kind == SVK_REF;
        a = is_reference ? svk_saved_as(a) : a->element;
        b = is_reference ? svk_saved_as(b) : b->element;
    }
    return true;
}

static bool has_destructor(const svk_node *stand_in) {
    return stand_in->held.element_class && stand_in->held.element_class->destroy;
}

static bool carries_as_bytes(const svk_typed *typed, const svk_node *old, const svk_node *now) {
    /* Between the saved members of a C++ class there may be others that memcpy cannot copy. */
    bool has_class = has_destructor(&typed->old) || has_destructor(&typed->now);
    bool has_gaps = !now->no_padding && now->held.placement == SVK_IN_PLACE &&
                    !svk_is_nullable_pointer(now) && (now->kind == SVK_RECORD || now->element);
    return !(now->holds & SVK_HOLDS_INLINE) && !now->adapter && !(has_class && has_gaps) &&
           !now->held.extra[0].width && laid_out_alike(old, now);
}

/* Whether the old struct's field is what the new one's was. */
static bool is_source_of(const svk_typed *typed, size_t old_field, size_t new_field) {
    const svk_node *old = typed->old.element;
    const svk_node *now = typed->now.element;
    if (old_field == old->extras || new_field == now->extras) {
        return old_field == old->extras && new_field == now->extras;
    }
    size_t first = svk_field_with_key(typed->plan.env, now, old->fields[old_field].key);
    return first != SVK_NONE && svk_text_equal(now->fields[first].key, now->fields[new_field].key);
}

/* Whether a load could take the one for the other at all. */
static bool may_convert(const svk_node *old, const svk_node *now) {
    old = svk_written_as(old);
    now = svk_written_as(now);
    if (svk_is_number(old) && svk_is_number(now)) {
        return old->kind != SVK_REAL || now->kind == SVK_REAL;
    }
    return old->kind == now->kind || (old->kind == SVK_ENUM && now->kind == SVK_TEXT);
}

/* A member and its count, as up to two runs. */
static size_t runs_of(const svk_field *old, const svk_field *now, svk_carried_run runs[2]) {
    const svk_companion *count = &now->node->held.count;
    runs[0] = (svk_carried_run){old->offset, now->offset, now->node->size};
    runs[1] = (svk_carried_run){old->offset + (size_t)old->node->held.count.at,
                                now->offset + (size_t)count->at, count->width};
    return count->width && now->node->kind != SVK_RECORD ? 2 : 1;
}

/* ---- Compiling ---- */

static bool add_carried_run(svk_typed *typed, svk_carried_run run) {
    svk_carried_run *runs = (svk_carried_run *)(void *)typed->runs.data;
    for (size_t i = 0; i < typed->runs.size / sizeof run; i++) {
        if (runs[i].from + runs[i].size == run.from && runs[i].to + runs[i].size == run.to) {
            runs[i].size += run.size;
            return true;
        }
    }
    return svk_buffer_append(typed->plan.env, &typed->runs, &run, sizeof run);
}

static const svk_carried_field *last_other(const svk_typed *typed) {
    return (const svk_carried_field *)(const void *)(typed->others.data + typed->others.size) - 1;
}

static bool plan_field(svk_typed *typed, size_t position) {
    const svk_env *env = typed->plan.env;
    const svk_node *old = typed->old.element;
    const svk_field *field = &typed->now.element->fields[position];
    for (size_t i = 0; i < old->field_count; i++) {
        const svk_field *source = &old->fields[i];
        if (!is_source_of(typed, i, position)) {
            continue;
        }
        svk_carried_field carried = {.from = i, .to = position};
        carried.as_bytes = carries_as_bytes(typed, source->node, field->node);
        carried.never_fits = !carried.as_bytes && !may_convert(source->node, field->node);
        if (carried.as_bytes && !source->when_count && !field->when_count) {
            svk_carried_run runs[2];
            size_t count = runs_of(source, field, runs);
            return add_carried_run(typed, runs[0]) &&
                   (count == 1 || add_carried_run(typed, runs[1]));
        }
        if (!svk_buffer_append(env, &typed->others, &carried, sizeof carried)) {
            return false;
        }
    }
    const svk_node *node = field->node;
    if (svk_is_scalar(node) && !node->initial.u && !typed->now.element->is_table_row &&
        (!typed->others.size || last_other(typed)->to != position)) {
        return true; /* It is zero already. */
    }
    svk_carried_field by_default = {.from = SVK_NONE, .to = position};
    return svk_buffer_append(env, &typed->others, &by_default, sizeof by_default);
}

static bool plan_has_objects(const svk_plan *plan) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        if (svk_plan_node(plan, i)->proxy || svk_plan_node(plan, i)->held.element_class) {
            return true;
        }
    }
    return false;
}

static bool gather_numberings(svk_typed *typed, const svk_plan *plan) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_adapter *adapter = svk_plan_node(plan, i)->adapter;
        if (adapter && adapter->kind == SVK_NUMBERING &&
            !svk_buffer_append(plan->env, &typed->numberings, (const void *)&adapter,
                               sizeof(svk_adapter *))) {
            return false;
        }
    }
    return true;
}

static svk_node stand_in_for(svk_node *record, const savekit_lifetime *lifetime) {
    svk_node proxy = {.kind = SVK_PROXY, .element = record};
    proxy.held.stride = record->size;
    proxy.held.alignment = record->alignment;
    proxy.held.element_class =
        lifetime && (lifetime->construct || lifetime->destroy) ? lifetime : NULL;
    proxy.held.plain_elements = !proxy.held.element_class && !(record->holds & SVK_HOLDS_OBJECTS);
    return proxy;
}

static bool compile_typed_step(svk_typed *typed, const svk_plan *plan, savekit_typed_step step,
                               savekit_result *result) {
    const savekit_type *const types[] = {step.old_type, step.new_type};
    svk_node *records[2] = {NULL, NULL};
    if (!svk_plan_compile_pair(&typed->plan, plan, types, records, result)) {
        return false;
    }
    for (size_t i = 0; i < svk_plan_size(&typed->plan); i++) {
        svk_node *node = svk_plan_node(&typed->plan, i);
        node->identity = node->kind == SVK_RECORD && !node->is_frozen ? node->identity : SVK_NONE;
    }
    typed->run = step.run;
    typed->has_objects = plan_has_objects(plan) || plan_has_objects(&typed->plan);
    typed->old = stand_in_for(records[0], step.old_lifetime);
    typed->now = stand_in_for(records[1], step.new_lifetime);
    if (((records[0]->holds | records[1]->holds) & SVK_HOLDS_NUMBERS) &&
        !(gather_numberings(typed, plan) && gather_numberings(typed, &typed->plan))) {
        return svk_no_memory(result);
    }
    for (size_t i = 0; i < records[1]->field_count; i++) {
        if (!plan_field(typed, i)) {
            return svk_no_memory(result);
        }
    }
    return true;
}

svk_typed *svk_typed_compile(const svk_plan *plan, savekit_typed_step step,
                             savekit_result *result) {
    svk_typed *typed = svk_allocate_zeroed(plan->env, 1, sizeof *typed);
    if (!typed) {
        (void)svk_no_memory(result);
        return NULL;
    }
    if (!compile_typed_step(typed, plan, step, result)) {
        svk_typed_free(plan->env, typed);
        return NULL;
    }
    return typed;
}

void svk_typed_free(const svk_env *env, svk_typed *typed) {
    if (typed) {
        svk_buffer_free(env, &typed->runs);
        svk_buffer_free(env, &typed->others);
        svk_buffer_free(env, &typed->numberings);
        svk_plan_free(&typed->plan);
        svk_free(env, typed);
    }
}

/* ---- Carrying over ---- */

/* A member of another type gets the value as a load would give it. One that does not fit is the
 * step's to see to. */
static bool convert_member(svk_pass *pass, svk_typed_batch *batch, svk_carried_field carried,
                           char *now, const char *old) {
    const svk_node *old_record = batch->step->typed->old.element;
    const svk_node *record = batch->step->typed->now.element;
    const svk_field *source = &old_record->fields[carried.from];
    const svk_field *field = &record->fields[carried.to];
    svk_old_value value = {source->node, svk_field_at(old_record, source, old)};
    bool fits = false;
    if (!carried.never_fits &&
        !svk_try_carry(pass, value, field->node, now + field->offset, &fits)) {
        return false;
    }
    return fits || svk_start_misfit(pass, &batch->misfits, value, record, carried.to, now);
}

static void carry_runs(const svk_carried_run *runs, size_t count, char *now, const char *old) {
    for (size_t i = 0; i < count; i++) {
        svk_copy_bytes(now + runs[i].to, old + runs[i].from, runs[i].size);
    }
}

/* Sets `*done` once the new field has its value. */
static bool carry_field(svk_pass *pass, svk_typed_batch *batch, svk_carried_field carried,
                        char *now, const char *old, bool *done) {
    const svk_typed *typed = batch->step->typed;
    const svk_field *field = &typed->now.element->fields[carried.to];
    const svk_field *source =
        carried.from == SVK_NONE ? NULL : &typed->old.element->fields[carried.from];
    if (source && !svk_exists_under(source, svk_tag_of(typed->old.element, old))) {
        return true;
    }
    *done = true;
    if (source && carried.as_bytes) {
        svk_carried_run runs[2];
        carry_runs(runs, runs_of(source, field, runs), now, old);
        return true;
    }
    if (svk_is_sharer(field->node)) {
        svk_waiting_sharer sharer = {.field = carried.to};
        if (source) {
            sharer.old =
                (svk_old_value){source->node, svk_field_at(typed->old.element, source, old)};
            sharer.may_fit = !carried.never_fits;
        }
        return svk_put_off_sharer(pass, &batch->sharers, sharer);
    }
    char *at = now + field->offset;
    bool made = source ? convert_member(pass, batch, carried, now, old)
                       : svk_fill_field(pass, typed->now.element, carried.to, now);
    if (made && (!typed->has_objects ||
                 svk_note_loans(pass, &batch->arena, &batch->loans, field->node, at))) {
        return true;
    }
    svk_discard(pass, field->node, at);
    if (source) {
        return svk_in_field(pass, field);
    }
    return false;
}

/* As in carry_field, what each holds is either lent or discarded. */
static bool carry_waiting_sharers(svk_pass *pass, svk_typed_batch *batch, char *now) {
    const svk_typed *typed = batch->step->typed;
    const svk_node *record = typed->now.element;
    bool carried = svk_carry_sharers(pass, &batch->misfits, batch->sharers, record, now);
    for (const svk_waiting_sharer *sharer = batch->sharers; sharer; sharer = sharer->next) {
        const svk_field *field = &record->fields[sharer->field];
        char *at = now + field->offset;
        if (carried && typed->has_objects) {
            carried = svk_note_loans(pass, &batch->arena, &batch->loans, field->node, at);
        }
        if (!carried) {
            svk_discard(pass, field->node, at);
        }
    }
    return carried;
}

void svk_refuse_lost_key(const svk_step *step, svk_text key, savekit_result *result) {
    svk_excerpt excerpt;
    svk_set_failure(result, SAVEKIT_MISUSE,
                    "the typed step from version %d: \"%s\" would be lost; give it a row in both "
                    "structs, or in neither and give both SAVEKIT_EXTRAS",
                    step->from, svk_quote(&excerpt, key.data, key.length));
}

/* Extras go only into extras, so a row of the new struct would get its default in their place. */
static bool check_left_extras(svk_pass *pass, svk_typed_batch *batch, const char *old) {
    const svk_node *from = batch->step->typed->old.element;
    const svk_node *to = batch->step->typed->now.element;
    if (from->extras == SVK_NONE || to->extras != SVK_NONE) {
        return true;
    }
    const svk_field *field = &from->fields[from->extras];
    svk_text text = svk_text_at(field->node, old + field->offset);
    svk_value extras = {0};
    if (text.data && !svk_parse_extras(pass, text, &batch->arena, &extras)) {
        return false;
    }
    for (size_t i = 0; i < extras.count; i++) {
        if (svk_field_with_key(pass->env, to, svk_key_at(&extras, i)) != SVK_NONE) {
            svk_refuse_lost_key(batch->step, svk_key_at(&extras, i), pass->result);
            return false;
        }
    }
    return true;
}

bool svk_carry_over(svk_pass *pass, svk_typed_batch *batch, char *now, const char *old) {
    const svk_typed *typed = batch->step->typed;
    const svk_node *record = typed->now.element;
    const svk_carried_field *others = (const svk_carried_field *)(const void *)typed->others.data;
    carry_runs((const svk_carried_run *)(const void *)typed->runs.data,
               typed->runs.size / sizeof(svk_carried_run), now, old);
    if (!svk_enter(pass) || !check_left_extras(pass, batch, old)) {
        return false;
    }
    bool done = false;
    batch->sharers = NULL;
    for (size_t i = 0; i < typed->others.size / sizeof *others; i++) {
        if (!done && svk_exists_under(&record->fields[others[i].to], svk_tag_of(record, now)) &&
            !carry_field(pass, batch, others[i], now, old, &done)) {
            return false;
        }
        done = done && others[i].from != SVK_NONE;
    }
    if (batch->sharers && !carry_waiting_sharers(pass, batch, now)) {
        return false;
    }
    svk_leave(pass);
    return true;
}
