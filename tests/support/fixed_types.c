#include "support/fixed_types.h"

#include "support/allocator.h"

#include <stdlib.h>

typedef struct Channels {
    uint8_t red, green, blue;
} Channels;

typedef struct Steps {
    int16_t *steps;
    size_t count;
} Steps;

const Species cat = {4};
const Species spider = {8};

static const Pose poses[5];
static const Pose named_poses[] = {{"sit"}, {"stand"}, {"lie down"}};

int behave_calmly(int mood) {
    return mood / 2;
}

int behave_wildly(int mood) {
    return mood * 2;
}

static bool save_colour(const Colour *colour, Channels *channels, savekit_context *context) {
    (void)context;
    uint32_t rgb = colour->rgb;
    *channels = (Channels){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb};
    return true;
}

static bool load_colour(Colour *colour, const Channels *channels, savekit_context *context) {
    (void)context;
    colour->rgb = channels->red * 65536U + channels->green * 256U + channels->blue;
    return true;
}

static bool save_trail(const Trail *trail, Steps *steps, savekit_context *context) {
    (void)context;
    *steps = (Steps){trail->steps, trail->length};
    return true;
}

static bool load_trail(Trail *trail, const Steps *steps, savekit_context *context) {
    (void)context;
    if (steps->count) {
        *trail = (Trail){steps->count, must_copy(steps->steps, steps->count * sizeof(int16_t))};
    }
    return true;
}

static void release_trail(Trail *trail, void *user) {
    (void)user;
    free(trail->steps);
}

/* clang-format off */
static SAVEKIT_TUPLE(Channels)
    SAVEKIT_FIELD(red), SAVEKIT_FIELD(green), SAVEKIT_FIELD(blue),
SAVEKIT_END

static SAVEKIT_WRAPPER(Steps)
    SAVEKIT_LIST(steps, count),
SAVEKIT_END

SAVEKIT_PROXY(Colour, Channels, save_colour, load_colour)
SAVEKIT_OWNING_PROXY(Trail, Steps, save_trail, load_trail, release_trail)

SAVEKIT_CONSTANTS(SpeciesPointer)
    SAVEKIT_CONSTANT(&cat, "cat"),
    SAVEKIT_CONSTANT(&spider, "spider"),
SAVEKIT_END

SAVEKIT_CONSTANTS(PosePointer)
    SAVEKIT_CONSTANT_ARRAY(poses),
    SAVEKIT_CONSTANT_ARRAY_BY(named_poses, name),
SAVEKIT_END

SAVEKIT_FLAGS(Badges)
    SAVEKIT_NAME(1U, "brave"),
    SAVEKIT_NAME(7U << 4, "team"),
    SAVEKIT_NAME(3U << 30, "rank"),
SAVEKIT_END

SAVEKIT_FUNCTIONS(Behaviour)
    SAVEKIT_FUNCTION(behave_calmly, "calm"),
    SAVEKIT_FUNCTION(behave_wildly, "wild"),
SAVEKIT_END
/* clang-format on */
