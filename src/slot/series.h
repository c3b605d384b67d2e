/* Putting a file that is about to be replaced into a series of backups or kept files.
 *
 * It first becomes number 0 of the series, which displaces nothing. Only once the new save is in
 * place does the series move down, so a save that fails rotates nothing. A number 0 left by a crash
 * is listed like any other member, and moves down when the series is next used.
 *
 * Storage that cannot rename has no number 0: there the series moves down at once. */
#ifndef SVK_KEEP_H
#define SVK_KEEP_H

#include "slot/eviction.h"

/* A file that waits as number 0. */
typedef struct svk_staged_file {
    svk_file_place series;
    unsigned evicted; /* The member that it pushes out; 0 if there is room, or for a backup. */
} svk_staged_file;

typedef struct svk_keeping {
    const svk_claim *claim;
    svk_memo *memo;
    svk_staged_file staged[3]; /* One for each format, and the last good backup. */
    size_t count;
    bool aside; /* Something has been kept outside the backups. */
} svk_keeping;

/* Makes a file the newest backup. The oldest goes, unless the game loaded it in this run. */
bool svk_keep_as_backup(svk_keeping *keeping, const svk_found *file, savekit_result *result);

typedef enum svk_admission {
    SVK_ALWAYS,   /* In a full series, the least needed of the others goes. */
    SVK_IF_NEEDED /* The file stays out if it is itself the least needed. */
} svk_admission;

/* Keeps an examined file in a series other than the backups. `*name` becomes what it will be called
 * once settled, or "" if it stays out. */
bool svk_keep_aside(svk_keeping *keeping, const svk_found *file, svk_role series,
                    svk_admission admission, svk_filename *name, savekit_result *result);

/* Whether a series of kept files has one with this file's bytes. `*name` is that one, or "". A
 * member that cannot be read is taken to differ. */
bool svk_is_kept(const svk_claim *claim, const svk_found *file, svk_role series,
                 svk_filename *name);

/* The slot's other files, without those that this commit will push out. They must be freed. */
bool svk_keep_neighbours(const svk_keeping *keeping, bool whole_folder, svk_neighbours *near,
                         savekit_result *result);

/* One of these must follow. Their failures lose nothing, so they are not reported; but if `name` is
 * that of a file which has to stay as number 0, settling corrects it. */
void svk_keep_settle(svk_keeping *keeping, svk_filename *name);
void svk_keep_cancel(svk_keeping *keeping);

#endif
