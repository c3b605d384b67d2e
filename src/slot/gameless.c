#include "slot/gameless.h"

#include "slot/commit.h"

savekit *svk_gameless_open(const char *folder, savekit_result *result) {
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
        svk_gameless_close(kit);
    }
    (void)svk_result_end(result, NULL);
    return NULL;
}

void svk_gameless_close(savekit *kit) {
    if (kit) {
        svk_env env = kit->env;
        (void)svk_slots_close(kit);
        svk_free(&env, kit);
    }
}

bool svk_path_open(svk_path_reader *file, const char *path, savekit_result *result) {
    file->folder = (svk_folder){svk_system_files(), ""};
    return svk_reader_open(&file->reader, &file->folder, path, result);
}

void svk_path_close(svk_path_reader *file) {
    svk_reader_close(&file->reader);
}

static bool commit_to_slot(const svk_location *file, const char *slot, savekit_format format,
                           bool had_lock, const svk_header *source, svk_content content,
                           savekit_result *result) {
    savekit *kit = svk_gameless_open(*file->folder.path ? file->folder.path : ".", result);
    if (!kit) {
        return false;
    }
    /* Nothing says that the content is still the save that it was made from. */
    svk_header edited = *source;
    edited.format = format;
    edited.intact = false;
    svk_request request;
    svk_claim claim = {0};
    bool done =
        svk_request_duplicate(&request, kit->slots, slot, SVK_CONVERTING, &edited, result) &&
        svk_claim_take(&claim, kit->slots, slot, SVK_CLAIM_EXISTING, result);
    if (done) {
        request.content = content;
        done = svk_commit_claimed(&claim, &request, result);
    }
    svk_claim_drop(&claim, !had_lock);
    svk_gameless_close(kit);
    return done;
}

bool svk_write_path(const char *path, const svk_header *source, svk_content content,
                    savekit_result *result) {
    svk_location file;
    if (!svk_location_of_path(&file, svk_system_files(), path, result)) {
        return false;
    }
    /* A rename would put a file in the place of a device or a pipe. */
    svk_file_info like = {0};
    svk_error error = svk_file_inspect(&file.folder, file.name, &like);
    if (error.kind != SVK_ERROR_MISSING && !svk_file_check(error, "replace", file.name, result)) {
        return false;
    }
    svk_filename slot;
    svk_filename other;
    svk_file_place place;
    if (source && svk_name_parse_file(file.name, &slot, &place) && place.part == SVK_PART_MAIN) {
        svk_file_info lock;
        bool had_lock =
            !svk_file_inspect(&file.folder, svk_name_lock(&other, slot.text), &lock).kind;
        /* A name that is free is a slot's only if a game has used it. */
        if (!error.kind || had_lock) {
            return commit_to_slot(&file, slot.text, place.format, had_lock, source, content,
                                  result);
        }
    }
    svk_location target;
    like.modified = 0;
    return svk_location_find(&target, &file.folder, file.name, &like, result) &&
           svk_file_put(&target.folder, target.name,
                        svk_name_temporary(&other, "", svk_unique_number()), &like, content, NULL,
                        result) &&
           svk_folder_confirm(&target.folder, result);
}
