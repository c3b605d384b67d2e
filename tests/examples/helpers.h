/* What the tests of the three games share. */
#ifndef EXAMPLES_HELPERS_H
#define EXAMPLES_HELPERS_H

#include "support/checks.h"
#include "support/files.h"

/* A test whose state is the path of an empty folder. */
#define in_folder(test) cmocka_unit_test_setup_teardown(test, folder_setup, folder_teardown)

/* The path of something in the source tree. The caller frees it. */
char *source_path(const char *relative);

/* Checks a game's tables against examples/GAME/schema.json, and loads examples/GAME/past-saves.
 * With SAVEKIT_RELEASE set in the environment, a schema that passes is then exported afresh. */
void check_against_past_releases(savekit *kit, const char *game);

/* Cuts a file to half its length. */
void damage(const char *folder, const char *name);

#endif
