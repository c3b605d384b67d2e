#include "slot/scene.h"

#include "kit/kit.h"
#include "slot/internal.h"

// clang-format off
SAVEKIT_STRUCT(Game)
    SAVEKIT_FIELD(score, SAVEKIT_MIN(0), SAVEKIT_SUMMARY),
    SAVEKIT_LIST(echoes, echo_count),
SAVEKIT_END
// clang-format on

static scene_ground next_ground;
static savekit_format next_format;

int clock_error;

static int64_t wrong_clock(void) {
    return svk_now() + (int64_t)clock_error * 24 * 3600 * 1000;
}

static bool check_luck(const void *state, void *user, savekit_result *result) {
    const scene *s = user;
    return !s->fussy || ((const Game *)state)->score != UNLUCKY_SCORE ||
           savekit_fail(result, "unlucky");
}

svk_files *file_table(scene *s) {
    return &s->kit->slots->folder.files;
}

void restart(scene *s) {
    assert_int_equal(savekit_close(s->kit), SAVEKIT_OK);
    s->kit = must_open(&s->config);
    for (int from = 1; from < s->config.version; from++) {
        savekit_register_migration(s->kit, from, NULL);
    }
    if (!s->kit->slots) {
        return;
    }
    s->kit->slots->now = wrong_clock;
    if (s->ground == GROUND_NO_LINKS) {
        file_table(s)->sync_folder = NULL;
        file_table(s)->link = NULL;
    }
}

void switch_format(scene *s) {
    s->config.format = s->config.format == SAVEKIT_JSON ? SAVEKIT_BINARY : SAVEKIT_JSON;
    restart(s);
}

scene *scene_open(void) {
    scene *s = must_allocate(1, sizeof *s);
    s->ground = next_ground;
    s->echoes = 600;
    s->root = system_temporary_folder();
    s->folder = must_format("%s/Zo\xC3\xAB's games/saves", s->root);
    s->config = SAVEKIT_CONFIG(Game, 2, s->folder);
    s->config.format = next_format;
    s->config.validate = check_luck;
    s->config.user = s;
    s->config.allocator = counted_allocator(&s->heap);
    if (s->ground >= GROUND_MEMORY) {
        s->storage = savekit_memory_storage_open(&s->config.allocator);
        s->config.storage = s->storage;
        if (s->ground == GROUND_TWO_COPIES) {
            s->storage->rename = NULL;
        }
    }
    restart(s);
    return s;
}

void scene_close(scene *s) {
    bool clean = savekit_close(s->kit) == SAVEKIT_OK;
    savekit_memory_storage_close(s->storage);
    clean = remove_tree(s->root) && clean && s->heap.blocks == 0;
    free(s->root);
    free(s->folder);
    free(s);
    assert_true(clean);
}

static int scene_setup(void **state) {
    clock_error = 0;
    *state = scene_open();
    return 0;
}

static int scene_teardown(void **state) {
    scene_close(*state);
    return 0;
}

int scene_run(const char *group, const struct CMUnitTest *tests, size_t count, scene_ground first,
              scene_ground last) {
    static const char *const grounds[] = {"files", "no links", "memory", "two copies"};
    struct CMUnitTest *dressed = must_copy(tests, count * sizeof *tests);
    int failures = 0;
    for (unsigned run = first * 2U; run < (last + 1U) * 2U; run++) {
        next_ground = (scene_ground)(run / 2);
        next_format = run % 2 ? SAVEKIT_BINARY : SAVEKIT_JSON;
        for (size_t i = 0; i < count; i++) {
            dressed[i].name = must_format("%s (%s, %s)", tests[i].name, grounds[next_ground],
                                          run % 2 ? "binary" : "JSON");
            dressed[i].setup_func = scene_setup;
            dressed[i].teardown_func = scene_teardown;
        }
        failures += _cmocka_run_group_tests(group, dressed, count, NULL, NULL);
        for (size_t i = 0; i < count; i++) {
            free((void *)dressed[i].name);
        }
    }
    free(dressed);
    return failures;
}

/* Scrambled, so that compression leaves a save about as large as its echoes. */
static int echo_of(int score, size_t index) {
    uint32_t mixed = ((uint32_t)score * 7919U + (uint32_t)index) * 2654435761U;
    return (int)(((mixed ^ mixed >> 15) * 2246822519U) >> 2);
}

Game game_of(int score, size_t echoes) {
    Game game = {score, must_allocate(echoes, sizeof(int)), echoes};
    for (size_t i = 0; i < echoes; i++) {
        game.echoes[i] = echo_of(score, i);
    }
    return game;
}

typedef savekit_status saving_call(savekit *, const char *, savekit_source, savekit_result *);

static savekit_status save_by(saving_call *call, scene *s, const char *slot, int score) {
    Game game = game_of(score, s->echoes);
    savekit_status status = call(s->kit, slot, SAVEKIT_FROM(Game, &game), &s->result);
    memset(game.echoes, 0, game.echo_count * sizeof(int));
    free(game.echoes);
    return status;
}

