/* A load, in its stages: decode into a staged state, link its references, validate it, and apply it
 * to the game's. Nothing of the game's changes before that last stage, which either completes or,
 * if a C++ assignment throws, is undone. */
#include "base/budget.h"
#include "document/decode.h"
#include "state/defaults.h"
#include "state/game_tables.h"
#include "state/games_arrays.h"
#include "state/missing.h"
#include "state/release.h"

typedef struct staging {
    svk_job job;
    char *block;           /* Holds the root, at its alignment. */
    char *root;            /* NULL until it is empty and ready. */
    svk_relocation *moves; /* The root, then each of its parts. */
    char *target;          /* The game's root; or NULL if a rehearsal has none. */
    svk_pool texts;        /* The pool as the load found it. */
    bool applied;
} staging;

/* On failure too, the staging must be closed. */
static bool open_trial(staging *s, svk_model *model, savekit_target state, svk_mode mode,
                       savekit_result *result) {
    const svk_node *root = model->plan.root;
    *s = (staging){.texts = model->pool};
    svk_job_start(&s->job, model, mode, result);
    if (!svk_check_state(model, state.type, state.data, result)) {
        return false;
    }
    s->target = svk_root_of_state(&s->job, state.data);
    if (mode == SVK_SUMMARY && s->job.pass.globals) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "a summary would empty the globals; load it into a %s of its own",
                        root->type_name);
    }
    if (model->refusal.status) {
        return svk_fail(result, model->refusal.status, "%s", model->refusal.message);
    }
    /* The target of a summary need not have its tables set. */
    s->job.pass.missing.target = mode == SVK_SUMMARY ? NULL : s->target;
    size_t alignment = svk_max(root->alignment, 1);
    s->moves = svk_allocate_zeroed(model->env, 1 + svk_root_part_count(&model->new_game),
                                   sizeof *s->moves);
    s->block = s->moves ? svk_allocate_zeroed(model->env, 1, root->size + alignment) : NULL;
    if (!s->block) {
        return svk_no_memory(result);
    }
    char *aligned = s->block + (0 - (uintptr_t)s->block) % alignment;
    if (!svk_construct_objects(&s->job.pass, root, aligned)) {
        return false;
    }
    s->job.pass.staged_root = s->root = aligned;
    return true;
}

/* The same for a load that will be applied, and so takes its memory from the state's allocator. */
static bool open_staging(staging *s, svk_model *model, savekit_target state, svk_mode mode,
                         savekit_result *result) {
    bool opened = open_trial(s, model, state, mode, result);
    s->job.pass.heap.env = &model->state_env;
    return opened;
}

/* Returns `succeeded`. */
static bool close_staging(staging *s, bool succeeded) {
    svk_pass *pass = &s->job.pass;
    if (s->root && !s->applied) {
        svk_discard(pass, pass->plan->root, s->root);
    }
    if (s->root) {
        svk_destroy_objects(pass, pass->plan->root, s->root);
    }
    if (s->applied) {
        pass->heap.pool->loads_applied++;
    } else {
        svk_pool_rewind(pass->env, pass->heap.pool, &s->texts);
    }
    svk_free(pass->env, s->block);
    svk_free(pass->env, s->moves);
    return svk_job_end(&s->job, succeeded);
}

/* Without the game's own state, an array that goes by position has nothing to be matched to. */
static bool arrange_part(staging *s, svk_root_part part, const char *tables, svk_relocation *move) {
    svk_pass *pass = &s->job.pass;
    const svk_node *node = part.field->node;
    char *staged = s->root + part.offset;
    if (node->is_game_table) {
        return svk_table_arrange(pass, node, staged, tables + part.offset, move);
    }
    return !node->is_games_array || !s->target ||
           svk_array_arrange(pass, node, staged, s->target + part.offset, move);
}

/* Puts the tables' rows in the game's order, then points each reference to its record. */
static bool link_staging(staging *s, char *target) {
    svk_pass *pass = &s->job.pass;
    size_t count = svk_root_part_count(pass->new_game);
    s->moves[0] = (svk_relocation){s->root, target, pass->plan->root->size};
    for (size_t i = 0; i < count; i++) {
        svk_root_part part = svk_root_part_at(pass->new_game, i);
        if (!arrange_part(s, part, target, &s->moves[1 + i])) {
            return svk_in_field(pass, part.field);
        }
    }
    return svk_ids_index(pass, s->root, SVK_NUMBERS_AS_THEY_ARE) &&
           svk_ids_link(pass, s->root, s->moves, 1 + count);
}

