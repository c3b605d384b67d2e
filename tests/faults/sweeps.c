/* Fails each file call, and each allocation, of each scenario in turn. */
#include "faults/scenarios.h"
#include "support/random.h"

#include <errno.h>
#include <stdio.h>

static const fault_kind file_faults[] = {
    {"EIO", 0, EIO, false, 0},
    {"lasting EIO", 0, EIO, true, 0},
    {"ENOSPC", CALL_TAKES_SPACE, ENOSPC, false, 1},
    {"lasting ENOSPC", CALL_TAKES_SPACE, ENOSPC, true, 2},
    {"EINTR", 0, EINTR, false, 0},
    {"a short transfer", CALL_TRANSFERS, 0, false, 0},
    {"lasting short transfers", CALL_TRANSFERS, 0, true, 0},
    {"EIO after the last byte", CALL_OVERWRITES, EIO, false, 3},
    {"lasting EIO after the first bytes", 0, EIO, true, 2},
};

static size_t faults_injected;

static void visit_new(const disk *aftermath, void *t) {
    require_new(t, aftermath);
}

static void visit_old_or_new(const disk *aftermath, void *t) {
    require_old_or_new(t, aftermath);
}

static void require_as_before(const trial *t, const disk *d, bool lasting) {
    view seen = view_of(t->setting, d);
    unsigned traits = t->plan.traits;
    require_old_or_new(t, d);
    /* Storage that fails for good keeps its torn file. */
    bool two_copies = t->setting.ground == GROUND_TWO_COPIES;
    for (size_t i = 0; i < (traits & RENAMES ? 1 : COUNT_OF(seen.slots)); i++) {
        bool torn_first = two_copies && lasting && seen.slots[i] == FAILED(DAMAGED);
        trial_require(t, seen.slots[i] == t->plan.before[i] || torn_first, &seen);
    }
    trial_require(t, two_copies || traits & DELETES || !(t->before.backups & ~seen.backups), &seen);
    trial_require(t, lasting || disk_count_files(d, ".tmp") <= disk_count_files(t->start, ".tmp"),
                  &seen);
}

/* The session has acted under a fault, which may show as `failure`. */
static void judge_and_end(const trial *t, session *s, outcome came, outcome failure, bool lasting) {
    const scenario *plan = &t->plan;
    faults_injected++;
    bool done = came == plan->answer;
    bool unconfirmed = came == FAILED(UNCONFIRMED) && failure && !(plan->traits & READS);
    bool unrescued = came == FAILED(INVALID) && failure && plan->traits & RESCUES;
    bool passed_over = came > 0 && came < plan->answer && failure && plan->traits & PICKS;
    if (!(done || unconfirmed || unrescued || passed_over || (failure && came == failure))) {
        char digits[12];
        print_error("it came to %s: %s\n", outcome_name(came, digits), s->result.message);
        trial_fail(t, "the status is right", NULL, __FILE__, __LINE__);
    }
    disk *left = disk_copy(machine.disk);

    /* The same kit must be able to try again. A rename may first need its duplicate deleted. */
    machine.fault = NULL;
    s->heap.fail_at = 0;
    bool again = !done && !unconfirmed;
    if (again && plan->traits & RENAMES && savekit_exists(s->kit, "b", NULL) == SAVEKIT_OK) {
        again = false;
    }
    trial_require(t, !again || plan->act(s) == plan->answer, NULL);
    disk *retried = session_end(s);

    if (plan->traits & READS) {
        trial_require(t, disk_fingerprint(retried) == disk_fingerprint(t->start), NULL);
    } else {
        if (done || unconfirmed) {
            require_new(t, left);
        } else {
            require_as_before(t, left, lasting);
        }
        disk_cut_power(left, done ? visit_new : visit_old_or_new, (void *)t);
        if (again) {
            require_new(t, retried);
        }
    }
    disk_free(left);
    disk_free(retried);
}

static void strike_call(trial *t, const fault_kind *fault, size_t number, const char *call) {
    (void)snprintf(t->what, sizeof t->what, "%s at call %zu, %s", fault->name, number, call);
    session s;
    trial_start(t, &s);
    machine.fault = fault;
    machine.fault_at = number;
    outcome came = t->plan.act(&s);
    trial_require(t, machine.call_count > number, NULL);
    outcome failure = fault->error == EIO      ? FAILED(IO)
                      : fault->error == ENOSPC ? FAILED(NO_SPACE)
                                               : DONE;
    /* Storage with room for just two copies spends it on the save, not on the one that was loaded.
     */
    trial judged = *t;
    if (t->plan.traits & RETRACED && t->setting.ground == GROUND_TWO_COPIES &&
        fault->error == ENOSPC) {
        judged.plan.kept = 0;
    }
    judge_and_end(&judged, &s, came, failure, fault->persistent);
}

static bool can_strike(const fault_kind *fault, machine_call call, ground where) {
    if (where >= GROUND_STORAGE && (fault->error == EINTR || !fault->error)) {
        return false;
    }
    bool adds_nothing = fault->error == EIO && fault->thirds && !(call.traits & CALL_OVERWRITES);
    return (call.traits & fault->traits) == fault->traits && !adds_nothing;
}

static void fail_each_call(trial *t) {
    session s;
    trial_start(t, &s);
    trial_require(t, t->plan.act(&s) == t->plan.answer, NULL);
    disk_free(session_end(&s));
    size_t count = machine.call_count;
    assert_in_range(count, 1, COUNT_OF(machine.calls));
    machine_call *calls = must_copy(machine.calls, sizeof machine.calls);
    for (size_t number = 0; number < count; number++) {
        for (size_t i = 0; i < COUNT_OF(file_faults); i++) {
            if (can_strike(&file_faults[i], calls[number], t->setting.ground)) {
                strike_call(t, &file_faults[i], number, calls[number].name);
            }
        }
    }
    free(calls);
}

/* False once the call needs fewer allocations than that. */
static bool refuse_allocation(trial *t, size_t number, bool lasting) {
    (void)snprintf(t->what, sizeof t->what, "no memory at request %zu%s", number,
                   lasting ? " and after" : "");
    session s;
    trial_start(t, &s);
    s.heap.fail_at = s.heap.requests + number;
    s.heap.keep_failing = lasting;
    outcome came = t->plan.act(&s);
    if (!s.heap.refusals) {
        disk_free(session_end(&s));
        return false;
    }
    judge_and_end(t, &s, came, FAILED(NO_MEMORY), false);
    return true;
}

static void fail_each_allocation(trial *t) {
    for (size_t number = 1; refuse_allocation(t, number, false); number++) {
        trial_require(t, refuse_allocation(t, number, true), NULL);
    }
}

static int sweep(const char *name, void (*run)(trial *t)) {
    faults_injected = 0;
    int failures = for_each_trial(name, run);
    if (faults_injected) {
        print_message("%s: %zu runs\n", name, faults_injected);
    }
    return failures;
}

int run_fault_sweeps(void) {
    return sweep("failed_file_calls", fail_each_call) +
           sweep("failed_allocations", fail_each_allocation);
}
