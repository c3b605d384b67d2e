#include "state/release.h"

#include "state/adapters.h"
#include "state/area_set.h"
#include "state/lists.h"
#include "state/objects.h"

/* Whether the game goes on using the value. Whatever lies on the heap is always DISCARDED. */
typedef enum value_owner { DISCARDED, LIVE, LIVE_WITH_OBJECTS } value_owner;

static void free_value(svk_pass *pass, const svk_node *node, char *at, value_owner owner);

static void free_record(svk_pass *pass, const svk_node *record, char *at, value_owner owner,
                        size_t spared) {
    const svk_variant_holder *variant = record->held.variant;
    uint64_t tag = svk_tag_of(record, at);
    bool has_alternative = variant && variant->get(&record->held, at);
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        bool exists = !field->when_count || (has_alternative && svk_exists_under(field, tag));
        if ((field->node->holds & SVK_HOLDS_MEMORY) && i != spared && exists) {
            free_value(pass, field->node, svk_field_at(record, field, at), owner);
        }
    }
    if (has_alternative && variant->reset) {
        variant->reset(&pass->heap, &record->held, at);
    }
}

/* How many elements are safe to visit, whatever the game has left in the list's count. */
static SVK_NOINLINE size_t count_to_free(const svk_node *list, const char *at) {
    const svk_holding *held = &list->held;
    savekit_result ignored;
    uint64_t count = 0;
    if (!held->sequence->count(held, at, &count, &ignored)) {
        return 0;
    }
    return (size_t)(held->capacity && count > held->capacity ? held->capacity : count);
}

/* A node that is saved through a proxy is emptied whole, but its list still needs the links. */
static void free_element(svk_pass *pass, const svk_node *list, char *at, value_owner owner) {
    const svk_holding *held = &list->held;
    svk_links links = svk_get_links(held, at - held->shift);
    free_value(pass, list->element, at, owner);
    svk_set_links(held, at - held->shift, links);
}

static void free_sequence(svk_pass *pass, const svk_node *list, char *at, value_owner owner) {
    const svk_node *element = list->element;
    bool games_rows = owner != DISCARDED && svk_is_games_own(list);
    bool in_place = list->held.placement == SVK_IN_PLACE;
    size_t count = count_to_free(list, at);
    bool owning = element && (element->holds & SVK_HOLDS_MEMORY);
    for (svk_element_run run = {0}; owning && svk_next_run(list, at, count, &run);) {
        for (size_t i = 0; i < run.count; i++) {
            if (games_rows && list->is_game_table) {
                free_record(pass, element, svk_in_run(list, run, i), owner, element->id);
            } else {
                free_element(pass, list, svk_in_run(list, run, i),
                             in_place || games_rows ? owner : DISCARDED);
            }
        }
    }
    if (!in_place && !games_rows) {
        svk_element_heap room;
        list->held.sequence->clear(svk_heap_for(pass, list, &room), &list->held, at, count);
    }
}

static void free_optional(svk_pass *pass, const svk_node *node, char *at, value_owner owner) {
    char *element = svk_optional_element(node, at);
    if (!element) {
        return;
    }
    free_value(pass, node->element, element,
               node->held.placement == SVK_IN_PLACE ? owner : DISCARDED);
    if (node->held.optional->reset) {
        svk_element_heap room;
        node->held.optional->reset(svk_heap_for(pass, node, &room), &node->held, at);
    }
}

/* For a type that memcpy can move, all zeros is a value that no proxy has loaded. */
static void free_proxied(svk_pass *pass, const svk_node *proxy, char *at, value_owner owner) {
    if (proxy->adapter) {
        svk_clear_adapted(pass, proxy, at);
        return;
    }
    if (proxy->holds & SVK_HOLDS_OBJECTS) {
        if (owner == LIVE_WITH_OBJECTS) {
            svk_reset_object(pass, proxy, at);
        }
        return;
    }
    svk_release_proxied(pass, proxy, at);
    memset(at, 0, proxy->size);
    if (owner == LIVE_WITH_OBJECTS) {
        (void)svk_construct_proxied(pass, proxy, at);
    }
}

static void free_value(svk_pass *pass, const svk_node *node, char *at, value_owner owner) {
    if (!(node->holds & SVK_HOLDS_MEMORY)) {
        return;
    }
    switch (node->kind) {
    case SVK_RECORD:
        free_record(pass, node, at, owner, SVK_NONE);
        break;
    case SVK_SEQUENCE:
    case SVK_BLOB:
        free_sequence(pass, node, at, owner);
        break;
    case SVK_OPTIONAL:
        free_optional(pass, node, at, owner);
        break;
    case SVK_PROXY:
        free_proxied(pass, node, at, owner);
        break;
    case SVK_AREAS:
        svk_areas_free(svk_env_for_areas(pass), at);
        break;
    case SVK_TEXT:
    case SVK_EXTRAS:
        node->held.text->clear(&pass->heap, at);
        break;
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_ENUM:
    case SVK_FLAGS:
    case SVK_REF:
    case SVK_UPGRADE:
        SVK_UNREACHABLE();
    }
}

void svk_discard(svk_pass *pass, const svk_node *node, char *at) {
    free_value(pass, node, at, DISCARDED);
}

void svk_release(svk_pass *pass, const svk_node *node, char *at, bool with_objects) {
    free_value(pass, node, at, with_objects ? LIVE_WITH_OBJECTS : LIVE);
}
