// The lifetime of C++ objects. Every one is tracked by its address, so that a construction over a
// live object, a use of a dead one or a missing destruction is seen.
#include <list>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/harness.h"
#include "core/namesakes.hpp"
#include "support/files.h"

// A std::list is not standard-layout.
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#endif

namespace {

std::set<const void *> alive;
int misuses = 0;
int operations = 0, throw_at = 0; // Constructions and assignments, counted from 1.
bool throw_bad_alloc = false;

void operate() {
    if (++operations == throw_at) {
        if (throw_bad_alloc) {
            throw std::bad_alloc();
        }
        throw std::runtime_error("no");
    }
}

// With no gold, all its bytes are zero. It has no move operations, so it is always copied.
struct Purse {
    int gold = 500;

    Purse() {
        operate();
        misuses += alive.insert(this).second ? 0 : 1;
    }
    Purse(const Purse &other) : Purse() {
        gold = other.gold;
    }
    Purse &operator=(const Purse &other) { // NOLINT: assigning to itself does no harm
        misuses += alive.count(this) && alive.count(&other) ? 0 : 1;
        operate();
        gold = other.gold;
        return *this;
    }
    ~Purse() {
        misuses += alive.erase(this) ? 0 : 1;
    }
};

struct Gold {
    int gold;
};

// Only its first three members are saved.
struct Pawn {
    int health = 100;
    Purse purse;
    char *name = nullptr;
    float speed = 1.5F;
    Purse unsaved;
    std::string task = "idle"; // It points into itself.
    Pawn *next = nullptr, *previous = nullptr;
};

// It has no default constructor, so only its saved members can be made.
struct Chest {
    explicit Chest(int) {
    }
    Purse purse;
};

struct Shop {
    int id = 0;
    Purse till;
};

using Pawns = std::vector<Pawn>;

struct PawnList {
    Pawn *items;
    size_t count;
};

struct Colony {
    Purse bank;
    Pawn leader, guards[2];
    size_t guard_count = 0;
    Purse bonus;
    bool has_bonus = false;
    Pawn *workers = nullptr, *guest = nullptr, *queue = nullptr;
    size_t worker_count = 0;
    Chest *chests = nullptr;
    size_t chest_count = 0;
    Pawns sleepers;
    Shop own_shops[2] = {{1, {}}, {2, {}}};
    Shop *shops = own_shops;
    size_t shop_count = 2;
};

bool save_purse(const Purse *purse, Gold *gold, savekit_context *) {
    gold->gold = purse->gold;
    return true;
}

bool load_purse(Purse *purse, const Gold *gold, savekit_context *) {
    misuses += alive.count(purse) && purse->gold == 500 ? 0 : 1;
    purse->gold = gold->gold;
    return true;
}

bool save_pawns(const Pawns *pawns, PawnList *list, savekit_context *) {
    *list = {const_cast<Pawn *>(pawns->data()), pawns->size()};
    return true;
}

bool load_pawns(Pawns *pawns, const PawnList *list, savekit_context *) {
    pawns->assign(list->items, list->items + list->count);
    return true;
}

// clang-format off
SAVEKIT_WRAPPER(Gold)
    SAVEKIT_FIELD(gold),
SAVEKIT_END
SAVEKIT_PROXY(Purse, Gold, save_purse, load_purse)

SAVEKIT_STRUCT(Pawn)
    SAVEKIT_FIELD(health), SAVEKIT_FIELD_OF(purse, Purse), SAVEKIT_FIELD(name),
SAVEKIT_END

SAVEKIT_STRUCT(Chest)
    SAVEKIT_FIELD_OF(purse, Purse),
SAVEKIT_END

SAVEKIT_STRUCT(Shop)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD_OF(till, Purse),
SAVEKIT_END

SAVEKIT_WRAPPER(PawnList)
    SAVEKIT_LIST_OF(items, count, Pawn),
SAVEKIT_END
SAVEKIT_PROXY(Pawns, PawnList, save_pawns, load_pawns)

SAVEKIT_STRUCT(Colony)
    SAVEKIT_FIELD_OF(bank, Purse), SAVEKIT_FIELD_OF(leader, Pawn),
    SAVEKIT_LIST_OF(guards, guard_count, Pawn), SAVEKIT_OPTIONAL_OF(bonus, has_bonus, Purse),
    SAVEKIT_LIST_OF(workers, worker_count, Pawn), SAVEKIT_POINTER_OF(guest, Pawn),
    SAVEKIT_DOUBLY_LINKED_OF(queue, Pawn, next, previous), SAVEKIT_LIST_OF(chests, chest_count, Chest),
    SAVEKIT_FIELD_OF(sleepers, Pawns), SAVEKIT_TABLE_OF(shops, shop_count, Shop),
SAVEKIT_END
// clang-format on

// Five workers make a JSON list outgrow its first block.
const char *const FULL =
    "{'bank': 0, 'leader': {'health': 1, 'purse': 2, 'name': 'Ada'}, "
    "'guards': [{'health': 3, 'purse': 0, 'name': null}], 'bonus': 4, "
    "'workers': [{'health': 0, 'purse': 0, 'name': 'a'}, {'health': 6, 'purse': 7, 'name': 'b'}, "
    "{'health': 0, 'purse': 0, 'name': null}, {'health': 0, 'purse': 8, 'name': null}, "
    "{'health': 9, 'purse': 0, 'name': 'e'}], 'guest': {'health': 0, 'purse': 0, 'name': 'g'}, "
    "'queue': [{'health': 1, 'purse': 1, 'name': null}, {'health': 2, 'purse': 2, 'name': 'q'}], "
    "'chests': [{'purse': 0}, {'purse': 3}], 'sleepers': [{'health': 5, 'purse': 0, 'name': "
    "null}], "
    "'shops': [{'id': 1, 'till': 0}, {'id': 2, 'till': 12}]}";

const char *const SPARSE =
    "{'bank': 77, 'leader': {'health': 2, 'purse': 0, 'name': 'Bo'}, 'guards': [], 'bonus': null, "
    "'workers': [{'health': 4, 'purse': 4, 'name': 'w'}], 'guest': null, 'queue': [], 'chests': "
    "[], "
    "'sleepers': [], 'shops': [{'id': 1, 'till': 5}, {'id': 2, 'till': 0}]}";

// A kit of version 2 loads through a tree.
savekit *open_colony(int version) {
    Colony new_game;
    savekit_config config = test_config(savekit_type_Colony(), version);
    config.new_game = &new_game;
    savekit *kit = open_config(&config);
    if (version > 1) {
        savekit_register_migration(kit, 1, keep_tree);
    }
    return kit;
}

savekit_bytes full_save() {
    savekit *kit = open_colony(1);
    Colony colony;
    assert_loads(kit, json_text(FULL), SAVEKIT_REPLACE(Colony, &colony));
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Colony, &colony));
    savekit_release(kit, SAVEKIT_INTO(Colony, &colony));
    return save;
}

