// Each struct's fields, for the peers that have no schema compiler. A visitor's calls are inlined,
// so the result is the code that one would write for that peer by hand.
#ifndef BENCH_DESCRIBE_HPP
#define BENCH_DESCRIBE_HPP

#include "peers.hpp"

#include <array>
#include <type_traits>

template <class T> struct List {
    T *&data;
    uint32_t &count;
};
template <class T> List(T *&, uint32_t &) -> List<T>;

// Saved as one JSON object.
struct Variables : List<Variable> {};

template <class T> constexpr bool is_list = false;
template <class T> inline constexpr bool is_list<List<T>> = true;
template <class T> constexpr bool is_text = std::is_same_v<std::decay_t<T>, char *>;
template <class T> constexpr bool is_reference = std::is_same_v<T, Node *>;

#define QUOTED(name) std::string_view(#name),
inline const auto &names_of(Species) {
    static constexpr std::array names{SPECIES(QUOTED)};
    return names;
}
inline const auto &names_of(Role) {
    static constexpr std::array names{ROLES(QUOTED)};
    return names;
}
inline const auto &names_of(Trade) {
    static constexpr std::array names{TRADES(QUOTED)};
    return names;
}

// `visit(key, member)` takes the key as a string literal.
#define FIELD(member) visit(#member, self.member)
#define CASE(role, member) visit(#member, self.as.role.member)
#define LIST(member, count) visit(#member, List{self.member, self.count})
#define DESCRIBE(T, ...)                                           \
    template <class Visit> void describe(T &self, Visit &&visit) { \
        __VA_ARGS__;                                               \
    }

DESCRIBE(Coin, FIELD(x), FIELD(y))
DESCRIBE(CoinSave, FIELD(player_x), FIELD(player_y), FIELD(score), FIELD(play_time),
         LIST(coins, coin_count))
DESCRIBE(Item, FIELD(item), FIELD(count), FIELD(durability))
DESCRIBE(Entity, FIELD(id), FIELD(species), FIELD(name), FIELD(pos), FIELD(rot), FIELD(hp),
         FIELD(max_hp), FIELD(alive), FIELD(flags), FIELD(target), LIST(items, item_count))
DESCRIBE(World, LIST(entities, entity_count))
DESCRIBE(Tiles, FIELD(width), LIST(tiles, tile_count))
DESCRIBE(Node, FIELD(id), FIELD(weight), FIELD(owner), FIELD(target))
DESCRIBE(Graph, LIST(nodes, node_count))
DESCRIBE(Area, LIST(actors, actor_count))
DESCRIBE(Rpg, LIST(areas, area_count))
DESCRIBE(Variable, FIELD(key), FIELD(value))
DESCRIBE(Text, LIST(lines, line_count),
         visit("variables", Variables{{self.variables, self.variable_count}}))
DESCRIBE(Plot, FIELD(east), FIELD(north))
DESCRIBE(Household, FIELD(family), FIELD(trade), FIELD(people), FIELD(mood), FIELD(savings),
         FIELD(plot), LIST(debts, debt_count))
DESCRIBE(Town, FIELD(name), FIELD(latitude), FIELD(longitude), FIELD(founded_at), FIELD(rainfall),
         FIELD(walled), LIST(households, household_count))
DESCRIBE(Towns, LIST(towns, town_count))

template <class Visit> void describe(Actor &self, Visit &&visit) {
    FIELD(id), FIELD(x), FIELD(y), FIELD(role);
    if (self.role == IS_monster) {
        CASE(monster, hp), CASE(monster, level), CASE(monster, alertness);
    } else if (self.role == IS_chest) {
        CASE(chest, gold), CASE(chest, opened);
    } else if (self.role == IS_villager) {
        CASE(villager, name), CASE(villager, dialogue);
    } else {
        CASE(door, leads_to), CASE(door, locked);
    }
}

#undef FIELD
#undef CASE
#undef LIST

#define VISIT_WORKLOAD(name, type)         \
    if (job.workload == WORKLOAD_##name) { \
        use(job.state.name);               \
    }

template <class Use> void with_state(Job &job, Use &&use) {
    WORKLOADS(VISIT_WORKLOAD)
}

// A reference is saved as its target's id. While loading, the pointer holds that id's place here.
class Links {
  public:
    void note(Node *&reference, std::string_view id) {
        reference = reinterpret_cast<Node *>(ids.size());
        set_text(ids.emplace_back().text, id);
    }
    void resolve(Job &job) const;

  private:
    struct Id {
        char text[sizeof(Node::id)];
    };
    std::vector<Id> ids;
};

// Sets anything that JSON holds as a string.
template <class T> void set_from_text(T &value, std::string_view text, Links &links) {
    if constexpr (std::is_enum_v<T>) {
        const auto &names = names_of(T{});
        auto found = std::find(names.begin(), names.end(), text);
        require(found != names.end());
        value = static_cast<T>(found - names.begin());
    } else if constexpr (is_reference<T>) {
        links.note(value, text);
    } else {
        set_text(value, text);
    }
}

template <class T> constexpr bool is_string = std::is_enum_v<T> || is_reference<T> || is_text<T>;

template <class T> std::string_view text_of(const T &value) {
    if constexpr (std::is_enum_v<T>) {
        return names_of(value)[value];
    } else if constexpr (is_reference<T>) {
        return value->id;
    } else {
        return value;
    }
}

template <class T, size_t N> auto elements_of(T (&array)[N]) {
    return std::pair<T *, size_t>{array, N};
}

template <class T> auto elements_of(List<T> list) {
    return std::pair<T *, size_t>{list.data, list.count};
}

#endif
