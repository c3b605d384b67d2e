/* Copying, moving and comparing whole files within a slot's folder. */
#ifndef SVK_TRANSFER_H
#define SVK_TRANSFER_H

#include "slot/find.h"

/* `*same` is false if there is no `other`. */
bool svk_has_same_bytes(const svk_slots *slots, const svk_slot_file *file, const char *other,
                        bool *same, savekit_result *result);

/* Gives a file's bytes a second name, which must be free unless the storage cannot rename: by a
 * link, or else by a synced copy with the same date and permissions. */
bool svk_duplicate(const svk_slot_lock *lock, const char *from, const char *to,
                   savekit_result *result);
/* Renames a file or, on storage that cannot, copies and removes it. */
bool svk_move(const svk_slot_lock *lock, const char *from, const char *to, savekit_result *result);

bool svk_remove(const svk_folder *folder, const char *name, savekit_result *result);

#endif
