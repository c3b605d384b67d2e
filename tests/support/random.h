/* Seeded random numbers: the same sequence on every platform. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Any seed will do: `random_source random = {seed};` */
typedef struct random_source {
    uint64_t state;
} random_source;

uint64_t random_next(random_source *random);

/* From 0 to `bound` - 1; 0 if `bound` is 0. */
size_t random_below(random_source *random, size_t bound);

bool random_one_in(random_source *random, size_t odds);

#define RANDOM_PICK(random, array) ((array)[random_below(random, COUNT_OF(array))])

/* How many seeds a property test tries: SAVEKIT_SEEDS if that is set, else `usual`. */
uint64_t random_seed_count(uint64_t usual);

#endif
