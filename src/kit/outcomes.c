#include "kit/outcomes.h"

bool svk_is_failure(savekit_status status) {
    return status != SAVEKIT_OK && status != SAVEKIT_SUPERSEDED;
}

static void drop_outcome(svk_outcomes *outcomes, svk_outcome **link) {
    svk_outcome *outcome = *link;
    *link = outcome->next;
    svk_free(outcomes->env, outcome);
}

/* Fetches the platform's answers, and returns how many outcomes there are. */
static size_t refresh_outcomes(svk_outcomes *outcomes) {
    size_t count = 0;
    for (svk_outcome **link = &outcomes->first; *link;) {
        svk_outcome *outcome = *link;
        savekit_result *result = &outcome->result;
        if (outcome->awaiting && svk_slots_persisted(outcomes->slots, outcome->ticket, result)) {
            outcome->awaiting = false;
            (void)svk_result_end(result, result->slot);
        }
        if (outcome->silent && !outcome->awaiting) {
            drop_outcome(outcomes, link);
        } else {
            link = &outcome->next;
            count++;
        }
    }
    return count;
}

/* Drops the oldest plain success, or else merges two like failures. False if it can do neither. */
static bool shed_outcome(svk_outcomes *outcomes) {
    for (svk_outcome **link = &outcomes->first; *link && (*link)->next; link = &(*link)->next) {
        if (!(*link)->awaiting && !svk_is_failure((*link)->result.status) &&
            !(*link)->result.diverged) {
            drop_outcome(outcomes, link);
            return true;
        }
    }
    for (svk_outcome *first = outcomes->first; first; first = first->next) {
        for (svk_outcome **link = &first->next; *link && !first->awaiting; link = &(*link)->next) {
            const svk_outcome *later = *link;
            if (svk_is_failure(first->result.status) &&
                later->result.status == first->result.status &&
                strcmp(later->result.slot, first->result.slot) == 0) {
                first->repeats += later->repeats + 1;
                drop_outcome(outcomes, link);
                return true;
            }
        }
    }
    return false;
}

void svk_outcomes_add(svk_outcomes *outcomes, svk_outcome *outcome) {
    if (outcome->result.status == SAVEKIT_OK && svk_slots_persist_later(outcomes->slots)) {
        outcome->awaiting = true;
        outcome->ticket = svk_slots_persist(outcomes->slots);
    }
    svk_outcome **end = &outcomes->first;
    while (*end) {
        end = &(*end)->next;
    }
    outcome->next = NULL;
    *end = outcome;
    size_t count = refresh_outcomes(outcomes);
    while (count > SVK_OUTCOMES_MAX && shed_outcome(outcomes)) {
        count--;
    }
}

bool svk_outcomes_take(svk_outcomes *outcomes, savekit_result *result) {
    (void)refresh_outcomes(outcomes);
    svk_outcome *first = outcomes->first;
    if (!first || first->awaiting) {
        return false;
    }
    *result = first->result;
    if (first->repeats) {
        first->repeats--;
    } else {
        drop_outcome(outcomes, &outcomes->first);
    }
    return true;
}

bool svk_outcomes_awaiting(svk_outcomes *outcomes) {
    (void)refresh_outcomes(outcomes);
    const svk_outcome *outcome = outcomes->first;
    while (outcome && !outcome->awaiting) {
        outcome = outcome->next;
    }
    return outcome != NULL;
}

savekit_status svk_outcomes_close(svk_outcomes *outcomes) {
    (void)refresh_outcomes(outcomes);
    savekit_status status = SAVEKIT_OK;
    while (outcomes->first) {
        const svk_outcome *first = outcomes->first;
        savekit_status own = first->awaiting ? SAVEKIT_UNCONFIRMED : first->result.status;
        if (status == SAVEKIT_OK && !first->silent && svk_is_failure(own)) {
            status = own;
        }
        drop_outcome(outcomes, &outcomes->first);
    }
    return status;
}
