/* Putting a file that is about to be replaced into a series of backups or kept files.
 *
 * It first becomes number 0 of the series, which displaces nothing. Only once the new save is in
 * place does the series move down, so a save that fails rotates nothing. A number 0 left by a crash
 * is listed like any other member, and moves down when the series is next used.
 *
 * Storage that cannot rename has no number 0: there the series moves down at once. */
#ifndef SVK_KEEP_H
#define SVK_KEEP_H

#include "slot/survey.h"

typedef struct svk_keeping {
    const svk_claim *claim;
    svk_file_place staged[3]; /* One for each format, and the last good backup. */
    size_t count;
} svk_keeping;

bool svk_keep(svk_keeping *keeping, const svk_found *file, svk_part series, savekit_result *result);
/* One of these must follow. Their failures lose nothing, so they are not reported. */
void svk_keep_settle(svk_keeping *keeping);
void svk_keep_cancel(svk_keeping *keeping);

/* `*same` is false if there is no `other`. */
bool svk_has_same_bytes(const svk_slots *slots, const svk_found *file, const char *other,
                        bool *same, savekit_result *result);

/* Gives a file's bytes a second name, which must be free, by a link or else by a synced copy. */
bool svk_duplicate(const svk_claim *claim, const char *from, const char *to,
                   savekit_result *result);
/* Renames a file or, on storage that cannot, copies and removes it. */
bool svk_move(const svk_claim *claim, const char *from, const char *to, savekit_result *result);

#endif
