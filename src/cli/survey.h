/* One pass over a save's JSON text, which checks its syntax and its keys, and finds its areas. */
#ifndef CLI_SURVEY_H
#define CLI_SURVEY_H

#include "cli/part.h"

typedef struct area_site {
    svk_text name;
    part record;  /* {"type": ..., "json" or "binary": ...} */
    part content; /* An object, or a string of base64. */
} area_site;

/* All zeros is empty. */
typedef struct survey {
    const area_site *areas; /* In the order of the text. */
    size_t area_count;
    svk_buffer sites;
    svk_arena names;
} survey;

/* On failure too, the survey must be freed. */
bool survey_take(survey *found, const svk_env *env, const svk_source *json,
                 const svk_header *header, savekit_result *result);
void survey_free(survey *found, const svk_env *env);

#endif
