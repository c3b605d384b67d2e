/* The ids in a save's JSON text, and the references to them, found with a schema's help. */
#ifndef CLI_REFERENCES_H
#define CLI_REFERENCES_H

#include "cli/path.h"
#include "contract/rules.h"

/* A key from a save is cut to this many bytes in a path, so that a report cannot outgrow it. */
enum { PATH_KEY_MAX = 200 };

/* Whether the schema has ids at all. */
bool references_matter(const svk_rules *rules);

/* Told, in the order of the text, of a reference to a record that is not there. */
typedef bool dangling_handler(void *context, const path_step *path, uint64_t start, uint64_t end);

/* With no handler, fails as a load would: for such a reference, a repeated id, or a row that the
 * game's table lacks. Values that do not fit the schema are passed over. */
bool references_follow(const svk_rules *rules, const svk_source *json, dangling_handler *handler,
                       void *context, savekit_result *result);

#endif
