/* The file is little-endian: u32 0x41445643, u16 major, u16 minor, i32 count, then for each object
 * its tag, description, details and location's tag. Each is a u32 length and then the bytes. */
#include "import.h"

#include "save.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAGIC = 0x41445643, MAJOR = 1, TEXT_CAPACITY = 4096 };

static bool read_number(FILE *file, int size, uint32_t *number) {
    *number = 0;
    for (int i = 0; i < size; i++) {
        int byte = getc(file);
        if (byte == EOF) {
            return false;
        }
        *number |= (uint32_t)byte << 8 * i;
    }
    return true;
}

static bool read_text(FILE *file, char text[TEXT_CAPACITY]) {
    uint32_t length;
    if (!read_number(file, 4, &length) || length >= TEXT_CAPACITY) {
        return false;
    }
    text[length] = '\0';
    return fread(text, 1, length, file) == length && strlen(text) == length;
}

/* The descriptions are left behind, since the game has its own. */
static json_t *read_object(FILE *file) {
    char tag[TEXT_CAPACITY], prose[TEXT_CAPACITY], location[TEXT_CAPACITY];
    if (!read_text(file, tag) || !read_text(file, prose) || !read_text(file, prose) ||
        !read_text(file, location)) {
        return NULL;
    }
    return json_pack("{s:s, s:s?}", "tag", tag, "location", location[0] ? location : NULL);
}

static bool read_objects(FILE *file, json_t *list, savekit_result *result) {
    uint32_t magic, major, minor, count;
    if (!read_number(file, 4, &magic) || !read_number(file, 2, &major) ||
        !read_number(file, 2, &minor) || !read_number(file, 4, &count) || magic != MAGIC) {
        return savekit_fail(result, "that is not a save of this game");
    }
    if (major != MAJOR) {
        return savekit_fail(result, "the old save has the unknown format %u", (unsigned)major);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (json_array_append_new(list, read_object(file)) != 0) {
            return savekit_fail(result, "the old save is damaged at object %u", (unsigned)i + 1);
        }
    }
    return getc(file) == EOF || savekit_fail(result, "the old save goes on past its last object");
}

bool adventure_import(savekit *kit, const char *path, savekit_result *result) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return savekit_fail(result, "cannot open the old save: %s", strerror(errno));
    }
    /* The tree is shaped as version 1 was, so later versions' steps will apply to it too. */
    json_t *tree = json_object();
    bool imported = savekit_set(tree, "objects", json_array(), result) &&
                    read_objects(file, json_object_get(tree, "objects"), result) &&
                    savekit_import(kit, tree, 1, SAVEKIT_INTO(World, &world), result) == SAVEKIT_OK;
    json_decref(tree);
    fclose(file);
    return imported;
}
