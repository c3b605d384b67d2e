/* An exported schema as text. */
#include "contract/description.h"

#include "value/tree.h"

/* A game's limits are for its saves, and may be too tight for its schema. */
static svk_env schema_env(const svk_env *kit_env) {
    svk_env env;
    svk_env_init(&env, NULL);
    env.allocator = kit_env->allocator;
    return env;
}

static size_t count_leaves(json_t *value, size_t enough) {
    size_t count = !json_is_object(value) && !json_is_array(value);
    for (size_t i = 0; count < enough && i < json_array_size(value); i++) {
        count += count_leaves(json_array_get(value, i), enough - count);
    }
    for (void *at = json_object_iter(value); count < enough && at;
         at = json_object_iter_next(value, at)) {
        count += count_leaves(json_object_iter_value(at), enough - count);
    }
    return count;
}

/* Each field and each small rule is one line, so that a change reads well in a review. */
static bool print_schema(json_t *value, svk_printer *printer) {
    enum { MANY = 6 };
    if (*svk_json_text(value, "kind") || count_leaves(value, MANY) < MANY) {
        printer->one_line++;
        bool printed = svk_tree_print(value, printer);
        printer->one_line--;
        return printed;
    }
    bool done = true;
    svk_print_open(printer, json_is_array(value) ? '[' : '{', false);
    for (size_t i = 0; done && i < json_array_size(value); i++) {
        svk_print_item(printer);
        done = print_schema(json_array_get(value, i), printer);
    }
    for (void *at = json_object_iter(value); done && at; at = json_object_iter_next(value, at)) {
        svk_print_key(printer, svk_text_of(json_object_iter_key(at)));
        done = print_schema(json_object_iter_value(at), printer);
    }
    svk_print_close(printer, json_is_array(value) ? ']' : '}');
    return done;
}

bool svk_schema_write(savekit *kit, svk_sink *sink, savekit_result *result) {
    if (!svk_can_describe(kit, result)) {
        return false;
    }
    json_t *description = svk_describe(kit);
    json_t *schema = description ? svk_json_schema(description) : NULL;
    svk_env env = schema_env(&kit->env);
    svk_printer printer;
    bool done = svk_printer_open(&printer, &env, sink, result) &&
                (schema || svk_no_memory(result)) && print_schema(schema, &printer);
    if (done) {
        svk_print_raw(&printer, "\n", 1);
        done = svk_printer_flush(&printer);
    }
    svk_printer_close(&printer);
    json_decref(schema);
    json_decref(description);
    return done;
}

static bool model_is_sound(const svk_env *env, const json_t *model, savekit_result *result) {
    svk_plan plan;
    bool sound = svk_description_plan(env, model, &plan, result);
    svk_plan_free(&plan);
    return sound;
}

static bool description_is_sound(const svk_env *env, const json_t *description,
                                 savekit_result *result) {
    json_int_t format = svk_json_integer(description, "format");
    if (format > SVK_DESCRIPTION_FORMAT) {
        return svk_fail(result, SAVEKIT_TOO_NEW, "a newer release of savekit exported this schema");
    }
    if (format != SVK_DESCRIPTION_FORMAT) {
        return svk_fail(result, SAVEKIT_DAMAGED, "not a schema as savekit exports it: it has no %s",
                        "\"" SVK_DESCRIPTION_KEY "\"");
    }
    bool sound = model_is_sound(env, json_object_get(description, "save"), result);
    json_t *areas = json_object_get(description, "areas");
    for (void *at = json_object_iter(areas); sound && at; at = json_object_iter_next(areas, at)) {
        sound = model_is_sound(env, json_object_iter_value(at), result);
    }
    return sound;
}

json_t *svk_description_read(const svk_env *kit_env, const svk_source *source,
                             savekit_result *result) {
    svk_env env = schema_env(kit_env);
    svk_scanner scanner;
    json_t *schema =
        svk_scanner_open(&scanner, &env, source, result) ? svk_tree_read(&scanner) : NULL;
    json_t *description = json_object_get(schema, SVK_DESCRIPTION_KEY);
    bool sound =
        schema && svk_scan_finish(&scanner) && description_is_sound(&env, description, result);
    description = sound ? json_incref(description) : NULL;
    svk_scanner_close(&scanner);
    json_decref(schema);
    return description;
}
