#include "state/lists.h"

#include "state/ids.h"
#include "state/lifetime.h"

#include <inttypes.h>

static bool too_many(svk_pass *pass) {
    return svk_fail(pass->result, SAVEKIT_TOO_BIG, "more than %lu elements (limits.count)",
                    (unsigned long)pass->env->limits.count);
}

/* Brent's method finds a loop without marking the nodes. */
static bool count_linked(svk_pass *pass, const svk_node *list, const char *at, size_t *count) {
    const char *marked = NULL;
    *count = 0;
    for (const char *node = svk_load_pointer(at); node; node = svk_next_element(list, node)) {
        if (node == marked) {
            return svk_invalid(pass, "the linked list loops back on itself");
        }
        ++*count;
        marked = *count & (*count - 1) ? marked : node;
    }
    return *count <= pass->env->limits.count || too_many(pass);
}

bool svk_count_carefully(svk_pass *pass, const svk_node *list, const char *at, size_t *count) {
    if (list->storage == SVK_LINKED) {
        return count_linked(pass, list, at, count);
    }
    uint64_t stated = svk_stated_count(list, at);
    *count = 0;
    if (list->count.width && stated > list->count.max) {
        return pass->relaxed || svk_invalid(pass, "its count is negative");
    }
    if (!svk_first_element(list, at)) {
        return pass->relaxed || svk_invalid(pass, "it is NULL, but its count is %" PRIu64, stated);
    }
    if (pass->relaxed && list->capacity && list->capacity <= pass->env->limits.count) {
        *count = list->capacity;
        return true;
    }
    svk_refuse_count(pass, list, stated);
    return false;
}

void svk_refuse_count(svk_pass *pass, const svk_node *list, uint64_t count) {
    uint64_t most = svk_most_elements(pass->env, list);
    if (count > most && list->kind != SVK_BLOB && most == pass->env->limits.count &&
        most != list->capacity) {
        (void)too_many(pass);
        return;
    }
    const svk_node *element = list->element;
    const char *unit = !element ? "bytes" : svk_is_number(element) ? "numbers" : "elements";
    size_t fixed = svk_fixed_length(list);
    svk_set_failure(pass->result, SAVEKIT_INVALID, "expected %s%" PRIu64 " %s, found %" PRIu64,
                    fixed ? "" : "at most ", fixed ? (uint64_t)fixed : most, unit, count);
}

char *svk_link_element(svk_pass *pass, const svk_node *list, char *at, char *last) {
    char *node = svk_allocate_zeroed(pass->env, 1, list->stride);
    if (!node) {
        (void)svk_no_memory(pass->result);
    }
    svk_store_pointer(last ? last + list->next_at : at, node);
    return node;
}

char *svk_put_blob(svk_pass *pass, const svk_node *blob, char *at, uint64_t size) {
    if (!svk_admit_count(pass, blob, size)) {
        return NULL;
    }
    char *bytes = size ? svk_make_elements(pass, blob, at, (size_t)size) : at;
    if (bytes) {
        svk_set_count(blob, at, (size_t)size);
    }
    return bytes;
}

/* Gives a list on the heap a block of another size. */
static bool resize_block(svk_pass *pass, const svk_node *list, char *at, size_t count,
                         size_t capacity) {
    char *old = svk_load_pointer(at);
    bool pinned = list->element->holds & SVK_HOLDS_PINNED;
    char *block = capacity > SIZE_MAX / list->stride
                      ? NULL
                      : svk_reallocate(pass->env, pinned ? NULL : old, capacity * list->stride);
    if (!block) {
        return svk_no_memory(pass->result);
    }
    if (pinned) {
        memset(block, 0, count * list->stride);
        for (size_t i = 0; i < count; i++) {
            size_t offset = i * list->stride + list->shift;
            svk_transfer(pass, list->element, block + offset, old + offset);
        }
        svk_free(pass->env, old);
    }
    svk_store_pointer(at, block);
    return true;
}

