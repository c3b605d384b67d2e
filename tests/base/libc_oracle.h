/* What libc says of the text of a real. A float is passed widened, with `single` set. */
#ifndef TESTS_LIBC_ORACLE_H
#define TESTS_LIBC_ORACLE_H

#include <stdbool.h>

/* Whether strtof or strtod reads the text as exactly this value, the sign of zero included. */
bool libc_reads_as(const char *text, double value, bool single);

/* Whether no text with fewer digits reads as the value, and none with as many is nearer to it. */
bool libc_finds_no_better(const char *text, double value, bool single);

#endif
