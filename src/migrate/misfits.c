#include "migrate/misfits.h"

#include "migrate/sharers.h"
#include "state/adapters.h"
#include "state/defaults.h"
#include "state/get.h"
#include "state/objects.h"
#include "state/proxies.h"
#include "state/put.h"
#include "state/release.h"

/* A misfit, or a struct or an array that has some within it. */
struct svk_misfit {
    svk_misfit *next;
    const svk_misfit *outer; /* NULL for a member of the new struct itself. */

    const svk_node *owner; /* The record or the array that it is in... */
    char *owner_at;
    size_t position; /* ...and which field or element of that it is. */
    const svk_node *node;
    char *at;

    /* As it was before the step. */
    const char *start_bytes;
    uint64_t start_count;
    svk_extent start_extent; /* For a sharer. */
    bool has_start_value;    /* In a probe, for what lies behind its pointers. */
    svk_value start_value;

    bool changed;
};

/* Its bytes have other members' bits too. */
static bool is_bit_field_node(const svk_node *node) {
    return node->adapter && node->adapter->kind == SVK_BIT_FIELD;
}

/* ---- Trying what may not fit ---- */

/* Clears a failure that is only the value's fault, and says whether it was one. */
static bool excuse_bad_value(svk_pass *pass, size_t depth) {
    savekit_result *result = pass->result;
    if (result->status != SAVEKIT_INVALID && result->status != SAVEKIT_DAMAGED) {
        return false;
    }
    result->status = SAVEKIT_INVALID;
    pass->depth = depth;
    pass->unknown_key = false;
    return svk_excuse_invalid(result);
}

static void empty_member(svk_pass *pass, const svk_node *node, char *at) {
    svk_discard(pass, node, at);
    svk_zero_saved_bytes(node, at);
}

bool svk_try_carry(svk_pass *pass, svk_old_value old, const svk_node *node, char *at, bool *fits) {
    svk_arena arena = {0};
    svk_value value;
    size_t depth = pass->depth;
    *fits = svk_get_value(pass, old.node, old.at, &arena, &value) &&
            svk_put_value(pass, node, at, &value);
    svk_arena_free(pass->env, &arena);
    if (*fits) {
        return true;
    }
    if (!excuse_bad_value(pass, depth)) {
        return false;
    }
    empty_member(pass, node, at);
    return true;
}

/* ---- Changing a default for a probe. The step may read it, so it stays a sound value. ---- */

static bool vary_value(svk_pass *pass, const svk_node *node, char *at);

static void vary_scalar(const svk_node *node, char *at) {
    uint64_t bits = svk_load_bits(at, node->size);
    for (size_t i = 0; node->names && i < node->names->count; i++) {
        if (node->names->rows[i].value != bits) {
            svk_store_bits(at, node->size, node->names->rows[i].value);
            return;
        }
    }
    if (!node->names || !node->names->are_pointers) {
        svk_store_bits(at, node->size, bits ^ 1);
    }
}

static bool vary_text(svk_pass *pass, const svk_node *node, char *at) {
    bool was_empty = svk_text_at(node, at).length == 0;
    empty_member(pass, node, at);
    return svk_put_clean_text(pass, node, at, svk_text_of(was_empty ? "?" : ""));
}

static bool vary_blob(svk_pass *pass, const svk_node *node, char *at) {
    size_t size = node->length ? node->length : 1;
    empty_member(pass, node, at);
    char *bytes = svk_put_blob(pass, node, at, size);
    if (!bytes) {
        return false;
    }
    memset(bytes, 1, size);
    return true;
}

static bool vary_reference(svk_pass *pass, const svk_node *node, char *at) {
    if (svk_saved_as(node)->kind == SVK_TEXT) {
        return svk_put_clean_text(pass, node, at, svk_text_of("?"));
    }
    return svk_put_id_room(pass, node, at) != NULL;
}

/* Whether a record has sharers, and all their counts are zero. */
static bool has_only_empty_sharers(const svk_node *record, const char *at) {
    bool has_any = false;
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (!svk_is_sharer(field->node) || !svk_exists_under(field, svk_tag_of(record, at))) {
            continue;
        }
        svk_extent extent = svk_extent_of(field->node, at + field->offset);
        if (extent.counts[0] || extent.counts[1]) {
            return false;
        }
        has_any = true;
    }
    return has_any;
}

