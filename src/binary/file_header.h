/* The header of a binary file, to and from bytes. docs/formats.md has the layout. */
#ifndef SVK_FILE_HEADER_H
#define SVK_FILE_HEADER_H

#include "base/header.h"

enum {
    SVK_BINARY_HEADER_MIN = 64,
    /* With its labels: two counted texts and a checksum. */
    SVK_BINARY_HEADER_MAX = SVK_BINARY_HEADER_MIN + 1 + SAVEKIT_KIND_MAX + 1 + 255 + 8
};

/* Whether a file that starts with these bytes is meant to be binary. */
bool svk_is_binary(const char *start, size_t size);

/* Returns the header's size. `*checksum` is what ties the end of the file to it. */
size_t svk_binary_header_write(const svk_header *header, char bytes[SVK_BINARY_HEADER_MAX],
                               uint64_t *checksum);

/* The same from a file's first bytes, of which there are at least the minimum; 0 on failure. */
size_t svk_binary_header_read(const char *bytes, size_t size, svk_header *header,
                              uint64_t *checksum, savekit_result *result);

#endif
