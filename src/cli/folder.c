/* savekit list DIR, and savekit restore DIR SLOT [FILE] */
#include "cli/input.h"
#include "kit/kit.h"
#include "slot/names.h"

#include <inttypes.h>

/* For a public call's result, whose message is complete. */
static outcome complain_as_is(const savekit_result *result) {
    (void)fprintf(stderr, "savekit: %s\n", result->message);
    return OUTCOME_TROUBLE;
}

static void print_entry(const savekit_entry *entry) {
    static const char roles[][8] = {"slot", "backup", "kept", "rescue"};
    char version[16] = "-";
    if (entry->version) {
        (void)snprintf(version, sizeof version, "%d", entry->version);
    }
    printf("%-6s  %-8s  %7s  %-23s  %10" PRIu64 "  ", roles[entry->role],
           savekit_status_name(entry->status), version, spell_time(entry->saved_at).text,
           entry->size);
    put_text(svk_text_of(entry->file));
    putchar('\n');
}

/* Prints the slot's files that are still in the list, and marks them by clearing their slot. */
static void print_backups(savekit_entries *backups, const char *slot) {
    char name[SAVEKIT_SLOT_MAX + 1];
    memcpy(name, slot, sizeof name);
    for (size_t i = 0; *name && i < backups->count; i++) {
        if (strcmp(backups->entries[i].slot, name) == 0) {
            print_entry(&backups->entries[i]);
            backups->entries[i].slot[0] = '\0';
        }
    }
}

static bool stop_listing(const char *name, void *context) {
    (void)name;
    (void)context;
    return false;
}

/* To a game a folder that is not there has no slots, but here it is a typing mistake. */
static savekit *open_folder(const char *folder) {
    savekit_result result = {0};
    svk_files files = svk_system_files();
    if (files.list(&files, folder, stop_listing, NULL).kind == SVK_ERROR_MISSING) {
        svk_set_failure(&result, SAVEKIT_EMPTY, "there is no such folder");
        complain(&result, folder);
        return NULL;
    }
    savekit *kit = svk_schemaless_open(folder, &result);
    if (!kit) {
        complain_as_is(&result);
    }
    return kit;
}

outcome run_list(const invocation *call) {
    savekit *kit = open_folder(call->operands[0]);
    if (!kit) {
        return OUTCOME_TROUBLE;
    }
    savekit_result result;
    savekit_entries slots = {0};
    savekit_entries backups = {0};
    bool done = savekit_list(kit, &slots, &result) == SAVEKIT_OK &&
                savekit_list_backups(kit, NULL, &backups, &result) == SAVEKIT_OK;
    if (done && (slots.count || backups.count)) {
        printf("%-6s  %-8s  %7s  %-23s  %10s  %s\n", "role", "status", "version", "saved", "bytes",
               "file");
    }
    for (size_t i = 0; done && i < slots.count; i++) {
        print_entry(&slots.entries[i]);
        print_backups(&backups, slots.entries[i].slot);
    }
    for (size_t i = 0; i < backups.count; i++) {
        print_backups(&backups, backups.entries[i].slot);
    }
    savekit_free(kit, slots.entries);
    savekit_free(kit, backups.entries);
    (void)savekit_close(kit);
    return done ? OUTCOME_FINE : complain_as_is(&result);
}

outcome run_restore(const invocation *call) {
    savekit *kit = open_folder(call->operands[0]);
    if (!kit) {
        return OUTCOME_TROUBLE;
    }
    savekit_result result;
    const char *file = call->count > 2 ? call->operands[2] : NULL;
    savekit_status status = savekit_restore(kit, call->operands[1], file, &result);
    (void)savekit_close(kit);
    svk_filename slot;
    svk_file_place place;
    if (status == SAVEKIT_OK && file && svk_name_parse_file(file, &slot, &place) &&
        place.role == SVK_ROLE_RESCUE) {
        (void)fputs("savekit: the game refused to save that state, and will load it only once it "
                    "accepts it\n",
                    stderr);
    }
    return status == SAVEKIT_OK ? OUTCOME_FINE : complain_as_is(&result);
}
