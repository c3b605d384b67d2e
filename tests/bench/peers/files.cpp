#include "files.hpp"

#include "../job.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace {

template <class T> T checked(T outcome) {
    if (outcome < 0) {
        give_up(std::strerror(errno));
    }
    return outcome;
}

size_t checked_zstd(size_t outcome) {
    if (ZSTD_isError(outcome)) {
        give_up(ZSTD_getErrorName(outcome));
    }
    return outcome;
}

void write_all(int file, const char *data, size_t size) {
    for (size_t done = 0; done < size;) {
        done += checked(write(file, data + done, size - done));
    }
}

void sync_and_close(int file) {
    checked(fsync(file));
    checked(close(file));
}

} // namespace

Output::Output(const Slot &target)
    : slot(target), temporary(target.path + ".tmp"),
      file(checked(open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666))) {
    if (slot.compressed) {
        compressor = ZSTD_createCCtx();
        checked_zstd(ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, 1));
        packed.resize(ZSTD_CStreamOutSize());
    }
}

void Output::pass_on(const void *data, size_t size, ZSTD_EndDirective directive) {
    if (!compressor) {
        write_all(file, static_cast<const char *>(data), size);
        return;
    }
    ZSTD_inBuffer in{data, size, 0};
    for (bool more = true; more;) {
        ZSTD_outBuffer out{packed.data(), packed.size(), 0};
        size_t left = checked_zstd(ZSTD_compressStream2(compressor, &out, &in, directive));
        write_all(file, packed.data(), out.pos);
        more = directive == ZSTD_e_end ? left > 0 : in.pos < in.size;
    }
}

void Output::write(const void *data, size_t size) {
    pass_on(data, size, ZSTD_e_continue);
}

void Output::commit(const void *last_data, size_t size) {
    pass_on(last_data, size, ZSTD_e_end);
    ZSTD_freeCCtx(compressor);
    sync_and_close(file);
    checked(rename(temporary.c_str(), slot.path.c_str()));
    sync_and_close(checked(open(slot.folder.c_str(), O_RDONLY | O_DIRECTORY)));
}

Input::Input(const Slot &slot) {
    int file = checked(open(slot.path.c_str(), O_RDONLY));
    struct stat status {};
    checked(fstat(file, &status));
    size_t size = status.st_size;
    mapped = size > chunk_size;
    void *bytes = mapped ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0)
                         : allocate(1, size);
    if (mapped ? bytes == MAP_FAILED : read(file, bytes, size) != status.st_size) {
        give_up("cannot read the slot");
    }
    checked(close(file));
    stored = {static_cast<const char *>(bytes), size};
    decompressor = slot.compressed ? ZSTD_createDCtx() : nullptr;
}

Input::~Input() {
    void *bytes = const_cast<char *>(stored.data());
    if (mapped) {
        munmap(bytes, stored.size());
    } else {
        std::free(bytes);
    }
    ZSTD_freeDCtx(decompressor);
    std::free(unpacked);
}

// A compressed slot must have been committed in one piece, so that its frame states its size.
std::string_view Input::whole() {
    if (!decompressor) {
        return stored;
    }
    size_t size = checked_zstd(ZSTD_getFrameContentSize(stored.data(), stored.size()));
    unpacked = static_cast<char *>(allocate(1, size));
    checked_zstd(ZSTD_decompressDCtx(decompressor, unpacked, size, stored.data(), stored.size()));
    return {unpacked, size};
}

std::string_view Input::next_chunk() {
    if (!decompressor) {
        return stored.substr(std::exchange(position, stored.size()));
    }
    unpacked = unpacked ? unpacked : static_cast<char *>(allocate(1, chunk_size));
    ZSTD_inBuffer in{stored.data(), stored.size(), position};
    ZSTD_outBuffer out{unpacked, chunk_size, 0};
    do {
        checked_zstd(ZSTD_decompressStream(decompressor, &out, &in));
    } while (out.pos == 0 && in.pos < in.size);
    position = in.pos;
    return {unpacked, out.pos};
}
