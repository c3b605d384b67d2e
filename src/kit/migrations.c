/* The public calls that register steps. */
#include "kit/kit.h"
#include "migrate/typed.h"

/* Finds the node that a step belongs to. Only a move can be for an enum. */
static bool find_step_type(const svk_plan *plan, const savekit_type *type, svk_step *step,
                           savekit_result *result) {
    const svk_node *node = type ? svk_plan_find_type(plan, type) : NULL;
    node = node ? svk_saved_as(node) : NULL;
    step->type = node && node->kind == SVK_RECORD ? node : NULL;
    step->names = type && step->kind == SVK_STEP_MOVE ? svk_plan_find_names(plan, type) : NULL;
    if (!step->type && !step->names) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "a step from version %d is for %s, which is no struct that this kit saves; "
                        "name today's type, and give an area's steps to its own kit",
                        step->from, type && type->name ? type->name : "NULL");
    }
    if (step->names) {
        step->kind = SVK_STEP_NAME;
    }
    return true;
}

static bool check_move(const savekit_type *type, const svk_step *step, savekit_result *result) {
    const char *fault = NULL;
    if (!step->old_text || (step->new_text && strcmp(step->old_text, step->new_text) == 0)) {
        fault = "needs an old key, and a different new one or NULL";
    } else if (step->names && !step->new_text && type->form != SAVEKIT_FORM_FLAGS) {
        fault = "needs a new name; only a flag can be dropped";
    }
    if (fault) {
        return svk_fail(result, SAVEKIT_MISUSE, "a move from version %d for %s %s", step->from,
                        type->name, fault);
    }
    return true;
}

static bool add_step(savekit *kit, svk_step step, savekit_result *result) {
    svk_past_free(&kit->model.past);
    return svk_steps_add(&kit->env, &kit->model.steps, step, result);
}

/* A step that is missing could give a wrong state, so the first failure fails every later load. */
static savekit_status end_registration(savekit *kit, const savekit_result *result) {
    if (result->status && !kit->model.refusal.status) {
        kit->model.refusal = *result;
    }
    return result->status;
}

static svk_step tree_step(int from, savekit_step *run) {
    return (svk_step){.kind = run ? SVK_STEP_TREE : SVK_STEP_NONE, .from = from, .run = run};
}

savekit_status savekit_register_list_migration(savekit *kit, int from, const char *list,
                                               savekit_step *step) {
    savekit_result result = {0};
    svk_step made = tree_step(from, step);
    made.path = list;
    if (!kit) {
        return SAVEKIT_MISUSE;
    }
    (void)add_step(kit, made, &result);
    return end_registration(kit, &result);
}

savekit_status savekit_register_migration(savekit *kit, int from, savekit_step *step) {
    return savekit_register_list_migration(kit, from, NULL, step);
}

savekit_status savekit_register_type_migration(savekit *kit, int from, const savekit_type *type,
                                               savekit_step *step) {
    savekit_result result = {0};
    svk_step made = tree_step(from, step);
    if (!kit) {
        return SAVEKIT_MISUSE;
    }
    if (find_step_type(&kit->model.plan, type, &made, &result)) {
        (void)add_step(kit, made, &result);
    }
    return end_registration(kit, &result);
}

savekit_status savekit_register_move(savekit *kit, int from, const savekit_type *type,
                                     const char *old_path, const char *new_path) {
    savekit_result result = {0};
    svk_step made = {
        .kind = SVK_STEP_MOVE, .from = from, .old_text = old_path, .new_text = new_path};
    if (!kit) {
        return SAVEKIT_MISUSE;
    }
    if (find_step_type(&kit->model.plan, type, &made, &result) &&
        check_move(type, &made, &result)) {
        (void)add_step(kit, made, &result);
    }
    return end_registration(kit, &result);
}

savekit_status savekit_register_typed_step(savekit *kit, int from, const savekit_type *type,
                                           savekit_typed_step step) {
    savekit_result result = {0};
    svk_step made = {.kind = SVK_STEP_TYPED, .from = from};
    if (!kit) {
        return SAVEKIT_MISUSE;
    }
    if (!step.run) {
        svk_set_failure(&result, SAVEKIT_MISUSE, "a typed step needs its function");
    } else if (find_step_type(&kit->model.plan, type, &made, &result)) {
        made.typed = svk_typed_compile(&kit->model.plan, step, &result);
    }
    if (made.typed && !add_step(kit, made, &result)) {
        svk_typed_free(&kit->env, made.typed);
    }
    return end_registration(kit, &result);
}
