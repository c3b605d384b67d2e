/* Writes and reads back every finite float. It takes minutes: see scripts/check-floats. */
#include "base/number.h"
#include "libc_oracle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { INFINITY_BITS = 0x7f800000, SAMPLE_STRIDE = 61 };

static float from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool round_trips(uint32_t bits, char *text) {
    char *end = svk_write_float(text, from_bits(bits));
    *end = '\0';
    float read = 0;
    uint32_t read_bits;
    const char *read_end = svk_read_float(text, &read);
    memcpy(&read_bits, &read, sizeof read_bits);
    return read_end == end && read_bits == bits;
}

/* The writer's quick range, a power of two either side of it, and a sample of the rest. */
static bool is_examined(uint32_t bits) {
    return (from_bits(bits) >= 0x1p-17F && from_bits(bits) < 0x1p24F) || bits % SAMPLE_STRIDE == 0;
}

static const char *find_fault(uint32_t bits, bool examined, char *text) {
    char negative[SVK_NUMBER_ROOM + SVK_NUMBER_PADDING] = {0};
    if (!round_trips(bits, text) || !round_trips(bits | 0x80000000U, negative)) {
        return "does not read back";
    }
    if (negative[0] != '-' || strcmp(negative + 1, text) != 0) {
        return "has other digits when negative";
    }
    if (!libc_reads_as(text, (double)from_bits(bits), true)) {
        return "is another float to strtof";
    }
    if (examined && !libc_finds_no_better(text, (double)from_bits(bits), true)) {
        return "is not the shortest and nearest text";
    }
    return NULL;
}

int main(void) {
    char text[SVK_NUMBER_ROOM + SVK_NUMBER_PADDING] = {0};
    uint64_t checked = 0;
    uint64_t examined = 0;
    for (uint32_t bits = 0; bits < INFINITY_BITS; bits++) {
        const char *fault = find_fault(bits, is_examined(bits), text);
        if (fault) {
            printf("\n0x%08" PRIx32 ", written as %s, %s\n", bits, text, fault);
            return EXIT_FAILURE;
        }
        checked++;
        examined += is_examined(bits);
        if (bits % (INFINITY_BITS / 60) == 0) {
            putchar('.');
            (void)fflush(stdout);
        }
    }
    printf("\n%" PRIu64 " finite floats read back, and a sign changes no digit.\n", 2 * checked);
    printf("%" PRIu64 " without a sign read back through strtof too.\n", checked);
    printf("%" PRIu64 " of those are the shortest and nearest text, by printf and strtof: all from "
           "2^-17 to 2^24, and one in %d of the rest.\n",
           examined, SAMPLE_STRIDE);
    return EXIT_SUCCESS;
}
