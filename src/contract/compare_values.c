/* The schema check of one value: whether all that the old node allows loads, unchanged, as the new
 * one. Records are in compare_records.c. */
#include "contract/changes.h"

#include "state/scalars.h"

#include <stdio.h>

/* Room for a part of a message. */
typedef struct svk_phrase {
    char text[2 * SVK_NUMBER_ROOM + 16];
} svk_phrase;

static const char *type_phrase(svk_phrase *phrase, const svk_node *node) {
    if (node->kind == SVK_REAL) {
        return node->size == sizeof(float) ? "float" : "double";
    }
    if (!svk_is_number(node)) {
        return svk_kind_word(node);
    }
    (void)snprintf(phrase->text, sizeof phrase->text, "%s%d", svk_kind_word(node),
                   (int)node->size * 8);
    return phrase->text;
}

static bool changed_type(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                         const svk_node *after) {
    svk_phrase from;
    svk_phrase to;
    svk_breaking(c, path, "undo that", "the type changed from %s to %s", type_phrase(&from, before),
                 type_phrase(&to, after));
    return false;
}

/* ---- Numbers ---- */

static uint64_t as_double_bits(const svk_node *node, svk_scalar value) {
    svk_whole whole = svk_whole_of(value.u, node->kind == SVK_INT);
    return node->kind == SVK_REAL
               ? svk_real_respell(value.u, node->size, sizeof(double))
               : svk_real_from_whole(whole.negative, whole.magnitude, sizeof(double));
}

bool svk_number_at_most(const svk_node *a, svk_scalar value_a, const svk_node *b,
                        svk_scalar value_b) {
    if (a->kind == SVK_REAL || b->kind == SVK_REAL) {
        return svk_real_at_most(as_double_bits(a, value_a), as_double_bits(b, value_b),
                                sizeof(double));
    }
    bool a_negative = a->kind == SVK_INT && value_a.i < 0;
    bool b_negative = b->kind == SVK_INT && value_b.i < 0;
    return a_negative == b_negative ? value_a.u <= value_b.u : a_negative;
}

static bool may_be_nan(const svk_node *node) {
    return node->kind == SVK_REAL && !node->ranged;
}

static char *write_bound(char *out, const svk_node *node, svk_scalar bound) {
    if (node->kind != SVK_REAL) {
        return svk_write_integer(out, node, bound);
    }
    if (svk_real_is_finite(bound.u, node->size)) {
        return svk_write_real(out, bound.u, node->size);
    }
    return out + snprintf(out, SVK_NUMBER_ROOM, "%s", svk_nonfinite_name(bound.u, node->size));
}

static const char *range_phrase(svk_phrase *phrase, const svk_node *node) {
    if (may_be_nan(node)) {
        return "any number";
    }
    char *at = write_bound(phrase->text, node, node->low);
    *at++ = '.';
    *at++ = '.';
    *write_bound(at, node, node->high) = '\0';
    return phrase->text;
}

static bool range_is_within(const svk_node *inner, const svk_node *outer) {
    return may_be_nan(inner) ? !outer->ranged
                             : svk_number_at_most(outer, outer->low, inner, inner->low) &&
                                   svk_number_at_most(inner, inner->high, outer, outer->high);
}

/* Whether the new type has the digits for every old value. */
static bool keeps_precision(const svk_node *before, const svk_node *after) {
    if (before->kind == SVK_REAL) {
        return after->kind == SVK_REAL && after->size >= before->size;
    }
    uint64_t exact = UINT64_C(1) << (after->size == sizeof(float) ? 24 : 53);
    return after->kind != SVK_REAL ||
           (svk_whole_of(before->low.u, before->kind == SVK_INT).magnitude <= exact &&
            svk_whole_of(before->high.u, before->kind == SVK_INT).magnitude <= exact);
}

