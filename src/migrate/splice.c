#include "migrate/splice.h"

#include "migrate/integers.h"
#include "migrate/upgrade.h"
#include "state/kept.h"
#include "state/missing.h"

/* A list or a map that is being made anew. */
typedef struct splicer {
    svk_pass *pass;
    const svk_node *item; /* The shape of its elements, or NULL. */
    json_t *old, *made;
    size_t copied; /* How many elements of `old` are in `made`... */
    void *member;  /* ...and, in a map, the next. */
} splicer;

static bool unquote_integers(void *pass, const svk_node *shape, json_t **tree) {
    const svk_node *node = shape ? svk_saved_as(shape) : NULL;
    svk_whole whole;
    json_int_t number = 0;
    if (!node || (node->kind != SVK_INT && node->kind != SVK_UINT)) {
        return !shape || svk_visit_parts(pass, shape, *tree, unquote_integers, pass);
    }
    if (!svk_integers_spelled(*tree, &whole) || !svk_tree_holds_whole(whole, &number)) {
        return true;
    }
    json_t *integer = json_integer(number);
    if (!integer) {
        return svk_no_memory(((svk_pass *)pass)->result);
    }
    *tree = integer;
    return true;
}

bool svk_unquote_integers(svk_pass *pass, const svk_node *shape, json_t **tree) {
    json_t *given = *tree;
    bool done = unquote_integers(pass, shape, tree);
    if (*tree != given) {
        json_decref(given);
    }
    return done;
}

/* Takes over `element`. */
static bool add_spliced(const splicer *s, svk_text key, json_t *element) {
    if (json_is_object(s->made)) {
        return svk_tree_add_member(s->made, key, element, s->pass->result);
    }
    if (json_array_append_new(s->made, element) != 0) {
        return svk_no_memory(s->pass->result);
    }
    return true;
}

static bool copy_old_elements(splicer *s, size_t end) {
    end = svk_min(end, json_array_size(s->old) + json_object_size(s->old));
    for (; s->copied < end; s->copied++) {
        svk_text key = s->member ? svk_tree_key(s->member) : (svk_text){NULL, 0};
        json_t *element =
            s->member ? json_object_iter_value(s->member) : json_array_get(s->old, s->copied);
        if (!add_spliced(s, key, json_incref(element))) {
            return false;
        }
        s->member = json_object_iter_next(s->old, s->member);
    }
    return true;
}

static bool splice_element(splicer *s, const svk_kept *entry) {
    svk_pass *pass = s->pass;
    svk_text key = entry->key;
    if (json_is_object(s->made) != (key.data != NULL)) {
        return svk_invalid(pass, "what it has kept is for a %s", key.data ? "map" : "list");
    }
    /* What it points to may have gone while it was away. */
    if (!svk_excuse_possible_ids(pass, &entry->value)) {
        return false;
    }
    /* A tree has no place for it beside the entry that has since taken its key. */
    if (key.data && (json_object_getn(s->old, key.data, key.length) ||
                     json_object_getn(s->made, key.data, key.length))) {
        pass->missing.incomplete = true;
        return svk_note_missing(pass, "", key);
    }
    json_t *element =
        svk_tree_from_value(pass->env, &entry->value, pass->upgrade->store, pass->result);
    bool sound = element && svk_unquote_integers(pass, s->item, &element);
    if (sound && json_is_object(element) &&
        json_object_set_new_nocheck(element, SVK_KEPT_SUFFIX, json_true()) != 0) {
        sound = svk_no_memory(pass->result);
    }
    if (!sound) {
        json_decref(element);
        return false;
    }
    return add_spliced(s, key, element);
}

static bool splice_entries(svk_pass *pass, const svk_node *shape, json_t *object, svk_text key,
                           const svk_buffer *lines) {
    const svk_kept *entries = (const svk_kept *)(const void *)lines->data;
    splicer s = {.pass = pass,
                 .item = svk_element_shape(svk_member_shape(pass->env, shape, object, key), 0),
                 .old = json_object_getn(object, key.data, key.length)};
    if (s.old && !json_is_object(s.old) && !json_is_array(s.old)) {
        return svk_invalid(pass, "expected a list or a map");
    }
    s.member = json_object_iter(s.old);
    s.made =
        (s.old ? json_is_object(s.old) : entries->key.data != NULL) ? json_object() : json_array();
    if (!s.made) {
        return svk_no_memory(pass->result);
    }
    bool spliced = true;
    for (size_t i = 0; spliced && i < lines->size / sizeof *entries; i++) {
        spliced = copy_old_elements(&s, entries[i].place) && splice_element(&s, &entries[i]);
    }
    if (!spliced || !copy_old_elements(&s, SIZE_MAX)) {
        json_decref(s.made);
        return false;
    }
    if (json_object_setn_new_nocheck(object, key.data, key.length, s.made) != 0) {
        return svk_no_memory(pass->result);
    }
    return true;
}

/* `key` is the list's. */
static bool splice_list(svk_pass *pass, const svk_node *shape, json_t *object, svk_text key,
                        svk_text text) {
    svk_arena arena = {0};
    svk_buffer lines = {0};
    bool spliced = svk_parse_kept(pass, text, &arena, &lines) &&
                   (!lines.size || splice_entries(pass, shape, object, key, &lines));
    svk_buffer_free(pass->env, &lines);
    svk_arena_free(pass->env, &arena);
    if (!spliced) {
        return svk_in_key(pass->result, key.data, key.length);
    }
    return true;
}

static bool splice_within(void *context, const svk_node *shape, json_t **tree) {
    svk_pass *pass = context;
    /* The keys of a map or of a set of areas are the game's own data. */
    bool may_be_struct = !shape || shape->kind == SVK_RECORD;
    for (void *member = may_be_struct ? json_object_iter(*tree) : NULL; member;) {
        svk_text key = svk_tree_key(member);
        svk_text text = svk_tree_text(json_object_iter_value(member));
        bool is_kept = text.data && svk_is_kept_key(key);
        if (is_kept && !splice_list(pass, shape, *tree, svk_key_of_keeper(key), text)) {
            return false;
        }
        member = json_object_iter_next(*tree, member);
        if (is_kept) {
            (void)json_object_deln(*tree, key.data, key.length);
        }
    }
    return (shape && shape->kind == SVK_AREAS) ||
           svk_visit_parts(pass, shape, *tree, splice_within, pass);
}

bool svk_splice_kept(svk_pass *pass, const svk_node *shape, json_t *save) {
    return splice_within(pass, shape, &save);
}
