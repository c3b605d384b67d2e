/* A description: all that decides which saves a kit loads, as a JSON tree that does not depend on
 * the layout of the game's structs. It is the "x-savekit" keyword of an exported schema, and
 * docs/schema-check.md lists its keys. A "model" is the part for one root or area type. */
#ifndef SVK_CONTRACT_DESCRIPTION_H
#define SVK_CONTRACT_DESCRIPTION_H

#include "base/real.h"
#include "base/result.h"
#include "kit/kit.h"

#define SVK_DESCRIPTION_KEY "x-savekit"
#define SVK_DESCRIPTION_FORMAT 1

/* Fails for a kit that has game-owned tables and does not know their rows. */
bool svk_can_describe(const savekit *kit, savekit_result *result);

/* ---- Making one. These give NULL without memory. ---- */

json_t *svk_describe(savekit *kit);

/* The JSON Schema of the saves that a description stands for, with the description in it. */
json_t *svk_json_schema(json_t *description);

/* ---- Files. Failures are bare reasons. ---- */

bool svk_schema_write(savekit *kit, svk_sink *sink, savekit_result *result);

/* The checked description in an exported schema, or NULL. */
json_t *svk_description_read(const svk_env *env, const svk_source *source, savekit_result *result);

/* The laid-out plan of a model, which must outlive it. On failure too, it must be freed. */
bool svk_description_plan(const svk_env *env, const json_t *model, svk_plan *plan,
                          savekit_result *result);

/* The same if `shapes` is NULL. Otherwise the plan also knows former keys and names, dropped keys
 * and the capacities of text, and `shapes` gets a `const json_t *` for each node: its shape or, for
 * a record, its type. */
bool svk_description_import(const svk_env *env, const json_t *model, svk_plan *plan,
                            svk_buffer *shapes, savekit_result *result);

/* ---- Building trees. A NULL argument only sets `*failed`, so one check at the end will do. Each
 * takes over `value`, and returns it if it was stored. ---- */

json_t *svk_json_put(bool *failed, json_t *object, const char *key, json_t *value);
json_t *svk_json_push(bool *failed, json_t *array, json_t *value);

/* ---- Looking into trees. NULL stands for an absent value throughout. ---- */

/* "" unless there is text under the key. */
const char *svk_json_text(const json_t *object, const char *key);
/* 0 unless there is an integer under the key. */
json_int_t svk_json_integer(const json_t *object, const char *key);
bool svk_json_flag(const json_t *object, const char *key);
/* The position of an equal value in the array, or SVK_NONE. */
size_t svk_json_position(const json_t *array, const json_t *value);

bool svk_shape_is(const json_t *shape, const char *kind);
/* The struct, tuple, enum or wrapper that a shape names. */
json_t *svk_shape_type(const json_t *model, const json_t *shape);
/* The field of a struct or tuple that has this mark, such as "id". */
json_t *svk_marked_field(const json_t *type, const char *mark);

/* What a number may be. Whole numbers are in `least` and `most`, which hold any 64-bit value. */
typedef struct svk_bound {
    bool negative;
    uint64_t magnitude;
} svk_bound;

typedef struct svk_bounds {
    svk_bound least, most;
    double low, high;
} svk_bounds;

svk_bounds svk_shape_bounds(const json_t *shape);
/* A one in each of an integer's bits. */
uint64_t svk_shape_mask(const json_t *shape);

/* Numbers, as a save spells them. */
svk_bound svk_json_whole_value(const json_t *value);
double svk_json_real_value(const json_t *value);

#endif
