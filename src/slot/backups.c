#include "slot/backups.h"

#include "slot/transfer.h"

savekit_status svk_found_status(const savekit *kit, const svk_found *file) {
    savekit_result reach;
    if (file->status == SAVEKIT_OK && kit->slots->version &&
        !svk_steps_reach(&kit->model.steps, file->header.version, &reach)) {
        return reach.status;
    }
    return file->status;
}

typedef struct backup_search {
    savekit *kit;
    const char *slot;
    bool restoring;
    svk_depth depth;
    svk_buffer *files;
    size_t first;        /* Where in `files` this slot's start. */
    svk_found *named;    /* The one file to try, in place of those. */
    svk_backup_use *use; /* For a search that goes on to try them. */
    void *context;
} backup_search;

/* Whether the search can go on after `reading`, which may have left a file unread. */
static bool can_pass_over(const backup_search *search, const savekit_result *reading,
                          savekit_result *result) {
    savekit_status status = reading->status;
    if (svk_is_verdict(status) || status == SAVEKIT_EMPTY ||
        (!search->restoring && status != SAVEKIT_NO_MEMORY)) {
        return true;
    }
    return svk_fail(result, status, "%s", reading->message);
}

/* An svk_look. */
static bool gather_backups(void *context, bool last, savekit_result *result) {
    const backup_search *search = context;
    const svk_slots *slots = search->kit->slots;
    svk_buffer *files = search->files;
    files->size = search->first * sizeof(svk_found);
    if (!svk_survey_extras(slots, search->slot, files, result)) {
        return false;
    }
    /* A save that cannot be read must not hide its backups. */
    svk_survey survey;
    savekit_result reading = {0};
    bool ranked = svk_survey_take(search->kit, search->slot, &survey, &reading);
    if (!can_pass_over(search, &reading, result)) {
        return false;
    }
    size_t skip = ranked || survey.count == 1;
    if (!svk_buffer_append(slots->env, files, survey.copies + skip,
                           (survey.count - skip) * sizeof(svk_found))) {
        return svk_no_memory(result);
    }
    size_t count = search->first;
    for (size_t i = search->first; i < svk_found_count(files); i++) {
        svk_found *file = svk_found_at(files, i);
        if (svk_is_verdict(file->status) && !svk_examine(slots, file, search->depth, &reading) &&
            !can_pass_over(search, &reading, result)) {
            return false;
        }
        if (file->status == SAVEKIT_EMPTY && !last) {
            return svk_fail(result, SAVEKIT_EMPTY, "%s has moved", file->name.text);
        }
        /* A change that failed or was cut short can leave the save itself among them. */
        bool twin = false;
        if (search->restoring && ranked && file->status == SAVEKIT_OK &&
            !svk_has_same_bytes(slots, file, survey.copies[0].name.text, &twin, result)) {
            return false;
        }
        if (file->status != SAVEKIT_EMPTY && !twin) {
            memmove(svk_found_at(files, count++), file, sizeof *file);
        }
    }
    files->size = count * sizeof(svk_found);
    svk_found_sort_slot(files, search->first);
    return true;
}

bool svk_backups_gather(savekit *kit, const char *slot, svk_depth depth, svk_buffer *files,
                        savekit_result *result) {
    backup_search search = {
        .kit = kit, .slot = slot, .depth = depth, .files = files, .first = svk_found_count(files)};
    return svk_look_twice(kit->slots, slot, gather_backups, &search, result);
}

/* An svk_look. */
static bool try_each_backup(void *context, bool last, savekit_result *result) {
    const backup_search *search = context;
    if (!gather_backups(context, last, result)) {
        return false;
    }
    const savekit_result clean = *result;
    for (size_t i = 0; i < svk_found_count(search->files); i++) {
        svk_found *file = svk_found_at(search->files, i);
        if (file->place.role == SVK_ROLE_RESCUE || file->place.role == SVK_ROLE_DAMAGED) {
            continue;
        }
        if (search->use(search->kit, file, search->context, result)) {
            return true;
        }
        if (!svk_is_verdict(result->status)) {
            return false;
        }
        *result = clean;
    }
    return svk_fail(result, SAVEKIT_EMPTY, "there is no good backup");
}