static bool compare_numbers(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                            const svk_node *after) {
    svk_phrase from;
    svk_phrase to;
    if (!keeps_precision(before, after)) {
        return changed_type(c, path, before, after);
    }
    if (!range_is_within(before, after)) {
        svk_breaking(c, path, "widen it again", "the range narrowed from %s to %s",
                     range_phrase(&from, before), range_phrase(&to, after));
    } else if (before->clamp && !after->clamp && c->has_older_saves) {
        svk_breaking(c, path, "put it back",
                     "SAVEKIT_CLAMP is gone, and older saves may be out of range");
    } else if (after->kind == SVK_REAL &&
               (before->kind != SVK_REAL || before->size < after->size)) {
        svk_harmless(c, path, "the type widened from %s to %s", type_phrase(&from, before),
                     type_phrase(&to, after));
    } else if (!range_is_within(after, before)) {
        svk_harmless(c, path, "the range widened from %s to %s", range_phrase(&from, before),
                     range_phrase(&to, after));
    } else if (before->clamp != after->clamp) {
        svk_harmless(c, path, "SAVEKIT_CLAMP is %s", before->clamp ? "gone" : "new");
    }
    return true;
}

/* ---- Names ---- */

const svk_name *svk_current_name(const svk_env *env, const svk_node *node, svk_text text) {
    const svk_names *names = node ? node->names : NULL;
    text = svk_name_after_moves(node, text);
    size_t row = names && text.data ? svk_match_name(env, names, text) : SVK_NONE;
    return row == SVK_NONE ? NULL
                           : &names->rows[svk_name_by_value(env, names, names->rows[row].value)];
}

static void compare_names(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                          const svk_node *after) {
    for (size_t i = 0; i < before->names->total; i++) {
        svk_text name = before->names->rows[i].text;
        const svk_name *now = svk_current_name(c->env, after, name);
        const svk_name *meant =
            svk_current_name(c->env, after, svk_current_name(c->env, before, name)->text);
        if (i >= before->names->count) {
            if (c->has_older_saves && meant && meant != now &&
                !svk_is_declared_before(&c->after->steps, c->before->steps.version, name)) {
                svk_breaking(c, path, "put its SAVEKIT_NAME_WAS back",
                             "older saves have \"%s\", which no longer stands for \"%s\"",
                             name.data, meant->text.data);
            }
        } else if (!now && svk_name_after_moves(after, name).data) {
            svk_breaking(c, path, "keep it with SAVEKIT_NAME_WAS in a new version",
                         "the name \"%s\" is gone", name.data);
        } else if (now && !svk_text_equal(now->text, name)) {
            svk_harmless(c, path, "\"%s\" is now \"%s\"", name.data, now->text.data);
        }
    }
    if (after->names->count > before->names->count) {
        svk_harmless(c, path, "there are new names");
    }
}

/* ---- Text, blobs and sequences ---- */

/* The most bytes or elements. */
static uint64_t extent_of(const svk_node *node) {
    return node->held.capacity ? node->held.capacity - (node->kind == SVK_TEXT) : UINT64_MAX;
}

static const char *extent_phrase(svk_phrase *phrase, const svk_node *node) {
    *svk_write_uint(phrase->text, extent_of(node)) = '\0';
    return node->held.capacity ? phrase->text : "unlimited";
}

static void compare_extents(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                            const svk_node *after) {
    svk_phrase from;
    svk_phrase to;
    const char *what = before->length && after->length ? "length" : "capacity";
    bool grew = extent_of(after) > extent_of(before);
    const char *obstacle = grew ? svk_obstacle_to_default(after) : NULL;
    if (after->length && !before->length) {
        svk_breaking(c, path, "undo that", "the length varied, and is now fixed");
    } else if (extent_of(after) < extent_of(before)) {
        svk_breaking(c, path, "raise it again", "the %s was cut from %s to %s", what,
                     extent_phrase(&from, before), extent_phrase(&to, after));
    } else if (obstacle) {
        svk_breaking(c, path, "undo that", "the length grew, but each element %s", obstacle);
    } else if (grew) {
        svk_harmless(c, path, "the %s grew from %s to %s", what, extent_phrase(&from, before),
                     extent_phrase(&to, after));
    } else if (before->length && !after->length) {
        svk_harmless(c, path, "the length was fixed, and now varies");
    }
}

