/* savekit verify FILE... [--schema FILE] */
#include "cli/input.h"
#include "cli/judge.h"
#include "cli/survey.h"

static bool verify_area(const svk_env *env, const area_site *area, savekit_result *result) {
    if (area->content.kind != SVK_TOKEN_STRING) {
        return true;
    }
    svk_buffer bytes = {0};
    svk_header header;
    bool done = part_decode(env, area->content, &bytes, result);
    svk_source binary = svk_memory_source(bytes.data, bytes.size);
    done = done && (bytes.size || svk_fail(result, SAVEKIT_DAMAGED, "the area is not base64")) &&
           svk_document_verify(env, NULL, &binary, &header, result);
    svk_buffer_free(env, &bytes);
    return done || svk_in_key(result, area->name.data, area->name.length);
}

/* A checksum that holds vouches for everything. Without one, an editor may have repeated a key or
 * spoiled an area. */
static bool verify_save(input *in, const char *version_key, savekit_result *result) {
    if (!svk_document_verify(in->env, version_key, &in->bytes, &in->header, result)) {
        return false;
    }
    survey found = {0};
    bool done = in->header.intact || survey_take(&found, in->env, &in->bytes, &in->header, result);
    for (size_t i = 0; done && i < found.area_count; i++) {
        done = verify_area(in->env, &found.areas[i], result);
    }
    survey_free(&found, in->env);
    return done;
}

/* `schema` may be NULL. */
static outcome verify_file(const svk_env *env, judge *schema, const char *path) {
    savekit_result result = {0};
    input in;
    *env->budget = svk_budget_for(env, 0); /* No file is refused for what another one cost. */
    bool opened = input_open(&in, env, path, &result);
    const char *version_key = schema ? schema->save.model.plan.version_key : NULL;
    bool sound = opened && verify_save(&in, version_key, &result);
    verdict judged = sound && schema ? judge_save(schema, &in.bytes, &result) : VERDICT_FITS;
    input_close(&in);
    if (!sound || judged != VERDICT_FITS) {
        complain(&result, in.name);
        bool unread = !opened || result.status == SAVEKIT_IO || result.status == SAVEKIT_NO_MEMORY;
        return unread || judged == VERDICT_UNKNOWN ? OUTCOME_TROUBLE : OUTCOME_FOUND;
    }
    put_text(svk_text_of(in.name));
    puts(in.header.intact  ? ": OK"
         : in.header.plain ? ": OK (plain JSON, with no checksum)"
                           : ": OK (edited: the checksum no longer holds)");
    return OUTCOME_FINE;
}

outcome run_verify(const invocation *call) {
    judge schema = {0};
    if (call->schema && !judge_open(&schema, call->env, call->schema)) {
        return OUTCOME_TROUBLE;
    }
    outcome worst = OUTCOME_FINE;
    for (int i = 0; i < call->count; i++) {
        outcome found = verify_file(call->env, call->schema ? &schema : NULL, call->operands[i]);
        worst = found > worst ? found : worst;
    }
    judge_close(&schema);
    return worst;
}
