/* An input of the binary fuzzer: this head, then the raw section, then the packed one. */
#ifndef FUZZ_BINARY_INPUT_H
#define FUZZ_BINARY_INPUT_H

enum {
    BINARY_INPUT_GAME = 0,
    BINARY_INPUT_ROLE = 1,
    BINARY_INPUT_RAW = 2,   /* The raw section's size, high byte first. */
    BINARY_INPUT_SPLIT = 4, /* How many packed bytes go in a block of their own. */
    BINARY_INPUT_HEAD = 6
};

#endif