/* A summary is neither linked nor validated. */
static bool check_staging(staging *s, char *target) {
    return s->job.pass.mode.summary ||
           (link_staging(s, target) && svk_run_validator(&s->job, s->root));
}

/* ---- Applying it ---- */

static bool hand_over_objects(staging *s, svk_handover *handover, char *target) {
    svk_pass *pass = &s->job.pass;
    for (size_t i = 0; i < svk_root_part_count(pass->new_game); i++) {
        svk_root_part part = svk_root_part_at(pass->new_game, i);
        if (part.field->node->is_game_table && !pass->mode.summary &&
            !svk_table_hand_over(pass, handover, part.field->node, s->root + part.offset,
                                 target + part.offset)) {
            return svk_in_field(pass, part.field);
        }
    }
    return svk_hand_over_objects(pass, handover, pass->plan->root, target, s->root);
}

/* All the rest, which cannot fail. */
static void move_into_place(staging *s, savekit_target state) {
    svk_pass *pass = &s->job.pass;
    char *target = svk_root_of_state(&s->job, state.data); /* The validator may have changed any. */
    svk_ids_repoint(pass);
    if (state.replace) {
        svk_release(pass, pass->plan->root, target, false);
    }
    for (size_t i = 0; i < svk_root_part_count(pass->new_game); i++) {
        svk_root_part part = svk_root_part_at(pass->new_game, i);
        const svk_node *node = part.field->node;
        if (svk_is_games_own(node) && pass->mode.summary) {
            /* Or releasing the summary would reach into the game's rows, or into nowhere. */
            svk_store_pointer(target + part.offset, NULL);
            svk_array_set_count(&node->held, target + part.offset, 0);
        } else if (node->is_game_table) {
            svk_table_apply(pass, node, s->root + part.offset, target + part.offset);
        } else if (node->is_games_array) {
            svk_array_apply(pass, node, s->root + part.offset, target + part.offset,
                            s->moves[1 + i]);
        }
    }
    if (pass->globals) {
        svk_refresh_globals(pass->globals);
    }
    svk_copy_saved_bytes(pass->plan->root, target, s->root);
    if (pass->globals) {
        svk_scatter_globals(pass->globals);
    }
}

static bool apply_staging(staging *s, savekit_target state) {
    svk_handover handover = {.was_live = state.replace};
    s->applied = hand_over_objects(s, &handover, s->target);
    if (s->applied) {
        move_into_place(s, state);
    }
    svk_end_handover(&s->job.pass, &handover, s->applied);
    return s->applied;
}

/* ---- Areas that may hold what a save refuses ---- */

static bool area_would_load(svk_model *model, const svk_area *area, svk_mode mode,
                            svk_budget *budget, savekit_result *result);

/* Fails for an area that only a relaxed load takes. One that neither load takes, as after a failed
 * migration, or whose type the kit lacks, is carried along as it would be in any other set.
 * A load gives a budget, and checks every area; a save checks only those that were rescued. */
static bool check_area(svk_job *job, svk_area *area, void *budget) {
    savekit_result *result = job->pass.result;
    svk_model *model =
        budget || area->rescued ? svk_model_of_area_type(job->model, area->type) : NULL;
    if (!model) {
        return true;
    }
    savekit_result strict = {0};
    savekit_result relaxed = {0};
    bool loads = area_would_load(model, area, SVK_STRICT, budget, &strict);
    bool refused = !loads && area_would_load(model, area, SVK_RELAXED, budget, &relaxed);
    if (budget && !svk_budget_spend(budget, 0, result)) {
        return false;
    }
    area->rescued = area->rescued && !loads;
    if (strict.status == SAVEKIT_NO_MEMORY || relaxed.status == SAVEKIT_NO_MEMORY) {
        return svk_no_memory(result);
    }
    if (refused) {
        /* A constructor that threw, say, is no verdict on the area. */
        svk_set_failure(result, svk_is_verdict(strict.status) ? SAVEKIT_INVALID : strict.status,
                        "%s", strict.message);
        memcpy(result->path, strict.path, sizeof result->path);
    }
    return !refused;
}

bool svk_check_rescued_areas(svk_job *job, const void *root) {
    return svk_for_each_area(job, root, check_area, NULL);
}

static bool stage_save(staging *s, const svk_source *source, svk_header *header) {
    const svk_pass *pass = &s->job.pass;
    svk_budget budget = svk_budget_for(pass->env, source->size);
    *header = (svk_header){0};
    if (!svk_stage_source(&s->job, source, s->root, header)) {
        return false;
    }
    /* In a rescue file, perhaps restored, what was refused may lie in an area. */
    return pass->mode.relaxed || pass->mode.summary || !*header->stamp.refusal ||
           svk_for_each_area(&s->job, s->root, check_area, &budget);
}