static bool name_own_file(const char *slot, const char *file, svk_found *found,
                          savekit_result *result) {
    svk_filename owner;
    *found = (svk_found){0};
    if (!svk_name_parse_file(file, &owner, &found->place) || strcmp(owner.text, slot) != 0) {
        svk_excerpt excerpt;
        return svk_fail(result, SAVEKIT_MISUSE, "\"%s\" is not one of this slot's files",
                        svk_quote(&excerpt, file, strlen(file)));
    }
    svk_name_file(&found->name, slot, found->place);
    return true;
}

/* An svk_look at one file, which a rotation leaves missing for a moment. */
static bool try_named_backup(void *context, bool last, savekit_result *result) {
    const backup_search *search = context;
    (void)last;
    return search->use(search->kit, search->named, search->context, result);
}

bool svk_backups_try(savekit *kit, const char *slot, const char *file, svk_backup_use *use,
                     void *context, savekit_result *result) {
    svk_found named;
    if (file && !name_own_file(slot, file, &named, result)) {
        return false;
    }
    svk_buffer files = {0};
    backup_search search = {.kit = kit,
                            .slot = slot,
                            .depth = SVK_PEEK,
                            .files = &files,
                            .named = &named,
                            .use = use,
                            .context = context};
    bool used = svk_look_twice(kit->slots, slot, file ? try_named_backup : try_each_backup, &search,
                               result);
    svk_buffer_free(&kit->env, &files);
    return used;
}

/* An svk_backup_use that accepts a file which would load. `state` is a savekit_target, or NULL. */
static bool rehearse_backup(savekit *kit, svk_found *file, void *state, savekit_result *result) {
    svk_reader reader;
    bool loads = svk_reader_open(&reader, &kit->slots->folder, file->name.text, result) &&
                 svk_document_would_load(&kit->model, &reader.source, state, SVK_STRICT, result);
    svk_reader_close(&reader);
    return loads;
}

bool svk_backups_offer(savekit *kit, const char *slot, savekit_target state) {
    savekit_result search = {0};
    return svk_backups_try(kit, slot, NULL, rehearse_backup, &state, &search);
}

/* Accepts a file that verifies and that the game, if there is one, can migrate. */
static bool verify_backup(savekit *kit, svk_found *file, savekit_result *result) {
    const svk_slots *slots = kit->slots;
    svk_reader reader;
    bool good =
        svk_reader_open(&reader, &slots->folder, file->name.text, result) &&
        svk_document_verify(slots->env, slots->version_key, &reader.source, &file->header,
                            result) &&
        (!slots->version || svk_steps_reach(&kit->model.steps, file->header.version, result));
    svk_reader_close(&reader);
    return good;
}

/* An svk_backup_use for a restore. `chosen` is an svk_found. */
static bool choose_if_it_loads(savekit *kit, svk_found *file, void *chosen,
                               savekit_result *result) {
    if (!verify_backup(kit, file, result)) {
        return false;
    }
    savekit_result rehearsal = {0};
    if (kit->slots->version && !rehearse_backup(kit, file, NULL, &rehearsal)) {
        result->status = rehearsal.status;
        memcpy(result->message, rehearsal.message, sizeof result->message);
        memcpy(result->path, rehearsal.path, sizeof result->path);
        return false;
    }
    *(svk_found *)chosen = *file;
    return true;
}

bool svk_backups_choose(savekit *kit, const char *slot, const char *file, svk_found *chosen,
                        savekit_result *result) {
    if (file) {
        svk_found named;
        if (!name_own_file(slot, file, &named, result)) {
            return false;
        }
        /* A save refused the rescue file's state, so it must prove that it loads now. */
        if (named.place.role == SVK_ROLE_RESCUE) {
            return choose_if_it_loads(kit, &named, chosen, result);
        }
        *chosen = named;
        return verify_backup(kit, chosen, result);
    }
    svk_buffer files = {0};
    backup_search search = {.kit = kit,
                            .slot = slot,
                            .restoring = true,
                            .depth = SVK_PEEK,
                            .files = &files,
                            .use = choose_if_it_loads,
                            .context = chosen};
    bool found = try_each_backup(&search, true, result);
    svk_buffer_free(&kit->env, &files);
    return found;
}