static bool give_sharer_one_element(svk_pass *pass, const svk_node *node, char *at) {
    svk_set_extent(node, at, (svk_extent){{1, 1}});
    return svk_put_default(pass, node, at);
}

/* The tag stays, since the fields that have been filled depend on it. */
static bool vary_record(svk_pass *pass, const svk_node *record, char *at) {
    bool sharers_grow = has_only_empty_sharers(record, at);
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (i == record->tag || !svk_exists_under(field, svk_tag_of(record, at))) {
            continue;
        }
        char *member = svk_field_at(record, field, at);
        bool varied = sharers_grow && svk_is_sharer(field->node)
                          ? give_sharer_one_element(pass, field->node, member)
                          : vary_value(pass, field->node, member);
        if (!varied) {
            return false;
        }
    }
    return true;
}

static bool vary_part(svk_pass *pass, const svk_node *part, char *at, void *context) {
    (void)context;
    return vary_value(pass, part, at);
}

/* Its counts stay, since other members have them too. */
static bool vary_sharer(svk_pass *pass, const svk_node *node, char *at) {
    if (node->adapter->item) {
        return svk_visit_adapted(pass, node, at, vary_part, NULL);
    }
    svk_extent extent = svk_extent_of(node, at);
    char *bytes = node->adapter->inline_count ? at : svk_load_pointer(at);
    bool is_grid = svk_sharer_rank(node) == 2;
    for (size_t row = 0; bytes && row < (is_grid ? extent.counts[0] : 1); row++) {
        size_t size = (size_t)extent.counts[is_grid];
        if (size) {
            memset(is_grid ? svk_load_pointer(bytes + row * sizeof(char *)) : bytes, 1, size);
        }
    }
    return true;
}

/* An empty list gets one element. */
static bool vary_sequence(svk_pass *pass, const svk_node *list, char *at) {
    size_t count = 0;
    svk_element_run run = {0};
    if (!svk_peek_count(pass, list, at, &count)) {
        return false;
    }
    if (count == 0) {
        return svk_add_run(pass, list, at, 1, 1, &run) &&
               svk_put_default(pass, list->element, svk_in_run(list, run, 0));
    }
    for (size_t i = 0; i < count; i++) {
        if (!vary_value(pass, list->element, svk_element_at(list, at, i))) {
            return false;
        }
    }
    return true;
}

/* One that is present stays so, since the step may write through its pointer. */
static bool vary_optional(svk_pass *pass, const svk_node *node, char *at) {
    char *element = svk_optional_element(node, at);
    if (element) {
        return vary_value(pass, node->element, element);
    }
    element = svk_put_optional(pass, node, at);
    if (!element || !svk_put_default(pass, node->element, element)) {
        return false;
    }
    /* The default of a reference or a named pointer is still NULL. That of a box is not, and its
     * struct may have such a pointer again, so going into it might never end. */
    return !svk_is_nullable_pointer(node) || node->element->adapter ||
           vary_value(pass, node->element, element);
}

static bool vary_proxied(svk_pass *pass, const svk_node *proxy, char *at) {
    if (is_bit_field_node(proxy) && !proxy->element->names) {
        /* This is done in place, since a signed field of one bit has no room for a 1. */
        uint64_t lowest = UINT64_C(1) << proxy->adapter->bits.shift;
        svk_store_span(at, proxy->size, svk_load_span(at, proxy->size) ^ lowest);
        return true;
    }
    svk_stand_ins stand_ins;
    empty_member(pass, proxy, at);
    if (!svk_begin_stand_ins(pass, proxy, 1, &stand_ins)) {
        return false;
    }
    char *stand_in = svk_stand_in(&stand_ins, 0);
    bool varied = svk_put_default(pass, proxy->element, stand_in) &&
                  vary_value(pass, proxy->element, stand_in) &&
                  svk_proxy_load(pass, &stand_ins, 0, at);
    svk_end_stand_ins(pass, &stand_ins, true);
    return varied;
}

