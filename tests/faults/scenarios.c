#include "faults/scenarios.h"

#include "support/random.h"

#include <stdio.h>

/* ---- Folders ---- */

static void nothing(session *s) {
    (void)s;
}

static void three_saves(session *s) {
    session_save(s, "a", 1, 3);
}

static void two_slots(session *s) {
    three_saves(s);
    session_save(s, "b", 4, 5);
}

static void large_save(session *s) {
    s->length = 150000;
    session_save(s, "a", 3, 3);
}

static void save_as_version(session *s, int version) {
    s->config.version = version;
    session_reopen(s);
    three_saves(s);
}

static void older_game(session *s) {
    save_as_version(s, GAME_VERSION - 1);
}

static void newer_game(session *s) {
    save_as_version(s, GAME_VERSION + 1);
}

static void switch_format(session *s) {
    s->config.format = s->config.format == SAVEKIT_JSON ? SAVEKIT_BINARY : SAVEKIT_JSON;
    session_reopen(s);
}

static void other_format(session *s) {
    switch_format(s);
    three_saves(s);
}

/* As when cloud sync brings back the file from before a change of format. */
static void both_formats(session *s) {
    session_save(s, "a", 1, 1);
    disk_path name = session_file(s, "");
    disk_node stale = *disk_file(machine.disk, name.text);
    switch_format(s);
    session_save(s, "a", 2, 3);
    disk_put(machine.disk, name.text, stale.data, stale.size);
}

static void damaged(session *s) {
    three_saves(s);
    const char *const suffixes[] = {"", ".alt"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        disk_node *file = disk_file(machine.disk, session_file(s, suffixes[i]).text);
        if (file) {
            file->size -= 40;
        }
    }
}

static void edited(session *s) {
    s->config.format = SAVEKIT_JSON;
    session_reopen(s);
    session_save(s, "a", 3, 3);
    session_save(s, "b", 4, 5);
    disk_append(machine.disk, disk_find(machine.disk, SAVES_FOLDER "/a.json"), "// mine\n", 8);
}

/* Runs that never load, so that the series of replaced files is full. */
static void many_strangers(session *s) {
    for (int score = 21; score <= 24; score++) {
        session_save(s, "a", score, score);
        session_reopen(s);
    }
    session_save(s, "a", 3, 3);
}

/* The oldest of the kept files is the longest playthrough, and has the score 24. */
static void longest_is_oldest(session *s) {
    session_save(s, "a", 21, 24);
    for (int score = 31; score <= 32; score++) {
        session_reopen(s);
        session_save(s, "a", score, score);
    }
    session_reopen(s);
    session_save(s, "a", 2, 3);
}

static void vanished(session *s) {
    three_saves(s);
    const char *const suffixes[] = {"", ".alt"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        disk_change_names(machine.disk, disk_save_path(session_file(s, suffixes[i]).text).text, "",
                          NO_NODE);
    }
}

/* Sync has put another playthrough in the slot, so that the backups are all that is left of the
 * first. */
static void overwritten_by_sync(session *s) {
    session_save(s, "b", 3, 3);
    session_reopen(s);
    session_save(s, "a", 21, 24);
    disk_change_names(machine.disk, disk_save_path(session_file(s, ".alt").text).text, "", NO_NODE);
    disk_path other = session_file(s, "");
    other.text[0] = 'b';
    const disk_node *arrival = disk_file(machine.disk, other.text);
    disk_put(machine.disk, session_file(s, "").text, arrival->data, arrival->size);
}

static void linked(session *s) {
    static const char target[] = "studio/cloud";
    three_saves(s);
    if (s->setting.ground < GROUND_STORAGE) {
        disk_path name = session_file(s, "");
        disk_change_names(machine.disk, "", target,
                          disk_find(machine.disk, disk_save_path(name.text).text));
        disk_put(machine.disk, name.text, target, sizeof target);
        disk_file(machine.disk, name.text)->link = true;
    }
}

static void crash_leftovers(session *s) {
    session_save(s, "a", 2, 2);
    disk_node staged = *disk_file(machine.disk, session_file(s, "").text);
    session_save(s, "a", 3, 3);
    disk_put(machine.disk, session_file(s, ".bak0").text, staged.data, staged.size);
    disk_put(machine.disk, "a.savekit1.tmp", "half a sa", 9);
}

static void rescued(session *s) {
    three_saves(s);
    assert_int_equal(game_save(s->kit, "a", CURSED_SCORE, 50, &s->result), FAILED(INVALID));
}

