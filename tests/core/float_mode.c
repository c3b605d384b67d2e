#include "core/float_mode.h"

#include <fenv.h>

const float_mode float_modes[FLOAT_MODE_COUNT] = {
    {"usual", FE_TONEAREST, false, false},       {"flushing", FE_TONEAREST, true, false},
    {"upward", FE_UPWARD, false, false},         {"downward", FE_DOWNWARD, false, false},
    {"toward zero", FE_TOWARDZERO, true, false}, {"trapping", FE_TONEAREST, false, true},
};

#if defined(__SSE2__) || defined(_M_X64)

#include <xmmintrin.h>

enum { FLUSH_BITS = 0x8040, NO_TRAP_BITS = 0x0680, STATUS_BITS = 0x003f };

static uint64_t read_control(void) {
    return _mm_getcsr() & ~(unsigned)STATUS_BITS;
}

static void write_control(uint64_t control) {
    _mm_setcsr((unsigned)control);
}

#elif defined(__aarch64__)

enum { FLUSH_BITS = 1 << 24, NO_TRAP_BITS = 0 };

static uint64_t read_control(void) {
    uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
}

static void write_control(uint64_t control) {
    __asm__ volatile("msr fpcr, %0" : : "r"(control));
}

#else

enum { FLUSH_BITS = 0, NO_TRAP_BITS = 0 };

static uint64_t read_control(void) {
    return 0;
}

static void write_control(uint64_t control) {
    (void)control;
}

#endif

void enter_float_mode(const float_mode *mode) {
    (void)fesetround(mode->rounding);
    uint64_t control = read_control() & ~(uint64_t)(FLUSH_BITS | NO_TRAP_BITS);
    write_control(control | (mode->flushes ? FLUSH_BITS : 0) | (mode->traps ? 0 : NO_TRAP_BITS));
}

uint64_t current_float_mode(void) {
    return read_control() << 32 | (uint32_t)fegetround();
}
