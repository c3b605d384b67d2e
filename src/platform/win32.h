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

/* In steps of 100 ns since 1601. */
SVK_INLINE int64_t svk_file_time(FILETIME time) {
    return (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

#endif
