/* What the three files that cut damaged JSON into pieces share.
 *
 * salvage_pieces.c decides where good text ends and starts again. salvage_steps.c reads a stretch
 * of it, a token at a time, and salvage_recording.c builds the pieces from what is read. */
#ifndef CLI_SALVAGE_CUTTER_H
#define CLI_SALVAGE_CUTTER_H

#include "cli/salvage_pieces.h"

enum { DEEPEST_LINE = 64 }; /* The printer indents no further. */

typedef enum expecting { FIRST_ITEM, LATER_ITEM, COLON, VALUE, SEPARATOR, NOTHING } expecting;

/* A place in the text. */
typedef struct place {
    size_t at, depth;
    expecting next;
    size_t area_depth; /* That of the JSON area that it is in, whose layout may be any; or 0. */
    bool key_is_json;
    size_t lines;  /* How many rightly indented lines it has entered. */
    char *closers; /* For each open container, from the root. */
} place;

/* An open container, as its pieces are recorded. */
typedef struct frame {
    size_t piece, last_child;
    size_t key; /* Of the member that is being read. */
    bool broken;
    bool gap_follows; /* A gap in the current child may hide more of this one's items. */
    bool keys_end;    /* After a gap, the keys may be another object's. */
    bool has_type, has_content, has_others; /* Its keys: an area has the first two. */
    size_t base64;                          /* The offset of its "binary", or 0. */
} frame;

/* The state of one search for a file's pieces. */
typedef struct cutter {
    salvage *job;
    pieces *found;
    const char *text;
    size_t size;
    svk_scanner scanner;
    savekit_result fault; /* The scanner's. */
    bool recording;       /* False on a trial. */
    bool failed;          /* For trouble other than damage. */
    bool finished;        /* The checksum's key has come, and no data follows that. */
    frame *frames;
    char *trial_closers;
    svk_buffer area;
} cutter;

/* ---- Reading, from salvage_steps.c ---- */

/* Moves `here` over the tokens that end by `limit`, stopping at a fault. */
void read_up_to(cutter *self, place *here, size_t limit);
/* Where reading on from `from` ends. */
place read_on_trial(cutter *self, place from);

/* Where the next token starts, or SVK_NONE if the space before it is not as savekit writes it. */
size_t pass_space(cutter *self, place *here);
bool scan_at(cutter *self, size_t offset, svk_token *token);
size_t count_spaces(const cutter *self, size_t at);
bool is_closer(char byte);

/* ---- Recording, from salvage_recording.c. `here` is just past what is recorded. ---- */

void record_opening(cutter *self, size_t depth, size_t start);
void record_key(cutter *self, const place *here, const svk_token *key);
void record_scalar(cutter *self, const place *here, size_t start);
void record_closing(cutter *self, const place *here);
/* Ends the containers deeper than `depth` with a gap each, and puts one in that at `depth`. */
void record_damage(cutter *self, place *here, size_t depth, piece_kind kind);
/* Ends the root without its closing brace, once the checksum's key has come. */
void record_end(cutter *self);

#endif
