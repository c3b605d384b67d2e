/* Each call on slots, in each kind of folder that it treats differently; and what must hold of that
 * folder afterwards, whatever went wrong. */
#ifndef FAULTS_SCENARIOS_H
#define FAULTS_SCENARIOS_H

#include "faults/session.h"

/* In place of a score: that of the newest backup before the call. */
#define NEWEST_BACKUP 62

typedef enum scenario_trait {
    LOADED = 1,   /* The game loads slot a first. */
    READS = 2,    /* It changes no file. */
    DELETES = 4,  /* A failure may have removed backups. */
    RENAMES = 8,  /* A failure may leave the save under both names. */
    RESCUES = 16, /* It is DONE once the state is in the rescue file. */
    PICKS = 32,   /* It may pass over a file that it cannot read. */
    RETRACED = 64 /* Before slot a, the game loads that slot's oldest backup. */
} scenario_trait;

typedef struct scenario {
    const char *name;
    void (*prepare)(session *s);
    outcome (*act)(session *s);
    unsigned traits;
    outcome answer;
    outcome before[2], after[2]; /* Of loading slots a and b. */
    int kept;                    /* A score that some file must have at every moment, or 0. */
} scenario;

/* A scenario in one setting. */
typedef struct trial {
    scenario plan; /* With scores for NEWEST_BACKUP. */
    setting setting;
    disk *start;
    view before;
    const outcome
        *earlier;   /* NULL, or what the slots held before a change that was never synced. */
    char what[200]; /* For messages: what has been done to it. */
} trial;

/* Runs a test for each setting, which calls `run` for each scenario. */
int for_each_trial(const char *group, void (*run)(trial *t));

/* Starts a session that is ready to act, with no call counted yet. */
void trial_start(const trial *t, session *s);

#define trial_require(t, holds, seen) \
    ((holds) ? (void)0 : trial_fail(t, #holds, seen, __FILE__, __LINE__))
void trial_fail(const trial *t, const char *condition, const view *seen, const char *file,
                int line);

/* Each slot has its old save or its new one, and nothing that must be kept is lost. */
void require_old_or_new(const trial *t, const disk *d);
/* The same, but only the new will do. */
void require_new(const trial *t, const disk *d);

int run_fault_sweeps(void);
int run_dungeon_sweeps(void);
int run_power_cuts(void);
int run_disk_rules(void);
int run_data_rules(void);

#endif
