/* Short binary streams that stand for very much, written by hand from docs/formats.md. */
#ifndef SUPPORT_REPETITION_H
#define SUPPORT_REPETITION_H

#include <savekit.h>

/* What each element of the list is. */
typedef enum repeated {
    REPEATED_NAME,     /* An enum whose one name is long, and reads as the number 0. */
    REPEATED_KEY,      /* A struct with one bool, whose key is long. */
    REPEATED_VARIANTS, /* A struct with a tag "kind", and an "x" that a long list of tags have. */
    REPEATED_DOUBLE,
    REPEATED_TEXT, /* Empty. */
    REPEATED_COUNT
} repeated;

/* The packed section of a save whose root has only `key`, a list of `count` equal elements.
 * `length` is that of the long name, key or list of tags. The caller frees the bytes. */
savekit_bytes repeating_stream(const char *key, repeated what, size_t length, uint32_t count);

#endif
