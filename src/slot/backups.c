#include "slot/backups.h"

#include "slot/transfer.h"

typedef struct backup_query {
    svk_slots *slots;
    const char *slot;
    svk_depth depth;
    bool restoring;
} backup_query;

/* Fails if `reading` left a file unread, and the query cannot do without it. */
static bool check_reading(const backup_query *query, const savekit_result *reading,
                          savekit_result *result) {
    savekit_status status = reading->status;
    if (svk_is_verdict(status) || status == SAVEKIT_EMPTY ||
        (!query->restoring && status != SAVEKIT_NO_MEMORY)) {
        return true;
    }
    return svk_fail(result, status, "%s", reading->message);
}

/* One look of svk_gather_backups. A file that has gone is EMPTY, unless this look is the last. */
static bool gather_once(const backup_query *query, bool last, svk_buffer *files,
                        savekit_result *result) {
    const svk_slots *slots = query->slots;
    size_t first = svk_file_count(files);
    if (!svk_find_side_files(slots, query->slot, files, result)) {
        return false;
    }
    /* The candidates that are outranked are backups too. A save that cannot be read hides none. */
    svk_candidates found;
    savekit_result reading = {0};
    bool ranked = svk_find_save(slots, query->slot, &found, &reading);
    if (!check_reading(query, &reading, result)) {
        return false;
    }
    size_t skip = ranked || found.count == 1;
    if (!svk_buffer_append(slots->env, files, found.files + skip,
                           (found.count - skip) * sizeof(svk_slot_file))) {
        return svk_no_memory(result);
    }
    size_t count = first;
    for (size_t i = first; i < svk_file_count(files); i++) {
        svk_slot_file *file = svk_file_at(files, i);
        if (svk_is_verdict(file->status) && !svk_examine(slots, file, query->depth, &reading) &&
            !check_reading(query, &reading, result)) {
            return false;
        }
        if (file->status == SAVEKIT_EMPTY && !last) {
            return svk_fail(result, SAVEKIT_EMPTY, "%s has moved", file->name.text);
        }
        /* A change that failed or was cut short can leave the save itself among them. */
        bool is_save = false;
        if (query->restoring && ranked && file->status == SAVEKIT_OK &&
            !svk_has_same_bytes(slots, file, found.files[0].name.text, &is_save, result)) {
            return false;
        }
        if (file->status != SAVEKIT_EMPTY && !is_save) {
            memmove(svk_file_at(files, count++), file, sizeof *file);
        }
    }
    files->size = count * sizeof(svk_slot_file);
    svk_sort_slot_files(files, first);
    return true;
}

bool svk_gather_backups(svk_slots *slots, const char *slot, svk_depth depth, svk_buffer *files,
                        savekit_result *result) {
    backup_query query = {slots, slot, depth, false};
    svk_search search = svk_search_begin(slots, slot);
    size_t before = files->size;
    bool found = false;
    do {
        files->size = before;
        found = gather_once(&query, search.last, files, result);
    } while (svk_search_again(&search, found, result));
    return found;
}

bool svk_try_file(svk_slots *slots, svk_slot_file *file, svk_attempt attempt,
                  savekit_result *result) {
    svk_reader reader;
    bool done = svk_reader_open(&reader, &slots->folder, file->name.text, result) &&
                attempt.run(slots, file, &reader.source, attempt.context, result);
    svk_reader_close(&reader);
    return done;
}

static bool try_in_turn(svk_slots *slots, const svk_buffer *files, svk_attempt attempt,
                        savekit_result *result) {
    const savekit_result clean = *result;
    for (size_t i = 0; i < svk_file_count(files); i++) {
        svk_slot_file *file = svk_file_at(files, i);
        if (file->place.role == SVK_ROLE_RESCUE || file->place.role == SVK_ROLE_DAMAGED) {
            continue;
        }
        if (svk_try_file(slots, file, attempt, result)) {
            return true;
        }
        if (!svk_is_verdict(result->status)) {
            return false;
        }
        *result = clean;
    }
    return svk_fail(result, SAVEKIT_EMPTY, "there is no good backup");
}

static bool try_each_backup(const backup_query *query, bool last, svk_attempt attempt,
                            savekit_result *result) {
    svk_buffer files = {0};
    bool done = gather_once(query, last, &files, result) &&
                try_in_turn(query->slots, &files, attempt, result);
    svk_buffer_free(query->slots->env, &files);
    return done;
}

static bool name_own_file(const char *slot, const char *name, svk_slot_file *file,
                          savekit_result *result) {
    *file = (svk_slot_file){0};
    if (!svk_name_is_of_slot(name, slot, &file->place)) {
        svk_excerpt excerpt;
        return svk_fail(result, SAVEKIT_MISUSE, "\"%s\" is not one of this slot's files",
                        svk_quote(&excerpt, name, strlen(name)));
    }
    svk_name_file(&file->name, slot, file->place);
    return true;
}

bool svk_try_backups(svk_slots *slots, const char *slot, const char *name, svk_attempt attempt,
                     savekit_result *result) {
    svk_slot_file named;
    if (name && !name_own_file(slot, name, &named, result)) {
        return false;
    }
    /* Even a named file is missing for a moment during a rotation. */
    backup_query query = {slots, slot, SVK_PEEK, false};
    svk_search search = svk_search_begin(slots, slot);
    bool done = false;
    do {
        done = name ? svk_try_file(slots, &named, attempt, result)
                    : try_each_backup(&query, search.last, attempt, result);
    } while (svk_search_again(&search, done, result));
    return done;
}

/* An svk_attempt that accepts a file which verifies and which the game, if any, can migrate. */
static bool choose_if_it_verifies(svk_slots *slots, svk_slot_file *file, const svk_source *source,
                                  void *chosen, savekit_result *result) {
    if (!svk_document_verify(slots->env, slots->version_key, source, &file->header, result) ||
        (slots->version && !svk_steps_reach(&slots->model->steps, file->header.version, result))) {
        return false;
    }
    *(svk_slot_file *)chosen = *file;
    return true;
}

/* The same, and the game must be able to load it. */
static bool choose_if_it_loads(svk_slots *slots, svk_slot_file *file, const svk_source *source,
                               void *chosen, savekit_result *result) {
    if (!choose_if_it_verifies(slots, file, source, chosen, result)) {
        return false;
    }
    savekit_result trial = {0};
    if (slots->version &&
        !svk_document_would_load(slots->model, source, NULL, SVK_STRICT, &trial)) {
        result->status = trial.status;
        memcpy(result->message, trial.message, sizeof result->message);
        memcpy(result->path, trial.path, sizeof result->path);
        return false;
    }
    return true;
}

bool svk_choose_backup(svk_slots *slots, const char *slot, const char *name, svk_slot_file *chosen,
                       savekit_result *result) {
    svk_attempt attempt = {choose_if_it_loads, chosen};
    if (!name) {
        backup_query query = {slots, slot, SVK_PEEK, true};
        return try_each_backup(&query, true, attempt, result);
    }
    svk_slot_file named;
    if (!name_own_file(slot, name, &named, result)) {
        return false;
    }
    /* A save refused the rescue file's state, so only that one must prove that it loads now. */
    if (named.place.role != SVK_ROLE_RESCUE) {
        attempt.run = choose_if_it_verifies;
    }
    return svk_try_file(slots, &named, attempt, result);
}
