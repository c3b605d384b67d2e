#include "document/convert.h"

#include "binary/schema.h"
#include "binary/writer.h"
#include "state/release.h"
#include "json/envelope.h"
#include "json/reader.h"

bool svk_convert_read_plan(const svk_env *env, const svk_source *binary, svk_plan *plan,
                           savekit_result *result) {
    svk_block_reader reader;
    svk_header header;
    svk_plan_start(plan, env);
    bool read = svk_block_reader_open(&reader, env, binary, &header, result);
    if (read) {
        svk_viewer viewer;
        read = svk_viewer_open(&viewer, env, &reader.blocks, result);
        *plan = viewer.decoder.file;
        viewer.decoder.file = (svk_plan){0};
        (void)svk_viewer_close(&viewer, read);
    }
    svk_block_reader_close(&reader);
    return read;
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
    svk_block_reader reader;
    svk_header header;
    bool converted = svk_block_reader_open(&reader, env, binary, &header, result);
    if (stamp) {
        header.stamp = *stamp;
    }
    converted = converted && svk_foresee_transcode(env, binary, SVK_FOR_JSON, result) &&
                svk_transcode(env, &reader.blocks, &header, NULL, sink, result);
    svk_block_reader_close(&reader);
    return converted;
}

bool svk_convert_measure(const svk_env *env, const svk_source *binary, svk_size_report *report,
                         void *context, savekit_result *result) {
    svk_block_reader reader;
    svk_header header;
    bool converted = svk_block_reader_open(&reader, env, binary, &header, result) &&
                     svk_foresee_transcode(env, binary, SVK_FOR_CHECKS, result) &&
                     svk_measure(env, &reader.blocks, report, context, result);
    svk_block_reader_close(&reader);
    return converted;
}

static bool write_converted(svk_pass *pass, const char *root, const svk_header *header,
                            svk_sink *sink) {
    svk_buffer schema = {0};
    svk_block_writer writer;
    pass->memory = 0;
    bool converted =
        svk_block_writer_open(&writer, pass->env, header, true, sink, pass->result) &&
        svk_encode_pass_schema(pass, &schema) &&
        svk_binary_write(pass, (svk_text){schema.data, schema.size}, root, &writer.blocks) &&
        svk_block_writer_finish(&writer, pass->result);
    svk_block_writer_close(&writer);
    svk_buffer_free(pass->env, &schema);
    return converted;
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
    svk_pass pass;
    svk_scanner scanner;
    svk_pass_start(&pass, env, plan, result);
    pass.mode.relaxed = *head.header.stamp.refusal != '\0';
    bool converted = svk_scanner_open(&scanner, env, json, result) &&
                     svk_json_read_root(&pass, &scanner, head.version_key, root) &&
                     write_converted(&pass, root, &head.header, sink);
    svk_discard(&pass, plan->root, root);
    svk_free(env, root);
    svk_scanner_close(&scanner);
    svk_pass_end(&pass);
    return converted;
}
