/* Typed steps: a codec loads the game's old struct, the step fills a new one, and that is copied
 * into the staged state with all a load's checks.
 *
 * The step may point the new struct anywhere, or change what the two share. That is safe because
 * neither owns anything: while they are loaded, the pass's heap is an arena that is freed whole.
 * What is more than memory is noted as a loan (loans.h). */
#ifndef SVK_TYPED_H
#define SVK_TYPED_H

#include "migrate/loans.h"
#include "migrate/misfits.h"
#include "migrate/past.h"
#include "state/proxies.h"
#include "value/value.h"

/* Bytes that go from the old struct to the new one as they are. */
typedef struct svk_carried_run {
    size_t from, to, size;
} svk_carried_run;

/* A field of the new struct that may get its value from one of the old. */
typedef struct svk_carried_field {
    size_t from, to; /* Positions. Each `to` comes last with SVK_NONE, for its default. */
    bool as_bytes;
    bool never_fits; /* It has become another kind of value. */
} svk_carried_field;

typedef struct svk_typed {
    bool (*run)(const void *old, void *now, savekit_context *context);
    svk_plan plan;
    svk_node old, now;     /* Each is as a proxy whose stand-in is that struct. */
    svk_buffer runs;       /* svk_carried_run */
    svk_buffer others;     /* svk_carried_field: what those leave out. */
    svk_buffer numberings; /* const svk_adapter *: of the types with no id that they may hold. */
    bool has_objects;      /* Somewhere in the two structs may be more to free than memory. */
} svk_typed;

/* NULL on failure. Freeing allows NULL. */
svk_typed *svk_typed_compile(const svk_plan *plan, savekit_typed_step step, savekit_result *result);
void svk_typed_free(const svk_env *env, svk_typed *typed);

/* One step under way on some records. It must stay where it is. */
typedef struct svk_typed_batch {
    const svk_step *step;
    svk_stand_ins olds;
    char *now; /* Room for each new struct in turn, if it needs no constructing. */
    svk_arena arena;
    svk_loan *loans;
    /* One within another must forget its numbers (state/numbers.h), so it lists its heap. */
    bool forgets_numbers;
    struct svk_borrowed_block *blocks;
    size_t lent;                 /* How many of the old structs those cover. */
    svk_misfits misfits;         /* Of the new struct that is being filled. */
    svk_waiting_sharer *sharers; /* The same. */
    svk_env borrowed;            /* Its allocator takes from the arena. */
    /* The pass as it was. */
    const svk_env *env, *heap_env;
    svk_pass_mode mode;
    uint64_t memory;
} svk_typed_batch;

/* Gives an empty new struct the old one's values where the keys match, and defaults elsewhere. */
bool svk_carry_over(svk_pass *pass, svk_typed_batch *batch, char *now, const char *old);

/* Fails with MISUSE, for a key that has a row in one struct and belongs to the other's extras. */
SVK_COLD void svk_refuse_lost_key(const svk_step *step, svk_text key, savekit_result *result);

/* Makes `count` empty old structs, which the caller loads before it runs the step on each. If this
 * succeeds, the batch must be ended. */
bool svk_begin_typed(svk_pass *pass, const svk_step *step, size_t count, svk_typed_batch *batch);
void svk_end_typed(svk_pass *pass, svk_typed_batch *batch);

/* Runs the step on each of them in turn, and loads the outcome through `upgraded`... */
bool svk_run_typed(svk_pass *pass, svk_typed_batch *batch, size_t index, const svk_node *upgraded,
                   char *at);
/* ...or gives it as a value, which lasts as long as the batch. */
bool svk_run_typed_to_value(svk_pass *pass, svk_typed_batch *batch, svk_value *value);

#endif
