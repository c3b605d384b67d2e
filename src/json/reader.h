/* From JSON to a staged state, by its plan. It streams, and goes straight from the text to the
 * game's memory; a failure has the line and column of the value at fault. */
#ifndef SVK_JSON_READER_H
#define SVK_JSON_READER_H

#include "state/pass.h"
#include "text/scanner.h"

/* Reads the scanner's next value into zeroed memory. */
bool svk_json_read(svk_pass *pass, svk_scanner *scanner, const svk_node *node, char *at);

/* Reads a whole save, passing over its header, its checksum and the version under this key. For a
 * summary it stops as soon as it can. */
bool svk_json_read_root(svk_pass *pass, svk_scanner *scanner, const char *version_key, char *root);

#endif
