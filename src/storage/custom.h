/* A game's own savekit_storage as a table of file functions. A file that is being written is held
 * in memory, and reaches the storage whole when it is synced. */
#ifndef SVK_CUSTOM_H
#define SVK_CUSTOM_H

#include "platform/platform.h"

typedef struct svk_custom_storage {
    const svk_env *env;
    savekit_storage functions;
} svk_custom_storage;

/* The table points to `storage`, which must stay where it is. */
svk_files svk_custom_files(svk_custom_storage *storage);

#endif
