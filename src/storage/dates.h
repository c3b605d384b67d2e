/* The date that savekit gives a save's file. It is the save's time to the millisecond, and its
 * finer digits are a hash of that. A program that writes to the file changes the date, and damage
 * does not, so the date tells an edit from damage where the format cannot. */
#ifndef SVK_DATES_H
#define SVK_DATES_H

#include "base/checksum.h"
#include "platform/platform.h"

#define SVK_NANOSECONDS_IN_MS 1000000

/* 0 for a time that no date can stand for. */
static inline int64_t svk_date_of_time(int64_t saved_at) {
    if (saved_at <= 0 || saved_at >= INT64_MAX / SVK_NANOSECONDS_IN_MS) {
        return 0;
    }
    char bytes[8];
    svk_put64(bytes, (uint64_t)saved_at);
    /* Never 0, which is what a file system with coarse dates gives every file. */
    uint64_t steps =
        1 + XXH3_64bits(bytes, sizeof bytes) % (SVK_NANOSECONDS_IN_MS / SVK_DATE_STEP - 1);
    return saved_at * SVK_NANOSECONDS_IN_MS + (int64_t)steps * SVK_DATE_STEP;
}

/* 0 for a date that savekit did not give. */
static inline int64_t svk_time_of_date(int64_t date) {
    int64_t time = date / SVK_NANOSECONDS_IN_MS;
    return svk_date_of_time(time) == date ? time : 0;
}

#endif
