/* A folder of files, over a table of file functions. It joins paths, repeats calls that were
 * interrupted or held up, and words the errors. It knows nothing of slots. */
#ifndef SVK_FOLDER_H
#define SVK_FOLDER_H

#include "base/result.h"
#include "platform/platform.h"
#include "storage/content.h"

#define SVK_FOLDER_MAX 3800

typedef struct svk_folder {
    svk_files files;
    const char *path; /* With "", names go to the table as they are. */
} svk_folder;

/* Leaves "cannot <verb> <name>: <why>" in `result` unless `error` is none, and says whether it is.
 * A missing file is IO here: only the caller knows when that means EMPTY. */
bool svk_file_check(svk_error error, const char *verb, const char *name, savekit_result *result);

svk_error svk_file_inspect(const svk_folder *folder, const char *name, svk_file_info *info);
/* The same, but a missing file is no failure: `*exists` says whether there is one. */
bool svk_file_look_up(const svk_folder *folder, const char *name, svk_file_info *info, bool *exists,
                      savekit_result *result);
/* Only for a table that can rename. */
svk_error svk_file_rename(const svk_folder *folder, const char *from, const char *to);
svk_error svk_file_link(const svk_folder *folder, const char *from, const char *to);
/* Succeeds if there is no such file. */
svk_error svk_file_remove(const svk_folder *folder, const char *name);

/* Succeeds if there is no such folder. A name may be visited more than once. */
bool svk_folder_list(const svk_folder *folder, svk_name_visitor *visit, void *context,
                     savekit_result *result);
/* Makes the folder and those above it. Each one's name is synced before anything is made in it, so
 * even after a crash, only the deepest can have a name that is not on the disk. */
bool svk_folder_make(const svk_folder *folder, savekit_result *result);
/* Syncs the folder or, with `up`, the one that many levels above it. */
bool svk_folder_sync(const svk_folder *folder, unsigned up, savekit_result *result);
/* Syncs the folder after a change that is already visible, so a failure is UNCONFIRMED. */
bool svk_folder_confirm(const svk_folder *folder, savekit_result *result);

/* Fails with IO if the folder is missing because a symbolic link on the way leads nowhere. */
bool svk_folder_check_links(const svk_folder *folder, savekit_result *result);

/* Where a name's bytes really are: behind its symbolic link, if it is one. It must not be moved. */
typedef struct svk_location {
    svk_folder folder;
    const char *name;
    bool behind_link;
    char path[SVK_PATH_ROOM];
} svk_location;

/* `info` is from inspecting the name, or all zeros if there is no such file. */
bool svk_location_find(svk_location *location, const svk_folder *folder, const char *name,
                       const svk_file_info *info, savekit_result *result);
/* Splits a path into a folder and a name, without following it. */
bool svk_location_of_path(svk_location *location, svk_files files, const char *path,
                          savekit_result *result);

/* With `patient`, waits a bounded time for another holder. */
svk_error svk_file_lock(const svk_folder *folder, const char *name, bool patient, svk_handle *lock);
void svk_file_unlock(const svk_folder *folder, const char *name, svk_handle lock, bool discard);

/* A reader or a writer must stay where it is while open, and so must its name. */
typedef struct svk_reader {
    svk_source source;
    const svk_folder *folder; /* NULL once closed. */
    const char *name;
    svk_handle file;
    svk_file_info info;
} svk_reader;

/* EMPTY if there is no such file. */
bool svk_reader_open(svk_reader *reader, const svk_folder *folder, const char *name,
                     savekit_result *result);
/* Harmless after a failed open, or a second time. */
void svk_reader_close(svk_reader *reader);

typedef struct svk_writer {
    svk_sink sink;
    const svk_folder *folder; /* NULL once closed. */
    const char *name;
    svk_handle file;
    uint64_t written, sent; /* Bytes so far, and those already on their way to the disk. */
    svk_file_info *info;
} svk_writer;

/* Any file of that name is lost. The new one gets the permissions and the date in `*info`, in which
 * zeros mean the usual permissions and the time now. Finishing describes the new file there. */
bool svk_writer_open(svk_writer *writer, const svk_folder *folder, const char *name,
                     svk_file_info *info, savekit_result *result);
/* Syncs and closes. On failure it removes the file. */
bool svk_writer_finish(svk_writer *writer, savekit_result *result);
/* Drops what was written. Harmless after a failed open or any finish. */
void svk_writer_abandon(svk_writer *writer);

/* Opens a writer, writes the content and finishes. */
bool svk_file_write(const svk_folder *folder, const char *name, svk_file_info *info,
                    svk_content content, const svk_stamp *stamp, savekit_result *result);

/* Gives `name` this content, synced, by way of the file `temporary`. A failure leaves `name` as it
 * was or, on storage that cannot rename, perhaps gone. It does not sync the folder. */
bool svk_file_put(const svk_folder *folder, const char *name, const char *temporary,
                  svk_file_info *info, svk_content content, const svk_stamp *stamp,
                  savekit_result *result);

#endif
