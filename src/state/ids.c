#include "state/ids.h"

#include "state/adapters.h"
#include "state/missing.h"
#include "state/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

/* Records of one type that lie side by side. */
typedef struct id_span {
    uintptr_t start, end;
} id_span;

typedef struct svk_id_set {
    size_t count;
    size_t size;       /* Of a record, without any flexible member. */
    const char *first; /* The first `adjacent` records lie side by side from here... */
    size_t adjacent;
    svk_buffer others; /* ...and these are the addresses of the rest. */
    svk_index index;
    size_t indexed;   /* How many of the records are in it, or on their way. */
    svk_buffer spans; /* id_span */
    uint64_t highest; /* While nothing is indexed, the ids are rising, and this is the last. */
} svk_id_set;

typedef struct moving_reference {
    const svk_node *node; /* NULL for a link of a list. */
    char *at, *target;
} moving_reference;

typedef struct svk_ids {
    svk_buffer moving; /* moving_reference: those whose targets move when the load is applied. */
    svk_id_set sets[]; /* By a record's identity. */
} svk_ids;

SVK_INLINE svk_id_set *set_of(const svk_pass *pass, const svk_node *record) {
    SVK_ASSERT(pass->ids && record->id != SVK_NONE);
    return &pass->ids->sets[record->identity];
}

/* ---- Walking the parts of a state that hold ids or references ---- */

/* Look-ups wait until there are this many, so that their cache misses can overlap. */
enum { ID_QUEUE = 64 };

typedef struct id_lookup {
    const svk_node *record, *reference;
    bool is_weak;
    char *at;    /* The reference, or the record to index... */
    size_t item; /* ...and its number. */
    svk_text id;
    uint32_t hash;
} id_lookup;

typedef struct id_walk {
    svk_pass *pass;
    unsigned wanted; /* SVK_HOLDS_IDS or SVK_HOLDS_REFS */
    svk_numbering_use numbering;
    const svk_relocation *moves;
    size_t move_count;
    const id_lookup *culprit; /* The look-up that failed. A second walk finds its path. */
    size_t waiting;
    id_lookup queue[ID_QUEUE];
} id_walk;

static bool walk_value(id_walk *walk, const svk_node *node, char *at);
static bool add_record(id_walk *walk, const svk_node *record, char *at);
static bool add_numbered(id_walk *walk, const svk_node *record, char *at);
static bool add_reference(id_walk *walk, const svk_node *reference, char *at, bool is_weak);
static bool close_ring(id_walk *walk, const svk_node *chain, char *at);

static SVK_NOINLINE bool walk_record(id_walk *walk, const svk_node *record, char *at) {
    svk_pass *pass = walk->pass;
    if (!svk_enter(pass)) {
        return false;
    }
    if (walk->wanted == SVK_HOLDS_IDS && record->id != SVK_NONE &&
        !(record->numbering ? add_numbered(walk, record, at) : add_record(walk, record, at))) {
        return svk_in_field(pass, &record->fields[record->id]);
    }
    uint64_t tag = svk_tag_of(record, at);
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if ((field->node->holds & walk->wanted) && svk_exists_under(field, tag) &&
            !walk_value(walk, field->node, svk_field_at(record, field, at))) {
            return svk_in_field(pass, field);
        }
    }
    svk_leave(pass);
    return true;
}

/* Makes room for a list's records at once, which is cheaper than growing. */
static bool expect_records(svk_pass *pass, const svk_node *record, size_t count) {
    svk_id_set *set = set_of(pass, record);
    bool hashed = record->is_referenced || record->fields[record->id].node->kind == SVK_TEXT;
    if (hashed && !record->numbering && !svk_index_reserve(pass->env, &set->index, count)) {
        return svk_no_memory(pass->result);
    }
    return true;
}

