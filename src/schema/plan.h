/* The plan: a checked graph of nodes that every walk over a state follows. It is compiled from a
 * game's tables, or else read from a file's schema and given a memory layout of its own.
 *
 * A node describes the value at an address, in two parts: what is saved, which is all that a format
 * may depend on, and `held`, which says how memory holds it. Nodes may be shared, and may form
 * cycles. A finished plan never changes, so threads may share it. */
#ifndef SVK_PLAN_H
#define SVK_PLAN_H

#include "schema/adapter.h"

/* The scalars come first, and the numbers together. */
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
    SVK_PROXY, /* Saved as its stand-in, `element`. It is the game's, or an adapter. */
    SVK_AREAS,
    SVK_EXTRAS,
    /* Only in the nodes that an older save is loaded through (migrate/past.h): a value that is
     * saved as `element`, and that steps must make into one for `upgraded`. */
    SVK_UPGRADE
} svk_kind;

/* What can be reached from a node. */
enum {
    SVK_HOLDS_MEMORY = 1, /* something to release */
    SVK_HOLDS_IDS = 2,
    SVK_HOLDS_REFS = 4,
    SVK_HOLDS_ROOT_PARTS = 8, /* a game's own table or areas, which must be inline in the root */
    SVK_HOLDS_OBJECTS = 16,   /* inline, a proxied C++ object, which memcpy cannot move */
    SVK_HOLDS_KEPT = 32,      /* a list that keeps what is unknown */
    SVK_HOLDS_NUMBERS = 64,   /* a struct that savekit numbers, or a reference to one */
    SVK_HOLDS_NUMBERED = 128, /* inline, such a struct */
    SVK_HOLDS_RINGS = 256,    /* a linked list that points back into the struct that holds it */
    SVK_HOLDS_INLINE = SVK_HOLDS_OBJECTS | SVK_HOLDS_NUMBERED /* those that stop at a pointer */
};

/* INT in `i`, all others in `u`. A REAL is its bits, at its node's size: see base/real.h. */
typedef union svk_scalar {
    uint64_t u;
    int64_t i;
} svk_scalar;

enum {
    SVK_VERSION_KEY_MAX = 63,
    SVK_QUOTED_MAX = 32,
    SVK_HEAVY = 1000,        /* The weight of a value that has no fixed, small number of scalars. */
    SVK_SHORT_ARRAY_MAX = 16 /* Elements. */
};

typedef struct svk_name {
    svk_text text;
    uint64_t value;
    int until;       /* For a former name, the last version that used it; else 0. */
    svk_text quoted; /* As svk_field's; a value's name has no colon. */
} svk_name;

typedef struct svk_names {
    const char *type_name;
    const savekit_type *type;      /* The game's table, if it is from one. */
    const struct svk_names *today; /* For a table that only a typed step has, what it has become. */
    svk_name *rows;                /* The current names, then the former ones. */
    size_t count, total;
    svk_words by_text; /* Numbered as `rows`. */
    svk_index by_value;
    unsigned char guesses[128]; /* By svk_guess_slot, the position of a name that may be there. */
    bool counting;              /* Each current name's value is its position. */
    bool are_pointers;          /* The values are addresses. */
    struct svk_names *next;
} svk_names;

typedef struct svk_node svk_node;
struct svk_pass;
struct svk_value;

