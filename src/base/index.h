/* A hash index over items that the caller numbers, stores and compares. */
#ifndef SVK_INDEX_H
#define SVK_INDEX_H

#include "base/memory.h"

typedef struct svk_bucket {
    uint32_t hash, item; /* item + 1, or 0 if free */
} svk_bucket;

/* All zeros is empty. */
typedef struct svk_index {
    svk_bucket *buckets;
    size_t mask, count;
} svk_index;

typedef struct svk_probe {
    size_t at;
    uint32_t hash;
} svk_probe;

uint32_t svk_hash(const svk_env *env, const void *data, size_t size);

bool svk_index_grow(const svk_env *env, svk_index *index, size_t more);
void svk_index_free(const svk_env *env, svk_index *index);

/* Makes room for `more` items. It moves the buckets, so call it before a probe starts. */
SVK_INLINE bool svk_index_reserve(const svk_env *env, svk_index *index, size_t more) {
    return (more == 1 && index->count / 2 * 3 + 5 <= index->mask) ||
           svk_index_grow(env, index, more);
}

SVK_INLINE svk_probe svk_index_probe(const svk_index *index, uint32_t hash) {
    return (svk_probe){hash & index->mask, hash};
}

/* Gives the next item with the probe's hash, if there is one. */
SVK_INLINE bool svk_index_next(const svk_index *index, svk_probe *probe, size_t *item) {
    while (index->buckets && index->buckets[probe->at].item) {
        svk_bucket bucket = index->buckets[probe->at];
        probe->at = (probe->at + 1) & index->mask;
        if (bucket.hash == probe->hash) {
            *item = bucket.item - 1;
            return true;
        }
    }
    return false;
}

/* Adds an item where svk_index_next ran out. */
SVK_INLINE void svk_index_add(svk_index *index, const svk_probe *probe, size_t item) {
    index->buckets[probe->at] = (svk_bucket){probe->hash, (uint32_t)item + 1};
    index->count++;
}

typedef struct svk_text {
    const char *data;
    size_t length;
} svk_text;

SVK_INLINE svk_text svk_text_of(const char *text) {
    return (svk_text){text, strlen(text)};
}

SVK_INLINE bool svk_text_equal(svk_text a, svk_text b) {
    if (a.length != b.length) {
        return false;
    }
    /* The usual key or id needs no call. */
    if (a.length >= 8 && a.length <= 16) {
        size_t tail = a.length - 8;
        return !((svk_get64(a.data) ^ svk_get64(b.data)) |
                 (svk_get64(a.data + tail) ^ svk_get64(b.data + tail)));
    }
    if (a.length >= 4 && a.length < 8) {
        size_t tail = a.length - 4;
        return !((svk_get32(a.data) ^ svk_get32(b.data)) |
                 (svk_get32(a.data + tail) ^ svk_get32(b.data + tail)));
    }
    return !a.length || (a.data[0] == b.data[0] && memcmp(a.data, b.data, a.length) == 0);
}

SVK_INLINE bool svk_text_is(svk_text text, const char *word) {
    return svk_text_equal(text, svk_text_of(word));
}

/* A hash that is cheap enough to try first, below 128. Empty text must have a byte after it. */
SVK_INLINE size_t svk_guess_slot(svk_text text) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    return (bytes[0] + 5U * bytes[text.length / 2] + 19U * bytes[text.length - (text.length != 0)] +
            31U * text.length) %
           128;
}

/* Distinct texts, numbered in the order of their adding. It does not copy them. */
typedef struct svk_words {
    svk_index index;
    svk_buffer texts; /* svk_text */
} svk_words;

#define SVK_NONE SIZE_MAX

/* The word's number, or SVK_NONE. */
size_t svk_words_find(const svk_env *env, const svk_words *words, svk_text text);
/* The word's number, old or new; or SVK_NONE without memory. */
size_t svk_words_add(const svk_env *env, svk_words *words, svk_text text, bool *added);
void svk_words_free(const svk_env *env, svk_words *words);

SVK_INLINE svk_text svk_words_at(const svk_words *words, size_t number) {
    return ((const svk_text *)(const void *)words->texts.data)[number];
}

/* Distinct addresses, numbered in the order of their adding. All zeros is empty. */
typedef struct svk_addresses {
    svk_index index;
    svk_buffer list; /* void * */
} svk_addresses;

/* As those for words. */
size_t svk_addresses_find(const svk_env *env, const svk_addresses *set, const void *address);
size_t svk_addresses_add(const svk_env *env, svk_addresses *set, const void *address, bool *added);
void svk_addresses_free(const svk_env *env, svk_addresses *set);

SVK_INLINE void *svk_address_at(const svk_addresses *set, size_t number) {
    return svk_load_pointer(set->list.data + number * sizeof(void *));
}

#endif
