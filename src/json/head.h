/* The start of a JSON save: savekit's header, and the game's version. */
#ifndef SVK_JSON_HEAD_H
#define SVK_JSON_HEAD_H

#include "json/places.h"

typedef struct svk_json_head {
    svk_header header;
    char version_key[SVK_VERSION_KEY_MAX + 1]; /* The one that this file uses. */
    uint64_t body; /* Where the game's members start, if they follow the header and the version. */
} svk_json_head;

/* Prints the header, with its key. An area has no stamp, so it passes NULL. */
bool svk_json_print_header(svk_printer *printer, const svk_stamp *stamp, const char *version_key,
                           svk_places places);

/* Reads as far as the version or, if `whole`, checks the syntax to the end. `version_key` is as in
 * document.h. */
bool svk_json_read_head(const svk_env *env, const svk_source *source, const char *version_key,
                        bool whole, svk_json_head *head, savekit_result *result);

#endif
