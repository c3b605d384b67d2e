/* The adapters of a pointer that owns one struct: a box, whose struct may end in a flexible array
 * member, and a pointer to the common first member of several types. */
#include "state/adapters.h"
#include "state/lists.h"
#include "state/numbers.h"
#include "state/release.h"
#include "state/watcher.h"

/* ---- A box ---- */

static bool save_box(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    const svk_box *box = &node->adapter->box;
    const char *object = svk_load_pointer(at);
    memcpy(stand_in, object, box->head);
    if (box->slot) {
        svk_store_pointer(stand_in + box->slot, object + box->head);
    }
    return svk_charge_block(pass, box->size) &&
           svk_copy_numbers(pass, node->element, stand_in, object);
}

/* The field of a stand-in that stands for its flexible member. */
static const svk_field *flexible_field(const svk_node *record) {
    const svk_field *field = record->fields;
    while (field->offset != record->boxing->box.slot) {
        field++;
    }
    return field;
}

/* Of a flexible member whose elements start at `first`. */
static size_t bytes_of_elements(const svk_box *box, const char *object, const char *first) {
    return box->count.width
               ? (size_t)svk_load_bits(object + box->count.at, box->count.width) * box->element_size
               : strlen(first);
}

/* In bytes. A flexible member of char gets a NUL after them, for a game that takes it as text. */
static size_t flexible_size(const svk_box *box, const char *stand_in) {
    const char *first = svk_load_pointer(stand_in + box->slot);
    return first ? bytes_of_elements(box, stand_in, first) : 0;
}

static bool move_flexible_numbers(svk_pass *pass, const svk_node *record, char *object,
                                  const char *stand_in, size_t size) {
    const svk_box *box = &record->boxing->box;
    const svk_node *list = flexible_field(record)->node;
    const char *first = svk_load_pointer(stand_in + box->slot);
    return list->kind != SVK_SEQUENCE || !size ||
           svk_move_numbers(pass, list->element, object + box->head + list->held.shift,
                            first + list->held.shift, size / box->element_size, box->element_size);
}

static bool load_box(svk_pass *pass, const svk_node *node, char *at, char *stand_in) {
    const svk_box *box = &node->adapter->box;
    const svk_node *record = node->element;
    size_t more = box->slot ? flexible_size(box, stand_in) : 0;
    size_t size = svk_max(box->size, box->head + more + (box->element_size == 1));
    if (!svk_charge_block(pass, box->size)) {
        return false;
    }
    char *object = svk_allocate(pass->heap.env, size);
    if (!object) {
        return svk_no_memory(pass->result);
    }
    if (!svk_move_numbers(pass, record, object, stand_in, 1, 0) ||
        (box->slot && !move_flexible_numbers(pass, record, object, stand_in, more))) {
        svk_free(pass->heap.env, object);
        return false;
    }
    memcpy(object, stand_in, box->head);
    memset(object + box->head + more, 0, size - box->head - more);
    char *elements = box->slot ? svk_load_pointer(stand_in + box->slot) : NULL;
    if (elements) {
        memcpy(object + box->head, elements, more);
        svk_free(pass->heap.env, elements);
    }
    memset(stand_in, 0, record->size);
    svk_store_pointer(at, object);
    return true;
}

static bool visit_box(svk_pass *pass, const svk_node *node, char *at, svk_part_visitor *visit,
                      void *context) {
    char *object = svk_load_pointer(at);
    return !object || visit(pass, node->adapter->item, object, context);
}

static void clear_box(svk_pass *pass, const svk_node *node, char *at) {
    char *object = svk_load_pointer(at);
    if (object) {
        svk_discard(pass, node->adapter->item, object);
        svk_free(pass->heap.env, object);
        svk_store_pointer(at, NULL);
    }
}

const svk_adapter_operations svk_box_operations = {
    .save = save_box, .load = load_box, .visit = visit_box, .clear = clear_box};

/* ---- Cases ---- */

static const svk_case *claimant_of(const svk_cases *cases, const char *object) {
    for (const svk_case *row = cases->rows; row < cases->rows + cases->count; row++) {
        if (row->test ? row->test(object)
                      : svk_load_bits(object + row->tag.at, row->tag.width) == row->value) {
            return row;
        }
    }
    return NULL;
}

/* A test may go by what is not saved, so a load notes the case of a node that none claims. */
static const svk_case *case_of(svk_pass *pass, const svk_adapter *adapter, const char *object) {
    const svk_case *row = claimant_of(&adapter->cases, object);
    const svk_note *note = row ? NULL : svk_note_at(pass, adapter, (uintptr_t)object / 4, false);
    return note && note->value ? &adapter->cases.rows[note->value - 1] : row;
}

bool svk_is_unsaved_node(svk_pass *pass, const svk_node *box, const char *node) {
    if (box->adapter->kind != SVK_CASES) {
        return false;
    }
    const svk_case *row = case_of(pass, box->adapter, node);
    return row ? !row->box : pass->mode.relaxed; /* A rescue file does without it. */
}

/* A tag need not have a row. */
static void give_tag(const svk_case *row, char *object) {
    if (!row->test && !svk_load_bits(object + row->tag.at, row->tag.width)) {
        svk_store_bits(object + row->tag.at, row->tag.width, row->value);
    }
}

