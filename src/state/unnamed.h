/* Values of enums and flag sets that have no name, which only a rescue file holds.
 *
 * Each gets a made-up name that spells its number, as in "<unnamed 7>"; a flag set gets one for
 * each bit. Both formats then save it like any other name, and only a relaxed load knows it. A
 * binary schema lists the made-up names after the real ones, so a pass collects those it meets. */
#ifndef SVK_UNNAMED_H
#define SVK_UNNAMED_H

#include "state/pass.h"

/* Adds the made-up name of a value to the pass's, and gives its position among the node's real and
 * made-up names. After a failure it gives SVK_NONE: a strict pass refuses the value. */
SVK_COLD size_t svk_unnamed_add(svk_pass *pass, const svk_node *node, uint64_t bits);

/* The made-up name at such a position. */
svk_text svk_unnamed_at(const svk_pass *pass, const svk_names *names, size_t position);

/* How many names the pass has made up for this table or, with NULL, for all tables. */
size_t svk_unnamed_count(const svk_pass *pass, const svk_names *names);

/* Whether this is a made-up name that the pass may load into the node, and if so its number. */
bool svk_unnamed_parse(const svk_pass *pass, const svk_node *node, svk_text name, uint64_t *bits);

/* The value in memory for a name that the node's table lacks; fails unless it is a made-up one. */
SVK_COLD bool svk_unnamed_load(svk_pass *pass, const svk_node *node, svk_text name,
                               uint64_t *value);

void svk_unnamed_free(svk_pass *pass);

#endif
