/* Undoing a declared move: the field goes back to its old key, but keeps its new address.
 *
 * The structs on either path become copies that start at the outer struct's address, with their
 * offsets counted from there. A field is then at home in any of them. That works only among plain
 * structs that lie within one another. Anywhere else the result serves just as a shape, and the
 * move is made on a tree. */
#include "migrate/undo.h"

#include "migrate/sharers.h"
#include "state/members.h"

#include <stdio.h>

typedef struct mover {
    svk_undo *undo;
    bool is_guess;
    bool needs_tree;
    bool in_summary; /* The value ends up in a summary field of the root. */
    bool found;      /* A field has the value now... */
    svk_field field; /* ...which is this. */
} mover;

/* ---- Editing a copy's fields. Its keys must be indexed anew before the next look-up. ---- */

static void remove_field(svk_node *record, size_t position) {
    size_t *marks[] = {&record->tag, &record->id, &record->extras};
    for (size_t i = 0; i < SVK_COUNT(marks); i++) {
        if (*marks[i] != SVK_NONE && *marks[i] >= position) {
            *marks[i] = *marks[i] == position ? SVK_NONE : *marks[i] - 1;
        }
    }
    record->field_count--;
    memmove(&record->fields[position], &record->fields[position + 1],
            (record->field_count - position) * sizeof *record->fields);
}

/* Where a field's first value lies. */
static size_t first_address(const svk_field *field) {
    size_t address = field->offset;
    while (field->node->is_old && field->node->field_count) {
        field = field->node->fields;
        address += field->offset;
    }
    return address;
}

/* In the order of the addresses, which as a rule is that of the keys in a save. */
static svk_field *insert_field(const mover *m, svk_node *record, svk_field field, size_t address) {
    size_t *marks[] = {&record->tag, &record->id, &record->extras};
    svk_field *fields = svk_undo_take(m->undo, record->field_count + 1, sizeof *fields);
    size_t position = record->is_map_entry && record->field_count;
    if (!fields) {
        return NULL;
    }
    while (position < record->field_count && first_address(&record->fields[position]) < address) {
        position++;
    }
    for (size_t i = 0; i < record->field_count; i++) {
        fields[i + (i >= position)] = record->fields[i];
    }
    for (size_t i = 0; i < SVK_COUNT(marks); i++) {
        *marks[i] += *marks[i] != SVK_NONE && *marks[i] >= position;
    }
    fields[position] = field;
    record->fields = fields;
    record->field_count++;
    return &fields[position];
}

/* Gives a list of keys of its own, without `key` or else with it at the end. */
static bool edit_keys(const mover *m, const svk_text **keys, size_t *count, svk_text key,
                      bool with_it) {
    svk_text *edited = svk_undo_take(m->undo, *count + 1, sizeof *edited);
    size_t kept = 0;
    if (!edited) {
        return false;
    }
    for (size_t i = 0; i < *count; i++) {
        edited[kept] = (*keys)[i];
        kept += !svk_text_equal(edited[kept], key);
    }
    edited[kept] = key;
    *keys = edited;
    *count = kept + with_it;
    return true;
}

/* Keeps the former keys that ended before the version, but for `key`. */
static bool keep_former_keys(const mover *m, svk_field *field, int version, svk_text key) {
    svk_name *former = svk_undo_take(m->undo, field->former_count, sizeof *former);
    size_t kept = 0;
    if (!former) {
        return false;
    }
    for (size_t i = 0; i < field->former_count; i++) {
        former[kept] = field->former[i];
        kept += former[kept].until < version && !svk_text_equal(former[kept].text, key);
    }
    field->former = former;
    field->former_count = kept;
    return true;
}

/* A key that no save has, for a field that an older save must lack: "health (new in 3.1)". */
static bool make_unused_key(const mover *m, svk_text *key) {
    enum { ROOM = 64 };
    char *text = svk_undo_take(m->undo, key->length + ROOM, 1);
    if (!text) {
        return false;
    }
    memcpy(text, key->data, key->length);
    (void)snprintf(text + key->length, ROOM, " (new in %d.%lu)", m->undo->step->from + 1,
                   (unsigned long)(m->undo->past->roots.size / sizeof(svk_node *)));
    *key = svk_text_of(text);
    return true;
}

/* Takes a key from whatever has come to use it since. */
static bool free_key(const mover *m, svk_node *record, svk_text key) {
    for (size_t i = 0; i < record->field_count; i++) {
        svk_field *field = &record->fields[i];
        bool has_it = i != record->extras && svk_text_equal(field->key, key);
        if ((has_it && !make_unused_key(m, &field->key)) ||
            !keep_former_keys(m, field, has_it ? 0 : INT32_MAX, key)) {
            return false;
        }
    }
    return edit_keys(m, &record->dropped, &record->dropped_count, key, false) &&
           edit_keys(m, &record->barred, &record->barred_count, key, false);
}

