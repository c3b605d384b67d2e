/* What the three files that find the pieces of damaged JSON share.
 *
 * salvage_pieces.c decides where good text ends and starts again. salvage_tokens.c reads a stretch
 * of it, a token at a time, and salvage_recording.c builds the pieces from what is read. Each
 * calls only those named after it. */
#ifndef CLI_SALVAGE_FINDER_H
#define CLI_SALVAGE_FINDER_H

#include "cli/area.h"
#include "cli/salvage_pieces.h"

enum { DEEPEST_LINE = 64 }; /* The printer indents no further. */

typedef enum expecting { FIRST_ITEM, LATER_ITEM, COLON, VALUE, SEPARATOR, NOTHING } expecting;

/* A position in the text, with all that is needed to read on from it. */
typedef struct position {
    size_t at, depth;
    expecting next;
    size_t area_depth; /* That of the JSON area that it is in, whose layout may be any; or 0. */
    bool key_is_json;
    size_t lines;  /* How many rightly indented lines it has entered. */
    char *closers; /* For each open container, from the root. */
} position;

/* An open container, as its pieces are recorded. */
typedef struct open_container {
    size_t piece, last_child;
    size_t key; /* Of the member that is being read. */
    bool broken;
    bool gap_follows; /* A gap in the current child may hide more of this one's items. */
    bool keys_end;    /* After a gap, the keys may be another object's. */
    bool has_type, has_content, has_others; /* Its keys: an area has the first two. */
    size_t base64;                          /* The offset of its "binary", or 0. */
} open_container;

/* The state of one search for a file's pieces. */
typedef struct finder {
    salvage *job;
    pieces *found;
    const char *text;
    size_t size;
    svk_scanner scanner;
    savekit_result fault; /* The scanner's. */
    bool recording;       /* False on a trial, which reads only to find the next fault. */
    bool finished;        /* The checksum's key has come, and no data follows that. */
    open_container *open;
    char *trial_closers;
} finder;

/* For trouble other than damage, which ends every loop. */
SVK_INLINE bool has_failed(const finder *self) {
    return self->job->result->status != SAVEKIT_OK;
}

/* ---- Reading, from salvage_tokens.c ---- */

/* Moves `here` over the tokens that end by `limit`, stopping at a fault. */
void read_up_to(finder *self, position *here, size_t limit);
/* Where reading on from `from` ends. */
position read_on_trial(finder *self, position from);

/* Where the next token starts, or SVK_NONE if the space before it is not as savekit writes it. */
size_t pass_space(finder *self, position *here);
size_t count_spaces(const finder *self, size_t at);
bool is_closer(char byte);

/* ---- Recording, from salvage_recording.c. `here` is just past what is recorded. ---- */

/* False if no sound token starts there. */
bool scan_at(finder *self, size_t offset, svk_token *token);

void record_opening(finder *self, size_t depth, size_t start);
void record_key(finder *self, const position *here, const svk_token *key);
void record_scalar(finder *self, const position *here, size_t start);
void record_closing(finder *self, const position *here);
/* Ends the containers deeper than `depth` with a gap each, and puts one in that at `depth`. */
void record_damage(finder *self, position *here, size_t depth, piece_kind kind);

#endif
