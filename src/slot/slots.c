#include "slot/slots.h"

#include "base/checksum.h"
#include "kit/queue.h"

#include <stdio.h>

static bool check_slot_config(const savekit_config *config, savekit_result *result) {
    const savekit_storage *storage = config->storage;
    if (storage && !(storage->measure && storage->read && storage->write && storage->list &&
                     storage->remove)) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "config.storage needs measure, read, write, list and remove");
    }
    if (config->backups < SAVEKIT_NO_BACKUPS || config->backups > SVK_BACKUPS_MAX) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "config.backups must be SAVEKIT_NO_BACKUPS or at most %d, not %d",
                        SVK_BACKUPS_MAX, config->backups);
    }
    if (!storage && config->folder &&
        (!*config->folder || strlen(config->folder) > SVK_FOLDER_MAX)) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "config.folder must have 1 to %d bytes; \".\" is the current folder",
                        SVK_FOLDER_MAX);
    }
    return true;
}

static svk_error folder_readiness(const svk_folder *folder) {
    const svk_files *files = &folder->files;
    return files->ready ? files->ready(files, folder->path) : (svk_error){0};
}

bool svk_slots_open(savekit *kit, const savekit_config *config, savekit_result *result) {
    if (!check_slot_config(config, result)) {
        return false;
    }
    const svk_env *env = &kit->env;
    svk_slots *slots = svk_allocate_zeroed(env, 1, sizeof *slots);
    if (!slots) {
        return svk_no_memory(result);
    }
    kit->slots = slots;
    slots->env = slots->memos.env = env;
    svk_playthroughs_open(&slots->playthroughs, env);
    slots->now = svk_now;
    slots->version = config->version;
    slots->backups = config->backups < 0 ? 0 : (unsigned)svk_max((size_t)config->backups, 1);
    if (config->type) {
        const char *key = config->version_key ? config->version_key : "version";
        slots->version_key = svk_arena_text(env, &slots->arena, key, strlen(key));
        if (!slots->version_key) {
            return svk_no_memory(result);
        }
    }
    if (config->storage) {
        slots->storage = *config->storage;
        slots->folder = (svk_folder){svk_storage_files(slots), ""};
    } else if (config->folder) {
        slots->folder.files = svk_system_files();
        slots->folder.path =
            svk_arena_text(env, &slots->arena, config->folder, strlen(config->folder));
        if (!slots->folder.path) {
            return svk_no_memory(result);
        }
        (void)folder_readiness(&slots->folder);
    }
    slots->monitor = svk_monitor_open(env);
    return (slots->monitor && svk_queue_open(slots, config->executor)) || svk_no_memory(result);
}

savekit_status svk_slots_close(savekit *kit) {
    svk_slots *slots = kit->slots;
    if (!slots) {
        return SAVEKIT_OK;
    }
    const svk_env *env = slots->env;
    savekit_status status = slots->queue ? svk_queue_close(slots) : SAVEKIT_OK;
    if (slots->monitor) {
        svk_monitor_close(env, slots->monitor);
    }
    svk_memos_close(&slots->memos);
    svk_playthroughs_close(&slots->playthroughs);
    svk_arena_free(env, &slots->arena);
    svk_free(env, slots);
    kit->slots = NULL;
    return status;
}

const char *svk_name_copy(svk_filename *name, const char *text) {
    if (!text) {
        return NULL;
    }
    (void)snprintf(name->text, sizeof name->text, "%.*s", SAVEKIT_SLOT_MAX + 1, text);
    return name->text;
}

static bool reach_slots(svk_call *call, savekit *kit, const char *slot, savekit_result *result) {
    call->slot = svk_name_copy(&call->name, slot);
    call->result = svk_result_begin(result, &call->spare);
    call->slots = kit ? kit->slots : NULL;
    if (!call->slots) {
        return svk_fail(call->result, SAVEKIT_MISUSE,
                        kit ? "an area type has no slots; pass the kit that it was added to"
                            : "the kit is NULL");
    }
    const svk_folder *folder = &call->slots->folder;
    if (!folder->path) {
        return svk_fail(call->result, SAVEKIT_MISUSE,
                        "this kit has no slots; set config.folder or config.storage");
    }
    svk_error error = folder_readiness(folder);
    if (error.kind == SVK_ERROR_HELD) {
        return svk_fail(call->result, SAVEKIT_BUSY,
                        "the saves are still being fetched; try again later");
    }
    return svk_file_check(error, "fetch", folder->path, call->result);
}

bool svk_call_enter(svk_call *call, savekit *kit, const char *slot, savekit_result *result) {
    bool reached = reach_slots(call, kit, slot, result);
    if (call->slot && strlen(call->slot) <= SAVEKIT_SLOT_MAX) {
        memcpy(call->result->slot, call->slot, strlen(call->slot) + 1);
    }
    if (!reached || !svk_name_check(call->slot, "slot", call->result)) {
        return false;
    }
    svk_memo_doubt_order(&call->slots->memos, call->slot);
    return true;
}

bool svk_call_begin(svk_call *call, savekit *kit, const char *slot, savekit_result *result) {
    if (!svk_call_enter(call, kit, slot, result)) {
        return false;
    }
    svk_queue_finish(call->slots, call->slot);
    return true;
}