typedef struct svk_field {
    svk_text key;
    svk_node *node;
    size_t offset;
    bool required, summary, omit_empty;
    /* Only in an imported plan: in a row of a game's table, the new game's value may point to
     * records outside the tables, which a save that lacks the value may lack too. */
    bool links_out;
    const struct svk_field_rules *rules; /* Only in an imported plan: see contract/contract.h. */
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
    unsigned holds; /* Worked out from its parts. */
    size_t number;  /* Its position in the plan. */
    size_t size;    /* Bytes at its address: the width of a number, the size of a record. */
    const char *type_name;
    const savekit_type *type; /* The game's table of a record or a proxy, if it is from one. */

    /* ---- What is saved ---- */

    /* Scalars and text. `low` and `high` are the range, or else the type's own bounds. */
    bool ranged, clamp, has_default;
    bool needs_value;    /* It has no default, and zero is not allowed. */
    bool has_fallback;   /* A name that is not among `names` loads as `fallback`. */
    bool is_key;         /* It is an id or a map's key. */
    svk_node *unclamped; /* For an id that clamps: a number of its type, with no other range. */
    svk_scalar low, high, initial;
    const char *initial_text;
    svk_names *names;
    uint64_t fallback;

    /* Sequences, blobs, optionals, references and proxies. */
    svk_node *element;
    size_t length;      /* Of an array or a blob that is always full; 0 for a list. */
    bool is_map;        /* The element is a record whose first field is the key. */
    bool is_game_table; /* SAVEKIT_TABLE_OF: a load matches its rows to the game's by id. */
    bool is_weak;       /* An OPTIONAL reference that is null if it has no target. */
    bool is_slot;       /* Only in an imported plan: an OPTIONAL that is a pool's slot. */
    bool skips_unknown; /* See state/sieve.h. */
    bool keeps_unknown; /* It does, and keeps them in the field before it (state/kept.h)... */
    ptrdiff_t kept_at;  /* ...which is this far from its own address. */

    /* Records. `tag`, `id` and `extras` are positions in `fields`, or SVK_NONE. */
    bool is_tuple, is_referenced, is_table_row, is_map_entry;
    svk_field *fields;
    size_t field_count, tag, id, extras;
    const svk_text *dropped;
    size_t dropped_count;
    size_t identity; /* The number of the record whose ids it shares: as a rule, its own. */

    /* ---- How memory holds it ---- */

    svk_holding held; /* For a proxy, how its stand-in is. */
    size_t alignment; /* Of a record or a proxied type; 0 for no more than usual. */
    /* A list in the game's own block, which a load fills by position (state/games_arrays.h). The
     * member that says how long that block is, if any, is `room`. */
    bool is_games_array;
    svk_companion room;
    svk_adapter *boxing;          /* For a record that varies in size: how a pointer holds it. */
    const svk_adapter *numbering; /* For a record whose id is a number that savekit gives. */
    const savekit_proxy *proxy;   /* A PROXY has either this or the next. */
    svk_adapter *adapter;
    const savekit_lifetime *proxied_class; /* For a proxy; its functions may all be NULL. */
    /* For a proxy, a linked list whose nodes it loads; and for that list, the next such. */
    const svk_node *linked_list, *next_linked_list;

    /* ---- Worked out from those, for speed ---- */

    size_t uses;           /* How many fields and containers hold it. */
    size_t weight;         /* How many scalars it has, up to SVK_HEAVY. */
    size_t default_memory; /* The least that its default takes on the heap. */
    bool is_short_array;   /* Of scalars, as a position is. Each element has a column of its own. */
    bool no_padding;       /* Every one of its bytes is a saved member's. */
    bool is_any_bytes;     /* ...and any bytes are a sound value, which points to nothing. */
    bool is_flat;          /* A record with no padding, of just scalars and such bytes. */
    uint64_t low_rank, rank_span; /* A ranged REAL's bounds, in the form quickest to test. */
    char bounds_in_memory[2][8];  /* An integer's bounds, as a member would hold them. */
    svk_words keys;               /* A record's current, former and dropped keys... */
    size_t *key_fields; /* ...and for each its first field, SVK_NONE if dropped, or SVK_BARRED. */
    svk_text *dropped_quoted; /* As svk_field's `quoted`. */

    /* Only in an imported plan: the ids, spelled as text, of the new game's rows in this table or,
     * for a record, in all the tables that hold it. */
    svk_words row_ids;

    /* ---- Only in the nodes of an older version ---- */

    bool is_old;             /* It is the start of a svk_old_node. */
    bool is_frozen;          /* A record that only a typed step has. */
    const svk_node *current; /* The node that describes its memory, for whatever frees that. */
    const svk_node *upgraded;
    /* How svk_put_value loads an UPGRADE. */
    bool (*put_upgraded)(struct svk_pass *pass, const svk_node *node, char *at,
                         const struct svk_value *value);
    /* Keys that a later version has, and which therefore cannot be kept as extras. */
    const svk_text *barred;
    size_t barred_count;
};

#define SVK_BARRED (SIZE_MAX - 1)

typedef struct svk_plan {
    const svk_env *env;
    svk_arena arena;
    svk_buffer nodes; /* svk_node * */
    svk_names *names;
    svk_node *root; /* A struct, whose summary fields come first. */
    const char *version_key;
    size_t summary_count;
    int oldest_rename;                  /* The least version that any _WAS names, or 0. */
    svk_buffer renamed;                 /* const svk_field *: those with former keys. */
    const savekit_whole_table *globals; /* If the root stands for some. */
    bool has_extras, has_numbers;
    bool skips_unknown; /* Some list does. */
    /* From a file, not from a game: nothing has a range or a default. */
    bool foreign;
    /* From an exported schema. It stands for a game, but knows only the ids of a new game's rows,
     * and not in which version a former key or name ended. */
    bool imported;
    /* For the structs of a typed step: the game's plan, whose nodes it shares for the types that
     * both have. Its `root` is the old struct. */
    const struct svk_plan *base;
} svk_plan;

/* Checks a game's tables. On failure too, the plan must be freed. */
bool svk_plan_compile(svk_plan *plan, const svk_env *env, const savekit_type *type,
                      const char *version_key, savekit_result *result);
/* The same for the two structs of a typed step, whose nodes it gives in that order. */
bool svk_plan_compile_pair(svk_plan *plan, const svk_plan *base, const savekit_type *const types[2],
                           svk_node *nodes[2], savekit_result *result);
void svk_plan_free(svk_plan *plan);

SVK_INLINE size_t svk_plan_size(const svk_plan *plan) {
    return plan->nodes.size / sizeof(svk_node *);
}