static SVK_NOINLINE bool walk_sequence(id_walk *walk, const svk_node *list, char *at) {
    svk_pass *pass = walk->pass;
    size_t count = 0;
    if (!svk_peek_count(pass, list, at, &count)) {
        return false;
    }
    if (!count) {
        return true; /* A save may have omitted it, and so not counted its depth. */
    }
    if (!svk_enter(pass) || (walk->wanted == SVK_HOLDS_IDS && list->element->id != SVK_NONE &&
                             !walk->culprit && !expect_records(pass, list->element, count))) {
        return false;
    }
    for (svk_element_run run = {0}; svk_next_run(list, at, count, &run);) {
        for (size_t i = 0; i < run.count; i++) {
            if (!walk_value(walk, list->element, svk_in_run(list, run, i))) {
                return svk_in_element(pass, list, at, run.index + i);
            }
        }
    }
    svk_leave(pass);
    return true;
}

static bool walk_part(svk_pass *pass, const svk_node *part, char *at, void *context) {
    id_walk *walk = context;
    (void)pass;
    return !(part->holds & walk->wanted) || walk_value(walk, part, at);
}

static SVK_NOINLINE bool walk_adapter(id_walk *walk, const svk_node *node, char *at) {
    const svk_adapter *adapter = node->adapter;
    bool closes = walk->wanted == SVK_HOLDS_REFS && !walk->culprit && adapter->kind == SVK_CHAIN &&
                  svk_chain_points_home(&adapter->chain);
    return svk_visit_adapted(walk->pass, node, at, walk_part, walk) &&
           (!closes || close_ring(walk, node, at));
}

static bool walk_value(id_walk *walk, const svk_node *node, char *at) {
    bool is_weak = node->is_weak;
    if (node->kind == SVK_OPTIONAL) {
        at = svk_optional_element(node, at);
        node = node->element;
    }
    if (!at) {
        return true;
    }
    if (node->kind == SVK_REF) {
        return add_reference(walk, node, at, is_weak);
    }
    if (node->kind == SVK_RECORD) {
        return walk_record(walk, node, at);
    }
    return node->adapter ? walk_adapter(walk, node, at) : walk_sequence(walk, node, at);
}

/* ---- The index ---- */

SVK_INLINE const char *record_in_set(const svk_id_set *set, size_t item) {
    return item < set->adjacent
               ? set->first + item * set->size
               : svk_load_pointer(set->others.data + (item - set->adjacent) * sizeof(char *));
}

SVK_INLINE const char *find_record(const svk_pass *pass, const svk_id_set *set,
                                   const id_lookup *lookup, svk_probe *probe) {
    const svk_field *id = &lookup->record->fields[lookup->record->id];
    size_t item = 0;
    *probe = svk_index_probe(&set->index, lookup->hash);
    while (svk_index_next(&set->index, probe, &item)) {
        if (svk_key_equals(pass, id->node, record_in_set(set, item) + id->offset, lookup->id)) {
            return record_in_set(set, item);
        }
    }
    return NULL;
}

static bool refuse_id(id_walk *walk, const id_lookup *lookup) {
    svk_pass *pass = walk->pass;
    const svk_node *record = lookup->record;
    const svk_node *id = svk_saved_as(record->fields[record->id].node);
    svk_excerpt excerpt;
    walk->culprit = lookup;
    return svk_invalid(pass, "%s %s has the id \"%s\"",
                       walk->wanted == SVK_HOLDS_IDS ? "another" : "no", record->type_name,
                       id->kind == SVK_TEXT
                           ? svk_quote(&excerpt, lookup->id.data, lookup->id.length)
                           : svk_spell_key(pass->env, &excerpt, id, lookup->id.data));
}

static bool index_waiting(id_walk *walk, size_t count) {
    svk_pass *pass = walk->pass;
    for (const id_lookup *lookup = walk->queue; lookup < walk->queue + count; lookup++) {
        svk_id_set *set = set_of(pass, lookup->record);
        svk_probe probe;
        if (!svk_index_reserve(pass->env, &set->index, 1)) {
            return svk_no_memory(pass->result);
        }
        const char *other = find_record(pass, set, lookup, &probe);
        if (!other) {
            svk_index_add(&set->index, &probe, lookup->item);
        } else if (!pass->mode.relaxed) {
            const svk_field *id = &lookup->record->fields[lookup->record->id];
            (void)refuse_id(walk, lookup);
            svk_blame_clamp(pass, id->node, other + id->offset, lookup->at + id->offset);
            return false;
        }
    }
    return true;
}