bool svk_call_begin_folder(svk_call *call, savekit *kit, savekit_result *result) {
    if (!reach_slots(call, kit, NULL, result)) {
        return false;
    }
    svk_queue_finish(call->slots, NULL);
    return true;
}

savekit_status svk_call_end(svk_call *call) {
    if (call->result->status == SAVEKIT_EMPTY) {
        (void)svk_folder_check_links(&call->slots->folder, call->result);
    }
    return svk_result_end(call->result, call->slot);
}

savekit_status svk_call_end_change(svk_call *call) {
    savekit_result *result = call->result;
    if ((result->status == SAVEKIT_OK || result->rescued) && call->slots->folder.files.persist) {
        svk_queue_persist(call->slots, result);
    }
    return svk_call_end(call);
}

uint32_t svk_unique_number(void) {
    svk_moment moment = svk_this_moment();
    return (uint32_t)XXH3_64bits_withSeed(&moment, sizeof moment, (uintptr_t)&moment);
}

static void set_rooted(svk_slots *slots, bool rooted) {
    svk_monitor_enter(slots->monitor);
    slots->rooted = rooted;
    svk_monitor_leave(slots->monitor);
}

static bool make_slots_folder(svk_slots *slots, savekit_result *result) {
    set_rooted(slots, false);
    return svk_folder_make(&slots->folder, result);
}

bool svk_claim_take(svk_claim *claim, svk_slots *slots, const char *slot, svk_claim_mode mode,
                    savekit_result *result) {
    *claim = (svk_claim){.slots = slots, .slot = slot, .temporary = 1};
    const svk_folder *folder = &slots->folder;
    if (!folder->files.lock) {
        return mode != SVK_CLAIM_CREATE || make_slots_folder(slots, result);
    }
    svk_filename name;
    svk_name_lock(&name, slot);
    svk_error error = svk_file_lock(folder, name.text, mode != SVK_CLAIM_IF_FREE, &claim->lock);
    if (error.kind == SVK_ERROR_MISSING) {
        if (mode != SVK_CLAIM_CREATE) {
            return svk_fail(result, SAVEKIT_EMPTY, "there is no such save");
        }
        if (!make_slots_folder(slots, result)) {
            return false;
        }
        error = svk_file_lock(folder, name.text, true, &claim->lock);
    }
    claim->locked = !error.kind;
    if (error.kind == SVK_ERROR_UNSUPPORTED) {
        claim->temporary = svk_unique_number();
        return true;
    }
    if (error.kind == SVK_ERROR_HELD) {
        return svk_fail(result, SAVEKIT_BUSY,
                        "another program is changing this slot; try again later");
    }
    return svk_file_check(error, "write in", folder->path, result);
}

void svk_claim_drop(svk_claim *claim, bool discard) {
    if (claim->locked) {
        svk_filename name;
        svk_file_unlock(&claim->slots->folder, svk_name_lock(&name, claim->slot), claim->lock,
                        discard);
        claim->locked = false;
    }
}

bool svk_look_twice(svk_slots *slots, const char *slot, svk_look *look, void *context,
                    savekit_result *result) {
    bool alone = !slots->folder.files.lock;
    if (look(context, alone, result)) {
        return true;
    }
    if (alone || result->status != SAVEKIT_EMPTY) {
        return false;
    }
    /* With no lock file there is no other process at work, and a reader leaves none behind. */
    svk_filename lock;
    svk_file_info info;
    svk_claim claim = {0};
    if (svk_file_inspect(&slots->folder, svk_name_lock(&lock, slot), &info).kind !=
            SVK_ERROR_MISSING &&
        !svk_claim_take(&claim, slots, slot, SVK_CLAIM_EXISTING, result) &&
        result->status == SAVEKIT_BUSY) {
        return false;
    }
    svk_forgive(result);
    bool found = look(context, true, result);
    svk_claim_drop(&claim, false);
    return found;
}

bool svk_slots_root(svk_slots *slots, savekit_result *result) {
    svk_monitor_enter(slots->monitor);
    bool rooted = slots->rooted;
    svk_monitor_leave(slots->monitor);
    if (!rooted && !svk_folder_sync(&slots->folder, 1, result)) {
        return false;
    }
    set_rooted(slots, true);
    return true;
}

bool svk_folder_confirm(const svk_folder *folder, savekit_result *result) {
    return svk_folder_sync(folder, 0, result) ||
           svk_fail(result, SAVEKIT_UNCONFIRMED, "done, but a power cut may still undo it: %s",
                    result->message);
}

savekit_status savekit_user_folder(const char *game, char *path, size_t capacity,
                                   savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (!path || capacity == 0) {
        svk_set_failure(result, SAVEKIT_MISUSE, "there is no room for the path");
        return svk_result_end(result, NULL);
    }
    if (svk_name_check(game, "game", result)) {
        svk_error error = svk_user_data_folder(path, capacity);
        size_t length = error.kind ? 0 : strlen(path);
        if (error.kind == SVK_ERROR_FULL || (!error.kind && strlen(game) + 2 > capacity - length)) {
            svk_set_failure(result, SAVEKIT_MISUSE, "the path needs more than %lu bytes",
                            (unsigned long)capacity);
        } else if (svk_file_check(error, "find", "the user's folder", result)) {
            path[length] = '/';
            memcpy(path + length + 1, game, strlen(game) + 1);
            return SAVEKIT_OK;
        }
    }
    path[0] = '\0';
    return svk_result_end(result, NULL);
}
