#include "binary/costs.h"

#include "migrate/tree.h"

enum {
    VISIT_COST = 32,      /* Starting on a field's batch, however few its rows. */
    BRIDGING_COST = 32,   /* Setting up a scanner for one value. */
    ALLOCATION_COST = 16, /* A value that is decoded into a block of its own. */
    OPENING_COST = 4096,
    SCHEMA_BYTE_COST = 8,
    MEMORY_BYTES_PER_UNIT = 8,
    LONGEST_USUAL_ID = 128,
    KEY_PUNCTUATION = 4,
    TAG_TESTS_PER_UNIT = 4,
    LONG_LIST = 4 * SVK_ROWS
};

bool svk_spend(svk_decoder *d, uint64_t work) {
    return svk_budget_foresee(d->budget, work, d->pass->result);
}

bool svk_spend_on_opening(svk_decoder *d, uint64_t schema_size) {
    return !d->pass->budget || svk_spend(d, OPENING_COST + schema_size * SCHEMA_BYTE_COST);
}

void svk_spend_on_memory(svk_decoder *d) {
    savekit_result next_opening_says_so = {0};
    uint64_t memory = d->foreign_memory + d->pass->memory;
    (void)svk_budget_foresee(d->budget, memory / MEMORY_BYTES_PER_UNIT, &next_opening_says_so);
}

/* Which names are used is not known from the counts, so each counts as the longest. */
static uint64_t value_cost(const svk_node *node) {
    if (node->names) {
        return 3 + node->names->longest;
    }
    if (svk_is_scalar(node)) {
        return 1 + node->size;
    }
    return node->kind == SVK_RECORD || node->spread ? 3 : ALLOCATION_COST;
}

/* The least that the value takes in a migration tree. An optional is just its element, or null. */
static uint64_t tree_cost(const svk_node *node) {
    if (node->kind == SVK_OPTIONAL || node->kind == SVK_EXTRAS) {
        return 0;
    }
    return node->kind == SVK_RECORD && !node->is_tuple ? SVK_TREE_OBJECT_COST : SVK_TREE_VALUE_COST;
}

bool svk_spend_on_values(svk_decoder *d, const svk_node *node, uint64_t count) {
    d->tree_memory += (int64_t)(count * tree_cost(node));
    return svk_spend(d, count * value_cost(node));
}

bool svk_spend_on_text(svk_decoder *d, const svk_node *to, size_t count, uint64_t size) {
    if (d->spelling) {
        return svk_spend(d, size);
    }
    /* A reference's id is kept until the end of the load, but is no part of the state's memory. */
    uint64_t usual = (uint64_t)count * LONGEST_USUAL_ID;
    if (to->kind != SVK_REF || size <= usual) {
        return true;
    }
    if (size - usual > d->pass->env->limits.memory - d->foreign_memory) {
        svk_over_memory(d->pass);
        return false;
    }
    d->foreign_memory += size - usual;
    return true;
}

bool svk_spend_on_field(svk_decoder *d, const svk_field *saved, const svk_field *wanted,
                        size_t count) {
    if (wanted && saved->when_count <= wanted->when_count) {
        return true;
    }
    return svk_spend(d, VISIT_COST + (uint64_t)count * saved->when_count / TAG_TESTS_PER_UNIT);
}

static uint64_t key_cost(const svk_node *record, const svk_field *field) {
    return record->is_tuple ? 0 : field->key.length + KEY_PUNCTUATION;
}

bool svk_spend_on_keys(svk_decoder *d, const svk_node *record, const svk_field *saved,
                       size_t count) {
    if (!d->spelling) {
        return true;
    }
    if (saved->omit_empty) {
        /* They may all be left out of a tree, so take back what svk_spend_on_values will add. */
        d->tree_memory -= (int64_t)(count * tree_cost(saved->node));
    }
    return svk_spend(d, count * key_cost(record, saved));
}

bool svk_spend_on_bridging(svk_decoder *d, size_t count) {
    return svk_spend(d, (uint64_t)count * BRIDGING_COST);
}

/* The least that spelling one value costs, whatever its lists, optionals and variants hold.
 * `visits` runs down, since a schema can share a struct among very many fields. */
static uint64_t least_spelling_cost(const svk_node *node, size_t *visits) {
    uint64_t cost = value_cost(node);
    if (node->spread) {
        return cost + node->capacity * value_cost(node->element);
    }
    for (size_t i = 0; i < node->field_count && *visits; i++) {
        const svk_field *field = &node->fields[i];
        --*visits;
        if (!field->when_count) {
            cost += key_cost(node, field) + least_spelling_cost(field->node, visits);
        }
    }
    return cost;
}

/* The same for the parts of the value that cannot go straight into `to`. */
static uint64_t least_bridging_cost(svk_decoder *d, const svk_node *from, const svk_node *to) {
    size_t visits = SVK_ROWS;
    if (to && (to->kind == SVK_OPTIONAL || to->kind == SVK_PROXY || to->kind == SVK_REF)) {
        if (to->kind != SVK_REF) {
            return from->kind == SVK_OPTIONAL && to->kind == SVK_OPTIONAL
                       ? 0
                       : least_bridging_cost(d, from, to->element);
        }
        to = svk_saved_as(to);
    }
    if (!to || !svk_is_direct(from, to)) {
        return BRIDGING_COST + least_spelling_cost(from, &visits);
    }
    const svk_match *match = svk_match_made(&d->matches, from, to);
    if (!match || from->kind != SVK_RECORD) {
        return 0;
    }
    if (match->bridged) {
        return least_bridging_cost(d, from, NULL);
    }
    uint64_t cost = 0;
    for (size_t i = 0; i < from->field_count; i++) {
        if (match->targets[i] < SVK_DROPPED && !from->fields[i].when_count) {
            cost +=
                least_bridging_cost(d, from->fields[i].node, to->fields[match->targets[i]].node);
        }
    }
    return cost;
}

bool svk_can_afford_list(svk_decoder *d, const svk_node *from, const svk_node *to, uint64_t count) {
    if (count < LONG_LIST || from == to) {
        return true;
    }
    uint64_t each = least_bridging_cost(d, from, to);
    svk_budget trial = *d->budget;
    return svk_budget_foresee(&trial, each > UINT64_MAX / count ? UINT64_MAX : each * count,
                              d->pass->result);
}
