/* Slots in SDL3's Storage API, and so in Steam Cloud or a console's save data. This header stands
 * alone: savekit.h does not include it, and only the game links SDL3.
 *
 *     savekit_sdl3 adapter;
 *     SDL_Storage *sdl = SDL_OpenUserStorage("Studio", "Game", 0);
 *     savekit_sdl3_open(&adapter, sdl, &config);
 *
 * Saves alternate between two copies. They are as durable as SDL's back end makes them. */
#ifndef SAVEKIT_SDL3_H
#define SAVEKIT_SDL3_H

#include <SDL3/SDL.h>
#include <savekit.h>

/* It must stay where it is from its opening to its closing. The members are private. */
typedef struct savekit_sdl3 {
    savekit_storage storage_;
    SDL_Storage *sdl_;
    char *name_, *bytes_; /* The file that was read last, since SDL reads only whole files. */
    Uint64 size_;
    SDL_PropertiesID names_; /* The files at the last listing, or 0. */
    SDL_Thread *thread_;
    void (*job_)(void *argument);
    void *argument_;
} savekit_sdl3;

static inline void savekit_sdl3_drop_file_(savekit_sdl3 *adapter) {
    SDL_free(adapter->name_);
    SDL_free(adapter->bytes_);
    adapter->name_ = adapter->bytes_ = NULL;
}

static inline void savekit_sdl3_drop_all_(savekit_sdl3 *adapter) {
    savekit_sdl3_drop_file_(adapter);
    SDL_DestroyProperties(adapter->names_);
    adapter->names_ = 0;
}

static inline savekit_status savekit_sdl3_ready_(const savekit_sdl3 *adapter) {
    if (!adapter->sdl_) {
        return SAVEKIT_IO;
    }
    return SDL_StorageReady(adapter->sdl_) ? SAVEKIT_OK : SAVEKIT_BUSY;
}

typedef struct savekit_sdl3_visit_ {
    savekit_name_visitor *visit;
    void *context;
} savekit_sdl3_visit_;

static inline SDL_EnumerationResult SDLCALL savekit_sdl3_pass_(void *user, const char *folder,
                                                               const char *name) {
    const savekit_sdl3_visit_ *visit = (const savekit_sdl3_visit_ *)user;
    (void)folder;
    return visit->visit(name, visit->context) ? SDL_ENUM_CONTINUE : SDL_ENUM_SUCCESS;
}

/* Whether the call that has just failed is one that the back end lacks. */
static inline bool savekit_sdl3_unsupported_(void) {
    char error[128];
    SDL_strlcpy(error, SDL_GetError(), sizeof error);
    SDL_Unsupported();
    bool unsupported = SDL_strcmp(error, SDL_GetError()) == 0;
    SDL_SetError("%s", error);
    return unsupported;
}

/* Whether the call that has just failed went to Steam. SDL names its back end nowhere else. */
static inline bool savekit_sdl3_failed_in_steam_(void) {
    return SDL_strstr(SDL_GetError(), "SteamRemoteStorage") != NULL;
}

static inline savekit_status savekit_sdl3_list_(savekit_name_visitor *visit, void *context,
                                                void *user) {
    savekit_sdl3 *adapter = (savekit_sdl3 *)user;
    savekit_sdl3_visit_ both = {visit, context};
    savekit_status status = savekit_sdl3_ready_(adapter);
    if (status == SAVEKIT_OK &&
        !SDL_EnumerateStorageDirectory(adapter->sdl_, "", savekit_sdl3_pass_, &both)) {
        return savekit_sdl3_unsupported_() ? SAVEKIT_MISUSE : SAVEKIT_IO;
    }
    return status;
}

static inline SDL_EnumerationResult SDLCALL savekit_sdl3_note_(void *user, const char *folder,
                                                               const char *name) {
    (void)folder;
    return SDL_SetBooleanProperty(((savekit_sdl3 *)user)->names_, name, true) ? SDL_ENUM_CONTINUE
                                                                              : SDL_ENUM_FAILURE;
}

/* OK if a listing has the name, EMPTY if it lacks it, MISUSE if the back end has no listings, and
 * IO if the listing failed. */
