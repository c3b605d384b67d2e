#include "state/pass.h"

#include "savekit/tables.h"
#include "state/ids.h"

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
    svk_ids_free(pass);
    svk_unnamed_free(pass);
    svk_buffer_free(pass->env, &pass->shelf);
    svk_arena_free(pass->env, &pass->scratch);
    svk_arena_free(pass->env, &pass->lasting);
}

void *savekit_scratch(savekit_context *context, size_t size) {
    svk_pass *pass = (svk_pass *)context;
    void *block = svk_arena_take(pass->env, &pass->scratch, 1, size);
    if (!block) {
        (void)svk_no_memory(pass->result);
    }
    return block;
}
