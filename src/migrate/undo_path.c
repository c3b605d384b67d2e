/* Following a step's path through the nodes, to the records that it is for. Only the nodes on the
 * way are copied, so the same type elsewhere is left alone. */
#include "migrate/undo.h"

/* Where a path leads. The more certain come later. */
typedef enum path_end {
    ENDS_NOWHERE,
    ENDS_DROPPED, /* At a key that the game has since dropped. */
    ENDS_UNKNOWN, /* Only a save can tell: at one entry of a map, or where the nodes are a guess. */
    ENDS_AT_NODE
} path_end;

static bool is_guessed(const svk_node *shape) {
    return shape->is_old && svk_as_old(shape)->is_guess;
}

static path_end resolve_path(const svk_undo *undo, const svk_node *record, const char *path,
                             bool is_guess);

/* `rest` is what is left of the path after the key of a field that has this shape. */
static path_end resolve_field(const svk_undo *undo, const svk_node *shape, const char *rest,
                              bool is_guess) {
    const svk_node *record = svk_record_within(shape);
    path_end end = ENDS_NOWHERE;
    if (record && rest) {
        end = resolve_path(undo, record, rest, is_guess);
    } else if (!rest && (record || (shape->kind == SVK_SEQUENCE && undo->step->run))) {
        end = ENDS_AT_NODE;
    }
    if (end == ENDS_NOWHERE && rest && shape->is_map) {
        (void)svk_split_path(rest, &rest); /* It may be the key of one entry. */
        const svk_node *item = svk_shape_of(svk_item_of(shape));
        bool fits = rest ? record && resolve_path(undo, record, rest, is_guess) != ENDS_NOWHERE
                         : item->kind == SVK_SEQUENCE;
        end = fits ? ENDS_UNKNOWN : ENDS_NOWHERE;
    }
    return end == ENDS_NOWHERE && is_guess ? ENDS_UNKNOWN : end;
}

static path_end resolve_path(const svk_undo *undo, const svk_node *record, const char *path,
                             bool is_guess) {
    const char *rest = NULL;
    svk_text key = svk_split_path(path, &rest);
    size_t field = SVK_NONE;
    svk_key_match match = svk_match_key(undo->plan->env, record, key, NULL, &field);
    is_guess = is_guess || is_guessed(record);
    if (field == SVK_NONE || record->is_tuple) {
        if (is_guess || match == SVK_KEY_EXTRA) {
            return ENDS_UNKNOWN;
        }
        return match == SVK_KEY_DROPPED ? ENDS_DROPPED : ENDS_NOWHERE;
    }
    path_end end = ENDS_NOWHERE;
    for (; field != SVK_NONE && end != ENDS_UNKNOWN; field = record->fields[field].same_key) {
        path_end variant =
            resolve_field(undo, svk_shape_of(record->fields[field].node), rest, is_guess);
        end = variant > end || variant == ENDS_UNKNOWN ? variant : end;
    }
    return end;
}

static bool make_target(svk_undo *undo, svk_old_node *copy, bool is_guess, bool *needs_tree) {
    copy->is_target = true;
    if (undo->step->kind == SVK_STEP_MOVE) {
        copy->old_tail = undo->step->old_text + undo->shared;
        copy->new_tail = undo->step->new_text ? undo->step->new_text + undo->shared : NULL;
    }
    if (copy->old_tail && !copy->path) {
        return svk_undo_move(undo, copy, is_guess || copy->is_guess, needs_tree);
    }
    copy->is_guess |= undo->step->kind == SVK_STEP_TREE;
    *needs_tree = true;
    return true;
}

static bool follow_keys(svk_undo *undo, svk_old_node *record, const char *path, bool is_guess);

/* Replaces `*node` with a copy that leads on to the targets. `is_item` says that the path's last
 * key has led to a list, and that this is within it. */
