/* What the parts of the trial share: loading samples, and reporting a problem. */
#include "contract/trial.h"

#include <stdarg.h>
#include <stdio.h>

enum { TRIAL_SEARCHED_ROUNDS = 16 };

void svk_trial_report(svk_trial *trial, int weight, const char *path, const char *format, ...) {
    const svk_env *env = trial->model->env;
    savekit_result problem = {.status = SAVEKIT_INVALID, .version = trial->release.steps.version};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem.message, sizeof problem.message, format, arguments);
    va_end(arguments);
    (void)snprintf(problem.path, sizeof problem.path, "%s", path);
    svk_findings_name_area(&problem, trial->area_type);

    size_t length = strlen(problem.message);
    svk_text text = {svk_arena_text(env, trial->texts, problem.message, length), length};
    bool is_new = false;
    trial->failed |= !text.data || svk_words_add(env, trial->reported, text, &is_new) == SVK_NONE;
    if (is_new && !trial->failed) {
        svk_findings_add(trial->findings, &problem, weight);
    }
}

typedef struct state_taker {
    svk_trial *trial;
    svk_sample_load *load;
} state_taker;

/* Saves the loaded state, so that two loads can be compared. An object that a proxy refused to make
 * cannot be saved; the count of defaults then stands in, since a key that is missed adds to it. */
static void take_state(const void *staged, void *context) {
    const state_taker *taker = context;
    svk_model *model = taker->trial->model;
    svk_sample_load *load = taker->load;
    svk_memory_sink memory = svk_memory_sink_make(model->env);
    savekit_result result = {0};
    if (load->watcher->proxy_refused) {
        (void)memory.sink.write(&memory.sink, &load->result.defaults_used,
                                sizeof load->result.defaults_used, &result);
    } else {
        (void)svk_document_save(model, (savekit_source){model->type, staged}, SVK_RELAXED,
                                &(svk_stamp){0}, &memory.sink, &result);
    }
    taker->trial->failed |= result.status == SAVEKIT_NO_MEMORY;
    load->state = memory.buffer;
}

/* Whether the release itself would load such a sample, as it may not if its ids run out. */
static bool is_sound_sample(svk_trial *trial, svk_recipe recipe) {
    savekit_result result = {0};
    svk_buffer save = {0};
    bool sound = false;
    recipe.version = trial->release.steps.version;
    if (svk_sample_file(&trial->release, recipe, SAVEKIT_BINARY, &(svk_coverage){0}, &save,
                        &result)) {
        svk_source source = svk_memory_source(save.data, save.size);
        sound = svk_document_rehearse(&trial->release, &source, NULL, NULL, &result);
    }
    svk_buffer_free(trial->model->env, &save);
    trial->failed |= result.status == SAVEKIT_NO_MEMORY;
    return sound;
}

/* After a load has failed: whether the fault is the game's, and not the sample's. */
static bool is_games_fault(svk_trial *trial, const svk_sample_load *load) {
    trial->failed |= load->result.status == SAVEKIT_NO_MEMORY;
    if (trial->failed || load->result.status == SAVEKIT_TOO_BIG) {
        return false;
    }
    if (load->watcher->proxy_refused && !load->watcher->excuses_proxies) {
        return false;
    }
    return is_sound_sample(trial, load->recipe);
}

svk_sample_fate svk_load_sample(svk_trial *trial, svk_sample_load *load) {
    svk_model *model = trial->model;
    savekit_result *result = &load->result;
    svk_buffer save = {0};
    *result = (savekit_result){0};
    if (!svk_sample_file(load->release, load->recipe, load->format, &load->coverage, &save,
                         result)) {
        trial->failed |= result->status == SAVEKIT_NO_MEMORY;
        return SVK_SAMPLE_UNFIT;
    }
    svk_source source = svk_memory_source(save.data, save.size);
    state_taker taker = {trial, load};
    load->watcher->excuses_proxies = trial->excuses_proxies;
    load->watcher->proxy_refused = false;
    model->watcher = load->watcher;
    bool loads = svk_document_rehearse(model, &source, load->wants_state ? take_state : NULL,
                                       &taker, result);
    model->watcher = NULL;
    svk_buffer_free(model->env, &save);
    if (loads) {
        return SVK_SAMPLE_LOADS;
    }
    return is_games_fault(trial, load) ? SVK_SAMPLE_REFUSED : SVK_SAMPLE_UNFIT;
}

bool svk_same_state(const svk_sample_load *a, const svk_sample_load *b) {
    return a->state.size == b->state.size &&
           (!a->state.size || memcmp(a->state.data, b->state.data, a->state.size) == 0);
}

/* A proxy's refusal leaves no state to compare. */
static bool gives_state(svk_trial *trial, svk_sample_load *load) {
    load->wants_state = true;
    return svk_load_sample(trial, load) == SVK_SAMPLE_LOADS && !load->watcher->proxy_refused;
}

bool svk_states_differ(svk_trial *trial, svk_sample_load usual, svk_sample_load other) {
    svk_sample_load again = usual;
    bool both_load = gives_state(trial, &usual) && gives_state(trial, &other);
    bool differ = both_load && !svk_same_state(&usual, &other);
    if (differ) { /* A step may draw a random number, or read the clock. */
        differ = gives_state(trial, &again) && svk_same_state(&usual, &again);
    }
    svk_buffer_free(trial->model->env, &usual.state);
    svk_buffer_free(trial->model->env, &other.state);
    svk_buffer_free(trial->model->env, &again.state);
    return differ && !trial->failed;
}

size_t svk_rounds_to_search(const svk_trial *trial) {
    return trial->failed ? 0 : svk_min(trial->coverage.rounds, TRIAL_SEARCHED_ROUNDS);
}

const svk_node *svk_root_at(svk_trial *trial, const svk_model *model, svk_past *past, int version) {
    savekit_result result = {0};
    size_t first = svk_steps_first(&model->steps, version);
    const svk_node *root = svk_past_root(past, &model->plan, &model->steps, first, NULL, &result);
    trial->failed |= result.status == SAVEKIT_NO_MEMORY;
    return root;
}