static bool vary_value(svk_pass *pass, const svk_node *node, char *at) {
    switch (node->kind) {
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_ENUM:
    case SVK_FLAGS:
        vary_scalar(node, at);
        break;
    case SVK_TEXT:
        /* Kept text is not the step's to write. */
        return node->held.text == &svk_kept_text_holder || vary_text(pass, node, at);
    case SVK_BLOB:
        return vary_blob(pass, node, at);
    case SVK_REF:
        return vary_reference(pass, node, at);
    case SVK_RECORD:
        return vary_record(pass, node, at);
    case SVK_SEQUENCE:
        return vary_sequence(pass, node, at);
    case SVK_OPTIONAL:
        return vary_optional(pass, node, at);
    case SVK_PROXY:
        return svk_is_sharer(node) ? vary_sharer(pass, node, at) : vary_proxied(pass, node, at);
    case SVK_AREAS:
    case SVK_EXTRAS:
    case SVK_UPGRADE:
        break;
    }
    return true;
}

/* ---- Before the step ---- */

static bool is_in_record(const svk_misfit *misfit) {
    return misfit->owner->kind == SVK_RECORD;
}

/* A list's count or an optional's flag, which lies outside the member's own bytes; or 0. A
 * sharer's count may have been set for the sake of another list, so it says nothing of this one. */
static uint64_t count_beside(const svk_misfit *misfit) {
    svk_companion count = misfit->node->held.count;
    if (!count.width || misfit->node->kind == SVK_RECORD || svk_is_sharer(misfit->node)) {
        return 0;
    }
    return svk_load_bits(misfit->at + count.at, count.width);
}

static bool is_plain_zero(const svk_node *node, const char *at) {
    return svk_is_scalar(node) && node->kind != SVK_ENUM && !svk_load_bits(at, node->size);
}

/* Whether the default says all that the old value did. */
static bool loses_nothing(svk_old_value old, const svk_misfit *misfit) {
    svk_kind kind = old.node->kind;
    if (svk_is_sharer(old.node)) {
        return svk_extent_of(old.node, old.at).counts[0] == 0;
    }
    if (kind == SVK_OPTIONAL || kind == SVK_TEXT || (kind == SVK_SEQUENCE && !old.node->length)) {
        return svk_is_empty(old.node, old.at);
    }
    return is_plain_zero(old.node, old.at) && is_plain_zero(misfit->node, misfit->at);
}

static bool put_misfit_default(svk_pass *pass, const svk_misfit *misfit) {
    if (is_in_record(misfit)) {
        return svk_fill_field(pass, misfit->owner, misfit->position, misfit->owner_at);
    }
    return svk_put_default(pass, misfit->node, misfit->at);
}

/* If no other value can be made, the probe sees no change, and so errs towards refusing. */
static bool ready_for_probe(svk_pass *pass, svk_misfit *misfit, svk_arena *arena) {
    size_t depth = pass->depth;
    if (!vary_value(pass, misfit->node, misfit->at) && !excuse_bad_value(pass, depth)) {
        return false;
    }
    misfit->has_start_value =
        svk_get_value(pass, misfit->node, misfit->at, arena, &misfit->start_value);
    return misfit->has_start_value || excuse_bad_value(pass, depth);
}

static bool watch_misfit(svk_pass *pass, svk_misfits *misfits, svk_misfit *misfit) {
    if (misfits->probe_arena && !ready_for_probe(pass, misfit, misfits->probe_arena)) {
        return false;
    }
    char *bytes = svk_arena_bytes(pass->env, &pass->scratch, misfit->node->size);
    if (!bytes) {
        return svk_no_memory(pass->result);
    }
    misfit->start_bytes = memcpy(bytes, misfit->at, misfit->node->size);
    misfit->start_count = count_beside(misfit);
    if (svk_is_sharer(misfit->node)) {
        misfit->start_extent = svk_extent_of(misfit->node, misfit->at);
    }
    if (misfits->last) {
        misfits->last->next = misfit;
    } else {
        misfits->first = misfit;
    }
    misfits->last = misfit;
    return true;
}

/* Whether each part of the old value has its own place in the new one. */
static bool has_matching_parts(const svk_node *old, const svk_node *now) {
    if (old->kind == SVK_SEQUENCE && now->kind == SVK_SEQUENCE) {
        return old->length && old->length <= now->length && now->held.placement == SVK_IN_PLACE;
    }
    if (old->kind != SVK_RECORD || now->kind != SVK_RECORD || old->is_tuple != now->is_tuple) {
        return false;
    }
    if (old->is_tuple) {
        return old->field_count <= now->field_count;
    }
    return old->extras == SVK_NONE && now->extras == SVK_NONE;
}

