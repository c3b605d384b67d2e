// simdjson On Demand, asking for keys in the order of the file.
#include "describe.hpp"

#include <simdjson.h>

namespace {

namespace ondemand = simdjson::ondemand;

// Counting a list first would parse it twice. A short one is gathered on the stack and gets one
// exact block; a long one grows by realloc.
template <class T, class Source, class Read> void gather(List<T> list, Source source, Read read) {
    T first[16];
    T *data = first;
    size_t count = 0;
    size_t capacity = std::size(first);
    for (auto element : source) {
        if (count == capacity) {
            capacity *= 2;
            void *grown = std::realloc(data == first ? nullptr : data, capacity * sizeof(T));
            require(grown != nullptr);
            data =
                static_cast<T *>(data == first ? std::memcpy(grown, first, sizeof first) : grown);
        }
        read(element, data[count++]);
    }
    if (data == first) {
        make_list(data, list.count, count);
        std::copy_n(first, count, data);
    }
    list.data = data;
    list.count = static_cast<uint32_t>(count);
}

template <class T> void read(ondemand::value json, T &value, Links &links) {
    if constexpr (is_string<T>) {
        set_from_text(value, json.get_string(), links);
    } else if constexpr (std::is_same_v<T, bool>) {
        value = json.get_bool();
    } else if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(json.get_double().value());
    } else if constexpr (std::is_unsigned_v<T>) {
        value = static_cast<T>(json.get_uint64().value());
    } else if constexpr (std::is_signed_v<T>) {
        value = static_cast<T>(json.get_int64().value());
    } else if constexpr (std::is_array_v<T>) {
        size_t count = 0;
        for (auto element : json.get_array()) {
            require(count < std::size(value));
            read(element.value(), value[count++], links);
        }
    } else if constexpr (is_list<T>) {
        gather(value, json.get_array().value(),
               [&](auto &element, auto &to) { read(element.value(), to, links); });
    } else if constexpr (std::is_same_v<T, Variables>) {
        gather(value, json.get_object().value(), [&](auto &field, Variable &to) {
            set_text(to.key, field.unescaped_key());
            read(field.value().value(), to.value, links);
        });
    } else {
        ondemand::object object = json.get_object();
        describe(value, [&](const auto &key, auto &&member) {
            read(object.find_field({key, sizeof key - 1}).value(), member, links);
        });
    }
}

} // namespace

void run_simdjson(Job &job, const Slot &slot) {
    if (job.operation == SAVE) {
        save_shortest_json(job, slot);
        return;
    }
    require(job.operation == LOAD);
    simdjson::padded_string text = simdjson::padded_string::load(slot.path);
    ondemand::parser parser;
    ondemand::document document = parser.iterate(text);
    Links links;
    with_state(job, [&](auto &state) { read(document.get_value().value(), state, links); });
    links.resolve(job);
}
