// cereal's binary archive, streamed. Arrays of numbers are copied whole, as its vectors are.
#include "describe.hpp"

#include <cereal/archives/binary.hpp>
#include <cstring>
#include <istream>
#include <memory>
#include <ostream>

namespace {

class WriteBuffer final : public std::streambuf {
  public:
    explicit WriteBuffer(const Slot &slot) : output(slot) {
    }

    void commit() {
        output.commit(bytes.get(), used);
    }

  private:
    std::streamsize xsputn(const char *data, std::streamsize count) override {
        size_t size = count;
        if (used + size > chunk_size) {
            output.write(bytes.get(), std::exchange(used, 0));
            if (size > chunk_size) {
                output.write(data, size);
                return count;
            }
        }
        std::memcpy(bytes.get() + used, data, size);
        used += size;
        return count;
    }

    Output output;
    std::unique_ptr<char[]> bytes{new char[chunk_size]};
    size_t used = 0;
};

class ReadBuffer final : public std::streambuf {
  public:
    explicit ReadBuffer(const Slot &slot) : input(slot) {
    }

  private:
    std::streamsize xsgetn(char *data, std::streamsize count) override {
        size_t left = count;
        while (left > chunk.size()) {
            left -= chunk.copy(data + count - left, left);
            chunk = input.next_chunk();
            require(!chunk.empty());
        }
        std::memcpy(data + count - left, chunk.data(), left);
        chunk.remove_prefix(left);
        return count;
    }

    Input input;
    std::string_view chunk = "";
};

template <class T> void transfer_text(cereal::BinaryOutputArchive &archive, T &value, Links &) {
    std::string_view text = text_of(value);
    archive(static_cast<uint32_t>(text.size()), cereal::binary_data(text.data(), text.size()));
}

template <class T> void transfer_text(cereal::BinaryInputArchive &archive, T &value, Links &links) {
    uint32_t length = 0;
    archive(length);
    if constexpr (std::is_same_v<T, char *>) {
        value = static_cast<char *>(allocate(1, size_t{length} + 1));
        archive.loadBinary(value, length);
        value[length] = '\0';
    } else {
        char text[32];
        require(length <= sizeof text);
        archive.loadBinary(text, length);
        set_from_text(value, {text, length}, links);
    }
}

template <class Archive, class T> void transfer(Archive &archive, T &value, Links &links) {
    if constexpr (is_text<T> || is_reference<T>) {
        transfer_text(archive, value, links);
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_array_v<T>) {
        archive(value);
    } else if constexpr (is_list<T> || std::is_same_v<T, Variables>) {
        archive(value.count);
        if constexpr (Archive::is_loading::value) {
            make_list(value.data, value.count, value.count);
        }
        if constexpr (std::is_arithmetic_v<std::decay_t<decltype(*value.data)>>) {
            if (value.count > 0) {
                archive(cereal::binary_data(+value.data, value.count * sizeof *value.data));
            }
        } else {
            for (size_t i = 0; i < value.count; i++) {
                transfer(archive, value.data[i], links);
            }
        }
    } else {
        describe(value, [&](const char *, auto &&member) { transfer(archive, member, links); });
    }
}

} // namespace

void run_cereal(Job &job, const Slot &slot) {
    Links links;
    if (job.operation == SAVE) {
        WriteBuffer buffer(slot);
        std::ostream stream(&buffer);
        cereal::BinaryOutputArchive archive(stream);
        with_state(job, [&](auto &state) { transfer(archive, state, links); });
        buffer.commit();
    } else {
        require(job.operation == LOAD);
        ReadBuffer buffer(slot);
        std::istream stream(&buffer);
        cereal::BinaryInputArchive archive(stream);
        with_state(job, [&](auto &state) { transfer(archive, state, links); });
        links.resolve(job);
    }
}
