/* The template writes one JSON object a line, whose "filename" says what it is. Its layout changed
 * twice, with no version to tell by:
 *
 * 1. game-data.json has the player alone, with a position. The one map is the dungeon.
 * 2. The player gains "spritedir", and the dungeon's keys and doors follow in the same file.
 * 3. A Main line has the area, the position and the facing. Each visited area has a file.
 *
 * It never saves enemies, so an imported area has none. The code here only reshapes: the tables
 * check the types and the ranges. */
#include "godot.h"

#include "maps.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MAIN_FILE "game-data.json"

enum { TEXT_CAPACITY = 4096 };

typedef struct {
    savekit *kit;
    savekit_result *result;
    json_t *quest;    /* Shaped as version 1 of Quest. */
    json_t *entities; /* Those of the file being read. */
    bool has_player, has_dungeon;
} Import;

/* Pairs of the template's key and ours. */
typedef const char *const Keys[][2];

static Keys entity_keys = {{"pos_x", "x"}, {"pos_y", "y"}, {"rotation", "rotation"}, {NULL}};
static Keys main_keys = {{"player_startx", "x"}, {"player_starty", "y"}, {NULL}};
static Keys player_keys = {
    {"pos_x", "x"},
    {"pos_y", "y"},
    {"health", "stats.health"},
    {"MAX_HEALTH", "stats.max_health"},
    {"SPEED", "stats.speed"},
    {"DAMAGE", "stats.damage"},
    {"keys", "stats.keys"},
    {NULL},
};

static bool copy(const json_t *line, Keys keys, json_t *to, savekit_result *result) {
    for (size_t i = 0; keys[i][0]; i++) {
        json_t *value = json_object_get(line, keys[i][0]);
        if (value && !savekit_set(to, keys[i][1], json_incref(value), result)) {
            return false;
        }
    }
    return true;
}

/* Copies "res://areas/Town.tscn" as "town", and "DOWN" as "down". */
static bool copy_name(const json_t *line, const char *from, const char *to, Import *import) {
    const char *text = json_string_value(json_object_get(line, from));
    if (!text) {
        return !json_object_get(line, from) || savekit_fail(import->result, "%s is not text", from);
    }
    const char *slash = strrchr(text, '/');
    char name[64];
    size_t length = 0;
    for (text = slash ? slash + 1 : text; *text && *text != '.' && length < sizeof name; text++) {
        name[length++] = (char)tolower((unsigned char)*text);
    }
    return savekit_set(import->quest, to, json_stringn(name, length), import->result);
}

static bool read_entity(Import *import, const json_t *line, const char *kind) {
    json_t *entity = json_pack("{s:s}", "kind", kind);
    if (json_array_append_new(import->entities, entity) != 0) {
        return savekit_fail(import->result, "out of memory");
    }
    return copy(line, entity_keys, entity, import->result);
}

static bool is_scene(const json_t *line, const char *scene) {
    const char *filename = json_string_value(json_object_get(line, "filename"));
    return filename && strcmp(filename, scene) == 0;
}

static bool read_line(Import *import, const json_t *line) {
    if (is_scene(line, "res://pickups/key.tscn")) {
        return read_entity(import, line, "key");
    }
    if (is_scene(line, "res://tiles/key_door.tscn")) {
        return read_entity(import, line, "door");
    }
    if (is_scene(line, "res://engine/Main.tscn")) {
        return copy(line, main_keys, import->quest, import->result) &&
               copy_name(line, "inital_area_path", "place", import) && /* Their spelling. */
               copy_name(line, "player_start_spritedir", "facing", import);
    }
    if (is_scene(line, "res://player/player.tscn")) {
        import->has_player = true;
        import->has_dungeon = json_object_get(line, "spritedir") != NULL;
        return copy(line, player_keys, import->quest, import->result) &&
               copy_name(line, "spritedir", "facing", import);
    }
    return savekit_fail(import->result, "its filename is not a scene that this game has");
}

/* Closes the file. A failure's message gains the file's name and the line. */
static bool read_file(Import *import, FILE *file, const char *name) {
    if (!file) {
        return savekit_fail(import->result, "cannot open %s: %s", name, strerror(errno));
    }
    json_array_clear(import->entities);
    char text[TEXT_CAPACITY];
    bool good = true;
    int number = 0;
    while (good && fgets(text, sizeof text, file)) {
        number++;
        if (text[strspn(text, " \t\r")] != '\n') {
            json_t *line = savekit_parse(import->kit, text, strlen(text), import->result);
            good = line && read_line(import, line);
            json_decref(line);
        }
    }
    if (!good) {
        savekit_result cause = *import->result;
        savekit_fail(import->result, "%s, record %d: %s", name, number, cause.message);
    } else if (ferror(file)) {
        good = savekit_fail(import->result, "cannot read %s: %s", name, strerror(errno));
    }
    fclose(file);
    return good;
}

static bool put_area(Import *import, Quest *quest, Place place) {
    Area area;
    json_t *tree = json_object();
    bool stored = savekit_set(tree, "entities", json_incref(import->entities), import->result) &&
                  savekit_import(import->kit, tree, 1, SAVEKIT_INTO(Area, &area), import->result) ==
                      SAVEKIT_OK &&
                  savekit_area_put(import->kit, &quest->areas, maps[place].name,
                                   SAVEKIT_FROM(Area, &area), import->result) == SAVEKIT_OK;
    json_decref(tree);
    return stored;
}

/* An area with no file was never visited. One with an empty file was emptied. */
static bool read_areas(Import *import, Quest *quest, const char *prefix, int prefix_length) {
    static const struct {
        const char *name;
        Place place;
    } files[] = {{"town.json", TOWN}, {"Town.json", TOWN}, {"dungeon.json", DUNGEON}};
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        char path[TEXT_CAPACITY];
        snprintf(path, sizeof path, "%.*s%s", prefix_length, prefix, files[i].name);
        FILE *file = fopen(path, "rb");
        if ((file || errno != ENOENT) &&
            !(read_file(import, file, files[i].name) && put_area(import, quest, files[i].place))) {
            return false;
        }
    }
    return true;
}

static bool read_quest(Import *import, Quest *quest, const char *path) {
    size_t length = strlen(path), tail = strlen(MAIN_FILE);
    if (length < tail || length >= TEXT_CAPACITY || strcmp(path + length - tail, MAIN_FILE) != 0) {
        return savekit_fail(import->result, "give the path of a " MAIN_FILE);
    }
    if (!savekit_set(import->quest, "place", json_string("dungeon"), import->result) ||
        !read_file(import, fopen(path, "rb"), MAIN_FILE)) {
        return false;
    }
    if (!import->has_player) {
        return savekit_fail(import->result, MAIN_FILE " has no player");
    }
    return savekit_import(import->kit, import->quest, 1, SAVEKIT_INTO(Quest, quest),
                          import->result) == SAVEKIT_OK &&
           (!import->has_dungeon || put_area(import, quest, DUNGEON)) &&
           read_areas(import, quest, path, (int)(length - tail));
}

bool godot_import(savekit *kit, const char *path, const char *slot, savekit_result *result) {
    Import import = {kit, result, json_object(), json_array(), false, false};
    Quest quest = {0};
    bool saved = read_quest(&import, &quest, path) &&
                 savekit_save(kit, slot, SAVEKIT_FROM(Quest, &quest), result) == SAVEKIT_OK;
    savekit_release(kit, SAVEKIT_INTO(Quest, &quest));
    json_decref(import.quest);
    json_decref(import.entities);
    return saved;
}
