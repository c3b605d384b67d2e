#include "slot/backups.h"

#include "slot/keep.h"

#include <stdlib.h>

savekit_status svk_found_status(const savekit *kit, const svk_found *file) {
    savekit_result reach;
    if (file->status == SAVEKIT_OK && kit->slots->version &&
        !svk_steps_reach(&kit->model.steps, file->header.version, &reach)) {
        return reach.status;
    }
    return file->status;
}

/* Whether the search can go on after `reading`, which may have left a file unread. */
static bool can_pass_over(const savekit_result *reading, bool restoring, savekit_result *result) {
    savekit_status status = reading->status;
    return svk_is_verdict(status) || status == SAVEKIT_EMPTY ||
           (!restoring && status != SAVEKIT_NO_MEMORY) ||
           svk_fail(result, status, "%s", reading->message);
}

static bool gather_backups(savekit *kit, const char *slot, svk_depth depth, bool restoring,
                           svk_buffer *files, savekit_result *result) {
    const svk_slots *slots = kit->slots;
    size_t first = svk_found_count(files);
    if (!svk_survey_extras(slots, slot, files, result)) {
        return false;
    }
    /* A save that cannot be read must not hide its backups. */
    svk_survey survey;
    savekit_result reading = {0};
    bool ranked = svk_survey_take(kit, slot, &survey, &reading);
    if (!can_pass_over(&reading, restoring, result)) {
        return false;
    }
    size_t skip = ranked || survey.count == 1;
    if (!svk_buffer_append(slots->env, files, survey.copies + skip,
                           (survey.count - skip) * sizeof(svk_found))) {
        return svk_no_memory(result);
    }
    size_t count = first;
    for (size_t i = first; i < svk_found_count(files); i++) {
        svk_found *file = svk_found_at(files, i);
        if (svk_is_verdict(file->status) && !svk_examine(slots, file, depth, &reading) &&
            !can_pass_over(&reading, restoring, result)) {
            return false;
        }
        /* A change that failed or was cut short can leave the save itself among them. */
        bool twin = false;
        if (restoring && ranked && file->status == SAVEKIT_OK &&
            !svk_has_same_bytes(slots, file, survey.copies[0].name.text, &twin, result)) {
            return false;
        }
        if (file->status != SAVEKIT_EMPTY && !twin) {
            memmove(svk_found_at(files, count++), file, sizeof *file);
        }
    }
    files->size = count * sizeof(svk_found);
    qsort(svk_found_at(files, first), count - first, sizeof(svk_found), svk_found_compare);
    return true;
}

bool svk_backups_gather(savekit *kit, const char *slot, svk_depth depth, svk_buffer *files,
                        savekit_result *result) {
    return gather_backups(kit, slot, depth, false, files, result);
}

static bool try_named_file(savekit *kit, const char *slot, const char *file, svk_backup_use *use,
                           void *context, savekit_result *result) {
    svk_found found = {0};
    svk_filename owner;
    if (!svk_name_parse_file(file, &owner, &found.place) || strcmp(owner.text, slot) != 0) {
        svk_excerpt excerpt;
        return svk_fail(result, SAVEKIT_MISUSE, "\"%s\" is not one of this slot's files",
                        svk_quote(&excerpt, file, strlen(file)));
    }
    svk_name_file(&found.name, slot, found.place);
    return use(kit, &found, context, result);
}

static bool try_backups(savekit *kit, const char *slot, const char *file, bool restoring,
                        svk_backup_use *use, void *context, savekit_result *result) {
    if (file) {
        return try_named_file(kit, slot, file, use, context, result);
    }
    svk_buffer files = {0};
    if (!gather_backups(kit, slot, SVK_PEEK, restoring, &files, result)) {
        svk_buffer_free(&kit->env, &files);
        return false;
    }
    const savekit_result clean = *result;
    bool used = false;
    bool stopped = false;
    for (size_t i = 0; !used && !stopped && i < svk_found_count(&files); i++) {
        svk_found *found = svk_found_at(&files, i);
        if (found->place.part != SVK_PART_RESCUE && found->place.part != SVK_PART_DAMAGED) {
            *result = clean;
            used = use(kit, found, context, result);
            stopped = !svk_is_verdict(result->status);
        }
    }
    svk_buffer_free(&kit->env, &files);
    if (used || stopped) {
        return used;
    }
    *result = clean;
    return svk_fail(result, SAVEKIT_EMPTY, "there is no good backup");
}

bool svk_backups_try(savekit *kit, const char *slot, const char *file, svk_backup_use *use,
                     void *context, savekit_result *result) {
    return try_backups(kit, slot, file, false, use, context, result);
}

bool svk_backups_choose(savekit *kit, const char *slot, const char *file, svk_found *chosen,
                        savekit_result *result) {
    return try_backups(kit, slot, file, true, svk_backup_verify, chosen, result);
}

bool svk_backup_verify(savekit *kit, svk_found *file, void *context, savekit_result *result) {
    const svk_slots *slots = kit->slots;
    svk_reader reader;
    bool good =
        svk_reader_open(&reader, &slots->folder, file->name.text, result) &&
        svk_document_verify(slots->env, slots->version_key, &reader.source, &file->header,
                            result) &&
        (!slots->version || svk_steps_reach(&kit->model.steps, file->header.version, result));
    svk_reader_close(&reader);
    if (good && context) {
        *(svk_found *)context = *file;
    }
    return good;
}
