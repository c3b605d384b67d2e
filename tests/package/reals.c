/* A game that is compiled with fast math, and keeps the reals which that assumes away. It is both C
 * and C++. It compares bytes, since its own comparisons cannot be trusted. */
#include <savekit.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    float odd[4], zero, speck, unit;
} State;

/* clang-format off */
SAVEKIT_STRUCT(State)
    SAVEKIT_ARRAY(odd),
    SAVEKIT_FIELD(zero, SAVEKIT_DEFAULT(-0.0F)),
    SAVEKIT_FIELD(speck, SAVEKIT_DEFAULT(0x1p-149F)),
    SAVEKIT_FIELD(unit, SAVEKIT_RANGE(0, 0.1), SAVEKIT_DEFAULT(0.1)),
SAVEKIT_END
/* clang-format on */

/* NaN, the infinities and a subnormal; then the three defaults. */
static const uint32_t expected[7] = {0x7fc00000, 0x7f800000, 0xff800000, 0x80000123,
                                     0x80000000, 0x00000001, 0x3dcccccd};

static bool is_expected(const void *state) {
    return memcmp(state, expected, sizeof expected) == 0;
}

/* Returns what went wrong, or NULL. */
static const char *play(savekit *kit) {
    State state;
    State back;
    savekit_bytes bytes;
    memset(&state, 0, sizeof state);
    memset(&back, 0, sizeof back);
    savekit_status status = savekit_init(kit, SAVEKIT_INTO(State, &state), NULL);
    memcpy(state.odd, expected, sizeof state.odd);
    if (status != SAVEKIT_OK || !is_expected(&state)) {
        return "a default is wrong";
    }
    if (savekit_encode(kit, SAVEKIT_FROM(State, &state), &bytes, NULL) != SAVEKIT_OK) {
        return "the save failed";
    }
    status = savekit_decode(kit, bytes.data, bytes.size, SAVEKIT_INTO(State, &back), NULL);
    savekit_free(kit, bytes.data);
    if (status != SAVEKIT_OK || !is_expected(&back)) {
        return "a value did not come back";
    }
    for (size_t i = 0; i < 4; i++) {
        memcpy(&state.unit, &expected[i], sizeof state.unit);
        if (savekit_encode(kit, SAVEKIT_FROM(State, &state), &bytes, NULL) != SAVEKIT_INVALID) {
            return "a value outside its range was saved";
        }
    }
    return NULL;
}

int main(void) {
    if (!__FINITE_MATH_ONLY__) {
        puts("the game lost its fast math to savekit's own options");
        return 1;
    }
    for (int binary = 0; binary < 2; binary++) {
        savekit_config config = SAVEKIT_CONFIG(State, 1, NULL);
        config.format = binary ? SAVEKIT_BINARY : SAVEKIT_JSON;
        savekit *kit = savekit_open(&config, NULL);
        const char *fault = kit ? play(kit) : "the kit did not open";
        savekit_close(kit);
        if (fault) {
            puts(fault);
            return 1;
        }
    }
    return 0;
}