bool svk_extend_filling(svk_pass *pass, const svk_node *list, char *at, svk_filling *filling) {
    enum { STEP = 128 * 1024 };
    size_t count = filling->count;
    uint64_t most = svk_most_elements(pass->env, list);
    if (list->storage == SVK_LINKED) {
        filling->last = svk_link_element(pass, list, at, filling->last);
        return filling->last != NULL;
    }
    if (list->storage <= SVK_BOUNDED) {
        filling->ready = (size_t)most;
        filling->last = at;
    } else {
        if (count == filling->capacity) {
            filling->capacity =
                svk_min(svk_max(2 * count, list->stride > 1024 ? 1 : 4), (size_t)most);
            if (!resize_block(pass, list, at, count, filling->capacity)) {
                return false;
            }
        }
        size_t run = svk_min(filling->capacity - count, STEP / list->stride + 1);
        filling->ready = count + run;
        filling->last = svk_load_pointer(at) + count * list->stride;
        svk_will_write(filling->last, run * list->stride);
        memset(filling->last, 0, run * list->stride);
    }
    svk_set_count(list, at, filling->ready);
    return true;
}

bool svk_pad_array(svk_pass *pass, const svk_node *list, char *at, size_t count) {
    for (size_t i = count; list->storage == SVK_FIXED && i < list->capacity; i++) {
        if (!svk_put_default(pass, list->element, at + i * list->stride + list->shift)) {
            return svk_in_index(pass->result, i);
        }
    }
    return true;
}

bool svk_end_filling(svk_pass *pass, const svk_node *list, char *at, const svk_filling *filling) {
    size_t count = filling->count;
    svk_set_count(list, at, count);
    if (count < svk_fixed_length(list)) {
        return svk_admit_count(pass, list, count) && svk_pad_array(pass, list, at, count);
    }
    bool wasteful = filling->capacity > count && (filling->capacity - count) * list->stride >= 64 &&
                    !(list->element->holds & SVK_HOLDS_PINNED);
    return !wasteful || resize_block(pass, list, at, count, count);
}

static const char *key_of_entry(const svk_node *map, const char *at, size_t index) {
    return svk_first_element(map, at) + index * map->stride + map->shift +
           map->element->fields[0].offset;
}

bool svk_check_map(svk_pass *pass, const svk_node *map, const char *at, size_t count,
                   savekit_status status) {
    const svk_node *key = map->element->fields[0].node;
    svk_index index = {0};
    if (count < 2 || pass->relaxed) {
        return true;
    }
    bool good = svk_index_reserve(pass->env, &index, count) || svk_no_memory(pass->result);
    for (size_t i = 0; good && i < count; i++) {
        svk_text mine;
        if (!svk_id_bytes(pass, key, key_of_entry(map, at, i), &mine)) {
            good = svk_in_index(pass->result, i);
            break;
        }
        svk_probe probe = svk_index_probe(&index, svk_hash(pass->env, mine.data, mine.length));
        for (size_t other = 0; good && svk_index_next(&index, &probe, &other);) {
            if (svk_has_id(key, key_of_entry(map, at, other), mine)) {
                svk_set_failure(pass->result, status, "the key is there twice");
                good = svk_in_element(pass, map, at, i);
            }
        }
        if (good) {
            svk_index_add(&index, &probe, i);
        }
    }
    svk_index_free(pass->env, &index);
    return good;
}

void svk_prepend_element(svk_pass *pass, const svk_node *list, const char *at, size_t index) {
    const svk_node *key = list->is_map ? list->element->fields[0].node : NULL;
    svk_excerpt excerpt;
    if (key && !svk_is_blank_id(key, key_of_entry(list, at, index))) {
        const char *spelled = svk_spell_id(pass->env, &excerpt, key, key_of_entry(list, at, index));
        svk_prepend_key(pass->result, spelled, strlen(spelled));
    } else {
        svk_prepend_index(pass->result, index);
    }
}
