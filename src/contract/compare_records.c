/* The schema check of a struct or a tuple: it pairs the old fields with the new as a load would,
 * once for each value of the tag. A tag's value is given by its address, which is NULL for one
 * under which no variant exists. */
#include "contract/changes.h"

#include "state/scalars.h"

#include <stdio.h>

typedef struct compared_records {
    svk_comparison *c;
    const svk_change_path *path;
    const svk_node *before, *after;
    size_t first;  /* The first field to compare. */
    size_t judged; /* A set of pairs of fields, which several values of the tag may share. */
} compared_records;

/* NULL past the last, as for SVK_NONE. */
static const svk_field *field_at_position(const svk_node *record, size_t position) {
    return position < record->field_count ? &record->fields[position] : NULL;
}

static svk_change_path path_to(const compared_records *pair, const svk_field *before,
                               const svk_field *after) {
    return (svk_change_path){pair->path, (before ? before : after)->key.data,
                             (after ? after : before)->key.data, pair->after};
}

/* ---- Which new field an old one loads into ---- */

static bool is_in_variant(const svk_field *field, const uint64_t *tag) {
    return tag ? svk_exists_under(field, *tag) : !field->when_count;
}

/* What a key means to the new record, under no variant. */
static svk_key_match match_old_key(const compared_records *pair, svk_text key) {
    size_t field = SVK_NONE;
    return svk_match_key(pair->c->env, pair->after, key, NULL, &field);
}

static const svk_field *field_for_key(const compared_records *pair, svk_text key,
                                      const uint64_t *tag) {
    size_t field = SVK_NONE;
    svk_key_match match = svk_match_key(pair->c->env, pair->after, key, tag, &field);
    return match == SVK_KEY_FIELD && field >= pair->first ? &pair->after->fields[field] : NULL;
}

/* The new field that gets an old one's value while the new tag is `tag`, or NULL. */
static const svk_field *successor_of(const compared_records *pair, size_t position,
                                     const uint64_t *tag) {
    if (position < pair->first || pair->after->is_tuple) {
        return field_at_position(pair->after, position);
    }
    return position == pair->before->extras
               ? field_at_position(pair->after, pair->after->extras)
               : field_for_key(pair, pair->before->fields[position].key, tag);
}

/* The old field whose value a new one, which is in every variant, gets; or NULL. */
static const svk_field *predecessor_of(const compared_records *pair, const svk_field *after) {
    for (size_t i = 0; after && i < pair->before->field_count; i++) {
        if (successor_of(pair, i, NULL) == after) {
            return &pair->before->fields[i];
        }
    }
    return NULL;
}

/* ---- Ids ---- */

static bool has_other_partner(svk_id_history *history, const svk_node *partner) {
    history->partner = history->partner ? history->partner : partner;
    return history->partner->identity != partner->identity;
}

void svk_pair_ids(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                  const svk_node *after) {
    if (after->identity == SVK_NONE) {
        return; /* The moves out of it leave nothing. */
    }
    bool split = has_other_partner(&c->old_ids[before->identity], after);
    bool merged = has_other_partner(&c->new_ids[after->identity], before);
    if (split && c->old_ids[before->identity].linked) {
        svk_breaking(c, path, "undo that",
                     "the type %s is now more than one, so references to it may dangle",
                     before->type_name);
    } else if (merged && after->id != SVK_NONE &&
               (before->id != SVK_NONE || !svk_has_number(after))) {
        svk_breaking(c, path, "undo that", "more than one type is now %s, so their ids may clash",
                     after->type_name);
    }
}

static void compare_ids(const compared_records *pair) {
    const svk_field *old_id = field_at_position(pair->before, pair->before->id);
    const svk_field *new_id = field_at_position(pair->after, pair->after->id);
    if (svk_has_number(pair->after) && !predecessor_of(pair, new_id) &&
        !pair->c->old_ids[pair->before->identity].linked) {
        return; /* It is only a new field, since no old reference needs it. */
    }
    if (new_id && (!old_id || predecessor_of(pair, new_id) != old_id)) {
        svk_change_path path = path_to(pair, NULL, new_id);
        svk_breaking(pair->c, &path, "undo that", "it is now the id, and old saves may repeat it");
    } else if (old_id && !new_id) {
        svk_change_path path = path_to(pair, old_id, NULL);
        svk_harmless(pair->c, &path, "it is no longer an id");
    }
}

/* Whether an old value holds records that references still point at. */
static bool holds_targets(svk_comparison *c, const svk_node *node, size_t seen) {
    if (!(node->holds & SVK_HOLDS_IDS) || !svk_is_new_pair(c, seen, node, NULL)) {
        return false;
    }
    bool holds =
        node->element ? holds_targets(c, node->element, seen) : c->old_ids[node->identity].linked;
    for (size_t i = 0; !holds && i < node->field_count; i++) {
        holds = holds_targets(c, node->fields[i].node, seen);
    }
    return holds;
}

