/* A game that is built against a past release and against this tree, to exchange folders.
 *
 *   game fill FOLDER   leaves a slot of each format with every kind of file
 *   game read FOLDER   prints what each file of those slots loads as
 *   game play FOLDER   loads each of them, and saves it again */
#define _GNU_SOURCE

#include <savekit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

typedef struct Game {
    int score;
    int *echoes;
    size_t echo_count;
    int64_t seed;
} Game;

// clang-format off
static SAVEKIT_STRUCT(Game)
    SAVEKIT_FIELD(score, SAVEKIT_MIN(0), SAVEKIT_SUMMARY),
    SAVEKIT_LIST(echoes, echo_count),
    SAVEKIT_FIELD(seed),
SAVEKIT_END
// clang-format on

static const char *const slots[] = {"text", "binary"};
static const int64_t large_seed = -INT64_C(9007199254740993);
static savekit *kit;
static savekit_result result;
static Game game;
static time_t clock_error;

/* The linker takes this in place of the C library's. */
int clock_gettime(clockid_t clock, struct timespec *now) { /* NOLINT: its parameters' names */
    int outcome = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += clock == CLOCK_REALTIME ? clock_error : 0;
    return outcome;
}

static void require(bool holds) {
    if (!holds) {
        (void)fprintf(stderr, "game: failed, after: %s\n", result.message);
        exit(1);
    }
}

static void launch(savekit_format format, int version) {
    savekit_config config = SAVEKIT_CONFIG(Game, version, ".");
    config.format = format;
    config.backups = 2;
    savekit_close(kit);
    kit = savekit_open(&config, &result);
    require(kit != NULL);
    if (version > 1) {
        savekit_register_migration(kit, 1, NULL);
    }
}

static savekit_status load(const char *slot) {
    return savekit_load(kit, slot, SAVEKIT_REPLACE(Game, &game), &result);
}

static void save(const char *slot, int first, int last) {
    game.seed = large_seed;
    for (game.score = first; game.score <= last; game.score++) {
        require(savekit_save(kit, slot, SAVEKIT_FROM(Game, &game), &result) == SAVEKIT_OK);
    }
}

static void append(const char *name, const char *text) {
    FILE *file = fopen(name, "ab");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Each score is higher than those before it. */
static void fill(savekit_format format) {
    const char *slot = slots[format];
    const char *file = format == SAVEKIT_JSON ? "text.json" : "binary.sav";
    clock_error = (time_t)365 * 24 * 3600;
    launch(format, 1);
    save(slot, 1, 1);
    clock_error = 0;
    launch(format, 2);
    require(load(slot) == SAVEKIT_OK);
    save(slot, 2, 10);
    launch(format, 2);
    save(slot, 11, 13);
    append(file, "damage");
    require(load(slot) == SAVEKIT_DAMAGED);
    save(slot, 14, 15);
    if (format == SAVEKIT_JSON) {
        append(file, "// mine\n");
    }
    require(load(slot) == SAVEKIT_OK);
    save(slot, 16, 16);
    require(load(slot) == SAVEKIT_OK);
    save(slot, 17, 20);
    game.score = -5;
    require(savekit_save(kit, slot, SAVEKIT_FROM(Game, &game), &result) == SAVEKIT_INVALID);
}

static void print_outcome(const char *file, savekit_status status) {
    if (status == SAVEKIT_OK) {
        require(game.seed == large_seed);
        printf("%s %d\n", file, game.score);
    } else {
        printf("%s %s\n", file, savekit_status_name(status));
    }
}

static void read_slot(const char *slot) {
    savekit_entries list;
    savekit_target target = SAVEKIT_REPLACE(Game, &game);
    print_outcome(slot, load(slot));
    require(savekit_list_backups(kit, slot, &list, &result) == SAVEKIT_OK);
    for (size_t i = 0; i < list.count; i++) {
        const savekit_entry *entry = &list.entries[i];
        print_outcome(entry->file,
                      entry->role == SAVEKIT_ROLE_RESCUE
                          ? savekit_load_rescue(kit, slot, target, &result)
                          : savekit_load_backup(kit, slot, entry->file, target, &result));
    }
    savekit_free(kit, list.entries);
}

int main(int count, char **arguments) {
    require(count == 3 && chdir(arguments[2]) == 0);
    for (savekit_format format = SAVEKIT_JSON; format <= SAVEKIT_BINARY; format++) {
        launch(format, 2);
        if (strcmp(arguments[1], "fill") == 0) {
            fill(format);
        } else if (strcmp(arguments[1], "read") == 0) {
            read_slot(slots[format]);
        } else {
            require(load(slots[format]) == SAVEKIT_OK);
            save(slots[format], game.score + 1, game.score + 1);
        }
    }
    return savekit_close(kit) != SAVEKIT_OK;
}
