/* Binary saves with any content under checksums that hold, made without the library's help. */
#ifndef SUPPORT_FORGE_H
#define SUPPORT_FORGE_H

#include <savekit.h>

enum { FORGED_HEADER_SIZE = 64, FORGED_BLOCK_HEAD_SIZE = 20 };

typedef struct forged_block {
    savekit_bytes packed, raw;
    size_t unpacked_size; /* If `packed` is to be taken as compressed; else 0. */
} forged_block;

/* The caller frees the bytes. */
savekit_bytes forge_save(uint32_t version, const forged_block *blocks, size_t count);

/* Makes the header's checksum hold after an edit. */
void forge_header_checksum(savekit_bytes save);

/* All the blocks of an uncompressed save as one. The caller frees both sections. */
forged_block join_blocks(savekit_bytes save);

#endif
