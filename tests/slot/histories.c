/* Long random histories on two computers, against a model that knows where every save came from.
 * A save's score is its number in the model. SAVEKIT_SEEDS sets how many histories. */
#include "slot/scene.h"

#include "support/random.h"

enum { STEPS = 300, SAVES_MAX = STEPS + 8, FILES_MAX = 200, NEWEST_VERSION = 4 };

static const char *const slot_names[] = {"a", "b", "auto_1", "auto_2"};

typedef struct model_save {
    int playthrough, length, parent, computer;
} model_save;

/* What loads from one computer's folder. */
typedef struct folder_view {
    int in_slot[COUNT_OF(slot_names)]; /* 0 for none. */
    int lasting[FILES_MAX];            /* The saves in slots and in kept files. */
    size_t lasting_count;
    char newest[SAVEKIT_SLOT_MAX + 1];
} folder_view;

typedef struct computer {
    scene *scene;
    folder_view view;
    int last, loaded; /* The running game's last save, and the one that it was loaded from; or 0. */
    int playthrough;
    bool copies;
    Game temporary;
    bool load_failed; /* In this run, after which a slot is kept in case the game started anew. */
    bool synced;      /* Files have arrived that the game has not listed. */
} computer;

typedef struct history {
    uint64_t seed;
    random_source random;
    int step;
    bool alone; /* There is no cloud sync. */
    computer computers[2];
    model_save saves[SAVES_MAX];
    bool copied[SAVES_MAX]; /* By playthrough: whether a copy or a restore has brought one back. */
    int save_count, playthrough_count;
} history;

static void check_rule(const history *h, bool holds, const char *rule) {
    if (!holds) {
        fail_msg("seed %d, step %d: %s", (int)h->seed, h->step, rule);
    }
}

#define require(h, holds) check_rule(h, holds, #holds)

/* ---- Looking at a folder, with a kit of its own that is of the newest version ---- */

static int score_in(savekit *kit, const char *slot, const char *file) {
    Game game = {0};
    (void)savekit_load_backup(kit, slot, file, SAVEKIT_INTO(Game, &game), NULL);
    return game.score;
}

static size_t slot_number(const char *slot) {
    size_t number = 0;
    while (strcmp(slot_names[number], slot) != 0) {
        number++;
    }
    return number;
}

static void check_bounds(const history *h, int backups, const savekit_entries *files) {
    for (size_t i = 0; i < files->count; i++) {
        const savekit_entry *entry = &files->entries[i];
        const char *suffix = strrchr(entry->file, '.');
        const char *digits = suffix + strcspn(suffix, "0123456789");
        long number = *digits ? strtol(digits, NULL, 10) : 1;
        int bound = entry->role == SAVEKIT_ROLE_KEPT ? 3 : 1;
        if (strncmp(suffix, ".bak", 4) == 0) {
            bound = backups;
        } else if (strncmp(suffix, ".loaded", 7) == 0) {
            bound = backups > 0 ? 2 : 0;
        }
        require(h, number >= 1 && number <= bound);
        require(h, strncmp(suffix, ".damaged", 8) != 0 && strncmp(suffix, ".edited", 7) != 0);
    }
}

static savekit *open_onlooker(const computer *c) {
    savekit_config config = c->scene->config;
    config.version = NEWEST_VERSION;
    savekit *kit = must_open(&config);
    for (int from = 1; from < NEWEST_VERSION; from++) {
        savekit_register_migration(kit, from, NULL);
    }
    return kit;
}

static folder_view look_at(const history *h, const computer *c) {
    savekit *kit = open_onlooker(c);
    folder_view view = {0};
    savekit_entries list;
    assert_int_equal(savekit_list(kit, &list, NULL), SAVEKIT_OK);
    for (size_t i = 0; i < list.count; i++) {
        int score = score_in(kit, list.entries[i].slot, list.entries[i].file);
        require(h, score > 0);
        view.in_slot[slot_number(list.entries[i].slot)] = view.lasting[view.lasting_count++] =
            score;
    }
    if (list.count) {
        memcpy(view.newest, list.entries[0].slot, sizeof view.newest);
    }
    savekit_free(kit, list.entries);
    assert_int_equal(savekit_list_backups(kit, NULL, &list, NULL), SAVEKIT_OK);
    check_bounds(h, c->scene->config.backups, &list);
    for (size_t i = 0; i < list.count; i++) {
        if (list.entries[i].role == SAVEKIT_ROLE_KEPT) {
            view.lasting[view.lasting_count++] =
                score_in(kit, list.entries[i].slot, list.entries[i].file);
        }
    }
    savekit_free(kit, list.entries);
    savekit_close(kit);
    return view;
}

/* ---- What must hold after each change ---- */

static bool descends_from(const history *h, int save, int ancestor) {
    while (save > ancestor) {
        save = h->saves[save].parent;
    }
    return save == ancestor;
}

