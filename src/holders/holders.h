/* How memory holds data, apart from what is saved. A file has only "a list of Item"; whether the
 * game keeps that in an array or in linked nodes is a holder's business alone. A holder is a small
 * table of operations, and there is one kind of table for each kind of thing that can be held.
 *
 * Holders know nothing of plans, limits or formats. src/schema chooses them and calls `fit`, and
 * only src/state calls their other operations. The exception is a C array: for speed, the codecs
 * and a few others reach one through the shortcuts in arrays.h. What must hold:
 * - `at` is the address of the member that the row names.
 * - A member of all zeros is empty, and `clear` makes it empty again.
 * - After a failure, which goes into the heap's result, the member can still be walked and cleared.
 *
 * To add a way of holding a list, follow arrays.c if it is in place or in one block, and
 * doubly_linked.c if it has nodes. docs/architecture.md lists the steps. */
#ifndef SVK_HOLDERS_H
#define SVK_HOLDERS_H

#include "base/result.h"
#include "holders/pool.h"

typedef struct svk_holding svk_holding;
typedef struct svk_heap svk_heap;

/* Where a holder keeps its elements, which decides what they count against limits.memory. */
typedef enum svk_placement { SVK_IN_PLACE, SVK_ONE_BLOCK, SVK_BLOCK_EACH } svk_placement;

/* ---- Lifetime: how a run of elements begins, moves and ends, if they are more than bytes ---- */

typedef struct svk_lifetime {
    /* In zeroed memory. It makes all of them or none, and leaves their saved members empty. */
    bool (*construct)(const svk_heap *heap, char *first, size_t count);
    void (*destroy)(const svk_heap *heap, char *first, size_t count);
    /* Between constructed elements; a failure leaves `from` owning what it did. NULL if memcpy
     * will do. */
    bool (*move)(const svk_heap *heap, char *to, char *from, size_t count);
} svk_lifetime;

/* What a holder needs to make and free things. */
struct svk_heap {
    const svk_env *env;
    const svk_env *pool_env; /* The pool lasts, even where the rest is only borrowed. */
    svk_pool *pool;
    savekit_result *result;
    const svk_lifetime *lifetime; /* Of the elements at hand, or NULL. */
};

/* ---- Sequences, and blobs ---- */

/* Elements that lie side by side. All zeros stands before a list's first run. */
typedef struct svk_element_run {
    char *first;
    size_t count;
    size_t index; /* Of `first` in its list. */
} svk_element_run;

enum { SVK_EXTRA_COMPANIONS = 2, SVK_LINKS = 2 }; /* The most that a holder can have. */

typedef struct svk_sequence_holder {
    svk_placement placement;
    /* The ids of the options that name its companions beyond the count, such as a ring's head; then
     * zeros. Those members are checked, zeroed and moved with the list, and are `held->extra`. */
    int extra_options[SVK_EXTRA_COMPANIONS];
    /* Notes what it needs of a row in `held`. Returns what is wrong with the row, or NULL. */
    const char *(*fit)(svk_holding *held, const savekit_field *row);
    /* Fails with INVALID for a list that cannot be walked. */
    bool (*count)(const svk_holding *held, const char *at, uint64_t *count, savekit_result *result);
    /* Replaces `run` with the next, of 1 to `most` elements. The list has at least that many more.
     */
    void (*next)(const svk_holding *held, const char *at, svk_element_run *run, size_t most);
    /* Leaves the list with its first `count` elements, and room for `capacity`; they may move. NULL
     * for a holder that adds one element at a time, and so needs no room. */
    bool (*resize)(const svk_heap *heap, const svk_holding *held, char *at, size_t count,
                   size_t capacity);
    /* As `next`, at the end of the list: adds empty elements, for which there is room. */
    bool (*grow)(const svk_heap *heap, const svk_holding *held, char *at, svk_element_run *run,
                 size_t most);
    /* Ends the `count` elements, which own nothing by now, and frees them. NULL if in place. */
    void (*clear)(const svk_heap *heap, const svk_holding *held, char *at, size_t count);
} svk_sequence_holder;

/* ---- Text ---- */

typedef struct svk_text_holder {
    svk_placement placement;
    svk_text (*get)(const svk_holding *held, const char *at); /* `data` is NULL if it has none. */
    /* The text has no NUL, and is within any capacity. */
    bool (*set)(const svk_heap *heap, const svk_holding *held, char *at, svk_text text);
    void (*clear)(const svk_heap *heap, char *at); /* NULL if the state does not own its text. */
} svk_text_holder;

/* ---- Optionals ---- */

typedef struct svk_optional_holder {
    svk_placement placement;
    const char *(*fit)(svk_holding *held, const savekit_field *row);
    char *(*get)(const svk_holding *held, const char *at); /* The element, or NULL. */
    char *(*emplace)(const svk_heap *heap, const svk_holding *held, char *at);
    void (*reset)(const svk_heap *heap, const svk_holding *held, char *at); /* May be NULL. */
} svk_optional_holder;

/* ---- Variants: a struct with fields that exist only under some values of its tag ---- */

