#include "state/values.h"

#include "state/ids.h"

#include <inttypes.h>

typedef struct spelled_number {
    char text[SVK_NUMBER_ROOM + 1];
} spelled_number;

static const char *spell_number(spelled_number *out, const svk_node *node, svk_scalar value) {
    char *end = NULL;
    if (node->kind != SVK_REAL) {
        end = node->kind == SVK_INT ? svk_write_int(out->text, value.i)
                                    : svk_write_uint(out->text, value.u);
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
    bool real = node->kind == SVK_REAL;
    if (node->clamp && !(real && svk_real_is_nan(value->u, node->size))) {
        bool below = real                    ? svk_real_at_most(value->u, node->low.u, node->size)
                     : node->kind == SVK_INT ? value->i < node->low.i
                                             : value->u < node->low.u;
        *value = below ? node->low : node->high;
        return true;
    }
    spelled_number found;
    return pass->relaxed || refuse_number(pass, node, spell_number(&found, node, *value));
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
        svk_store_number(node, at, whole.negative ? node->low : node->high);
        return true;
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
        uint64_t flag = pass->relaxed ? UINT64_C(1) << svk_trailing_zeros(bits) : bits;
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
    size_t position = svk_name_by_text(pass->env, node->names, name);
    if (position == SVK_NONE) {
        return svk_unnamed_load(pass, node, name, value);
    }
    *value = node->names->rows[position].value;
    return true;
}

bool svk_settle_text(svk_pass *pass, const svk_node *node, const char *at, svk_text *text) {
    bool in_place = node->storage == SVK_FIXED;
    *text = in_place ? (svk_text){at, node->capacity} : (svk_text){"", 0};
    return pass->relaxed ||
           svk_invalid(pass, in_place ? "the text fills its array, with no NUL to end it"
                                      : "an id or a key cannot be NULL");
}

static const char *intern(svk_pass *pass, svk_text text) {
    svk_pool *pool = pass->pool;
    size_t word = svk_words_find(pass->env, &pool->words, text);
    if (word != SVK_NONE) {
        return svk_words_at(&pool->words, word).data;
    }
    bool added = false;
    text.data = svk_arena_text(pass->env, &pool->arena, text.data, text.length);
    if (text.data) {
        (void)svk_words_add(pass->env, &pool->words, text, &added);
    }
    return added ? text.data : NULL;
}

bool svk_put_outer_text(svk_pass *pass, const svk_node *node, char *at, svk_text text) {
    const char *copy = NULL;
    if (node->capacity) {
        if (svk_may_fill_chars(pass, node, text.length)) {
            memcpy(at, text.data, text.length);
            return true;
        }
        return svk_invalid(pass, "expected at most %zu bytes of text, found %zu",
                           node->capacity - 1, text.length);
    }
    if (node->kind == SVK_REF) {
        copy = svk_pend_text(pass, text);
    } else if (!svk_charge_block(pass, text.length + 1)) {
        return false;
    } else if (node->storage == SVK_HEAP) {
        copy = svk_copy_text(pass->env, text.data, text.length);
    } else {
        copy = intern(pass, text);
    }
    svk_store_pointer(at, copy);
    return copy || svk_no_memory(pass->result);
}

bool svk_put_text(svk_pass *pass, const svk_node *node, char *at, svk_text text) {
    if (memchr(text.data, 0, text.length)) {
        return svk_invalid(pass, "the text holds a NUL, which a C string cannot");
    }
    return svk_put_clean_text(pass, node, at, text);
}

bool svk_get_extras(svk_pass *pass, const svk_node *record, const char *at, svk_text *text) {
    const char *extras = svk_load_pointer(at);
    *text = (svk_text){extras, extras ? strlen(extras) : 0};
    if (!extras || pass->bridge->check(pass, record, *text)) {
        return !extras || svk_charge_block(pass, text->length + 1);
    }
    /* Bad syntax here is the game's state at fault, not a file. */
    if (pass->result->status == SAVEKIT_DAMAGED) {
        pass->result->status = SAVEKIT_INVALID;
    }
    *text = (svk_text){NULL, 0};
    return pass->relaxed && svk_excuse_invalid(pass->result);
}

bool svk_is_rescuable(svk_pass *pass, const svk_node *pointer, const char *at) {
    if (pointer->kind == SVK_REF) {
        return svk_is_saved(pass, pointer->element, svk_load_pointer(at));
    }
    return pointer->kind != SVK_ENUM ||
           svk_name_by_value(pass->env, pointer->names, svk_load_bits(at, pointer->size)) !=
               SVK_NONE;
}

char *svk_put_optional(svk_pass *pass, const svk_node *node, char *at) {
    if (node->storage == SVK_FLAGGED) {
        svk_store_bits(at + node->count.at, node->count.width, 1);
    }
    if (node->storage != SVK_HEAP) {
        return at + node->shift;
    }
    if (!svk_charge_block(pass, node->stride)) {
        return NULL;
    }
    char *element = svk_allocate_zeroed(pass->env, 1, node->stride);
    if (!element) {
        (void)svk_no_memory(pass->result);
        return NULL;
    }
    svk_store_pointer(at, element);
    return element + node->shift;
}

bool svk_is_empty(const svk_node *node, const char *at) {
    switch (node->kind) {
    case SVK_TEXT:
        at = node->storage == SVK_FIXED ? at : svk_load_pointer(at);
        return at && !*at;
    case SVK_OPTIONAL:
        return !svk_optional_element(node, at);
    case SVK_SEQUENCE:
    case SVK_BLOB:
        return node->count.width ? !svk_load_bits(at + node->count.at, node->count.width)
                                 : !svk_load_pointer(at);
    case SVK_AREAS:
        return !svk_load_pointer(at);
    default:
        return !svk_load_bits(at, node->size);
    }
}

char *svk_make_stand_ins(svk_pass *pass, const svk_node *proxy, size_t count) {
    char *stand_ins = svk_arena_take(pass->env, &pass->scratch, count, proxy->stride);
    if (!stand_ins) {
        (void)svk_no_memory(pass->result);
    }
    return stand_ins;
}

bool svk_proxy_save(svk_pass *pass, const svk_node *proxy, const char *at, char *stand_in) {
    if (!proxy->proxy->save(at, stand_in, &pass->context) || pass->result->status) {
        svk_blame(pass->result, "a proxy");
        return false;
    }
    return true;
}

bool svk_proxy_load(svk_pass *pass, const svk_node *proxy, char *at, const char *stand_in) {
    if (proxy->proxy->construct) {
        proxy->proxy->construct(at);
    }
    if (!proxy->proxy->load(at, stand_in, &pass->context) || pass->result->status) {
        svk_blame(pass->result, "a proxy");
        return false;
    }
    return true;
}
