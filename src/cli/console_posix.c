/* The standard streams on POSIX, where they need no preparing. */
#define _POSIX_C_SOURCE 200809L
#define _FILE_OFFSET_BITS 64

#include "cli/cli.h"

#include <unistd.h>

bool console_start(int *count, char ***arguments) {
    (void)count;
    (void)arguments;
    return true;
}

bool console_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) == 1;
}

bool console_seek(FILE *stream, uint64_t offset) {
    return fseeko(stream, (off_t)offset, SEEK_SET) == 0;
}
