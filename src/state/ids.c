#include "state/ids.h"

#include "state/lists.h"

#include <stdlib.h>

/* Records of one type that lie side by side. */
typedef struct id_span {
    uintptr_t start, end;
} id_span;

typedef struct svk_id_set {
    svk_buffer records; /* const char * */
    svk_index index;    /* Over the first of `records`. */
    svk_buffer spans;   /* id_span */
    uint64_t highest;   /* While nothing is indexed, the ids are rising, and this is the last. */
} svk_id_set;

typedef struct moving_reference {
    char *at, *target;
} moving_reference;

bool svk_is_blank_id(const svk_node *node, const char *at) {
    return node->kind == SVK_TEXT && node->storage != SVK_FIXED && !svk_load_pointer(at);
}

bool svk_id_bytes(svk_pass *pass, const svk_node *node, const char *at, svk_text *bytes) {
    *bytes = (svk_text){at, node->size};
    return node->kind != SVK_TEXT || svk_peek_text(pass, node, at, bytes);
}

bool svk_has_id(const svk_node *node, const char *at, svk_text bytes) {
    if (node->kind != SVK_TEXT) {
        return svk_load_bits(at, node->size) == svk_load_bits(bytes.data, node->size);
    }
    if (node->storage == SVK_FIXED) {
        return bytes.length < node->capacity && !at[bytes.length] &&
               memcmp(at, bytes.data, bytes.length) == 0;
    }
    const char *text = svk_load_pointer(at);
    return text && strncmp(text, bytes.data, bytes.length) == 0 && !text[bytes.length];
}

const char *svk_spell_id(const svk_env *env, svk_excerpt *excerpt, const svk_node *node,
                         const char *at) {
    if (node->kind == SVK_TEXT) {
        const char *text = node->capacity ? at : svk_load_pointer(at);
        return svk_quote(excerpt, text,
                         node->capacity ? svk_bounded_length(at, node->capacity) : strlen(text));
    }
    svk_scalar value = svk_number_at(node, at);
    size_t position = node->names ? svk_name_by_value(env, node->names, value.u) : SVK_NONE;
    if (position != SVK_NONE) {
        svk_text name = node->names->rows[position].text;
        return svk_quote(excerpt, name.data, name.length);
    }
    *(node->kind == SVK_INT ? svk_write_int(excerpt->text, value.i)
                            : svk_write_uint(excerpt->text, value.u)) = '\0';
    return excerpt->text;
}

/* ---- Walking the parts of a state that hold ids or references ---- */

typedef struct id_walk {
    svk_pass *pass;
    unsigned wanted; /* SVK_HOLDS_IDS or SVK_HOLDS_REFS */
    const svk_relocation *moves;
    size_t move_count;
} id_walk;

static bool walk_value(const id_walk *walk, const svk_node *node, char *at);
static bool add_record(svk_pass *pass, const svk_node *record, const char *at);
static bool link_reference(const id_walk *walk, const svk_node *reference, char *at);

static bool walk_record(const id_walk *walk, const svk_node *record, char *at) {
    svk_pass *pass = walk->pass;
    if (!svk_enter(pass)) {
        return false;
    }
    if (walk->wanted == SVK_HOLDS_IDS && record->id != SVK_NONE && !add_record(pass, record, at)) {
        return svk_in_field(pass, &record->fields[record->id]);
    }
    uint64_t tag = svk_tag_of(record, at);
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if ((field->node->holds & walk->wanted) && svk_exists_under(field, tag) &&
            !walk_value(walk, field->node, at + field->offset)) {
            return svk_in_field(pass, field);
        }
    }
    pass->depth--;
    return true;
}

/* Makes room for a list's records at once, which is cheaper than growing. */
static bool expect_records(svk_pass *pass, const svk_node *record, size_t count) {
    svk_id_set *set = &pass->ids[record->number];
    bool hashed = record->is_referenced || record->fields[record->id].node->kind == SVK_TEXT;
    return (count <= SIZE_MAX / sizeof(char *) &&
            svk_buffer_reserve(pass->env, &set->records, count * sizeof(char *)) &&
            (!hashed || svk_index_reserve(pass->env, &set->index, count))) ||
           svk_no_memory(pass->result);
}

