/* Ids, and the references that are saved as them.
 *
 * While a save is decoded, a reference points to its id, in the pass's `pending` arena. Linking
 * then makes it point to the record. */
#ifndef SVK_IDS_H
#define SVK_IDS_H

#include "state/values.h"

/* Finds every record that has an id, and refuses a repeat. */
bool svk_ids_index(svk_pass *pass, const char *root);
void svk_ids_free(svk_pass *pass);

/* Whether a pointer is to one of those records. It is not followed. */
bool svk_is_saved(svk_pass *pass, const svk_node *record, const char *pointer);

/* The address of the id that a REF is saved as. */
bool svk_get_reference(svk_pass *pass, const svk_node *reference, const char *at, const char **id);

/* A pending id that is text, or NULL. */
const char *svk_pend_text(svk_pass *pass, svk_text text);

/* Points a REF to zeroed room for an id that is not text, and returns that; or NULL. */
char *svk_pend_number(svk_pass *pass, char *at);

/* Staged bytes, and where the commit will put them. */
typedef struct svk_relocation {
    const char *from;
    char *to;
    size_t size;
} svk_relocation;

/* Makes each pending reference point to its record. Those into `moves` are noted. */
bool svk_ids_link(svk_pass *pass, char *root, const svk_relocation *moves, size_t move_count);

/* Points the noted references to where their targets are about to go. */
void svk_ids_repoint(const svk_pass *pass);

/* ---- A value that is an id or a map's key: text, an integer or an enum. ---- */

/* The bytes that tell it from others. */
SVK_INLINE bool svk_id_bytes(svk_pass *pass, const svk_node *node, const char *at,
                             svk_text *bytes) {
    *bytes = (svk_text){at, node->size};
    return node->kind != SVK_TEXT || svk_peek_text(pass, node, at, bytes);
}

SVK_INLINE bool svk_has_id(const svk_node *node, const char *at, svk_text bytes) {
    if (node->kind != SVK_TEXT) {
        return svk_load_bits(at, node->size) == svk_load_bits(bytes.data, node->size);
    }
    if (node->storage == SVK_FIXED) {
        /* A rescued id may fill its array. */
        bool ends = SVK_LIKELY(bytes.length < node->capacity) ? !at[bytes.length]
                                                              : bytes.length == node->capacity;
        return ends && svk_text_equal((svk_text){at, bytes.length}, bytes);
    }
    const char *text = svk_load_pointer(at);
    return text && strncmp(text, bytes.data, bytes.length) == 0 && !text[bytes.length];
}

/* Whether it is text that is NULL. */
bool svk_is_blank_id(const svk_node *node, const char *at);
const char *svk_spell_id(const svk_env *env, svk_excerpt *excerpt, const svk_node *node,
                         const char *at);

#endif
