// The files of every peer: the same synced write, with or without zstd at level 1.
#ifndef BENCH_FILES_HPP
#define BENCH_FILES_HPP

#include <string>
#include <string_view>
#include <vector>
#include <zstd.h>

constexpr size_t chunk_size = size_t{128} * 1024;

struct Slot {
    std::string folder, path;
    bool compressed;
};

// Writes a temporary file. `commit` syncs it, renames it over the slot and syncs the folder.
class Output {
  public:
    explicit Output(const Slot &target);
    void write(const void *data, size_t size);
    void commit(const void *last_data, size_t size);

  private:
    void pass_on(const void *data, size_t size, ZSTD_EndDirective directive);
    const Slot &slot;
    std::string temporary;
    int file;
    ZSTD_CCtx *compressor = nullptr;
    std::vector<char> packed;
};

// The slot's bytes, mapped or read, whichever is quicker at their size. Ask for them one way only.
class Input {
  public:
    explicit Input(const Slot &slot);
    Input(const Input &) = delete;
    ~Input();
    std::string_view whole();
    std::string_view next_chunk(); // empty at the end

  private:
    std::string_view stored;
    bool mapped;
    ZSTD_DCtx *decompressor = nullptr;
    size_t position = 0;
    char *unpacked = nullptr;
};

#endif
