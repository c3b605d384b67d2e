/* What becomes of the files that a commit replaces.
 *
 * An earlier save of the same playthrough becomes an ordinary backup. A save from a newer game
 * stops the commit. Anything else is kept aside, in the series that says why. When in doubt a file
 * is kept, since that costs only disk. */
#ifndef SVK_REPLACED_H
#define SVK_REPLACED_H

#include "slot/commit.h"
#include "slot/series.h"

typedef struct svk_replacement {
    const svk_request *request;
    svk_survey survey; /* The files from before, examined and ranked. */
    svk_keeping keeping;
    /* For the result: one of those files, what it is kept as, and whether it had diverged. */
    const svk_found *reported;
    svk_filename kept;
    bool diverged;
} svk_replacement;

/* Examines the slot's files, and fails if one must not be replaced. */
bool svk_replacement_start(svk_replacement *old, const svk_claim *claim, const svk_request *request,
                           savekit_result *result);

/* Gives each file that must outlast the commit its second name. */
bool svk_replacement_keep(svk_replacement *old, savekit_result *result);

#endif
