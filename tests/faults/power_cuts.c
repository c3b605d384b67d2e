/* Cuts the power, or kills the game, at each call of each scenario; then again while the next run
 * recovers. */
#include "faults/scenarios.h"
#include "support/random.h"

#include <stdio.h>

#define RECOVERED_SCORE 20

/* Unless SAVEKIT_THOROUGH is set, only one recovery in this many is cut. */
#define SAMPLING_ODDS 10

static random_source sampling;
static size_t cuts[2], recoveries;

typedef struct cutting {
    trial *trial;
    int depth; /* 0, or 1 during a recovery. */
    bool acknowledged;
    disk_set *recovered;
} cutting;

static void cut_at_each_call(trial *t, int depth);

/* What a game does when it starts: the load menu, a load, and in time a save. */
static outcome recover(session *s) {
    savekit_entries list;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    savekit_free(s->kit, list.entries);
    /* One beside the target of a link goes only with the next save. */
    assert_int_equal(disk_count_files(machine.disk, ".tmp"),
                     disk_count_files(machine.disk, "studio/a.savekit"));
    if (game_load(s->kit, "a", &s->result) < 0 && s->result.has_backup) {
        assert_in_range(game_load_backup(s->kit, "a", NULL, &s->result), 1, GARBLED - 1);
    }
    return game_save(s->kit, "a", RECOVERED_SCORE, s->length, &s->result);
}

static void cut_during_recovery(const trial *first, const disk *aftermath, bool killed) {
    if (!getenv("SAVEKIT_THOROUGH") && !random_one_in(&sampling, SAMPLING_ODDS)) {
        return;
    }
    view seen = view_of(first->setting, aftermath);
    int kept = first->plan.kept;
    /* The recovery may turn slot a's save into an ordinary backup, and rotate those. */
    bool safe = first->plan.before[0] != first->plan.after[0] && seen.slots[0] != kept &&
                !(first->plan.traits & (RENAMES | RETRACED));
    trial second = {{.name = first->plan.name,
                     .act = recover,
                     .before = {seen.slots[0], seen.slots[1]},
                     .after = {RECOVERED_SCORE, seen.slots[1]},
                     .kept = safe ? kept : 0},
                    first->setting,
                    disk_copy(aftermath),
                    seen,
                    killed ? first->plan.before : NULL};
    (void)snprintf(second.what, sizeof second.what, "%.100s by %s, and then in the recovery",
                   first->what, killed ? "a kill" : "a power cut");
    recoveries++;
    cut_at_each_call(&second, 1);
    disk_free(second.start);
}

static void judge_aftermath(const disk *aftermath, void *context) {
    const cutting *cut = context;
    cuts[cut->depth]++;
    (cut->acknowledged ? require_new : require_old_or_new)(cut->trial, aftermath);
    bool fresh = false;
    if (cut->depth == 0) {
        (void)disk_set_add(cut->recovered, aftermath, &fresh);
    }
    if (fresh) {
        cut_during_recovery(cut->trial, aftermath, false);
    }
}

static void cut_at_each_call(trial *t, int depth) {
    session s;
    trial_start(t, &s);
    machine.recording = true;
    trial_require(t, t->plan.act(&s) == t->plan.answer, NULL);
    machine_record();
    disk_free(session_end(&s));
    size_t count = machine.moment_count;
    disk **moments = must_copy((const void *)machine.moments, sizeof machine.moments);

    disk_set recovered = {0};
    for (size_t i = 0; i < count; i++) {
        if (depth == 0) {
            (void)snprintf(t->what, sizeof t->what, "stopped in state %zu of %zu", i + 1, count);
        }
        cutting cut = {t, depth, i + 1 == count, &recovered};
        disk_cut_power(moments[i], judge_aftermath, &cut);
        /* After a kill, the next run builds on changes that the disk may yet lose. */
        if (depth == 0 && t->setting.ground < GROUND_STORAGE) {
            require_old_or_new(t, moments[i]);
            cut_during_recovery(t, moments[i], true);
        }
        disk_free(moments[i]);
    }
    free(recovered.marks);
    free((void *)moments);
}

static void cut_scenario(trial *t) {
    if (!(t->plan.traits & READS) && t->plan.answer >= 0) {
        cut_at_each_call(t, 0);
    }
}

int run_power_cuts(void) {
    int failures = for_each_trial("power_cuts", cut_scenario);
    if (cuts[0]) {
        print_message("power_cuts: %zu, and %zu more during %zu recoveries\n", cuts[0], cuts[1],
                      recoveries);
    }
    return failures;
}
