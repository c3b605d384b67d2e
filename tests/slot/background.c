/* Background saves, on the kit's thread and on an engine's workers. */
#include "slot/scene.h"

static void queue_score(scene *s, const char *slot, int score) {
    assert_status(try_save_background(s, slot, score), SAVEKIT_PENDING, &s->result);
}

static void expect_outcome(scene *s, const char *slot, savekit_status status) {
    assert_true(savekit_poll(s->kit, &s->result));
    assert_string_equal(s->result.slot, slot);
    assert_status(status, status, &s->result);
}

/* Holds the kit's thread in its first sync, until the test lets it through. */
static struct {
    svk_files real;
    svk_env env;
    svk_monitor *monitor;
    int arrived, allowed;
} gate;

static svk_error gated_sync(const svk_files *files, svk_handle file, int64_t date,
                            svk_file_info *info) {
    svk_monitor_enter(gate.monitor);
    int ticket = ++gate.arrived;
    svk_monitor_wake(gate.monitor);
    while (ticket == 1 && !gate.allowed) {
        svk_monitor_wait(gate.monitor);
    }
    svk_monitor_leave(gate.monitor);
    return gate.real.sync(files, file, date, info);
}

/* Starts a save, and returns once it is stuck at the gate. */
static void hold_a_save(scene *s, const char *slot, int score) {
    gate.real = *file_table(s);
    file_table(s)->sync = gated_sync;
    svk_env_init(&gate.env, NULL);
    gate.monitor = svk_monitor_open(&gate.env);
    gate.arrived = gate.allowed = 0;
    queue_score(s, slot, score);
    svk_monitor_enter(gate.monitor);
    while (!gate.arrived) {
        svk_monitor_wait(gate.monitor);
    }
    svk_monitor_leave(gate.monitor);
}

static void open_gate(void) {
    svk_monitor_enter(gate.monitor);
    gate.allowed = 1;
    svk_monitor_wake(gate.monitor);
    svk_monitor_leave(gate.monitor);
}

static void a_newer_request_replaces_one_that_waits(void **state) {
    scene *s = *state;
    hold_a_save(s, "a", 1);
    queue_score(s, "a", 2);
    queue_score(s, "b", 9);
    queue_score(s, "a", 3);
    expect_outcome(s, "a", SAVEKIT_SUPERSEDED);
    assert_false(savekit_poll(s->kit, &s->result));
    float progress = -1;
    assert_true(savekit_saving(s->kit, &progress));
    assert_true(progress >= 0 && progress < 0.34F);

    open_gate();
    assert_int_equal(load_score(s, "b"), 9);
    expect_outcome(s, "a", SAVEKIT_OK);
    expect_outcome(s, "a", SAVEKIT_OK);
    expect_outcome(s, "b", SAVEKIT_OK);
    assert_false(savekit_saving(s->kit, &progress));
    assert_true(progress >= 1);
    assert_int_equal(load_score(s, "a"), 3);
    assert_int_equal(backup_score(s, "a", NULL), 1);
    svk_monitor_close(&gate.env, gate.monitor);
}

static void other_slots_need_not_wait(void **state) {
    scene *s = *state;
    hold_a_save(s, "a", 1);
    if (!s->storage) {
        save_scores(s, "b", 1, 2);
        assert_int_equal(load_score(s, "b"), 2);
    }
    assert_true(savekit_saving(s->kit, NULL));
    open_gate();
    assert_ok(savekit_wait(s->kit, &s->result), &s->result);
    svk_monitor_close(&gate.env, gate.monitor);
}

static void every_call_sees_the_latest_save(void **state) {
    scene *s = *state;
    for (int score = 0; score < 60; score += 3) {
        queue_score(s, "a", score);
        queue_score(s, "b", score);
        queue_score(s, "a", score + 1);
        if (score % 2) {
            save_scores(s, "a", score + 2, score + 2);
        }
        (void)savekit_saving(s->kit, NULL);
        assert_int_equal(load_score(s, "a"), score + 1 + score % 2);
    }
    queue_score(s, "c", 5);
    assert_ok(savekit_copy(s->kit, "a", "c", &s->result), &s->result);
    queue_score(s, "d", 5);
    assert_non_null(save_file(s, "d"));
    queue_score(s, "d", 6);
    assert_ok(savekit_delete(s->kit, "d", &s->result), &s->result);
    assert_ok(savekit_wait(s->kit, &s->result), &s->result);
    assert_int_equal(load_score(s, "c"), 59);
    assert_load_fails(s, "d", SAVEKIT_EMPTY);
}

