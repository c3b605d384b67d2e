#include "holders/pool.h"

const char *svk_pool_add(const svk_env *env, svk_pool *pool, svk_text text) {
    size_t word = svk_words_find(env, &pool->words, text);
    if (word != SVK_NONE) {
        return svk_words_at(&pool->words, word).data;
    }
    bool added = false;
    text.data = svk_arena_text(env, &pool->arena, text.data, text.length);
    if (text.data) {
        (void)svk_words_add(env, &pool->words, text, &added);
    }
    return added ? text.data : NULL;
}

void svk_pool_free(const svk_env *env, svk_pool *pool) {
    svk_words_free(env, &pool->words);
    svk_arena_free(env, &pool->arena);
}

void svk_pool_rewind(const svk_env *env, svk_pool *pool, const svk_pool *before) {
    /* A callback of this load may have made another, whose text the game now has. */
    if (pool->loads_applied != before->loads_applied) {
        return;
    }
    size_t count = before->words.index.count;
    if (pool->words.index.count > count) {
        /* A new index, since the old one may have grown large. Without memory for it, some texts
         * just stop being shared. */
        svk_words kept = {0};
        bool added = true;
        for (size_t i = 0; added && i < count; i++) {
            (void)svk_words_add(env, &kept, svk_words_at(&pool->words, i), &added);
        }
        svk_words_free(env, &pool->words);
        pool->words = kept;
    }
    svk_arena_rewind(env, &pool->arena, before->arena);
}