/* How far a playthrough reaches in a view. */
typedef struct extent {
    int length, last;
} extent;

static extent extent_of(const history *h, const folder_view *view, int playthrough) {
    extent reach = {0, 0};
    for (size_t i = 0; i < view->lasting_count; i++) {
        int number = view->lasting[i];
        const model_save *save = &h->saves[number];
        if (save->playthrough == playthrough) {
            reach.length = save->length > reach.length ? save->length : reach.length;
            reach.last = number > reach.last ? number : reach.last;
        }
    }
    return reach;
}

/* A playthrough loses its furthest save or its last only to make room for another that is as long
 * as that save. So the longest never does. */
static void check_nothing_long_is_lost(const history *h, const folder_view *before,
                                       const folder_view *after) {
    for (size_t i = 0; i < before->lasting_count; i++) {
        int playthrough = h->saves[before->lasting[i]].playthrough;
        extent was = extent_of(h, before, playthrough);
        extent is = extent_of(h, after, playthrough);
        /* With two clocks, or a save brought back, "last" is open to doubt. */
        bool last_is_clear = h->alone && !h->copied[playthrough];
        if (is.length >= was.length && (is.last >= was.last || !last_is_clear)) {
            continue;
        }
        int lost = is.length < was.length ? was.length : h->saves[was.last].length;
        size_t as_long = 0;
        for (size_t j = 0; j < after->lasting_count; j++) {
            int other = h->saves[after->lasting[j]].playthrough;
            as_long += other != playthrough && extent_of(h, after, other).length >= lost;
        }
        require(h, as_long >= 1);
    }
}

static void finish_change(history *h, computer *c, const char *slot, bool is_copy) {
    folder_view after = look_at(h, c);
    int arrived = after.in_slot[slot_number(slot)];
    h->copied[h->saves[arrived].playthrough] |= is_copy;
    check_nothing_long_is_lost(h, &c->view, &after);
    require(h, c->synced || strcmp(after.newest, slot) == 0);
    c->view = after;
}

/* `replaced` is the save that the slot had, and `result` that of saving over it. */
static void check_report(const history *h, const computer *c, int replaced,
                         const savekit_result *result) {
    savekit *kit = open_onlooker(c);
    int kept = *result->kept ? score_in(kit, result->slot, result->kept) : 0;
    savekit_close(kit);
    require(h, kept || !*result->kept);
    if (result->diverged) {
        require(h,
                h->saves[kept].playthrough == c->playthrough && !descends_from(h, c->last, kept));
    }
    const model_save *old = &h->saves[replaced];
    bool ancestor = replaced && descends_from(h, c->last, replaced);
    if (replaced && old->playthrough == c->playthrough && old->computer != c - h->computers &&
        !ancestor && old->length > h->saves[c->loaded].length) {
        require(h, result->diverged);
    }
    /* The other side: what this very run has gone on from is not hoarded. */
    if (ancestor && replaced >= c->loaded && kept == replaced && !c->load_failed) {
        require(h, !strstr(result->kept, ".replaced"));
    }
}

/* ---- What players do ---- */

/* Every other run loads and starts games in a temporary, which it then copies into place. */
static savekit_target target_of(computer *c) {
    return SAVEKIT_INTO(Game, c->copies ? &c->temporary : &c->scene->live);
}

static void put_in_place(computer *c) {
    if (c->copies) {
        savekit_release(c->scene->kit, SAVEKIT_INTO(Game, &c->scene->live));
        c->scene->live = c->temporary;
    }
}

static void begin_playthrough(history *h, computer *c) {
    c->playthrough = ++h->playthrough_count;
    c->last = c->loaded = 0;
}

static void adopt_if_loaded(const history *h, computer *c, savekit_status status) {
    if (status == SAVEKIT_OK) {
        put_in_place(c);
        c->last = c->loaded = c->scene->live.score;
        c->playthrough = h->saves[c->last].playthrough;
    }
    c->load_failed |= status != SAVEKIT_OK || c->scene->result.fell_back;
}

static void save_once(history *h, computer *c, const char *slot) {
    scene *s = c->scene;
    savekit_result *result = &s->result;
    int number = s->live.score = ++h->save_count;
    h->saves[number] = (model_save){c->playthrough, h->saves[c->last].length + 1, c->last,
                                    (int)(c - h->computers)};
    if (slot) {
        (void)savekit_save(s->kit, slot, SAVEKIT_FROM(Game, &s->live), result);
    } else {
        require(h, savekit_autosave(s->kit, "auto", 2, SAVEKIT_FROM(Game, &s->live), NULL) ==
                       SAVEKIT_PENDING);
        (void)savekit_wait(s->kit, result);
    }
    require(h, result->status == SAVEKIT_OK || result->status == SAVEKIT_TOO_NEW);
    /* A background save counts when it is queued. */
    if (result->status == SAVEKIT_OK || !slot) {
        c->last = number;
    }
    if (result->status == SAVEKIT_OK) {
        check_report(h, c, c->view.in_slot[slot_number(result->slot)], result);
        finish_change(h, c, result->slot, false);
        require(h, c->view.in_slot[slot_number(result->slot)] == number);
    }
}

