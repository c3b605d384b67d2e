/* The floating-point modes that a game may put its thread in. */
#ifndef CORE_FLOAT_MODE_H
#define CORE_FLOAT_MODE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct float_mode {
    const char *name;
    int rounding; /* As for fesetround. */
    bool flushes; /* Subnormals count as zero, going in and coming out. With SSE2 or ARM64. */
    bool traps;   /* An invalid operation or an overflow raises a signal. With SSE2. */
} float_mode;

enum { FLOAT_MODE_COUNT = 6 };

/* The first is the usual one. */
extern const float_mode float_modes[FLOAT_MODE_COUNT];

void enter_float_mode(const float_mode *mode);

/* The thread's mode as a number, to compare with another. */
uint64_t current_float_mode(void);

#endif
