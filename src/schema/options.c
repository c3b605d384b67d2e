/* From a row's options to its node's range and default, and to its field's keys and marks. */
#include "schema/compiler.h"

#include "base/number.h"

#include <float.h>

static bool real_option(const svk_node *leaf, const savekit_option *option, svk_scalar *value) {
    uint64_t real = option->kind == SAVEKIT_KIND_REAL ? svk_double_bits(option->real)
                    : option->kind == SAVEKIT_KIND_INT
                        ? svk_double_bits(svk_double_from_int((int64_t)option->bits))
                        : svk_real_from_whole(false, option->bits, sizeof(double));
    value->u = svk_real_resize(real, sizeof(double), leaf->size);
    if (leaf->size == sizeof(double) || !svk_real_is_finite(real, sizeof(double))) {
        return true;
    }
    uint64_t magnitude = real & ~svk_real_sign_bit(sizeof(double));
    return magnitude <= svk_double_bits((double)FLT_MAX);
}

/* Whether the option's value is one that the member can hold. */
static bool scalar_option(const svk_node *leaf, const savekit_option *option, svk_scalar *value) {
    if (option->kind == SAVEKIT_KIND_TEXT) {
        return false;
    }
    if (leaf->kind == SVK_REAL) {
        return real_option(leaf, option, value);
    }
    value->u = option->bits;
    bool negative = option->kind == SAVEKIT_KIND_INT && value->i < 0;
    if (option->kind == SAVEKIT_KIND_REAL) {
        uint64_t magnitude = 0;
        if (!svk_double_to_whole(option->real, &negative, &magnitude) ||
            (negative && magnitude > UINT64_C(1) << 63)) {
            return false;
        }
        value->u = svk_whole_bits((svk_whole){magnitude, negative, SVK_WHOLE_EXACT});
    }
    if (leaf->names) {
        value->u &= svk_width_mask(leaf->size);
        return true;
    }
    svk_node bounds = {.kind = leaf->kind, .size = leaf->size};
    svk_set_natural_bounds(&bounds);
    return negative ? leaf->kind == SVK_INT && value->i >= bounds.low.i : value->u <= bounds.high.u;
}

static bool at_most(const svk_node *leaf, svk_scalar a, svk_scalar b) {
    return leaf->kind == SVK_REAL  ? svk_real_at_most(a.u, b.u, leaf->size)
           : leaf->kind == SVK_INT ? a.i <= b.i
                                   : a.u <= b.u;
}

static const char *compile_range(const savekit_field *row, svk_node *leaf) {
    const savekit_option *low = svk_find_option(row, SAVEKIT_OPTION_MIN);
    const savekit_option *high = svk_find_option(row, SAVEKIT_OPTION_MAX);
    bool clamp = svk_find_option(row, SAVEKIT_OPTION_CLAMP) != NULL;
    if (!low && !high) {
        return clamp ? "SAVEKIT_CLAMP needs a range" : NULL;
    }
    if (row->kind != SAVEKIT_KIND_INT && row->kind != SAVEKIT_KIND_UINT &&
        row->kind != SAVEKIT_KIND_REAL) {
        return "only a number can have a range";
    }
    leaf->ranged = true;
    leaf->clamp = clamp;
    if ((low && !scalar_option(leaf, low, &leaf->low)) ||
        (high && !scalar_option(leaf, high, &leaf->high))) {
        return "a bound of the range does not fit the member's type";
    }
    return svk_finish_range(leaf) ? NULL : "the range is empty";
}

static bool allows(const svk_node *leaf, svk_scalar value) {
    if (!leaf->names) {
        return !leaf->ranged ||
               (at_most(leaf, leaf->low, value) && at_most(leaf, value, leaf->high));
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < leaf->names->count; i++) {
        bits |= leaf->names->rows[i].value;
        if (leaf->names->rows[i].value == value.u) {
            return true;
        }
    }
    return leaf->kind == SVK_FLAGS && !(value.u & ~bits);
}

