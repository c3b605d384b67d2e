/* Learning in CI, not from players, that a change breaks their saves.
 *
 * Register the migrations and add the area types first: these calls cover all of them. Paths name
 * real files, whatever storage the kit's slots use. */
#ifndef SAVEKIT_SCHEMA_H
#define SAVEKIT_SCHEMA_H

#include "config.h"

SAVEKIT_BEGIN_C_

/* Is told of each problem that a check finds. `problem` lasts until the call returns. */
typedef void savekit_reporter(const savekit_result *problem, void *user);

/* Writes the tables to a file, atomically, as JSON Schema 2020-12. Do this at each release and
 * check the file in. It keeps every earlier version that the file has, and replaces the kit's own.
 * A file that is DAMAGED, or has a later version and so is TOO_NEW, is left as it is. */
SAVEKIT_API savekit_status savekit_export_schema(savekit *kit, const char *path,
                                                 savekit_result *result);

/* Compares the tables with an exported schema, and runs the steps on made-up saves of each version
 * in it. OK means that each change comes with the version and the step that it needs, and that
 * those saves load with nothing lost. Otherwise the status is INVALID, and `result` has the worst
 * problem: the field, what is wrong and the fix. A file that is missing gives EMPTY, and one that
 * is not such a schema DAMAGED. `report` may be NULL. Steps and proxies are called many times. */
SAVEKIT_API savekit_status savekit_check_schema(savekit *kit, const char *path,
                                                savekit_reporter *report, void *user,
                                                savekit_result *result);

/* Makes up a save of a version in the exported schema at `path`, for savekit_decode or a file.
 * Every field, list and map is filled, always with the same values. EMPTY if the schema does not
 * describe that version. Free `bytes->data` with savekit_free; on failure it is NULL. */
SAVEKIT_API savekit_status savekit_sample_save(savekit *kit, const char *path, int version,
                                               savekit_format format, savekit_bytes *bytes,
                                               savekit_result *result);

/* Loads every *.json and *.sav file in a folder, and every area in each, through the steps and the
 * validators. A save that loads only in part fails too. It changes neither the files nor the game's
 * state. `result` has the first failure, with the file's name; a folder without any save gives
 * EMPTY. `report` may be NULL. */
SAVEKIT_API savekit_status savekit_check_saves(savekit *kit, const char *folder,
                                               savekit_reporter *report, void *user,
                                               savekit_result *result);

SAVEKIT_END_C_

#endif
