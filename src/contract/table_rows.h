/* What a description says of the rows that a new game has in its own tables. */
#ifndef SVK_TABLE_ROWS_H
#define SVK_TABLE_ROWS_H

#include "document/document.h"

/* Their ids, as text whatever their kind. NULL without memory. */
json_t *svk_row_ids(svk_model *model, const svk_node *table);

/* Whether a new game's value for this field may depend on records outside the tables. A save that
 * lacks the field or the row gets that value, and may lack those records too. */
bool svk_rows_link_out(svk_model *model, const svk_node *record, size_t field);

#endif
