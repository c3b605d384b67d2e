/* The stages of a load: decode into staging, link, validate, and commit in a step that cannot
 * fail. */
#include "document/decode.h"
#include "state/lifetime.h"
#include "state/lists.h"

typedef struct staging {
    svk_job job;
    char *root;
    svk_relocation *moves; /* The root, then each table. */
    svk_pool_mark texts;
} staging;

/* On failure too, the staging must be closed. */
static bool open_staging(staging *s, svk_model *model, savekit_target state, svk_mode mode,
                         savekit_result *result) {
    svk_job_start(&s->job, model, mode, result);
    s->root = NULL;
    s->moves = NULL;
    s->texts = svk_pool_mark_now(s->job.pass.pool);
    if (!svk_check_state(model, state.type, state.data, result)) {
        return false;
    }
    if (model->refusal.status) {
        return svk_fail(result, model->refusal.status, "%s", model->refusal.message);
    }
    s->moves = svk_allocate_zeroed(model->env, 1 + svk_rooted_count(s->job.pass.new_game),
                                   sizeof *s->moves);
    s->root = s->moves ? svk_allocate_zeroed(model->env, 1, model->plan.root->size) : NULL;
    return s->root || svk_no_memory(result);
}

static bool close_staging(staging *s, bool committed, bool good) {
    svk_pass *pass = &s->job.pass;
    if (s->root && !committed) {
        svk_discard(pass, pass->plan->root, s->root);
    }
    if (committed) {
        pass->pool->commits++;
    } else {
        svk_pool_rewind(pass->env, pass->pool, s->texts);
    }
    svk_free(pass->env, s->root);
    svk_free(pass->env, s->moves);
    return svk_job_end(&s->job, good);
}

/* Puts the tables' rows in the game's order, then points each reference to its record. */
static bool link_staging(staging *s, char *target) {
    svk_pass *pass = &s->job.pass;
    size_t count = 0;
    s->moves[count++] = (svk_relocation){s->root, target, pass->plan->root->size};
    for (size_t i = 0; i < svk_rooted_count(pass->new_game); i++) {
        svk_rooted place = svk_rooted_at(pass->new_game, i);
        const svk_node *node = place.field->node;
        if (node->storage == SVK_TABLE &&
            !svk_table_arrange(pass, node, s->root + place.offset, target + place.offset,
                               &s->moves[count++])) {
            return svk_in_field(pass, place.field);
        }
    }
    return svk_ids_index(pass, s->root) && svk_ids_link(pass, s->root, s->moves, count);
}

static bool commit_staging(staging *s, savekit_target state) {
    svk_pass *pass = &s->job.pass;
    const svk_node *root = pass->plan->root;
    char *target = state.data;
    svk_ids_repoint(pass);
    if (state.replace) {
        svk_release(pass, root, target);
    }
    for (size_t i = 0; i < svk_rooted_count(pass->new_game); i++) {
        svk_rooted place = svk_rooted_at(pass->new_game, i);
        const svk_node *node = place.field->node;
        if (node->storage == SVK_TABLE && pass->summary) {
            /* Or releasing the summary would reach into the game's rows, or into nowhere. */
            svk_store_pointer(target + place.offset, NULL);
            svk_set_count(node, target + place.offset, 0);
        } else if (node->storage == SVK_TABLE) {
            svk_table_commit(pass, node, s->root + place.offset, target + place.offset);
        }
    }
    svk_transfer(pass, root, target, s->root);
    return close_staging(s, true, true);
}

static bool finish_load(staging *s, savekit_target state, bool staged) {
    svk_job *job = &s->job;
    if (!staged ||
        !(job->pass.summary || (link_staging(s, state.data) && svk_run_validator(job, s->root)))) {
        return close_staging(s, false, false);
    }
    job->pass.result->steps_run = job->model->steps.version - job->crossing.version;
    return commit_staging(s, state);
}

