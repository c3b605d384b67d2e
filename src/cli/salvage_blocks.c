/* Finding the blocks of a binary save that their checksums vouch for. Each checksum is seeded with
 * the one before, which the block before states in its head. So a block can be verified if it and
 * that head survive, whatever else is lost. */
#include "cli/salvage_blocks.h"

/* A forged file could have a likely head at every byte, each costing a whole block's hash. */
enum { SEARCH_PASSES = 4, SEARCH_ALLOWANCE = 16 << 20 };

static size_t extent_at(svk_text file, size_t offset) {
    return offset < file.length ? svk_block_extent(file.data + offset, file.length - offset) : 0;
}

static bool verifies_at(svk_text file, size_t offset, uint64_t previous) {
    const char *head = file.data + offset;
    return extent_at(file, offset) && svk_block_sum(head, previous) == svk_get64(head);
}

/* Where the first block is, going by its checksum alone; or 0. */
static size_t find_first_block(svk_text file) {
    for (size_t at = SVK_BINARY_HEADER_MIN; at <= SVK_BINARY_HEADER_MAX && at < file.length; at++) {
        if (verifies_at(file, at, 0)) {
            return at;
        }
    }
    return 0;
}

bool salvage_looks_binary(svk_text file) {
    size_t mark = file.length - svk_min(file.length, SVK_END_MARK_SIZE);
    return svk_is_binary(file.data, file.length) ||
           svk_is_end_mark(file.data + mark, file.length - mark) || find_first_block(file);
}

static bool ends_at(const good_blocks *self, size_t offset, uint64_t checksum) {
    const char *mark = self->file.data + offset;
    return self->has_header && svk_is_end_mark(mark, self->file.length - offset) &&
           svk_get64(mark) == (checksum ^ self->header_sum);
}

bool good_blocks_at_end(const good_blocks *self) {
    return ends_at(self, self->offset, self->checksum) &&
           self->offset + SVK_END_MARK_SIZE == self->file.length;
}

static int get_good_block(svk_block_source *source, svk_block *block, savekit_result *result) {
    good_blocks *self = (good_blocks *)source;
    const char *head = self->file.data + self->offset;
    size_t extent = extent_at(self->file, self->offset);
    size_t next = self->offset + extent;
    uint64_t checksum = extent ? svk_block_sum(head, self->checksum) : 0;
    /* If only the stated checksum is damaged, what follows still vouches for the block. */
    if (!extent || !(checksum == svk_get64(head) || verifies_at(self->file, next, checksum) ||
                     ends_at(self, next, checksum))) {
        svk_set_failure(result, SAVEKIT_DAMAGED, "the block at byte %zu is cut short or damaged",
                        self->offset);
        return -1;
    }
    if (!svk_block_unpack(&self->unpacker, head, block, result)) {
        return -1;
    }
    self->offset = next;
    self->checksum = checksum;
    return 1;
}

bool good_blocks_resume(good_blocks *self) {
    for (size_t at = self->offset; at < self->file.length; at++) {
        size_t extent = extent_at(self->file, at);
        size_t cost = extent ? extent_at(self->file, at + extent) : 0;
        if (cost > self->search_budget) {
            break;
        }
        self->search_budget -= cost;
        if (cost && verifies_at(self->file, at + extent, svk_get64(self->file.data + at))) {
            self->checksum = svk_get64(self->file.data + at);
            self->offset = at + extent;
            return true;
        }
    }
    self->offset = self->file.length;
    return false;
}

/* The header's size, or 0. Its checksum covers the signature, which can be put right. */
static size_t read_mended_header(good_blocks *self, svk_header *header, savekit_result *reason) {
    enum { SIGNATURE_SIZE = 8 };
    char bytes[SVK_BINARY_HEADER_MAX];
    size_t size = svk_min(self->file.length, sizeof bytes);
    if (size < SVK_BINARY_HEADER_MIN) {
        return 0;
    }
    (void)svk_binary_header_write(header, bytes, &self->header_sum);
    memcpy(bytes + SIGNATURE_SIZE, self->file.data + SIGNATURE_SIZE, size - SIGNATURE_SIZE);
    return svk_binary_header_read(bytes, size, header, &self->header_sum, reason);
}

bool good_blocks_open(good_blocks *self, salvage *job) {
    *self = (good_blocks){.source = {get_good_block, job->file.length},
                          .file = job->file,
                          .search_budget =
                              (uint64_t)job->file.length * SEARCH_PASSES + SEARCH_ALLOWANCE,
                          .unpacker.env = job->env};
    savekit_result reason = {0};
    self->offset = read_mended_header(self, &job->header, &reason);
    self->has_header = self->offset != 0;
    if (reason.status == SAVEKIT_TOO_NEW) {
        *job->result = reason;
        return false;
    }
    if (!self->has_header) {
        self->offset = find_first_block(job->file);
    }
    if (!self->offset) {
        self->offset = svk_min(job->file.length, SVK_BINARY_HEADER_MIN);
    }
    return true;
}

void good_blocks_close(good_blocks *self) {
    svk_block_reader_close(&self->unpacker);
}