/* The part of the old value that belongs at this position of the new one. Its node may be NULL. */
static svk_old_value matching_part(const svk_env *env, svk_old_value old, const svk_node *now,
                                   size_t position) {
    const svk_node *node = old.node;
    if (node->kind == SVK_SEQUENCE && position < node->length) {
        return (svk_old_value){node->element, svk_element_at(node, old.at, position)};
    }
    for (size_t i = 0; i < node->field_count; i++) {
        const svk_field *field = &node->fields[i];
        size_t match = node->is_tuple ? i : svk_field_with_key(env, now, field->key);
        while (match != SVK_NONE && match != position) {
            match = node->is_tuple ? SVK_NONE : now->fields[match].same_key;
        }
        if (match == position && svk_exists_under(field, svk_tag_of(node, old.at))) {
            return (svk_old_value){field->node, svk_field_at(node, field, old.at)};
        }
    }
    return (svk_old_value){NULL, NULL};
}

/* Sets `node` and `at` from the members before them. */
static bool locate_misfit(svk_pass *pass, svk_misfit *misfit) {
    const svk_node *owner = misfit->owner;
    if (is_in_record(misfit)) {
        misfit->node = owner->fields[misfit->position].node;
        misfit->at =
            svk_place_field(pass, owner, &owner->fields[misfit->position], misfit->owner_at);
    } else {
        misfit->node = owner->element;
        misfit->at = svk_element_at(owner, misfit->owner_at, misfit->position);
    }
    return misfit->at != NULL;
}

/* ---- Sharers ---- */

bool svk_put_off_sharer(svk_pass *pass, svk_waiting_sharer **list, svk_waiting_sharer sharer) {
    while (*list) {
        list = &(*list)->next;
    }
    *list = svk_arena_take(pass->env, &pass->scratch, 1, sizeof **list);
    if (!*list) {
        return svk_no_memory(pass->result);
    }
    **list = sharer;
    return true;
}

/* Whether a sharer that has been carried over relies on this count of the one at `place`. */
static bool is_count_taken(const svk_waiting_sharer *list, const svk_misfit *place, size_t which) {
    const char *count = place->at + svk_sharer_count(place->node, which).at;
    for (; list; list = list->next) {
        const svk_field *field = &place->owner->fields[list->field];
        const char *at = place->owner_at + field->offset;
        for (size_t i = 0; list->is_carried && i < svk_sharer_rank(field->node); i++) {
            /* A grid with no rows has any width. */
            bool relies = i == 0 || svk_extent_of(field->node, at).counts[0] != 0;
            if (relies && at + svk_sharer_count(field->node, i).at == count) {
                return true;
            }
        }
    }
    return false;
}

static bool keeps_taken_counts(const svk_waiting_sharer *list, const svk_misfit *place,
                               svk_extent before) {
    svk_extent after = svk_extent_of(place->node, place->at);
    for (size_t i = 0; i < svk_sharer_rank(place->node); i++) {
        if (after.counts[i] != before.counts[i] && is_count_taken(list, place, i)) {
            return false;
        }
    }
    return true;
}

/* Undoes an attempt to fill a sharer, which must then be filled before anything reads it. */
static void take_back_sharer(svk_pass *pass, const svk_misfit *place, svk_extent before) {
    empty_member(pass, place->node, place->at);
    svk_set_extent(place->node, place->at, before);
    svk_forget_sharers(pass, place->node, place->at);
}

static bool try_sharer(svk_pass *pass, const svk_waiting_sharer *list, svk_waiting_sharer *sharer,
                       const svk_misfit *place) {
    svk_extent before = svk_extent_of(place->node, place->at);
    bool fits = false;
    svk_forget_sharers(pass, place->node, place->at);
    if (sharer->may_fit && !svk_try_carry(pass, sharer->old, place->node, place->at, &fits)) {
        return false;
    }
    sharer->is_carried = fits && keeps_taken_counts(list, place, before);
    if (!sharer->is_carried) {
        take_back_sharer(pass, place, before);
    }
    svk_forget_sharers(pass, place->node, place->at);
    return true;
}

