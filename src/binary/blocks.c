#include "binary/blocks.h"

#include "base/checksum.h"
#include "base/result.h"

#include <inttypes.h>

/* zstd takes an allocator, and tells one error from another, only through calls that it forbids
 * with a shared library. A build that links it statically says so with SAVEKIT_STATIC_ZSTD. */
#ifdef SAVEKIT_STATIC_ZSTD
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd_errors.h>
#endif
#include <zstd.h>

static const char end_magic[] = "savekit end\n";

/* Offsets in a block's head. */
enum { AT_PACKED_SIZE = 8, AT_STORED_SIZE = 12, AT_RAW_SIZE = 16, HEAD_SIZE = 20, SIZES_SIZE = 12 };

enum {
    WORTH_COMPRESSING = 512,
    WORTH_A_WRITE = 16 * 1024 /* Smaller pieces are gathered first. */
};

#ifdef SAVEKIT_STATIC_ZSTD

static void *allocate_for_zstd(void *env, size_t size) {
    return svk_allocate(env, size);
}

static void free_for_zstd(void *env, void *block) {
    svk_free(env, block);
}

static ZSTD_customMem zstd_memory(const svk_env *env) {
    return (ZSTD_customMem){allocate_for_zstd, free_for_zstd, svk_unconst(env)};
}

static ZSTD_CCtx *new_zstd_compressor(const svk_env *env) {
    return ZSTD_createCCtx_advanced(zstd_memory(env));
}

static ZSTD_DCtx *new_zstd_decompressor(const svk_env *env) {
    return ZSTD_createDCtx_advanced(zstd_memory(env));
}

static bool zstd_lacked_memory(size_t outcome) {
    return ZSTD_getErrorCode(outcome) == ZSTD_error_memory_allocation;
}

#else

static ZSTD_CCtx *new_zstd_compressor(const svk_env *env) {
    (void)env;
    return ZSTD_createCCtx();
}

static ZSTD_DCtx *new_zstd_decompressor(const svk_env *env) {
    (void)env;
    return ZSTD_createDCtx();
}

/* The block is then stored as it is, like one that does not shrink, and the save is still right. */
static bool zstd_lacked_memory(size_t outcome) {
    (void)outcome;
    return false;
}

#endif

/* Each block's checksum starts from the one before, so none can be lost, repeated or moved. */
static uint64_t block_checksum(uint64_t previous, const char *head, const char *stored,
                               const char *raw) {
    uint64_t sum = XXH3_64bits_withSeed(head + AT_PACKED_SIZE, SIZES_SIZE, previous);
    sum = XXH3_64bits_withSeed(stored, svk_get32(head + AT_STORED_SIZE), sum);
    return XXH3_64bits_withSeed(raw, svk_get32(head + AT_RAW_SIZE), sum);
}

/* ---- Writing ---- */

static bool write_waiting(svk_block_writer *writer, savekit_result *result) {
    size_t size = writer->waiting.size;
    writer->waiting.size = 0;
    return !size || writer->sink->write(writer->sink, writer->waiting.data, size, result);
}

static bool write_piece(svk_block_writer *writer, const char *data, size_t size,
                        savekit_result *result) {
    if (size >= WORTH_A_WRITE) {
        return write_waiting(writer, result) &&
               writer->sink->write(writer->sink, data, size, result);
    }
    if (!svk_buffer_append(writer->env, &writer->waiting, data, size)) {
        return svk_no_memory(result);
    }
    return writer->waiting.size < WORTH_A_WRITE || write_waiting(writer, result);
}

/* Level 1 as zstd sets it for large inputs. Its settings for one block's size find more short
 * pairings, which cost a load more than they save. */
static ZSTD_CCtx *make_compressor(const svk_env *env) {
    ZSTD_CCtx *compressor = new_zstd_compressor(env);
    if (compressor) {
        (void)ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, 1);
        (void)ZSTD_CCtx_setParameter(compressor, ZSTD_c_minMatch, 7);
        (void)ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, 14);
    }
    return compressor;
}

