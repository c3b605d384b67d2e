/* Looking into a save, and changing its format, without the game. */
#ifndef SVK_CONVERT_H
#define SVK_CONVERT_H

#include "document/transcode.h"
#include "value/value.h"

/* The plan that a binary save describes. On failure too, it must be freed. */
bool svk_convert_read_plan(const svk_env *env, const svk_source *binary, svk_plan *plan,
                           savekit_result *result);

/* Streams a binary save out as the JSON save that the game would have written, with the same
 * version and stamp. With a NULL sink it only decodes every value. */
bool svk_convert_to_json(const svk_env *env, const svk_source *binary, svk_sink *sink,
                         savekit_result *result);
/* The same with another stamp, unless that is NULL. */
bool svk_convert_restamped(const svk_env *env, const svk_source *binary, const svk_stamp *stamp,
                           svk_sink *sink, savekit_result *result);

/* Writes a JSON save as a binary one that has this laid-out plan. A key that the plan has and the
 * save lacks is INVALID unless the field omits empty values, since its default is unknown.
 * With NULL for `stamp` it keeps its own. */
bool svk_convert_to_binary(const svk_source *json, const svk_plan *plan, const svk_stamp *stamp,
                           svk_sink *sink, savekit_result *result);

/* Tells how many bytes, before compression, each root field of a binary save takes. */
bool svk_convert_measure(const svk_env *env, const svk_source *binary, svk_size_report *report,
                         void *context, savekit_result *result);

#endif
