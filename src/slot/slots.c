/* Opening the slots, and asking the platform about them as a whole. */
#include "slot/internal.h"

/* The struct as it was when configs began to give its size. */
#define SMALLEST_STORAGE (offsetof(savekit_storage, user) + sizeof(void *))

static bool copy_storage(savekit_storage *storage, const savekit_config *config,
                         savekit_result *result) {
    if (config->storage_size < SMALLEST_STORAGE) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "config.storage_size must stay as SAVEKIT_CONFIG sets it");
    }
    if (!svk_copy_public(storage, sizeof *storage, config->storage, config->storage_size)) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "config.storage sets a member that this release of savekit lacks");
    }
    if (!storage->measure || !storage->read || !storage->write || !storage->list ||
        !storage->remove) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "config.storage needs measure, read, write, list and remove");
    }
    return true;
}

static bool check_slot_config(const savekit_config *config, savekit_result *result) {
    if (config->backups < SAVEKIT_NO_BACKUPS || config->backups > SVK_BACKUPS_MAX) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "config.backups must be SAVEKIT_NO_BACKUPS or at most %d, not %d",
                        SVK_BACKUPS_MAX, config->backups);
    }
    if (!config->storage && config->folder &&
        (!*config->folder || strlen(config->folder) > SVK_FOLDER_MAX)) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "config.folder must have 1 to %d bytes; \".\" is the current folder",
                        SVK_FOLDER_MAX);
    }
    return true;
}

static svk_error ask_if_ready(const svk_files *files) {
    return files->ready ? files->ready(files) : (svk_error){0};
}

bool svk_slots_open(svk_slots **opened, const svk_env *env, svk_model *model,
                    const savekit_config *config, savekit_result *result) {
    savekit_storage storage = {0};
    if ((config->storage && !copy_storage(&storage, config, result)) ||
        !check_slot_config(config, result)) {
        return false;
    }
    if (!config->storage && !config->folder) {
        return true;
    }
    svk_slots *slots = *opened = svk_allocate(env, sizeof *slots);
    if (!slots) {
        return svk_no_memory(result);
    }
    *slots = (svk_slots){
        .env = env,
        .custom = {env, storage},
        .now = svk_now,
        .version = config->version,
        .backups = config->backups < 0 ? 0 : (unsigned)svk_max((size_t)config->backups, 1),
        .model = model,
        .monitor = svk_monitor_open(env),
    };
    const char *key = config->version_key ? config->version_key : "version";
    const char *path = config->storage ? "" : config->folder;
    slots->folder.files = config->storage ? svk_custom_files(&slots->custom) : svk_system_files();
    slots->folder.path = svk_arena_text(env, &slots->texts, path, strlen(path));
    key = svk_arena_text(env, &slots->texts, key, strlen(key));
    if (!slots->monitor || !slots->folder.path || !key) {
        return svk_no_memory(result);
    }
    slots->version_key = config->type ? key : NULL;
    (void)ask_if_ready(&slots->folder.files); /* Starts the fetch early. */
    return true;
}

void svk_slots_close(svk_slots *slots) {
    if (!slots) {
        return;
    }
    if (slots->monitor) {
        svk_monitor_close(slots->env, slots->monitor);
    }
    svk_arena_free(slots->env, &slots->texts);
    svk_free(slots->env, slots);
}

bool svk_slots_user_folder(const char *game, char *path, size_t capacity, savekit_result *result) {
    svk_error error = svk_user_data_folder(path, capacity);
    size_t length = error.kind ? 0 : strlen(path);
    if (error.kind == SVK_ERROR_FULL || (!error.kind && strlen(game) + 2 > capacity - length)) {
        return svk_fail(result, SAVEKIT_MISUSE, "the path needs more than %lu bytes",
                        (unsigned long)capacity);
    }
    if (!svk_file_check(error, "find", "the user's folder", result)) {
        return false;
    }
    path[length] = '/';
    memcpy(path + length + 1, game, strlen(game) + 1);
    return true;
}

bool svk_slots_ready(const svk_slots *slots, savekit_result *result) {
    svk_error error = ask_if_ready(&slots->folder.files);
    if (error.kind == SVK_ERROR_HELD) {
        return svk_fail(result, SAVEKIT_BUSY, "the saves are still being fetched; try again later");
    }
    return svk_file_check(error, "fetch", slots->folder.path, result);
}

void svk_slots_verify_empty(const svk_slots *slots, savekit_result *result) {
    (void)svk_folder_check_links(&slots->folder, result);
}

bool svk_slots_one_call_at_a_time(const svk_slots *slots) {
    return slots->custom.functions.write != NULL;
}

bool svk_slots_persist_later(const svk_slots *slots) {
    return slots->folder.files.persist != NULL;
}

uint32_t svk_slots_persist(const svk_slots *slots) {
    return slots->folder.files.persist(&slots->folder.files);
}

bool svk_slots_persisted(const svk_slots *slots, uint32_t ticket, savekit_result *result) {
    svk_error error = slots->folder.files.persisted(&slots->folder.files, ticket);
    if (error.kind == SVK_ERROR_HELD) {
        return false;
    }
    (void)svk_file_check(error, "store", "the change", result);
    return true;
}
