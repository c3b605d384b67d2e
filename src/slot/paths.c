#include "slot/paths.h"

#include "slot/commit.h"

savekit *svk_schemaless_open(const char *folder, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    savekit_config config = savekit_config_(NULL, 0, folder);
    svk_env env;
    svk_env_init(&env, &config);
    savekit *kit = svk_allocate_zeroed(&env, 1, sizeof *kit);
    if (!kit) {
        (void)svk_no_memory(result);
    } else {
        kit->env = env;
        if (svk_slots_open(kit, &config, result)) {
            return kit;
        }
        (void)savekit_close(kit);
    }
    (void)svk_result_end(result, NULL);
    return NULL;
}

bool svk_path_open(svk_path_reader *file, const char *path, savekit_result *result) {
    file->folder = (svk_folder){svk_system_files(), ""};
    return svk_reader_open(&file->reader, &file->folder, path, result);
}

void svk_path_close(svk_path_reader *file) {
    svk_reader_close(&file->reader);
}

typedef struct path_write {
    svk_location file;
    const svk_header *source;
    svk_content content;
} path_write;

static bool write_plainly(const path_write *job, svk_file_info like, savekit_result *result) {
    svk_location target;
    svk_filename temporary;
    like.modified = 0;
    return svk_location_find(&target, &job->file.folder, job->file.name, &like, result) &&
           svk_file_put(&target.folder, target.name,
                        svk_name_temporary(&temporary, "", svk_unique_number()), &like,
                        job->content, NULL, result) &&
           svk_folder_confirm(&target.folder, result);
}

/* `*like` is all zeros if there is no such file. It fails for a device or a pipe, which a rename
 * would put a file in place of. */
static bool inspect_target(const path_write *job, svk_file_info *like, bool *exists,
                           savekit_result *result) {
    *like = (svk_file_info){0};
    svk_error error = svk_file_inspect(&job->file.folder, job->file.name, like);
    *exists = !error.kind;
    return error.kind == SVK_ERROR_MISSING ||
           svk_file_check(error, "replace", job->file.name, result);
}

static bool write_claimed(const path_write *job, const svk_claim *claim, savekit_format format,
                          savekit_result *result) {
    svk_file_info like;
    bool exists = false;
    if (!inspect_target(job, &like, &exists, result)) {
        return false;
    }
    /* Beside a slot's save in the other format, it is that same save, and no newer. */
    if (!exists) {
        return write_plainly(job, like, result);
    }
    /* JSON may have been edited, and is then no longer the save that its header names. */
    svk_header source = *job->source;
    source.intact = source.format == SAVEKIT_BINARY;
    svk_request request;
    if (!svk_request_duplicate(&request, claim->slots, claim->slot, SVK_CONVERTING, &source,
                               result)) {
        return false;
    }
    request.format = format;
    request.content = job->content;
    request.edited = true;
    return svk_commit_claimed(claim, &request, result);
}

static bool write_to_slot(const path_write *job, const char *slot, savekit_format format,
                          bool had_lock, savekit_result *result) {
    const char *folder = job->file.folder.path;
    savekit *kit = svk_schemaless_open(*folder ? folder : ".", result);
    if (!kit) {
        return false;
    }
    svk_claim claim;
    bool done = svk_claim_take(&claim, kit->slots, slot, SVK_CLAIM_EXISTING, result) &&
                write_claimed(job, &claim, format, result);
    svk_claim_drop(&claim, !had_lock);
    (void)savekit_close(kit);
    return done;
}

bool svk_write_path(const char *path, const svk_header *source, svk_content content,
                    savekit_result *result) {
    path_write job = {.source = source, .content = content};
    svk_file_info like;
    bool exists = false;
    if (!svk_location_of_path(&job.file, svk_system_files(), path, result) ||
        !inspect_target(&job, &like, &exists, result)) {
        return false;
    }
    svk_filename slot;
    svk_file_place place;
    if (source && svk_name_parse_file(job.file.name, &slot, &place) &&
        place.role == SVK_ROLE_MAIN) {
        svk_filename name;
        svk_file_info lock;
        bool had_lock =
            !svk_file_inspect(&job.file.folder, svk_name_lock(&name, slot.text), &lock).kind;
        if (exists || had_lock) {
            return write_to_slot(&job, slot.text, place.format, had_lock, result);
        }
    }
    return write_plainly(&job, like, result);
}
