/* savekit show FILE [PATH] */
#include "cli/input.h"
#include "cli/path.h"
#include "cli/survey.h"

typedef struct viewer {
    const svk_env *env;
    savekit_result *result;
    svk_printer printer;
    survey found;
    size_t next_area; /* The first that may still be ahead. */
    svk_arena texts;
} viewer;

static bool holds_binary_area(viewer *self, part value) {
    for (; self->next_area < self->found.area_count; self->next_area++) {
        part content = self->found.areas[self->next_area].content;
        if (content.source != value.source) {
            return false;
        }
        if (content.kind == SVK_TOKEN_STRING && content.start >= value.start) {
            return content.start < value.start + value.size;
        }
    }
    return false;
}

static bool show_value(viewer *self, part value) {
    if (value.kind != SVK_TOKEN_OBJECT || !holds_binary_area(self, value)) {
        return part_print(value, &self->printer);
    }
    cursor at;
    item member;
    int more = cursor_open(&at, self->env, value, self->result) ? 1 : -1;
    svk_print_open(&self->printer, '{', false);
    while (more > 0 && (more = cursor_next(&at, &member)) > 0) {
        svk_print_key(&self->printer, member.key);
        more = show_value(self, member.value) ? 1 : -1;
    }
    svk_print_close(&self->printer, '}');
    cursor_close(&at);
    return more == 0;
}

/* As cursor_find, for an index or an id. */
static int find_element(viewer *self, cursor *at, part array, const path_step *step, part *value) {
    if (!cursor_open(at, self->env, array, self->result)) {
        return -1;
    }
    svk_buffer id = {0};
    item element;
    int found = 0;
    while (!found && array.kind == SVK_TOKEN_ARRAY && (found = cursor_next(at, &element)) > 0) {
        *value = element.value;
        id.size = 0;
        found = step->kind == STEP_INDEX
                    ? at->count - 1 == step->index
                    : part_id(self->env, element.value, step->key, &id, self->result);
        if (found > 0 && step->kind == STEP_ID) {
            found = svk_text_equal((svk_text){id.data, id.size}, step->id);
        }
    }
    svk_buffer_free(self->env, &id);
    return found;
}

/* `rest` is what is left of `path`. */
static bool show_path(viewer *self, part value, const char *path, const char *rest) {
    if (!*rest || strcmp(rest, ".") == 0) {
        return show_value(self, value);
    }
    path_step step;
    if (!path_read(self->env, &rest, &step, &self->texts, self->result)) {
        return false;
    }
    cursor at;
    part inner;
    int found = step.kind == STEP_KEY
                    ? cursor_find(&at, self->env, value, step.key, &inner, self->result)
                    : find_element(self, &at, value, &step, &inner);
    if (found == 0) {
        svk_set_failure(self->result, SAVEKIT_EMPTY, "there is no %.*s", (int)(rest - path), path);
    }
    bool done = found > 0 && show_path(self, inner, path, rest);
    cursor_close(&at);
    return done;
}

static bool show_save(input *in, const char *path, savekit_result *result) {
    svk_sink output = stream_sink(stdout);
    if (!*path && !input_may_have_areas(in)) {
        return svk_convert_to_json(in->env, &in->bytes, &output, result);
    }
    viewer self = {.env = in->env, .result = result};
    bool done = svk_printer_open(&self.printer, in->env, &output, result) &&
                input_as_json(in, result) &&
                survey_take(&self.found, in->env, &in->json, &in->header, result) &&
                show_path(&self, part_of(&in->json), path, path);
    if (done) {
        svk_print_raw(&self.printer, "\n", 1);
        done = svk_printer_flush(&self.printer);
    }
    svk_printer_close(&self.printer);
    survey_free(&self.found, in->env);
    svk_arena_free(in->env, &self.texts);
    return done;
}

outcome run_show(const invocation *call) {
    savekit_result result = {0};
    input in;
    bool done = input_open_save(&in, call->env, call->operands[0], &result) &&
                show_save(&in, call->count > 1 ? call->operands[1] : "", &result);
    input_close(&in);
    return done ? OUTCOME_FINE : complain(&result, in.name);
}
