/* Going through a slot's backups and kept files from the newest. For the game's thread. */
#ifndef SVK_BACKUPS_H
#define SVK_BACKUPS_H

#include "slot/find.h"

/* Appends every file of the slot but its save, as svk_slot_file, examined and newest first. One
 * that could not be read has that as its status. */
bool svk_gather_backups(svk_slots *slots, const char *slot, svk_depth depth, svk_buffer *files,
                        savekit_result *result);

/* Something to try on a file's bytes. */
typedef struct svk_attempt {
    bool (*run)(svk_slots *slots, svk_slot_file *file, const svk_source *source, void *context,
                savekit_result *result);
    void *context;
} svk_attempt;

/* Opens the file, runs the attempt and closes it. */
bool svk_try_file(svk_slots *slots, svk_slot_file *file, svk_attempt attempt,
                  savekit_result *result);

/* Tries the slot's file with this name or, with NULL, each backup or kept file from the newest,
 * until an attempt succeeds. EMPTY if none does. */
bool svk_try_backups(svk_slots *slots, const char *slot, const char *name, svk_attempt attempt,
                     savekit_result *result);

/* The file that a restore takes, verified, for a caller that holds the lock. Without a name it is
 * the newest that loads, other than one with the same bytes as the save; and any file that
 * cannot be read is a failure, since it could be that one. */
bool svk_choose_backup(svk_slots *slots, const char *slot, const char *name, svk_slot_file *chosen,
                       savekit_result *result);

#endif