void assert_colony_is(savekit *kit, const Colony &colony, const char *expected) {
    assert_state_is(SAVEKIT_FROM(Colony, &colony), expected);
    encode(kit, SAVEKIT_FROM(Colony, &colony));
}

void assert_all_destroyed() {
    assert_int_equal(alive.size(), 0);
    assert_int_equal(misuses, 0);
}

void objects_are_constructed_once_and_destroyed_once(void **) {
    savekit_bytes save = full_save();
    for (int version = 1; version <= 2; version++) {
        savekit *kit = open_colony(version);
        Colony colony;
        colony.leader.speed = 9;
        for (int round = 0; round < 2; round++) {
            assert_loads(kit, save, SAVEKIT_REPLACE(Colony, &colony));
            assert_colony_is(kit, colony, FULL);
        }
        assert_true(colony.leader.speed == 9);
        for (Pawn *pawn : {colony.workers, colony.workers + 4, colony.guest, colony.queue->next,
                           colony.sleepers.data()}) {
            assert_true(pawn->speed == 1.5F && pawn->unsaved.gold == 500);
            assert_true(alive.count(&pawn->unsaved));
            assert_string_equal((pawn->task += " no more").c_str(), "idle no more");
        }
        savekit_release(kit, SAVEKIT_INTO(Colony, &colony));
    }
    assert_all_destroyed();
}

