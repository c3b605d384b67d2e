/* The POSIX file functions, which both posix.c and web.c build their tables from. */
#ifndef SVK_POSIX_H
#define SVK_POSIX_H

#include "platform/platform.h"

svk_files svk_posix_files(void);

#endif
