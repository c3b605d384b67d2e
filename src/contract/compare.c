/* The schema check's versions and steps: what each change needs, and whether it has it. */
#include "contract/changes.h"

#include <stdarg.h>
#include <stdio.h>

bool svk_is_new_pair(svk_comparison *c, size_t set, const void *a, const void *b) {
    const uintptr_t pair[] = {set, (uintptr_t)a, (uintptr_t)b};
    svk_text key = {svk_arena_text(c->env, &c->arena, (const char *)pair, sizeof pair),
                    sizeof pair};
    bool added = false;
    c->failed |= !key.data || svk_words_add(c->env, &c->pairs, key, &added) == SVK_NONE;
    return added && !c->failed;
}

bool svk_needs_comparing(svk_comparison *c, const svk_change_path *path, const void *before,
                         const void *after) {
    return !svk_is_moved_to_code(c->env, path) && svk_is_new_pair(c, c->compared, before, after);
}

/* ---- Reporting ---- */

/* Takes a bare failure. */
static void add_change(const svk_comparison *c, const svk_change_path *path, int weight,
                       savekit_result *problem) {
    for (; path; path = path->outer) {
        if (path->key_before) {
            svk_prepend_key(problem, path->key_before, strlen(path->key_before));
        } else if (strlen(problem->path) + 8 < sizeof problem->path) {
            char inner[sizeof problem->path];
            memcpy(inner, problem->path, sizeof inner);
            (void)snprintf(problem->path, sizeof problem->path, "[]%s%.250s",
                           inner[0] && inner[0] != '[' ? "." : "", inner);
        }
    }
    problem->version = c->before->steps.version;
    svk_findings_name_area(problem, c->before->area_type);
    svk_findings_add(c->findings, problem, weight);
}

void svk_breaking(svk_comparison *c, const svk_change_path *path, const char *remedy,
                  const char *format, ...) {
    int version = c->before->steps.version;
    bool raised = c->after->steps.version > version;
    if (!c->findings || c->failed || (remedy ? svk_is_moved_to_code(c->env, path) : raised)) {
        return;
    }
    char change[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(change, sizeof change, format, arguments);
    va_end(arguments);
    savekit_result problem = {0};
    if (!remedy) {
        svk_set_failure(
            &problem, SAVEKIT_INVALID,
            "%s; this is harmless, and needs only version %lld with a NULL step from %d", change,
            version + 1LL, version);
    } else if (raised) {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "%s; %s, or give the step from version %d code that converts old saves",
                        change, remedy, version);
    } else {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "%s; %s, or add version %lld with a step from %d that converts old saves",
                        change, remedy, version + 1LL, version);
    }
    add_change(c, path, remedy ? SVK_WEIGHT_BREAKING : SVK_WEIGHT_HARMLESS, &problem);
}

/* ---- Changes that no step can make up for ---- */

static void compare_steps(const svk_comparison *c) {
    const svk_steps *before = &c->before->steps;
    const svk_steps *after = &c->after->steps;
    int oldest =
        (int)svk_min((size_t)svk_oldest_version(before), (size_t)svk_oldest_version(after));
    for (int version = oldest; version < after->version; version++) {
        const svk_step *old_step = svk_steps_find(before, version);
        const svk_step *step = svk_steps_find(after, version);
        savekit_result problem = {0};
        if (!step) {
            svk_set_failure(&problem, SAVEKIT_INVALID,
                            "the migrations have a gap: saves of version %d would not load; "
                            "register a step from %d, NULL if it has nothing to do",
                            version, version);
            add_change(c, NULL, SVK_WEIGHT_BREAKING, &problem);
            return;
        }
        /* A type's step may go with its type, which svk_try_shipped_steps judges. */
        bool had_code = old_step && old_step->run && !old_step->type;
        if (had_code && svk_are_null_steps(after, version, version + 1)) {
            svk_set_failure(&problem, SAVEKIT_INVALID,
                            "the step from version %d had code and is now NULL; put the code back",
                            version);
            add_change(c, NULL, SVK_WEIGHT_BREAKING, &problem);
        }
    }
}

/* If not, it reports why. */
static bool can_be_compared(const svk_comparison *c) {
    const char *version_key = c->before->plan.version_key;
    savekit_result problem = {0};
    if (!c->after) {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "it is gone, so its areas would not load; add it again under this name");
    } else if (c->after->steps.version < c->before->steps.version) {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "the version went down from %d to %d, so saves would be too new; raise it",
                        c->before->steps.version, c->after->steps.version);
    } else if (strcmp(version_key, c->after->plan.version_key) != 0) {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "the version's key changed; set version_key to \"%s\" again", version_key);
    } else {
        return true;
    }
    add_change(c, NULL, SVK_WEIGHT_BREAKING, &problem);
    return false;
}

/* ---- The comparison ---- */

static void compare_roots(svk_comparison *c, const svk_node *root) {
    svk_findings *findings = c->findings;
    c->old_ids =
        svk_arena_take(c->env, &c->arena, svk_plan_size(&c->before->plan), sizeof *c->old_ids);
    c->new_ids =
        svk_arena_take(c->env, &c->arena, svk_plan_size(&c->after->plan), sizeof *c->new_ids);
    c->failed = !c->old_ids || !c->new_ids;
    for (int walk = 0; walk < 2 && !c->failed; walk++) {
        c->findings = walk ? findings : NULL;
        c->compared = ++c->set_count;
        svk_compare_records(c, NULL, c->before->plan.root, root, 0);
    }
}

/* `after` is NULL for an area type that is gone. */
static bool compare_models(const svk_model *before, const svk_model *after,
                           svk_findings *findings) {
    svk_comparison c = {.env = before->env, .before = before, .after = after, .findings = findings};
    c.has_older_saves = svk_oldest_version(&before->steps) < before->steps.version;
    if (!can_be_compared(&c)) {
        return true;
    }
    compare_steps(&c);
    svk_past past = {0};
    savekit_result problem = {0};
    const svk_node *root = svk_root_to_compare(&past, after, before->steps.version, &problem);
    if (root) {
        compare_roots(&c, root);
    } else if (problem.status == SAVEKIT_NO_MEMORY) {
        c.failed = true;
    } else {
        problem.status = SAVEKIT_INVALID;
        add_change(&c, NULL, SVK_WEIGHT_BREAKING, &problem);
    }
    svk_past_free(&past);
    svk_words_free(c.env, &c.pairs);
    svk_arena_free(c.env, &c.arena);
    return !c.failed;
}

bool svk_compare_contracts(const svk_contract *before, svk_contract *after,
                           svk_findings *findings) {
    for (const svk_model *old = &before->model; old; old = old->next_area) {
        const svk_model *now =
            old->area_type ? svk_model_of_area_type(&after->model, old->area_type) : &after->model;
        if (!compare_models(old, now, findings)) {
            return svk_no_memory(findings->result);
        }
    }
    return true;
}
