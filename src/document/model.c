/* A model's life, and what its saves and loads have in common. */
#include "document/job.h"
#include "state/release.h"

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
    if (!svk_plan_compile(&model->plan, env, config->type, config->version_key, result)) {
        return false;
    }
    svk_job job;
    svk_job_start(&job, model, SVK_STRICT, result);
    bool succeeded = svk_new_game_take(&job.pass, &model->new_game, config->new_game);
    if (!succeeded && result->status == SAVEKIT_INVALID) {
        result->status = SAVEKIT_MISUSE;
        svk_prepend_key(result, "new_game", strlen("new_game"));
    }
    return svk_job_end(&job, succeeded);
}

void svk_model_close(svk_model *model) {
    if (!model->env) {
        return;
    }
    svk_new_game_free(model->env, &model->plan, &model->new_game);
    svk_pool_free(model->env, &model->pool);
    svk_buffer_free(model->env, &model->binary_schema);
    svk_past_free(&model->past);
    svk_steps_free(model->env, &model->steps);
    svk_plan_free(&model->plan);
    model->env = NULL;
}

svk_model *svk_model_of_area_type(svk_model *root, const char *name) {
    svk_model *model = root->next_area;
    while (model && strcmp(model->area_type, name) != 0) {
        model = model->next_area;
    }
    return model;
}

void svk_document_mark_areas(const svk_model *model, const void *state, uint32_t origin) {
    const svk_new_game *new_game = &model->new_game;
    for (size_t i = 0; i < svk_root_part_count(new_game); i++) {
        svk_root_part part = svk_root_part_at(new_game, i);
        const char *at = (const char *)state + part.offset;
        if (part.field->node->kind == SVK_AREAS && svk_areas_at(at)) {
            svk_areas_at(at)->origin = origin;
        }
    }
}

bool svk_for_each_area(svk_job *job, const char *root, svk_area_visitor *visit, void *context) {
    svk_pass *pass = &job->pass;
    for (size_t i = 0; i < svk_root_part_count(pass->new_game); i++) {
        svk_root_part part = svk_root_part_at(pass->new_game, i);
        const svk_area_set *set =
            part.field->node->kind == SVK_AREAS ? svk_areas_at(root + part.offset) : NULL;
        for (size_t j = 0; set && j < svk_area_count(set); j++) {
            svk_area *area = svk_area_at(set, j);
            if (!visit(job, area, context)) {
                svk_prepend_key(pass->result, area->name, strlen(area->name));
                return svk_in_field(pass, part.field);
            }
        }
    }
    return true;
}

void svk_job_start(svk_job *job, svk_model *model, svk_mode mode, savekit_result *result) {
    *job = (svk_job){.model = model};
    svk_pass_start(&job->pass, model->env, &model->plan, result);
    job->pass.context.user = model->user;
    job->pass.heap.pool = &model->pool;
    job->pass.watcher = model->watcher;
    job->pass.new_game = &model->new_game;
    job->pass.mode.relaxed = mode == SVK_RELAXED;
    job->pass.mode.summary = mode == SVK_SUMMARY;
}

bool svk_job_end(svk_job *job, bool succeeded) {
    savekit_result *result = job->pass.result;
    svk_pass_end(&job->pass);
    svk_upgrade_close(job->pass.env, &job->upgrade);
    if (!succeeded && result->status >= SAVEKIT_BUSY && result->status <= SAVEKIT_NO_MEMORY) {
        /* The field that was under way is not at fault. */
        result->path[0] = '\0';
        result->line = result->column = 0;
    }
    return succeeded;
}

bool svk_check_state(const svk_model *model, const savekit_type *type, const void *data,
                     savekit_result *result) {
    if (type != model->type) {
        return svk_fail(result, SAVEKIT_MISUSE, "the state is a %s, but the kit is for a %s",
                        type ? type->name : "NULL type", model->type->name);
    }
    if (!data) {
        return svk_fail(result, SAVEKIT_MISUSE, "the state is NULL");
    }
    return true;
}

bool svk_run_validator(svk_job *job, const void *root) {
    const svk_model *model = job->model;
    savekit_result *result = job->pass.result;
    if (job->pass.mode.relaxed || job->pass.watcher || !model->validate ||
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
    svk_release(&job.pass, model->plan.root, state, true);
}
