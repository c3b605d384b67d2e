/* A typed value: data that describes itself, and needs no plan. It is how data passes between
 * layers whenever it cannot go straight from a file into the game's memory: to a migration step,
 * from one type to another, out of a new game, or into the command.
 *
 * A value has the shape that a JSON save gives its data: an enum is its name, a reference is an id,
 * a struct is an object. So whichever format it came from, it loads in the same way. It owns
 * nothing: its items and its text lie in an arena, or in whatever it was made from. */
#ifndef SVK_VALUE_H
#define SVK_VALUE_H

#include "text/printer.h"

typedef enum svk_value_kind {
    SVK_VALUE_NULL,
    SVK_VALUE_BOOL,    /* `bits` is 0 or 1. */
    SVK_VALUE_WHOLE,   /* `bits` is its magnitude. */
    SVK_VALUE_REAL,    /* `bits` are those of a real of `count` bytes, as in base/real.h. */
    SVK_VALUE_NUMERAL, /* A number as JSON spelled it, with SVK_NUMBER_PADDING readable after. */
    SVK_VALUE_TEXT,
    SVK_VALUE_BYTES,
    SVK_VALUE_LIST,  /* `count` items. */
    SVK_VALUE_OBJECT /* `count` members, as twice as many items: a TEXT key, and then its value. */
} svk_value_kind;

/* All zeros is null. */
typedef struct svk_value {
    svk_value_kind kind;
    bool negative;  /* WHOLE */
    bool quoted;    /* WHOLE: a JSON save has it as a string, since it is beyond 2^53. */
    uint8_t unread; /* Zero, except in the command's diff: see cli/lazy.h. */
    size_t count;   /* The bytes at `data`, unless the kind says otherwise. */
    union {
        uint64_t bits;
        const char *data;
        struct svk_value *items;
    };
} svk_value;

SVK_INLINE svk_value svk_text_value(svk_text text) {
    return (svk_value){.kind = SVK_VALUE_TEXT, .count = text.length, .data = text.data};
}

/* The same, member by member: copying a value that has just been made would stall. */
SVK_INLINE void svk_set_text(svk_value *value, svk_text text) {
    memset(value, 0, offsetof(svk_value, count));
    value->kind = SVK_VALUE_TEXT;
    value->count = text.length;
    value->data = text.data;
}

/* Of a TEXT, BYTES or a NUMERAL. No NUL need follow it. */
SVK_INLINE svk_text svk_value_text(const svk_value *value) {
    return (svk_text){value->data, value->count};
}

SVK_INLINE svk_text svk_key_at(const svk_value *object, size_t member) {
    return svk_value_text(&object->items[2 * member]);
}

SVK_INLINE svk_value *svk_member_at(const svk_value *object, size_t member) {
    return &object->items[2 * member + 1];
}

/* NULL if there is no such member, or if the value is no object. It searches from the first. */
svk_value *svk_member_named(const svk_value *object, svk_text key);

/* Makes a LIST or an OBJECT whose items the caller must fill in. False without memory. */
bool svk_value_make(const svk_env *env, svk_arena *arena, svk_value_kind kind, size_t count,
                    svk_value *value);

/* ---- To and from JSON text ---- */

/* A token's value, which lasts as long as the token. An opening bracket gives an empty one. */
SVK_INLINE void svk_token_value(const svk_token *token, svk_value *value) {
    static const svk_value_kind kinds[] = {
        [SVK_TOKEN_OBJECT] = SVK_VALUE_OBJECT,  [SVK_TOKEN_ARRAY] = SVK_VALUE_LIST,
        [SVK_TOKEN_STRING] = SVK_VALUE_TEXT,    [SVK_TOKEN_NUMBER] = SVK_VALUE_NUMERAL,
        [SVK_TOKEN_NONFINITE] = SVK_VALUE_TEXT, [SVK_TOKEN_TRUE] = SVK_VALUE_BOOL,
        [SVK_TOKEN_FALSE] = SVK_VALUE_BOOL,     [SVK_TOKEN_NULL] = SVK_VALUE_NULL};
    *value = (svk_value){.kind = kinds[token->kind], .bits = token->kind == SVK_TOKEN_TRUE};
    if (value->kind == SVK_VALUE_TEXT || value->kind == SVK_VALUE_NUMERAL) {
        value->count = token->text.length;
        value->data = token->text.data;
    }
}

/* Reads the scanner's next value. A repeated key is DAMAGED, and a value that takes more than
 * limits.memory is TOO_BIG. Its numbers are NUMERALs. */
bool svk_value_read(svk_scanner *scanner, svk_arena *arena, svk_value *value);

/* The same for a source that holds one value and nothing more, and lies `depth`
 * levels down. */
bool svk_value_parse(const svk_env *env, const svk_source *source, size_t depth, svk_arena *arena,
                     svk_value *value, savekit_result *result);

bool svk_value_print(const svk_value *value, svk_printer *printer);

/* A WHOLE or a REAL as JSON has it: a NUMERAL, or a TEXT if that has quotes. It lasts as long as
 * `room`. Any other value is given back as it is. */
typedef struct svk_number_room {
    char text[SVK_NUMBER_ROOM + SVK_NUMBER_PADDING];
} svk_number_room;
svk_value svk_value_spelled(const svk_value *value, svk_number_room *room);

#endif