// Has `arm` make the nth thing of some kind fail, for each n until a load succeeds.
template <class Arm> void sweep_failures(savekit_status expected, Arm arm) {
    savekit_bytes save = full_save();
    for (int version = 1; version <= 2; version++) {
        savekit *kit = open_colony(version);
        Colony colony;
        assert_loads(kit, json_text(SPARSE), SAVEKIT_REPLACE(Colony, &colony));
        size_t before = alive.size();
        int nth = 1;
        for (;; nth++) {
            arm(nth);
            savekit_status status = decode(kit, save, SAVEKIT_REPLACE(Colony, &colony));
            arm(0);
            if (status == SAVEKIT_OK) {
                break;
            }
            bool refused = strstr(result.message, "its proxy or step threw") != nullptr;
            assert_status(status,
                          refused && expected == SAVEKIT_MISUSE ? SAVEKIT_INVALID : expected,
                          &result);
            assert_int_equal(alive.size(), before);
            assert_colony_is(kit, colony, SPARSE);
        }
        assert_true(nth > 10);
        assert_colony_is(kit, colony, FULL);
        savekit_release(kit, SAVEKIT_INTO(Colony, &colony));
    }
    assert_all_destroyed();
}

void any_constructor_or_assignment_may_throw(void **) {
    for (bool bad_alloc : {true, false}) {
        throw_bad_alloc = bad_alloc;
        sweep_failures(bad_alloc ? SAVEKIT_NO_MEMORY : SAVEKIT_MISUSE,
                       [](int nth) { throw_at = nth ? operations + nth : 0; });
    }
}

void any_allocation_may_fail(void **) {
    sweep_failures(SAVEKIT_NO_MEMORY, [](int nth) {
        kit_heap.fail_at = nth ? kit_heap.requests + static_cast<size_t>(nth) : 0;
    });
}

struct Couple {
    Purse hers, his;
};

// clang-format off
SAVEKIT_STRUCT(Couple)
    SAVEKIT_FIELD_OF(hers, Purse), SAVEKIT_FIELD_OF(his, Purse),
SAVEKIT_END
// clang-format on

// SAVEKIT_INTO takes an object of all zeros for bare memory, so its address cannot be tracked.
void a_failed_load_leaves_an_object_of_all_zeros_so(void **) {
    savekit *kit = OPEN(Couple, 1);
    savekit_bytes save = json_text("{'hers': 1, 'his': 2}");
    for (int nth = 1;; nth++) {
        Couple couple;
        couple.hers.gold = 0;
        throw_at = operations + nth;
        savekit_status status = decode(kit, save, SAVEKIT_INTO(Couple, &couple));
        throw_at = 0;
        if (status == SAVEKIT_OK) {
            assert_true(couple.hers.gold == 1 && couple.his.gold == 2);
            break;
        }
        assert_int_equal(couple.hers.gold, 0);
        assert_int_equal(couple.his.gold, 500);
    }
    misuses = 0;
    assert_all_destroyed();
}

