/* From a state to JSON, by its plan. The layout depends only on the data, so that a save written
 * from a snapshot or converted from binary has the same text. */
#ifndef SVK_JSON_WRITER_H
#define SVK_JSON_WRITER_H

#include "state/pass.h"
#include "text/printer.h"

bool svk_json_write(svk_pass *pass, svk_printer *printer, const svk_node *node, const char *at);

/* ---- The parts of that, for a caller that has only some of a value at a time. ---- */

/* A record's members, inside braces that the caller prints. */
bool svk_json_write_members(svk_pass *pass, svk_printer *printer, const svk_node *record,
                            const char *at);

/* One of them, with its key, or nothing if it is omitted. `at` is the record's address. */
bool svk_json_write_member(svk_pass *pass, svk_printer *printer, const svk_node *record,
                           size_t field, const char *at);

/* Closing takes what opening returned. */
size_t svk_json_open_list(svk_printer *printer, const svk_node *list, size_t count);
/* `count` elements from the storage at `element`, of which the first has this index. */
bool svk_json_write_elements(svk_pass *pass, svk_printer *printer, const svk_node *list,
                             const char *element, size_t index, size_t count);
void svk_json_close_list(svk_printer *printer, const svk_node *list, size_t outer);

#endif