static bool is_misfit_sharer(const svk_waiting_sharer *sharer, const svk_misfit *place) {
    return sharer->old.node && !sharer->is_carried && !loses_nothing(sharer->old, place);
}

/* A probe needs an element to vary. A table's row has the new game's instead. */
static void make_room_for_probe(const svk_waiting_sharer *list, const svk_misfit *place) {
    svk_extent extent = svk_extent_of(place->node, place->at);
    for (size_t i = 0; !place->owner->is_table_row && i < svk_sharer_rank(place->node); i++) {
        extent.counts[i] = is_count_taken(list, place, i) ? extent.counts[i] : 1;
    }
    svk_set_extent(place->node, place->at, extent);
}

/* In a table's row the default is the new game's list, which serves only if its counts agree. */
static bool default_sharer(svk_pass *pass, const svk_waiting_sharer *list,
                           const svk_misfit *place) {
    svk_extent before = svk_extent_of(place->node, place->at);
    size_t depth = pass->depth;
    bool filled = put_misfit_default(pass, place);
    if (!filled && !excuse_bad_value(pass, depth)) {
        return false;
    }
    if (!filled || !keeps_taken_counts(list, place, before)) {
        take_back_sharer(pass, place, before);
        if (!svk_put_default(pass, place->node, place->at)) {
            return svk_in_field(pass, &place->owner->fields[place->position]);
        }
    }
    svk_forget_sharers(pass, place->node, place->at);
    return true;
}

static svk_misfit place_of_sharer(const svk_misfit *within, const svk_waiting_sharer *sharer) {
    const svk_field *field = &within->owner->fields[sharer->field];
    svk_misfit place = *within;
    place.position = sharer->field;
    place.node = field->node;
    place.at = within->owner_at + field->offset;
    return place;
}

static svk_misfit *copy_misfit(svk_pass *pass, const svk_misfit *place) {
    svk_misfit *misfit = svk_arena_take(pass->env, &pass->scratch, 1, sizeof *misfit);
    if (!misfit) {
        (void)svk_no_memory(pass->result);
        return NULL;
    }
    *misfit = *place;
    return misfit;
}

/* `within` says which record they are in, and where that is. */
static bool fill_sharers(svk_pass *pass, svk_misfits *misfits, svk_waiting_sharer *list,
                         const svk_misfit *within) {
    for (svk_waiting_sharer *sharer = list; sharer; sharer = sharer->next) {
        svk_misfit place = place_of_sharer(within, sharer);
        if (!try_sharer(pass, list, sharer, &place)) {
            return svk_in_field(pass, &within->owner->fields[sharer->field]);
        }
    }
    for (const svk_waiting_sharer *sharer = list; sharer; sharer = sharer->next) {
        svk_misfit place = place_of_sharer(within, sharer);
        if (misfits->probe_arena && is_misfit_sharer(sharer, &place)) {
            make_room_for_probe(list, &place);
        }
    }
    for (const svk_waiting_sharer *sharer = list; sharer; sharer = sharer->next) {
        svk_misfit place = place_of_sharer(within, sharer);
        if (!sharer->is_carried && !default_sharer(pass, list, &place)) {
            return false;
        }
        if (is_misfit_sharer(sharer, &place)) {
            svk_misfit *misfit = copy_misfit(pass, &place);
            if (!misfit || !watch_misfit(pass, misfits, misfit)) {
                return false;
            }
        }
    }
    return true;
}

bool svk_carry_sharers(svk_pass *pass, svk_misfits *misfits, svk_waiting_sharer *list,
                       const svk_node *record, char *now) {
    svk_misfit within = {.owner = record};
    within.owner_at = now;
    return fill_sharers(pass, misfits, list, &within);
}

/* ---- Any other member ---- */

static bool fill_misfit(svk_pass *pass, svk_misfits *misfits, svk_old_value old,
                        const svk_misfit *place);

