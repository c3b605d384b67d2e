/* The public calls that say what is in the folder. */
#include "slot/backups.h"
#include "slot/order.h"

typedef struct folder_scan {
    const svk_env *env;
    bool every_part; /* Also counts slots that have only backups left. */
    bool out_of_memory;
    svk_arena arena;
    svk_words slots, locks, temporaries;
} folder_scan;

static bool note_word(folder_scan *scan, svk_words *words, const char *text) {
    svk_text word = svk_text_of(text);
    if (svk_words_find(scan->env, words, word) == SVK_NONE) {
        bool added = false;
        word.data = svk_arena_text(scan->env, &scan->arena, word.data, word.length);
        if (!word.data || svk_words_add(scan->env, words, word, &added) == SVK_NONE) {
            scan->out_of_memory = true;
        }
    }
    return !scan->out_of_memory;
}

static bool note_file(const char *name, void *context) {
    folder_scan *scan = context;
    svk_filename slot;
    svk_file_place place;
    if (svk_name_parse_temporary(name, &slot)) {
        return note_word(scan, &scan->temporaries, name);
    }
    if (svk_name_parse_lock(name, &slot)) {
        return note_word(scan, &scan->locks, slot.text);
    }
    if (svk_name_parse_file(name, &slot, &place) &&
        (scan->every_part || place.role <= SVK_ROLE_ALTERNATE)) {
        return note_word(scan, &scan->slots, slot.text);
    }
    return true;
}

static size_t word_total(const svk_words *words) {
    return words->texts.size / sizeof(svk_text);
}

/* A listing can miss a name that another process is replacing, but not that process's lock. The
 * lock is not taken, since it may be some file of the game's own; a few looks outlast a rename. */
static void note_locked_slots(const svk_slots *slots, folder_scan *scan) {
    enum { LOOKS = 3 };
    for (size_t i = 0; i < word_total(&scan->locks); i++) {
        svk_text slot = svk_words_at(&scan->locks, i);
        for (int look = 0;
             look < LOOKS && svk_words_find(scan->env, &scan->slots, slot) == SVK_NONE; look++) {
            svk_survey survey;
            savekit_result ignored;
            (void)svk_survey_find(slots, slot.data, &survey, &ignored);
            if (survey.count) {
                (void)note_word(scan, &scan->slots, slot.data);
            }
        }
    }
}

/* A temporary file whose slot nobody holds was left by a crash. */
static void sweep_temporaries(svk_slots *slots, const svk_words *files) {
    for (size_t i = 0; i < word_total(files); i++) {
        const char *file = svk_words_at(files, i).data;
        svk_filename slot;
        svk_claim claim;
        savekit_result ignored;
        if (svk_name_parse_temporary(file, &slot) &&
            svk_claim_take(&claim, slots, slot.text, SVK_CLAIM_IF_FREE, &ignored)) {
            if (claim.locked || !slots->folder.files.lock) {
                (void)svk_file_remove(&slots->folder, file);
            }
            svk_survey survey;
            bool unused = svk_survey_find(slots, slot.text, &survey, &ignored) && survey.count == 0;
            svk_claim_drop(&claim, unused);
        }
    }
}

/* Appends the slot's save. What goes wrong with one file is that file's status. */
static bool gather_save(savekit *kit, const char *slot, svk_buffer *files, savekit_result *result) {
    svk_found save;
    svk_survey_peek(kit, slot, &save);
    /* With no name, it is a first save that is still being written. */
    if (save.status == SAVEKIT_EMPTY || (save.status == SAVEKIT_BUSY && !*save.name.text)) {
        return true;
    }
    if (save.status == SAVEKIT_NO_MEMORY ||
        !svk_buffer_append(&kit->env, files, &save, sizeof save)) {
        return svk_no_memory(result);
    }
    return true;
}

/* Drops the files that are of another kind than the kit's. The command has no kind, and sees all.
 */
static void drop_other_kinds(const savekit *kit, svk_buffer *files) {
    size_t count = 0;
    for (size_t i = 0; i < svk_found_count(files); i++) {
        const svk_found *file = svk_found_at(files, i);
        if (!kit->slots->version || svk_is_of_kind(&file->header.stamp, kit->model.kind)) {
            memmove(svk_found_at(files, count++), file, sizeof *file);
        }
    }
    files->size = count * sizeof(svk_found);
}