static void closing_finishes_the_work(void **state) {
    scene *s = *state;
    s->echoes = 50000;
    queue_score(s, "a", 1);
    queue_score(s, "b", 2);
    restart(s);
    assert_int_equal(load_score(s, "a"), 1);
    assert_int_equal(load_score(s, "b"), 2);
}

static void add_newer_slot(scene *s) {
    put_text(s, "newer.json", "{\"version\": 9}");
}

static void a_failure_that_nobody_collects_comes_from_close(void **state) {
    scene *s = *state;
    add_newer_slot(s);
    queue_score(s, "newer", 1);
    queue_score(s, "a", 1);
    assert_int_equal(savekit_close(s->kit), SAVEKIT_TOO_NEW);
    s->kit = NULL;
}

static void run_at_once(void (*job)(void *argument), void *argument, void *user) {
    (void)user;
    job(argument);
}

static void uncollected_outcomes_take_bounded_memory_and_lose_no_failure(void **state) {
    scene *s = *state;
    s->config.executor.submit = run_at_once;
    s->echoes = 1;
    restart(s);
    add_newer_slot(s);
    size_t blocks = 0;
    for (int i = 0; i < 200; i++) {
        queue_score(s, "newer", i);
        if (i < 40) {
            queue_score(s, "a", i);
        }
        blocks = i == 100 ? s->heap.blocks : blocks;
    }
    assert_int_equal(s->heap.blocks, blocks);
    int failures = 0;
    while (savekit_wait(s->kit, &s->result) != SAVEKIT_OK) {
        assert_contains(s->result.message, "newer: newer.json is from a newer game");
        failures++;
    }
    assert_int_equal(failures, 200);
}

typedef struct engine {
    void (*job)(void *argument);
    void *argument;
    svk_env env;
    svk_thread *workers[40];
    size_t submissions;
} engine;

static void run_later(void (*job)(void *argument), void *argument, void *user) {
    engine *host = user;
    host->job = job;
    host->argument = argument;
    host->submissions++;
}

static void an_executor_decides_when_the_work_runs(void **state) {
    scene *s = *state;
    engine host = {0};
    s->config.executor = (savekit_executor){run_later, &host};
    restart(s);
    queue_score(s, "a", 1);
    queue_score(s, "b", 2);
    assert_int_equal(host.submissions, 1);
    assert_files(s, "");
    host.job(host.argument);
    assert_files(s, "a# b#");

    /* A load cannot wait for a job that only this thread would run. */
    queue_score(s, "a", 3);
    assert_int_equal(load_score(s, "a"), 3);
    assert_int_equal(host.submissions, 2);
    host.job(host.argument);
}

static void run_on_a_worker(void (*job)(void *argument), void *argument, void *user) {
    engine *host = user;
    host->workers[host->submissions++] = svk_thread_start(&host->env, job, argument);
}

static void an_executors_workers_may_race_with_the_game(void **state) {
    scene *s = *state;
    engine host = {0};
    svk_env_init(&host.env, NULL);
    s->config.executor = (savekit_executor){run_on_a_worker, &host};
    restart(s);
    for (int score = 0; score < (int)SVK_COUNT(host.workers); score++) {
        queue_score(s, "a", score);
        if (score % 3 == 1) {
            assert_int_equal(load_score(s, "a"), score);
        }
    }
    restart(s);
    while (host.submissions) {
        svk_thread_join(&host.env, host.workers[--host.submissions]);
    }
    assert_int_equal(load_score(s, "a"), 39);
}

static void a_snapshots_memory_is_reused(void **state) {
    scene *s = *state;
    engine host = {0};
    s->config.executor = (savekit_executor){run_later, &host};
    s->echoes = 100000;
    restart(s);
    size_t growth[2];
    for (int i = 0; i < 2; i++) {
        size_t before = s->heap.bytes;
        queue_score(s, "a", 1);
        growth[i] = s->heap.bytes - before;
        host.job(host.argument);
    }
    assert_true(growth[0] > 300000);
    assert_true(growth[1] < 10000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_newer_request_replaces_one_that_waits),
        cmocka_unit_test(other_slots_need_not_wait),
        cmocka_unit_test(every_call_sees_the_latest_save),
        cmocka_unit_test(closing_finishes_the_work),
        cmocka_unit_test(a_failure_that_nobody_collects_comes_from_close),
        cmocka_unit_test(uncollected_outcomes_take_bounded_memory_and_lose_no_failure),
        cmocka_unit_test(an_executor_decides_when_the_work_runs),
        cmocka_unit_test(an_executors_workers_may_race_with_the_game),
        cmocka_unit_test(a_snapshots_memory_is_reused),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_FILES) +
           SCENE_RUN(tests, GROUND_TWO_COPIES, GROUND_TWO_COPIES);
}