static bool carry_part(svk_pass *pass, svk_misfits *misfits, svk_old_value old_whole,
                       const svk_misfit *whole, size_t position, svk_waiting_sharer **sharers) {
    const svk_node *owner = whole->node;
    svk_misfit part = {.outer = whole, .owner = owner, .owner_at = whole->at, .position = position};
    if (is_in_record(&part) &&
        !svk_exists_under(&owner->fields[position], svk_tag_of(owner, whole->at))) {
        return true;
    }
    if (!locate_misfit(pass, &part)) {
        return false;
    }
    svk_old_value old = matching_part(pass->env, old_whole, owner, position);
    if (svk_is_sharer(part.node)) {
        svk_waiting_sharer sharer = {.field = position, .old = old, .may_fit = old.node != NULL};
        return svk_put_off_sharer(pass, sharers, sharer);
    }
    if (!old.node) {
        return put_misfit_default(pass, &part);
    }
    bool fits = false;
    if (!svk_try_carry(pass, old, part.node, part.at, &fits)) {
        return false;
    }
    return fits || fill_misfit(pass, misfits, old, &part);
}

static bool fill_misfit(svk_pass *pass, svk_misfits *misfits, svk_old_value old,
                        const svk_misfit *place) {
    svk_misfit *misfit = copy_misfit(pass, place);
    if (!misfit) {
        return false;
    }
    const svk_node *node = misfit->node;
    if (!has_matching_parts(old.node, node)) {
        if (!put_misfit_default(pass, misfit)) {
            return false;
        }
        return loses_nothing(old, misfit) || watch_misfit(pass, misfits, misfit);
    }
    size_t count = node->kind == SVK_RECORD ? node->field_count : node->length;
    svk_waiting_sharer *sharers = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!carry_part(pass, misfits, old, misfit, i, &sharers)) {
            return false;
        }
    }
    svk_misfit within = {.outer = misfit, .owner = node, .owner_at = misfit->at};
    return fill_sharers(pass, misfits, sharers, &within);
}

bool svk_start_misfit(svk_pass *pass, svk_misfits *misfits, svk_old_value old,
                      const svk_node *record, size_t field, char *now) {
    svk_misfit member = {.owner = record, .position = field};
    member.owner_at = now;
    return locate_misfit(pass, &member) && fill_misfit(pass, misfits, old, &member);
}

/* ---- After the step ---- */

/* The step may have chosen another variant, which has no such member. */
static bool misfit_exists(const svk_misfit *misfit) {
    if (misfit->outer && !misfit_exists(misfit->outer)) {
        return false;
    }
    return !is_in_record(misfit) || svk_exists_under(&misfit->owner->fields[misfit->position],
                                                     svk_tag_of(misfit->owner, misfit->owner_at));
}

static bool covers_elements(const svk_node *sharer, svk_extent extent) {
    return extent.counts[0] && extent.counts[svk_sharer_rank(sharer) - 1];
}

static bool has_other_bytes(const svk_misfit *misfit) {
    const svk_node *node = misfit->node;
    if (!misfit_exists(misfit)) {
        return true;
    }
    if (svk_is_sharer(node) && covers_elements(node, misfit->start_extent) &&
        !covers_elements(node, svk_extent_of(node, misfit->at))) {
        return true; /* The step has emptied it, so nothing is left to convert. */
    }
    if (is_bit_field_node(node)) {
        uint64_t changes =
            svk_load_span(misfit->at, node->size) ^ svk_load_span(misfit->start_bytes, node->size);
        return (changes & svk_bit_field_mask(node->adapter->bits)) != 0;
    }
    return count_beside(misfit) != misfit->start_count ||
           memcmp(misfit->at, misfit->start_bytes, node->size) != 0;
}

bool svk_all_misfits_changed(svk_misfits *misfits) {
    bool all = true;
    for (svk_misfit *misfit = misfits->first; misfit; misfit = misfit->next) {
        misfit->changed = has_other_bytes(misfit);
        all = all && misfit->changed;
    }
    return all;
}

