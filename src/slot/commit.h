/* The commit: making new content a slot's save, so that the slot has a whole one at every moment.
 *
 * commit.c has the stages that every commit goes through. How the new file gets into place depends
 * on the storage, and is a protocol:
 *
 * - commit_by_rename.c writes a temporary file and renames it over the save.
 * - commit_two_copies.c, for storage that cannot rename, overwrites the older of two copies.
 *
 * Either one first has the old files kept. replaced.h says which series each belongs in, series.h
 * makes room there, and eviction.h chooses what a full series loses. */
#ifndef SVK_COMMIT_H
#define SVK_COMMIT_H

#include "slot/find.h"

typedef enum svk_admission {
    SVK_ALWAYS,   /* The default. In a full series, the least needed of the others goes. */
    SVK_IF_NEEDED /* The file stays out if it is itself the least needed. */
} svk_admission;

/* A file's way into a series of backups or kept files. */
typedef struct svk_series_entry {
    svk_file_place series; /* Its number is not used. */
    svk_admission admission;
    /* Set by svk_plan_entry: */
    unsigned evicted; /* The member that it pushes out; 0 if there is room, or for a backup. */
    bool stays_out;
} svk_series_entry;

typedef struct svk_commit svk_commit;

typedef struct svk_protocol {
    /* The new file's role when the save already has the name that SVK_ROLE_MAIN gives. */
    svk_role role_after_main;
    /* Writes the new file, keeps the old ones, and makes the new one the save. */
    bool (*install)(svk_commit *commit, savekit_result *result);
    /* Once that is on the disk: removes old candidates that it did not overwrite. */
    bool (*clean_up)(svk_commit *commit, savekit_result *result);

    /* Called back while `install` has the old files kept. The first gives a file's bytes a name in
     * a series. The second renames or copies a backup that is about to be overwritten. */
    bool (*enter_series)(svk_commit *commit, const svk_slot_file *file, svk_series_entry *entry,
                         savekit_result *result);
    bool (*spare_backup)(const svk_slot_lock *lock, const char *from, const char *to,
                         savekit_result *result);
} svk_protocol;

svk_protocol svk_rename_protocol(void);
svk_protocol svk_two_copy_protocol(void);

struct svk_commit {
    svk_slots *slots;
    const svk_slot_lock *lock; /* Names the slot. */
    const svk_request *request;
    svk_history *history;
    svk_protocol protocol;
    svk_candidates old; /* Verified and ranked. */

    /* The new file. */
    svk_stamp stamp;
    svk_file_place place;
    svk_filename name;
    svk_location location;
    svk_file_info info; /* The wanted permissions and date; once written, the real ones. */

    /* Entries that the rename protocol has begun: one for each format, and the last good backup. */
    svk_series_entry pending[3];
    size_t pending_count;
    bool kept_aside; /* Something has been kept outside the backups. */

    /* For the result: an old file, the name that it is kept under, and whether it had diverged. */
    const svk_slot_file *reported;
    svk_filename kept;
    bool diverged;
};

/* As svk_slots_commit, for a caller that holds the slot's lock. */
bool svk_commit_locked(const svk_slot_lock *lock, const svk_request *request,
                       savekit_result *result);

/* A request for content that comes from a save with this header. For the game's thread. */
svk_request svk_request_copy(svk_slots *slots, svk_history *to, svk_purpose purpose,
                             const svk_header *source, svk_content content);

#endif