void an_exception_says_nothing_against_a_file(void **state) {
    savekit_config config = SAVEKIT_CONFIG(Couple, 1, static_cast<const char *>(*state));
    config.backups = 3;
    savekit *kit = savekit_open(&config, &result);
    Couple couple;
    savekit_target target = SAVEKIT_REPLACE(Couple, &couple);
    for (bool bad_alloc : {true, false}) {
        savekit_status expected = bad_alloc ? SAVEKIT_NO_MEMORY : SAVEKIT_MISUSE;
        throw_bad_alloc = bad_alloc;
        for (int i = 0; i < 3; i++) {
            assert_ok(savekit_save(kit, "s", SAVEKIT_FROM(Couple, &couple), &result), &result);
        }
        throw_at = operations + 1;
        assert_status(savekit_load_backup(kit, "s", nullptr, target, &result), expected, &result);
        throw_at = operations + 1;
        assert_status(savekit_restore(kit, "s", nullptr, &result), expected, &result);
        throw_at = operations + 1;
        assert_status(savekit_load(kit, "s", target, &result), expected, &result);
        assert_ok(savekit_save(kit, "s", SAVEKIT_FROM(Couple, &couple), &result), &result);
        assert_null(strstr(result.kept, "damaged"));
    }
    savekit_close(kit);
}

using Motto = std::string;
using MottoText = const char *;

struct Banner {
    Motto motto;
};

bool save_motto(const Motto *motto, MottoText *text, savekit_context *) {
    *text = motto->c_str();
    return true;
}

bool load_motto(Motto *motto, const MottoText *text, savekit_context *) {
    *motto = *text;
    return true;
}

// clang-format off
SAVEKIT_TYPEDEF(MottoText)
    SAVEKIT_FIELD(value),
SAVEKIT_END
SAVEKIT_PROXY(Motto, MottoText, save_motto, load_motto)
SAVEKIT_STRUCT(Banner)
    SAVEKIT_FIELD_OF(motto, Motto),
SAVEKIT_END
// clang-format on

void a_released_object_keeps_no_memory(void **) {
    Banner banner{Motto(1000, 'x')};
    savekit_release(OPEN(Banner, 1), SAVEKIT_INTO(Banner, &banner));
    assert_int_equal(banner.motto.capacity(), Motto().capacity());
}

struct Coin {
    int worth = 0;
    Coin *next = nullptr, *previous = nullptr;
};

struct Rolls {
    Coin *single, *twofold;
};

bool save_coin(const Coin *coin, Gold *gold, savekit_context *) {
    gold->gold = coin->worth;
    return true;
}

bool load_coin(Coin *coin, const Gold *gold, savekit_context *) {
    *coin = Coin{gold->gold};
    return true;
}

// clang-format off
SAVEKIT_PROXY(Coin, Gold, save_coin, load_coin)
SAVEKIT_STRUCT(Rolls)
    SAVEKIT_DOUBLY_LINKED_OF(twofold, Coin, next, previous), SAVEKIT_LINKED_OF(single, Coin, next),
SAVEKIT_END
// clang-format on

void proxied_nodes_keep_their_links(void **) {
    savekit *kit = OPEN(Rolls, 1);
    Coin coins[] = {{1, &coins[1]}, {2, &coins[2]}, {3}};
    Rolls rolls = {coins, coins};
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Rolls, &rolls)), SAVEKIT_INTO(Rolls, &rolls));
    assert_state_is(SAVEKIT_FROM(Rolls, &rolls), "{'twofold': [1, 2, 3], 'single': [1, 2, 3]}");
    assert_ptr_equal(rolls.twofold->next->next->previous->previous, rolls.twofold);
    savekit_release(kit, SAVEKIT_INTO(Rolls, &rolls));
}

// The old struct has linked nodes, and only a typed step knows that.
struct Till {
    Coin last;
    int total;
    Purse unsaved;
};

struct OldTill {
    Coin *single;
    Purse unsaved;
};

// clang-format off
SAVEKIT_STRUCT(Till)
    SAVEKIT_FIELD_OF(last, Coin), SAVEKIT_FIELD(total),
SAVEKIT_END
SAVEKIT_STRUCT(OldTill)
    SAVEKIT_LINKED_OF(single, Coin, next),
SAVEKIT_END
// clang-format on

