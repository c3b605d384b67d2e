/* Keeping old saves loading. Each version has one or more steps to the next, which run in the order
 * of their registering. If registering one fails, so does every later load, with the reason.
 *
 * A step sees the keys and names of its own version, and the same values from either format. */
#ifndef SAVEKIT_MIGRATE_H
#define SAVEKIT_MIGRATE_H

#include "machinery.h"

#include <jansson.h>

SAVEKIT_BEGIN_C_

/* Says which struct or enum a step is for, by the name that it has today. */
#define SAVEKIT_TYPE(T) SAVEKIT_GETTER_(T)()

/* ---- Moves, which need no code and take no time ---- */

/* In each struct of this type, version `from` had at `old_path` what the next has at `new_path`. A
 * path is keys joined by dots; the keys that both start with may go through lists and maps. NULL
 * for the new path drops the value. For an enum or flags, the two are names. */
SAVEKIT_API savekit_status savekit_register_move(savekit *kit, int from, const savekit_type *type,
                                                 const char *old_path, const char *new_path);

/* ---- Typed steps ---- */

/* Makes a step of a function from one struct that has a table to another:
 *
 *     bool convert(const Old *old, New *now, savekit_context *context);
 *
 * `now` starts with each member of `old` that has the same key and fits, and defaults elsewhere.
 * The step must set one that did not fit, and may be run again on a copy to see if it has. `now` is
 * copied afterwards and never freed: point it into `old`, at literals or at savekit_scratch. Do not
 * free or reallocate what either struct is given. A reference can be copied, but not followed. This
 * stands at file scope, below both tables. */
#define SAVEKIT_TYPED_STEP(Old, New, convert) SAVEKIT_TYPED_STEP_(Old, New, convert)
#define SAVEKIT_TYPED(convert) savekit_typed_##convert##_()

/* Registers SAVEKIT_TYPED(convert) for each struct of this type, wherever it is nested. */
SAVEKIT_API savekit_status savekit_register_typed_step(savekit *kit, int from,
                                                       const savekit_type *type,
                                                       savekit_typed_step step);

/* ---- Steps on a jansson tree ----
 *
 * Values are as a JSON save spells them: enums are names, blobs are base64, references are ids, and
 * NaN, the infinities and integers above INT64_MAX are strings. A key that the save lacks is
 * absent. The version is not in the tree, and nor is what an area holds. */

/* Changes `save` in place. Returns true, or savekit_fail(result, ...). */
typedef bool savekit_step(json_t *save, void *user, savekit_result *result);

/* Registers a step on the whole save, from version `from` to the next. NULL says that the tables
 * cover the change: a new field, SAVEKIT_WAS, SAVEKIT_DROPPED, a wider number. */
SAVEKIT_API savekit_status savekit_register_migration(savekit *kit, int from, savekit_step *step);

/* The same for each record of one list, map or grid, or for one struct, so that the whole save need
 * never be a tree. `list` is a path as for savekit_for_each. If it can lead nowhere, a load that
 * needs the step gives MISUSE. */
SAVEKIT_API savekit_status savekit_register_list_migration(savekit *kit, int from, const char *list,
                                                           savekit_step *step);

/* The same for each struct or tuple of this type, wherever it is nested. */
SAVEKIT_API savekit_status savekit_register_type_migration(savekit *kit, int from,
                                                           const savekit_type *type,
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

/* Calls `step` on each element of the list or map at `path`, except nulls; in a grid or a list of
 * lists of structs, on each struct. Lists and maps along the path are walked too: "rooms.enemies"
 * is every enemy of every room. Pass on the step's own `result`. */
SAVEKIT_API bool savekit_for_each(json_t *tree, const char *path, savekit_step *step, void *user,
                                  savekit_result *result);

SAVEKIT_END_C_

#endif
