#include "state/lifetime.h"

#include "state/area_set.h"
#include "state/lists.h"

/* Zeroed memory that no proxy has loaded holds no object, and a proxied object of all zeros holds
 * no memory. */
#define all_zeros svk_all_zeros

static void destroy_proxied(const svk_pass *pass, const svk_node *node, char *at) {
    if (node->proxy->destroy && !all_zeros(at, node->size)) {
        node->proxy->destroy(at, pass->context.user);
    }
    memset(at, 0, node->size);
}

static void free_value(const svk_pass *pass, const svk_node *node, char *at, bool live);

static void free_record(const svk_pass *pass, const svk_node *record, char *at, bool live,
                        size_t spared) {
    uint64_t tag = svk_tag_of(record, at);
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if ((field->node->holds & SVK_HOLDS_MEMORY) && i != spared &&
            svk_exists_under(field, tag)) {
            free_value(pass, field->node, at + field->offset, live);
        }
    }
}

static void free_pointer(const svk_pass *pass, char *at) {
    svk_free(pass->env, svk_load_pointer(at));
    svk_store_pointer(at, NULL);
}

static void free_sequence(const svk_pass *pass, const svk_node *list, char *at, bool live) {
    char *element = svk_first_element(list, at);
    if (list->storage == SVK_LINKED) {
        while (element) {
            char *next = svk_next_element(list, element);
            free_value(pass, list->element, element + list->shift, false);
            svk_free(pass->env, element);
            element = next;
        }
        svk_store_pointer(at, NULL);
        return;
    }
    bool games_own = live && list->storage == SVK_TABLE;
    bool in_place = list->storage <= SVK_BOUNDED;
    uint64_t count = svk_stated_count(list, at);
    if (!element || !(list->element->holds & SVK_HOLDS_MEMORY) ||
        (list->count.width && count > list->count.max)) {
        count = 0;
    }
    for (uint64_t i = 0; i < count && (!in_place || i < list->capacity);
         i++, element += list->stride) {
        if (games_own) {
            free_record(pass, list->element, element + list->shift, true, list->element->id);
        } else {
            free_value(pass, list->element, element + list->shift, live && in_place);
        }
    }
    if (!in_place && !games_own) {
        free_pointer(pass, at);
        svk_set_count(list, at, 0);
    }
}

static void free_value(const svk_pass *pass, const svk_node *node, char *at, bool live) {
    if (!(node->holds & SVK_HOLDS_MEMORY)) {
        return;
    }
    char *element = NULL;
    switch (node->kind) {
    case SVK_RECORD:
        free_record(pass, node, at, live, SVK_NONE);
        break;
    case SVK_SEQUENCE:
        free_sequence(pass, node, at, live);
        break;
    case SVK_OPTIONAL:
        element = svk_optional_element(node, at);
        if (element) {
            free_value(pass, node->element, element, live && node->storage != SVK_HEAP);
        }
        if (node->storage == SVK_HEAP) {
            free_pointer(pass, at);
        }
        break;
    case SVK_PROXY:
        destroy_proxied(pass, node, at);
        if (live && node->proxy->construct) {
            node->proxy->construct(at);
        }
        break;
    case SVK_AREAS:
        svk_areas_free(pass->env, at);
        break;
    default:
        free_pointer(pass, at);
        svk_set_count(node, at, 0);
    }
}

void svk_discard(const svk_pass *pass, const svk_node *node, char *at) {
    free_value(pass, node, at, false);
}

void svk_release(const svk_pass *pass, const svk_node *node, char *at) {
    free_value(pass, node, at, true);
}

static void move_pinned(const svk_pass *pass, const svk_node *node, char *to, char *from) {
    bool blank = all_zeros(from, node->size);
    if (blank || all_zeros(to, node->size)) {
        destroy_proxied(pass, node, to);
        node->proxy->construct(to);
    }
    if (!blank) {
        node->proxy->move(to, from);
        destroy_proxied(pass, node, from);
    }
}

static void copy_companion(svk_companion companion, char *to, const char *from) {
    if (companion.width) {
        memcpy(to + companion.at, from + companion.at, companion.width);
    }
}

void svk_transfer(const svk_pass *pass, const svk_node *node, char *to, char *from) {
    if (node->storage == SVK_TABLE) {
        return;
    }
    copy_companion(node->count, to, from);
    copy_companion(node->room, to, from);
    if (node->kind == SVK_RECORD && !node->solid) {
        /* Every variant is copied: the bytes of one that is not in use are zero, or another's. */
        for (size_t i = 0; i < node->field_count; i++) {
            size_t offset = node->fields[i].offset;
            svk_transfer(pass, node->fields[i].node, to + offset, from + offset);
        }
    } else if (node->kind == SVK_SEQUENCE && node->storage <= SVK_BOUNDED &&
               !(node->element->solid && node->element->size == node->stride)) {
        for (size_t offset = node->shift; offset < node->size; offset += node->stride) {
            svk_transfer(pass, node->element, to + offset, from + offset);
        }
    } else if (node->storage == SVK_FLAGGED) {
        svk_transfer(pass, node->element, to + node->shift, from + node->shift);
    } else if (node->kind == SVK_PROXY && node->proxy->move) {
        move_pinned(pass, node, to, from);
    } else {
        memcpy(to, from, node->size);
    }
}
