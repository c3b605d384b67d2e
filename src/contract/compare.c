/* Versions and steps: what each change needs, and whether it has it. */
#include "contract/changes.h"

#include <stdarg.h>
#include <stdio.h>

enum { SVK_WEIGHT_HARMLESS, SVK_WEIGHT_BREAKING };

typedef enum svk_cover {
    SVK_UNCOVERED,
    SVK_ABOVE_COVER, /* A new step's list is somewhere within this value. */
    SVK_COVERED      /* A new step with code is given this value, and may change it at will. */
} svk_cover;

static svk_cover step_cover(const svk_comparison *comparison, const svk_spot *place);

static int model_version(const json_t *model) {
    return (int)svk_json_integer(model, "version");
}

static bool version_was_raised(const svk_comparison *comparison) {
    return model_version(comparison->after) > model_version(comparison->before);
}

/* Takes a bare failure. */
static void add_change(const svk_comparison *comparison, const svk_spot *place, int weight,
                       savekit_result *problem) {
    for (; place; place = place->outer) {
        if (place->key_before) {
            svk_prepend_key(problem, place->key_before, strlen(place->key_before));
        } else if (strlen(problem->path) + 8 < sizeof problem->path) {
            char inner[sizeof problem->path];
            memcpy(inner, problem->path, sizeof inner);
            (void)snprintf(problem->path, sizeof problem->path, "[]%s%.250s",
                           inner[0] && inner[0] != '[' ? "." : "", inner);
        }
    }
    char subject[128] = "";
    if (comparison->area) {
        (void)snprintf(subject, sizeof subject, "area type %s", comparison->area);
    }
    problem->version = model_version(comparison->before);
    svk_result_end(problem, subject);
    svk_findings_add(comparison->findings, problem, weight);
}

/* Without a remedy, the change is harmless. */
SAVEKIT_PRINTF_(4, 0)
static void explain_change(const svk_comparison *comparison, const svk_spot *place,
                           const char *remedy, const char *format, va_list arguments) {
    char change[256];
    (void)vsnprintf(change, sizeof change, format, arguments);
    int version = model_version(comparison->before);
    savekit_result problem = {0};
    if (!remedy) {
        svk_set_failure(
            &problem, SAVEKIT_INVALID,
            "%s; this is harmless, and needs only version %lld with a NULL step from %d", change,
            version + 1LL, version);
    } else if (version_was_raised(comparison)) {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "%s; %s, or give the step from version %d code that converts old saves",
                        change, remedy, version);
    } else {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "%s; %s, or add version %lld with a step from %d that converts old saves",
                        change, remedy, version + 1LL, version);
    }
    add_change(comparison, place, remedy ? SVK_WEIGHT_BREAKING : SVK_WEIGHT_HARMLESS, &problem);
}

void svk_harmless(svk_comparison *comparison, const svk_spot *place, const char *format, ...) {
    if (comparison->findings && !version_was_raised(comparison)) {
        va_list arguments;
        va_start(arguments, format);
        explain_change(comparison, place, NULL, format, arguments);
        va_end(arguments);
    }
}

void svk_breaking(svk_comparison *comparison, const svk_spot *place, const char *remedy,
                  const char *format, ...) {
    if (comparison->findings && step_cover(comparison, place) != SVK_COVERED) {
        va_list arguments;
        va_start(arguments, format);
        explain_change(comparison, place, remedy, format, arguments);
        va_end(arguments);
    }
}

/* What follows `key` in a step's dotted path, or NULL if the path does not start with it. */
static const char *path_after_key(const char *path, const char *key) {
    size_t length = strlen(key);
    if (!*path || strncmp(path, key, length) != 0 || (path[length] && path[length] != '.')) {
        return NULL;
    }
    return path + length + (path[length] == '.');
}

/* What is left of a step's path once it has led to this place, or NULL if it leads elsewhere. */
static const char *path_beyond(const char *path, const svk_spot *place, bool *inside) {
    path = place ? path_beyond(path, place->outer, inside) : path;
    if (!path || !place || *inside) {
        return path;
    }
    if (!place->key_before) {
        *inside = !*path;
        return path;
    }
    const char *rest = path_after_key(path, place->key_before);
    return rest ? rest : path_after_key(path, place->key_after);
}

static svk_cover step_cover(const svk_comparison *comparison, const svk_spot *place) {
    const json_t *steps = json_object_get(comparison->after, "steps");
    svk_cover cover = SVK_UNCOVERED;
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        if (!svk_json_flag(step, "code") ||
            svk_json_integer(step, "from") < model_version(comparison->before)) {
            continue;
        }
        bool inside = !json_object_get(step, "list");
        if (path_beyond(svk_json_text(step, "list"), place, &inside)) {
            if (inside) {
                return SVK_COVERED;
            }
            cover = SVK_ABOVE_COVER;
        }
    }
    return cover;
}

