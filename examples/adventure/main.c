/* adventure-game [FOLDER]: fetch the crown, with saves in FOLDER or the platform's usual place. */
#include "actions.h"
#include "common/folder.h"
#include "import.h"
#include "save.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LINE_CAPACITY = 1024 };

static savekit *kit;

static const char *or_default(const char *slot) {
    return slot[0] ? slot : "adventure";
}

static void save(const char *slot) {
    savekit_result result;
    savekit_save(kit, or_default(slot), SAVEKIT_FROM(World, &world), &result);
    puts(result.status == SAVEKIT_OK ? "Saved." : result.message);
}

static void show_loaded(const savekit_result *result) {
    if (result->status == SAVEKIT_OK) {
        puts("Loaded.");
        look("");
    } else {
        puts(result->message);
    }
}

static void load(const char *slot) {
    savekit_result result;
    savekit_load(kit, or_default(slot), SAVEKIT_INTO(World, &world), &result);
    show_loaded(&result);
    if (result.has_backup) {
        printf("It has a good backup. To load that, type: backup %s\n", result.slot);
    }
}

static void backup(const char *slot) {
    savekit_result result;
    savekit_load_backup(kit, or_default(slot), NULL, SAVEKIT_INTO(World, &world), &result);
    show_loaded(&result);
}

static void import(const char *path) {
    savekit_result result;
    adventure_import(kit, path[0] ? path : "save.bin", &result);
    show_loaded(&result);
}

static void help(const char *ignored) {
    (void)ignored;
    puts("look [thing], go place, take thing, drop thing, put thing in thing, inventory,\n"
         "save [slot], load [slot], backup [slot], import [save.bin], help, quit");
}

static void obey(const char *verb, const char *rest) {
    static const struct {
        const char *verb;
        void (*run)(const char *rest);
    } commands[] = {
        {"look", look}, {"go", go},         {"take", take},           {"drop", drop},
        {"put", put},   {"save", save},     {"load", load},           {"backup", backup},
        {"help", help}, {"import", import}, {"inventory", inventory},
    };
    for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++) {
        if (strcmp(commands[i].verb, verb) == 0) {
            commands[i].run(rest);
            return;
        }
    }
    puts("Type help for the words that I know.");
}

/* Drops white space at the end, and what does not fit. Returns false at the end of the input. */
static bool read_line(char line[LINE_CAPACITY]) {
    fputs("\n> ", stdout);
    fflush(stdout);
    size_t length = 0;
    int character;
    while ((character = getchar()) != EOF && character != '\n') {
        if (length + 1 < LINE_CAPACITY) {
            line[length++] = (char)character;
        }
    }
    while (length > 0 && isspace((unsigned char)line[length - 1])) {
        length--;
    }
    line[length] = '\0';
    return character != EOF || length > 0;
}

static void play(void) {
    puts("A crown lies somewhere under this hill. Bring it into the daylight. (Type help.)\n");
    look("");
    char line[LINE_CAPACITY];
    while (read_line(line)) {
        char *verb = line + strspn(line, " ");
        char *gap = verb + strcspn(verb, " ");
        const char *rest = gap + strspn(gap, " ");
        *gap = '\0';
        if (strcmp(verb, "quit") == 0) {
            return;
        }
        obey(verb, rest);
    }
}

int main(int argc, char **argv) {
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("usage: adventure-game [FOLDER]\n", stderr);
        return 2;
    }
    savekit_result result;
    Folder usual;
    const char *folder = folder_pick(argv[1], "savekit-adventure", &usual, &result);
    kit = folder ? adventure_open_saves(folder, &result) : NULL;
    if (!kit) {
        fprintf(stderr, "%s\n", result.message);
        return 1;
    }
    play();
    savekit_close(kit);
    return 0;
}
