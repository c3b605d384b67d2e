/* Where a game keeps its saves. */
#ifndef FOLDER_H
#define FOLDER_H

#include <savekit.h>

typedef struct {
    char path[4096];
} Folder;

/* Returns `chosen` unless it is NULL; else the platform's usual folder for `game`, held in
 * `usual`; else NULL, with the reason in `result`. */
static inline const char *folder_pick(const char *chosen, const char *game, Folder *usual,
                                      savekit_result *result) {
    if (chosen) {
        return chosen;
    }
    savekit_status status = savekit_user_folder(game, usual->path, sizeof usual->path, result);
    return status == SAVEKIT_OK ? usual->path : NULL;
}

#endif
