/* What the web shares with the POSIX systems, besides svk_now. */
#ifndef SVK_POSIX_H
#define SVK_POSIX_H

#include "platform/platform.h"

svk_files svk_posix_files(void);

#endif
