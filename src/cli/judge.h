/* Whether the game would load a save and its areas, going by an exported schema. */
#ifndef CLI_JUDGE_H
#define CLI_JUDGE_H

#include "cli/cli.h"
#include "contract/rules.h"

/* All zeros is closed. It must stay where it is while open. */
typedef struct judge {
    json_t *description;
    svk_rules save;
    svk_rules *area_types;
    size_t area_type_count;
} judge;

typedef enum verdict {
    VERDICT_FITS,
    VERDICT_REFUSED,
    VERDICT_UNKNOWN /* No fault was found, but the save or an area is of another version. */
} verdict;

/* On failure it has complained, and is closed. */
bool judge_open(judge *self, const svk_env *env, const char *schema_path);
void judge_close(judge *self);

/* Unless the save fits, `result` has the bare reason. */
verdict judge_save(judge *self, const svk_source *save, savekit_result *result);

#endif
