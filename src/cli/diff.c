/* savekit diff A B */
#include "base/number.h"
#include "cli/input.h"
#include "cli/items.h"
#include "cli/path.h"
#include "cli/survey.h"

typedef struct differ {
    const svk_env *env;
    savekit_result *result;
    svk_printer output, value;
    svk_words id_keys; /* In the order in which to try them. */
    bool silent;       /* Only to learn whether two values differ. */
    bool differs;
} differ;

static bool diff_values(differ *self, const path_step *path, part before, part after);

static void print_words(differ *self, const char *words) {
    svk_print_raw(&self->output, words, strlen(words));
}

/* On one line. A long object or array is cut short; `show` has the rest. */
static bool print_value(differ *self, part value) {
    enum { LONGEST = 200 };
    svk_text text;
    self->value.one_line = 1;
    if (!part_print(value, &self->value) || !svk_printer_take(&self->value, &text)) {
        return false;
    }
    size_t length = value.kind <= SVK_TOKEN_ARRAY ? svk_min(text.length, LONGEST) : text.length;
    while (length < text.length && (text.data[length] & 0xC0) == 0x80) {
        length--;
    }
    svk_print_raw(&self->output, text.data, length);
    print_words(self, length < text.length ? "..." : "");
    return true;
}

/* Writes "path: BEFORE words AFTER", of which either value may be NULL. */
static bool report(differ *self, const path_step *path, const part *before, const char *words,
                   const part *after) {
    self->differs = true;
    if (self->silent) {
        return true;
    }
    path_print(path, &self->output);
    print_words(self, ": ");
    bool done = !before || print_value(self, *before);
    print_words(self, words);
    done = done && (!after || print_value(self, *after));
    print_words(self, "\n");
    return done && !self->output.failed;
}

/* 1, 0, or -1 on failure. */
static int same_bytes(differ *self, part a, part b) {
    char left[4096];
    char right[sizeof left];
    for (uint64_t at = 0; a.size == b.size && at < a.size; at += sizeof left) {
        size_t size = a.size - at < sizeof left ? (size_t)(a.size - at) : sizeof left;
        if (!a.source->read(a.source, a.start + at, left, size, self->result) ||
            !b.source->read(b.source, b.start + at, right, size, self->result)) {
            return -1;
        }
        if (memcmp(left, right, size) != 0) {
            return 0;
        }
    }
    return a.size == b.size;
}

static bool same_number(const char *a, const char *b) {
    svk_whole left;
    svk_whole right;
    svk_read_whole(a, &left);
    svk_read_whole(b, &right);
    if (left.fit == SVK_WHOLE_EXACT && right.fit == SVK_WHOLE_EXACT &&
        left.magnitude != right.magnitude) {
        return false;
    }
    double reals[2];
    svk_read_double(a, &reals[0]);
    svk_read_double(b, &reals[1]);
    return memcmp(&reals[0], &reals[1], sizeof reals[0]) == 0;
}

static bool is_spelled_out(svk_token_kind kind) {
    return kind == SVK_TOKEN_STRING || kind == SVK_TOKEN_NONFINITE;
}

/* A large integer is the same with quotes and, as release 1.0 wrote it, without. */
static bool is_numeric(const svk_token *token) {
    svk_whole whole;
    const char *end = token->text.data + token->text.length;
    return token->kind == SVK_TOKEN_NUMBER ||
           (token->kind == SVK_TOKEN_STRING && svk_read_whole(token->text.data, &whole) == end &&
            svk_json_quotes_whole(whole));
}

static bool diff_scalars(differ *self, const path_step *path, part before, part after) {
    cursor a;
    cursor b;
    bool done = cursor_open(&a, self->env, before, self->result);
    done = cursor_open(&b, self->env, after, self->result) && done;
    bool same = false;
    if (done && is_spelled_out(before.kind) && is_spelled_out(after.kind)) {
        same = svk_text_equal(a.token.text, b.token.text);
    } else if (done && is_numeric(&a.token) && is_numeric(&b.token)) {
        same = same_number(a.token.text.data, b.token.text.data);
    }
    cursor_close(&a);
    cursor_close(&b);
    return done && (same || report(self, path, &before, " -> ", &after));
}

/* Members by key, or elements by id. `step` is the pattern of the path's next step. */
static bool diff_named(differ *self, path_step step, const items *before, const items *after) {
    svk_text *name = step.kind == STEP_ID ? &step.id : &step.key;
    bool done = true;
    bool reordered = false;
    for (size_t i = 0, latest = 0; done && i < before->count; i++) {
        *name = svk_words_at(&before->names, i);
        size_t match = svk_words_find(self->env, &after->names, *name);
        if (match == SVK_NONE) {
            done = report(self, &step, NULL, "removed ", &before->values[i]);
        } else {
            done = diff_values(self, &step, before->values[i], after->values[match]);
            reordered = reordered || match < latest;
            latest = match;
        }
    }
    for (size_t i = 0; done && i < after->count; i++) {
        *name = svk_words_at(&after->names, i);
        if (svk_words_find(self->env, &before->names, *name) == SVK_NONE) {
            done = report(self, &step, NULL, "added ", &after->values[i]);
        }
    }
    return done && (!reordered || step.kind != STEP_ID ||
                    report(self, step.outer, NULL, "the order changed", NULL));
}

/* 1, 0, or -1 on failure. Large values count as the same only if they are spelled alike, since
 * those that differ are about to be compared again, at every level. */