static bool note_if_moving(const id_walk *walk, const svk_node *reference, char *at,
                           const char *target) {
    svk_pass *pass = walk->pass;
    for (size_t i = 0; i < walk->move_count; i++) {
        uintptr_t offset = (uintptr_t)target - (uintptr_t)walk->moves[i].from;
        if (offset >= walk->moves[i].size) {
            continue;
        }
        moving_reference moving = {reference, NULL, svk_home_of(pass, walk->moves[i].to + offset)};
        moving.at = at;
        if (!svk_buffer_append(pass->env, &pass->ids->moving, &moving, sizeof moving)) {
            return svk_no_memory(pass->result);
        }
    }
    return true;
}

bool svk_is_listed_row(const svk_env *env, const svk_node *record, svk_text id) {
    const svk_node *node = svk_saved_as(record->fields[record->id].node);
    svk_excerpt excerpt;
    id = node->kind == SVK_TEXT ? id : svk_text_of(svk_spell_key(env, &excerpt, node, id.data));
    return svk_words_find(env, &record->row_ids, id) != SVK_NONE;
}

static SVK_COLD bool accept_no_target(id_walk *walk, const id_lookup *lookup) {
    svk_pass *pass = walk->pass;
    bool excused = pass->mode.relaxed || svk_is_listed_row(pass->env, lookup->record, lookup->id);
    if (!excused && pass->plan->skips_unknown &&
        !svk_is_excused(pass, lookup->reference, lookup->at, &excused)) {
        return false;
    }
    if (!excused && !lookup->is_weak) {
        return refuse_id(walk, lookup);
    }
    pass->weak_cleared += !excused;
    return true;
}

static bool link_waiting(id_walk *walk, size_t count) {
    svk_pass *pass = walk->pass;
    const id_lookup *end = walk->queue + count;
    svk_probe probe;
    for (const id_lookup *lookup = walk->queue; lookup < end; lookup++) {
        const svk_node *record = lookup->record;
        const svk_id_set *set = set_of(pass, record);
        size_t item = 0;
        probe = svk_index_probe(&set->index, lookup->hash);
        if (svk_index_next(&set->index, &probe, &item)) {
            const svk_field *id = &record->fields[record->id];
            const char *at = record_in_set(set, item) + id->offset;
            SVK_PREFETCH(at);
            SVK_PREFETCH(at + svk_min(lookup->id.length, id->node->size));
        }
    }
    for (const id_lookup *lookup = walk->queue; lookup < end; lookup++) {
        const char *target = find_record(pass, set_of(pass, lookup->record), lookup, &probe);
        if (!target && !accept_no_target(walk, lookup)) {
            return false;
        }
        svk_bind(lookup->reference, lookup->at, target);
        if (target && !note_if_moving(walk, lookup->reference, lookup->at, target)) {
            return false;
        }
    }
    return true;
}

static bool run_lookups(id_walk *walk) {
    size_t count = walk->waiting;
    walk->waiting = 0;
    return walk->wanted == SVK_HOLDS_IDS ? index_waiting(walk, count) : link_waiting(walk, count);
}

SVK_INLINE bool queue_lookup(id_walk *walk, const svk_node *record, char *at, size_t item,
                             svk_text id) {
    const svk_index *index = &set_of(walk->pass, record)->index;
    id_lookup *lookup = &walk->queue[walk->waiting++];
    lookup->record = record;
    lookup->at = at;
    lookup->item = item;
    lookup->id.data = id.data;
    lookup->id.length = id.length;
    lookup->hash = svk_hash(walk->pass->env, id.data, id.length);
    if (index->buckets) {
        SVK_PREFETCH(&index->buckets[lookup->hash & index->mask]);
    }
    return walk->waiting < ID_QUEUE || run_lookups(walk);
}

