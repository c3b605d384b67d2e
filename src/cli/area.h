/* Areas as JSON text has them: {"type": "level", "json": {...}}, or with "binary" and a whole
 * binary save in base64.
 *
 * JSON does not mark an area, so the command goes by its shape and its position: an object with
 * just those two members, below the root, and inside neither a list nor another area. */
#ifndef CLI_AREA_H
#define CLI_AREA_H

#include "value/value.h"

#define AREA_TYPE_KEY "type"
#define AREA_JSON_KEY "json"
#define AREA_BINARY_KEY "binary"

bool area_is_type(svk_text key, svk_value_kind kind);
bool area_is_content(svk_text key, svk_value_kind kind);

/* The "json" or "binary" member, or NULL if the object has not the shape of an area. */
svk_value *area_content(const svk_value *object);

/* Checks a binary area's base64, and the checksums of the save within. */
bool area_verify(const svk_env *env, svk_text base64, savekit_result *result);

/* A binary area, converted to JSON. All zeros is closed. It must stay where it is, and be closed
 * after a failure too. */
typedef struct decoded_area {
    bool damaged;        /* That is no failure: the caller shows its base64 instead. */
    svk_scanner scanner; /* Unless it is damaged, at the start of the JSON. */
    svk_memory_sink json;
    svk_source source;
} decoded_area;

bool area_decode(decoded_area *area, const svk_env *env, svk_text base64, savekit_result *result);
void area_close(decoded_area *area);

#endif
