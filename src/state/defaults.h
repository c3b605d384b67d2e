/* What a value is when the save does not say, going by the tables alone. */
#ifndef SVK_DEFAULTS_H
#define SVK_DEFAULTS_H

#include "state/pass.h"

bool svk_put_default(svk_pass *pass, const svk_node *node, char *at);

/* For a field that the save lacks; it fails for one that is required. `at` is the record's address,
 * and its tag must be in place. */
bool svk_default_field(svk_pass *pass, const svk_node *record, size_t field, char *at);

/* For the elements that an older save's array lacks. Does nothing for a list. */
bool svk_pad_array(svk_pass *pass, const svk_node *list, char *at, size_t count);

#endif
