#include "slot/gameless.h"

#include "slot/slots.h"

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

bool svk_write_path(const char *path, svk_content content, savekit_result *result) {
    char parent[SVK_FOLDER_MAX + 1];
    size_t length = svk_path_parent(path, strlen(path));
    const char *name = path + length + strspn(path + length, SVK_SEPARATORS);
    if (length > SVK_FOLDER_MAX || strlen(name) > 255) {
        return svk_fail(result, SAVEKIT_IO, "the path is too long");
    }
    memcpy(parent, path, length);
    parent[length] = '\0';
    svk_folder folder = {svk_system_files(), parent};

    /* A rename would put a file in the place of a device or a pipe. */
    svk_file_info info;
    svk_error error = svk_file_inspect(&folder, name, &info);
    if (error.kind != SVK_ERROR_MISSING && !svk_file_check(error, "replace", name, result)) {
        return false;
    }
    svk_env env;
    svk_env_init(&env, NULL);
    svk_filename temporary;
    svk_name_temporary(&temporary, "", svk_unique_number(&env));
    return svk_file_put(&folder, name, temporary.text, content, NULL, result) &&
           svk_folder_confirm(&folder, result);
}
