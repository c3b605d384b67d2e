/* The schema check's versions and steps: what each change needs, and whether it has it. */
#include "contract/changes.h"

#include <stdarg.h>
#include <stdio.h>

enum { SVK_WEIGHT_HARMLESS, SVK_WEIGHT_BREAKING };

typedef enum svk_cover {
    SVK_UNCOVERED,
    SVK_ABOVE_COVER, /* A new step's list is somewhere within this value. */
    SVK_COVERED      /* A new step with code is given this value, and may change it at will. */
} svk_cover;

/* ---- Which changes the new steps cover ---- */

/* What follows `key` in a step's dotted list, or NULL if that does not start with it. */
static const char *list_after_key(const char *list, const char *key) {
    size_t length = strlen(key);
    if (!*list || strncmp(list, key, length) != 0 || (list[length] && list[length] != '.')) {
        return NULL;
    }
    return list + length + (list[length] == '.');
}

/* What is left of a step's list once it has led along this path, or NULL if it leads elsewhere. */
static const char *list_beyond(const char *list, const svk_change_path *path, bool *inside) {
    list = path ? list_beyond(list, path->outer, inside) : list;
    if (!list || !path || *inside) {
        return list;
    }
    if (!path->key_before) {
        *inside = !*list;
        return list;
    }
    const char *rest = list_after_key(list, path->key_before);
    return rest ? rest : list_after_key(list, path->key_after);
}

static svk_cover step_cover(const svk_comparison *c, const svk_change_path *path) {
    const svk_buffer *buffer = &c->after->steps.steps;
    const svk_step *steps = (const svk_step *)(const void *)buffer->data;
    svk_cover cover = SVK_UNCOVERED;
    for (size_t i = 0; cover != SVK_COVERED && i < buffer->size / sizeof *steps; i++) {
        bool inside = !steps[i].path;
        if (steps[i].run && steps[i].from >= c->before->steps.version &&
            (inside || list_beyond(steps[i].path, path, &inside))) {
            cover = inside ? SVK_COVERED : SVK_ABOVE_COVER;
        }
    }
    return cover;
}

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
    /* On the way to a step's list, the verdict depends on the path and not only on the types.
     * Lists of lists make no headway there, so they are compared once like any other pair. */
    svk_cover cover = step_cover(c, path);
    bool advanced = !path || path->key_before || (path->outer && path->outer->key_before);
    return cover != SVK_COVERED && ((cover == SVK_ABOVE_COVER && advanced) ||
                                    svk_is_new_pair(c, c->compared, before, after));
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
    char subject[128] = "";
    if (c->before->area_type) {
        (void)snprintf(subject, sizeof subject, "area type %s", c->before->area_type);
    }
    problem->version = c->before->steps.version;
    svk_result_end(problem, subject);
    svk_findings_add(c->findings, problem, weight);
}

void svk_breaking(svk_comparison *c, const svk_change_path *path, const char *remedy,
                  const char *format, ...) {
    int version = c->before->steps.version;
    bool raised = c->after->steps.version > version;
    if (!c->findings || c->failed || (remedy ? step_cover(c, path) == SVK_COVERED : raised)) {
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

/* An imported model's steps are oldest first. */
static int oldest_version(const svk_steps *steps) {
    return steps->steps.size ? ((const svk_step *)(const void *)steps->steps.data)->from
                             : steps->version;
}

static void compare_steps(const svk_comparison *c) {
    const svk_steps *before = &c->before->steps;
    const svk_steps *after = &c->after->steps;
    int oldest = (int)svk_min((size_t)oldest_version(before), (size_t)oldest_version(after));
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
        if (old_step && old_step->run && !step->run) {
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

/* `after` is NULL for an area type that is gone. */
static bool compare_models(const svk_model *before, const svk_model *after,
                           svk_findings *findings) {
    svk_comparison c = {.env = before->env, .before = before, .after = after, .findings = findings};
    c.has_older_saves = oldest_version(&before->steps) < before->steps.version;
    if (!can_be_compared(&c)) {
        return true;
    }
    compare_steps(&c);
    c.old_ids = svk_arena_take(c.env, &c.arena, svk_plan_size(&before->plan), sizeof *c.old_ids);
    c.new_ids = svk_arena_take(c.env, &c.arena, svk_plan_size(&after->plan), sizeof *c.new_ids);
    c.failed = !c.old_ids || !c.new_ids;
    for (int walk = 0; walk < 2 && !c.failed; walk++) {
        c.findings = walk ? findings : NULL;
        c.compared = ++c.set_count;
        svk_compare_records(&c, NULL, before->plan.root, after->plan.root, 0);
    }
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
