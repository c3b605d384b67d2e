/* What a typed step is lent that takes more than freeing memory: values that a proxy has loaded,
 * and C++ elements on the heap. The step may overwrite these, or point to one twice, so they are
 * noted before it runs, and ended by those notes and not by a walk over what it has left. */
#ifndef SVK_LOANS_H
#define SVK_LOANS_H

#include "state/pass.h"

/* A list of them, which is NULL when empty. */
typedef struct svk_loan svk_loan;

/* Adds all that a loaded value holds or, if it fails, nothing. The notes lie in `arena`. */
bool svk_note_loans(svk_pass *pass, svk_arena *arena, svk_loan **loans, const svk_node *node,
                    char *at);

/* Releases or destroys each, and empties the list. The elements' memory must still be there. */
void svk_end_loans(svk_pass *pass, svk_loan **loans);

#endif
