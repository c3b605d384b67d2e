/* Areas: named, encoded, separately versioned records inside the root struct, for the parts of a
 * world that the player is not in. A save copies them undecoded and commits them with the rest. */
#ifndef SAVEKIT_AREAS_H
#define SAVEKIT_AREAS_H

#include "config.h"

SAVEKIT_BEGIN_C_

/* A member of the root struct, described by SAVEKIT_AREAS. All zeros is the empty set. It is
 * owned like a list: savekit_release and SAVEKIT_REPLACE free it, but never the struct that is
 * bound to it. */
typedef struct savekit_areas {
    struct savekit_area_set *set_;
} savekit_areas;

/* Adds a type of area. `name` is stored in saves and must never change. Of the config, the type,
 * version, validate, user, version_key and new_game count; the rest comes from `kit`.
 *
 * Returns the kit on which to register this type's migrations and check its schema, or NULL. It
 * closes with `kit`. Every other call, savekit_import and savekit_init too, takes `kit` itself. */
SAVEKIT_API savekit *savekit_add_area_type(savekit *kit, const char *name,
                                           const savekit_config *config, savekit_result *result);

/* Makes `name` the area that the player is in. It stores the area that they were in, loads the
 * new one into `area`, and binds that struct to the set: from now on every save includes it as it
 * stands, so it must stay where it is. To reuse one struct from area to area, zero it at first and
 * pass SAVEKIT_REPLACE each time.
 *
 * For an area never visited the status is EMPTY, and `area` has its defaults and is bound: fill
 * it. After any other failure the player is still in the old area, and `area` is untouched.
 * A set that was just loaded has nothing bound, so enter again after a load. */
SAVEKIT_API savekit_status savekit_area_enter(savekit *kit, savekit_areas *areas, const char *name,
                                              savekit_target area, savekit_result *result);

/* Stores the bound area, if there is one, and unbinds it. On failure it stays bound. */
SAVEKIT_API savekit_status savekit_area_leave(savekit *kit, savekit_areas *areas,
                                              savekit_result *result);

/* Checks and stores an area, replacing any of that name. The bound area cannot be replaced. Nor
 * can one that a newer game wrote: that is TOO_NEW, unless it is removed first. */
SAVEKIT_API savekit_status savekit_area_put(savekit *kit, savekit_areas *areas, const char *name,
                                            savekit_source area, savekit_result *result);

/* Loads a copy of an area, migrating it if it is old. EMPTY if there is none. The stored bytes
 * are kept whatever happens. */
SAVEKIT_API savekit_status savekit_area_get(savekit *kit, const savekit_areas *areas,
                                            const char *name, savekit_target area,
                                            savekit_result *result);

SAVEKIT_API bool savekit_area_exists(const savekit_areas *areas, const char *name);

/* Forgets an area, unbinding it if it is bound. EMPTY if there is none. */
SAVEKIT_API savekit_status savekit_area_remove(savekit *kit, savekit_areas *areas, const char *name,
                                               savekit_result *result);

/* EMPTY if there is no `from`; MISUSE if `to` is taken. */
SAVEKIT_API savekit_status savekit_area_rename(savekit *kit, savekit_areas *areas, const char *from,
                                               const char *to, savekit_result *result);

/* The areas, in the order of their first storing. A name lasts until the set changes, and is NULL
 * past the end. */
SAVEKIT_API size_t savekit_area_count(const savekit_areas *areas);
SAVEKIT_API const char *savekit_area_name(const savekit_areas *areas, size_t index);

SAVEKIT_END_C_

#endif
