#include "state/lists.h"

#include "state/numbers.h"
#include "state/objects.h"

#include <inttypes.h>

void svk_refuse_count(svk_pass *pass, const svk_node *list, uint64_t count) {
    uint64_t most = svk_most_elements(pass->env, list);
    if (count > most && list->kind != SVK_BLOB && most == pass->env->limits.count &&
        most != list->held.capacity) {
        svk_set_too_many(pass->env, pass->result);
        return;
    }
    const svk_node *element = list->element;
    const char *unit = !element ? "bytes" : svk_is_number(element) ? "numbers" : "elements";
    svk_set_failure(pass->result, SAVEKIT_INVALID, "expected %s%" PRIu64 " %s, found %" PRIu64,
                    list->length ? "" : "at most ", list->length ? (uint64_t)list->length : most,
                    unit, count);
}

/* A rescue file gets as much of a faulty array as is safe to read. */
bool svk_count_by_holder(svk_pass *pass, const svk_node *list, const char *at, size_t *count) {
    const svk_holding *held = &list->held;
    uint64_t stated = 0;
    *count = 0;
    if (!held->sequence->count(held, at, &stated, pass->result)) {
        return pass->mode.relaxed && svk_is_array(list) && svk_excuse_invalid(pass->result);
    }
    if (stated <= svk_most_elements(pass->env, list) && stated <= SIZE_MAX) {
        *count = (size_t)stated;
        return true;
    }
    if (pass->mode.relaxed && held->capacity && held->capacity <= pass->env->limits.count) {
        *count = held->capacity;
        return true;
    }
    svk_refuse_count(pass, list, stated);
    return false;
}

char *svk_element_at(const svk_node *list, const char *at, size_t index) {
    svk_element_run run = {0};
    while (svk_next_run(list, at, index + 1, &run)) {
    }
    return svk_in_run(list, run, run.count - 1);
}

bool svk_get_blob(svk_pass *pass, const svk_node *blob, const char *at, svk_text *bytes) {
    SVK_ASSERT(svk_is_array(blob));
    bytes->data = svk_array_first(&blob->held, at);
    return svk_get_count(pass, blob, at, &bytes->length);
}

bool svk_is_empty(const svk_node *node, const char *at) {
    if (node->kind == SVK_TEXT) {
        svk_text text = svk_text_at(node, at);
        return text.data && !text.length;
    }
    if (node->kind == SVK_OPTIONAL) {
        return !svk_optional_element(node, at);
    }
    if (node->kind != SVK_SEQUENCE && node->kind != SVK_BLOB) {
        return !svk_load_bits(at, node->size); /* A scalar, or the pointer to a set of areas. */
    }
    uint64_t count = 0;
    savekit_result saving_it_says_why;
    return node->held.sequence->count(&node->held, at, &count, &saving_it_says_why) && !count;
}

static bool resize_list(svk_pass *pass, const svk_heap *heap, const svk_node *list, char *at,
                        size_t count, size_t capacity) {
    const svk_holding *held = &list->held;
    if (held->placement != SVK_ONE_BLOCK || !count) {
        return held->sequence->resize(heap, held, at, count, capacity);
    }
    /* An older version's node describes the save, and may not lead to all that memory has. */
    const svk_node *element = (list->current ? list->current : list)->element;
    uintptr_t before = (uintptr_t)svk_element_at(list, at, 0);
    return held->sequence->resize(heap, held, at, count, capacity) &&
           svk_move_numbers(pass, element, svk_element_at(list, at, 0), (const char *)before, count,
                            held->stride);
}

/* Makes room for `capacity` elements if the list has none for the next run, and adds that run. */
static bool grow_list(svk_pass *pass, const svk_node *list, char *at, size_t capacity, size_t most,
                      svk_element_run *run) {
    const svk_sequence_holder *holder = list->held.sequence;
    svk_element_heap room;
    const svk_heap *heap = svk_heap_for(pass, list, &room);
    if (capacity && holder->resize &&
        !resize_list(pass, heap, list, at, run->index + run->count, capacity)) {
        return false;
    }
    return holder->grow(heap, &list->held, at, run, most);
}

bool svk_add_run(svk_pass *pass, const svk_node *list, char *at, size_t count, size_t end,
                 svk_element_run *run) {
    size_t index = run->index + run->count;
    SVK_ASSERT(index < end && end <= count);
    return grow_list(pass, list, at, index ? 0 : count, end - index, run);
}