static int same_value(differ *self, part a, part b) {
    enum { SMALL = 4096 };
    if (a.size > SMALL || b.size > SMALL) {
        return same_bytes(self, a, b);
    }
    bool differed = self->differs;
    self->silent = true;
    self->differs = false;
    int same = diff_values(self, NULL, a, b) ? !self->differs : -1;
    self->silent = false;
    self->differs = differed;
    return same;
}

/* Leaves out what both lists start and end with, so that one insertion is one line. */
static bool trim_ends(differ *self, items *before, items *after, uint64_t *skipped) {
    for (int at_end = 0; at_end < 2; at_end++) {
        int same = 1;
        while (before->count && after->count &&
               (same = same_value(self, before->values[at_end ? before->count - 1 : 0],
                                  after->values[at_end ? after->count - 1 : 0])) > 0) {
            before->count--;
            after->count--;
            before->values += !at_end;
            after->values += !at_end;
            *skipped += !at_end;
        }
        if (same < 0) {
            return false;
        }
    }
    return true;
}

static bool diff_elements(differ *self, const path_step *path, items *before, items *after) {
    path_step step = {.kind = STEP_INDEX, .outer = path};
    if (!self->silent && !trim_ends(self, before, after, &step.index)) {
        return false;
    }
    for (size_t i = 0; !self->silent && i < self->id_keys.index.count; i++) {
        svk_text key = svk_words_at(&self->id_keys, i);
        int named = items_name_by_id(before, key);
        named = named > 0 ? items_name_by_id(after, key) : named;
        if (named) {
            step = (path_step){.kind = STEP_ID, .key = key, .outer = path};
            return named > 0 && diff_named(self, step, before, after);
        }
    }
    bool done = true;
    for (size_t i = 0; done && i < svk_max(before->count, after->count); i++, step.index++) {
        if (i >= after->count) {
            done = report(self, &step, NULL, "removed ", &before->values[i]);
        } else if (i >= before->count) {
            done = report(self, &step, NULL, "added ", &after->values[i]);
        } else {
            done = diff_values(self, &step, before->values[i], after->values[i]);
        }
    }
    return done;
}

static bool diff_values(differ *self, const path_step *path, part before, part after) {
    int same = self->silent && self->differs ? 1 : same_bytes(self, before, after);
    if (same) {
        return same > 0;
    }
    if (before.kind != after.kind || before.kind > SVK_TOKEN_ARRAY) {
        return diff_scalars(self, path, before, after);
    }
    items *both = svk_allocate_zeroed(self->env, 2, sizeof *both);
    if (!both) {
        return svk_no_memory(self->result);
    }
    bool done = items_read(&both[0], self->env, before, self->result);
    done = items_read(&both[1], self->env, after, self->result) && done;
    if (done && before.kind == SVK_TOKEN_ARRAY) {
        done = diff_elements(self, path, &both[0], &both[1]);
    } else if (done) {
        done = diff_named(self, (path_step){.kind = STEP_KEY, .outer = path}, &both[0], &both[1]);
    }
    items_free(&both[0]);
    items_free(&both[1]);
    svk_free(self->env, both);
    return done;
}

static bool add_id_key(differ *self, svk_text key) {
    bool added;
    return svk_words_add(self->env, &self->id_keys, key, &added) != SVK_NONE ||
           svk_no_memory(self->result);
}

/* A binary save says which of its keys are ids. */
static bool open_side(differ *self, input *in, const char *path) {
    survey found = {0};
    bool done = input_open_save(in, self->env, path, self->result) &&
                input_as_json(in, self->result) &&
                (in->header.format == SAVEKIT_BINARY ||
                 survey_take(&found, self->env, &in->json, &in->header, self->result));
    survey_free(&found, self->env);
    for (size_t i = 0; done && i < svk_plan_size(&in->plan); i++) {
        const svk_node *node = svk_plan_node(&in->plan, i);
        if (node->kind == SVK_RECORD && node->id != SVK_NONE) {
            done = add_id_key(self, node->fields[node->id].key);
        }
    }
    return done;
}

outcome run_diff(const invocation *call) {
    savekit_result result = {0};
    svk_sink stream = stream_sink(stdout);
    svk_budgeted_sink output = svk_budget_sink(call->env->budget, &stream);
    differ self = {.env = call->env, .result = &result};
    input sides[2] = {0};
    const char *subject = NULL;
    bool done = svk_printer_open(&self.output, call->env, &output.sink, &result);
    done = svk_printer_open(&self.value, call->env, NULL, &result) && done &&
           (!call->id || add_id_key(&self, svk_text_of(call->id)));
    for (size_t i = 0; done && i < 2; i++) {
        done = open_side(&self, &sides[i], call->operands[i]);
        subject = done ? NULL : sides[i].name;
    }
    done = done && add_id_key(&self, svk_text_of("id")) &&
           diff_values(&self, NULL, part_of(&sides[0].json), part_of(&sides[1].json)) &&
           svk_printer_flush(&self.output);
    input_close(&sides[0]);
    input_close(&sides[1]);
    svk_words_free(call->env, &self.id_keys);
    svk_printer_close(&self.output);
    svk_printer_close(&self.value);
    if (!done) {
        return complain(&result, subject);
    }
    return self.differs ? OUTCOME_FOUND : OUTCOME_FINE;
}