static bool walk_sequence(const id_walk *walk, const svk_node *list, char *at) {
    svk_pass *pass = walk->pass;
    size_t count = 0;
    if (!svk_peek_count(pass, list, at, &count)) {
        return false;
    }
    if (!count) {
        return true; /* A save may have omitted it, and so not counted its depth. */
    }
    if (!svk_enter(pass) || (walk->wanted == SVK_HOLDS_IDS && list->element->id != SVK_NONE &&
                             !expect_records(pass, list->element, count))) {
        return false;
    }
    char *element = svk_first_element(list, at);
    for (size_t i = 0; i < count; i++, element = svk_next_element(list, element)) {
        if (!walk_value(walk, list->element, element + list->shift)) {
            return svk_in_element(pass, list, at, i);
        }
    }
    pass->depth--;
    return true;
}

static bool walk_value(const id_walk *walk, const svk_node *node, char *at) {
    if (node->kind == SVK_OPTIONAL) {
        at = svk_optional_element(node, at);
        node = node->element;
    }
    return !at || (node->kind == SVK_REF      ? link_reference(walk, node, at)
                   : node->kind == SVK_RECORD ? walk_record(walk, node, at)
                                              : walk_sequence(walk, node, at));
}

/* ---- The index ---- */

SVK_INLINE const char *record_in_set(const svk_id_set *set, size_t item) {
    return svk_load_pointer(set->records.data + item * sizeof(char *));
}

static const char *find_record(const svk_id_set *set, const svk_field *id, svk_text bytes,
                               svk_probe *probe) {
    size_t item = 0;
    while (svk_index_next(&set->index, probe, &item)) {
        if (svk_has_id(id->node, record_in_set(set, item) + id->offset, bytes)) {
            return record_in_set(set, item);
        }
    }
    return NULL;
}

static bool index_record(svk_pass *pass, const svk_node *record, svk_id_set *set, size_t item) {
    const svk_field *id = &record->fields[record->id];
    const char *at = record_in_set(set, item) + id->offset;
    svk_text bytes;
    if (!svk_id_bytes(pass, id->node, at, &bytes)) {
        return false;
    }
    if (!svk_index_reserve(pass->env, &set->index, 1)) {
        return svk_no_memory(pass->result);
    }
    svk_probe probe = svk_index_probe(&set->index, svk_hash(pass->env, bytes.data, bytes.length));
    if (!find_record(set, id, bytes, &probe)) {
        svk_index_add(&set->index, &probe, item);
        return true;
    }
    svk_excerpt excerpt;
    return pass->relaxed || svk_invalid(pass, "another %s has the id \"%s\"", record->type_name,
                                        svk_spell_id(pass->env, &excerpt, id->node, at));
}

static bool add_span(svk_pass *pass, svk_id_set *set, const char *at, size_t size) {
    id_span span = {(uintptr_t)at, (uintptr_t)at + size};
    id_span *last =
        set->spans.size ? (id_span *)(void *)(set->spans.data + set->spans.size) - 1 : NULL;
    if (last && last->end == span.start) {
        last->end = span.end;
        return true;
    }
    return svk_buffer_append(pass->env, &set->spans, &span, sizeof span);
}

static bool add_record(svk_pass *pass, const svk_node *record, const char *at) {
    svk_id_set *set = &pass->ids[record->number];
    const svk_field *id = &record->fields[record->id];
    size_t item = set->records.size / sizeof at;
    if (!svk_buffer_append(pass->env, &set->records, &at, sizeof at) ||
        (record->is_referenced && !add_span(pass, set, at, record->size))) {
        return svk_no_memory(pass->result);
    }
    if (set->index.count) {
        return index_record(pass, record, set, item);
    }
    /* Rising numbers cannot repeat, so if nothing looks them up they need no index. */
    if (!record->is_referenced && id->node->kind != SVK_TEXT) {
        uint64_t bits = svk_load_bits(at + id->offset, id->node->size);
        if (!item || bits > set->highest) {
            set->highest = bits;
            return true;
        }
    }
    for (size_t i = 0; i <= item; i++) {
        if (!index_record(pass, record, set, i)) {
            return false;
        }
    }
    return true;
}

static int compare_spans(const void *a, const void *b) {
    uintptr_t first = ((const id_span *)a)->start;
    uintptr_t second = ((const id_span *)b)->start;
    return (first > second) - (first < second);
}

bool svk_ids_index(svk_pass *pass, const char *root) {
    size_t nodes = svk_plan_size(pass->plan);
    if (!(pass->plan->root->holds & (SVK_HOLDS_IDS | SVK_HOLDS_REFS))) {
        return true;
    }
    pass->ids = svk_allocate_zeroed(pass->env, nodes, sizeof *pass->ids);
    if (!pass->ids) {
        return svk_no_memory(pass->result);
    }
    id_walk walk = {pass, SVK_HOLDS_IDS, NULL, 0};
    if (!walk_record(&walk, pass->plan->root, svk_unconst(root))) {
        return false;
    }
    for (size_t i = 0; i < nodes; i++) {
        svk_buffer *spans = &pass->ids[i].spans;
        if (spans->size > sizeof(id_span)) {
            qsort(spans->data, spans->size / sizeof(id_span), sizeof(id_span), compare_spans);
        }
    }
    return true;
}

