#include "contract/findings.h"

#include <stdio.h>

bool svk_can_check(const savekit *kit, const char *path, savekit_result *result) {
    if (!kit || !path) {
        return svk_fail(result, SAVEKIT_MISUSE, "the kit or the path is NULL");
    }
    for (const savekit *each = kit; each; each = kit->parent ? NULL : each->next_area) {
        if (each->model.refusal.status != SAVEKIT_OK) {
            *result = each->model.refusal;
            return false;
        }
    }
    return true;
}

void svk_findings_name_area(savekit_result *problem, const char *area_type) {
    char subject[128] = "";
    if (area_type) {
        (void)snprintf(subject, sizeof subject, "area type %s", area_type);
    }
    svk_result_end(problem, subject);
}

void svk_findings_add(svk_findings *findings, const savekit_result *problem, int weight) {
    if (findings->count++ == 0 || weight > findings->weight) {
        *findings->result = *problem;
        findings->weight = weight;
    }
    if (findings->report) {
        findings->report(problem, findings->user);
    }
}

savekit_status svk_findings_end(svk_findings *findings) {
    savekit_result *result = findings->result;
    if (findings->count > 1) {
        char more[48];
        (void)snprintf(more, sizeof more, " (and %lu more)", (unsigned long)findings->count - 1);
        size_t used = strlen(result->message);
        if (used + strlen(more) < sizeof result->message) {
            memcpy(result->message + used, more, strlen(more) + 1);
        }
    }
    return result->status;
}

savekit_status svk_findings_abandon(svk_findings *findings, const char *subject) {
    savekit_status status = svk_result_end(findings->result, subject);
    if (findings->report) {
        findings->report(findings->result, findings->user);
    }
    return status;
}
