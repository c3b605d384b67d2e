/* savekit show FILE [PATH]
 *
 * Once an outline has checked the text, one scanner follows the path, skipping all else, and the
 * value at its end streams to the output. Only a binary area is held in memory, one at a time. */
#include "cli/area.h"
#include "cli/outline.h"
#include "cli/path.h"

typedef struct display {
    const svk_env *env;
    savekit_result *result;
    svk_printer printer;
    outline text;
    size_t next_area; /* The first of the outline's that may still be ahead. */
    decoded_area area;
} display;

static bool is_binary_area_key(display *self, uint64_t offset) {
    const extent *areas = ITEMS(extent, self->text.areas);
    size_t count = ITEM_COUNT(extent, self->text.areas);
    while (self->next_area < count && areas[self->next_area].key_offset < offset) {
        self->next_area++;
    }
    return self->next_area < count && areas[self->next_area].key_offset == offset &&
           areas[self->next_area].is_binary_area;
}

/* Reads a member's key, and returns the scanner that has its value next; or NULL on failure. The
 * member "binary" of an area comes as "json", decoded, unless it is damaged. */
static svk_scanner *enter_member(display *self, svk_scanner *scanner, svk_text *key) {
    svk_token token;
    if (!svk_scan_key(scanner, &token)) {
        return NULL;
    }
    *key = token.text;
    if (scanner != &self->text.scanner || !is_binary_area_key(self, token.offset)) {
        return scanner;
    }
    area_close(&self->area);
    if (!svk_scan_token(scanner, &token) ||
        !area_decode(&self->area, self->env, token.text, self->result)) {
        return NULL;
    }
    if (self->area.damaged) {
        *key = svk_text_of(AREA_BINARY_KEY);
        scanner_seek(scanner, token.offset);
        return scanner;
    }
    *key = svk_text_of(AREA_JSON_KEY);
    return &self->area.scanner;
}

static bool show_value(display *self, svk_scanner *scanner) {
    int first = svk_scan_peek(scanner);
    if (first != '{') {
        return first != SVK_SCAN_FAILED && svk_json_copy(scanner, &self->printer);
    }
    svk_token brace;
    if (!svk_scan_token(scanner, &brace)) {
        return false;
    }
    svk_print_open(&self->printer, '{', false);
    int more = svk_scan_next(scanner, '}', true);
    for (; more > 0; more = svk_scan_next(scanner, '}', false)) {
        svk_text key;
        svk_scanner *value = enter_member(self, scanner, &key);
        if (!value) {
            return false;
        }
        svk_print_key(&self->printer, key);
        if (!show_value(self, value)) {
            return false;
        }
    }
    svk_print_close(&self->printer, '}');
    return more == 0 && !self->printer.failed;
}

/* Each search starts with a value next in its scanner. It returns 1 with the value that it sought
 * next, or 0 if there is none, or -1 on failure. */

/* `*scanner` changes if the member is a binary area's. */
static int find_member(display *self, svk_scanner **scanner, svk_text wanted) {
    svk_token start;
    if (!svk_scan_token(*scanner, &start)) {
        return -1;
    }
    int more = start.kind == SVK_TOKEN_OBJECT ? svk_scan_next(*scanner, '}', true) : 0;
    for (; more > 0; more = svk_scan_next(*scanner, '}', false)) {
        svk_text key;
        svk_scanner *value = enter_member(self, *scanner, &key);
        if (value && svk_text_equal(key, wanted)) {
            *scanner = value;
            return 1;
        }
        if (!value || !svk_scan_skip(value)) {
            return -1;
        }
    }
    return more;
}

/* Looks ahead for the id of the next element, and goes back to its start. */
static int match_id(display *self, svk_scanner *scanner, const path_step *step) {
    uint64_t start = svk_scan_offset(scanner);
    size_t depth = scanner->depth;
    svk_token id;
    int found = find_member(self, &scanner, step->key);
    if (found < 0 || (found && !svk_scan_token(scanner, &id))) {
        return -1;
    }
    bool matches = found && (id.kind == SVK_TOKEN_STRING || id.kind == SVK_TOKEN_NUMBER) &&
                   svk_text_equal(id.text, step->id);
    scanner_seek(scanner, start);
    scanner->depth = depth;
    return matches;
}

static int find_element(display *self, svk_scanner *scanner, const path_step *step) {
    svk_token start;
    if (!svk_scan_token(scanner, &start)) {
        return -1;
    }
    int more = start.kind == SVK_TOKEN_ARRAY ? svk_scan_next(scanner, ']', true) : 0;
    for (uint64_t i = 0; more > 0; more = svk_scan_next(scanner, ']', false), i++) {
        int found = step->kind == STEP_ID ? match_id(self, scanner, step) : i == step->index;
        if (found) {
            return found;
        }
        if (!svk_scan_skip(scanner)) {
            return -1;
        }
    }
    return more;
}

static bool show_path(display *self, const char *path, svk_arena *texts) {
    svk_scanner *scanner = &self->text.scanner;
    for (const char *rest = path; !path_is_empty(rest);) {
        path_step step;
        if (!path_read(self->env, &rest, &step, texts, self->result)) {
            return false;
        }
        int found = step.kind == STEP_KEY ? find_member(self, &scanner, step.key)
                                          : find_element(self, scanner, &step);
        if (found < 0) {
            return false;
        }
        if (!found) {
            return svk_fail(self->result, SAVEKIT_EMPTY, "there is no %.*s", (int)(rest - path),
                            path);
        }
    }
    if (!show_value(self, scanner)) {
        return false;
    }
    svk_print_word(&self->printer, "\n");
    return svk_printer_drain(&self->printer);
}

static bool show_save(input *in, const char *path, savekit_result *result) {
    svk_sink output = stream_sink(stdout);
    if (!*path && !input_may_have_areas(in)) {
        return svk_convert_to_json(in->env, &in->bytes, &output, result);
    }
    display self = {.env = in->env, .result = result};
    svk_arena texts = {0};
    bool shown = svk_printer_open(&self.printer, in->env, &output, result) &&
                 outline_open(&self.text, in, result) && show_path(&self, path, &texts);
    svk_printer_close(&self.printer);
    outline_close(&self.text);
    area_close(&self.area);
    svk_arena_free(in->env, &texts);
    return shown;
}

outcome run_show(const invocation *call) {
    savekit_result result = {0};
    input in;
    bool shown = input_open_save(&in, call->env, call->operands[0], &result) &&
                 show_save(&in, call->count > 1 ? call->operands[1] : "", &result);
    input_close(&in);
    return shown ? OUTCOME_FINE : complain(&result, in.name);
}
