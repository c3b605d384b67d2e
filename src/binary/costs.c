#include "binary/costs.h"

#include "binary/forecast.h"

enum { OPENING_COST = 4096, SCHEMA_BYTE_COST = 8, LONGEST_USUAL_ID = 128 };

bool svk_spend(svk_decoder *d, uint64_t work) {
    return svk_budget_spend(d->budget, work, d->pass->result);
}

bool svk_spend_on_opening(svk_decoder *d, uint64_t schema_size) {
    return !d->pass->budget || svk_spend(d, OPENING_COST + schema_size * SCHEMA_BYTE_COST);
}

void svk_spend_on_memory(svk_decoder *d) {
    savekit_result next_opening_says_so = {0};
    uint64_t memory = d->foreign_memory + d->pass->memory;
    (void)svk_budget_spend(d->budget, memory / SVK_MEMORY_BYTES_PER_UNIT, &next_opening_says_so);
}

bool svk_give_back_memory(svk_decoder *d, const svk_node *to, uint64_t before) {
    /* The ids of references outlast the batch. Without a budget, nothing else would bound them. */
    if ((to->holds & SVK_HOLDS_REFS) && d->budget->allowed == UINT64_MAX) {
        return true;
    }
    uint64_t freed = d->foreign_memory - before;
    d->foreign_memory = before;
    return svk_spend(d, freed / SVK_MEMORY_BYTES_PER_UNIT);
}

uint64_t svk_field_cost(const svk_field *saved, const svk_field *wanted, size_t count) {
    if (wanted && wanted != saved && saved->when_count <= wanted->when_count) {
        return 0;
    }
    return SVK_VISIT_COST + (uint64_t)count * saved->when_count;
}

bool svk_charge_long_ids(svk_decoder *d, size_t count, uint64_t size) {
    uint64_t usual = (uint64_t)count * LONGEST_USUAL_ID;
    if (size <= usual) {
        return true;
    }
    if (size - usual > d->pass->env->limits.memory - d->foreign_memory) {
        svk_over_memory(d->pass);
        return false;
    }
    d->foreign_memory += size - usual;
    return true;
}

bool svk_look_ahead(svk_decoder *d) {
    const svk_source *file = d->unforeseen;
    d->unforeseen = NULL;
    d->trusted_cost = UINT64_MAX;
    if (!file || svk_forecast(d->pass, file, SVK_FOR_STATE, d->budget, d->pass->result)) {
        return true;
    }
    /* The fault need not lie where the load has got to. */
    d->refused_path = svk_arena_text(d->pass->env, &d->matches.arena, d->pass->result->path,
                                     strlen(d->pass->result->path));
    return svk_in_row(d->pass, 0);
}
