#include "slot/order.h"

#include "slot/find.h"

/* Saves in quick succession each get a millisecond of their own, and so can get a little ahead of
 * the clock. A time further ahead than this is from a clock that was wrong. */
#define CLOCK_LEAD_MS 10000

/* The year 6429. One forged file must not use up the orders of a whole folder. */
#define HIGHEST_BELIEVED_ORDER (SVK_MAX_48_BITS / 2)

static int64_t time_after(int64_t time, int64_t earlier) {
    return earlier >= time && earlier < time + CLOCK_LEAD_MS ? earlier + 1 : time;
}

/* Inside the monitor. */
static void raise_highest(svk_slots *slots, uint64_t order) {
    if (order > slots->highest_order && order <= HIGHEST_BELIEVED_ORDER) {
        slots->highest_order = order;
    }
}

void svk_order_stamp(svk_slots *slots, svk_stamp *stamp) {
    int64_t now = slots->now();
    svk_monitor_enter(slots->monitor);
    stamp->saved_at = slots->last_saved_at = time_after(now, slots->last_saved_at);
    raise_highest(slots, now > 0 ? (uint64_t)now - 1 : 0);
    stamp->order = ++slots->highest_order;
    svk_monitor_leave(slots->monitor);
}

void svk_order_note(svk_slots *slots, uint64_t order) {
    svk_monitor_enter(slots->monitor);
    raise_highest(slots, order);
    svk_monitor_leave(slots->monitor);
}

static void follow_order(svk_slots *slots, svk_stamp *stamp, uint64_t earlier) {
    if (stamp->order > earlier) {
        return;
    }
    svk_monitor_enter(slots->monitor);
    raise_highest(slots, earlier);
    uint64_t next = ++slots->highest_order;
    svk_monitor_leave(slots->monitor);
    stamp->order = next > earlier ? next : earlier + (earlier < SVK_MAX_48_BITS);
}

void svk_order_follow_file(svk_slots *slots, svk_stamp *stamp, const svk_stamp *earlier) {
    if (earlier->generation >= stamp->generation) {
        stamp->generation = earlier->generation < INT64_MAX ? earlier->generation + 1 : INT64_MAX;
    }
    stamp->saved_at = time_after(stamp->saved_at, earlier->saved_at);
    follow_order(slots, stamp, svk_order_of(earlier));
}

void svk_order_follow_folder(svk_slots *slots, svk_stamp *stamp) {
    svk_monitor_enter(slots->monitor);
    bool seen = slots->folder_listed;
    uint64_t highest = slots->highest_in_folder;
    svk_monitor_leave(slots->monitor);
    if (!seen) {
        /* A folder that cannot be read is no reason to refuse a save. The next one looks again. */
        svk_buffer saves = {0};
        seen = svk_find_all_saves(slots, &saves);
        for (size_t i = 0; i < svk_file_count(&saves); i++) {
            uint64_t order = svk_file_at(&saves, i)->order;
            highest = order > highest && order <= HIGHEST_BELIEVED_ORDER ? order : highest;
        }
        svk_buffer_free(slots->env, &saves);
        svk_monitor_enter(slots->monitor);
        slots->folder_listed = seen;
        slots->highest_in_folder = highest;
        svk_monitor_leave(slots->monitor);
    }
    follow_order(slots, stamp, highest);
}
