/* Exporting a kit's schema, and checking the kit against one. */
#include "contract/changes.h"
#include "slot/paths.h"

static bool write_exported(void *kit, const svk_stamp *stamp, svk_sink *sink,
                           savekit_result *result) {
    (void)stamp;
    return svk_schema_write(kit, sink, result);
}

savekit_status savekit_export_schema(savekit *kit, const char *path, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (svk_can_check(kit, path, result)) {
        svk_write_path(path, NULL, (svk_content){write_exported, kit}, result);
    }
    return svk_result_end(result, path);
}

static json_t *read_exported(const svk_env *env, const char *path, savekit_result *result) {
    svk_path_reader file;
    if (!svk_path_open(&file, path, result)) {
        if (result->status == SAVEKIT_EMPTY) {
            svk_set_failure(result, SAVEKIT_EMPTY,
                            "there is no such file; write it with savekit_export_schema");
        }
        return NULL;
    }
    json_t *description = svk_description_read(env, &file.reader.source, result);
    svk_path_close(&file);
    return description;
}

savekit_status savekit_check_schema(savekit *kit, const char *path, savekit_reporter *report,
                                    void *user, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    svk_findings findings = {.report = report, .user = user, .result = result};
    json_t *before = svk_can_check(kit, path, result) && svk_can_describe(kit, result)
                         ? read_exported(&kit->env, path, result)
                         : NULL;
    json_t *after = before ? svk_describe(kit) : NULL;
    bool compared = before && ((after && svk_compare_descriptions(before, after, &findings)) ||
                               svk_no_memory(result));
    json_decref(before);
    json_decref(after);
    return compared ? svk_findings_end(&findings) : svk_findings_abandon(&findings, path);
}
