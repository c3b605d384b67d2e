/* One pass over a game's state, to save it or to load it: what both codecs carry along. */
#ifndef SVK_PASS_H
#define SVK_PASS_H

#include "base/result.h"
#include "schema/plan.h"

typedef struct svk_pass svk_pass;
struct svk_scanner;

/* The way from any layer to JSON and to migrations, which the document layer provides. */
typedef struct svk_bridge {
    /* A value as JSON text, which lasts until the next call. */
    bool (*spell)(svk_pass *pass, const svk_node *node, const char *value, svk_text *text);
    /* Loads such text. If `list` is given, the text is one of its records, and is migrated. */
    bool (*read)(svk_pass *pass, const svk_node *node, char *value, svk_text text,
                 const svk_node *list);
    /* Migrates and loads the scanner's next value, a record of `list`. */
    bool (*migrate)(svk_pass *pass, const svk_node *list, char *value, struct svk_scanner *scanner);
    /* Checks that text is a JSON object that may be saved as this record's extras or, without a
     * record, as an area. */
    bool (*check)(svk_pass *pass, const svk_node *record, svk_text text);
} svk_bridge;

/* The `const char *` text that a kit has loaded. All zeros is empty. */
typedef struct svk_pool {
    svk_words words;
    svk_arena arena;
    size_t commits; /* How many loads have handed its text to the game. */
} svk_pool;

/* A pool as it was before a load. */
typedef struct svk_pool_mark {
    svk_arena arena;
    size_t words, commits;
} svk_pool_mark;

struct svk_pass {
    savekit_context context; /* First, so that savekit_scratch can find the pass. */
    const svk_env *env;
    const svk_plan *plan;
    savekit_result *result;
    const svk_bridge *bridge;
    svk_pool *pool;
    const struct svk_new_game *new_game;
    struct svk_budget *budget; /* One that is shared with other passes, or NULL. */
    const bool *migrating;     /* By node number, the lists whose records need steps; or NULL. */

    bool relaxed;       /* For a rescue file: see SVK_RELAXED. */
    bool upgrading;     /* The save is of an older version. */
    bool summary;       /* Only the root's summary fields are wanted. */
    bool initialising;  /* There is no save, so nothing is required. */
    bool bare_integers; /* JSON is for the library itself, so what int64_t holds has no quotes. */
    bool may_skim;      /* Areas' syntax can be left to the checksum... */
    bool skimmed;       /* ...and was. */
    bool printable;     /* JSON areas are written without their control characters. */
    bool unknown_key;   /* That is what the failure was. */

    size_t depth;
    uint64_t memory; /* Counted alike on save and on load, against the limit. */
    size_t row;      /* After a failure in a batch, the row at fault. */

    svk_arena scratch; /* Proxies' stand-ins. */
    svk_arena pending; /* What lasts to the end, such as the ids of references not yet linked. */
    struct svk_id_set *ids;
    struct svk_unnamed *unnamed;
    svk_buffer moving; /* The references whose targets the commit will move. */
};

void svk_pass_start(svk_pass *pass, const svk_env *env, const svk_plan *plan,
                    const svk_bridge *bridge, savekit_result *result);
void svk_pass_end(svk_pass *pass);

void svk_pool_free(const svk_env *env, svk_pool *pool);
svk_pool_mark svk_pool_mark_now(const svk_pool *pool);
/* Frees the text of a load that was not committed. */
void svk_pool_rewind(const svk_env *env, svk_pool *pool, svk_pool_mark mark);

/* Goes into a struct or a list. The caller lowers `depth` again, unless the pass has failed. */
SVK_INLINE bool svk_enter(svk_pass *pass) {
    return ++pass->depth <= pass->env->limits.depth ||
           svk_fail(pass->result, SAVEKIT_TOO_BIG, "nested more than %lu deep (limits.depth)",
                    (unsigned long)pass->env->limits.depth);
}

SVK_COLD void svk_over_memory(svk_pass *pass);

/* Counts memory that the loaded state needs, if it is within the limit. */
SVK_INLINE bool svk_try_charge(svk_pass *pass, uint64_t count, size_t size) {
    uint64_t left = pass->env->limits.memory - pass->memory;
    if (SVK_UNLIKELY((count | size) >> 32 ? count > left / size : count * size > left)) {
        return false;
    }
    pass->memory += count * size;
    return true;
}

/* The same, failing if it is not. */
SVK_INLINE bool svk_charge(svk_pass *pass, uint64_t count, size_t size) {
    return svk_try_charge(pass, count, size) || (svk_over_memory(pass), svk_false());
}

/* Counts one block from the allocator. */
SVK_INLINE bool svk_charge_block(svk_pass *pass, size_t size) {
    return svk_charge(pass, (uint64_t)size + SVK_BLOCK_OVERHEAD, 1);
}

#define svk_invalid(pass, ...) svk_fail((pass)->result, SAVEKIT_INVALID, __VA_ARGS__)
#define svk_in_field(pass, field) svk_in_key((pass)->result, (field)->key.data, (field)->key.length)

/* Fails for a key that the record does not have, suggesting the nearest that it does. */
SVK_COLD void svk_refuse_key(svk_pass *pass, const svk_node *record, svk_text key);
/* The same for a key of another variant than the tag's. */
SVK_COLD void svk_refuse_variant(svk_pass *pass, const svk_node *record, const svk_field *field);
/* The same for a name. */
SVK_COLD void svk_refuse_name(svk_pass *pass, const svk_names *names, svk_text name);

#endif