static bool bar_key(const mover *m, svk_node *record, svk_text key) {
    return record->extras == SVK_NONE ||
           edit_keys(m, &record->barred, &record->barred_count, key, true);
}

/* Gives a field of `record`, or one that is about to be, its old key. */
static bool give_old_key(mover *m, svk_node *record, svk_field *field, svk_text key) {
    field->key = key;
    if (!keep_former_keys(m, field, m->undo->step->from, key)) {
        return false;
    }
    for (size_t i = field->former_count; i-- > 0;) {
        svk_text former = field->former[i].text;
        size_t other = svk_field_with_key(m->undo->plan->env, record, former);
        bool taken = other != SVK_NONE && !svk_text_equal(record->fields[other].key, key);
        if (taken ? !keep_former_keys(m, field, INT32_MAX, former)
                  : !edit_keys(m, &record->dropped, &record->dropped_count, former, false)) {
            return false;
        }
    }
    return true;
}

/* ---- The structs on a path ---- */

static svk_node *refuse_path_key(const mover *m, svk_text key, const char *fault) {
    svk_excerpt excerpt;
    svk_refuse_step(m->undo, "it moves \"%s\", but \"%s\" %s", m->undo->step->old_text,
                    svk_quote(&excerpt, key.data, key.length), fault);
    return NULL;
}

/* Gives a field that is a struct a copy that starts where its own struct does. */
static svk_node *open_struct(mover *m, svk_field *field) {
    const svk_node *shape = svk_shape_of(field->node);
    svk_old_node *copy = svk_copy_shape(m->undo, shape);
    if (!copy) {
        return NULL;
    }
    svk_node *inner = &copy->node;
    m->needs_tree |= shape != field->node || field->when_count ||
                     (inner->tag != SVK_NONE && !inner->held.shortcut);
    m->is_guess |= copy->is_guess;
    for (size_t i = 0; i < inner->field_count; i++) {
        inner->fields[i].offset += field->offset;
    }
    inner->held.count.at += (ptrdiff_t)field->offset;
    field->node = inner;
    field->offset = 0;
    field->required = false; /* The move itself may be what makes it. */
    return inner;
}

static bool is_struct(const svk_node *shape) {
    return shape->kind == SVK_RECORD && !shape->is_tuple;
}

/* The new path leads to no field. That is right only if something later takes the value away. */
static bool settle_lost_field(mover *m, svk_text key, svk_key_match match) {
    if (match == SVK_KEY_DROPPED && !m->is_guess) {
        return true;
    }
    m->needs_tree = true;
    if (!m->is_guess && match != SVK_KEY_EXTRA) {
        (void)refuse_path_key(m, key, "in its new path is no struct or key of the next version");
        return false;
    }
    return true;
}

/* Takes the field at the new path out of its struct. */
static bool take_moved_field(mover *m, svk_node *record, const char *path, bool is_outer) {
    const char *rest = NULL;
    svk_text key = svk_split_path(path, &rest);
    size_t position = SVK_NONE;
    svk_key_match match = svk_match_key(m->undo->plan->env, record, key, NULL, &position);
    if (position == SVK_NONE) {
        return settle_lost_field(m, key, match);
    }
    svk_field *field = &record->fields[position];
    m->in_summary |= is_outer && field->summary;
    if (rest && !is_struct(svk_shape_of(field->node))) {
        return settle_lost_field(m, key, SVK_KEY_UNKNOWN);
    }
    if (rest) {
        svk_node *inner = open_struct(m, field);
        if (!inner || !take_moved_field(m, inner, rest, false)) {
            return false;
        }
        if (inner->field_count || inner->dropped_count) {
            return true;
        }
    } else {
        m->found = true;
        m->field = *field;
        m->field.when_count = 0;
        m->needs_tree |= field->when_count || position == record->tag || position == record->id ||
                         (position == 0 && record->is_map_entry);
        /* The lists that share its count must be loaded together with it. */
        m->needs_tree |= svk_is_sharer(svk_behind_upgrade(field->node));
    }
    key = field->key;
    remove_field(record, position);
    return free_key(m, record, key) && bar_key(m, record, key) && svk_index_anew(m->undo, record);
}

/* A struct that only older versions have. */
static svk_node *add_gone_struct(mover *m, svk_node *record, svk_text key) {
    const svk_node empty = {.kind = SVK_RECORD,
                            .type_name = "a struct",
                            .tag = SVK_NONE,
                            .id = SVK_NONE,
                            .extras = SVK_NONE,
                            .identity = SVK_NONE};
    svk_old_node *gone = svk_copy_shape(m->undo, &empty);
    svk_field field = {.key = key, .node = gone ? &gone->node : NULL, .summary = m->in_summary};
    if (!gone || !free_key(m, record, key) || !insert_field(m, record, field, m->field.offset) ||
        !svk_index_anew(m->undo, record)) {
        return NULL;
    }
    gone->newer = gone->node.current = NULL;
    gone->is_gone = true;
    return &gone->node;
}

