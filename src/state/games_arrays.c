#include "state/games_arrays.h"

#include "state/defaults.h"
#include "state/new_game.h"
#include "state/notes.h"
#include "state/objects.h"

#include <inttypes.h>

bool svk_note_lacking_array(svk_pass *pass, const char *staged, bool is_lacking) {
    svk_note *note = svk_note_at(pass, pass->plan, (uintptr_t)staged, is_lacking);
    if (note) {
        note->value = is_lacking;
    }
    return note || !is_lacking;
}

bool svk_is_lacking_array(svk_pass *pass, const char *staged) {
    const svk_note *note = svk_note_at(pass, pass->plan, (uintptr_t)staged, false);
    return note && note->value;
}

/* Without room of its own, it has the game's count. */
static bool has_own_room(const svk_node *array) {
    return array->room.width || array->held.capacity;
}

static bool find_room(svk_pass *pass, const svk_node *array, const char *target, size_t *room) {
    const svk_holding *held = &array->held;
    const svk_companion *member = array->room.width ? &array->room : &held->count;
    uint64_t stated = svk_load_bits(target + member->at, member->width);
    bool is_sound = stated <= member->max && stated <= pass->env->limits.count;
    *room = held->capacity ? held->capacity : (size_t)stated;
    if ((!held->capacity && !is_sound) || (*room && !svk_array_first(held, target))) {
        return svk_fail(pass->result, SAVEKIT_MISUSE,
                        "set its pointer, and its count or capacity, before loading into it");
    }
    return true;
}

/* Adds elements with their defaults until there are `count`. In a pool they are free. Like the
 * game's block that they stand for, they do not count against limits.memory. */
static bool extend_staged(svk_pass *pass, const svk_node *array, char *staged, size_t count) {
    size_t loaded = (size_t)svk_array_count(&array->held, staged);
    svk_filling filling = {loaded, loaded, {NULL, 0, loaded}};
    while (filling.count < count) {
        size_t index = filling.count;
        if (!svk_spare_elements(&filling) && !svk_extend_filling(pass, array, staged, &filling)) {
            return svk_in_index(pass->result, index);
        }
        char *element = svk_in_run(array, filling.run, filling.count++ - filling.run.index);
        if (!svk_put_default(pass, array->element, element)) {
            return svk_in_index(pass->result, index);
        }
    }
    return svk_end_filling(pass, array, staged, &filling);
}

/* The validator sees the elements' other members, as it does on a save. */
static bool add_unlisted_members(svk_pass *pass, const svk_node *array, char *first,
                                 const char *games, size_t count) {
    const svk_holding *held = &array->held;
    svk_arena mark = pass->scratch;
    char *loaded = svk_arena_unzeroed(pass->env, &pass->scratch, 1, held->stride);
    if (!loaded) {
        return svk_no_memory(pass->result);
    }
    for (size_t at = 0; at < count * held->stride; at += held->stride) {
        memcpy(loaded, first + at, held->stride);
        memcpy(first + at, games + at, held->stride);
        svk_copy_saved_bytes(array->element, first + at + held->shift, loaded + held->shift);
    }
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    return true;
}

/* A value that a staged row lacks, and the game's row in the same position. */
typedef struct row_pair {
    const svk_node *lacking;
    size_t offset; /* Of the value, from the start of either row. */
    const char *staged, *games;
} row_pair;

/* Whether the game's row has that value too, within the `node` that starts at `start`. It may lack
 * what is in another variant, an optional, a list or a pool's slot. */
static bool is_in_both_rows(const row_pair *rows, const svk_node *node, size_t start) {
    if (start == rows->offset && node->kind == rows->lacking->kind &&
        node->size == rows->lacking->size) {
        return true;
    }
    if (rows->offset < start || rows->offset - start >= node->size) {
        return false;
    }
    if (node->kind == SVK_SEQUENCE && node->length && node->held.placement == SVK_IN_PLACE) {
        size_t before = (rows->offset - start) / node->held.stride * node->held.stride;
        return is_in_both_rows(rows, node->element, start + before + node->held.shift);
    }
    for (size_t i = 0; node->kind == SVK_RECORD && i < node->field_count; i++) {
        const svk_field *field = &node->fields[i];
        if (svk_exists_under(field, svk_tag_of(node, rows->staged + start)) &&
            svk_exists_under(field, svk_tag_of(node, rows->games + start)) &&
            is_in_both_rows(rows, field->node, start + field->offset)) {
            return true;
        }
    }
    return false;
}

