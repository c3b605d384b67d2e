/* A model's life, and what its saves and loads have in common. */
#include "binary/blocks.h"
#include "document/workspace.h"
#include "state/area_set.h"
#include "state/lifetime.h"

#include <inttypes.h>

bool svk_model_open(svk_model *model, const svk_env *env, const savekit_config *config,
                    savekit_result *result) {
    *model = (svk_model){.env = env,
                         .type = config->type,
                         .steps = {.version = config->version},
                         .format = config->format,
                         .compress = !config->uncompressed,
                         .validate = config->validate,
                         .user = config->user};
    if (config->version < 1) {
        return svk_fail(result, SAVEKIT_MISUSE, "the config's version must be 1 or more");
    }
    if (config->format != SAVEKIT_JSON && config->format != SAVEKIT_BINARY) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "the config's format must be SAVEKIT_JSON or SAVEKIT_BINARY");
    }
    model->workspace = svk_allocate_zeroed(env, 1, sizeof *model->workspace);
    if (!model->workspace) {
        return svk_no_memory(result);
    }
    if (!svk_plan_compile(&model->plan, env, config->type, config->version_key, result)) {
        return false;
    }
    svk_job job;
    svk_job_start(&job, model, SVK_STRICT, result);
    bool good = svk_new_game_take(&job.pass, &model->workspace->new_game, config->new_game);
    if (!good && result->status == SAVEKIT_INVALID) {
        result->status = SAVEKIT_MISUSE;
        svk_prepend_key(result, "new_game", strlen("new_game"));
    }
    return svk_job_end(&job, good);
}

void svk_model_close(svk_model *model) {
    svk_workspace *workspace = model->workspace;
    if (!workspace) {
        return;
    }
    svk_new_game_free(model->env, &model->plan, &workspace->new_game);
    svk_pool_free(model->env, &workspace->pool);
    svk_buffer_free(model->env, &workspace->description);
    svk_free(model->env, workspace);
    svk_steps_free(model->env, &model->steps);
    svk_plan_free(&model->plan);
    model->workspace = NULL;
}

svk_model *svk_model_of_area_type(svk_model *root, const char *name) {
    svk_model *model = root->next_area;
    while (model && strcmp(model->area_type, name) != 0) {
        model = model->next_area;
    }
    return model;
}

void svk_document_mark_areas(const svk_model *model, const void *state, uint32_t origin) {
    const svk_new_game *new_game = &model->workspace->new_game;
    for (size_t i = 0; i < svk_rooted_count(new_game); i++) {
        svk_rooted place = svk_rooted_at(new_game, i);
        const char *at = (const char *)state + place.offset;
        if (place.field->node->kind == SVK_AREAS && svk_areas_at(at)) {
            svk_areas_at(at)->origin = origin;
        }
    }
}

void svk_job_start(svk_job *job, svk_model *model, svk_mode mode, savekit_result *result) {
    job->model = model;
    svk_crossing_start(&job->crossing, model->env);
    job->crossing.steps = &model->steps;
    svk_pass_start(&job->pass, model->env, &model->plan, &job->crossing.bridge, result);
    job->pass.context.user = model->user;
    job->pass.pool = &model->workspace->pool;
    job->pass.new_game = &model->workspace->new_game;
    job->pass.budget = model->budget ? model->budget : job->pass.budget;
    job->pass.relaxed = mode == SVK_RELAXED;
    job->pass.summary = mode == SVK_SUMMARY;
}

bool svk_job_end(svk_job *job, bool good) {
    savekit_result *result = job->pass.result;
    svk_pass_end(&job->pass);
    svk_crossing_end(&job->crossing);
    if (!good && result->status >= SAVEKIT_BUSY && result->status <= SAVEKIT_NO_MEMORY) {
        /* The field that was under way is not at fault. */
        result->path[0] = '\0';
        result->line = result->column = 0;
    }
    return good;
}

bool svk_check_state(const svk_model *model, const savekit_type *type, const void *data,
                     savekit_result *result) {
    if (type != model->type) {
        return svk_fail(result, SAVEKIT_MISUSE, "the state is a %s, but the kit is for a %s",
                        type ? type->name : "NULL type", model->type->name);
    }
    return data || svk_fail(result, SAVEKIT_MISUSE, "the state is NULL");
}

bool svk_run_validator(svk_job *job, const void *root) {
    const svk_model *model = job->model;
    savekit_result *result = job->pass.result;
    if (job->pass.relaxed || !model->validate ||
        (model->validate(root, model->user, result) && !result->status)) {
        return true;
    }
    svk_blame(result, "the validator");
    return false;
}

void svk_document_release(svk_model *model, void *state) {
    savekit_result unused;
    svk_job job;
    svk_job_start(&job, model, SVK_STRICT, &unused);
    svk_release(&job.pass, model->plan.root, state);
}

static bool file_too_big(uint64_t limit, savekit_result *result) {
    return svk_fail(result, SAVEKIT_TOO_BIG,
                    "the file is larger than %" PRIu64 " bytes (limits.file_size)", limit);
}

static bool write_limited(svk_sink *sink, const void *data, size_t size, savekit_result *result) {
    svk_limited_sink *limited = (svk_limited_sink *)sink;
    svk_sink *inner = sink->context;
    limited->written += size;
    return limited->written <= limited->limit ? inner->write(inner, data, size, result)
                                              : file_too_big(limited->limit, result);
}

svk_limited_sink svk_limit_sink(const svk_env *env, svk_sink *sink) {
    return (svk_limited_sink){{write_limited, sink}, env->limits.file_size, 0};
}

static bool read_opened(const svk_source *source, uint64_t offset, void *data, size_t size,
                        savekit_result *result) {
    const svk_opening *opening = (const svk_opening *)source;
    const svk_source *inner = source->context;
    if (offset + size > opening->size) {
        return inner->read(inner, offset, data, size, result);
    }
    memcpy(data, opening->start + offset, size);
    return true;
}

bool svk_opening_read(svk_opening *opening, const svk_env *env, const svk_source *source,
                      savekit_result *result) {
    opening->source = (svk_source){read_opened, source, source->size, source->untouched_since};
    opening->size =
        source->size < sizeof opening->start ? (size_t)source->size : sizeof opening->start;
    opening->binary = false;
    if (source->size > env->limits.file_size) {
        return file_too_big(env->limits.file_size, result);
    }
    if (opening->size && !source->read(source, 0, opening->start, opening->size, result)) {
        return false;
    }
    opening->binary = svk_is_binary(opening->start, opening->size);
    return true;
}
