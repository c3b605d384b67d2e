/* The slots that the keys 1, 2 and 3 pick. */
#ifndef SLOTS_H
#define SLOTS_H

#include "input.h"

#include <savekit.h>
#include <string.h>

/* NULL for any other key. */
static inline const char *slot_of_key(Press press) {
    static const char *const slots[] = {"slot_1", "slot_2", "slot_3"};
    return press >= PRESS_1 && press <= PRESS_3 ? slots[press - PRESS_1] : NULL;
}

/* Loading one of them picks it, so that the next save does not replace some other game. */
static inline const char *slot_after_load(const char *picked, const savekit_result *load) {
    for (Press key = PRESS_1; load->status == SAVEKIT_OK && key <= PRESS_3; key++) {
        if (strcmp(load->slot, slot_of_key(key)) == 0) {
            return slot_of_key(key);
        }
    }
    return picked;
}

#endif
