#include "support/forge.h"

#include "support/allocator.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static char *put_number(char *out, uint64_t value, size_t width) {
    for (size_t i = 0; i < width; i++) {
        *out++ = (char)(value >> 8 * i & 0xFF);
    }
    return out;
}

static size_t get_size(const char *at) {
    size_t value = 0;
    for (size_t i = 4; i-- > 0;) {
        value = value << 8 | (unsigned char)at[i];
    }
    return value;
}

static char *put_bytes(char *out, const char *data, size_t size) {
    return size ? (char *)memcpy(out, data, size) + size : out;
}

void forge_header_checksum(savekit_bytes save) {
    put_number(save.data + 56, XXH3_64bits(save.data, 56), 8);
}

savekit_bytes forge_save(uint32_t version, const forged_block *blocks, size_t count) {
    savekit_bytes save = {NULL, FORGED_HEADER_SIZE + (count + 1) * FORGED_BLOCK_HEAD_SIZE};
    for (size_t i = 0; i < count; i++) {
        save.size += blocks[i].packed.size + blocks[i].raw.size;
    }
    save.data = must_allocate(save.size, 1);
    put_number(put_number(put_bytes(save.data, "\x89SVK\r\n\x1A\n", 8), 1, 8), version, 4);
    forge_header_checksum(save);
    char *out = save.data + FORGED_HEADER_SIZE;
    uint64_t sum = 0;
    for (const forged_block *block = blocks; block < blocks + count; block++) {
        char *head = out;
        out = put_number(head + 8, block->unpacked_size ? block->unpacked_size : block->packed.size,
                         4);
        out = put_number(put_number(out, block->packed.size, 4), block->raw.size, 4);
        sum = XXH3_64bits_withSeed(head + 8, 12, sum);
        const savekit_bytes sections[] = {block->packed, block->raw};
        for (size_t i = 0; i < 2; i++) {
            char *start = out;
            out = put_bytes(start, sections[i].data, sections[i].size);
            sum = XXH3_64bits_withSeed(start, sections[i].size, sum);
        }
        put_number(head, sum, 8);
    }
    put_bytes(put_number(out, sum ^ XXH3_64bits(save.data, 56), 8), "savekit end\n", 12);
    return save;
}

forged_block join_blocks(savekit_bytes save) {
    forged_block joined = {{must_allocate(save.size, 1), 0}, {must_allocate(save.size, 1), 0}, 0};
    const char *at = save.data + FORGED_HEADER_SIZE;
    while (at + FORGED_BLOCK_HEAD_SIZE < save.data + save.size) {
        const char *head = at;
        at += FORGED_BLOCK_HEAD_SIZE;
        savekit_bytes *sections[] = {&joined.packed, &joined.raw};
        for (size_t i = 0; i < 2; i++) {
            size_t size = get_size(head + 12 + 4 * i);
            put_bytes(sections[i]->data + sections[i]->size, at, size);
            sections[i]->size += size;
            at += size;
        }
    }
    return joined;
}
