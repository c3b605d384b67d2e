#define _GNU_SOURCE

#include "faults/playthrough.h"

#include "support/files.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef enum action { START, SAVE, AUTOSAVE, COPY, RENAME, RESTORE, DELETE, NEW_FORMAT } action;

typedef struct step {
    action action;
    char slot, to;
    int scores[3]; /* In slots a, b and c afterwards; 0 for none. */
} step;

static const step steps[] = {
    {START, 0, 0, {0, 0, 0}},     {SAVE, 'a', 0, {1, 0, 0}},       {AUTOSAVE, 'a', 0, {2, 0, 0}},
    {COPY, 'a', 'b', {2, 2, 0}},  {SAVE, 'a', 0, {3, 2, 0}},       {COPY, 'a', 'b', {3, 3, 0}},
    {RESTORE, 'a', 0, {2, 3, 0}}, {RENAME, 'b', 'c', {2, 0, 3}},   {AUTOSAVE, 'b', 0, {2, 4, 3}},
    {DELETE, 'c', 0, {2, 4, 0}},  {NEW_FORMAT, 'b', 0, {2, 5, 0}}, {SAVE, 'b', 0, {2, 6, 0}},
};

typedef struct player_progress {
    atomic_int begun, finished;
    atomic_bool failed;
} player_progress;

pid_t fork_child(void) {
    (void)fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        (void)setenv("CMOCKA_TEST_ABORT", "1", 1);
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    return child;
}

static bool take_step(playthrough *p, savekit **kit, const step *next) {
    const char slot[] = {next->slot, '\0'};
    const char to[] = {next->to, '\0'};
    int score = next->scores[next->slot - 'a'];
    savekit_result result;
    switch (next->action) {
    case AUTOSAVE:
        return game_save_by(savekit_save_background, *kit, slot, score, p->length, &result) ==
                   FAILED(PENDING) &&
               savekit_wait(*kit, NULL) == SAVEKIT_OK;
    case COPY:
        return savekit_copy(*kit, slot, to, NULL) == SAVEKIT_OK;
    case RENAME:
        return savekit_rename(*kit, slot, to, NULL) == SAVEKIT_OK;
    case RESTORE:
        return savekit_restore(*kit, slot, NULL, NULL) == SAVEKIT_OK;
    case DELETE:
        return savekit_delete(*kit, slot, NULL) == SAVEKIT_OK;
    case NEW_FORMAT:
        (void)savekit_close(*kit);
        p->config.format = p->config.format == SAVEKIT_JSON ? SAVEKIT_BINARY : SAVEKIT_JSON;
        *kit = game_open(&p->config, &result);
        break;
    default:
        break;
    }
    return game_save(*kit, slot, score, p->length, &result) == DONE;
}

static void play_until(playthrough *p, int last) {
    savekit_result result;
    savekit *kit = game_open(&p->config, &result);
    for (int i = 1; i <= last && !p->progress->failed; i++) {
        p->progress->begun = i;
        if (take_step(p, &kit, &steps[i])) {
            p->progress->finished = i;
        } else {
            p->progress->failed = true;
        }
    }
    for (;;) {
        (void)pause();
    }
}

static void nap(long microseconds) {
    (void)nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
}

playthrough playthrough_start(const char *folder, random_source *random) {
    const size_t lengths[] = {200, 20000, 700000};
    playthrough p = {game_config(folder, random_one_in(random, 2) ? SAVEKIT_JSON : SAVEKIT_BINARY),
                     RANDOM_PICK(random, lengths)};
    p.progress =
        mmap(NULL, sizeof *p.progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(p.progress != MAP_FAILED);
    int target = 1 + (int)random_below(random, COUNT_OF(steps) - 1);
    bool at_rest = random_one_in(random, 4);
    p.player = fork_child();
    if (p.player == 0) {
        play_until(&p, at_rest ? target : (int)COUNT_OF(steps) - 1);
    }
    while ((at_rest ? p.progress->finished : p.progress->begun) < target) {
        assert_false(p.progress->failed);
        assert_int_equal(waitpid(p.player, NULL, WNOHANG), 0);
        nap(50);
    }
    nap((long)random_below(random, 1000 + p.length / 200));
    assert_false(p.progress->failed);
    p.acknowledged = p.progress->finished;
    return p;
}

bool playthrough_kill(playthrough *p) {
    int status = 0;
    assert_int_equal(kill(p->player, SIGKILL), 0);
    assert_int_equal(waitpid(p->player, &status, 0), p->player);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    return p->progress->begun > p->progress->finished;
}

static void require_some_step(savekit *kit, const playthrough *p) {
    savekit_result result;
    int scores[3];
    for (int i = 0; i < 3; i++) {
        outcome loaded = game_load(kit, (char[]){(char)('a' + i), '\0'}, &result);
        scores[i] = loaded == FAILED(EMPTY) ? 0 : loaded;
    }
    for (int i = p->acknowledged; i <= p->progress->begun; i++) {
        if (memcmp(scores, steps[i].scores, sizeof scores) == 0) {
            return;
        }
    }
    fail_msg("between steps %d and %d, the slots came to %d, %d and %d", p->acknowledged,
             (int)p->progress->begun, scores[0], scores[1], scores[2]);
}

void playthrough_check(playthrough *p) {
    savekit_result result;
    savekit *kit = game_open(&p->config, &result);
    require_some_step(kit, p);
    assert_int_equal(munmap(p->progress, sizeof *p->progress), 0);

    savekit_entries list;
    assert_ok(savekit_list(kit, &list, &result), &result);
    savekit_free(kit, list.entries);
    assert_int_equal(game_save(kit, "a", RECOVERED_SCORE, 200, &result), DONE);
    assert_int_equal(savekit_close(kit), SAVEKIT_OK);
    name_list files = list_folder(p->config.folder);
    for (size_t i = 0; i < files.count; i++) {
        assert_null(strstr(files.names[i], ".tmp"));
    }
    name_list_free(&files);
}