/* ---- Fields ---- */

static void judge_lost_field(const compared_records *pair, const svk_field *field) {
    svk_comparison *c = pair->c;
    svk_change_path path = path_to(pair, field, NULL);
    svk_key_match match = match_old_key(pair, field->key);
    /* An upgrade puts what a list has kept back into it, so that goes wherever the list does. */
    if (svk_is_kept_key(field->key) && c->after->steps.version > c->before->steps.version) {
        return;
    }
    if (field->node->kind == SVK_EXTRAS || pair->after->is_tuple) {
        svk_breaking(c, &path, "put it back", "the field is gone");
    } else if (match == SVK_KEY_NEEDS_TAG) {
        svk_breaking(c, &path, "put it back", "the field left one of its variants");
    } else if (match != SVK_KEY_DROPPED) {
        char remedy[256];
        (void)snprintf(remedy, sizeof remedy,
                       "in a new version say SAVEKIT_WAS(\"%.64s\", %d) if it was renamed or "
                       "SAVEKIT_DROPPED(\"%.64s\") if it is not wanted",
                       field->key.data, c->before->steps.version, field->key.data);
        svk_breaking(c, &path, remedy, "the key is gone");
    } else if (holds_targets(c, field->node, ++c->set_count)) {
        svk_breaking(c, &path, "put it back",
                     "the key is dropped, but references may point into it");
    } else {
        svk_harmless(c, &path, "the key is dropped");
    }
}

/* Release 1.0 exported a string as never null if its struct was also the entry of some map, with
 * that string as the key. So it is no change in the game that it may now be null outside the map.
 * Gives the field as the maps' copy of the struct has it in that case, and else `after`. */
static const svk_field *as_in_maps(const compared_records *pair, const svk_field *before,
                                   const svk_field *after) {
    const svk_plan *plan = &pair->c->after->plan;
    bool may_be_key = after == pair->after->fields && before->node->kind == SVK_TEXT &&
                      !before->node->held.capacity;
    for (size_t i = 0; may_be_key && i < svk_plan_size(plan); i++) {
        const svk_node *copy = svk_plan_node(plan, i);
        if (copy != pair->after && copy->identity == pair->after->number && copy->field_count) {
            return copy->fields;
        }
    }
    return after;
}

static void judge_kept_field(const compared_records *pair, const svk_field *before,
                             const svk_field *after) {
    svk_comparison *c = pair->c;
    svk_change_path path = path_to(pair, before, after);
    if (!svk_text_equal(before->key, after->key) && before->node->kind != SVK_EXTRAS) {
        if (!pair->after->is_tuple) {
            svk_harmless(c, &path, "the key is now \"%s\"", after->key.data);
        } else if (field_for_key(pair, before->key, NULL)) {
            svk_breaking(c, &path, "move it back", "it moved within its tuple");
            return;
        }
    }
    after = as_in_maps(pair, before, after);
    if (pair->after->is_table_row && before->omit_empty && !after->omit_empty) {
        svk_breaking(c, &path, "put it back",
                     "SAVEKIT_OMIT_EMPTY is gone, so an empty value would load as a new game's");
    } else if (svk_compare_values(c, &path, before->node, after->node)) {
        svk_compare_defaults(c, &path, before, after);
    }
}

static void judge_new_field(const compared_records *pair, size_t position) {
    svk_change_path path = path_to(pair, NULL, &pair->after->fields[position]);
    const char *obstacle = svk_obstacle_to_absence(pair->after, position);
    if (obstacle) {
        svk_breaking(pair->c, &path, "let it have a default",
                     "old saves lack this new field, which %s", obstacle);
    } else {
        svk_harmless(pair->c, &path, "the field is new");
    }
}

static bool is_declared_earlier(const svk_comparison *c, svk_text key) {
    return svk_is_declared_before(&c->after->steps, c->before->steps.version, key);
}

/* Saves older than the contract have keys that it lists as former ones... */
static void judge_former_keys(const compared_records *pair, const svk_field *before,
                              const svk_field *after, const uint64_t *tag) {
    svk_change_path path = path_to(pair, before, after);
    for (size_t i = 0; pair->c->has_older_saves && i < before->former_count; i++) {
        svk_text key = before->former[i].text;
        bool is_known = after ? field_for_key(pair, key, tag) == after
                              : match_old_key(pair, key) == SVK_KEY_DROPPED;
        if (!is_known && !is_declared_earlier(pair->c, key)) {
            char remedy[256];
            (void)snprintf(remedy, sizeof remedy,
                           "%s, or say savekit_register_move(kit, %d, SAVEKIT_TYPE(%.60s), "
                           "\"%.40s\", \"%.40s\")",
                           after ? "put its SAVEKIT_WAS back" : "list it with SAVEKIT_DROPPED",
                           before->former[i].until, pair->before->type_name, key.data,
                           before->key.data);
            svk_breaking(pair->c, &path, remedy, "older saves have this field as \"%s\"", key.data);
        }
    }
}

