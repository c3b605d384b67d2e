/* For salvage: the references in a save's JSON text whose targets were lost. It works on the text,
 * which need not load, so that salvage can change each reference where it stands. */
#ifndef CLI_DANGLING_H
#define CLI_DANGLING_H

#include "cli/path.h"
#include "contract/contract.h"

/* A key from a save is cut to this many bytes in a path, so that a report cannot outgrow it. */
enum { PATH_KEY_MAX = 200 };

/* Told, in the order of the text, of a reference to a record that is not there. */
typedef bool dangling_handler(void *context, const path_step *path, uint64_t start, uint64_t end);

/* Values that do not fit the plan are passed over. */
bool dangling_find(const svk_plan *plan, const svk_source *json, dangling_handler *handler,
                   void *context, savekit_result *result);

#endif