static bool walk_state(id_walk *walk, char *root) {
    svk_pass *pass = walk->pass;
    if (walk_record(walk, pass->plan->root, root) && run_lookups(walk)) {
        return true;
    }
    if (walk->culprit) {
        pass->result->path[0] = '\0';
        pass->depth = 0;
        (void)walk_record(walk, pass->plan->root, root);
    }
    return false;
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

static SVK_NOINLINE bool add_record(id_walk *walk, const svk_node *record, char *at) {
    if (walk->culprit) {
        return walk->culprit->at != at || walk->culprit->record != record;
    }
    svk_pass *pass = walk->pass;
    svk_id_set *set = set_of(pass, record);
    const svk_field *id = &record->fields[record->id];
    /* In an imported plan a number is an ordinary member, of which 0 is still none. */
    if (SVK_UNLIKELY(pass->plan->imported) && svk_text_is(id->key, SVK_NUMBER_KEY) &&
        svk_is_number(id->node) && !svk_load_bits(at + id->offset, id->node->size)) {
        return true;
    }
    size_t item = set->count++;
    set->size = record->size;
    set->first = item ? set->first : at;
    set->adjacent +=
        item == set->adjacent && (uintptr_t)at == (uintptr_t)set->first + item * record->size;
    if ((item >= set->adjacent && !svk_buffer_append(pass->env, &set->others, &at, sizeof at)) ||
        (record->is_referenced && !add_span(pass, set, svk_home_of(pass, at), record->size))) {
        return svk_no_memory(pass->result);
    }
    /* Rising numbers cannot repeat, so if nothing looks them up they need no index. */
    if (!set->indexed && !record->is_referenced && id->node->kind != SVK_TEXT) {
        uint64_t bits =
            svk_load_bits(svk_clamped_key(pass, id->node, at + id->offset), id->node->size);
        if (!item || bits > set->highest) {
            set->highest = bits;
            return true;
        }
    }
    for (; set->indexed <= item; set->indexed++) {
        svk_text bytes;
        at = svk_unconst(record_in_set(set, set->indexed));
        if (!svk_key_bytes(pass, id->node, at + id->offset, &bytes) ||
            !queue_lookup(walk, record, at, set->indexed, bytes)) {
            return false;
        }
    }
    return true;
}

/* ---- Records whose ids are numbers that savekit gives ---- */

/* The note that leads from a number to its record. */
SVK_INLINE svk_note *note_of_number(svk_pass *pass, const svk_node *record, uint32_t number,
                                    bool make) {
    return svk_note_at(pass, set_of(pass, record), number, make);
}

static bool give_number(svk_pass *pass, const svk_node *record, const char *at) {
    svk_id_set *set = set_of(pass, record);
    const char *home = svk_home_of(pass, at);
    if (set->count == UINT32_MAX) {
        return svk_too_many(pass->env, pass->result);
    }
    if (!svk_charge(pass, 1, SVK_NOTES_FOR_A_NUMBER)) {
        return false;
    }
    uint32_t number = (uint32_t)++set->count;
    if (SVK_UNLIKELY(svk_find_number(pass, record->numbering, home).mark) && !pass->mode.relaxed) {
        return svk_invalid(pass, "this %s is saved in two places; make one of them a reference",
                           record->type_name);
    }
    return svk_set_number(pass, record->numbering, home, number, SVK_OWN_NUMBER) &&
           (home == at || svk_set_number(pass, record->numbering, at, number, SVK_COPYS_NUMBER));
}

/* The `adjacent` records have the numbers from 1 up. The rest are found by notes. */
SVK_INLINE const char *record_with_number(svk_pass *pass, const svk_node *record, uint32_t number) {
    const svk_id_set *set = set_of(pass, record);
    if (number && number <= set->adjacent) {
        return record_in_set(set, number - 1);
    }
    const svk_note *note = note_of_number(pass, record, number, false);
    return note ? note->pointer : NULL;
}

static bool index_number(svk_pass *pass, const svk_node *record, char *at) {
    svk_id_set *set = set_of(pass, record);
    uint32_t number = svk_find_number(pass, record->numbering, at).value;
    if (!number) {
        return true;
    }
    size_t item = set->count++;
    set->size = record->size;
    set->first = item ? set->first : at;
    if (item == set->adjacent && number == item + 1 &&
        (uintptr_t)at == (uintptr_t)set->first + item * record->size) {
        set->adjacent++;
        return true;
    }
    if (record_with_number(pass, record, number)) {
        return pass->mode.relaxed || svk_invalid(pass, "another %s has the id \"%" PRIu32 "\"",
                                                 record->type_name, number);
    }
    svk_note *note = note_of_number(pass, record, number, true);
    if (note) {
        note->pointer = at;
    }
    return note != NULL;
}

static SVK_NOINLINE bool add_numbered(id_walk *walk, const svk_node *record, char *at) {
    if (walk->culprit) {
        return true;
    }
    if (record->boxing && record->boxing->kind == SVK_CASES) {
        at = ((const svk_case_holder *)(void *)at)->node;
    }
    return walk->numbering == SVK_NUMBER_ANEW ? give_number(walk->pass, record, at)
                                              : index_number(walk->pass, record, at);
}

static bool link_number(id_walk *walk, const svk_node *reference, char *at, bool is_weak) {
    const char *id = svk_target_at(reference, at);
    uint32_t number = (uint32_t)svk_load_bits(id, sizeof number);
    const char *target = record_with_number(walk->pass, reference->element, number);
    if (!target) {
        id_lookup lookup = {reference->element, reference, is_weak, at, .id = {id, sizeof number}};
        bool accepted = accept_no_target(walk, &lookup);
        walk->culprit = NULL; /* The walk is still there, and so knows the path. */
        if (!accepted) {
            return false;
        }
    }
    svk_bind(reference, at, target);
    return !target || note_if_moving(walk, reference, at, target);
}

/* ---- The whole index ---- */

static int compare_spans(const void *a, const void *b) {
    uintptr_t first = ((const id_span *)a)->start;
    uintptr_t second = ((const id_span *)b)->start;
    return (first > second) - (first < second);
}

bool svk_ids_index(svk_pass *pass, const char *root, svk_numbering_use numbering) {
    size_t nodes = svk_plan_size(pass->plan);
    if (!(pass->plan->root->holds & (SVK_HOLDS_IDS | SVK_HOLDS_REFS))) {
        return true;
    }
    pass->ids = svk_allocate_zeroed(pass->env, 1, sizeof(svk_ids) + nodes * sizeof(svk_id_set));
    if (!pass->ids) {
        return svk_no_memory(pass->result);
    }
    id_walk walk = {.pass = pass, .wanted = SVK_HOLDS_IDS, .numbering = numbering};
    if (!walk_state(&walk, svk_unconst(root))) {
        return false;
    }
    for (size_t i = 0; i < nodes; i++) {
        svk_buffer *spans = &pass->ids->sets[i].spans;
        if (spans->size > sizeof(id_span)) {
            qsort(spans->data, spans->size / sizeof(id_span), sizeof(id_span), compare_spans);
        }
    }
    return true;
}

void svk_ids_free(svk_pass *pass) {
    if (!pass->ids) {
        return;
    }
    svk_buffer_free(pass->env, &pass->ids->moving);
    for (size_t i = 0; i < svk_plan_size(pass->plan); i++) {
        svk_buffer_free(pass->env, &pass->ids->sets[i].others);
        svk_buffer_free(pass->env, &pass->ids->sets[i].spans);
        svk_index_free(pass->env, &pass->ids->sets[i].index);
    }
    svk_free(pass->env, pass->ids);
    pass->ids = NULL;
}

/* ---- Saving references ---- */

/* A narrow division is much the faster. */
SVK_INLINE bool is_multiple(uint64_t offset, uint64_t size) {
    return (offset | size) >> 32 ? offset % size == 0 : (uint32_t)offset % (uint32_t)size == 0;
}

static bool is_in_spans(svk_pass *pass, const svk_node *record, const char *pointer) {
    const svk_id_set *set = set_of(pass, record);
    const svk_buffer *buffer = &set->spans;
    const id_span *spans = (const id_span *)(const void *)buffer->data;
    uintptr_t address = (uintptr_t)pointer;
    size_t count = buffer->size / sizeof *spans;
    for (; count > 1; count -= count / 2) {
        spans += spans[count / 2].start <= address ? count / 2 : 0;
    }
    return count && address >= spans->start && address < spans->end &&
           is_multiple(address - spans->start, set->size);
}

/* The address of the id of a reference's target, or NULL if that is no indexed record. The pointer
 * is not followed. */
SVK_INLINE const char *find_saved_id(svk_pass *pass, const svk_node *reference, const char *at,
                                     uint32_t *room) {
    const svk_node *record = reference->element;
    const char *target = svk_target_at(reference, at);
    if (record->numbering) {
        svk_note note = svk_find_number(pass, record->numbering, target);
        *room = note.value;
        return (note.mark & SVK_ROLE_MASK) == SVK_OWN_NUMBER ? (const char *)room : NULL;
    }
    return is_in_spans(pass, record, target) ? target + record->fields[record->id].offset : NULL;
}

bool svk_get_reference(svk_pass *pass, const svk_node *reference, const char *at, uint32_t *room,
                       const char **id) {
    *id = find_saved_id(pass, reference, at, room);
    if (!*id) {
        /* Its id cannot be named: the memory may have been freed. */
        return svk_invalid(pass, "it points to no %s in this state", reference->element->type_name);
    }
    return true;
}

bool svk_is_rescuable(svk_pass *pass, const svk_node *pointer, const char *at) {
    if (pointer->kind == SVK_REF) {
        uint32_t room = 0;
        return pass->mode.unlinked || find_saved_id(pass, pointer, at, &room);
    }
    return pointer->kind != SVK_ENUM ||
           svk_name_by_value(pass->env, pointer->names, svk_load_bits(at, pointer->size)) !=
               SVK_NONE;
}

/* ---- Loading references ---- */

static SVK_NOINLINE bool add_reference(id_walk *walk, const svk_node *reference, char *at,
                                       bool is_weak) {
    if (walk->culprit) {
        return walk->culprit->at != at;
    }
    if (reference->element->numbering) {
        return link_number(walk, reference, at, is_weak);
    }
    const svk_node *id = reference->element->fields[reference->element->id].node;
    const char *pending = svk_target_at(reference, at);
    if (SVK_UNLIKELY(id->clamp) && svk_was_clamped(walk->pass, id, pending)) {
        pending = svk_clamped_key(walk->pass, id, pending);
    }
    svk_text bytes = {pending, id->kind == SVK_TEXT ? strlen(pending) : id->size};
    walk->queue[walk->waiting].reference = reference;
    walk->queue[walk->waiting].is_weak = is_weak;
    return queue_lookup(walk, reference->element, at, SVK_NONE, bytes);
}

static bool close_ring(id_walk *walk, const svk_node *chain, char *at) {
    svk_way_home ways[SVK_WAYS_HOME];
    size_t count = svk_find_ways_home(chain, at, ways);
    for (size_t i = 0; i < count; i++) {
        svk_store_pointer(ways[i].place, ways[i].target);
        if (!note_if_moving(walk, NULL, ways[i].place, ways[i].target)) {
            return false;
        }
    }
    return true;
}

bool svk_ids_link(svk_pass *pass, char *root, const svk_relocation *moves, size_t move_count) {
    if (!(pass->plan->root->holds & SVK_HOLDS_REFS)) {
        return true;
    }
    id_walk walk = {
        .pass = pass, .wanted = SVK_HOLDS_REFS, .moves = moves, .move_count = move_count};
    return walk_state(&walk, root);
}

void svk_ids_repoint(const svk_pass *pass) {
    svk_buffer noted = pass->ids ? pass->ids->moving : (svk_buffer){0};
    const moving_reference *moving = (const moving_reference *)(const void *)noted.data;
    for (size_t i = 0; i < noted.size / sizeof *moving; i++) {
        if (moving[i].node) {
            svk_bind(moving[i].node, moving[i].at, moving[i].target);
        } else {
            svk_store_pointer(moving[i].at, moving[i].target);
        }
    }
}
