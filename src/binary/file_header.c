#include "binary/file_header.h"

#include "base/checksum.h"
#include "base/index.h"
#include "base/result.h"

#include <limits.h>

static const char file_magic[] = "\x89SVK\r\n\x1A\n";

enum { MAGIC_SIZE = sizeof file_magic - 1, BINARY_FORMAT = 1 };

/* The header is followed by the file's kind and the reason for a rescue. */
enum { FEATURE_LABELS = 0x100 };

enum {
    AT_FORMAT = 8,
    AT_FEATURES = 12,
    AT_VERSION = 16,
    AT_LENGTH = 20,
    AT_GENERATION = 24,
    AT_TIME = 32,
    AT_ORDER = 40,
    AT_PLAYTHROUGH = 46,
    AT_BRANCH = 52,
    AT_HEADER_SUM = 56
};

bool svk_is_binary(const char *start, size_t size) {
    return size && memcmp(start, file_magic, svk_min(size, 4)) == 0;
}

static void put48(char *at, uint64_t value) {
    char wide[8];
    svk_put64(wide, value);
    memcpy(at, wide, 6);
}

static size_t put_label(char *bytes, size_t at, const char *label) {
    svk_text text = svk_text_of(label);
    bytes[at] = (char)text.length;
    memcpy(bytes + at + 1, text.data, text.length);
    return at + 1 + text.length;
}

size_t svk_binary_header_write(const svk_header *header, char bytes[SVK_BINARY_HEADER_MAX],
                               uint64_t *checksum) {
    const svk_stamp *stamp = &header->stamp;
    bool labelled = *stamp->kind || *stamp->refusal;
    memmove(bytes, file_magic, MAGIC_SIZE);
    svk_put32(bytes + AT_FORMAT, BINARY_FORMAT);
    svk_put32(bytes + AT_FEATURES, labelled ? FEATURE_LABELS : 0);
    svk_put32(bytes + AT_VERSION, (uint32_t)header->version);
    svk_put32(bytes + AT_LENGTH, stamp->lineage.length);
    svk_put64(bytes + AT_GENERATION, stamp->generation);
    svk_put64(bytes + AT_TIME, (uint64_t)stamp->saved_at);
    put48(bytes + AT_ORDER, stamp->order);
    put48(bytes + AT_PLAYTHROUGH, stamp->lineage.playthrough);
    svk_put32(bytes + AT_BRANCH, stamp->lineage.branch);
    *checksum = XXH3_64bits(bytes, AT_HEADER_SUM);
    svk_put64(bytes + AT_HEADER_SUM, *checksum);
    if (!labelled) {
        return SVK_BINARY_HEADER_MIN;
    }
    size_t size = put_label(bytes, SVK_BINARY_HEADER_MIN, stamp->kind);
    size = put_label(bytes, size, stamp->refusal);
    *checksum = XXH3_64bits(bytes, size);
    svk_put64(bytes + size, *checksum);
    return size + 8;
}

/* Moves `*at` past a label, unless that is too long for `label` or for the bytes. */
static bool take_label(const char *bytes, size_t size, size_t *at, char *label, size_t capacity) {
    if (*at >= size) {
        return false;
    }
    size_t length = (unsigned char)bytes[*at];
    if (length >= capacity || length >= size - *at) {
        return false;
    }
    memcpy(label, bytes + *at + 1, length);
    label[length] = '\0';
    *at += 1 + length;
    return true;
}

static size_t read_labels(const char *bytes, size_t size, svk_stamp *stamp, uint64_t *checksum,
                          savekit_result *result) {
    svk_stamp labelled = *stamp;
    size_t at = SVK_BINARY_HEADER_MIN;
    bool fit = take_label(bytes, size, &at, labelled.kind, sizeof labelled.kind) &&
               take_label(bytes, size, &at, labelled.refusal, sizeof labelled.refusal) &&
               size - at >= 8;
    if (!fit || svk_get64(bytes + at) != XXH3_64bits(bytes, at)) {
        svk_set_failure(result, SAVEKIT_DAMAGED, "the header is cut short, or fails its checksum");
        return 0;
    }
    *stamp = labelled;
    *checksum = svk_get64(bytes + at);
    return at + 8;
}

size_t svk_binary_header_read(const char *bytes, size_t size, svk_header *header,
                              uint64_t *checksum, savekit_result *result) {
    if (memcmp(bytes, file_magic, MAGIC_SIZE) != 0) {
        svk_set_failure(result, SAVEKIT_DAMAGED,
                        "the file's signature is wrong, as after a transfer in text mode");
        return 0;
    }
    *checksum = svk_get64(bytes + AT_HEADER_SUM);
    if (*checksum != XXH3_64bits(bytes, AT_HEADER_SUM) || !svk_get32(bytes + AT_FORMAT) ||
        svk_get32(bytes + AT_VERSION) > INT_MAX) {
        svk_set_failure(result, SAVEKIT_DAMAGED, "the header fails its checksum");
        return 0;
    }
    header->version = (int)svk_get32(bytes + AT_VERSION);
    header->stamp = (svk_stamp){
        .generation = svk_get64(bytes + AT_GENERATION),
        .saved_at = (int64_t)svk_get64(bytes + AT_TIME),
        .order = svk_get64(bytes + AT_ORDER) & SVK_MAX_48_BITS,
        .lineage = {.playthrough = svk_get64(bytes + AT_PLAYTHROUGH) & SVK_MAX_48_BITS,
                    .branch = svk_get32(bytes + AT_BRANCH),
                    .length = svk_get32(bytes + AT_LENGTH)},
    };
    uint32_t features = svk_get32(bytes + AT_FEATURES);
    if (svk_get32(bytes + AT_FORMAT) != BINARY_FORMAT || (features & ~(uint32_t)FEATURE_LABELS)) {
        svk_set_failure(
            result, SAVEKIT_TOO_NEW,
            "it is in a newer file format, or uses a feature, that this game cannot read");
        return 0;
    }
    return features ? read_labels(bytes, size, &header->stamp, checksum, result)
                    : SVK_BINARY_HEADER_MIN;
}
