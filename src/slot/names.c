#include "slot/names.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <stdio.h>

static const char format_extensions[][6] = {".json", ".sav"};
static const char role_suffixes[SVK_ROLE_COUNT][10] = {
    "",          ".alt", ".rescue", ".loaded",   ".bak", ".damaged",
    ".lastgood", ".old", ".edited", ".replaced", ".full"};

/* Windows takes these for devices, in any case and with any extension. */
static bool names_a_device(const char *name) {
    char stem[8] = "";
    size_t length = strcspn(name, ".");
    while (length && name[length - 1] == ' ') {
        length--;
    }
    if (length >= sizeof stem) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        stem[i] = (char)(name[i] >= 'a' && name[i] <= 'z' ? name[i] - 'a' + 'A' : name[i]);
    }
    static const char devices[][8] = {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"};
    for (size_t i = 0; i < SVK_COUNT(devices); i++) {
        if (strcmp(stem, devices[i]) == 0) {
            return true;
        }
    }
    bool digit = length == 4 && stem[3] >= '1' && stem[3] <= '9';
    bool superscript = length == 5 && stem[3] == '\xC2' && strchr("\xB9\xB2\xB3", stem[4]);
    return (digit || superscript) && (memcmp(stem, "COM", 3) == 0 || memcmp(stem, "LPT", 3) == 0);
}

/* What is wrong with a name, or NULL. */
static const char *name_flaw(const char *name) {
    size_t length = strlen(name);
    if (length == 0) {
        return "cannot be empty";
    }
    if (length > SAVEKIT_SLOT_MAX) {
        return "cannot be longer than 127 bytes";
    }
    for (size_t at = 0, size = 0; at < length; at += size) {
        size = svk_utf8_printable(name + at, length - at);
        if (size == 0) {
            return "must be UTF-8 with no control characters";
        }
    }
    if (strpbrk(name, "<>:\"/\\|?*")) {
        return "cannot contain any of < > : \" / \\ | ? *";
    }
    if (name[0] == '.' || name[length - 1] == '.' || name[length - 1] == ' ') {
        return "cannot start with a dot, or end with a dot or a space";
    }
    return names_a_device(name) ? "cannot be one that Windows keeps for a device" : NULL;
}

bool svk_name_check(const char *name, const char *what, savekit_result *result) {
    const char *flaw = name ? name_flaw(name) : "cannot be NULL";
    if (flaw) {
        return svk_fail(result, SAVEKIT_MISUSE, "a %s's name %s", what, flaw);
    }
    return true;
}

const char *svk_name_file(svk_filename *name, const char *slot, svk_file_place place) {
    char number[12] = "";
    if (place.number != 1) {
        (void)snprintf(number, sizeof number, "%u", place.number);
    }
    (void)snprintf(name->text, sizeof name->text, "%.127s%.5s%.9s%s", slot,
                   format_extensions[place.format], role_suffixes[place.role], number);
    return name->text;
}

const char *svk_name_lock(svk_filename *name, const char *slot) {
    (void)snprintf(name->text, sizeof name->text, "%.127s.lock", slot);
    return name->text;
}

const char *svk_name_temporary(svk_filename *name, const char *slot, uint32_t number) {
    (void)snprintf(name->text, sizeof name->text, "%.127s.savekit%" PRIu32 ".tmp", slot, number);
    return name->text;
}

/* These two take something off the end of the first `*length` bytes. */
static bool strip_suffix(const char *file, size_t *length, const char *suffix) {
    size_t size = strlen(suffix);
    if (size > *length || memcmp(file + *length - size, suffix, size) != 0) {
        return false;
    }
    *length -= size;
    return true;
}

static uint32_t strip_number(const char *file, size_t *length, uint32_t absent) {
    uint32_t number = 0;
    size_t end = *length;
    for (uint32_t scale = 1; *length && file[*length - 1] >= '0' && file[*length - 1] <= '9';
         scale *= 10) {
        number += scale * (uint32_t)(file[--*length] - '0');
    }
    return *length == end ? absent : number;
}

static bool take_slot_name(const char *file, size_t length, svk_filename *slot) {
    if (length > SAVEKIT_SLOT_MAX) {
        return false;
    }
    memcpy(slot->text, file, length);
    slot->text[length] = '\0';
    return !name_flaw(slot->text);
}

bool svk_name_parse_file(const char *file, svk_filename *slot, svk_file_place *place) {
    size_t length = strlen(file);
    place->number = strip_number(file, &length, 1);
    size_t role = SVK_ROLE_COUNT - 1;
    while (role > SVK_ROLE_MAIN && !strip_suffix(file, &length, role_suffixes[role])) {
        role--;
    }
    place->role = (svk_role)role;
    place->format = SAVEKIT_BINARY;
    if (!strip_suffix(file, &length, format_extensions[SAVEKIT_BINARY])) {
        place->format = SAVEKIT_JSON;
        (void)strip_suffix(file, &length, format_extensions[SAVEKIT_JSON]);
    }
    svk_filename again;
    return (place->role >= SVK_ROLE_LOADED || place->number == 1) &&
           take_slot_name(file, length, slot) &&
           strcmp(svk_name_file(&again, slot->text, *place), file) == 0;
}

bool svk_name_is_of_slot(const char *file, const char *slot, svk_file_place *place) {
    svk_filename owner;
    return svk_name_parse_file(file, &owner, place) && strcmp(owner.text, slot) == 0;
}

bool svk_name_parse_lock(const char *file, svk_filename *slot) {
    size_t length = strlen(file);
    return strip_suffix(file, &length, ".lock") && take_slot_name(file, length, slot);
}

bool svk_name_parse_temporary(const char *file, svk_filename *slot) {
    size_t length = strlen(file);
    if (!strip_suffix(file, &length, ".tmp")) {
        return false;
    }
    uint32_t number = strip_number(file, &length, 0);
    svk_filename again;
    return strip_suffix(file, &length, ".savekit") && take_slot_name(file, length, slot) &&
           strcmp(svk_name_temporary(&again, slot->text, number), file) == 0;
}
