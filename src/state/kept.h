/* The text in which a list keeps the elements that it has skipped (SAVEKIT_KEEP_UNKNOWN). It is in
 * a `char *` beside the list, and is saved as any other string, so neither format knows of it.
 * "Kept content" in docs/formats.md specifies it.
 *
 * What is kept is always of the same version as the rest of its save or state. To hold to that, a
 * load of an older save puts it back into the save's tree before the first step (migrate/splice.h),
 * and sifts it out again after the last.
 *
 * While a load decodes, what the save had kept and what is being skipped are both added to the
 * member, in either order. restore.h then makes one series of them. */
#ifndef SVK_KEPT_H
#define SVK_KEPT_H

#include "state/pass.h"
#include "value/value.h"

/* In a kept variant, says which of its values have missed some steps (migrate/catch_up.h). */
#define SVK_MISSED_KEY "$missed"

typedef struct svk_kept {
    size_t place;  /* How many of the list's elements come before it... */
    bool is_fresh; /* ...or, if this load has skipped it, its index in the save. */
    svk_text key;  /* In a map; otherwise its data is NULL. */
    svk_value value;
    size_t line; /* Where it was read, which orders those that have one place. */
} svk_kept;

/* The text of the list at `at`. Its data is NULL if there is none. */
SVK_INLINE svk_text svk_kept_text(const svk_node *list, const char *at) {
    const char *text = svk_load_pointer(at + list->kept_at);
    return (svk_text){text, text ? strlen(text) : 0};
}

/* Frees that. */
void svk_clear_kept(svk_pass *pass, const svk_node *list, char *at);

/* Adds a line. If `*printer` is NULL, this opens one. The caller closes it, whatever fails. */
bool svk_print_kept(svk_pass *pass, svk_printer **printer, const svk_kept *entry);
void svk_close_kept(const svk_pass *pass, svk_printer *printer);

/* Adds all that was printed, if `printer` is not NULL, to the list's text. */
bool svk_store_kept(svk_pass *pass, const svk_node *list, char *at, svk_printer *printer);

/* Appends a svk_kept to `entries` for each line, in the order of their places. */
bool svk_parse_kept(svk_pass *pass, svk_text text, svk_arena *arena, svk_buffer *entries);

/* ---- Older saves ---- */

/* For a load that meets anything kept, or to be kept. If the save is an older one and is not being
 * spliced, this fails and sets `needs_splice`, so that the load begins again. */
bool svk_meet_kept(svk_pass *pass);

/* The same for any that is within a value. */
bool svk_meet_kept_within(svk_pass *pass, const svk_value *value);

/* The same for a kept element of any save, if some value within it has missed its steps. */
bool svk_meet_missed_steps(svk_pass *pass, const svk_value *value);

/* Fails for an unknown element that a typed step stands in the way of keeping. */
bool svk_refuse_keeping(svk_pass *pass);

#endif
