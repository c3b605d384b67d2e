/* What a call did, or why it failed. */
#ifndef SAVEKIT_RESULT_H
#define SAVEKIT_RESULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SAVEKIT_BEGIN_C_ extern "C" {
#define SAVEKIT_END_C_ }
#else
#define SAVEKIT_BEGIN_C_
#define SAVEKIT_END_C_
#endif

/* The build of a Windows DLL defines SAVEKIT_API to export. */
#ifndef SAVEKIT_API
#if defined(__GNUC__) && !defined(__MINGW32__)
#define SAVEKIT_API __attribute__((visibility("default")))
#else
#define SAVEKIT_API
#endif
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define SAVEKIT_PRINTF_(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define SAVEKIT_PRINTF_(text, first) __attribute__((format(printf, text, first)))
#else
#define SAVEKIT_PRINTF_(text, first)
#endif

SAVEKIT_BEGIN_C_

/* A game's tables, migrations and settings, and its folder of slots. */
typedef struct savekit savekit;

typedef enum savekit_status {
    SAVEKIT_OK,
    SAVEKIT_EMPTY,       /* No such slot or area. Never given for one that could not be read. */
    SAVEKIT_DAMAGED,     /* Not a save: cut short, bad syntax, a bad checksum, a stray key. */
    SAVEKIT_INVALID,     /* A type, range, reference, step or the validator refused a value. */
    SAVEKIT_TOO_NEW,     /* From a newer game or file format. */
    SAVEKIT_TOO_OLD,     /* No migration leads from its version. */
    SAVEKIT_TOO_BIG,     /* Past one of the config's limits, or the storage's on one file. */
    SAVEKIT_BUSY,        /* Another process holds the slot. Try again later. */
    SAVEKIT_NO_SPACE,    /* The disk or the quota is full. */
    SAVEKIT_IO,          /* Any other failure of the storage. */
    SAVEKIT_NO_MEMORY,   /* The allocator returned NULL, or C++ threw std::bad_alloc. */
    SAVEKIT_MISUSE,      /* A mistake in the tables, the config or the arguments. */
    SAVEKIT_UNCONFIRMED, /* Saved and visible, but a power cut may still undo it. */
    SAVEKIT_PENDING,     /* Accepted. savekit_poll or savekit_wait gives the outcome. */
    SAVEKIT_SUPERSEDED   /* A later background save to the same slot took this one's place. */
} savekit_status;

typedef enum savekit_format { SAVEKIT_JSON, SAVEKIT_BINARY } savekit_format;

/* The longest name of a slot, in bytes. */
#define SAVEKIT_SLOT_MAX 127
/* The longest name of one of a slot's files, in bytes. */
#define SAVEKIT_FILE_MAX (SAVEKIT_SLOT_MAX + 64)

/* A name that a save has and the game lacks. Both texts are printable, and cut to fit. */
typedef struct savekit_missing {
    char type[32]; /* The table of the enum, the flags, the pointers or the rows, as in "Weapon". */
    char name[64]; /* The name, or the row's id. */
} savekit_missing;

#define SAVEKIT_MISSING_MAX 8

/* Owned by the caller. It needs no setting up and no freeing. */
typedef struct savekit_result {
    savekit_status status;
    char message[512];               /* One line of UTF-8, with no control characters. */
    char slot[SAVEKIT_SLOT_MAX + 1]; /* The slot that the call was about, or "". */
    char path[256];                  /* The field at fault, as in `coins[1].x`, or "". */
    uint64_t line, column;           /* Where in a JSON file, from 1; or 0. */

    savekit_format format;  /* The format of the file. */
    int version;            /* The version in the file, before any migration. */
    int steps_run;          /* How many versions the load advanced it. */
    int64_t saved_at;       /* Milliseconds since 1970 UTC, or 0 if the file does not say. */
    uint64_t defaults_used; /* How many values the file lacked. */
    bool edited;            /* Valid JSON whose checksum no longer holds. */
    bool has_backup;        /* After a failed load: savekit_load_backup will succeed. */
    bool rescued;           /* After a refused save: the state is in the rescue file. */
    bool fell_back;         /* A load passed over a file that may have been a later save. */

    uint64_t playthrough; /* Of the state that was saved to a slot, or loaded from one. */
    /* After a save, a copy or a restore: the file that now holds what it replaced, if that was kept
     * aside; or "". savekit_load_backup and savekit_restore take this name. */
    char kept[SAVEKIT_FILE_MAX + 1];
    /* That file is of the same playthrough, but had gone on past the save that the game loaded, as
     * when another computer carried it further. Tell the player. */
    bool diverged;

    /* After a load that skipped, kept or replaced what the game lacks: each such name, once. */
    savekit_missing missing[SAVEKIT_MISSING_MAX];
    size_t missing_count;    /* How many of those are filled in... */
    size_t missing_unlisted; /* ...and how many more names there were. */
    /* Kept elements whose names are known again, but that cannot return. `message` says why. */
    size_t held_back;
    /* This load left out or replaced something, so the next save to the slot keeps the file. */
    bool incomplete;

    /* After a save or a load: how many SAVEKIT_WEAK references had no target, and so are NULL. */
    uint64_t weak_cleared;

    uint64_t reserved_[5];
    const void *step_; /* While a step runs, its helpers find what they need here. */
    uintptr_t step_check_;
} savekit_result;

/* For a validator, a step or a proxy: `return savekit_fail(result, "...", ...);` refuses the state
 * as INVALID with that reason. Always returns false. */
SAVEKIT_API bool savekit_fail(savekit_result *result, const char *format, ...)
    SAVEKIT_PRINTF_(2, 3);

/* "OK", "DAMAGED" and so on. */
SAVEKIT_API const char *savekit_status_name(savekit_status status);

SAVEKIT_END_C_

#endif
