/* A stand-in for Steam's library, with its cloud in memory. It is built under the real one's name,
 * so SDL's own back end for Steam finds it. It follows the reference of ISteamRemoteStorage. */
#ifndef SLOT_STEAM_H
#define SLOT_STEAM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct steam_conditions {
    bool cloud_off;   /* The player has turned the cloud off. */
    bool unreachable; /* There is no interface to be had, as after the client has gone. */
    bool refuses_writes;
    uint64_t quota; /* In bytes. */
} steam_conditions;

/* Empties the cloud. The test may change the conditions, which start out fair. */
steam_conditions *steam_reset(void);

/* Steam's own names. Each `storage` is what the first function gave. */
void *SteamAPI_SteamRemoteStorage_v016(void);
bool SteamAPI_ISteamRemoteStorage_IsCloudEnabledForAccount(void *storage);
bool SteamAPI_ISteamRemoteStorage_IsCloudEnabledForApp(void *storage);
bool SteamAPI_ISteamRemoteStorage_BeginFileWriteBatch(void *storage);
bool SteamAPI_ISteamRemoteStorage_EndFileWriteBatch(void *storage);
bool SteamAPI_ISteamRemoteStorage_FileExists(void *storage, const char *name);
int32_t SteamAPI_ISteamRemoteStorage_GetFileSize(void *storage, const char *name);
int64_t SteamAPI_ISteamRemoteStorage_GetFileTimestamp(void *storage, const char *name);
int32_t SteamAPI_ISteamRemoteStorage_FileRead(void *storage, const char *name, void *data,
                                              int32_t size);
bool SteamAPI_ISteamRemoteStorage_FileWrite(void *storage, const char *name, const void *data,
                                            int32_t size);
bool SteamAPI_ISteamRemoteStorage_FileDelete(void *storage, const char *name);
bool SteamAPI_ISteamRemoteStorage_GetQuota(void *storage, uint64_t *total, uint64_t *available);
int32_t SteamAPI_ISteamRemoteStorage_GetFileCount(void *storage);
const char *SteamAPI_ISteamRemoteStorage_GetFileNameAndSize(void *storage, int index,
                                                            int32_t *size);

#endif
