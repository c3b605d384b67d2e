/* From a row's options to its node's range and default, and to its field's keys and marks. */
#include "schema/compiler.h"

#include "base/number.h"
#include "schema/match.h"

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

/* Keeps an integer within the bounds of another type too. */
static void narrow_integer(svk_node *leaf, svk_number_bounds bounds) {
    uint64_t high = UINT64_MAX >> (64 - bounds.bits) >> bounds.is_signed;
    int64_t low = bounds.is_signed ? -(int64_t)high - 1 : 0;
    if (high < leaf->high.u) {
        leaf->high.u = high;
        leaf->ranged = true;
    }
    if (leaf->kind == SVK_INT && low > leaf->low.i) {
        leaf->low.i = low;
        leaf->ranged = true;
    }
}

static svk_number_bounds bounds_of(svk_site site) {
    const savekit_option *as = svk_find_option(site.row, SAVEKIT_OPTION_AS);
    bool is_sound = as && as->bits >= 8 && as->bits <= 64;
    return is_sound ? (svk_number_bounds){(unsigned)as->bits, as->kind == SAVEKIT_KIND_INT}
                    : site.bounds;
}

static const char *compile_range(svk_site site, svk_node *leaf) {
    const savekit_field *row = site.row;
    const savekit_option *low = svk_find_option(row, SAVEKIT_OPTION_MIN);
    const savekit_option *high = svk_find_option(row, SAVEKIT_OPTION_MAX);
    bool clamp = svk_find_option(row, SAVEKIT_OPTION_CLAMP) != NULL;
    svk_number_bounds bounds = bounds_of(site);
    if (bounds.bits && (leaf->kind == SVK_INT || leaf->kind == SVK_UINT)) {
        narrow_integer(leaf, bounds);
    }
    if (!low && !high && !leaf->ranged) {
        return clamp ? "SAVEKIT_CLAMP needs a range" : NULL;
    }
    if (row->kind != SAVEKIT_KIND_INT && row->kind != SAVEKIT_KIND_UINT &&
        row->kind != SAVEKIT_KIND_REAL) {
        return "only a number can have a range";
    }
    leaf->ranged = true;
    leaf->clamp = clamp;
    svk_scalar lowest = leaf->low;
    svk_scalar highest = leaf->high;
    if ((low && !scalar_option(leaf, low, &leaf->low)) ||
        (high && !scalar_option(leaf, high, &leaf->high)) ||
        (bounds.bits &&
         !(at_most(leaf, lowest, leaf->low) && at_most(leaf, leaf->high, highest)))) {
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
    const char *fault = compile_range(site, leaf);
    fault = fault ? fault : compile_default(site.row, leaf);
    if (fault) {
        return svk_bad_row(compiler, site, fault);
    }
    return true;
}

/* ---- What is unknown ---- */

bool svk_compile_fallback(svk_compiler *compiler, svk_site site, svk_node *leaf) {
    const savekit_option *option = svk_find_option(site.row, SAVEKIT_OPTION_FALLBACK);
    const svk_names *names = leaf->names;
    svk_scalar value = {0};
    if (!option) {
        return true;
    }
    if (option->kind == SAVEKIT_KIND_TEXT) {
        for (size_t i = 0; option->text && i < names->count && !leaf->has_fallback; i++) {
            leaf->has_fallback = svk_text_equal(names->rows[i].text, svk_text_of(option->text));
            value.u = names->rows[i].value;
        }
    } else if (scalar_option(leaf, option, &value)) {
        leaf->has_fallback = names->are_pointers ? !value.u : allows(leaf, value);
    }
    leaf->fallback = value.u;
    if (!leaf->has_fallback) {
        return svk_bad_row(compiler, site, "the fallback has no name in the member's table");
    }
    return true;
}

bool svk_check_unknown_options(svk_compiler *compiler, svk_site site, const savekit_type *type) {
    const savekit_field *row = site.row;
    const savekit_option *kept = svk_find_option(row, SAVEKIT_OPTION_KEEP_UNKNOWN);
    bool has_names = type && type->form >= SAVEKIT_FORM_ENUM && type->form < SAVEKIT_FORM_PROXY;
    bool is_list = svk_sequence_holder_for(row->shape) && row->shape != SAVEKIT_SHAPE_FIXED &&
                   row->kind != SAVEKIT_KIND_BYTE;
    if (svk_find_option(row, SAVEKIT_OPTION_FALLBACK) && !has_names) {
        return svk_bad_row(compiler, site,
                           "SAVEKIT_FALLBACK is for a row of an enum, flags or named pointers");
    }
    if ((kept || svk_find_option(row, SAVEKIT_OPTION_SKIP_UNKNOWN)) && !is_list) {
        return svk_bad_row(compiler, site,
                           "only a list, a map or a table can skip or keep what is unknown");
    }
    return true;
}

static svk_text key_of_row(const savekit_field *row) {
    const char *dot = strrchr(row->name, '.');
    const savekit_option *key = svk_find_option(row, SAVEKIT_OPTION_KEY);
    return svk_text_of(key && key->text ? key->text : dot ? dot + 1 : row->name);
}

bool svk_row_of_kept(svk_compiler *compiler, const savekit_field *list, savekit_field *row) {
    svk_plan *plan = compiler->plan;
    svk_text stem = key_of_row(list);
    char *key = svk_arena_bytes(plan->env, &plan->arena, stem.length + sizeof SVK_KEPT_SUFFIX);
    if (!key) {
        return svk_no_memory(compiler->result);
    }
    memcpy(key, stem.data, stem.length);
    memcpy(key + stem.length, SVK_KEPT_SUFFIX, sizeof SVK_KEPT_SUFFIX);
    *row = (savekit_field){
        .name = list->name,
        .offset = svk_find_option(list, SAVEKIT_OPTION_KEEP_UNKNOWN)->offset,
        .size = sizeof(char *),
        .kind = SAVEKIT_KIND_STRING,
        .element_size = sizeof(char *),
        .options = {{.id = SAVEKIT_OPTION_OMIT_EMPTY}, {.id = SAVEKIT_OPTION_KEY, .text = key}}};
    size_t count = 2;
    for (size_t i = 0; i < SAVEKIT_OPTIONS_MAX && list->options[i].id; i++) {
        if (list->options[i].id == SAVEKIT_OPTION_WHEN && count < SAVEKIT_OPTIONS_MAX) {
            row->options[count++] = list->options[i];
        }
    }
    return true;
}

const char *svk_misplaced_option(const savekit_field *row) {
    static const int for_lists[] = {SAVEKIT_OPTION_TAIL, SAVEKIT_OPTION_SENTINEL,
                                    SAVEKIT_OPTION_CIRCULAR, SAVEKIT_OPTION_EMBEDDED};
    bool is_linked =
        row->shape == SAVEKIT_SHAPE_LINKED || row->shape == SAVEKIT_SHAPE_DOUBLY_LINKED;
    bool is_pool = row->shape == SAVEKIT_SHAPE_POOL || row->shape == SAVEKIT_SHAPE_GAMES_POOL;
    for (size_t i = 0; !is_linked && i < SVK_COUNT(for_lists); i++) {
        if (svk_find_option(row, for_lists[i])) {
            return "only a linked list can have a tail or a sentinel, or be circular";
        }
    }
    if (svk_find_option(row, SAVEKIT_OPTION_WEAK) && row->kind != SAVEKIT_KIND_REF) {
        return "SAVEKIT_WEAK is for a row of references";
    }
    if (svk_find_option(row, SAVEKIT_OPTION_MAY_BE_FULL) && row->kind != SAVEKIT_KIND_CHARS) {
        return "SAVEKIT_MAY_BE_FULL is for text in an array of char";
    }
    if (svk_find_option(row, SAVEKIT_OPTION_COUNT) && !is_pool) {
        return "SAVEKIT_COUNT is for a pool";
    }
    return NULL;
}

/* ---- Fields ---- */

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

/* The row `head.next` of a list with a sentinel has the key "head". */
static bool compile_key(svk_compiler *compiler, const savekit_field *row, svk_field *field) {
    svk_plan *plan = compiler->plan;
    field->key = key_of_row(row);
    if (!svk_find_option(row, SAVEKIT_OPTION_SENTINEL) ||
        svk_find_option(row, SAVEKIT_OPTION_KEY)) {
        return true;
    }
    size_t length = (size_t)(field->key.data - row->name) - 1;
    savekit_field sentinel = {.name = svk_arena_text(plan->env, &plan->arena, row->name, length)};
    if (!sentinel.name) {
        return svk_no_memory(compiler->result);
    }
    field->key = key_of_row(&sentinel);
    return true;
}

bool svk_compile_former_keys(svk_compiler *compiler, svk_site site, svk_field *field) {
    const savekit_field *row = site.row;
    svk_plan *plan = compiler->plan;
    size_t room = svk_find_option(row, SAVEKIT_OPTION_WAS) ? SAVEKIT_OPTIONS_MAX : 0;
    field->former = svk_arena_take(plan->env, &plan->arena, room, sizeof *field->former);
    if (!field->former) {
        return svk_no_memory(compiler->result);
    }
    for (size_t i = 0; i < SAVEKIT_OPTIONS_MAX && row->options[i].id; i++) {
        const savekit_option *option = &row->options[i];
        if (option->id != SAVEKIT_OPTION_WAS) {
            continue;
        }
        if (!option->text || option->bits < 1 || option->bits > INT32_MAX) {
            return svk_bad_row(compiler, site, "SAVEKIT_WAS needs a key and a version from 1");
        }
        field->former[field->former_count++] =
            (svk_name){.text = svk_text_of(option->text), .until = (int)option->bits};
    }
    return true;
}

bool svk_compile_marks(svk_compiler *compiler, svk_site site, const savekit_type *owner,
                       svk_field *field) {
    const savekit_field *row = site.row;
    svk_plan *plan = compiler->plan;
    field->required = svk_find_option(row, SAVEKIT_OPTION_REQUIRED) ||
                      svk_find_option(row, SAVEKIT_OPTION_ID) || field->node->needs_value;
    field->summary = svk_find_option(row, SAVEKIT_OPTION_SUMMARY) != NULL;
    field->omit_empty = svk_find_option(row, SAVEKIT_OPTION_OMIT_EMPTY) != NULL;

    size_t tags = svk_find_option(row, SAVEKIT_OPTION_WHEN) ? SAVEKIT_OPTIONS_MAX : 0;
    uint64_t *when = svk_arena_take(plan->env, &plan->arena, tags, sizeof *when);
    if (!when) {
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
        }
    }
    field->when = when;
    return compile_key(compiler, row, field) && svk_compile_former_keys(compiler, site, field);
}
