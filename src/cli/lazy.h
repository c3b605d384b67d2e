/* Values that stay in their JSON text until they are needed, so that diff never holds a whole save.
 *
 * An unread value has its `kind`. Its `unread` is the number of the text that it lies in, `bits` is
 * its offset there, and `count` is its size. The texts' syntax and keys must have been checked. */
#ifndef CLI_LAZY_H
#define CLI_LAZY_H

#include "value/value.h"

/* Texts are numbered from 1: the two saves, and then an area of each. */
enum { LAZY_SAVES = 1, LAZY_AREAS = 3, LAZY_TEXTS = 4 };

typedef struct lazy_text {
    svk_scanner scanner;
    char block[8192];      /* For comparing, which also goes backwards through a list. */
    uint64_t block_number; /* From 1, or 0 for none. */
} lazy_text;

/* It starts as zeros, but for `env` and `result`. */
typedef struct lazy_reader {
    const svk_env *env;
    savekit_result *result;
    svk_arena arena;          /* What has been read. The caller rewinds it... */
    uint64_t listed;          /* ...and puts back this count of the bytes in large values' items. */
    uint64_t opened, scanned; /* Bytes of text, in all. */
    lazy_text texts[LAZY_TEXTS];
} lazy_reader;

/* Makes `json` the text of this number, in place of any other. `root` is its object, unread. */
bool lazy_open(lazy_reader *self, size_t number, const svk_source *json, svk_value *root);
void lazy_close(lazy_reader *self);

bool lazy_is_large(const svk_value *value);

/* Reads a value in place, if it is unread. A large list or object gets unread items, which lie in
 * `items` for the caller to free; that may be NULL for a scalar. Any other value is read whole. */
bool lazy_read(lazy_reader *self, svk_value *value, svk_buffer *items);

/* Finds a member, without reading the object. It is null if there is none. */
bool lazy_member(lazy_reader *self, const svk_value *object, svk_text key, svk_value *member);

/* 1 if both are unread and have the same bytes, or 0, or -1 on failure. */
int lazy_same_text(lazy_reader *self, const svk_value *a, const svk_value *b);

bool lazy_print(lazy_reader *self, const svk_value *value, svk_printer *printer);

#endif