static bool follow_node(svk_undo *undo, svk_node **node, const char *rest, bool is_item,
                        bool is_guess) {
    const svk_node *shape = svk_behind_upgrade(*node);
    if (undo->step->type && shape->identity == undo->step->type->identity) {
        svk_refuse_step(undo, "its path leads to the same type again; leave that part out");
        return false;
    }
    svk_old_node *copy = svk_copy_shape(undo, shape);
    bool needs_tree = false;
    bool followed = false;
    if (!copy) {
        return false;
    }
    if (shape->kind == SVK_OPTIONAL || shape->kind == SVK_PROXY) {
        followed = follow_node(undo, &copy->node.element, rest, is_item, is_guess);
    } else if (shape->is_map && shape->element->is_tuple &&
               (!is_item || svk_record_within(shape))) {
        svk_old_node *entry = svk_copy_shape(undo, shape->element);
        copy->node.element = entry ? &entry->node : NULL;
        followed = entry && follow_node(undo, &entry->node.fields[1].node, rest, true, is_guess);
    } else if (shape->kind == SVK_SEQUENCE && (!is_item || svk_record_within(shape))) {
        followed = follow_node(undo, &copy->node.element, rest, true, is_guess);
    } else if (rest) {
        followed = follow_keys(undo, copy, rest, is_guess);
    } else {
        followed = make_target(undo, copy, is_guess, &needs_tree);
    }
    *node = followed ? svk_stand_for(undo, *node, copy, needs_tree) : NULL;
    return *node != NULL;
}

static bool follow_keys(svk_undo *undo, svk_old_node *record, const char *path, bool is_guess) {
    const char *rest = NULL;
    svk_field *fields = record->node.fields;
    is_guess = is_guess || record->is_guess;
    for (size_t i = svk_field_with_key(undo->plan->env, &record->node, svk_split_path(path, &rest));
         i != SVK_NONE; i = fields[i].same_key) {
        if (resolve_field(undo, svk_shape_of(fields[i].node), rest, is_guess) == ENDS_AT_NODE &&
            !follow_node(undo, &fields[i].node, rest, false, is_guess)) {
            return false;
        }
    }
    return true;
}

/* The keys that both ends of a move start with lead to the records that it happens in. A drop has
 * one end, and may be the last that a struct is heard of, so it follows only keys that are left. */
static bool find_move_path(svk_undo *undo, const svk_node *record, const char **path) {
    const char *text = undo->step->old_text;
    const char *other = undo->step->new_text;
    char *keys = svk_undo_take(undo, strlen(text) + 1, 1);
    if (!keys) {
        return false;
    }
    undo->shared = 0;
    for (size_t i = 0; text[i] && (!other || text[i] == other[i]); i++) {
        path_end end =
            text[i] == '.' && !other ? resolve_path(undo, record, keys, false) : ENDS_NOWHERE;
        if (text[i] == '.' && (other || end == ENDS_AT_NODE || end == ENDS_DROPPED)) {
            undo->shared = i + 1;
        }
        keys[i] = text[i];
    }
    keys[undo->shared - (undo->shared != 0)] = '\0';
    *path = undo->shared ? keys : NULL;
    return true;
}

bool svk_undo_from(svk_undo *undo, svk_old_node *copy, bool *needs_tree) {
    const svk_step *step = undo->step;
    /* A type is in many places, and any later tree step may have been given one of them. */
    bool is_guess = step->type && step->type->uses > (step->type == undo->plan->root) &&
                    undo->past->has_tree_step;
    const char *path = step->path;
    if (step->kind == SVK_STEP_MOVE && !find_move_path(undo, &copy->node, &path)) {
        return false;
    }
    switch (path ? resolve_path(undo, &copy->node, path, is_guess) : ENDS_UNKNOWN) {
    case ENDS_AT_NODE:
        return follow_keys(undo, copy, path, is_guess);
    case ENDS_UNKNOWN:
        copy->path = path;
        return make_target(undo, copy, is_guess, needs_tree);
    case ENDS_DROPPED:
        return true;
    case ENDS_NOWHERE:
        break;
    }
    svk_refuse_step(undo, "\"%s\" leads to no %s, so the step would never run", path,
                    step->run ? "list, map or struct" : "struct");
    return false;
}
