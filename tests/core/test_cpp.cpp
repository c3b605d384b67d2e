// The tables in C++, and standard containers through proxies.
#include <string>
#include <vector>

#include "core/harness.h"

using String = std::string;
using Scores = std::vector<int>;

struct Text {
    const char *bytes;
};

struct ScoreList {
    int *scores;
    size_t count;
};

enum class Rank : uint8_t { recruit, captain };

struct Member {
    String name;
    Rank rank = Rank::recruit;
    Scores scores;
    Member *next = nullptr;
};

using Crew = std::vector<Member>;

struct CrewList {
    Member *members;
    size_t count;
};

struct Ship {
    String name;
    Scores scores;
    Crew crew;
    String cabins[2];
    Member *guests = nullptr;
    size_t guest_count = 0;
    Member *pilot = nullptr, *queue = nullptr;
    int hull = 0;
    String unsaved;
};

static bool save_string(const String *string, Text *text, savekit_context *) {
    text->bytes = string->c_str();
    return true;
}

static bool load_string(String *string, const Text *text, savekit_context *) {
    *string = text->bytes ? text->bytes : "";
    if (string->rfind("throw", 0) == 0) {
        throw std::exception();
    }
    return true;
}

static bool save_scores(const Scores *scores, ScoreList *list, savekit_context *) {
    *list = {const_cast<int *>(scores->data()), scores->size()};
    return true;
}

static bool load_scores(Scores *scores, const ScoreList *list, savekit_context *) {
    scores->assign(list->scores, list->scores + list->count);
    return true;
}

static bool save_crew(const Crew *crew, CrewList *list, savekit_context *) {
    *list = {const_cast<Member *>(crew->data()), crew->size()};
    return true;
}

static bool load_crew(Crew *crew, const CrewList *list, savekit_context *) {
    crew->assign(list->members, list->members + list->count);
    return true;
}

// clang-format off
static SAVEKIT_WRAPPER(Text)
    SAVEKIT_FIELD(bytes),
SAVEKIT_END
static SAVEKIT_PROXY(String, Text, save_string, load_string)

static SAVEKIT_WRAPPER(ScoreList)
    SAVEKIT_LIST(scores, count),
SAVEKIT_END
static SAVEKIT_PROXY(Scores, ScoreList, save_scores, load_scores)

static SAVEKIT_ENUM(Rank)
    SAVEKIT_NAME(Rank::recruit, "recruit"), SAVEKIT_NAME(Rank::captain, "captain"),
SAVEKIT_END

static SAVEKIT_STRUCT(Member)
    SAVEKIT_FIELD_OF(name, String),
    SAVEKIT_FIELD_OF(rank, Rank, SAVEKIT_DEFAULT(Rank::captain)),
    SAVEKIT_FIELD_OF(scores, Scores),
SAVEKIT_END

static SAVEKIT_WRAPPER(CrewList)
    SAVEKIT_LIST_OF(members, count, Member),
SAVEKIT_END
static SAVEKIT_PROXY(Crew, CrewList, save_crew, load_crew)

static SAVEKIT_STRUCT(Ship)
    SAVEKIT_FIELD_OF(name, String),
    SAVEKIT_FIELD_OF(scores, Scores),
    SAVEKIT_FIELD_OF(crew, Crew),
    SAVEKIT_ARRAY_OF(cabins, String),
    SAVEKIT_LIST_OF(guests, guest_count, Member),
    SAVEKIT_POINTER_OF(pilot, Member),
    SAVEKIT_LINKED_OF(queue, Member, next),
    SAVEKIT_FIELD(hull, SAVEKIT_RANGE(0, 100)),
SAVEKIT_END
// clang-format on

// Short strings live inside the object, where memcpy would break them; long ones would leak.
static Crew make_members(size_t count) {
    Crew members(count);
    for (size_t i = 0; i < count; i++) {
        members[i].name = String(i % 2 ? 3 : 60, static_cast<char>('a' + i % 26));
        members[i].scores.assign(i % 4, static_cast<int>(i));
    }
    return members;
}

struct FullShip {
    Crew others = make_members(1500);
    Ship ship;

    FullShip() {
        ship.name = "Kite";
        ship.scores = {3, -1, 4};
        ship.crew = make_members(40);
        ship.cabins[1] = String(100, 'c');
        ship.guests = others.data();
        ship.guest_count = others.size();
        ship.pilot = &others[1];
        ship.queue = &others[2];
        others[2].next = &others[3];
    }
};

static void containers_round_trip(void **) {
    savekit *kit = OPEN(Ship, 1);
    FullShip full;
    Ship loaded;
    loaded.unsaved = String(50, 'u');
    round_trip(kit, SAVEKIT_FROM(Ship, &full.ship), SAVEKIT_INTO(Ship, &loaded));
    assert_true(loaded.name == "Kite" && loaded.scores == full.ship.scores);
    assert_true(loaded.crew[39].name == "nnn" && loaded.guests[1499].name == "rrr");
    loaded.guests[1499].name += String(100, 'x');
    loaded.crew.emplace_back();
    savekit_release(kit, SAVEKIT_INTO(Ship, &loaded));
    savekit_release(kit, SAVEKIT_INTO(Ship, &loaded));
    assert_true(loaded.crew.empty() && loaded.cabins[1].empty() && !loaded.guests);
    assert_true(loaded.unsaved == String(50, 'u'));
}

static void live_containers_are_replaced_only_on_success(void **) {
    savekit *kit = OPEN(Ship, 2);
    savekit_register_migration(kit, 1, keep_tree);
    FullShip full;
    Ship live;
    live.name = String(80, 'n');
    live.crew = make_members(3);
    round_trip(kit, SAVEKIT_FROM(Ship, &full.ship), SAVEKIT_REPLACE(Ship, &live));
    assert_loads(kit, encode(OPEN(Ship, 1), SAVEKIT_FROM(Ship, &full.ship)),
                 SAVEKIT_REPLACE(Ship, &live));
    assert_load_fails(kit,
                      json_text("{'name': 'a name that is too long to be held inline', "
                                "'crew': [{'name': 'a'}], 'guests': [{}], 'hull': 101}"),
                      SAVEKIT_REPLACE(Ship, &live), SAVEKIT_INVALID, "hull", "101");
    assert_load_fails(
        kit, json_text("{'version': 2, 'name': 'throw, with a name too long to be held inline'}"),
        SAVEKIT_REPLACE(Ship, &live), SAVEKIT_INVALID, "name", "exception");
    assert_states_equal(SAVEKIT_FROM(Ship, &full.ship), &live);

    assert_loads(kit, json_text("{'version': 2, 'guests': [{}]}"), SAVEKIT_REPLACE(Ship, &live));
    assert_true(live.name.empty() && live.crew.empty() && live.guests[0].name.empty());
    assert_true(live.guests[0].rank == Rank::captain);
    assert_ok(savekit_init(kit, SAVEKIT_REPLACE(Ship, &live), &result), &result);
    assert_int_equal(live.guest_count, 0);
}

int main() {
    const CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(containers_round_trip),
        TEST_BOTH_FORMATS(live_containers_are_replaced_only_on_success),
    };
    return cmocka_run_group_tests_name("cpp", tests, nullptr, nullptr) != 0;
}