static bool put_back_field(mover *m, svk_node *record, svk_text key) {
    if (!free_key(m, record, key) || !svk_index_anew(m->undo, record)) {
        return false;
    }
    if (!m->found) {
        /* On a tree the value may yet be wanted, so its key must not be taken for a dropped one. */
        bool is_dropped = !m->needs_tree || !m->undo->step->new_text;
        return edit_keys(m, &record->dropped, &record->dropped_count, key, is_dropped) &&
               svk_index_anew(m->undo, record);
    }
    m->field.summary = m->in_summary;
    return give_old_key(m, record, &m->field, key) &&
           insert_field(m, record, m->field, m->field.offset) && svk_index_anew(m->undo, record);
}

/* Goes along the old path, and puts the field at its end. */
static bool put_back_at(mover *m, svk_node *record, const char *path) {
    const char *rest = NULL;
    svk_text key = svk_split_path(path, &rest);
    if (!rest) {
        return put_back_field(m, record, key);
    }
    size_t position = SVK_NONE;
    svk_key_match match = svk_match_key(m->undo->plan->env, record, key, NULL, &position);
    const svk_node *shape =
        position == SVK_NONE ? NULL : svk_shape_of(record->fields[position].node);
    svk_node *inner = NULL;
    if (shape && is_struct(shape)) {
        record->fields[position].summary |= m->in_summary;
        inner = open_struct(m, &record->fields[position]);
    } else if (shape && svk_record_within(shape) && !m->is_guess) {
        inner = refuse_path_key(m, key, "is a list, a map or a tuple, which no value can leave");
    } else {
        m->needs_tree |= match == SVK_KEY_DROPPED; /* The rest of it must still be dropped. */
        inner = add_gone_struct(m, record, key);
    }
    return inner && put_back_at(m, inner, rest);
}

/* Some variants may have had the new key all along, under any of its spellings. So the field gets
 * its old key, but still takes those. */
static bool merge_old_key(const mover *m, svk_field *field, svk_text old_key) {
    int version = m->undo->step->from;
    svk_name *former = svk_undo_take(m->undo, field->former_count + 1, sizeof *former);
    if (!former) {
        return false;
    }
    for (size_t i = 0; i < field->former_count; i++) {
        former[i] = field->former[i];
        if (former[i].until >= version) {
            former[i].value = SVK_MERGED_KEY;
        }
    }
    if (!svk_text_equal(field->key, old_key)) {
        former[field->former_count++] = (svk_name){
            .text = field->key, .value = SVK_MERGED_KEY, .until = version, .quoted = {"", 0}};
    }
    field->former = former;
    field->key = old_key;
    return true;
}

/* A field that stays in its struct can be anything: a tag, an id, or several variants. */
static bool undo_rename(mover *m, svk_node *record, size_t position, svk_text old_key) {
    svk_text new_key = record->fields[position].key;
    if ((!svk_text_equal(old_key, new_key) && !free_key(m, record, old_key)) ||
        !svk_index_anew(m->undo, record)) {
        return false;
    }
    bool may_merge = record->tag != SVK_NONE && position != record->tag;
    size_t first = svk_field_with_key(m->undo->plan->env, record, new_key);
    for (size_t i = first; i != SVK_NONE; i = record->fields[i].same_key) {
        svk_field *field = &record->fields[i];
        bool renamed =
            may_merge ? merge_old_key(m, field, old_key) : give_old_key(m, record, field, old_key);
        if (!renamed) {
            return false;
        }
    }
    return (may_merge || bar_key(m, record, new_key)) && svk_index_anew(m->undo, record);
}

bool svk_undo_move(svk_undo *undo, svk_old_node *record, bool is_guess, bool *needs_tree) {
    svk_node *node = &record->node;
    mover m = {.undo = undo, .is_guess = is_guess};
    if (node->is_tuple) {
        svk_refuse_step(undo, "a tuple has no keys, so moving a value in one takes code");
        return false;
    }
    bool stays =
        record->new_tail && !strchr(record->old_tail, '.') && !strchr(record->new_tail, '.');
    size_t renamed =
        stays ? svk_field_with_key(undo->plan->env, node, svk_text_of(record->new_tail)) : SVK_NONE;
    bool undone = renamed != SVK_NONE
                      ? undo_rename(&m, node, renamed, svk_text_of(record->old_tail))
                      : (!record->new_tail || take_moved_field(&m, node, record->new_tail, true)) &&
                            put_back_at(&m, node, record->old_tail);
    *needs_tree = m.needs_tree;
    return undone;
}