/* ---- Calls ---- */

static outcome save(session *s) {
    return game_save(s->kit, "a", 9, s->length, &s->result);
}

static outcome save_large(session *s) {
    s->length = 150000;
    return save(s);
}

static outcome autosave(session *s) {
    outcome started = game_save_by(savekit_save_background, s->kit, "a", 9, s->length, &s->result);
    return started == FAILED(PENDING) ? -(int)savekit_wait(s->kit, &s->result) : started;
}

static savekit_status save_to_oldest(savekit *kit, const char *name, savekit_source state,
                                     savekit_result *result) {
    return savekit_autosave(kit, name, 2, state, result);
}

/* The slots that it rotates through are neither a nor b. */
static outcome rotate(session *s) {
    outcome started = game_save_by(save_to_oldest, s->kit, "c", 9, s->length, &s->result);
    return started == FAILED(PENDING) ? -(int)savekit_wait(s->kit, &s->result) : started;
}

static outcome save_cursed(session *s) {
    outcome saved = game_save(s->kit, "a", CURSED_SCORE, s->length, &s->result);
    return saved == FAILED(INVALID) && s->result.rescued ? DONE : saved;
}

static outcome restore(session *s) {
    return -(int)savekit_restore(s->kit, "a", NULL, &s->result);
}

static outcome copy(session *s) {
    return -(int)savekit_copy(s->kit, "a", "b", &s->result);
}

static outcome move(session *s) {
    return -(int)savekit_rename(s->kit, "a", "b", &s->result);
}

static outcome erase(session *s) {
    return -(int)savekit_delete(s->kit, "a", &s->result);
}

static outcome exists(session *s) {
    return -(int)savekit_exists(s->kit, "a", &s->result);
}

static outcome load(session *s) {
    return game_load(s->kit, "a", &s->result);
}

static outcome load_latest(session *s) {
    return game_load_latest(s->kit, &s->result);
}

static outcome load_summary(session *s) {
    return game_load_summary(s->kit, "a", &s->result);
}

static outcome load_backup(session *s) {
    return game_load_backup(s->kit, "a", NULL, &s->result);
}

static outcome load_rescue(session *s) {
    return game_load_rescue(s->kit, "a", &s->result);
}

/* The first status that is not OK, of the call or of an entry; or else how many there are. */
static outcome judge_list(session *s, savekit_entries *list) {
    for (size_t i = 0; i < list->count && s->result.status == SAVEKIT_OK; i++) {
        s->result.status = list->entries[i].status;
    }
    savekit_free(s->kit, list->entries);
    return s->result.status ? -(int)s->result.status : (int)list->count;
}

static outcome list(session *s) {
    savekit_entries entries;
    (void)savekit_list(s->kit, &entries, &s->result);
    return judge_list(s, &entries);
}

static outcome list_backups(session *s) {
    savekit_entries entries;
    (void)savekit_list_backups(s->kit, NULL, &entries, &s->result);
    return judge_list(s, &entries);
}

#define NONE FAILED(EMPTY)
#define BAD FAILED(DAMAGED)
#define NEWER FAILED(TOO_NEW)
#define BACKUP NEWEST_BACKUP

