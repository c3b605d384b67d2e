/* Adapters: proxies that the library itself provides, for memory that a codec cannot fill in place.
 *
 * A codec sees only a PROXY node and its stand-in, so an adapter changes no format. Unlike a game's
 * proxy, it can also say where its parts lie in memory (state/adapters.h), and so they may have ids
 * and references. This file has what the compiler works out for each kind. */
#ifndef SVK_ADAPTER_H
#define SVK_ADAPTER_H

#include "holders/holders.h"

struct svk_node;

typedef enum svk_adapter_kind {
    SVK_NUMBERING,    /* The id of a struct that has no member for one: see state/numbers.h. */
    SVK_BIT_FIELD,    /* Stand-in: a whole number, a bool or an enum. */
    SVK_BOX,          /* A pointer, never NULL, that owns a struct. Stand-in: that struct. */
    SVK_CASES,        /* The same to one of several types. Stand-in: svk_case_holder. */
    SVK_CHAIN,        /* A linked list. Stand-in: svk_counted, of pointers to its nodes. */
    SVK_POOL_SLOT,    /* Stand-in: an optional struct. */
    SVK_SHARED_COUNT, /* A list whose count is another's too. Stand-in: svk_counted. */
    SVK_ROW_POINTERS  /* Stand-in: svk_counted, of svk_counted. */
} svk_adapter_kind;

/* ---- Stand-ins ---- */

typedef struct svk_counted {
    char *first;
    size_t count;
} svk_counted;

typedef struct svk_case_holder {
    uint32_t which; /* Among the cases that are saved. */
    uint32_t number;
    char *node;
} svk_case_holder;

/* ---- What each kind needs ---- */

typedef struct svk_bit_field {
    unsigned shift, width;
    bool is_signed;
} svk_bit_field;

/* In the stand-in of a struct with a flexible array member, that is an owning pointer at `slot`. */
typedef struct svk_box {
    size_t size; /* The struct's. */
    size_t head; /* Its bytes before any flexible member. */
    size_t slot; /* 0 if it has none. */
    size_t element_size;
    svk_companion count; /* From the struct's start. Text has none. */
} svk_box;

typedef struct svk_case {
    bool (*test)(const void *node); /* Or NULL, and then it goes by the tag. */
    svk_companion tag;              /* From the node's start. */
    uint64_t value;
    const char *name;
    const struct svk_node *box; /* NULL for nodes that are not saved. */
    uint32_t which;
} svk_case;

typedef struct svk_cases {
    svk_case *rows;
    size_t count;
} svk_cases;

/* The pointers lead to a link, which lies at `link` in its node. */
typedef struct svk_chain {
    size_t link;
    size_t next, previous; /* From the link; `previous` is SVK_NONE if there is none. */
    bool has_sentinel, is_circular;
    bool previous_is_to_next, tail_is_to_next; /* They point to a `next`, and not to a link. */
} svk_chain;

typedef struct svk_pool_slot {
    bool (*test)(const void *slot); /* Or NULL, and then the node's `held.count` is the flag. */
    bool is_flag_saved;             /* By a row of the struct's own. */
} svk_pool_slot;

/* For each of a list's or a grid's counts: the node's `held.count`, and then its `held.extra[0]`.
 */
typedef struct svk_shared_count {
    uint32_t sharers;
    bool is_last;          /* No later field has it. */
    const void *identity;  /* The same for all of them. */
    unsigned spacing_bits; /* As for NUMBERING, of the struct that it is in. */
} svk_shared_count;

typedef struct svk_adapter {
    svk_adapter_kind kind;
    /* Each part, as memory holds it; NULL if it has none, or if they are a blob's bytes. Parts that
     * lie side by side take `stride` bytes each, and have their value `shift` bytes in. */
    const struct svk_node *item;
    size_t stride, shift;
    size_t inline_count; /* How many lie at the adapter's own address; 0 if they are on the heap. */
    union {
        unsigned spacing_bits; /* NUMBERING: no two such structs are closer than 1 << this. */
        svk_bit_field bits;
        svk_box box;
        svk_cases cases;
        svk_chain chain;
        svk_pool_slot slot;
        svk_shared_count counts[2];
    };
} svk_adapter;

/* The largest power of two, up to 256, that structs of this size cannot be closer than. */
SVK_INLINE unsigned svk_spacing_bits(size_t size) {
    unsigned bits = 0;
    while (bits < 8 && size >> (bits + 1)) {
        bits++;
    }
    return bits;
}

/* Whether some of a chain's pointers lead back into the struct that holds it. */
SVK_INLINE bool svk_chain_points_home(const svk_chain *chain) {
    return chain->has_sentinel || chain->previous_is_to_next || chain->tail_is_to_next;
}

/* Where, in a uint64_t, its `size` lowest bytes start. */
SVK_INLINE size_t svk_low_bytes_at(size_t size) {
    const uint64_t one = 1;
    return *(const char *)&one ? 0 : sizeof one - size;
}

/* As svk_load_bits and svk_store_bits, for any size up to 8. */
SVK_INLINE uint64_t svk_load_span(const char *at, size_t size) {
    uint64_t bits = 0;
    memcpy((char *)&bits + svk_low_bytes_at(size), at, size);
    return bits;
}

SVK_INLINE void svk_store_span(char *at, size_t size, uint64_t bits) {
    memcpy(at, (const char *)&bits + svk_low_bytes_at(size), size);
}

SVK_INLINE uint64_t svk_bit_field_mask(svk_bit_field bits) {
    return UINT64_MAX >> (64 - bits.width) << bits.shift;
}

#endif
