#include "cli/input.h"

#include "contract/description.h"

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
    return self->stream.write(&self->stream, data, size, result);
}

static bool read_spool(const svk_source *source, uint64_t offset, void *data, size_t size,
                       savekit_result *result) {
    FILE *file = svk_unconst(source->context);
    return (console_seek(file, offset) && fread(data, 1, size, file) == size) ||
           spool_failed(result);
}

bool spool_start(spool *self, const svk_env *env, FILE **file, savekit_result *result) {
    *file = tmpfile();
    *self = (spool){
        .sink.write = write_spool, .stream = stream_sink(*file), .limit = env->limits.file_size};
    return *file || spool_failed(result);
}

bool spool_finish(const spool *self, svk_source *source, savekit_result *result) {
    *source = (svk_source){read_spool, self->stream.context, self->size};
    return fflush(self->stream.context) == 0 || spool_failed(result);
}

static bool read_standard_input(input *in, savekit_result *result) {
    spool copy;
    if (!spool_start(&copy, in->env, &in->piped, result)) {
        return false;
    }
    char chunk[16384];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stdin)) > 0;) {
        if (copy.size + size > in->env->limits.file_size) {
            return svk_fail(result, SAVEKIT_TOO_BIG, "it is larger than any save");
        }
        if (!write_spool(&copy.sink, chunk, size, result)) {
            return false;
        }
    }
    if (ferror(stdin)) {
        return svk_fail(result, SAVEKIT_IO, "cannot read it: %s", strerror(errno));
    }
    return spool_finish(&copy, &in->bytes, result);
}

static bool open_file(input *in, const char *path, savekit_result *result) {
    in->file_is_open = svk_path_open(&in->file, path, result);
    in->bytes = in->file.reader.source;
    return in->file_is_open;
}

bool input_open(input *in, const svk_env *env, const char *path, savekit_result *result) {
    bool piped = strcmp(path, "-") == 0;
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
    if (in->env) {
        svk_plan_free(&in->plan);
    }
    if (in->file_is_open) {
        svk_path_close(&in->file);
    }
    FILE *temporary[] = {in->piped, in->converted};
    for (size_t i = 0; i < SVK_COUNT(temporary); i++) {
        if (temporary[i]) {
            (void)fclose(temporary[i]);
        }
    }
}

bool input_as_json(input *in, savekit_result *result) {
    if (in->header.format != SAVEKIT_BINARY) {
        in->json = in->bytes;
        return true;
    }
    spool text;
    return spool_start(&text, in->env, &in->converted, result) &&
           svk_convert_to_json(in->env, &in->bytes, &text.sink, result) &&
           spool_finish(&text, &in->json, result);
}

bool input_may_have_areas(const input *in) {
    for (size_t i = 0; i < svk_plan_size(&in->plan); i++) {
        if (svk_plan_node(&in->plan, i)->kind == SVK_AREAS) {
            return true;
        }
    }
    return in->header.format != SAVEKIT_BINARY;
}

json_t *input_read_schema(const svk_env *env, const char *path) {
    savekit_result result = {0};
    input in;
    json_t *description =
        input_open(&in, env, path, &result) ? svk_description_read(env, &in.bytes, &result) : NULL;
    input_close(&in);
    if (!description) {
        complain(&result, in.name);
    }
    return description;
}