/* Where the game's block has what is at `value` in the staged list, or NULL. */
static const char *games_counterpart(const svk_pass *pass, svk_root_part part, const svk_node *node,
                                     const char *value) {
    const svk_node *array = part.field->node;
    const svk_holding *held = &array->held;
    const char *staged = pass->staged_root + part.offset;
    const char *target = pass->missing.target + part.offset;
    if (!array->is_games_array || has_own_room(array) || !svk_array_first(held, target)) {
        return NULL;
    }
    uintptr_t offset = (uintptr_t)value - (uintptr_t)svk_array_first(held, staged);
    uint64_t count = svk_array_count(held, target);
    if (count > held->count.max || offset / held->stride >= count ||
        offset / held->stride >= svk_array_count(held, staged)) {
        return NULL;
    }
    const char *games = svk_array_first(held, target) + offset;
    size_t within = offset % held->stride;
    row_pair rows = {node, within, value - within, games - within};
    return is_in_both_rows(&rows, array->element, held->shift) ? games : NULL;
}

/* Not if it has a default, could point to what the load replaces, or shares its count with a list
 * that was saved. A struct goes field by field. */
bool svk_keep_games_value(const svk_pass *pass, const svk_node *node, char *value) {
    const svk_node *element = node->element;
    bool is_plain = !(node->holds & (SVK_HOLDS_MEMORY | SVK_HOLDS_REFS | SVK_HOLDS_NUMBERED)) &&
                    (!node->adapter || node->adapter->kind == SVK_BIT_FIELD);
    if (!pass->staged_root || !pass->missing.target || !is_plain || node->kind == SVK_RECORD ||
        node->has_default || (element && element->has_default)) {
        return false;
    }
    for (size_t i = 0; i < svk_root_part_count(pass->new_game); i++) {
        const char *games =
            games_counterpart(pass, svk_root_part_at(pass->new_game, i), node, value);
        if (games) {
            svk_copy_saved_bytes(node, value, games);
            return true;
        }
    }
    return false;
}

/* No field is required of a row that the save lacks. */
static bool add_lacking_elements(svk_pass *pass, const svk_node *array, char *staged,
                                 size_t count) {
    svk_pass_mode mode = pass->mode;
    pass->mode.initialising = true;
    bool extended = extend_staged(pass, array, staged, count);
    pass->mode = mode;
    return extended;
}

bool svk_array_arrange(svk_pass *pass, const svk_node *array, char *staged, const char *target,
                       svk_relocation *move) {
    const svk_holding *held = &array->held;
    char *games = svk_array_first(held, target);
    bool is_pool = array->element->adapter && array->element->adapter->kind == SVK_POOL_SLOT;
    size_t room = 0;
    if (!find_room(pass, array, target, &room)) {
        return false;
    }
    if (!has_own_room(array) && svk_is_lacking_array(pass, staged) &&
        !add_lacking_elements(pass, array, staged, room)) {
        return false;
    }
    size_t count = (size_t)svk_array_count(held, staged);
    if (has_own_room(array) && count > room) {
        return svk_invalid(pass, "the game has room for %zu of these, and the save %zu", room,
                           count);
    }
    /* Such a save is not a bad one, which savekit_load_latest would pass over for an older. */
    if (!has_own_room(array) && count != room) {
        return svk_fail(
            pass->result, SAVEKIT_MISUSE,
            "the game has %zu of these, and the save %zu; set up the save's level first", room,
            count);
    }
    /* The slots past a pool's count are freed too, since the game may have been using them. */
    size_t changed =
        is_pool ? (size_t)svk_min(room, (size_t)svk_most_elements(pass->env, array)) : count;
    if (!extend_staged(pass, array, staged, changed)) {
        return false;
    }
    svk_array_set_count(held, staged, count);
    char *first = svk_array_first(held, staged);
    *move = (svk_relocation){first, games, changed * held->stride};
    /* A test could take a slot for another kind if it saw members that were not saved with it. */
    return is_pool || add_unlisted_members(pass, array, first, games, count);
}

void svk_array_apply(svk_pass *pass, const svk_node *array, char *staged, char *target,
                     svk_relocation move) {
    const svk_holding *held = &array->held;
    size_t count = (size_t)svk_array_count(held, staged);
    for (size_t at = held->shift; at < move.size; at += held->stride) {
        svk_copy_saved_bytes(array->element, move.to + at, move.from + at);
    }
    svk_array_set_count(held, target, count);
    held->sequence->clear(&pass->heap, held, staged, count);
}