/* ...or as dropped ones. */
static void judge_dropped_keys(const compared_records *pair) {
    for (size_t i = 0; pair->c->has_older_saves && i < pair->before->dropped_count; i++) {
        svk_text key = pair->before->dropped[i];
        svk_change_path path = {pair->path, key.data, key.data, NULL};
        if (match_old_key(pair, key) != SVK_KEY_DROPPED && !is_declared_earlier(pair->c, key)) {
            svk_breaking(pair->c, &path, "put its SAVEKIT_DROPPED back",
                         "the key is no longer dropped, and older saves have it");
        }
    }
}

/* ---- Shared counts. `which` is 0 for a field's length, and 1 for that of its rows. ---- */

/* NULL if the field has no such list. */
static const svk_node *counted_list(const svk_field *field, size_t which) {
    const svk_node *list = svk_shape_of(field->node);
    list = list && which ? svk_shape_of(list->element) : list;
    return list && (list->kind == SVK_SEQUENCE || list->kind == SVK_BLOB) ? list : NULL;
}

/* A list that old saves have, or the rows of one. */
typedef struct kept_list {
    const svk_field *before, *after;
    size_t which;
} kept_list;

static void judge_list_pair(const compared_records *pair, kept_list a, kept_list b) {
    const svk_node *old_a = counted_list(a.before, a.which);
    const svk_node *old_b = counted_list(b.before, b.which);
    bool is_one_field = a.before == b.before;
    if (!old_a || !old_b || svk_is_given_to_code(a.after->node) ||
        svk_is_given_to_code(b.after->node)) {
        return;
    }
    svk_change_path path = path_to(pair, a.before, a.after);
    bool shared = svk_share_count(a.before, a.which, b.before, b.which);
    bool shares = svk_share_count(a.after, a.which, b.after, b.which);
    if (shared && !shares) {
        svk_harmless(pair->c, &path, "its length is no longer tied to another");
    }
    if (shared || !shares || (old_a->length && old_a->length == old_b->length)) {
        return;
    }
    if (!is_one_field) {
        svk_breaking(pair->c, &path, "undo that",
                     "it now shares a count with \"%s\", and in old saves the two may differ",
                     b.after->key.data);
    } else {
        svk_breaking(pair->c, &path, "undo that", "%s, and in old saves they may differ",
                     b.which ? "its rows must now be of one length"
                             : "its height and width are now one count");
    }
}

/* A new list gets as many defaults as its count says. */
static void judge_room_of_new_list(const compared_records *pair, kept_list kept) {
    const svk_node *old = counted_list(kept.before, kept.which);
    for (size_t i = pair->first; old && i < pair->after->field_count; i++) {
        const svk_field *field = &pair->after->fields[i];
        size_t room = field->node->held.capacity;
        if (room && (!old->held.capacity || room < old->held.capacity) &&
            svk_share_count(field, 0, kept.after, kept.which) && !predecessor_of(pair, field)) {
            svk_change_path path = path_to(pair, NULL, field);
            svk_breaking(pair->c, &path, "give it more",
                         "this new list has room for %zu, and shares the count of \"%s\", which "
                         "may be longer in old saves",
                         room, kept.after->key.data);
        }
    }
}

/* Against itself and the old fields before it. One in a variant shares with no other. */
static void judge_counts(const compared_records *pair, const svk_field *before,
                         const svk_field *after) {
    for (size_t which = 0; which < 2 && counted_list(before, which); which++) {
        kept_list mine = {before, after, which};
        for (size_t i = pair->first; i < (size_t)(before - pair->before->fields); i++) {
            kept_list other = {&pair->before->fields[i], successor_of(pair, i, NULL), 0};
            for (; other.after && other.which < 2; other.which++) {
                judge_list_pair(pair, mine, other);
            }
        }
        judge_room_of_new_list(pair, mine);
    }
    judge_list_pair(pair, (kept_list){before, after, 1}, (kept_list){before, after, 1});
    judge_list_pair(pair, (kept_list){before, after, 1}, (kept_list){before, after, 0});
}

/* ---- Variants ---- */

