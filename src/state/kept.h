/* The text in which a list keeps the elements that it has skipped (SAVEKIT_KEEP_UNKNOWN). It is in
 * a `char *` beside the list, and is saved as any other string, so neither format knows of it.
 *
 * It is one JSON object after another, each on a line: see "Kept content" in docs/formats.md. While
 * a load decodes, what the save had kept and what is being skipped are both added to the member, in
 * either order. migrate/restore.h then makes one series of them. */
#ifndef SVK_KEPT_H
#define SVK_KEPT_H

#include "state/pass.h"
#include "value/value.h"

typedef struct svk_kept {
    int version;   /* That of `key` and `value`. */
    size_t place;  /* How many of the list's elements come before it... */
    bool is_fresh; /* ...or, if this load has skipped it, its index in the save. */
    svk_text key;  /* In a map; otherwise its data is NULL. */
    svk_value value;
} svk_kept;

/* The text of the list at `at`. Its data is NULL if there is none. */
SVK_INLINE svk_text svk_kept_text(const svk_node *list, const char *at) {
    const char *text = svk_load_pointer(at + list->kept_at);
    return (svk_text){text, text ? strlen(text) : 0};
}

/* Frees that. */
void svk_clear_kept(svk_pass *pass, const svk_node *list, char *at);

/* Adds a line. If `*printer` is NULL, this opens one. Even after a failure, the caller closes it. */
bool svk_print_kept(svk_pass *pass, svk_printer **printer, const svk_kept *entry);
void svk_close_kept(const svk_pass *pass, svk_printer *printer);

/* Adds all that was printed, if `printer` is not NULL, to the list's text. */
bool svk_store_kept(svk_pass *pass, const svk_node *list, char *at, svk_printer *printer);

/* Appends a svk_kept to `entries` for each line of the list's text. */
bool svk_parse_kept(svk_pass *pass, const svk_node *list, const char *at, svk_arena *arena,
                    svk_buffer *entries);

#endif
