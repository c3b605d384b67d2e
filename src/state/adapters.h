/* What each kind of adapter does (schema/adapter.h). `node` is its PROXY, and `at` its member.
 *
 * What must hold: a member of all zeros is empty, and a load either moves the whole stand-in into
 * the member or leaves it all in the stand-in. So whatever fails, each can be walked and freed. */
#ifndef SVK_ADAPTERS_H
#define SVK_ADAPTERS_H

#include "state/pass.h"

typedef bool svk_part_visitor(svk_pass *pass, const svk_node *part, char *at, void *context);

typedef struct svk_adapter_operations {
    /* Fills a zeroed stand-in, which owns nothing. It counts the memory that a load would take. */
    bool (*save)(svk_pass *pass, const svk_node *node, const char *at, char *stand_in);
    /* Takes over what the stand-in owns. */
    bool (*load)(svk_pass *pass, const svk_node *node, char *at, char *stand_in);
    /* Each of these may be NULL. The first gives a stand-in what it needs beyond its default. */
    bool (*complete)(svk_pass *pass, const svk_node *node, const char *at, char *stand_in);
    bool (*visit)(svk_pass *pass, const svk_node *node, char *at, svk_part_visitor *visit,
                  void *context);
    void (*clear)(svk_pass *pass, const svk_node *node, char *at);
    /* Its load needs real values, and so is not for an element that will be skipped. */
    bool needs_known_values;
} svk_adapter_operations;

extern const svk_adapter_operations svk_numbering_operations, svk_bit_field_operations;
extern const svk_adapter_operations svk_box_operations, svk_cases_operations;
extern const svk_adapter_operations svk_chain_operations, svk_pool_slot_operations;
extern const svk_adapter_operations svk_shared_count_operations, svk_row_pointers_operations;

const svk_adapter_operations *svk_operations_of(const svk_node *node);

/* Calls `visit` for each value that the member holds, as the game's memory has it. */
bool svk_visit_adapted(svk_pass *pass, const svk_node *node, char *at, svk_part_visitor *visit,
                       void *context);

/* Frees what the member owns, and leaves it empty. */
void svk_clear_adapted(svk_pass *pass, const svk_node *node, char *at);

/* A struct's saved members among `size` zeros, in the pass's scratch. NULL without memory. */
char *svk_copy_as_loaded(svk_pass *pass, const svk_node *record, const char *at, size_t size);

/* ---- adapt_boxes.c ---- */

/* Whether a node of a list is of a case that is not saved. `box` is the list's item. */
bool svk_is_unsaved_node(svk_pass *pass, const svk_node *box, const char *node);

/* ---- adapt_counts.c ---- */

/* Makes the pass forget which lists have come to this one's counts. The next may then have any
 * count where that is zero, and must agree with it otherwise. */
void svk_forget_sharers(svk_pass *pass, const svk_node *node, const char *at);

/* ---- adapt_chains.c ---- */

/* A pointer that must lead back into the struct that holds a list, wherever that ends up. */
typedef struct svk_way_home {
    char *place;
    char *target; /* As things lie now. */
} svk_way_home;

enum { SVK_WAYS_HOME = 3 };

/* A load leaves those pointers NULL. This lists them, and returns how many there are. */
size_t svk_find_ways_home(const svk_node *chain, char *at, svk_way_home ways[SVK_WAYS_HOME]);

#endif