static bool gather_folder(savekit *kit, bool backups, svk_buffer *files, savekit_result *result) {
    folder_scan scan = {.env = &kit->env, .every_part = backups};
    bool done = svk_folder_list(&kit->slots->folder, note_file, &scan, result);
    note_locked_slots(kit->slots, &scan);
    if (done && scan.out_of_memory) {
        done = svk_no_memory(result);
    }
    for (size_t i = 0; done && i < word_total(&scan.slots); i++) {
        const char *slot = svk_words_at(&scan.slots, i).data;
        done = backups ? svk_backups_gather(kit, slot, SVK_VERIFY, files, result)
                       : gather_save(kit, slot, files, result);
    }
    if (done && files->size == 0) {
        done = svk_folder_check_links(&kit->slots->folder, result);
    }
    drop_other_kinds(kit, files);
    if (done && kit->slots->version) {
        sweep_temporaries(kit->slots, &scan.temporaries);
    }
    svk_words_free(scan.env, &scan.slots);
    svk_words_free(scan.env, &scan.locks);
    svk_words_free(scan.env, &scan.temporaries);
    svk_arena_free(scan.env, &scan.arena);
    return done;
}

static savekit_role role_among_backups(svk_role part) {
    if (part == SVK_ROLE_RESCUE) {
        return SAVEKIT_ROLE_RESCUE;
    }
    return part > SVK_ROLE_BACKUP ? SAVEKIT_ROLE_KEPT : SAVEKIT_ROLE_BACKUP;
}

static bool make_entries(const savekit *kit, svk_buffer *files, bool backups, savekit_entries *list,
                         savekit_result *result) {
    size_t count = svk_found_count(files);
    if (count == 0) {
        return true;
    }
    list->entries = svk_allocate_zeroed(&kit->env, count, sizeof *list->entries);
    if (!list->entries) {
        return svk_no_memory(result);
    }
    list->count = count;
    svk_found_sort(files);
    svk_order_note(kit->slots, svk_found_at(files, 0)->order);
    for (size_t i = 0; i < count; i++) {
        const svk_found *file = svk_found_at(files, i);
        savekit_entry *entry = &list->entries[i];
        svk_filename slot;
        svk_file_place place;
        (void)svk_name_parse_file(file->name.text, &slot, &place);
        memcpy(entry->slot, slot.text, strlen(slot.text));
        memcpy(entry->file, file->name.text, strlen(file->name.text));
        entry->role = backups ? role_among_backups(place.role) : SAVEKIT_ROLE_SLOT;
        entry->status = svk_found_status(kit, file);
        entry->format = file->header.format;
        entry->version = file->header.version;
        entry->saved_at = file->header.stamp.saved_at;
        entry->size = file->info.size;
        /* A header that is cut short still counts as plain, and has only some of its numbers. */
        if (!file->header.plain) {
            svk_lineage lineage = svk_lineage_of(&file->header.stamp);
            entry->playthrough = lineage.playthrough;
            entry->length = lineage.length;
        }
    }
    return true;
}

static savekit_status list_files(savekit *kit, const char *slot, bool backups,
                                 savekit_entries *list, savekit_result *result) {
    if (list) {
        *list = (savekit_entries){0};
    }
    svk_call call;
    if (!(slot ? svk_call_begin(&call, kit, slot, result)
               : svk_call_begin_folder(&call, kit, result))) {
        return svk_call_end(&call);
    }
    svk_buffer files = {0};
    if (!list) {
        svk_set_failure(call.result, SAVEKIT_MISUSE, "the list to fill is NULL");
    } else if (slot ? svk_backups_gather(kit, call.slot, SVK_VERIFY, &files, call.result)
                    : gather_folder(kit, backups, &files, call.result)) {
        (void)make_entries(kit, &files, backups, list, call.result);
    }
    svk_buffer_free(&kit->env, &files);
    return svk_call_end(&call);
}

savekit_status savekit_list(savekit *kit, savekit_entries *list, savekit_result *result) {
    return list_files(kit, NULL, false, list, result);
}

savekit_status savekit_list_backups(savekit *kit, const char *slot, savekit_entries *list,
                                    savekit_result *result) {
    return list_files(kit, slot, true, list, result);
}

savekit_status savekit_exists(savekit *kit, const char *slot, savekit_result *result) {
    svk_call call;
    svk_survey survey;
    if (svk_call_begin(&call, kit, slot, result)) {
        (void)svk_survey_open(kit, call.slot, &survey, NULL, call.result);
    }
    return svk_call_end(&call);
}
