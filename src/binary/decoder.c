#include "binary/decoder.h"

#include "binary/schema.h"

bool svk_decoder_open(svk_decoder *d, svk_pass *pass, svk_block_source *source) {
    enum { OPENING_COST = 4096, SCHEMA_BYTE_COST = 8 };
    uint64_t size = 0;
    *d = (svk_decoder){.pass = pass, .work = {.pass = pass}, .trusted_cost = UINT64_MAX};
    d->pairings = (svk_pairings){.pass = pass, .file = &d->file};
    d->own_budget = svk_budget_for(pass->env, source->file_size);
    d->budget = pass->budget ? pass->budget : &d->own_budget;
    svk_inflow_start(&d->in, source, pass->result);
    d->low = svk_allocate(pass->env, 2 * sizeof *d->low);
    if (!d->low) {
        return svk_no_memory(pass->result);
    }
    d->high = d->low + 1;
    if (!svk_get_varint(&d->in, &size)) {
        return false;
    }
    if (size > SVK_SCHEMA_MAX) {
        return svk_malformed(&d->in);
    }
    /* Where many saves share a budget, as a file's areas do, each has limits.memory to itself. So
     * what a decoder costs to open counts as work, and at its end so does the memory it filled. */
    return (!pass->budget || svk_spend(d, OPENING_COST + size * SCHEMA_BYTE_COST)) &&
           svk_get_buffer(&d->in, pass->env, &d->text, size) &&
           svk_decode_schema(&d->file, pass->env, (svk_text){d->text.data, d->text.size},
                             pass->result);
}

void svk_decoder_close(svk_decoder *d) {
    const svk_env *env = d->pass->env;
    savekit_result next_opening_says_so;
    uint64_t memory = d->foreign_memory + d->pass->memory;
    (void)svk_budget_spend(d->budget, memory / SVK_MEMORY_BYTES_PER_UNIT, &next_opening_says_so);
    svk_levels_free(&d->work);
    svk_arena_free(env, &d->pairings.arena);
    svk_arena_free(env, &d->values);
    svk_buffer_free(env, &d->text);
    svk_free(env, d->low);
    svk_plan_free(&d->file);
}

void svk_keep_tags(const svk_decoder *d, const svk_node *tag, size_t count, uint64_t *tags) {
    for (size_t i = 0; i < count; i++) {
        tags[i] =
            tag->size == 8 ? svk_wide_value(d, i) : d->low->values[i] & svk_width_mask(tag->size);
    }
}

bool svk_decode_column(svk_decoder *d, const svk_node *from, size_t count) {
    uint32_t *low = d->low->values;
    if (!svk_get_column(&d->in, d->low, count, svk_min(from->size, 4)) ||
        (from->size == 8 && !svk_get_column(&d->in, d->high, count, 4))) {
        return false;
    }
    for (size_t i = 0; from->kind == SVK_INT && from->size == 8 && i < count; i++) {
        uint64_t value = svk_unzigzag64(svk_wide_value(d, i));
        low[i] = (uint32_t)value;
        d->high->values[i] = (uint32_t)(value >> 32);
    }
    if (from->kind == SVK_INT && from->size < 8) {
        for (size_t i = 0; i < count; i++) {
            low[i] = svk_unzigzag32(low[i]);
        }
    }
    return true;
}

bool svk_decode_counts(svk_decoder *d, const svk_node *from, size_t count, svk_lanes *counts) {
    for (size_t i = 0; from->length && i < count; i++) {
        counts->values[i] = (uint32_t)from->length;
    }
    if (!from->length && !svk_get_column(&d->in, counts, count, 4)) {
        return false;
    }
    if (svk_any_outside(counts, count, 0, d->pass->env->limits.count)) {
        return svk_too_many(d->pass->env, d->pass->result);
    }
    return true;
}

bool svk_spend(svk_decoder *d, uint64_t work) {
    return svk_budget_spend(d->budget, work, d->pass->result);
}

bool svk_charge_foreign(svk_decoder *d, uint64_t size) {
    if (size > d->pass->env->limits.memory - d->foreign_memory) {
        return svk_over_memory(d->pass->env, d->pass->result);
    }
    d->foreign_memory += size;
    return true;
}

bool svk_charge_long_ids(svk_decoder *d, size_t count, uint64_t size) {
    enum { LONGEST_USUAL_ID = 128 };
    uint64_t usual = (uint64_t)count * LONGEST_USUAL_ID;
    return size <= usual || svk_charge_foreign(d, size - usual);
}

uint64_t svk_field_cost(const svk_field *saved, const svk_field *wanted, size_t count) {
    if (wanted && wanted != saved && saved->when_count <= wanted->when_count) {
        return 0;
    }
    return SVK_VISIT_COST + (uint64_t)count * saved->when_count;
}