// clang-format off
static const scenario scenarios[] = {
    {"a first save",               nothing,         save,         0,                DONE,   {NONE, NONE},  {9, NONE},      0},
    {"a save",                     three_saves,     save,         LOADED,           DONE,   {3, NONE},     {9, NONE},      0},
    {"a large save",               large_save,      save_large,   0,                DONE,   {3, NONE},     {9, NONE},      3},
    {"a first background save",    nothing,         autosave,     0,                DONE,   {NONE, NONE},  {9, NONE},      0},
    {"a background save",          three_saves,     autosave,     LOADED,           DONE,   {3, NONE},     {9, NONE},      0},
    {"a save over a stranger's",   many_strangers,  save,         0,                DONE,   {3, NONE},     {9, NONE},      3},
    {"a save that evicts",         longest_is_oldest, save,       0,                DONE,   {3, NONE},     {9, NONE},      24},
    {"a save over no file",        vanished,        save,         0,                DONE,   {NONE, NONE},  {9, NONE},      BACKUP},
    {"a save after cloud sync",    overwritten_by_sync, save,     LOADED,           DONE,   {3, 3},        {9, 3},         BACKUP},
    {"a save that spares a load",  three_saves,     save,         LOADED | RETRACED, DONE,  {3, NONE},     {9, NONE},      1},
    {"a save through a link",      linked,          save,         LOADED,           DONE,   {3, NONE},     {9, NONE},      0},
    {"a rotating autosave",        three_saves,     rotate,       LOADED,           DONE,   {3, NONE},     {3, NONE},      2},
    {"a save over damage",         damaged,         save,         LOADED,           DONE,   {BAD, NONE},   {9, NONE},      BACKUP},
    {"a save over an edit",        edited,          save,         LOADED,           DONE,   {3, 5},        {9, 5},         3},
    {"a save over an older game",  older_game,      save,         LOADED,           DONE,   {3, NONE},     {9, NONE},      3},
    {"a save over a newer game",   newer_game,      save,         0,                NEWER,  {NEWER, NONE}, {NEWER, NONE},  0},
    {"a save in a new format",     other_format,    save,         LOADED,           DONE,   {3, NONE},     {9, NONE},      0},
    {"a save over both formats",   both_formats,    save,         LOADED,           DONE,   {3, NONE},     {9, NONE},      1},
    {"a save after a crash",       crash_leftovers, save,         LOADED,           DONE,   {3, NONE},     {9, NONE},      0},
    {"a refused save",             three_saves,     save_cursed,  LOADED | RESCUES, DONE,   {3, NONE},     {3, NONE},      2},
    {"a restore",                  three_saves,     restore,      LOADED,           DONE,   {3, NONE},     {2, NONE},      3},
    {"a restore over damage",      damaged,         restore,      LOADED,           DONE,   {BAD, NONE},   {BACKUP, NONE}, BACKUP},
    {"a copy",                     three_saves,     copy,         0,                DONE,   {3, NONE},     {3, 3},         0},
    {"a copy over a save",         two_slots,       copy,         0,                DONE,   {3, 5},        {3, 3},         5},
    {"a copy of an edit",          edited,          copy,         0,                DONE,   {3, 5},        {3, 3},         5},
    {"a rename",                   three_saves,     move,         LOADED | RENAMES, DONE,   {3, NONE},     {NONE, 3},      2},
    {"a rename of both formats",   both_formats,    move,         RENAMES,          DONE,   {3, NONE},     {NONE, 3},      1},
    {"a delete",                   two_slots,       erase,        LOADED | DELETES, DONE,   {3, 5},        {NONE, 5},      4},
    {"a delete of both formats",   both_formats,    erase,        DELETES,          DONE,   {3, NONE},     {NONE, NONE},   0},
    {"a load",                     three_saves,     load,         READS,            3,      {3, NONE},     {3, NONE},      0},
    {"a large load",               large_save,      load,         READS,            3,      {3, NONE},     {3, NONE},      0},
    {"a load of both formats",     both_formats,    load,         READS,            3,      {3, NONE},     {3, NONE},      0},
    {"a load with a migration",    older_game,      load,         READS,            3,      {3, NONE},     {3, NONE},      0},
    {"a load of an edit",          edited,          load,         READS,            3,      {3, 5},        {3, 5},         0},
    {"a load of damage",           damaged,         load,         READS,            BAD,    {BAD, NONE},   {BAD, NONE},    0},
    {"a load of the latest",       two_slots,       load_latest,  READS | PICKS,    5,      {3, 5},        {3, 5},         0},
    {"a load of a summary",        three_saves,     load_summary, READS,            3,      {3, NONE},     {3, NONE},      0},
    {"a load of a backup",         damaged,         load_backup,  READS | PICKS,    BACKUP, {BAD, NONE},   {BAD, NONE},    0},
    {"a load of the rescue file",  rescued,         load_rescue,  READS,            CURSED_SCORE, {3, NONE}, {3, NONE},    0},
    {"a test for a slot",          three_saves,     exists,       READS,            DONE,   {3, NONE},     {3, NONE},      0},
    {"a listing",                  two_slots,       list,         READS,            2,      {3, 5},        {3, 5},         0},
    {"a listing after a crash",    crash_leftovers, list,         0,                1,      {3, NONE},     {3, NONE},      0},
    {"a listing of backups",       two_slots,       list_backups, READS,            3,      {3, 5},        {3, 5},         0},
};
// clang-format on

/* ---- Running them ---- */

