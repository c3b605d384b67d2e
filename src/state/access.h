/* Getting text, optionals, variants and keys out of a game's memory and putting them in, by way of
 * their holders and with every check that they need. Both codecs go through here, so they accept
 * and refuse the same things, and neither knows how memory holds a value.
 *
 * Values are put into empty memory (objects.h), which stays safe to release whatever fails. A
 * getter counts the memory that a load of the value would take, unless its name says that it only
 * peeks. */
#ifndef SVK_ACCESS_H
#define SVK_ACCESS_H

#include "base/vector.h"
#include "state/scalars.h"

/* ---- Variants ---- */

/* The value of a record's tag, or 0 if it has none. */
SVK_INLINE uint64_t svk_tag_of(const svk_node *record, const char *at) {
    const svk_holding *held = &record->held;
    if (record->tag == SVK_NONE) {
        return 0;
    }
    return SVK_LIKELY(held->shortcut) ? svk_load_bits(at + held->count.at, held->count.width)
                                      : held->variant->which(held, at);
}

/* The address of a field that exists under the record's tag. */
SVK_INLINE char *svk_field_at(const svk_node *record, const svk_field *field, const char *at) {
    if (SVK_UNLIKELY(field->when_count) && !record->held.shortcut) {
        at = record->held.variant->get(&record->held, at);
    }
    return (char *)svk_unconst(at) + field->offset;
}

/* The same for a load, which may have to make room for the field; or NULL. */
SVK_INLINE char *svk_place_field(svk_pass *pass, const svk_node *record, const svk_field *field,
                                 char *at) {
    if (SVK_UNLIKELY(field->when_count) && !record->held.shortcut) {
        at = record->held.variant->emplace(&pass->heap, &record->held, at);
        return at ? at + field->offset : NULL;
    }
    return at + field->offset;
}

/* ---- Text ---- */

/* With no check: it may fill its array, and its data may be NULL. */
SVK_INLINE svk_text svk_text_at(const svk_node *node, const char *at) {
    return node->held.shortcut ? (svk_text){at, svk_bounded_length(at, node->held.capacity)}
                               : node->held.text->get(&node->held, at);
}

/* Excuses or refuses text that is either of those. */
SVK_COLD bool svk_settle_text(svk_pass *pass, svk_text *text);

SVK_INLINE bool svk_peek_text(svk_pass *pass, const svk_node *node, const char *at,
                              svk_text *text) {
    *text = svk_text_at(node, at);
    bool sound = node->held.capacity ? text->length < node->held.capacity : text->data != NULL;
    return SVK_LIKELY(sound) || svk_settle_text(pass, text);
}

SVK_INLINE bool svk_get_text(svk_pass *pass, const svk_node *node, const char *at, svk_text *text) {
    return svk_peek_text(pass, node, at, text) &&
           (node->held.placement == SVK_IN_PLACE || svk_charge_block(pass, text->length + 1));
}

/* Fails for text that is too long for its member. Only rescued text may leave no room for a NUL. */
bool svk_admit_text(svk_pass *pass, const svk_node *node, size_t length);

bool svk_put_text_by_holder(svk_pass *pass, const svk_node *node, char *at, svk_text text);

/* Into a TEXT, EXTRAS, or a REF whose ids are text. The text is known to hold no NUL. */
SVK_INLINE bool svk_put_clean_text(svk_pass *pass, const svk_node *node, char *at, svk_text text) {
    if (node->held.shortcut && text.length < node->held.capacity) {
        svk_copy_bytes(at, text.data, text.length);
        return true;
    }
    return svk_put_text_by_holder(pass, node, at, text);
}

/* The same for any text. */
bool svk_put_text(svk_pass *pass, const svk_node *node, char *at, svk_text text);

/* ---- Optionals ---- */

/* The address of an OPTIONAL's element, or NULL. */
SVK_INLINE char *svk_optional_element(const svk_node *node, const char *at) {
    if (node->held.shortcut) {
        return svk_load_pointer(at) ? svk_unconst(at) : NULL;
    }
    char *element = node->held.optional->get(&node->held, at);
    return element ? element + node->held.shift : NULL;
}

char *svk_put_optional_by_holder(svk_pass *pass, const svk_node *node, char *at);

/* Makes an OPTIONAL present, and returns the address of its element; or NULL. */
SVK_INLINE char *svk_put_optional(svk_pass *pass, const svk_node *node, char *at) {
    return node->held.shortcut ? at : svk_put_optional_by_holder(pass, node, at);
}

/* ---- References ---- */

SVK_INLINE const char *svk_target_at(const svk_node *reference, const char *at) {
    return SVK_LIKELY(reference->held.shortcut)
               ? svk_load_pointer(at)
               : reference->held.identity->target(&reference->held, at);
}

SVK_INLINE void svk_bind(const svk_node *reference, char *at, const char *target) {
    if (SVK_LIKELY(reference->held.shortcut)) {
        svk_store_pointer(at, target);
    } else {
        reference->held.identity->bind(&reference->held, at, target);
    }
}

/* Binds a REF to zeroed room for its id, which is not text, and returns that room; or NULL. */
char *svk_put_id_room(svk_pass *pass, const svk_node *reference, char *at);

/* What a load puts in that room. A clamp would turn a dangling id into another record's. */
SVK_INLINE const svk_node *svk_id_in_reference(const svk_node *reference) {
    const svk_node *id = svk_saved_as(reference);
    return id->unclamped ? id->unclamped : id;
}

/* ---- Keys: an id or a map's key, which is text, an integer or an enum ---- */

/* Where an integer key's value is, as it will be saved. A clamp can make two keys equal. */
SVK_INLINE const char *svk_clamped_key(const svk_pass *pass, const svk_node *node, const char *at) {
    if (SVK_LIKELY(!svk_clamps(pass, node)) || svk_in_range(node, svk_number_at(node, at))) {
        return at;
    }
    return node->bounds_in_memory[!svk_is_below_range(node, svk_number_at(node, at))];
}

/* The bytes that tell it from others. */
SVK_INLINE bool svk_key_bytes(svk_pass *pass, const svk_node *node, const char *at,
                              svk_text *bytes) {
    if (node->kind == SVK_TEXT) {
        return svk_peek_text(pass, node, at, bytes);
    }
    *bytes = (svk_text){svk_clamped_key(pass, node, at), node->size};
    return true;
}

SVK_INLINE bool svk_key_equals(const svk_pass *pass, const svk_node *node, const char *at,
                               svk_text bytes) {
    if (node->kind != SVK_TEXT) {
        return svk_load_bits(svk_clamped_key(pass, node, at), node->size) ==
               svk_load_bits(bytes.data, node->size);
    }
    if (node->held.shortcut && SVK_LIKELY(bytes.length < node->held.capacity)) {
        return !at[bytes.length] && svk_text_equal((svk_text){at, bytes.length}, bytes);
    }
    svk_text text = svk_text_at(node, at);
    return text.data && svk_text_equal(text, bytes);
}

SVK_INLINE bool svk_is_null_key(const svk_node *node, const char *at) {
    return node->kind == SVK_TEXT && !svk_text_at(node, at).data;
}

/* After a failure for two keys that are equal, adds to the reason if a clamp has a part in that. */
SVK_COLD void svk_blame_clamp(svk_pass *pass, const svk_node *node, const char *first,
                              const char *second);

/* For a message. */
const char *svk_spell_key(const svk_env *env, svk_excerpt *excerpt, const svk_node *node,
                          const char *at);

#endif
