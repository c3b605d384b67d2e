/* Finding the saved values that make a node one of its case, or a pool's slot one that is in use.
 *
 * A load refuses any others, so a sample needs these. A test is code, and so they are found by
 * experiment: each scalar of a scratch struct is varied in turn, while the others stay as they are.
 */
#include "contract/contract.h"

#include "state/scalars.h"

enum {
    CLAIM_SMALL_NUMBERS = 32, /* Those from 1 up to this are tried. */
    CLAIM_KEPT_NUMBERS = 8
};

typedef struct claim_search {
    const svk_node *slot; /* The adapter of a pool's slot, or NULL for a case. */
    const svk_cases *cases;
    const svk_case *row;
    char *object;
    const char *zeros; /* What its owning pointers lead to, since a test may follow them. */
    bool failed;
} claim_search;

/* A scalar in the scratch struct. */
typedef struct claim_member {
    const svk_node *node, *scalar; /* They differ for a bit-field or a named pointer. */
    char *at;
} claim_member;

typedef enum claim_stage {
    CLAIM_FILL, /* Each member gets a value that a test can look at. */
    CLAIM_SEEK, /* Members are varied until the struct is claimed. */
    CLAIM_LIST  /* Each member that can spoil that has its harmless values listed. */
} claim_stage;

static bool has_adapter(const svk_node *node, svk_adapter_kind kind) {
    return node->adapter && node->adapter->kind == kind;
}

static bool is_claimed(const claim_search *search) {
    const char *object = search->object;
    if (search->slot) {
        const svk_companion *flag = &search->slot->held.count;
        return flag->width ? svk_load_bits(object + flag->at, flag->width) != 0
                           : search->slot->adapter->slot.test(object);
    }
    for (const svk_case *row = search->cases->rows; row <= search->row; row++) {
        if (row->test ? row->test(object)
                      : svk_load_bits(object + row->tag.at, row->tag.width) == row->value) {
            return row == search->row;
        }
    }
    return false;
}

/* ---- One member ---- */

static size_t count_of_candidates(const svk_node *scalar) {
    if (scalar->names) {
        return scalar->names->count;
    }
    return scalar->kind == SVK_BOOL ? 2 : CLAIM_SMALL_NUMBERS + 3;
}

/* False if the member cannot have the nth value, or if that has had its turn. */
static bool nth_candidate(const claim_search *search, const svk_node *scalar, size_t n,
                          svk_scalar *value) {
    if (scalar->names || scalar->kind == SVK_BOOL) {
        value->u = scalar->names ? scalar->names->rows[n].value : !n;
        return true;
    }
    if (n <= CLAIM_SMALL_NUMBERS + 1) { /* From 1 up, and then -1 and 0. */
        value->u = n < CLAIM_SMALL_NUMBERS ? n + 1 : (uint64_t)n - CLAIM_SMALL_NUMBERS - 1;
        return (value->i >= 0 || scalar->kind == SVK_INT) && svk_in_range(scalar, *value);
    }
    uint64_t tag = search->row ? search->row->value & svk_width_mask(scalar->size) : 0;
    value->u = scalar->kind == SVK_INT ? svk_sign_extend(tag, scalar->size) : tag;
    return (value->i < -1 || value->i > CLAIM_SMALL_NUMBERS) && svk_in_range(scalar, *value);
}

static void store_candidate(claim_member member, svk_scalar value) {
    uint64_t span = value.u;
    if (member.node->adapter) {
        svk_bit_field bits = member.node->adapter->bits;
        uint64_t mask = svk_bit_field_mask(bits);
        span = (svk_load_span(member.at, member.node->size) & ~mask) | (span << bits.shift & mask);
    }
    svk_store_span(member.at, member.node->size, span);
}

/* Leaves the member with the first value that will do, or else as it was. */
static void settle_member(const claim_search *search, claim_member member, bool must_claim) {
    uint64_t before = svk_load_span(member.at, member.node->size);
    for (size_t i = 0; i < count_of_candidates(member.scalar); i++) {
        svk_scalar value;
        if (nth_candidate(search, member.scalar, i, &value)) {
            store_candidate(member, value);
            if (!must_claim || is_claimed(search)) {
                return;
            }
        }
    }
    svk_store_span(member.at, member.node->size, before);
}

static json_t *candidate_json(const svk_node *scalar, size_t n, svk_scalar value) {
    if (scalar->names) {
        svk_text name = scalar->names->rows[n].text;
        return json_stringn_nocheck(name.data, name.length);
    }
    char digits[SVK_NUMBER_ROOM];
    char *end = scalar->kind == SVK_BOOL ? svk_write_uint(digits, value.u)
                                         : svk_write_integer(digits, scalar, value);
    return json_stringn_nocheck(digits, (size_t)(end - digits));
}

