/* A game in another process that works through every change to slots, to be stopped at any time. */
#ifndef FAULTS_PLAYTHROUGH_H
#define FAULTS_PLAYTHROUGH_H

#include "faults/game.h"
#include "support/random.h"

#include <sys/types.h>

typedef struct playthrough {
    savekit_config config;
    size_t length;
    pid_t player;
    struct player_progress *progress; /* Shared with the player. */
    int acknowledged;                 /* Steps known to have given OK before the stop. */
} playthrough;

/* Returns at a random moment: during some step, or just after the player's last. The folder must
 * be a new one, and must outlast the playthrough. */
playthrough playthrough_start(const char *folder, random_source *random);

/* Kills the player, and says whether that was in the middle of a step. */
bool playthrough_kill(playthrough *p);

/* The slots must be as after the last acknowledged step, or a later one. It then recovers as a
 * game would, and leaves RECOVERED_SCORE in slot a. */
#define RECOVERED_SCORE 40
void playthrough_check(playthrough *p);

/* fork, for a child whose failed assertions must end it. */
pid_t fork_child(void);

#endif
