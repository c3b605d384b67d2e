#include "document/convert.h"

#include "binary/description.h"
#include "binary/writer.h"
#include "document/transcode.h"
#include "state/lifetime.h"
#include "json/envelope.h"
#include "json/reader.h"

bool svk_convert_read_plan(const svk_env *env, const svk_source *binary, svk_plan *plan,
                           savekit_result *result) {
    svk_unframer unframer;
    svk_header header;
    svk_viewer viewer;
    svk_plan_start(plan, env);
    bool good = svk_unframer_open(&unframer, env, binary, &header, result);
    if (good) {
        good = svk_viewer_open(&viewer, env, &unframer.blocks, result);
        *plan = viewer.decoder.file;
        viewer.decoder.file = (svk_plan){0};
        (void)svk_viewer_close(&viewer, good);
    }
    svk_unframer_close(&unframer);
    return good;
}

bool svk_convert_to_json(const svk_env *env, const svk_source *binary, svk_sink *sink,
                         savekit_result *result) {
    if (!sink) {
        return svk_convert_measure(env, binary, NULL, NULL, result);
    }
    return svk_convert_restamped(env, binary, NULL, sink, result);
}

bool svk_convert_restamped(const svk_env *env, const svk_source *binary, const svk_stamp *stamp,
                           svk_sink *sink, savekit_result *result) {
    svk_unframer unframer;
    svk_header header;
    bool good = svk_unframer_open(&unframer, env, binary, &header, result);
    if (stamp) {
        header.stamp = *stamp;
    }
    good = good && svk_foresee_transcode(env, binary, SVK_FOR_JSON, result) &&
           svk_transcode(env, &unframer.blocks, &header, NULL, sink, result);
    svk_unframer_close(&unframer);
    return good;
}

bool svk_convert_measure(const svk_env *env, const svk_source *binary, svk_size_report *report,
                         void *context, savekit_result *result) {
    svk_unframer unframer;
    svk_header header;
    bool good = svk_unframer_open(&unframer, env, binary, &header, result) &&
                svk_foresee_transcode(env, binary, SVK_FOR_CHECKS, result) &&
                svk_measure(env, &unframer.blocks, report, context, result);
    svk_unframer_close(&unframer);
    return good;
}

static bool write_converted(svk_pass *pass, const char *root, const svk_header *header,
                            svk_sink *sink) {
    svk_buffer description = {0};
    svk_framer framer;
    pass->memory = 0;
    bool good = svk_framer_open(&framer, pass->env, header, true, sink, pass->result) &&
                svk_describe_pass(pass, &description) &&
                svk_binary_write(pass, (svk_text){description.data, description.size}, root,
                                 &framer.blocks) &&
                svk_framer_finish(&framer, pass->result);
    svk_framer_close(&framer);
    svk_buffer_free(pass->env, &description);
    return good;
}

bool svk_convert_to_binary(const svk_source *json, const svk_plan *plan, const svk_stamp *stamp,
                           svk_sink *sink, savekit_result *result) {
    const svk_env *env = plan->env;
    svk_json_head head;
    if (!svk_json_read_head(env, json, plan->version_key, false, &head, result)) {
        return false;
    }
    if (stamp) {
        head.header.stamp = *stamp;
    }
    char *root = svk_allocate_zeroed(env, 1, plan->root->size);
    if (!root) {
        return svk_no_memory(result);
    }
    svk_crossing crossing;
    svk_pass pass;
    svk_scanner scanner;
    svk_crossing_start(&crossing, env);
    svk_pass_start(&pass, env, plan, &crossing.bridge, result);
    pass.relaxed = *head.header.stamp.refusal != '\0';
    bool good = svk_scanner_open(&scanner, env, json, result) &&
                svk_json_read_root(&pass, &scanner, head.version_key, root) &&
                write_converted(&pass, root, &head.header, sink);
    svk_discard(&pass, plan->root, root);
    svk_free(env, root);
    svk_scanner_close(&scanner);
    svk_pass_end(&pass);
    svk_crossing_end(&crossing);
    return good;
}
