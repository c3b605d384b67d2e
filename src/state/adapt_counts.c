/* The adapters of lists that share a count, and of grids of row pointers, whose height and width
 * may be shared too.
 *
 * Each list is loaded whole into a stand-in with a count of its own. The first to come sets the
 * shared count, and each later one must agree. So every list that is not NULL has that many. */
#include "state/adapters.h"
#include "state/defaults.h"
#include "state/lists.h"
#include "state/numbers.h"
#include "state/release.h"

enum { FIRST_COUNT, WIDTH }; /* As in an adapter's `counts`. */

static const svk_companion *count_member(const svk_node *node, int which) {
    return which == WIDTH ? &node->held.extra[0] : &node->held.count;
}

/* Zero if it is negative. */
static size_t stated_count(const svk_node *node, int which, const char *at) {
    const svk_companion *member = count_member(node, which);
    uint64_t count = svk_load_bits(at + member->at, member->width);
    return count <= member->max && count <= SIZE_MAX ? (size_t)count : 0;
}

static bool get_count(svk_pass *pass, const svk_node *node, int which, const char *at,
                      size_t *count) {
    const svk_companion *member = count_member(node, which);
    *count = stated_count(node, which, at);
    if (*count != svk_load_bits(at + member->at, member->width) && !pass->mode.relaxed) {
        return svk_invalid(pass, "its count is negative");
    }
    return true;
}

/* A count of 0 does not show whether a list has set it. So while it is 0, a note has how many
 * lists have come (`value`), and whether one of them was empty (`mark`). */
static svk_note *tally_of(svk_pass *pass, const svk_node *node, int which, const char *at,
                          bool make) {
    const svk_shared_count *shared = &node->adapter->counts[which];
    uintptr_t member = (uintptr_t)(at + count_member(node, which)->at);
    return svk_note_at(pass, shared->identity, member >> shared->spacing_bits, make);
}

static void forget_tally(svk_pass *pass, const svk_node *node, int which, const char *at) {
    svk_note *tally = tally_of(pass, node, which, at, false);
    if (tally) {
        tally->value = tally->mark = 0;
    }
}

/* For a list that is empty, or that cannot tell its count. */
static bool tally_no_count(svk_pass *pass, const svk_node *node, int which, const char *at,
                           bool is_empty) {
    svk_note *tally = tally_of(pass, node, which, at, true);
    if (!tally) {
        return false;
    }
    tally->mark |= is_empty;
    if (++tally->value >= node->adapter->counts[which].sharers) {
        forget_tally(pass, node, which, at);
    }
    return true;
}

/* A list comes with a count, or with SVK_NONE if it cannot tell. */
static bool agree_on_count(svk_pass *pass, const svk_node *node, int which, char *at,
                           size_t count) {
    const svk_companion *member = count_member(node, which);
    size_t stated = stated_count(node, which, at);
    if (!stated && (!count || count == SVK_NONE)) {
        return tally_no_count(pass, node, which, at, !count);
    }
    if (count == SVK_NONE || count == stated) {
        return true;
    }
    const svk_note *tally = tally_of(pass, node, which, at, false);
    bool is_set = stated || (tally && tally->mark);
    forget_tally(pass, node, which, at);
    if (is_set) {
        return svk_invalid(
            pass, "expected %zu %s, as in the list that shares its count, found %zu", stated,
            node->adapter->kind == SVK_ROW_POINTERS && which != WIDTH ? "rows" : "elements", count);
    }
    svk_store_bits(at + member->at, member->width, count);
    return true;
}

