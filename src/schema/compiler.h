/* What the parts of the table compiler share. */
#ifndef SVK_SCHEMA_COMPILER_H
#define SVK_SCHEMA_COMPILER_H

#include "base/result.h"
#include "schema/plan.h"

typedef struct svk_compiler {
    svk_plan *plan;
    savekit_result *result;
    svk_buffer known; /* The types met so far. */
} svk_compiler;

/* A row, with its name as messages give it: "Hero.health". */
typedef struct svk_site {
    const savekit_field *row;
    const char *name;
} svk_site;

#define svk_bad_row(compiler, site, fault) \
    svk_fail((compiler)->result, SAVEKIT_MISUSE, "%s: %s", (site).name, fault)

/* The row's first option with this id, or NULL. */
const savekit_option *svk_find_option(const savekit_field *row, int id);

/* Gives a row's innermost node its range and its default. */
bool svk_compile_values(svk_compiler *compiler, svk_site site, svk_node *leaf);

/* Gives a field its keys, its variant and its marks. */
bool svk_compile_marks(svk_compiler *compiler, svk_site site, const savekit_type *owner,
                       svk_field *field);

/* Refuses rows that would write over each other's memory. */
bool svk_check_overlaps(svk_compiler *compiler, const savekit_type *type);

/* Works out what each node holds, and refuses what stands where it cannot work. */
bool svk_check_placement(svk_plan *plan, savekit_result *result);

#endif
