/* Which bytes of a struct belong to which row. */
#include "schema/compiler.h"

typedef struct extent {
    size_t offset, size;
    bool can_be_shared; /* A count that other lists may have too. */
} extent;

enum { EXTENTS = 7 + SVK_EXTRA_COMPANIONS };

static extent extent_of_member(savekit_companion member, bool can_be_shared) {
    return (extent){member.offset, member.size, can_be_shared};
}

static extent extent_of_option(const savekit_field *row, int id) {
    const savekit_option *option = svk_find_option(row, id);
    return option ? extent_of_member(svk_member_of(option), id == SAVEKIT_OPTION_WIDTH)
                  : (extent){0};
}

/* Other shapes have it within each element, or use it for something else. */
static bool has_companion_beside(const savekit_field *row) {
    const svk_sequence_holder *list = svk_sequence_holder_for(row->shape);
    return !(list && list->placement == SVK_BLOCK_EACH) && row->shape != SAVEKIT_SHAPE_BITS &&
           row->shape != SAVEKIT_SHAPE_POOL && row->shape != SAVEKIT_SHAPE_GAMES_POOL;
}

/* The member, and all the others that a load of it writes. */
static void extents_of(const savekit_field *row, extent extents[EXTENTS]) {
    const svk_sequence_holder *list = svk_sequence_holder_for(row->shape);
    const savekit_option *kept = svk_find_option(row, SAVEKIT_OPTION_KEEP_UNKNOWN);
    bool is_games = row->shape == SAVEKIT_SHAPE_TABLE || row->shape == SAVEKIT_SHAPE_GAMES_POOL;
    bool can_share = row->shape == SAVEKIT_SHAPE_BOUNDED || row->shape == SAVEKIT_SHAPE_HEAP ||
                     row->shape == SAVEKIT_SHAPE_ROWS;
    extents[0] = (extent){row->offset, row->size, false};
    extents[1] =
        has_companion_beside(row) ? extent_of_member(row->companion, can_share) : (extent){0};
    extents[2] = is_games ? (extent){0} : extent_of_option(row, SAVEKIT_OPTION_CAPACITY);
    extents[3] = kept ? (extent){kept->offset, sizeof(char *), false} : (extent){0};
    extents[4] = extent_of_option(row, SAVEKIT_OPTION_COUNT);
    extents[5] = extent_of_option(row, SAVEKIT_OPTION_WIDTH);
    extents[6] = extent_of_member(svk_tail_of(row), false);
    for (size_t i = 0; i < SVK_EXTRA_COMPANIONS; i++) {
        extents[7 + i] = extent_of_option(row, list ? list->extra_options[i] : 0);
    }
}

static bool overlap(extent a, extent b) {
    return a.size && b.size && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

static bool rows_exclusive(const savekit_field *a, const savekit_field *b) {
    for (size_t i = 0; i < SAVEKIT_OPTIONS_MAX; i++) {
        for (size_t j = 0; a->options[i].id == SAVEKIT_OPTION_WHEN && j < SAVEKIT_OPTIONS_MAX;
             j++) {
            if (b->options[j].id == SAVEKIT_OPTION_WHEN &&
                b->options[j].bits == a->options[i].bits) {
                return false;
            }
        }
    }
    return svk_find_option(a, SAVEKIT_OPTION_WHEN) && svk_find_option(b, SAVEKIT_OPTION_WHEN);
}

/* How two rows' bytes meet. */
typedef enum row_contact { ROWS_APART, ROWS_SHARE_COUNT, ROWS_CLASH } row_contact;

static row_contact contact_of(const savekit_field *a, const savekit_field *b) {
    extent mine[EXTENTS];
    extent theirs[EXTENTS];
    row_contact contact = ROWS_APART;
    bool can_share = a == b || !(svk_find_option(a, SAVEKIT_OPTION_WHEN) ||
                                 svk_find_option(b, SAVEKIT_OPTION_WHEN));
    if (rows_exclusive(a, b)) {
        return ROWS_APART;
    }
    if (a != b && a->shape == SAVEKIT_SHAPE_BITS && b->shape == SAVEKIT_SHAPE_BITS) {
        bool same = a->offset == b->offset && a->companion.offset == b->companion.offset &&
                    a->size == b->size;
        return same ? ROWS_CLASH : ROWS_APART;
    }
    extents_of(a, mine);
    extents_of(b, theirs);
    for (size_t i = 0; i < EXTENTS; i++) {
        for (size_t j = 0; j < (a == b ? i : EXTENTS); j++) {
            if (!overlap(mine[i], theirs[j])) {
                continue;
            }
            if (!can_share || !mine[i].can_be_shared || !theirs[j].can_be_shared ||
                mine[i].offset != theirs[j].offset || mine[i].size != theirs[j].size) {
                return ROWS_CLASH;
            }
            contact = ROWS_SHARE_COUNT;
        }
    }
    return contact;
}

bool svk_check_overlaps(svk_compiler *compiler, const savekit_type *type) {
    const savekit_field *rows = type->rows;
    for (size_t i = 0; i < type->count; i++) {
        extent mine[EXTENTS];
        extents_of(&rows[i], mine);
        for (size_t j = 0; j < EXTENTS; j++) {
            if (!rows[i].name || mine[j].size > type->size ||
                (mine[j].size && mine[j].offset > type->size - mine[j].size)) {
                return svk_fail(compiler->result, SAVEKIT_MISUSE,
                                "%s: a row has no name, or lies outside the struct", type->name);
            }
        }
        for (size_t j = 0; j <= i; j++) {
            if (contact_of(&rows[i], &rows[j]) == ROWS_CLASH) {
                return svk_fail(compiler->result, SAVEKIT_MISUSE,
                                "%s.%s: it shares memory with the row %s; a member belongs to one "
                                "row, a count has no row of its own, and a union's members need "
                                "SAVEKIT_WHEN",
                                type->name, rows[i].name, rows[j].name);
            }
        }
    }
    return true;
}

bool svk_shares_count(const savekit_type *type, const savekit_field *row) {
    const savekit_field *rows = type->rows;
    bool is_list = row->shape == SAVEKIT_SHAPE_BOUNDED || row->shape == SAVEKIT_SHAPE_HEAP;
    for (size_t i = 0; is_list && i < type->count; i++) {
        if (contact_of(row, &rows[i]) == ROWS_SHARE_COUNT) {
            return true;
        }
    }
    return false;
}

bool svk_saves_bytes(const svk_node *node, size_t offset, size_t size) {
    extent wanted = {offset, size, false};
    if (node->kind != SVK_RECORD) {
        return overlap(wanted, (extent){0, node->size, false});
    }
    for (size_t i = 0; i < node->field_count; i++) {
        const svk_field *field = &node->fields[i];
        const svk_companion *count = &field->node->held.count;
        if (overlap(wanted, (extent){field->offset + (size_t)count->at, count->width, false})) {
            return true;
        }
        if (overlap(wanted, (extent){field->offset, field->node->size, false}) &&
            (offset < field->offset ||
             svk_saves_bytes(field->node, offset - field->offset, size))) {
            return true;
        }
    }
    return false;
}