SVK_INLINE svk_node *svk_plan_node(const svk_plan *plan, size_t number) {
    return ((svk_node **)(void *)plan->nodes.data)[number];
}

SVK_INLINE bool svk_plan_owns(const svk_plan *plan, const svk_node *node) {
    return node->number < svk_plan_size(plan) && svk_plan_node(plan, node->number) == node;
}

/* What the plan has made of one of the game's tables, or NULL. */
svk_node *svk_plan_find_type(const svk_plan *plan, const savekit_type *type);
svk_names *svk_plan_find_names(const svk_plan *plan, const savekit_type *type);

/* ---- Building a plan. These return NULL without memory. ---- */

void svk_plan_start(svk_plan *plan, const svk_env *env);
svk_node *svk_plan_add(svk_plan *plan, svk_kind kind);
svk_names *svk_plan_add_names(svk_plan *plan, size_t total);

/* Give a node its holder. */
void svk_hold_sequence(svk_node *node, const svk_sequence_holder *holder);
void svk_hold_text(svk_node *node, const svk_text_holder *holder);
void svk_hold_optional(svk_node *node, const svk_optional_holder *holder);

/* Sets `low` and `high` to all that a number of the node's kind and size can hold. */
void svk_set_natural_bounds(svk_node *node);

/* Works out the quick forms of a number's `low` and `high`. False if the range is empty. */
bool svk_finish_range(svk_node *node);

/* Builds the look-ups and checks the rules that every plan obeys; a fault gets `status`. */
bool svk_plan_finish(svk_plan *plan, savekit_status status, savekit_result *result);

/* The part of that which finds a record's fields by their keys, into `keys` that are empty. */
bool svk_index_keys(svk_plan *plan, svk_node *record, savekit_status status,
                    savekit_result *result);

/* After that, for a plan that stands for a game: works out what each node holds, and refuses with
 * MISUSE what stands where it cannot work. */
bool svk_plan_check_placement(svk_plan *plan, savekit_result *result);

/* Checks and lays out a plan that has no game behind it; a fault is DAMAGED. The caller has set
 * `root` and `version_key`, and on each node only what a file says:
 *   INT, UINT, REAL: size.      ENUM, FLAGS: names, with their texts.
 *   SEQUENCE: element, is_map, and length if that is fixed.      OPTIONAL: element.
 *   RECORD: is_tuple, tag, id, and fields with key, node, summary, omit_empty and when.
 * An enum's values, in `when` too, are the positions of its names. REF and PROXY do not occur.
 * An imported plan also has all else that is saved: ranges, defaults, former keys and names, the
 * `held.capacity` of text (with its NUL) and of lists, and REFs, each within an OPTIONAL. */
bool svk_plan_lay_out(svk_plan *plan, savekit_result *result);

/* ---- Look-ups. Those that give a position give SVK_NONE for none. ---- */

/* The node as a file sees it: through proxies, and for a reference its target's id. */
const svk_node *svk_saved_as(const svk_node *node);

/* The same, and through an optional, which JSON does not mark. */
SVK_INLINE const svk_node *svk_written_as(const svk_node *node) {
    node = svk_saved_as(node);
    return node->kind == SVK_OPTIONAL ? svk_saved_as(node->element) : node;
}

/* What each value of a list or a map is in JSON. */
SVK_INLINE const svk_node *svk_item_of(const svk_node *list) {
    return list->is_map && list->element->is_tuple ? list->element->fields[1].node : list->element;
}

SVK_INLINE bool svk_is_scalar(const svk_node *node) {
    return node->kind <= SVK_FLAGS;
}

SVK_INLINE bool svk_is_number(const svk_node *node) {
    return node->kind >= SVK_INT && node->kind <= SVK_REAL;
}

SVK_INLINE bool svk_is_short_array(const svk_node *node) {
    return node->kind == SVK_SEQUENCE && node->length && node->length <= SVK_SHORT_ARRAY_MAX &&
           svk_is_scalar(svk_saved_as(node->element));
}

/* A string, a reference, a named pointer or a box: an optional whose element is at the same
 * address. */
SVK_INLINE bool svk_is_nullable_pointer(const svk_node *node) {
    return node->held.optional == &svk_nullable_pointer;
}

/* A game-owned table or array: the state points to it, but does not own it. */
SVK_INLINE bool svk_is_games_own(const svk_node *node) {
    return node->is_game_table || node->is_games_array;
}

size_t svk_name_search(const svk_env *env, const svk_names *names, uint64_t value);

SVK_INLINE size_t svk_name_by_value(const svk_env *env, const svk_names *names, uint64_t value) {
    if (names->counting) {
        return value < names->count ? (size_t)value : SVK_NONE;
    }
    return svk_name_search(env, names, value);
}

SVK_INLINE bool svk_exists_under(const svk_field *field, uint64_t tag) {
    for (size_t i = 0; i < field->when_count; i++) {
        if (field->when[i] == tag) {
            return true;
        }
    }
    return field->when_count == 0;
}

#endif