/* Compresses into the room after `waiting` and a head. Gives the block's own size if that does not
 * pay. */
static bool compress_section(svk_block_writer *writer, const svk_block *block, size_t *size,
                             savekit_result *result) {
    size_t room = block->packed_size - block->packed_size / 16;
    *size = block->packed_size;
    if (!writer->compress || block->packed_size < WORTH_COMPRESSING) {
        return true;
    }
    if (!writer->compressor) {
        writer->compressor = make_compressor(writer->env);
    }
    if (!writer->compressor ||
        !svk_buffer_reserve(writer->env, &writer->waiting, HEAD_SIZE + room)) {
        return svk_no_memory(result);
    }
    size_t made =
        ZSTD_compress2(writer->compressor, writer->waiting.data + writer->waiting.size + HEAD_SIZE,
                       room, block->packed, block->packed_size);
    if (zstd_lacked_memory(made)) {
        return svk_no_memory(result);
    }
    *size = ZSTD_isError(made) ? *size : made;
    return true;
}

static bool put_block(svk_block_sink *sink, const svk_block *block, savekit_result *result) {
    svk_block_writer *writer = (svk_block_writer *)sink;
    svk_buffer *waiting = &writer->waiting;
    size_t size = 0;
    if (!svk_buffer_reserve(writer->env, waiting, HEAD_SIZE)) {
        return svk_no_memory(result);
    }
    if (!compress_section(writer, block, &size, result)) {
        return false;
    }
    bool compressed = size < block->packed_size;
    char *head = waiting->data + waiting->size;
    svk_put32(head + AT_PACKED_SIZE, (uint32_t)block->packed_size);
    svk_put32(head + AT_STORED_SIZE, (uint32_t)size);
    svk_put32(head + AT_RAW_SIZE, (uint32_t)block->raw_size);
    writer->checksum = block_checksum(writer->checksum, head,
                                      compressed ? head + HEAD_SIZE : block->packed, block->raw);
    svk_put64(head, writer->checksum);
    waiting->size += HEAD_SIZE + (compressed ? size : 0);
    return (compressed || write_piece(writer, block->packed, size, result)) &&
           write_piece(writer, block->raw, block->raw_size, result);
}

bool svk_block_writer_open(svk_block_writer *writer, const svk_env *env, const svk_header *header,
                           bool compress, svk_sink *sink, savekit_result *result) {
    char bytes[SVK_BINARY_HEADER_MAX];
    *writer =
        (svk_block_writer){.blocks = {put_block}, .env = env, .sink = sink, .compress = compress};
    size_t size = svk_binary_header_write(header, bytes, &writer->header_sum);
    if (!svk_buffer_reserve(env, &writer->waiting, 1000)) {
        return svk_no_memory(result);
    }
    return write_piece(writer, bytes, size, result);
}

bool svk_block_writer_finish(svk_block_writer *writer, savekit_result *result) {
    char mark[HEAD_SIZE];
    /* Ties the header to the blocks, so that a torn overwrite cannot pass as either save. */
    svk_put64(mark, writer->checksum ^ writer->header_sum);
    memmove(mark + AT_PACKED_SIZE, end_magic, SIZES_SIZE);
    return write_piece(writer, mark, sizeof mark, result) && write_waiting(writer, result);
}

void svk_block_writer_close(svk_block_writer *writer) {
    if (writer->compressor) {
        (void)ZSTD_freeCCtx(writer->compressor);
    }
    svk_buffer_free(writer->env, &writer->waiting);
}

/* ---- Reading ---- */

static bool cut_short(savekit_result *result) {
    return svk_fail(result, SAVEKIT_DAMAGED, "the file is cut short, or its end is damaged");
}

