/* savekit: versioned, atomic game saves.
 *
 * Describe your structs in tables (savekit/tables.h), open a kit, then save and load by slot.
 *
 * These hold for every call:
 * - `result` may be NULL. Otherwise it is filled in, on success too.
 * - Text and paths are UTF-8.
 * - One thread at a time may use a kit. Separate kits share nothing.
 * - The game's validator, steps and proxies run on the calling thread. In C++, a validator or a
 *   step must not throw. */
#ifndef SAVEKIT_H
#define SAVEKIT_H

#include "savekit/adopting.h"
#include "savekit/areas.h"
#include "savekit/background.h"
#include "savekit/config.h"
#include "savekit/migrate.h"
#include "savekit/result.h"
#include "savekit/schema.h"
#include "savekit/slots.h"
#include "savekit/storage.h"
#include "savekit/tables.h"

SAVEKIT_BEGIN_C_

/* Checks the tables and the config, and copies what it needs of the config. Touches no file.
 * Returns NULL on failure; for a wrong table the status is MISUSE and the message names the row. */
SAVEKIT_API savekit *savekit_open(const savekit_config *config, savekit_result *result);

/* Finishes background saves, then frees the kit, its area types and all loaded `const char *`
 * text. Returns the first background failure that no poll or wait collected, else OK.
 * NULL is allowed. */
SAVEKIT_API savekit_status savekit_close(savekit *kit);

/* Saves SAVEKIT_FROM(T, &state) to a slot, creating the folder if need be.
 *
 * OK means that the save survives a power cut. UNCONFIRMED means that it is in place but the disk
 * did not confirm it. After any other status the slot is as it was. State that a range, a
 * reference or the validator refuses gives INVALID and goes to the slot's rescue file. A slot
 * that a newer game wrote gives TOO_NEW.
 *
 * An earlier save of the state's own playthrough becomes a backup. Anything else is kept aside,
 * and `result->kept` names the file. */
SAVEKIT_API savekit_status savekit_save(savekit *kit, const char *slot, savekit_source state,
                                        savekit_result *result);

/* Loads a slot of either format, through any migrations and every check, into
 * SAVEKIT_INTO(T, &state) or SAVEKIT_REPLACE(T, &state). On failure the state is untouched, byte
 * for byte. EMPTY means that there is no such slot. The state goes on with the file's playthrough.
 */
SAVEKIT_API savekit_status savekit_load(savekit *kit, const char *slot, savekit_target state,
                                        savekit_result *result);

/* Gives a new game the tables' defaults, owned as loaded state is. Game-owned tables get their
 * new-game values. The validator does not run. It begins a new playthrough. */
SAVEKIT_API savekit_status savekit_init(savekit *kit, savekit_target state, savekit_result *result);

/* For a game that sets up a new game itself, without savekit_init: says that the state is now a new
 * playthrough, so that its saves keep the earlier one aside. Fails only with MISUSE or NO_MEMORY.
 */
SAVEKIT_API savekit_status savekit_new_playthrough(savekit *kit, savekit_source state,
                                                   savekit_result *result);

/* Frees the strings, lists, pointers and areas that the state owns, and zeroes what it freed, so
 * a second call is harmless. They must have come from the config's state_allocator or allocator,
 * which by default is malloc. Takes the kit's root type or one of its area types. */
SAVEKIT_API void savekit_release(savekit *kit, savekit_target state);

/* As savekit_save, but to memory. Free `bytes->data` with savekit_free; on failure it is NULL. */
SAVEKIT_API savekit_status savekit_encode(savekit *kit, savekit_source state, savekit_bytes *bytes,
                                          savekit_result *result);

/* As savekit_load, but from memory. */
SAVEKIT_API savekit_status savekit_decode(savekit *kit, const void *data, size_t size,
                                          savekit_target state, savekit_result *result);

/* Frees one block that the kit handed out. NULL is allowed. */
SAVEKIT_API void savekit_free(savekit *kit, void *block);

SAVEKIT_END_C_

#endif