/* ---- Loads ---- */

/* The reason comes from a file, so it is made safe to print as a failure's would be. */
static SVK_NOINLINE void report_refusal(const svk_stamp *stamp, savekit_result *result) {
    savekit_result refused = {0};
    svk_set_failure(&refused, SAVEKIT_INVALID, "%s", stamp->refusal);
    (void)svk_result_end(&refused, NULL);
    memcpy(result->message, refused.message, sizeof result->message);
}

static bool finish_load(staging *s, savekit_target state) {
    if (!check_staging(s, s->target) || !apply_staging(s, state)) {
        return false;
    }
    svk_report_missing(&s->job.pass);
    s->job.pass.result->steps_run = s->job.model->steps.version - s->job.upgrade.version;
    return true;
}

bool svk_document_load(svk_model *model, const svk_source *source, savekit_target state,
                       svk_mode mode, svk_header *header, savekit_result *result) {
    staging s;
    *header = (svk_header){0};
    bool loaded = open_staging(&s, model, state, mode, result) && stage_save(&s, source, header) &&
                  finish_load(&s, state);
    if (loaded && mode == SVK_RELAXED) {
        report_refusal(&header->stamp, result);
    }
    return close_staging(&s, loaded);
}

bool svk_document_import(svk_model *model, const json_t *tree, int version, savekit_target state,
                         savekit_result *result) {
    staging s;
    bool loaded = open_staging(&s, model, state, SVK_STRICT, result) &&
                  svk_stage_import(&s.job, tree, version, s.root) && finish_load(&s, state);
    return close_staging(&s, loaded);
}

bool svk_document_init(svk_model *model, savekit_target state, savekit_result *result) {
    staging s;
    bool opened = open_staging(&s, model, state, SVK_RELAXED, result);
    s.job.pass.mode.initialising = true;
    bool made = opened && svk_put_default(&s.job.pass, model->plan.root, s.root) &&
                link_staging(&s, s.target) && apply_staging(&s, state);
    return close_staging(&s, made);
}

/* ---- Rehearsals: loads that are never applied ---- */

static bool open_rehearsal(staging *s, svk_model *model, svk_mode mode, savekit_result *result) {
    /* Nothing is written to the target, which just must not be NULL. */
    bool opened = open_trial(s, model, (savekit_target){model->type, model, false}, mode, result);
    s->target = NULL;
    s->job.pass.missing.target = model->new_game.root;
    return opened;
}

/* The new game's tables stand in for the game's. If the config gave none, there is nothing to match
 * the rows to, and so neither references nor the validator can be checked. */
static bool check_rehearsal(staging *s) {
    const svk_new_game *new_game = s->job.pass.new_game;
    if (new_game->missing) {
        return svk_ids_index(&s->job.pass, s->root, SVK_NUMBERS_AS_THEY_ARE);
    }
    return check_staging(s, new_game->root ? new_game->root : s->root);
}

static bool area_would_load(svk_model *model, const svk_area *area, svk_mode mode,
                            svk_budget *budget, savekit_result *result) {
    svk_source source = svk_memory_source(area->bytes, area->size);
    svk_header header;
    staging s;
    bool opened = open_rehearsal(&s, model, mode, result);
    s.job.pass.budget = budget;
    return close_staging(&s, opened && stage_save(&s, &source, &header) && check_rehearsal(&s));
}

bool svk_document_rehearse(svk_model *model, const svk_source *source, svk_staged_visitor *visit,
                           void *context, savekit_result *result) {
    svk_header header = {0};
    staging s;
    bool loads = open_rehearsal(&s, model, SVK_STRICT, result) &&
                 svk_need_new_game(&model->new_game, result) &&
                 svk_stage_source(&s.job, source, s.root, &header) && check_rehearsal(&s);
    if (loads) {
        svk_report_missing(&s.job.pass);
    }
    if (loads && visit) {
        visit(s.root, context);
    }
    return close_staging(&s, loads);
}

bool svk_document_would_load(svk_model *model, const svk_source *source,
                             const savekit_target *state, svk_mode mode, savekit_result *result) {
    svk_header header;
    staging s;
    bool opened = state ? open_trial(&s, model, *state, mode, result)
                        : open_rehearsal(&s, model, mode, result);
    bool loads = opened && stage_save(&s, source, &header) &&
                 (state ? check_staging(&s, s.target) : check_rehearsal(&s));
    return close_staging(&s, loads);
}
