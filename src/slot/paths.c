#include "slot/paths.h"

#include "slot/commit.h"

bool svk_path_open(svk_path_reader *file, const char *path, savekit_result *result) {
    file->folder = (svk_folder){svk_system_files(), ""};
    return svk_reader_open(&file->reader, &file->folder, path, result);
}

void svk_path_close(svk_path_reader *file) {
    svk_reader_close(&file->reader);
}

typedef struct path_write {
    svk_location file;
    svk_content content;
    bool exists;
    svk_file_info info; /* All zeros if there is no such file. */

    /* For a save that goes to a slot's file. */
    const svk_header *source;
    svk_filename slot;
    svk_file_place place;
    bool had_lock; /* The slot's lock file was there already. */
} path_write;

/* It fails for a device or a pipe, which a rename would put a file in place of. */
static bool inspect_target(path_write *job, savekit_result *result) {
    svk_error error = svk_file_inspect(&job->file.folder, job->file.name, &job->info);
    job->exists = !error.kind;
    return error.kind == SVK_ERROR_MISSING ||
           svk_file_check(error, "replace", job->file.name, result);
}

static bool write_plainly(path_write *job, savekit_result *result) {
    svk_location target;
    svk_filename temporary;
    svk_name_temporary(&temporary, "", (uint32_t)svk_random(&(uint64_t){0}));
    job->info.modified = 0;
    return svk_location_find(&target, &job->file.folder, job->file.name, &job->info, result) &&
           svk_file_put(&target.folder, target.name, temporary.text, &job->info, job->content, NULL,
                        result) &&
           svk_folder_confirm(&target.folder, result);
}

static bool write_locked(path_write *job, const svk_slot_lock *lock, savekit_result *result) {
    if (job->had_lock && !inspect_target(job, result)) {
        return false;
    }
    /* Beside a slot's save in the other format, it is that same save, and no newer. */
    if (!job->exists) {
        return write_plainly(job, result);
    }
    /* JSON may have been edited, and is then no longer the save that its header names. */
    svk_header source = *job->source;
    source.intact = source.format == SAVEKIT_BINARY;
    svk_history history = {.slot = lock->slot};
    svk_request request =
        svk_request_copy(lock->slots, &history, SVK_CONVERTING, &source, job->content);
    request.format = job->place.format;
    request.edited = true;
    return svk_commit_locked(lock, &request, result);
}

static bool write_to_slot(path_write *job, savekit_result *result) {
    const char *folder = job->file.folder.path;
    savekit_config config = savekit_config_(NULL, 0, *folder ? folder : ".");
    svk_env env;
    svk_env_init(&env, &config);
    svk_model no_game = {0};
    svk_slots *slots = NULL;
    svk_slot_lock lock = {0};
    bool done = svk_slots_open(&slots, &env, &no_game, &config, result) &&
                svk_lock_slot(&lock, slots, job->slot.text, SVK_LOCK_EXISTING, result) &&
                write_locked(job, &lock, result);
    svk_unlock_slot(&lock, !job->had_lock);
    svk_slots_close(slots);
    return done;
}

bool svk_write_path(const char *path, const svk_header *source, svk_content content,
                    savekit_result *result) {
    path_write job = {.content = content, .source = source};
    if (!svk_location_of_path(&job.file, svk_system_files(), path, result)) {
        return false;
    }
    bool names_slot = source && svk_name_parse_file(job.file.name, &job.slot, &job.place) &&
                      job.place.role == SVK_ROLE_MAIN;
    if (names_slot) {
        svk_filename name;
        svk_file_info lock;
        job.had_lock =
            !svk_file_inspect(&job.file.folder, svk_name_lock(&name, job.slot.text), &lock).kind;
    }
    /* Where a game may be at work, the file is inspected only once the slot is locked. */
    if (!job.had_lock && !inspect_target(&job, result)) {
        return false;
    }
    if (names_slot && (job.exists || job.had_lock)) {
        return write_to_slot(&job, result);
    }
    return write_plainly(&job, result);
}
