/* Damaged JSON text as a tree of pieces: whole values, gaps, and the containers that hold gaps. */
#ifndef CLI_SALVAGE_PIECES_H
#define CLI_SALVAGE_PIECES_H

#include "cli/salvage.h"

typedef enum piece_kind {
    PIECE_WHOLE,     /* A value or, in an array, a run of them. */
    PIECE_BROKEN,    /* An object or an array with damage in it. Its own pieces follow it. */
    PIECE_AREA,      /* What looks like an area, and has damage in it. */
    PIECE_SMALL_GAP, /* A gap that is known not to hide the end of the container that it is in. */
    /* Any other gap. The pieces after it have the right depth for this container, but may belong
     * to another, whose start the gap hides. */
    PIECE_GAP
} piece_kind;

typedef struct piece {
    piece_kind kind;
    size_t key;        /* In an object, the offset of its key in the file. */
    size_t start, end; /* Offsets. Only whole values have an end. */
    size_t count;      /* The values in a run. */
    size_t size;       /* How many pieces it is, with those inside it. */
} piece;

typedef struct pieces {
    svk_buffer list;  /* piece. The first is the root, which is always BROKEN. */
    bool laid_out;    /* The text was held to savekit's layout, so it has no comments. */
    size_t damage_at; /* The offset of the first damage, or SVK_NONE. */
} pieces;

/* The caller frees the list, after a failure too. */
bool pieces_find(pieces *found, salvage *job);

#endif
