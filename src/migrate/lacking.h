/* That a save lacks one of the game's own arrays is a note on the staged array's address
 * (state/games_arrays.h). A typed step passes the array from struct to struct, and the note must go
 * with it for as long as the array stays empty. */
#ifndef SVK_LACKING_H
#define SVK_LACKING_H

#include "state/pass.h"
#include "value/value.h"

/* Makes each array in `to` lacking just if that with the same keys in `from` is. `from_record` may
 * be NULL, for memory that has yet to be loaded. */
bool svk_pass_on_lacking(svk_pass *pass, const svk_node *to_record, const char *to,
                         const svk_node *from_record, const char *from);

/* Takes the keys of lacking arrays out of the record's value, so that it is as the save was. */
void svk_leave_out_lacking(svk_pass *pass, const svk_node *record, const char *at,
                           svk_value *value);

#endif
