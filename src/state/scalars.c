#include "state/scalars.h"

typedef struct spelled_number {
    char text[SVK_NUMBER_ROOM + 1];
} spelled_number;

static const char *spell_number(spelled_number *out, const svk_node *node, svk_scalar value) {
    char *end = NULL;
    if (node->kind != SVK_REAL) {
        end = svk_write_integer(out->text, node, value);
    } else if (!svk_real_is_finite(value.u, node->size)) {
        return svk_nonfinite_name(value.u, node->size);
    } else {
        end = svk_write_real(out->text, value.u, node->size);
        end -= end[-2] == '.' && end[-1] == '0' ? 2 : 0;
    }
    *end = '\0';
    return out->text;
}

static bool refuse_number(svk_pass *pass, const svk_node *node, const char *found) {
    spelled_number low;
    spelled_number high;
    svk_node natural = {.kind = node->kind, .size = node->size};
    svk_set_natural_bounds(&natural);
    bool open_above = node->ranged && node->high.u == natural.high.u && node->kind == SVK_REAL;
    if (open_above) {
        return svk_invalid(pass, "expected at least %s, found %s",
                           spell_number(&low, node, node->low), found);
    }
    return svk_invalid(pass, "expected %s to %s, found %s", spell_number(&low, node, node->low),
                       spell_number(&high, node, node->high), found);
}

bool svk_settle_range(svk_pass *pass, const svk_node *node, svk_scalar *value) {
    if (svk_clamps(pass, node) &&
        !(node->kind == SVK_REAL && svk_real_is_nan(value->u, node->size))) {
        *value = svk_is_below_range(node, *value) ? node->low : node->high;
        return true;
    }
    spelled_number found;
    if (!pass->mode.relaxed) {
        return refuse_number(pass, node, spell_number(&found, node, *value));
    }
    return true;
}

typedef struct clamped_id {
    const svk_node *node;
    svk_scalar saved;
} clamped_id;

bool svk_settle_stored(svk_pass *pass, const svk_node *node, char *at) {
    svk_scalar value = svk_number_at(node, at);
    clamped_id id = {node, value};
    if (node->unclamped && svk_clamps(pass, node) &&
        !svk_buffer_append(pass->env, &pass->clamped_ids, &id, sizeof id)) {
        return svk_no_memory(pass->result);
    }
    bool settled = svk_settle_range(pass, node, &value);
    svk_store_number(node, at, value);
    return settled;
}

/* Ids are known to be distinct by now, so as a rule there are at most two for each type. */
bool svk_was_clamped(const svk_pass *pass, const svk_node *id, const char *at) {
    if (svk_in_range(id, svk_number_at(id, at))) {
        return false;
    }
    const clamped_id *ids = (const clamped_id *)(const void *)pass->clamped_ids.data;
    for (size_t i = 0; i < pass->clamped_ids.size / sizeof *ids; i++) {
        /* A typed step's old struct has an id of its own, which may have clamped it. */
        bool may_be_same = ids[i].node == id || !svk_plan_owns(pass->plan, ids[i].node);
        if (may_be_same && ids[i].saved.u == svk_number_at(id, at).u) {
            return true;
        }
    }
    return false;
}

bool svk_put_unusual_whole(svk_pass *pass, const svk_node *node, char *at, svk_whole whole) {
    if (whole.fit == SVK_WHOLE_FRACTION) {
        return svk_invalid(pass, "expected a whole number, found a fraction");
    }
    svk_node natural = {.kind = node->kind, .size = node->size};
    svk_set_natural_bounds(&natural);
    whole.negative = whole.negative && (whole.magnitude || whole.fit != SVK_WHOLE_EXACT);
    uint64_t bits = 0;
    if (svk_whole_fits(&natural, whole, &bits)) {
        svk_store_bits(at, node->size, bits);
        return svk_check_number(pass, node, at);
    }
    if (node->clamp) {
        svk_store_number(node, at, whole.negative ? natural.low : natural.high);
        return svk_check_number(pass, node, at);
    }
    spelled_number found = {"-"};
    *svk_write_uint(found.text + whole.negative, whole.magnitude) = '\0';
    return refuse_number(pass, node,
                         whole.fit == SVK_WHOLE_EXACT ? found.text : "a number past 64 bits");
}

static SVK_COLD bool add_unnamed_flags(svk_pass *pass, const svk_node *node, uint64_t bits,
                                       uint64_t *positions) {
    for (; bits; bits &= bits - 1) {
        /* A refusal shows all the bits at once. */
        uint64_t flag = pass->mode.relaxed ? UINT64_C(1) << svk_trailing_zeros(bits) : bits;
        size_t position = svk_unnamed_add(pass, node, flag);
        if (position == SVK_NONE) {
            return false;
        }
        *positions |= UINT64_C(1) << position;
    }
    return true;
}

bool svk_get_flags(svk_pass *pass, const svk_node *node, const char *at, uint64_t *positions) {
    uint64_t bits = svk_load_bits(at, node->size);
    *positions = 0;
    for (size_t i = 0; bits && i < node->names->count; i++) {
        uint64_t flag = node->names->rows[i].value;
        *positions |= (uint64_t)((bits & flag) != 0) << i;
        bits &= ~flag;
    }
    return !bits || add_unnamed_flags(pass, node, bits, positions);
}

bool svk_value_of_name(svk_pass *pass, const svk_node *node, svk_text name, uint64_t *value) {
    size_t position = svk_match_name(pass->env, node->names, name);
    if (position == SVK_NONE) {
        return svk_unnamed_load(pass, node, name, value);
    }
    *value = node->names->rows[position].value;
    return true;
}