static inline savekit_status savekit_sdl3_listed_(savekit_sdl3 *adapter, const char *name) {
    if (!adapter->names_ || SDL_HasProperty(adapter->names_, name)) {
        savekit_sdl3_drop_all_(adapter);
        adapter->names_ = SDL_CreateProperties();
        if (!adapter->names_ ||
            !SDL_EnumerateStorageDirectory(adapter->sdl_, "", savekit_sdl3_note_, adapter)) {
            savekit_status status = savekit_sdl3_unsupported_() ? SAVEKIT_MISUSE : SAVEKIT_IO;
            savekit_sdl3_drop_all_(adapter);
            return status;
        }
    }
    return SDL_HasProperty(adapter->names_, name) ? SAVEKIT_OK : SAVEKIT_EMPTY;
}

/* SDL fails alike to measure a file that is missing and one that it cannot reach. */
static inline bool savekit_sdl3_is_missing_(savekit_sdl3 *adapter, const char *name) {
    if (savekit_sdl3_listed_(adapter, name) != SAVEKIT_EMPTY) {
        return false;
    }
    /* Steam lists every name in lower case. */
    char lower[256];
    SDL_strlcpy(lower, name, sizeof lower);
    savekit_status listed = savekit_sdl3_listed_(adapter, SDL_strlwr(lower));
    if (listed != SAVEKIT_OK) {
        return listed == SAVEKIT_EMPTY;
    }
    /* That is another file only if the storage tells the two names apart. */
    Uint64 length = 0;
    return SDL_GetStorageFileSize(adapter->sdl_, lower, &length) &&
           !SDL_GetStorageFileSize(adapter->sdl_, name, &length);
}

static inline savekit_status savekit_sdl3_measure_(const char *name, uint64_t *size, void *user) {
    savekit_sdl3 *adapter = (savekit_sdl3 *)user;
    savekit_status status = savekit_sdl3_ready_(adapter);
    if (status != SAVEKIT_OK) {
        return status;
    }
    savekit_sdl3_drop_file_(adapter);
    Uint64 length = 0;
    if (!SDL_GetStorageFileSize(adapter->sdl_, name, &length)) {
        return savekit_sdl3_is_missing_(adapter, name) ? SAVEKIT_EMPTY : SAVEKIT_IO;
    }
    *size = length;
    if (length) {
        return SAVEKIT_OK;
    }
    /* SDL 3.2's back end for Steam cannot list, and gives a missing file a size of zero. */
    savekit_sdl3_drop_all_(adapter);
    status = savekit_sdl3_listed_(adapter, name);
    if (status == SAVEKIT_MISUSE ||
        (status == SAVEKIT_EMPTY && savekit_sdl3_is_missing_(adapter, name))) {
        return SAVEKIT_EMPTY;
    }
    return status == SAVEKIT_IO ? SAVEKIT_IO : SAVEKIT_OK;
}

static inline savekit_status savekit_sdl3_fetch_(savekit_sdl3 *adapter, const char *name) {
    uint64_t size = 0;
    savekit_status status = savekit_sdl3_measure_(name, &size, adapter);
    if (status != SAVEKIT_OK) {
        return status;
    }
    adapter->size_ = size;
    adapter->name_ = SDL_strdup(name);
    adapter->bytes_ = size == (size_t)size ? (char *)SDL_malloc((size_t)size) : NULL;
    if (!adapter->name_ || !adapter->bytes_) {
        status = SAVEKIT_NO_MEMORY;
    } else if (!SDL_ReadStorageFile(adapter->sdl_, name, adapter->bytes_, size)) {
        status = SAVEKIT_IO;
    }
    if (status != SAVEKIT_OK) {
        savekit_sdl3_drop_file_(adapter);
    }
    return status;
}

static inline savekit_status savekit_sdl3_read_(const char *name, uint64_t offset, void *data,
                                                size_t size, void *user) {
    savekit_sdl3 *adapter = (savekit_sdl3 *)user;
    if (!adapter->name_ || SDL_strcmp(adapter->name_, name) != 0) {
        savekit_status status = savekit_sdl3_fetch_(adapter, name);
        if (status != SAVEKIT_OK) {
            return status;
        }
    }
    if (offset > adapter->size_ || size > adapter->size_ - offset) {
        return SAVEKIT_IO;
    }
    SDL_memcpy(data, adapter->bytes_ + offset, size);
    return SAVEKIT_OK;
}

/* OK if the file has exactly these bytes. */
static inline savekit_status savekit_sdl3_compare_(savekit_sdl3 *adapter, const char *name,
                                                   const void *data, size_t size) {
    Uint64 length = 0;
    if (!SDL_GetStorageFileSize(adapter->sdl_, name, &length) || length != size) {
        return SAVEKIT_IO;
    }
    if (size == 0) {
        return SAVEKIT_OK;
    }
    savekit_status status = savekit_sdl3_fetch_(adapter, name);
    if (status == SAVEKIT_OK &&
        (adapter->size_ != size || SDL_memcmp(adapter->bytes_, data, size) != 0)) {
        status = SAVEKIT_IO;
    }
    savekit_sdl3_drop_file_(adapter);
    return status;
}

