/* Ids, and the references that are saved as them.
 *
 * A save indexes every record that has an id, so that it need never follow a pointer that it cannot
 * vouch for. While a load decodes, each reference is bound to a copy of its saved id. Linking then
 * binds it to the staged record, and it is bound again to where that record ends up. */
#ifndef SVK_IDS_H
#define SVK_IDS_H

#include "state/lists.h"

/* For the structs whose ids are savekit's to give: see numbers.h. */
typedef enum svk_numbering_use { SVK_NUMBERS_AS_THEY_ARE, SVK_NUMBER_ANEW } svk_numbering_use;

/* Finds every record that has an id, and refuses a repeat. */
bool svk_ids_index(svk_pass *pass, const char *root, svk_numbering_use numbering);
void svk_ids_free(svk_pass *pass);

/* The address of the id that a REF is saved as. One that savekit gives is put in `room`. */
bool svk_get_reference(svk_pass *pass, const svk_node *reference, const char *at, uint32_t *room,
                       const char **id);

/* Whether a rescue file can hold a string, a reference or a named pointer that is not NULL. */
bool svk_is_rescuable(svk_pass *pass, const svk_node *pointer, const char *at);

/* The address of an OPTIONAL's element, or NULL. A bad pointer is null if it is weak, or in a
 * rescue file. */
SVK_INLINE bool svk_get_optional(svk_pass *pass, const svk_node *node, const char *at,
                                 char **element) {
    *element = svk_optional_element(node, at);
    if (SVK_UNLIKELY(pass->mode.relaxed | node->is_weak) && *element &&
        svk_is_nullable_pointer(node) && !svk_is_rescuable(pass, node->element, at)) {
        pass->weak_cleared += node->is_weak;
        *element = NULL;
    }
    return !*element || node->held.placement == SVK_IN_PLACE ||
           svk_charge_block(pass, node->held.stride);
}

/* Whether an imported plan lists a row of a game's table with this id, given as by svk_key_bytes.
 * The game has such a row whatever the save has, so a reference to it cannot dangle. */
bool svk_is_listed_row(const svk_env *env, const svk_node *record, svk_text id);

/* Staged bytes, and where applying the load will put them. */
typedef struct svk_relocation {
    const char *from;
    char *to;
    size_t size;
} svk_relocation;

/* Makes each pending reference point to its record. Those into `moves` are noted. */
bool svk_ids_link(svk_pass *pass, char *root, const svk_relocation *moves, size_t move_count);

/* Points the noted references to where their targets are about to go. */
void svk_ids_repoint(const svk_pass *pass);

#endif