/* Fills an empty stand-in with so many defaults. */
static bool fill_with_defaults(svk_pass *pass, const svk_node *list, char *at, size_t count) {
    if (list->kind == SVK_BLOB) {
        char *bytes = svk_put_blob(pass, list, at, count);
        return bytes && memset(bytes, 0, count);
    }
    svk_element_run run = {0};
    if (!svk_admit_count(pass, list, count) ||
        (count && !svk_add_run(pass, list, at, count, count, &run))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!svk_put_default(pass, list->element, svk_in_run(list, run, i))) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

/* `first` may be NULL. */
static bool visit_run(svk_pass *pass, const svk_adapter *adapter, char *first, size_t count,
                      svk_part_visitor *visit, void *context) {
    for (size_t i = 0; first && i < count; i++) {
        if (!visit(pass, adapter->item, first + i * adapter->stride + adapter->shift, context)) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

static void discard_run(svk_pass *pass, const svk_adapter *adapter, char *first, size_t count) {
    bool owns = first && adapter->item && (adapter->item->holds & SVK_HOLDS_MEMORY);
    for (size_t i = 0; owns && i < count; i++) {
        svk_discard(pass, adapter->item, first + i * adapter->stride + adapter->shift);
    }
}

/* Only the last list zeroes it, since the others need it to be freed by. */
static void leave_count(svk_pass *pass, const svk_node *node, int which, char *at) {
    const svk_companion *member = count_member(node, which);
    forget_tally(pass, node, which, at);
    if (node->adapter->counts[which].is_last) {
        svk_store_bits(at + member->at, member->width, 0);
    }
}

/* ---- A list ---- */

static char *first_element(const svk_node *node, const char *at) {
    return node->adapter->inline_count ? svk_unconst(at) : svk_load_pointer(at);
}

/* A count past an array's end is for the stand-in's own check to refuse. */
static size_t safe_count(const svk_node *node, const char *at) {
    size_t count = stated_count(node, FIRST_COUNT, at);
    return node->adapter->inline_count ? svk_min(count, node->adapter->inline_count) : count;
}

static bool save_shared(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    svk_counted *list = (svk_counted *)(void *)stand_in;
    list->first = first_element(node, at);
    return get_count(pass, node, FIRST_COUNT, at, &list->count);
}

static bool load_shared(svk_pass *pass, const svk_node *node, char *at, char *stand_in) {
    const svk_adapter *adapter = node->adapter;
    svk_counted *list = (svk_counted *)(void *)stand_in;
    if (!agree_on_count(pass, node, FIRST_COUNT, at, list->count)) {
        return false;
    }
    if (!adapter->inline_count) {
        svk_store_pointer(at, list->first);
    } else if (list->first) {
        if (adapter->item &&
            !svk_move_numbers(pass, adapter->item, at + adapter->shift,
                              list->first + adapter->shift, list->count, adapter->stride)) {
            return false;
        }
        memcpy(at, list->first, list->count * adapter->stride);
        svk_free(pass->heap.env, list->first);
    }
    *list = (svk_counted){NULL, 0};
    return true;
}

static bool complete_shared(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    return fill_with_defaults(pass, node->element, stand_in, stated_count(node, FIRST_COUNT, at));
}

static bool visit_shared(svk_pass *pass, const svk_node *node, char *at, svk_part_visitor *visit,
                         void *context) {
    return visit_run(pass, node->adapter, first_element(node, at), safe_count(node, at), visit,
                     context);
}

static void clear_shared(svk_pass *pass, const svk_node *node, char *at) {
    discard_run(pass, node->adapter, first_element(node, at), safe_count(node, at));
    if (!node->adapter->inline_count) {
        svk_free(pass->heap.env, svk_load_pointer(at));
        svk_store_pointer(at, NULL);
    }
    leave_count(pass, node, FIRST_COUNT, at);
}

const svk_adapter_operations svk_shared_count_operations = {.save = save_shared,
                                                            .load = load_shared,
                                                            .complete = complete_shared,
                                                            .visit = visit_shared,
                                                            .clear = clear_shared};

/* ---- A grid of row pointers ---- */

static char *row_of_grid(const char *at, size_t index) {
    return svk_load_pointer(svk_load_pointer(at) + index * sizeof(char *));
}

static size_t height_of_grid(const svk_node *node, const char *at) {
    return svk_load_pointer(at) ? stated_count(node, FIRST_COUNT, at) : 0;
}

static bool charge_row_pointers(svk_pass *pass, size_t height) {
    return !height || (svk_charge(pass, height, sizeof(char *)) && svk_charge_block(pass, 0));
}

static bool save_grid(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    svk_counted *grid = (svk_counted *)(void *)stand_in;
    size_t width = 0;
    if (!get_count(pass, node, FIRST_COUNT, at, &grid->count) ||
        !get_count(pass, node, WIDTH, at, &width) || !charge_row_pointers(pass, grid->count)) {
        return false;
    }
    if (!svk_load_pointer(at)) {
        return true; /* The stand-in's own check refuses that, if it has a height. */
    }
    svk_counted *rows = svk_arena_unzeroed(pass->env, &pass->scratch, grid->count, sizeof *rows);
    if (!rows) {
        return svk_no_memory(pass->result);
    }
    for (size_t i = 0; i < grid->count; i++) {
        rows[i] = (svk_counted){row_of_grid(at, i), width};
    }
    grid->first = (char *)rows;
    return true;
}

static bool load_grid(svk_pass *pass, const svk_node *node, char *at, char *stand_in) {
    const svk_counted *grid = (const svk_counted *)(void *)stand_in;
    svk_counted *rows = (svk_counted *)(void *)grid->first;
    for (size_t i = 1; i < grid->count; i++) {
        if (rows[i].count != rows[0].count) {
            (void)svk_invalid(pass, "expected %zu elements, as in the first row, found %zu",
                              rows[0].count, rows[i].count);
            return svk_in_index(pass->result, i);
        }
    }
    if (!agree_on_count(pass, node, FIRST_COUNT, at, grid->count) ||
        !agree_on_count(pass, node, WIDTH, at, grid->count ? rows[0].count : SVK_NONE) ||
        !charge_row_pointers(pass, grid->count)) {
        return false;
    }
    if (!grid->count) {
        return true;
    }
    char *pointers = svk_allocate(pass->heap.env, grid->count * sizeof(char *));
    if (!pointers) {
        return svk_no_memory(pass->result);
    }
    for (size_t i = 0; i < grid->count; i++) {
        svk_store_pointer(pointers + i * sizeof(char *), rows[i].first);
        rows[i] = (svk_counted){NULL, 0};
    }
    svk_store_pointer(at, pointers);
    return true;
}

static bool complete_grid(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    const svk_node *rows = node->element;
    size_t height = stated_count(node, FIRST_COUNT, at);
    if (!fill_with_defaults(pass, rows, stand_in, height)) {
        return false;
    }
    for (size_t i = 0; i < height; i++) {
        if (!fill_with_defaults(pass, rows->element, svk_element_at(rows, stand_in, i),
                                stated_count(node, WIDTH, at))) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

static bool visit_grid(svk_pass *pass, const svk_node *node, char *at, svk_part_visitor *visit,
                       void *context) {
    size_t width = stated_count(node, WIDTH, at);
    for (size_t i = 0; i < height_of_grid(node, at); i++) {
        if (!visit_run(pass, node->adapter, row_of_grid(at, i), width, visit, context)) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

static void clear_grid(svk_pass *pass, const svk_node *node, char *at) {
    size_t width = stated_count(node, WIDTH, at);
    for (size_t i = 0; i < height_of_grid(node, at); i++) {
        discard_run(pass, node->adapter, row_of_grid(at, i), width);
        svk_free(pass->heap.env, row_of_grid(at, i));
    }
    svk_free(pass->heap.env, svk_load_pointer(at));
    svk_store_pointer(at, NULL);
    leave_count(pass, node, FIRST_COUNT, at);
    leave_count(pass, node, WIDTH, at);
}

const svk_adapter_operations svk_row_pointers_operations = {.save = save_grid,
                                                            .load = load_grid,
                                                            .complete = complete_grid,
                                                            .visit = visit_grid,
                                                            .clear = clear_grid};