static const char *compile_default(const savekit_field *row, svk_node *leaf) {
    const savekit_option *option = svk_find_option(row, SAVEKIT_OPTION_DEFAULT);
    if (!option) {
        if (svk_is_scalar(leaf) && !allows(leaf, leaf->initial)) {
            leaf->needs_value = true;
            leaf->initial = leaf->names ? (svk_scalar){leaf->names->rows[0].value}
                            : at_most(leaf, leaf->initial, leaf->low) ? leaf->low
                                                                      : leaf->high;
        }
        return NULL;
    }
    if (row->shape != SAVEKIT_SHAPE_ONE && row->shape != SAVEKIT_SHAPE_FIXED &&
        row->shape != SAVEKIT_SHAPE_FLAGGED && row->shape != SAVEKIT_SHAPE_POINTER) {
        return "a list starts empty, so it cannot have a default";
    }
    leaf->has_default = true;
    if (leaf->kind == SVK_TEXT) {
        leaf->initial_text = option->text;
        if (option->kind != SAVEKIT_KIND_TEXT || !option->text) {
            return "the default of a string must be text";
        }
        return leaf->held.capacity && strlen(option->text) >= leaf->held.capacity
                   ? "the default is too long for the member"
                   : NULL;
    }
    if (!svk_is_scalar(leaf) || !scalar_option(leaf, option, &leaf->initial)) {
        return "the default does not fit the member's type";
    }
    return allows(leaf, leaf->initial) ? NULL
           : leaf->names               ? "the default has no name in the member's table"
                                       : "the default is outside the range";
}

bool svk_compile_values(svk_compiler *compiler, svk_site site, svk_node *leaf) {
    const char *fault = compile_range(site.row, leaf);
    fault = fault ? fault : compile_default(site.row, leaf);
    if (fault) {
        return svk_bad_row(compiler, site, fault);
    }
    return true;
}

/* The row of `owner` that a SAVEKIT_WHEN names as its tag, or NULL. */
static const savekit_field *tag_row(const savekit_type *owner, size_t offset) {
    const savekit_field *rows = owner->rows;
    for (size_t i = 0; i < owner->count; i++) {
        if (rows[i].kind != SAVEKIT_KIND_DROPPED && rows[i].offset == offset &&
            rows[i].shape == SAVEKIT_SHAPE_ONE) {
            return &rows[i];
        }
    }
    return NULL;
}

bool svk_compile_marks(svk_compiler *compiler, svk_site site, const savekit_type *owner,
                       svk_field *field) {
    const savekit_field *row = site.row;
    svk_plan *plan = compiler->plan;
    const char *dot = strrchr(row->name, '.');
    const savekit_option *key = svk_find_option(row, SAVEKIT_OPTION_KEY);
    field->key = svk_text_of(key && key->text ? key->text : dot ? dot + 1 : row->name);
    field->required = svk_find_option(row, SAVEKIT_OPTION_REQUIRED) ||
                      svk_find_option(row, SAVEKIT_OPTION_ID) || field->node->needs_value;
    field->summary = svk_find_option(row, SAVEKIT_OPTION_SUMMARY) != NULL;
    field->omit_empty = svk_find_option(row, SAVEKIT_OPTION_OMIT_EMPTY) != NULL;

    size_t tags = svk_find_option(row, SAVEKIT_OPTION_WHEN) ? SAVEKIT_OPTIONS_MAX : 0;
    size_t keys = svk_find_option(row, SAVEKIT_OPTION_WAS) ? SAVEKIT_OPTIONS_MAX : 0;
    uint64_t *when = svk_arena_take(plan->env, &plan->arena, tags, sizeof *when);
    svk_name *former = svk_arena_take(plan->env, &plan->arena, keys, sizeof *former);
    if (!when || !former) {
        return svk_no_memory(compiler->result);
    }
    for (size_t i = 0; i < SAVEKIT_OPTIONS_MAX && row->options[i].id; i++) {
        const savekit_option *option = &row->options[i];
        if (option->id == SAVEKIT_OPTION_WHEN) {
            const savekit_field *tag = tag_row(owner, option->offset);
            if (!tag) {
                return svk_bad_row(compiler, site,
                                   "the tag of SAVEKIT_WHEN needs a row of its own");
            }
            when[field->when_count++] = option->bits & svk_width_mask(tag->size);
        } else if (option->id == SAVEKIT_OPTION_WAS) {
            if (!option->text || option->bits < 1 || option->bits > INT32_MAX) {
                return svk_bad_row(compiler, site, "SAVEKIT_WAS needs a key and a version from 1");
            }
            former[field->former_count++] =
                (svk_name){.text = svk_text_of(option->text), .until = (int)option->bits};
        }
    }
    field->when = when;
    field->former = former;
    return true;
}