typedef struct svk_variant_holder {
    svk_placement placement;
    uint64_t (*which)(const svk_holding *held, const char *at); /* The tag's value. */
    /* The address that those fields' offsets count from, or NULL if there is none yet. */
    char *(*get)(const svk_holding *held, const char *at);
    /* The same once a load has put the tag, making room for that alternative if need be. */
    char *(*emplace)(const svk_heap *heap, const svk_holding *held, char *at);
    void (*reset)(const svk_heap *heap, const svk_holding *held, char *at); /* May be NULL. */
} svk_variant_holder;

/* ---- Identity: a member that refers to a struct elsewhere in the state ---- */

typedef struct svk_identity_holder {
    const char *(*target)(const svk_holding *held, const char *at);
    /* A load binds it first to the saved id, and then, before it is applied, to the struct. */
    void (*bind)(const svk_holding *held, char *at, const char *target);
} svk_identity_holder;

/* ---- How one value is held ---- */

/* An integer member at a distance from the value that it goes with. No member if width is 0. */
typedef struct svk_companion {
    ptrdiff_t at;
    size_t width;
    uint64_t max;
} svk_companion;

/* Of the holders, only the one for the value's kind is set. */
struct svk_holding {
    svk_placement placement; /* The holder's. */
    /* The holder is the commonest of its kind, which src/state reads in line and with no call: a C
     * array, char[N], a pointer that may be NULL, a union, or a plain pointer to a struct. */
    bool shortcut;
    bool plain_elements; /* They need no constructing, and no more than the usual alignment. */

    /* Each element takes `stride` bytes, and its value starts `shift` bytes into those. */
    size_t stride, shift;
    size_t capacity;     /* The most elements, or bytes of text with their NUL; 0 for no bound. */
    svk_companion count; /* A list's count, an optional's flag, or a variant's tag. */
    svk_companion capacity_member; /* SAVEKIT_CAPACITY */
    size_t link_count;             /* Pointers within each element that belong to the holder... */
    size_t links[SVK_LINKS];       /* ...and their offsets. */
    svk_companion extra[SVK_EXTRA_COMPANIONS]; /* As the holder's `extra_options`. */
    size_t alignment;
    const savekit_lifetime *element_class; /* If the elements are C++ objects as a whole. */

    const svk_sequence_holder *sequence;
    const svk_text_holder *text;
    const svk_optional_holder *optional;
    const svk_variant_holder *variant;
    const svk_identity_holder *identity;
};

extern const svk_sequence_holder svk_inline_array, svk_heap_array;
extern const svk_sequence_holder svk_linked_list, svk_doubly_linked_list;
extern const svk_text_holder svk_inline_text, svk_owned_text, svk_pooled_text;
extern const svk_text_holder
    svk_text_that_may_be_full; /* Its capacity counts a NUL that it lacks. */
/* As owned text, but what is set goes after what is there: see state/kept.h. */
extern const svk_text_holder svk_kept_text_holder;
extern const svk_optional_holder svk_flagged_value, svk_owning_pointer;
extern const svk_optional_holder svk_nullable_pointer; /* Its element is the pointer itself. */
/* For a stand-in: a pointer to the value, which a load puts SVK_USUAL_ALIGNMENT bytes further on.
 */
extern const svk_optional_holder svk_pointer_with_room;
extern const svk_variant_holder svk_tagged_union;
extern const svk_identity_holder svk_plain_pointer; /* To what lies `shift` bytes into it. */

/* The holder for a row's shape, or NULL if the shape is not of that kind. */
const svk_sequence_holder *svk_sequence_holder_for(int shape);
const svk_optional_holder *svk_optional_holder_for(int shape);

/* Notes the extra companions of `held->sequence`, and then calls its `fit`. */
const char *svk_fit_sequence(svk_holding *held, const savekit_field *row);

/* A node's links, kept while something overwrites the whole node. */
typedef struct svk_links {
    char *to[SVK_LINKS];
} svk_links;

SVK_INLINE svk_links svk_get_links(const svk_holding *held, const char *node) {
    svk_links links = {{0}};
    for (size_t i = 0; i < held->link_count; i++) {
        links.to[i] = svk_load_pointer(node + held->links[i]);
    }
    return links;
}

SVK_INLINE void svk_set_links(const svk_holding *held, char *node, svk_links links) {
    for (size_t i = 0; i < held->link_count; i++) {
        svk_store_pointer(node + held->links[i], links.to[i]);
    }
}

/* ---- For the holders themselves ---- */

/* The row's first option with this id, or NULL. */
const savekit_option *svk_find_option(const savekit_field *row, int id);

/* The member that an option names, in the way of SAVEKIT_OPTION_CAPACITY. */
savekit_companion svk_member_of(const savekit_option *option);

/* False if the member has no width that an integer can have. */
bool svk_fit_companion(const savekit_field *row, savekit_companion member, svk_companion *made);

/* An aligned block for `count` elements, neither zeroed nor constructed; or NULL. */
char *svk_allocate_elements(const svk_heap *heap, const svk_holding *held, size_t count);
bool svk_begin_elements(const svk_heap *heap, const svk_holding *held, char *first, size_t count);

/* The two together, for one element. Deleting ends the elements, and frees their block. */
char *svk_new_element(const svk_heap *heap, const svk_holding *held);
void svk_delete_elements(const svk_heap *heap, char *block, size_t count);

#endif
