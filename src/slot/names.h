/* What a slot may be called, and what its files are called. */
#ifndef SVK_NAMES_H
#define SVK_NAMES_H

#include "base/result.h"

/* What a file is to its slot. */
typedef enum svk_role {
    SVK_ROLE_MAIN,      /* slot.json */
    SVK_ROLE_ALTERNATE, /* slot.json.alt, the second of two copies */
    SVK_ROLE_RESCUE,    /* slot.json.rescue */
    SVK_ROLE_LOADED,    /* slot.json.loaded and .loaded2: backups that the game loaded */
    /* The rest are series, newest first: slot.json.bak, slot.json.bak2 and so on. Number 0 is a
     * file on its way into the series. */
    SVK_ROLE_BACKUP,
    /* Kept files, which ordinary saves never push out. replaced.h says what goes where. */
    SVK_ROLE_DAMAGED,
    SVK_ROLE_LAST_GOOD,
    SVK_ROLE_OLD,
    SVK_ROLE_EDITED,
    SVK_ROLE_REPLACED,
    SVK_ROLE_FULL,
    SVK_ROLE_COUNT
} svk_role;

#define SVK_BACKUPS_MAX 999
#define SVK_KEPT_FILES_MAX 3

/* Whether a file with this role could be the slot's save. */
static inline bool svk_role_is_save(svk_role role) {
    return role == SVK_ROLE_MAIN || role == SVK_ROLE_ALTERNATE;
}

/* Whether ordinary saves can push such a file out. */
static inline bool svk_role_rotates(svk_role role) {
    return role == SVK_ROLE_BACKUP || role == SVK_ROLE_LOADED;
}

typedef struct svk_file_place {
    savekit_format format;
    svk_role role;
    unsigned number; /* 1 outside a series. */
} svk_file_place;

static inline bool svk_same_place(svk_file_place a, svk_file_place b) {
    return a.format == b.format && a.role == b.role && a.number == b.number;
}

typedef struct svk_filename {
    char text[SAVEKIT_FILE_MAX + 1];
} svk_filename;

/* MISUSE unless `name` can be a file's name on every platform. `what` is "slot" or "game". */
bool svk_name_check(const char *name, const char *what, savekit_result *result);

/* These return `name->text`. */
const char *svk_name_file(svk_filename *name, const char *slot, svk_file_place place);
const char *svk_name_lock(svk_filename *name, const char *slot);
const char *svk_name_temporary(svk_filename *name, const char *slot, uint32_t number);

/* The inverses: false for any name that those would not give. */
bool svk_name_parse_file(const char *file, svk_filename *slot, svk_file_place *place);
bool svk_name_parse_lock(const char *file, svk_filename *slot);
bool svk_name_parse_temporary(const char *file, svk_filename *slot);

/* As svk_name_parse_file, for a file that must be of this slot. */
bool svk_name_is_of_slot(const char *file, const char *slot, svk_file_place *place);

#endif
