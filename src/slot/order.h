/* The time and the order of a new save. From any thread.
 *
 * The order is the clock's time or, if that is no higher, one more than the highest order that the
 * kit has seen. Before its first save a kit looks at the folder, so it has seen them all. While
 * clocks are right, saves from different computers therefore fall in place too. */
#ifndef SVK_ORDER_H
#define SVK_ORDER_H

#include "slot/slots.h"

/* Sets the time and the order. For when a save is asked for, which may be before its commit. */
void svk_order_stamp(svk_slots *slots, svk_stamp *stamp);

/* Later saves will come after a file with this order. */
void svk_order_note(svk_slots *slots, uint64_t order);

/* For the commit. These raise a stamp, if need be: above every save in the folder, and above one
 * file of its own slot, whose generation it then follows too. */
void svk_order_follow_folder(svk_slots *slots, svk_stamp *stamp);
void svk_order_follow_file(svk_slots *slots, svk_stamp *stamp, const svk_stamp *earlier);

#endif
