/* A hash table from texts to values of one size. It copies its keys, and its values never move. */
#ifndef SVK_DICTIONARY_H
#define SVK_DICTIONARY_H

#include "base/index.h"

/* Set the first two members, and zero the rest. */
typedef struct svk_dictionary {
    const svk_env *env;
    size_t value_size; /* 0 for a set of keys. */
    svk_arena arena;   /* Each value, followed by its key and a NUL. */
    svk_words keys;
} svk_dictionary;

/* The key's value, or NULL. */
void *svk_dictionary_find(const svk_dictionary *dictionary, svk_text key);
/* The key's value, which is all zeros if the key is new. NULL without memory. */
void *svk_dictionary_add(svk_dictionary *dictionary, svk_text key);
void svk_dictionary_free(svk_dictionary *dictionary);

static inline size_t svk_dictionary_count(const svk_dictionary *dictionary) {
    return dictionary->keys.index.count;
}

/* Entries are numbered in the order of their adding. */
static inline const char *svk_dictionary_key(const svk_dictionary *dictionary, size_t number) {
    return svk_words_at(&dictionary->keys, number).data;
}

static inline void *svk_dictionary_value(const svk_dictionary *dictionary, size_t number) {
    return (char *)svk_dictionary_key(dictionary, number) - dictionary->value_size;
}

#endif
