#include "state/pass.h"

#include "savekit/tables.h"
#include "state/ids.h"
#include "state/unnamed.h"

#include <inttypes.h>

void svk_pass_start(svk_pass *pass, const svk_env *env, const svk_plan *plan,
                    const svk_bridge *bridge, savekit_result *result) {
    *pass = (svk_pass){
        .context = {NULL, result}, .env = env, .plan = plan, .result = result, .bridge = bridge};
    pass->budget = env->budget;
}

void svk_pass_end(svk_pass *pass) {
    svk_ids_free(pass);
    svk_unnamed_free(pass);
    svk_arena_free(pass->env, &pass->scratch);
    svk_arena_free(pass->env, &pass->pending);
    svk_buffer_free(pass->env, &pass->moving);
}

void svk_pool_free(const svk_env *env, svk_pool *pool) {
    svk_words_free(env, &pool->words);
    svk_arena_free(env, &pool->arena);
}

svk_pool_mark svk_pool_mark_now(const svk_pool *pool) {
    return (svk_pool_mark){pool->arena, pool->words.index.count, pool->commits};
}

void svk_pool_rewind(const svk_env *env, svk_pool *pool, svk_pool_mark mark) {
    /* A callback of this load may have made another, whose text the game now has. */
    if (pool->commits != mark.commits) {
        return;
    }
    if (pool->words.index.count > mark.words) {
        /* A new index, since the old one may have grown large. Without memory for it, some texts
         * just stop being shared. */
        svk_words kept = {0};
        bool added = true;
        for (size_t i = 0; added && i < mark.words; i++) {
            (void)svk_words_add(env, &kept, svk_words_at(&pool->words, i), &added);
        }
        svk_words_free(env, &pool->words);
        pool->words = kept;
    }
    svk_arena_rewind(env, &pool->arena, mark.arena);
}

void svk_over_memory(svk_pass *pass) {
    svk_set_failure(pass->result, SAVEKIT_TOO_BIG,
                    "the state takes more than %" PRIu64 " bytes (limits.memory)",
                    pass->env->limits.memory);
}

void *savekit_scratch(savekit_context *context, size_t size) {
    svk_pass *pass = (svk_pass *)context;
    void *block = svk_arena_take(pass->env, &pass->scratch, 1, size);
    if (!block) {
        (void)svk_no_memory(pass->result);
    }
    return block;
}

enum { LONGEST_SUGGESTION = 64 };

static bool same_letter(char a, char b) {
    return a == b || ((a | 0x20) == (b | 0x20) && (unsigned)((a | 0x20) - 'a') < 26);
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t typing_distance(svk_text a, svk_text b) {
    size_t rows[3][LONGEST_SUGGESTION + 1] = {{0}};
    if (a.length > LONGEST_SUGGESTION || b.length > LONGEST_SUGGESTION) {
        return SIZE_MAX;
    }
    for (size_t i = 0; i <= a.length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b.length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = svk_min(svk_min(row[j - 1], above[j]) + 1,
                             above[j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1])) {
                row[j] = svk_min(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a.length % 3][b.length];
}

static void refuse_word(svk_pass *pass, savekit_status status, const char *what,
                        const svk_words *known, size_t current, svk_text word) {
    svk_text nearest = {NULL, 0};
    size_t best = word.length > 5 ? 3 : word.length > 1 ? 2 : 1;
    for (size_t i = 0; i < svk_min(current, known->index.count); i++) {
        size_t distance = typing_distance(word, svk_words_at(known, i));
        if (distance < best && !svk_text_equal(word, svk_words_at(known, i))) {
            best = distance;
            nearest = svk_words_at(known, i);
        }
    }
    svk_excerpt typed;
    svk_excerpt meant;
    svk_set_failure(pass->result, status, "unknown %s \"%s\"%s%s%s", what,
                    svk_quote(&typed, word.data, word.length),
                    nearest.data ? "; did you mean \"" : "",
                    svk_quote(&meant, nearest.data, nearest.length), nearest.data ? "\"?" : "");
}

void svk_refuse_key(svk_pass *pass, const svk_node *record, svk_text key) {
    refuse_word(pass, SAVEKIT_DAMAGED, "key", &record->keys, record->field_count, key);
    pass->unknown_key = true;
}

void svk_refuse_name(svk_pass *pass, const svk_names *names, svk_text name) {
    refuse_word(pass, SAVEKIT_INVALID, "name", &names->by_text, names->count, name);
}

void svk_refuse_variant(svk_pass *pass, const svk_node *record, const svk_field *field) {
    svk_text tag = record->fields[record->tag].key;
    svk_excerpt excerpt;
    svk_set_failure(pass->result, SAVEKIT_DAMAGED, "the key does not go with this \"%s\"",
                    svk_quote(&excerpt, tag.data, tag.length));
    svk_prepend_key(pass->result, field->key.data, field->key.length);
    pass->unknown_key = true;
}
