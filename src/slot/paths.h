/* Reading and replacing one file by its path, with no kit: for the command and exported schemas. */
#ifndef SVK_PATHS_H
#define SVK_PATHS_H

#include "savekit.h"
#include "storage/folder.h"

/* It must stay where it is while open, and so must its path. */
typedef struct svk_path_reader {
    svk_folder folder;
    svk_reader reader;
} svk_path_reader;

/* EMPTY if there is no such file. Closing is harmless after a failure. */
bool svk_path_open(svk_path_reader *file, const char *path, savekit_result *result);
void svk_path_close(svk_path_reader *file);

/* Replaces the file atomically and durably. `source` is the header of the save that the content is
 * made from, or NULL if it is no save. A save over a slot's file is a commit, which locks the slot,
 * keeps what it replaces and gives the content a stamp. Otherwise the stamp is NULL. */
bool svk_write_path(const char *path, const svk_header *source, svk_content content,
                    savekit_result *result);

#endif
