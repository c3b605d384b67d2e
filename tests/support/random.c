#include "support/random.h"

#include <stdlib.h>

/* SplitMix64. */
uint64_t random_next(random_source *random) {
    uint64_t mixed = random->state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ mixed >> 31;
}

size_t random_below(random_source *random, size_t bound) {
    return bound ? (size_t)(random_next(random) % bound) : 0;
}

bool random_one_in(random_source *random, size_t odds) {
    return random_below(random, odds) == 0;
}

uint64_t random_seed_count(uint64_t usual) {
    const char *setting = getenv("SAVEKIT_SEEDS");
    return setting ? strtoull(setting, NULL, 10) : usual;
}
