/* Fails each file call and each allocation while the dungeon, which has every shape of
 * docs/adopting.md, is saved to a slot or loaded from one; and then cuts the power. */
#include "faults/scenarios.h"
#include "fixtures/dungeon.h"
#include "support/random.h"

#include <errno.h>

/* Values of a dungeon's `record`. The last is what dungeon_fill gives it. */
enum { OLD = 1, NEW = 2, FILLED_RECORD = 99 };

typedef struct sweep {
    setting setting;
    disk *start;   /* It has the old dungeon. */
    disk_set seen; /* The disks that are known to have the old or the new. */
    outcome (*act)(session *s);
} sweep;

static void start(session *s, setting where, const disk *d) {
    session_start(s, where, d);
    assert_int_equal(savekit_close(s->kit), SAVEKIT_OK);
    s->config.type = savekit_type_Dungeon();
    s->config.validate = NULL;
    s->kit = must_open(&s->config);
    machine.call_count = 0;
}

/* The game's own allocations do not fail, and are not counted as requests. */
static outcome save(session *s, int which) {
    dungeon_game game;
    size_t fail_at = s->heap.fail_at;
    size_t requests = s->heap.requests;
    s->heap.fail_at = 0;
    dungeon_fill(&game, s->config.allocator);
    s->heap.fail_at = fail_at;
    s->heap.requests = requests;
    game.dungeon.record = which;
    savekit_status status =
        savekit_save(s->kit, "a", SAVEKIT_FROM(Dungeon, &game.dungeon), &s->result);
    savekit_release(s->kit, SAVEKIT_INTO(Dungeon, &game.dungeon));
    return -(int)status;
}

static outcome save_new(session *s) {
    return save(s, NEW);
}

static outcome load(session *s) {
    dungeon_game game;
    dungeon_game before;
    dungeon_start(&game);
    memcpy(&before, &game, sizeof game);
    if (savekit_load(s->kit, "a", SAVEKIT_INTO(Dungeon, &game.dungeon), &s->result)) {
        assert_memory_equal(&before, &game, sizeof game);
        return -(int)s->result.status;
    }
    outcome which = game.dungeon.record;
    game.dungeon.record = FILLED_RECORD;
    char *description = dungeon_describe(&game.dungeon);
    assert_string_equal(description, dungeon_description);
    free(description);
    savekit_release(s->kit, SAVEKIT_INTO(Dungeon, &game.dungeon));
    return which;
}

static outcome found_on(setting where, const disk *d) {
    session s;
    start(&s, where, d);
    outcome found = load(&s);
    disk_free(session_end(&s));
    return found;
}

static void expect_new(const disk *d, void *context) {
    assert_int_equal(found_on(((const sweep *)context)->setting, d), NEW);
}

static void expect_old_or_new(const disk *d, void *context) {
    sweep *self = context;
    bool is_unseen = false;
    (void)disk_set_add(&self->seen, d, &is_unseen);
    if (is_unseen) {
        assert_in_range(found_on(self->setting, d), OLD, NEW);
    }
}

/* Acts under the fault that the session has been given. False if the call never came to it. */
static bool act_and_judge(sweep *self, session *s, outcome failure) {
    outcome came = self->act(s);
    bool was_struck = s->heap.refusals || (machine.fault && machine.call_count > machine.fault_at);
    bool is_save = self->act != load;
    machine.fault = NULL;
    disk *left = disk_copy(machine.disk);
    disk_free(session_end(s));
    if (is_save && came == DONE) {
        disk_cut_power(left, expect_new, self);
    } else if (is_save || came != OLD) {
        assert_true(was_struck);
        assert_true(came == failure || (is_save && came == FAILED(UNCONFIRMED)));
        assert_int_equal(found_on(self->setting, left), came == failure ? OLD : NEW);
        disk_cut_power(left, expect_old_or_new, self);
    }
    disk_free(left);
    return was_struck;
}

static void fail_everything_in_turn(sweep *self) {
    static const fault_kind faults[] = {{"EIO", 0, EIO, false, 0},
                                        {"lasting EIO", 0, EIO, true, 0}};
    session s;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        size_t number = 0;
        do {
            start(&s, self->setting, self->start);
            machine.fault = &faults[i];
            machine.fault_at = number++;
        } while (act_and_judge(self, &s, FAILED(IO)));
    }
    size_t number = 0;
    do {
        start(&s, self->setting, self->start);
        s.heap.fail_at = s.heap.requests + ++number;
    } while (act_and_judge(self, &s, FAILED(NO_MEMORY)));
}

static void a_dungeon_is_old_or_new_whatever_fails(void **state) {
    (void)state;
    for (size_t i = 0; i < (size_t)GROUND_COUNT * 2; i++) {
        sweep self = {{(ground)(i / 2), i % 2 ? SAVEKIT_BINARY : SAVEKIT_JSON}};
        session s;
        start(&s, self.setting, NULL);
        assert_int_equal(save(&s, OLD), DONE);
        self.start = session_end(&s);
        disk_settle(self.start);
        self.act = save_new;
        fail_everything_in_turn(&self);
        self.act = load;
        fail_everything_in_turn(&self);
        disk_free(self.start);
        free(self.seen.marks);
    }
}

int run_dungeon_sweeps(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_dungeon_is_old_or_new_whatever_fails)};
    return cmocka_run_group_tests_name("dungeon_sweeps", tests, NULL, NULL);
}
