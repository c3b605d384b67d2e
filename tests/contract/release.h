/* A kit for random tables, as one release of a game would open it. */
#ifndef CONTRACT_RELEASE_H
#define CONTRACT_RELEASE_H

#include "support/draft.h"
#include "support/random_state.h"

typedef struct release {
    draft_tables *tables;
    random_state new_game;
    savekit *kit;
} release;

/* Version 2 has a NULL step from version 1. */
release release_make(const table_draft *draft, int version, savekit_format format);
void release_free(release *made);

#endif