savekit_status try_save(scene *s, const char *slot, int score) {
    return save_by(savekit_save, s, slot, score);
}

savekit_status try_save_background(scene *s, const char *slot, int score) {
    return save_by(savekit_save_background, s, slot, score);
}

void save_scores(scene *s, const char *slot, int first, int last) {
    for (int score = first; score <= last; score++) {
        assert_ok(try_save(s, slot, score), &s->result);
    }
}

void new_game(scene *s) {
    assert_ok(savekit_init(s->kit, SAVEKIT_INTO(Game, &s->live), &s->result), &s->result);
}

void resume(scene *s, const char *slot) {
    assert_ok(savekit_load(s->kit, slot, SAVEKIT_INTO(Game, &s->live), &s->result), &s->result);
    assert_null(s->live.echoes);
}

void play(scene *s, const char *slot, int first, int last) {
    for (s->live.score = first; s->live.score <= last; s->live.score++) {
        assert_ok(savekit_save(s->kit, slot, SAVEKIT_FROM(Game, &s->live), &s->result), &s->result);
    }
}

static int score_if_loaded(scene *s, savekit_status status, Game *game) {
    int score = game->score;
    assert_int_equal(status, s->result.status);
    if (status != SAVEKIT_OK) {
        assert_int_equal(score, -1);
        assert_null(game->echoes);
        return -1;
    }
    for (size_t i = 0; i < game->echo_count && !s->result.edited; i++) {
        assert_int_equal(game->echoes[i], echo_of(score, i));
    }
    savekit_release(s->kit, SAVEKIT_INTO(Game, game));
    return score;
}

int load_score(scene *s, const char *slot) {
    Game game = {.score = -1};
    return score_if_loaded(s, savekit_load(s->kit, slot, SAVEKIT_INTO(Game, &game), &s->result),
                           &game);
}

int backup_score(scene *s, const char *slot, const char *file) {
    Game game = {.score = -1};
    savekit_status status = savekit_load_backup(s->kit, slot, file ? named(s, file) : NULL,
                                                SAVEKIT_INTO(Game, &game), &s->result);
    return score_if_loaded(s, status, &game);
}

#define LINE_CAPACITY 1000

static void append(char *line, const char *text, size_t length) {
    size_t used = strlen(line);
    assert_true(used + length < LINE_CAPACITY);
    memcpy(line + used, text, length);
    line[used + length] = '\0';
}

static void append_word(char *line, const char *word) {
    append(line, " ", *line != '\0');
    append(line, word, strlen(word));
}

const char *named(const scene *s, const char *name) {
    static char lines[4][LINE_CAPACITY];
    static size_t calls;
    char *line = lines[calls++ % SVK_COUNT(lines)];
    const char *extension = s->config.format == SAVEKIT_JSON ? ".json" : ".sav";
    *line = '\0';
    for (; *name; name++) {
        append(line, *name == '#' ? extension : name, *name == '#' ? strlen(extension) : 1);
    }
    return line;
}

/* The data is NULL if there is no such file. */
static savekit_bytes fetch_if_there(const scene *s, const char *name) {
    savekit_bytes bytes = {0};
    uint64_t size = 0;
    if (!s->storage) {
        bytes = read_file(s->folder, name);
    } else if (s->storage->measure(name, &size, s->storage->user) == SAVEKIT_OK) {
        bytes = (savekit_bytes){must_allocate((size_t)size + 1, 1), (size_t)size};
        assert_int_equal(s->storage->read(name, 0, bytes.data, bytes.size, s->storage->user),
                         SAVEKIT_OK);
    }
    return bytes;
}

savekit_bytes fetch(const scene *s, const char *name) {
    savekit_bytes bytes = fetch_if_there(s, named(s, name));
    assert_non_null(bytes.data);
    return bytes;
}

void put(scene *s, const char *name, const void *data, size_t size) {
    name = named(s, name);
    if (s->storage) {
        assert_int_equal(s->storage->write(name, data, size, s->storage->user), SAVEKIT_OK);
        return;
    }
    savekit_result result;
    assert_true(svk_folder_make(&s->kit->slots->folder, &result));
    assert_true(write_file(s->folder, name, data, size));
}

void put_text(scene *s, const char *name, const char *text) {
    put(s, name, text, strlen(text));
}

void put_bytes(scene *s, const char *name, savekit_bytes bytes) {
    put(s, name, bytes.data, bytes.size);
    free(bytes.data);
}

void discard(scene *s, const char *name) {
    assert_int_equal(svk_file_remove(&s->kit->slots->folder, named(s, name)).kind, SVK_ERROR_NONE);
}

void sync_slot(scene *from, scene *to, const char *slot) {
    const char *const endings[] = {".json", ".sav", ".json.alt", ".sav.alt"};
    for (size_t i = 0; i < SVK_COUNT(endings); i++) {
        char *name = must_format("%s%s", slot, endings[i]);
        savekit_bytes bytes = fetch_if_there(from, name);
        discard(to, name); /* A sync client does not write through the backups' links. */
        if (bytes.data) {
            put_bytes(to, name, bytes);
        }
        free(name);
    }
}

