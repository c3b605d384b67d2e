#include "steam.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FILES_MAX = 64, NAME_ROOM = 260, WRITE_MAX = 100 << 20 };

typedef struct cloud_file {
    char name[NAME_ROOM];
    char *bytes;
    int32_t size;
} cloud_file;

typedef struct cloud {
    steam_conditions conditions;
    cloud_file files[FILES_MAX];
    int32_t count;
    bool in_batch;
} cloud;

static cloud the_cloud;

steam_conditions *steam_reset(void) {
    for (int32_t i = 0; i < the_cloud.count; i++) {
        free(the_cloud.files[i].bytes);
    }
    the_cloud = (cloud){.conditions.quota = 1 << 30};
    return &the_cloud.conditions;
}

static void lower_case(char lower[NAME_ROOM], const char *name) {
    memset(lower, 0, NAME_ROOM);
    for (size_t i = 0; name[i] && i < NAME_ROOM - 1; i++) {
        lower[i] = (char)tolower((unsigned char)name[i]);
    }
}

static cloud_file *find_file(cloud *all, const char *name) {
    char lower[NAME_ROOM];
    lower_case(lower, name);
    for (int32_t i = 0; i < all->count; i++) {
        if (strcmp(all->files[i].name, lower) == 0) {
            return &all->files[i];
        }
    }
    return NULL;
}

static uint64_t room_left(const cloud *all) {
    uint64_t used = 0;
    for (int32_t i = 0; i < all->count; i++) {
        used += (uint64_t)all->files[i].size;
    }
    return used < all->conditions.quota ? all->conditions.quota - used : 0;
}

void *SteamAPI_SteamRemoteStorage_v016(void) {
    return the_cloud.conditions.unreachable ? NULL : &the_cloud;
}

bool SteamAPI_ISteamRemoteStorage_IsCloudEnabledForAccount(void *storage) {
    const cloud *all = storage;
    return !all->conditions.cloud_off;
}

bool SteamAPI_ISteamRemoteStorage_IsCloudEnabledForApp(void *storage) {
    return storage != NULL;
}

bool SteamAPI_ISteamRemoteStorage_BeginFileWriteBatch(void *storage) {
    cloud *all = storage;
    bool begun = !all->in_batch;
    all->in_batch = true;
    return begun;
}

bool SteamAPI_ISteamRemoteStorage_EndFileWriteBatch(void *storage) {
    cloud *all = storage;
    bool ended = all->in_batch;
    all->in_batch = false;
    return ended;
}

bool SteamAPI_ISteamRemoteStorage_FileExists(void *storage, const char *name) {
    return find_file(storage, name) != NULL;
}

int32_t SteamAPI_ISteamRemoteStorage_GetFileSize(void *storage, const char *name) {
    const cloud_file *file = find_file(storage, name);
    return file ? file->size : 0;
}

int64_t SteamAPI_ISteamRemoteStorage_GetFileTimestamp(void *storage, const char *name) {
    return find_file(storage, name) ? 1700000000 : 0;
}

int32_t SteamAPI_ISteamRemoteStorage_FileRead(void *storage, const char *name, void *data,
                                              int32_t size) {
    const cloud_file *file = find_file(storage, name);
    if (!file) {
        return 0;
    }
    int32_t count = size < file->size ? size : file->size;
    memcpy(data, file->bytes, (size_t)count);
    return count;
}

bool SteamAPI_ISteamRemoteStorage_FileWrite(void *storage, const char *name, const void *data,
                                            int32_t size) {
    cloud *all = storage;
    cloud_file *file = find_file(all, name);
    if (all->conditions.refuses_writes || !data || size < 0 || size > WRITE_MAX ||
        (uint64_t)size > room_left(all) + (file ? (uint64_t)file->size : 0) ||
        (!file && all->count == FILES_MAX)) {
        return false;
    }
    char *bytes = malloc((size_t)size + 1);
    if (!bytes) {
        return false;
    }
    if (file) {
        free(file->bytes);
    } else {
        file = &all->files[all->count++];
        lower_case(file->name, name);
    }
    file->bytes = memcpy(bytes, data, (size_t)size);
    file->size = size;
    return true;
}

bool SteamAPI_ISteamRemoteStorage_FileDelete(void *storage, const char *name) {
    cloud *all = storage;
    cloud_file *file = find_file(all, name);
    if (!file) {
        return false;
    }
    free(file->bytes);
    *file = all->files[--all->count];
    return true;
}

bool SteamAPI_ISteamRemoteStorage_GetQuota(void *storage, uint64_t *total, uint64_t *available) {
    const cloud *all = storage;
    *total = all->conditions.quota;
    *available = room_left(all);
    return true;
}

int32_t SteamAPI_ISteamRemoteStorage_GetFileCount(void *storage) {
    const cloud *all = storage;
    return all->count;
}

const char *SteamAPI_ISteamRemoteStorage_GetFileNameAndSize(void *storage, int index,
                                                            int32_t *size) {
    const cloud *all = storage;
    if (size) {
        *size = all->files[index].size;
    }
    return all->files[index].name;
}
