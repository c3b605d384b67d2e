/* A kit's settings. Start from SAVEKIT_CONFIG, then assign. Zero always means the default. */
#ifndef SAVEKIT_CONFIG_H
#define SAVEKIT_CONFIG_H

#include "machinery.h"
#include "storage.h"

SAVEKIT_BEGIN_C_

/* A block from the kit's allocator. A NUL follows the last byte, so JSON can be used as text. */
typedef struct savekit_bytes {
    char *data;
    size_t size;
} savekit_bytes;

/* Give all three functions or none. They behave as malloc, realloc and free do, and are never
 * passed a zero size or a NULL block. Background saves call them from another thread. Migration
 * trees use jansson's own allocator, and zstd uses malloc unless savekit is built with static_zstd.
 */
typedef struct savekit_allocator {
    void *(*allocate)(size_t size, void *user);
    void *(*reallocate)(void *block, size_t size, void *user);
    void (*release)(void *block, void *user);
    void *user;
} savekit_allocator;

/* Past a limit, both a save and a load give TOO_BIG. */
typedef struct savekit_limits {
    uint64_t file_size; /* Bytes in a file. Default 4 GiB. */
    uint64_t memory;    /* Heap bytes of lists, strings and areas in a state. Default 4 GiB. */
    uint32_t count;     /* Elements in one list. Default 500 million. */
    uint32_t depth;     /* Structs and lists within one another. Default 200. */
} savekit_limits;

/* Runs background saves on the engine's workers in place of the kit's own thread. `submit` must
 * see that job(argument) is called exactly once, on any thread; savekit_close waits for that. */
typedef struct savekit_executor {
    void (*submit)(void (*job)(void *argument), void *argument, void *user);
    void *user;
} savekit_executor;

/* Returns true to accept the state, or savekit_fail(result, ...). It runs after the tables' own
 * checks. On a load it sees a staged copy, whose unlisted members are zero except in game-owned
 * tables; it must not keep pointers into that. */
typedef bool savekit_validator(const void *state, void *user, savekit_result *result);

/* For savekit_config.backups. */
#define SAVEKIT_NO_BACKUPS (-1)

/* For savekit_config.kind. */
#define SAVEKIT_KIND_MAX 31

/* Later releases add members only at its end, and none to the structs inside it. So a game works
 * with a newer library than its header, and with an older one unless it sets a member that that one
 * lacks, which is MISUSE. The same holds for savekit_storage. */
typedef struct savekit_config {
    size_t size; /* Set by SAVEKIT_CONFIG. */
    const savekit_type *type;
    int version;        /* The version that this build writes, from 1. */
    const char *folder; /* Where the slots are. NULL for a kit that works in memory only. */

    savekit_format format;       /* What a save writes. A load takes either. Default JSON. */
    bool uncompressed;           /* Turns off the binary format's compression. */
    savekit_validator *validate; /* Runs after each load and before each save. */
    void *user;                  /* Passed to the validator, the steps and the proxies. */
    const char *version_key;     /* The JSON key of the version. Default "version". */
    int backups;                 /* Backups for each slot, up to 999. Default 1. */

    /* For a SAVEKIT_TABLE_OF whose rows have ids: the state as a new game has it. savekit_open
     * copies its tables' rows, to fill in what an old save lacks. Without it, such a save,
     * savekit_init and the schema check give MISUSE. */
    const void *new_game;

    savekit_limits limits;
    savekit_allocator allocator;
    savekit_executor executor;
    const savekit_storage *storage; /* In place of `folder`; see storage.h. */

    /* What the files are, such as "settings", where kits of different types share a folder: up to
     * SAVEKIT_KIND_MAX bytes. A kit neither lists nor loads a file that names another kind. */
    const char *kind;

    /* A binary save that needs a migration step, or whose types differ from the game's, is
     * converted as it loads. This is how many bytes of JSON those parts may stand for, beyond 256
     * for each byte of the file. Past it a load gives TOO_BIG. Default 2 GiB. */
    uint64_t work_limit;

    /* With your own `allocator`, for lists of a type that is aligned more strictly than malloc's
     * blocks. It behaves as aligned_alloc does, and the allocator's `release` frees its blocks. */
    void *(*allocate_aligned)(size_t alignment, size_t size, void *user);

    /* Set by SAVEKIT_CONFIG: the sizes of the structs that a game may fill in by hand. */
    savekit_sizes table_sizes;
    size_t storage_size;

    /* Where the strings, lists and nodes of a loaded state come from, such as a zone or an arena,
     * if not from `allocator`. `reallocate` may be NULL, and so may `release`. It is called only on
     * the game's thread, by a call that loads, initialises or releases a state. */
    savekit_allocator state_allocator;

    /* Rebuilds what is derived from the state, at the end of each call that has filled one, but for
     * savekit_load_summary. It never runs after a failure, and cannot cause one. For
     * SAVEKIT_THE_GLOBALS, `state` is NULL. */
    void (*after_load)(void *state, void *user);
} savekit_config;

static inline savekit_config savekit_config_(const savekit_type *type, int version,
                                             const char *folder) {
#ifdef __cplusplus
    savekit_config config = {};
#else
    savekit_config config = {0};
#endif
    config.size = sizeof config;
    const savekit_sizes table_sizes = SAVEKIT_SIZES_;
    config.table_sizes = table_sizes;
    config.storage_size = sizeof(savekit_storage);
    config.type = type;
    config.version = version;
    config.folder = folder;
    return config;
}

/* The defaults for a game whose state is the struct T. */
#define SAVEKIT_CONFIG(T, version, folder) savekit_config_(SAVEKIT_GETTER_(T)(), version, folder)

SAVEKIT_END_C_

#endif
