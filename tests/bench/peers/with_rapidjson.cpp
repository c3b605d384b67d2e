// RapidJSON: the compact Writer through a small buffer, and a document parsed in place.
#include "describe.hpp"

#include <charconv>
#include <rapidjson/document.h>
#include <rapidjson/writer.h>

namespace {

using rapidjson::SizeType;

// The Writer is quickest into a StringBuffer, so it gets one, emptied between elements.
template <bool shortest> struct Saver {
    explicit Saver(const Slot &slot) : output(slot) {
    }

    void write_float(float value) {
        if constexpr (shortest) {
            char text[32];
            writer.RawValue(text, std::to_chars(text, std::end(text), value).ptr - text,
                            rapidjson::kNumberType);
        } else {
            writer.Double(value);
        }
    }

    template <class T> void write(T &value) {
        if constexpr (is_string<T>) {
            std::string_view text = text_of(value);
            writer.String(text.data(), static_cast<SizeType>(text.size()));
        } else if constexpr (std::is_same_v<T, bool>) {
            writer.Bool(value);
        } else if constexpr (std::is_same_v<T, float>) {
            write_float(value);
        } else if constexpr (std::is_same_v<T, double>) {
            writer.Double(value);
        } else if constexpr (std::is_same_v<T, int64_t>) {
            writer.Int64(value);
        } else if constexpr (std::is_unsigned_v<T>) {
            writer.Uint(value);
        } else if constexpr (std::is_signed_v<T>) {
            writer.Int(value);
        } else if constexpr (std::is_array_v<T> || is_list<T>) {
            auto [data, count] = elements_of(value);
            writer.StartArray();
            for (size_t i = 0; i < count; i++) {
                write(data[i]);
                drain();
            }
            writer.EndArray();
        } else {
            writer.StartObject();
            write_members(value);
            writer.EndObject();
        }
    }

    template <class T> void write_members(T &value) {
        describe(value, [this](const auto &key, auto &&member) {
            writer.Key(key, sizeof key - 1);
            this->write(member);
        });
    }

    void write_members(Variables &map) {
        for (size_t i = 0; i < map.count; i++) {
            writer.Key(map.data[i].key);
            write(map.data[i].value);
            drain();
        }
    }

    void drain() {
        if (buffer.GetSize() >= chunk_size) {
            output.write(buffer.GetString(), buffer.GetSize());
            buffer.Clear();
        }
    }

    void save(Job &job) {
        with_state(job, [this](auto &state) { this->write(state); });
        output.commit(buffer.GetString(), buffer.GetSize());
    }

    Output output;
    rapidjson::StringBuffer buffer;
    rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
};

template <class T> void read(const rapidjson::Value &json, T &value, Links &links) {
    if constexpr (is_string<T>) {
        require(json.IsString());
        set_from_text(value, {json.GetString(), json.GetStringLength()}, links);
    } else if constexpr (std::is_same_v<T, bool>) {
        require(json.IsBool());
        value = json.GetBool();
    } else if constexpr (std::is_floating_point_v<T>) {
        require(json.IsNumber());
        value = static_cast<T>(json.GetDouble());
    } else if constexpr (std::is_integral_v<T>) {
        require(json.IsInt64());
        value = static_cast<T>(json.GetInt64());
    } else if constexpr (std::is_array_v<T> || is_list<T>) {
        require(json.IsArray());
        if constexpr (is_list<T>) {
            make_list(value.data, value.count, json.Size());
        }
        auto [data, count] = elements_of(value);
        require(count == json.Size());
        for (SizeType i = 0; i < count; i++) {
            read(json[i], data[i], links);
        }
    } else if constexpr (std::is_same_v<T, Variables>) {
        require(json.IsObject());
        make_list(value.data, value.count, json.MemberCount());
        Variable *variable = value.data;
        for (const auto &member : json.GetObject()) {
            read(member.name, variable->key, links);
            read(member.value, variable++->value, links);
        }
    } else {
        require(json.IsObject());
        describe(value, [&](const auto &key, auto &&member) {
            auto found = json.FindMember(rapidjson::Value(key, sizeof key - 1));
            require(found != json.MemberEnd());
            read(found->value, member, links);
        });
    }
}

void load(Job &job, const Slot &slot) {
    std::string text(Input(slot).whole());
    rapidjson::Document document;
    // Floats come back exact without the slower setting; doubles do not.
    if (job.workload == WORKLOAD_coin || job.workload == WORKLOAD_towns) {
        document.ParseInsitu<rapidjson::kParseFullPrecisionFlag>(text.data());
    } else {
        document.ParseInsitu(text.data());
    }
    require(!document.HasParseError());
    Links links;
    with_state(job, [&](auto &state) { read(document, state, links); });
    links.resolve(job);
}

} // namespace

void run_rapidjson(Job &job, const Slot &slot) {
    if (job.operation == SAVE) {
        Saver<false>(slot).save(job);
    } else {
        require(job.operation == LOAD);
        load(job, slot);
    }
}

void save_shortest_json(Job &job, const Slot &slot) {
    Saver<true>(slot).save(job);
}
