/* Values within JSON text, known by their place in it, so that no save is ever a tree in memory.
 * The text must have passed a survey: failures here do not know their line. */
#ifndef CLI_PART_H
#define CLI_PART_H

#include "cli/cli.h"

typedef struct part {
    const svk_source *source;
    uint64_t start, size;
    svk_token_kind kind;
    bool decoded; /* It is within a binary area, which can hold no further areas. */
    bool is_area; /* It is an area's "json", which may have a header as a save does. */
} part;

/* A whole save. */
part part_of(const svk_source *json);

/* Scans one part. It must stay where it is, and on failure too it must be closed. */
typedef struct cursor {
    part whole;
    svk_source window;
    svk_budget *budget;
    svk_scanner scanner;
    svk_token token; /* The part's first. */
    size_t count;    /* Items so far. */
    svk_buffer key;
    svk_buffer area_text;
    svk_source area;
} cursor;

bool cursor_open(cursor *at, const svk_env *env, part whole, savekit_result *result);
void cursor_close(cursor *at);

/* A member of an object, or with an empty key an element of an array. */
typedef struct item {
    svk_text key; /* Lasts until the next call. */
    part value;   /* Lasts until the cursor closes. */
} item;

/* 1 with the next item, 0 after the last, -1 on failure. An area's member "binary" comes as the
 * member "json", decoded, unless it is damaged. */
int cursor_next(cursor *at, item *next);

/* Opens a cursor and runs it to the member with this key: 1, 0 if there is none, or -1. */
int cursor_find(cursor *at, const svk_env *env, part object, svk_text key, part *value,
                savekit_result *result);

/* Whether the record has a string or a number under this key: 1 with its text added to `id`,
 * 0, or -1 on failure. */
int part_id(const svk_env *env, part record, svk_text key, svk_buffer *id, savekit_result *result);

/* The bytes that a base64 string stands for; none if it is not base64. */
bool part_decode(const svk_env *env, part string, svk_buffer *bytes, savekit_result *result);

bool part_print(part value, svk_printer *printer);

#endif