/* The records whose tag was `old_tag` and is now `new_tag`. */
static void compare_variant(const compared_records *pair, const uint64_t *old_tag,
                            const uint64_t *new_tag) {
    svk_comparison *c = pair->c;
    size_t filled = ++c->set_count;
    for (size_t i = pair->first; i < pair->before->field_count; i++) {
        const svk_field *before = &pair->before->fields[i];
        if (!is_in_variant(before, old_tag)) {
            continue;
        }
        const svk_field *after = successor_of(pair, i, new_tag);
        if (after && !svk_is_new_pair(c, filled, after, NULL)) {
            svk_change_path path = path_to(pair, before, after);
            svk_breaking(c, &path, "undo that", "another key also loads into \"%s\"",
                         after->key.data);
        } else if (svk_is_new_pair(c, pair->judged, before, after)) {
            judge_former_keys(pair, before, after, new_tag);
            if (after) {
                judge_kept_field(pair, before, after);
                judge_counts(pair, before, after);
            } else {
                judge_lost_field(pair, before);
            }
        }
    }
    for (size_t i = pair->first; i < pair->after->field_count; i++) {
        const svk_field *after = &pair->after->fields[i];
        if (is_in_variant(after, new_tag) && svk_is_new_pair(c, filled, after, NULL) &&
            svk_is_new_pair(c, pair->judged, NULL, after)) {
            judge_new_field(pair, i);
        }
    }
}

/* A whole number as a value of this tag, in `room`; or NULL if the tag cannot have it. */
static const uint64_t *as_tag(const svk_field *tag, svk_whole whole, uint64_t *room) {
    if (!tag || (tag->node->kind != SVK_INT && tag->node->kind != SVK_UINT) ||
        !svk_whole_fits(tag->node, whole, room)) {
        return NULL;
    }
    *room &= svk_width_mask(tag->node->size);
    return room;
}

/* Each value of an integer tag that one of the two records mentions, and an old save may have. */
static void compare_numbered_variants(const compared_records *pair, const svk_field *old_tag,
                                      const svk_node *record) {
    const svk_field *new_tag = field_at_position(pair->after, pair->after->tag);
    for (size_t i = 0; i < record->field_count; i++) {
        for (size_t j = 0; j < record->fields[i].when_count; j++) {
            const svk_node *tag = record->fields[record->tag].node;
            uint64_t bits = record->fields[i].when[j];
            svk_whole whole = tag->kind == SVK_INT
                                  ? svk_whole_of(svk_sign_extend(bits, tag->size), true)
                                  : svk_whole_of(bits, false);
            uint64_t new_bits = 0;
            if (!tag->names && as_tag(old_tag, whole, &bits)) {
                compare_variant(pair, &bits, as_tag(new_tag, whole, &new_bits));
            }
        }
    }
}

static void compare_variants(const compared_records *pair) {
    const svk_field *old_tag = field_at_position(pair->before, pair->before->tag);
    const svk_field *new_tag = field_at_position(pair->after, pair->after->tag);
    const svk_node *now = new_tag ? new_tag->node : NULL;
    const svk_field *source = predecessor_of(pair, new_tag);
    const svk_field *tag = old_tag ? old_tag : source;
    if (old_tag && new_tag && source != old_tag) {
        svk_change_path path = path_to(pair, old_tag, NULL);
        svk_breaking(pair->c, &path, "undo that", "the union's tag is now \"%s\"",
                     new_tag->key.data);
    } else if (!tag) { /* Old saves get the new tag's default, if there is one. */
        uint64_t initial = now ? now->initial.u & svk_width_mask(now->size) : 0;
        compare_variant(pair, NULL, now && !now->needs_value ? &initial : NULL);
    } else if (tag->node->kind == SVK_ENUM) {
        for (size_t i = 0; i < tag->node->names->count; i++) {
            const svk_name *was = &tag->node->names->rows[i];
            const svk_name *is = svk_current_name(pair->c->env, now, was->text);
            /* A name that is gone is reported with the tag itself. */
            compare_variant(pair, is || !now ? &was->value : NULL, is ? &is->value : NULL);
        }
    } else {
        compare_variant(pair, NULL, NULL);
        compare_numbered_variants(pair, tag, pair->before);
        compare_numbered_variants(pair, tag, pair->after);
    }
}

void svk_compare_records(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                         const svk_node *after, size_t first) {
    /* As a map's entries, the same two types are another pair. */
    if (svk_is_given_to_code(after) ||
        !svk_needs_comparing(c, path, before, first ? (const void *)after->fields : after)) {
        return;
    }
    if (before->is_tuple != after->is_tuple) {
        svk_breaking(c, path, "undo that", "the type changed from %s",
                     before->is_tuple ? "tuple to struct" : "struct to tuple");
        return;
    }
    compared_records pair = {c, path, before, after, first, ++c->set_count};
    svk_pair_ids(c, path, before, after);
    compare_ids(&pair);
    compare_variants(&pair);
    judge_dropped_keys(&pair);
}
