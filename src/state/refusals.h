/* Failures for a key or a name that the tables do not have. They suggest the nearest that they do,
 * since the usual cause is a slip in a hand-edited save. */
#ifndef SVK_REFUSALS_H
#define SVK_REFUSALS_H

#include "state/pass.h"

SVK_COLD void svk_refuse_key(svk_pass *pass, const svk_node *record, svk_text key);
SVK_COLD void svk_refuse_name(svk_pass *pass, const svk_names *names, svk_text name);

/* For the key of a field that does not exist under the record's tag. */
SVK_COLD void svk_refuse_variant(svk_pass *pass, const svk_node *record, const svk_field *field);

#endif