/* Whether what claims a node may depend on more than the row's own tag. */
static bool may_be_disputed(const svk_cases *cases, const svk_case *row) {
    for (const svk_case *other = cases->rows; other <= row; other++) {
        if (other->test || other->tag.at != row->tag.at) {
            return true;
        }
    }
    return false;
}

/* A count that is negative or too large is for the save of the node itself to refuse. */
static bool has_sound_count(const svk_pass *pass, const svk_node *box, const char *object) {
    const svk_companion *count = &box->adapter->box.count;
    return !count->width || svk_load_bits(object + count->at, count->width) <=
                                svk_most_elements(pass->env, flexible_field(box->element)->node);
}

static char *copy_node_as_loaded(svk_pass *pass, const svk_adapter *adapter, const char *object) {
    const svk_box *box = &adapter->box;
    size_t more = box->slot ? bytes_of_elements(box, object, object + box->head) : 0;
    char *copy = svk_copy_as_loaded(pass, adapter->item, object, box->size + more + 1);
    if (copy) {
        memcpy(copy + box->head, object + box->head, more);
    }
    return copy;
}

/* A load will ask the tests about the saved members alone. */
static bool check_tests_agree(svk_pass *pass, const svk_cases *cases, const svk_case *row,
                              const char *object) {
    if (pass->mode.relaxed || !may_be_disputed(cases, row) ||
        !has_sound_count(pass, row->box, object)) {
        return true;
    }
    svk_arena mark = pass->scratch;
    char *as_loaded = copy_node_as_loaded(pass, row->box->adapter, object);
    if (!as_loaded) {
        return false;
    }
    give_tag(row, as_loaded);
    const svk_case *claimant = claimant_of(cases, as_loaded);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    if (claimant && claimant != row) {
        return svk_invalid(
            pass, "this \"%s\" would load as \"%s\"; give a row to each member that the tests read",
            row->name, claimant->name);
    }
    return true;
}

static bool hold_case(svk_pass *pass, const svk_node *node, char *object, svk_case_holder *holder) {
    const svk_node *record = node->adapter->item;
    const svk_case *row = case_of(pass, node->adapter, object);
    if (!row) {
        return svk_invalid(pass, "no case of %s claims this node", record->type_name);
    }
    if (!row->box) {
        return svk_invalid(pass, "%s says not to save it, but only a linked list can leave it out",
                           row->name);
    }
    if (!check_tests_agree(pass, &node->adapter->cases, row, object)) {
        return false;
    }
    holder->which = row->which;
    holder->number = record->numbering ? svk_take_number(pass, record->numbering, object) : 0;
    holder->node = object;
    return true;
}

static bool save_case(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    return hold_case(pass, node, svk_load_pointer(at), (svk_case_holder *)(void *)stand_in);
}

/* The game would take a node for whatever its tag or its tests say, whatever its size. */
static bool settle_case(svk_pass *pass, const svk_adapter *adapter, const svk_case_holder *holder) {
    const svk_case *row = adapter->cases.rows;
    while (!row->box || row->which != holder->which) {
        row++;
    }
    give_tag(row, holder->node);
    const svk_case *claimant = claimant_of(&adapter->cases, holder->node);
    if (claimant ? claimant != row : !row->test) {
        if (pass->watcher && (row->test || (claimant && claimant->test))) {
            /* A test may want what no made-up node has, so this load proves nothing. */
            pass->watcher->proxy_refused = true;
            pass->watcher->excuses_proxies = false;
        }
        return svk_invalid(pass, "it is saved as \"%s\", but its members say that it is %s%s%s",
                           row->name, claimant ? "\"" : "not", claimant ? claimant->name : "",
                           claimant ? "\"" : "");
    }
    if (claimant) {
        return true;
    }
    svk_note *note = svk_note_at(pass, adapter, (uintptr_t)holder->node / 4, true);
    if (note) {
        note->value = (uint32_t)(row - adapter->cases.rows) + 1;
    }
    return note != NULL;
}

static bool load_case(svk_pass *pass, const svk_node *node, char *at, char *stand_in) {
    svk_case_holder *holder = (svk_case_holder *)(void *)stand_in;
    const svk_adapter *numbering = node->adapter->item->numbering;
    if (!settle_case(pass, node->adapter, holder) ||
        (numbering &&
         !svk_set_number(pass, numbering, holder->node, holder->number, SVK_OWN_NUMBER))) {
        return false;
    }
    svk_store_pointer(at, holder->node);
    holder->node = NULL;
    return true;
}

static bool visit_case(svk_pass *pass, const svk_node *node, char *at, svk_part_visitor *visit,
                       void *context) {
    char *object = svk_load_pointer(at);
    svk_case_holder holder;
    return !object || (hold_case(pass, node, object, &holder) &&
                       visit(pass, node->adapter->item, (char *)&holder, context));
}

/* Nothing is known of what a node that is not saved owns, so only its own block is freed. */
static void clear_case(svk_pass *pass, const svk_node *node, char *at) {
    char *object = svk_load_pointer(at);
    const svk_case *row = object ? case_of(pass, node->adapter, object) : NULL;
    if (row && row->box) {
        clear_box(pass, row->box, at);
    } else {
        svk_free(pass->heap.env, object);
        svk_store_pointer(at, NULL);
    }
}

const svk_adapter_operations svk_cases_operations = {.save = save_case,
                                                     .load = load_case,
                                                     .visit = visit_case,
                                                     .clear = clear_case,
                                                     .needs_known_values = true};
