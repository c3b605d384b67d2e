#include "base/index.h"

#include "base/checksum.h"

uint32_t svk_hash(const svk_env *env, const void *data, size_t size) {
    return (uint32_t)XXH3_64bits_withSeed(data, size, env->seed);
}

bool svk_index_grow(const svk_env *env, svk_index *index, size_t more) {
    if (more > UINT32_MAX / 4 - index->count) {
        return false;
    }
    size_t needed = (index->count + more) / 2 * 3 + 2;
    if (index->buckets && needed <= index->mask) {
        return true;
    }
    size_t size = 8;
    while (size <= needed) {
        size *= 2;
    }
    svk_bucket *buckets = svk_allocate_zeroed(env, size, sizeof *buckets);
    if (!buckets) {
        return false;
    }
    for (size_t i = 0; index->buckets && i <= index->mask; i++) {
        if (index->buckets[i].item) {
            size_t at = index->buckets[i].hash & (size - 1);
            while (buckets[at].item) {
                at = (at + 1) & (size - 1);
            }
            buckets[at] = index->buckets[i];
        }
    }
    svk_free(env, index->buckets);
    index->buckets = buckets;
    index->mask = size - 1;
    return true;
}

void svk_index_free(const svk_env *env, svk_index *index) {
    svk_free(env, index->buckets);
    *index = (svk_index){0};
}

static size_t probe_words(const svk_words *words, svk_probe *probe, svk_text text) {
    size_t number = 0;
    while (svk_index_next(&words->index, probe, &number)) {
        if (svk_text_equal(svk_words_at(words, number), text)) {
            return number;
        }
    }
    return SVK_NONE;
}

size_t svk_words_find(const svk_env *env, const svk_words *words, svk_text text) {
    svk_probe probe = svk_index_probe(&words->index, svk_hash(env, text.data, text.length));
    return probe_words(words, &probe, text);
}

size_t svk_words_add(const svk_env *env, svk_words *words, svk_text text, bool *added) {
    *added = false;
    if (!svk_index_reserve(env, &words->index, 1)) {
        return SVK_NONE;
    }
    svk_probe probe = svk_index_probe(&words->index, svk_hash(env, text.data, text.length));
    size_t number = probe_words(words, &probe, text);
    if (number == SVK_NONE && svk_buffer_append(env, &words->texts, &text, sizeof text)) {
        number = words->index.count;
        svk_index_add(&words->index, &probe, number);
        *added = true;
    }
    return number;
}

void svk_words_free(const svk_env *env, svk_words *words) {
    svk_index_free(env, &words->index);
    svk_buffer_free(env, &words->texts);
}

static size_t probe_addresses(const svk_env *env, const svk_addresses *set, const void *address,
                              svk_probe *probe) {
    size_t number = 0;
    *probe = svk_index_probe(&set->index, svk_hash(env, (const void *)&address, sizeof address));
    while (svk_index_next(&set->index, probe, &number)) {
        if (svk_address_at(set, number) == address) {
            return number;
        }
    }
    return SVK_NONE;
}

size_t svk_addresses_find(const svk_env *env, const svk_addresses *set, const void *address) {
    svk_probe probe;
    return set->index.count ? probe_addresses(env, set, address, &probe) : SVK_NONE;
}

size_t svk_addresses_add(const svk_env *env, svk_addresses *set, const void *address, bool *added) {
    svk_probe probe;
    *added = false;
    if (!svk_index_reserve(env, &set->index, 1)) {
        return SVK_NONE;
    }
    size_t number = probe_addresses(env, set, address, &probe);
    if (number == SVK_NONE &&
        svk_buffer_append(env, &set->list, (const void *)&address, sizeof address)) {
        number = set->index.count;
        svk_index_add(&set->index, &probe, number);
        *added = true;
    }
    return number;
}

void svk_addresses_free(const svk_env *env, svk_addresses *set) {
    svk_index_free(env, &set->index);
    svk_buffer_free(env, &set->list);
}
