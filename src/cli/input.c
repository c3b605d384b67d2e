#include "cli/input.h"

#include <errno.h>

static bool spool_failed(savekit_result *result) {
    return svk_fail(result, SAVEKIT_IO, "cannot use a temporary file: %s", strerror(errno));
}

static bool write_spool(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    spool *self = (spool *)sink;
    self->size += size;
    if (self->size > self->limit) {
        return svk_fail(result, SAVEKIT_TOO_BIG, "as JSON it is larger than limits.file_size");
    }
    svk_sink stream = stream_sink(sink->context);
    return stream.write(&stream, data, size, result);
}

static bool read_spool(const svk_source *source, uint64_t offset, void *data, size_t size,
                       savekit_result *result) {
    FILE *file = svk_unconst(source->context);
    if (!console_seek(file, offset) || fread(data, 1, size, file) != size) {
        return spool_failed(result);
    }
    return true;
}

bool spool_open(spool *self, const svk_env *env, savekit_result *result) {
    *self = (spool){.sink = {write_spool, tmpfile()}, .limit = env->limits.file_size};
    if (!self->sink.context) {
        return spool_failed(result);
    }
    return true;
}

bool spool_finish(const spool *self, svk_source *source, savekit_result *result) {
    if (fflush(self->sink.context) != 0) {
        return spool_failed(result);
    }
    *source = (svk_source){read_spool, self->sink.context, self->size};
    return true;
}

void spool_close(spool *self) {
    if (self->sink.context) {
        (void)fclose(self->sink.context);
    }
}

static bool read_standard_input(input *in, savekit_result *result) {
    if (!spool_open(&in->piped, in->env, result)) {
        return false;
    }
    char chunk[16384];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stdin)) > 0;) {
        if (in->piped.size + size > in->env->limits.file_size) {
            return svk_fail(result, SAVEKIT_TOO_BIG, "it is larger than any save");
        }
        if (!write_spool(&in->piped.sink, chunk, size, result)) {
            return false;
        }
    }
    if (ferror(stdin)) {
        return svk_fail(result, SAVEKIT_IO, "cannot read it: %s", strerror(errno));
    }
    return spool_finish(&in->piped, &in->bytes, result);
}

static bool open_file(input *in, const char *path, savekit_result *result) {
    in->file_is_open = svk_path_open(&in->file, path, result);
    in->bytes = in->file.reader.source;
    return in->file_is_open;
}

bool input_open(input *in, const svk_env *env, const char *path, savekit_result *result) {
    bool piped = is_standard_stream(path);
    *in = (input){.env = env, .name = piped ? "standard input" : path};
    svk_plan_start(&in->plan, env);
    if (!(piped ? read_standard_input(in, result) : open_file(in, path, result))) {
        return false;
    }
    svk_budget_add_file(env->budget, in->bytes.size);
    return true;
}

bool input_open_save(input *in, const svk_env *env, const char *path, savekit_result *result) {
    return input_open(in, env, path, result) &&
           svk_document_peek(env, NULL, &in->bytes, &in->header, result) &&
           (in->header.format != SAVEKIT_BINARY ||
            svk_convert_read_plan(env, &in->bytes, &in->plan, result));
}

void input_close(input *in) {
    svk_plan_free(&in->plan);
    if (in->file_is_open) {
        svk_path_close(&in->file);
    }
    spool_close(&in->piped);
    spool_close(&in->converted);
}

bool input_as_json(input *in, savekit_result *result) {
    if (in->header.format != SAVEKIT_BINARY) {
        in->json = in->bytes;
        return true;
    }
    return spool_open(&in->converted, in->env, result) &&
           svk_convert_to_json(in->env, &in->bytes, &in->converted.sink, result) &&
           spool_finish(&in->converted, &in->json, result);
}

bool input_may_have_areas(const input *in) {
    for (size_t i = 0; i < svk_plan_size(&in->plan); i++) {
        if (svk_plan_node(&in->plan, i)->kind == SVK_AREAS) {
            return true;
        }
    }
    return in->header.format != SAVEKIT_BINARY;
}

bool input_read_schema(svk_contract *schema, const svk_env *env, const char *path) {
    savekit_result result = {0};
    input in;
    *schema = (svk_contract){0};
    bool read =
        input_open(&in, env, path, &result) && svk_contract_read(schema, env, &in.bytes, &result);
    input_close(&in);
    if (!read) {
        svk_contract_close(schema);
        complain(&result, in.name);
    }
    return read;
}

bool write_save(const char *path, const svk_header *source, svk_content content,
                savekit_result *result) {
    if (!is_standard_stream(path)) {
        return svk_write_path(path, source, content, result);
    }
    svk_sink output = stream_sink(stdout);
    return content.write(content.context, NULL, &output, result);
}

bool open_scanner(svk_scanner *scanner, const svk_env *env, const svk_source *json,
                  savekit_result *result) {
    bool opened = svk_scanner_open(scanner, env, json, result);
    scanner->depth_limit = svk_json_deepest(env);
    return opened;
}

void scanner_seek(svk_scanner *scanner, uint64_t offset) {
    SVK_ASSERT(scanner->source && scanner->hold == UINT64_MAX);
    if (offset < scanner->offset ||
        offset - scanner->offset > (uint64_t)(scanner->end - scanner->start)) {
        /* The next token starts a new window, which is small, so that a jump costs little. */
        static const char no_window[SVK_SCAN_PADDING] = {0};
        svk_buffer_free(scanner->env, &scanner->window);
        scanner->start = scanner->end = no_window;
        scanner->offset = offset;
    }
    scanner->at = svk_scan_held(scanner, offset);
}
