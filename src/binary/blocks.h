/* A binary file's frame: its header, its checksummed and compressed blocks, and its end mark. A
 * reader gives out no byte of a block until that block's checksum has held. */
#ifndef SVK_BLOCKS_H
#define SVK_BLOCKS_H

#include "base/stream.h"
#include "binary/file_header.h"

enum {
    SVK_SECTION_MAX = 1 << 20, /* Bytes in either section of a block. */
    SVK_SECTION_PADDING = 64   /* Readable bytes after a section that a source gives. */
};

/* A piece of the stream: bytes that may compress, and bytes that are not worth trying. */
typedef struct svk_block {
    const char *packed, *raw;
    size_t packed_size, raw_size;
} svk_block;

typedef struct svk_block_sink {
    bool (*put)(struct svk_block_sink *sink, const svk_block *block, savekit_result *result);
} svk_block_sink;

typedef struct svk_block_source {
    /* 1 with a block that lasts until the next call, 0 at the end, or -1. */
    int (*get)(struct svk_block_source *source, svk_block *block, savekit_result *result);
    uint64_t file_size;
} svk_block_source;

typedef struct svk_block_writer {
    svk_block_sink blocks;
    const svk_env *env;
    svk_sink *sink;
    bool compress;
    uint64_t checksum, header_sum; /* The last block's, and the header's. */
    svk_buffer waiting;
    struct ZSTD_CCtx_s *compressor;
} svk_block_writer;

/* On failure too, the writer must be closed. */
bool svk_block_writer_open(svk_block_writer *writer, const svk_env *env, const svk_header *header,
                           bool compress, svk_sink *sink, savekit_result *result);
bool svk_block_writer_finish(svk_block_writer *writer, savekit_result *result);
void svk_block_writer_close(svk_block_writer *writer);

typedef struct svk_block_reader {
    svk_block_source blocks;
    const svk_env *env;
    const svk_source *source;
    uint64_t offset, checksum, header_sum;
    char head[20]; /* The next block's, or the end mark. */
    svk_buffer stored, unpacked;
    struct ZSTD_DCtx_s *decompressor;
} svk_block_reader;

/* Reads the header. On failure too, the reader must be closed. */
bool svk_block_reader_open(svk_block_reader *reader, const svk_env *env, const svk_source *source,
                           svk_header *header, savekit_result *result);
void svk_block_reader_close(svk_block_reader *reader);

/* Checks that the file ends with its end mark. */
bool svk_block_reader_check_end(const svk_block_reader *reader, savekit_result *result);

/* Checks every remaining checksum, without decompressing. Given `copy`, passes the blocks on to it
 * as they are; it must then be finished. */
bool svk_block_reader_verify(svk_block_reader *reader, svk_block_writer *copy,
                             savekit_result *result);

/* ---- Single blocks, for a damaged file that is in memory with SVK_SECTION_PADDING bytes after it.
 * A head, like the end mark, starts with its checksum. `left` is how many bytes there are. ---- */

enum { SVK_END_MARK_SIZE = 20 };

/* The size of the block with its head; or 0 if it is empty, impossible or cut short. */
size_t svk_block_extent(const char *head, size_t left);

/* What the checksum of a block with an extent should be, given that of the block before it. */
uint64_t svk_block_sum(const char *head, uint64_t previous);

/* Its sections, which last until the next call. The reader needs only its `env`. */
bool svk_block_unpack(svk_block_reader *reader, const char *head, svk_block *block,
                      savekit_result *result);

bool svk_is_end_mark(const char *mark, size_t left);

#endif