char *svk_put_blob(svk_pass *pass, const svk_node *blob, char *at, uint64_t size) {
    if (!svk_admit_count(pass, blob, size)) {
        return NULL;
    }
    char *bytes = size ? svk_make_array(pass, blob, at, (size_t)size) : at;
    if (bytes) {
        svk_array_set_count(&blob->held, at, (size_t)size);
    }
    return bytes;
}

bool svk_extend_filling(svk_pass *pass, const svk_node *list, char *at, svk_filling *filling) {
    enum { RUN_BYTES = 128 * 1024 }; /* Zeroed at a time, so that they are still in the cache. */
    size_t stride = list->held.stride;
    size_t most = (size_t)svk_most_elements(pass->env, list);
    size_t capacity = 0;
    SVK_ASSERT(filling->count < most);
    if (filling->count == filling->capacity) {
        size_t doubled = svk_max(2 * filling->count, stride > 1024 ? 1 : 4);
        capacity = list->held.placement == SVK_IN_PLACE ? most : svk_min(doubled, most);
        filling->capacity = capacity;
    }
    /* An object that is constructed must be used, since a list cannot end just some of them. */
    size_t wanted = list->held.plain_elements ? RUN_BYTES / stride + 1 : 1;
    return grow_list(pass, list, at, capacity, svk_min(wanted, filling->capacity - filling->count),
                     &filling->run);
}

bool svk_end_filling(svk_pass *pass, const svk_node *list, char *at, const svk_filling *filling) {
    enum { WORTH_RETURNING = 64 };
    const svk_holding *held = &list->held;
    size_t count = filling->count;
    if (count < list->length) {
        return svk_admit_count(pass, list, count);
    }
    if (svk_is_array(list)) {
        svk_array_set_count(held, at, count);
        if ((filling->capacity - count) * held->stride < WORTH_RETURNING) {
            return true;
        }
    }
    return !held->plain_elements || !held->sequence->resize || !count ||
           resize_list(pass, &pass->heap, list, at, count, count);
}

static const char *key_of_entry(const svk_node *map, const char *entry) {
    return entry + map->element->fields[0].offset;
}

/* Adds an entry's key to those of the entries before it. */
static bool index_entry(svk_pass *pass, const svk_node *map, const char *at, const char *entry,
                        svk_index *index, savekit_status status) {
    const svk_node *key = map->element->fields[0].node;
    svk_text mine;
    if (!svk_key_bytes(pass, key, key_of_entry(map, entry), &mine)) {
        return svk_in_index(pass->result, index->count);
    }
    svk_probe probe = svk_index_probe(index, svk_hash(pass->env, mine.data, mine.length));
    for (size_t other = 0; svk_index_next(index, &probe, &other);) {
        const char *theirs = key_of_entry(map, svk_element_at(map, at, other));
        if (svk_key_equals(pass, key, theirs, mine)) {
            svk_excerpt excerpt;
            const char *spelled = svk_spell_key(pass->env, &excerpt, key, key_of_entry(map, entry));
            svk_set_repeated_key(pass->result, status, svk_text_of(spelled));
            svk_blame_clamp(pass, key, theirs, key_of_entry(map, entry));
            return false;
        }
    }
    svk_index_add(index, &probe, index->count);
    return true;
}

bool svk_check_map(svk_pass *pass, const svk_node *list, const char *at, size_t count,
                   savekit_status status) {
    svk_index index = {0};
    if (!list->is_map || count < 2 || pass->mode.relaxed || pass->missing.in_element) {
        return true;
    }
    if (!svk_index_reserve(pass->env, &index, count)) {
        return svk_no_memory(pass->result);
    }
    bool distinct = true;
    for (svk_element_run run = {0}; distinct && svk_next_run(list, at, count, &run);) {
        for (size_t i = 0; distinct && i < run.count; i++) {
            distinct = index_entry(pass, list, at, svk_in_run(list, run, i), &index, status);
        }
    }
    svk_index_free(pass->env, &index);
    return distinct;
}

void svk_prepend_element(svk_pass *pass, const svk_node *list, const char *at, size_t index) {
    const svk_node *key = list->is_map ? list->element->fields[0].node : NULL;
    const char *key_at = key ? key_of_entry(list, svk_element_at(list, at, index)) : NULL;
    svk_excerpt excerpt;
    if (key && !svk_is_null_key(key, key_at)) {
        const char *spelled = svk_spell_key(pass->env, &excerpt, key, key_at);
        svk_prepend_key(pass->result, spelled, strlen(spelled));
    } else {
        svk_prepend_index(pass->result, index);
    }
}