void svk_ids_free(svk_pass *pass) {
    for (size_t i = 0; pass->ids && i < svk_plan_size(pass->plan); i++) {
        svk_buffer_free(pass->env, &pass->ids[i].records);
        svk_buffer_free(pass->env, &pass->ids[i].spans);
        svk_index_free(pass->env, &pass->ids[i].index);
    }
    svk_free(pass->env, pass->ids);
    pass->ids = NULL;
}

/* ---- Saving references ---- */

bool svk_is_saved(svk_pass *pass, const svk_node *record, const char *pointer) {
    const svk_buffer *buffer = &pass->ids[record->number].spans;
    const id_span *spans = (const id_span *)(const void *)buffer->data;
    uintptr_t address = (uintptr_t)pointer;
    size_t count = buffer->size / sizeof *spans;
    for (; count > 1; count -= count / 2) {
        spans += spans[count / 2].start <= address ? count / 2 : 0;
    }
    return count && address >= spans->start && address < spans->end &&
           (address - spans->start) % record->size == 0;
}

bool svk_get_reference(svk_pass *pass, const svk_node *reference, const char *at, const char **id) {
    const svk_node *record = reference->element;
    const char *target = svk_load_pointer(at);
    if (!svk_is_saved(pass, record, target)) {
        /* Its id cannot be named: the memory may have been freed. */
        return svk_invalid(pass, "it points to no %s in this state", record->type_name);
    }
    *id = target + record->fields[record->id].offset;
    return true;
}

/* ---- Loading references ---- */

const char *svk_pend_text(svk_pass *pass, svk_text text) {
    return svk_arena_text(pass->env, &pass->pending, text.data, text.length);
}

char *svk_pend_number(svk_pass *pass, char *at) {
    char *id = svk_arena_bytes(pass->env, &pass->pending, sizeof(uint64_t));
    if (!id) {
        (void)svk_no_memory(pass->result);
        return NULL;
    }
    svk_store_pointer(at, id);
    return memset(id, 0, sizeof(uint64_t));
}

static bool refuse_dangling(svk_pass *pass, const svk_node *record, svk_text bytes) {
    const svk_node *id = record->fields[record->id].node;
    svk_excerpt excerpt;
    return svk_invalid(pass, "no %s has the id \"%s\"", record->type_name,
                       id->kind == SVK_TEXT ? svk_quote(&excerpt, bytes.data, bytes.length)
                                            : svk_spell_id(pass->env, &excerpt, id, bytes.data));
}

static bool link_reference(const id_walk *walk, const svk_node *reference, char *at) {
    svk_pass *pass = walk->pass;
    const svk_node *record = reference->element;
    const svk_field *id = &record->fields[record->id];
    const svk_id_set *set = &pass->ids[record->number];
    const char *pending = svk_load_pointer(at);
    svk_text bytes = {pending, id->node->kind == SVK_TEXT ? strlen(pending) : id->node->size};
    svk_probe probe = svk_index_probe(&set->index, svk_hash(pass->env, bytes.data, bytes.length));
    const char *target = find_record(set, id, bytes, &probe);
    if (!target && !pass->relaxed) {
        return refuse_dangling(pass, record, bytes);
    }
    svk_store_pointer(at, target);
    for (size_t i = 0; target && i < walk->move_count; i++) {
        uintptr_t offset = (uintptr_t)target - (uintptr_t)walk->moves[i].from;
        if (offset < walk->moves[i].size) {
            moving_reference moving = {at, walk->moves[i].to + offset};
            return svk_buffer_append(pass->env, &pass->moving, &moving, sizeof moving) ||
                   svk_no_memory(pass->result);
        }
    }
    return true;
}

bool svk_ids_link(svk_pass *pass, char *root, const svk_relocation *moves, size_t move_count) {
    id_walk walk = {pass, SVK_HOLDS_REFS, moves, move_count};
    return walk_record(&walk, pass->plan->root, root);
}

void svk_ids_repoint(const svk_pass *pass) {
    const moving_reference *moving = (const moving_reference *)(const void *)pass->moving.data;
    for (size_t i = 0; i < pass->moving.size / sizeof *moving; i++) {
        svk_store_pointer(moving[i].at, moving[i].target);
    }
}
