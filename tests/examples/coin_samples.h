#ifndef EXAMPLES_COIN_SAMPLES_H
#define EXAMPLES_COIN_SAMPLES_H

void samples_give_their_results_at_version_3(void **state);

#endif
