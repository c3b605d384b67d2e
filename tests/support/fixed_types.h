/* Types that need code or addresses, and so cannot be made up at run time. */
#ifndef SUPPORT_FIXED_TYPES_H
#define SUPPORT_FIXED_TYPES_H

#include <savekit.h>

/* A proxy for a tuple of three bytes. */
typedef struct Colour {
    uint32_t rgb;
} Colour;

/* An owning proxy for a list of numbers, in a block from malloc. */
typedef struct Trail {
    size_t length;
    int16_t *steps;
} Trail;

typedef struct Species {
    int legs;
} Species;
typedef const Species *SpeciesPointer;
extern const Species cat, spider;

typedef int (*Behaviour)(int);
int behave_calmly(int mood);
int behave_wildly(int mood);

/* Flags, two of which are runs of bits. */
typedef uint32_t Badges;

/* Into one of two constant arrays: one goes by position, and the other by name. */
typedef struct Pose {
    const char *name;
} Pose;
typedef const Pose *PosePointer;

SAVEKIT_DECLARE(Badges);
SAVEKIT_DECLARE(PosePointer);
SAVEKIT_DECLARE(Colour);
SAVEKIT_DECLARE(Trail);
SAVEKIT_DECLARE(SpeciesPointer);
SAVEKIT_DECLARE(Behaviour);

#endif
