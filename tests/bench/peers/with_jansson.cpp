// jansson by hand: a whole tree between the struct and the file.
#include "describe.hpp"

#include <jansson.h>

namespace {

template <class T> json_t *to_tree(T &value) {
    if constexpr (is_string<T>) {
        std::string_view text = text_of(value);
        return json_stringn(text.data(), text.size());
    } else if constexpr (std::is_same_v<T, bool>) {
        return json_boolean(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        return json_real(value);
    } else if constexpr (std::is_integral_v<T>) {
        return json_integer(value);
    } else if constexpr (std::is_array_v<T> || is_list<T>) {
        json_t *array = json_array();
        for (auto [element, left] = elements_of(value); left > 0; left--) {
            json_array_append_new(array, to_tree(*element++));
        }
        return array;
    } else {
        json_t *object = json_object();
        describe(value, [&](const char *key, auto &&member) {
            json_object_set_new_nocheck(object, key, to_tree(member));
        });
        return object;
    }
}

template <class T> void from_tree(const json_t *tree, T &value, Links &links) {
    require(tree != nullptr);
    if constexpr (is_string<T>) {
        set_from_text(value, {json_string_value(tree), json_string_length(tree)}, links);
    } else if constexpr (std::is_same_v<T, bool>) {
        value = json_is_true(tree);
    } else if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(json_number_value(tree));
    } else if constexpr (std::is_integral_v<T>) {
        value = static_cast<T>(json_integer_value(tree));
    } else if constexpr (std::is_array_v<T> || is_list<T>) {
        if constexpr (is_list<T>) {
            make_list(value.data, value.count, json_array_size(tree));
        }
        auto [data, count] = elements_of(value);
        for (size_t i = 0; i < count; i++) {
            from_tree(json_array_get(tree, i), data[i], links);
        }
    } else {
        describe(value, [&](const char *key, auto &&member) {
            from_tree(json_object_get(tree, key), member, links);
        });
    }
}

// Between the old edition of world and the plain one, in either direction.
void change_edition(json_t *world, bool to_old) {
    const char *from = to_old ? "hp" : "health";
    json_t *entities = json_object_get(world, "entities");
    for (size_t i = 0; i < json_array_size(entities); i++) {
        json_t *entity = json_array_get(entities, i);
        json_object_set(entity, to_old ? "health" : "hp", json_object_get(entity, from));
        json_object_del(entity, from);
        if (to_old) {
            json_object_set_new(entity, "retired", json_false());
        } else {
            json_object_del(entity, "retired");
        }
    }
}

template <class T> void save(T &state, Operation operation, const Slot &slot) {
    json_t *tree = to_tree(state);
    if (operation == SAVE_OLD) {
        change_edition(tree, true);
    }
    // Nine digits are enough for a float; only the coin save has doubles.
    int digits = std::is_same_v<T, CoinSave> ? 17 : 9;
    char *text = json_dumps(tree, JSON_COMPACT | JSON_REAL_PRECISION(digits));
    require(text != nullptr);
    Output(slot).commit(text, std::string_view(text).size());
    std::free(text);
    json_decref(tree);
}

template <class T> void load(T &state, Operation operation, const Slot &slot) {
    Input input(slot);
    std::string_view text = input.whole();
    json_t *tree = json_loadb(text.data(), text.size(), 0, nullptr);
    if (operation == MIGRATE) {
        change_edition(tree, false);
    }
    Links links;
    from_tree(tree, state, links);
    json_decref(tree);
}

template <class T> void run(T &state, Operation operation, const Slot &slot) {
    if (operation == SAVE || operation == SAVE_OLD) {
        save(state, operation, slot);
    } else {
        require(operation == LOAD || operation == MIGRATE);
        load(state, operation, slot);
    }
}

} // namespace

void run_jansson(Job &job, const Slot &slot) {
    with_common_state(job, [&](auto &state) { run(state, job.operation, slot); });
}
