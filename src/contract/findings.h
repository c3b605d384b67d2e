/* What savekit_check_schema and savekit_check_saves share: each reports every problem that it
 * finds, and leaves the gravest in its result. */
#ifndef SVK_FINDINGS_H
#define SVK_FINDINGS_H

#include "base/result.h"
#include "kit/kit.h"

/* Refuses NULL, and a kit that a failed registration has left unable to load. */
bool svk_can_check(const savekit *kit, const char *path, savekit_result *result);

/* The problems that a check has found. `result` keeps the first of the greatest weight. */
typedef struct svk_findings {
    savekit_reporter *report; /* May be NULL. */
    void *user;
    savekit_result *result;
    size_t count;
    int weight;
} svk_findings;

/* The schema check's weights. A forgotten key explains other problems, and so comes before them. */
enum { SVK_WEIGHT_HARMLESS, SVK_WEIGHT_BREAKING, SVK_WEIGHT_FORGOTTEN };

/* As svk_result_end, for a problem of the save or, unless that is NULL, of an area type. */
void svk_findings_name_area(savekit_result *problem, const char *area_type);
/* Takes a problem that svk_result_end has finished. */
void svk_findings_add(svk_findings *findings, const savekit_result *problem, int weight);
/* Says in the result's message how many other problems there are. */
savekit_status svk_findings_end(svk_findings *findings);
/* For a check that could not be finished: the result holds the bare reason, which is reported. */
savekit_status svk_findings_abandon(svk_findings *findings, const char *subject);

#endif
