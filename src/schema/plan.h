/* The plan: a checked graph of nodes that the codecs run. It is compiled from a game's tables, or
 * read from a file's schema and given a memory layout of its own.
 *
 * A node describes the value at an address. Nodes may be shared, and may form cycles. */
#ifndef SVK_PLAN_H
#define SVK_PLAN_H

#include "base/index.h"

typedef enum svk_kind {
    SVK_BOOL,
    SVK_INT,
    SVK_UINT,
    SVK_REAL,
    SVK_ENUM, /* Also named pointers, whose values are addresses. */
    SVK_FLAGS,
    SVK_TEXT, /* Never null: a `char *` is an optional around this. */
    SVK_BLOB,
    SVK_REF, /* Never null. Saved as the id of its target, the record `element`. */
    SVK_RECORD,
    SVK_SEQUENCE,
    SVK_OPTIONAL,
    SVK_PROXY, /* Saved as its stand-in, `element`. */
    SVK_AREAS,
    SVK_EXTRAS
} svk_kind;

typedef enum svk_storage {
    SVK_FIXED,    /* text, blob, sequence: inline, `capacity` bytes or elements */
    SVK_BOUNDED,  /* blob, sequence: inline, with a count */
    SVK_HEAP,     /* text, blob, sequence, optional: an owning pointer */
    SVK_INTERNED, /* text: a pointer to the kit's copy */
    SVK_TABLE,    /* sequence: the game's own rows */
    SVK_LINKED,   /* sequence */
    SVK_FLAGGED,  /* optional: inline, with a bool in `count` */
    SVK_NULLABLE  /* optional: the element is a pointer, and absent when NULL */
} svk_storage;

/* What can be reached from a node. */
enum {
    SVK_HOLDS_MEMORY = 1, /* something to release */
    SVK_HOLDS_IDS = 2,
    SVK_HOLDS_REFS = 4,
    SVK_HOLDS_ROOTED = 8, /* a game-owned table or areas, which must be inline in the root */
    SVK_HOLDS_PINNED = 16 /* inline, a proxied value that memcpy cannot move */
};

/* INT in `i`, all others in `u`. A REAL is its bits, at its node's size: see base/real.h. */
typedef union svk_scalar {
    uint64_t u;
    int64_t i;
} svk_scalar;

enum {
    SVK_VERSION_KEY_MAX = 63,
    SVK_QUOTED_MAX = 32,
    SVK_HEAVY = 1000,   /* The weight of a value that has no fixed, small number of scalars. */
    SVK_SPREAD_MAX = 16 /* See svk_is_spread. */
};

typedef struct svk_name {
    svk_text text;
    uint64_t value;
    int until;       /* For a former name, the last version that used it; else 0. */
    svk_text quoted; /* As svk_field's; a value's name has no colon. */
} svk_name;

typedef struct svk_names {
    const char *type_name;
    svk_name *rows; /* The current names, then the former ones. */
    size_t count, total;
    svk_words by_text; /* Numbered as `rows`. */
    svk_index by_value;
    unsigned char guesses[128]; /* By svk_guess_slot, the position of a name that may be there. */
    bool counting;              /* Each current name's value is its position. */
    bool are_pointers;          /* The values are addresses. */
    struct svk_names *next;
} svk_names;

/* An integer member at a distance from the value that it goes with. No member if width is 0. */
typedef struct svk_companion {
    ptrdiff_t at;
    size_t width;
    uint64_t max;
} svk_companion;

typedef struct svk_node svk_node;

typedef struct svk_field {
    svk_text key;
    svk_node *node;
    size_t offset;
    bool required, summary, omit_empty;
    const uint64_t *when; /* The tag's values under which it exists; none for always. */
    size_t when_count;
    svk_name *former; /* Its former keys. */
    size_t former_count;
    size_t same_key; /* The next field, in another variant, with this key; or SVK_NONE. */
    /* `"key":`, in SVK_QUOTED_MAX readable bytes; or empty if it is longer than that or
     * needs escapes. */
    svk_text quoted;
} svk_field;

struct svk_node {
    svk_kind kind;
    svk_storage storage;
    size_t number; /* Its position in the plan. */
    size_t size;   /* Bytes at its address: the width of a number, the size of a record. */
    unsigned holds;
    size_t uses;   /* How many fields and containers hold it. */
    size_t weight; /* How many scalars it has, up to SVK_HEAVY. */
    bool spread;   /* See svk_is_spread. */
    bool solid;    /* Every one of its bytes is a listed member's. */
    const char *type_name;

    /* Scalars and text. `low` and `high` are the range, or else the type's own bounds. */
    bool ranged, clamp, has_default;
    bool needs_value; /* It has no default, and zero is not allowed. */
    svk_scalar low, high, initial;
    uint64_t low_rank, rank_span; /* A ranged REAL's bounds again, in the form quickest to test. */
    const char *initial_text;
    size_t default_memory; /* The least that its default takes on the heap. */
    svk_names *names;

    /* Containers. An element's value is `shift` bytes into its `stride` bytes. A foreign plan keeps
     * most arrays on the heap, with their fixed length in `capacity`. */
    svk_node *element;
    size_t stride, shift, capacity;
    svk_companion count, room;
    size_t next_at; /* LINKED: where in a node its successor is. */
    bool is_map;    /* The element is a record whose first field is the key. */
    const savekit_proxy *proxy;

