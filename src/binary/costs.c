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
    TAG_TESTS_PER_UNIT = 4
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

bool svk_give_back_memory(svk_decoder *d, const svk_node *to, uint64_t before) {
    /* The ids of references outlast the batch. Without a budget, nothing else would bound them. */
    if ((to->holds & SVK_HOLDS_REFS) && d->budget->allowed == UINT64_MAX) {
        return true;
    }
    uint64_t freed = d->foreign_memory - before;
    d->foreign_memory = before;
    return svk_spend(d, freed / MEMORY_BYTES_PER_UNIT);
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

void svk_discount_entries(svk_decoder *d, const svk_node *list, uint64_t count) {
    if (d->spelling && list->is_map && list->element->is_tuple) {
        d->tree_memory -= (int64_t)(count * tree_cost(list->element));
    }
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

static uint64_t least_whole_cost(const svk_node *from) {
    size_t visits = SVK_ROWS;
    return BRIDGING_COST + least_spelling_cost(from, &visits);
}

static uint64_t least_bridging_cost(svk_decoder *d, const svk_node *from, const svk_node *to);

static uint64_t least_fields_cost(svk_decoder *d, const svk_node *from, const svk_match *match) {
    uint64_t cost = 0;
    for (size_t i = 0; i < from->field_count; i++) {
        size_t target = match->targets[i];
        if (target < SVK_DROPPED && !from->fields[i].when_count) {
            cost += least_bridging_cost(d, from->fields[i].node, match->to->fields[target].node);
        }
    }
    return cost;
}

/* The least that bridging costs for the parts of one value that cannot go straight into `to`. It
 * takes the turns that svk_decode does. Without memory it fails in the pass's result. */
static uint64_t least_bridging_cost(svk_decoder *d, const svk_node *from, const svk_node *to) {
    to = svk_saved_as(to);
    if (to->kind == SVK_OPTIONAL) {
        return from->kind == SVK_OPTIONAL ? 0 : least_bridging_cost(d, from, to->element);
    }
    if (!svk_is_direct(from, to)) {
        return least_whole_cost(from);
    }
    if (from->spread) {
        return to->spread ? from->capacity * least_bridging_cost(d, from->element, to->element)
                          : least_whole_cost(from);
    }
    if (from->kind != SVK_RECORD) {
        return 0;
    }
    const svk_match *match = svk_match_nodes(d->pass, &d->matches, &d->file, from, to, false);
    if (!match) {
        return 0;
    }
    return match->bridged ? least_whole_cost(from) : least_fields_cost(d, from, match);
}

bool svk_can_afford_list(svk_decoder *d, const svk_node *from, const svk_node *to,
                         const svk_match *match, uint64_t count) {
    /* A single batch is paid for before any of it is spelled. */
    if (count <= SVK_ROWS || from == to) {
        return true;
    }
    uint64_t each = 0;
    if (!to) {
        each = least_whole_cost(from);
    } else {
        each = match ? least_fields_cost(d, from, match) : least_bridging_cost(d, from, to);
    }
    if (d->pass->result->status == SAVEKIT_NO_MEMORY) {
        return false;
    }
    svk_budget trial = *d->budget;
    uint64_t work = each > UINT64_MAX / count ? UINT64_MAX : each * count;
    return svk_budget_foresee(&trial, work, d->pass->result);
}

bool svk_can_hold_texts(svk_decoder *d, const svk_node *from, const svk_node *to, uint64_t count) {
    svk_pass *pass = d->pass;
    const svk_node *text = to->storage == SVK_NULLABLE ? to->element : to;
    bool each_takes_a_block = from->kind == SVK_TEXT && text->kind == SVK_TEXT && !text->capacity;
    uint64_t left = pass->env->limits.memory - pass->memory;
    if (each_takes_a_block && count > left / (sizeof "" + SVK_BLOCK_OVERHEAD)) {
        svk_over_memory(pass);
        return false;
    }
    return true;
}
