/* Takes one sample, and prints it as JSON. Linux only: memory is read from /proc. */
#define _POSIX_C_SOURCE 200809L
#include "job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WORKLOAD_NAME(name, type) #name,

static const char *const workload_names[] = {WORKLOADS(WORKLOAD_NAME)};
static const char *const operation_names[OPERATION_COUNT] = {
    "save",         "save-old",   "save-evolved", "save-moved", "save-no-id", "stall", "load",
    "load-evolved", "load-moved", "load-typed",   "load-no-id", "migrate",    "list"};

void give_up(const char *reason) {
    (void)fprintf(stderr, "%s\n", reason);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size) {
    void *block = count ? malloc(count * size) : NULL;
    if (count && !block) {
        give_up("out of memory");
    }
    return block;
}

char *copy_text(const char *text, size_t length) {
    char *copy = allocate(1, length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

static int find_name(const char *name, const char *const *names, int count) {
    for (int i = 0; i < count; i++) {
        if (strcmp(name, names[i]) == 0) {
            return i;
        }
    }
    give_up("no such workload or operation");
}

static double milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static long long memory_bytes(const char *label) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            (void)fclose(status);
            return strtoll(line + strlen(label), NULL, 10) * 1024;
        }
    }
    give_up("cannot read /proc/self/status");
}

static void reset_peak_memory(void) {
    FILE *control = fopen("/proc/self/clear_refs", "w");
    if (!control || fputs("5", control) < 0 || fclose(control) != 0) {
        give_up("cannot reset the peak of memory");
    }
}

int main(int count, char **arguments) {
    if (count < 5 || count > 7) {
        give_up("arguments: WORKLOAD CONTENDER OPERATION FOLDER [REPEATS [SCALE]]");
    }
    Job job = {.workload = (Workload)find_name(arguments[1], workload_names, WORKLOAD_COUNT),
               .contender = arguments[2],
               .operation = (Operation)find_name(arguments[3], operation_names, OPERATION_COUNT),
               .folder = arguments[4]};
    long repeats = count > 5 ? strtol(arguments[5], NULL, 10) : 1;
    bool saves = job.operation < LOAD;

    long long before = memory_bytes("RssAnon:");
    if (saves) {
        generate(job.workload, count > 6 ? strtod(arguments[6], NULL) : 1, &job.state);
    }
    printf("{\"state\": %lld, \"times\": [", memory_bytes("RssAnon:") - before);
    prepare_job(&job);

    reset_peak_memory();
    before = memory_bytes("VmRSS:");
    long long growth = 0;
    uint64_t digest = 0;
    for (long i = 0; i < repeats; i++) {
        double start = milliseconds();
        run_job(&job);
        double time = milliseconds() - start;
        growth = i ? growth : memory_bytes("VmHWM:") - before;
        settle_job(&job);
        printf("%s%.4f", i ? ", " : "", time);
        if (job.operation != LIST && (!saves || i + 1 == repeats)) {
            digest = digest_and_free(job.workload, &job.state);
        }
    }
    printf("], \"growth\": %lld, \"count\": %zu, \"digest\": \"%016" PRIx64 "\"}\n", growth,
           job.count, digest);
    finish_job(&job);
    return EXIT_SUCCESS;
}
