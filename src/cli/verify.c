/* savekit verify FILE... [--schema FILE] */
#include "cli/area.h"
#include "cli/judge.h"
#include "cli/outline.h"

static bool verify_areas(outline *text, savekit_result *result) {
    for (size_t i = 0; i < ITEM_COUNT(extent, text->areas); i++) {
        const extent *area = &ITEMS(extent, text->areas)[i];
        if (!area->is_binary_area) {
            continue;
        }
        svk_token base64;
        scanner_seek(&text->scanner, area->offset);
        if (!svk_scan_token(&text->scanner, &base64) ||
            !area_verify(text->scanner.env, base64.text, result)) {
            return svk_in_key(result, area->name.data, area->name.length);
        }
    }
    return true;
}

/* A checksum that holds vouches for everything. Without one, an editor may have repeated a key or
 * spoiled an area. */
static bool verify_save(input *in, const char *version_key, savekit_result *result) {
    if (!svk_document_verify(in->env, version_key, &in->bytes, &in->header, result)) {
        return false;
    }
    if (in->header.intact) {
        return true;
    }
    outline text;
    bool sound = outline_open(&text, in, result) && verify_areas(&text, result);
    outline_close(&text);
    return sound;
}

/* `schema` may be NULL. */
static outcome verify_file(const svk_env *env, svk_contract *schema, const char *path) {
    savekit_result result = {0};
    input in;
    *env->budget = svk_budget_for(env, 0); /* No file is refused for what another one cost. */
    bool opened = input_open(&in, env, path, &result);
    const char *version_key = schema ? schema->model.plan.version_key : NULL;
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
    svk_contract schema = {0};
    if (call->schema && !input_read_schema(&schema, call->env, call->schema)) {
        return OUTCOME_TROUBLE;
    }
    outcome worst = OUTCOME_FINE;
    for (int i = 0; i < call->count; i++) {
        outcome found = verify_file(call->env, call->schema ? &schema : NULL, call->operands[i]);
        worst = found > worst ? found : worst;
    }
    svk_contract_close(&schema);
    return worst;
}
