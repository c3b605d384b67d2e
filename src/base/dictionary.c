#include "base/dictionary.h"

void *svk_dictionary_find(const svk_dictionary *dictionary, svk_text key) {
    size_t number = svk_words_find(dictionary->env, &dictionary->keys, key);
    return number == SVK_NONE ? NULL : svk_dictionary_value(dictionary, number);
}

void *svk_dictionary_add(svk_dictionary *dictionary, svk_text key) {
    char *value = svk_dictionary_find(dictionary, key);
    if (value) {
        return value;
    }
    const svk_env *env = dictionary->env;
    value = svk_arena_take(env, &dictionary->arena, 1, dictionary->value_size + key.length + 1);
    if (!value) {
        return NULL;
    }
    key.data = memcpy(value + dictionary->value_size, key.data, key.length);
    bool added = false;
    return svk_words_add(env, &dictionary->keys, key, &added) == SVK_NONE ? NULL : value;
}

void svk_dictionary_free(svk_dictionary *dictionary) {
    svk_words_free(dictionary->env, &dictionary->keys);
    svk_arena_free(dictionary->env, &dictionary->arena);
}
