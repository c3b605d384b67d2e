/* One timed operation. runner.c times it; the savekit program and the peers' each carry it out. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#ifdef __cplusplus
extern "C" {
#endif

#include "workloads.h"

/* The old and evolved editions of world are two versions of one game: between them a field was
 * renamed, one dropped and one added. Operations from LOAD on start without a state. */
typedef enum {
    SAVE,
    SAVE_OLD,
    SAVE_EVOLVED,
    SAVE_MOVED, /* an edition that has two of the old one's fields in a struct */
    SAVE_NO_ID, /* graph, whose table does not call the nodes' names ids */
    STALL,      /* the game thread's share of a background save */
    LOAD,
    LOAD_EVOLVED, /* of either edition, by the changes that the tables declare */
    LOAD_MOVED,   /* of the old or the moved edition, by declared moves */
    LOAD_TYPED,   /* of the old edition by a typed step on each entity, or of a current save */
    LOAD_NO_ID,
    MIGRATE, /* the old edition, by a step on each entity */
    LIST,
    OPERATION_COUNT
} Operation;

typedef struct {
    Workload workload;
    const char *contender;
    Operation operation;
    const char *folder;
    State state;
    size_t count; /* of slots listed, or of areas that a save checked and encoded */
} Job;

void prepare_job(Job *job); /* once, untimed */
void run_job(Job *job);     /* timed */
void settle_job(Job *job);  /* after each run, untimed */
void finish_job(Job *job);

__attribute__((noreturn)) void give_up(const char *reason);

/* malloc, but NULL for nothing and never otherwise. */
void *allocate(size_t count, size_t size);
char *copy_text(const char *text, size_t length);

#ifdef __cplusplus
}
#endif

#endif
