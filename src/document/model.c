/* A model's life, and what its saves and loads have in common. */
#include "document/job.h"
#include "state/release.h"

static void keep_block(void *block, void *user) {
    (void)block;
    (void)user;
}

static bool choose_state_allocator(svk_model *model, savekit_allocator allocator,
                                   savekit_result *result) {
    const svk_plan *plan = &model->plan;
    if (!allocator.allocate && (allocator.reallocate || allocator.release)) {
        return svk_fail(result, SAVEKIT_MISUSE, "the config's state_allocator needs `allocate`");
    }
    if (!allocator.allocate) {
        return true;
    }
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        if (node->held.placement != SVK_IN_PLACE && node->held.alignment > SVK_USUAL_ALIGNMENT) {
            return svk_fail(result, SAVEKIT_MISUSE,
                            "%s: its elements need more alignment than a state_allocator gives",
                            node->type_name);
        }
    }
    allocator.release = allocator.release ? allocator.release : keep_block;
    model->state_env.allocator = allocator;
    model->state_env.uses_malloc = false;
    return true;
}

/* Their room is made now, so that releasing them cannot fail. */
static bool make_room_for_globals(svk_model *model, savekit_result *result) {
    const svk_node *root = model->plan.root;
    size_t alignment = svk_max(root->alignment, 1);
    if (!model->plan.globals) {
        return true;
    }
    if (root->holds & SVK_HOLDS_OBJECTS) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "%s: globals are copied, so none can be a C++ object", root->type_name);
    }
    char *block = svk_allocate_zeroed(model->env, 2, root->size + alignment);
    if (!block) {
        return svk_no_memory(result);
    }
    model->globals_block = block;
    char *gathered = block + (0 - (uintptr_t)block) % alignment;
    model->globals =
        (svk_globals){model->plan.globals, gathered, gathered + root->size, root->size};
    return true;
}

/* SAVEKIT_THE_GLOBALS is the address of their type. */
static bool stands_for_globals(const svk_model *model, const void *data) {
    return model->globals.table && data == (const void *)model->type;
}

static char *root_of(const svk_model *model, const void *data) {
    if (!stands_for_globals(model, data)) {
        return svk_unconst(data);
    }
    svk_gather_globals(&model->globals);
    return model->globals.gathered;
}

char *svk_root_of_state(svk_job *job, const void *data) {
    job->pass.globals = stands_for_globals(job->model, data) ? &job->model->globals : NULL;
    return root_of(job->model, data);
}

bool svk_model_open(svk_model *model, const svk_env *env, const savekit_config *config,
                    savekit_result *result) {
    *model = (svk_model){.env = env,
                         .type = config->type,
                         .steps = {.version = config->version},
                         .format = config->format,
                         .compress = !config->uncompressed,
                         .validate = config->validate,
                         .after_load = config->after_load,
                         .user = config->user,
                         .state_env = *env};
    if (config->version < 1) {
        return svk_fail(result, SAVEKIT_MISUSE, "the config's version must be 1 or more");
    }
    if (config->format != SAVEKIT_JSON && config->format != SAVEKIT_BINARY) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "the config's format must be SAVEKIT_JSON or SAVEKIT_BINARY");
    }
    if (!svk_plan_compile(&model->plan, env, config->type, config->version_key, result) ||
        !choose_state_allocator(model, config->state_allocator, result) ||
        !make_room_for_globals(model, result)) {
        return false;
    }
    svk_job job;
    svk_job_start(&job, model, SVK_STRICT, result);
    bool succeeded =
        svk_new_game_take(&job.pass, &model->new_game, svk_root_of_state(&job, config->new_game));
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
    svk_free(model->env, model->globals_block);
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
    state = svk_root_part_count(new_game) ? root_of(model, state) : state;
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
    result->weak_cleared = succeeded ? job->pass.weak_cleared : 0;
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
    job.pass.heap.env = &model->state_env;
    svk_release(&job.pass, model->plan.root, svk_root_of_state(&job, state), true);
    if (job.pass.globals) {
        svk_refresh_globals(job.pass.globals);
        svk_scatter_globals(job.pass.globals);
    }
}

void svk_document_after_load(const svk_model *model, savekit_target state) {
    if (model->after_load) {
        model->after_load(stands_for_globals(model, state.data) ? NULL : state.data, model->user);
    }
}