static bool sizes_are_possible(const char *head) {
    uint32_t packed = svk_get32(head + AT_PACKED_SIZE);
    return packed <= SVK_SECTION_MAX && svk_get32(head + AT_RAW_SIZE) <= SVK_SECTION_MAX &&
           svk_get32(head + AT_STORED_SIZE) <= packed;
}

static bool bad_block(const svk_block_reader *reader, savekit_result *result) {
    return svk_fail(result, SAVEKIT_DAMAGED, "the block at byte %" PRIu64 " fails its checksum",
                    reader->offset - HEAD_SIZE);
}

static bool check_end_mark(const svk_block_reader *reader, savekit_result *result) {
    if (svk_get64(reader->head) != (reader->checksum ^ reader->header_sum) ||
        !svk_is_end_mark(reader->head, HEAD_SIZE)) {
        return cut_short(result);
    }
    return true;
}

static size_t body_size(const char *head) {
    return (size_t)svk_get32(head + AT_STORED_SIZE) + svk_get32(head + AT_RAW_SIZE);
}

/* Reads the bytes of the block that has this head, and after them the head that follows. */
static bool read_body(svk_block_reader *reader, const char *head, savekit_result *result) {
    size_t size = body_size(head);
    if (!sizes_are_possible(head)) {
        return bad_block(reader, result);
    }
    if (size + HEAD_SIZE > reader->source->size - reader->offset) {
        return cut_short(result);
    }
    if (!svk_buffer_reserve(reader->env, &reader->stored, size + HEAD_SIZE + SVK_SECTION_PADDING)) {
        return svk_no_memory(result);
    }
    char *bytes = reader->stored.data;
    if (!reader->source->read(reader->source, reader->offset, bytes, size + HEAD_SIZE, result)) {
        return false;
    }
    reader->checksum =
        block_checksum(reader->checksum, head, bytes, bytes + svk_get32(head + AT_STORED_SIZE));
    if (reader->checksum != svk_get64(head)) {
        return bad_block(reader, result);
    }
    memcpy(reader->head, bytes + size, HEAD_SIZE);
    memset(bytes + size + HEAD_SIZE, 0, SVK_SECTION_PADDING);
    reader->offset += size + HEAD_SIZE;
    return true;
}

/* Reads the next block as it is stored: 1, 0 at the end, or -1. */
static int read_stored(svk_block_reader *reader, char head[HEAD_SIZE], savekit_result *result) {
    if (reader->offset == reader->source->size) {
        return check_end_mark(reader, result) ? 0 : -1;
    }
    memcpy(head, reader->head, HEAD_SIZE);
    return read_body(reader, head, result) ? 1 : -1;
}

static bool decompress_section(svk_block_reader *reader, svk_block *block, size_t stored,
                               savekit_result *result) {
    if (!reader->decompressor) {
        reader->decompressor = new_zstd_decompressor(reader->env);
    }
    if (!reader->decompressor || !svk_buffer_reserve(reader->env, &reader->unpacked,
                                                     block->packed_size + SVK_SECTION_PADDING)) {
        return svk_no_memory(result);
    }
    /* Any other magic number would send zstd to its decoders for old formats. */
    bool current = stored >= 4 && svk_get32(block->packed) == ZSTD_MAGICNUMBER &&
                   ZSTD_findFrameCompressedSize(block->packed, stored) == stored;
    if (!current ||
        ZSTD_decompressDCtx(reader->decompressor, reader->unpacked.data, block->packed_size,
                            block->packed, stored) != block->packed_size) {
        return svk_fail(result, SAVEKIT_DAMAGED, "a block does not decompress");
    }
    memset(reader->unpacked.data + block->packed_size, 0, SVK_SECTION_PADDING);
    block->packed = reader->unpacked.data;
    return true;
}