static bool is_same_value(const svk_value *a, const svk_value *b) {
    if (a->kind != b->kind) {
        return false;
    }
    switch (a->kind) {
    case SVK_VALUE_NULL:
        return true;
    case SVK_VALUE_BOOL:
    case SVK_VALUE_REAL:
        return a->bits == b->bits;
    case SVK_VALUE_WHOLE:
        return a->bits == b->bits && a->negative == b->negative;
    case SVK_VALUE_NUMERAL:
    case SVK_VALUE_TEXT:
    case SVK_VALUE_BYTES:
        return svk_text_equal(svk_value_text(a), svk_value_text(b));
    case SVK_VALUE_LIST:
    case SVK_VALUE_OBJECT:
        break;
    }
    size_t items = a->kind == SVK_VALUE_OBJECT ? 2 * a->count : a->count;
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < items; i++) {
        same = is_same_value(&a->items[i], &b->items[i]);
    }
    return same;
}

/* Compares a sharer's values as far as both go, in each of its dimensions. */
static bool starts_alike(const svk_value *a, const svk_value *b, size_t rank) {
    if (rank == 0 || a->kind != b->kind) {
        return is_same_value(a, b);
    }
    size_t count = a->count < b->count ? a->count : b->count;
    if (a->kind == SVK_VALUE_BYTES) {
        return count == 0 || memcmp(a->data, b->data, count) == 0;
    }
    if (a->kind != SVK_VALUE_LIST) {
        return is_same_value(a, b);
    }
    for (size_t i = 0; i < count; i++) {
        if (!starts_alike(&a->items[i], &b->items[i], rank - 1)) {
            return false;
        }
    }
    return true;
}

/* A step that has raised a sharer's count need not have made room in this one. */
static bool get_probed_value(svk_pass *pass, const svk_misfit *probed, svk_arena *arena,
                             svk_value *value) {
    const svk_node *node = probed->node;
    if (!svk_is_sharer(node)) {
        return svk_get_value(pass, node, probed->at, arena, value);
    }
    svk_extent stated = svk_extent_of(node, probed->at);
    svk_extent safe = probed->start_extent;
    for (size_t i = 0; i < svk_sharer_rank(node); i++) {
        safe.counts[i] = stated.counts[i] < safe.counts[i] ? stated.counts[i] : safe.counts[i];
    }
    svk_set_extent(node, probed->at, safe);
    bool got = svk_get_value(pass, node, probed->at, arena, value);
    svk_set_extent(node, probed->at, stated);
    return got;
}

static bool see_if_probe_changed(svk_pass *pass, const svk_misfit *probed, svk_arena *arena,
                                 bool *changed) {
    size_t depth = pass->depth;
    svk_value value;
    *changed = has_other_bytes(probed);
    if (*changed || !probed->has_start_value) {
        return true;
    }
    if (!get_probed_value(pass, probed, arena, &value)) {
        *changed = true; /* It was sound before the step. */
        return excuse_bad_value(pass, depth);
    }
    size_t rank = svk_is_sharer(probed->node) ? svk_sharer_rank(probed->node) : 0;
    *changed = !starts_alike(&value, &probed->start_value, rank);
    return true;
}

static bool is_same_member(const svk_misfit *a, const svk_misfit *b) {
    while (a && b && a->position == b->position) {
        a = a->outer;
        b = b->outer;
    }
    return !a && !b;
}

static bool refuse_misfit(svk_pass *pass, const svk_step *step, const svk_misfit *misfit) {
    (void)svk_invalid(pass,
                      "its old value does not fit the new member, so the typed step from version "
                      "%d must convert it",
                      step->from);
    for (; misfit; misfit = misfit->outer) {
        if (is_in_record(misfit)) {
            (void)svk_in_field(pass, &misfit->owner->fields[misfit->position]);
        } else {
            svk_prepend_index(pass->result, misfit->position);
        }
    }
    return false;
}

/* The two lists are in the same order, but a misfit that is a tag can make them differ. */
bool svk_check_misfits(svk_pass *pass, const svk_step *step, const svk_misfits *misfits,
                       const svk_misfits *probed) {
    const svk_misfit *twin = probed->first;
    for (const svk_misfit *misfit = misfits->first; misfit; misfit = misfit->next) {
        if (misfit->changed) {
            continue;
        }
        while (twin && !is_same_member(twin, misfit)) {
            twin = twin->next;
        }
        bool changed = false;
        if (twin && !see_if_probe_changed(pass, twin, probed->probe_arena, &changed)) {
            return false;
        }
        if (!changed) {
            return refuse_misfit(pass, step, misfit);
        }
    }
    return true;
}
