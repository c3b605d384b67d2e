#include "state/access.h"

#include "state/kept.h"
#include "state/objects.h"

#include <stdio.h>

bool svk_settle_text(svk_pass *pass, svk_text *text) {
    if (!pass->mode.relaxed) {
        return svk_invalid(pass, text->data ? "the text fills its array, with no NUL to end it"
                                            : "an id or a key cannot be NULL");
    }
    text->data = text->data ? text->data : "";
    return true;
}

bool svk_admit_text(svk_pass *pass, const svk_node *node, size_t length) {
    size_t capacity = node->held.capacity;
    if (capacity && length >= capacity + (pass->mode.relaxed && node->held.shortcut)) {
        return svk_invalid(pass, "expected at most %zu bytes of text, found %zu", capacity - 1,
                           length);
    }
    return true;
}

static char *bind_to_id(svk_pass *pass, const svk_node *reference, char *at, char *id) {
    if (!id) {
        (void)svk_no_memory(pass->result);
    }
    svk_bind(reference, at, id);
    return id;
}

bool svk_put_text_by_holder(svk_pass *pass, const svk_node *node, char *at, svk_text text) {
    if (node->kind == SVK_REF) {
        char *id = svk_arena_text(pass->env, &pass->lasting, text.data, text.length);
        return bind_to_id(pass, node, at, id) != NULL;
    }
    if (SVK_UNLIKELY(node->held.text == &svk_kept_text_holder) && !svk_meet_kept(pass)) {
        return false;
    }
    bool admitted = node->held.placement == SVK_IN_PLACE ? svk_admit_text(pass, node, text.length)
                                                         : svk_charge_block(pass, text.length + 1);
    return admitted && node->held.text->set(&pass->heap, &node->held, at, text);
}

bool svk_put_text(svk_pass *pass, const svk_node *node, char *at, svk_text text) {
    if (memchr(text.data, 0, text.length)) {
        return svk_invalid(pass, "the text holds a NUL, which a C string cannot");
    }
    return svk_put_clean_text(pass, node, at, text);
}

char *svk_put_optional_by_holder(svk_pass *pass, const svk_node *node, char *at) {
    const svk_holding *held = &node->held;
    svk_element_heap room;
    if (held->placement != SVK_IN_PLACE && !svk_charge_block(pass, held->stride)) {
        return NULL;
    }
    char *element = held->optional->emplace(svk_heap_for(pass, node, &room), held, at);
    return element ? element + held->shift : NULL;
}

char *svk_put_id_room(svk_pass *pass, const svk_node *reference, char *at) {
    char *id = svk_arena_bytes(pass->env, &pass->lasting, sizeof(uint64_t));
    return bind_to_id(pass, reference, at, id ? memset(id, 0, sizeof(uint64_t)) : NULL);
}

const char *svk_spell_key(const svk_env *env, svk_excerpt *excerpt, const svk_node *node,
                          const char *at) {
    if (node->kind == SVK_TEXT) {
        svk_text text = svk_text_at(node, at);
        return svk_quote(excerpt, text.data, text.length);
    }
    svk_scalar value = svk_number_at(node, at);
    size_t position = node->names ? svk_name_by_value(env, node->names, value.u) : SVK_NONE;
    if (position != SVK_NONE) {
        svk_text name = node->names->rows[position].text;
        return svk_quote(excerpt, name.data, name.length);
    }
    *svk_write_integer(excerpt->text, node, value) = '\0';
    return excerpt->text;
}

void svk_blame_clamp(svk_pass *pass, const svk_node *node, const char *first, const char *second) {
    if (!node->clamp) {
        return;
    }
    char *end = pass->result->message + strlen(pass->result->message);
    size_t left = sizeof pass->result->message - strlen(pass->result->message);
    uint64_t value = svk_number_at(node, first).u;
    svk_excerpt spelled[3];
    if (value != svk_number_at(node, second).u) {
        (void)snprintf(
            end, left, ", since SAVEKIT_CLAMP turns both %s and %s into %s",
            svk_spell_key(pass->env, &spelled[0], node, first),
            svk_spell_key(pass->env, &spelled[1], node, second),
            svk_spell_key(pass->env, &spelled[2], node, svk_clamped_key(pass, node, first)));
    } else if (value == node->low.u || value == node->high.u) {
        /* A load has clamped them already. */
        (void)snprintf(end, left, ", perhaps because of SAVEKIT_CLAMP");
    }
}
