/* A struct's extras: the keys that its table does not know, which the game holds as the text of a
 * JSON object. No key of the struct's own may be among them, or a save would have it twice. */
#ifndef SVK_EXTRAS_H
#define SVK_EXTRAS_H

#include "state/pass.h"
#include "value/value.h"

/* Each is called from within the record. This one checks only that the text is an object. */
bool svk_parse_extras(svk_pass *pass, svk_text text, svk_arena *arena, svk_value *extras);

bool svk_check_extra_keys(svk_pass *pass, const svk_node *record, const svk_value *extras);

/* Both together. */
bool svk_check_extras(svk_pass *pass, const svk_node *record, svk_text text);

/* The checked text of the EXTRAS at `at`; its data is NULL if there are none. */
bool svk_get_extras(svk_pass *pass, const svk_node *record, const char *at, svk_text *text);

#endif
