#include "state/pass.h"

#include "savekit/tables.h"
#include "state/ids.h"
#include "state/missing.h"
#include "state/notes.h"

void svk_pass_start(svk_pass *pass, const svk_env *env, const svk_plan *plan,
                    savekit_result *result) {
    *pass = (svk_pass){.context = {NULL, result},
                       .env = env,
                       .plan = plan,
                       .result = result,
                       .heap = {.env = env, .pool_env = env, .result = result},
                       .budget = env->budget};
}

void svk_pass_end(svk_pass *pass) {
    svk_missing_free(pass);
    svk_ids_free(pass);
    svk_notes_free(pass);
    svk_free(pass->env, pass->number_runs);
    pass->number_runs = NULL;
    svk_buffer_free(pass->env, &pass->clamped_ids);
    svk_unnamed_free(pass);
    svk_buffer_free(pass->env, &pass->shelf);
    svk_words_free(pass->env, &pass->omitted);
    svk_arena_free(pass->env, &pass->scratch);
    svk_arena_free(pass->env, &pass->lasting);
}

void *savekit_scratch(savekit_context *context, size_t size) {
    enum { MOST_ALIGNMENT = 256 };
    svk_pass *pass = (svk_pass *)context;
    /* A type's alignment is a power of two that divides its size. */
    size_t alignment = (size_t)1 << svk_trailing_zeros(size | MOST_ALIGNMENT);
    void *block =
        svk_arena_take_aligned(pass->env, &pass->scratch, size / alignment, alignment, alignment);
    if (!block) {
        (void)svk_no_memory(pass->result);
    }
    return block;
}
