/* What the Windows sources share. The oldest supported system is Windows 8. */
#ifndef SVK_WIN32_H
#define SVK_WIN32_H

#include "platform/platform.h"

#ifndef _WIN32_WINNT
#define _WIN32_WINNT 0x0602
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

/* Windows counts steps of 100 nanoseconds from 1601. */
#define SVK_STEPS_FROM_1601_TO_1970 UINT64_C(116444736000000000)

/* Nanoseconds since 1970. */
SVK_INLINE int64_t svk_file_time(FILETIME time) {
    uint64_t steps = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return (int64_t)((steps - SVK_STEPS_FROM_1601_TO_1970) * SVK_DATE_STEP);
}

#endif