static void launch(history *h, computer *c) {
    savekit_config *config = &c->scene->config;
    if (random_one_in(&h->random, 5)) {
        config->format = config->format == SAVEKIT_JSON ? SAVEKIT_BINARY : SAVEKIT_JSON;
    }
    if (random_one_in(&h->random, 5)) {
        config->version = 1 + (int)random_below(&h->random, NEWEST_VERSION);
    } else if (random_one_in(&h->random, 2)) {
        config->version = NEWEST_VERSION;
    }
    restart(c->scene);
    begin_playthrough(h, c);
    c->synced = c->load_failed = false;
    c->copies = random_one_in(&h->random, 2);
}

/* Restores or loads one of the slot's backups or kept files, by name or as the newest. */
static void recover(history *h, computer *c, const char *slot) {
    scene *s = c->scene;
    savekit_entries list;
    assert_int_equal(savekit_list_backups(s->kit, slot, &list, NULL), SAVEKIT_OK);
    size_t choice = random_below(&h->random, list.count + 1);
    const char *file = choice < list.count ? list.entries[choice].file : NULL;
    if (random_one_in(&h->random, 2)) {
        adopt_if_loaded(h, c, savekit_load_backup(s->kit, slot, file, target_of(c), NULL));
    } else if (savekit_restore(s->kit, slot, file, NULL) == SAVEKIT_OK) {
        finish_change(h, c, slot, true);
    }
    savekit_free(s->kit, list.entries);
}

static void take_step(history *h) {
    size_t side = h->alone ? 0 : random_below(&h->random, 2);
    computer *c = &h->computers[side];
    scene *s = c->scene;
    savekit_target live = target_of(c);
    const char *slot = RANDOM_PICK(&h->random, slot_names);
    const char *other = RANDOM_PICK(&h->random, slot_names);
    size_t choice = random_below(&h->random, 20);
    if (choice < 7) {
        for (size_t left = 1 + random_below(&h->random, 4); left > 0; left--) {
            save_once(h, c, choice < 2 ? NULL : slot);
            h->step++;
        }
    } else if (choice < 9) {
        launch(h, c);
    } else if (choice < 11) {
        assert_int_equal(savekit_init(s->kit, live, NULL), SAVEKIT_OK);
        put_in_place(c);
        begin_playthrough(h, c);
    } else if (choice < 13) {
        adopt_if_loaded(h, c, savekit_load(s->kit, slot, live, &s->result));
    } else if (choice == 13) {
        adopt_if_loaded(h, c, savekit_load_latest(s->kit, live, &s->result));
        c->synced = false;
    } else if (choice == 14) {
        recover(h, c, slot);
    } else if (choice == 15) {
        if (savekit_copy(s->kit, other, slot, NULL) == SAVEKIT_OK) {
            finish_change(h, c, slot, true);
        }
    } else if (choice == 16) {
        clock_error = (int)random_below(&h->random, 2001) - 1000;
    } else if (!h->alone) {
        /* What sync itself overwrites is not the library's to keep. */
        sync_slot(h->computers[!side].scene, s, slot);
        c->view = look_at(h, c);
        c->synced = true;
    }
}

static void play_history(uint64_t seed) {
    history *h = must_allocate(1, sizeof *h);
    h->seed = h->random.state = seed;
    h->alone = seed % 2 == 0;
    for (size_t i = 0; i < COUNT_OF(h->computers); i++) {
        h->computers[i].scene = scene_open();
        h->computers[i].scene->config.backups = seed % 3 ? (int)(seed % 3) : SAVEKIT_NO_BACKUPS;
        launch(h, &h->computers[i]);
    }
    for (h->step = 1; h->step < STEPS; h->step++) {
        take_step(h);
    }
    for (size_t i = 0; i < COUNT_OF(h->computers); i++) {
        scene_close(h->computers[i].scene);
    }
    free(h);
}

static void no_history_loses_the_longest_playthrough_or_hoards_files(void **state) {
    const scene *s = *state;
    /* Real files are slow, and each ground and format has seeds of its own. */
    uint64_t count = random_seed_count(s->storage ? 6 : 1);
    uint64_t first = (2 * (uint64_t)s->ground + s->config.format) * count;
    for (uint64_t seed = first; seed < first + count; seed++) {
        play_history(seed);
    }
}

int run_history_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_history_loses_the_longest_playthrough_or_hoards_files),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_TWO_COPIES);
}
