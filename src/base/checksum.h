/* xxHash, compiled into its callers. */
#ifndef SVK_CHECKSUM_H
#define SVK_CHECKSUM_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#endif
