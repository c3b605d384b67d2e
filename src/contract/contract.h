/* A contract: all that decides which saves a kit loads, and nothing of the layout of the game's
 * structs. An exported schema has it as JSON, under the keyword "x-savekit", whose keys
 * docs/schema-check.md lists. Only export.c and import.c know those keys: all else works on the
 * models that an import gives.
 *
 * The library's own readers take such a model, and accept and refuse what the game's load would. It
 * lacks only the game's code: a proxy is its stand-in, a step fails if run, and there is no
 * validator. Failures are left as bare reasons. */
#ifndef SVK_CONTRACT_H
#define SVK_CONTRACT_H

#include "base/result.h"
#include "kit/kit.h"

#define SVK_CONTRACT_KEY "x-savekit"

/* A contract has the first format unless a release that knows only that would misread it. */
enum { SVK_FIRST_FORMAT = 1, SVK_SECOND_FORMAT = 2, SVK_CONTRACT_FORMAT = 2 };

/* All zeros is closed. */
typedef struct svk_contract {
    svk_model model;       /* The save's. Its `next_area` leads through `area_types`. */
    svk_model *area_types; /* One block. */
    json_t *json;          /* The models' texts lie in it. */
} svk_contract;

/* ---- Opening one. On failure too, it must be closed. `env` must outlive it. ---- */

/* From an exported schema. */
bool svk_contract_read(svk_contract *contract, const svk_env *env, const svk_source *source,
                       savekit_result *result);
/* From a kit, by way of the JSON, so that it is just as a file would give it. */
bool svk_contract_of_kit(svk_contract *contract, savekit *kit, savekit_result *result);
/* From the keyword's value, which may be NULL, and to which it takes a reference. */
bool svk_contract_import(svk_contract *contract, const svk_env *env, json_t *json,
                         savekit_result *result);
/* Makes an open contract that of one of its area types, as that type's own kit would export it. */
bool svk_contract_narrow(svk_contract *contract, const char *area_type, savekit_result *result);
void svk_contract_close(svk_contract *contract);

/* `env` with the default limits: a game's own are for its saves, and may be too tight here. */
svk_env svk_env_for_schemas(const svk_env *env);

/* The plan that a model's binary saves carry. On failure too, it must be freed. */
bool svk_binary_plan_of(const svk_model *model, svk_plan *plan, savekit_result *result);

/* ---- Releases: each version of the save, or of an area type, that was ever exported. They are
 * numbered from the oldest, and the last is the contract's own. `area_type` is NULL for the save.
 * ---- */

size_t svk_release_count(const svk_contract *contract, const char *area_type);
/* INT_MAX past the last. */
int svk_release_version(const svk_contract *contract, const char *area_type, size_t index);
/* On failure too, the model must be closed. The contract must outlive it. */
bool svk_release_open(svk_model *release, const svk_contract *contract, const char *area_type,
                      size_t index, savekit_result *result);
/* Moves into a kit's contract the releases of an exported one, which may be closed. A release of
 * the kit's own version is left behind, and a later one is TOO_NEW. */
bool svk_contract_keep_releases(svk_contract *contract, svk_contract *exported,
                                savekit_result *result);

/* ---- Writing one ---- */

/* The JSON Schema of the contract's saves, with the contract in it. NULL without memory. */
json_t *svk_json_schema(const svk_contract *contract);

/* ---- What those share ---- */

/* The JSON of the save or of an area type; NULL if the contract has no such one. */
json_t *svk_model_json(const svk_contract *contract, const char *area_type);

/* The contract's word for a node's kind, such as "uint" or "map". */
const char *svk_kind_word(const svk_node *node);

/* Whether a container holds itself with no struct in between. A contract then has it as a type. */
bool svk_holds_itself(const svk_plan *plan, const svk_node *node);

/* A scalar as a JSON save spells it, but with quotes only beyond INT64_MAX. */
json_t *svk_scalar_json(const svk_env *env, const svk_node *node, svk_scalar value);

/* NULL without memory, where json_deep_copy may give a part. */
json_t *svk_copy_tree(const json_t *tree);

/* These build a tree. They take over `value` and return it or, if it or its holder is NULL, set
 * `*failed` and return NULL; so one check at the end will do. The last adds to the array under a
 * key, which it makes on first use. */
json_t *svk_json_put(bool *failed, json_t *object, const char *key, json_t *value);
json_t *svk_json_push(bool *failed, json_t *array, json_t *value);
json_t *svk_json_add(bool *failed, json_t *object, const char *key, json_t *value);

#endif