bool add_up(const OldTill *old, Till *now, savekit_context *) {
    for (const Coin *coin = old->single; coin; coin = coin->next) {
        now->total += coin->worth;
    }
    return alive.count(&old->unsaved) && alive.count(&now->unsaved);
}
SAVEKIT_TYPED_STEP(OldTill, Till, add_up)

void a_typed_step_gets_constructed_structs_and_linked_nodes(void **) {
    Coin coins[] = {{1, &coins[1]}, {2, &coins[2]}, {3}};
    OldTill old = {coins, {}};
    Till till{};
    savekit *kit = OPEN(Till, 2);
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Till), SAVEKIT_TYPED(add_up));
    assert_loads(kit, encode(OPEN(OldTill, 1), SAVEKIT_FROM(OldTill, &old)),
                 SAVEKIT_INTO(Till, &till));
    assert_int_equal(till.total, 6);
    assert_int_equal(alive.size(), 2);
}

using Queue = std::list<int>;

struct Bakery {
    Queue queue;
};

bool save_queue(const Queue *queue, Gold *length, savekit_context *) {
    length->gold = static_cast<int>(queue->size());
    return true;
}

bool load_queue(Queue *queue, const Gold *length, savekit_context *) {
    queue->resize(static_cast<size_t>(length->gold));
    return true;
}

// clang-format off
SAVEKIT_PROXY(Queue, Gold, save_queue, load_queue)
SAVEKIT_STRUCT(Bakery)
    SAVEKIT_FIELD_OF(queue, Queue),
SAVEKIT_END
// clang-format on

void a_state_may_be_only_zeroed(void **) {
    savekit *kit = OPEN(Bakery, 1);
    alignas(Bakery) char zeros[sizeof(Bakery)] = {};
    Bakery *bakery = reinterpret_cast<Bakery *>(zeros);
    savekit_release(kit, SAVEKIT_INTO(Bakery, bakery));
    assert_loads(kit, json_text("{'queue': 2}"), SAVEKIT_REPLACE(Bakery, bakery));
    assert_int_equal(bakery->queue.size(), 2);
    savekit_release(kit, SAVEKIT_INTO(Bakery, bakery));
}

// Savekit allocates neither of these, so their tables must not need their destructors.
struct Sprite {
    int frame;
    std::unique_ptr<struct Undefined> texture;
};

struct Screen {
    Sprite cursor, sprites[2];
    int sprite_count;
    std::unique_ptr<struct Undefined> renderer;
};

// clang-format off
SAVEKIT_STRUCT(Sprite)
    SAVEKIT_FIELD(frame),
SAVEKIT_END
SAVEKIT_STRUCT(Screen)
    SAVEKIT_FIELD_OF(cursor, Sprite), SAVEKIT_LIST_OF(sprites, sprite_count, Sprite),
SAVEKIT_END
// clang-format on

void an_unsaved_member_may_point_to_an_incomplete_type(void **) {
    assert_non_null(OPEN(Screen, 1));
}

// Trivially copyable, and all of it is saved.
struct Ticket {
    Ticket() {
        operations++;
    }
    int seat = 0;
};

struct Trip {
    explicit Trip(int first) : stops{first} {
    }
    int fare = 0;
    std::list<int> stops;
    Purse purse, unsaved;
};

struct Station {
    Ticket *tickets;
    int ticket_count;
    Trip *trip;
};

// clang-format off
SAVEKIT_WRAPPER(Ticket)
    SAVEKIT_FIELD(seat),
SAVEKIT_END
SAVEKIT_STRUCT(Trip)
    SAVEKIT_FIELD_OF(purse, Purse), SAVEKIT_FIELD(fare),
SAVEKIT_END
SAVEKIT_STRUCT(Station)
    SAVEKIT_LIST_OF(tickets, ticket_count, Ticket), SAVEKIT_POINTER_OF(trip, Trip),
SAVEKIT_END
// clang-format on

