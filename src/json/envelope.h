/* What surrounds the game's keys in a JSON save: the header, the version and the checksum. */
#ifndef SVK_ENVELOPE_H
#define SVK_ENVELOPE_H

#include "base/checksum.h"
#include "json/head.h"

enum { SVK_JSON_TAIL = 38 }; /* The checksum's line and the closing brace. */

/* Writes a save. The game's members go to `printer`, between the start and the end. */
typedef struct svk_envelope {
    XXH3_state_t hash;
    svk_sink sink; /* Hashes on the way to `out`. */
    svk_sink *out;
    svk_printer printer;
} svk_envelope;

/* On failure too, the printer must be closed. */
bool svk_envelope_start(svk_envelope *envelope, const svk_env *env, const svk_header *header,
                        const char *version_key, svk_places places, svk_sink *sink,
                        savekit_result *result);
/* Unless `intact`, the checksum is one that does not hold. */
bool svk_envelope_end(svk_envelope *envelope, bool intact);

/* A source that hashes what is read through it. */
typedef struct svk_hashing_source {
    XXH3_state_t hash;
    svk_source source;
    const svk_source *inner;
    uint64_t seen;
    char tail[SVK_JSON_TAIL];
} svk_hashing_source;

void svk_hashing_source_start(svk_hashing_source *hashing, const svk_source *source);
/* Reads whatever is left, and says whether the checksum holds. */
bool svk_hashing_source_end(svk_hashing_source *hashing, bool *intact, savekit_result *result);

/* Whether the source ends as savekit ends a file. */
bool svk_json_has_tail(const svk_source *source, bool *has_tail, savekit_result *result);

/* Copies a verified save with another stamp. */
bool svk_json_restamp(const svk_env *env, const svk_source *source, const svk_json_head *head,
                      const svk_stamp *stamp, svk_sink *sink, savekit_result *result);

#endif
