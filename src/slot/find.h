/* Finding a slot's files, and reading what state they are in. Nothing here changes one. */
#ifndef SVK_FIND_H
#define SVK_FIND_H

#include "slot/lock.h"

typedef struct svk_slot_file {
    svk_file_place place;
    svk_filename name;
    svk_file_info info;
    /* Once it has been examined: */
    svk_header header;     /* As far as it was read. */
    uint64_t order;        /* Higher for a newer file. */
    savekit_status status; /* What reading it showed. The game's version is not judged. */
    bool verified;         /* The depth was SVK_VERIFY. */
} svk_slot_file;

typedef enum svk_depth {
    SVK_STAMP, /* The header alone, so its status is OK whatever state it is in. */
    SVK_PEEK,  /* The header and the end. */
    SVK_VERIFY /* Every byte. */
} svk_depth;

/* Fills in the rest of `file` from its name. Fails only if it cannot be read: damage is no failure,
 * but the file's status. */
bool svk_examine(const svk_slots *slots, svk_slot_file *file, svk_depth depth,
                 savekit_result *result);

/* Whether a verified file is as savekit wrote it. */
static inline bool svk_is_whole(const svk_slot_file *file) {
    return file->status == SAVEKIT_OK && file->header.intact;
}

/* An examined file's status, with its version judged too. For the game's thread. */
savekit_status svk_status_for_game(const svk_slots *slots, const svk_slot_file *file);

/* ---- The slot's save ---- */

/* The files that could be the slot's save: one for each format, or two on storage that cannot
 * rename. Once ranked, the first is the save. */
typedef struct svk_candidates {
    svk_slot_file files[4];
    size_t count;
} svk_candidates;

/* Reads none of them. After a failure, a file that may exist has that as its status. */
bool svk_find_candidates(const svk_slots *slots, const char *slot, svk_candidates *found,
                         savekit_result *result);
/* They must have been examined. `format` is the one that the game writes. */
void svk_rank_candidates(const svk_slots *slots, svk_candidates *found, savekit_format format);

/* Finds and ranks them, or gives EMPTY. A lone file is not examined. Sets `fell_back`. */
bool svk_find_save(const svk_slots *slots, const char *slot, svk_candidates *found,
                   savekit_result *result);
/* The same for a caller without the lock, and it opens the save unless `reader` is NULL. */
bool svk_open_save(svk_slots *slots, const char *slot, svk_candidates *found, svk_reader *reader,
                   savekit_result *result);
/* The slot's save, examined to SVK_PEEK. What goes wrong, EMPTY included, is its status. */
void svk_peek_save(svk_slots *slots, const char *slot, svk_slot_file *save);

/* ---- Other files. Each `files` is an array of svk_slot_file. ---- */

static inline svk_slot_file *svk_file_at(const svk_buffer *files, size_t index) {
    return (svk_slot_file *)(void *)files->data + index;
}

static inline size_t svk_file_count(const svk_buffer *files) {
    return files->size / sizeof(svk_slot_file);
}

/* Appends the slot's side files: its backups, kept files and rescue file. It reads none, and asks
 * for them by name, so its cost does not grow with the folder. */
bool svk_find_side_files(const svk_slots *slots, const char *slot, svk_buffer *files,
                         savekit_result *result);
/* The same for those with one role. */
bool svk_find_role(const svk_slots *slots, const char *slot, svk_role role, svk_buffer *files,
                   savekit_result *result);

/* Fills an empty array with the saves of all slots, or of very many, examined to SVK_STAMP. One
 * that cannot be read has an empty stamp. False if the listing failed. */
bool svk_find_all_saves(const svk_slots *slots, svk_buffer *files);

/* How many files a series holds. */
unsigned svk_series_bound(const svk_slots *slots, svk_role role);

/* Sorts examined files, newest first. */
void svk_sort_files(svk_buffer *files);
/* The same for those from `first` on, which are one slot's. Their generations then correct the
 * order of any that has only a time to go by. */
void svk_sort_slot_files(svk_buffer *files, size_t first);

#endif
