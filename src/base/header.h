/* What both formats say about a save, besides the game's data. */
#ifndef SVK_HEADER_H
#define SVK_HEADER_H

#include "savekit/config.h"

#include <string.h>

/* Playthroughs and orders have 48 bits, so that a JSON editor's doubles hold them. */
#define SVK_MAX_48_BITS ((UINT64_C(1) << 48) - 1)

/* Which saved state this is. A copy of a save has the same lineage, and no other save has. */
typedef struct svk_lineage {
    uint64_t playthrough; /* Random for each new game; 0 if the file does not say. */
    uint32_t branch; /* Random for each load: two games that go on from one save differ here. */
    uint32_t length; /* How many saves the playthrough has had, this one included. */
} svk_lineage;

/* What a file is given as it is written. All zeros is a save that belongs to no slot. */
typedef struct svk_stamp {
    uint64_t generation; /* Counts a slot's saves. */
    int64_t saved_at;    /* Milliseconds since 1970 UTC, by a clock that may be wrong. */
    uint64_t order;      /* Higher for a later file, whatever the clock said; 0 with no lineage. */
    svk_lineage lineage;
    char kind[SAVEKIT_KIND_MAX + 1]; /* The config's, or "". */
    char refusal[256];               /* In a rescue file, why the save was refused; else "". */
} svk_stamp;

/* A file that names no kind is of every kind. */
static inline bool svk_is_of_kind(const svk_stamp *stamp, const char *kind) {
    return !*stamp->kind || strcmp(stamp->kind, kind) == 0;
}

typedef struct svk_header {
    savekit_format format;
    int version;
    svk_stamp stamp;
    bool plain;  /* JSON with no savekit header, whose stamp is all zeros. */
    bool intact; /* The checksums hold. Known only once the whole file has been read. */
} svk_header;

#endif
