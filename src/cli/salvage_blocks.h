/* The good blocks of a damaged binary save, and the areas in those that follow the damage. */
#ifndef CLI_SALVAGE_BLOCKS_H
#define CLI_SALVAGE_BLOCKS_H

#include "binary/blocks.h"
#include "cli/salvage.h"

/* Gives blocks while their checksums hold, and then fails as DAMAGED. */
typedef struct good_blocks {
    svk_block_source source;
    svk_text file;
    size_t offset;       /* Of the next block's head. */
    uint64_t checksum;   /* The last block's. */
    uint64_t header_sum; /* Known if `has_header`. */
    bool has_header;
    uint64_t search_budget; /* Bytes that may yet be hashed in looking for blocks. */
    svk_block_reader unpacker;
} good_blocks;

/* Reads the header, and finds the first block even if that is damaged. On failure too, the blocks
 * must be closed. */
bool good_blocks_open(good_blocks *self, salvage *job);
void good_blocks_close(good_blocks *self);

/* Whether the file's true end mark comes next, and nothing after it. */
bool good_blocks_at_end(const good_blocks *self);

/* Moves past damage to the next block that can be verified, if there is one. */
bool good_blocks_resume(good_blocks *self);

/* ---- Areas, from salvage_areas.c ---- */

typedef struct found_area {
    svk_text name, type, save;
    bool binary;
} found_area;

/* Prints an area as a member of the set's object, or reports it if it is not a whole save. */
bool salvage_area(salvage *job, const found_area *area, const path_step *set);

/* Does that for the areas in all the good blocks that are left, and adds to `*named` how many. */
bool salvage_later_areas(salvage *job, good_blocks *blocks, const path_step *set, uint64_t *named);

#endif
