#include "libc_oracle.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct decimal {
    uint64_t digits; /* with no trailing zeros */
    int count, power;
} decimal;

bool libc_reads_as(const char *text, double value, bool single) {
    double read = single ? (double)strtof(text, NULL) : strtod(text, NULL);
    return read == value && !signbit(read) == !signbit(value);
}

static decimal take_apart(const char *text) {
    decimal number = {0, 0, 0};
    bool in_fraction = false;
    for (text += *text == '-'; *text && *text != 'e'; text++) {
        if (*text == '.') {
            in_fraction = true;
        } else {
            number.digits = number.digits * 10 + (uint64_t)(*text - '0');
            number.count += number.digits != 0;
            number.power -= in_fraction;
        }
    }
    number.power += *text ? (int)strtol(text + 1, NULL, 10) : 0;
    for (; number.digits && number.digits % 10 == 0; number.digits /= 10) {
        number.count--;
        number.power++;
    }
    return number;
}

static bool decimal_reads_as(uint64_t digits, int power, double value, bool single) {
    char text[64];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, power);
    return libc_reads_as(text, value, single);
}

bool libc_finds_no_better(const char *text, double value, bool single) {
    decimal ours = take_apart(text);
    value = fabs(value);
    if (ours.count == 0) {
        return value == 0;
    }
    /* The texts that read as one value form an interval, so the two nearest shorter ones decide. */
    if (ours.count > 1 && (decimal_reads_as(ours.digits / 10, ours.power + 1, value, single) ||
                           decimal_reads_as(ours.digits / 10 + 1, ours.power + 1, value, single))) {
        return false;
    }
    char rounded[64];
    (void)snprintf(rounded, sizeof rounded, "%.*e", ours.count - 1, value);
    decimal nearest = take_apart(rounded);
    /* Just below a power of two, the nearest text can belong to the neighbour. */
    return (nearest.digits == ours.digits && nearest.power == ours.power) ||
           !libc_reads_as(rounded, value, single);
}
