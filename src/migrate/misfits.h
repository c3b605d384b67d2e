/* Members that a typed step must convert.
 *
 * A "misfit" is a member of the new struct whose key the old struct has too, with a value that the
 * new member cannot take. It starts at its default, so the value is lost unless the step writes to
 * it, and the load is then refused. Within a struct or a fixed array only the parts that do not fit
 * are misfits, so that a step which sees to those does not lose their neighbours.
 *
 * A misfit that the step has changed was plainly written. One that it has not may have been given
 * the very value that it had. To tell, typed.c runs a "probe": the same step on a copy, whose
 * misfits start at some other value. */
#ifndef SVK_MISFITS_H
#define SVK_MISFITS_H

#include "migrate/steps.h"
#include "state/pass.h"

typedef struct svk_misfit svk_misfit;

/* Those of one new struct. All zeros is empty. They lie in the pass's scratch. */
typedef struct svk_misfits {
    svk_misfit *first, *last;
    svk_arena *probe_arena; /* Only for a probe: where it keeps the values that they start at. */
} svk_misfits;

/* A member of the old struct, or a part of one. */
typedef struct svk_old_value {
    const svk_node *node;
    const char *at;
} svk_old_value;

/* Gives empty memory the old value as a load would. If that does not fit, the memory is left empty
 * and `*fits` is false, which is no failure. */
bool svk_try_carry(svk_pass *pass, svk_old_value old, const svk_node *node, char *at, bool *fits);

/* Fills an empty field of the new struct, which the old value does not fit. */
bool svk_start_misfit(svk_pass *pass, svk_misfits *misfits, svk_old_value old,
                      const svk_node *record, size_t field, char *now);

/* A field of the new struct that is a sharer (sharers.h). These wait until the other fields are
 * filled, because those whose old values fit must set the counts before the rest get defaults. */
typedef struct svk_waiting_sharer {
    struct svk_waiting_sharer *next;
    size_t field;
    svk_old_value old; /* Its node is NULL if it has none. */
    bool may_fit, is_carried;
} svk_waiting_sharer;

/* Adds a copy to the end of a list that lies in the pass's scratch. */
bool svk_put_off_sharer(svk_pass *pass, svk_waiting_sharer **list, svk_waiting_sharer sharer);

/* Fills them all. On failure they are safe to discard, in order. */
bool svk_carry_sharers(svk_pass *pass, svk_misfits *misfits, svk_waiting_sharer *list,
                       const svk_node *record, char *now);

/* After the step: notes which of them it has changed, and says whether that is all. */
bool svk_all_misfits_changed(svk_misfits *misfits);

/* After the probe: fails for a misfit that neither run has changed. */
bool svk_check_misfits(svk_pass *pass, const svk_step *step, const svk_misfits *misfits,
                       const svk_misfits *probed);

#endif
