/* Where the JSON of areas waits while the rest of a save goes through steps. A value has a ticket
 * in its place, the text "<area N>". So an area is never unpacked and keeps its very bytes, and a
 * step can still rename, move, copy or remove it. The shelf lasts as long as its pass. */
#ifndef SVK_SHELF_H
#define SVK_SHELF_H

#include "state/pass.h"
#include "value/value.h"

/* Keeps a copy of the JSON, which must be one strict object. */
bool svk_shelve(svk_pass *pass, svk_text json, svk_value *ticket);

/* Whether the value is a ticket, and if so its JSON. */
bool svk_find_shelved(const svk_pass *pass, const svk_value *value, svk_text *json);

#endif
