/* The plain structs that the macros of tables.h fill in. Only a binding that builds tables at run
 * time needs this page. Tables must outlive the kit. */
#ifndef SAVEKIT_ROWS_H
#define SAVEKIT_ROWS_H

#include "result.h"

SAVEKIT_BEGIN_C_

typedef struct savekit_type savekit_type;

/* What one element of a row is. */
enum savekit_kind {
    SAVEKIT_KIND_BOOL = 1,
    SAVEKIT_KIND_INT,
    SAVEKIT_KIND_UINT,
    SAVEKIT_KIND_REAL,
    SAVEKIT_KIND_CHARS,  /* char[N] */
    SAVEKIT_KIND_STRING, /* char *, owned by the state */
    SAVEKIT_KIND_TEXT,   /* const char *, never freed by the game */
    SAVEKIT_KIND_TYPE,   /* a value of the row's type */
    SAVEKIT_KIND_REF,    /* a pointer to a value of the row's type */
    SAVEKIT_KIND_BYTE,   /* one byte of a blob */
    SAVEKIT_KIND_EXTRAS,
    SAVEKIT_KIND_AREAS,
    SAVEKIT_KIND_DROPPED,
    SAVEKIT_KIND_UNSAVED,  /* a case that has no type */
    SAVEKIT_KIND_CONTINUED /* no row: the table has another part */
};

/* How a row holds its elements, and what its `companion` is. */
enum savekit_shape {
    SAVEKIT_SHAPE_ONE,
    SAVEKIT_SHAPE_FIXED,         /* an array, all of it */
    SAVEKIT_SHAPE_BOUNDED,       /* an array; companion: the count */
    SAVEKIT_SHAPE_HEAP,          /* an owning pointer to many; companion: the count */
    SAVEKIT_SHAPE_BOUNDED_MAP,   /* as BOUNDED, saved by key */
    SAVEKIT_SHAPE_HEAP_MAP,      /* as HEAP, saved by key */
    SAVEKIT_SHAPE_TABLE,         /* a pointer to the game's own rows; companion: the count */
    SAVEKIT_SHAPE_LINKED,        /* the first node; companion: `next`, within the node */
    SAVEKIT_SHAPE_FLAGGED,       /* one value; companion: a bool that says it is present */
    SAVEKIT_SHAPE_POINTER,       /* an owning pointer to one, or NULL */
    SAVEKIT_SHAPE_DOUBLY_LINKED, /* as LINKED, with SAVEKIT_OPTION_PREVIOUS */
    /* Some bits of the integer that `size` bytes make. companion: how far they are shifted, how
     * many they are, and INT if they have a sign. */
    SAVEKIT_SHAPE_BITS,
    SAVEKIT_SHAPE_POOL,       /* an array; companion: the in-use member, within the element */
    SAVEKIT_SHAPE_GAMES_POOL, /* the same behind a pointer to the game's own block */
    SAVEKIT_SHAPE_ROWS,       /* owning pointers to rows; companion: how many rows */
    SAVEKIT_SHAPE_FLEXIBLE    /* a flexible array member; companion: the count, or none for text */
};

enum savekit_option_id {
    SAVEKIT_OPTION_END,
    SAVEKIT_OPTION_DEFAULT, /* the value */
    SAVEKIT_OPTION_MIN,     /* the value */
    SAVEKIT_OPTION_MAX,     /* the value */
    SAVEKIT_OPTION_CLAMP,
    SAVEKIT_OPTION_KEY, /* text */
    SAVEKIT_OPTION_WAS, /* text; bits: the last version with that key */
    SAVEKIT_OPTION_REQUIRED,
    SAVEKIT_OPTION_ID,
    SAVEKIT_OPTION_WHEN,     /* offset: the tag; bits: its value */
    SAVEKIT_OPTION_CAPACITY, /* offset and kind: the member's; bits: its size in bytes */
    SAVEKIT_OPTION_SUMMARY,
    SAVEKIT_OPTION_OMIT_EMPTY,
    SAVEKIT_OPTION_PREVIOUS, /* offset: within the node; kind: 1 if it points to that one's `next`
                              */
    SAVEKIT_OPTION_SKIP_UNKNOWN,
    SAVEKIT_OPTION_KEEP_UNKNOWN, /* offset: a `char *` member */
    SAVEKIT_OPTION_FALLBACK,     /* the value, or its name */
    SAVEKIT_OPTION_WEAK,
    SAVEKIT_OPTION_INTO, /* offset: the member that a reference points to, within its target */
    SAVEKIT_OPTION_AS, /* kind and bits: those of the type that bounds a number; BOOL for a truth */
    SAVEKIT_OPTION_MAY_BE_FULL,
    SAVEKIT_OPTION_TAIL, /* offset; kind: 1 if it points to the last node's `next` */
    SAVEKIT_OPTION_SENTINEL,
    SAVEKIT_OPTION_CIRCULAR,
    SAVEKIT_OPTION_EMBEDDED, /* offset: the member that the links point to, within the node */
    SAVEKIT_OPTION_COUNT,    /* as CAPACITY */
    SAVEKIT_OPTION_WIDTH,    /* as CAPACITY */
    SAVEKIT_OPTION_SLOTS     /* bits */
};

/* A value is in `bits` (INT or UINT), `real` (REAL) or `text` (TEXT), as `kind` says. */
typedef struct savekit_option {
    int id, kind;
    size_t offset;
    uint64_t bits;
    double real;
    const char *text;
} savekit_option;

/* An integer or bool member that goes with a row. */
typedef struct savekit_companion {
    size_t offset, size;
    int kind;
} savekit_companion;

