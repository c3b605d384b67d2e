/* A small game, and a place for its slots that a test can look into and tamper with. */
#ifndef SLOT_SCENE_H
#define SLOT_SCENE_H

#include "platform/platform.h"
#include "support/checks.h"
#include "support/files.h"

typedef struct Game {
    int score; /* From 0; part of the summary. */
    int *echoes;
    size_t echo_count;
} Game;

SAVEKIT_DECLARE(Game);

/* The validator refuses this score while `scene.fussy` is set. */
#define UNLUCKY_SCORE 666

typedef enum scene_ground {
    GROUND_FILES,
    GROUND_NO_LINKS, /* Nor syncs of folders, as on FAT. */
    GROUND_MEMORY,
    GROUND_TWO_COPIES
} scene_ground;

typedef struct scene {
    scene_ground ground;
    char *root, *folder;
    savekit_storage *storage;
    counted_heap heap;
    savekit_config config; /* Version 2, with a step from version 1. */
    savekit *kit;
    savekit_result result;
    size_t echoes; /* How many the next save has. */
    bool fussy;
    Game live; /* For a test that plays as a game does, in one struct. */
} scene;

/* Runs the tests in both formats on each of the grounds from `first` to `last`. */
int scene_run(const char *group, const struct CMUnitTest *tests, size_t count, scene_ground first,
              scene_ground last);
#define SCENE_RUN(tests, first, last) scene_run(__FILE__, tests, SVK_COUNT(tests), first, last)

/* Another computer, on the same kind of ground and in the same format. Closing checks for leaks. */
scene *scene_open(void);
void scene_close(scene *s);

/* How far ahead the clock of every kit is, in days. Each test starts with 0. */
extern int clock_error;

/* As when the game starts again, with any changes to the config. */
void restart(scene *s);
void switch_format(scene *s);
svk_files *file_table(scene *s);

/* The caller frees the echoes. */
Game game_of(int score, size_t echoes);
savekit_status try_save(scene *s, const char *slot, int score);
savekit_status try_save_background(scene *s, const char *slot, int score);
/* Saves each score from `first` to `last`. */
void save_scores(scene *s, const char *slot, int first, int last);

/* These act on `s->live`. */
void new_game(scene *s);
void resume(scene *s, const char *slot);
void play(scene *s, const char *slot, int first, int last);
void queue_save(scene *s, const char *slot, int score);
/* Plays on, here and in later launches, until no backup from before can be left. */
void play_on(scene *s, const char *slot);

/* These give the score, having checked the echoes, or -1 with the status in `s->result`. */
int load_score(scene *s, const char *slot);
int backup_score(scene *s, const char *slot, const char *file);

/* In these, a '#' in a name stands for the kit's extension. Each result lasts for four calls. */
const char *named(const scene *s, const char *name);
savekit_bytes fetch(const scene *s, const char *name);
void put(scene *s, const char *name, const void *data, size_t size);
void put_text(scene *s, const char *name, const char *text);
/* Also frees the bytes. */
void put_bytes(scene *s, const char *name, savekit_bytes bytes);
void discard(scene *s, const char *name);
/* Gives `to` the files of a slot that cloud sync carries, in place of its own. */
void sync_slot(scene *from, scene *to, const char *slot);
/* Overwrites bytes in the middle, leaving the size and both ends. */
void damage(scene *s, const char *name);

/* The name of the slot's save, as the listing gives it. */
const char *save_file(scene *s, const char *slot);

/* The slots, newest first, joined by spaces. */
#define assert_slots(s, expected) check_slots(s, expected, __FILE__, __LINE__)
void check_slots(scene *s, const char *expected, const char *file, int line);
/* Whether any of the slot's files loads as this score, for a kit of its own. */
bool has_score(scene *s, const char *slot, int score);
/* How many kept files all the slots have. */
size_t count_kept(scene *s);

/* Every file but the locks, sorted and joined by spaces. */
#define assert_files(s, expected) check_files(s, expected, __FILE__, __LINE__)
/* The slot's backups, newest first, each as its suffix and its score or status: "bak=2 old=1". */
#define assert_backups(s, slot, expected) check_backups(s, slot, expected, __FILE__, __LINE__)
void check_files(scene *s, const char *expected, const char *file, int line);
void check_backups(scene *s, const char *slot, const char *expected, const char *file, int line);

#define assert_load_fails(s, slot, expected)             \
    do {                                                 \
        assert_int_equal(load_score(s, slot), -1);       \
        assert_status(expected, expected, &(s)->result); \
    } while (0)

int run_saving_tests(void);
int run_keeping_tests(void);
int run_playthrough_tests(void);
int run_state_tests(void);
int run_recovery_tests(void);
int run_order_tests(void);
int run_history_tests(void);
int run_frozen_folder_tests(void);
int run_attribute_tests(void);
int run_menu_tests(void);
int run_two_copy_tests(void);
int run_file_table_tests(void);
int run_argument_tests(void);
int run_process_tests(void);

#endif