void damage(scene *s, const char *name) {
    savekit_bytes bytes = fetch(s, name);
    memset(bytes.data + bytes.size / 2, 0, 8);
    put_bytes(s, name, bytes);
}

const char *save_file(scene *s, const char *slot) {
    savekit_entries list;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    const char *file = NULL;
    for (size_t i = 0; i < list.count; i++) {
        if (strcmp(list.entries[i].slot, slot) == 0) {
            file = named(s, list.entries[i].file);
        }
    }
    savekit_free(s->kit, list.entries);
    assert_non_null(file);
    return file;
}

void check_slots(scene *s, const char *expected, const char *file, int line) {
    savekit_entries list;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    char actual[LINE_CAPACITY] = "";
    for (size_t i = 0; i < list.count; i++) {
        append_word(actual, list.entries[i].slot);
    }
    savekit_free(s->kit, list.entries);
    _assert_string_equal(actual, expected, file, line);
}

/* Looking at files with the game's own kit would count as the game loading them. */
static savekit *stand_in_for_kit(scene *s) {
    savekit *own = s->kit;
    (void)savekit_wait(own, NULL);
    s->kit = NULL;
    restart(s);
    return own;
}

static void take_back_kit(scene *s, savekit *own) {
    assert_int_equal(savekit_close(s->kit), SAVEKIT_OK);
    s->kit = own;
}

bool has_score(scene *s, const char *slot, int score) {
    savekit *own = stand_in_for_kit(s);
    savekit_entries list;
    bool found = load_score(s, slot) == score;
    assert_ok(savekit_list_backups(s->kit, slot, &list, &s->result), &s->result);
    for (size_t i = 0; i < list.count && !found; i++) {
        found = backup_score(s, slot, list.entries[i].file) == score;
    }
    savekit_free(s->kit, list.entries);
    take_back_kit(s, own);
    return found;
}

typedef struct file_names {
    char names[40][SAVEKIT_SLOT_MAX + 65];
    size_t count;
} file_names;

static bool note_name(const char *name, void *context) {
    file_names *seen = context;
    if (name[0] != '.' && !strstr(name, ".lock")) {
        assert_true(seen->count < SVK_COUNT(seen->names));
        (void)snprintf(seen->names[seen->count++], sizeof seen->names[0], "%s", name);
    }
    return true;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(left, right);
}

void check_files(scene *s, const char *expected, const char *file, int line) {
    file_names seen = {0};
    savekit_result result;
    assert_true(svk_folder_list(&s->kit->slots->folder, note_name, &seen, &result));
    qsort(seen.names, seen.count, sizeof seen.names[0], compare_names);
    char actual[LINE_CAPACITY] = "";
    for (size_t i = 0; i < seen.count; i++) {
        append_word(actual, seen.names[i]);
    }
    _assert_string_equal(actual, named(s, expected), file, line);
}

void check_backups(scene *s, const char *slot, const char *expected, const char *file, int line) {
    savekit *own = stand_in_for_kit(s);
    savekit_entries list;
    assert_ok(savekit_list_backups(s->kit, slot, &list, &s->result), &s->result);
    char actual[LINE_CAPACITY] = "";
    for (size_t i = 0; i < list.count; i++) {
        const savekit_entry *entry = &list.entries[i];
        const char *suffix = strrchr(entry->file, '.') + 1;
        if (s->ground == GROUND_TWO_COPIES && entry->role == SAVEKIT_ROLE_BACKUP &&
            strncmp(suffix, "bak", 3) != 0 && strncmp(suffix, "loaded", 6) != 0) {
            suffix = "copy";
        }
        int score = backup_score(s, slot, entry->file);
        char *word = score < 0 ? must_format("%s=%s", suffix, savekit_status_name(s->result.status))
                               : must_format("%s=%d", suffix, score);
        append_word(actual, word);
        free(word);
        assert_true(entry->status == SAVEKIT_OK || entry->status == s->result.status);
    }
    savekit_free(s->kit, list.entries);
    take_back_kit(s, own);
    _assert_string_equal(actual, expected, file, line);
}

size_t count_kept(scene *s) {
    savekit_entries list;
    assert_ok(savekit_list_backups(s->kit, NULL, &list, &s->result), &s->result);
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        count += list.entries[i].role == SAVEKIT_ROLE_KEPT;
    }
    savekit_free(s->kit, list.entries);
    return count;
}

void play_on(scene *s, const char *slot) {
    for (int launch = 0; launch < 3; launch++) {
        play(s, slot, 1000, 1003);
        restart(s);
        resume(s, slot);
    }
}

void queue_save(scene *s, const char *slot, int score) {
    s->live.score = score;
    assert_int_equal(savekit_save_background(s->kit, slot, SAVEKIT_FROM(Game, &s->live), NULL),
                     SAVEKIT_PENDING);
}
