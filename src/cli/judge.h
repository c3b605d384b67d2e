/* Whether the game would load a save and its areas, going by an exported schema. The library
 * rehearses the load with the schema's model, and so checks values, ids and references itself. */
#ifndef CLI_JUDGE_H
#define CLI_JUDGE_H

#include "contract/contract.h"

typedef enum verdict {
    VERDICT_FITS,
    VERDICT_REFUSED,
    VERDICT_UNKNOWN /* No fault was found, but the save or an area is of another version. */
} verdict;

/* Unless the save fits, `result` has the bare reason. */
verdict judge_save(svk_contract *schema, const svk_source *save, savekit_result *result);

#endif
