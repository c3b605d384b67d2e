#include "state/games_arrays.h"

#include "state/defaults.h"
#include "state/numbers.h"
#include "state/objects.h"

#include <inttypes.h>

bool svk_note_lacking_array(svk_pass *pass, const char *staged) {
    svk_note *note = svk_note_at(pass, pass->plan, (uintptr_t)staged, true);
    if (note) {
        note->value = 1;
    }
    return note != NULL;
}

static bool is_lacking(svk_pass *pass, const char *staged) {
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

/* What a save lacks stays as the game has it, unless that could point to what the load replaces. */
static bool keep_games_values(svk_pass *pass, const svk_node *array, char *staged,
                              const char *games, size_t count) {
    const svk_holding *held = &array->held;
    bool is_plain = !(array->element->holds & (SVK_HOLDS_MEMORY | SVK_HOLDS_REFS));
    svk_pass_mode mode = pass->mode;
    pass->mode.initialising |= is_plain;
    bool extended = extend_staged(pass, array, staged, count);
    pass->mode = mode;
    if (extended && is_plain && count) {
        memcpy(svk_array_first(held, staged), games, count * held->stride);
    }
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
    if (!has_own_room(array) && is_lacking(pass, staged) &&
        !(is_pool ? extend_staged(pass, array, staged, room)
                  : keep_games_values(pass, array, staged, games, room))) {
        return false;
    }
    size_t count = (size_t)svk_array_count(held, staged);
    if (has_own_room(array) ? count > room : count != room) {
        return svk_invalid(pass, "the game has %s%zu of these, and the save %zu",
                           has_own_room(array) ? "room for " : "", room, count);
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
