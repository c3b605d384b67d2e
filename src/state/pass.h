/* One pass over a game's state, to save it or to load it: what every walk carries along, whatever
 * the format. What only one codec needs is that codec's own. */
#ifndef SVK_PASS_H
#define SVK_PASS_H

#include "schema/match.h"
#include "state/globals.h"
#include "state/watcher.h"

/* What the pass is for. All false is a strict save or load of the current version. */
typedef struct svk_pass_mode {
    bool relaxed;      /* For a rescue file: see SVK_RELAXED. */
    bool upgrading;    /* The save is of an older version. */
    bool summary;      /* Only the root's summary fields are wanted. */
    bool initialising; /* There is no save, so nothing is required. */
    bool unlinked;     /* The references that it reads are still bound to their ids. */
} svk_pass_mode;

/* What a load has found that the game lacks: see missing.h. */
typedef struct svk_missing {
    size_t sieves;      /* How many lists that skip the walk is within. */
    bool in_element;    /* The innermost one's element has an unknown name. */
    bool in_reference;  /* The walk is at a reference's id. */
    bool incomplete;    /* As in the result. */
    svk_words names;    /* Each is a table's name, a NUL, and a name that it lacks. */
    svk_text last_name; /* The one of those that was met last. */
    size_t met;         /* How many times it has met any. */
    svk_words excused;  /* Ids, as from svk_spell_id. */

    /* What is kept: see kept.h and restore.h. */
    bool needs_splice, splicing;
    const char *target; /* The root whose tables say which rows the game has; or NULL. */
    svk_words returned; /* The ids in the tables' rows that were kept. */
    size_t held_back;
    const char *reason; /* For the first of those. */
} svk_missing;

typedef struct svk_pass {
    savekit_context context; /* First, so that savekit_scratch can find the pass. */
    const svk_env *env;
    const svk_plan *plan;
    savekit_result *result;
    svk_pass_mode mode;
    svk_heap heap; /* For the holders of elements that are plain bytes. */

    /* Each of these may be NULL. */
    const struct svk_new_game *new_game;
    struct svk_upgrade *upgrade; /* What the steps of this load share. */
    const svk_node *old_root;    /* What an older save is loaded through. */
    svk_watcher *watcher;
    const svk_globals *globals; /* If the game's state is those. */
    const char *staged_root;    /* What a load is filling. */
    struct svk_budget *budget;  /* One that is shared with other passes. */

    size_t depth;     /* Structs and lists that the walk is within. */
    uint64_t memory;  /* Counted alike on save and on load, against limits.memory. */
    bool unknown_key; /* That is what the failure was. */

    svk_arena scratch;  /* A stack: whoever takes from it rewinds it. */
    svk_arena lasting;  /* Freed when the pass ends. */
    svk_buffer shelf;   /* svk_text: see shelf.h. */
    bool knows_omitted; /* See omitted.h... */
    svk_words omitted;  /* ...and these are today's keys for those that the save may omit. */
    struct svk_ids *ids;
    struct svk_notes *notes;
    struct svk_number_runs *number_runs;
    uint64_t weak_cleared;  /* As in the result. */
    size_t typed_batches;   /* How many are open, one within another... */
    uint32_t typed_step;    /* ...and a count of the outermost ones, for state/numbers.h. */
    svk_buffer clamped_ids; /* For svk_was_clamped. */
    struct svk_unnamed *unnamed;
    svk_missing missing;
} svk_pass;

void svk_pass_start(svk_pass *pass, const svk_env *env, const svk_plan *plan,
                    savekit_result *result);
void svk_pass_end(svk_pass *pass);

SVK_INLINE const svk_node *svk_root_to_load(const svk_pass *pass) {
    return pass->old_root ? pass->old_root : pass->plan->root;
}

/* Whether what is being loaded is one of a typed step's structs, whose heap is borrowed. */
SVK_INLINE bool svk_in_typed_step(const svk_pass *pass) {
    return pass->heap.env->is_borrowed;
}

/* Areas belong to the kit, and so never come from the state's own allocator. */
SVK_INLINE const svk_env *svk_env_for_areas(const svk_pass *pass) {
    return svk_in_typed_step(pass) ? pass->heap.env : pass->env;
}

/* Where the game has what is at this address, which differs only among gathered globals. */
SVK_INLINE char *svk_home_of(const svk_pass *pass, const char *at) {
    const svk_globals *globals = pass->globals;
    if (SVK_UNLIKELY(globals) && (uintptr_t)at - (uintptr_t)globals->gathered < globals->size) {
        return svk_global_at(globals, (size_t)(at - globals->gathered));
    }
    return svk_unconst(at);
}

/* ---- Depth ---- */

/* Goes into a struct or a list. The caller leaves it again, unless the pass has failed. */
SVK_INLINE bool svk_enter(svk_pass *pass) {
    if (SVK_UNLIKELY(++pass->depth > pass->env->limits.depth)) {
        return svk_too_deep(pass->env, pass->result);
    }
    return true;
}

SVK_INLINE void svk_leave(svk_pass *pass) {
    SVK_ASSERT(pass->depth > 0);
    pass->depth--;
}

/* Whether the walk is among the root's own fields. Its type cannot tell, since it may hold itself.
 */
SVK_INLINE bool svk_in_root(const svk_pass *pass) {
    return pass->depth == 1;
}

SVK_INLINE bool svk_in_summary(const svk_pass *pass) {
    return pass->mode.summary && svk_in_root(pass);
}

/* ---- Memory ---- */

SVK_INLINE uint64_t svk_memory_left(const svk_pass *pass) {
    SVK_ASSERT(pass->memory <= pass->env->limits.memory);
    return pass->env->limits.memory - pass->memory;
}

/* Counts memory that the loaded state needs, if it is within the limit. */
SVK_INLINE bool svk_try_charge(svk_pass *pass, uint64_t count, size_t size) {
    uint64_t left = svk_memory_left(pass);
    if (SVK_UNLIKELY(size && ((count | size) >> 32 ? count > left / size : count * size > left))) {
        return false;
    }
    pass->memory += count * size;
    return true;
}

/* For memory that was counted, and has been freed. */
SVK_INLINE void svk_refund(svk_pass *pass, uint64_t size) {
    pass->memory -= size < pass->memory ? size : pass->memory;
}

/* As svk_try_charge, failing if it is past the limit. */
SVK_INLINE bool svk_charge(svk_pass *pass, uint64_t count, size_t size) {
    if (!svk_try_charge(pass, count, size)) {
        return svk_over_memory(pass->env, pass->result);
    }
    return true;
}

/* Counts one block from the allocator. */
SVK_INLINE bool svk_charge_block(svk_pass *pass, size_t size) {
    return svk_charge(pass, (uint64_t)size + SVK_BLOCK_OVERHEAD, 1);
}

/* ---- Failures, each with the value false ---- */

#define svk_invalid(pass, ...) svk_fail((pass)->result, SAVEKIT_INVALID, __VA_ARGS__)
#define svk_in_field(pass, field) svk_in_key((pass)->result, (field)->key.data, (field)->key.length)

#endif