/* Adds to `claims` the values under which the struct stays claimed, unless that is all of them. */
static void list_member(claim_search *search, claim_member member, const char *key,
                        json_t *claims) {
    uint64_t before = svk_load_span(member.at, member.node->size);
    size_t most = member.scalar->names ? SIZE_MAX : CLAIM_KEPT_NUMBERS;
    size_t count = 0;
    bool matters = false;
    for (size_t i = 0; i < count_of_candidates(member.scalar); i++) {
        svk_scalar value;
        if (!nth_candidate(search, member.scalar, i, &value)) {
            continue;
        }
        store_candidate(member, value);
        if (!is_claimed(search)) {
            matters = true;
        } else if (count++ < most) {
            svk_json_add(&search->failed, claims, key, candidate_json(member.scalar, i, value));
        }
    }
    svk_store_span(member.at, member.node->size, before);
    if (!matters) {
        (void)json_object_del(claims, key);
    }
}

/* ---- A struct ---- */

/* `claims` is NULL but in the last stage. */
static void vary_members(claim_search *search, const svk_node *record, char *at, claim_stage stage,
                         json_t *claims) {
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        const svk_node *node = field->node;
        bool is_wrapped = has_adapter(node, SVK_BIT_FIELD) ||
                          (node->kind == SVK_OPTIONAL && svk_is_nullable_pointer(node));
        claim_member member = {node, is_wrapped ? node->element : node, at + field->offset};
        if (field->when_count) {
            continue;
        }
        if (node->kind == SVK_RECORD) {
            json_t *inner =
                claims ? svk_json_put(&search->failed, claims, field->key.data, json_object())
                       : NULL;
            vary_members(search, node, member.at, stage, inner);
            if (!json_object_size(inner)) {
                (void)json_object_del(claims, field->key.data);
            }
        } else if (is_wrapped && member.scalar->kind == SVK_TEXT) {
            svk_store_pointer(member.at, "");
        } else if (node->kind == SVK_OPTIONAL && node->held.placement != SVK_IN_PLACE &&
                   !node->element->adapter && !svk_is_nullable_pointer(node)) {
            svk_store_pointer(member.at, search->zeros);
        } else if (!svk_is_scalar(member.scalar) || member.scalar->kind == SVK_REAL) {
            continue;
        } else if (stage == CLAIM_FILL || (stage == CLAIM_SEEK && !is_claimed(search))) {
            settle_member(search, member, stage == CLAIM_SEEK);
        } else if (claims && i != record->id) { /* Ids must differ, so they cannot be listed. */
            list_member(search, member, field->key.data, claims);
        }
    }
}

/* As a load sets it. */
static void set_tag_or_flag(const claim_search *search) {
    const svk_companion *member = search->slot ? &search->slot->held.count : &search->row->tag;
    bool is_loaded = search->slot && search->slot->adapter->slot.is_flag_saved;
    if (member->width && !is_loaded) {
        svk_store_bits(search->object + member->at, member->width,
                       search->slot ? 1 : search->row->value);
    }
}

/* The adapter whose `item` is the struct that the field holds as a case or in slots; or NULL. */
static const svk_node *start_claim_search(claim_search *search, const svk_plan *plan,
                                          const svk_node *record, const svk_node *node) {
    if (record->boxing && record->boxing->kind == SVK_CASES) {
        search->cases = &record->boxing->cases;
        for (size_t i = 0; i < search->cases->count; i++) {
            if (search->cases->rows[i].box == node && has_adapter(node, SVK_BOX)) {
                search->row = &search->cases->rows[i];
                return node;
            }
        }
    }
    /* The count ends the look through a list that holds itself. */
    for (size_t i = 0; node && node->kind != SVK_REF && i < svk_plan_size(plan); i++) {
        if (has_adapter(node, SVK_POOL_SLOT)) {
            search->slot = node;
            return node;
        }
        node = node->element;
    }
    return NULL;
}

static size_t largest_size(const svk_plan *plan) {
    size_t size = 1;
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_holding *held = &svk_plan_node(plan, i)->held;
        size = held->placement == SVK_IN_PLACE ? size : svk_max(size, held->stride);
    }
    return size;
}

bool svk_find_claims(const svk_plan *plan, const svk_node *record, const svk_field *field,
                     json_t *claims) {
    claim_search search = {0};
    const svk_node *holder = start_claim_search(&search, plan, record, field->node);
    if (!holder) {
        return true;
    }
    const svk_node *claimed = search.slot ? holder->adapter->item : holder->element;
    search.object = svk_allocate_zeroed(plan->env, 1, claimed->size);
    char *zeros = svk_allocate_zeroed(plan->env, 1, largest_size(plan));
    search.zeros = zeros;
    if (!search.object || !zeros) {
        svk_free(plan->env, search.object);
        svk_free(plan->env, zeros);
        return false;
    }
    vary_members(&search, claimed, search.object, CLAIM_FILL, NULL);
    set_tag_or_flag(&search);
    vary_members(&search, claimed, search.object, CLAIM_SEEK, NULL);
    if (is_claimed(&search)) {
        vary_members(&search, claimed, search.object, CLAIM_LIST, claims);
    }
    svk_free(plan->env, search.object);
    svk_free(plan->env, zeros);
    return !search.failed;
}