void a_constructor_runs_though_all_it_sets_is_saved(void **) {
    savekit *kit = OPEN(Station, 1);
    Ticket tickets[2];
    Station station = {tickets, 2, nullptr};
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Station, &station));
    int before = operations;
    assert_loads(kit, save, SAVEKIT_INTO(Station, &station));
    assert_int_equal(operations - before, 2);
    savekit_release(kit, SAVEKIT_INTO(Station, &station));
    static_assert(savekit_detail::lifetime<Coin, false>().only_initialises);
}

void with_no_default_constructor_only_what_was_constructed_is_destroyed(void **) {
    savekit *kit = OPEN(Station, 1);
    savekit_allocator allocator = test_config(savekit_type_Station(), 1).allocator;
    Station station = {nullptr, 0, new (allocator.allocate(sizeof(Trip), allocator.user)) Trip(1)};
    assert_loads(kit, json_text("{'trip': {'purse': 1, 'fare': 2}}"),
                 SAVEKIT_REPLACE(Station, &station));
    savekit_release(kit, SAVEKIT_INTO(Station, &station));
    assert_all_destroyed();
}

// Its destructor frees what its row owns, as a class that looks after itself would.
struct Label {
    Label() = default;
    Label(const Label &) = delete;
    Label &operator=(const Label &) = delete;
    ~Label() {
        misuses += text ? 1 : 0;
    }
    char *text = nullptr;
};

struct Labels {
    Label *all;
    size_t count;
};

// clang-format off
SAVEKIT_WRAPPER(Label)
    SAVEKIT_FIELD(text),
SAVEKIT_END
SAVEKIT_STRUCT(Labels)
    SAVEKIT_LIST_OF(all, count, Label),
SAVEKIT_END
// clang-format on

void a_destructor_finds_nothing_of_savekits_to_free(void **) {
    savekit *kit = OPEN(Labels, 1);
    Labels labels;
    assert_loads(kit, json_text("{'all': ['a', 'b', 'c', 'd', 'e']}"),
                 SAVEKIT_INTO(Labels, &labels));
    assert_string_equal(labels.all[0].text, "a");
    savekit_release(kit, SAVEKIT_INTO(Labels, &labels));
    assert_all_destroyed();
}

void a_table_declared_in_a_namespace_is_that_namespaces(void **) {
    land::Unit soldier{};
    sea::Unit ship{};
    assert_loads(open_type(land::savekit_type_Unit(), 1), json_text("{'legs': 2}"),
                 (savekit_target{land::savekit_type_Unit(), &soldier, false}));
    assert_loads(open_type(sea::savekit_type_Unit(), 1), json_text("{'sails': 3}"),
                 (savekit_target{sea::savekit_type_Unit(), &ship, false}));
    assert_true(soldier.legs == 2 && ship.sails == 3);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(objects_are_constructed_once_and_destroyed_once),
        TEST_BOTH_FORMATS(any_constructor_or_assignment_may_throw),
        TEST_BOTH_FORMATS(any_allocation_may_fail),
        TEST(a_failed_load_leaves_an_object_of_all_zeros_so),
        TEST(a_released_object_keeps_no_memory),
        cmocka_unit_test_setup_teardown(an_exception_says_nothing_against_a_file, folder_setup,
                                        folder_teardown),
        TEST_BOTH_FORMATS(proxied_nodes_keep_their_links),
        TEST_BOTH_FORMATS(a_typed_step_gets_constructed_structs_and_linked_nodes),
        TEST(a_state_may_be_only_zeroed),
        TEST(an_unsaved_member_may_point_to_an_incomplete_type),
        TEST_BOTH_FORMATS(a_constructor_runs_though_all_it_sets_is_saved),
        TEST(with_no_default_constructor_only_what_was_constructed_is_destroyed),
        TEST(a_destructor_finds_nothing_of_savekits_to_free),
        TEST(a_table_declared_in_a_namespace_is_that_namespaces),
    };
    return cmocka_run_group_tests_name("objects", tests, nullptr, nullptr) != 0;
}
