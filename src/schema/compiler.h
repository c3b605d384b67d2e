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

/* A row, with its name as messages give it: "Hero.health". */
typedef struct svk_site {
    const savekit_field *row;
    const char *name;
} svk_site;

#define svk_bad_row(compiler, site, fault) \
    svk_fail((compiler)->result, SAVEKIT_MISUSE, "%s: %s", (site).name, fault)

/* A game's type in a form that this release can read. Every type goes through here first. */
const savekit_type *svk_admit_type(svk_compiler *compiler, const savekit_type *given);

/* The entry of a type that has. It may move when another is admitted. */
svk_known_type *svk_known(const svk_compiler *compiler, const savekit_type *type);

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

/* Gives a field its keys, its variant and its marks. */
bool svk_compile_marks(svk_compiler *compiler, svk_site site, const savekit_type *owner,
                       svk_field *field);

/* Refuses rows that would write over each other's memory. */
bool svk_check_overlaps(svk_compiler *compiler, const savekit_type *type);

#endif