    /* Records. `tag`, `id` and `extras` are positions in `fields`, or SVK_NONE. */
    bool is_tuple, is_referenced, is_table_row;
    svk_field *fields;
    size_t field_count, tag, id, extras;
    const svk_text *dropped;
    svk_text *dropped_quoted;
    size_t dropped_count;
    svk_words keys;     /* Current, former and dropped keys... */
    size_t *key_fields; /* ...and for each its first field, or SVK_NONE if dropped. */
};

typedef struct svk_plan {
    const svk_env *env;
    svk_arena arena;
    svk_buffer nodes; /* svk_node * */
    svk_names *names;
    svk_node *root; /* A struct, whose summary fields come first. */
    const char *version_key;
    size_t summary_count;
    bool has_former_names;
    bool foreign; /* From a file, not from a game: ids need not be unique, and nothing has a range.
                   */
} svk_plan;

/* Checks a game's tables. On failure too, the plan must be freed. */
bool svk_plan_compile(svk_plan *plan, const svk_env *env, const savekit_type *type,
                      const char *version_key, savekit_result *result);
void svk_plan_free(svk_plan *plan);

SVK_INLINE size_t svk_plan_size(const svk_plan *plan) {
    return plan->nodes.size / sizeof(svk_node *);
}

SVK_INLINE svk_node *svk_plan_node(const svk_plan *plan, size_t number) {
    return ((svk_node **)(void *)plan->nodes.data)[number];
}

/* ---- Building a plan. These return NULL without memory. ---- */

void svk_plan_start(svk_plan *plan, const svk_env *env);
svk_node *svk_plan_add(svk_plan *plan, svk_kind kind);
svk_names *svk_plan_add_names(svk_plan *plan, size_t total);

/* Sets `low` and `high` to all that a number of the node's kind and size can hold. */
void svk_set_natural_bounds(svk_node *node);

/* Sets a REAL's `low_rank` and `rank_span` from its `low` and `high`. */
void svk_rank_bounds(svk_node *node);

SVK_INLINE uint64_t svk_width_mask(size_t width) {
    return width >= 8 ? UINT64_MAX : (UINT64_C(1) << (8 * width)) - 1;
}

/* Builds the look-ups and checks the rules that every plan obeys; a fault gets `status`. */
bool svk_plan_finish(svk_plan *plan, savekit_status status, savekit_result *result);

/* Checks and lays out a plan that has no game behind it; a fault is DAMAGED. The caller has set
 * `root` and `version_key`, and on each node only what a file says:
 *   INT, UINT, REAL: size.      ENUM, FLAGS: names, with their texts.
 *   SEQUENCE: element, is_map, and capacity if its length is fixed.      OPTIONAL: element.
 *   TEXT: capacity, with its NUL, if it is known to have one.
 *   RECORD: is_tuple, tag, id, and fields with key, node, summary, omit_empty and when.
 * An enum's values, in `when` too, are the positions of its names. REF and PROXY do not occur. */
bool svk_plan_lay_out(svk_plan *plan, savekit_result *result);

/* ---- Look-ups. Those that give a position give SVK_NONE for none. ---- */

/* The node as a file sees it: through proxies, and for a reference its target's id. */
const svk_node *svk_saved_as(const svk_node *node);

/* The length of an array, or 0 for a list. */
SVK_INLINE size_t svk_fixed_length(const svk_node *sequence) {
    return sequence->storage == SVK_BOUNDED ? 0 : sequence->capacity;
}

SVK_INLINE bool svk_is_scalar(const svk_node *node) {
    return node->kind <= SVK_FLAGS;
}

SVK_INLINE bool svk_is_number(const svk_node *node) {
    return node->kind >= SVK_INT && node->kind <= SVK_REAL;
}

/* Whether this is a short array of scalars, such as a position, whose elements each stand alone. */
SVK_INLINE bool svk_is_spread(const svk_node *sequence) {
    size_t length = svk_fixed_length(sequence);
    return length && length <= SVK_SPREAD_MAX && svk_is_scalar(svk_saved_as(sequence->element));
}

/* A hash that is cheap enough to try first. Empty text must have a byte after it. */
SVK_INLINE size_t svk_guess_slot(svk_text text) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    return (bytes[0] + 5U * bytes[text.length / 2] + 19U * bytes[text.length - (text.length != 0)] +
            31U * text.length) %
           128;
}

size_t svk_name_by_text(const svk_env *env, const svk_names *names, svk_text text);
size_t svk_name_search(const svk_env *env, const svk_names *names, uint64_t value);

SVK_INLINE size_t svk_name_by_value(const svk_env *env, const svk_names *names, uint64_t value) {
    if (names->counting) {
        return value < names->count ? (size_t)value : SVK_NONE;
    }
    return svk_name_search(env, names, value);
}

/* Whether the record knows this key. If so, `*field` is its first field, or SVK_NONE if dropped. */
bool svk_find_key(const svk_env *env, const svk_node *record, svk_text key, size_t *field);

/* From such a first field, the one that exists under this value of the tag. */
size_t svk_find_variant(const svk_node *record, size_t field, uint64_t tag);

SVK_INLINE bool svk_exists_under(const svk_field *field, uint64_t tag) {
    for (size_t i = 0; i < field->when_count; i++) {
        if (field->when[i] == tag) {
            return true;
        }
    }
    return field->when_count == 0;
}

#endif