/* `body` is what follows the head in the file. */
static bool unpack_sections(svk_block_reader *reader, const char *head, const char *body,
                            svk_block *block, savekit_result *result) {
    size_t stored = svk_get32(head + AT_STORED_SIZE);
    *block = (svk_block){body, body + stored, svk_get32(head + AT_PACKED_SIZE),
                         svk_get32(head + AT_RAW_SIZE)};
    return stored == block->packed_size || decompress_section(reader, block, stored, result);
}

static int get_block(svk_block_source *source, svk_block *block, savekit_result *result) {
    svk_block_reader *reader = (svk_block_reader *)source;
    char head[HEAD_SIZE];
    int more = read_stored(reader, head, result);
    if (more <= 0) {
        return more;
    }
    return unpack_sections(reader, head, reader->stored.data, block, result) ? 1 : -1;
}

bool svk_block_reader_open(svk_block_reader *reader, const svk_env *env, const svk_source *source,
                           svk_header *header, savekit_result *result) {
    char bytes[SVK_BINARY_HEADER_MAX + HEAD_SIZE];
    size_t size = source->size < sizeof bytes ? (size_t)source->size : sizeof bytes;
    *reader = (svk_block_reader){.blocks = {get_block, source->size}, .env = env, .source = source};
    *header = (svk_header){.format = SAVEKIT_BINARY};
    if (size < SVK_BINARY_HEADER_MIN + HEAD_SIZE) {
        return cut_short(result);
    }
    if (!source->read(source, 0, bytes, size, result)) {
        return false;
    }
    size_t used =
        svk_binary_header_read(bytes, size - HEAD_SIZE, header, &reader->header_sum, result);
    if (!used) {
        return false;
    }
    memcpy(reader->head, bytes + used, HEAD_SIZE);
    reader->offset = used + HEAD_SIZE;
    return true;
}

void svk_block_reader_close(svk_block_reader *reader) {
    if (reader->decompressor) {
        (void)ZSTD_freeDCtx(reader->decompressor);
    }
    svk_buffer_free(reader->env, &reader->stored);
    svk_buffer_free(reader->env, &reader->unpacked);
}

bool svk_block_reader_check_end(const svk_block_reader *reader, savekit_result *result) {
    char mark[HEAD_SIZE];
    const svk_source *source = reader->source;
    if (!source->read(source, source->size - sizeof mark, mark, sizeof mark, result)) {
        return false;
    }
    if (!svk_is_end_mark(mark, sizeof mark)) {
        return cut_short(result);
    }
    return true;
}

bool svk_block_reader_verify(svk_block_reader *reader, svk_block_writer *copy,
                             savekit_result *result) {
    char head[HEAD_SIZE];
    int more = 0;
    while ((more = read_stored(reader, head, result)) > 0) {
        size_t size = body_size(head);
        if (copy && !(write_piece(copy, head, HEAD_SIZE, result) &&
                      write_piece(copy, reader->stored.data, size, result))) {
            return false;
        }
    }
    if (copy) {
        copy->checksum = reader->checksum;
    }
    return more == 0;
}

/* ---- Single blocks, in a file that is in memory ---- */

size_t svk_block_extent(const char *head, size_t left) {
    if (left < HEAD_SIZE || !sizes_are_possible(head)) {
        return 0;
    }
    size_t body = body_size(head);
    return body && body <= left - HEAD_SIZE ? HEAD_SIZE + body : 0;
}

uint64_t svk_block_sum(const char *head, uint64_t previous) {
    const char *body = head + HEAD_SIZE;
    return block_checksum(previous, head, body, body + svk_get32(head + AT_STORED_SIZE));
}

bool svk_block_unpack(svk_block_reader *reader, const char *head, svk_block *block,
                      savekit_result *result) {
    return unpack_sections(reader, head, head + HEAD_SIZE, block, result);
}

bool svk_is_end_mark(const char *mark, size_t left) {
    return left >= SVK_END_MARK_SIZE && memcmp(mark + AT_PACKED_SIZE, end_magic, SIZES_SIZE) == 0;
}
