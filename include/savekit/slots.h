/* The load menu, backups and recovery.
 *
 * A slot's name is UTF-8 and may have spaces. One that could not be a file's name on every platform
 * is MISUSE. The calls that change a slot have savekit_save's outcomes: OK survives a power cut,
 * and a crash leaves the slot's save whole, old or new. */
#ifndef SAVEKIT_SLOTS_H
#define SAVEKIT_SLOTS_H

#include "rows.h"

SAVEKIT_BEGIN_C_

/* Writes the platform's usual folder for a game's saves to `path`, or "" on failure. It does not
 * create it. `game` follows the rules for a slot's name. */
SAVEKIT_API savekit_status savekit_user_folder(const char *game, char *path, size_t capacity,
                                               savekit_result *result);

typedef enum savekit_role {
    SAVEKIT_ROLE_SLOT,
    SAVEKIT_ROLE_BACKUP,
    SAVEKIT_ROLE_KEPT,  /* Set aside when it was replaced, outside the backups' rotation. */
    SAVEKIT_ROLE_RESCUE /* State that a save refused. */
} savekit_role;

typedef struct savekit_entry {
    char slot[SAVEKIT_SLOT_MAX + 1];
    char file[SAVEKIT_FILE_MAX + 1]; /* Its name in the folder. */
    savekit_role role;
    savekit_status status; /* OK, or why it will not load. */
    savekit_format format;
    int version;
    int64_t saved_at; /* Milliseconds since 1970 UTC. */
    uint64_t size;    /* Bytes. */
    /* The same in all the saves that go back to one new game; 0 if the file does not say. */
    uint64_t playthrough;
    uint32_t length; /* How many saves that playthrough had had by then. */

    uint64_t reserved_[8];
} savekit_entry;

/* Free `entries` with savekit_free. On failure the list is empty. */
typedef struct savekit_entries {
    savekit_entry *entries;
    size_t count;
} savekit_entries;

/* Lists the slots, newest first, whatever the clock said. It reads only the two ends of each file,
 * so a slot listed as OK can still fail to load. A folder that does not exist yet has no slots, and
 * files of another config.kind are left out. It also removes temporary files that a crash left. */
SAVEKIT_API savekit_status savekit_list(savekit *kit, savekit_entries *list,
                                        savekit_result *result);

/* "Continue": as savekit_load, from the newest slot that loads. `result->slot` says which, and
 * `result->fell_back` that a slot which may be newer would not load. If none loads, the result is
 * that of the newest. EMPTY if there are no slots. */
SAVEKIT_API savekit_status savekit_load_latest(savekit *kit, savekit_target state,
                                               savekit_result *result);

/* Loads only the rows marked SAVEKIT_SUMMARY, and zeroes the other listed members. Release it as
 * any loaded state. The validator does not run. */
SAVEKIT_API savekit_status savekit_load_summary(savekit *kit, const char *slot,
                                                savekit_target state, savekit_result *result);

/* OK if the slot has a file, whole or not; EMPTY if it has none; else why that is unknown. */
SAVEKIT_API savekit_status savekit_exists(savekit *kit, const char *slot, savekit_result *result);

/* Removes a slot for good, with its backups, kept files and rescue file. EMPTY if it had none. */
SAVEKIT_API savekit_status savekit_delete(savekit *kit, const char *slot, savekit_result *result);

/* Saves one slot's file to another slot, as it is but with the time now. What it replaces is kept.
 * A damaged `from` is refused, and so is a `to` that a newer game wrote. */
SAVEKIT_API savekit_status savekit_copy(savekit *kit, const char *from, const char *to,
                                        savekit_result *result);

/* Moves a slot with all its files. EMPTY if there is no `from`; MISUSE if `to` is taken. */
SAVEKIT_API savekit_status savekit_rename(savekit *kit, const char *from, const char *to,
                                          savekit_result *result);

/* Lists a slot's backups, kept files and rescue file, or with NULL every slot's, newest first. It
 * reads each file in full to verify it. */
SAVEKIT_API savekit_status savekit_list_backups(savekit *kit, const char *slot,
                                                savekit_entries *list, savekit_result *result);

/* Loads a file that savekit_list_backups named or, with NULL, the newest backup or kept file that
 * loads, other than a .damaged or a rescue file. EMPTY if there is none. It changes no file: the
 * next save replaces a damaged slot. */
SAVEKIT_API savekit_status savekit_load_backup(savekit *kit, const char *slot, const char *file,
                                               savekit_target state, savekit_result *result);

/* Makes such a file, or with NULL the newest that loads, the slot's save again. What it replaces
 * is kept, as by a save. NULL fails if a file that could be the newest cannot be read. */
SAVEKIT_API savekit_status savekit_restore(savekit *kit, const char *slot, const char *file,
                                           savekit_result *result);

/* Loads the slot's rescue file without ranges or the validator, and leaves why the save was refused
 * in the result's message. Values come back as they were refused, so an enum may have no name and a
 * `char` array no NUL; bad references are NULL. */
SAVEKIT_API savekit_status savekit_load_rescue(savekit *kit, const char *slot, savekit_target state,
                                               savekit_result *result);

SAVEKIT_END_C_

#endif