static void compare_rows(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                         const svk_node *after) {
    const svk_node *id_node = after->element->fields[after->element->id].node;
    for (size_t i = 0; i < before->row_ids.index.count; i++) {
        svk_text id = svk_words_at(&before->row_ids, i);
        const svk_name *name = svk_current_name(c->env, id_node, id);
        id = name ? name->text : id;
        /* A name that is gone is reported with the id's own field. */
        if ((name || !id_node->names) && svk_words_find(c->env, &after->row_ids, id) == SVK_NONE) {
            svk_breaking(c, path, "put it back", "the row \"%s\" is gone", id.data);
        }
    }
    bool grew = after->row_ids.index.count > before->row_ids.index.count;
    if (grew && svk_rows_link_out(after)) {
        svk_breaking(c, path, "undo that",
                     "there are new rows, which may point to records that old saves lack");
    } else if (grew) {
        svk_harmless(c, path, "there are new rows");
    }
}

static bool compare_elements(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                             const svk_node *after) {
    bool endless =
        svk_holds_itself(&c->before->plan, before) || svk_holds_itself(&c->after->plan, after);
    return (endless && !svk_needs_comparing(c, path, before, after)) ||
           svk_compare_values(c, path, before, after);
}

static void compare_sequences(svk_comparison *c, const svk_change_path *path,
                              const svk_node *before, const svk_node *after) {
    svk_change_path element = {.outer = path};
    svk_change_path key = {path, "(key)", "(key)", NULL};
    if (after->is_game_table) {
        compare_rows(c, path, before, after);
    } else {
        compare_extents(c, path, before, after);
    }
    if (after->is_map) {
        if (!svk_is_given_to_code(after->element)) {
            svk_compare_values(c, &key, before->element->fields[0].node,
                               after->element->fields[0].node);
        }
        svk_compare_records(c, &element, before->element, after->element, 1);
    } else {
        compare_elements(c, &element, before->element, after->element);
    }
}

/* ---- Any value ---- */

bool svk_compare_values(svk_comparison *c, const svk_change_path *path, const svk_node *before,
                        const svk_node *after) {
    if (svk_is_given_to_code(after)) {
        return true;
    }
    if (after->is_slot && before->kind != SVK_OPTIONAL) {
        svk_breaking(c, path, "undo that",
                     "it is now a slot of a pool, and old saves do not have null for a free one");
        return false;
    }
    if (after->kind == SVK_OPTIONAL && before->kind != SVK_OPTIONAL) {
        svk_harmless(c, path, "it may now be null");
        return compare_elements(c, path, before, after->element);
    }
    if (before->kind == SVK_OPTIONAL && after->kind != SVK_OPTIONAL) {
        svk_breaking(c, path, "undo that", "it can no longer be null");
        return false;
    }
    if (before->kind == SVK_REF && after->kind != SVK_REF) {
        svk_harmless(c, path, "the reference is now a plain id");
        return svk_compare_values(c, path, svk_saved_as(before), after);
    }
    bool same_kind = before->kind == after->kind && before->is_map == after->is_map &&
                     before->is_game_table == after->is_game_table;
    if (!same_kind && !(svk_is_number(before) && svk_is_number(after))) {
        return changed_type(c, path, before, after);
    }
    switch (after->kind) {
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
        return compare_numbers(c, path, before, after);
    case SVK_ENUM:
    case SVK_FLAGS:
        compare_names(c, path, before, after);
        break;
    case SVK_TEXT:
    case SVK_BLOB:
        compare_extents(c, path, before, after);
        break;
    case SVK_REF:
        c->old_ids[before->element->identity].linked = true;
        svk_pair_ids(c, path, before->element, after->element);
        break;
    case SVK_RECORD:
        svk_compare_records(c, path, before, after, 0);
        break;
    case SVK_SEQUENCE:
        compare_sequences(c, path, before, after);
        break;
    case SVK_OPTIONAL:
    case SVK_PROXY:
        return compare_elements(c, path, before->element, after->element);
    case SVK_BOOL:
    case SVK_AREAS:
    case SVK_UPGRADE:
    case SVK_EXTRAS:
        break;
    }
    return true;
}
