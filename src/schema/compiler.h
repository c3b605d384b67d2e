/* What the parts of the table compiler share. Those that give a pointer give NULL on failure. */
#ifndef SVK_SCHEMA_COMPILER_H
#define SVK_SCHEMA_COMPILER_H

#include "base/result.h"
#include "schema/plan.h"

/* A type that has been met, and what has been made of it so far. */
typedef struct svk_known_type {
    const savekit_type *given; /* As the game has it... */
    const savekit_type *type;  /* ...and with the structs' sizes of this release. */
    svk_node *node;
    svk_names *names;
} svk_known_type;

typedef struct svk_compiler {
    svk_plan *plan;
    savekit_result *result;
    svk_buffer known; /* svk_known_type */
} svk_compiler;

/* Those of an integer type of so many bits, or none for 0. */
typedef struct svk_number_bounds {
    unsigned bits;
    bool is_signed;
} svk_number_bounds;

/* A row, with its name as messages give it: "Hero.health". */
typedef struct svk_site {
    const savekit_field *row;
    const char *name;
    bool shares_count;        /* With another row of its struct. */
    svk_number_bounds bounds; /* A bit-field's. */
} svk_site;

#define svk_bad_row(compiler, site, fault) \
    svk_fail((compiler)->result, SAVEKIT_MISUSE, "%s: %s", (site).name, fault)

/* ---- types.c ---- */

/* A game's type in a form that this release can read, and in one part. Every type goes through here
 * first. */
const savekit_type *svk_admit_type(svk_compiler *compiler, const savekit_type *given);

/* The entry of a type that has. It may move when another is admitted. */
svk_known_type *svk_known(const svk_compiler *compiler, const savekit_type *type);

/* ---- compile.c ---- */

svk_node *svk_refuse_row(svk_compiler *compiler, svk_site site, const char *fault);
bool svk_make_site(svk_compiler *compiler, const savekit_type *owner, const savekit_field *row,
                   svk_site *site);
const savekit_type *svk_type_of_row(svk_compiler *compiler, svk_site site);

svk_node *svk_add_node(svk_compiler *compiler, svk_kind kind, size_t size, const char *name);
/* The node of a type, with room for so many fields and an id. */
svk_node *svk_add_record(svk_compiler *compiler, const savekit_type *type, size_t fields);
/* Another node for the same record, with fields of its own. References find both alike. */
svk_node *svk_copy_record(svk_compiler *compiler, const svk_node *record);
/* A node that is absent when the pointer at its address is NULL. `pointer` may be NULL. */
svk_node *svk_make_nullable(svk_compiler *compiler, svk_node *pointer);

/* A type that is no enum, flag set or named pointer. */
svk_node *svk_compile_composite(svk_compiler *compiler, const savekit_type *type);
/* One element of a row. A `bare` string cannot be NULL. */
svk_node *svk_compile_element(svk_compiler *compiler, svk_site site, bool bare);
/* Notes what memory for a row's elements needs, once they have been compiled. */
void svk_describe_elements(svk_compiler *compiler, const savekit_field *row, svk_holding *held);
/* Gives a container its holder, and has that read the row. Returns what is wrong, or NULL. */
const char *svk_fit_container(const savekit_field *row, svk_node *node, bool elements_have_ids);

/* ---- compile_adapters.c. `type` is the row's, or NULL if it has none. ---- */

bool svk_needs_adapter(svk_site site, const savekit_type *type);
svk_node *svk_compile_adapted(svk_compiler *compiler, svk_site site, const savekit_type *type);

/* `stand_in` may be NULL, after a failure. */
svk_node *svk_add_adapter(svk_compiler *compiler, svk_site site, svk_adapter adapter, size_t size,
                          svk_node *stand_in);
/* The node of a svk_counted: a list or, with no element, a blob. */
svk_node *svk_add_counted(svk_compiler *compiler, svk_site site, svk_node *element, size_t stride);
/* Refuses elements that an adapter could not move with memcpy into a block from malloc. */
bool svk_check_plain_elements(svk_compiler *compiler, svk_site site, const savekit_type *type);

/* ---- compile_nodes.c ---- */

/* Whether it has cases or a flexible array member, and so can lie only behind a pointer. */
bool svk_varies_in_size(const savekit_type *type);
bool svk_needs_boxes(const savekit_field *row, const savekit_type *type);
svk_node *svk_compile_boxes(svk_compiler *compiler, svk_site site, const savekit_type *type);
svk_node *svk_compile_cases(svk_compiler *compiler, const savekit_type *type);

/* The member that points to a linked list's last node; of size 0 if there is none. */
savekit_companion svk_tail_of(const savekit_field *row);

/* For a struct with a flexible array member, the record describes its stand-in. These come before
 * its fields are compiled, for that member's row, and once the whole plan is compiled. */
bool svk_make_room_for_flexible(svk_compiler *compiler, const savekit_type *type, svk_node *record);
savekit_field svk_flexible_as_pointer(const savekit_field *row, const svk_node *record);
bool svk_describe_flexible_structs(svk_compiler *compiler);

/* ---- numbering.c ---- */

bool svk_number_targets(svk_compiler *compiler);

/* ---- compile_names.c and options.c ---- */

/* The names of an enum, a flag set or a named pointer. */
svk_names *svk_compile_names(svk_compiler *compiler, const savekit_type *type);

/* Gives a row's innermost node its range and its default. */
bool svk_compile_values(svk_compiler *compiler, svk_site site, svk_node *leaf);

/* Gives the node of an enum, a flag set or a named pointer any fallback. */
bool svk_compile_fallback(svk_compiler *compiler, svk_site site, svk_node *leaf);

/* Refuses an option about what is unknown on a row that cannot have it. */
bool svk_check_unknown_options(svk_compiler *compiler, svk_site site, const savekit_type *type);

/* The row that a list's SAVEKIT_KEEP_UNKNOWN stands for. */
bool svk_row_of_kept(svk_compiler *compiler, const savekit_field *list, savekit_field *row);

/* Gives a field its keys, its variant and its marks; or only its former keys. */
bool svk_compile_marks(svk_compiler *compiler, svk_site site, const savekit_type *owner,
                       svk_field *field);
bool svk_compile_former_keys(svk_compiler *compiler, svk_site site, svk_field *field);

/* What is wrong with an option that only some rows can have, or NULL. */
const char *svk_misplaced_option(const savekit_field *row);

/* ---- overlaps.c ---- */

/* Refuses rows that would write over each other's memory. */
bool svk_check_overlaps(svk_compiler *compiler, const savekit_type *type);

/* Whether a list's count is also that of another row. */
bool svk_shares_count(const savekit_type *type, const savekit_field *row);

/* Whether a load writes any of these bytes of a value, whose address they count from. */
bool svk_saves_bytes(const svk_node *node, size_t offset, size_t size);

#endif