bool svk_is_new_pair(svk_comparison *comparison, json_t *set, const void *a, const void *b) {
    char key[64];
    (void)snprintf(key, sizeof key, "%p %p", a, b);
    return !json_object_get(set, key) && svk_json_put(&comparison->failed, set, key, json_true());
}

bool svk_needs_comparing(svk_comparison *comparison, const svk_spot *place, const json_t *before,
                         const json_t *after) {
    /* On the way to a step's list, the verdict depends on the place and not only on the types.
     * Lists of lists make no headway there, so they are compared once like any other pair. */
    svk_cover cover = step_cover(comparison, place);
    bool advanced = !place || place->key_before || (place->outer && place->outer->key_before);
    return cover != SVK_COVERED && ((cover == SVK_ABOVE_COVER && advanced) ||
                                    svk_is_new_pair(comparison, comparison->seen, before, after));
}

static const json_t *step_from(const json_t *model, int version) {
    const json_t *steps = json_object_get(model, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        if (svk_json_integer(json_array_get(steps, i), "from") == version) {
            return json_array_get(steps, i);
        }
    }
    return NULL;
}

static int oldest_version(const json_t *model) {
    const json_t *first = json_array_get(json_object_get(model, "steps"), 0);
    return first ? (int)svk_json_integer(first, "from") : model_version(model);
}

static void compare_steps(const svk_comparison *comparison) {
    const json_t *before = comparison->before;
    const json_t *after = comparison->after;
    int oldest = oldest_version(before);
    oldest = oldest_version(after) < oldest ? oldest_version(after) : oldest;
    for (int version = oldest; version < model_version(after); version++) {
        const json_t *step = step_from(after, version);
        savekit_result problem = {0};
        if (!step) {
            svk_set_failure(&problem, SAVEKIT_INVALID,
                            "the migrations have a gap: saves of version %d would not load; "
                            "register a step from %d, NULL if it has nothing to do",
                            version, version);
            add_change(comparison, NULL, SVK_WEIGHT_BREAKING, &problem);
            return;
        }
        if (svk_json_flag(step_from(before, version), "code") && !svk_json_flag(step, "code")) {
            svk_set_failure(&problem, SAVEKIT_INVALID,
                            "the step from version %d had code and is now NULL; put the code back",
                            version);
            add_change(comparison, NULL, SVK_WEIGHT_BREAKING, &problem);
        }
    }
}

/* Reports a change that no step can make up for, if there is one. */
static bool can_be_compared(const svk_comparison *comparison) {
    const char *version_key = svk_json_text(comparison->before, "version_key");
    savekit_result problem = {0};
    if (!comparison->after) {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "it is gone, so its areas would not load; add it again under this name");
    } else if (model_version(comparison->after) < model_version(comparison->before)) {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "the version went down from %d to %d, so saves would be too new; raise it",
                        model_version(comparison->before), model_version(comparison->after));
    } else if (strcmp(version_key, svk_json_text(comparison->after, "version_key")) != 0) {
        svk_set_failure(&problem, SAVEKIT_INVALID,
                        "the version's key changed; set version_key to \"%s\" again", version_key);
    } else {
        return true;
    }
    add_change(comparison, NULL, SVK_WEIGHT_BREAKING, &problem);
    return false;
}

static bool compare_models(const json_t *before, const json_t *after, const char *area,
                           svk_findings *findings) {
    svk_comparison comparison = {.before = before, .after = after, .area = area};
    comparison.findings = findings;
    comparison.has_history = oldest_version(before) < model_version(before);
    if (!can_be_compared(&comparison)) {
        return true;
    }
    compare_steps(&comparison);
    json_t *sets = json_array();
    comparison.seen = svk_json_push(&comparison.failed, sets, json_object());
    comparison.linked = svk_json_push(&comparison.failed, sets, json_object());
    comparison.became = svk_json_push(&comparison.failed, sets, json_object());
    comparison.was = svk_json_push(&comparison.failed, sets, json_object());
    for (int walk = 0; walk < 2 && !comparison.failed; walk++) {
        comparison.findings = walk ? findings : NULL;
        json_object_clear(comparison.seen);
        svk_compare_shapes(&comparison, NULL, json_object_get(before, "root"),
                           json_object_get(after, "root"));
    }
    json_decref(sets);
    return !comparison.failed;
}

bool svk_compare_descriptions(const json_t *before, const json_t *after, svk_findings *findings) {
    bool done = compare_models(json_object_get(before, "save"), json_object_get(after, "save"),
                               NULL, findings);
    json_t *areas = json_object_get(before, "areas");
    for (void *at = json_object_iter(areas); done && at; at = json_object_iter_next(areas, at)) {
        const char *name = json_object_iter_key(at);
        done =
            compare_models(json_object_iter_value(at),
                           json_object_get(json_object_get(after, "areas"), name), name, findings);
    }
    return done;
}
