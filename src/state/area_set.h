/* What a savekit_areas holds: whole encoded saves, by name. A save carries them along without
 * decoding them. One in JSON is always one strict JSON object, since it is copied as it stands. */
#ifndef SVK_AREA_SET_H
#define SVK_AREA_SET_H

#include "state/pass.h"

typedef struct svk_area {
    char *name, *type;
    savekit_format format;
    char *bytes;
    size_t size;
    bool needs_json; /* Binary for speed, in a snapshot that is to be written as JSON. */
    bool rescued;    /* It came from a rescue file, and may hold values that a save refuses. */
    bool from_file;  /* This kit did not write it, so a newer game may have... */
    bool too_new;    /* ...and a load has found so. */
} svk_area;

typedef struct savekit_area_set {
    svk_buffer areas;        /* svk_area */
    svk_index index;         /* By name. */
    svk_env env;             /* The kit's, since a look-up is given no kit. */
    const char *bound;       /* The name of the area that the player is in, or NULL... */
    savekit_source live;     /* ...its struct... */
    struct svk_model *model; /* ...and its type. */
    uint32_t origin;         /* The branch that its load from a slot began, or 0. */
    bool incomplete;         /* An area has left something out, and that slot has been told. */
} svk_area_set;

/* An area's entry, its place in the index, and the blocks of its name, its type and its bytes. */
enum { SVK_AREA_COST = sizeof(svk_area) + 2 * sizeof(svk_bucket) + (size_t)3 * SVK_BLOCK_OVERHEAD };

/* The set in the savekit_areas at `at`, or NULL if it has none. */
SVK_INLINE svk_area_set *svk_areas_at(const void *at) {
    return (svk_area_set *)(void *)svk_load_pointer(at);
}

SVK_INLINE size_t svk_area_count(const svk_area_set *set) {
    return set ? set->areas.size / sizeof(svk_area) : 0;
}

SVK_INLINE svk_area *svk_area_at(const svk_area_set *set, size_t index) {
    return (svk_area *)(void *)set->areas.data + index;
}

/* The key that its bytes have in JSON. */
SVK_INLINE const char *svk_area_key(const svk_area *area) {
    return area->format == SAVEKIT_JSON ? "json" : "binary";
}

/* `set` may be NULL. */
svk_area *svk_area_find(const svk_area_set *set, const char *name);

/* Adds an area with no type and no bytes, making the set if need be. Earlier areas may move. NULL
 * without memory. */
svk_area *svk_area_add(const svk_env *env, void *at, svk_text name);

void svk_area_remove(svk_area_set *set, svk_area *area);
bool svk_area_rename(svk_area_set *set, svk_area *area, const char *name);
void svk_areas_free(const svk_env *env, void *at);

/* For a codec: adds an area from a save, refusing a repeated name. */
svk_area *svk_put_area(svk_pass *pass, char *at, svk_text name);
bool svk_put_area_type(svk_pass *pass, svk_area *area, svk_text type);
/* Room for its bytes, or NULL. */
char *svk_put_area_bytes(svk_pass *pass, svk_area *area, savekit_format format, uint64_t size);

/* The same, with a copy of this text. */
bool svk_put_area_json(svk_pass *pass, svk_area *area, svk_text text);

/* Checks that a JSON area is one object. With `tidy`, it also rewrites what only a lenient reader
 * takes, such as a trailing comma. */
bool svk_check_area_json(svk_pass *pass, svk_area *area, bool tidy);

/* For a codec: charges for an area that is being saved. */
bool svk_charge_area(svk_pass *pass, const svk_area *area);

#endif
