/* Keeping old saves loading: one step for each version, on a jansson tree.
 *
 * A step gets the same tree from either format. Values are as a JSON save spells them: enums are
 * names, blobs are base64, references are ids, and NaN, the infinities and integers above
 * INT64_MAX are strings. Keys and names are those of the step's own version. A key that the save
 * lacks is absent, and the version is not in the tree. */
#ifndef SAVEKIT_MIGRATE_H
#define SAVEKIT_MIGRATE_H

#include "rows.h"

#include <jansson.h>

SAVEKIT_BEGIN_C_

/* Changes `save` in place. Returns true, or savekit_fail(result, ...). */
typedef bool savekit_step(json_t *save, void *user, savekit_result *result);

/* Registers the step from version `from` to the next. NULL says that the tables cover the change:
 * a new field, SAVEKIT_WAS, SAVEKIT_DROPPED, a wider number. If this call fails, so does every
 * later load, with the reason. */
SAVEKIT_API savekit_status savekit_register_migration(savekit *kit, int from, savekit_step *step);

/* The same, for a step that is called on each record of one list or map, so that the whole save
 * need never be a tree. `list` is its key in that version, or keys joined by dots. */
SAVEKIT_API savekit_status savekit_register_list_migration(savekit *kit, int from, const char *list,
                                                           savekit_step *step);

/* Loads a tree that the game built from a file older than savekit, as a save of `version`,
 * through the same steps and checks. The tree stays the caller's, and is not changed. */
SAVEKIT_API savekit_status savekit_import(savekit *kit, const json_t *tree, int version,
                                          savekit_target state, savekit_result *result);

/* Parses one JSON value as a load would, whatever the locale. Free it with json_decref. Returns
 * NULL on failure. */
SAVEKIT_API json_t *savekit_parse(savekit *kit, const char *text, size_t size,
                                  savekit_result *result);

/* ---- Helpers for steps. A path is keys joined by dots, as in "player.stats.health". Each
 * returns false with the reason in `result`, so that calls chain with &&. ---- */

/* Renames or moves a value, making objects on the way. Does nothing if `from` is absent, and
 * fails if `to` is taken. */
SAVEKIT_API bool savekit_move(json_t *tree, const char *from, const char *to,
                              savekit_result *result);

/* Sets a value, making objects on the way. Takes over `value` even on failure, and fails if it is
 * NULL, so `json_integer(3)` can be passed unchecked. */
SAVEKIT_API bool savekit_set(json_t *tree, const char *path, json_t *value, savekit_result *result);

/* As savekit_set, but keeps a value that is already there. */
SAVEKIT_API bool savekit_set_default(json_t *tree, const char *path, json_t *value,
                                     savekit_result *result);

/* Removes a value, if it is there. */
SAVEKIT_API bool savekit_remove(json_t *tree, const char *path, savekit_result *result);

/* Read a number however it is spelled (9, 9.0, "NaN"), and fail on anything else. If the path is
 * absent they succeed and leave `*value` alone, so set it to the default first. */
SAVEKIT_API bool savekit_get_real(const json_t *tree, const char *path, double *value,
                                  savekit_result *result);
SAVEKIT_API bool savekit_get_integer(const json_t *tree, const char *path, int64_t *value,
                                     savekit_result *result);

/* As json_real, but NaN and the infinities work too. */
SAVEKIT_API json_t *savekit_real(double value);

/* Calls `step` on each element of the list or map at `path`, except nulls. Lists met along the
 * path are walked too: "rooms.enemies" is every enemy of every room. */
SAVEKIT_API bool savekit_for_each(json_t *tree, const char *path, savekit_step *step, void *user,
                                  savekit_result *result);

SAVEKIT_END_C_

#endif
