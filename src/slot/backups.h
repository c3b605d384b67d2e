/* Choosing among a slot's backups and kept files. */
#ifndef SVK_BACKUPS_H
#define SVK_BACKUPS_H

#include "slot/find.h"

/* Appends every file of the slot but its save, as svk_found, examined and newest first. One that
 * could not be read has that as its status. */
bool svk_backups_gather(savekit *kit, const char *slot, svk_depth depth, svk_buffer *files,
                        savekit_result *result);

/* Offers `use` the named file of the slot or, with NULL, each backup or kept file from the newest,
 * until one meets no objection. EMPTY if there is none. */
typedef bool svk_backup_use(savekit *kit, svk_found *file, void *context, savekit_result *result);
bool svk_backups_try(savekit *kit, const char *slot, const char *file, svk_backup_use *use,
                     void *context, savekit_result *result);

/* Whether savekit_load_backup would find a file to load into `state`. */
bool svk_backups_offer(savekit *kit, const char *slot, savekit_target state);

/* The file that a restore takes, verified, for a caller that has claimed the slot. Without a name
 * it is the newest that loads, other than one with the same bytes as the save; and any file that
 * cannot be read is a failure, since it could be that one. */
bool svk_backups_choose(savekit *kit, const char *slot, const char *file, svk_found *chosen,
                        savekit_result *result);

/* An examined file's status, with its version judged too. */
savekit_status svk_found_status(const savekit *kit, const svk_found *file);

#endif
