#include "migrate/steps.h"

#include "base/result.h"
#include "migrate/typed.h"

size_t svk_steps_first(const svk_steps *steps, int version) {
    size_t low = 0;
    for (size_t high = svk_step_count(steps); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (svk_step_at(steps, middle)->from < version) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const svk_step *svk_steps_find(const svk_steps *steps, int from) {
    const svk_step *found = NULL;
    for (size_t i = svk_steps_first(steps, from);
         i < svk_step_count(steps) && svk_step_at(steps, i)->from == from; i++) {
        if (!found || svk_step_has_code(svk_step_at(steps, i))) {
            found = svk_step_at(steps, i);
        }
    }
    return found;
}

static bool keep_text(const svk_env *env, svk_steps *steps, const char **text) {
    if (!*text) {
        return true;
    }
    *text = svk_arena_text(env, &steps->texts, *text, strlen(*text));
    return *text != NULL;
}

/* Running the same code twice on the same records would, say, multiply the gold twice. */
static bool is_repeated(const svk_steps *steps, const svk_step *step) {
    for (size_t i = svk_steps_first(steps, step->from);
         svk_step_has_code(step) && i < svk_steps_first(steps, step->from + 1); i++) {
        const svk_step *other = svk_step_at(steps, i);
        if (other->kind == step->kind && other->type == step->type && other->run == step->run &&
            (!step->typed || other->typed->run == step->typed->run) &&
            strcmp(other->path ? other->path : "", step->path ? step->path : "") == 0) {
            return true;
        }
    }
    return false;
}

bool svk_steps_add(const svk_env *env, svk_steps *steps, svk_step step, savekit_result *result) {
    if (step.from < 0 || step.from >= steps->version) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "a migration was registered from version %d, which is not below the "
                        "config's version, %d",
                        step.from, steps->version);
    }
    if (!step.is_imported && is_repeated(steps, &step)) {
        return svk_fail(result, SAVEKIT_MISUSE, "a step from version %d was registered twice",
                        step.from);
    }
    if (!keep_text(env, steps, &step.path) || !keep_text(env, steps, &step.old_text) ||
        !keep_text(env, steps, &step.new_text) ||
        !svk_buffer_reserve(env, &steps->steps, sizeof step)) {
        return svk_no_memory(result);
    }
    size_t offset = svk_steps_first(steps, step.from + 1) * sizeof step;
    char *place = steps->steps.data + offset;
    memmove(place + sizeof step, place, steps->steps.size - offset);
    memcpy(place, &step, sizeof step);
    steps->steps.size += sizeof step;
    return true;
}

void svk_steps_free(const svk_env *env, svk_steps *steps) {
    for (size_t i = 0; i < svk_step_count(steps); i++) {
        svk_typed_free(env, svk_step_at(steps, i)->typed);
    }
    svk_buffer_free(env, &steps->steps);
    svk_arena_free(env, &steps->texts);
}

bool svk_steps_reach(const svk_steps *steps, int version, savekit_result *result) {
    if (version > steps->version) {
        return svk_fail(result, SAVEKIT_TOO_NEW,
                        "it is version %d, from a newer game; this one reads up to version %d",
                        version, steps->version);
    }
    for (int from = version; from < steps->version; from++) {
        if (!svk_steps_find(steps, from)) {
            return svk_fail(result, SAVEKIT_TOO_OLD,
                            "it is version %d, and there is no migration from version %d to %d",
                            version, from, from + 1);
        }
    }
    return true;
}

bool svk_blame_step(const svk_step *step, savekit_result *result) {
    char path[sizeof result->path];
    svk_blame(result, "the step");
    memcpy(path, result->path, sizeof path);
    svk_set_failure(result, result->status, "the migration from version %d failed: %s", step->from,
                    result->message);
    memcpy(result->path, path, sizeof path);
    return false;
}

bool svk_judge_step(const svk_step *step, bool accepted, savekit_result *result) {
    /* The step may have tried a helper that failed, and gone on. */
    if (!accepted || (result->status != SAVEKIT_OK && !svk_excuse_invalid(result))) {
        return svk_blame_step(step, result);
    }
    return true;
}