static inline savekit_status savekit_sdl3_write_(const char *name, const void *data, size_t size,
                                                 void *user) {
    const size_t steam_file_max = (size_t)100 << 20;
    savekit_sdl3 *adapter = (savekit_sdl3 *)user;
    savekit_status status = savekit_sdl3_ready_(adapter);
    if (status != SAVEKIT_OK) {
        return status;
    }
    savekit_sdl3_drop_all_(adapter);
    if (SDL_WriteStorageFile(adapter->sdl_, name, data, size)) {
        /* SDL's file back end can report success on a full disk, so the size is checked too. */
        Uint64 length = 0;
        if (SDL_GetStorageFileSize(adapter->sdl_, name, &length)) {
            return length == size ? SAVEKIT_OK : SAVEKIT_NO_SPACE;
        }
    } else if (savekit_sdl3_failed_in_steam_()) {
        if (size > steam_file_max) {
            return SAVEKIT_TOO_BIG;
        }
        /* SDL 3.2 takes Steam's "true" for a count of one byte, and so reports a good write as
         * failed. Other back ends are believed: a read from their cache would prove nothing. */
        status = savekit_sdl3_compare_(adapter, name, data, size);
        if (status == SAVEKIT_OK || status == SAVEKIT_NO_MEMORY) {
            return status;
        }
    }
    return SDL_GetStorageSpaceRemaining(adapter->sdl_) < size ? SAVEKIT_NO_SPACE : SAVEKIT_IO;
}

static inline savekit_status savekit_sdl3_remove_(const char *name, void *user) {
    savekit_sdl3 *adapter = (savekit_sdl3 *)user;
    uint64_t size = 0;
    savekit_status status = savekit_sdl3_measure_(name, &size, user);
    if (status != SAVEKIT_OK || SDL_RemoveStoragePath(adapter->sdl_, name)) {
        return status;
    }
    /* The back ends that cannot list cannot remove, but there an empty file counts as missing. */
    return savekit_sdl3_listed_(adapter, name) == SAVEKIT_MISUSE
               ? savekit_sdl3_write_(name, "", 0, user)
               : SAVEKIT_IO;
}

static inline int SDLCALL savekit_sdl3_work_(void *user) {
    const savekit_sdl3 *adapter = (const savekit_sdl3 *)user;
    adapter->job_(adapter->argument_);
    return 0;
}

/* SDL frees its error text only for threads of its own. A kit submits a job only when the one
 * before is done, so the wait is short. */
static inline void savekit_sdl3_submit_(void (*job)(void *argument), void *argument, void *user) {
    savekit_sdl3 *adapter = (savekit_sdl3 *)user;
    SDL_WaitThread(adapter->thread_, NULL);
    adapter->job_ = job;
    adapter->argument_ = argument;
    adapter->thread_ = SDL_CreateThread(savekit_sdl3_work_, "savekit", adapter);
    if (!adapter->thread_) {
        job(argument);
    }
}

/* Sets the config's storage for one kit and, unless it has one, an executor that uses SDL's
 * threads. The game still owns `sdl`. While that is not ready, the kit's calls give BUSY; if it is
 * NULL, they give IO. */
static inline void savekit_sdl3_open(savekit_sdl3 *adapter, SDL_Storage *sdl,
                                     savekit_config *config) {
    SDL_zerop(adapter);
    adapter->sdl_ = sdl;
    adapter->storage_.measure = savekit_sdl3_measure_;
    adapter->storage_.read = savekit_sdl3_read_;
    adapter->storage_.write = savekit_sdl3_write_;
    adapter->storage_.list = savekit_sdl3_list_;
    adapter->storage_.remove = savekit_sdl3_remove_;
    adapter->storage_.user = adapter;
    config->storage = &adapter->storage_;
    if (!config->executor.submit) {
        config->executor.submit = savekit_sdl3_submit_;
        config->executor.user = adapter;
    }
}

/* After savekit_close, and before SDL_CloseStorage. */
static inline void savekit_sdl3_close(savekit_sdl3 *adapter) {
    SDL_WaitThread(adapter->thread_, NULL);
    adapter->thread_ = NULL;
    savekit_sdl3_drop_all_(adapter);
}

#endif
