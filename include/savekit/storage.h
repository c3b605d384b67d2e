/* Keeping slots somewhere other than the file system: a console's save data, Steam, or memory.
 * For SDL3's Storage API, see savekit/sdl3.h. */
#ifndef SAVEKIT_STORAGE_H
#define SAVEKIT_STORAGE_H

#include "result.h"

SAVEKIT_BEGIN_C_

/* Returns false to end the listing early, which is not a failure. */
typedef bool savekit_name_visitor(const char *name, void *context);

/* A flat set of named files, for `config.storage`. savekit_open copies this struct, and ignores
 * the config's folder.
 *
 * Each function returns OK; EMPTY if, and only if, the named file does not exist; or BUSY,
 * NO_SPACE, NO_MEMORY or IO. A change that returned OK must survive a power cut. `write` may also
 * return TOO_BIG, past a limit on one file, and `list` MISUSE, if the storage has no listings.
 *
 * A kit makes one call at a time, though a background save makes its calls from another thread.
 * Nothing locks the storage, so only one kit at a time may be at work in it. */
typedef struct savekit_storage {
    /* Gives a file's size. A kit calls this before each pass over a file. */
    savekit_status (*measure)(const char *name, uint64_t *size, void *user);
    /* Reads exactly `size` bytes, which lie within the file. */
    savekit_status (*read)(const char *name, uint64_t offset, void *data, size_t size, void *user);
    /* Creates or overwrites a whole file. A failure or a power cut may leave anything in it. */
    savekit_status (*write)(const char *name, const void *data, size_t size, void *user);
    /* Calls visit(name, context) for each file, in any order. */
    savekit_status (*list)(savekit_name_visitor *visit, void *context, void *user);
    savekit_status (*remove)(const char *name, void *user);

    /* Optional: renames a file over any other, atomically even in a power cut. Without it, saves
     * alternate between two copies, and a load takes the newest that is whole. */
    savekit_status (*rename)(const char *from, const char *to, void *user);

    void *user;
} savekit_storage;

struct savekit_allocator;

/* Storage in memory, for a game's own tests. It outlives the kits that use it, and the test may
 * call or replace its functions. `allocator` may be NULL. Returns NULL without memory. */
SAVEKIT_API savekit_storage *savekit_memory_storage_open(const struct savekit_allocator *allocator);

/* Close its kits first. NULL is allowed. */
SAVEKIT_API void savekit_memory_storage_close(savekit_storage *storage);

SAVEKIT_END_C_

#endif