/* The reason comes from a file, so it is made safe to print as a failure's would be. */
static void report_refusal(const svk_stamp *stamp, savekit_result *result) {
    savekit_result refused = {0};
    svk_set_failure(&refused, SAVEKIT_INVALID, "%s", stamp->refusal);
    (void)svk_result_end(&refused, NULL);
    memcpy(result->message, refused.message, sizeof result->message);
}

static bool stage_save(staging *s, const svk_source *source, svk_mode mode, svk_header *header) {
    if (!svk_stage_source(&s->job, source, s->root, header)) {
        return false;
    }
    /* In a rescue file, perhaps restored, what was refused may lie in an area. */
    return mode != SVK_STRICT || !*header->stamp.refusal ||
           svk_check_every_area(&s->job, s->root, source->size);
}

bool svk_document_load(svk_model *model, const svk_source *source, savekit_target state,
                       svk_mode mode, svk_header *header, savekit_result *result) {
    staging s;
    *header = (svk_header){0};
    bool staged =
        open_staging(&s, model, state, mode, result) && stage_save(&s, source, mode, header);
    if (!finish_load(&s, state, staged)) {
        return false;
    }
    if (mode == SVK_RELAXED) {
        report_refusal(&header->stamp, result);
    }
    return true;
}

bool svk_document_import(svk_model *model, const json_t *tree, int version, savekit_target state,
                         savekit_result *result) {
    staging s;
    return finish_load(&s, state,
                       open_staging(&s, model, state, SVK_STRICT, result) &&
                           svk_stage_import(&s.job, tree, version, s.root));
}

bool svk_document_init(svk_model *model, savekit_target state, savekit_result *result) {
    staging s;
    bool good = open_staging(&s, model, state, SVK_RELAXED, result);
    s.job.pass.initialising = true;
    good = good && svk_put_default(&s.job.pass, model->plan.root, s.root) &&
           link_staging(&s, state.data);
    return good ? commit_staging(&s, state) : close_staging(&s, false, false);
}

/* Opens a staging that will not be committed. */
static bool open_rehearsal(staging *s, svk_model *model, svk_mode mode, savekit_result *result) {
    /* A load reads its target only for the game's tables. Without any, it just must not be NULL. */
    char *tables = model->workspace->new_game.root;
    savekit_target state = {model->type, tables ? tables : (void *)model, false};
    return open_staging(s, model, state, mode, result);
}

static bool check_rehearsal(staging *s) {
    char *tables = s->job.pass.new_game->root;
    return link_staging(s, tables ? tables : s->root) && svk_run_validator(&s->job, s->root);
}

bool svk_document_rehearse(svk_model *model, const svk_source *source, svk_staged_visitor *visit,
                           void *context, savekit_result *result) {
    svk_header header = {0};
    staging s;
    bool good = open_rehearsal(&s, model, SVK_STRICT, result) &&
                svk_need_new_game(s.job.pass.new_game, result) &&
                svk_stage_source(&s.job, source, s.root, &header) && check_rehearsal(&s);
    if (good && visit) {
        visit(s.root, context);
    }
    return close_staging(&s, false, good);
}

bool svk_document_would_load(svk_model *model, const svk_source *source,
                             const savekit_target *state, svk_mode mode, savekit_result *result) {
    svk_header header = {0};
    staging s;
    bool good = state ? open_staging(&s, model, *state, mode, result)
                      : open_rehearsal(&s, model, mode, result);
    if (!good || !stage_save(&s, source, mode, &header)) {
        return close_staging(&s, false, false);
    }
    if (state) {
        good = link_staging(&s, state->data) && svk_run_validator(&s.job, s.root);
    } else if (s.job.pass.new_game->missing) {
        good = svk_ids_index(&s.job.pass, s.root);
    } else {
        good = check_rehearsal(&s);
    }
    return close_staging(&s, false, good);
}