void trial_start(const trial *t, session *s) {
    session_start(s, t->setting, t->start);
    if (t->plan.traits & RETRACED) {
        const char *oldest = t->setting.ground == GROUND_TWO_COPIES ? ".bak" : ".bak2";
        assert_int_equal(game_load_backup(s->kit, "a", session_file(s, oldest).text, &s->result),
                         1);
    }
    if (t->plan.traits & LOADED) {
        assert_int_equal(load(s), t->plan.before[0]);
    }
    machine.call_count = 0;
}

void trial_fail(const trial *t, const char *condition, const view *seen, const char *file,
                int line) {
    char digits[3][12];
    print_error("%s, %s:\nfalse: %s\n", t->plan.name, t->what, condition);
    if (seen) {
        print_error("a is %s, b is %s, the rescue file is %s, and the backups are %llx\n",
                    outcome_name(seen->slots[0], digits[0]),
                    outcome_name(seen->slots[1], digits[1]), outcome_name(seen->rescue, digits[2]),
                    (unsigned long long)seen->backups);
    }
    _fail(file, line);
}

void require_old_or_new(const trial *t, const disk *d) {
    const scenario *plan = &t->plan;
    view seen = view_of(t->setting, d);
    for (size_t i = 0; i < COUNT_OF(seen.slots); i++) {
        outcome found = seen.slots[i];
        /* With one copy so far, a torn write has nothing to fall back on. */
        bool torn_first = t->setting.ground == GROUND_TWO_COPIES && found == BAD &&
                          plan->before[i] == NONE && plan->after[i] != NONE;
        bool old = found == plan->before[i] || (t->earlier && found == t->earlier[i]);
        trial_require(t, old || found == plan->after[i] || torn_first, &seen);
    }
    outcome moving = plan->before[0];
    trial_require(
        t, !(plan->traits & RENAMES) || seen.slots[0] == moving || seen.slots[1] == moving, &seen);
    trial_require(t,
                  !plan->kept || seen.slots[0] == plan->kept || seen.slots[1] == plan->kept ||
                      seen.backups >> plan->kept & 1,
                  &seen);
}

void require_new(const trial *t, const disk *d) {
    require_old_or_new(t, d);
    view seen = view_of(t->setting, d);
    trial_require(t, seen.slots[0] == t->plan.after[0] && seen.slots[1] == t->plan.after[1], &seen);
    trial_require(t, !(t->plan.traits & RESCUES) || seen.rescue == CURSED_SCORE, &seen);
}

static void prepare_trial(trial *t) {
    session s;
    session_start(&s, t->setting, NULL);
    t->plan.prepare(&s);
    t->start = session_end(&s);
    disk_settle(t->start);
    t->before = view_of(t->setting, t->start);
    trial_require(t, memcmp(t->before.slots, t->plan.before, sizeof t->plan.before) == 0,
                  &t->before);

    int newest = NEWEST_BACKUP;
    while (newest && !(t->before.backups >> newest & 1)) {
        newest--;
    }
    int *scores[] = {&t->plan.answer, &t->plan.after[0], &t->plan.kept};
    for (size_t i = 0; i < COUNT_OF(scores); i++) {
        trial_require(t, *scores[i] != NEWEST_BACKUP || newest, &t->before);
        *scores[i] = *scores[i] == NEWEST_BACKUP ? newest : *scores[i];
    }
}

typedef struct trial_group {
    setting setting;
    void (*run)(trial *t);
    char name[80];
} trial_group;

static void run_each_scenario(void **state) {
    const trial_group *group = *state;
    forget_views();
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        trial t = {scenarios[i], group->setting, .what = "untouched"};
        prepare_trial(&t);
        group->run(&t);
        disk_free(t.start);
    }
    forget_views();
}

int for_each_trial(const char *group, void (*run)(trial *t)) {
    static const char *const grounds[] = {"files", "no links", "custom storage", "two copies"};
    trial_group groups[GROUND_COUNT * 2];
    struct CMUnitTest tests[GROUND_COUNT * 2];
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        groups[i] = (trial_group){{(ground)(i / 2), i % 2 ? SAVEKIT_BINARY : SAVEKIT_JSON}, run};
        (void)snprintf(groups[i].name, sizeof groups[i].name, "%s (%s, %s)", group, grounds[i / 2],
                       i % 2 ? "binary" : "JSON");
        tests[i] = (struct CMUnitTest){groups[i].name, run_each_scenario, NULL, NULL, &groups[i]};
    }
    return cmocka_run_group_tests_name(group, tests, NULL, NULL);
}
