/* Finding a slot's files, and what state they are in. Nothing here changes one. */
#ifndef SVK_SURVEY_H
#define SVK_SURVEY_H

#include "slot/slots.h"

typedef struct svk_found {
    svk_file_place place;
    svk_filename name;
    svk_file_info info;
    svk_header header;     /* As far as it was read. */
    uint64_t order;        /* Higher for a newer file. */
    savekit_status status; /* What reading it showed. The game's version is not judged. */
    bool verified;         /* It has been examined to that depth. */
} svk_found;

typedef enum svk_depth {
    SVK_STAMP, /* The header alone, so its status is OK whatever state it is in. */
    SVK_PEEK,  /* The header and the end. */
    SVK_VERIFY /* Every byte. */
} svk_depth;

/* Fills in the rest of `found` from its name. Fails only if there is no verdict. */
bool svk_examine(const svk_slots *slots, svk_found *found, svk_depth depth, savekit_result *result);

/* Whether a verified file is as savekit wrote it. */
bool svk_found_is_whole(const svk_found *found);

/* The files that could be the slot's save: one for each format, or two on storage that cannot
 * rename. Once ranked, the first is the save. */
typedef struct svk_survey {
    svk_found copies[4];
    size_t count;
} svk_survey;

/* Finds them, reading none. After a failure, a file that may exist has that as its status. */
bool svk_survey_find(const svk_slots *slots, const char *slot, svk_survey *survey,
                     savekit_result *result);
/* They must have been examined. `format` is the one that the game writes. */
void svk_survey_rank(const svk_slots *slots, svk_survey *survey, savekit_format format);

/* Finds and ranks them, or gives EMPTY. A lone file is not examined. Sets `fell_back`. */
bool svk_survey_take(const savekit *kit, const char *slot, svk_survey *survey,
                     savekit_result *result);
/* The same for a caller with no claim, and it opens the save unless `reader` is NULL. */
bool svk_survey_open(savekit *kit, const char *slot, svk_survey *survey, svk_reader *reader,
                     savekit_result *result);

/* The slot's save, peeked at. What goes wrong, EMPTY included, is its status. */
void svk_survey_peek(savekit *kit, const char *slot, svk_found *save);

/* An array of svk_found. */
static inline svk_found *svk_found_at(const svk_buffer *array, size_t index) {
    return (svk_found *)(void *)array->data + index;
}

static inline size_t svk_found_count(const svk_buffer *array) {
    return array->size / sizeof(svk_found);
}

/* Appends the slot's backups, kept files and rescue file, reading none. It asks for them by name,
 * so its cost does not grow with the folder. */
bool svk_survey_extras(const svk_slots *slots, const char *slot, svk_buffer *extras,
                       savekit_result *result);

/* The same for one part, in both formats. */
bool svk_survey_series(const svk_slots *slots, const char *slot, svk_role part, svk_buffer *files,
                       savekit_result *result);

/* A server's folder must not make a kit slow, and no player has more slots than this. */
#define SVK_FOLDER_SURVEY_MAX 1000

/* Appends the stamps of the saves in every slot, up to that many files. One that cannot be read has
 * an empty stamp. False if the folder could not be listed in full. */
bool svk_survey_folder(const svk_slots *slots, svk_buffer *saves);

/* How many files a series holds. */
unsigned svk_series_bound(const svk_slots *slots, svk_role part);

/* Sorts the examined files of an array, newest first. */
void svk_found_sort(svk_buffer *files);
/* The same for those from `first` on, which are one slot's. Their generations then correct the
 * order of any that has only a time to go by. */
void svk_found_sort_slot(svk_buffer *files, size_t first);

#endif