/* How the objects of a C++ class begin and end. Each function may be NULL. One that catches an
 * exception gives NO_MEMORY for std::bad_alloc, and MISUSE for any other. A struct needs only the
 * first two, since it is moved by its rows. */
typedef struct savekit_lifetime {
    savekit_status (*construct)(void *first, size_t count); /* In zeroed memory: all, or none. */
    void (*destroy)(void *first, size_t count);   /* Given if memcpy cannot move an object. */
    savekit_status (*move)(void *to, void *from); /* Assigns one object to another. */
    savekit_status (*reset)(void *object);        /* Makes it as newly constructed. */
    bool only_initialises;                        /* `construct` does nothing but set members. */
} savekit_lifetime;

#define SAVEKIT_OPTIONS_MAX 9

typedef struct savekit_field {
    const char *name;
    size_t offset, size; /* Of the member. */
    int kind, shape;
    size_t element_size;
    /* The elements' type: a function, so that types can refer to each other. A table made at run
     * time sets `type` and leaves `get_type` NULL. */
    const savekit_type *(*get_type)(void);
    const savekit_type *type;
    savekit_companion companion;
    size_t inner_sizes[3]; /* For a grid: the sizes of member[0], member[0][0]..., then zeros. */
    savekit_option options[SAVEKIT_OPTIONS_MAX];
    const savekit_lifetime *lifetime; /* Of the elements, if the row allocates them; or NULL. */
    bool (*test)(const void *object); /* For a pool or a case, in place of its companion. */
} savekit_field;

/* Tables fill it by position, so new members go last.
 * NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
typedef struct savekit_name {
    const char *text;
    int until; /* For a former name, the last version that used it; else 0. */
    uint64_t bits;
    const void *constant;
    void (*function)(void);
    /* For a whole array of constants: its length, the size of each, and NULL or where the first has
     * its name, which is a char[N] or else a pointer to text. */
    size_t count, stride;
    const void *first_name;
    bool name_is_pointer;
} savekit_name;

/* What a proxy's callbacks are given. */
typedef struct savekit_context {
    void *user;             /* From the config. */
    savekit_result *result; /* For savekit_fail. */
} savekit_context;

typedef struct savekit_proxy {
    const savekit_type *(*get_type)(void); /* The stand-in, as in savekit_field. */
    const savekit_type *type;
    bool (*save)(const void *value, void *stand_in, savekit_context *context);
    bool (*load)(void *value, const void *stand_in, savekit_context *context);
    void (*destroy)(void *value, void *user);  /* Optional. Never given a value of all zeros. */
    void (*construct)(void *value);            /* Optional. Makes a value in zeroed memory. */
    void (*move)(void *to, void *from);        /* Assigns, for a type that memcpy cannot move. */
    const savekit_lifetime *stand_in_lifetime; /* Or NULL. */
} savekit_proxy;

enum savekit_form {
    SAVEKIT_FORM_STRUCT, /* rows: savekit_field */
    SAVEKIT_FORM_TUPLE,
    SAVEKIT_FORM_WRAPPER,
    SAVEKIT_FORM_ENUM, /* rows: savekit_name */
    SAVEKIT_FORM_FLAGS,
    SAVEKIT_FORM_CONSTANTS,
    SAVEKIT_FORM_FUNCTIONS,
    SAVEKIT_FORM_PROXY, /* rows: one savekit_proxy */
    SAVEKIT_FORM_CASES  /* rows: savekit_field, each for a whole node; companion: the tag */
};

/* C cannot say where a bit-field is, so code must find out. A table that has any is therefore in
 * parts, and each later part begins with a bit-field. */
typedef struct savekit_part {
    int number;
    void *zeroed;   /* For a later part: a struct, in which it sets all the bit-field's bits... */
    bool is_signed; /* ...and whether that makes it negative. */
} savekit_part;

/* A variable, and its place in the struct that SAVEKIT_GLOBALS declares. */
typedef struct savekit_global {
    const volatile void *address;
    size_t offset, size;
} savekit_global;

typedef struct savekit_whole_table {
    const savekit_type *(*get_part)(savekit_part *part);
    const savekit_global *globals; /* In the order of their offsets. */
    size_t global_count;
} savekit_whole_table;

/* The sizes of this page's structs in the header that a table was compiled with. A later release
 * may add members to their ends, and takes those that a table lacks as zero. */
typedef struct savekit_sizes {
    uint16_t type, field, name, proxy;
} savekit_sizes;

#define SAVEKIT_SIZES_ \
    { sizeof(savekit_type), sizeof(savekit_field), sizeof(savekit_name), sizeof(savekit_proxy) }

struct savekit_type {
    const char *name;
    size_t size;
    int form;
    size_t count;
    const void *rows;

    /* A table made by hand may leave these zero. */
    savekit_sizes sizes;       /* Zero for those of the config. */
    size_t alignment;          /* Zero for no more than malloc gives. */
    savekit_lifetime lifetime; /* Of a proxied type. */
    const savekit_whole_table *whole;
};

/* Made by SAVEKIT_TYPED. */
typedef struct savekit_typed_step {
    const savekit_type *old_type, *new_type;
    bool (*run)(const void *old, void *now, savekit_context *context);
    const savekit_lifetime *old_lifetime, *new_lifetime; /* Either may be NULL. */
} savekit_typed_step;

/* Made by SAVEKIT_FROM. */
typedef struct savekit_source {
    const savekit_type *type;
    const void *data;
} savekit_source;

/* Made by SAVEKIT_INTO and SAVEKIT_REPLACE. */
typedef struct savekit_target {
    const savekit_type *type;
    void *data;
    bool replace;
} savekit_target;

SAVEKIT_END_C_

#endif
